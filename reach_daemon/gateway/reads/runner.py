"""Runs a read-only tool, with its result cache, its fallback tools and its shadow versions."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, MutableMapping
from functools import cached_property, partial
from typing import Any, Protocol

from reach_daemon.errors import RateLimited, ReachError, TimedOut, Unavailable
from reach_daemon.gateway.admission import Admission
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.gateway.reads.result_limits import default_summary, enforce_limits, select_fields
from reach_daemon.gateway.tools.caller_view import ToolResolver
from reach_daemon.gateway.tools.definition import (
    CALLER,
    OWNER,
    Arguments,
    Caller,
    ReadTool,
    Tool,
    ToolOutput,
    traits_of,
)
from reach_daemon.gateway.tools.executor import Executor
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.gateway.tools.versions import edition
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.unicode import well_formed
from reach_daemon.wire.calls import Proposal, Result

log = logging.getLogger(__name__)

DOWN = (TimedOut, Unavailable, RateLimited)
MOST_CACHED = 256
MOST_SHADOWS = 16

Kept = tuple[float, Result]


class SharedCache(Protocol):
    """A cache that other gateways use too."""

    async def read(
        self, tool: ReadTool[Any], arguments: Arguments, caller: Caller, answer: Callable[[], Awaitable[Result]]
    ) -> Result:
        """Return the cached result, or else `answer`'s."""


class ReadQueue(Protocol):
    """A way to have a read run elsewhere."""

    async def attempt(self, tool: ReadTool[Any], arguments: Arguments, caller: Caller) -> ToolOutput:
        """Make one attempt, which returns and raises as the tool's `run` does."""


