"""Renders a week as a grid of days and hours."""

from datetime import date, datetime, time, timedelta

from textual.content import Content

from reach_daemon.wire.days import Agenda, Event
from reach_daemon.wording.text import day_of
from reach_tui.themes import BAD, FAINT, HEADING, KEY, MUTED
from reach_tui.widgets.event_marks import mark_of, marked_title
from reach_tui.widgets.lines import Cell, Line, Selectable, styled_text

GUTTER = 7
USUAL_HOURS = (9, 16)
"""The first and the last hour that a week always shows."""


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def week_grid(agenda: Agenda, monday: date, now: datetime, width: int, height: int) -> list[Line]:
    """Render a week at the finest time scale that fits. Events that start in the same slot each get their own line."""
    days = [monday + timedelta(days=offset) for offset in range(7)]
    grid = _Grid(agenda, days, max((width - GUTTER) // 7, 2))
    top = [[_clock(""), *(Cell(_day_title(day, now), width=grid.column) for day in days)], *grid.whole_days()]
    for minutes in (15, 30, 60):
        lines = top + grid.hours(minutes, now)
        if len(lines) <= height:
            break
    return lines


class _Grid:
    def __init__(self, agenda: Agenda, days: list[date], column: int) -> None:
        self.column = column
        self._days = days
        self._events = agenda.events
        self._clashing = {event.id for conflict in agenda.conflicts for event in conflict.events}
        self._spans = [[(*span, event) for event in agenda.events if (span := _span(event, day))] for day in days]

    def whole_days(self) -> list[Line]:
        events = [event for event in self._events if event.all_day]
        columns = [[each for each in events if day_of(each.start) <= day < day_of(each.end)] for day in self._days]
        return self._stack(_clock(""), columns, [None] * 7) if events else []

    def hours(self, step: int, now: datetime) -> list[Line]:
        starts = [start // 60 for spans in self._spans for start, _, _ in spans]
        first, last = min([USUAL_HOURS[0], *starts]), max([USUAL_HOURS[1], *starts])
        lines = []
        for slot in range(first * 60, (last + 1) * 60, step):
            starting = [[event for start, _, event in spans if slot <= start < slot + step] for spans in self._spans]
            running = [next((each for start, end, each in spans if start < slot < end), None) for spans in self._spans]
            current = now.date() in self._days and slot <= now.hour * 60 + now.minute < slot + step
            label = _clock("now", KEY) if current else _clock("" if slot % 60 else f"{slot // 60:02}:00")
            lines += self._stack(label, starting, running)
        return lines

    def _stack(self, label: Cell, starting: list[list[Event]], running: list[Event | None]) -> list[Line]:
        lines = []
        for row in range(max(1, *map(len, starting))):
            cells = [
                self._cell(events[row], True) if row < len(events) else self._cell(earlier, False)
                for events, earlier in zip(starting, running, strict=True)
            ]
            lines.append([_clock("") if row else label, *cells])
        return lines

    def _cell(self, event: Event | None, titled: bool) -> Cell:
        if event is None:
            return Cell(Content(), width=self.column, edge=("┆", FAINT))
        clashing = event.id in self._clashing
        colour = BAD if clashing else mark_of(event).colour
        text = styled_text(("!" if clashing else "", f"bold {BAD}"), marked_title(event)) if titled else Content()
        return Cell(text, Selectable(event.id, event), self.column, f"on {colour} 12%", ("│", colour))


def _span(event: Event, day: date) -> tuple[int, int] | None:
    """Return a timed event's start and end in minutes from the day's midnight, or None if it is not on that day."""
    if not isinstance(event.start, datetime) or not isinstance(event.end, datetime):
        return None
    midnight = datetime.combine(day, time())
    start, end = ((each.replace(tzinfo=None) - midnight) // timedelta(minutes=1) for each in (event.start, event.end))
    return (max(start, 0), end) if start < 24 * 60 and (end > 0 or start == 0) else None


def _day_title(day: date, now: datetime) -> Content:
    title = f"{day:%a} {day.day}"
    return styled_text((f"[{title}]", KEY) if day == now.date() else (title, HEADING))


def _clock(label: str, style: str = MUTED) -> Cell:
    return Cell(styled_text((label, style)), width=GUTTER)
