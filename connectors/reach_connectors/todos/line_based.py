"""The base class for todo lists that keep one todo on each line of a text file: todo.txt and Markdown."""

import asyncio
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any

from reach_connectors.encoding import Encoding
from reach_connectors.errors import ConnectorError, Problem, Stale, Unreachable
from reach_connectors.text_anchors import TextLines
from reach_connectors.text_patches import TextFile, TextFileSource
from reach_connectors.todos.details import NO_DETAILS, TodoDetails
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority
from reach_connectors.todos.protocol import TodoChange

DATE = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}"
CACHED_LINES = 8192
"""Parsed lines that a format keeps, since each change reads its whole file twice."""


@dataclass(frozen=True)
class TodoLine:
    """The fields of a todo that are parsed from one line."""

    title: str
    due: date | None = None
    priority: str | None = None
    urgency: int = 0
    recurring: bool = False
    done: bool = False
    scheduled: date | None = None
    start: date | None = None
    minutes: int | None = None
    tags: tuple[str, ...] = ()
    project: str | None = None
    waiting: bool = False
    waiting_on: str = ""
    created: date | None = None
    completed: date | None = None
    label: str = ""


@dataclass(frozen=True)
class LineRewrite:
    """The lines that replace a todo's line, and any warnings. If one of them is an open todo, it is the first."""

    lines: list[str]
    warnings: tuple[str, ...] = ()


Step = Callable[[TextLines, int], LineRewrite]
"""One change to the todo on a line of a text, counted from 1."""


def read_date(text: str) -> date | None:
    """The date in a text that matches `DATE`; None for one such as 30 February."""
    try:
        return date(*map(int, text.split("-")))
    except ValueError:
        return None


def one_line(title: str) -> str:
    """Collapse a title's line breaks, control characters and runs of spaces into single spaces."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufeff]", " ", title).split())


def encoding_warnings(key: str, encoding: Encoding) -> list[str]:
    """Return a warning if a file's encoding was guessed, or else an empty list."""
    doubt = f"{key} is not UTF-8, so its encoding is a guess ({encoding.name}). Save it as UTF-8 to be sure."
    return [doubt] if encoding.guessed else []


