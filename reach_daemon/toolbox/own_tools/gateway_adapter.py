"""Adapts the person's own tools to the gateway: a read runs at once, and a write becomes a plan to make the call."""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from reach_connectors.errors import ConnectorError, Declined, InProgress, Stale, Uncertain, Unreachable
from reach_connectors.patches import Outcome, Patch
from reach_daemon.config.secrets import Secrets
from reach_daemon.errors import ReachError, TimedOut
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.reads.result_limits import select_fields
from reach_daemon.gateway.tools.definition import CALLER, Arguments, Caller, ReadTool, Tool, ToolOutput, WriteTool
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.sdk.tools import Preview
from reach_daemon.store.callbacks import Callback
from reach_daemon.store.plans import Plan
from reach_daemon.store.unicode import well_formed
from reach_daemon.toolbox.own_tools.definition import ToolDefinition, fingerprint
from reach_daemon.wire.base import Shape

SUMMARY_CHARACTERS = 100
LARGEST_RECEIPT = 200_000


class PatchCall(Shape):
    """A proposed call, as its patch holds it. It is stored, so its fields are part of the data format."""

    arguments: dict[str, Any]
    request_id: str | None = None
    profile: str | None = None
    scope: str | None = None
    before: str | None = None
    """A hash of what the tool's own preview found."""
    callback: str | None = None
    """The id of the callback that completes it, from when it is about to be sent."""


def as_tool(tool: ToolDefinition) -> Tool:
    """Wrap a tool definition as the gateway's `ReadTool` or `WriteTool`."""
    described = (tool.name, tool.description, tool.parameters)
    portable = tool.revision + tool.login
    if tool.level == "read":
        back = tool.callback is not None
        return ReadTool(*described, tool.call, "read", tool.traits, tool.revision, portable=portable, calls_back=back)
    return WriteTool(*described, partial(_plan, tool), tool.level, None, tool.traits, tool.revision, portable=portable)


class ToolWriter:
    """The `Writable` that makes one tool's approved calls and undoes them.

    It cannot inspect what a call did, so the outcome of one that got no answer stays unknown, unless it calls back.
    """

    def __init__(
        self, name: str, current: Callable[[str], Awaitable[list[ToolDefinition]]], gateway: Gateway, secrets: Secrets
    ) -> None:
        self._name = name
        self._current = current
        self._gateway = gateway
        self._secrets = secrets

    async def rebase(self, patch: Patch) -> Patch:
        tool, call, arguments = await self._unpack(patch)
        if patch.after is None and not tool.undo:
            raise ConnectorError(f"{tool.name} has no undo")
        if patch.after and call.before and call.before != await self._current_before_hash(tool, arguments):
            raise Stale(f"What {tool.name} would change is no longer as the preview showed it")
        if tool.callback:
            return replace(patch, after=call.model_copy(update={"callback": uuid.uuid4().hex}).model_dump_json())
        return patch

    async def write(self, patch: Patch) -> Patch:
        tool, call, arguments = await self._unpack(patch)
        attempt = partial(tool.call, arguments)
        if patch.after is None and tool.undo:
            attempt = partial(tool.undo, arguments, json.loads(patch.receipt or "{}").get("data", {}))
        send = partial(self._gateway.send, tool.name, attempt)
        try:
            if tool.callback and call.callback:
                started = Callback(
                    id=call.callback,
                    tool=tool.name,
                    version=tool.traits.version,
                    arguments=call.arguments,
                    request_id=call.request_id or "",
                )
                await self._gateway.callbacks.send(started, tool.callback, send)
                raise InProgress(f"{tool.name} was sent")
            reading = await send()
        except (ReachError, ConnectorError) as error:
            kinds = (Uncertain, Unreachable, Declined, Stale)
            kind = next((kind for kind in kinds if isinstance(error, kind)), ConnectorError)
            raise kind(self._secrets.redact(str(error))) from None
        data = select_fields(self._secrets.redact_data(reading.data), tool.traits.fields)
        return replace(patch, receipt=_receipt(ToolOutput(self._secrets.redact(reading.summary), data)))

    async def completion(self, patch: Patch) -> Patch | None:
        callback_id = patch.after and PatchCall.model_validate_json(patch.after).callback
        if not (callback_id and (call := await self._gateway.callbacks.get(callback_id))):
            return None
        if not call.ending:
            raise InProgress(f"It was sent, and waits for the service behind {self._name} to say how it ended")
        if error := call.ending.error:
            raise (Uncertain if error.code == TimedOut.code else ConnectorError)(error.message)
        tools = [tool for tool in await self._current(self._name) if tool.traits.version == call.version]
        data = select_fields(call.ending.data, tools[0].traits.fields) if tools else {}
        return replace(patch, receipt=_receipt(ToolOutput("", data)))

    async def outcome(self, patch: Patch) -> Outcome:
        return "unknown"

    async def _current_before_hash(self, tool: ToolDefinition, arguments: Arguments) -> str | None:
        try:
            return _before_hash(await asyncio.wait_for(_preview(tool, arguments), timeout_of(tool.traits)))
        except (TimeoutError, Uncertain):
            raise Unreachable(f"The preview of {tool.name} gave no answer") from None
        except ReachError as error:
            raise Stale(self._secrets.redact(str(error))) from None

    async def _unpack(self, patch: Patch) -> tuple[ToolDefinition, PatchCall, Arguments]:
        tools = await self._current(self._name)
        tool = next((each for each in tools if each.revision == patch.key), None)
        if tool is None:
            raise Stale(f"The tool {self._name} has {'changed' if tools else 'gone'} since this was proposed")
        call = PatchCall.model_validate_json(patch.after or patch.before or "")
        CALLER.set(Caller(request_id=call.request_id, profile=call.profile, scope=call.scope))
        try:
            return tool, call, await tool.parameters.validated(call.arguments)
        except (TimedOut, Uncertain) as error:  # a Python tool's process is stuck or has ended, and nothing was sent
            raise Unreachable(str(error)) from None


