"""What "it" means: the event, todo or proposal that the conversation was last about."""

from dataclasses import dataclass
from typing import Any

from reach_daemon.agent.turn import Turn, data_of
from reach_daemon.agent.words import shared
from reach_daemon.gateway.inbox import Inbox
from reach_daemon.wire.calls import Proposal

TURNS_BACK = 3


@dataclass(frozen=True)
class Focus:
    kind: str
    """The name of the argument that would name it: "event" or "todo"."""
    title: str
    id: str
    """Empty for an event that a proposal added: it is found by its title on `day`."""
    day: str = ""
    unwritten: Proposal | None = None
    """The proposal, if it is yet to be written and so can only be revised."""


async def find_focus(turn: Turn, inbox: Inbox) -> Focus | None:
    if turn.about:
        return _of_proposal(turn.about)
    turns = 0
    for index, entry in reversed(list(enumerate(turn.earlier))):
        turns += entry.role == "user"
        if turns >= TURNS_BACK:
            break
        if entry.result and entry.result.proposal_id:
            proposal = await inbox.get(entry.result.proposal_id)
            while proposal.replaced_by:
                proposal = await inbox.get(proposal.replaced_by)
            return _of_proposal(proposal)
        for kind in ("event", "todo"):
            if items := data_of(entry).get(f"{kind}s"):
                asked = [each.text for each in turn.earlier[:index] if each.role == "user"][-1:]
                return _singled_out(kind, items, "".join(asked), first=entry.tool == "find_event")
    return None


def _of_proposal(proposal: Proposal) -> Focus:
    unwritten = proposal if proposal.status in ("pending", "rejected") else None
    if event := proposal.event_after or proposal.event_before:
        known = proposal.event_before.id if proposal.event_before else ""
        return Focus("event", event.title, known, event.start.isoformat()[:10], unwritten)
    words = str(next(iter(proposal.arguments.values()), ""))
    title = proposal.summary.split('"')[1] if proposal.summary.count('"') > 1 else words
    return Focus("todo" if "todo" in proposal.tool else "", title, proposal.arguments.get("todo", ""), "", unwritten)


def _singled_out(kind: str, items: list[dict[str, Any]], asked: str, first: bool) -> Focus | None:
    fits = [len(shared(item["title"], asked)) for item in items[:200]]
    best = [item for item, fit in zip(items, fits, strict=False) if fit == max(fits)]
    if len(best) == 1 or (first and len({item["title"] for item in best}) == 1):
        return Focus(kind, best[0]["title"], best[0]["id"])
    return None
