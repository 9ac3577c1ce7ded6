"""An MCP server for Reach's tools, on standard input and output or behind the network listener."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from mcp import MCPError, stdio_server, types
from mcp.server import Server

from reach_daemon.errors import ReachError
from reach_daemon.sdk.adapters import Offer
from reach_daemon.sdk.launch import installed_version
from reach_daemon.wire.calls import ToolInfo

INSTRUCTIONS = (
    "One person's notes, calendars and todos. A tool that changes something only proposes it: with the status "
    '"pending" nothing is done until the person approves it in Reach. Times can be phrases, such as "thursday 3pm".'
)


async def serve(offer: Offer) -> None:
    """Serve the offered tools over MCP until the client closes standard input."""
    server = build_server(
        partial(asyncio.to_thread, offer.tools), lambda name, arguments: asyncio.to_thread(offer.call, name, arguments)
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def build_server(
    tools: Callable[[], Awaitable[list[ToolInfo]]], call: Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]
) -> Server[Any]:
    """Build an MCP server from a function that lists tools, and one that calls a tool and returns its result's JSON."""

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        try:
            return types.ListToolsResult(tools=[_described(tool) for tool in await tools()])
        except ReachError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await call(params.name, params.arguments or {})
        text = types.TextContent(text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result, is_error=result["status"] == "error")

    return Server(
        "reach",
        version=installed_version(),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: ToolInfo) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.level == "read")
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters, annotations=hints)
