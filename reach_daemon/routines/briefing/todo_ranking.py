"""Ranks the todos that are due or scheduled on a day, and fits the top ones into its free time."""

from datetime import date, datetime, time, timedelta

from reach_connectors.todos.model import Todo
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.toolbox.todos.formatting import waiting_words
from reach_daemon.wire.days import Event, RankedTodo, Slot, Step
from reach_schedules.phrases import format_date_range

NO_PRIORITY = 5.5  # below medium and above low
TODO_TIME = timedelta(minutes=30)
"""What a todo with no estimate is taken to need."""
PLACED = 5


def rank_todos(todos: list[Todo], day: date) -> list[RankedTodo]:
    """Return the open todos due by a day: by priority, then the longest overdue, then those due at a time."""
    return _ranked([todo for todo in todos if not todo.done and _by(todo.due, day)], day)


def rank_day(todos: list[Todo], day: date) -> list[RankedTodo]:
    """Return the open todos that are due or scheduled by a day, or start on it. Those that cannot be begun are last."""
    return _ranked([todo for todo in todos if not todo.done and _belongs(todo, day)], day)


def can_begin(todo: Todo | RankedTodo, day: date) -> bool:
    """Whether a todo has started by a day, and waits on nobody."""
    return not todo.waiting and (todo.start is None or day_of(todo.start) <= day)


def suggest_order(events: list[Event], free: list[Slot], todos: list[RankedTodo]) -> list[Step]:
    """Lay out a day: its timed events, with each of the top todos in the first free time that is long enough.

    A todo that is scheduled or due at a set time is placed first. One that waits or has not started is not placed.
    """
    steps = [
        Step(start=event.start, end=event.end, title=event.title)
        for event in events
        if isinstance(event.start, datetime) and isinstance(event.end, datetime) and not event.declined
    ]
    gaps = [(block.start, block.end) for block in free]
    top = [todo for todo in todos if free and can_begin(todo, free[0].start.date())][:PLACED]
    top.sort(key=lambda todo: [not _later(moment, free[0].start) for moment in (todo.scheduled, todo.due)])
    for todo in top:
        length = timedelta(minutes=todo.minutes) if todo.minutes else TODO_TIME
        times = [at for at in (todo.start, todo.scheduled) if isinstance(at, datetime) and at.date() == free[0].start.date()]
        for index, (opens, closes) in enumerate(gaps):
            if (start := max([opens, *times])) + length <= closes:
                steps.append(Step(start=start, end=start + length, title=todo.label or todo.title, todo=todo.id))
                gaps[index : index + 1] = [(opens, start), (start + length, closes)]
                break
    return sorted(steps, key=lambda step: step.start)


def _belongs(todo: Todo, day: date) -> bool:
    if _by(todo.due, day) or (todo.scheduled and day_of(todo.scheduled) == day):
        return True
    starts = todo.start is not None and day_of(todo.start) == day and todo.scheduled is None
    return can_begin(todo, day) and (starts or _by(todo.scheduled, day))


def _ranked(todos: list[Todo], day: date) -> list[RankedTodo]:
    def order(todo: Todo) -> tuple[bool, float, bool, datetime]:
        due = _by(todo.due, day)
        when = todo.due if due else todo.scheduled
        return not can_begin(todo, day), todo.urgency or NO_PRIORITY, not due, _deadline(when or date.max)

    return [RankedTodo(**vars(todo), reason=_reason(todo, day)) for todo in sorted(todos, key=order)]


def _by(moment: datetime | date | None, day: date) -> bool:
    return moment is not None and day_of(moment) <= day


def _later(moment: datetime | date | None, than: datetime) -> bool:
    return isinstance(moment, datetime) and moment > than and moment.date() == than.date()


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
