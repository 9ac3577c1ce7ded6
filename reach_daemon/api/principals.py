"""Who makes a request, and what they may do.

The listener that accepted a connection supplies the principal, so nothing in a request can claim one. The Unix socket
can be opened only by its owner, and supplies `OWNER_PRINCIPAL`. The network listener supplies a token or a device.
"""

from dataclasses import dataclass
from enum import StrEnum

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.tools.definition import OWNER, Caller
from reach_daemon.wire.tokens import Token

SCOPE_KEY = "reach.principal"


class Right(StrEnum):
    """What a route needs of its principal. Each value completes the sentence "... may not"."""

    PUBLIC = "use what is public"
    """Needs no principal. The route holds nothing private, or checks a secret of its own."""
    CALL = "call tools"
    """List and call tools within the principal's profile, and read its own results. A write is only proposed."""
    READ = "read the owner's records"
    """Read the status, briefings, proposals, conversations, runs and the audit. No profile limits these."""
    CHAT = "chat"
    """Talk to the model, which uses the owner's tools and memory."""
    DECIDE = "decide on proposals"
    MANAGE = "manage Reach"
    """Change jobs, reminders, memory, tokens and own tools, and start a sync or a briefing. Only the owner has it."""


@dataclass(frozen=True)
class Principal:
    name: str
    """Decisions are recorded under it: "owner", "token:NAME" or "device:NAME"."""
    rights: frozenset[Right]
    token: Token | None = None
    """The token or the device's session that it showed. None for the owner."""

    @classmethod
    def of(cls, token: Token) -> "Principal":
        return cls(token.principal, DEVICE_RIGHTS if token.kind == "device" else frozenset({Right.CALL}), token)

    def caller(self, profile: str | None = None, scope: str | None = None, request_id: str | None = None) -> Caller:
        """Return the gateway's caller for a request that asks for this profile and scope.

        Only the owner may choose a profile. A token that has no scope of its own may name one that its profile allows.
        Raises `NotAllowed` for anything else.
        """
        if self.name == OWNER:
            return Caller(profile or OWNER, request_id, profile=profile, scope=scope)
        token = self.token
        if token is None or profile not in (None, token.profile):
            raise NotAllowed(f"{self.name} may not act as {profile or OWNER}.")
        if scope not in (None, token.scope) and (token.scope or not token.profile):
            raise NotAllowed(f'{self.name} may not act for "{scope}".')
        return Caller(
            token.profile or self.name,
            request_id,
            profile=token.profile,
            scope=token.scope or scope,
            principal=self.name,
            credential=token.id,
        )


OWNER_PRINCIPAL = Principal(OWNER, frozenset(Right))
DEVICE_RIGHTS = frozenset({Right.CALL, Right.READ, Right.CHAT, Right.DECIDE})


@dataclass(frozen=True)
class PrincipalMiddleware:
    """An ASGI app that passes every request on as made by one principal. A listener wraps the API in it."""

    app: ASGIApp
    principal: Principal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app({**scope, SCOPE_KEY: self.principal}, receive, send)


def principal_of(request: Request) -> Principal:
    """Return the principal that the listener supplied. Raises `NotAllowed` if it supplied none."""
    principal: Principal | None = request.scope.get(SCOPE_KEY)
    if principal is None:
        raise NotAllowed("The listener did not say who made this request.")
    return principal


def authorize(request: Request, right: Right | None) -> None:
    """Raise `NotAllowed` unless the request's principal has the right. With no right declared, nobody is let in."""
    if right is Right.PUBLIC:
        return
    principal = principal_of(request)
    if right is None:
        raise NotAllowed(f"{request.method} {request.url.path} declares no right, so nobody may use it.")
    if right not in principal.rights:
        raise NotAllowed(f"{principal.name} may not {right}.")
