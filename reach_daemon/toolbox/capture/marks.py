"""Finds a todo's marks in a line: priority, project, tags, estimate and start, as todo.txt and Todoist write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from reach_daemon.toolbox.capture.line import Line, Span
from reach_daemon.toolbox.languages import vocabulary
from reach_schedules.phrases import PhraseError, parse_duration

_START = r"(?<![!-~])"  # Chinese has no space before a mark
_END = r"(?=[,.;。]?(?:\s|$)|[^!-~])"
_NAME = r"[^\W\d_](?:[\w/-]*\w)?"
_LETTER = re.compile(rf"^\s*\(([A-Za-z])\)|{_START}\(([A-D])\){_END}")
_LEVEL = re.compile(
    rf"{_START}(?:p|!!|P(?=\d\s*(?:$|[+#@~]))|^P)([1-4]){_END}|(?<!\S)(!{{1,3}}|!(?:high|medium|low))(?!\S)"
)
_LETTERS = {"1": "A", "2": "B", "3": "C", "4": "", "!!!": "A", "!!": "B", "!": "C"}
_LETTERS |= {"!high": "A", "!medium": "B", "!low": "C"}
_PROJECT = re.compile(rf"{_START}\+({_NAME})(?=[,.;。]?(?:\s|$)|[#@~+])")
_TAG = re.compile(rf"{_START}[#@](?!noon\b|midnight\b)({_NAME})(?=[,.;。]?(?:\s|$)|[#@~+])")
_ESTIMATE = re.compile(
    r"(?<![!-~点时号日])[~〜] ?"
    r"((?:\d+(?:\.\d+)? ?(?:hours?|hrs?|h|min(?:ute)?s?|m)(?![a-z])(?: ?(?=\d+ ?m))?)+(?:\d\d\b)?"
    r"|[\d.一两二三四五六七八九十半个]+(?:小时|分钟))",
    re.IGNORECASE,
)
_NOT_BEFORE = re.compile(r"(?<!\S)(?:t|start):(\S+)")
_DEADLINE = re.compile(r"(?<!\S)due:(?=\S)|📅")


@dataclass
class Marks:
    priority: str = ""
    project: str = ""
    tags: list[str] = field(default_factory=list)
    minutes: int | None = None
    not_before: str = ""
    spans: list[Span] = field(default_factory=list)
    """Where the marks are that only a todo can have."""
    estimate: Span | None = None
    """Where the estimate is, which an event takes as its length."""


def take_marks(line: Line) -> Marks:
    """Take the marks out of a line. A second priority, project or estimate stays in the title."""
    marks = Marks()

    def take(found: re.Match[str]) -> str:
        marks.spans.append(found.span())
        line.take(found.span())
        return found[found.lastindex or 0]

    def take_name(found: re.Match[str]) -> str:
        if not _is_object(found):
            return take(found)
        marks.spans.append(found.span())
        line.hide(found.span())
        return found[1]

    if found := next(_unlabelled(_LETTER, line), None):
        marks.priority = take(found).upper()
    elif found := next(_unlabelled(_LEVEL, line), None):
        marks.priority = _LETTERS[take(found)]
    if found := _PROJECT.search(line.plain):
        marks.project = take_name(found)
    while found := _TAG.search(line.plain):
        if found[0].startswith("@") and _is_object(found):
            line.hide(found.span())  # a person, as in "lunch with @ana"
        else:
            marks.tags.append(take_name(found))
    if found := _NOT_BEFORE.search(line.plain):
        marks.not_before = take(found)
    if found := _DEADLINE.search(line.plain):
        take(found)
    if found := _ESTIMATE.search(line.plain):
        with suppress(PhraseError):
            marks.minutes, marks.estimate = parse_duration(found[1]) // timedelta(minutes=1), found.span()
            line.take(found.span())
    return marks


def _is_object(found: re.Match[str]) -> bool:
    """Whether the title would break off without a mark, as "work on +tax" would."""
    return bool(vocabulary.NEEDS_OBJECT.search(found.string, 0, found.start()))


def _unlabelled(pattern: re.Pattern[str], line: Line) -> Iterator[re.Match[str]]:
    """Yield the matches that are not the name of something, as in "option (B)" and "the p1 bug"."""
    for found in pattern.finditer(line.plain):
        before = (line.plain[: found.start()].split() or [""])[-1]
        if not (vocabulary.NUMBERED.fullmatch(before) or vocabulary.DETERMINER.fullmatch(before)):
            yield found
