"""Builds the app from one version of the settings, recovers from a crash, and shuts everything down in order."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from starlette.applications import Starlette

from reach_daemon.agent.chat import Chat
from reach_daemon.api import briefing as briefing_api
from reach_daemon.api import capture as capture_api
from reach_daemon.api import chat as chat_api
from reach_daemon.api import inbox as inbox_api
from reach_daemon.api import jobs as jobs_api
from reach_daemon.api import own_tools as own_tools_api
from reach_daemon.api import status as status_api
from reach_daemon.api import tokens as tokens_api
from reach_daemon.api import tools as tools_api
from reach_daemon.api.routes import build_api
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.factory import open_gateway
from reach_daemon.gateway.idempotency import IdempotentCalls
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.shared.opening import open_shared
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.models.client import ModelClient
from reach_daemon.paths import Home
from reach_daemon.routines.briefing.builder import BriefingBuilder
from reach_daemon.routines.briefing.model_summaries import Summarizer
from reach_daemon.routines.briefing.plan_offers import PlanOffers
from reach_daemon.routines.briefing.proposed_fixes import FixProposer
from reach_daemon.routines.service import RoutineService
from reach_daemon.routines.subagents import Agents
from reach_daemon.source_kinds.registry import source_kinds
from reach_daemon.sources.combined import Sources
from reach_daemon.sources.context import SourceContext
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.clock_history import ClockMonitor
from reach_daemon.store.copy_detection import reconcile_if_copied
from reach_daemon.store.database import Database, open_database
from reach_daemon.store.idempotency_keys import IdempotencyStore
from reach_daemon.store.runs import RunStore
from reach_daemon.store.summary_cache import SummaryCache
from reach_daemon.store.tokens import TokenStore
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.toolbox.capture.service import Capture
from reach_daemon.toolbox.meetings.waiting import WaitingList
from reach_daemon.toolbox.own_tools.loader import ToolLoader
from reach_daemon.toolbox.planning.day_planner import DayPlanner
from reach_daemon.toolbox.planning.tools import planning_tools
from reach_daemon.toolbox.profiles.change_profile import ProfileEditor

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[object]]
RESTART_SECONDS = 10
TIDY_SECONDS = 3600


@dataclass(frozen=True)
class App:
    """The running parts of Reach. When the settings change, the app is closed and a new one is opened."""

    settings: Settings
    secrets: Secrets
    sources: Sources
    gateway: Gateway
    inbox: Inbox
    ledger: Ledger
    audit: AuditLog
    runs: RunStore
    model: ModelClient
    chat: Chat
    briefings: BriefingBuilder
    routines: RoutineService
    state: status_api.StatusReporter
    api: Starlette
    cache: Database
    tool_loader: ToolLoader
    tokens: TokenStore


@asynccontextmanager
async def open_app(home: Home, settings: Settings, *, scheduled: bool = True) -> AsyncIterator[App]:
    """Open a home's databases, build every part, and run the background work until the block ends.

    Only one app may be open on a home at a time. Unless `scheduled`, no job runs and no reminder rings by itself.
    """
    home.prepare()
    async with AsyncExitStack() as stack:
        records = await stack.enter_async_context(open_database(home.records, "records"))
        cache = await stack.enter_async_context(open_database(home.cache, "cache"))
        clock_watch = await ClockMonitor.open(records, settings.timezone)
        clock, secrets = clock_watch.clock, Secrets(folder=home.secrets)
        feed = UpdateFeed(records)
        runs, requests = RunStore(records, feed, clock), IdempotencyStore(records, clock)
        audit = AuditLog(records, home.audit_head, clock, secrets.redact_data)
        copied = await asyncio.to_thread(reconcile_if_copied, home)
        await audit.open()
        if copied:
            await audit.record(AuditRecord("", "reach", "records", "copied"))

        sources = Sources(source_kinds(), SourceContext(settings, home, cache, secrets, feed, clock))
        model = ModelClient(settings.model, secrets)

        ledger = Ledger(records, audit, feed, secrets)
        shared = await stack.enter_async_context(open_shared(settings.shared, secrets))
        gateway = await stack.enter_async_context(
            open_gateway(settings, records, ledger, audit, secrets, clock, shared)
        )
        inbox = gateway.inbox
        for source in sources:
            gateway.register(*source.tools())
            gateway.register_writer(source.name, source.writable)
        awaited = WaitingList(sources.notes, sources.todos, sources.minutes, clock)
        planner = DayPlanner(sources.calendars, sources.todos, awaited, ledger.proposals, settings, clock)
        gateway.register(*planning_tools(planner))
        chat = Chat(records, feed, runs, gateway, inbox, model, clock)
        await chat.recover()
        gateway.register(*Agents(settings.profiles, gateway, chat, runs).tools())

        summarizer = Summarizer(model, sources, SummaryCache(records, clock), feed)
        fixes = FixProposer(sources, gateway, ledger.proposals, settings.me, clock)
        briefings = BriefingBuilder(sources, fixes, PlanOffers(planner, gateway), summarizer, feed, settings.me, clock)
        routines = RoutineService(settings, records, feed, runs, gateway, chat, audit, secrets, clock)
        ledger.notifiers.append(routines.outbox.post)
        await routines.open(sources, briefings)
        gateway.register_writer("reminders", routines.reminders.writable)
        gateway.register_jobs(routines.jobs.names)
        gateway.register_writer("jobs", routines.agent_jobs.writable)
        profiles = ProfileEditor(home.settings, partial(gateway.tools, Caller()))
        gateway.register(profiles.tool())
        gateway.register_writer("settings", profiles.writable)
        tool_loader = await stack.enter_async_context(ToolLoader(settings, home, gateway, secrets))
        gateway.register_writer("tool", tool_loader.writable)

        tokens = TokenStore(records, audit, clock)
        await tokens.open()
        state = status_api.StatusReporter(home, settings, clock, feed, ledger.proposals, sources, model)
        calls = IdempotentCalls(gateway, requests, shared.request_ids(gateway, home.gateway_id) if shared else None)
        routes = [
            *tools_api.routes(gateway, calls, model, audit, lambda: tool_loader.problems),
            *own_tools_api.routes(tool_loader, gateway),
            *status_api.routes(state),
            *inbox_api.routes(gateway),
            *tokens_api.routes(tokens, gateway, state),
            *capture_api.routes(Capture(sources, gateway, clock, routines.reminders.morning)),
            *chat_api.routes(chat),
            *briefing_api.routes(briefings),
            *jobs_api.routes(routines, runs),
        ]
        api = build_api(own_tools_api.with_current_tools(tool_loader, routes))
        expire_details = partial(audit.expire_details, settings.audit.detail_days)
        chores: list[Work] = [feed.prune, requests.prune, expire_details, routines.prune]
        chores += [gateway.callbacks.prune, gateway.deferred.prune]
        background: list[Work] = [source.run for source in sources]
        background += [model.run, inbox.run, partial(_tidy, chores), chat.run, tool_loader.run, clock_watch.run]
        background += [gateway.callbacks.run]
        if shared:
            state.shared = lambda: shared.status(tool_loader.direct_tools())
            background += [partial(shared.watch, audit)]
        if scheduled:
            background += [routines.jobs.run, routines.reminders.run, routines.outbox.run]

        await gateway.deferred.recover()
        stack.callback(feed.close)
        stack.push_async_callback(gateway.deferred.close)
        stack.push_async_callback(gateway.callbacks.close)
        stack.push_async_callback(summarizer.close)
        stack.push_async_callback(_stop, [asyncio.create_task(_restart_on_failure(work)) for work in background])
        yield App(
            settings,
            secrets,
            sources,
            gateway,
            inbox,
            ledger,
            audit,
            runs,
            model,
            chat,
            briefings,
            routines,
            state,
            api,
            cache,
            tool_loader,
            tokens,
        )


async def _restart_on_failure(work: Work) -> None:
    """Run background work, and start it again after a pause if it raises, so that one failure stops nothing else."""
    while True:
        try:
            await work()
            return
        except Exception:
            log.exception("Background work failed")
        await asyncio.sleep(RESTART_SECONDS)


async def _tidy(chores: list[Work]) -> None:
    while True:
        for chore in chores:
            await chore()
        await asyncio.sleep(TIDY_SECONDS)


async def _stop(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
