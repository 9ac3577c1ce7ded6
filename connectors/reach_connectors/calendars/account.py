"""A calendar account: keeps an in-memory copy of one configured source current."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Protocol, TypeVar

from reach_connectors.calendars.local.vdir_watch import VdirWatcher
from reach_connectors.calendars.parsed_items import Viewer
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.calendars.storage import BusyTimes, Collection, Collections, FreeBusyServer, Storage
from reach_connectors.errors import ConnectorError, Problem, Unreachable

READ_WAIT_SECONDS = 2.0
"""How long a read waits for a server while there is a cached copy to answer from."""
CATCH_UP_WAIT_SECONDS = 4.0
"""How long `catch_up` waits for a server while there is a cached copy to answer from."""
FRESH_SECONDS = 600
"""A copy is fresh for this long after a sync, which is twice the default time between syncs."""
MAX_BACKOFF_SECONDS = 60.0
MAX_HREFS_NAMED = 3
BACKOFF_RATIO = 20
"""After a pull, reads do not contact the server again for this many times as long as the pull took."""

T = TypeVar("T")
log = logging.getLogger(__name__)
_fresh_copy_will_do = ContextVar("fresh_copy_will_do", default=False)


@contextmanager
def accepting_fresh_copies() -> Iterator[None]:
    """Within the block, let reads use a fresh cached copy without waiting for the server. Writes are unaffected."""
    token = _fresh_copy_will_do.set(True)
    try:
        yield
    finally:
        _fresh_copy_will_do.reset(token)


class AccountCache(Protocol):
    """Persistent storage for the copy of a remote account's calendars."""

    async def load(self) -> tuple[Collections, float | None]:
        """Return the saved collections, and the time of the sync that they came from."""

    async def save(self, collections: Collections, synced: float) -> None: ...


@dataclass(frozen=True)
class RemoteOptions:
    """The cache and the limits of an account that is on a server. An account on the disk has none."""

    cache: AccountCache
    timeout: float
    rest: float = 0
    """The fewest seconds between two pulls that reads cause."""
    read_only: bool = False


