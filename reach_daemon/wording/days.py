"""How a day, its events and its todos are described."""

from collections.abc import Sequence
from datetime import date

from reach_daemon.wire.days import Briefing, Event, RankedTodo

CALENDAR_MISSING = "A calendar is missing, so empty time may not be free."
CAPTURE_TITLE = "Add an event, a todo or a reminder"
CAPTURE_EXAMPLES = 'Like "lunch with Jo fri 12-1", "(A) call Ana tomorrow +tax ~30m" or "remind me at 4 to call Nora".'
ANSWER_MARKS = {"needs-action": "unanswered", "tentative": "maybe", "declined": "declined"}


def near_day(day: date, today: date) -> str:
    """Return "Yesterday", "Today" or "Tomorrow", or "" for any other day."""
    return {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}.get((day - today).days, "")


def event_mark(event: Event) -> str:
    """Return the word that sets apart a planned block or an invitation that is not accepted, or else ""."""
    if event.block:
        return "pinned" if event.pinned else "planned"
    return ANSWER_MARKS.get("declined" if event.declined else event.response or "", "")


def conflicting_event_ids(events: Sequence[Event]) -> set[str]:
    """Return the ids of the busy events that overlap another, also on a day that is only previewed."""
    found: set[str] = set()
    longest: Event | None = None
    for event in sorted((each for each in events if each.busy and not each.all_day), key=lambda each: each.start):
        if longest and event.start < longest.end:
            found |= {longest.id, event.id}
        longest = event if longest is None or event.end > longest.end else longest
    return found


def own_todos(briefing: Briefing) -> list[RankedTodo]:
    """Return a briefing's todos without those that it lists as overdue from others."""
    owed = {item.todo for item in briefing.waiting}
    return [todo for todo in briefing.todos if todo.id not in owed]


def is_late(todo: RankedTodo) -> bool:
    return "overdue" in todo.reason.lower()
