"""Read a ticket and its history, rate it by a decision table and propose its assignment, as one composite tool."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from examples.stage import call, decide, example_client, mock_service

TICKETS = [
    {"id": 11, "sender": "ana@example.org", "topic": "invoice", "team": "billing", "text": "The VAT is missing."},
    {"id": 17, "sender": "ana@example.org", "topic": "parcel", "team": "shipping", "text": "It came late."},
    {"id": 23, "sender": "ana@example.org", "topic": "invoice", "team": "billing", "text": "Wrong address on it."},
    {"id": 31, "sender": "bo@example.org", "topic": "invoice", "team": "support", "text": "Where do I find it?"},
    {"id": 42, "sender": "ana@example.org", "topic": "invoice", "team": None, "text": "I was charged twice."},
]


def main(ask: Callable[[str], str] = input) -> dict[str, Any]:
    """Propose a team for ticket 42, ask for approval, and return the ticket as the service then holds it."""
    tickets = {f"/tickets/{ticket['id']}": dict(ticket) for ticket in TICKETS}

    def service(method: str, path: str, body: Any) -> Any:
        if wanted := set(parse_qsl(urlsplit(path).query)):
            return [ticket for ticket in tickets.values() if ticket["team"] and wanted <= ticket.items()]
        if method == "PATCH":
            tickets[path] |= body
        return tickets.get(path)

    with (
        mock_service(service) as url,
        example_client(Path(__file__).parent, {"TICKETS_URL": url, "TICKETS_TOKEN": "k3y-42"}) as client,
    ):
        decide(client, call(client, "ticket_triage", {"id": 42}, profile="triage"), ask)
    return tickets["/tickets/42"]


if __name__ == "__main__":
    main()
