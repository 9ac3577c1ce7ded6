"""How a proposal is described, and which decisions it is open to."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from reach_daemon.wire.calls import Change, Proposal
from reach_daemon.wire.days import Conflict, Event
from reach_daemon.wire.planning import Block
from reach_daemon.wording.text import day_of, format_age

Tone = Literal["muted", "good", "warning", "bad"]

DAYS_SHOWN = 3
EMPTY_INBOX = (
    "Nothing is waiting for you.",
    "Changes that the briefing, a job or the chat suggests wait here until you say yes.",
)
EMPTY_HISTORY = "Nothing has been decided yet."
RESPONSE_PROMPT = "What should be different? This turns it down and tells whoever asked."


class State(NamedTuple):
    sign: str
    word: str
    tone: Tone


STATES = {
    "pending": State("○", "waiting", "muted"),
    "approved": State("◐", "approved, not written yet", "warning"),
    "applied": State("✓", "applied", "good"),
    "rejected": State("✗", "rejected", "muted"),
    "stale": State("!", "stale", "warning"),
    "expired": State("–", "expired", "muted"),
    "superseded": State("→", "replaced", "muted"),
    "failed": State("✗", "failed", "bad"),
    "unknown": State("?", "perhaps written", "bad"),
    "undone": State("↶", "undone", "muted"),
}
NEXT_STEPS = {
    "manual": "Reach never does this itself. Do it by hand, then press {done}; or {not_done} if you will not.",
    "approved": "Reach keeps trying. Press {approve} to try now, or {reject} to drop it.",
    "unknown": "Look whether the change is there. Press {done} if it is, or {not_done} if it is not.",
    "stale": "Nothing was written. Ask for the change again if you still want it.",
    "replaced": "Press {fresh_plan} to see the plan that took its place.",
    "failed": "Put the cause right, then ask for the change again.",
    "applied": "Press {undo} to undo it.",
}


def state_of(proposal: Proposal) -> State:
    return State("☐", "for you to do", "warning") if is_ticket(proposal) else STATES[proposal.status]


def is_ticket(proposal: Proposal) -> bool:
    """Whether a proposal is a pending manual task, which the person must carry out by hand."""
    return proposal.level == "manual" and proposal.status == "pending"


def can_undo(proposal: Proposal) -> bool:
    return proposal.status == "applied" and proposal.undoable and proposal.level != "manual"


def open_decisions(proposal: Proposal) -> set[str]:
    """Return those of approve, reject, respond, edit, done, not_done and undo that a proposal's status allows."""
    if is_ticket(proposal) or proposal.status == "unknown":
        return {"done", "not_done"}
    if proposal.status in ("pending", "approved"):
        return {"approve", "reject", "respond", "edit"}
    return {"reject"} if proposal.unnoticed else {"undo"} if can_undo(proposal) else set()


def next_step(proposal: Proposal, controls: Mapping[str, str]) -> str:
    """Say what the person can do next with a proposal. `controls` names the key or button of each action."""
    case = "manual" if is_ticket(proposal) else "replaced" if proposal.replaced_by else proposal.status
    return "" if case == "applied" and not can_undo(proposal) else NEXT_STEPS.get(case, "").format_map(controls)


def who(name: str) -> str:
    return "you" if name == "owner" else name


def origin(proposal: Proposal, now: datetime) -> dict[str, str]:
    """Return what is known of who asked for a proposal, why, and who decided, by label."""

    def when(moment: datetime | None) -> str:
        return f", {format_age(moment, now)}" if moment else ""

    facts = {
        "Asked by": who(proposal.caller) + when(proposal.created),
        "Why": proposal.reason,
        "In": f"{proposal.target} · {proposal.level} · {proposal.id}",
        "Decided": who(proposal.decided_by) + when(proposal.decided) if proposal.decided_by else "",
        "You said": proposal.response,
    }
    return {name: text for name, text in facts.items() if text}


