"""Finds the events that fit a parsed reference. Reads and writes share it, so both mean the same events."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache

from reach_connectors.calendars.model import Occurrence
from reach_daemon.errors import Ambiguous
from reach_daemon.sources.availability import instant
from reach_daemon.sources.calendars import Calendars, EventSpan
from reach_daemon.toolbox.events.periods import DAY, EventPeriod, parse_event_period
from reach_daemon.toolbox.events.reference_parser import EventReference
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import translate_phrase_errors
from reach_daemon.toolbox.title_matching import all_words, best_matches, missing_words, stems
from reach_schedules.phrases import parse_weekday

AHEAD = timedelta(days=366)
"""How far from now events are looked for when no day is given."""
ORDINALS = {"first": 0, "next": 0, "second": 1, "third": 2, "fourth": 3}


@dataclass(frozen=True)
class EventMatches:
    """The events that match a reference, with the periods and the span of the calendar that were searched."""

    reference: EventReference
    events: list[Occurrence]
    """By start."""
    span: EventSpan
    """All that was looked through."""
    periods: list[EventPeriod]
    many: bool
    """Whether all of the events are meant, and not one of them."""
    unmatched: list[str] = field(default_factory=list)
    """Words of the reference that the events do not have, if nothing fitted better."""

    @property
    def where(self) -> str:
        """The periods that were searched in words, with a leading space, for a message."""
        return "".join(f" {period.label}" for period in self.periods if period.label)

    @property
    def bounded(self) -> bool:
        """Whether the search had an end date."""
        return any(period.end for period in self.periods)


async def search_events(
    calendars: Calendars,
    now: datetime,
    reference: EventReference,
    periods: Sequence[EventPeriod],
    behind: timedelta,
    among: Callable[[Occurrence], bool] | None = None,
) -> EventMatches:
    """Find the events that fit a reference within `periods`. With no day, search `behind` back and a year ahead."""
    periods = _periods(reference, periods, now)
    starts, ends = [each.start for each in periods if each.start], [each.end for each in periods if each.end]
    if starts and ends and max(starts) >= min(ends):
        choices = [period.label for period in periods if period.start]
        raise Ambiguous(f"Do you mean {' or '.join(choices)}?", {"candidates": [{"label": each} for each in choices]})
    looks_back = reference.position == "previous" or (reference.position == "last" and not starts)
    if reference.future or reference.position == "next":
        behind = timedelta()
    start = max(starts, default=now - (AHEAD if looks_back else behind))
    span = await calendars.between(start, min(ends, default=max(start, now) + AHEAD))
    if among:
        span = replace(span, occurrences=list(filter(among, span.occurrences)))
    return await asyncio.to_thread(_search, reference, span, periods, now, looks_back)


def _periods(reference: EventReference, given: Sequence[EventPeriod], now: datetime) -> list[EventPeriod]:
    periods = list(given)
    if reference.time:
        periods.append(parse_event_period(reference.time, now, dated=reference.dated, onward=reference.onward))
    elif reference.onward:
        periods = [replace(period, end=None) for period in periods]
    needs_a_day = not reference.subject and not reference.weekly and not reference.future
    if periods and needs_a_day and not any(period.start for period in periods):
        # "My 1pm" is today's, or tomorrow's once it is well over.
        since = timedelta(hours=now.hour - 1, minutes=now.minute)
        over = periods[0].points and max(periods[0].points) < since
        periods[0] = periods[0].on_day_of(now + DAY if over else now)
    return periods


def _search(
    reference: EventReference, span: EventSpan, periods: list[EventPeriod], now: datetime, looks_back: bool
) -> EventMatches:
    pool = [each for each in span.occurrences if all(period.overlaps(each, now) for period in periods)]
    dated = any(period.start for period in periods)
    if looks_back:
        pool = [each for each in pool if instant(each.end, now.tzinfo) <= now]
    elif reference.future or reference.position == "next" or (not dated and (reference.position or reference.onward)):
        pool = [each for each in pool if instant(each.start, now.tzinfo) >= now]
    if reference.recurring:
        pool = [each for each in pool if each.recurring]
    if reference.weekly:
        with translate_phrase_errors():
            weekday = parse_weekday(vocabulary.EACH_WEEK.sub("", reference.weekly))
        pool = [each for each in pool if each.start.weekday() == weekday]
    if not reference.subject and vocabulary.TIMED.search(reference.nouns):
        pool = [each for each in pool if not each.all_day]
    events = _matching(reference, pool)
    many = reference.many or _implies_many(reference, periods, events)
    unmatched: list[str] = []
    if not events and not many:
        events, unmatched = _nearly_matching(reference, pool)
    if any(period.points for period in periods):
        events = [each for each in events if all(period.holds(each, now) for period in periods)] or events
    if not reference.subject and not reference.position and (narrow := vocabulary.NARROW.search(reference.nouns)):
        events = with_noun(events, narrow[0])
        unmatched = missing_words(narrow[0], events[0].title) if events else []
    if reference.position:
        events = [each for each in events if all(period.holds(each, now) for period in periods)] or events
        events = _at_position(reference, events)
    return EventMatches(reference, events, span, periods, many, unmatched)


def with_noun(events: list[Occurrence], nouns: str) -> list[Occurrence]:
    """The events whose titles have one of the nouns, or all of them if none has."""
    wanted = set(stems(nouns))
    return [each for each in events if wanted.intersection(stems(each.title))] or events


def _implies_many(reference: EventReference, periods: list[EventPeriod], events: list[Occurrence]) -> bool:
    """A period by itself means its events, and so does a plural with a period, as in "standups next week"."""
    if reference.position or not (periods or reference.future) or any(period.points for period in periods):
        return False
    if not reference.subject:
        return not reference.nouns and bool(reference.time)
    last = all_words(reference.words)[-1:]
    plural = bool(last) and last[0].endswith("s") and len(last[0]) > 3 and stems(last[0]) != tuple(last)
    return plural and bool(events) and not any(last[0] in all_words(each.title) for each in events)


def _matching(reference: EventReference, pool: list[Occurrence]) -> list[Occurrence]:
    """The events that have every word. A typo, or a word that is only in the place, counts if nothing fits without."""
    if reference.people:
        there = {
            event
            for people in vocabulary.OR.split(reference.people)
            for event in _having(people, pool, lambda each: f"{each.title} {_people(each, domains=True)}", exactly=True)
        }
        pool = [each for each in pool if each in there]
    if reference.place:
        pool = _having(reference.place, pool, lambda each: f"{each.title} {each.location} {each.calendar}")
    if not reference.words:
        return pool
    if not all_words(reference.words):
        return best_matches(pool, reference.words)
    return (
        _having(reference.words, pool, lambda each: f"{each.title} {_people(each)}", exactly=True)
        or _having(reference.words, pool, lambda each: each.title)
        or _having(reference.words, pool, lambda each: f"{each.title} {_people(each)} {each.location}")
        or _having(reference.words, pool if reference.nouns else [], lambda each: each.calendar)  # "work meetings"
    )


def _having(
    words: str, pool: list[Occurrence], text_of: Callable[[Occurrence], str], *, exactly: bool = False
) -> list[Occurrence]:
    fits = cache(lambda text: not missing_words(words, text, exactly=exactly))
    return [each for each in pool if fits(text_of(each))]


def _people(event: Occurrence, *, domains: bool = False) -> str:
    addresses = [each.rpartition(".")[0] if domains else each.partition("@")[0] for each in event.attendees]
    return " ".join([*event.names, *addresses, *(event.attendees if domains else ())])


def _nearly_matching(reference: EventReference, pool: list[Occurrence]) -> tuple[list[Occurrence], list[str]]:
    """Titles that have most of the words. An event that names other people or another place is not among them."""
    with_them = set(_matching(EventReference("", people=reference.people), pool))
    there = set(_matching(EventReference("", place=reference.place), pool))
    pool = [each for each in pool if (each in with_them or not each.attendees) and (each in there or not each.location)]
    events = best_matches(pool, reference.subject, whole_title_wins=False) if reference.words else []
    asked = missing_words(reference.words, "")
    events = [each for each in events if missing_words(reference.words, each.title) != asked]
    if not events:
        return [], []
    first = events[0]
    missing = missing_words(reference.subject, f"{first.title} {_people(first)} {first.location}")
    return events, [word for word in missing if not vocabulary.GENERIC.fullmatch(word)]


def _at_position(reference: EventReference, events: list[Occurrence]) -> list[Occurrence]:
    """All-day and declined events have no place in the order of a day. Events that start together share a place."""
    events = [each for each in events if not each.all_day and not each.declined] or events
    if reference.position in ORDINALS:
        chosen = events[ORDINALS[reference.position] :][: reference.count]
    else:
        chosen = events[-reference.count :]
    starts = {each.start for each in chosen}
    return [each for each in events if each.start in starts]
