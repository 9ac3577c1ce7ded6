"""The list of the pages' routes."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from reach_daemon.api.principals import Right, principal_of
from reach_daemon.app import App
from reach_daemon.errors import NotFound
from reach_daemon.web import pairing
from reach_daemon.web.pages import PageRoute, page, render

STATIC = StaticFiles(directory=Path(__file__).with_name("static"))


def page_routes(app: App) -> list[PageRoute]:
    return [
        page("GET", "/", Right.READ, _paired),
        page("GET", "/static/{path:path}", Right.PUBLIC, _static),
        *pairing.routes(app),
    ]


async def _paired(request: Request) -> Response:
    return render(request, "paired.html", name=principal_of(request).name)


async def _static(request: Request, path: str) -> Response:
    try:
        response = await STATIC.get_response(path, request.scope)
    except HTTPException:
        raise NotFound("There is no such file.") from None
    response.headers["Cache-Control"] = "no-cache"
    return response
