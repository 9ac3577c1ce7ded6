"""Serves a principal's tools over MCP's Streamable HTTP. It keeps no sessions, so each request shows its token."""

import asyncio
import json
from collections.abc import MutableMapping
from functools import partial
from importlib import import_module
from typing import Any

from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from reach_daemon.api.http import ApiRoute, error_response, parse_query
from reach_daemon.api.principals import Right, principal_of
from reach_daemon.api.tools import Identity
from reach_daemon.app import App
from reach_daemon.errors import ReachError
from reach_daemon.gateway.reads.result_digest import digest_result
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.sdk.adapters import as_offered, refusal, to_repeat
from reach_daemon.wire.calls import ToolInfo

PATH = "/mcp"
MOST_PENDING = 1000


def route(app: App) -> ApiRoute:
    jobs: MutableMapping[str, str] = LRUCache(MOST_PENDING)

    async def tools(caller: Caller) -> list[ToolInfo]:
        await app.tool_loader.refresh(None)
        return list(map(as_offered, app.gateway.tools(caller)))

    async def call(caller: Caller, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Call a tool or, if the same call is still pending as a job, fetch that job's result."""
        key = json.dumps([caller.credential, caller.scope, name, arguments], sort_keys=True)
        await app.tool_loader.refresh(name)
        try:
            if job := jobs.pop(key, None):
                result = await app.gateway.result(job, only_of=caller)
            else:  # a write that a rule approves must not stop halfway when the token is revoked
                result = await asyncio.shield(app.gateway.call(name, arguments, caller))
        except ReachError as error:
            return refusal(error)
        result = digest_result(result)
        if result.job_id and result.status == "pending":
            jobs[key], result = result.job_id, to_repeat(result)
        return result.as_json()

    async def endpoint(request: Request) -> Response:
        try:
            caller = parse_query(request, Identity).caller(principal_of(request))
        except ReachError as error:
            return error_response(error)
        # The mcp package takes a second to import, so that waits for the first request, and is done off the loop.
        module = await asyncio.to_thread(import_module, "reach_daemon.sdk.mcp_server")
        return _Exchange(module.build_server(partial(tools, caller), partial(call, caller)))

    return ApiRoute(PATH, endpoint, ["POST"], Right.CALL)


class _Exchange(Response):
    """A response that has an MCP server read the request and answer it."""

    def __init__(self, server: Any) -> None:
        super().__init__()
        self._server = server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        sessions = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        async with sessions.run():
            await sessions.handle_request(scope, receive, send)
