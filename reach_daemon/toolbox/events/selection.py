"""Selects the event or events that a change is meant for, and raises `Ambiguous` when that is not clear."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from reach_connectors.calendars.model import Occurrence, Scope
from reach_daemon.clock import Clock
from reach_daemon.errors import Ambiguous, NotAllowed, NotFound, ReachError, Unavailable
from reach_daemon.sources.availability import instant
from reach_daemon.sources.calendars import Calendars
from reach_daemon.toolbox.events.formatting import format_events
from reach_daemon.toolbox.events.periods import DAY, EventPeriod, parse_event_period
from reach_daemon.toolbox.events.reference_parser import EventReference, parse_references
from reach_daemon.toolbox.events.search import EventMatches, search_events, with_noun
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import find_phrases, format_when
from reach_daemon.toolbox.title_matching import all_words, ambiguous_error, best_matches, not_found_error

BEHIND = timedelta(days=30)
"""How far back a change looks for its event when no day is given."""
MAX_REFERENCES = 10
SHORTEST_ASIDE = 3
"""Words. Fewer after a comma are taken as part of the reference."""
SCOPES: dict[Scope, str] = {"this": "only this one", "following": "this and all that follow", "all": "the whole series"}


@dataclass(frozen=True)
class SelectedEvent:
    """An occurrence to change, and how much of its series changes with it."""

    occurrence: Occurrence
    scope: Scope = "this"

    @property
    def pinned(self) -> str:
        """The id and scope that name this event in a set's `event` argument on any day."""
        return self.occurrence.id if self.scope == "this" else f"{self.occurrence.id}/{self.scope}"


