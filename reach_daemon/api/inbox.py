"""Routes for proposals and the decisions on them."""

from typing import Any

from pydantic import Field
from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, parse_body, parse_query, route
from reach_daemon.api.principals import Right, principal_of
from reach_daemon.api.tools import confined_caller
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.wire.base import Shape
from reach_daemon.wire.calls import Proposal, Proposals


class ProposalQuery(Shape):
    all: bool = False
    limit: int | None = Field(default=None, ge=1, le=1_000_000)


class EditRequest(Shape):
    arguments: dict[str, Any]


class ResponseRequest(Shape):
    text: str


class SettleRequest(Shape):
    done: bool


def routes(gateway: Gateway) -> list[ApiRoute]:
    inbox = gateway.inbox

    async def listed(request: Request) -> Proposals:
        asked = parse_query(request, ProposalQuery)
        return Proposals(proposals=await inbox.listed(everything=asked.all, limit=asked.limit))

    async def show(request: Request, id: str) -> Proposal:
        await inbox.expire()
        caller = confined_caller(request)
        return await (gateway.own_proposal(id, caller) if caller else inbox.get(id))

    async def approve(request: Request, id: str) -> Proposal:
        return await inbox.approve(id, by=principal_of(request).name)

    async def reject(request: Request, id: str) -> Proposal:
        return await inbox.reject(id, by=principal_of(request).name)

    async def undo(request: Request, id: str) -> Proposal:
        return await inbox.undo(id, by=principal_of(request).name)

    async def edit(request: Request, id: str) -> Proposal:
        asked = await parse_body(request, EditRequest)
        return await inbox.edit(id, asked.arguments, by=principal_of(request).name)

    async def respond(request: Request, id: str) -> Proposal:
        asked = await parse_body(request, ResponseRequest)
        return await inbox.respond(id, asked.text, by=principal_of(request).name)

    async def settle(request: Request, id: str) -> Proposal:
        asked = await parse_body(request, SettleRequest)
        return await inbox.settle(id, done=asked.done, by=principal_of(request).name)

    return [
        route("GET", "/proposals", Right.READ, listed),
        route("GET", "/proposals/{id}", Right.CALL, show),
        route("POST", "/proposals/{id}/approve", Right.DECIDE, approve),
        route("POST", "/proposals/{id}/reject", Right.DECIDE, reject),
        route("POST", "/proposals/{id}/undo", Right.DECIDE, undo),
        route("POST", "/proposals/{id}/edit", Right.DECIDE, edit),
        route("POST", "/proposals/{id}/respond", Right.DECIDE, respond),
        route("POST", "/proposals/{id}/settle", Right.DECIDE, settle),
    ]
