"""Chooses which event of a clash gives way, and how: by a move, a shorter time, a skipped day or a decline."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from reach_connectors.calendars.model import Occurrence
from reach_daemon.config.settings import PersonSettings
from reach_daemon.sources.availability import SHORTEST_BLOCK, gaps, instant, nearest_slots, next_quarter, working_hours
from reach_daemon.toolbox.events.formatting import absolute_when
from reach_daemon.toolbox.languages import vocabulary

DAY = timedelta(days=1)
NEARBY = (timedelta(hours=1), timedelta(hours=2))
"""How far a routine may shift. Within each distance in turn, it rather keeps its length than is shortened."""
HABIT_DAYS = 3
"""Single events with one title on this many days are a routine, as a series is."""


@dataclass(frozen=True)
class Fix:
    """A tool call that ends a clash, and the end of the sentence that gives its reason."""

    tool: str
    arguments: dict[str, Any]
    reason: str


@dataclass(frozen=True)
class ClashFixer:
    events: Sequence[Occurrence]
    """Those of a week either side of the clash, and the places that open proposals would take."""
    me: PersonSettings
    now: datetime

    def readiest_first(self, pair: Sequence[Occurrence]) -> list[Occurrence]:
        """Order the events that can give way. Ties go to the shorter, and then to the later."""
        able = [each for each in pair if each.writable and not each.all_day and (each.own or each.response)]
        return sorted(able, key=lambda each: (self._weight(each), self._length(each), self.now - self._start(each)))

    def fix(self, event: Occurrence) -> Fix | None:
        """Return the way in which an event gives way, or None if there is no good one."""
        if not event.own:
            state = {"needs-action": "you have not answered it", "tentative": "you only said maybe"}
            reason = f"and {state.get(event.response or '', 'someone else organises it, so it cannot be moved')}"
            return Fix("answer_invitation", {"event": event.id, "answer": "decline"}, reason)
        others = [each for each in self.events if each.id != event.id]
        if not self._is_routine(event):
            return self._move(event, others)
        if (fix := self._nearby(event, others)) or event.attendees:
            return fix
        return Fix("cancel_event", {"event": event.id}, "and there is no room for it nearby, so it is skipped that day")

    def _weight(self, event: Occurrence) -> tuple[int, ...]:
        """A sort key that is higher for an event that a person would rather keep as it is."""
        if not event.own:
            optional = any(each.me and each.role in ("optional", "informed") for each in event.participants)
            rank = {"needs-action": 2, "tentative": 3}.get(event.response or "", 6)
            return rank, not optional, not event.recurring  # a series comes round again
        if event.attendees:
            return 5, event.recurring
        if self._is_routine(event):
            return (1,)
        return (4,) if event.location else (0,)  # with a place, it is likely an appointment

    def _is_routine(self, event: Occurrence) -> bool:
        """Whether an event belongs to its time of day: a meal, or something that the person does alone and often."""
        if vocabulary.MEAL.search(event.title):
            return True
        days = {self._start(each).date() for each in self.events if each.title == event.title}
        return not event.attendees and (event.recurring or len(days) >= HABIT_DAYS)

    def _nearby(self, event: Occurrence, others: list[Occurrence]) -> Fix | None:
        """Shift a routine within its day, or shorten it by up to half."""
        zone, start, length = self.now.tzinfo, self._start(event), self._length(event)
        opens, closes = instant(start.date(), zone), instant(start.date() + DAY, zone)
        for first, last in working_hours(start.date(), start.date(), self.me, zone):
            if first <= start and start + length <= last:
                opens, closes = first, last
        for reach in NEARBY:
            window = max(opens, start - reach, next_quarter(self.now)), min(closes, start + length + reach)
            free = gaps(others, [window], zone, min(length, max(length / 2, SHORTEST_BLOCK)))
            places = [(min(length, slot.end - slot.start), slot) for slot in free]
            times = [(min(max(start, slot.start), slot.end - kept), kept) for kept, slot in places]
            if times:
                begins, kept = min(times, key=lambda each: (-each[1], abs(each[0] - start), each[0] < start))
                when = absolute_when(begins, None if kept == length else begins + kept)
                reason = "and fits nearby" if kept == length else "and fits nearby if it is shorter that day"
                return Fix("move_event", {"event": event.id, "when": when}, reason)
        return None

    def _move(self, event: Occurrence, others: list[Occurrence]) -> Fix | None:
        """Move an event to the nearest free working slot, but not onto or past another day of its series."""
        start = self._start(event)
        days = {self._start(each).date() for each in others if event.series and each.series == event.series}
        slots = nearest_slots(others, start, start + self._length(event), self.me, self.now, count=None)
        for slot in slots:
            first, last = sorted((start.date(), slot.start.date()))
            if not any(first <= day <= last for day in days - {start.date()}):
                arguments = {"event": event.id, "when": slot.start.isoformat()}
                return Fix("move_event", arguments, "and is the easier of the two to move")
        return None

    def _start(self, event: Occurrence) -> datetime:
        return instant(event.start, self.now.tzinfo)

    def _length(self, event: Occurrence) -> timedelta:
        return instant(event.end, self.now.tzinfo) - self._start(event)
