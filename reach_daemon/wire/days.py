"""The JSON shapes of events, todos, notes and the briefing."""

import datetime as dt
from typing import Literal

from reach_daemon.wire.base import Instant, Moment, Problem, Shape

Answer = Literal["needs-action", "accepted", "tentative", "declined"]
ANSWER_WORDS: dict[Answer, str] = {
    "needs-action": "not answered",
    "accepted": "accepted",
    "tentative": "maybe",
    "declined": "declined",
}


class Participant(Shape):
    """Someone who organises an event or is invited to it."""

    address: str
    name: str = ""
    answer: Answer = "needs-action"
    role: Literal["chair", "required", "optional", "informed", "resource"] = "required"
    me: bool = False

    @property
    def label(self) -> str:
        return self.name or self.address


class Event(Shape):
    id: str
    title: str
    start: Moment
    end: Moment
    all_day: bool
    busy: bool
    calendar: str
    location: str = ""
    recurring: bool = False
    attendees: list[str] = []
    own: bool = True
    declined: bool = False
    writable: bool = True
    description: str = ""
    """The beginning of the event's description, or all of it if details were asked for."""
    names: list[str] = []
    """The names of those attendees whose names are given."""
    link: str = ""
    """The URL for joining the meeting online."""
    response: Answer | None = None
    """The person's own answer; None if it is no invitation."""
    organizer: Participant | None = None
    participants: list[Participant] = []
    """Everyone who is invited, the person included."""
    series: str | None = None
    """The id that all occurrences of its series share; None for a single event."""
    block: str = ""
    """For a block that Reach planned, the id of its todo. A block is no meeting."""
    pinned: bool = False
    """True for a block that the person has pinned, moved or resized, which planning leaves where it is."""

    @property
    def answer_note(self) -> str:
        """The person's answer in words, unless they have accepted or it is no invitation."""
        return ANSWER_WORDS[self.response] if self.response and self.response != "accepted" else ""

    @property
    def people_note(self) -> str:
        """Who organises it and who has answered what, or "" if nobody else takes part."""
        if not self.attendees:
            return ""
        host = self.organizer
        parts = [f"Organised by {'you' if self.own else host.label}."] if host else []
        guests = [each for each in self.participants if not host or each.address != host.address]
        for answer, word in sorted(ANSWER_WORDS.items()):
            names = ["you" if each.me else each.label for each in guests if each.answer == answer]
            more = f" and {len(names) - 10} more" if len(names) > 10 else ""
            parts += [f"{word.capitalize()}: {', '.join(names[:10])}{more}."] if names else []
        return " ".join(parts)


class Conflict(Shape):
    """Two events that overlap."""

    events: tuple[Event, Event]
    """The earlier event comes first."""


class Invitation(Shape):
    """An invitation that waits for the person's answer. A series is listed once, by its next occurrence."""

    event: Event
    clashes: list[Event] = []
    text: str = ""
    """One line that says what it is, who asks, and what it clashes with."""


class Invitations(Shape):
    invitations: list[Invitation] = []
    more: int = 0
    """How many later ones are not listed."""
    problems: list[Problem] = []


class Agenda(Shape):
    events: list[Event] = []
    conflicts: list[Conflict] = []
    problems: list[Problem] = []
    complete: bool = True
    """False when a calendar could not be read and nothing of it is cached, so empty time may not be free."""


class Slot(Shape):
    start: Instant
    end: Instant


class FreeSlots(Shape):
    slots: list[Slot] = []
    problems: list[Problem] = []
    people: list[str] = []
    """The addresses of the others for whom the slots are free too."""
    unseen: list[str] = []
    """The addresses of those whose time could not be seen. The slots say nothing about them."""
    caveat: str = ""
    """Says whose time could not be seen, and why."""
    text: str = ""
    """The slots as lines to paste into a message."""


class Todo(Shape):
    id: str
    title: str
    due: Moment | None
    priority: str | None
    source: str
    recurring: bool = False
    path: str | None = None
    line: int | None = None
    file: str = ""
    """The whole path of its text file, for an editor."""
    urgency: int = 0
    """The priority on one scale for all lists: 1 is highest, 9 lowest, 0 none."""
    done: bool = False
    scheduled: Moment | None = None
    """When the person plans to do it."""
    start: Moment | None = None
    """It cannot be begun before this."""
    minutes: int | None = None
    """How long it is estimated to take."""
    tags: list[str] = []
    """Its tags, contexts and categories, without their signs."""
    project: str | None = None
    waiting: bool = False
    waiting_on: str = ""
    """Whom it waits on, if that is known."""
    created: dt.date | None = None
    completed: dt.date | None = None
    label: str = ""
    """The title without the fields that are written in it, such as `est:30m`, for display. Empty if it has none."""
    calendar: str = ""
    """The calendar that holds it, if one does. Its `source` stands for all the calendars of an account."""


