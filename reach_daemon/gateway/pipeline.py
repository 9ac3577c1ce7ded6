"""The path of every tool call: resolve, check permission, validate, rate limit, run or propose, and audit."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from reach_daemon.gateway.admission import Admission
from reach_daemon.gateway.audit.auditor import Auditor
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.callbacks import Callbacks
from reach_daemon.gateway.error_mapping import as_reach_error, error_result
from reach_daemon.gateway.outcomes import Outcomes, proposal_result, started_result
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.proposals.proposer import Proposer
from reach_daemon.gateway.proposals.writers import FindWritable, WriterRegistry
from reach_daemon.gateway.reads.deferred import DeferredReads
from reach_daemon.gateway.reads.outbound_approval import approval_tool, stored_call
from reach_daemon.gateway.reads.runner import ReadRunner, private_data_at_risk
from reach_daemon.gateway.steps import StepRunner
from reach_daemon.gateway.tools.caller_view import ToolResolver
from reach_daemon.gateway.tools.definition import (
    DEFAULT_TRAITS,
    Arguments,
    Caller,
    ReadTool,
    Tool,
    Usage,
    WriteTool,
    traits_of,
    usage_of,
)
from reach_daemon.gateway.tools.executor import Executor
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.refused_arguments import refused_entry
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.gateway.tools.versions import VersionSelector
from reach_daemon.store.callers import CallerStore
from reach_daemon.store.database import new_id
from reach_daemon.store.proposals import ProposalRecord
from reach_daemon.wire.base import Problem
from reach_daemon.wire.calls import Proposal, Result, ToolInfo

T = TypeVar("T")


class Gateway:
    """Calls tools on behalf of every client. It is made by `factory.open_gateway`.

    Calling a writing tool only stores a proposal. Decisions go through `inbox`, composites use `steps`, and the reads
    that answer later are in `deferred`.
    """

    def __init__(
        self,
        *,
        registry: ToolRegistry,
        resolver: ToolResolver,
        permissions: Permissions,
        admission: Admission,
        selector: VersionSelector,
        callers: CallerStore,
        executor: Executor,
        reader: ReadRunner,
        deferred: DeferredReads,
        outcomes: Outcomes,
        proposer: Proposer,
        writers: WriterRegistry,
        ledger: Ledger,
        inbox: Inbox,
        callbacks: Callbacks,
        steps: StepRunner,
        auditor: Auditor,
    ) -> None:
        self.inbox = inbox
        self.callbacks = callbacks
        self.steps = steps
        self.deferred = deferred
        self.result = outcomes.result
        self.own_proposal = outcomes.own_proposal
        self._registry = registry
        self._resolver = resolver
        self._permissions = permissions
        self._admission = admission
        self._selector = selector
        self._callers = callers
        self._executor = executor
        self._reader = reader
        self._proposer = proposer
        self._writers = writers
        self._ledger = ledger
        self._auditor = auditor

    def register(self, *tools: Tool) -> None:
        """Add built-in tools. A model is shown them in the order of registration."""
        self._registry.register(*tools)

    def register_writer(self, prefix: str, find: FindWritable) -> None:
        """Say who writes the approved patches whose source is `prefix`, or begins with it and a colon."""
        self._writers.register(prefix, find)

    def register_jobs(self, names: Callable[[], Collection[str]]) -> None:
        """Say what the jobs are called, so that a job's standing rule never covers a token of the same name."""
        self._proposer.job_names = names

    def install(self, group: str, tools: list[Tool]) -> list[Problem]:
        """Replace a group of the person's own tools. Return the problems of those that were refused."""
        return self._registry.install(group, tools)

    async def send(self, name: str, attempt: Callable[[], Awaitable[T]]) -> T:
        """Run a tool's approved write under its timeout, retries and circuit breaker. Raises as `Writable.write`."""
        tool = self._registry.get(name)
        return await self._executor.send(
            name, traits_of(tool) if tool else DEFAULT_TRAITS, attempt, tool.revision if tool else ""
        )

    def tools(self, caller: Caller) -> list[ToolInfo]:
        """Describe the tools that a caller may use. Raises `NotAllowed` for an unknown profile or scope."""
        return self._resolver.list_tools(caller)

    def tool_names(self) -> list[str]:
        """Return the name of every tool, whoever may use it."""
        return list(self._registry.versions)

    def asks_before_sending(self, name: str) -> bool:
        """Whether a tool sends its arguments off the machine, to a service that the person has not marked trusted."""
        tool = self._registry.get(name)
        return bool(tool and traits_of(tool).outbound and not traits_of(tool).trusted)

    def usage(self, name: str) -> Usage:
        """Return a tool's examples and argument roles, which are empty if there is no such tool."""
        tool = self._registry.get(name)
        return usage_of(tool) if tool else Usage()

    def is_private(self, name: str) -> bool:
        """Whether a tool's results count as private data, as they do unless it is declared public."""
        return self.steps.is_private(name)

    async def call(
        self,
        name: str,
        arguments: dict[str, Any],
        caller: Caller,
        *,
        once: str | None = None,
        fields: list[str] | None = None,
        warnings: Sequence[str] = (),
    ) -> Result:
        """Run a read, or propose a write. A failure comes back in the result.

        A write whose `once` key was proposed before gives that proposal again, whatever became of it.
        `warnings` are the caller's doubts about a write. They go on the proposal, and no standing rule covers it.
        """
        request_id, stages, tool = caller.request_id or f"call-{new_id()}", StageTimer(), None
        refused = None
        try:
            caller = self._admitted(caller, request_id)
            tool = self._resolver.resolve(name, caller)
            parsed = await self._admission.parse(tool, arguments, caller)
            await self._admission.count(tool, caller, stages)
            await self._expose(name, caller)
            moved = await self._selector.pin(tool, caller)
            stages.end("check")
            if isinstance(tool, WriteTool):
                result = proposal_result(
                    request_id, await self._proposer.propose_write(tool, parsed, caller, once, stages, warnings)
                )
            elif traits_of(tool).slow or private_data_at_risk(tool, caller):
                result = await self._defer(tool, parsed, caller, fields, stages)
            else:
                result = await self._reader.read(tool, parsed, caller, fields, stages)
            if moved:
                result = result.model_copy(update={"summary": moved + result.summary})
        except Exception as error:
            refused = refused_entry(error)
            version = tool.traits.version if tool and tool.traits else None
            result = error_result(request_id, as_reach_error(error)).model_copy(update={"version": version})
        if result.proposal_id:  # its row was committed with it
            return self._auditor.redacted(result)
        return await self._auditor.record_call(name, arguments, caller, result, stages, refused=refused)

    def shown_to(self, proposal: Proposal, caller: Caller) -> Proposal:
        """Return a proposal without the existing items that the caller's profiles may not read."""
        return self._proposer.shown_to(proposal, caller)

    async def open_proposals(self, caller_name: str) -> list[ProposalRecord]:
        """Return the proposals of one caller that are still open, the oldest first."""
        return await self._ledger.proposals.open_by(caller_name)

    async def withdraw(self, proposal_id: str) -> Proposal:
        """Take back a pending proposal on behalf of the caller that made it."""
        return await self.inbox.withdraw(proposal_id)

    async def admit_description(self, description: str, caller: Caller) -> None:
        """Check and count a description before a model reads it. Raises `NotAllowed` or `RateLimited`."""
        await self._admission.screen(description, self._permissions.admit(caller))

    async def admit_result(self, name: str, caller: Caller) -> None:
        """Check that a caller may use a tool whose result another gateway has, and note that it will have seen it."""
        caller = self._permissions.admit(caller)
        self._resolver.resolve(name, caller)
        await self._expose(name, caller)

    async def audit_refusal(
        self, name: str, arguments: dict[str, Any], caller: Caller, result: Result, **facts: Any
    ) -> Result:
        """Write the audit row of a call that was refused, or routed, before `call`, and return its result."""
        return await self._auditor.record_call(name, arguments, caller, result, StageTimer(), **facts)

    def _admitted(self, caller: Caller, request_id: str) -> Caller:
        """Check a caller's identity, and add its request id and the private data that it may have seen.

        Reach cannot look into the context of an outside agent, so it goes by the results that the agent was given.
        """
        seen = caller.seen
        if caller.profile and not caller.run:
            seen |= self._callers.exposed_to(caller.principal or caller.profile)
        return self._permissions.admit(replace(caller, request_id=request_id, seen=seen))

    async def _expose(self, name: str, caller: Caller) -> None:
        if caller.profile and not caller.run and self.is_private(name):
            await self._callers.expose(caller.principal or caller.profile, name)

    async def _defer(
        self, tool: ReadTool[Any], arguments: Arguments, caller: Caller, fields: list[str] | None, stages: StageTimer
    ) -> Result:
        request_id, (job_id, call) = caller.request_id or "", stored_call(tool, arguments, caller, fields)
        if job := await self.deferred.get(job_id):
            return job.result or started_result(request_id, tool.name, job_id)
        if not private_data_at_risk(tool, caller):
            await self.deferred.start(job_id, call)
            return started_result(request_id, tool.name, job_id)
        proposal = await self._proposer.propose(
            approval_tool(tool, fields), arguments, caller, f"read:{job_id}", stages
        )
        return proposal_result(request_id, proposal).model_copy(update={"job_id": job_id})
