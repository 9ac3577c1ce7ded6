"""The JSON shapes of a meeting's preparation, and of what the person waits for."""

import datetime as dt
from typing import Literal

from reach_daemon.wire.base import Problem, Shape
from reach_daemon.wire.days import Commitment, Event


class Citation(Shape):
    """A line of a note."""

    text: str
    path: str
    """Relative to its notes folder."""
    line: int
    file: str
    """The whole path, for an editor."""


class PastMeeting(Shape):
    """The minutes of an earlier meeting."""

    title: str
    date: dt.date
    path: str
    line: int
    file: str
    matched: Literal["series", "link", "people"]
    """Why it goes with the event."""
    summary: str = ""
    decisions: list[Citation] = []


class RelatedNote(Shape):
    """A note about someone at a meeting, or one that the event links to."""

    title: str
    path: str
    file: str
    matched: Literal["person", "link"]
    points: list[Citation] = []
    """Its first few lines."""


class Preparation(Shape):
    event: Event
    text: str = ""
    """All of it, in plain text."""
    people: list[str] = []
    """Who is there besides the person, by the event's attendees or its title."""
    last: PastMeeting | None = None
    i_owe: list[Commitment] = []
    they_owe: list[Commitment] = []
    notes: list[RelatedNote] = []
    own_note: Citation | None = None
    """The note of this very meeting, if it has been started."""
    problems: list[Problem] = []

    @property
    def empty(self) -> bool:
        return not (self.last or self.i_owe or self.they_owe or self.notes)


class Waiting(Shape):
    """What others owe the person: the overdue first, and then the oldest."""

    items: list[Commitment] = []
    text: str = ""
    since: dt.date
    """The day from which minutes were read. Todos of any age are included."""
    problems: list[Problem] = []
