"""The list of the pages' routes, and those that belong to no page: static files, updates, and the offline notice."""

from collections.abc import AsyncIterator
from pathlib import Path

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from reach_daemon.api.http import parse_query
from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.errors import NotFound
from reach_daemon.web import chat, decisions, inbox, pairing, permissions, today
from reach_daemon.web.pages import PageRoute, page, render
from reach_daemon.wire.base import Shape

STATIC = StaticFiles(directory=Path(__file__).with_name("static"))


class UpdatesQuery(Shape):
    after: int | None = None


def page_routes(app: App) -> list[PageRoute]:
    async def updates(request: Request) -> Response:
        return EventSourceResponse(changes(parse_query(request, UpdatesQuery).after))

    async def changes(after: int | None) -> AsyncIterator[ServerSentEvent]:
        """Say only that something has changed. The page then asks for itself again."""
        async for update in app.state.feed.follow(after):
            if update.kind != "indexing":
                yield ServerSentEvent(update.kind)

    return [
        *(route for part in (today, inbox, decisions, chat, permissions, pairing) for route in part.routes(app)),
        page("GET", "/updates", Right.READ, updates),
        page("GET", "/offline", Right.PUBLIC, _offline),
        page("GET", "/static/{path:path}", Right.PUBLIC, _static),
    ]


async def _offline(request: Request) -> Response:
    return render(request, "offline.html")


async def _static(request: Request, path: str) -> Response:
    try:
        response = await STATIC.get_response(path, request.scope)
    except HTTPException:
        raise NotFound("There is no such file.") from None
    response.headers["Cache-Control"] = "no-cache"
    response.headers["Service-Worker-Allowed"] = "/"
    return response
