"""Every configured calendar as one source of events."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial

from reach_connectors import errors
from reach_connectors.calendars.account import CalendarAccount
from reach_connectors.calendars.editing import block_edits, event_edits
from reach_connectors.calendars.ical.block_marks import BlockMark
from reach_connectors.calendars.ical.datetimes import epoch_seconds
from reach_connectors.calendars.local.files import VdirStorage
from reach_connectors.calendars.local.vdir_watch import VdirWatcher
from reach_connectors.calendars.model import Occurrence, Revision, Scope
from reach_connectors.calendars.parsed_items import Viewer
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.mounts import KnownFolders
from reach_connectors.patches import Patch, Writable
from reach_connectors.todos.protocol import TodoList
from reach_connectors.todos.vtodo import CalendarTodos
from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.errors import NotAllowed, NotFound, Unavailable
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


@dataclass(frozen=True)
class EventSpan:
    """The events in a stretch of time, with whatever kept a calendar from being read."""

    occurrences: list[Occurrence]
    """By start, all-day ones first."""
    problems: list[Problem]
    complete: bool
    """False when a calendar could not be read and nothing of it is cached, so events may be missing."""
    busy_known: bool
    """False when such a calendar is one whose events take up time, so empty time may not be free."""

    @property
    def unread(self) -> str:
        """The names of the calendars that could not be read, or not in full."""
        return ", ".join(dict.fromkeys(problem.source for problem in self.problems))


@dataclass(frozen=True)
class CalendarChange:
    """The patches of a planned change, and the name of the calendar that they are for."""

    calendar: str
    patches: list[Patch]


class Calendars:
    """Reads events from all accounts, keeps the accounts in sync, and plans changes as patches without writing them."""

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
            CalendarAccount(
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
            CalendarAccount(name, storage, self._viewer(None), self._changed, watcher=VdirWatcher(home.calendar))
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

    async def between(self, start: datetime, end: datetime) -> EventSpan:
        """Return the occurrences of all calendars that overlap a stretch of time."""
        await self._refresh_for_read()
        return await asyncio.to_thread(self._span, start, end)

    async def find(self, id: str) -> Occurrence | None:
        """Return the occurrence with this id, or None."""
        await self._refresh_for_read()
        found = (calendar.find(id) for calendar in self._calendars())
        return await asyncio.to_thread(lambda: next(filter(None, found), None))

    async def description(self, occurrence: Occurrence) -> str:
        """Return an occurrence's whole description, of which it holds only the beginning."""
        calendar = next((each for each in self._calendars() if each.name == occurrence.calendar), None)
        return await asyncio.to_thread(calendar.description, occurrence) if calendar else occurrence.description

    @staticmethod
    def is_id(text: str) -> bool:
        """Whether a text has the form of an occurrence's id."""
        return re.fullmatch(r"[0-9a-f]{10}(?:--?[0-9a-f]+)?", text) is not None

    async def titles(self) -> set[str]:
        """Return the title of every event."""
        await self._refresh_for_read()
        return await asyncio.to_thread(lambda: {title for each in self._calendars() for title in each.titles})

    async def planned(self, change: CalendarChange, start: datetime, end: datetime) -> list[Occurrence]:
        """The occurrences that the first item of a change would have once it is written."""
        calendar = next((each for each in self._calendars() if each.name == change.calendar), None)
        if calendar is None or not (text := change.patches[0].after):
            return []
        found, _ = await asyncio.to_thread(lambda: calendar.with_only(text).between(start, end))
        return sorted(found, key=lambda each: epoch_seconds(each.start, self._clock.zone))

    async def new_event(
        self,
        title: str,
        start: datetime | date,
        end: datetime | date,
        location: str = "",
        calendar: str | None = None,
        rule: str = "",
    ) -> CalendarChange:
        """Plan a new event in the named calendar or the default one. `rule` is an RRULE if it repeats."""
        await self._refresh_for_read()
        target = self._target(calendar or self._settings.defaults.calendar)
        patches = await asyncio.to_thread(
            event_edits.plan_add, target, title, start, end, location, self._clock.now(), rule
        )
        return CalendarChange(target.name, patches)

    async def blocks(self) -> list[Occurrence]:
        """Return the blocks of all calendars, past and future, by start."""
        await self._refresh_for_read()
        found = await asyncio.to_thread(lambda: [each for calendar in self._calendars() for each in calendar.blocks])
        return sorted(found, key=lambda each: (each.start, each.uid))

    def block_calendar(self) -> CalendarSnapshot:
        """Return the calendar that takes new blocks, as it was last read."""
        return self._target(self._settings.planning.calendar or self._settings.defaults.calendar)

    async def place_block(
        self, old: Occurrence | None, title: str, times: tuple[datetime, datetime], mark: BlockMark
    ) -> CalendarChange:
        """Plan a new block, or a change to the block `old`."""
        calendar = self._holder(old) if old else self.block_calendar()
        patch = await asyncio.to_thread(block_edits.plan_block, calendar, old, title, times, mark, self._clock.now())
        return CalendarChange(calendar.name, [patch])

    async def revise(self, occurrence: Occurrence, revision: Revision, scope: Scope) -> CalendarChange:
        """Plan an edit of an occurrence, or of as much of its series as `scope` says."""
        calendar = self._holder(occurrence)
        return CalendarChange(
            calendar.name, await asyncio.to_thread(event_edits.plan_revise, calendar, occurrence, revision, scope)
        )

    async def cancel(self, occurrence: Occurrence, scope: Scope) -> CalendarChange:
        """Plan the cancellation of an occurrence, or of as much of its series as `scope` says."""
        calendar = self._holder(occurrence)
        return CalendarChange(
            calendar.name, await asyncio.to_thread(event_edits.plan_cancel, calendar, occurrence, scope)
        )

    async def change_occurrences(self, changes: Sequence[tuple[Occurrence, Revision | None]]) -> CalendarChange:
        """Plan changes to several occurrences of one series at once. One with no revision is cancelled."""
        calendar = self._holder(changes[0][0])
        return CalendarChange(
            calendar.name, await asyncio.to_thread(event_edits.plan_occurrence_changes, calendar, changes)
        )

    def todo_lists(self) -> list[TodoList]:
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
        return Viewer(self._clock.zone, frozenset(email.strip().lower() for email in emails))

    def _calendars(self) -> list[CalendarSnapshot]:
        return [calendar for account in self._accounts for calendar in account.calendars]

    def _span(self, start: datetime, end: datetime) -> EventSpan:
        zone = self._clock.zone
        occurrences, problems = [], [problem for account in self._accounts for problem in account.problems()]
        for calendar in self._calendars():
            found, faults = calendar.between(start, end)
            occurrences += found
            problems += faults
        occurrences.sort(
            key=lambda each: (epoch_seconds(each.start, zone), not each.all_day, epoch_seconds(each.end), each.title)
        )
        missing = {account.name for account in self._accounts if not account.complete}
        free = {entry.name for entry in self._settings.calendars if not entry.busy}
        return EventSpan(occurrences, self.redact_problems(problems), not missing, missing <= free)

    def redact_problems(self, problems: Iterable[errors.Problem]) -> list[Problem]:
        """Convert connectors' problems to the API's shape, without duplicates or secrets."""
        return [Problem(source=p.source, message=self._secrets.redact(p.message)) for p in dict.fromkeys(problems)]

    def _holder(self, occurrence: Occurrence) -> CalendarSnapshot:
        calendar = next((each for each in self._calendars() if each.name == occurrence.calendar), None)
        if calendar is None:
            raise NotFound(f"The calendar {occurrence.calendar} is gone.")
        if not calendar.collection.writable:
            raise NotAllowed(f'"{occurrence.title}" is in {calendar.name}, which is read-only.')
        return calendar

    def _target(self, name: str | None) -> CalendarSnapshot:
        """The calendar for a new event: by its own name or its account's, or else the first that takes events.

        Within an account, the server's default calendar comes first.
        """
        wanted = (name or "").casefold()
        named = False
        for account in self._accounts:
            whole = wanted in ("", account.name.casefold())
            if (
                account.synced is None
                and account.may_accept("VEVENT")
                and (whole or wanted.startswith(f"{account.name.casefold()}/"))
            ):
                raise Unavailable(f"{account.name}: {self.redact_problems(account.problems())[0].message}")
            for calendar in sorted(account.calendars, key=lambda each: not each.collection.default):
                if whole or wanted in (calendar.name.casefold(), calendar.collection.title.casefold()):
                    named = True
                    if calendar.takes("VEVENT"):
                        return calendar
        choices = ", ".join(calendar.name for calendar in self._calendars() if calendar.takes("VEVENT"))
        if named:
            raise NotAllowed(f"{name} is read-only or holds no events. These take events: {choices}.")
        raise NotFound(f'There is no calendar called "{name}". These take events: {choices}.')
