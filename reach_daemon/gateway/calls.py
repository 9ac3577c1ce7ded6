"""The one door: resolve, permit, validate, run or propose, audit."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from reach_daemon.config.settings import Rule
from reach_daemon.errors import ReachError
from reach_daemon.gateway.execution import Executor
from reach_daemon.gateway.failures import as_reach_error
from reach_daemon.gateway.inbox import Inbox
from reach_daemon.gateway.ledger import Ledger
from reach_daemon.gateway.planning import Planner
from reach_daemon.gateway.registry import Registry, validate
from reach_daemon.gateway.rules import covering_rule
from reach_daemon.gateway.tool import CALLER, Caller, ReadTool, Tool, WriteTool
from reach_daemon.store.audit import AuditLog, Entry
from reach_daemon.store.database import new_id
from reach_daemon.wire.base import Error, Problem
from reach_daemon.wire.calls import OPEN, Proposal, Result, ToolInfo
from reach_daemon.wire.traits import Traits

MOST_OPEN_PROPOSALS = 5000
T = TypeVar("T")


class Gateway:
    def __init__(
        self, registry: Registry, planner: Planner, ledger: Ledger, inbox: Inbox, audit: AuditLog, rules: list[Rule]
    ) -> None:
        self._registry = registry
        self._planner = planner
        self._ledger = ledger
        self._inbox = inbox
        self._audit = audit
        self._rules = rules
        self._executor = Executor()
        self._keys: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def register(self, *tools: Tool) -> None:
        self._registry.register(*tools)

    def install(self, group: str, tools: list[Tool]) -> list[Problem]:
        """Replace all the tools of a group. One that cannot be installed is reported, and costs only itself."""
        return self._registry.install(group, tools)

    async def send(self, name: str, attempt: Callable[[], Awaitable[T]]) -> T:
        """Carry out an approved write of a tool under its timeout, retries and breaker. Raises as `Writable.write`."""
        return await self._executor.send(name, getattr(self._registry.get(name), "traits", None) or Traits(), attempt)

    def tools(self, caller: Caller) -> list[ToolInfo]:
        return self._registry.described(caller)

    async def call(self, name: str, arguments: dict[str, Any], caller: Caller, *, once: str | None = None) -> Result:
        """Run a read, or propose a write. A failure comes back in the result.

        A write whose `once` key was proposed before gives that proposal again, whatever became of it.
        """
        request_id, started = caller.request_id or f"call-{new_id()}", time.perf_counter()
        CALLER.set(replace(caller, request_id=request_id))
        try:
            tool = self._registry.resolve(name, caller)
            if isinstance(tool, WriteTool):
                proposal = await self._propose(tool, arguments, replace(caller, request_id=request_id), once)
                return _proposed(request_id, proposal)
            result = await _read(tool, arguments, request_id)
        except Exception as error:
            result = failure(request_id, as_reach_error(error))
        return await self.audited(name, arguments, caller, result, time.perf_counter() - started)

    async def audited(
        self, name: str, arguments: dict[str, Any], caller: Caller, result: Result, seconds: float = 0
    ) -> Result:
        """The result, once it has its row. Nothing is handed out without one."""
        outcome = result.error.code if result.error else result.status
        detail = {"arguments": arguments, "summary": result.summary, "result": result.data}
        try:
            await self._audit.record(Entry(result.request_id, caller.name, name, outcome, seconds, detail=detail))
        except Exception as error:
            return failure(result.request_id, as_reach_error(error))
        return result

    async def _propose(
        self, tool: WriteTool[Any], arguments: dict[str, Any], caller: Caller, once: str | None
    ) -> Proposal:
        started = time.perf_counter()
        async with self._keys.setdefault(once or new_id(), asyncio.Lock()):
            if once and (earlier := await self._ledger.proposals.with_key(once)):
                return earlier.shown()
            if await self._ledger.proposals.count_open() >= MOST_OPEN_PROPOSALS:
                raise ReachError(f"The inbox is at its limit of {MOST_OPEN_PROPOSALS} open proposals. Decide some.")
            record = (await self._planner.draft(tool, arguments, caller)).changed(once=once)
            rule = covering_rule(self._rules, record)
            await self._ledger.commit(
                record.changed(decided_by=rule), caller.name, tool.name, seconds=time.perf_counter() - started
            )
        return await self._inbox.approve(record.id, by=rule) if rule else record.shown()


def failure(request_id: str, error: ReachError) -> Result:
    problem = Error(code=error.code, message=str(error))
    return Result(request_id=request_id, status="error", summary=str(error), data=error.data, error=problem)


async def _read(tool: ReadTool[Any], arguments: dict[str, Any], request_id: str) -> Result:
    reading = await tool.run(validate(tool, arguments))
    data = reading.data if isinstance(reading.data, dict) else reading.data.as_json()
    return Result(request_id=request_id, status="ok", summary=reading.summary, data=data, truncated=reading.truncated)


def _proposed(request_id: str, proposal: Proposal) -> Result:
    fields = {"proposal_id": proposal.id, "data": proposal.as_json()}
    if proposal.status in OPEN:
        result = Result(request_id=request_id, status="pending", summary=f"Waiting in the inbox: {proposal.summary}")
    elif proposal.status == "applied":
        result = Result(request_id=request_id, status="ok", summary=f"Done: {proposal.summary}")
    else:
        result = failure(request_id, ReachError(f"{proposal.summary}: {proposal.status}. {proposal.note}".strip()))
    return result.model_copy(update=fields)
