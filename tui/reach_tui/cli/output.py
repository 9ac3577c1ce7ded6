"""Prints lines and tables for the commands. Control characters are made visible, and no text is read as markup."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reach_daemon.wire.base import Problem
from reach_daemon.wording.text import one_line, sanitize

Cell = str | Text
GAP = 2
WIDEST_COLUMN = 36  # one long value must not push every row's last column off the screen
NARROWEST_WRAP = 24


@cache
def console(*, errors: bool = False) -> Console:
    """Return the Rich console for standard output or, with `errors`, for standard error."""
    return Console(stderr=errors, markup=False, emoji=False, highlight=False, soft_wrap=True)


def on_terminal() -> bool:
    """Whether both standard input and standard output are a terminal."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def styled(text: str, style: str = "") -> Text:
    """Make one line of styled text, with control characters made visible, for a table cell or part of a line."""
    return Text(one_line(text), style)


def echo(text: Cell = "", style: str = "", *, end: str = "\n") -> None:
    """Print text to standard output, with the control characters of a plain string made visible."""
    console().print(Text(sanitize(text), style) if isinstance(text, str) else text, end=end)


def warn(text: str, style: str = "red") -> None:
    """Print a message to standard error."""
    console(errors=True).print(Text(sanitize(text), style))


def hint(text: str) -> None:
    """Print advice on what to do next. It goes to standard error, so that a pipe gets only the result."""
    warn(text, "dim")


def print_problems(found: Iterable[Problem]) -> None:
    """Print a warning for each problem with a source."""
    for problem in found:
        warn(f"Warning: {one_line(problem.source)}: {one_line(problem.message)}", "yellow")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str = "") -> None:
    """Print rows in aligned columns, or the text `empty` if there are none.

    Put the longest text last: on a terminal it wraps, and in a pipe each row stays on one line.
    """
    lines = [[styled(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if not lines:
        echo(empty)
        return
    if headings:
        lines.insert(0, [styled(heading, "bold") for heading in headings])
    columns = list(zip(*lines, strict=True))[:-1]
    widths = [min(max(cell_len(cell.plain) for cell in column), WIDEST_COLUMN) for column in columns]
    screen_width = console().width if console().is_terminal else None
    echo(Text("\n").join(_row(line, widths, screen_width) for line in lines))


def _row(cells: list[Text], widths: list[int], screen_width: int | None) -> Text:
    row = Text()
    for cell, width in zip(cells, widths, strict=False):
        if cell or width:
            row.append(cell).append(" " * (max(width - cell.cell_len, 0) + GAP))
    indent, last = row.cell_len, cells[-1]
    if screen_width and last.cell_len > (room := screen_width - indent) >= NARROWEST_WRAP:
        last = Text("\n" + " " * indent).join(last.wrap(console(), room, overflow="fold"))
    row.append(last).rstrip()
    return row
