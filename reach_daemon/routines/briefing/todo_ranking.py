"""Ranks the todos that are due on a day."""

from datetime import date, datetime, time

from reach_connectors.todos.model import Todo
from reach_daemon.wire.days import RankedTodo

NO_PRIORITY = 5.5  # below medium and above low


def rank_todos(todos: list[Todo], day: date) -> list[RankedTodo]:
    """Return the open todos due by a day: by priority, then the longest overdue, then those due at a time."""
    due = [(todo, todo.due) for todo in todos if todo.due and not todo.done and _deadline(todo.due).date() <= day]
    due.sort(key=lambda entry: (entry[0].urgency or NO_PRIORITY, _deadline(entry[1])))
    return [RankedTodo(**vars(todo), reason=_reason(todo, when, day)) for todo, when in due]


def _deadline(due: datetime | date) -> datetime:
    """Return a due date or time as a naive local time, so that dates and times can be compared."""
    return due.replace(tzinfo=None) if isinstance(due, datetime) else datetime.combine(due, time.max)


def _reason(todo: Todo, due: datetime | date, day: date) -> str:
    late = (day - _deadline(due).date()).days
    if late:
        reason = f"overdue by {late} days" if late > 1 else f"overdue by {late} day"
    else:
        reason = f"due today at {due:%H:%M}" if isinstance(due, datetime) else "due today"
    return f"{reason}, priority {todo.priority}" if todo.priority else reason
