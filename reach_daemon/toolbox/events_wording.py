"""How a plan words an event and its risks."""

from datetime import date, datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_daemon.toolbox.times import spell
from reach_daemon.wire.days import Event

NAMED_GUESTS = 5


def one_line(text: str) -> str:
    return " ".join(text.split())


def card(event: Event) -> str:
    """An event as a preview shows it. A line break in its text cannot pass for another line of the card."""
    place = [f"Place: {event.location}"] if event.location else []
    lines = [event.title, spell(event.start, event.end), *place, f"Calendar: {event.calendar}"]
    return "\n".join(map(one_line, lines))


def named(event: Occurrence, scope: str, day: str = "") -> str:
    if scope == "all":
        return f'every "{event.title}"'
    return f'"{event.title}"{day}{" and all that follow" if scope == "following" else ""}'


def phrase_for(start: datetime | date, end: datetime | date | None) -> str:
    """A `when` that means these times on any day."""
    if end is None:
        return start.isoformat()
    if not isinstance(start, datetime):
        last = end - timedelta(days=1)
        return f"{start} all day" if last == start else f"{start} - {last} all day"
    hours, minutes = divmod((end - start) // timedelta(minutes=1), 60)
    return f"{start.isoformat()} for {hours} hours {minutes} minutes"


def series_warning(event: Event | None, after: Event | None, scope: str) -> str:
    if event is None or scope == "this":
        return ""
    days = after.start.toordinal() - event.start.toordinal() if after else 0
    shift = f" Each one moves {abs(days)} day{'s' * (abs(days) > 1)} {'later' if days > 0 else 'earlier'}." * bool(days)
    if scope == "all":
        return f"This changes the whole series, past occurrences included.{shift}"
    return f"This changes the series from {spell(event.start)} on.{shift}"


def guest_warning(event: Event) -> str:
    if not event.attendees:
        return ""
    more = len(event.attendees) - NAMED_GUESTS
    guests = ", ".join(event.attendees[:NAMED_GUESTS]) + (f" and {more} more" if more > 0 else "")
    organiser = "" if event.own else " Someone else organises it, so their copy stays as it is."
    return f"Its attendees may be e-mailed: {guests}.{organiser}"
