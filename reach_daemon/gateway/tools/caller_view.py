"""The tools as one caller sees them: only those that it may use, each in the version that is chosen for it."""

import difflib

from reach_daemon.errors import NotAllowed, UnknownTool
from reach_daemon.gateway.tools.definition import OWNER, Caller, Tool, is_person_only
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.registry import ToolRegistry, describe_tool
from reach_daemon.gateway.tools.versions import VersionSelector
from reach_daemon.wire.calls import ToolInfo


class ToolResolver:
    """Looks tools up on behalf of a caller."""

    def __init__(self, registry: ToolRegistry, permissions: Permissions, selector: VersionSelector) -> None:
        self._registry = registry
        self._permissions = permissions
        self._selector = selector

    def list_tools(self, caller: Caller) -> list[ToolInfo]:
        """Describe the tools that a caller may use, without the arguments that its identity fills in."""
        caller = self._permissions.admit(caller)
        return [describe_tool(tool, self._permissions.bound_arguments(tool, caller)) for tool in self._allowed(caller)]

    def resolve(self, name: str, caller: Caller) -> Tool:
        """Return the version of a tool that serves this caller. Raises `UnknownTool` or `NotAllowed`."""
        if name not in self._registry.versions:
            near = difflib.get_close_matches(name, [tool.name for tool in self._allowed(caller)], n=1)
            advice = f"Did you mean {near[0]}?" if near else "`reach tools` lists them."
            raise UnknownTool(f'There is no tool called "{name}". {advice}')
        tool = self._selector.select(self._registry.versions[name], caller)
        if refusal := self._permissions.refusal(tool, caller):
            raise NotAllowed(refusal)
        return tool

    def _allowed(self, caller: Caller) -> list[Tool]:
        tools = (self._selector.select(versions, caller) for versions in self._registry.versions.values())
        allowed = (tool for tool in tools if not (is_person_only(tool) or self._permissions.refusal(tool, caller)))
        return [tool for tool in allowed if self._may_use_steps(tool, caller)]

    def _may_use_steps(self, tool: Tool, caller: Caller) -> bool:
        """Whether a composite is of use to a caller. The owner is shown them all, to grant them or give a scope."""
        if caller.name == OWNER or not tool.steps.tools:
            return True
        try:
            caller = self._permissions.admit(caller.in_composite(tool.steps.profile))
        except NotAllowed:
            return False
        needed = (self._registry.versions.get(name) for name in tool.steps.tools)
        return all(
            versions and not self._permissions.refusal(self._selector.select(versions, caller), caller)
            for versions in needed
        )
