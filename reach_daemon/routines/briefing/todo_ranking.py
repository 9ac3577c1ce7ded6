"""Ranks the todos that are due or scheduled on a day."""

from datetime import date, datetime, time

from reach_connectors.todos.model import Todo
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.toolbox.todos.formatting import waiting_words
from reach_daemon.wire.days import RankedTodo
from reach_schedules.phrases import format_date_range

NO_PRIORITY = 5.5  # below medium and above low


def rank_todos(todos: list[Todo], day: date) -> list[RankedTodo]:
    """Return the open todos due by a day: by priority, then the longest overdue, then those due at a time."""
    return _ranked([todo for todo in todos if not todo.done and _by(todo.due, day)], day)


def rank_day(todos: list[Todo], day: date) -> list[RankedTodo]:
    """Return the open todos that are due or scheduled by a day, or start on it. Those that cannot be begun are last."""
    return _ranked([todo for todo in todos if not todo.done and _belongs(todo, day)], day)


def _can_begin(todo: Todo, day: date) -> bool:
    return not todo.waiting and (todo.start is None or day_of(todo.start) <= day)


def _belongs(todo: Todo, day: date) -> bool:
    if _by(todo.due, day) or (todo.scheduled and day_of(todo.scheduled) == day):
        return True
    starts = todo.start is not None and day_of(todo.start) == day and todo.scheduled is None
    return _can_begin(todo, day) and (starts or _by(todo.scheduled, day))


def _ranked(todos: list[Todo], day: date) -> list[RankedTodo]:
    def order(todo: Todo) -> tuple[bool, float, bool, datetime]:
        due = _by(todo.due, day)
        when = todo.due if due else todo.scheduled
        return not _can_begin(todo, day), todo.urgency or NO_PRIORITY, not due, _deadline(when or date.max)

    return [RankedTodo(**vars(todo), reason=_reason(todo, day)) for todo in sorted(todos, key=order)]


def _by(moment: datetime | date | None, day: date) -> bool:
    return moment is not None and day_of(moment) <= day


def _deadline(due: datetime | date) -> datetime:
    """Return a due date or time as a naive local time, so that dates and times can be compared."""
    return due.replace(tzinfo=None) if isinstance(due, datetime) else datetime.combine(due, time.max)


def _reason(todo: Todo, day: date) -> str:
    reasons = []
    if todo.due and (late := (day - day_of(todo.due)).days) >= 0:
        reasons.append(f"overdue by {_days(late)}" if late else f"due {_today(todo.due)}")
    if todo.scheduled and (late := (day - day_of(todo.scheduled)).days) >= 0 and not (late and reasons):
        reasons.append(f"scheduled {_days(late)} ago" if late else f"scheduled {_today(todo.scheduled)}")
    if todo.start and (first := day_of(todo.start)) > day:
        reasons.append(f"starts {format_date_range(first, first)}")
    elif todo.start and not reasons:
        reasons.append(f"starts {_today(todo.start)}")
    if todo.waiting:
        reasons.append(waiting_words(todo))
    return ", ".join([*reasons, f"priority {todo.priority}"] if todo.priority else reasons)


def _days(count: int) -> str:
    return f"{count} days" if count > 1 else "1 day"


def _today(moment: datetime | date) -> str:
    return f"today at {moment:%H:%M}" if isinstance(moment, datetime) else "today"
