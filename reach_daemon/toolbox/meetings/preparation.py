"""Gathers what the person needs before a meeting: the last one, what is owed either way, and notes on its people."""

import asyncio
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.errors import NotFound, Unavailable
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.minutes import Minutes, MinutesReader
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.todos import Todos
from reach_daemon.toolbox.events.selection import EventFinder
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.meetings.commitments import MINUTES_BACK, OpenTask, in_order, open_tasks
from reach_daemon.toolbox.meetings.event_kinds import event_kind
from reach_daemon.toolbox.meetings.formatting import format_preparation
from reach_daemon.toolbox.meetings.history import HeldMeeting, MeetingHistory
from reach_daemon.toolbox.meetings.people import fits, guests, split_names
from reach_daemon.toolbox.meetings.related_notes import linked_notes, name_of, notes_about, people_notes
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import ActionItem
from reach_daemon.wire.meetings import Citation, PastMeeting, Preparation

AHEAD = timedelta(days=14)
HISTORY = timedelta(days=400)
"""Enough for a meeting that is held once a year."""
DAY = timedelta(days=1)


@dataclass(frozen=True)
class MeetingPreparer:
    calendars: Calendars
    notes: Notes
    todos: Todos
    minutes: MinutesReader
    clock: Clock

    async def event(self, text: str | None, on: str | None) -> Occurrence:
        """Return the event that a text names, or with no text the meeting that is under way or comes next."""
        finder = EventFinder(self.calendars, self.clock)
        periods, now = finder.periods(on), self.clock.now()
        if text and not vocabulary.NEXT_MEETING.fullmatch(text):
            return await finder.one(text, periods)
        start = next((period.start for period in periods if period.start), now)
        span = await self.calendars.between(start, start + AHEAD)
        timed = [each for each in span.occurrences if not (each.all_day or each.declined)]
        timed = [each for each in timed if all(period.overlaps(each, now) for period in periods)]
        meetings = [each for each in timed if event_kind(each) == "meeting"]
        for each in meetings:
            begins, ends = instant(each.start, now.tzinfo), instant(each.end, now.tzinfo)
            if now <= begins + (ends - begins) / 2:  # past its middle, the next one matters more
                return each
        if meetings:
            return meetings[-1]
        if not span.complete:
            raise Unavailable(f"No meeting was found, but {span.unread} could not be read.")
        when = periods[0].label if periods else f"in the next {AHEAD.days} days"
        raise NotFound(f"No event {when} looks like a meeting. Name the one that you mean.")

    async def history(self, event: Occurrence, known: list[str]) -> tuple[MeetingHistory, list[Problem]]:
        """Return the meetings with minutes around an event. `known` are names of people from elsewhere."""
        minutes, problems = await self.minutes.since(min(day_of(event.start), self.clock.today()) - HISTORY)
        events = [event]
        if days := {each.meeting.date for each in minutes}:
            zone = self.clock.zone
            span = await self.calendars.between(instant(min(days), zone), instant(max(days) + DAY, zone))
            events = list(dict.fromkeys([event, *(each for each in span.occurrences if day_of(each.start) in days)]))
        return await asyncio.to_thread(MeetingHistory, minutes, events, self.minutes.my_names, known), problems

    async def prepare(self, event: Occurrence) -> Preparation:
        todos, todo_problems = await self.todos.read()
        awaited = [name for todo in todos if todo.waiting for name in split_names(todo.waiting_on)]
        named = guests(event) or [piece.strip() for piece in vocabulary.BESIDE_NAME.split(event.title[:200])]
        candidates = await people_notes(self.notes, named)
        history, problems = await self.history(event, [*map(name_of, candidates), *awaited])
        people, links = history.people_at(event), await linked_notes(self.notes, event)
        found = await asyncio.to_thread(self._gather, event, history, {link.file for link in links}, todos)
        related = {each.file: each for each in (*links, *await notes_about(people, candidates, history.directory))}
        shown = {each.file for each in (found.last, found.own_note) if each}
        notes = [each for each in related.values() if each.file not in shown]
        found = found.model_copy(update={"notes": notes, "problems": list(dict.fromkeys(problems + todo_problems))})
        return found.model_copy(update={"text": format_preparation(found)})

    def _gather(self, event: Occurrence, history: MeetingHistory, linked: set[str], todos: list[Todo]) -> Preparation:
        people, day, today = history.people_at(event), day_of(event.start), self.clock.today()
        series = history.of_series(event)
        own = own_minutes(event, series)
        matches: dict[Literal["series", "link", "people"], list[HeldMeeting]] = {
            "series": series,
            "link": [held for held in history.meetings if held.minutes.file in linked],
            "people": history.with_people(people),
        }
        matches = {
            why: [each for each in held if _is_earlier(each, event, own, today)] for why, held in matches.items()
        }
        why = next((why for why, held in matches.items() if held), None)
        last = matches[why][-1] if why else None
        first = min(day, today) - MINUTES_BACK
        recent = [held for held in history.meetings if held is last or first <= held.date <= today]
        tasks = open_tasks([held.minutes for held in recent], todos, self.clock.now())
        ours = {id(held.minutes) for held in (*matches["series"], *matches["link"])}
        together = ours | {id(held.minutes) for held in matches["people"]}
        present = {id(held.minutes): held.people for held in recent}

        def owed_to_them(task: OpenTask) -> bool:
            met = any(id(minutes) in together for minutes, _ in task.mentions)
            return met or any(history.directory.mentioned(name, task.title) for name in people)

        def owed_by_them(task: OpenTask) -> bool:
            if any(id(minutes) in ours for minutes, _ in task.mentions):
                return True
            owners = [name for minutes, item in task.mentions for name in _full_names(item, present[id(minutes)])]
            owners = owners or split_names(task.owner)
            unnamed = not owners and any(history.directory.mentioned(name, task.title) for name in people)
            return unnamed or bool(history.directory.shared(people, owners))

        return Preparation(
            event=to_event(event),
            people=people,
            last=_past_meeting(last.minutes, why) if last and why else None,
            i_owe=in_order((task for task in tasks if task.mine and owed_to_them(task)), today),
            they_owe=in_order((task for task in tasks if not task.mine and owed_by_them(task)), today),
            own_note=_citation(own.minutes, own.minutes.line, own.minutes.meeting.title) if own else None,
        )


