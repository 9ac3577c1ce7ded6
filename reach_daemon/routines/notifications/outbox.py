"""Stores each notification, then sends it to every channel until it arrives."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import NotificationSettings
from reach_daemon.errors import NotFound
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.routines.notifications.channels import Channel, configured_channels
from reach_daemon.store.outbox import OutboxStore
from reach_daemon.wire.runs import Notification
from reach_schedules.timer import WallClockTimer

log = logging.getLogger(__name__)

FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=15)
TRIED_FOR = timedelta(days=7)
FEWEST_TRIES = 20  # a week of sleep is not a week of trying
FINISH_SECONDS = 10
MOST_SINGLY = 5
LONGEST_BODY = 20_000
INBOX_PAGE = "/inbox"


class Outbox:
    """Queues notifications and retries them. Each channel has its own timer, so one that hangs delays no other."""

    def __init__(
        self,
        settings: NotificationSettings,
        store: OutboxStore,
        secrets: Secrets,
        clock: Clock,
        web_url: str | None = None,
    ) -> None:
        self._web_url = web_url
        self._settings = settings
        self._store = store
        self._clock = clock
        channels = configured_channels(settings, secrets)
        self._drivers = {channel.name: WallClockTimer(partial(self._send_due, channel)) for channel in channels}

    async def post(self, title: str, body: str, proposals: Sequence[str] = (), *, urgent: bool = False) -> None:
        """Queue a notification for every channel, within the caller's transaction.

        It links to the `proposals` that it tells of, if the web app is on. An urgent one ignores quiet hours.
        """
        await self._store.add(
            self._drivers, title, _cut(body), urgent, _page_for({f"{INBOX_PAGE}/{each}" for each in proposals})
        )
        for driver in self._drivers.values():
            driver.wake()

    async def recent(self, limit: int = 100) -> list[Notification]:
        return await self._store.recent(limit)

    async def run(self) -> None:
        await self._store.give_up_others(list(self._drivers), "The settings no longer name this place.")
        async with asyncio.TaskGroup() as tasks:
            for driver in self._drivers.values():
                tasks.create_task(driver.run())

    async def _send_due(self, channel: Channel) -> datetime | None:
        quiet = self._in_quiet_hours()
        due = await self._store.next_try(channel.name, only_urgent=quiet)
        # No retry is put off for longer than the longest pause, unless the clock was ahead at the time.
        if due is None or 0 < due.timestamp() - self._clock.now().timestamp() <= LONGEST_RETRY.total_seconds():
            return due
        waiting = await self._store.waiting(channel.name, only_urgent=quiet)
        while waiting:
            title, body, count = self._message(channel, waiting)
            if self._web_url and (page := _page_for({each.page for each in waiting[:count] if each.page})):
                body += f"\n{self._web_url}{page}"  # an id is random, and its page opens only on a paired device
            try:
                await _finish_despite_cancel(self._send(channel, title, body, waiting[:count]))
            except Exception as error:
                return await self._schedule_retry(waiting, error)
            waiting = waiting[count:]
        return None

    async def _send(self, channel: Channel, title: str, body: str, covered: list[Notification]) -> None:
        await channel.send(title, body)
        await self._store.save([_tried(each, status="sent", error="") for each in covered], self._clock.now())

    def _message(self, channel: Channel, waiting: list[Notification]) -> tuple[str, str, int]:
        """Return the title and body of the next message, and how many waiting notifications it covers."""
        count = len(waiting)
        if channel.leaves_machine and self._settings.send == "count":
            noun = "notifications" if count > 1 else "notification"
            return "Reach", f"{count} new {noun}. `reach notifications` shows them.", count
        if count > MOST_SINGLY:
            return f"{count} notifications", _cut("\n\n".join(f"{each.title}\n{each.body}" for each in waiting)), count
        return waiting[0].title, waiting[0].body, 1

    async def _schedule_retry(self, waiting: list[Notification], error: Exception) -> datetime:
        now, why = self._clock.now(), str(as_reach_error(error))
        if not waiting[0].attempts:
            log.warning("A notification to %s was not sent. %s", waiting[0].channel, why)

        def hopeless(each: Notification) -> bool:
            old = self._clock.confirmed() - each.created > TRIED_FOR
            return isinstance(error, NotFound) or (old and each.attempts >= FEWEST_TRIES)

        pause = min(FIRST_RETRY * 2 ** min(waiting[-1].attempts, 10), LONGEST_RETRY)
        due = self._clock.at(now.timestamp() + pause.total_seconds())
        await self._store.save(
            [_tried(each, status="failed" if hopeless(each) else "waiting", error=why) for each in waiting], due
        )
        return due

    def _in_quiet_hours(self) -> bool:
        if self._settings.quiet_hours is None:
            return False
        (start, end), now = self._settings.quiet_hours, self._clock.now().time()
        return start <= now < end if start < end else not end <= now < start


async def _finish_despite_cancel(work: Coroutine[Any, Any, None]) -> None:
    """Await a send, and give it time to end if cancelled: one that is cut off may arrive and then be sent again."""
    task = asyncio.create_task(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(Exception):  # it is still stored as waiting
            await asyncio.wait_for(task, FINISH_SECONDS)
        raise


def _page_for(pages: set[str]) -> str:
    """Return the only one of these pages, the inbox if there are several, or "" if there is none."""
    return INBOX_PAGE if len(pages) > 1 else next(iter(pages), "")


def _tried(notification: Notification, *, status: str, error: str) -> Notification:
    return notification.model_copy(update={"status": status, "error": error, "attempts": notification.attempts + 1})


def _cut(body: str) -> str:
    return body if len(body) <= LONGEST_BODY else f"{body[:LONGEST_BODY]}…\n`reach runs` has the rest."
