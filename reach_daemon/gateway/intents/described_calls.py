"""Turns a call that has a description into an ordinary one, or into a question for its caller."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from reach_daemon.errors import Ambiguous
from reach_daemon.gateway.error_mapping import as_reach_error, error_result
from reach_daemon.gateway.idempotency import IdempotentCalls
from reach_daemon.gateway.intents.inference import Inference, choose, infer
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools import keyword_search
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.gateway.tools.refused_arguments import refused_entry
from reach_daemon.models.client import ModelClient
from reach_daemon.store.database import new_id
from reach_daemon.wire.calls import Result, ToolInfo

ROUTE = "(route)"
"""What the audit calls the step from a description to a call."""


class DescribedCalls:
    """Works only with the tools and arguments that the caller is shown, and makes the call as that caller."""

    def __init__(self, gateway: Gateway, calls: IdempotentCalls, model: ModelClient) -> None:
        self._gateway = gateway
        self._calls = calls
        self._model = model

    async def call(
        self, name: str | None, description: str, arguments: dict[str, Any], caller: Caller, fields: list[str] | None
    ) -> Result:
        """Call the named tool, or else the one that fits. With no arguments and a model, they are inferred."""
        asked = {"action": name, "description": description, "params": arguments}
        if not arguments and description.strip() and await self._model.available():
            inferring = partial(self._infer_and_call, name, description, caller, fields)
            return await self._calls.once(ROUTE, asked, caller, fields, inferring)
        try:
            name = name or keyword_search.choose_tool(self._gateway.tools(caller), description, set(arguments))
        except Exception as error:
            return await self._refuse(asked, _with_id(caller), error)
        return (await self._calls.call(name, arguments, caller, fields)).model_copy(update={"tool": name})

    async def _infer_and_call(
        self, name: str | None, description: str, caller: Caller, fields: list[str] | None, once: str | None
    ) -> Result:
        asked, caller = {"action": name, "description": description}, _with_id(caller)
        try:
            tools = self._gateway.tools(caller)
            fitting = (
                [tool for tool in tools if tool.name == name]
                if name
                else keyword_search.closest_tools(tools, description)
            )
            if not fitting or (len(fitting) == 1 and not fitting[0].parameters["properties"]):
                name, found = name or fitting[0].name, None
            else:
                await self._gateway.admit_description(description, caller)
                tool = fitting[0] if len(fitting) == 1 else await choose(self._model, fitting, description)
                if tool is None:
                    raise keyword_search.which_of(fitting)
                name = tool.name
                found = await infer(self._model, tool, description) if tool.parameters["properties"] else None
                if found and found.missing:
                    raise _question(tool, found)
        except Exception as error:
            return (await self._refuse(asked, caller, error)).model_copy(update={"tool": name})
        if found is None:
            result = await self._gateway.call(name, {}, caller, once=once, fields=fields)
            return result.model_copy(update={"tool": name})
        return await self._call(name, found, asked, caller, fields, once)

    async def _call(
        self,
        name: str,
        found: Inference,
        asked: dict[str, Any],
        caller: Caller,
        fields: list[str] | None,
        once: str | None,
    ) -> Result:
        """Make a call with inferred arguments. A write carries a warning, so no standing rule covers it."""
        notice = _notice(found)
        routed = Result(request_id=caller.request_id or "", status="ok", summary=notice, data={"tool": name})
        routed = await self._gateway.audit_refusal(ROUTE, asked, caller, routed)
        if routed.error:
            return routed
        result = await self._gateway.call(
            name, found.arguments, caller, once=once, fields=fields, warnings=[routed.summary]
        )
        summary = f"{routed.summary} {result.summary}"
        error = result.error and result.error.model_copy(update={"message": summary})
        return result.model_copy(update={"tool": name, "inferred": found.arguments, "summary": summary, "error": error})

    async def _refuse(self, asked: dict[str, Any], caller: Caller, error: Exception) -> Result:
        refusal = error_result(caller.request_id or "", as_reach_error(error))
        return await self._gateway.audit_refusal(ROUTE, asked, caller, refusal, refused=refused_entry(error))


def _with_id(caller: Caller) -> Caller:
    return replace(caller, request_id=caller.request_id or f"call-{new_id()}")


def _notice(found: Inference) -> str:
    given = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in found.arguments.items())
    notice = f"Inferred from the description: {given or 'no arguments'}."
    return f"{notice} Not clear from it, and left out: {', '.join(found.dropped)}." if found.dropped else notice


def _question(tool: ToolInfo, found: Inference) -> Ambiguous:
    about = {name: tool.parameters["properties"].get(name, {}).get("description", "") for name in found.missing}
    wanted = " and ".join(f"{name} ({text.rstrip('.')})" if text else name for name, text in about.items())
    data = {"missing": found.missing, "inferred": found.arguments, "candidates": [tool.as_json()]}
    return Ambiguous(f"{tool.name} needs {wanted}, which the description does not give. What should it be?", data)
