"""Words a meeting's preparation, and what the person waits for, as plain text."""

from collections.abc import Iterable, Iterator
from datetime import date

from reach_daemon.toolbox.events.formatting import one_line
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire.days import Commitment
from reach_daemon.wire.meetings import Citation, Preparation
from reach_schedules.formatting import format_day

LONGEST_SECTION = 10
NAMED_PEOPLE = 8
REASONS = {"series": "Last time", "link": "Last time, linked from the event", "people": "Last meeting with them"}


def format_commitment(item: Commitment, *, owner: bool = True) -> str:
    """Format a commitment like "Priya: send the deck (9 days old; overdue, due Fri 5 Mar; minutes.md:7)"."""
    facts = [
        "suggested" if item.suggested else "",
        _age(item.days),
        f"{'overdue, ' if item.overdue else ''}due {format_day(day_of(item.due))}" if item.due else "",
        f"{item.path}:{item.line}" if item.path and item.line else item.source,
    ]
    who = f"{item.owner}: " if owner and item.owner else ""
    return one_line(f"{who}{item.text.rstrip('.。')} ({'; '.join(filter(None, facts))})")


def format_preparation(found: Preparation) -> str:
    event = found.event
    lines = [one_line(f"{event.title}, {format_when(event.start, event.end)}")]
    if found.people:
        more = len(found.people) - NAMED_PEOPLE
        lines.append(
            one_line(f"With {', '.join(found.people[:NAMED_PEOPLE])}{f' and {more} more' if more > 0 else ''}")
        )
    if event.location:
        lines.append(one_line(f"Place: {event.location}"))
    if found.own_note:
        lines.append(one_line(f"Its note: {found.own_note.path}"))
    parts = ["\n".join(lines), *(_section(heading, body) for heading, body in _sections(found) if body)]
    if found.empty:
        read = " in what could be read" if found.problems else ""
        parts.append(f"Reach found no earlier minutes, open item or note for it{read}.")
    return "\n\n".join(parts)


def format_date(day: date) -> str:
    return f"{format_day(day)} {day.year}"


def _sections(found: Preparation) -> Iterator[tuple[str, list[str]]]:
    if last := found.last:
        summary = [last.summary] if last.summary and not last.decisions else []
        yield REASONS[last.matched], [f"{last.title}, {format_date(last.date)} ({last.path}:{last.line})", *summary]
        yield "Decided", _cited(last.decisions)
    yield "You owe", [format_commitment(item, owner=False) for item in found.i_owe]
    yield "They owe you", [format_commitment(item) for item in found.they_owe]
    for note in found.notes:
        heading = f"{'About' if note.matched == 'person' else 'Linked:'} {note.title}"
        yield heading, _cited(note.points) or [note.path]


def _section(heading: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - LONGEST_SECTION} more"] if len(lines) > LONGEST_SECTION else []
    return "\n  ".join(map(one_line, [heading, *lines[:LONGEST_SECTION], *more]))


def _cited(lines: Iterable[Citation]) -> list[str]:
    return [f"{each.text} ({each.path}:{each.line})" for each in lines]


def _age(days: int | None) -> str:
    if days is None:
        return ""
    return {0: "from today", 1: "1 day old"}.get(days, f"{days} days old")