class LineBasedTodoList(ABC):
    """A `TodoList` over text files. Subclasses parse and edit single lines, and this class plans the patches."""

    takes_new = True

    def __init__(self, name: str, files: TextFileSource, home: str) -> None:
        self.name = name
        self.files = files
        self._home = home
        """The file for new todos."""
        self._existed = False
        """Whether the last read found that file, and so whether it is worth waiting for."""

    @abstractmethod
    async def read(self) -> tuple[list[Todo], list[Problem]]: ...

    @abstractmethod
    def _entries(self, text: TextLines) -> Iterator[tuple[int, TodoLine]]:
        """The todos of a file, each with its line counted from 1."""

    @abstractmethod
    def _new(self, title: str, due: date | None, today: date) -> str:
        """The line for a new todo. Nothing in the title may read as a field."""

    @abstractmethod
    def _completed(self, text: TextLines, line: int, today: date) -> LineRewrite: ...

    @abstractmethod
    def _rescheduled(self, text: TextLines, line: int, due: date | None) -> LineRewrite:
        """Set the due date, or remove it."""

    @abstractmethod
    def _renamed(self, text: TextLines, line: int, title: str) -> LineRewrite: ...

    @abstractmethod
    def _prioritised(self, text: TextLines, line: int, priority: Priority) -> LineRewrite: ...

    @abstractmethod
    def _repeating(self, text: TextLines, line: int, rule: str, first: date) -> LineRewrite: ...

    def _detailed(self, text: TextLines, line: int, details: TodoDetails) -> LineRewrite:
        """Set or clear details, whose dates have no time of day. Warn of each that the format cannot hold."""
        return LineRewrite(
            [text.lines[line - 1]], tuple(f"{self.name} cannot hold `{name}`." for name in details.given())
        )

    def _deleted(self, text: TextLines, line: int) -> LineRewrite:
        return LineRewrite([])

    async def add(
        self,
        title: str,
        due: datetime | date | None,
        now: datetime,
        priority: Priority = NO_PRIORITY,
        rule: str = "",
        details: TodoDetails = NO_DETAILS,
    ) -> TodoChange:
        day = due and _day(due, now)
        steps: list[Step] = []
        if priority != NO_PRIORITY:
            steps.append(partial(self._prioritised, priority=priority))
        if rule and day:
            steps.append(partial(self._repeating, rule=rule, first=day))
        steps += self._detail_steps(details)
        change = await asyncio.to_thread(self._add, one_line(title), day, now.date(), steps, details)
        return self._noting_time(change, due, details.scheduled, details.start)

    async def complete(self, todo: Todo, now: datetime) -> TodoChange:
        return await asyncio.to_thread(self._change, todo, [partial(self._completed, today=now.date())])

    async def reschedule(self, todo: Todo, due: datetime | date | None, now: datetime, rule: str = "") -> TodoChange:
        steps: list[Step] = [partial(self._rescheduled, due=due and _day(due, now))]
        if rule and due:
            steps.append(partial(self._repeating, rule=rule, first=_day(due, now)))
        return self._noting_time(self._still_open(await asyncio.to_thread(self._change, todo, steps)), due)

    async def edit(
        self, todo: Todo, title: str | None, priority: Priority | None, details: TodoDetails = NO_DETAILS
    ) -> TodoChange:
        steps: list[Step] = []
        if title is not None:
            steps.append(partial(self._renamed, title=one_line(title)))
        if priority is not None:
            steps.append(partial(self._prioritised, priority=priority))
        change = await asyncio.to_thread(self._change, todo, steps + self._detail_steps(details))
        change = self._noting_time(self._still_open(change), details.scheduled, details.start)
        if title is not None and change.result and not _has_title(change.result, one_line(title), details):
            return replace(change, warnings=(*change.warnings, f'The title is saved as "{change.result.title}".'))
        return change

    async def delete(self, todo: Todo) -> TodoChange:
        return await asyncio.to_thread(self._change, todo, [self._deleted])

    def _detail_steps(self, details: TodoDetails) -> list[Step]:
        days: dict[str, Any] = {name: at.date() for name, at in details.given().items() if isinstance(at, datetime)}
        return [partial(self._detailed, details=replace(details, **days))] if details.given() else []

    def _identified(
        self, key: str, text: TextLines, wanted: Callable[[int, TodoLine], bool] = lambda *_: True
    ) -> Iterator[tuple[str, int, TodoLine]]:
        """Parse a file's todos, and give each of the wanted ones with its id and its line.

        Done todos are counted among those with the same title, so that ticking one leaves the ids of the others alone.
        """
        path = str(self.files.folder / key)
        earlier: dict[str, int] = {}
        for line, entry in self._entries(text):
            earlier[entry.title] = count = earlier.get(entry.title, -1) + 1
            if wanted(line, entry):
                name = f"{path}\n{entry.title}\n{count}".encode(errors="replace")
                yield "t" + hashlib.sha256(name).hexdigest()[:9], line, entry

    def _todos(self, key: str, text: TextLines, only: int | None = None) -> list[Todo]:
        """Return a file's todos, or only the one on a given line."""
        file = str(self.files.folder / key)
        return [
            Todo(id=short, source=self.name, path=key, line=line, file=file, **vars(entry))
            for short, line, entry in self._identified(key, text, lambda line, _: only in (None, line))
        ]

    def _add(self, title: str, due: date | None, today: date, steps: list[Step], details: TodoDetails) -> TodoChange:
        if not title:
            raise ConnectorError("A todo needs a title.")
        file = self.files.open(self._home, expected=self._existed)
        new = _rewritten(TextLines([self._new(title, due, today)], [""]), 1, steps)
        line, at = new.lines[0], len(file.text.lines)
        result = self._open_at(file, at, 0, [line])
        if result is None:
            raise ConnectorError(
                f"{line!r} would not be a todo at the end of {self._home}. "
                "Check that no code block or comment is left open there, and the list's `todos` setting."
            )
        reworded = () if _has_title(result, title, details) else (f'The title is saved as "{result.title}".',)
        missing = file.absence or f"{self.files.path(self._home)} does not exist and will be created."
        created = (missing,) if file.data is None else ()
        return TodoChange([self.files.append(file, line)], result, reworded + created + new.warnings)

    def _change(self, todo: Todo, steps: list[Step]) -> TodoChange:
        file = self.files.open(todo.path or self._home, expected=True)
        if file.absence:
            raise Unreachable(file.absence)
        known = self._identified(file.key, file.text, lambda _, entry: entry.title == todo.title and not entry.done)
        line = next((line for short, line, _ in known if short == todo.id), None)
        if line is None:
            raise Stale(f'"{todo.title}" is no longer an open todo in {file.key}.')
        try:
            new = _rewritten(file.text, line, steps)
        except (OverflowError, ValueError):
            raise ConnectorError(f'The dates of "{todo.title}" would leave the years 1 to 9999.') from None
        result = self._open_at(file, line - 1, 1, new.lines) if new.lines else None
        return TodoChange([self.files.edit(file, line, new.lines)], result, new.warnings)

    def _open_at(self, file: TextFile, at: int, length: int, lines: list[str]) -> Todo | None:
        todos = self._todos(file.key, file.text.splice(at, length, lines), at + 1)
        return next((todo for todo in todos if not todo.done), None)

    def _still_open(self, change: TodoChange) -> TodoChange:
        if change.result is None:
            raise ConnectorError(f"After that change the line would no longer be an open todo in {self.name}.")
        return change

    def _noting_time(self, change: TodoChange, *moments: object) -> TodoChange:
        if not any(isinstance(moment, datetime) for moment in moments):
            return change
        return replace(change, warnings=(*change.warnings, f"{self.name} holds dates only, so the time is left out."))


def _has_title(todo: Todo, title: str, details: TodoDetails) -> bool:
    """Whether a todo has the title that was asked for, leaving aside the details that are written in it."""
    if details.given():
        return set(title.split()) <= set(todo.title.split())
    return title in (todo.title, todo.label)


def _rewritten(text: TextLines, line: int, steps: list[Step]) -> LineRewrite:
    """Apply editing steps to a todo's line in turn. Each step but the last must leave the todo on one line."""
    rewrite = LineRewrite([text.lines[line - 1]])
    for step in steps:
        following = step(text.splice(line - 1, 1, rewrite.lines), line)
        rewrite = LineRewrite(following.lines, rewrite.warnings + following.warnings)
    return rewrite


def _day(due: datetime | date, now: datetime) -> date:
    return due.astimezone(now.tzinfo).date() if isinstance(due, datetime) else due
