"""The box that a message is typed in."""

from textual.widgets import TextArea

from reach_daemon.wording.text import sanitize


class MessageInput(TextArea):
    """The chat's text box. Up on its first line and Down on its last recall earlier messages, keeping the draft."""

    DEFAULT_CSS = """
    MessageInput#composer {
        padding: 0 1;
        background: $background;
        background-tint: transparent;
        border: round $foreground 20%;
        border-subtitle-color: $foreground 65%;
        height: auto;
        max-height: 10;
        scrollbar-size-vertical: 1;
        &:focus { border: round $primary; }
        &:focus:nocolor { border: heavy $primary; }
    }
    """

    def __init__(self) -> None:
        super().__init__(id="composer", highlight_cursor_line=False, placeholder="Ask Reach…")
        self.cursor_blink = False
        self._sent: list[str] = []
        self._back = 0
        self._draft = ""

    def add_to_history(self, texts: list[str]) -> None:
        """Add messages to the history that Up and Down recall."""
        self._sent = [each for each in self._sent if each not in texts] + list(dict.fromkeys(texts))
        self._back = 0

    def pop_text(self) -> str:
        """Return the typed text, add it to the history, and clear the box."""
        text = self.text
        self.add_to_history([text])
        self.set_text("")
        return text

    def set_text(self, text: str) -> None:
        """Replace the box's text, and move the cursor to its end."""
        self.text = sanitize(text)
        self.move_cursor(self.document.end)

    def can(self, action: str) -> bool:
        if action == "older_input":
            return self._back < len(self._sent) and self.navigator.is_first_wrapped_line(self.cursor_location)
        if action == "newer_input":
            return self._back > 0 and self.navigator.is_last_wrapped_line(self.cursor_location)
        return True

    def do_new_line(self) -> None:
        self.insert("\n")

    def do_older_input(self) -> None:
        self._draft = self._draft if self._back else self.text
        self._back += 1
        self.set_text(self._sent[-self._back])

    def do_newer_input(self) -> None:
        self._back -= 1
        self.set_text(self._sent[-self._back] if self._back else self._draft)
