"""A todo list made of the checkboxes in a folder of Markdown notes, or in one note."""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reach_connectors import files
from reach_connectors.encoding import decode_with_encoding
from reach_connectors.errors import ConnectorError, Problem
from reach_connectors.mounts import KnownFolders
from reach_connectors.notes.file_listing import is_logseq_folder
from reach_connectors.text_anchors import TextLines
from reach_connectors.text_patches import TextFileSource
from reach_connectors.todos.attendance import attendance_lines
from reach_connectors.todos.checkbox import Checkbox
from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.line_based import (
    CACHED_LINES,
    LineBasedTodoList,
    LineRewrite,
    Step,
    TodoLine,
    encoding_warnings,
)
from reach_connectors.todos.markdown_regions import prose_lines
from reach_connectors.todos.markers import distinct
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import Priority
from reach_connectors.todos.protocol import TodoChange
from reach_connectors.todos.rrule_conversion import to_obsidian_rule
from reach_connectors.todos.task_fields import escape_title
from reach_connectors.todos.tasks_plugin import TasksOverrides, TasksSettings, read_tasks_settings

SUFFIXES = (".md", ".markdown")
NEW_TODOS = "Todos.md"
"""Where a folder takes new todos."""
LARGEST_NOTE = 10 * 2**20
BATCH = 200
"""Notes parsed in one go, which is all that a cancelled read still finishes."""
RETURN_WAIT = 0.3
"""Seconds that a note with open todos gets to come back, in case it is only being replaced."""
SETTLED_NS = 50_000_000
"""File times move in ticks, so a note this fresh could change again and keep its stamp."""

_MAY_HOLD_A_BOX = re.compile(rb"\[[^\]\n]{1,8}\]\0{0,3}[ \t\x81\xa0\xa1\xc2\xe2\xe3]")
"""A checkbox and a space of any width, in any encoding. It spares most notes the decoding."""

Stamp = tuple[int, int, int]


class _CachedNote(NamedTuple):
    stamp: Stamp | None
    todos: tuple[Todo, ...] = ()
    problem: str = ""


