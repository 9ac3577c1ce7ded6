"""Edits to spans of one line, and views of a line in which every character keeps its place."""

import re
from collections.abc import Iterable

HIDDEN = "\0"
"""Stands for each character of a comment, so that the rest of the line keeps its places."""

Span = tuple[int, int]
Edit = tuple[Span, str]

_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)")


def plain_spaces(line: str) -> str:
    """Return a line with its no-break and wide spaces as ordinary ones."""
    return line if line.isascii() else _ODD_SPACE.sub(" ", line)


def searchable(line: str, *, code: bool = True) -> str:
    """Return a line in which to look for fields: with ASCII for full-width characters, and its `code` hidden."""
    if not line.isascii():
        line = _FULL_WIDTH.sub(lambda found: chr(ord(found[0]) - 0xFEE0), plain_spaces(line))
    return _CODE_SPAN.sub(lambda found: HIDDEN * len(found[0]), line) if code and "`" in line else line


def removal(line: str, span: Span, first: int = 0) -> Edit:
    """Remove a span with the space before it, unless what follows needs that space. `first` is the title's start."""
    start, end = span
    following = line[end : end + 1]
    if following.strip() and (following.isalnum() or not line[first:start].strip()):
        return span, ""
    return (len(line[:start].rstrip()), end), ""


def edited(line: str, edits: Iterable[Edit]) -> str:
    """Apply edits whose spans do not overlap."""
    for (start, end), text in sorted(edits, reverse=True):
        line = line[:start] + text + line[end:]
    return line
