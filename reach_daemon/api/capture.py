"""Routes that read a typed line, and propose it as an event, a todo or a reminder."""

from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, parse_body, parse_query, route
from reach_daemon.api.principals import Right, principal_of
from reach_daemon.api.tools import Identity
from reach_daemon.toolbox.capture.service import Capture
from reach_daemon.wire.calls import Result
from reach_daemon.wire.capture import CaptureLine, Reading


def routes(capture: Capture) -> list[ApiRoute]:
    async def read(request: Request) -> Reading:
        return await capture.read(await parse_body(request, CaptureLine))

    async def propose(request: Request) -> Result:
        caller = parse_query(request, Identity).caller(principal_of(request))
        return await capture.propose(await parse_body(request, CaptureLine), caller)

    return [route("POST", "/capture/read", Right.READ, read), route("POST", "/capture", Right.CALL, propose)]
