"""A todo list in a todo.txt file, with the `due:`, `t:` and `rec:` tags that its clients share."""

import asyncio
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path

from dateutil.relativedelta import relativedelta

from reach_connectors.errors import ConnectorError, Problem
from reach_connectors.mounts import KnownFolders
from reach_connectors.text_anchors import TextLines
from reach_connectors.text_patches import TextFileSource
from reach_connectors.todos import markers
from reach_connectors.todos.details import KEEP, TodoDetails
from reach_connectors.todos.line_based import (
    CACHED_LINES,
    DATE,
    LineBasedTodoList,
    LineRewrite,
    TodoLine,
    encoding_warnings,
    read_date,
)
from reach_connectors.todos.line_edits import Edit, edited, plain_spaces, removal, searchable
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import Priority
from reach_connectors.todos.rrule_conversion import to_todotxt_rec

_HEAD = re.compile(
    rf"(?P<done>x (?:(?P<completed>{DATE}) )?)?(?:\((?P<priority>[A-Z])\) )?(?:(?P<created>{DATE}) )?(?P<body>.*)",
    re.DOTALL,
)
_TAG = re.compile(rf"(?<!\S)(?:(?:due|t):({DATE})|rec:\+?(?:[1-9][0-9]{{0,3}})?[dbwmy]|pri:[A-Z])(?!\S)")
_DATE_KEYS = {"due": "due", "t": "start", "start": "start", "threshold": "start", "wait": "start"}
_DATE_KEYS |= dict.fromkeys(("scheduled", "sched", "do", "plan"), "scheduled")
_WRITTEN_KEYS = {"due": "due", "start": "t", "scheduled": "scheduled"}
_DATED = re.compile(rf"(?<![^\s(,])({'|'.join(_DATE_KEYS)}):({DATE})(?![0-9]|-[0-9])(?:T[0-9:]+)?", re.IGNORECASE)
"""A date with its key. Those that `_TAG` does not match too, such as one before a full stop, stay in the title."""
_URGENCY = {"A": 1, "B": 3, "C": 5, "D": 7}
_UNITS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}


@lru_cache(maxsize=CACHED_LINES)
def parse_line(line: str) -> TodoLine | None:
    """Parse one line of todo.txt. Return None if it has no title."""
    head, tags, dates = _head(line), _tags(line), _dates(line)
    title = " ".join(_TAG.sub(lambda tag: "" if _is_valid(tag) else tag[0], head["body"]).split())
    if not title:
        return None
    priority = head["priority"] or tags.get("pri")
    found = markers.find_markers(title, contexts=True)
    return TodoLine(
        title,
        dates.get("due"),
        priority,
        _URGENCY.get(priority, 9) if priority else 0,
        recurring="rec" in tags,
        done=bool(head["done"]),
        scheduled=dates.get("scheduled"),
        start=dates.get("start"),
        created=read_date(head["created"]) if head["created"] else None,
        completed=read_date(head["completed"]) if head["completed"] else None,
        **markers.read_details(title, found, [each.span() for each in _dated(title)]),
    )


def complete_line(line: str, today: date) -> LineRewrite:
    """Return the line marked as done, preceded by the next todo if it recurs.

    Its priority becomes a `pri:` tag, as the format asks.
    """
    head = _head(line)
    done = f"x {today} " + line[head.start("created" if head["created"] else "body") :]
    if head["priority"]:
        done = _with_tag(done, "pri", head["priority"])
    if "rec" in _tags(line):
        return LineRewrite([_next_occurrence(line, today), done])
    odd = re.search(r"(?<!\S)rec:\S+", line)
    return LineRewrite([done], (f'Reach cannot read "{odd[0]}", so no next todo is made.',) if odd else ())


