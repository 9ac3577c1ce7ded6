"""Formats the results of the calendar's reading tools for a person. Each function takes a summary and its data."""

from collections import defaultdict
from datetime import date
from itertools import groupby
from typing import Any

from reach_daemon.toolbox.events.formatting import describe_event, format_guests, one_line
from reach_daemon.toolbox.events.free_time import NAMED
from reach_daemon.wire.days import Agenda, Event, FreeSlots
from reach_schedules.phrases import format_duration, format_when

LONGEST_NOTES = 600
FEW = 3
"""Up to this many events are told with their length, description and link."""


def format_agenda(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `agenda`: the events under their days, repeated ones once, and then the clashes."""
    agenda = Agenda.model_validate(data)
    clashes = (
        f'Clash: "{first.title}" and "{second.title}".' for first, second in (c.events for c in agenda.conflicts)
    )
    days = _days_of_repeats(agenda.events)
    repeats = [f"{line} on {', '.join(dates)}" for line, dates in days.items()]
    once = [each for each in agenda.events if _line(each, detailed=False) not in days]
    lines = _by_day(once, summary, detailed=len(agenda.events) <= FEW)
    if repeats:
        lines = ["On several days:", *repeats, *_by_day(once, "", detailed=False)]
    return "\n".join([summary, *lines, *dict.fromkeys(map(one_line, clashes))])


def format_find_event(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `find_event`: the summary, and then the events that it does not describe."""
    events = Agenda.model_validate(data).events
    told = [
        each
        for each in events
        if describe_event(each, over=False) in summary or describe_event(each, over=True) in summary
    ]
    notes = [one_line(each.people_note) for each in told[:1] if each.people_note]
    texts = [each.description for each in told[:1] if each.description not in ("", each.link)]
    notes += [
        f"Notes: {one_line(text)[:LONGEST_NOTES]}{'…' if len(one_line(text)) > LONGEST_NOTES else ''}" for text in texts
    ]
    rest = [each for each in events if each not in told]
    others = [f"- {format_when(each.start, each.end)}: {_event(each, detailed=False)}" for each in rest]
    return "\n".join([summary, *notes, *(["Also:", *dict.fromkeys(others)] if others else [])])


def format_free_slots(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `free_slots`: the summary, and then the slots that it does not name."""
    slots = FreeSlots.model_validate(data).slots[NAMED:]
    lines = (f"- {format_when(slot.start, slot.end)} ({format_duration(slot.end - slot.start)})" for slot in slots)
    return "\n".join([summary, *lines])


def _days_of_repeats(events: list[Event]) -> dict[str, list[str]]:
    """The lines that would stand under more than one day, each with its days."""
    days: dict[str, dict[date, str]] = defaultdict(dict)
    for event in events:
        day = date.fromordinal(event.start.toordinal())
        if _day(event) == format_when(day):  # an event of several whole days has them in its heading
            days[_line(event, detailed=False)][day] = f"{day:%a %-d %b}"
    return {line: list(dates.values()) for line, dates in days.items() if len(dates) > 1}


def _day(event: Event) -> str:
    return format_when(event.start, event.end).partition(", ")[0]


def _line(event: Event, *, detailed: bool) -> str:
    return f"- {format_when(event.start, event.end).partition(', ')[2]} {_event(event, detailed=detailed)}"


def _by_day(events: list[Event], summary: str, *, detailed: bool) -> list[str]:
    lines: list[str] = []
    for day, group in groupby(events, key=_day):
        if lines or not summary.startswith((f"{day}:", f"{day},")):
            lines.append(f"{day}:")
        lines += [_line(event, detailed=detailed) for event in group]
    return lines


def _event(event: Event, *, detailed: bool) -> str:
    facts = [
        event.location,
        f"with {format_guests(event)}" if event.attendees else "",
        event.answer_note,
    ]
    if detailed:
        facts += [event.description, "" if event.link in f"{event.description} {event.location}" else event.link]
    said = "; ".join(filter(None, facts))
    return one_line(f"{event.title} ({said})" if said else event.title)
