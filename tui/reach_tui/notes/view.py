"""The Notes view: searches as the person types, and shows the selected hit's note beside the list."""

import asyncio

from textual.app import ComposeResult
from textual.containers import Horizontal

from reach_daemon.errors import ReachError
from reach_daemon.wire.days import Hit, Hits, Note
from reach_daemon.wording.text import sanitize
from reach_tui.daemon_connection import run_in_thread
from reach_tui.notes.editor import edit_file
from reach_tui.notes.passage import highlighted, note_lines, read_around
from reach_tui.themes import MUTED
from reach_tui.widgets.lines import BLANK, Line, Selectable, empty_state, line, paragraph, problem_lines, styled_text
from reach_tui.widgets.scroll_pane import ScrollPane
from reach_tui.widgets.search_field import SearchField
from reach_tui.widgets.view import View

PAUSE_SECONDS = 0.08
"""The wait before a search. Each search leaves an audit row, so keys that come together make only one."""
MOST_HITS = 30
SNIPPET_LINES = 3
LEAD_IN = 12


class NotesView(View):
    DEFAULT_CSS = """
    NotesView { layout: vertical; }
    #preview { width: 1.5fr; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._found: tuple[str, Hits] = ("", Hits())
        self._note: tuple[Hit, Note | str] | None = None
        """A hit with its note, or with why that could not be read."""
        self._query = SearchField("Search your notes…")
        self._hits = ScrollPane(self._draw_hits, id="hits", steady=True)
        self._preview = ScrollPane(self._draw_preview, id="preview")

    def compose(self) -> ComposeResult:
        yield self._query
        with Horizontal():
            yield from (self._hits, self._preview)

    def handle_updates(self, kinds: set[str]) -> None:
        if kinds & {"reset", "days"}:
            self.load(self._search)

    def on_input_changed(self) -> None:
        self.load(self._search)

    def on_scroll_pane_moved(self) -> None:
        self.load(self._read_note)

    async def _search(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        query, before = self._query.value.strip(), self._found[0]
        self._found = query, await run_in_thread(self.connection.client.search, query, MOST_HITS) if query else Hits()
        if self._found[1].notice:
            self.reach.show_notice(self._found[1].notice)
        count = len(self._found[1].hits)
        title = f"{count}+ found" if count == MOST_HITS else f"{count} found"
        self._hits.border_title = title if query else ""
        self._hits.redraw()
        if query != before or self._hits.selected is None:
            self._hits.select(next(iter(self._hits.selectables), None))
        self.load(self._read_note)

    async def _read_note(self) -> None:
        hit = self._hits.selected
        if not isinstance(hit, Hit):
            self._note = None
        else:
            try:
                self._note = hit, await read_around(self.connection, hit.file or hit.path, hit.line)
            except ReachError as error:
                self._note = hit, str(error)
        self._preview.border_title = styled_text(f"{hit.path}:{hit.line}") if isinstance(hit, Hit) else ""
        self._preview.redraw()

    def _draw_hits(self, width: int) -> list[Line]:
        query, found = self._found
        lines = problem_lines(width, found.problems[:2])
        if not query:
            return empty_state(width, "Type to search.", "Use a few words, in English or Chinese.")
        if not found.hits:
            folder = "Notes come from the folders under [[notes]] in reach.toml."
            return lines + empty_state(width, found.say_none(), "Try fewer or other words.", folder)
        for hit in found.hits:
            selectable = Selectable(hit.file or hit.path, hit)
            snippet = styled_text((_from_first_match(hit), MUTED), clean=sanitize)
            lines.append(line((hit.title, "bold"), selectable=selectable))
            lines += [
                *paragraph(width, highlighted(snippet, _terms(hit)), selectable=selectable)[:SNIPPET_LINES],
                BLANK,
            ]
        return lines

    def _draw_preview(self, width: int) -> list[Line]:
        if self._note is None:
            return []
        hit, note = self._note
        if isinstance(note, str):
            return paragraph(width, note)
        lines, self._preview.anchor_row = note_lines(note, hit.line, _terms(hit), width)
        return lines

    def can(self, action: str) -> bool:
        typing = self.screen.focused is self._query
        return {"editor": self._hits.selected is not None, "type": not typing, "leave": typing}.get(action, True)

    def do_up(self) -> None:
        self._hits.do_up()

    def do_down(self) -> None:
        self._hits.do_down()

    def do_type(self) -> None:
        self.screen.set_focus(self._query)

    def do_leave(self) -> None:
        self.screen.set_focus(self._hits)

    def do_editor(self) -> None:
        hit = self._hits.selected
        assert isinstance(hit, Hit)
        edit_file(self.reach, hit.file, hit.line)


def _from_first_match(hit: Hit) -> str:
    """A snippet from the line of its first match, without the start of that line if the match comes late."""
    first = hit.matches[0][0] if hit.matches else 0
    line_start = hit.snippet.rfind("\n", 0, first) + 1
    return hit.snippet[line_start:] if first - line_start <= LEAD_IN else f"…{hit.snippet[first - LEAD_IN :].lstrip()}"


def _terms(hit: Hit) -> set[str]:
    return {hit.snippet[start:end] for start, end in hit.matches}
