"""Orders a day's events, free time and planned blocks into the rows of a timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby

from reach_daemon.wire.days import Briefing, Event
from reach_daemon.wire.planning import Block, Schedule
from reach_daemon.wording.days import conflicting_event_ids, event_mark
from reach_daemon.wording.text import day_of, format_duration, format_hours, format_moment

BLOCK_LABELS = {"add": "new", "move": "moved", "update": "changed", "keep": "", "remove": "removed"}


@dataclass(frozen=True)
class Row:
    kind: str
    """"event", "block", "free" or "now"."""
    start: date | datetime
    title: str = ""
    facts: Sequence[str] = ()
    label: str = ""
    """What a proposal does to it."""
    mark: str = ""
    clashes: bool = False
    over: bool = False
    block: Block | None = None

    def clock(self, day: date) -> str:
        """Return the time at which it starts, if it starts on this day."""
        return f"{self.start:%H:%M}" if isinstance(self.start, datetime) and self.start.date() == day else ""


def event_rows(events: Sequence[Event], labels: Mapping[str, str], now: datetime | None = None) -> list[Row]:
    clashing = conflicting_event_ids(events)
    rows = [
        Row(
            "block" if event.block else "event",
            event.start,
            event.title,
            [format_hours(event.start, event.end), event.location],
            labels.get(event.id, ""),
            event_mark(event),
            event.id in clashing,
            bool(now and isinstance(event.end, datetime) and event.end <= now),
        )
        for event in events
    ]
    return sorted(rows, key=_order)


def briefing_rows(briefing: Briefing, now: datetime) -> list[Row]:
    """Return a day's events and free time, with the todos that fit and a mark at the present."""
    rows = [Row("now", now.replace(second=0, microsecond=0))] if briefing.date == now.date() else []
    rows += event_rows(briefing.events, {}, now)
    for slot in briefing.free:
        steps = [step.title for step in briefing.order if step.todo and slot.start <= step.start < slot.end]
        rows.append(Row("free", slot.start, f"Free for {format_duration(slot.end - slot.start)}", steps))
    return sorted(rows, key=_order)


def plan_days(schedule: Schedule) -> list[tuple[date, list[Row]]]:
    """Return each day of a plan with its rows, as they would be."""

    def day(row: Row) -> date:
        return max(day_of(row.start), schedule.first)

    rows = event_rows(schedule.events, {})
    for block in schedule.blocks:
        was = f"was {format_moment(block.was.start)}" if block.was else ""
        facts = [format_hours(block.start, block.end), was, block.reason]
        mark = "pinned" if block.pinned else ""
        rows.append(Row("block", block.start, block.title, facts, BLOCK_LABELS[block.change], mark, block=block))
    rows.sort(key=lambda row: (day(row), _order(row)))
    return [(each, list(members)) for each, members in groupby(rows, day)]


def _order(row: Row) -> float:
    return row.start.timestamp() if isinstance(row.start, datetime) else float("-inf")
