"""The writer and the todo list of a notes folder, both connected to the indexer's knowledge of changes."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path

from reach_connectors.errors import Problem, Stale
from reach_connectors.mounts import KnownFolders
from reach_connectors.patches import Patch
from reach_connectors.text_patches import TextFile, TextFileSource
from reach_connectors.todos.details import NO_DETAILS, TodoDetails
from reach_connectors.todos.logseq_task import find_tasks
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority
from reach_connectors.todos.protocol import TodoChange
from reach_connectors.todos.tasks_plugin import TasksOverrides
from reach_connectors.todos.vault_todos import VaultTodos
from reach_daemon.config.settings import NotesSettings
from reach_daemon.sources.note_indexer import NoteIndexer

FEW_NOTES = 1000


@dataclass(frozen=True)
class WatchedFiles(TextFileSource):
    """Writes patches to notes and tells the indexer at once, so that the next read need not wait for the watcher."""

    changed: Callable[[Path, str], None] = field(kw_only=True)

    def create(self, file: TextFile, lines: list[str]) -> Patch:
        """Plan a whole new note. It is stale once the note exists, which would else get its template a second time."""
        patch = self.splice(file, 0, 0, lines)
        return replace(patch, hint=json.dumps(json.loads(patch.hint) | {"whole": True}))

    async def rebase(self, patch: Patch) -> Patch:
        rebased = await super().rebase(patch)
        if patch.before is None and rebased.before is not None and json.loads(patch.hint).get("whole"):
            raise Stale(f"{patch.key} has been made since this was planned.")
        return rebased

    async def write(self, patch: Patch) -> None:
        try:
            await super().write(patch)
        finally:
            self.changed(self.folder, patch.key)


@dataclass(frozen=True)
class WatchedTodoFiles(WatchedFiles):
    """Writes todos. A Logseq task that has gained a line, such as a deadline, is no longer the one in a plan."""

    def _is_whole(self, file: TextFile, at: int, length: int) -> bool:
        task = dict(find_tasks(file.text.lines, UTC)).get(at)
        return task is None or len(task.lines) == length


class WatchedTodos(VaultTodos):
    """The todos of a notes folder. A large folder is read again only when a note may have changed."""

    def __init__(
        self, notes: NotesSettings, label: str, indexer: NoteIndexer, known: KnownFolders, zone: tzinfo
    ) -> None:
        folder, dataview = notes.path, None if notes.task_format is None else notes.task_format == "dataview"
        overrides = TasksOverrides(dataview, notes.task_statuses)
        super().__init__(folder.name, folder, notes.todos, label=label, overrides=overrides)
        self.files = WatchedTodoFiles(self.files.source, folder, changed=indexer.changed, known=known)
        self._indexer, self._zone = indexer, zone
        self._last: tuple[object, tuple[list[Todo], list[Problem]]] = None, ([], [])

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        await self._follow_vault()
        changes = self._indexer.changes, await asyncio.to_thread(self._load_tasks_settings)
        if changes == self._last[0] and self._indexer.counts.get(self.files.folder, 0) > FEW_NOTES:
            return self._last[1]
        self._last = changes, await super().read()
        return self._last[1]

    async def add(
        self,
        title: str,
        due: datetime | date | None,
        now: datetime,
        priority: Priority = NO_PRIORITY,
        rule: str = "",
        details: TodoDetails = NO_DETAILS,
    ) -> TodoChange:
        await self._follow_vault()
        return await super().add(title, due, now, priority, rule, details)

    async def _follow_vault(self) -> None:
        await self.follow((await self._indexer.vaults())[self.files.folder], self._zone)
