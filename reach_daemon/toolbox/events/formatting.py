"""Formats events, and the warnings about changing them, for previews and answers."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from reach_connectors.calendars.model import Answer, Occurrence, Participant
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.wire import days
from reach_daemon.wire.days import ANSWER_WORDS, Event

NAMED_GUESTS = 5
NAMED_EVENTS = 4
ANSWERING: dict[Answer, str] = {"accepted": "Accept", "declined": "Decline", "tentative": "Say maybe to"}
ANSWERED: dict[Answer | None, str] = {
    "needs-action": "You have not answered it.",
    "tentative": "You said maybe.",
    "declined": "You declined it.",
}


def one_line(text: str) -> str:
    return " ".join(text.split())


def event_preview(event: Event) -> str:
    """Format an event for a proposal's preview. Line breaks in its text are removed, so they cannot forge a line."""
    place = [f"Place: {event.location}"] if event.location else []
    guests = [with_address(each) for each in event.participants if not each.me]
    people = [f"Attendees: {first_few(guests, 50)}"] if guests and event.own else []
    people += [f"Your answer: {ANSWER_WORDS[event.response]}"] if event.response else []
    lines = [event.title, format_when(event.start, event.end), *place, *people, f"Calendar: {event.calendar}"]
    return "\n".join(map(one_line, lines))


def describe_event(event: Event, *, over: bool) -> str:
    """Say in full sentences when and where an event is, who attends it and how to join it."""
    clauses = [f'"{event.title}" {"was" if over else "is"} on {format_when(event.start, event.end)}']
    if event.location and event.location != event.link:
        clauses.append(f"at {event.location}")
    if event.attendees:
        clauses.append(f"with {format_guests(event, 30)}")
    answer = ANSWERED.get(event.response, "")
    return one_line(f"{', '.join(clauses)}. {answer}{f' Link: {event.link}' if event.link else ''}")


def format_guests(event: Event, most: int = NAMED_GUESTS) -> str:
    """List an event's first few attendees: by name if every name is known, and otherwise by address."""
    people = event.names if len(event.names) == len(event.attendees) else event.attendees
    return first_few(people, most)


def format_events(events: Sequence[Occurrence]) -> str:
    """List the first few events by title and start."""
    return first_few([f'"{each.title}" ({_briefly(each.start)})' for each in events], NAMED_EVENTS)


def _briefly(start: datetime | date) -> str:
    return f"{start:%a %-d %b %H:%M}" if isinstance(start, datetime) else f"{start:%a %-d %b}"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def scoped_title(event: Occurrence, scope: str, day: str = "") -> str:
    """Quote an event's title, with words that say how much of its series is meant."""
    if scope == "all":
        return f'every "{event.title}"'
    return f'"{event.title}"{day}{" and all that follow" if scope == "following" else ""}'


def absolute_when(start: datetime | date, end: datetime | date | None) -> str:
    """Write a start and end as a `when` argument that means the same times on any day."""
    if end is None:
        return start.isoformat()
    if not isinstance(start, datetime):
        last = end - timedelta(days=1)
        return f"{start} all day" if last == start else f"{start} - {last} all day"
    hours, minutes = divmod((end - start) // timedelta(minutes=1), 60)
    return f"{start.isoformat()} for {hours} hours {minutes} minutes"


def series_warning(event: Event | None, after: Event | None, scope: str) -> str:
    """Return the warning that a change affects a series, or "" if it affects one occurrence."""
    if event is None or scope == "this":
        return ""
    ahead = after.start.toordinal() - event.start.toordinal() if after else 0
    shift = ""
    if ahead:
        unit = "days" if abs(ahead) > 1 else "day"
        shift = f" Each one moves {abs(ahead)} {unit} {'later' if ahead > 0 else 'earlier'}."
    if scope == "all":
        return f"This changes the whole series, past occurrences included.{shift}"
    return f"This changes the series from {format_when(event.start)} on.{shift}"


def with_address(person: Participant | days.Participant) -> str:
    """Name a person with their address, so that a wrong namesake shows."""
    return one_line(f"{person.name} <{person.address}>") if person.name else person.address
