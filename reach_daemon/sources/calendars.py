"""Every configured calendar as one source of events."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from reach_connectors.calendars.editing import block_edits, event_edits
from reach_connectors.calendars.ical.datetimes import epoch_seconds
from reach_connectors.calendars.model import BlockMark, Occurrence, Participant, Revision, Scope
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.calendars.storage import BusyTimes, Scheduling
from reach_connectors.errors import ConnectorError
from reach_connectors.patches import Patch
from reach_daemon.errors import NotAllowed, NotFound, ReachError, Unavailable
from reach_daemon.sources.calendar_sync import SyncedAccounts
from reach_daemon.wire.base import Problem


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


class Calendars(SyncedAccounts):
    """Reads events from all accounts, and plans changes as patches without writing them."""

    async def between(self, start: datetime, end: datetime, *, unanswered: bool = False) -> EventSpan:
        """Return the occurrences that overlap a stretch of time: all, or only the unanswered invitations."""
        await self._refresh_for_read()
        return await asyncio.to_thread(self._span, start, end, unanswered)

    async def find(self, id: str) -> Occurrence | None:
        """Return the occurrence with this id, or None."""
        await self._refresh_for_read()
        found = (calendar.find(id) for calendar in self._calendars())
        return await asyncio.to_thread(lambda: next(filter(None, found), None))

    async def description(self, occurrence: Occurrence) -> str:
        """Return an occurrence's whole description, of which it holds only the beginning."""
        calendar = next((each for each in self._calendars() if each.name == occurrence.calendar), None)
        return await asyncio.to_thread(calendar.description, occurrence) if calendar else occurrence.description

    async def with_descriptions(self, occurrences: Iterable[Occurrence]) -> list[Occurrence]:
        """Return the occurrences with their whole descriptions."""
        return [replace(each, description=await self.description(each)) for each in occurrences]

    @staticmethod
    def is_id(text: str) -> bool:
        """Whether a text has the form of an occurrence's id."""
        return re.fullmatch(r"[0-9a-f]{10}(?:--?[0-9a-f]+)?", text) is not None

    async def titles(self) -> set[str]:
        """Return the title of every event."""
        await self._refresh_for_read()
        return await asyncio.to_thread(lambda: {title for each in self._calendars() for title in each.titles})

    async def people(self) -> list[Participant]:
        """Return the other people in the events of about the last year and later, once for each name that they have."""
        await self._refresh_for_read()
        found = await asyncio.to_thread(
            lambda: {(p.address, p.name) for each in self._calendars() for p in each.people}
        )
        named = {address for address, name in found if name}
        return [Participant(address, name) for address, name in sorted(found) if name or address not in named]

    def is_me(self, address: str) -> bool:
        return any(address in each.viewer.emails for each in self._calendars())

    def scheduling(self, calendar: str) -> Scheduling:
        """Return what becomes of the invitations and answers that are written to a calendar."""
        found = (each.collection.scheduling for each in self._calendars() if each.name == calendar)
        return next(found, Scheduling("unknown"))

    async def free_busy(self, people: Sequence[str], start: datetime, end: datetime) -> tuple[BusyTimes, str]:
        """Ask the servers in turn when people are busy. Return their answers, and why anyone is missing from them."""
        await self._refresh_for_read()
        found: dict[str, Sequence[tuple[datetime, datetime]]] = {}
        reasons = []
        for account in self._accounts:
            if not (missing := [each for each in people if each not in found]):
                break
            try:
                if (answer := await account.free_busy(missing, start, end)) is not None:
                    found |= {address: answer[address] for address in missing if address in answer}
                    reasons.append(f"The server of {account.name} does not give it.")
            except ConnectorError as error:
                reasons.append(self._secrets.redact(f"{account.name}: {error}"))
        return found, " ".join(reasons) or "No calendar server of yours offers other people's free time."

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
        guests: tuple[Participant, ...] = (),
    ) -> CalendarChange:
        """Plan a new event in the named calendar or the default one. `rule` is an RRULE if it repeats."""
        await self._refresh_for_read()
        target = self._target(calendar or self._settings.defaults.calendar)
        patches = await asyncio.to_thread(
            event_edits.plan_add, target, title, start, end, location, self._clock.now(), rule, guests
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

    def _span(self, start: datetime, end: datetime, unanswered: bool) -> EventSpan:
        zone = self._clock.zone
        occurrences, problems = [], [problem for account in self._accounts for problem in account.problems()]
        for calendar in self._calendars():
            found, faults = calendar.between(start, end, unanswered=unanswered)
            occurrences += found
            problems += faults
        occurrences.sort(
            key=lambda each: (epoch_seconds(each.start, zone), not each.all_day, epoch_seconds(each.end), each.title)
        )
        missing = {account.name for account in self._accounts if not account.complete}
        free = {entry.name for entry in self._settings.calendars if not entry.busy}
        return EventSpan(occurrences, self.redact_problems(problems), not missing, missing <= free)

    def _holder(self, occurrence: Occurrence) -> CalendarSnapshot:
        calendar = next((each for each in self._calendars() if each.name == occurrence.calendar), None)
        if calendar is None:
            raise NotFound(f"The calendar {occurrence.calendar} is gone.")
        if not calendar.collection.writable:
            raise NotAllowed(f'"{occurrence.title}" is in {calendar.name}, which is read-only.')
        return calendar

    def takes_events(self, name: str) -> bool:
        """Whether a calendar of this name takes new events, or may once it can be read."""
        try:
            self._target(name)
        except ReachError as error:
            return isinstance(error, Unavailable)
        return True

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
