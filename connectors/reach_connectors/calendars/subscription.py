"""A calendar that is published at an address, and can only be read."""

import json
import re
import time
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx

from reach_connectors.calendars.network import SLOWEST_REPLY, is_loopback, whole_reply
from reach_connectors.calendars.storage import Collection, Collections, Resource, decode, is_calendar
from reach_connectors.errors import ConnectorError, Unreachable

HREF = "subscription"
VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Subscription:
    """The address is often a secret, so it is asked for late and is in no message."""

    def __init__(self, address: Callable[[], str], timeout: float, login: Callable[[], tuple[str, str] | None]) -> None:
        self._address = address
        self._timeout = timeout
        self._login = login

    def pull(self, known: Collections) -> Collections:
        url = re.sub(r"(?i)^webcals?://", "https://", self._address().strip())
        if not url.lower().startswith(("http://", "https://")):
            raise ConnectorError("Its address must start with https://, http:// or webcal://.")
        try:
            fetched = self._fetch(url, json.loads(known[""].token or "{}") if known else {})
        except httpx.TimeoutException:
            raise Unreachable(f"The server gave no answer in {self._timeout:g} seconds.") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):
            raise Unreachable("The server cannot be reached.") from None
        if fetched is None:
            return known
        text = decode(fetched[0])[0]
        if not is_calendar(text):
            raise ConnectorError("Its address gives something other than an iCalendar file, such as a login page.")
        return {"": Collection("", "", {HREF: Resource("", text)}, writable=False, token=fetched[1], only=HREF)}

    def put(self, collection: Collection, href: str, text: str | None) -> None:
        raise ConnectorError("A subscription is read-only.")

    def _fetch(self, url: str, conditions: dict[str, str]) -> tuple[bytes, str] | None:
        """The body and the conditions for the next request; None if nothing has changed."""
        deadline = time.monotonic() + self._timeout * SLOWEST_REPLY
        proxied = not is_loopback(urlsplit(url).hostname)
        with (
            httpx.Client(timeout=self._timeout, follow_redirects=True, trust_env=proxied, auth=self._login()) as client,
            client.stream("GET", url, headers=conditions) as reply,
        ):
            if reply.status_code == httpx.codes.NOT_MODIFIED and conditions:
                return None
            if not reply.is_success:
                raise Unreachable(f"The server answered {reply.status_code} {reply.reason_phrase}.")
            following = {ask: reply.headers[told] for told, ask in VALIDATORS.items() if told in reply.headers}
            return whole_reply(reply.iter_bytes(), deadline), json.dumps(following)
