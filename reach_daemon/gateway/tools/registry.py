"""The registry of tools, and the schemas and validation of their arguments."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reach_daemon.config.refused_text import refused_text
from reach_daemon.errors import InvalidArguments, ReachError
from reach_daemon.gateway.tools.definition import Arguments, Tool, traits_of, usage_of
from reach_daemon.gateway.tools.json_schema import schema_checker
from reach_daemon.gateway.tools.versions import ToolVersions, is_trial, version_error
from reach_daemon.wire.base import Problem
from reach_daemon.wire.calls import ToolInfo

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,63}")
RESERVED = ("reply", "read_more", "remember")
"""The names of the tools that chat runs itself, which no other tool may take."""


class ToolRegistry:
    """Holds the versions of every tool by name, in the order of registration."""

    def __init__(self) -> None:
        self.versions: dict[str, ToolVersions] = {}
        self._groups: dict[str, list[str]] = {}
        self._last: dict[str, ToolVersions] = {}  # a tool is away for a moment while its file is loaded again

    def register(self, *tools: Tool) -> None:
        """Add built-in tools, without checking them."""
        self.versions.update({tool.name: ToolVersions(tool) for tool in tools})

    def install(self, group: str, tools: list[Tool]) -> list[Problem]:
        """Replace a group of the person's own tools. Return the problems of those that were refused."""
        self._last |= {name: self.versions.pop(name) for name in self._groups.get(group, [])}
        named: defaultdict[str, list[Tool]] = defaultdict(list)
        problems = []
        for tool in sorted(tools, key=is_trial):
            if fault := self._fault(tool, named[tool.name]):
                problems.append(Problem(source=tool.name, message=fault))
            else:
                named[tool.name].append(tool)
        accepted = {name: ToolVersions.build(each, self._last.get(name)) for name, each in named.items() if each}
        self.versions |= accepted
        self._groups[group] = list(accepted)
        return problems

    def get(self, name: str) -> Tool | None:
        """Return the main version of a tool, or None if there is no such tool."""
        return self.versions[name].main if name in self.versions else None

    def _fault(self, tool: Tool, siblings: list[Tool]) -> str | None:
        name, traits = tool.name, traits_of(tool)
        if not NAME.fullmatch(name):
            return f'"{name}" cannot name a tool. Use up to 64 plain letters, digits and underscores.'
        if name in self.versions or name in RESERVED or (siblings and not is_trial(tool)):
            return f"Another tool is called {name}. Rename one, or give a new version of a read a share or a shadow."
        if fault := version_error(tool, siblings):
            return fault
        try:
            if traits.returns:
                schema_checker(traits.returns)
            parameters = schema_of(tool)["properties"].keys()
        except (ReachError, TypeError, RuntimeError) as error:  # the last two are pydantic's, for a type with no schema
            return f"{name}: {error}"
        try:
            refused_text(tuple(traits.refused_values), tuple(traits.refused_patterns))
        except ValueError as error:
            return f"{name}: {error}."
        marked = {argument for example in usage_of(tool).taught for argument in example.arguments}
        for verb, named in (("binds", traits.bind), ("gives a role to", traits.roles), ("has an example with", marked)):
            if unknown := set(named) - parameters:
                return f"{name} {verb} {min(unknown)}, which is not one of its parameters."
        return None


async def validate_arguments(tool: Tool, arguments: dict[str, Any], bound: dict[str, Any] | None = None) -> Arguments:
    """Parse a call's arguments, or raise `InvalidArguments` with each fault and the tool's signature.

    `bound` holds the values that come from the caller's identity, which the call may not set.
    """
    bound = bound or {}
    faults = [_unknown_argument(name) for name in bound if name in arguments]
    try:
        if not faults:
            parsed: Arguments = await tool.parameters.validated(arguments | bound)
            return parsed
    except ValidationError as error:
        faults = [_in_words(fault) for fault in error.errors()]
    schema = describe_tool(tool, bound).parameters
    signature = ", ".join(name if name in schema.get("required", ()) else f"{name}?" for name in schema["properties"])
    raise InvalidArguments(f"{'; '.join(faults)}. The call is {tool.name}({signature}).")


def _in_words(fault: ErrorDetails) -> str:
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return _unknown_argument(name)
    return f"{name}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")


def _unknown_argument(name: str) -> str:
    return f"{name}: There is no such argument"


def describe_tool(tool: Tool, hidden: Collection[str] = ()) -> ToolInfo:
    """Describe a tool for a client or a model, without its `hidden` arguments."""
    schema = schema_of(tool)
    if hidden:
        properties = {name: part for name, part in schema["properties"].items() if name not in hidden}
        required = [name for name in schema.get("required", ()) if name not in hidden]
        schema = schema | {"properties": properties, "required": required}
    return ToolInfo(
        name=tool.name,
        description=tool.description,
        level=tool.level,
        parameters=schema,
        built_in=not (tool.traits or tool.revision),
    )


def schema_of(tool: Tool) -> dict[str, Any]:
    """Return the JSON Schema of a tool's arguments. It is cached and shared, so do not change it.

    The titles that pydantic makes up are removed, since they only cost a model tokens.
    """
    parameters: Any = tool.parameters
    return _schema(parameters)


@lru_cache(maxsize=2000)
def _schema(parameters: type[Arguments]) -> dict[str, Any]:
    schema = parameters.model_json_schema()
    schema["properties"] = {
        name: {} if part is True else part for name, part in schema["properties"].items() if part is not False
    }
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    return schema
