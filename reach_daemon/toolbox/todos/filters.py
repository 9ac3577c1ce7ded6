"""Narrows a listing of todos by tag, project, list, words, or the day on which they were done."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta
from pydantic import Field

from reach_connectors.notes.tokenizer import PLAIN_LETTERS
from reach_connectors.todos.markers import tag_key
from reach_connectors.todos.model import Todo
from reach_daemon.errors import InvalidArguments, NotFound
from reach_daemon.gateway.tools.definition import Arguments
from reach_daemon.sources.todos import is_called
from reach_daemon.toolbox.time_phrases import resolve_days
from reach_daemon.toolbox.todos.arguments import Name, Names
from reach_daemon.toolbox.todos.selection import LABEL


class ListTodos(Arguments):
    due: str | None = Field(default=None, description='A day or period, or "overdue"')
    search: str | None = Field(default=None, max_length=2000, description="Words to look for")
    tag: Names | None = None
    project: Name | None = None
    contains: str | None = Field(default=None, max_length=2000, description="Exact words of the title")
    done_since: str | None = Field(default=None, max_length=200, description="A day, to list what is done instead")
    list: str | None = Field(default=None, max_length=300)


@dataclass(frozen=True)
class TodoFilter:
    tests: list[Callable[[Todo], bool]]
    words: str
    """For a sentence, after the noun, with a space in front: ' tagged home in todo.txt'."""

    def apply(self, todos: list[Todo]) -> list[Todo]:
        return [todo for todo in todos if all(test(todo) for test in self.tests)] if self.tests else todos


def parse_filter(asked: ListTodos, todos: list[Todo], lists: list[str]) -> TodoFilter:
    """Return the filter that the arguments ask for. Raises `NotFound` for a list that there is not."""
    tests: dict[str, Callable[[Todo], bool]] = {}
    if terms := _folded(asked.contains or "").split():
        tests[f'with "{(asked.contains or "")[:200]}"'] = lambda todo: _has_words(todo, terms)
    if tags := asked.tag:
        tests[f"tagged {', '.join(tags)}"] = lambda todo: all(_within(tag, _tags(todo)) for tag in tags)
    if project := asked.project:
        tests[f"of the project {project}"] = lambda todo: _within(project, _projects(todo))
    if name := asked.list:
        sources = [each for each in lists if each == name] or [each for each in lists if is_called(each, name)]
        paths = set() if sources else {path for path in {todo.path for todo in todos} if path and is_called(path, name)}
        if not (sources or paths):
            raise NotFound(f'There is no todo list "{name}". The lists are: {", ".join(lists) or "none"}.')
        tests[f"in {name}"] = lambda todo: _is_in(todo, sources) or todo.path in paths
    return TodoFilter(list(tests.values()), "".join(f" {words}" for words in tests))


def past_day(phrase: str, now: datetime) -> date:
    """Return the first day that a phrase names, taking "monday" or "3 March" as the last one that has been."""
    if (day := resolve_days(phrase, now).first) <= now.date():
        return day
    for back in (relativedelta(weeks=1), relativedelta(months=1), relativedelta(years=1)):
        earlier = day - back
        if (
            earlier <= now.date()
            and resolve_days(phrase, datetime.combine(earlier, time(), now.tzinfo)).first == earlier
        ):
            return earlier
    raise InvalidArguments(f'"{phrase}" is still to come. Give a past day, such as "monday" or "last week".')


def _is_in(todo: Todo, lists: list[str]) -> bool:
    """Whether a todo is in one of these lists, each of which may be a whole account or one of its calendars."""
    if todo.calendar:
        return any(f"{todo.calendar}/".startswith(f"{name}/") for name in lists)
    return todo.source in lists


def _within(wanted: str, names: list[str]) -> bool:
    """Whether one of the names is the wanted one, or is nested under it."""
    key = f"{tag_key(wanted)}/"
    return any(f"{tag_key(name)}/".startswith(key) for name in names if name)


def _tags(todo: Todo) -> list[str]:
    return [*todo.tags, *LABEL.findall(todo.title), todo.project or "", "waiting" if todo.waiting else ""]


def _projects(todo: Todo) -> list[str]:
    return [todo.project or "", *(label for label in LABEL.findall(todo.title) if label.startswith("+"))]


def _has_words(todo: Todo, terms: list[str]) -> bool:
    text = _folded(" ".join([todo.title, *todo.tags, todo.project or "", todo.waiting_on]))
    return all(term in text for term in terms)


def _folded(text: str) -> str:
    """Return a text without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(PLAIN_LETTERS)
    return "".join(each for each in letters if not unicodedata.combining(each))
