"""The limits that hold for every calendar server."""

import time
from collections.abc import Iterable
from ipaddress import ip_address

from reach_connectors.calendars.storage import LARGEST
from reach_connectors.errors import Unreachable

SLOWEST_REPLY = 6
"""A whole reply may take this many times the timeout, which only limits silence."""


def whole_reply(chunks: Iterable[bytes], deadline: float) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > LARGEST:
            raise Unreachable(f"The server's reply is larger than the {LARGEST // 2**20} MB that Reach reads.")
        if time.monotonic() > deadline:
            raise Unreachable("The server's reply does not end.")
    return bytes(body)


def is_loopback(host: str | None) -> bool:
    """Such a host is never reached through a proxy."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
