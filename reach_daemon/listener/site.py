"""Joins the API, MCP and the pages into what the network listener serves, behind its checks and security headers."""

from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from reach_daemon.api.http import ApiRoute
from reach_daemon.api.routes import no_route
from reach_daemon.app import App
from reach_daemon.errors import NotFound
from reach_daemon.listener import mcp_route, webhook_routes
from reach_daemon.listener.failed_attempts import FailedAttempts
from reach_daemon.listener.guard import GuardedRoute
from reach_daemon.web.pages import error_page
from reach_daemon.web.routes import page_routes
from reach_daemon.web.sessions import unmapped

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " manifest-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, browsers send the pages' own forms with `Origin: null`
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
"""Sent with every response that does not set them itself."""


def network_routes(app: App) -> list[ApiRoute]:
    """Return every route that the listener knows. One that declares no right gets None, which admits nobody."""
    own = [mcp_route.route(app), *webhook_routes.routes(app), *page_routes(app)]
    routes = [each for each in (*app.api.routes, *own) if isinstance(each, Route)]
    return [
        each if isinstance(each, ApiRoute) else ApiRoute(each.path, each.endpoint, each.methods, None)
        for each in routes
    ]


def build_site(app: App, failures: FailedAttempts) -> ASGIApp:
    """Build the ASGI app for one version of the settings."""
    web = app.settings.web
    routes = [Route(each.path, GuardedRoute(app, each, failures), methods=each.methods) for each in network_routes(app)]
    router = Starlette(routes=routes, exception_handlers={404: _not_found, 405: _not_found})
    names = [urlsplit(origin).hostname or "" for origin in web.origins]
    checked = TrustedHostMiddleware(router, [f"[{name}]" if ":" in name else name for name in names], False)
    forwarded: ASGIApp = ProxyHeadersMiddleware(checked, list(map(str, web.proxies)))  # type: ignore[arg-type,assignment]

    async def site(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if client := scope.get("client"):
            scope["client"] = (unmapped(client[0]), client[1])
        await forwarded(scope, receive, send_with_headers)

    return site


async def _not_found(request: Request, error: Exception) -> Response:
    if request.url.path == mcp_route.PATH:
        return Response(status_code=405, headers={"Allow": "POST"})  # tells a client that there is no stream to open
    if request.url.path.startswith("/v1/"):
        return await no_route(request, error)
    return error_page(request, NotFound("There is no such page."))
