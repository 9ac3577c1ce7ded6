"""Works out which todo each block in the calendar belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import cast

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.toolbox.events.formatting import one_line

RENAMED = 0.7
"""How alike a block's title must be to a todo's, as difflib rates it, to be taken for that todo's old title."""


@dataclass(frozen=True)
class TodoBlock:
    event: Occurrence
    todo: Todo | None
    """None if its todo is finished or gone."""

    @property
    def start(self) -> datetime:
        return cast(datetime, self.event.start)

    @property
    def end(self) -> datetime:
        return cast(datetime, self.event.end)

    @property
    def span(self) -> tuple[int, int]:
        return epoch_minutes(self.start), epoch_minutes(self.end)

    @property
    def minutes(self) -> int:
        return self.span[1] - self.span[0]


def epoch_minutes(moment: datetime) -> int:
    return int(moment.timestamp() // 60)


def block_title(todo: Todo) -> str:
    return one_line(todo.label or todo.title)


def cycle_of(todo: Todo) -> int:
    """Tell the occurrences of a repeating todo apart, since the next one may take over the id."""
    return todo.due.toordinal() if todo.recurring and todo.due else 0


def match_blocks(
    events: Sequence[Occurrence], todos: Sequence[Todo], calendar: str, now: datetime, *, all_read: bool
) -> list[TodoBlock]:
    """Pair blocks with their todos, and leave out those that are not known to be the person's to change.

    A todo's id changes with its title or file, so a block whose id names nothing goes to the todo with its title. One
    that is still ahead may also go to a todo with a title like it and no block. Any other such block has lost its todo,
    provided that every list was read and that it is in `calendar`, where Reach puts blocks. Elsewhere it may be a
    colleague's.
    """
    by_id = {todo.id: todo for todo in todos}
    titled = {block_title(todo): todo for todo in sorted(todos, key=lambda todo: not todo.done)}
    taken = {event.block for event in events}
    unblocked = [title for title, todo in titled.items() if todo.id not in taken]
    blocks = []
    for event in events:
        todo = by_id.get(event.block)
        if not event.mark or not event.writable or (todo is None and not (all_read and event.calendar == calendar)):
            continue
        todo = todo or titled.get(event.title)
        if todo is None and TodoBlock(event, None).end > now:
            alike = get_close_matches(event.title, unblocked, 1, RENAMED)
            todo = next((titled[title] for title in alike if _numbers(title) == _numbers(event.title)), None)
        if todo and (todo.done or (todo.recurring and event.mark.cycle not in (0, cycle_of(todo)))):
            todo = None
        blocks.append(TodoBlock(event, todo))
    return blocks


def _numbers(title: str) -> str:
    """Titles that differ in a number, such as "Chapter 3" and "Chapter 4", name different work."""
    return "".join(filter(str.isdigit, title))
