"""The values and patterns that a profile or a tool refuses, compiled for a search that takes linear time."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

JOINER = "\u034f"
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
"""The default-ignorable characters that are not in the category Cf."""
_LONG_RUN_OF_MARKS = re.compile(r"[^\w\x00-\x7f]{30}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")

Search = Callable[[bytes], object]


class RefusedText:
    """One list of refused values and patterns. Making it raises `ValueError` for an entry that cannot be used."""

    def __init__(self, values: Sequence[str], patterns: Sequence[str]) -> None:
        self._values = {_spaced(fold(value)): value for value in values}
        if "" in self._values:
            raise ValueError("refused_values has an empty value, which would refuse every call")
        self._patterns = {pattern: _compile([pattern], f"'{pattern}'") for pattern in patterns}
        self._any_pattern = _compile(patterns, "the list as a whole") if patterns else None

    def found_in(self, folded: str) -> str | None:
        """Return the first value or pattern that a folded text holds, as it was written in the settings."""
        spaced = _spaced(folded)
        for value, written in self._values.items():
            if value in spaced:
                return written
        if self._any_pattern and self._any_pattern(encoded := folded.encode()):
            return next(pattern for pattern, search in self._patterns.items() if search(encoded))
        return None

    def equal_to(self, folded: str) -> str | None:
        """Return the value that is the whole of a folded text."""
        return self._values.get(_spaced(folded))


@lru_cache(maxsize=2000)
def refused_text(values: tuple[str, ...], patterns: tuple[str, ...]) -> RefusedText:
    """Return the cached `RefusedText` of these entries."""
    return RefusedText(values, patterns)


def fold(text: str) -> str:
    """Return a text in NFKC, case-folded, and without invisible characters."""
    if text.isascii():
        return text.lower()
    # Normalising takes quadratic time in a run of combining marks, so long runs are broken up as in UAX #15.
    decomposed = _LONG_RUN_OF_MARKS.sub(rf"\g<0>{JOINER}", "".join(map(_fold_character, text)))
    return unicodedata.normalize("NFC", decomposed).replace(JOINER, "")


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) in ("Cf", "Cs"):
        return ""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()))


def _spaced(text: str) -> str:
    """Make each run of white space one space, and drop it around an equals sign."""
    return " ".join(text.split()).replace(" =", "=").replace("= ", "=")


def _compile(patterns: Sequence[str], named: str) -> Search:
    """Compile one expression that matches folded text wherever any of the patterns does.

    It is not an `re2.Set`, which reports no match when it runs out of memory.
    """
    try:
        import re2
    except ImportError:
        raise ValueError("refused_patterns needs an extra: `pip install 'reach-assistant[patterns]'`") from None

    options = re2.Options()
    options.case_sensitive, options.never_capture, options.dot_nl, options.log_errors = False, True, True, False
    composed = (unicodedata.normalize("NFC", pattern) for pattern in patterns)
    folded = [_NOT_ASCII.sub(lambda run: re2.escape(fold(run[0])), pattern) for pattern in composed]
    try:
        if len(folded) == 1:  # alone, since brackets around it would mend "a)(b"
            re2.compile(folded[0].encode(), options)
        search: Search = re2.compile("|".join(f"(?:{pattern})" for pattern in folded).encode(), options).search
    except re2.error as error:
        why = error.args[0].decode(errors="replace")
        raise ValueError(f"refused_patterns: {named} is not valid in RE2's syntax ({why})") from None
    if search(b"") and search(b"a"):
        raise ValueError(f"refused_patterns: {named} matches any text, so it would refuse every call")
    return search
