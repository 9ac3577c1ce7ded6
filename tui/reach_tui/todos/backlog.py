"""Filters the open todos and what others owe, and sorts them into the groups that the Todos view shows."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from reach_daemon.wire.days import Commitment, Todo
from reach_daemon.wording.text import day_of, format_day

Grouping = Literal["when", "project", "list"]
Item = Todo | Commitment
GroupKey = tuple[int, str]
"""A group's place among the groups, and its title."""

NEXT_GROUPING: dict[Grouping, Grouping] = {"when": "project", "project": "list", "list": "when"}
STROKED_LETTERS = str.maketrans("łøđħŧ", "lodht")
NAMED_DAYS = 7
"""The number of days, from today, that each have a group of their own."""
OVERDUE, LATER, UNDATED, NOT_STARTED, WAITING = (
    (-1, "Overdue"),
    (NAMED_DAYS, "Later"),
    (NAMED_DAYS + 1, "No date"),
    (NAMED_DAYS + 2, "Not started"),
    (NAMED_DAYS + 3, "Waiting for others"),
)


@dataclass(frozen=True)
class Entry:
    """A row of the view: a todo, something that another person owes, or a todo that is both."""

    key: str
    item: Item
    owed: Commitment | None
    words: str
    """The text that the filter searches."""
    groups: dict[Grouping, GroupKey]


def entries(todos: Sequence[Todo], owed: Sequence[Commitment], today: date) -> list[Entry]:
    """Make the view's entries, in the order that they have within a group."""
    owed_by_todo, listed = {each.todo: each for each in owed}, {todo.id for todo in todos}
    ordered = sorted(todos, key=lambda todo: (max(_day(todo) or date.max, today), todo.urgency or 10))
    return [
        *(_todo_entry(todo, owed_by_todo.get(todo.id), today) for todo in ordered),
        *(_owed_entry(each) for each in owed if each.todo not in listed),
    ]


def grouped(backlog: Iterable[Entry], grouping: Grouping, query: str) -> list[tuple[str, list[Entry]]]:
    """Return the title and the entries of each group, with only the entries that hold every word of the query.

    A word that begins with "-" must be absent.
    """
    for word in _folded(query).split():
        wanted, text = not word.startswith("-"), word.removeprefix("-")
        backlog = [each for each in backlog if not text or (text in each.words) == wanted]
    groups: dict[GroupKey, list[Entry]] = {}
    for entry in backlog:
        groups.setdefault(entry.groups[grouping], []).append(entry)
    return [(key[1], groups[key]) for key in sorted(groups, key=lambda key: (key[0], key[1].casefold()))]


def list_name(todo: Todo) -> str:
    """Return the name of a todo's list or calendar or, for a checkbox in a folder of notes, the path of its note."""
    if not todo.path:
        return todo.calendar or todo.source
    return todo.source if todo.source.endswith(todo.path) else todo.path


def _todo_entry(todo: Todo, owed: Commitment | None, today: date) -> Entry:
    when, place = WAITING if owed else _when(todo, today), list_name(todo)
    labels = [f"#{tag} @{tag}" for tag in todo.tags]
    labels += [f"+{todo.project}" if todo.project else "", f"({todo.priority})" if todo.priority else ""]
    groups: dict[Grouping, GroupKey] = {
        "when": when,
        "project": (0, todo.project) if todo.project else (1, "No project"),
        "list": (int(place not in (todo.source, todo.calendar)), place),
    }
    return Entry(todo.id, todo, owed, _folded(" ".join([todo.title, *labels, todo.waiting_on, place, when[1]])), groups)


def _owed_entry(owed: Commitment) -> Entry:
    words = _folded(" ".join([owed.text, owed.owner or "", owed.source, WAITING[1]]))
    return Entry(f"owed {owed.id}", owed, owed, words, dict.fromkeys(NEXT_GROUPING, WAITING))


def _day(todo: Todo) -> date | None:
    """Return the day on which a todo is scheduled or due, whichever comes first."""
    return min((day_of(each) for each in (todo.scheduled, todo.due) if each), default=None)


def _when(todo: Todo, today: date) -> GroupKey:
    if todo.waiting:
        return WAITING
    if todo.due and day_of(todo.due) < today:
        return OVERDUE
    if todo.start and day_of(todo.start) > today and not (todo.due and day_of(todo.due) == today):
        return NOT_STARTED
    if (day := _day(todo)) is None:
        return UNDATED
    ahead = max((day - today).days, 0)
    return LATER if ahead >= NAMED_DAYS else (ahead, {0: "Today", 1: "Tomorrow"}.get(ahead) or format_day(day))


def _folded(text: str) -> str:
    """Remove the differences of case, width and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(STROKED_LETTERS)
    return "".join(each for each in letters if not unicodedata.combining(each))
