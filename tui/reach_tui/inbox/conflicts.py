"""Dialogs for resolving a conflict between two events, and for choosing among a proposal's alternatives."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Conflict, Event, Slot
from reach_daemon.wording.proposals import may_fix_conflict
from reach_daemon.wording.text import format_day, format_hours
from reach_tui.base_app import BaseApp
from reach_tui.daemon_connection import DaemonConnection, run_in_thread
from reach_tui.inbox import decisions
from reach_tui.inbox.review_dialogs import ReviewDialog
from reach_tui.themes import MUTED
from reach_tui.widgets.dialogs import ChoiceDialog
from reach_tui.widgets.lines import BLANK, Line, Selectable, heading, line

SLOTS = 4
SEARCH_DAYS = 7


async def conflict_dialog(app: BaseApp, conflict: Conflict, waiting: Proposal | None = None) -> ChoiceDialog:
    """Build the dialog that offers the ways in which either of two conflicting events can give way, or to keep both.

    The choice takes the place of the pending fix for this conflict, `waiting`, if there is one.
    """
    waiting = waiting or _waiting_fix(app.connection, conflict)
    lines: list[Line] = []
    for event in (each for each in conflict.events if not each.all_day):
        guests = f", {len(event.attendees)} invited" if event.attendees and event.own else ""
        host = f", from {event.organizer.label}" if event.organizer and not event.own else ""
        lines.append(heading(event.title, f"now {format_hours(event.start, event.end)}{guests}{host}"))
        for label, (tool, arguments) in (await _fixes(app.connection, event)).items():
            choose = partial(_propose_choice, app, waiting, tool, {"event": event.id, **arguments})
            lines.append(line(f"  {label}", selectable=Selectable(f"{event.id} {label}", choose)))
        if not event.writable:
            lines.append(line(("  Its calendar is read-only.", MUTED)))
        lines.append(BLANK)
    lines.append(line(("Keep both", "bold"), selectable=Selectable("keep", partial(_keep_both, app, waiting))))
    return ChoiceDialog("Resolve the conflict", lambda _: lines)


def alternatives_dialog(app: BaseApp, proposal: Proposal) -> ChoiceDialog:
    """Build the dialog that offers a proposal's alternatives."""
    choose = partial(_propose_choice, app, proposal, proposal.tool)
    lines = [
        line(each.label, selectable=Selectable(str(index), partial(choose, each.arguments)))
        for index, each in enumerate(proposal.alternatives)
    ]
    return ChoiceDialog("Other ways to do it", lambda _: lines)


def _waiting_fix(connection: DaemonConnection, conflict: Conflict) -> Proposal | None:
    ids = {event.id for event in conflict.events}
    fixes = (each for each in connection.proposals.values() if may_fix_conflict(each))
    return next((each for each in fixes if each.event_before and each.event_before.id in ids), None)


async def _fixes(connection: DaemonConnection, event: Event) -> dict[str, tuple[str, dict[str, Any]]]:
    """Return the label, the tool and the arguments of each way out. Someone else's meeting is never moved."""
    if not event.writable:
        return {}
    if not event.own and event.response:
        return {"Decline this one" if event.recurring else "Decline it": ("answer_invitation", {"answer": "decline"})}
    moves = {
        f"Move to {format_day(slot.start)} {format_hours(slot.start, slot.end)}": (
            "move_event",
            {"when": slot.start.isoformat()},
        )
        for slot in (await _nearest_slots(connection, event) if event.own else [])
    }
    return moves | {"Skip it this time" if event.recurring else "Cancel it": ("cancel_event", {})}


async def _nearest_slots(connection: DaemonConnection, event: Event) -> list[Slot]:
    """Find free slots for an event, one for each free block, preferring its own day and the times nearest its own.

    The search ends before the next day that has the event's series.
    """
    assert isinstance(event.start, datetime) and isinstance(event.end, datetime)
    length, now, found = event.end - event.start, connection.now(), []
    for offset in range(SEARCH_DAYS + 1):
        day = max(event.start.date(), now.date()) + timedelta(days=offset)
        others = (await connection.agenda(day)).events if event.series and day != event.start.date() else []
        if any(each.series == event.series for each in others):
            break
        blocks = (await run_in_thread(connection.client.free_slots, day, length // timedelta(minutes=1))).slots
        wanted = datetime.combine(day, event.start.timetz())
        starts = [min(max(wanted, each.start), each.end - length).astimezone(each.start.tzinfo) for each in blocks]
        found += sorted((start for start in starts if start >= now), key=lambda start: abs(start - wanted))
        if len(found) >= SLOTS:
            break
    return [Slot(start=start, end=start + length) for start in sorted(found[:SLOTS])]


async def _propose_choice(
    app: BaseApp, waiting: Proposal | None, tool: str, arguments: dict[str, Any]
) -> ReviewDialog | None:
    if waiting and waiting.tool == tool:
        return ReviewDialog(await decisions.edit(app, waiting, arguments), own=False)
    if proposal := await decisions.propose(app, tool, arguments):
        return ReviewDialog(proposal, own=True, instead_of=waiting)
    await decisions.withdraw(app, waiting)
    return None


async def _keep_both(app: BaseApp, waiting: Proposal | None) -> None:
    if waiting:
        await decisions.reject(app, [waiting.id])
