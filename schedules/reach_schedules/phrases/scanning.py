"""Cutting a text into tokens: at each place, the longest rule that matches."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from reach_schedules.phrases import amounts, chinese, english, numeric, zones
from reach_schedules.phrases.parts import Part, Rule

_WHOLE_WORD = r"(?!(?<=[a-z])[a-z]|(?<=\d)\d)"
_NEXT_WORD = re.compile(r"[a-z0-9]+(?:[:.'_][a-z0-9]+)*|\S")


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    parts: tuple[Part, ...]
    """Empty for a word that says nothing about time."""
    weak: bool = False


def scan(text: str) -> Iterator[Token]:
    plain = "".join(map(_plain, text)).translate(chinese.SIMPLIFIED)
    position = 0
    while word := _NEXT_WORD.search(plain, position):
        token = max(_tokens_at(plain, word.start()), key=lambda each: (each.end, not each.weak), default=None)
        token = token or Token(word.start(), word.end(), ())
        yield token
        position = token.end


def _plain(character: str) -> str:
    """One character for one, so that spans hold: lower case, with full-width forms and odd spaces made ordinary."""
    if character.isspace() or unicodedata.category(character) == "Cf":
        return " "
    plain = unicodedata.normalize("NFKC", character).lower().replace("’", "'").replace("−", "-")
    if len(plain) != 1:
        return "\ufffd"
    return str(unicodedata.decimal(plain, plain))


def _tokens_at(text: str, position: int) -> Iterator[Token]:
    for pattern, rule in _rules():
        if (found := pattern.match(text, position)) and (parts := rule.read(found)):
            yield Token(position, found.end(), tuple(parts), rule.weak)


@cache
def _rules() -> list[tuple[re.Pattern[str], Rule]]:
    """Of two matches of one length the earlier wins, so "15h" is a time before it is a length."""
    rules = [*english.RULES, *amounts.RULES, *chinese.RULES, *numeric.RULES, *zones.RULES]
    spaced = (rule.pattern.replace(" ?", r"\s*").replace(" ", r"\s+") for rule in rules)
    return [(re.compile(f"(?:{each}){_WHOLE_WORD}", re.ASCII), rule) for each, rule in zip(spaced, rules, strict=True)]