class CalendarAccount:
    """One configured calendar source, which is synced into `calendars`.

    `changed` is called after a pull or a write that changed what reads return.

    `busy` says whether its events take up time. With None, the server decides that for each calendar.
    """

    def __init__(
        self,
        name: str,
        storage: Callable[[], Storage],
        viewer: Viewer,
        changed: Callable[["CalendarAccount"], Awaitable[None]],
        *,
        busy: bool | None = None,
        remote: RemoteOptions | None = None,
        watcher: VdirWatcher | None = None,
    ) -> None:
        self.name, self.source, self.remote = name, f"calendar:{name}", remote
        self.watcher = watcher
        self._change_token: object = None
        self.calendars: list[CalendarSnapshot] = []
        self.synced: float | None = None
        self._open, self._viewer, self._changed, self._busy = storage, viewer, changed, busy
        self._collections: Collections = {}
        self._failure: ConnectorError | None = None
        self._loaded = remote is None
        self._loading = asyncio.Lock()
        self._turn = asyncio.Lock()
        self._pull: asyncio.Task[None] | None = None
        self._pulls = 0
        self._began = self._rested = -math.inf

    @property
    def complete(self) -> bool:
        """False if a calendar, or an item that a server lists, could not be read and there is no copy of it."""
        return self.synced is not None and all(
            (each.resources or not each.fault) and each.withheld <= each.resources.keys()
            for each in self._collections.values()
        )

    @property
    def answers_from_copy(self) -> bool:
        """Whether a read in the current context uses the cached copy without waiting for the server."""
        fresh = self.synced is not None and 0 <= time.time() - self.synced < FRESH_SECONDS
        return self.remote is not None and fresh and _fresh_copy_will_do.get()

    def may_accept(self, kind: str) -> bool:
        """Return whether a new item of this kind (VEVENT or VTODO) can be added to the account.

        An account that was never read is assumed to accept it, so that an outage does not send items to another
        account.
        """
        if self.synced is None:
            return not (self.remote and self.remote.read_only)
        return any(calendar.takes(kind) for calendar in self.calendars)

    def problems(self) -> list[Problem]:
        """Return what could not be read in the last sync, with the age of the cached copy if that is being shown."""
        if self._failure or self.synced is None or self._overdue():
            why = str(self._failure or "The server has not answered yet.")
            return [Problem(self.name, f"{why} {self._age()}")]
        return [Problem(each.name, why) for each in self.calendars if (why := _describe_unread(each.collection))]

    async def refresh_for_read(self) -> None:
        """Bring the calendars up to date before a read: recheck local files, or wait briefly for the server."""
        if self.remote is None:
            if (
                not self.watcher
                or self._failure
                or self._change_token != await self.watcher.change_token(self._collections)
            ):
                await self.sync()
            else:
                self.synced = time.time()
            return
        await self._load()
        if time.monotonic() >= self._rested:
            self._start_pull()
        await self._wait_for_pull(READ_WAIT_SECONDS)

    async def catch_up(self) -> None:
        """Like `refresh_for_read`, but contact the server however recently it was synced, and wait a little longer."""
        if self.remote is None:
            return await self.refresh_for_read()
        await self._load()
        await self._wait_for_pull(CATCH_UP_WAIT_SECONDS)  # a pull that is under way may have missed the latest
        self._start_pull()
        return await self._wait_for_pull(CATCH_UP_WAIT_SECONDS)

    async def sync(self) -> None:
        """Pull the account's calendars now. A failure is reported by `problems`, and is not raised."""
        await self._load()
        pulls = self._pulls
        async with self._turn:
            changed = pulls == self._pulls and await self._refresh()  # one that began since the call will do
        if changed:
            await self._changed(self)

    async def free_busy(self, people: Sequence[str], start: datetime, end: datetime) -> BusyTimes | None:
        """Ask the server when people are busy. Return None if it has no such service. Raises `ConnectorError`."""
        scheduling = next((each.scheduling for each in self._collections.values() if each.scheduling.outbox), None)
        if scheduling is None:
            return None
        async with self._turn:
            storage = await in_daemon_thread(lambda: self._storage)
            if not isinstance(storage, FreeBusyServer):
                return None
            return await in_daemon_thread(lambda: storage.free_busy(scheduling, people, start, end))

    async def close(self) -> None:
        if self._pull:
            self._pull.cancel()
            await asyncio.wait([self._pull])

    @cached_property
    def _storage(self) -> Storage:
        return self._open()

    def _start_pull(self) -> None:
        if self._pull is None or self._pull.done():
            self._began = time.monotonic()
            self._pull = asyncio.create_task(self.sync())

    async def _wait_for_pull(self, patience: float) -> None:
        """Wait until the running pull is `patience` seconds old, or for its whole timeout if there is no copy."""
        if self.remote and self._pull and not self._pull.done() and not self.answers_from_copy:
            patience += self.remote.timeout if self.synced is None else 0
            await asyncio.wait([self._pull], timeout=max(self._began + patience - time.monotonic(), 0))

    async def _load(self) -> None:
        async with self._loading:
            if self.remote and not self._loaded:
                collections, synced = await self.remote.cache.load()
                await self._adopt(collections)
                self.synced, self._loaded = synced, True

    async def _refresh(self) -> bool:
        """Pull from the storage and update the copy. Return whether anything that reads return has changed."""
        self._pulls += 1
        began, was = time.monotonic(), (str(self._failure), self.calendars)
        change_token = self.watcher and await self.watcher.change_token(self._collections)
        try:
            collections = await in_daemon_thread(lambda: self._storage.pull(self._collections))
        except ConnectorError as error:
            self._failure = error
        except Exception as error:  # whatever a server sends costs only its own calendars
            log.exception("Cannot read the calendars of %s", self.name)
            self._failure = Unreachable(f"Reach could not make sense of it ({type(error).__name__}).")
        else:
            await self._adopt(collections)
            self._failure, self.synced, self._change_token = None, time.time(), change_token
        if self.remote:
            rest = min((time.monotonic() - began) * BACKOFF_RATIO, MAX_BACKOFF_SECONDS)
            self._rested = time.monotonic() + (rest if self._failure else max(rest, self.remote.rest))
            if self.synced and not self._failure:
                await self.remote.cache.save(self._collections, self.synced)
        return was != (str(self._failure), self.calendars)

    async def _adopt(self, collections: Collections) -> None:
        self.calendars = await asyncio.to_thread(self._read, collections)
        self._collections = collections

    def _read(self, collections: Collections) -> list[CalendarSnapshot]:
        """Parse the collections into calendars, reusing the object of each calendar that has not changed."""
        earlier = {calendar.collection.address: calendar for calendar in self.calendars}
        calendars: list[CalendarSnapshot] = []
        for collection in collections.values():
            name = f"{self.name}/{collection.title}" if len(collections) > 1 and collection.title else self.name
            if any(other.name == name for other in calendars):
                name += f" {len(calendars) + 1}"
            old = earlier.get(collection.address)
            if old and old.name == name and old.holds(collection):
                calendars.append(old)
            else:
                busy = collection.busy if self._busy is None else self._busy
                viewer = replace(self._viewer, emails=self._viewer.emails.union(collection.scheduling.addresses))
                reusable = old if old and old.viewer == viewer else None
                calendars.append(CalendarSnapshot(name, self.source, collection, viewer, busy).read(reusable))
        return calendars

    def _overdue(self) -> bool:
        return bool(self._pull and not self._pull.done() and time.monotonic() >= self._began + READ_WAIT_SECONDS)

    def _age(self) -> str:
        if self.synced is None:
            return "Nothing of this calendar is cached, so its events and todos are missing."
        when = datetime.fromtimestamp(self.synced, self._viewer.zone)
        return f"Showing the cached copy, {format_age(time.time() - self.synced)} old (from {when:%Y-%m-%d %H:%M})."


def _describe_unread(collection: Collection) -> str:
    """Describe what the last pull could not read of a calendar, or return "" if it read everything."""
    if collection.fault:
        return f"{collection.fault} What is shown of it may be out of date."
    if not collection.withheld:
        return ""
    named = ", ".join(sorted(collection.withheld)[:MAX_HREFS_NAMED])
    if (more := len(collection.withheld) - MAX_HREFS_NAMED) > 0:
        named += f" and {more} more"
    return f"The server lists {named} but does not give the content, which is missing or out of date until it does."


def format_age(seconds: float) -> str:
    """Format a number of seconds in its largest whole unit, such as "3 minutes"."""
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if (count := int(seconds // size)) > 0:
            return f"1 {unit}" if count == 1 else f"{count} {unit}s"
    return "less than a minute"


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """Run `work` in a thread of its own, so that a silent server blocks neither the shared pool nor shutdown."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
