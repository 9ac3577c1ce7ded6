"""Joins the routes into the API, and checks each request's principal against the right that its route declares."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from reach_daemon.api.http import ApiRoute, error_response
from reach_daemon.api.principals import authorize
from reach_daemon.errors import NotAllowed, NotFound


def build_api(routes: Sequence[Route]) -> Starlette:
    """Build the ASGI app. It refuses every request that did not come through a `PrincipalMiddleware`."""
    return Starlette(routes=list(map(_authorized, routes)), exception_handlers={404: no_route, 405: no_route})


def _authorized(route: Route) -> Route:
    right = route.right if isinstance(route, ApiRoute) else None

    async def endpoint(request: Request) -> Response:
        try:
            authorize(request, right)
        except NotAllowed as error:
            return error_response(error)
        response: Response = await route.endpoint(request)
        return response

    return ApiRoute(route.path, endpoint, route.methods, right)


async def no_route(request: Request, _: Exception) -> Response:
    """Answer a request whose path or method no route has."""
    return error_response(NotFound(f"There is no route {request.method} {request.url.path}."))
