"""What every page is built from: a route with its right, a template with escaping, and an error as HTML."""

from collections.abc import Awaitable, Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from reach_daemon.api.http import STATUS, ApiRoute
from reach_daemon.api.principals import Right
from reach_daemon.errors import ReachError, Unauthenticated
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.store.unicode import well_formed
from reach_daemon.web.sessions import csrf_token

TEMPLATES = Environment(
    loader=PackageLoader("reach_daemon.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class PageRoute(ApiRoute):
    """A route for a browser. Its refusals are pages, and an agent's token cannot use it."""


def page(method: str, path: str, right: Right, handler: Callable[..., Awaitable[Response]]) -> PageRoute:
    """Make a page's route. The handler is called with the request, and with the path's parameters by name."""

    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request, **request.path_params)
        except Exception as error:
            return error_page(request, as_reach_error(error))

    return PageRoute(path, endpoint, [method], right)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Render a template, which also gets the session's CSRF token as `csrf`."""
    return HTMLResponse(well_formed(TEMPLATES.get_template(template).render(values, csrf=csrf_token(request))), status)


def error_page(request: Request, error: ReachError) -> HTMLResponse:
    """Render an error, with the HTTP status that fits its code."""
    if isinstance(error, Unauthenticated):
        return render(request, "not_paired.html", 401, message="")
    return render(request, "error.html", STATUS.get(error.code, 500), message=str(error))
