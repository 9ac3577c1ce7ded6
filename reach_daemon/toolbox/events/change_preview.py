"""Makes the plan of a change to one event: its preview, its warnings, who hears of it and when it expires."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from reach_connectors.calendars.model import Occurrence
from reach_daemon.clock import Clock
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.calendars import CalendarChange, Calendars
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.events.conflicts import ClashChecker, ClashReport
from reach_daemon.toolbox.events.delivery import Delivery, describe_delivery
from reach_daemon.toolbox.events.formatting import (
    absolute_when,
    event_preview,
    one_line,
    series_warning,
)
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.wire.calls import Alternative
from reach_daemon.wire.days import Event

DAY = timedelta(days=1)
PEOPLE_FIELDS = ("attendees", "names", "organizer", "participants")


@dataclass(frozen=True)
class ChangePreview:
    calendars: Calendars
    clashes: ClashChecker
    clock: Clock

    async def plan(
        self,
        summary: str,
        change: CalendarChange,
        before: Occurrence | None,
        after: Event | None,
        pinned: dict[str, Any],
        found: ClashReport | None = None,
    ) -> Plan:
        """Make the plan. `found` are its clashes, if the caller has looked for them."""
        scope = pinned.get("scope", "this")
        found = found or (await self.clashes.check(after, before, scope) if after else ClashReport())
        written = await self._as_written(change, before, after) if after else None
        if after and written:
            after = after.model_copy(update={name: value for name, value in to_event(written) if name in PEOPLE_FIELDS})
        delivery = self._delivery(change.calendar, before, written)
        was = to_event(before) if before else None
        warnings = [
            *found.warnings,
            self._past_warning(was, after),
            series_warning(was, after, scope),
            *delivery.warnings,
        ]
        return Plan(
            summary=one_line(summary),
            before=event_preview(was) if was else None,
            after=event_preview(after) if after else None,
            patches=change.patches,
            target=change.calendar,
            pinned=pinned,
            level="sensitive" if found.clashes or found.unread or delivery.warnings else "write",
            warnings=[one_line(warning) for warning in warnings if warning],
            expires=None if scope == "all" else self._expiry(was, after),
            beyond_undo=delivery.beyond_undo,
            event_before=was,
            event_after=after,
            scope=scope,
            subject=written.id if written else "",
            clashes=[each.id for each in found.clashes],
            unchecked=[each.source for each in found.unread],
            alternatives=[time_alternative(pinned, slot.start, slot.end) for slot in found.free if "when" in pinned],
        )

    def _past_warning(self, before: Event | None, after: Event | None) -> str:
        now = self.clock.now().replace(second=0, microsecond=0)
        if after and (not before or before.start != after.start) and self._begins(after) < now:
            return f"{format_when(after.start)} is in the past."
        if before and instant(before.end, self.clock.zone) <= now:
            return f'"{before.title}" is in the past.'
        return ""

    def _expiry(self, before: Event | None, after: Event | None) -> datetime | None:
        """Return when the proposal expires: at the new time, or at the event's present end. Past times set no limit."""
        now, zone = self.clock.now(), self.clock.zone
        limits = [instant(before.end, zone)] if before else []
        if after and (not before or before.start != after.start):
            limits.append(self._begins(after) if self._begins(after) > now else instant(after.end, zone))
        return min((limit for limit in limits if limit > now), default=None)

    def _begins(self, event: Event) -> datetime:
        """When it is too late for an event: its start, or the end of an all-day one."""
        return instant(event.end if event.all_day else event.start, self.clock.zone)

    async def _as_written(self, change: CalendarChange, before: Occurrence | None, after: Event) -> Occurrence | None:
        """The occurrence that the patches make of `after`."""
        start = instant(after.start, self.clock.zone)
        found = [each for each in await self.calendars.planned(change, start, start + DAY) if each.start == after.start]
        fallback = before and replace(before, start=after.start, end=after.end, title=after.title)
        return next((each for each in found if each.id == after.id), found[0] if found else fallback)

    def _delivery(self, calendar: str, before: Occurrence | None, after: Occurrence | None) -> Delivery:
        events = [each for each in (before, after) if each]
        over = all(not each.recurring and instant(each.end, self.clock.zone) <= self.clock.now() for each in events)
        scheduling = self.calendars.scheduling(calendar)
        return describe_delivery(before, after, scheduling, over=over) if events else Delivery()


def time_alternative(pinned: dict[str, Any], start: date, end: date) -> Alternative:
    """Return the same call for another time."""
    gives_length = " " in pinned["when"]
    arguments = pinned | {"when": absolute_when(start, end if gives_length else None)}
    return Alternative(label=format_when(start, end), arguments=arguments)
