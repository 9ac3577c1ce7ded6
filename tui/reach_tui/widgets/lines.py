"""What a sheet shows: lines of cells. Text becomes `Content` only here, cleaned and never read as markup."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual.content import Content

from reach_daemon.wire.base import Problem
from reach_tui.text import one_line, plain
from reach_tui.themes import HEADING, MUTED, WARNING

Part = str | tuple[str, str] | Content
"""Text, or text and its style."""


class Pick(NamedTuple):
    """Something that the cursor can rest on. The key finds it again after a redraw."""

    key: str
    value: object


class Cell(NamedTuple):
    text: Content | Callable[[], Content]
    """A function is called only if the cell comes into view."""
    pick: Pick | None = None
    width: int | None = None
    """None takes the rest of the line."""
    style: str = ""
    edge: Part = " "
    """The first column, where the cursor shows."""


Line = list[Cell]
BLANK: Line = []


def words(*parts: Part, clean: Callable[[str], str] = one_line) -> Content:
    return Content.assemble(
        *(
            part if isinstance(part, Content) else clean(part) if isinstance(part, str) else (clean(part[0]), part[1])
            for part in parts
        )
    )


def line(*parts: Part, pick: Pick | None = None) -> Line:
    """One line, cut to fit."""
    return [Cell(words(*parts), pick)]


def paragraph(width: int, *parts: Part, lead: Part = "", repeat: bool = False, pick: Pick | None = None) -> list[Line]:
    """The whole text, wrapped. `lead` starts the first line, or with `repeat` each one."""
    first = words(lead)
    rest = first if repeat else Content(" " * first.cell_length)
    rows = words(*parts, clean=plain).wrap(max(width - 2 - first.cell_length, 2))
    return [[Cell((rest if index else first) + row, pick)] for index, row in enumerate(rows)]


def heading(title: str, note: str = "") -> Line:
    return line((title, HEADING), (f"  {note}", MUTED))


def problem_lines(width: int, problems: Iterable[Problem]) -> list[Line]:
    texts = (f"{problem.source}: {problem.message}" for problem in problems)
    return [row for text in texts for row in paragraph(width, (text, WARNING), lead=("! ", WARNING))]


def advice(width: int, title: str, *sentences: str) -> list[Line]:
    """What an empty view says."""
    rows = [row for text in sentences for row in (BLANK, *paragraph(min(width, 72), (text, MUTED)))]
    return [*paragraph(width, (title, "bold")), *rows]
