"""Routes that make, list and revoke tokens and paired devices."""

import re
import unicodedata
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field
from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, parse_body, route
from reach_daemon.api.principals import Right, principal_of
from reach_daemon.api.status import StatusReporter
from reach_daemon.errors import InvalidArguments, Unavailable
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.store.tokens import TokenStore
from reach_daemon.wire.base import Shape
from reach_daemon.wire.tokens import Devices, NewToken, Pairing, Token, Tokens

PAIRING = timedelta(minutes=5)
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
OFF = 'The listener is off. Add [web] with listen = "127.0.0.1:8750" to reach.toml.'


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _name(value: str) -> str:
    if not re.fullmatch(r"\w[\w .'’@-]{0,49}", name := _plain(value)):
        raise ValueError("use up to 50 letters, digits, spaces and hyphens")
    return name


Name = Annotated[str, AfterValidator(_name)]


class TokenRequest(Shape):
    name: Name
    profile: str = Field(min_length=1)
    scope: str | None = Field(default=None, min_length=1, max_length=200)
    expires: str | None = None
    """How long it lasts, such as "30d"."""


class PairingRequest(Shape):
    name: Name | None = None


def routes(tokens: TokenStore, gateway: Gateway, state: StatusReporter) -> list[ApiRoute]:
    async def listed(_: Request) -> Tokens:
        return Tokens(tokens=tokens.listed("token"))

    async def add(request: Request) -> NewToken:
        asked = await parse_body(request, TokenRequest)
        if asked.scope or all(profile.name != asked.profile for profile in state.settings.profiles):
            gateway.tools(Caller(asked.profile, profile=asked.profile, scope=asked.scope))  # raises with the reason
        lifetime = None if asked.expires is None else _lifetime(asked.expires)
        token, secret = await tokens.add(asked.name, asked.profile, asked.scope, lifetime, principal_of(request).name)
        return NewToken(**dict(token), token=secret, url=state.settings.web.public_url)

    async def revoke(request: Request, name: str) -> Token:
        return await tokens.revoke("token", _plain(name), principal_of(request).name)

    async def devices(_: Request) -> Devices:
        return Devices(devices=tokens.listed("device"))

    async def pair(request: Request) -> Pairing:
        asked = await parse_body(request, PairingRequest)
        if not state.web or state.web.problem:
            raise Unavailable((state.web and state.web.problem) or OFF)
        link, secret = await tokens.start_pairing(asked.name, PAIRING, principal_of(request).name)
        assert link.expires
        return Pairing(name=link.name, url=f"{state.web.url}/pair/{secret}", expires=link.expires)

    async def unpair(request: Request, name: str) -> Token:
        return await tokens.revoke("device", _plain(name), principal_of(request).name)

    return [
        route("GET", "/tokens", Right.MANAGE, listed),
        route("POST", "/tokens", Right.MANAGE, add),
        route("DELETE", "/tokens/{name}", Right.MANAGE, revoke),
        route("GET", "/devices", Right.MANAGE, devices),
        route("POST", "/devices", Right.MANAGE, pair),
        route("DELETE", "/devices/{name}", Right.MANAGE, unpair),
    ]


def _lifetime(text: str) -> timedelta:
    found = re.fullmatch(r"([1-9]\d{0,4}) *([a-z]+)", _plain(text).lower())
    if found and (unit := UNITS.get(found[2][0])) and unit.startswith(found[2]):
        return timedelta(**{unit: int(found[1])})
    raise InvalidArguments(f'"{text}" is not a length of time. Write it like 90m, 12h, 30d or 8w.')
