"""Loads the tools of an MCP server. Their list is cached on disk, so the server runs only while they are in use."""

import asyncio
import json
from importlib import import_module
from typing import TYPE_CHECKING, Any

from reach_connectors import files
from reach_connectors.errors import Stale
from reach_daemon.config.own_tools import AuthSettings, McpSettings, parse_declaration
from reach_daemon.errors import SettingsError
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.toolbox.own_tools.definition import LoadContext, LoadResult, ToolDefinition, fingerprint, json_or_text

if TYPE_CHECKING:
    from reach_daemon.toolbox.own_tools.mcp.connection import McpConnection, ToolListing


async def load(values: dict[str, Any], context: LoadContext) -> LoadResult:
    server = _Server(parse_declaration(McpSettings, values, context.folder), context)
    try:
        await server.open()
    except BaseException:
        await server.close()
        raise
    return server.loaded


class _Server:
    def __init__(self, settings: McpSettings, context: LoadContext) -> None:
        self.loaded = LoadResult(close=self.close, trial=self._fetch_tools)
        self._settings = settings
        self._context = context
        self._kept = context.state / f"mcp-{fingerprint(settings.name, settings.command, settings.url, settings.env)}"
        self._listing: ToolListing = {}
        self._link: McpConnection | None = None

    async def open(self) -> None:
        if isinstance(kept := json_or_text((files.read(self._kept) or b"").decode(errors="replace")), dict):
            await self._offer(kept)
        else:
            await self._fetch_tools()

    async def close(self) -> None:
        if self._link:
            await self._link.close()

    async def _fetch_tools(self) -> None:
        await (await self._connection()).refresh()

    async def _connection(self) -> "McpConnection":
        module = await asyncio.to_thread(import_module, f"{__package__}.connection")  # which takes a second
        self._link = link = self._link or module.McpConnection(self._settings, self._context, self._on_listing)
        return link

    async def _on_listing(self, listing: "ToolListing") -> None:
        if listing != self._listing:
            data = json.dumps(listing).encode()
            await asyncio.to_thread(lambda: files.replace(self._kept, files.version(files.read(self._kept)), data))
            await self._offer(listing)
            self._context.changed()

    async def _offer(self, listing: "ToolListing") -> None:
        self.loaded.tools, self.loaded.faults = await asyncio.to_thread(self._defined, listing)
        self._listing = listing

    def _defined(self, listing: "ToolListing") -> tuple[list[ToolDefinition], list[str]]:
        settings, tools = self._settings, []
        missing = {*(settings.tools or ()), *settings.levels} - set(listing)
        faults = [f"It has no tool called {name}, only {', '.join(listing)}." for name in sorted(missing)]
        for name, described in listing.items():
            try:
                if settings.tools is None or name in settings.tools:
                    tools.append(self._define(name, described))
            except SettingsError as error:
                faults.append(f"{name}: {error}")
        return tools, faults

    def _define(self, name: str, described: dict[str, Any]) -> ToolDefinition:
        """Define one of the server's tools. Its level comes from the settings, never from the server's own hints."""
        settings, level = self._settings, self._settings.levels.get(name, "sensitive")

        async def call(arguments: Arguments) -> ToolOutput:
            link = await self._connection()
            async with link.connected() as client:
                if level != "read" and self._listing.get(name) != described:
                    raise Stale(f"The server has changed {name} since this was proposed")
                return await link.call(client, name, arguments.model_dump(), reads=level == "read")

        return ToolDefinition(
            settings.tool_name(name),
            described["description"],
            level,
            arguments_from_schema(described["parameters"]),
            settings.traits(outbound=level == "read"),
            fingerprint(settings.command, settings.url, settings.env, level, name, described),
            call,
            login=fingerprint(settings.model_dump(include=set(AuthSettings.model_fields))),
        )