def own_minutes(event: Occurrence, series: list[HeldMeeting]) -> HeldMeeting | None:
    """The minutes of this very occurrence, among those of its series."""
    day = day_of(event.start)
    return next((held for held in series if held.date == day and (not held.event or held.event.id == event.id)), None)


def _is_earlier(held: HeldMeeting, event: Occurrence, own: HeldMeeting | None, today: date) -> bool:
    """Whether a meeting has been held before an event, and something was written down."""
    meeting, day = held.minutes.meeting, day_of(event.start)
    later_that_day = held.date == day and held.event and held.event.start.isoformat() >= event.start.isoformat()
    written = bool(meeting.summary or meeting.action_items or held.minutes.decisions)
    return written and held is not own and held.date <= min(day, today) and not later_that_day


def _full_names(item: ActionItem, present: list[str]) -> list[str]:
    """An item's owners, by their names in the list of attendees where that is clear."""
    fitting = {name: [each for each in present if fits(name, each)] for name in split_names(item.owner)}
    return [max(name, found[0], key=len) if len(found) == 1 else name for name, found in fitting.items()]


def _past_meeting(minutes: Minutes, why: Literal["series", "link", "people"]) -> PastMeeting:
    meeting = minutes.meeting
    return PastMeeting(
        title=meeting.title,
        date=meeting.date,
        path=meeting.path,
        line=minutes.line,
        file=minutes.file,
        matched=why,
        summary=meeting.summary,
        decisions=[_citation(minutes, line, text) for line, text in minutes.decisions],
    )


def _citation(minutes: Minutes, line: int, text: str) -> Citation:
    return Citation(text=text, path=minutes.meeting.path, line=line, file=minutes.file)
