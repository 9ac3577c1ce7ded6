"""The arguments of the tools that change todos, and how their details are read."""

import re
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.line_based import one_line
from reach_daemon.errors import InvalidArguments
from reach_daemon.gateway.tools.definition import Arguments
from reach_daemon.store.plans import check_size
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import resolve_due

LONGEST_TITLE = 2000
MOST_MINUTES = 59_999
_NAME = re.compile(r"[\w/-]*[^\W\d][\w/-]*")
_PERSON = re.compile(r"(?![0-9])[^\[\]():%<>`#+,;!?\"]*")


def _joined(ids: Any) -> Any:
    check_size(len(ids) if isinstance(ids, list) else 1)
    return ",".join(ids) if isinstance(ids, list) and all(isinstance(each, str) for each in ids) else ids


def _split(words: Any) -> Any:
    return [] if words == "none" else words.replace(",", " ").split() if isinstance(words, str) else words


Which = Annotated[
    str,
    Field(min_length=1, max_length=LONGEST_TITLE, description="Its id, or words from its title"),
    BeforeValidator(_joined),
]
Level = Annotated[str | int | None, Field(description="high, medium, low or none")]
Name = Annotated[str, Field(max_length=100)]
Names = Annotated[list[Name], Field(max_length=30), BeforeValidator(_split)]


class NewTodo(Arguments):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    due: str | None = Field(default=None, description='Such as "friday"')
    priority: Level = None


class NameTodo(Arguments):
    todo: Which


class RescheduleTodo(NameTodo):
    due: str = Field(min_length=1, description='Such as "friday"')


class RenameTodo(NameTodo):
    title: str | None = Field(default=None, max_length=LONGEST_TITLE, description="The new title")
    priority: Level = None


class Details(Arguments):
    """The details that `add_todo` and `edit_todo` share. "none", 0, an empty list and false clear one."""

    scheduled: str | None = Field(default=None, description="The day to do it")
    start: str | None = Field(default=None, description="Not before this day")
    minutes: int | None = Field(default=None, ge=0, le=MOST_MINUTES, description="Estimate")
    tags: Names | None = None
    project: Name | None = None
    waiting: bool | Name | None = Field(default=None, description="Whom it waits on")

    def details(self, now: datetime) -> TodoDetails:
        given: dict[str, Any] = {
            name: _moment(phrase, now)
            for name, phrase in (("scheduled", self.scheduled), ("start", self.start))
            if phrase is not None
        }
        if self.minutes is not None:
            given["minutes"] = self.minutes or None
        if self.tags is not None:
            given["tags"] = tuple({name.casefold(): name for name in map(_name, self.tags)}.values())
        if self.project is not None:
            given["project"] = None if _clears(self.project) else _name(self.project)
        if self.waiting is not None:
            who = one_line(str(self.waiting)).lstrip("@").rstrip(".")
            if not _PERSON.fullmatch(who):
                raise InvalidArguments(f'"{who}" cannot be saved as whom a todo waits on. Give a name, or true.')
            nobody = _clears(who) or who.lower() in ("false", "no")
            given["waiting"] = None if nobody else "" if who.lower() in ("true", "yes") else who
        return TodoDetails(**given)

    def pinned_details(self, now: datetime) -> dict[str, Any]:
        """Return the details that were given, as arguments that mean the same on any day."""
        return {
            name: value.isoformat() if isinstance(value, date) else getattr(self, name)
            for name, value in self.details(now).given().items()
        }


class AddTodo(Details, NewTodo):
    list: str | None = Field(default=None, max_length=300, description="The list to add it to")


class EditTodo(Details, RenameTodo):
    pass


def _clears(text: str) -> bool:
    return text.lower() in ("", "none")


def _moment(phrase: str, now: datetime) -> datetime | date | None:
    return None if _clears(phrase) or vocabulary.NO_DATE.fullmatch(phrase) else resolve_due(phrase, now)


def _name(text: str) -> str:
    """Return a tag or a project as the one word that every format can hold."""
    name = "-".join(text.lstrip("#@+").split())
    if not _NAME.fullmatch(name):
        raise InvalidArguments(f'"{text}" cannot be a tag or a project. Use letters, and digits, "-", "_" or "/".')
    return name
