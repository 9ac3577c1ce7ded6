"""Which occurrence of which event a person means."""

import asyncio
from datetime import timedelta

from reach_connectors.calendars.model import Occurrence, Scope
from reach_daemon.clock import Clock
from reach_daemon.errors import NotFound, Unavailable
from reach_daemon.sources.availability import instant
from reach_daemon.sources.calendars import Calendars, Span
from reach_daemon.toolbox.matching import ambiguous, best_matches, not_found
from reach_daemon.toolbox.times import find_phrases, resolve_days, spell
from reach_schedules.phrases import spell_days

BEHIND, AHEAD = timedelta(days=30), timedelta(days=366)
"""Where words are looked for when no day is given."""


async def find_event(calendars: Calendars, clock: Clock, words: str, on: str | None, scope: Scope) -> Occurrence:
    """The occurrence with that id, or whose title fits. With no `on`, a series stands for its next occurrence."""
    known = await calendars.find(words)
    if known and not on:
        return known
    if on:
        return await _on_day(calendars, clock, words, on, scope, known)
    now = clock.now()
    span = await calendars.between(now - BEHIND, now + AHEAD)
    if dated := await asyncio.to_thread(_day_in_words, words, span.occurrences):
        return await _on_day(calendars, clock, *dated, scope, None)
    # An event that is over is meant only if the words fit it better than any to come.
    fitting = await asyncio.to_thread(best_matches, span.occurrences, words, whole_title_wins=False)
    ahead = [each for each in fitting if instant(each.end, clock.zone) > now]
    found = _one_per_event(best_matches(ahead or fitting[::-1], words))
    return await asyncio.to_thread(_only, found, span, words, "")


async def _on_day(
    calendars: Calendars, clock: Clock, words: str, on: str, scope: Scope, known: Occurrence | None
) -> Occurrence:
    days = resolve_days(on, clock.now())
    span = await calendars.between(days.start, days.end)
    if known:
        found = [each for each in span.occurrences if (each.calendar, each.uid) == (known.calendar, known.uid)]
        found = [known] if known in found else found
    else:
        found = await asyncio.to_thread(best_matches, span.occurrences, words)
    where = spell_days(days.first, days.last) if days.whole else spell(days.start, days.end)
    if known and not found:
        raise NotFound(f'"{known.title}" is not on {where}.')
    return _only(found if scope == "this" else _one_per_event(found), span, words, f" on {where}")


def _day_in_words(words: str, occurrences: list[Occurrence]) -> tuple[str, str] | None:
    """The title and the day in "thursday's interview", unless the day is in a title, as in "Friday drinks"."""
    phrase = next((each for each in find_phrases(words) if "day" in each.kinds), None)
    if not phrase or any(phrase.text.casefold() in each.title.casefold() for each in best_matches(occurrences, words)):
        return None
    rest = f"{words[: phrase.start]} {words[phrase.end :]}".strip()
    return (rest, phrase.text.removeprefix("from ")) if rest else None


def _one_per_event(occurrences: list[Occurrence]) -> list[Occurrence]:
    first: dict[tuple[str, str], Occurrence] = {}
    for each in occurrences:
        first.setdefault((each.calendar, each.uid), each)
    return list(first.values())


def _only(found: list[Occurrence], span: Span, words: str, where: str) -> Occurrence:
    if len(found) > 1:
        raise ambiguous(found, "event", lambda each: f'"{each.title}" ({spell(each.start)}, in {each.calendar})')
    if found:
        return found[0]
    if not span.complete:
        sources = ", ".join(dict.fromkeys(problem.source for problem in span.problems))
        raise Unavailable(f'No event that could be read matches "{words[:200]}"{where}; {sources} could not be read.')
    raise not_found(span.occurrences, words, "event", where)
