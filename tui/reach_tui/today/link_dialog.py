"""The dialog that shows a link's address, and opens it in the browser only when the person then asks."""

import webbrowser
from urllib.parse import urlsplit

from reach_tui.daemon_connection import run_in_thread
from reach_tui.themes import WARNING
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.lines import BLANK, Line, fact_lines, paragraph


def web_host(address: str) -> str | None:
    """Return the host that an http or https address leads to, in ASCII, or None for anything else.

    An address with a backslash, a space or an invisible character is refused, since browsers read those differently.
    """
    if not address.isprintable() or {" ", "\\"} & set(address):
        return None
    try:
        parts = urlsplit(address)
        return parts.hostname.encode("idna").decode() if parts.scheme in ("http", "https") and parts.hostname else None
    except ValueError:
        return None


class LinkDialog(TextDialog):
    def __init__(self, address: str) -> None:
        super().__init__("Open this link?", self._lines)
        self._address = address
        self._host = web_host(address)

    def _lines(self, width: int) -> list[Line]:
        lines = fact_lines(width, {"Site": self._host or "", "Address": self._address})
        refusal = paragraph(width, ("Reach opens only plain http and https addresses.", WARNING), lead="! ")
        return lines if self._host else [*lines, BLANK, *refusal]

    def can(self, action: str) -> bool:
        return action not in ("open", "join") or self._host is not None

    def do_open(self) -> None:
        reach = self.reach

        async def browse() -> None:
            if await run_in_thread(webbrowser.open, self._address):
                reach.show_notice(f"Opened {self._host} in the browser.")
            else:
                reach.show_notice(f"No browser could be started. Set $BROWSER, or open {self._address}", good=False)

        self.close()
        reach.run_in_background(browse())

    do_join = do_open
