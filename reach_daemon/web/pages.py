"""What every page is built from: a route with its right, a template with escaping, a form, and an error as HTML."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from reach_daemon.api.http import STATUS, ApiRoute
from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import ReachError, Unauthenticated, from_code
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.web import markup
from reach_daemon.web.sessions import csrf_token
from reach_daemon.wire.calls import Result
from reach_daemon.wording import chat, days, proposals, text

TEMPLATES = Environment(
    loader=PackageLoader("reach_daemon.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=markup.visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"chat": chat, "days": days, "proposals": proposals, "text": text}
TEMPLATES.filters |= {"markdown": markup.markdown, "with_code": markup.with_code, "one_line": text.one_line}
LOCAL_ADDRESS = re.compile(r"/(?:\w[\w/-]*)?(?:\?[\w=&,%-]*)?", re.ASCII)

Handler = Callable[..., Awaitable[Response]]


class PageRoute(ApiRoute):
    """A route for a browser. Its refusals are pages, and an agent's token cannot use it."""


def page(method: str, path: str, right: Right, handler: Handler) -> PageRoute:
    """Make a page's route. The handler is called with the request, and with the path's parameters by name."""

    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request, **request.path_params)
        except Exception as error:
            return error_page(request, as_reach_error(error))

    return PageRoute(path, endpoint, [method], right)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Render a template, which also gets the session's CSRF token as `csrf`."""
    return HTMLResponse(TEMPLATES.get_template(template).render(values, csrf=csrf_token(request)), status)


class Frame:
    """Renders a page inside the app's navigation. Make it first, so that no update during the reading is missed."""

    def __init__(self, app: App, request: Request, last_update: int) -> None:
        self._app, self._request, self._last_update = app, request, last_update

    @classmethod
    async def open(cls, app: App, request: Request) -> "Frame":
        return cls(app, request, await app.state.feed.last_id())

    async def render(self, template: str, here: str, **values: Any) -> HTMLResponse:
        """`here` is the address that gives this page again, for live updates and for its forms to come back to."""
        state = self._app.state
        frame = {
            "here": here,
            "now": state.clock.now(),
            "waiting": await state.proposals.count_in_inbox(),
            "last_update": self._last_update,
            "settings_problem": bool(state.settings_problem),
        }
        return render(self._request, template, 200, **frame, **values)


async def form_of(request: Request) -> dict[str, str]:
    """Return a form's fields. Of several with one name, the last counts."""
    return {name: str(value) for name, value in (await request.form(max_files=0)).items()}


def go_back(form: dict[str, str], default: str, **query: str) -> RedirectResponse:
    """Redirect to the page that a form was on, with more in its query. An address on another site is ignored."""
    back = form.get("back", "")
    return RedirectResponse(URL(back if LOCAL_ADDRESS.fullmatch(back) else default).include_query_params(**query), 303)


def proposal_id(result: Result) -> str:
    """Return the id of the proposal that a call made, or raise the call's error."""
    if result.proposal_id:
        return result.proposal_id
    raise from_code(result.error.code if result.error else "failed", result.error.message if result.error else "")


def error_page(request: Request, error: ReachError) -> HTMLResponse:
    """Render an error, with the HTTP status that fits its code."""
    if isinstance(error, Unauthenticated):
        return render(request, "not_paired.html", 401, message="")
    return render(request, "error.html", STATUS.get(error.code, 500), message=str(error))