class Todos(Shape):
    todos: list[Todo] = []
    problems: list[Problem] = []
    summary: str = ""
    """What was found, in a sentence or two."""


class Hit(Shape):
    """A note that matches a search."""

    path: str
    """Relative to its notes folder."""
    line: int
    title: str
    snippet: str
    score: float
    file: str = ""
    """The whole path, for an editor."""
    matches: list[tuple[int, int]] = []
    """The spans of `snippet` that matched."""


class Passage(Shape):
    """A paragraph or list item of a note that bears on a question."""

    path: str
    file: str
    line: int
    text: str
    date: dt.date
    dated: bool = True
    """False if the note gives no date, so that `date` is the day on which its file last changed."""
    coverage: float = 0
    """The share of the question's words that it holds, with its heading and its note's title."""
    earlier: bool = False
    """True if a newer note covers the question at least as well."""


class Hits(Shape):
    """The results of a search of the notes."""

    hits: list[Hit] = []
    passages: list[Passage] = []
    """The best passages of the first few hits, with the likeliest answer first."""
    problems: list[Problem] = []
    complete: bool = True
    """False while the index lacks notes, so that a note may match though there are no hits."""
    notice: str = ""
    """A message that is given only once, such as that a damaged index was rebuilt."""

    def say_none(self) -> str:
        """Return the message for a search with no hits, which says so if some notes could not be searched."""
        return "No note matches." if self.complete else "Nothing was found, but not every note could be searched."


class Note(Shape):
    path: str
    file: str
    title: str
    text: str
    line: int = 1
    """Where `text` starts in the file."""
    next_line: int | None = None
    """Where to read on from, if `text` stops short of the end."""
    tags: list[str] = []
    aliases: list[str] = []
    links: list[str] = []


class ActionItem(Shape):
    text: str
    path: str
    line: int
    owner: str | None = None
    mine: bool = True
    suggested: bool = False
    """True if only the model took its line for an action item."""

    @property
    def cited(self) -> str:
        """The item on one line, with its owner and its place."""
        owner = "You" if self.mine else self.owner
        place = f"{'suggested, ' if self.suggested else ''}{self.path}:{self.line}"
        return f"{owner}: {self.text} ({place})" if owner else f"{self.text} ({place})"


class Commitment(Shape):
    """An open task that the person owes to others, or that they owe to the person."""

    id: str
    text: str
    owner: str | None = None
    since: dt.date | None = None
    """The day of the first meeting that has it, or on which its todo was made."""
    days: int | None = None
    """Its age."""
    due: Moment | None = None
    overdue: bool = False
    source: str = ""
    """The title of its meeting, or else the name of its todo list."""
    path: str | None = None
    line: int | None = None
    file: str = ""
    """The whole path, for an editor."""
    todo: str | None = None
    """The id of its todo, if it has one."""
    suggested: bool = False


class Meeting(Shape):
    path: str
    title: str
    date: dt.date
    summary: str
    action_items: list[ActionItem] = []
    """The action items of everyone at the meeting."""


class RankedTodo(Todo):
    reason: str


class Step(Shape):
    """An entry in the suggested order of the day: an event, or a todo placed in a free block."""

    start: Instant
    end: Instant
    title: str
    todo: str | None = None
    """The todo's id; None for an event."""


class Risk(Shape):
    """A day by which more work is due than there is time for."""

    date: dt.date
    due_minutes: int
    free_minutes: int
    todos: list[str] = []
    """The ids of the todos that are due by then."""
    text: str = ""


class Briefing(Agenda):
    date: dt.date
    text: str = ""
    invitations: list[Invitation] = []
    free: list[Slot] = []
    todos: list[RankedTodo] = []
    order: list[Step] = []
    risks: list[Risk] = []
    meetings: list[Meeting] = []
    action_items: list[ActionItem] = []
    """Only the person's own action items."""
    waiting: list[Commitment] = []
    """What others owe the person and is overdue."""
    proposals: list[str] = []
    """The ids of the open proposals that briefings made."""
    overview: str | None = None
    """Written by the model, after the facts."""
    writing: bool = False
    """True while the model is still writing the overview and the summaries."""
    cached_at: Instant | None = None
    """When the oldest cached calendar was synced, if the briefing used it without waiting for the server."""
