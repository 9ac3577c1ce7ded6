"""The todo list of a notes folder as its vault is set up: its checkboxes and, in a Logseq graph, its task blocks."""

import asyncio
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.logseq_blocks import parse_blocks
from reach_connectors.notes.vaults.vault import Vault, normalise_path
from reach_connectors.text_anchors import TextLines
from reach_connectors.text_patches import TextFile
from reach_connectors.todos.details import NO_DETAILS, TodoDetails
from reach_connectors.todos.line_based import TodoLine, one_line
from reach_connectors.todos.logseq_task import MARKERS, LogseqTask, escape_title, find_tasks
from reach_connectors.todos.logseq_timestamps import to_repeater
from reach_connectors.todos.markdown import NEW_TODOS, MarkdownTodos, Stamp
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority
from reach_connectors.todos.protocol import TodoChange

_MAY_HOLD_A_TASK = re.compile(MARKERS.encode())

Edited = tuple[LogseqTask | None, tuple[str, ...]]
"""A task after a change, or None if it is deleted, and warnings."""


class VaultTodos(MarkdownTodos):
    """A `TodoList` that leaves out a vault's templates and excluded files, and reads and writes Logseq's tasks."""

    _vault = Vault(Path())
    _zone: tzinfo = UTC

    async def follow(self, vault: Vault, zone: tzinfo) -> None:
        """Take on a vault's settings, and the zone of the times that are written in it."""
        if (vault, zone) == (self._vault, self._zone):
            return
        async with self._reading:
            self._vault, self._zone, self._notes, self._without_todos = vault, zone, {}, set()
            pages = f"{normalise_path(vault.new_notes)}/" if self._writes_blocks else ""
            inside = pages.removeprefix(vault.within) if pages.startswith(vault.within) else ""
            self._home = inside.lstrip("/") + NEW_TODOS

    async def add(
        self,
        title: str,
        due: datetime | date | None,
        now: datetime,
        priority: Priority = NO_PRIORITY,
        rule: str = "",
        details: TodoDetails = NO_DETAILS,
    ) -> TodoChange:
        if not self._writes_blocks:
            return await super().add(title, due, now, priority, rule, details)
        if not (title := one_line(title)):
            raise ConnectorError("A todo needs a title.")
        task = LogseqTask((f"- {self._vault.task_marker} {escape_title(self._filtered(title))}",), self._zone)
        task, warnings = _rescheduled(task, due, rule)
        task, more = self._edited(task, None, priority, details)
        change = await asyncio.to_thread(self._plan_new_task, task)
        return _noting_title(replace(change, warnings=change.warnings + warnings + more), title)

    async def complete(self, todo: Todo, now: datetime) -> TodoChange:
        change = await self._change_task(todo, lambda task: (task.completed(now.astimezone(self._zone)), ()))
        return change or await super().complete(todo, now)

    async def reschedule(self, todo: Todo, due: datetime | date | None, now: datetime, rule: str = "") -> TodoChange:
        change = await self._change_task(todo, partial(_rescheduled, due=due, rule=rule))
        return self._still_open(change) if change else await super().reschedule(todo, due, now, rule)

    async def edit(
        self, todo: Todo, title: str | None, priority: Priority | None, details: TodoDetails = NO_DETAILS
    ) -> TodoChange:
        change = await self._change_task(todo, partial(self._edited, title=title, priority=priority, details=details))
        if change is None:
            return await super().edit(todo, title, priority, details)
        return _noting_title(self._still_open(change), one_line(title or ""))

    async def delete(self, todo: Todo) -> TodoChange:
        return await self._change_task(todo, lambda _: (None, ())) or await super().delete(todo)

    @property
    def _writes_blocks(self) -> bool:
        return bool(self._vault.task_marker) and self._vault.program != "Obsidian"

    def _scan(self) -> tuple[dict[str, Stamp], list[str]]:
        stamps, faults = super()._scan()
        return {key: stamp for key, stamp in stamps.items() if not self._vault.is_excluded(key)}, faults

    def _may_hold_todos(self, data: bytes) -> bool:
        tasks = self._vault.task_marker and _MAY_HOLD_A_TASK.search(data.replace(b"\0", b""))
        return bool(tasks) or super()._may_hold_todos(data)

    def _entries(self, text: TextLines) -> Iterator[tuple[int, TodoLine]]:
        if not self._vault.task_marker:
            return super()._entries(text)
        tasks = ((at + 1, task.entry()) for at, task in find_tasks(text.lines, self._zone) if task.title)
        wanted = {line: entry for line, entry in tasks if self._which is None or self._wanted(entry)}
        return iter(sorted((dict(super()._entries(text)) | wanted).items()))

    def _filtered(self, title: str) -> str:
        """The title with the tag that this list asks of its todos. The filter of Obsidian's Tasks does not apply."""
        return title if self._which is None else self._tagged(title)

    def _edited(
        self, task: LogseqTask, title: str | None, priority: Priority | None, details: TodoDetails
    ) -> tuple[LogseqTask, tuple[str, ...]]:
        warnings: tuple[str, ...] = ()
        if title is not None:
            task = task.renamed(self._filtered(one_line(title)))
        if priority is not None:
            task = task.prioritised(min(priority.letter, "C"))
            warnings += ("Logseq's lowest priority is C.",) * (priority.letter > "C")
        if isinstance(details.start, datetime):
            warnings += ("Logseq holds a start as a date, so its time is left out.",)
        return task.detailed(self._keeping_tag(details, task.entry()), self._vault.task_marker), warnings

    async def _change_task(self, todo: Todo, change: Callable[[LogseqTask], Edited]) -> TodoChange | None:
        """Plan a change to a task block. Return None if the todo is not an open one, but a checkbox or gone."""
        return await asyncio.to_thread(self._plan_task, todo, change) if self._vault.task_marker else None

    def _plan_new_task(self, task: LogseqTask) -> TodoChange:
        file = self.files.open(self._home, expected=self._existed)
        if (result := self._open_at(file, len(file.text.lines), 0, list(task.lines))) is None:
            raise ConnectorError(
                f'"{task.title}" would not be a todo at the end of {self._home}. Check the list\'s `todos` setting.'
            )
        missing = file.absence or f"{self.files.path(self._home)} does not exist and will be created."
        return TodoChange([self.files.append(file, "\n".join(task.lines))], result, (missing,) * (file.data is None))

    def _plan_task(self, todo: Todo, change: Callable[[LogseqTask], Edited]) -> TodoChange | None:
        file = self.files.open(todo.path or self._home, expected=True)
        known = self._identified(file.key, file.text)
        at = next((line - 1 for short, line, entry in known if short == todo.id and not entry.done), -1)
        if (old := dict(find_tasks(file.text.lines, self._zone)).get(at)) is None:
            return None
        try:
            new, warnings = change(old)
        except (OverflowError, ValueError):
            raise ConnectorError(f'The dates of "{todo.title}" are not valid, or would pass the year 9999.') from None
        lines = list(new.lines) if new else []
        result = self._open_at(file, at, len(old.lines), lines) if new else None
        planned = TodoChange([self.files.splice(file, at, len(old.lines), lines)], result, warnings)
        return planned if new else replace(planned, warnings=_deletion_warnings(file, at, old))


