"""The words of a line as the phrase tokenizer splits them, each with its neighbours."""

from dataclasses import dataclass, field
from itertools import pairwise

from reach_daemon.toolbox.capture.line import Span
from reach_daemon.toolbox.languages import vocabulary
from reach_schedules.phrases import AmbiguousPhraseError
from reach_schedules.phrases.parts import (
    DAY_NAMING,
    RANGE_KEYWORDS,
    Ambiguity,
    ClockTime,
    DateOrTime,
    Keyword,
    Part,
    YearOrTime,
)
from reach_schedules.phrases.tokenizer import tokenize

CLOCKS = (ClockTime, DateOrTime, YearOrTime, Ambiguity)
_MEANINGFUL = {Keyword.NOW, Keyword.SAME_TIME, Keyword.SAME_DAY, Keyword.ALL_DAY, Keyword.REPEATS}


class TimeOrTitle(AmbiguousPhraseError):
    """Words may be a time or part of the title. `as_time` is a wording of them that can only be a time."""

    def __init__(self, words: str, span: Span, as_time: str) -> None:
        super().__init__(f'Is "{words}" the time, or part of the title?')
        self.span, self.as_time = span, as_time


@dataclass(eq=False)
class Word:
    """One token. Beyond either end of the line there are empty words."""

    start: int
    end: int
    text: str = ""
    parts: tuple[Part, ...] = ()
    weak: bool = False
    is_time: bool = False
    """Whether it has been found to be part of the line's time."""
    _before: "Word | None" = field(default=None, repr=False)
    _after: "Word | None" = field(default=None, repr=False)

    @property
    def before(self) -> "Word":
        return self._before or Word(self.start, self.start)

    @property
    def after(self) -> "Word":
        return self._after or Word(self.end, self.end)

    def has(self, *types: type) -> bool:
        return any(isinstance(part, types) for part in self.parts)

    def means(self, *keywords: Keyword) -> bool:
        return any(part in keywords for part in self.parts)

    @property
    def joins(self) -> bool:
        """Whether it only joins other words, as "at" and a comma do."""
        return bool(self.parts) and all(isinstance(part, Keyword) and part not in _MEANINGFUL for part in self.parts)

    @property
    def joins_range(self) -> bool:
        return self.joins and self.means(*RANGE_KEYWORDS)

    @property
    def is_day(self) -> bool:
        return self.has(*DAY_NAMING)

    @property
    def is_number(self) -> bool:
        """Whether it is a bare number, which may or may not be an hour."""
        return self.weak and self.has(*CLOCKS)

    @property
    def is_noun(self) -> bool:
        """Whether it is an ordinary English word, which the word before it may describe or count."""
        ordinary = not self.parts and self.text.isascii() and self.text[:1].isalnum()
        return ordinary and not vocabulary.LINKING.fullmatch(self.text)

    @property
    def is_first(self) -> bool:
        """Whether no word of the title comes before it."""
        word = self.before
        while word.joins or word.is_time:
            word = word.before
        return not word.text

    def neighbour(self, *, ahead: bool) -> "Word":
        """Return the nearest word on one side, past any comma, "at", "on" or "from"."""
        word = self.after if ahead else self.before
        while word.joins and word.means(Keyword.FILLER, Keyword.AT, Keyword.ON, Keyword.FROM):
            word = word.after if ahead else word.before
        return word

    def link(self, following: "Word") -> None:
        self._after, following._before = following, self


def split_words(text: str) -> list[Word]:
    words = [Word(each.start, each.end, text[each.start : each.end], each.parts, each.weak) for each in tokenize(text)]
    for word, following in pairwise(words):
        word.link(following)
    return words
