"""Finds the invitations that wait for an answer, and what each one clashes with."""

import asyncio
from collections import defaultdict
from datetime import datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_daemon.sources.availability import instant, overlapping, to_event
from reach_daemon.sources.calendars import Calendars
from reach_daemon.toolbox.events.formatting import format_events, one_line
from reach_daemon.toolbox.events.search import AHEAD
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.wire.days import Invitation, Invitations

MOST_LISTED = 20
REPEATS_CHECKED = timedelta(weeks=4)
"""How far ahead the later occurrences of a series are checked for clashes."""


async def open_invitations(calendars: Calendars, since: datetime) -> Invitations:
    """List the unanswered invitations of the year from `since`, which is in the person's zone, the soonest first."""
    span = await calendars.between(since, since + AHEAD, unanswered=True)
    by_item: dict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    for each in span.occurrences:
        by_item[each.calendar, each.uid].append(each)
    listed, zone, limit = list(by_item.values())[:MOST_LISTED], since.tzinfo, since + REPEATS_CHECKED
    soon = (await calendars.between(since, limit)).occurrences if listed else []
    invitations = []
    for first, *later in listed:
        start, end = instant(first.start, zone), instant(first.end, zone)
        around = soon if end <= limit else [*soon, *(await calendars.between(start, end)).occurrences]
        checked = [first, *(each for each in later if instant(each.end, zone) <= limit)]
        clashes = await asyncio.to_thread(_clashes, checked, around, since)
        text = _describe(first, bool(later), clashes)
        invitations.append(Invitation(event=to_event(first), clashes=[to_event(each) for each in clashes], text=text))
    return Invitations(invitations=invitations, more=len(by_item) - len(listed), problems=span.problems)


def _clashes(invited: list[Occurrence], around: list[Occurrence], since: datetime) -> list[Occurrence]:
    """The events that overlap any of an invitation's occurrences. Of a series, only the first is given."""
    others = [each for each in around if each.uid != invited[0].uid]
    found: dict[str, Occurrence] = {}
    for each in invited:
        start, end = instant(each.start, since.tzinfo), instant(each.end, since.tzinfo)
        for other in overlapping(others, start, end) if each.busy else ():
            if not (each.all_day and other.all_day):
                found.setdefault(other.series or other.id, other)
    return list(found.values())


def _describe(event: Occurrence, repeats: bool, clashes: list[Occurrence]) -> str:
    when = format_when(event.start, event.end) + (" and later days" if repeats else "")
    sender = f", from {event.organizer.label}" if event.organizer else ""
    return one_line(
        f'"{event.title}" on {when}{sender}.' + (f" Clashes with {format_events(clashes)}." * bool(clashes))
    )
