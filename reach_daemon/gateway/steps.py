"""The path of one step of a composite tool, with the checks and the audit row of any call.

A step never waits for the person: a read answers in place, and a write gives its plan to the composite.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from reach_daemon.errors import NotAllowed, Unavailable, from_code
from reach_daemon.gateway.admission import Admission
from reach_daemon.gateway.audit.auditor import Auditor
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.error_mapping import as_reach_error, error_result
from reach_daemon.gateway.proposals.proposer import Proposer
from reach_daemon.gateway.reads.runner import ReadRunner, private_data_at_risk
from reach_daemon.gateway.tools.caller_view import ToolResolver
from reach_daemon.gateway.tools.definition import Arguments, Caller, ReadTool, Tool, WriteTool, traits_of
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.refused_arguments import refused_entry
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.store.plans import Plan
from reach_daemon.wire.calls import Result


class StepRunner:
    """Calls tools on behalf of a composite, whose name is in each audit row. A step that fails raises its error."""

    def __init__(
        self,
        registry: ToolRegistry,
        resolver: ToolResolver,
        permissions: Permissions,
        admission: Admission,
        reader: ReadRunner,
        proposer: Proposer,
        auditor: Auditor,
    ) -> None:
        self._registry = registry
        self._resolver = resolver
        self._permissions = permissions
        self._admission = admission
        self._reader = reader
        self._proposer = proposer
        self._auditor = auditor

    def tool(self, name: str) -> Tool | None:
        """Return the main version of a tool, whoever may use it."""
        return self._registry.get(name)

    def has_profile(self, name: str) -> bool:
        return bool(self._permissions.chain(Caller(name)))

    def is_private(self, name: str) -> bool:
        """Whether a tool's results count as private data."""
        tool = self._registry.get(name)
        return not (tool and traits_of(tool).public)

    async def check(self, name: str, caller: Caller, composite: str) -> None:
        """Raise if the caller may not use a tool. Only a refusal is audited."""
        async with self._failure_audited(name, {}, caller, composite):
            self._resolver.resolve(name, self._permissions.admit(caller))

    async def read(
        self, name: str, arguments: dict[str, Any], caller: Caller, composite: str, *, may_send: bool
    ) -> Result:
        """Run a read. Unless `may_send`, one that would have to ask before it sends its arguments is refused."""
        async with self._failure_audited(name, arguments, caller, composite) as stages:
            tool, parsed = await self._admit(name, arguments, caller, stages)
            if not isinstance(tool, ReadTool):
                raise Unavailable(f"{name} no longer only reads.")
            if not may_send and (seen := private_data_at_risk(tool, caller)):
                raise NotAllowed(
                    f"{name} could send out private data from {', '.join(seen)}, and a step cannot stop to ask. "
                    f"To allow that, set trusted = true on {name} or on {composite}."
                )
            result = await self._reader.read(tool, parsed, caller, None, stages)
        return await self._record(name, arguments, caller, result, stages, composite)

    async def plan(self, name: str, arguments: dict[str, Any], caller: Caller, composite: str) -> Plan:
        """Plan a write, and store no proposal of it."""
        async with self._failure_audited(name, arguments, caller, composite) as stages:
            tool, parsed = await self._admit(name, arguments, caller, stages)
            if not isinstance(tool, WriteTool):
                raise Unavailable(f"{name} no longer writes.")
            plan = await self._proposer.plan_step(tool, parsed, caller)
            stages.end("plan")
        planned = Result(request_id=caller.request_id or "", status="pending", summary=plan.summary)
        await self._record(name, arguments, caller, planned, stages, composite)
        return plan

    async def _admit(
        self, name: str, arguments: dict[str, Any], caller: Caller, stages: StageTimer
    ) -> tuple[Tool, Arguments]:
        """Check a step. It may pass on a bound argument, if that has the value which it would be given anyway."""
        tool = self._resolver.resolve(name, caller)
        bound = self._permissions.bound_arguments(tool, caller)
        given = {key: value for key, value in arguments.items() if key not in bound or value != bound[key]}
        parsed = await self._admission.parse(tool, given, caller)
        await self._admission.count(tool, caller, stages)
        return tool, parsed

    @asynccontextmanager
    async def _failure_audited(
        self, name: str, arguments: dict[str, Any], caller: Caller, composite: str
    ) -> AsyncIterator[StageTimer]:
        stages = StageTimer()
        try:
            yield stages
        except Exception as error:
            failed = error_result(caller.request_id or "", as_reach_error(error))
            await self._record(name, arguments, caller, failed, stages, composite, refused_entry(error))

    async def _record(
        self,
        name: str,
        arguments: dict[str, Any],
        caller: Caller,
        result: Result,
        stages: StageTimer,
        composite: str,
        refused: str | None = None,
    ) -> Result:
        """Write a step's audit row. Return its result without secrets, or raise its error."""
        facts = {"composite": composite, "refused": refused}
        result = await self._auditor.record_call(name, arguments, caller, result, stages, **facts)
        if result.error:
            raise from_code(result.error.code, result.error.message, result.data) from None
        return result
