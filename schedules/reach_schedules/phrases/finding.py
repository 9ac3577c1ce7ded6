"""The time phrases inside a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from reach_schedules.phrases.parts import (
    ClockTime,
    Date,
    DateOrTime,
    DayPart,
    Edge,
    Length,
    Mark,
    NearDay,
    Offset,
    Part,
    Period,
    Unclear,
    Weekday,
    Zone,
)
from reach_schedules.phrases.scanning import Token, scan

MAX_SENTENCE = 5000
"""Characters searched; the rest of a longer text is not."""
Kind = Literal["day", "time", "length", "shift"]

_KINDS: dict[object, Kind] = {
    **dict.fromkeys((Date, Weekday, NearDay, Period, Edge, DateOrTime, Mark.SAME_DAY), "day"),
    **dict.fromkeys((ClockTime, DayPart, Unclear, Mark.NOW, Mark.SAME_TIME, Mark.ALL_DAY), "time"),
    Length: "length",
}
_SPANS = {Mark.TO, Mark.THROUGH, Mark.UNTIL}
_CUES = {Mark.AT, Mark.FROM, Mark.BETWEEN, Mark.AFTER, Mark.BEFORE, Mark.TO, Mark.UNTIL}
_OPENERS = {Mark.FROM, Mark.BETWEEN, Mark.AFTER, Mark.BEFORE, Mark.UNTIL}


@dataclass(frozen=True)
class Phrase:
    text: str
    start: int
    end: int
    kinds: frozenset[Kind]
    """What it gives. A "shift" counts from an event, as "an hour later" does."""


def find_phrases(text: str) -> list[Phrase]:
    """Each run of words about time, in order, with `text[start:end]` as its text. Never raises.

    A phrase is not yet resolved, so it may still be open. "friday to monday" is one phrase, and "friday and monday"
    are two. A bare number, "sat" or "may" counts only beside a word such as "at" or another piece of a time.
    """
    tokens = list(scan(text[:MAX_SENTENCE]))
    phrases = []
    for known, run in groupby(_supported(text, tokens), key=lambda token: bool(token.parts)):
        for group in _groups(text, list(run)) if known else ():
            if kinds := frozenset(kind for token in group for part in token.parts if (kind := _kind(part))):
                trimmed = _trimmed(text, group)
                start, end = trimmed[0].start, trimmed[-1].end
                end -= text[end - 1] == "." and text[start:end].count(".") == 1 and text[end - 2].isalpha()
                phrases.append(Phrase(text[start:end], start, end, kinds))
    return phrases


def _kind(part: Part) -> Kind | None:
    if isinstance(part, Offset):
        return "shift" if part.origin == "event" else "time" if part.amount.minutes else "day"
    return _KINDS.get(part if isinstance(part, Mark) else type(part))


def _mark(token: Token | None) -> Mark | None:
    """The mark of a token that only joins others."""
    part = token.parts[0] if token and len(token.parts) == 1 else None
    return part if isinstance(part, Mark) and not _kind(part) else None


def _supported(text: str, tokens: list[Token]) -> Iterator[Token]:
    """The tokens, with each weak one that nothing supports turned into an ordinary word."""
    padded = [None, None, *tokens, None, None]
    for index, token in enumerate(tokens):
        before, after = padded[index : index + 2][::-1], padded[index + 3 : index + 5]
        yield token if not token.weak or _holds(text, token, before, after) else Token(token.start, token.end, ())


def _holds(text: str, token: Token, before: list[Token | None], after: list[Token | None]) -> bool:
    part, cue = token.parts[0], _mark(before[0])
    beside = [each for each in (before[0], after[0]) if each and each.parts and not _mark(each)]
    firm = any(not each.weak for each in beside)
    spanned = [pair[1] for pair in (before, after) if _mark(pair[0]) in _SPANS and pair[1] and pair[1].parts]
    in_span = any(type(each.parts[0]) is type(part) for each in spanned)
    if isinstance(part, Zone):
        return bool(beside) or "time" in text[token.start : token.end].lower()
    if isinstance(part, Edge | Period):
        return any(isinstance(each.parts[0], Edge | Period | Date | NearDay) for each in beside)
    if part is Mark.NOW:
        return cue in _CUES or _mark(after[0]) in _SPANS
    if isinstance(part, Weekday | Date | DayPart | Mark):
        if text[token.start : token.end].lower() in ("am", "may") and not (before[0] and before[0] in beside):
            return cue is Mark.FILLER and bool(before[1] and before[1].parts and not _mark(before[1]))
        reaches = _mark(after[0]) is Mark.AT and bool(after[1] and after[1].parts)
        return firm or in_span or reaches or cue in {*_CUES, Mark.ON} or (isinstance(part, Weekday) and bool(beside))
    if isinstance(part, Unclear):
        return False
    after_day = before[0] in beside and before[0] is not None and _kind(before[0].parts[-1]) in ("day", "time")
    ends_there = not after[0] or bool(after[0].parts)
    if text[token.start].isalpha():
        return cue is Mark.AT or (cue in _CUES and ends_there)
    between = cue is Mark.AND and bool(before[1] and before[1].parts and isinstance(before[1].parts[0], ClockTime))
    dated = isinstance(part, DateOrTime) and cue is Mark.ON
    return (
        cue in _CUES
        or in_span
        or between
        or dated
        or after_day
        or any(each.parts[0] in DayPart.__members__.values() for each in beside)
    )


def _groups(text: str, run: list[Token]) -> Iterator[list[Token]]:
    """Cut a run where a sentence ends, at "and" outside "between", and before a second day or time."""
    group: list[Token] = []
    seen: set[type] = set()
    for token in run:
        mark, types = _mark(token), {type(part) for part in token.parts if not isinstance(part, Mark)}
        between = any(_mark(each) is Mark.BETWEEN for each in group)
        if (mark is Mark.AND and not between) or text[token.start : token.end] in ".;!?。；！？":
            yield group
            group, seen = [], set()
            continue
        if types & seen or (types & {NearDay} and Weekday in seen and not between and _mark(group[-1])):
            yield group
            group, seen = [], set()
        group.append(token)
        seen = set() if mark in {*_SPANS, Mark.AND, Mark.BEFORE} else seen | types
    yield group


def _trimmed(text: str, group: list[Token]) -> list[Token]:
    """Without the joining words at either end, but with those that bound it: "by friday", "10 onwards"."""
    content = [index for index, token in enumerate(group) if not _mark(token)]
    first, last = content[0], content[-1]
    if first and _mark(group[first - 1]) in _OPENERS:
        first -= 1
    if last + 1 < len(group) and _mark(closer := group[last + 1]) in _OPENERS:
        word = text[closer.start : closer.end].lower()
        last += word.startswith("onward") or not word.isascii()
    return group[first : last + 1]
