"""Checks each request from the network: its origin, its token or session, its address, and its route's right."""

import hmac
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from reach_daemon.api.http import ApiRoute, error_response
from reach_daemon.api.principals import SCOPE_KEY, Principal, Right, authorize
from reach_daemon.app import App
from reach_daemon.errors import NotAllowed, RateLimited, ReachError, Unauthenticated
from reach_daemon.listener.failed_attempts import FailedAttempts
from reach_daemon.web import sessions
from reach_daemon.web.pages import PageRoute, error_page
from reach_daemon.wire.tokens import Token

SAFE_METHODS = ("GET", "HEAD")
INVALID = "The token or session is unknown, expired or revoked."


@dataclass(frozen=True)
class GuardedRoute:
    """An ASGI app that lets a route answer only those who may use it, and only while their token is valid."""

    app: App
    route: ApiRoute
    failures: FailedAttempts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)
        try:
            token = await self._admit(request)
        except (Unauthenticated, NotAllowed) as error:
            await (await self._refusal(request, error))(scope, receive, send)
            return
        response: Response = await self.route.endpoint(request)
        if response.status_code == 401:  # a public route has checked a secret of its own
            error_now = await self._record(request, Unauthenticated("Its secret was not accepted."))
            response = self._error(request, error_now) if isinstance(error_now, RateLimited) else response
        if token:
            await self._send_while_valid(token, request, response, send)
        else:
            await response(scope, receive, send)

    async def _admit(self, request: Request) -> Token | None:
        """Put the request's principal in its scope, and return its token. A public route has neither."""
        self._check_origin(request)
        if self.route.right is Right.PUBLIC:
            return None
        token, secret = self._credential(request)
        request.scope[SCOPE_KEY] = Principal.of(token)
        if token.kind == "token":
            self._check_token(token, sessions.address_of(request))
        else:
            request.scope[sessions.CSRF_KEY] = expected = sessions.csrf_token_for(secret)
            if request.method not in SAFE_METHODS and not hmac.compare_digest(await _csrf(request), expected.encode()):
                raise NotAllowed("The request did not come from one of Reach's pages. Reload the page, and try again.")
        authorize(request, self.route.right)
        await self.app.tokens.note_use(secret, sessions.address_of(request))
        return token

    def _check_origin(self, request: Request) -> None:
        """Refuse what another site has a browser send. Following a link to Reach has no `Origin`, and is allowed."""
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "none")
        foreign = origin is not None and origin not in self.app.settings.web.origins
        if foreign or (request.method not in SAFE_METHODS and site not in ("same-origin", "none")):
            raise NotAllowed("The request came from another site.")

    def _credential(self, request: Request) -> tuple[Token, str]:
        if "Authorization" in request.headers:
            scheme, _, secret = request.headers["Authorization"].partition(" ")
            token = self.app.tokens.find("token", secret := secret.strip()) if scheme.lower() == "bearer" else None
        elif secret := request.cookies.get(sessions.cookie_name(self.app.settings.web), ""):
            token = self.app.tokens.find("device", secret)
        else:
            raise Unauthenticated("Send a token as `Authorization: Bearer TOKEN`. `reach tokens add` makes one.")
        if token is None:
            raise Unauthenticated(INVALID)
        return token, secret

    def _check_token(self, token: Token, address: str) -> None:
        profile = next((each for each in self.app.settings.profiles if each.name == token.profile), None)
        if profile is None:
            raise NotAllowed(f"The profile of {token.principal} no longer exists.")
        if isinstance(self.route, PageRoute):
            raise NotAllowed("The pages are for paired devices.")
        with suppress(ValueError):  # a proxy forwarded something that is not an address
            if not profile.networks or any(ip_address(address) in network for network in profile.networks):
                return
        raise NotAllowed(f"{token.principal} may not be used from {address}.")

    async def _send_while_valid(self, token: Token, request: Request, response: Response, send: Send) -> None:
        """Send a response, but withhold it or end its stream once the token is revoked or expires."""
        last: Message = {}

        async def watched(message: Message) -> None:
            nonlocal last
            await send(message)
            last = message

        try:
            async with self.app.tokens.while_valid(token):
                await response(request.scope, request.receive, watched)
        except TimeoutError:
            if not last:
                await self._error(request, Unauthenticated(INVALID))(request.scope, request.receive, send)
            elif last["type"] == "http.response.start" or last.get("more_body"):
                await send({"type": "http.response.body"})

    async def _refusal(self, request: Request, error: ReachError) -> Response:
        only_looks = isinstance(self.route, PageRoute) and request.method in SAFE_METHODS
        if only_looks and not ({"authorization", "cookie", "origin"} & set(request.headers)):
            return self._error(request, error)  # a link preview, or a browser that is not paired yet
        return self._error(request, await self._record(request, error))

    async def _record(self, request: Request, error: ReachError) -> ReachError:
        principal: Principal | None = request.scope.get(SCOPE_KEY)
        what = f"{request.method} {self.route.path_format}"  # the path itself may hold a secret
        who = principal.name if principal else None
        return await self.failures.record(self.app.audit, who, sessions.address_of(request), what, error)

    def _error(self, request: Request, error: ReachError) -> Response:
        response = error_page(request, error) if isinstance(self.route, PageRoute) else error_response(error)
        if isinstance(error, Unauthenticated):
            response.headers["WWW-Authenticate"] = "Bearer"
        elif isinstance(error, RateLimited):
            response.headers["Retry-After"] = "60"
        return response


async def _csrf(request: Request) -> bytes:
    """Return the CSRF token that a request carries, in its header or in its form."""
    given = request.headers.get(sessions.CSRF_HEADER)
    if given is None:
        await request.body()  # which keeps it for the route
        given = str((await request.form(max_files=0)).get(sessions.CSRF_FIELD, ""))
    return given.encode(errors="replace")
