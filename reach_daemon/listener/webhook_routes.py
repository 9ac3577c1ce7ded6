"""The routes to which other services send callbacks and webhooks. A signature takes the place of a token."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from reach_daemon.api.http import ApiRoute, error_response
from reach_daemon.api.principals import Right
from reach_daemon.app import App
from reach_daemon.gateway import callbacks
from reach_daemon.gateway.error_mapping import as_reach_error

Receive = Callable[[str, Mapping[str, str], bytes], Awaitable[str]]


def routes(app: App) -> list[ApiRoute]:
    return [
        _route(callbacks.PATH + "/{key}", app.gateway.callbacks.receive),
        _route("/webhooks/{key:path}", app.routines.webhooks.receive),
    ]


def _route(path: str, receive: Receive) -> ApiRoute:
    async def endpoint(request: Request) -> Response:
        try:
            status = await receive(request.path_params["key"], request.headers, await request.body())
        except Exception as error:
            return error_response(as_reach_error(error))
        return JSONResponse({"status": status})

    return ApiRoute(path, endpoint, ["POST"], Right.PUBLIC)
