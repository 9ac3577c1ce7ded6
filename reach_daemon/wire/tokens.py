"""The JSON shapes of tokens, paired devices and pairing links."""

from typing import Literal

from reach_daemon.wire.base import Instant, Shape

TokenKind = Literal["token", "device", "pairing"]


class Token(Shape):
    """An agent's token, a device's session or a pairing link, without its secret."""

    id: str
    kind: TokenKind
    name: str
    profile: str | None = None
    scope: str | None = None
    created: Instant
    expires: Instant | None = None
    last_used: Instant | None = None
    last_address: str | None = None

    @property
    def principal(self) -> str:
        """The name under which it appears in the audit, the inbox and standing rules."""
        return f"{self.kind}:{self.name}"


class NewToken(Token):
    token: str
    """The secret, which is shown only this once."""
    url: str | None = None
    """Where to send it, or None while the listener is off."""


class Tokens(Shape):
    tokens: list[Token] = []


class Devices(Shape):
    devices: list[Token] = []


class Pairing(Shape):
    """A link that pairs one device."""

    name: str
    url: str
    expires: Instant
