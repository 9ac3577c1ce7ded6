"""Sends the deferred reads whose tool completes by callback, and gives their answers to the usual path of a read."""

from dataclasses import replace
from functools import partial
from typing import Any

from reach_daemon.errors import ReachError, from_code
from reach_daemon.gateway.callbacks import Callbacks
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.gateway.tools.definition import Arguments, Caller, ReadTool, ToolOutput, traits_of
from reach_daemon.gateway.tools.executor import Executor
from reach_daemon.gateway.tools.registry import validate_arguments
from reach_daemon.store.callbacks import Callback
from reach_daemon.store.deferred_reads import DeferredRead


class CallbackReads:
    """A read's callback has the id of its job."""

    def __init__(self, callbacks: Callbacks, executor: Executor) -> None:
        self.cancel = callbacks.cancel
        self._callbacks = callbacks
        self._executor = executor

    async def completes(self, tool: ReadTool[Any]) -> bool:
        """Whether a tool completes by callback."""
        return bool(tool.traits and await self._callbacks.service(tool.name, tool.traits.version))

    async def was_sent(self, job_id: str) -> bool:
        return bool(await self._callbacks.get(job_id))

    async def answered(self, job: DeferredRead, tool: ReadTool[Any]) -> ReadTool[Any] | None:
        """Send a job's call if need be. Return a tool that gives its answer, or None while there is none.

        A request that a stop may have cut off is sent again only if the tool is idempotent.
        """
        call = await self._callbacks.get(job.id)
        if not call or (call.reply is None and not call.ending and traits_of(tool).idempotent):
            try:
                await self._send(job, tool)
            except Exception as error:
                return _giving(tool, as_reach_error(error))
            call = await self._callbacks.get(job.id)
        if not (call and call.ending):
            return None
        failure = call.ending.error
        return _giving(tool, from_code(failure.code, failure.message) if failure else call.ending.data)

    async def _send(self, job: DeferredRead, tool: ReadTool[Any]) -> None:
        traits, arguments = traits_of(tool), await validate_arguments(tool, job.call.arguments)
        service = await self._callbacks.service(tool.name, traits.version)
        if service is None:
            raise ReachError(f"The tool {tool.name} was changed or removed before it was sent.")
        call = Callback(
            id=job.id,
            job=job.id,
            tool=tool.name,
            version=traits.version,
            arguments=arguments.model_dump(mode="json", by_alias=True),
            request_id=Caller.restored(job.call.caller).request_id or "",
        )
        send = partial(self._executor.send, tool.name, traits, partial(tool.run, arguments), tool.revision)
        await self._callbacks.send(call, service, send)


def _giving(tool: ReadTool[Any], answer: dict[str, Any] | ReachError) -> ReadTool[Any]:
    """Return the tool with a known answer. Its own revision keeps an open circuit breaker from withholding that."""

    async def run(_: Arguments) -> ToolOutput:
        if isinstance(answer, ReachError):
            raise answer
        return ToolOutput("", answer)

    return replace(tool, run=run, revision=f"{tool.revision}, answered")
