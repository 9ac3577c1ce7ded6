"""Matches an event with earlier meetings: by its series, or by the people who were there."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import PurePosixPath

from reach_connectors.calendars.model import Occurrence
from reach_connectors.notes.dates import SPELLINGS
from reach_daemon.sources.minutes import Minutes
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.meetings.people import Directory, fits, guests, split_names
from reach_daemon.toolbox.title_matching import stems
from reach_daemon.toolbox.todos.due_periods import day_of

LARGER_MEETING = 4
"""A meeting with over this many times as many others, such as an all-hands, was not one "with" those people."""

Subject = frozenset[str]


@dataclass(frozen=True)
class HeldMeeting:
    """A meeting's minutes, joined with its event if the calendar has one."""

    minutes: Minutes
    event: Occurrence | None
    people: list[str]
    """Everyone but the person."""

    @property
    def date(self) -> date:
        return self.minutes.meeting.date


class MeetingHistory:
    """The meetings that have minutes, oldest first."""

    def __init__(self, minutes: list[Minutes], events: list[Occurrence], my_names: list[str], known: list[str]) -> None:
        """`events` are those on the days of the minutes, and `known` any further names of people."""
        names = [name for each in minutes for name in (*each.attendees, *_owners(each))]
        self.directory = Directory([*known, *names, *(name for event in events for name in guests(event))], my_names)
        self._my_words = frozenset(word for name in my_names for word in stems(name))
        by_day = defaultdict(list)
        for event in events:
            by_day[day_of(event.start)].append(event)
        self.meetings = [self._held(each, by_day[each.meeting.date]) for each in minutes]

    def people_at(self, event: Occurrence) -> list[str]:
        """The others at an event: its attendees, or else those whom its title names."""
        invited = [name for name in guests(event) if not self._is_my_full_name(name)]
        return invited or self.directory.in_title(event.title)

    def of_series(self, event: Occurrence) -> list[HeldMeeting]:
        """The meetings of an event's series, or with its title and not with quite other people."""
        people = self.people_at(event)
        return [held for held in self.meetings if self._in_series(event, people, held)]

    def with_people(self, people: list[str]) -> list[HeldMeeting]:
        """The meetings that had most of these people, and not many more."""
        return [
            held
            for held in self.meetings
            if 2 * len(self.directory.shared(people, held.people)) > len(people)
            and len(held.people) <= LARGER_MEETING * len(people)
        ]

    def _in_series(self, event: Occurrence, people: list[str], held: HeldMeeting) -> bool:
        if held.event and (held.event.calendar, held.event.uid) == (event.calendar, event.uid):
            return True
        titles = [*_titles(held.minutes), *([held.event.title] if held.event else [])]
        subject, *others = (_subject(title, self._my_words) for title in (event.title, *titles))
        shared = [name for name in people if any(fits(name, other) for other in held.people)]
        if subject and subject in others:
            return bool(shared) or not (people and held.people)
        # "1:1", with Priya invited, goes with the note "1:1 with Priya".
        named = self._my_words | {word for name in shared for word in stems(name)}
        subject, *others = (_subject(title, named) for title in (event.title, *titles))
        alike = len(shared) == len(people) == len(held.people) and self.directory.shared(people, held.people)
        return bool(alike and subject) and subject in others

    def _held(self, minutes: Minutes, events: list[Occurrence]) -> HeldMeeting:
        event = self._event_of(minutes, events)
        named = (name for title in _titles(minutes)[:1] for name in self.directory.in_title(title))
        people: list[str] = []
        listed = [name for name in minutes.attendees if not self.directory.is_me(name)]
        invited = self.people_at(event) if event else []
        for name in listed or invited or [*named, *_owners(minutes)]:
            fuller = [each for each in invited if fits(name, each) and len(each) > len(name)]
            if not any(fits(name, other) and len(name) <= len(other) for other in people):
                people.append(fuller[0] if len(fuller) == 1 else name)
        return HeldMeeting(minutes, event, people)

    def _event_of(self, minutes: Minutes, events: list[Occurrence]) -> Occurrence | None:
        """The one event of the day whose title is that of the minutes, or else has it with a word more or less."""
        subjects = [subject for title in _titles(minutes) if (subject := _subject(title, self._my_words))]
        own = {event: _subject(event.title, self._my_words) for event in events}
        found = [event for event in events if own[event] in subjects] or [
            event
            for event in events
            if any(len(own[event] ^ each) == 1 and len(own[event] & each) > 1 for each in subjects)
        ]
        return found[0] if len(found) == 1 else None

    def _is_my_full_name(self, name: str) -> bool:
        return " " in name and frozenset(stems(name)) <= self._my_words


def _owners(minutes: Minutes) -> list[str]:
    owners = (item.owner for item in minutes.meeting.action_items if not item.mine)
    return [name for owner in owners for name in split_names(owner)]


def _titles(minutes: Minutes) -> list[str]:
    """What a meeting is called: by its heading, its note's title and file name, or else by its folder."""
    path = PurePosixPath(minutes.meeting.path)
    titles = [title for title in (minutes.heading, minutes.meeting.title, path.stem) if _subject(title)]
    return titles or [folder for folder in reversed(path.parent.parts) if not re.fullmatch(r"[\d-]+", folder)][:1]


@lru_cache(maxsize=8192)
def _subject(title: str, without: Subject = frozenset()) -> Subject:
    """The words of a title that tell its meeting from others. General ones count only if it has no others."""
    for pattern in (*SPELLINGS, vocabulary.OCCURRENCE_MARK):
        title = pattern.sub(" ", title)
    title = vocabulary.ONE_TO_ONE.sub(" oneonone ", title.replace("_", " "))
    title = vocabulary.SPLIT_COMPOUND.sub(lambda found: re.sub(r"\W", "", found[0]), title)
    title = vocabulary.NOT_SUBJECT.sub(" ", vocabulary.FILLER.sub(" ", title))
    telling = frozenset(stems(vocabulary.GENERAL_SUBJECT.sub(" ", title))) - without
    return telling or frozenset(stems(title)) - without
