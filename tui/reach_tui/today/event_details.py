"""Renders an event's details, and its preparation with a citation that can be opened for each point."""

from collections.abc import Sequence
from typing import NamedTuple

from reach_daemon.wire.days import Answer, Commitment, Event, Participant
from reach_daemon.wire.meetings import Citation, Preparation
from reach_daemon.wording.text import format_day, format_hours, format_moment
from reach_tui.themes import BAD, FAINT, GOOD, MUTED, WARNING
from reach_tui.widgets.event_marks import mark_of
from reach_tui.widgets.lines import BLANK, Line, Selectable, fact_lines, heading, paragraph, problem_lines, styled_text

MOST_LISTED_SINGLY = 6
ANSWERS: dict[Answer, tuple[str, str, str]] = {
    "accepted": ("✓", "accepted", GOOD),
    "tentative": ("~", "maybe", MUTED),
    "declined": ("✗", "declined", BAD),
    "needs-action": ("?", "unanswered", WARNING),
}


class Cited(NamedTuple):
    """A point of the preparation, with the line that it comes from."""

    text: str
    name: str
    file: str
    line: int
    style: str = ""


def detail_lines(event: Event, width: int) -> list[Line]:
    traits = {
        "part of a series": event.recurring,
        "an invitation": not event.own and event.response is None,
        f"a block for a todo, {mark_of(event).word}": bool(event.block),
        "does not block time": not event.busy,
        "read-only": not event.writable,
    }
    facts = {
        "What": event.title,
        "When": f"{format_day(event.start)}, {format_hours(event.start, event.end)}",
        "Where": event.location,
        "Join": event.link,
        "Calendar": ", ".join([event.calendar, *(trait for trait, holds in traits.items() if holds)]),
        "Organiser": _named(event.organizer) if event.organizer else "",
        "You": ANSWERS[event.response][1] if event.response else "",
    }
    return fact_lines(width, facts) + _participant_lines(event.participants, width)


def preparation_lines(found: Preparation, width: int) -> list[Line]:
    """Render the parts of a preparation that have something in them."""
    parts: list[tuple[str, str, list[Cited]]] = []
    if found.own_note:
        parts.append(("This meeting's note", "", [_cited(found.own_note)]))
    if last := found.last:
        summary = Cited(last.summary or last.title, last.path, last.file, last.line)
        parts.append(("Last time", f"{last.title}, {format_day(last.date)}", [summary]))
        parts.append(("Decided", "", [_cited(each) for each in last.decisions]))
    parts.append(("You owe", "", [_owed(each, "") for each in found.i_owe]))
    parts.append(("They owe", "", [_owed(each, each.owner or "") for each in found.they_owe]))
    for note in found.notes:
        points = [_cited(each) for each in note.points] or [Cited(note.title, note.path, note.file, 1)]
        parts.append((note.title, "", points))
    lines = [BLANK, *problem_lines(width, found.problems, most=2)] if found.problems else []
    for title, remark, points in parts:
        lines += [BLANK, heading(title, remark)] if points else []
        for each in points:
            selectable = Selectable(f"cited {len(lines)}", each) if each.file else None
            source = f"{each.name.rpartition('/')[2]}:{each.line}" if each.file else each.name
            lines += paragraph(width, (each.text, each.style), (f"  {source}", FAINT), lead="• ", selectable=selectable)
    return lines


def _participant_lines(people: Sequence[Participant], width: int) -> list[Line]:
    """Render one line for each person or, for a crowd, one paragraph for each answer."""
    rows = [(each.answer, _named(each), "" if each.role == "required" else f", {each.role}") for each in people]
    if len(people) > MOST_LISTED_SINGLY:
        names = {answer: [each.label for each in people if each.answer == answer] for answer in ANSWERS}
        rows = [(answer, ", ".join(each), f" ({len(each)})") for answer, each in names.items() if each]
    lines: list[Line] = []
    for answer, who, remark in rows:
        sign, word, style = ANSWERS[answer]
        lead = styled_text((f"{'' if lines else 'With':10}", MUTED), (f"{sign} ", style))
        lines += paragraph(width, who, (f"  {word}{remark}", MUTED), lead=lead)
    return lines


def _named(person: Participant) -> str:
    name = f"{person.name} <{person.address}>" if person.name and person.address else person.label
    return f"{name} (you)" if person.me else name


def _cited(citation: Citation) -> Cited:
    return Cited(citation.text, citation.path, citation.file, citation.line)


def _owed(item: Commitment, owner: str) -> Cited:
    due = f" ({'overdue since' if item.overdue else 'due'} {format_moment(item.due)})" if item.due else ""
    text = (f"{owner}: " if owner else "") + item.text + due + (" (suggested by the model)" if item.suggested else "")
    return Cited(text, item.path or item.source, item.file, item.line or 1, BAD if item.overdue else "")
