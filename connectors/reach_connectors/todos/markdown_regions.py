"""Hides the parts of a Markdown note in which a checkbox is not a todo: front matter, code and comments."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from reach_connectors.todos.line_edits import HIDDEN

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CODE_SPAN_OR_COMMENT = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\1(?!`)|<!--|%%")
_MAY_BE_CODE = re.compile(r"```|~~~|    |\t")
_CLOSERS = {"<!--": "-->", "%%": "%%"}


def prose_lines(lines: list[str]) -> list[str]:
    """The lines, with front matter and code blocks emptied and each character of a comment replaced by `HIDDEN`."""
    start = _body_start(lines)
    lines = [""] * start + lines[start:]
    for first, end in _code_blocks("\n".join(lines)):
        lines[first:end] = [""] * len(lines[first:end])
    return _without_comments("\n".join(lines)).split("\n")


def _body_start(lines: list[str]) -> int:
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((number + 1 for number, line in enumerate(lines) if number and line.rstrip() in ("---", "...")), 0)


@cache
def _blocks() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).disable(["inline", "text_join"])
    parser.parse("-")  # its rules are compiled on first use, which threads must not share
    return parser


@lru_cache(maxsize=2)  # a change to several todos reads their note once for each
def _code_blocks(text: str) -> list[list[int]]:
    tokens = _blocks().parse(text) if _MAY_BE_CODE.search(text) else []
    return [token.map for token in tokens if token.type in ("fence", "code_block") and token.map]


def _without_comments(text: str) -> str:
    """Replace each comment's characters with `HIDDEN`.

    A comment that is never closed runs to the end if it starts a line, and is plain text otherwise.
    """
    parts, copied, at = [], 0, 0
    last = {opener: text.rfind(closer) for opener, closer in _CLOSERS.items()}
    while found := _CODE_SPAN_OR_COMMENT.search(text, at):
        opener, start, at = found[0], found.start(), found.end()
        if opener not in _CLOSERS:
            continue
        if last[opener] >= at:
            at = text.index(_CLOSERS[opener], at) + len(_CLOSERS[opener])
        elif start == 0 or text[start - 1] == "\n":
            at = len(text)
        else:
            continue
        parts += [text[copied:start], re.sub(r"[^\n]", HIDDEN, text[start:at])]
        copied = at
    return "".join(parts) + text[copied:]
