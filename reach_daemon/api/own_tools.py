"""Routes that add, remove and check the person's own tools."""

import json
from contextlib import suppress
from typing import Any

from pydantic import RootModel
from starlette.requests import Request
from starlette.responses import Response

from reach_daemon.api.http import LARGEST_BODY, ApiRoute, Endpoint, parse_body, route
from reach_daemon.api.principals import Right
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.toolbox.own_tools.http import api_registration
from reach_daemon.toolbox.own_tools.lint import lint_tool
from reach_daemon.toolbox.own_tools.loader import ToolLoader
from reach_daemon.wire.base import Problem
from reach_daemon.wire.calls import ToolCheck, Tools

USING_TOOLS = ("/v1/calls", "/v1/ask", "/v1/jobs", "/v1/jobs/{name:path}/run", "/v1/proposals/{id}/edit")


def routes(tool_loader: ToolLoader, gateway: Gateway) -> list[ApiRoute]:
    async def add(request: Request) -> Tools:
        name = await api_registration.add(tool_loader, (await parse_body(request, RootModel[dict[str, Any]])).root)
        return Tools(tools=[tool for tool in gateway.tools(Caller()) if tool.name == name])

    async def remove(_: Request, name: str) -> Tools:
        await api_registration.remove(tool_loader, name)
        return Tools()

    async def check(_: Request) -> ToolCheck:
        problems = await tool_loader.check()
        tools = [tool for _, tool in tool_loader.installed]
        advice = [Problem(source=tool.name, message=weak) for tool in tools for weak in lint_tool(tool, tools)]
        return ToolCheck(checked=len(tools) + len(tool_loader.composites), problems=problems, advice=advice)

    return [
        route("POST", "/tools", Right.MANAGE, add),
        route("POST", "/tools/check", Right.MANAGE, check),
        route("DELETE", "/tools/{name}", Right.MANAGE, remove),
    ]


def with_current_tools(tool_loader: ToolLoader, routes: list[ApiRoute]) -> list[ApiRoute]:
    """Make the routes that use tools load changed tool files first, so that a file just saved is found."""

    def waiting(endpoint: Endpoint) -> Endpoint:
        async def wait(request: Request) -> Response:
            await tool_loader.refresh(await _requested_tool(request))
            return await endpoint(request)

        return wait

    return [
        ApiRoute(each.path, waiting(each.endpoint), each.methods, each.right) if _uses_tools(each) else each
        for each in routes
    ]


def _uses_tools(route: ApiRoute) -> bool:
    return route.path == "/v1/tools" or (route.path in USING_TOOLS and "POST" in (route.methods or ()))


async def _requested_tool(request: Request) -> str | None:
    """Return the name of the tool that a request calls. A malformed request is left for its route to refuse."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if request.url.path == "/v1/calls" and int(request.headers["Content-Length"]) <= LARGEST_BODY:
            return str(json.loads(await request.body())["intent"]["action"])
    return None