def rename_line(line: str, title: str) -> str:
    """Return the line with a new title, keeping its priority, its creation date and its tags."""
    head = _head(line)
    tags = [tag[0] for tag in _TAG.finditer(head["body"]) if _is_valid(tag)]
    counting = {_DATE_KEYS[found[1].lower()]: line[slice(*found.span())] for found in reversed(_dated(line))}
    dates = [each for each in counting.values() if each not in tags]
    for each in dates:
        title = " ".join(title.replace(each, " ", 1).split())
    title = _escape_title(title)
    new = line[: head.start("body")] + " ".join([title, *markers.carried_over(head["body"], title), *dates, *tags])
    if _head(new).start("body") != head.start("body"):
        raise ConnectorError(f'todo.txt would read the start of "{title}" as a mark or a date. Start it another way.')
    return new


def set_line_priority(line: str, letter: str) -> str:
    """Return an open todo's line with a new priority, or with none if the letter is empty."""
    head = _head(line)
    rest = re.sub(r"\spri:[A-Z](?!\S)", "", line[len("(A) ") :] if head["priority"] else line)
    return f"({letter}) {rest}" if letter else rest


def set_line_date(line: str, name: str, day: date | None) -> str:
    """Return a line with its due, start or scheduled date set or removed."""
    old = [found for found in _dated(line) if _DATE_KEYS[found[1].lower()] == name]
    if day is None:
        return _body_edited(line, [removal(line, found.span()) for found in old])
    return edited(line, [(old[0].span(2), str(day))]) if old else _appended(line, f"{_WRITTEN_KEYS[name]}:{day}")


def set_line_details(line: str, details: TodoDetails) -> str:
    """Return a line with these details set or cleared."""
    start = _head(line).start("body")
    found = markers.find_markers(line, start, contexts=True)
    edits, added = markers.marker_edits(line, start, found, details, markers.TODOTXT)
    line = _body_edited(line, edits)
    if added:
        line = _appended(line, " ".join(added))
    for name, day in (("start", details.start), ("scheduled", details.scheduled)):
        if day is not KEEP:
            line = set_line_date(line, name, day)
    return line


def _body_edited(line: str, edits: list[Edit]) -> str:
    new = edited(line, edits)
    new = new if line[:1].isspace() else new.lstrip()
    if _head(new).start("body") != _head(line).start("body"):
        raise ConnectorError(
            "Without that, todo.txt would read the title's start as a mark or a date. Rename it first."
        )
    return new


def _escape_title(title: str) -> str:
    title = _TAG.sub(lambda tag: tag[0].replace(":", ": "), title)
    return edited(title, [((found.start(2),) * 2, " ") for found in _DATED.finditer(searchable(title, code=False))])


def _next_occurrence(line: str, today: date) -> str:
    """Return the line for a recurring todo's next occurrence.

    `rec:+1w` counts from the due date and `rec:1w` from today. The other dates keep their distance from it.
    """
    head, rule = _head(line), _tags(line)["rec"]
    dates = _dates(line) or {"due": today}
    last = dates.get("due") or dates.get("scheduled") or dates["start"]
    shift = _after(last if rule.startswith("+") else today, rule.lstrip("+")) - last
    if head["created"]:
        line = f"{line[: head.start('created')]}{today}{line[head.end('created') :]}"
    for name, day in dates.items():
        line = set_line_date(line, name, day + shift)
    return line


def _after(day: date, interval: str) -> date:
    count, unit = int(interval[:-1] or 1), interval[-1]
    if unit != "b":
        return day + _UNITS[unit] * count
    while count:
        day += timedelta(days=1)
        if day.weekday() < 5:
            count -= 1
    return day


def _head(line: str) -> re.Match[str]:
    head = _HEAD.match(plain_spaces(line))
    assert head, "every part is optional"
    return head


def _is_valid(tag: re.Match[str]) -> bool:
    return tag[1] is None or read_date(tag[1]) is not None