async def _plan(tool: ToolDefinition, arguments: Arguments) -> Plan:
    """Plan a call to a writing tool. Whatever the tool's own preview says, every argument is shown in full."""
    shown, caller = await _preview(tool, arguments), CALLER.get()
    values = {
        name: value for name, value in arguments.model_dump(mode="json", by_alias=True).items() if value is not None
    }
    given = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
    line = f"{tool.name}({', '.join(f'{name}={value}' for name, value in given.items())})"
    short = line if len(line) <= SUMMARY_CHARACTERS else f"{line[:SUMMARY_CHARACTERS]}…)"
    listed = [f"{name}: {values[name] if isinstance(values[name], str) else value}" for name, value in given.items()]
    by_hand = tool.level == "manual"
    call = PatchCall(
        arguments=arguments.model_dump(mode="json", by_alias=True),
        request_id=caller.request_id,
        profile=caller.profile,
        scope=caller.scope,
        before=_before_hash(shown),
    )
    warnings = list(shown.warnings)
    if not tool.undo and not by_hand:
        warnings.append("This cannot be undone.")
    return Plan(
        summary=" ".join(shown.summary.split()) or f"{'Do by hand:' if by_hand else 'Run'} {short}",
        before=None if shown.before is None else str(shown.before),
        after="\n".join(filter(None, [str(shown.after or tool.description), *listed])),
        patches=[] if by_hand else [Patch(f"tool:{tool.name}", tool.revision, None, call.model_dump_json())],
        target=tool.name,
        pinned=arguments.model_dump(mode="json", by_alias=True, exclude_unset=True),
        warnings=warnings,
        undoable=bool(tool.undo),
    )


async def _preview(tool: ToolDefinition, arguments: Arguments) -> Preview:
    return (tool.preview and await tool.preview(arguments)) or Preview("")


def _before_hash(preview: Preview) -> str | None:
    return None if preview.before is None else fingerprint(preview.before)


def _receipt(reading: ToolOutput) -> str:
    whole = json.dumps(well_formed({"summary": reading.summary, "data": reading.data}), default=str)
    too_large = (
        f"{reading.summary[:1000]} The result is past the limit of {LARGEST_RECEIPT:,} characters, and was not kept."
    )
    return whole if len(whole) <= LARGEST_RECEIPT else json.dumps({"summary": too_large.strip(), "data": {}})
