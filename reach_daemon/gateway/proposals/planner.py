"""Turns a call of a writing tool into a proposal that is not stored yet."""

import asyncio
from dataclasses import replace
from typing import Any, get_args

from reach_connectors.errors import ConnectorError
from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.errors import ReachError, TimedOut, UnknownTool
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.gateway.reads.outbound_approval import SOURCE, approval_tool
from reach_daemon.gateway.tools.definition import CALLER, Arguments, Caller, ReadTool, WriteTool
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.gateway.tools.refused_arguments import check_refused
from reach_daemon.gateway.tools.registry import ToolRegistry, validate_arguments
from reach_daemon.store.database import new_id
from reach_daemon.store.plans import Plan
from reach_daemon.store.proposals import ProposalRecord
from reach_daemon.store.unicode import well_formed
from reach_daemon.wire.calls import Level

SHOWN = ("summary", "before", "after", "warnings", "beyond_undo")


class ProposalPlanner:
    def __init__(self, registry: ToolRegistry, secrets: Secrets, clock: Clock) -> None:
        self._registry = registry
        self._redact = secrets.redact_data
        self._clock = clock

    async def draft(self, tool: WriteTool[Any], arguments: Arguments, caller: Caller) -> ProposalRecord:
        """Have a writing tool plan a call, and return the plan as a proposal's record without storing it."""
        plan = await self._plan(tool, arguments, caller)
        return ProposalRecord(
            id=new_id(),
            tool=tool.name,
            arguments=self._redact(arguments.model_dump(mode="json", exclude_unset=True, by_alias=True)),
            level=max(tool.level, plan.level, key=get_args(Level).index),
            plan=self._redacted(plan),
            caller=caller.label,
            identity=replace(caller, request_id=None, run=None, reason="").stored(),
            reason=self._redact(caller.reason),
            request_id=caller.request_id or new_id(),
            run=caller.run,
            created=self._clock.now().replace(microsecond=0),
        )

    async def redraft(self, record: ProposalRecord, changes: dict[str, Any]) -> ProposalRecord:
        """Plan a proposal again from the sources' current state, with changed arguments. None removes an argument."""
        tool = self._registry.get(record.tool)
        await check_refused(tool, changes)
        if isinstance(tool, ReadTool) and any(patch.source.startswith(f"{SOURCE}:") for patch in record.plan.patches):
            tool = approval_tool(tool)
        if not isinstance(tool, WriteTool):
            raise UnknownTool(f"The tool {record.tool} no longer exists.")
        arguments = {name: value for name, value in {**record.plan.pinned, **changes}.items() if value is not None}
        origin = {"request_id": record.request_id, "run": record.run, "reason": record.reason}
        caller = Caller.restored({"name": record.caller} | record.identity | origin)
        return (await self.draft(tool, await validate_arguments(tool, arguments), caller)).changed(replaces=record.id)

    def _redacted(self, plan: Plan) -> Plan:
        members = [
            member.model_copy(update={name: self._redact(text) for name, text in member if name in SHOWN})
            for member in plan.members
        ]
        shown = {name: self._redact(well_formed(getattr(plan, name))) for name in SHOWN}
        return plan.model_copy(update={**shown, "members": members})

    async def _plan(self, tool: WriteTool[Any], arguments: Arguments, caller: Caller) -> Plan:
        token, seconds = CALLER.set(caller), timeout_of(tool.traits) if tool.traits else None
        try:
            async with asyncio.timeout(seconds):
                return await tool.plan(arguments)
        except TimeoutError:
            raise TimedOut(f"{tool.name} gave no preview in time.") from None
        except (ConnectorError, ReachError) as error:
            cause = as_reach_error(error)
            cause.args, cause.data = (self._redact(str(cause)),), self._redact(cause.data)
            raise cause from None
        finally:
            CALLER.reset(token)
