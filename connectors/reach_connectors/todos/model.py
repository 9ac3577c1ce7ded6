"""The `Todo` type that every kind of todo list returns."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True)
class Todo:
    id: str
    """A short id that stays the same when other parts of the todo's file change."""
    title: str
    due: datetime | date | None
    priority: str | None
    """As its source spells it: "A", "1", "high"."""
    urgency: int
    """The priority on iCalendar's scale, so that sources compare: 1 is highest, 9 lowest, 0 none."""
    source: str
    recurring: bool = False
    done: bool = False
    """Completed or cancelled."""
    path: str | None = None
    line: int | None = None
    file: str = ""
    """The whole path of its text file, for an editor."""
    scheduled: datetime | date | None = None
    """When the person plans to do it."""
    start: datetime | date | None = None
    """It cannot be begun before this."""
    minutes: int | None = None
    """How long it is estimated to take."""
    tags: tuple[str, ...] = ()
    """Its tags, contexts and categories, without their signs."""
    project: str | None = None
    waiting: bool = False
    waiting_on: str = ""
    """Whom it waits on, if that is known."""
    created: date | None = None
    completed: date | None = None
    label: str = ""
    """The title without the fields that are written in it, such as `est:30m`, for display. Empty if it has none."""
    calendar: str = ""
    """The calendar that holds it, if one does. Its `source` stands for all the calendars of an account."""
