"""All of the person's todo lists: todo files, calendars and the checkboxes in notes."""

import asyncio
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.mounts import KnownFolders
from reach_connectors.patches import Writable
from reach_connectors.todos.line_based import LineBasedTodoList
from reach_connectors.todos.markdown import SUFFIXES, MarkdownTodos
from reach_connectors.todos.model import Todo
from reach_connectors.todos.protocol import TodoList
from reach_connectors.todos.todotxt import TodoTxt
from reach_daemon.config.settings import Settings
from reach_daemon.errors import NotFound, SettingsError, Unavailable
from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.notes import Notes
from reach_daemon.wire.base import Problem


class Todos:
    """Reads the todos of every list, and finds the list that a change belongs in."""

    def __init__(self, settings: Settings, calendars: Calendars, notes: Notes) -> None:
        paths = list(dict.fromkeys(entry.path for entry in settings.todos))
        self._files = [_open(path, paths, settings.label(path), notes.known_folders) for path in paths]
        self._default = settings.defaults.todos
        self._calendars = calendars
        self._notes = notes

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        """Every todo, done ones included, and what could not be read."""
        todos: dict[str, Todo] = {}
        problems = []
        for found, faults in await asyncio.gather(*(each.read() for each in self._lists())):
            for todo in found:
                todos.setdefault(todo.id, todo)  # a file can be in two lists, such as a folder inside another
            problems += self._calendars.redact_problems(faults)
        return list(todos.values()), list(dict.fromkeys(problems))

    def names(self) -> list[str]:
        """Return the names of the lists, and of the calendars in them."""
        return list(dict.fromkeys(each.name for each in self._nameable()))

    async def holder(self, todo: Todo) -> TodoList:
        """Return the list that holds a todo. Raises `NotFound` if the todo is gone."""
        named = [each for each in self._lists() if each.name == todo.source]
        for each in named:
            if len(named) == 1 or any(other.id == todo.id for other in (await each.read())[0]):
                return each
        raise NotFound(f'"{todo.title}" is no longer in {todo.source}.')

    async def default(self) -> TodoList:
        """Where new todos go: the list that `[defaults]` names, else the first todo file, else a calendar."""
        if not self._choices():
            await self._calendars.refresh()  # an account's calendars are not known before its first sync
        if choices := self._choices():
            return choices[0]
        if self._default is None:
            raise Unavailable("No list takes new todos now. Add a [[todos]] file to reach.toml, or run `reach sync`.")
        names = ", ".join(f'"{each.name}"' for each in self._lists() if each.takes_new) or "none"
        raise SettingsError(f'[defaults] todos = "{self._default}" names no list that takes todos. These do: {names}.')

    async def for_new(self, name: str | None) -> TodoList:
        """Return the list of this name, or with no name the default one. Raises `NotFound` if none takes todos."""
        if not name:
            return await self.default()
        if not self.takes_todos(name):
            await self._calendars.refresh()  # the calendar may be new, or not read yet
        takers = [each for each in self._nameable() if each.takes_new]
        exact = [each for each in takers if each.name == name]
        if found := exact or [each for each in takers if is_called(each.name, name)]:
            return found[0]
        names = ", ".join(dict.fromkeys(f'"{each.name}"' for each in takers)) or "none"
        raise NotFound(f'No list called "{name}" takes todos. These do: {names}.')

    def takes_todos(self, name: str) -> bool:
        """Whether a list of this name is known to take new todos. No server is asked."""
        return any(each.takes_new and is_called(each.name, name) for each in self._nameable())

    async def sync(self) -> list[Problem]:
        """Read every list, and return what could not be read."""
        return (await self.read())[1]

    async def run(self) -> None:
        """Read the lists once, so that the first request is quick. Each later read checks the files itself."""
        await self.read()
        await asyncio.Event().wait()

    def writable(self, source: str) -> Writable:
        """Return the todo file or folder that takes a patch with this source."""
        for each in (*self._files, *self._notes.todo_lists()):
            if isinstance(each, LineBasedTodoList) and each.files.source == source:
                return each.files
        raise ConnectorError(f"{source.removeprefix('todos:')} is no longer a todo list in the settings.")

    def _lists(self) -> list[TodoList]:
        return [*self._files, *self._calendars.todo_lists(), *self._notes.todo_lists()]

    def _nameable(self) -> list[TodoList]:
        """The lists, and then each calendar of an account by itself, as other todo programs show it."""
        return [*self._lists(), *(one for account in self._calendars.todo_lists() for one in account.by_calendar())]

    def _choices(self) -> list[TodoList]:
        if self._default is None:
            lists: list[TodoList] = [*self._files, *self._calendars.todo_lists()]
            return [each for each in lists if each.takes_new]
        return [each for each in self._lists() if each.takes_new and self._default in (each.name, Path(each.name).stem)]


def is_called(name: str, given: str) -> bool:
    """Whether a person means the list or file `name` by `given`, which may leave out its folders and its suffix."""
    path = Path(name.casefold())
    return given.casefold() in (name.casefold(), path.name, path.stem, str(path.parent / path.stem))


def _open(path: Path, paths: list[Path], label: str, known: KnownFolders) -> LineBasedTodoList:
    """Open a todo file, and name it by its file name with as many folders in front as make the name unique."""
    endings = (path.parts[-depth:] for depth in range(1, len(path.parts) + 1))
    own = next((end for end in endings if sum(other.parts[-len(end) :] == end for other in paths) == 1), path.parts)
    name = str(Path(*own))
    return (MarkdownTodos if path.suffix.lower() in SUFFIXES else TodoTxt)(name, path, label=label, known=known)
