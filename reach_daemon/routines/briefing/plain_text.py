"""Renders a briefing as plain text."""

from collections.abc import Iterator
from datetime import date, datetime

from reach_connectors.calendars.account import format_age
from reach_daemon.toolbox.meetings.formatting import format_commitment
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Briefing, Event, Meeting, Slot, Step
from reach_daemon.wording.days import own_todos

LONGEST_LIST = 15


def render(briefing: Briefing, waiting: list[Proposal], now: datetime) -> str:
    day = briefing.date
    held = {(event.block, event.start) for event in briefing.events}
    placed = any(step.todo and (step.todo, step.start) not in held for step in briefing.order)
    nothing = "Nothing is planned." if briefing.complete else "Not known: a calendar could not be read."
    sections = {
        "Problems": _shortened([f"{problem.source}: {problem.message}" for problem in briefing.problems]),
        "Events": [_event(event, day) for event in briefing.events] or [nothing],
        "Conflicts": _shortened(
            [" and ".join(f"{e.title} ({format_hours(e, day)})" for e in c.events) for c in briefing.conflicts]
        ),
        "Invitations to answer": [each.text for each in briefing.invitations[:LONGEST_LIST]]
        + ["and more"] * (len(briefing.invitations) > LONGEST_LIST),
        "Free": [", ".join(format_hours(block, day) for block in briefing.free)] if briefing.free else [],
        "Todos": _shortened(
            [
                f"{place}. {todo.label or todo.title} ({todo.reason})"
                for place, todo in enumerate(own_todos(briefing), 1)
            ]
        ),
        "Deadlines at risk": [risk.text for risk in briefing.risks],
        "Suggested order": [*(_step(step, day) for step in briefing.order), _offer(day, now)] if placed else [],
        "Overdue from others": _shortened([format_commitment(item) for item in briefing.waiting]),
        "Meetings": [line for meeting in briefing.meetings for line in _meeting(meeting)],
        "Waiting in the inbox": _shortened([f"{proposal.id}  {proposal.summary}" for proposal in waiting]),
    }
    title = f"Briefing for {day:%A} {day.day} {day:%B %Y}"
    if briefing.cached_at:
        age = format_age(now.timestamp() - briefing.cached_at.timestamp())
        title += f"\nCalendars as synced at {briefing.cached_at:%H:%M}, {age} ago. `reach sync` gets the latest."
    parts = [title, *filter(None, [briefing.overview])]
    for heading, lines in sections.items():
        if lines:  # a line break in a title must not pass for a line of the briefing
            parts.append("\n  ".join([heading, *(" ".join(line.splitlines()) for line in lines)]))
    return "\n\n".join(parts)


def format_hours(span: Event | Slot | Step, day: date) -> str:
    """Format a span's times like "09:00-10:00", with the weekday for a start or end that lies outside the day."""
    if not isinstance(span.start, datetime) or not isinstance(span.end, datetime):
        return "all day"
    ends = dict.fromkeys((span.start, span.end))
    return "-".join(f"{end:%H:%M}" if end.date() == day else f"{end:%a %H:%M}" for end in ends)


def _event(event: Event, day: date) -> str:
    remarks = ", ".join(filter(None, [event.location, event.answer_note]))
    return f"{format_hours(event, day):11}  {event.title}" + (f" ({remarks})" if remarks else "")


def _step(step: Step, day: date) -> str:
    return f"{format_hours(step, day):11}  {'Todo: ' if step.todo else ''}{step.title}"


def _offer(day: date, now: datetime) -> str:
    return f"`reach plan{'' if day == now.date() else f' {day}'}` puts these todos in the calendar."


def _meeting(meeting: Meeting) -> Iterator[str]:
    yield f"{meeting.title} ({meeting.date:%A}, {meeting.path})"
    if meeting.summary:
        yield f"  {meeting.summary}"
    for item in sorted(meeting.action_items, key=lambda item: not item.mine):
        yield f"  - {item.cited}"


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - LONGEST_LIST
    return [*lines[:LONGEST_LIST], f"and {more} more"] if more > 1 else lines
