"""Keeps the network listener's port and certificate as the settings say, and hands its requests to the current app."""

import logging
import os
import socket
import ssl
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reach_daemon.api.http import LARGEST_BODY
from reach_daemon.app import App
from reach_daemon.config.web import Address, WebSettings
from reach_daemon.errors import SettingsError
from reach_daemon.listener.connections import HttpServer, connection_of
from reach_daemon.listener.failed_attempts import FailedAttempts
from reach_daemon.listener.site import build_site
from reach_daemon.wire.runs import WebStatus

log = logging.getLogger(__name__)

Serve = Callable[[Callable[[App], ASGIApp], Scope, Receive, Send], Awaitable[None]]
"""Has a part of the current app answer a request."""


class NetworkListener:
    """The port outlives a reload of the settings, unless that changes the address or turns TLS on or off."""

    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._failures = FailedAttempts()
        self._server: HttpServer | None = None
        self._bound: tuple[Address | None, bool] = (None, False)
        self._tls: ssl.SSLContext | None = None
        self._loaded: object = None
        self._problem: str | None = None
        self._site: tuple[App, ASGIApp] | None = None

    async def update(self, web: WebSettings) -> WebStatus | None:
        """Open, move or close the port, and load a renewed certificate. What fails is tried again at the next call."""
        if self._server and self._bound != (web.listen, bool(web.certificate)):
            await self._server.stop(finish_requests=False)
            self._server = self._site = None
        if not (web.listen and web.public_url):
            return None
        problem = None
        try:
            if web.certificate and web.key:
                self._load_certificate(web.certificate, web.key)
            if not self._server:
                app = RequestBodyLimitMiddleware(self._answer, LARGEST_BODY)
                self._server = HttpServer(app, _bind(web.listen), lambda: self._tls if web.certificate else None)
                self._bound = (web.listen, bool(web.certificate))
                log.info("Listening on %s:%d", web.listen.host, web.listen.port)
        except SettingsError as error:
            if (problem := str(error)) != self._problem:
                log.warning("%s", problem)
        self._problem = problem
        return WebStatus(url=web.public_url, listening=bool(self._server), problem=problem)

    async def close(self) -> None:
        if self._server:
            await self._server.stop(finish_requests=True)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Read the whole request before the app sees it, so that a slow client never holds up a reload."""
        try:
            unread = [{"type": "http.request", "body": await Request(scope, receive).body()}]
        except ClientDisconnect:
            return

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        with connection_of(scope).answering_request():
            await self._serve(self._site_of, scope, replay, send)

    def _site_of(self, app: App) -> ASGIApp:
        if not app.settings.web.listen:
            return PlainTextResponse("The listener has been turned off.", 503)
        if not self._site or self._site[0] is not app:
            self._site = (app, build_site(app, self._failures))
        return self._site[1]

    def _load_certificate(self, certificate: Path, key: Path) -> None:
        """Load the files if they have changed. If they cannot be used, the last good ones stay in force."""
        try:
            stamp = [(path, path.stat().st_ctime_ns) for path in (certificate, key)]
            if stamp != self._loaded:
                context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                context.load_cert_chain(certificate, key, password="")  # or OpenSSL would ask on the terminal
                self._tls, self._loaded = context, stamp
        except ssl.SSLError:
            raise SettingsError(
                f"{certificate} and {key} are not a PEM certificate and its key without a passphrase."
            ) from None
        except OSError as error:
            raise SettingsError(f"{error.filename or key} cannot be read: {error.strerror}.") from None


def _bind(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.ip else socket.AF_INET
    try:
        return socket.create_server(tuple(address), family=family, dualstack_ipv6=address.ip == "::", backlog=512)
    except (OSError, ValueError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise SettingsError(f"Reach cannot listen on {address.host}:{address.port}: {cause}.") from None
