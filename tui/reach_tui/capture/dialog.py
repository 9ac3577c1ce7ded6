"""A dialog of one line, which shows how the daemon reads it while it is typed, and then proposes it."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from reach_daemon.errors import ReachError
from reach_daemon.wire.capture import Reading
from reach_daemon.wording.days import CAPTURE_EXAMPLES, CAPTURE_TITLE
from reach_tui.daemon_connection import run_in_thread
from reach_tui.inbox import decisions
from reach_tui.inbox.review_dialogs import ReviewDialog
from reach_tui.themes import GOOD, MUTED, WARNING
from reach_tui.widgets.dialogs import Dialog
from reach_tui.widgets.lines import styled_text


class CaptureDialog(Dialog):
    """When the line raises a question, the arrow keys put each of its answers in the line's place."""

    DEFAULT_CSS = """
    #line { margin: 0 1 1 1; background: $panel; }
    #reading { height: auto; min-height: 2; margin: 0 1 1 1; }
    """

    def __init__(self) -> None:
        super().__init__(CAPTURE_TITLE)
        self._input = Input(compact=True, id="line")
        self._shown = Static(styled_text((CAPTURE_EXAMPLES, MUTED)), id="reading")
        self._answers: list[str] = []
        self._reading = self._sending = False

    def body(self) -> ComposeResult:
        yield from (self._input, self._shown)

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def on_input_changed(self) -> None:
        self.error_notice.show_message("")
        if not self._reading:
            self._reading = True
            self.reach.run_in_background(self._follow_typing())

    async def _follow_typing(self) -> None:
        """Read the line until the reading is of what it says now. One request is out at a time."""
        text = None
        try:
            while self.is_attached and text != self._input.value:
                text = self._input.value
                self._show(text, await run_in_thread(self.connection.client.read_line, text) if text.strip() else None)
        except ReachError as error:
            self._shown.update(styled_text((str(error), WARNING)))
        finally:
            self._reading = False

    def _show(self, text: str, reading: Reading | None) -> None:
        if text not in self._answers:
            self._answers = [each.text for each in reading.candidates] if reading else []
        if reading is None:
            self._shown.update(styled_text((CAPTURE_EXAMPLES, MUTED)))
            return
        shown = styled_text((reading.sentence, WARNING if reading.error else GOOD))
        key = self.reach.keymap.key("down", typing=True)
        for each in reading.candidates:
            shown = shown + "\n" + styled_text((f"{key} ", MUTED), each.label)
        self._shown.update(shown)

    def can(self, action: str) -> bool:
        if action in ("up", "down"):
            return bool(self._answers)
        return action == "leave" or not self._sending

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def _step(self, step: int) -> None:
        answers, text = self._answers, self._input.value
        index = answers.index(text) + step if text in answers else min(step, 0)
        self._input.value = answers[index % len(answers)]
        self._input.cursor_position = len(self._input.value)

    def do_submit(self) -> None:
        if self._input.value.strip():
            self._sending = True
            self.reach.run_in_background(self._send(self._input.value))

    async def _send(self, text: str) -> None:
        try:
            proposal = decisions.pending(self.reach, await run_in_thread(self.connection.client.capture, text))
        except ReachError as error:
            if not self.is_attached:
                raise
            self.error_notice.show_message(str(error), "✗ ")
            return
        finally:
            self._sending = False
        if self.app.screen is self:
            self.close()
            if proposal:
                await self.app.push_screen(ReviewDialog(proposal, own=True))
