openapi: 3.0.3
info: {title: Tickets, version: "1"}
paths:
  /tickets:
    get:
      operationId: history
      summary: The earlier tickets of one sender, oldest first, with the team that solved each.
      parameters:
        - {name: sender, in: query, required: true, description: An e-mail address., schema: {type: string}}
        - {name: topic, in: query, description: Only those on this topic., schema: {type: string}}
  /tickets/{id}:
    parameters:
      - {name: id, in: path, required: true, description: The ticket's number., schema: {type: integer}}
    get:
      operationId: read
      summary: One ticket, with its sender, topic and text.
    patch:
      operationId: assign
      summary: Assign a ticket to a team.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Assignment"}
    delete:
      operationId: delete
      summary: Delete a ticket.
components:
  schemas:
    Assignment:
      type: object
      required: [team]
      properties:
        team: {type: string, enum: [billing, shipping, support]}
        priority: {type: string, enum: [low, normal, high]}
        reason: {type: string, description: Why this team.}
