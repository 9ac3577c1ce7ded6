"""Deferred reads, which run in the background and store their result: slow ones, and approved outbound ones."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from reach_connectors.errors import ConnectorError, Stale
from reach_connectors.patches import Outcome, Patch
from reach_daemon.errors import RateLimited, ReachError, Unavailable
from reach_daemon.gateway.audit.auditor import Auditor
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.error_mapping import as_reach_error, error_result
from reach_daemon.gateway.reads.callback_reads import CallbackReads
from reach_daemon.gateway.reads.runner import ReadRunner
from reach_daemon.gateway.tools.definition import Caller, ReadTool, traits_of
from reach_daemon.gateway.tools.registry import ToolRegistry, validate_arguments
from reach_daemon.store.deferred_reads import DeferredRead, DeferredStore, StoredCall
from reach_daemon.wire.calls import Result

log = logging.getLogger(__name__)

MOST_RUNNING = 100
MOST_IN_A_RUN = 25
LOADING_SECONDS = 60


class DeferredReads:
    """Runs deferred reads as jobs that survive a restart.

    It is also the `Writable` of an outbound read's proposal: writing that proposal's patch starts the job.
    """

    def __init__(
        self,
        store: DeferredStore,
        registry: ToolRegistry,
        reader: ReadRunner,
        auditor: Auditor,
        callbacks: CallbackReads,
    ) -> None:
        self._store = store
        self.listeners: list[Callable[[], None]] = []
        """Called when a job has its result."""
        self._registry = registry
        self._reader = reader
        self._auditor = auditor
        self._callbacks = callbacks
        self._endings: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    async def recover(self) -> None:
        """Start the jobs that had no result when the daemon last stopped."""
        for job in await self._store.unfinished():
            self._begin(job, recovering=True)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def start(self, job_id: str, call: StoredCall) -> None:
        """Store a call as a job and start it. Raises `RateLimited` if too many are running."""
        run = call.caller.get("run")
        if len(self._tasks) >= MOST_RUNNING:
            raise RateLimited(f"{MOST_RUNNING} slow calls are under way, which is the limit.", {"retry_after": 60})
        if run and len(await self._store.of_run(run)) >= MOST_IN_A_RUN:
            raise RateLimited(f"One request can start at most {MOST_IN_A_RUN} slow calls.")
        await self._queue(job_id, call)

    async def wait(self, job_id: str) -> None:
        """Wait until a job ends, if it is running or waits for a callback."""
        ended = self._endings.setdefault(job_id, asyncio.Event())
        if task := self._tasks.get(job_id):
            await asyncio.wait([task])
        if await self._callbacks.was_sent(job_id) and (job := await self.get(job_id)) and not job.result:
            await ended.wait()

    async def resume(self, job_id: str) -> None:
        """Take up a job whose callback has ended."""
        if task := self._tasks.get(job_id):
            await asyncio.wait([task])
        if job := await self.get(job_id):
            self._begin(job)

    async def undelivered(self, run_id: str) -> list[DeferredRead]:
        return [job for job in await self._store.of_run(run_id) if not job.told]

    async def get(self, job_id: str) -> DeferredRead | None:
        return await self._store.get(job_id)

    async def mark_delivered(self, job_id: str) -> None:
        await self._store.mark_delivered(job_id)

    async def prune(self) -> None:
        await self._store.prune()

    async def cancel(self, run_id: str) -> None:
        """Stop a run's jobs, and mark them delivered so that no result reaches its conversation."""
        for job in await self.undelivered(run_id):
            if task := self._tasks.get(job.id):
                task.cancel()
                await asyncio.wait([task])
            if task or not job.result:
                await self._finish(job, ReachError("It was cancelled."), StageTimer())
                await self._callbacks.cancel(job.id)
            await self._store.mark_delivered(job.id)

    async def rebase(self, patch: Patch) -> Patch:
        if patch.after is None:
            raise ConnectorError("What was sent cannot be called back")
        call = StoredCall.model_validate_json(patch.after)
        if self._tool(call) is None:
            raise Stale(f"The tool {call.tool} has changed since this was proposed")
        return patch

    async def write(self, patch: Patch) -> None:
        await self._queue(patch.key, StoredCall.model_validate_json(patch.after or ""))

    async def outcome(self, patch: Patch) -> Outcome:
        return "written" if await self._store.get(patch.key) else "not_written"

    async def _queue(self, job_id: str, call: StoredCall) -> None:
        await self._store.add(job_id, call.caller.get("run"), call)
        if (job := await self._store.get(job_id)) and not job.begun:
            self._begin(job)

    def _begin(self, job: DeferredRead, recovering: bool = False) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            del self._tasks[job.id]
            if not task.cancelled() and task.exception():
                log.error("The result of job %s could not be stored", job.id, exc_info=task.exception())

        if job.id not in self._tasks and not job.result:
            self._tasks[job.id] = asyncio.create_task(self._work(job, recovering))
            self._tasks[job.id].add_done_callback(ended)

    async def _work(self, job: DeferredRead, recovering: bool) -> None:
        call, stages = job.call, StageTimer()
        # After a restart, wait for the tool to load: an MCP server's tools can come well after the start.
        for _ in range(LOADING_SECONDS * 10 if recovering else 0):
            if call.tool in self._registry.versions:
                break
            await asyncio.sleep(0.1)
        try:
            if (tool := self._tool(call)) is None:
                raise Unavailable(f"The tool {call.tool} was changed or removed before it had answered.")
            if await self._callbacks.completes(tool):
                if (tool := await self._callbacks.answered(job, tool)) is None:
                    return
            elif job.begun and not traits_of(tool).idempotent:
                raise Unavailable(
                    f"The daemon stopped while {call.tool} ran. It is not idempotent, so it was not rerun."
                )
            await self._store.begin(job.id)
            arguments, caller = await validate_arguments(tool, call.arguments), Caller.restored(call.caller)
            stages.end("check")
            ending: Result | ReachError = await self._reader.read(tool, arguments, caller, call.fields, stages)
        except Exception as error:
            ending = as_reach_error(error)
        await self._finish(job, ending, stages)

    async def _finish(self, job: DeferredRead, ending: Result | ReachError, stages: StageTimer) -> None:
        call, caller = job.call, Caller.restored(job.call.caller)
        result = error_result(caller.request_id or job.id, ending) if isinstance(ending, ReachError) else ending
        result = await self._auditor.record_call(call.tool, call.arguments, caller, result, stages, job=job.id)
        await self._store.finish(job.id, result)
        if ended := self._endings.get(job.id):
            ended.set()
        for listener in self.listeners:
            listener()

    def _tool(self, call: StoredCall) -> ReadTool[Any] | None:
        versions = self._registry.versions.get(call.tool)
        tool = versions.find(call.version) if versions else None
        return tool if isinstance(tool, ReadTool) and tool.revision == call.revision else None
