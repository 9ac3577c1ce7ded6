"""How much of one text another holds."""

import re
from difflib import get_close_matches

from reach_connectors.notes.words import key_terms

HAN = re.compile(r"[\u3400-\u9fff]")
# Words that point or ask, and so name nothing. The search's own stop words are left out as well.
EMPTY = re.compile(
    r"\b(?:again|ok|okay|please|pls|one|ones|thing|just|actually|much|many|long|got|get|whos|wheres|whens|im|ive|ll|ve"
    r"|he|she|him|her|his|us|not|no|tell|show|up|out|off|some|all|also|instead|called|say|said|user)\b"
    r"|什么|怎么|多少|多久|几点|哪[里儿个些]?|请问|一下|这个|那个|[我你它的了吗呢吧是有在要把和谁]",
    re.IGNORECASE,
)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def terms(text: str) -> set[str]:
    """Stems of the words that name something. Chinese gives its characters."""
    return {term for term in key_terms(EMPTY.sub(" ", text)) if len(term) == 1 or not HAN.match(term)}


def shared(part: str, whole: str) -> set[str]:
    """The part's terms that the whole has too, allowing for a slip of the keys."""
    held = terms(whole)
    return {term for term in terms(part) if term in held or (_word(term) and get_close_matches(term, held, 1, 0.85))}


def cover(part: str, whole: str) -> float:
    """From 0 to 1; 0 for a part that names nothing."""
    return len(shared(part, whole)) / (len(terms(part)) or 1)


def numbers(text: str) -> set[str]:
    return {re.sub(r"[.,]0+$|[.,]", "", found).lstrip("0") for found in NUMBER.findall(text)} - {""}


def _word(term: str) -> bool:
    return len(term) > 4 and term.isalpha()