def _rescheduled(task: LogseqTask, due: datetime | date | None, rule: str) -> tuple[LogseqTask, tuple[str, ...]]:
    new = task.dated("DEADLINE", due)
    if not (rule and due):
        return new, ("It no longer repeats.",) * (task.entry().recurring and not new.entry().recurring)
    repeater, warnings = to_repeater(rule, due)
    for kind in ("DEADLINE", "SCHEDULED"):
        if (stamp := new.timestamp(kind)) and (kind == "DEADLINE" or stamp.repeats):
            new = new.stamped(kind, stamp.repeating(repeater))
    return new, warnings


def _noting_title(change: TodoChange, title: str) -> TodoChange:
    if change.result is None or set(title.split()) <= set(change.result.title.split()):
        return change
    return replace(change, warnings=(*change.warnings, f'The title is saved as "{change.result.title}".'))


def _deletion_warnings(file: TextFile, at: int, task: LogseqTask) -> tuple[str, ...]:
    block = next(block for block in parse_blocks(file.text.lines) if block.start == at)
    warnings = {
        "The further lines of its block are deleted with it.": len(task.lines) > 1,
        "The blocks that are nested under it stay.": block.tree_end > block.end,
        "Other pages may refer to this block.": "id" in block.properties,
    }
    return tuple(words for words, holds in warnings.items() if holds)
