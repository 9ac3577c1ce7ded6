"""Lines and tables for people. Every string is shown as harmless text, and none is read as markup."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reach_daemon.wire.base import Problem
from reach_tui.text import one_line, plain

Cell = str | Text
GAP = 2
WIDEST_COLUMN = 36  # one long value must not push every row's last column off the screen
NARROWEST_WRAP = 24


@cache
def console(*, errors: bool = False) -> Console:
    return Console(stderr=errors, markup=False, emoji=False, highlight=False, soft_wrap=True)


def on_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def styled(text: str, style: str = "") -> Text:
    """A cell or a part of a line."""
    return Text(one_line(text), style)


def say(text: Cell = "", style: str = "", *, end: str = "\n") -> None:
    console().print(Text(plain(text), style) if isinstance(text, str) else text, end=end)


def warn(text: str, style: str = "red") -> None:
    console(errors=True).print(Text(plain(text), style))


def hint(text: str) -> None:
    """What to do next. It goes to standard error, so that a pipe gets only the result."""
    warn(text, "dim")


def problems(found: Iterable[Problem]) -> None:
    for problem in found:
        warn(f"Warning: {one_line(problem.source)}: {one_line(problem.message)}", "yellow")


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str = "") -> None:
    """Aligned columns. Put the longest text last: on a terminal it wraps, and in a pipe a row is one line."""
    lines = [[styled(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if not lines:
        say(empty)
        return
    if headings:
        lines.insert(0, [styled(heading, "bold") for heading in headings])
    columns = list(zip(*lines, strict=True))[:-1]
    widths = [min(max(cell_len(cell.plain) for cell in column), WIDEST_COLUMN) for column in columns]
    say(Text("\n").join(_row(line, widths) for line in lines))


def _row(cells: list[Text], widths: list[int]) -> Text:
    row = Text()
    for cell, width in zip(cells, widths, strict=False):
        if cell or width:
            row.append(cell).append(" " * (max(width - cell.cell_len, 0) + GAP))
    indent, last = row.cell_len, cells[-1]
    room = console().width - indent
    if console().is_terminal and last.cell_len > room >= NARROWEST_WRAP:
        last = Text("\n" + " " * indent).join(last.wrap(console(), room, overflow="fold"))
    row.append(last).rstrip()
    return row
