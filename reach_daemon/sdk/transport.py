"""The client's HTTP transport over the daemon's Unix socket. It turns error responses back into Reach's exceptions."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

import httpx

from reach_daemon.errors import ReachError, Unavailable, from_code
from reach_daemon.paths import Home
from reach_daemon.sdk import launch
from reach_daemon.sdk.watchdog import Watchdog
from reach_daemon.wire.runs import SETTINGS_PROBLEM, Update

PATIENCE_SECONDS = 20
# A first index or a slow model takes minutes, so a `Watchdog` takes the place of timeouts for reading and writing.
OPTIONS: dict[str, Any] = {
    "base_url": "http://reach/v1",
    "timeout": httpx.Timeout(None, connect=10),
    "trust_env": False,
}
SILENT_STREAM_SECONDS = 45
"""The stream of updates has a ping every 15 seconds."""
# The socket has no TLS, and loading the certificates would cost each command 20 ms.
NO_TLS: dict[str, Any] = {"verify": False, "limits": httpx.Limits(max_keepalive_connections=0)}


class Transport:
    def __init__(
        self, home: Home, start: bool, via: httpx.BaseTransport | None = None, patience: float = PATIENCE_SECONDS
    ) -> None:
        self._patience = patience
        self._home = home
        self._start = start
        self.settings_problem: str | None = None
        self._http = httpx.Client(transport=via or httpx.HTTPTransport(uds=str(home.socket), **NO_TLS), **OPTIONS)

    def send(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Make one request to the daemon, and return its decoded JSON reply."""
        with self._open(method, path, body, query) as response:
            return json.loads(response.read())

    def stream(self, method: str, path: str, body: Any = None) -> Iterator[Any]:
        """Make a request whose reply is a stream of server-sent events, and yield each event's decoded data."""
        with self._open(method, path, body, {}) as response:
            yield from (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))

    async def updates(self, after: int | None) -> AsyncIterator[Update]:
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        transport = httpx.AsyncHTTPTransport(uds=str(self._home.socket), **NO_TLS)
        with self._connected():
            async with (
                httpx.AsyncClient(transport=transport, **OPTIONS) as http,
                http.stream("GET", "/events", headers=headers, timeout=SILENT_STREAM_SECONDS) as response,
            ):
                async for line in response.aiter_lines():
                    if line.startswith("data:"):
                        yield Update.model_validate_json(line[5:])

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _open(self, method: str, path: str, body: Any, query: dict[str, Any]) -> Iterator[httpx.Response]:
        if self._start:
            launch.start(self._home)
        params = {key: str(value) for key, value in query.items() if value is not None}
        content = None if body is None else json.dumps(body)
        with (
            Watchdog(self._home, self._patience) as watchdog,
            self._connected(watchdog),
            self._http.stream(
                method, path, content=content, params=params, extensions={"trace": watchdog.trace}
            ) as response,
        ):
            self.settings_problem = unquote(response.headers.get(SETTINGS_PROBLEM, "")) or None
            if response.is_error:
                raise error_of(response, response.read())
            yield response

    @contextmanager
    def _connected(self, watchdog: Watchdog | None = None) -> Iterator[None]:
        """Turn httpx's connection errors into errors that say what state the daemon is in."""
        try:
            yield
        except httpx.ConnectError as error:
            if watchdog and launch.is_running(self._home, self._patience):
                raise Unavailable("The daemon was only just starting. Try again.") from error
            raise Unavailable("The daemon is not running. Start it with `reach daemon start`.") from error
        except httpx.TransportError as error:
            if isinstance(error, httpx.TimeoutException) or (watchdog and watchdog.gave_up):
                raise launch.not_responding(self._home) from error
            raise Unavailable(f"The daemon stopped before it had answered. See {self._home.log}.") from error


def error_of(response: httpx.Response, body: bytes) -> ReachError:
    """Return the exception for an error response. One that is not Reach's JSON, as from a proxy, is `Unavailable`."""
    try:
        failure = json.loads(body)
        return from_code(failure["error"]["code"], failure["error"]["message"], failure.get("data"))
    except (ValueError, LookupError, TypeError):
        said = " ".join(body[:200].decode(errors="replace").split())
        return Unavailable(f"{response.url.host} answered {response.status_code}: {said or response.reason_phrase}")
