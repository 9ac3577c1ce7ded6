"""The `free_slots` tool, which finds the time that is free for the person and for anyone else who is named."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import timedelta, tzinfo
from itertools import groupby

from pydantic import Field

from reach_connectors.calendars.model import Participant
from reach_daemon.clock import Clock
from reach_daemon.config.settings import PersonSettings
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.sources import availability
from reach_daemon.sources.availability import Interval, instant
from reach_daemon.sources.calendars import Calendars, EventSpan
from reach_daemon.toolbox.events.formatting import one_line
from reach_daemon.toolbox.events.people import People, resolve_people
from reach_daemon.toolbox.events.periods import search_windows
from reach_daemon.toolbox.events.read_tools import MAX_WHEN, period_label, unread_caveat
from reach_daemon.toolbox.events.selection import EventFinder
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import DateRange, format_when, resolve_days, translate_phrase_errors
from reach_daemon.wire.days import FreeSlots, Slot
from reach_schedules.phrases import format_duration, parse_zone

MAX_FREE_DAYS = 366
NAMED = 4
"""How many slots or events a summary names."""


class AskFreeSlots(Arguments):
    when: str = "today"
    minutes: int | None = Field(default=None, gt=0, le=24 * 60)
    people: People | None = None
    zone: str | None = Field(default=None, max_length=100)


@dataclass(frozen=True)
class OthersTime:
    """When the other people who were named are busy, as far as a server says."""

    busy: dict[Participant, list[Interval]] = field(default_factory=dict)
    unseen: list[Participant] = field(default_factory=list)
    reason: str = ""

    @property
    def caveat(self) -> str:
        names = ", ".join(each.label for each in self.unseen)
        said = f"The time of {names} could not be seen, so they may be busy then. {self.reason}"
        return one_line(said) if names else ""

    @property
    def free_for(self) -> str:
        """Words for whose time a free slot stands for, if anyone else was named."""
        if not self.busy:
            return " for you" if self.unseen else ""
        return f" for you and {one_line(', '.join(each.label for each in self.busy))}"


@dataclass(frozen=True)
class FreeTimeTool:
    calendars: Calendars
    me: PersonSettings
    clock: Clock

    async def free_slots(self, asked: AskFreeSlots) -> ToolOutput:
        now = self.clock.now()
        with translate_phrase_errors():
            zone = parse_zone(asked.zone) if asked.zone else self.clock.zone
        days, lead = await self._period(asked.when)
        length = timedelta(minutes=asked.minutes) if asked.minutes else days.length
        if length and days.exact and days.end - days.start < length:
            days = replace(days, end=instant(days.start + length, now.tzinfo))
        span = await self.calendars.between(days.start, days.end)
        if not span.busy_known:
            summary = f"{period_label(days)}: free time is not known.{unread_caveat(span)}"
            return ToolOutput(summary, FreeSlots(problems=span.problems, caveat=summary))
        others = await self._others(asked.people, days)
        windows = list(search_windows(days, self.me, self.clock.zone))
        if days.last >= now.date():
            earliest = now.replace(second=0, microsecond=0) if days.exact else availability.next_quarter(now)
            windows = [(max(start, earliest), end) for start, end in windows]
        shortest = length or min(availability.SHORTEST_BLOCK, days.end - days.start)
        taken = [interval for intervals in others.busy.values() for interval in intervals]
        slots = await asyncio.to_thread(availability.gaps, span.occurrences, windows, now.tzinfo, shortest, taken)
        slots = [Slot(start=instant(each.start, zone), end=instant(each.end, zone)) for each in slots]
        free = _free(slots, days, length, others.free_for, zone if asked.zone else None)
        summary = f"{period_label(days)}: {free}{_busy_clause(span, days, others)}.{unread_caveat(span)}"
        lead = lead or _yes_or_no(span, days, slots, length, others)
        data = FreeSlots(
            slots=slots,
            problems=span.problems,
            people=[each.address for each in others.busy],
            unseen=[each.address for each in others.unseen],
            caveat=others.caveat,
            text=_message(slots, zone) or f"There is {free}.",
        )
        return ToolOutput(f"{lead}{summary} {others.caveat}".strip(), data)

    async def _period(self, when: str) -> tuple[DateRange, str]:
        """Resolve the period. If it lies between two events, also return a sentence on how long it is."""
        try:
            days = resolve_days(when, self.clock.now())
        except (Ambiguous, InvalidArguments):
            if not (between := await self._between_events(when)):
                raise
            return between, f"They are {format_duration(between.end - between.start)} apart. "
        if (days.last - days.first).days >= MAX_FREE_DAYS:
            raise InvalidArguments(f"Ask for free time in at most {MAX_FREE_DAYS} days at once.")
        return days, ""

    async def _others(self, named: str | list[str] | None, days: DateRange) -> OthersTime:
        people = resolve_people(named, await self.calendars.people()) if named else []
        if not (people := [each for each in people if not self.calendars.is_me(each.address)]):
            return OthersTime()
        found, reason = await self.calendars.free_busy([each.address for each in people], days.start, days.end)
        busy = {each: list(found[each.address]) for each in people if each.address in found}
        return OthersTime(busy, [each for each in people if each not in busy], reason)

    async def _between_events(self, text: str) -> DateRange | None:
        """The time "between the audit and lunch tomorrow", if the text names two events of one day."""
        if not (found := vocabulary.GAP_BETWEEN.fullmatch(text[:MAX_WHEN])):
            return None
        finder, zone = EventFinder(self.calendars, self.clock), self.clock.zone
        if not all(each.subject for each in await finder.parse(found["events"])):
            return None
        events = [member.occurrence for member in (await finder.select(found["events"])).members]
        if len(events) != 2:
            return None
        first, second = sorted(events, key=lambda each: instant(each.start, zone))
        start, end = instant(first.end, zone), instant(second.start, zone)
        if start >= end or start.date() != end.date():
            raise InvalidArguments(
                f'"{first.title}" ends on {format_when(start)}, and "{second.title}" is on {format_when(end)}.'
            )
        return resolve_days(f"{start:%Y-%m-%d %H:%M} to {end:%H:%M}", self.clock.now())


def _yes_or_no(
    span: EventSpan, days: DateRange, slots: list[Slot], length: timedelta | None, others: OthersTime
) -> str:
    """Answer whether a certain time is free, if that was the question. It is never yes while someone is unseen."""
    if not days.exact or days.first != days.last or (slots and others.unseen):
        return ""
    if not availability.overlapping(span.occurrences, days.start, days.end) and not _busy_people(days, others):
        return "Yes. " if slots else ""
    if slots and length:
        return "Yes. "
    return "Only in part. " if slots and slots[0].start <= days.start else "No. "


def _free(slots: list[Slot], days: DateRange, length: timedelta | None, whose: str, zone: tzinfo | None) -> str:
    if not slots:
        size = f" of {format_duration(length)}" if length else ""
        return f"no free slot{size}{whose}{' in working hours' if days.whole else ''}"
    day = "" if days.first == days.last and not zone else "%a %-d %b "
    named = ", ".join(
        f"{slot.start:{day}%H:%M}–{slot.end:%H:%M} ({format_duration(slot.end - slot.start)})" for slot in slots[:NAMED]
    )
    more = f" and {len(slots) - NAMED} more" if len(slots) > NAMED else ""
    return f"free{whose} {named}{more}{f', in {_zone_name(zone)}' if zone else ''}"


def _busy_people(days: DateRange, others: OthersTime) -> list[Participant]:
    return [each for each, busy in others.busy.items() if any(a < days.end and b > days.start for a, b in busy)]


def _busy_clause(span: EventSpan, days: DateRange, others: OthersTime) -> str:
    if not days.exact:
        return ""
    busy = availability.overlapping(span.occurrences, days.start, days.end)
    hours = ["all day" if each.all_day else f"{each.start:%H:%M}–{each.end:%H:%M}" for each in busy[:NAMED]]
    named = ", ".join(f'"{each.title}" {when}' for each, when in zip(busy, hours, strict=False))
    mine = f"; busy with {named}{' and more' if len(busy) > NAMED else ''}" if busy else ""
    return mine + "".join(f"; {one_line(each.label)} has something on" for each in _busy_people(days, others))


def _message(slots: list[Slot], zone: tzinfo) -> str:
    """Write the slots as lines to paste into a message, one for each day, or "" if there are none."""
    days = groupby(slots, lambda slot: slot.start.date())
    lines = [f"- {day:%a %-d %b}: {', '.join(map(_hours, group))}" for day, group in days]
    return "\n".join([f"Free times ({_zone_name(zone)}):", *lines]) if lines else ""


def _hours(slot: Slot) -> str:
    end = slot.end
    return f"{slot.start:%H:%M}–{end:{'%H:%M' if end.date() == slot.start.date() else '%a %H:%M'}}"


def _zone_name(zone: tzinfo) -> str:
    name = str(zone)
    return f"{name.rpartition('/')[2].replace('_', ' ')} time" if "/" in name and "Etc/" not in name else name
