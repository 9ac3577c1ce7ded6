"""The `agenda` tool, which lists a period's events and their clashes."""

import asyncio
from dataclasses import dataclass, replace

from reach_daemon.clock import Clock
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.sources import availability
from reach_daemon.sources.calendars import Calendars, EventSpan
from reach_daemon.toolbox.events.reference_parser import EventReference
from reach_daemon.toolbox.events.selection import EventFinder
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import DateRange, format_when, resolve_days
from reach_daemon.toolbox.title_matching import missing_words
from reach_daemon.wire.days import Agenda
from reach_schedules.phrases import format_date_range

MAX_EVENTS = 20_000
MAX_WHEN = 200


class AskAgenda(Arguments):
    when: str = "today"
    until: str | None = None
    details: bool = False


@dataclass(frozen=True)
class AgendaTool:
    calendars: Calendars
    clock: Clock

    async def agenda(self, asked: AskAgenda) -> ToolOutput:
        try:
            days = self._days(asked)
        except (Ambiguous, InvalidArguments):
            if not (time := await self._time_in(asked.when)):
                raise
            days = self._days(asked.model_copy(update={"when": time}))
        span = await self.calendars.between(days.start, days.end)
        shown = span.occurrences[:MAX_EVENTS]
        if asked.details:
            shown = await self.calendars.with_descriptions(shown)
        agenda = Agenda(
            events=await asyncio.to_thread(lambda: [availability.to_event(each) for each in shown]),
            conflicts=await asyncio.to_thread(availability.conflicts, shown),
            problems=span.problems,
            complete=span.complete,
        )
        counts = _count(len(span.occurrences), "event", "events") + ("" if span.complete else " known")
        if agenda.conflicts:
            counts += f", {_count(len(agenda.conflicts), 'clash', 'clashes')}"
        truncated = len(shown) < len(span.occurrences) or len(agenda.conflicts) >= availability.MAX_CONFLICTS
        return ToolOutput(f"{period_label(days)}: {counts}.{unread_caveat(span)}", agenda, truncated)

    async def _time_in(self, text: str) -> str:
        """The time in "my meetings tomorrow". Raises if the text names certain events, which an agenda cannot pick."""
        unnamed = vocabulary.NAMED_CALENDAR.sub(" calendar ", text[:MAX_WHEN])
        [reference, *others] = await EventFinder(self.calendars, self.clock).parse(unnamed)
        titled = reference.words and any(
            not missing_words(reference.words, each) for each in await self.calendars.titles()
        )
        if titled or reference.people or reference.position:
            raise InvalidArguments(f'"{text[:MAX_WHEN]}" names an event, not a day or a time.')
        plain = reference == EventReference(
            reference.text,
            nouns=reference.nouns,
            time=reference.time,
            dated=reference.dated,
            every=reference.every,
            plural=reference.plural,
            future=reference.future,
        )
        if not plain or others:
            return ""
        if reference.time or not (reference.plural or reference.every):
            return reference.time
        return "the next 7 days" if reference.future else "today"

    def _days(self, asked: AskAgenda) -> DateRange:
        now = self.clock.now()
        days = resolve_days(asked.when or "today", now)
        if not asked.until:
            return days
        until = resolve_days(asked.until, now)
        if until.end <= days.start:  # "friday" may be the one after the first day
            return resolve_days(f"{days.first} to {asked.until}", now)
        return replace(days, last=until.last, end=until.end, hours=(days.hours[0], until.hours[1]))


def period_label(days: DateRange) -> str:
    if days.whole or days.first != days.last:
        return format_date_range(days.first, days.last)
    return format_when(days.start, days.end)


def _count(count: int, one: str, many: str) -> str:
    return f"{count or 'no'} {one if count == 1 else many}"


def unread_caveat(span: EventSpan) -> str:
    if not span.problems:
        return ""
    sources = ", ".join(dict.fromkeys(problem.source for problem in span.problems))
    return f" Events may be missing: {sources} could not be read{' in full' if span.complete else ''}."
