"""Finds the fields of Obsidian Tasks in a checkbox line, in emoji or Dataview syntax."""

import re
from dataclasses import dataclass
from datetime import date

from reach_connectors.todos.line_based import DATE, read_date
from reach_connectors.todos.line_edits import HIDDEN, Span, searchable

LONGEST_FIELD = 200
URGENCY = {"highest": 1, "high": 2, "medium": 5, "low": 7, "lowest": 9}

_DATES = {"📅": "due", "📆": "due", "🗓": "due", "⏳": "scheduled", "⌛": "scheduled", "🛫": "start"}
_DATES |= {"➕": "created", "✅": "completion", "❌": "cancelled"}
_WORDS = {"🔁": "repeat", "🏁": "oncompletion", "🆔": "id", "⛔": "dependson"}
_PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
SIGNS = {meaning: sign for sign, meaning in reversed((_DATES | _WORDS | _PRIORITIES).items())}
"""The emoji for each field and each priority."""
_NAMES = _DATES | _WORDS | dict.fromkeys(_PRIORITIES, "priority") | {"^": "link", "#": "tag"}
_DATAVIEW = "|".join(sorted({*_DATES.values(), *_WORDS.values(), "priority"}))
_FIELDS = [
    re.compile(rf"({sign})\ufe0f?{value}\Z", re.IGNORECASE)
    for sign, value in (
        (f"[{''.join(_DATES)}]", rf"\s*({DATE})"),
        (f"[{''.join(_PRIORITIES)}]", "()"),
        (f"[{''.join(_WORDS)}]", r"\s*([a-z0-9_, !-]+)"),
        (r"(?<=\s)\^", r"([a-z0-9-]+)"),
        (r"(?<=\s)#", r"([^\s!@#$%^&*(),.?\":{}|<>\0" + "".join(_NAMES).removesuffix("^#") + "]+)"),
    )
] + [re.compile(rf"[\[(] *({_DATAVIEW}):: *([^\[\]()]*?) *[\])],?\Z", re.IGNORECASE)]
_DAY = rf"(?:\[\[(?={DATE}\]\]))?({DATE})(?![0-9]|-[0-9])(?:\]\])?"
_RULE = r"(every [a-z0-9, ]{0,100}[a-z0-9])"
_EMBEDDED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"([{''.join(_DATES)}])\ufe0f? *{_DAY}",
        rf"([{''.join(_PRIORITIES)}])\ufe0f?()",
        rf"(🔁)\ufe0f? *{_RULE}",
        rf"[\[(] *({'|'.join(set(_DATES.values()))}):: *{_DAY} *[\])]",
        rf"[\[(] *(priority):: *({'|'.join(URGENCY)}) *[\])]",
        rf"[\[(] *(repeat):: *{_RULE} *[\])]",
    )
]
_ANY_SIGN = re.compile(rf"[{''.join(_DATES | _WORDS | _PRIORITIES)}]\ufe0f?|(?<=\s)\^|(?<=[:：])[:：]")


@dataclass(frozen=True)
class TaskField:
    """One field of a checkbox line, such as a due date or a tag at its end, and its position in the line."""

    name: str
    value: str
    span: Span
    value_span: Span
    dataview: bool

    @property
    def day(self) -> date | None:
        return read_date(self.value) if re.fullmatch(DATE, self.value) else None

    @property
    def in_title(self) -> bool:
        """Whether the field is shown as part of the title, as tags and unreadable dates are."""
        return self.name == "tag" or (self.name in _DATES.values() and self.day is None)


def trailing_fields(line: str, start: int) -> list[TaskField]:
    """Parse the fields from the end of a line back to the first thing that is not one, as Obsidian Tasks does."""
    if "#" not in line and not _ANY_SIGN.search(line, start):
        return []
    fields, end = [], len(line)
    while (end := text_end(line, end)) > start:
        window = max(start, end - LONGEST_FIELD)
        found = next(filter(None, (pattern.search(line, window, end) for pattern in _FIELDS)), None)
        if found is None:
            break
        fields.append(_field(found))
        end = found.start()
    return fields[::-1]


def embedded_fields(line: str, start: int = 0) -> list[TaskField]:
    """Return the dates, priorities and rules that stand among a title's words, which Obsidian Tasks overlooks."""
    if not _ANY_SIGN.search(line, start):
        return []
    text = searchable(line)
    fields = (_field(found) for pattern in _EMBEDDED for found in pattern.finditer(text, start))
    return sorted((field for field in fields if not field.in_title), key=lambda field: field.span)


def escape_title(title: str) -> str:
    """Remove or break up the signs in a title that would be read as fields or would open a comment."""
    while embedded_fields(title) or any(field.name != "tag" for field in trailing_fields(f" {title}", 0)):
        title = " ".join(_ANY_SIGN.sub("", f" {title}").split())
    return re.sub(r"%(?=%)|<(?=!--)", r"\g<0> ", title)


def text_end(line: str, end: int) -> int:
    """Step back from `end` over spaces and comments."""
    while end and (line[end - 1].isspace() or line[end - 1] == HIDDEN):
        end -= 1
    return end


def _field(found: re.Match[str]) -> TaskField:
    sign, value = found[1], _PRIORITIES.get(found[1], found[2])
    return TaskField(_NAMES.get(sign, sign.lower()), value, found.span(), found.span(2), sign not in _NAMES)
