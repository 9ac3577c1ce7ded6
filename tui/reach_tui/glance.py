"""The two reads that the first paint needs, sent before anything heavy is imported.

The daemon answers while Textual loads. They go over a bare socket because importing the SDK's HTTP client would add
a third to the time until the first paint. Whatever fails here is read again through the SDK, which says why.
"""

import os
import socket
from contextlib import suppress

from reach_daemon.paths import Home

PATIENCE_SECONDS = 0.25


class Glance:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.asked: dict[str, socket.socket] = {}
        """Empty if no daemon of the person's own is listening."""
        with suppress(OSError):
            if home.socket.stat().st_uid == os.getuid():
                self.asked = {route: self._ask(route) for route in ("status", "briefing")}

    def answer(self, route: str) -> bytes | None:
        """The JSON, if it comes in time. Each can be taken once."""
        if route in self.asked:
            with suppress(OSError), self.asked.pop(route) as connection, connection.makefile("rb") as reply:
                head, _, body = reply.read().partition(b"\r\n\r\n")
                return body if head.startswith(b"HTTP/1.1 200 ") else None
        return None

    def _ask(self, route: str) -> socket.socket:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(str(self.home.socket))
            connection.sendall(f"GET /v1/{route} HTTP/1.0\r\n\r\n".encode())
            return connection.dup()