def result_text(proposal: Proposal) -> str:
    """Say what one of the person's own tools returned, or return "" if it returned nothing."""
    returned = proposal.result_summary or proposal.result
    return f"Result: {returned}"[:2000] if returned else ""


def changes_of(proposal: Proposal) -> Sequence[Change | Proposal]:
    return proposal.changes if len(proposal.changes) > 1 else [proposal]


def diffed_changes(proposal: Proposal) -> Sequence[Change | Proposal]:
    """Return the changes that are shown as a diff. A plan's events are shown as its days instead."""
    return [each for each in proposal.changes if each.kind != "event"] if proposal.schedule else changes_of(proposal)


def diff(change: Change | Proposal) -> Iterator[tuple[Literal["same", "removed", "added"], str]]:
    """Yield the passages of a change, each of one or more lines, with what happens to it."""
    before, after = ([] if side is None else side.split("\n") for side in (change.before, change.after))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if old := before[start:end]:
            yield "same" if kind == "equal" else "removed", "\n".join(old)
        if kind != "equal" and (new := after[new_start:new_end]):
            yield "added", "\n".join(new)


def affected_days(proposal: Proposal) -> list[date]:
    """Return the first few days that an open proposal changes: those that events move to, then those they leave."""
    changes = changes_of(proposal) if proposal.status in ("pending", "approved") and not proposal.schedule else []
    events = [*(each.event_after for each in changes), *(each.event_before for each in changes)]
    return list(dict.fromkeys(day_of(event.start) for event in events if event))[:DAYS_SHOWN]


def day_after(proposal: Proposal, day: date, events: Sequence[Event]) -> tuple[list[Event], dict[str, str]]:
    """Return a day's events as a proposal would leave them, and a label such as "moved" for each id that it touches."""
    leaving = {change.event_before.id for change in changes_of(proposal) if change.event_before}
    staying, labels = [event for event in events if event.id not in leaving], {}
    for change in changes_of(proposal):
        if (after := change.event_after) and day_of(after.start) == day:
            staying.append(after)
            labels[after.id] = _label(change.event_before, after)
    return staying, labels


def _label(before: Event | None, after: Event) -> str:
    return "new" if before is None else "changed" if (before.start, before.end) == (after.start, after.end) else "moved"


def may_fix_conflict(proposal: Proposal) -> bool:
    """Whether a proposal waits to move, cancel or decline one event."""
    declines = proposal.tool == "answer_invitation" and bool(proposal.event_after and proposal.event_after.declined)
    gives_way = declines or proposal.tool in ("move_event", "cancel_event")
    return proposal.status == "pending" and gives_way and len(proposal.changes) <= 1


def resolved_conflict(proposal: Proposal, conflicts: Sequence[Conflict]) -> Conflict | None:
    """Return the one of these conflicts that a pending proposal would resolve, if any."""
    event = proposal.event_before
    if not may_fix_conflict(proposal) or event is None:
        return None
    return next((each for each in conflicts if event.id in (one.id for one in each.events)), None)


def is_adjustable(proposal: Proposal) -> bool:
    """Whether a proposal is a plan whose blocks can still be dropped or pinned."""
    return proposal.schedule is not None and proposal.status == "pending"


def can_pin(proposal: Proposal, block: Block) -> bool:
    """Whether a block can be pinned, or its pin taken away. One that was pinned before this plan stays so."""
    return not block.pinned or block.key in proposal.arguments.get("pin", ())


def adjustment(proposal: Proposal, key: str, how: str) -> dict[str, list[str]]:
    """Return the edit that adds a block to a plan's "drop" or "pin". Pinning it a second time takes the pin away."""
    changes = {name: [each for each in proposal.arguments.get(name, ()) if each != key] for name in ("drop", "pin")}
    changes[how] += [] if key in proposal.arguments.get(how, ()) else [key]
    return changes
