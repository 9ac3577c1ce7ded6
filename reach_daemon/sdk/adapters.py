"""Adapters that give Reach's tools to other agent frameworks. An agent can read and propose, but never approve."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reach_daemon.errors import InvalidArguments, ReachError, UnknownTool
from reach_daemon.sdk.client import Client
from reach_daemon.wire.calls import Result, ToolInfo

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

AGAIN = "Make the same call later for its result."
SINGLE = "reach_call"
PROPOSES = " It only proposes the change, which waits for the person's approval."


class Offer:
    """The set of tools that is offered to one outside agent, with the means to call them.

    These are a profile's tools, or else all the owner's. With `built_in`, the person's own tools are left out.
    """

    def __init__(
        self, client: Client, profile: str | None = None, scope: str | None = None, *, built_in: bool = False
    ) -> None:
        self._client = client
        self._identity: dict[str, Any] = {"profile": profile, "scope": scope}
        self._built_in = built_in
        self._jobs: dict[str, str] = {}

    def tools(self) -> list[ToolInfo]:
        """List the tools on offer. The description of each tool that writes says that it only proposes."""
        tools = self._client.tools(**self._identity).tools
        return [as_offered(tool) for tool in tools if tool.built_in or not self._built_in]

    def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Call a tool and return its result as JSON.

        An error is returned too, not raised, so that the model can read it.
        """
        try:
            if self._built_in and name not in self._names:
                raise UnknownTool(
                    f'There is no tool called "{name}" here. Others than the built-in ones need a profile.'
                )
            return self._result(name, arguments).as_json()
        except ReachError as error:
            return refusal(error)

    def _result(self, name: str, arguments: dict[str, Any]) -> Result:
        """Call a tool or, if the same call is still pending as a job, fetch that job's result.

        An agent has no other way to ask for a job's result than to repeat its call.
        """
        key = json.dumps([name, arguments], sort_keys=True, default=str)
        if job := self._jobs.pop(key, None):
            result = self._client.result(job, shaped=True, scope=self._identity["scope"])
        else:
            result = self._client.call(name, arguments, shaped=True, **self._identity)
        if not (result.job_id and result.status == "pending"):
            return result
        self._jobs[key] = result.job_id
        return to_repeat(result)

    @cached_property
    def _names(self) -> set[str]:
        return {tool.name for tool in self.tools()}


class OpenAITools:
    """For OpenAI-style function calling: a function for each tool, or with `single` one `reach_call` for them all."""

    def __init__(
        self, client: Client, *, profile: str | None = None, scope: str | None = None, single: bool = False
    ) -> None:
        self._offer = Offer(client, profile, scope)
        self._single = single

    def definitions(self) -> list[dict[str, Any]]:
        """Return the function definitions to pass as `tools` in a chat completion request."""
        tools = [_single(self._offer.tools())] if self._single else self._offer.tools()
        wanted = {"name", "description", "parameters"}
        return [{"type": "function", "function": tool.model_dump(include=wanted)} for tool in tools]

    def answer(self, tool_call: Any) -> dict[str, Any]:
        """Carry out one of a reply's `tool_calls`, as an object or a dict, and give the message to send back."""
        call = tool_call if isinstance(tool_call, dict) else tool_call.model_dump()
        try:
            name, arguments = call["function"]["name"], _object(call["function"].get("arguments"))
            if name == SINGLE:
                name, arguments = str(arguments.get("action")), _object(arguments.get("params"))
            result = self._offer.call(name, arguments)
        except InvalidArguments as error:
            result = refusal(error)
        return {"role": "tool", "tool_call_id": call.get("id"), "content": json.dumps(result, ensure_ascii=False)}


def langchain_tools(client: Client, *, profile: str | None = None, scope: str | None = None) -> "list[BaseTool]":
    """Return Reach's tools as LangChain tools, each of which returns JSON text. This needs langchain-core."""
    from langchain_core.tools import StructuredTool

    offer = Offer(client, profile, scope)

    def adapted(tool: ToolInfo) -> StructuredTool:
        def run(**arguments: Any) -> str:
            return json.dumps(offer.call(tool.name, arguments), ensure_ascii=False)

        return StructuredTool(name=tool.name, description=tool.description, args_schema=tool.parameters, func=run)

    return [adapted(tool) for tool in offer.tools()]


def as_offered(tool: ToolInfo) -> ToolInfo:
    """Return a tool whose description, if it writes, says that it only proposes."""
    return tool if tool.level == "read" else tool.model_copy(update={"description": tool.description + PROPOSES})


def to_repeat(result: Result) -> Result:
    """Return a job's pending result, with a summary that tells the agent to repeat its call."""
    return result.model_copy(update={"summary": f"{result.summary.rstrip('.')}. {AGAIN}"})


def refusal(error: ReachError) -> dict[str, Any]:
    """Turn an error into the JSON of a failed tool result."""
    return {"status": "error", "summary": str(error), "error": {"code": error.code, "message": str(error)}}


def _single(tools: list[ToolInfo]) -> ToolInfo:
    """Describe all the tools as one `reach_call` tool, which takes a tool's name and its arguments."""

    def line(tool: ToolInfo) -> str:
        required = tool.parameters.get("required", ())
        names = ", ".join(name if name in required else f"{name}?" for name in tool.parameters.get("properties", ()))
        return f"{tool.name}({names}): {tool.description.removesuffix(PROPOSES)}"

    action = {"type": "string", "enum": [tool.name for tool in tools], "description": "\n".join(map(line, tools))}
    params = {"type": "object", "description": "The action's arguments."}
    return ToolInfo(
        name=SINGLE,
        description="Use one of the person's tools. A change is only proposed, and waits for their approval.",
        level="sensitive",
        parameters={"type": "object", "properties": {"action": action, "params": params}, "required": ["action"]},
    )


def _object(given: Any) -> dict[str, Any]:
    """Parse a tool call's arguments, given as JSON text or as a dict. Raises unless they are an object."""
    try:
        arguments = (json.loads(given) if given and isinstance(given, str) else given) or {}
    except (ValueError, RecursionError) as error:
        raise InvalidArguments(f"The arguments are not JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise InvalidArguments("The arguments must be a JSON object.")
    return arguments