class MarkdownTodos(LineBasedTodoList):
    """A `TodoList` of Markdown checkboxes.

    `which` selects those that count: "all", "dated", "none" or a tag. None leaves that to the global filter of the
    vault's Tasks plugin. A read checks every note's timestamps and parses only the changed notes.
    """

    def __init__(
        self,
        name: str,
        path: Path,
        which: str | None = None,
        *,
        label: str = "",
        known: KnownFolders | None = None,
        overrides: TasksOverrides | None = None,
    ) -> None:
        single = path.suffix.lower() in SUFFIXES and not path.is_dir()
        folder, only = (path.parent, path.name) if single else (path, None)
        texts = TextFileSource(f"todos:{label or path}", folder, only, known=known or KnownFolders())
        super().__init__(name, texts, texts.only or NEW_TODOS)
        self.takes_new = which != "none"
        self._which = which
        self._overrides = overrides or TasksOverrides()
        self._tasks = self._overrides.apply(TasksSettings())
        self._parsed_with = self._tasks
        self._notes: dict[str, _CachedNote] = {}
        self._without_todos: set[int] = set()
        """A hash of the path and stamp of each note with no checkbox, which is all that most notes cost in memory."""
        self._reading = asyncio.Lock()

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        if self._which == "none":
            return [], []
        async with self._reading:
            tasks, tasks_fault = await asyncio.to_thread(self._load_tasks_settings)
            if tasks != self._parsed_with:
                self._parsed_with, self._notes, self._without_todos = tasks, {}, set()
            changed, faults = await asyncio.to_thread(self._find_changed)
            for start in range(0, len(changed), BATCH):
                self._notes |= await asyncio.to_thread(self._parse, changed[start : start + BATCH])
            self._existed = self._home in self._notes
            notes = [
                note for _, note in sorted(item for item in self._notes.items() if item[1].todos or item[1].problem)
            ]
        faults += filter(None, [tasks_fault, *(note.problem for note in notes)])
        return [todo for note in notes for todo in note.todos], [Problem(self.name, fault) for fault in faults]

    def _load_tasks_settings(self) -> tuple[TasksSettings, str]:
        """Read the settings of the vault's Tasks plugin, and return them with what is wrong with them."""
        found, fault = read_tasks_settings(self.files.folder)
        self._tasks = self._overrides.apply(found)
        return self._tasks, fault

    def _find_changed(self) -> tuple[list[tuple[str, Stamp]], list[str]]:
        """Forget the notes that are gone, and list those that are new or changed."""
        stamps, faults = self._scan()
        known = self._notes.copy()
        if any(not todo.done for key in known.keys() - stamps for todo in known[key].todos):
            time.sleep(RETURN_WAIT)
            stamps, faults = self._scan()
        self._notes = {key: note for key, note in known.items() if note.stamp == stamps.get(key, ())}
        self._without_todos.intersection_update(map(hash, stamps.items()))
        unknown = (version for version in stamps.items() if hash(version) not in self._without_todos)
        return [(key, stamp) for key, stamp in unknown if key not in self._notes], faults

    def _parse(self, changed: list[tuple[str, Stamp]]) -> dict[str, _CachedNote]:
        """Read these notes, and return those that need an entry in the cache."""
        notes = {}
        for key, stamp in changed:
            note = self._note(key, stamp)
            if note == _CachedNote(stamp) and key != self._home:
                self._without_todos.add(hash((key, stamp)))
            else:
                notes[key] = note
        return notes

    def _scan(self) -> tuple[dict[str, Stamp], list[str]]:
        if absence := self.files.absence():
            return {}, [absence]
        stamps: dict[str, Stamp] = {}
        faults, waiting = [], [""]
        while waiting:
            prefix = waiting.pop()
            try:
                if only := self.files.only:
                    return {only: _stamp(self.files.path(only).stat())}, []
                with os.scandir(self.files.folder / prefix) as entries:
                    for entry in (entry for entry in entries if entry.name[0] != "." and entry.name != "node_modules"):
                        if entry.is_dir(follow_symlinks=False):
                            if not is_logseq_folder(entry.path):
                                waiting.append(f"{prefix}{entry.name}/")
                        elif entry.name.lower().endswith(SUFFIXES) and not entry.is_symlink():
                            with suppress(FileNotFoundError):
                                stamps[prefix + entry.name] = _stamp(entry.stat())
            except OSError as error:
                faults.append(f"The todos in {error.filename} cannot be read: {error.strerror}.")
        return stamps, faults

    def _note(self, key: str, stamp: Stamp) -> _CachedNote:
        kept = stamp if abs(time.time_ns() - stamp[0]) > SETTLED_NS else None
        try:
            data = files.read(self.files.folder / key, limit=LARGEST_NOTE)
            if data is None:
                return _CachedNote(
                    None, problem=f"The todos in {key} are left out: it went away while it was being read."
                )
            if not self._may_hold_todos(data):
                return _CachedNote(kept)
            key.encode()
            text, encoding = decode_with_encoding(data)
            todos = tuple(self._todos(key, TextLines.parse(text)))
            return _CachedNote(kept, todos, "".join(encoding_warnings(key, encoding)) if todos else "")
        except UnicodeEncodeError:
            return _CachedNote(kept, problem=f"The todos in {key!a} are left out: its name is not UTF-8. Rename it.")
        except ConnectorError as error:
            return _CachedNote(kept, problem=f"The todos in {key} are left out: {str(error).rstrip('.')}.")

    def _may_hold_todos(self, data: bytes) -> bool:
        return bool(_MAY_HOLD_A_BOX.search(data))

    def _entries(self, text: TextLines) -> Iterator[tuple[int, TodoLine]]:
        lines = prose_lines(text.lines)
        names = attendance_lines(lines)
        for number, line in enumerate(lines, 1):
            if "]" in line and number not in names and (entry := _entry(line, self._tasks)) and self._wanted(entry):
                yield number, entry

    def _wanted(self, entry: TodoLine) -> bool:
        if self._which == "dated":
            return bool(entry.due or entry.scheduled or entry.start)
        if self._which is None and self.files.only:
            return True  # the settings name this very note as a list
        return self._which != "none" and self._tagged(entry.title) == entry.title

    def _tagged(self, title: str) -> str:
        """The title with the tag or the filter that makes a checkbox a todo in this list, if it needs one."""
        if self._which is None:
            return title if self._tasks.global_filter in title else f"{title} {self._tasks.global_filter}"
        if not self._which.startswith("#"):
            return title
        has = re.search(rf"(?<!\S){re.escape(self._which)}(?![\w-])", title, re.IGNORECASE)  # or a tag nested under it
        return title if has else f"{title} {self._which}"

    def _add(self, title: str, due: date | None, today: date, steps: list[Step], details: TodoDetails) -> TodoChange:
        if self._which == "dated" and not any(isinstance(day, date) for day in (due, details.scheduled, details.start)):
            raise ConnectorError(f"Only dated checkboxes are todos in {self.name}, so this one needs a due date.")
        _, fault = self._load_tasks_settings()
        change = super()._add(title, due, today, steps, details)
        return replace(change, warnings=(*change.warnings, fault)) if fault else change

    def _new(self, title: str, due: date | None, today: date) -> str:
        line = f"- [ ] {escape_title(self._tagged(title))}"
        for name, day in (("created", today if self._tasks.created_date else None), ("due", due)):
            if day and (box := Checkbox.parse(line, self._tasks)):
                line = box.dated(line, name, day)
        return line

    def _completed(self, text: TextLines, line: int, today: date) -> LineRewrite:
        return self._box_at(text, line).completed(text.lines[line - 1], today)

    def _rescheduled(self, text: TextLines, line: int, due: date | None) -> LineRewrite:
        return LineRewrite([self._box_at(text, line).dated(text.lines[line - 1], "due", due)])

    def _renamed(self, text: TextLines, line: int, title: str) -> LineRewrite:
        box = self._box_at(text, line)
        had = self._tagged(old := box.entry().title) == old
        return LineRewrite([box.renamed(text.lines[line - 1], self._tagged(title) if had else title)])

    def _prioritised(self, text: TextLines, line: int, priority: Priority) -> LineRewrite:
        return LineRewrite([self._box_at(text, line).prioritised(text.lines[line - 1], priority.level)])

    def _detailed(self, text: TextLines, line: int, details: TodoDetails) -> LineRewrite:
        box = self._box_at(text, line)
        return LineRewrite([box.detailed(text.lines[line - 1], self._keeping_tag(details, box.entry()))])

    def _keeping_tag(self, details: TodoDetails, old: TodoLine) -> TodoDetails:
        """The details with the tag that makes a todo a member of this list, if new tags would drop it."""
        if isinstance(details.tags, tuple) and (which := self._which or "").startswith("#"):
            needed = [tag for tag in old.tags if self._tagged(f"#{tag}") == f"#{tag}"]
            replaced = any(f"#{tag}".lower().startswith(f"{which.lower()}/") for tag in details.tags)
            details = details if replaced else replace(details, tags=distinct([*details.tags, *needed]))
        return details

    def _repeating(self, text: TextLines, line: int, rule: str, first: date) -> LineRewrite:
        words, warnings = to_obsidian_rule(rule)
        return LineRewrite([self._box_at(text, line).repeating(text.lines[line - 1], words)], warnings)

    def _box_at(self, text: TextLines, line: int) -> Checkbox:
        box = Checkbox.parse(prose_lines(text.lines)[line - 1], self._tasks)
        if box is None:
            raise ConnectorError(f"After that change the line would no longer be an open todo in {self.name}.")
        return box

    def _deleted(self, text: TextLines, line: int) -> LineRewrite:
        """Delete only the todo's own line, with a warning if lines are nested under it.

        With no list item above them, deeply indented lines read as code.
        """
        others = [entry for number, entry in self._entries(text) if number != line]
        if others != [entry for _, entry in self._entries(text.splice(line - 1, 1, []))]:
            return LineRewrite(
                [], (f"Any todos left nested under line {line} will not be listed until you outdent them.",)
            )
        own, *below = (len(each) - len(each.lstrip(" \t>")) for each in text.lines[line - 1 : line + 1])
        return LineRewrite([], ("The lines that are indented under it stay.",) if below and below[0] > own else ())


@lru_cache(maxsize=CACHED_LINES)
def _entry(line: str, settings: TasksSettings) -> TodoLine | None:
    box = Checkbox.parse(line, settings)
    return entry if box and (entry := box.entry()).title else None


def _stamp(found: os.stat_result) -> Stamp:
    return found.st_ctime_ns, found.st_mtime_ns ^ found.st_ino, found.st_size
