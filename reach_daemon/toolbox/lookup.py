"""The tools that look things up by their title: an event, and the action items of a meeting."""

import asyncio
from datetime import timedelta
from functools import partial

from pydantic import Field

from reach_connectors.notes.words import key_terms
from reach_daemon.clock import Clock
from reach_daemon.errors import NotFound
from reach_daemon.gateway.tool import Arguments, Reading, ReadTool, Tool
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.notes import Notes
from reach_daemon.toolbox.events_finding import AHEAD
from reach_daemon.toolbox.matching import best_matches
from reach_daemon.toolbox.times import resolve_days
from reach_daemon.wire.base import Shape
from reach_daemon.wire.days import Agenda, Meeting

TO_COME = 3
MEETINGS_BACK = timedelta(days=60)


class FindEvent(Arguments):
    event: str = Field(min_length=1, max_length=2000)
    on: str | None = None


class AskActionItems(Arguments):
    meeting: str = Field(max_length=2000)
    on: str | None = None


class Meetings(Shape):
    meetings: list[Meeting]


def lookup_tools(calendars: Calendars, notes: Notes, clock: Clock) -> list[Tool]:
    find, items = partial(_find, calendars, clock), partial(_action_items, notes, clock)
    return [
        ReadTool("find_event", "Find an event by words of its title.", FindEvent, find),
        ReadTool("action_items", "List the user's action items from a meeting note.", AskActionItems, items),
    ]


async def _find(calendars: Calendars, clock: Clock, asked: FindEvent) -> Reading:
    """The next few that fit. If none is to come, the last that was."""
    if not asked.on and (known := await calendars.find(asked.event)):
        return Reading("1 event matches.", Agenda(events=[to_event(known)]))
    now = clock.now()
    days = resolve_days(asked.on, now) if asked.on else None
    span = await calendars.between(*((days.start, days.end) if days else (now - AHEAD, now + AHEAD)))
    fitting = await asyncio.to_thread(best_matches, span.occurrences, asked.event, whole_title_wins=False)
    ahead = [each for each in fitting if instant(each.end, clock.zone) > now]
    shown = ahead[:TO_COME] or fitting[-1:]
    if not shown:
        summary = f'No event matches "{asked.event[:200]}".'
    elif len(ahead) > len(shown):
        summary = f"The next {len(shown)} events that match."
    else:
        summary = f"{len(shown)} events match." if len(shown) > 1 else f"1 {'' if ahead else 'past '}event matches."
    summary += "".join(f" {problem.source}: {problem.message}" for problem in span.problems[:1])
    return Reading(summary, Agenda(events=list(map(to_event, shown)), problems=span.problems, complete=span.complete))


async def _action_items(notes: Notes, clock: Clock, asked: AskActionItems) -> Reading:
    """Of the latest meeting whose title fits best; if none fits, of every meeting on the day."""
    days, today = resolve_days(asked.on, clock.now()) if asked.on else None, clock.today()
    meetings = await notes.meetings(*((days.first, days.last) if days else (today - MEETINGS_BACK, today)))
    words = set(key_terms(asked.meeting))
    fits = [len(words.intersection(key_terms(meeting.title))) for meeting in meetings]
    found = [meeting for meeting, fit in zip(meetings, fits, strict=True) if fit and fit == max(fits)][-1:]
    if not (found := found or (meetings if days else [])):
        raise NotFound(f'No recent meeting note matches "{asked.meeting[:200]}".')
    own = [each.model_copy(update={"action_items": [i for i in each.action_items if i.mine]}) for each in found]
    count, titles = sum(len(each.action_items) for each in own), ", ".join(f'"{each.title}"' for each in own[:5])
    return Reading(f"{count or 'No'} action item{'s' * (count != 1)} of yours in {titles}.", Meetings(meetings=own))