@dataclass(frozen=True)
class EventSelection:
    members: list[SelectedEvent]
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class EventFinder:
    """Resolves ids and descriptions such as "friday's standup" to events."""

    calendars: Calendars
    clock: Clock
    among: Callable[[Occurrence], bool] | None = None
    """If given, words mean only the events that pass this test."""

    async def select(
        self, text: str, periods: Sequence[EventPeriod] = (), scope: Scope | None = None
    ) -> EventSelection:
        """The events that an id, a list of ids or a reference means. `scope` is None unless the caller gave one."""
        if known := await self.calendars.find(text):
            return EventSelection([_scoped(await self._in_series(known, periods, scope), scope)])
        if not periods and (pinned := await self._pinned(text)):
            return EventSelection(_check_scope(pinned.members, scope), pinned.warnings)
        results = await self.search(text, periods, BEHIND)
        if not any(found.events for found in results):
            results = await self._without_aside(text, periods) or results
        selections = [self._choose(found, scope) for found in results]
        members = {member.occurrence.id: member for each in selections for member in each.members}
        return EventSelection(list(members.values()), [warning for each in selections for warning in each.warnings])

    async def one(self, text: str, periods: Sequence[EventPeriod] = ()) -> Occurrence:
        """Return the single event that a text names. Raises `NotFound` or `Ambiguous`."""
        members = (await self.select(text, periods)).members
        if len(members) > 1:
            raise _ambiguous_error([member.occurrence for member in members])
        return members[0].occurrence

    async def search(self, text: str, periods: Sequence[EventPeriod], behind: timedelta) -> list[EventMatches]:
        """Parse a text into references, and return the matches of each."""
        references = await self.parse(text)
        if len(references) > MAX_REFERENCES:
            raise Ambiguous(f"Which events do you mean? Name at most {MAX_REFERENCES} at once.", {"candidates": []})
        return [await self._search(reference, periods, behind) for reference in references]

    async def parse(self, text: str) -> list[EventReference]:
        return await asyncio.to_thread(parse_references, text, await self.calendars.titles())

    def periods(self, on: str | None) -> list[EventPeriod]:
        """Parse a tool's optional `on` argument into a list of no or one period."""
        return [parse_event_period(on, self.clock.now())] if on else []

    async def _pinned(self, text: str) -> EventSelection | None:
        """Select a set that was planned before, from its ids and scopes. Returns None for any other text."""
        entries = [entry.partition("/")[::2] for entry in text.split()]
        if not all(self.calendars.is_id(id) and scope in ("", *SCOPES) for id, scope in entries):
            return None
        members = []
        for id, given in entries:
            if occurrence := await self.calendars.find(id):
                members.append(_scoped(occurrence, next((scope for scope in SCOPES if scope == given), None)))
        if not members:
            return None
        gone = len(entries) - len(members)
        return EventSelection(
            members, [f"Left out, as no longer in the calendar: {gone} of the events."] if gone else []
        )

    async def _search(
        self, reference: EventReference, periods: Sequence[EventPeriod], behind: timedelta
    ) -> EventMatches:
        now = self.clock.now()
        if anchor := reference.after or reference.before:
            day = [*periods, *self.periods(reference.time if reference.dated else None)]
            other = await replace(self, among=None).one(anchor, day)
            start, end = instant(other.start, now.tzinfo), instant(other.end, now.tzinfo)
            if reference.after:
                beside = EventPeriod(f'after "{other.title}"', end, instant(start.date() + DAY, now.tzinfo))
            else:
                beside = EventPeriod(f'before "{other.title}"', instant(start.date(), now.tzinfo), start)
            periods = [*periods, beside]
            if not reference.many and not reference.position:
                reference = replace(reference, position="first" if reference.after else "last")
        found = await search_events(self.calendars, now, reference, periods, behind, self.among)
        if not found.events and reference.time:
            # The time may be a word of the title after all, as when "Christmas dinner" is "Dinner for Christmas".
            literal = await search_events(
                self.calendars, now, EventReference(reference.text, reference.text), periods, behind, self.among
            )
            found = literal if literal.events and not literal.unmatched and reference.words else found
        if not reference.excluded:
            return found
        spared = await self.search(reference.excluded, found.periods, behind)
        for each in spared:
            if not each.events:
                raise _no_match_error(each)
        ids = {event.id for each in spared for event in each.events}
        return replace(found, events=[event for event in found.events if event.id not in ids])

    async def _without_aside(self, text: str, periods: Sequence[EventPeriod]) -> list[EventMatches]:
        """Search again without a trailing remark, as in "friday's standup, we're all away"."""
        head, *aside = vocabulary.ASIDE.split(text, maxsplit=1)
        if not aside or len(all_words(aside[0])) < SHORTEST_ASIDE or find_phrases(aside[0]):
            return []
        results = await self.search(head, periods, BEHIND)
        return [replace(each, unmatched=aside) for each in results if len(results) == 1 and not each.many]

    async def _in_series(self, known: Occurrence, periods: Sequence[EventPeriod], scope: Scope | None) -> Occurrence:
        """Return the occurrence of `known`'s series that falls in the periods."""
        now = self.clock.now()
        if all(period.overlaps(known, now) for period in periods):
            return known
        events, where = [], " ".join(period.label for period in periods)
        if any(period.start for period in periods):
            found = await search_events(self.calendars, now, EventReference(""), periods, BEHIND)
            events = [each for each in found.events if _series_key(each) == _series_key(known)]
        if not events:
            raise NotFound(f'"{known.title}" is not {where}.')
        if len(events) > 1 and scope in (None, "this"):
            raise _ambiguous_error(events)
        return events[0]

    def _choose(self, found: EventMatches, scope: Scope | None) -> EventSelection:
        if not found.events:
            raise _no_match_error(found)
        if found.many:
            selection = self._set(found, scope)
        elif found.reference.onward and not found.bounded and not any(period.hours for period in found.periods):
            selection = EventSelection(_check_scope([_scoped(self._single(found, scope), "following")], scope))
        else:
            selection = EventSelection([_scoped(self._single(found, scope), scope)])
        warnings = list(selection.warnings)
        if found.unmatched:
            title = (
                "None of these mentions"
                if found.many
                else f'"{selection.members[0].occurrence.title}" does not mention'
            )
            warnings.append(f'{title} "{" ".join(found.unmatched)}".')
        if found.span.unread and (found.many or found.reference.position or not found.reference.words):
            warnings.append(f"Events may be missing: {found.span.unread} could not be read in full.")
        return EventSelection(selection.members, warnings)

    def _single(self, found: EventMatches, scope: Scope | None) -> Occurrence:
        """Choose the one event that is meant, or raise `Ambiguous`.

        With no day, a series stands for its next occurrence, and a past event counts only if none is to come.
        """
        reference, events = found.reference, found.events
        if reference.words:
            events = best_matches(events, reference.subject, whole_title_wins=False) or events
        if not found.bounded:
            events = [each for each in events if not self._is_over(each)] or events[::-1]
        if not reference.position:
            events = with_noun(events, reference.nouns)
            whole = (reference.text, reference.subject) if reference.words else ()
            events = next(filter(None, (best_matches(events, words) for words in whole)), events)
        if not found.bounded or scope not in (None, "this"):
            events = one_per_event(events)
        says_nothing = not (reference.subject or reference.position or found.periods or self.among)
        if len(events) > 1 or (says_nothing and not best_matches(events, reference.text)):
            raise _ambiguous_error(events)
        return events[0]

    def _set(self, found: EventMatches, scope: Scope | None) -> EventSelection:
        reference, now = found.reference, self.clock.now()
        limited = reference.subject or reference.position or reference.future or found.periods or self.among
        if not (limited or reference.every):
            raise Ambiguous(f'Which days do you mean by "{reference.text}"?', {"candidates": []})
        if not (reference.subject or found.periods) and vocabulary.UNSTATED_SET.fullmatch(reference.text):
            raise Ambiguous(f'Which events do you mean by "{reference.text}"?', {"candidates": []})
        if found.unmatched and (not found.bounded or vocabulary.REMINDER.search(reference.nouns)):
            raise _no_match_error(found)  # "all my calls" is not the whole calendar if no event is a call
        inside = [each for each in found.events if all(period.holds(each, now) for period in found.periods)]
        current = [each for each in inside if not self._is_over(each)]
        past_only = not current and (found.bounded or bool(reference.position))
        events = inside if past_only or reference.position else current
        members = self._as_series(found, [each for each in events if each.writable])
        whole = {_series_key(member.occurrence) for member in members if member.scope != "this"}
        reasons = {
            "only partly in that time": set(found.events) - set(inside),
            "already over": {each for each in set(inside) - set(events) if _series_key(each) not in whole},
            "read-only": {each for each in events if not each.writable},
        }
        warnings = [
            f"Left out, as {reason}: {format_events([each for each in found.events if each in left_out])}."
            for reason, left_out in reasons.items()
            if left_out
        ]
        if not members:
            kind = NotAllowed if reasons["read-only"] else NotFound
            raise kind(" ".join([f'"{reference.text}" leaves no event to change.', *warnings]))
        return EventSelection(_check_scope(members, scope), warnings)

    def _as_series(self, found: EventMatches, events: list[Occurrence]) -> list[SelectedEvent]:
        """In a set with no end, a series whose remaining occurrences all fit is changed as a series."""
        reference = found.reference
        if (found.bounded and not reference.series) or reference.position:
            return [SelectedEvent(each) for each in events]
        from_here = found.periods or reference.weekly or reference.future or reference.onward or not reference.words
        scope: Scope = "all" if reference.series or not from_here else "following"
        firsts = {_series_key(each): each for each in one_per_event(events) if each.recurring}
        fitting, zone = set(events), self.clock.zone
        for each in found.span.occurrences:
            first = firsts.get(_series_key(each))
            if first and each not in fitting and instant(each.start, zone) > instant(first.start, zone):
                del firsts[_series_key(each)]
        return [
            SelectedEvent(each, scope if _series_key(each) in firsts else "this")
            for each in events
            if firsts.get(_series_key(each), each) is each
        ]

    def _is_over(self, event: Occurrence) -> bool:
        return instant(event.end, self.clock.zone) <= self.clock.now()


