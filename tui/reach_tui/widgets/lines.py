"""The lines of cells that a scroll pane shows. Text becomes `Content` only here, sanitized and never read as markup."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from textual.content import Content

from reach_daemon.wire.base import Problem
from reach_daemon.wording.text import one_line, sanitize
from reach_tui.themes import HEADING, MUTED, WARNING

TextPart = str | tuple[str, str] | Content
"""Text, or text and its style."""


class Selectable(NamedTuple):
    """An item that the cursor can select. Its key identifies it across redraws."""

    key: str
    value: object


class Cell(NamedTuple):
    """A run of styled text within a line, which may belong to a selectable item."""

    text: Content | Callable[[], Content]
    """The text, or a function that makes it and is called only when the cell comes into view."""
    selectable: Selectable | None = None
    width: int | None = None
    """The width in columns. With None, the cell takes the rest of the line."""
    style: str = ""
    edge: TextPart = " "
    """What the cell's first column shows when the cursor is not on it."""


Line = list[Cell]
BLANK: Line = []


def styled_text(*parts: TextPart, clean: Callable[[str], str] = one_line) -> Content:
    """Join strings and (text, style) pairs into Textual `Content`, passing each text through `clean`."""
    return Content.assemble(
        *(
            part if isinstance(part, Content) else clean(part) if isinstance(part, str) else (clean(part[0]), part[1])
            for part in parts
        )
    )


def line(*parts: TextPart, selectable: Selectable | None = None) -> Line:
    """Make a line of a single cell, which is truncated if it does not fit."""
    return [Cell(styled_text(*parts), selectable)]


def paragraph(
    width: int, *parts: TextPart, lead: TextPart = "", repeat: bool = False, selectable: Selectable | None = None
) -> list[Line]:
    """Wrap text to a width, and return its lines. `lead` is a prefix for the first line or, with `repeat`, for each."""
    first = styled_text(lead)
    rest = first if repeat else Content(" " * first.cell_length)
    rows = styled_text(*parts, clean=sanitize).wrap(max(width - 2 - first.cell_length, 2))
    return [[Cell((rest if index else first) + row, selectable)] for index, row in enumerate(rows)]


def heading(title: str, note: str = "") -> Line:
    return line((title, HEADING), (f"  {note}", MUTED))


def problem_lines(width: int, problems: Sequence[Problem], most: int | None = None) -> list[Line]:
    """Render problems as warnings. Those after the first `most` are only counted."""
    texts = [f"{problem.source}: {problem.message}" for problem in problems[:most]]
    if more := len(problems) - len(texts):
        texts.append(f"{more} more; `reach sync` lists them")
    return [row for text in texts for row in paragraph(width, (text, WARNING), lead=("! ", WARNING))]


def fact_lines(width: int, facts: Mapping[str, str]) -> list[Line]:
    """Render names and their values in two columns, leaving out the empty ones."""
    given = ((f"{name:10}", text) for name, text in facts.items() if text)
    return [row for name, text in given for row in paragraph(width, text, lead=(name, MUTED))]


def empty_state(width: int, title: str, *sentences: str) -> list[Line]:
    """Render the title and the explanatory sentences that an empty view shows."""
    rows = [row for text in sentences for row in (BLANK, *paragraph(min(width, 72), (text, MUTED)))]
    return [*paragraph(width, (title, "bold")), *rows]
