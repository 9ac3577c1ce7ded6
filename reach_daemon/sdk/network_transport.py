"""The client's HTTP transport to a daemon's network listener, with a token."""

import json
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import truststore

from reach_daemon.errors import InvalidArguments, NotAllowed, Unavailable
from reach_daemon.sdk.transport import Transport, error_of
from reach_daemon.wire.runs import Update

TIMEOUT = httpx.Timeout(900, connect=10)


class NetworkTransport(Transport):
    def __init__(self, url: str, token: str, ca_file: Path | str | None = None) -> None:
        self._url, token = url.strip().rstrip("/").removesuffix("/v1"), token.strip()
        if not self._url.startswith(("https://", "http://")):
            raise InvalidArguments("Give the daemon's whole address, starting with https:// or http://.")
        if not (token and token.isascii() and token.isprintable()):
            raise InvalidArguments("Give the address together with a token, as `reach tokens add` printed it.")
        trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if ca_file:
            trust.load_verify_locations(ca_file)
        self.settings_problem = None
        self._http = httpx.Client(
            base_url=f"{self._url}/v1",
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            timeout=TIMEOUT,
            verify=trust,
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=3),  # the listener closes an idle connection after five seconds
        )

    def updates(self, after: int | None) -> AsyncIterator[Update]:
        raise NotAllowed("A token may not follow the updates.")

    @contextmanager
    def _open(self, method: str, path: str, body: Any, query: dict[str, Any]) -> Iterator[httpx.Response]:
        params = {key: str(value) for key, value in query.items() if value is not None}
        content = None if body is None else json.dumps(body)
        try:
            with self._http.stream(method, path, content=content, params=params) as response:
                if not response.is_success:
                    raise error_of(response, response.read())
                yield response
        except httpx.TransportError as error:
            raise Unavailable(f"{self._url} did not answer: {str(error) or type(error).__name__}.") from error
