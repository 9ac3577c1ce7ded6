"""Opens every configured calendar account, keeps each in sync, and tells listeners of changes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from functools import partial

from reach_connectors import errors
from reach_connectors.calendars.account import CalendarAccount
from reach_connectors.calendars.account_writes import WritableAccount
from reach_connectors.calendars.local.files import VdirStorage
from reach_connectors.calendars.local.vdir_watch import VdirWatcher
from reach_connectors.calendars.parsed_items import Viewer
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.mounts import KnownFolders
from reach_connectors.patches import Writable
from reach_connectors.todos.vtodo import CalendarTodos
from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.paths import Home
from reach_daemon.sources.calendar_accounts import cache_key, credentials_of, open_storage, remote_of
from reach_daemon.store.calendar_cache import forget_other_accounts
from reach_daemon.store.database import Database
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.base import Problem
from reach_daemon.wire.runs import Update

OWN = "reach"
"""The name of the vdir in the data folder."""
FILE_SECONDS = 30
"""How often files are looked at with nobody reading, so that open clients and waiting changes hear of them."""

log = logging.getLogger(__name__)


class SyncedAccounts:
    """The calendar accounts of one version of the settings."""

    def __init__(
        self, settings: Settings, home: Home, cache: Database, secrets: Secrets, feed: UpdateFeed, clock: Clock
    ) -> None:
        self._settings, self._cache, self._secrets, self._feed, self._clock = settings, cache, secrets, feed, clock
        self._listeners: list[Callable[[], Awaitable[None]]] = []
        self._news = asyncio.Event()
        self._changed_names: set[str] = set()
        self._credentials = {
            entry.name: credentials_of(entry, secrets, home.refused_logins) for entry in settings.calendars
        }
        folders = KnownFolders(home.known_folders)
        self._accounts = [
            WritableAccount(
                entry.name,
                partial(open_storage, entry, settings.sync, secrets, self._credentials[entry.name], folders),
                self._viewer(entry.username),
                self._changed,
                busy=entry.busy if "busy" in entry.model_fields_set else None,
                remote=remote_of(entry, settings.sync, cache),
                watcher=VdirWatcher(entry.path) if entry.path else None,
            )
            for entry in settings.calendars
        ]
        # Always there, and last: it takes what no other calendar does, and what it took stays in sight.
        name = f"{OWN} (built in)" if any(entry.name == OWN for entry in settings.calendars) else OWN
        storage = partial(VdirStorage, home.calendar, made_on_demand=True)
        self._accounts.append(
            WritableAccount(name, storage, self._viewer(None), self._changed, watcher=VdirWatcher(home.calendar))
        )

    @property
    def synced(self) -> datetime | None:
        """When the oldest of the accounts' copies was current, or None if one was never synced."""
        times = [account.synced for account in self._accounts]
        return None if None in times else self._clock.at(min(filter(None, times)))

    @property
    def oldest_copy_in_use(self) -> datetime | None:
        """When the oldest of the copies that reads take without waiting was synced; None if they take none."""
        times = [account.synced for account in self._accounts if account.synced and account.answers_from_copy]
        return self._clock.at(min(times)) if times else None

    def redact_problems(self, problems: Iterable[errors.Problem]) -> list[Problem]:
        """Convert connectors' problems to the API's shape, without duplicates or secrets."""
        return [Problem(source=p.source, message=self._secrets.redact(p.message)) for p in dict.fromkeys(problems)]

    def todo_lists(self) -> list[CalendarTodos]:
        """Return the todos of each account as a todo list."""
        return [CalendarTodos(account, self._settings.defaults.todos) for account in self._accounts]

    def writable(self, source: str) -> Writable:
        """Return the account that takes a patch with this source."""
        for account in self._accounts:
            if account.source == source:
                return account
        raise errors.ConnectorError(f"The calendar {source.partition(':')[2]} is no longer in the settings.")

    def listen(self, callback: Callable[[], Awaitable[None]]) -> None:
        """Have `run` call a function after a calendar changes, fails or recovers. It may read and write calendars."""
        self._listeners.append(callback)

    def unread(self, besides: str) -> list[Problem]:
        """Return the problems of the calendars that block time and could not be read, except the one named."""
        free = {entry.name for entry in self._settings.calendars if not entry.busy}
        found = (problem for each in self._accounts if each.name not in free for problem in each.problems())
        return self.redact_problems(each for each in found if not f"{besides}/".startswith(f"{each.source}/"))

    async def catch_up(self) -> None:
        """Sync every account now, but wait only a few seconds for each. A slower one keeps its cached copy."""
        await asyncio.gather(*(account.catch_up() for account in self._accounts))

    async def learn_names(self) -> None:
        """Read the accounts that have not been read since the start, whose calendars are not known until then."""
        await asyncio.gather(*(account.refresh_for_read() for account in self._accounts if account.synced is None))

    async def refresh(self) -> None:
        """Sync every account, and wait until all have answered or failed."""
        await asyncio.gather(*(account.sync() for account in self._accounts))

    async def sync(self) -> list[Problem]:
        """Sync every account at the person's request and return the problems. A refused password is tried once more."""
        for credentials in self._credentials.values():
            credentials.allow_retry()
        await self.refresh()
        found = [problem for account in self._accounts for problem in account.problems()]
        kinds = ("VEVENT", "VTODO")
        return self.redact_problems(
            found + [p for each in self._calendars() for kind in kinds for p in each.problems(kind, [])]
        )

    async def run(self) -> None:
        """Keep every account in sync and tell listeners of changes, until cancelled."""
        await forget_other_accounts(self._cache, [cache_key(entry) for entry in self._settings.calendars])
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._tell())
                for account in self._accounts:
                    group.create_task(self._follow(account))
                    if account.watcher:
                        group.create_task(account.watcher.run())
        finally:
            await asyncio.gather(*(account.close() for account in self._accounts))

    async def _follow(self, account: CalendarAccount) -> None:
        regular = self._settings.sync.minutes * 60
        look = account.refresh_for_read  # at the start, reads share this pull
        while True:
            try:
                await look()
            except Exception:
                log.exception("Cannot sync %s", account.name)
            look = account.sync if account.remote else account.refresh_for_read
            soon = account.remote is None or account.problems()
            await asyncio.sleep(min(regular, FILE_SECONDS) if soon else regular)

    async def _tell(self) -> None:
        """Publish changes and call the listeners.

        It is a task of its own, because a change is often seen in the middle of a write that a listener would wait for.
        """
        while await self._news.wait():
            self._news.clear()
            names, self._changed_names = self._changed_names, set()
            updates = [Update(kind="sources", data={"source": name}) for name in sorted(names)]
            for listener in [partial(self._feed.publish, update) for update in updates] + self._listeners:
                try:
                    await listener()
                except Exception:
                    log.exception("A listener to the calendars failed")

    async def _changed(self, account: CalendarAccount) -> None:
        self._changed_names.add(account.name)
        self._news.set()

    async def _refresh_for_read(self) -> None:
        await asyncio.gather(*(account.refresh_for_read() for account in self._accounts))

    def _viewer(self, username: str | None) -> Viewer:
        emails = [*self._settings.me.emails, *([username] if username and "@" in username else [])]
        emails = [email.strip().lower() for email in emails]
        return Viewer(self._clock.zone, frozenset(emails), next(iter(emails), ""))

    def _calendars(self) -> list[CalendarSnapshot]:
        return [calendar for account in self._accounts for calendar in account.calendars]
