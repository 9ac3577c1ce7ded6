"""The `TodoList` protocol that every kind of todo list implements."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from reach_connectors.errors import Problem
from reach_connectors.patches import Patch
from reach_connectors.todos.details import NO_DETAILS, TodoDetails
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority


@dataclass(frozen=True)
class TodoChange:
    """A planned change to a todo: the patches to write, the resulting todo, and warnings for the person."""

    patches: list[Patch]
    result: Todo | None
    """The open todo as `read` will give it afterwards (its line aside), which is what a preview shows.

    After `complete` it is the next one of a recurring todo, or None. After `delete` it is None.
    """
    warnings: tuple[str, ...] = ()


class TodoList(Protocol):
    """A source of todos. Its editing methods only plan, and raise `ConnectorError` for what the list cannot do.

    A `rule` is the value of an RRULE, whose first time is `due`. A detail that the list cannot hold gives a warning.
    """

    @property
    def name(self) -> str:
        """The `source` of its todos, and what settings and standing rules call it."""

    @property
    def takes_new(self) -> bool:
        """Whether new todos can be added to this list."""

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        """Return every todo, done ones included, and what could not be read. Never raises for a source's fault."""

    async def add(
        self,
        title: str,
        due: datetime | date | None,
        now: datetime,
        priority: Priority = NO_PRIORITY,
        rule: str = "",
        details: TodoDetails = NO_DETAILS,
    ) -> TodoChange:
        """Plan a new todo. `now` is in the person's zone. A list that holds no times of day keeps only the date."""

    async def complete(self, todo: Todo, now: datetime) -> TodoChange:
        """Plan to mark a todo as done. Raises `Stale` if it is no longer open."""

    async def reschedule(self, todo: Todo, due: datetime | date | None, now: datetime, rule: str = "") -> TodoChange:
        """Plan a new due date, or none, and with `rule` a new recurrence. Raises `Stale` if it is no longer open."""

    async def edit(
        self, todo: Todo, title: str | None, priority: Priority | None, details: TodoDetails = NO_DETAILS
    ) -> TodoChange:
        """Plan a new title, priority or details, where None keeps the old. Raises `Stale` if it is no longer open."""

    async def delete(self, todo: Todo) -> TodoChange:
        """Plan to remove a todo with all its repeats. Raises `Stale` if it is no longer open."""
