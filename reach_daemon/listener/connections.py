"""Accepts TCP connections for uvicorn's HTTP protocol, and bounds their number and how long a client may stall.

uvicorn's own server has no deadline for a request to arrive or a reply to be taken, and does not count TLS handshakes.
"""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from starlette.types import ASGIApp, Scope
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 200
STALL_SECONDS = 15.0
"""The time that a client has for its handshake, for sending a whole request, and for taking a piece of a reply."""
GRACE_SECONDS = 5


class Connection(H11Protocol):
    """An HTTP connection that is dropped when its client stalls."""

    def __init__(self, config: uvicorn.Config, state: ServerState) -> None:
        super().__init__(config, state, {"connection": self})
        self.answering = 0
        self.closed = asyncio.Event()
        self._deadlines: dict[str, asyncio.TimerHandle] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect("request")

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.closed.set()
        for what in list(self._deadlines):
            self._arrived(what)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect("room")

    def resume_writing(self) -> None:
        super().resume_writing()
        self._arrived("room")

    @contextmanager
    def answering_request(self) -> Iterator[None]:
        """Lift the deadline while a request that has arrived whole is answered."""
        self.answering += 1
        self._arrived("request")
        try:
            yield
        finally:
            self.answering -= 1
            if not self.answering and not self.closed.is_set():
                self._expect("request")

    def _expect(self, what: str) -> None:
        self._arrived(what)
        self._deadlines[what] = asyncio.get_running_loop().call_later(STALL_SECONDS, self.transport.abort)

    def _arrived(self, what: str) -> None:
        if deadline := self._deadlines.pop(what, None):
            deadline.cancel()


def connection_of(scope: Scope) -> Connection:
    connection: Connection = scope["state"]["connection"]
    return connection


class HttpServer:
    """Serves an ASGI app on a listening socket, from when it is made until `stop`. `tls` gives the current context."""

    def __init__(self, app: ASGIApp, listening: socket.socket, tls: Callable[[], ssl.SSLContext | None]) -> None:
        self._config = uvicorn.Config(
            app, interface="asgi3", lifespan="off", ws="none", proxy_headers=False, log_config=None, access_log=False
        )
        self._state = ServerState()
        self._listening = listening
        self._tls = tls
        self._open: dict[asyncio.Task[None], Connection] = {}
        listening.setblocking(False)
        self._acceptor = asyncio.create_task(self._accept())

    async def stop(self, *, finish_requests: bool) -> None:
        """Close the port and every connection. With `finish_requests`, those under way first get a few seconds."""
        self._acceptor.cancel()
        await asyncio.wait([self._acceptor])
        self._listening.close()
        if finish_requests and self._state.tasks:
            await asyncio.wait(self._state.tasks, timeout=GRACE_SECONDS)
        for task in self._open:
            task.cancel()
        await asyncio.gather(*self._open, return_exceptions=True)

    async def _accept(self) -> None:
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(self._listening)
            except OSError as error:
                log.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(1)
                continue
            if self._make_room():
                connection = Connection(self._config, self._state)
                task = asyncio.create_task(self._hold(client, connection))
                self._open[task] = connection
                task.add_done_callback(lambda ended: self._open.pop(ended, None))
            else:
                client.close()
            await asyncio.sleep(0)  # a flood of connections must leave time for other work

    def _make_room(self) -> bool:
        """At the limit, drop the oldest connection that is not being answered. Return whether there is room."""
        if len(self._open) < MOST_CONNECTIONS:
            return True
        if oldest := next((task for task, connection in self._open.items() if not connection.answering), None):
            oldest.cancel()
            del self._open[oldest]
        return oldest is not None

    async def _hold(self, client: socket.socket, connection: Connection) -> None:
        tls = self._tls()
        with suppress(OSError):  # the client left, or its handshake failed
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: connection, client, ssl=tls, ssl_handshake_timeout=STALL_SECONDS if tls else None
            )
            try:
                await connection.closed.wait()
            finally:
                if not connection.closed.is_set():
                    transport.abort()
