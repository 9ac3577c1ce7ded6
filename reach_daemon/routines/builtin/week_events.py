"""Sums up a week's events for the weekly review: the hours that they took, and which of them are not routine."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_daemon.routines.briefing.plain_text import format_hours
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.toolbox.meetings.event_kinds import EventKind, event_kind
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_schedules.formatting import format_day

ROUTINE_SEEN = timedelta(days=14)
"""A series is routine if it took place within this time, which a monthly one has not."""
NAMED_TITLES = 3
MOST_DAYS = 3
"""A series that comes this often in a week is a daily one, whichever weekdays it has been on."""
KINDS: dict[EventKind, str] = {
    "meeting": "Meetings",
    "work": "Planned work",
    "other": "Other events",
    "break": "Meals and breaks",
}

Interval = tuple[datetime, datetime]


def hours_spent(events: list[Occurrence], start: datetime, end: datetime) -> list[str]:
    """A line for each kind of event, with the titles that took longest. Time that two events share counts once."""
    by_kind: defaultdict[EventKind, list[tuple[str, Interval]]] = defaultdict(list)
    for each in events:
        span = max(instant(each.start, start.tzinfo), start), min(instant(each.end, start.tzinfo), end)
        if each.busy and not each.all_day and span[0] < span[1]:
            by_kind[event_kind(each)].append((each.title, span))
    lines: list[str] = []
    counted: list[Interval] = []
    for kind, name in KINDS.items():
        before = _hours(counted)
        counted += [span for _, span in by_kind[kind]]
        titles = {title: _hours(span for own, span in by_kind[kind] if own == title) for title, _ in by_kind[kind]}
        longest = sorted(titles, key=lambda title: -titles[title])[:NAMED_TITLES]
        if titles:
            named = ", ".join(f"{title} {titles[title]:.1f}" for title in longest)
            count = f"{len(by_kind[kind])} {'event' if len(by_kind[kind]) == 1 else 'events'}"
            lines.append(f"{name}: {_hours(counted) - before:.1f} hours in {count} ({named})")
    return lines


def unusual_events(coming: list[Occurrence], past: list[Occurrence]) -> list[str]:
    """A line for each coming event that is not routine, and one that counts the routine. A moved one is not routine."""
    events = [each for each in coming if not each.declined and not each.block]
    seen, ahead = Counter(map(_pattern, past)), Counter(map(_pattern, events))
    weekdays = {(_pattern(each), each.start.weekday()) for each in past}
    lines, routine, listed = [], 0, set()
    for each in events:
        pattern = _pattern(each)
        daily = ahead[pattern] >= MOST_DAYS
        if seen[pattern] >= (1 if each.recurring else 2) and (daily or (pattern, each.start.weekday()) in weekdays):
            routine += 1
        elif not (daily and pattern in listed):
            listed.add(pattern)
            more = f", {ahead[pattern]} times" if daily else ""
            hours = format_hours(to_event(each), day_of(each.start))
            lines.append(f"{format_day(each.start)}: {each.title} ({hours}{more})")
    if routine:
        lines.append(f"{routine} routine {'event is' if routine == 1 else 'events are'} left out.")
    return lines


def _pattern(event: Occurrence) -> tuple[str, str, str]:
    """What stays the same when a routine event comes round again."""
    return event.title, f"{event.start:%H:%M}", f"{event.end:%H:%M}"


def _hours(spans: Iterable[Interval]) -> float:
    """The length of the union of some spans."""
    seconds, reached = 0.0, 0.0
    for start, end in sorted((start.timestamp(), end.timestamp()) for start, end in spans):
        seconds += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return seconds / 3600
