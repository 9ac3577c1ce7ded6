"""Decides which of a model's arguments a description really gives, so that none is invented."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from reach_connectors.notes.tokenizer import UNSPACED, key_terms
from reach_daemon.config.refused_text import fold
from reach_daemon.wire.calls import ToolInfo
from reach_schedules.phrases.chinese import parse_numeral
from reach_schedules.phrases.english_durations import CARDINAL, parse_number

_LETTER = rf"[^\W{UNSPACED}]"
_DIGITS = re.compile(r"(?:(?<![a-z\d])-)?(?<![\d.,])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)")
_SCALE = r"(?:hundred|thousand|million|billion|dozen)"
_IN_WORDS = re.compile(rf"\b(?:{CARDINAL}|{_SCALE})(?:[-\s]+(?:and\s+)?(?:{CARDINAL}|{_SCALE}))*")
_IN_CHINESE = re.compile("[零一二两三四五六七八九十百千万]+")
_CHINESE_UNDER_100 = re.compile("[一二两三四五六七八九]|[二三四五六七八九]?十[一二三四五六七八九]?")
_NEGATION = re.compile(r"\b(?:no|not|non|never|without|off|false|except|exclud\w+)\b|n['’]t\b|[不别没无]")
_FORMATS = {"date": date, "date-time": datetime, "time": time}


def grounded(tool: ToolInfo, description: str, proposed: dict[str, Any]) -> dict[str, Any]:
    """Keep the arguments whose whole value the description states.

    Words that it has only once cannot be the value of two arguments, so then neither is kept.
    """
    evidence, properties = _Evidence(tool, description), tool.parameters["properties"]
    kept = {name: value for name, value in proposed.items() if evidence.states(name, properties[name], value)}
    uses = Counter(_plain(value) for value in kept.values() if type(value) in (str, int, float))
    return {
        name: value
        for name, value in kept.items()
        if type(value) not in (str, int, float) or uses[_plain(value)] <= max(evidence.mentions(value), 1)
    }


class _Evidence:
    def __init__(self, tool: ToolInfo, description: str) -> None:
        self._text = " ".join(fold(description).split())
        self._terms = _terms(description)
        self._numbers = Counter(_numbers(self._text))
        self._about_the_tool = _terms(f"{tool.name} {tool.description}")

    def mentions(self, value: str | float) -> int:
        if not isinstance(value, str):
            return self._numbers[value]
        # A part of an address or of a code, such as "example.org" in "ana@example.org", is not a mention.
        whole = rf"(?<!{_LETTER})(?<!{_LETTER}[@./-]){re.escape(_plain(value))}(?![@./-]?{_LETTER})"
        return len(re.findall(whole, self._text))

    def states(self, name: str, schema: dict[str, Any], value: Any) -> bool:
        schema = next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), schema)
        if isinstance(value, list):
            return bool(value) and all(self.states(name, schema.get("items") or {}, item) for item in value)
        if isinstance(value, dict):
            parts = schema.get("properties", {})
            return bool(value) and all(self.states(key, parts.get(key, {}), item) for key, item in value.items())
        if isinstance(value, bool):
            return self._flag(name) is value
        if not isinstance(value, str):
            return value is not None and bool(self.mentions(value))
        if "enum" in schema:
            return bool(self.mentions(value)) or set() < _terms(value) <= self._terms
        # The words that ask for the tool, and words such as "it", name nothing.
        says_something = _terms(value) - self._about_the_tool - _terms(name)
        return bool(says_something and self.mentions(value)) and _has_format(value, schema.get("format", ""))

    def _flag(self, name: str) -> bool | None:
        """Return whether the clause that names a flag turns it on or off, or None if no clause names it."""
        clauses = (clause for clause in re.split(r"[,;.]|\b(?:and|but)\b", self._text) if _terms(name) & _terms(clause))
        return next((not _NEGATION.search(clause) for clause in clauses), None)


def _numbers(text: str) -> Iterator[float]:
    """Yield the numbers in a folded text: those in digits, and those under a hundred in English or Chinese words."""
    yield from (
        float(found.replace(",", "")) if "." in found else int(found.replace(",", ""))
        for found in _DIGITS.findall(text)
    )
    yield from (parse_number(found) for found in _IN_WORDS.findall(text) if re.fullmatch(CARDINAL, found))
    yield from (parse_numeral(found) for found in _IN_CHINESE.findall(text) if _CHINESE_UNDER_100.fullmatch(found))


def _has_format(value: str, name: str) -> bool:
    """Whether a text is fit for a tool that wants a date or a time in ISO 8601, which "tomorrow" is not."""
    kind: Any = _FORMATS.get(name)
    try:
        return kind is None or kind.fromisoformat(value) is not None
    except ValueError:
        return False


def _plain(value: Any) -> Any:
    return " ".join(fold(value).split()) if isinstance(value, str) else value


def _terms(text: str) -> set[str]:
    return set(key_terms(text))
