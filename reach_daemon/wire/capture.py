"""The JSON shapes of capture: a typed line, and how it is read."""

from typing import Literal

from reach_daemon.wire.base import Error, Moment, Shape

Kind = Literal["event", "todo", "reminder"]


class CaptureLine(Shape):
    text: str
    kind: Kind | None = None
    """What to make of it. With None, the line decides."""
    to: str | None = None
    """The name of a todo list or a calendar."""


class Rewording(Shape):
    """One answer to a question about a line. To choose it, send `text` in place of the line."""

    label: str
    text: str


class Reading(Shape):
    """How a line is read. With an `error`, only `sentence` and `candidates` are filled in."""

    sentence: str
    """What was understood, or else the question or the fault, for the person."""
    kind: Kind | None = None
    title: str = ""
    when: str = ""
    """The words of the line that were read as its time."""
    start: Moment | None = None
    """An event's start, a todo's due date or a reminder's time. Of a series, the first."""
    end: Moment | None = None
    """Exclusive. None if the line gives neither an end nor a length."""
    rule: str = ""
    """An RFC 5545 RRULE value."""
    repeats: str = ""
    """The rule in words."""
    location: str = ""
    priority: str = ""
    """A letter, where A is the highest."""
    project: str = ""
    tags: list[str] = []
    minutes: int | None = None
    """A todo's estimate."""
    not_before: Moment | None = None
    """A todo's start date."""
    to: str | None = None
    error: Error | None = None
    candidates: list[Rewording] = []
