"""Reads which blocks the person wants dropped or pinned."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reach_connectors.todos.model import Todo
from reach_daemon.errors import InvalidArguments
from reach_daemon.toolbox.planning.todo_blocks import epoch_minutes
from reach_daemon.toolbox.planning.workload import Workload
from reach_daemon.toolbox.time_phrases import resolve_when
from reach_daemon.toolbox.todos.formatting import todo_label
from reach_daemon.toolbox.todos.selection import items_to_change, select


@dataclass(frozen=True)
class Choice:
    """A todo, or with `start` one sitting of it. Times are in minutes since the epoch."""

    todo: Todo
    start: int | None = None
    minutes: int | None = None

    def text(self, load: Workload) -> str:
        """Write the choice so that it means the same on any day."""
        if self.start is None:
            return self.todo.id
        return block_key(self.todo.id, load.time(self.start), self.minutes)


def block_key(todo: str, start: datetime, minutes: int | None) -> str:
    return f"{todo}@{start.isoformat()}" + (f" for {minutes} minutes" if minutes else "")


def read_choices(texts: Sequence[str], load: Workload) -> list[Choice]:
    """Read entries of the form TODO or TODO@TIME, where TODO is an id or words from a title."""
    return [choice for text in texts for choice in _read(text, load)]


def _read(text: str, load: Workload) -> list[Choice]:
    name, _, when = text.replace("\N{FULLWIDTH COMMERCIAL AT}", "@").rpartition("@")
    if not name.strip() or not any(map(str.isdigit, when)) or any(text == todo.title for todo in load.todos):
        return [Choice(todo) for todo in _todos(text, load)]
    first_day = max(load.now, datetime.combine(load.first, datetime.min.time(), load.now.tzinfo))
    time = resolve_when(when.strip(), load.now, first_day.date())
    if not isinstance(time.start, datetime):
        raise InvalidArguments(f'"{when.strip()}" gives no time of day. Write, for example, "{name.strip()}@14:00".')
    minutes = (time.end - time.start) // timedelta(minutes=1) if isinstance(time.end, datetime) else None
    return [Choice(todo, epoch_minutes(time.start), minutes) for todo in _todos(name.strip(), load)]


def _todos(text: str, load: Workload) -> list[Todo]:
    if named := [todo for todo in load.todos if todo.id == text]:
        return named
    return items_to_change(select(load.todos, text, load.now), load.todos, text, "open todo", todo_label)