def _tags(line: str) -> dict[str, str]:
    """Return a line's valid tags by name. Of two tags with one name, the first counts."""
    return dict(tag[0].split(":") for tag in reversed(list(_TAG.finditer(line))) if _is_valid(tag))


def _dated(line: str) -> list[re.Match[str]]:
    """Return a line's valid dates with their keys, first those that are written as the format's clients expect."""
    found = [each for each in _DATED.finditer(searchable(line, code=False)) if read_date(each[2])]
    if len(found) > 1:
        usual = {tag.span() for tag in _TAG.finditer(line)}
        found.sort(key=lambda each: each.span() not in usual)
    return found


def _dates(line: str) -> dict[str, date]:
    return {_DATE_KEYS[found[1].lower()]: day for found in reversed(_dated(line)) if (day := read_date(found[2]))}


def _with_tag(line: str, name: str, value: str) -> str:
    for tag in _TAG.finditer(line):
        if tag[0].startswith(f"{name}:") and _is_valid(tag):
            return f"{line[: tag.start()]}{name}:{value}{line[tag.end() :]}"
    return _appended(line, f"{name}:{value}")


def _appended(line: str, words: str) -> str:
    end = len(line.rstrip())
    return f"{line[:end]} {words}{line[end:]}"


class TodoTxt(LineBasedTodoList):
    """A `TodoList` that is kept in one todo.txt file."""

    def __init__(self, name: str, path: Path, *, label: str = "", known: KnownFolders | None = None) -> None:
        texts = TextFileSource(f"todos:{label or path}", path.parent, only=path.name, known=known or KnownFolders())
        super().__init__(name, texts, path.name)
        self._parsed: tuple[bytes, list[Todo]] = (b"", [])

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        return await asyncio.to_thread(self._read)

    def _read(self) -> tuple[list[Todo], list[Problem]]:
        try:
            file = self.files.open(self._home, expected=self._existed)
        except ConnectorError as error:
            return [], [Problem(self.name, str(error))]
        if file.absence:
            return [], [Problem(self.name, file.absence)]
        self._existed = file.data is not None
        if file.data is None:
            return [], [Problem(self.name, f"{self.files.path(self._home)} does not exist. Adding a todo creates it.")]
        if file.data != self._parsed[0]:
            self._parsed = (file.data, self._todos(file.key, file.text))
        return list(self._parsed[1]), [
            Problem(self.name, doubt) for doubt in encoding_warnings(file.key, file.encoding)
        ]

    def _entries(self, text: TextLines) -> Iterator[tuple[int, TodoLine]]:
        return ((number, entry) for number, line in enumerate(text.lines, 1) if (entry := parse_line(line)))

    def _new(self, title: str, due: date | None, today: date) -> str:
        # After the creation date, a leading "x " or "(A) " is only text.
        line = f"{today} {_escape_title(title)}"
        return f"{line} due:{due}" if due else line

    def _completed(self, text: TextLines, line: int, today: date) -> LineRewrite:
        return complete_line(text.lines[line - 1], today)

    def _rescheduled(self, text: TextLines, line: int, due: date | None) -> LineRewrite:
        return LineRewrite([set_line_date(text.lines[line - 1], "due", due)])

    def _renamed(self, text: TextLines, line: int, title: str) -> LineRewrite:
        return LineRewrite([rename_line(text.lines[line - 1], title)])

    def _prioritised(self, text: TextLines, line: int, priority: Priority) -> LineRewrite:
        return LineRewrite([set_line_priority(text.lines[line - 1], priority.letter)])

    def _detailed(self, text: TextLines, line: int, details: TodoDetails) -> LineRewrite:
        return LineRewrite([set_line_details(text.lines[line - 1], details)])

    def _repeating(self, text: TextLines, line: int, rule: str, first: date) -> LineRewrite:
        value, warnings = to_todotxt_rec(rule, first)
        return LineRewrite([_with_tag(text.lines[line - 1], "rec", value)], warnings)
