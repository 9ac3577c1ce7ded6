"""The app's connection to the daemon, which keeps a copy of its status and proposals current from the update stream."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import ParamSpec, TypeVar

from reach_daemon.errors import NotResponding, ReachError
from reach_daemon.paths import Home
from reach_daemon.sdk import Client, launch
from reach_daemon.wire.calls import Proposal, ToolInfo
from reach_daemon.wire.days import Agenda
from reach_daemon.wire.runs import Indexing, Reminder, Status, Update

P = ParamSpec("P")
T = TypeVar("T")

RETRY_SECONDS = 0.5
HISTORY = 1000
"""The number of proposals that are loaded for the inbox's history."""


async def run_in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a blocking call in a daemon thread, so that, unlike in an executor, a slow call cannot delay the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class DaemonConnection:
    """Follows the daemon's updates, and caches its status, proposals, tools and agendas for the views.

    It calls `changed` with each update's kind, with "status" when the status changes, and with "days" when the cached
    agendas are out of date. It never restarts a daemon unasked, because the person may have stopped it.
    """

    def __init__(self, home: Home, changed: Callable[[str], None]) -> None:
        self._home = home
        self.client = Client(home, start=False)
        self._status_client = Client(home, start=False, patience=launch.HUNG_SECONDS)
        self.status = Status(running=False)
        self.gone = False
        self.hung = False
        """The daemon's process is there, and did not answer the last request for its status."""
        self.loaded = False
        self.proposals: dict[str, Proposal] = {}
        """The open proposals and all others seen so far. Only the stream replaces one, so none can revert."""
        self.tools: dict[str, ToolInfo] = {}
        self.fired_reminders: list[Reminder] = []
        """The reminders that have rung and that the person has not yet put away."""
        self._changed = changed
        self._status_received_at = time.monotonic()
        self._position = 0
        self._agendas: dict[date, Agenda] = {}

    def start_daemon(self) -> None:
        """Start the daemon if it is not running, and block until it answers."""
        launch.start(self._home)

    def restart_daemon(self) -> None:
        """Replace a hung daemon, and block until the new one answers. One that has recovered is left running."""
        if not launch.responds(self._home, 1):
            launch.stop(self._home)
        launch.start(self._home)

    def now(self) -> datetime:
        """Return the current time by the daemon's clock and zone."""
        if self.status.now is None:
            return datetime.now().astimezone()
        return self.status.now + timedelta(seconds=time.monotonic() - self._status_received_at)

    def set_status(self, status: Status) -> None:
        self.status, self._status_received_at = status, time.monotonic()

    async def read_status(self) -> None:
        with suppress(ReachError):  # `follow` reports a daemon that is gone
            self.set_status(await self._ask_status())
        self._changed("status")

    async def _ask_status(self) -> Status:
        try:
            status = await run_in_thread(self._status_client.status)
        except ReachError as error:
            self.hung = isinstance(error, NotResponding)
            raise
        self.hung = False
        return status

    def cache_proposal(self, proposal: Proposal) -> None:
        """Cache a proposal from a request's reply, which can arrive before its update does. A known one is kept."""
        self.proposals.setdefault(proposal.id, proposal)
        self._changed("proposal")

    async def read_history(self) -> None:
        listed = await run_in_thread(self.client.inbox, everything=True, limit=HISTORY)
        self.proposals = {each.id: each for each in listed.proposals} | self.proposals
        self._changed("proposal")

    def cached_agenda(self, day: date) -> Agenda | None:
        """Return a day's agenda if it is cached, without asking the daemon."""
        return self._agendas.get(day)

    async def agenda(self, day: date) -> Agenda:
        agendas = self._agendas  # replaced when the days change, so that a late answer is not kept
        if day not in agendas:
            agendas[day] = await run_in_thread(self.client.agenda, day)
        return agendas[day]

    def forget_days(self) -> None:
        """Drop the cached agendas, and have the views read their events and todos again."""
        self._agendas = {}
        self._changed("days")

    async def follow(self) -> None:
        """Apply the daemon's updates until cancelled.

        The stream also ends on a settings reload, so reconnect at once.
        """
        while True:
            try:
                await self._connect()
            except ReachError:
                self.gone = True
                self._changed("status")
                await asyncio.sleep(RETRY_SECONDS)
            else:
                with suppress(ReachError):
                    await self._listen()
                await asyncio.sleep(RETRY_SECONDS / 10)

    async def _connect(self) -> None:
        status = await self._ask_status()
        self.tools = {tool.name: tool for tool in (await run_in_thread(self.client.tools)).tools}
        if not self.loaded:
            listed = await run_in_thread(self.client.inbox)
            self.proposals = {each.id: each for each in listed.proposals}
            self._position, self.loaded = status.last_update, True
            self._changed("proposal")
        self.gone = False
        self.set_status(status)
        self._agendas = {}
        self._changed("status")
        self._changed("reset")

    async def _listen(self) -> None:
        async for update in self.client.updates(self._position):
            if update.kind == "reset":
                self.loaded = False
                return
            self._position = update.id or self._position
            self._apply_update(update)

    def _apply_update(self, update: Update) -> None:
        written = False
        if update.kind == "proposal":
            proposal = Proposal.model_validate(update.data)
            self.proposals[proposal.id] = proposal
            written = proposal.status in ("applied", "undone")
        elif update.kind == "indexing":
            count = Indexing.model_validate(update.data)
            self.status = self.status.model_copy(update={"indexing": count if count.done < count.total else None})
        elif update.kind == "reminder":
            self.fired_reminders.append(Reminder.model_validate(update.data))
        if written or update.kind == "sources":
            self.forget_days()
        self._changed(update.kind)