class ReadRunner:
    def __init__(
        self,
        registry: ToolRegistry,
        resolver: ToolResolver,
        admission: Admission,
        executor: Executor,
        audit: AuditLog,
        shared_cache: SharedCache | None = None,
        queue: ReadQueue | None = None,
    ) -> None:
        self._shared_cache = shared_cache
        self._queue = queue
        self._registry = registry
        self._resolver = resolver
        self._admission = admission
        self._executor = executor
        self._audit = audit
        self._shadows: set[asyncio.Task[None]] = set()
        self._writes = 0

    async def read(
        self, tool: ReadTool[Any], arguments: Arguments, caller: Caller, fields: list[str] | None, stages: StageTimer
    ) -> Result:
        """Answer a permitted read from the cache or the tool, or from a fallback if the tool is down.

        Raises the tool's own error if no fallback answers.
        """
        key, seconds = None, traits_of(tool).cache
        shared = self._shared_cache if seconds and tool.portable else None
        if seconds and not shared:
            whose = (caller.credential, caller.name, caller.scope)
            key = (self._writes, tool.name, edition(tool), whose, _canonical(arguments))
        if shared:
            result = await shared.read(tool, arguments, caller, partial(self._answer, tool, arguments, caller, stages))
        elif key and (kept := self._cache.get(key)):
            result = kept[1].model_copy(update={"request_id": caller.request_id, "cached": True})
        else:
            result = await self._answer(tool, arguments, caller, stages)
            if key and not result.fallback:
                self._cache[key] = (seconds, result)
        if fields is None and result.summary and not result.fallback:
            return result
        data = select_fields(result.data or {}, fields)
        stand_in = f"{tool.name} is down, so {result.fallback} answered. " if result.fallback else ""
        summary = stand_in + (result.summary or default_summary(result.fallback or tool.name, data))
        return result.model_copy(update={"data": data, "summary": summary})

    async def invalidate_cache(self, proposal: Proposal) -> None:
        """Stop using cached results once a proposal is decided, since any write may change what a read returns."""
        if proposal.status != "pending":
            self._writes += 1

    async def close(self) -> None:
        """Cancel the shadow calls that are still running."""
        for task in self._shadows:
            task.cancel()
        await asyncio.gather(*self._shadows, return_exceptions=True)

    @cached_property
    def _cache(self) -> MutableMapping[object, Kept]:
        from cachetools import TLRUCache

        return TLRUCache[object, Kept](MOST_CACHED, lambda _, kept, now: now + kept[0])

    async def _answer(self, tool: ReadTool[Any], arguments: Arguments, caller: Caller, stages: StageTimer) -> Result:
        try:
            result = await self._run(tool, arguments, caller, stages)
        except DOWN as down:
            for other in self._fallbacks(tool, caller):
                try:
                    parsed = await self._admission.hand_on(other, arguments, caller)
                    await self._admission.count(other, caller, stages)
                    result = await self._run(other, parsed, caller, stages)
                except Exception as error:
                    log.warning("%s could not stand in for %s: %s", other.name, tool.name, as_reach_error(error))
                else:
                    data = select_fields(result.data or {}, traits_of(tool).fields)
                    return result.model_copy(update={"fallback": other.name, "data": data})
            raise down
        for shadow in self._shadows_of(tool, caller):
            self._shadows.add(task := asyncio.create_task(self._compare(shadow, arguments, caller, result)))
            task.add_done_callback(self._shadows.discard)
        return result

    async def _run(self, tool: ReadTool[Any], arguments: Arguments, caller: Caller, stages: StageTimer) -> Result:
        attempt = partial(self._queue.attempt, tool, arguments, caller) if self._queue else partial(tool.run, arguments)
        token = CALLER.set(caller)
        try:
            reading: ToolOutput = await (
                self._executor.read(tool.name, tool.traits, attempt, tool.revision)
                if tool.traits
                else tool.run(arguments)
            )
        finally:
            CALLER.reset(token)
            stages.end("run")
        data, truncated = enforce_limits(tool, reading)
        return Result(
            request_id=caller.request_id or "",
            status="ok",
            summary=well_formed(reading.summary),
            data=data,
            truncated=truncated,
            version=tool.traits.version if tool.traits else None,
        )

    def _fallbacks(self, tool: Tool, caller: Caller) -> Iterator[ReadTool[Any]]:
        """Yield a tool's fallbacks, except those that the caller may not use or that would need approval."""
        for name in traits_of(tool).fallback:
            try:
                other = self._resolver.resolve(name, caller)
            except ReachError as error:
                log.warning("%s could not stand in for %s: %s", name, tool.name, error)
                continue
            if isinstance(other, ReadTool) and name != tool.name and not private_data_at_risk(other, caller):
                yield other

    def _shadows_of(self, tool: Tool, caller: Caller) -> list[ReadTool[Any]]:
        versions = self._registry.versions.get(tool.name)
        if not versions or versions.main is not tool or len(self._shadows) >= MOST_SHADOWS:
            return []
        return [shadow for shadow in versions.shadows if not private_data_at_risk(shadow, caller)]

    async def _compare(self, shadow: ReadTool[Any], arguments: Arguments, caller: Caller, main: Result) -> None:
        started = time.perf_counter()
        detail: dict[str, Any] = {"version": traits_of(shadow).version, "shadow": True}
        try:
            parsed = await self._admission.hand_on(shadow, arguments, caller)
            data, expected = (await self._run(shadow, parsed, caller, StageTimer())).data or {}, main.data or {}
            differs = [name for name in data | expected if data.get(name, ...) != expected.get(name, ...)]
            outcome, detail = (
                ("differs", detail | {"differs": differs, "result": data}) if differs else ("same", detail)
            )
        except Exception as error:
            failed = as_reach_error(error)
            outcome, detail = failed.code, detail | {"summary": str(failed)}
        seconds = time.perf_counter() - started
        await self._audit.record(AuditRecord(main.request_id, "reach", shadow.name, outcome, seconds, detail=detail))


def private_data_at_risk(tool: Tool, caller: Caller) -> list[str]:
    """List the origins of the private data that a model could send out in this tool's arguments.

    It is empty unless the tool is outbound and not trusted. What the tool itself returned is no secret to it.
    """
    traits = traits_of(tool)
    if not traits.outbound or traits.trusted:
        return []
    own_steps = tool.sends if isinstance(tool, ReadTool) and caller.name != OWNER else ()
    return sorted(caller.seen.union(own_steps) - {tool.name})


def _canonical(arguments: Arguments) -> str:
    return json.dumps(arguments.model_dump(mode="json"), sort_keys=True)
