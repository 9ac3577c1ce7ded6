"""The dialog that shows one event and what to know before it."""

from functools import partial

from reach_daemon.errors import ReachError
from reach_daemon.wire.days import Event
from reach_daemon.wire.meetings import Preparation
from reach_daemon.wording.text import day_of
from reach_tui.daemon_connection import run_in_thread
from reach_tui.notes.passage import file_dialog
from reach_tui.themes import MUTED, WARNING
from reach_tui.today.event_details import Cited, detail_lines, preparation_lines
from reach_tui.today.meeting_actions import MeetingActions
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.lines import BLANK, Line, heading, paragraph

SHORT_DESCRIPTION_ROWS = 6


class EventDialog(TextDialog, MeetingActions):
    """The details show at once, and the preparation follows when the daemon has gathered it."""

    def __init__(self, event: Event) -> None:
        super().__init__("Event", self._lines)
        self._event = event
        self._preparation: Preparation | tuple[str, str] = ("Looking through your notes…", MUTED)

    @property
    def event(self) -> Event:
        return self._event

    def on_mount(self) -> None:
        if self._event.description:
            self.reach.run_in_background(self._read_description())
        if not self._event.block:
            self.reach.run_in_background(self._prepare())

    async def _read_description(self) -> None:
        """An agenda holds only the beginning of a description, unless details are asked for."""
        agenda = await run_in_thread(partial(self.connection.client.agenda, day_of(self._event.start), details=True))
        self._event = next((each for each in agenda.events if each.id == self._event.id), self._event)
        if self.is_attached:
            self.pane.redraw()

    async def _prepare(self) -> None:
        try:
            found = await run_in_thread(self.connection.client.prepare_meeting, self._event.id)
            nothing = found.empty and not found.own_note and not found.problems
            self._preparation = ("Nothing in your notes goes with this event.", MUTED) if nothing else found
        except ReachError as error:
            self._preparation = (f"There is no preparation: {error}", WARNING)
        if self.is_attached:
            self.pane.redraw()
            self.pane.cursor = next(iter(self.pane.selectables), None)

    def _lines(self, width: int) -> list[Line]:
        """A long description comes last, so that it does not push the preparation out of view."""
        description = [BLANK, *paragraph(width, self._event.description)] if self._event.description else []
        if isinstance(self._preparation, Preparation):
            prepared = preparation_lines(self._preparation, width)
        else:
            prepared = [] if self._event.block else [BLANK, *paragraph(width, self._preparation)]
        if len(description) > SHORT_DESCRIPTION_ROWS:
            return [*detail_lines(self._event, width), *prepared, BLANK, heading("Description"), *description[1:]]
        return detail_lines(self._event, width) + description + prepared

    def can(self, action: str) -> bool:
        return self.pane.selected is not None if action == "open" else self.can_attend(action)

    def before_action(self) -> None:
        self.close()

    def do_open(self) -> None:
        cited = self.pane.selected
        assert isinstance(cited, Cited)
        self.reach.open_when_ready(file_dialog(cited.name, cited.file, cited.line))

    on_scroll_pane_opened = do_open
