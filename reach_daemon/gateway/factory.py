"""Builds a gateway from its parts, and closes them afterwards."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.admission import Admission
from reach_daemon.gateway.audit.auditor import Auditor
from reach_daemon.gateway.audit.tracing import export_traces
from reach_daemon.gateway.callbacks import Callbacks
from reach_daemon.gateway.outcomes import Outcomes
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.proposals.journal_writer import JournalWriter
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.proposals.planner import ProposalPlanner
from reach_daemon.gateway.proposals.proposer import Proposer
from reach_daemon.gateway.proposals.writers import WriterRegistry
from reach_daemon.gateway.reads.callback_reads import CallbackReads
from reach_daemon.gateway.reads.deferred import DeferredReads
from reach_daemon.gateway.reads.outbound_approval import SOURCE
from reach_daemon.gateway.reads.runner import ReadRunner
from reach_daemon.gateway.steps import StepRunner
from reach_daemon.gateway.tools.caller_view import ToolResolver
from reach_daemon.gateway.tools.executor import Executor
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.rate_limits import LocalWindows, RateLimiter
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.gateway.tools.versions import VersionSelector
from reach_daemon.store.audit import AuditLog
from reach_daemon.store.callbacks import CallbackStore
from reach_daemon.store.callers import CallerStore
from reach_daemon.store.database import Database
from reach_daemon.store.deferred_reads import DeferredStore

if TYPE_CHECKING:
    from reach_daemon.gateway.shared.state import SharedState


@asynccontextmanager
async def open_gateway(
    settings: Settings,
    records: Database,
    ledger: Ledger,
    audit: AuditLog,
    secrets: Secrets,
    clock: Clock,
    shared: "SharedState | None" = None,
) -> AsyncIterator[Gateway]:
    """Open a gateway that has no tools yet. Add them with `register`, and their sources with `register_writer`."""
    registry, executor, callers = ToolRegistry(), Executor(), CallerStore(records, clock)
    await callers.open()
    permissions, selector = Permissions(settings.profiles), VersionSelector(callers)
    resolver = ToolResolver(registry, permissions, selector)
    admission = Admission(permissions, shared.limiter if shared else RateLimiter(LocalWindows()))
    cache, queue = (shared.cache, shared.queue) if shared else (None, None)
    auditor, reader = Auditor(audit, secrets), ReadRunner(registry, resolver, admission, executor, audit, cache, queue)
    callbacks = Callbacks(CallbackStore(records), audit, clock, settings.web.public_url)
    deferred = DeferredReads(
        DeferredStore(records, clock), registry, reader, auditor, CallbackReads(callbacks, executor)
    )

    writers, planner = WriterRegistry(), ProposalPlanner(registry, secrets, clock)
    writers.register(SOURCE, lambda _: deferred)
    inbox = Inbox(ledger, planner, JournalWriter(ledger, registry, planner, writers.find), clock)
    proposer = Proposer(registry, permissions, planner, ledger, inbox, settings)
    inbox.listen(reader.invalidate_cache)
    if cache:
        inbox.listen(cache.invalidate)
    callbacks.wake_read, callbacks.wake_write = deferred.resume, inbox.resume_one

    async with AsyncExitStack() as stack:
        if settings.tracing.url:
            await stack.enter_async_context(export_traces(settings.tracing, audit, secrets))
        stack.push_async_callback(reader.close)
        stack.push_async_callback(deferred.close)
        stack.push_async_callback(callbacks.close)
        yield Gateway(
            registry=registry,
            resolver=resolver,
            permissions=permissions,
            admission=admission,
            selector=selector,
            callers=callers,
            executor=executor,
            reader=reader,
            deferred=deferred,
            outcomes=Outcomes(deferred, ledger, proposer, permissions),
            proposer=proposer,
            writers=writers,
            ledger=ledger,
            inbox=inbox,
            callbacks=callbacks,
            steps=StepRunner(registry, resolver, permissions, admission, reader, proposer, auditor),
            auditor=auditor,
        )
