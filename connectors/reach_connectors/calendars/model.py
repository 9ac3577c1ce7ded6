"""The data types for an occurrence of an event and for a requested change to one."""

import uuid
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

Scope = Literal["this", "following", "all"]
Answer = Literal["needs-action", "accepted", "tentative", "declined"]
Role = Literal["chair", "required", "optional", "informed", "resource"]


@dataclass(frozen=True, slots=True)
class Participant:
    """Someone who organises an event or is invited to it."""

    address: str
    """In lower case."""
    name: str = ""
    answer: Answer = "needs-action"
    role: Role = "required"
    me: bool = False
    """True for the person whose calendar it is."""
    by_server: bool = True
    """False if the event asks the server not to send them anything (SCHEDULE-AGENT)."""

    @property
    def label(self) -> str:
        return self.name or self.address


@dataclass(frozen=True, slots=True)
class BlockMark:
    """What Reach knows of a block of time that it has planned for a todo."""

    todo: str
    """The todo's id."""
    cycle: int = 0
    """For a todo that repeats, and may keep its id, the ordinal of the day on which this occurrence is due."""
    start: int = 0
    """Where Reach put the block, in seconds since the epoch. It is 0 for a block that the person pinned."""
    minutes: int = 0

    def __str__(self) -> str:
        return f"reach-block-{self.todo}-{self.cycle}-{self.start}-{self.minutes}"

    def new_uid(self) -> str:
        return f"{self}-{uuid.uuid4().hex[:16]}"


@dataclass(frozen=True)
class Occurrence:
    """One time that an event takes place.

    Times carry the viewer's offset as a fixed one, so that they compare and subtract exactly across a change of
    clocks. All-day values are dates. The end is exclusive.
    """

    id: str
    """Short, and the same when the occurrence is moved or retitled."""
    calendar: str
    uid: str
    recurrence_id: str | None
    """Which occurrence of a series this is; None for a single event."""
    title: str
    start: datetime | date
    end: datetime | date
    busy: bool
    """False for one that never conflicts: zero-length, transparent, declined or on a free calendar.

    An all-day event is busy only if it is marked as opaque or out of office.
    """
    location: str = ""
    attendees: tuple[str, ...] = ()
    """Everyone but the person, the organiser included."""
    own: bool = True
    """False when someone else organises it."""
    declined: bool = False
    writable: bool = True
    description: str = ""
    """The beginning of the event's description."""
    names: tuple[str, ...] = ()
    """The names of those attendees whose names are given."""
    link: str = ""
    """The URL for joining the event online."""
    response: Answer | None = None
    """The person's own answer; None if it is no invitation."""
    organizer: Participant | None = None
    participants: tuple[Participant, ...] = ()
    """Everyone who is invited, the person included."""
    series: str | None = None
    """The id that all occurrences of its series share; None for a single event."""
    mark: BlockMark | None = None
    """Set if it is a block that Reach planned for a todo, and has been given no guests or repeats since."""

    @property
    def block(self) -> str:
        """The id of the todo that it holds time for, or "" if it is no block."""
        return self.mark.todo if self.mark else ""

    @property
    def pinned(self) -> bool:
        """Whether it is a block that the person has pinned, moved or resized."""
        if self.mark is None or not isinstance(self.start, datetime):
            return False
        return (self.start.timestamp(), (self.end - self.start).total_seconds()) != (
            self.mark.start,
            self.mark.minutes * 60,
        )

    @property
    def all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    @property
    def recurring(self) -> bool:
        return self.recurrence_id is not None


@dataclass(frozen=True)
class Revision:
    """New values for an occurrence, where None keeps the old one. Applied to a series, it moves the others as far."""

    start: datetime | date | None = None
    end: datetime | date | None = None
    title: str | None = None
    location: str | None = None
    regular: datetime | None = None
    """For an occurrence that was moved on its own: the new value of its usual time, which the others follow."""
    answer: Answer | None = None
    invite: tuple[Participant, ...] = ()
    uninvite: tuple[str, ...] = ()
    """Addresses."""