def _scoped(occurrence: Occurrence, scope: Scope | None) -> SelectedEvent:
    return SelectedEvent(occurrence, scope if scope and occurrence.recurring else "this")


def _check_scope(members: list[SelectedEvent], scope: Scope | None) -> list[SelectedEvent]:
    """Return the events, or raise `Ambiguous` if the `scope` argument contradicts the scope that the words gave."""
    for member in members:
        if scope and member.occurrence.recurring and member.scope != scope:
            choices = [SCOPES[member.scope], SCOPES[scope]]
            question = f'For "{member.occurrence.title}", do you mean {choices[0]}, or {choices[1]}?'
            raise Ambiguous(question, {"candidates": [{"label": choice} for choice in choices]})
    return members


def _series_key(occurrence: Occurrence) -> tuple[str, str]:
    return occurrence.calendar, occurrence.uid


def one_per_event(occurrences: list[Occurrence]) -> list[Occurrence]:
    """Keep only the first occurrence of each event or series."""
    first: dict[tuple[str, str], Occurrence] = {}
    for each in occurrences:
        first.setdefault(_series_key(each), each)
    return list(first.values())


def _ambiguous_error(events: list[Occurrence]) -> Ambiguous:
    return ambiguous_error(
        events, "event", lambda each: f'"{each.title}" ({format_when(each.start)}, in {each.calendar})'
    )


def _no_match_error(found: EventMatches) -> ReachError:
    text = found.reference.text
    if not found.span.complete:
        return Unavailable(
            f'No event that could be read matches "{text[:200]}"{found.where}; {found.span.unread} could not be read.'
        )
    return not_found_error(found.span.occurrences, text, "event", found.where)
