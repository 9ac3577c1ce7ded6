"""Versions of a tool: which ones exist, which one serves a call, and what a change of version invalidates.

A tool has one main version. A read can also have trial versions, which get a share of the calls or run as a shadow
whose result is only compared, and retired versions, which go on serving the conversations that began with them.
"""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Self

from reach_connectors.errors import Stale
from reach_daemon.gateway.tools.definition import Arguments, Caller, ReadTool, Tool, WriteTool, traits_of
from reach_daemon.store.callers import CallerStore
from reach_daemon.store.plans import Plan
from reach_daemon.wire.traits import ADMISSION_TRAITS

RETIRED_KEPT = 5
GUARDS = ("outbound", "trusted", "public", "bind", "rate", *ADMISSION_TRAITS)
"""The traits that restrict a call. Every version takes them from the main one, so that none can loosen them."""


@dataclass(frozen=True)
class ToolVersions:
    """All the versions of one tool."""

    main: Tool
    trials: list[Tool] = field(default_factory=list)
    retired: list[Tool] = field(default_factory=list)

    @classmethod
    def build(cls, tools: list[Tool], previous: "ToolVersions | None") -> Self:
        """Group the tools of one name, the main one first. A previous main version that is gone becomes retired."""
        main, *trials = tools
        if isinstance(main, WriteTool):
            return cls(_with_stale_check(main))
        labels = {traits_of(tool).version for tool in tools}
        earlier = [previous.main, *previous.retired] if previous and isinstance(previous.main, ReadTool) else []
        retired = [tool for tool in earlier if traits_of(tool).version not in labels][:RETIRED_KEPT]
        return cls(main, [_with_guards(tool, main) for tool in trials], [_with_guards(tool, main) for tool in retired])

    @property
    def shadows(self) -> list[ReadTool[Any]]:
        """The versions that run beside the main one, and whose results go only to the audit."""
        return [tool for tool in self.trials if isinstance(tool, ReadTool) and traits_of(tool).shadow]

    def find(self, version: str | None) -> Tool | None:
        """Return the version with this label, unless it is a shadow."""
        serving = (tool for tool in (self.main, *self.trials, *self.retired) if not traits_of(tool).shadow)
        return next((tool for tool in serving if traits_of(tool).version == version), None)


class VersionSelector:
    """Chooses the version of a tool for each caller, and keeps a conversation on the version that it first used."""

    def __init__(self, callers: CallerStore) -> None:
        self._callers = callers

    def select(self, versions: ToolVersions, caller: Caller) -> Tool:
        """Return the conversation's pinned version, or else draw one by the trials' shares.

        The draw is a hash of the conversation or request id, so a repeated request gets the same version.
        """
        name, key = versions.main.name, caller.conversation or caller.request_id
        if not (key and (versions.trials or versions.retired)):
            return versions.main
        if pinned := versions.find(self._callers.pinned(caller.conversation, name)):
            return pinned
        draw = int.from_bytes(hashlib.sha256(f"{name} {key}".encode()).digest()[:4]) / 2**32
        for trial in versions.trials:
            draw -= 0 if traits_of(trial).shadow else traits_of(trial).share or 0
            if draw < 0:
                return trial
        return versions.main

    async def pin(self, tool: Tool, caller: Caller) -> str:
        """Pin the caller's conversation to this version of a read. Return a notice if it had another, or else ""."""
        if not (caller.conversation and tool.traits and isinstance(tool, ReadTool)):
            return ""
        earlier, version = self._callers.pinned(caller.conversation, tool.name), tool.traits.version
        if earlier == version:
            return ""
        await self._callers.pin(caller.conversation, tool.name, version)
        return f"Version {earlier} of {tool.name} is gone, so version {version} answered. " if earlier else ""


def is_trial(tool: Tool) -> bool:
    """Whether a tool is declared as a trial version, with a share of the calls or as a shadow."""
    return traits_of(tool).share is not None or traits_of(tool).shadow


def version_error(tool: Tool, siblings: list[Tool]) -> str | None:
    """Say why a tool cannot join the accepted versions of the same name, or return None if it can."""
    name, version = tool.name, traits_of(tool).version
    if isinstance(tool, WriteTool) and is_trial(tool):
        return f"{name} writes, so it can have no share or shadow."
    if is_trial(tool) and not (siblings and isinstance(siblings[0], ReadTool)):
        return f"{name} has a share or a shadow, and there is no other version of that read beside it."
    if version in (traits_of(each).version for each in siblings):
        return f'Two tools called {name} have version "{version}". Give the new one its own.'
    if sum(traits_of(each).share or 0 for each in (tool, *siblings)) > 1:
        return f"The shares of {name} add up to more than 1."
    return None


def edition(tool: Tool) -> str:
    """Return a key that changes whenever the tool's version label or its definition does."""
    return f"{traits_of(tool).version}:{tool.revision}"


def _with_guards(tool: Tool, main: Tool) -> Tool:
    """Give a version the main one's restrictions. If only this version is outbound, it stays outbound."""
    own = traits_of(tool)
    guards = {name: getattr(traits_of(main), name) for name in GUARDS}
    if own.outbound and not guards["outbound"]:
        guards |= {"outbound": True, "trusted": own.trusted}
    return replace(tool, traits=own.model_copy(update=guards | {"bind": own.bind | guards["bind"]}))


def _with_stale_check(tool: WriteTool[Any]) -> WriteTool[Any]:
    """Wrap a write so that its plans record its edition, and go stale if it has changed by the time of approval."""

    async def plan(arguments: Arguments) -> Plan:
        return (await tool.plan(arguments)).model_copy(update={"edition": edition(tool)})

    async def recheck(planned: Plan) -> None:
        if planned.edition != edition(tool):
            raise Stale(f"The tool {tool.name} has changed since this was proposed")
        if tool.recheck:
            await tool.recheck(planned)

    return replace(tool, plan=plan, recheck=recheck)
