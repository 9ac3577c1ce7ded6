"""Routes for the daemon as a whole: its status, a sync, and the stream of updates."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version

from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, route
from reach_daemon.api.principals import Right
from reach_daemon.clock import Clock
from reach_daemon.config.loading import variables_in
from reach_daemon.config.settings import Settings
from reach_daemon.errors import InvalidArguments
from reach_daemon.models.client import ModelClient
from reach_daemon.paths import Home
from reach_daemon.sources.combined import Sources
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.admin import Environment
from reach_daemon.wire.runs import SharedStatus, Status, Synced, WebStatus


@dataclass
class StatusReporter:
    """Gathers the daemon's status from its parts."""

    home: Home
    settings: Settings
    clock: Clock
    feed: UpdateFeed
    proposals: ProposalStore
    sources: Sources
    model: ModelClient
    settings_problem: str | None = None
    web: WebStatus | None = None
    shared: Callable[[], Awaitable[SharedStatus]] | None = None

    def __post_init__(self) -> None:
        self._version = version("reach-assistant")  # now: after an upgrade the metadata names the newer one

    async def status(self) -> Status:
        return Status(
            running=True,
            pid=os.getpid(),
            socket=str(self.home.socket),
            version=self._version,
            timezone=str(self.clock.zone),
            now=self.clock.now(),
            model=self.model.name,
            synced=self.sources.synced,
            last_update=await self.feed.last_id(),
            inbox=await self.proposals.count_in_inbox(),
            indexing=self.sources.indexing,
            settings_problem=self.settings_problem,
            web=self.web,
            shared=await self.shared() if self.shared else None,
            keys=self.settings.tui.keys,
            theme=self.settings.tui.theme,
        )


def routes(state: StatusReporter) -> list[ApiRoute]:
    async def sync(_: Request) -> Synced:
        return Synced(problems=await state.sources.sync())

    async def environment(_: Request) -> Environment:
        return Environment(uses=await asyncio.to_thread(variables_in, state.home))

    async def events(request: Request) -> EventSourceResponse:
        last = request.headers.get("Last-Event-ID")
        if last is not None and not last.isdecimal():
            raise InvalidArguments("Last-Event-ID should be the id of an event, which is a number.")
        return EventSourceResponse(follow(await state.feed.last_id() if last is None else int(last)))

    async def follow(after: int) -> AsyncIterator[ServerSentEvent]:
        async for update in state.feed.follow(after):
            event_id = None if update.id is None else str(update.id)
            yield ServerSentEvent(update.model_dump_json(), event=update.kind, id=event_id)

    return [
        route("GET", "/status", Right.READ, lambda _: state.status()),
        route("GET", "/environment", Right.MANAGE, environment),
        route("POST", "/sync", Right.MANAGE, sync),
        route("GET", "/events", Right.READ, events),
    ]
