"""The tools that exist, who may see them, and what arguments they take."""

import difflib
from typing import Any

from pydantic import ValidationError

from reach_daemon.errors import InvalidArguments, NotAllowed, UnknownTool
from reach_daemon.gateway.tool import Arguments, Caller, Tool
from reach_daemon.wire.base import Problem
from reach_daemon.wire.calls import ToolInfo


class Registry:
    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}
        self._groups: dict[str, list[str]] = {}

    def register(self, *tools: Tool) -> None:
        self._tools.update({tool.name: tool for tool in tools})

    def install(self, group: str, tools: list[Tool]) -> list[Problem]:
        for name in self._groups.pop(group, []):
            self._tools.pop(name, None)
        taken = [tool.name for tool in tools if tool.name in self._tools]
        self.register(*(tool for tool in tools if tool.name not in taken))
        self._groups[group] = [tool.name for tool in tools if tool.name not in taken]
        return [Problem(source=name, message=f"Another tool is called {name}.") for name in taken]

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def resolve(self, name: str, caller: Caller) -> Tool:
        allowed = self._allowed(caller)
        if name in allowed:
            return allowed[name]
        if name in self._tools:
            raise NotAllowed(f"{caller.name} may not use {name}.")
        near = difflib.get_close_matches(name, allowed, n=1)
        advice = f"Did you mean {near[0]}?" if near else "`reach tools` lists them."
        raise UnknownTool(f'There is no tool called "{name}". {advice}')

    def described(self, caller: Caller) -> list[ToolInfo]:
        return [
            ToolInfo(name=name, description=tool.description, level=tool.level, parameters=_schema(tool.parameters))
            for name, tool in self._allowed(caller).items()
        ]

    def _allowed(self, caller: Caller) -> dict[str, Tool]:
        if caller.tools is None:
            return self._tools
        return {name: tool for name, tool in self._tools.items() if name in caller.tools}


def validate(tool: Tool, arguments: dict[str, Any]) -> Arguments:
    try:
        parsed: Arguments = tool.parameters.model_validate(arguments)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
            for fault in error.errors()
        ]
        schema = _schema(tool.parameters)
        signature = ", ".join(name + "?" * (name not in schema.get("required", ())) for name in schema["properties"])
        raise InvalidArguments(f"{'; '.join(faults)}. The call is {tool.name}({signature}).") from None
    return parsed


def _schema(parameters: type[Arguments]) -> dict[str, Any]:
    """Without the titles that pydantic makes up, which only cost a model tokens."""
    schema = parameters.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    return schema
