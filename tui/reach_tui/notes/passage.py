"""Shows a note's text with line numbers, scrolled to a given line."""

import codecs
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path

from textual.content import Content

from reach_daemon.errors import NotFound
from reach_daemon.wire.days import Note
from reach_tui.daemon_connection import DaemonConnection, run_in_thread
from reach_tui.notes.editor import edit_file
from reach_tui.themes import FAINT, HEADING, KEY
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.lines import Line, paragraph, styled_text

LINES_BEFORE = 20
LINES_SHOWN = 150
MATCH = "bold underline $accent"


async def read_around(connection: DaemonConnection, path: str, line: int) -> Note:
    """Fetch the part of a note that holds a line, starting a little before it."""
    note = await run_in_thread(connection.client.note, path, max(line - LINES_BEFORE, 1))
    if note.next_line is not None and note.next_line <= line:  # the lines before it filled the page
        return await run_in_thread(connection.client.note, path, line)
    return note


def note_lines(note: Note, passage: int, terms: Collection[str], width: int) -> tuple[list[Line], int]:
    """Render a note with the line `passage` marked and `terms` highlighted.

    Return the rows and the row to scroll to.
    """
    texts = note.text.split("\n")
    lines: list[Line] = []
    top = 0
    for number, text in enumerate(texts[:LINES_SHOWN], note.line):
        top = max(len(lines) - 2, 0) if number == passage else top
        lead = (f"{number:>3}▸", KEY) if number == passage else (f"{number:>3} ", FAINT)
        styled = styled_text((text, HEADING if re.match(r"#+ ", text) else ""))
        lines += paragraph(width, highlighted(styled, terms), lead=styled_text(lead, " "))
    if note.next_line or texts[LINES_SHOWN:]:
        lines += paragraph(width, ("The note goes on. Open it in your editor for the rest.", FAINT), lead="   … ")
    return lines, top


def highlighted(text: Content, terms: Collection[str]) -> Content:
    edge = r"(?:\b|(?-i:(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])))"  # of a word, which may be within camel case
    patterns = (f"{edge}{re.escape(term)}{edge}" if term.isascii() else re.escape(term) for term in terms if term)
    return text.highlight_regex(re.compile("|".join(patterns), re.IGNORECASE), style=MATCH) if terms else text


class PassageDialog(TextDialog):
    """A dialog that shows a note at a line, and can open it in the editor."""

    def __init__(self, note: Note, line: int) -> None:
        super().__init__(f"{note.path}:{line}", self._lines)
        self._note = note
        self._line = line

    def _lines(self, width: int) -> list[Line]:
        lines, self.pane.anchor_row = note_lines(self._note, self._line, (), width)
        return lines

    def do_editor(self) -> None:
        self.close()
        self.reach.call_later(partial(edit_file, self.reach, self._note.file, self._line))


async def passage_dialog(connection: DaemonConnection, path: str, line: int) -> PassageDialog:
    """Fetch a note, and return the dialog that shows it at a line."""
    return PassageDialog(await read_around(connection, path, line), line)


async def file_dialog(name: str, file: str, line: int) -> PassageDialog:
    """Return the dialog that shows a text file at a line. It need not be a note, so it is read as an editor would."""
    try:
        content = await run_in_thread(Path(file).read_bytes)
    except OSError as error:
        raise NotFound(f"{name} cannot be read: {error.strerror}.") from None
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    lines, first = re.split(r"\r\n?|\n", content.decode(encoding, "replace").rstrip()), max(line - LINES_BEFORE, 1)
    return PassageDialog(Note(path=name, file=file, title=name, text="\n".join(lines[first - 1 :]), line=first), line)
