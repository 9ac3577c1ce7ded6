"""Turns a change to one block into a plan."""

from datetime import datetime

from reach_connectors.calendars.model import BlockMark, Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.sources.availability import to_event
from reach_daemon.sources.calendars import CalendarChange, Calendars
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.events.formatting import event_preview, one_line
from reach_daemon.toolbox.planning.todo_blocks import cycle_of, epoch_minutes
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.wire.days import Event


async def remove_block(calendars: Calendars, old: Occurrence, reason: str) -> Plan:
    summary = f'Free the time for "{old.title}" on {format_when(old.start, old.end)}'
    return _plan(summary, await calendars.cancel(old, "this"), to_event(old), None, reason)


async def place_block(
    calendars: Calendars,
    old: Occurrence | None,
    todo: Todo | None,
    title: str,
    times: tuple[datetime, datetime],
    reason: str,
    *,
    pinned: bool,
) -> Plan:
    """Plan a new block for a todo, or a change to the block `old`, whose todo may be gone."""
    start, end = times
    place = (0, 0) if pinned else (int(start.timestamp()), epoch_minutes(end) - epoch_minutes(start))
    owner = BlockMark(todo.id, cycle_of(todo)) if todo else old and old.mark
    assert owner
    change = await calendars.place_block(old, title, times, BlockMark(owner.todo, owner.cycle, *place))
    [after] = await calendars.planned(change, start, end)
    verb = (
        "Hold {} for {}" if old is None else "Update {1} on {0}" if (old.start, old.end) == times else "Move {1} to {0}"
    )
    summary = verb.format(format_when(start, end), f'"{title}"')
    return _plan(summary, change, to_event(old) if old else None, to_event(after), reason)


def _plan(summary: str, change: CalendarChange, before: Event | None, after: Event | None, reason: str) -> Plan:
    plan = Plan(
        summary=one_line(summary),
        before=event_preview(before) if before else None,
        after=event_preview(after) if after else None,
        patches=change.patches,
        target=change.calendar,
        pinned={},
        event_before=before,
        event_after=after,
        subject=after.id if after else "",
    )
    return plan.model_copy(update={"members": [plan.changes[0].model_copy(update={"reason": reason})]})
