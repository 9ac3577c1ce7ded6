"""Splits text into index terms for every engine: stemmed words, and Chinese as single characters and pairs."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

LONGEST_WORD = 64
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
ACCENTS = "\u0300-\u036f"
WORD = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+(?:[{ACCENTS}]+[^\W_{UNSPACED}]*)*")
HUMP = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
"""Where a further word begins in `refreshWidgets` or `HTTPServer`."""
# Unicode does not decompose these letters into a plain one and an accent.
PLAIN_LETTERS = str.maketrans(dict(zip("łøđðħŧı", "loddhti", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any are as at be been but by can could did do does for from had has have how i if in into
        is it its me my of on or our s should so t than that the their them then there these they this those to was we
        were what whats when where which who why will with would you your""",
    )
)


@lru_cache(maxsize=20_000)
def stem_word(word: str) -> str:
    """Turn a word into its index term by removing case and accents and stemming it."""
    from whoosh.lang.porter import stem

    if not word.isascii():
        word = re.sub(f"[{ACCENTS}]|\\s", "", unicodedata.normalize("NFKD", word)).casefold().translate(PLAIN_LETTERS)
    word = word.casefold()[:LONGEST_WORD]
    return str(stem(word)) or word


def term_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each index term of a text with its start and end offsets.

    A pair of Chinese characters comes between its two characters, so that a phrase is an unbroken run of terms.
    """
    return _spans(text, WORD.finditer(text))


def find_term_spans(text: str, wanted: Collection[str]) -> list[tuple[str, int, int]]:
    """Return each occurrence of the wanted terms in a text, with its start and end offsets.

    Stemming changes only a word's end, so most words are ruled out by their start.
    """
    starts = tuple({each[: max(len(each) - 2, 1)] for each in wanted})
    likely = (found for found in WORD.finditer(text) if found[0].lower().startswith(starts) or not found[0].isascii())
    whole = [span for span in _spans(text, likely) if span[0] in wanted]
    parts = [span for span in _part_spans(text) if span[0] in wanted]
    return sorted(whole + parts, key=lambda span: span[1:]) if parts else whole


def part_terms(text: str) -> list[str]:
    """Return the index terms of the words within a text's names in camel case. A query is not split in this way."""
    return [found for found, _, _ in _part_spans(text)]


def _part_spans(text: str) -> Iterator[tuple[str, int, int]]:
    for word in WORD.finditer(text) if HUMP.search(text) else ():
        if not word[0][1:].islower() and len(word[0]) <= LONGEST_WORD and len(parts := HUMP.split(word[0])) > 1:
            for part, end in zip(parts, accumulate(map(len, parts)), strict=True):
                if len(part) > 1:
                    yield stem_word(part), word.start() + end - len(part), word.start() + end


def _spans(text: str, words: Iterable[re.Match[str]]) -> Iterator[tuple[str, int, int]]:
    for found in words:
        if not found[1]:
            yield stem_word(found[0]), found.start(), found.end()
            continue
        for at in range(found.start(), found.end()):
            yield text[at], at, at + 1
            if at + 1 < found.end():
                yield text[at : at + 2], at, at + 2


def terms(text: str) -> list[str]:
    """Return the index terms of a text, in order."""
    return [found for found, _, _ in term_spans(text)]


def key_terms(text: str) -> list[str]:
    """Return the distinct index terms of a text, without stop words."""
    return list(
        dict.fromkeys(found for found, start, end in term_spans(text) if text[start:end].lower() not in STOP_WORDS)
    )
