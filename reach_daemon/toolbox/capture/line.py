"""A typed line, from which the time, the marks and the place are taken out until its title is left."""

import re
import unicodedata

Span = tuple[int, int]

_QUOTED = re.compile(r"\"[^\"]+\"|“[^”]+”|„[^“]+“|「[^」]+」|『[^』]+』|《[^》]+》|(?<!\w)['‘].+?['’](?!\w)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060"))
_SEPARATORS = " ,;:，、；：–—"
_TAKEN = "\0"
_HIDDEN = "q"
"""Stands for each character that can only be title. A run of them is one word, which means nothing."""


class Line:
    """`text` is the line as it was typed. `plain` has the same offsets, and is what patterns are matched against.

    In `plain`, full-width forms are ASCII, what was taken is blank, and what is hidden or quoted is a nonsense word.
    """

    def __init__(self, typed: str) -> None:
        self.text = " ".join(typed.translate(_INVISIBLE).replace(_TAKEN, " ").split())
        self.plain = "".join(map(_narrow, self.text))
        self._left = list(self.text)
        self.quoted = [found.span() for found in _QUOTED.finditer(self.plain)]
        for span in self.quoted:
            self.hide(span)

    def hide(self, span: Span) -> None:
        """Keep a span in the title, whatever it looks like."""
        self._fill(span, _HIDDEN)

    def take(self, span: Span) -> None:
        """Take a span out of the title."""
        self._fill(span, " ")
        self._left[slice(*span)] = _TAKEN * (span[1] - span[0])

    def put_back(self, span: Span) -> None:
        """Return a span that was taken to the title."""
        self._left[slice(*span)] = self.text[slice(*span)]

    def unquote(self, span: Span) -> None:
        """Leave the quotation marks of a quoted span out of the title."""
        if self.text[span[0]] != "《":  # these are part of how a book's name is written
            self._left[span[0]] = self._left[span[1] - 1] = ""

    def reworded(self, span: Span, words: str) -> str:
        """Return the typed line with other words in place of a span."""
        return f"{self.text[: span[0]]}{words}{self.text[span[1] :]}"

    def with_gaps(self) -> str:
        """Return `plain` with a line break for each character that was taken, so that no pattern runs across one."""
        return "".join("\n" if left == _TAKEN else each for left, each in zip(self._left, self.plain, strict=True))

    def left(self, span: Span | None = None) -> str:
        """Return what has not been taken of the line or a span, without the punctuation that set the rest apart."""
        text = "".join(self._left[slice(*span)] if span else self._left)
        text = re.sub(r"[(（\[{][\0 ,]*\0[\0 ,]*[)）\]}]", _TAKEN, text)
        text = re.sub(rf"(?:[{_SEPARATORS}]| -)*\0[\0{_SEPARATORS}.。!！-]*$", "", text)
        text = re.sub(rf"^\0(?:[\0{_SEPARATORS}]|[-.] )*", "", text)
        text = re.sub(r"[ ,，]*\0[\0 ]*(?=[,，;；:：])", "", text)
        return " ".join(re.sub(r"(?<=[a-zA-Z])\0+(?=[a-zA-Z])", " ", text).replace(_TAKEN, "").split())

    def _fill(self, span: Span, character: str) -> None:
        self.plain = self.plain[: span[0]] + character * (span[1] - span[0]) + self.plain[span[1] :]


def _narrow(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character
