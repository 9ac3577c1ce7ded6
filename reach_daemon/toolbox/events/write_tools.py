"""The tools that add, move, cancel and edit events. They resolve their arguments to events and times, then plan."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from reach_connectors.calendars.model import Occurrence, Participant, Scope
from reach_daemon.errors import Ambiguous, InvalidArguments, NotAllowed, NotFound, ReachError, Unavailable
from reach_daemon.gateway.tools.definition import Arguments
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.calendars import CalendarChange
from reach_daemon.store.plans import Plan, check_size
from reach_daemon.toolbox.events.bulk_plans import PlannedEvent, combine_event_plans
from reach_daemon.toolbox.events.conflicts import SERIES_AHEAD
from reach_daemon.toolbox.events.formatting import describe_event, format_events, one_line
from reach_daemon.toolbox.events.people import People, pin_people, resolve_people
from reach_daemon.toolbox.events.periods import DAY, parse_event_period
from reach_daemon.toolbox.events.plans import MAX_DAYS, MINUTE, EventPlanner
from reach_daemon.toolbox.events.relative_times import ResolvedTime, TimeResolver, time_in_title
from reach_daemon.toolbox.events.search import AHEAD
from reach_daemon.toolbox.events.selection import EventFinder, EventSelection, SelectedEvent
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import EventTime, format_when, resolve_when, translate_phrase_errors
from reach_schedules.phrases import format_duration
from reach_schedules.repeats.resolver import resolve_repeat

MAX_TEXT = 2000

Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
Place = Annotated[str, Field(max_length=MAX_TEXT)]
Minutes = Annotated[int, Field(gt=0, le=MAX_DAYS * 24 * 60)]


class AddEvent(Arguments):
    title: Text
    when: str
    minutes: Minutes | None = None
    location: Place | None = None
    calendar: str | None = None
    unless: Place | None = None
    if_free: bool = False
    attendees: People | None = None


class MoveEvent(Arguments):
    event: Text
    when: str
    on: str | None = None
    scope: Scope = "this"


class CancelEvent(Arguments):
    event: Text
    on: str | None = None
    scope: Scope = "this"


class EditEvent(Arguments):
    event: Text
    title: Text | None = None
    location: Place | None = None
    minutes: Minutes | None = None
    on: str | None = None
    scope: Scope = "this"
    attendees: People | None = Field(default=None, description="People to invite, besides those who are already.")
    remove_attendees: People | None = None


@dataclass(frozen=True)
class CalendarWriteTools:
    finder: EventFinder
    timing: TimeResolver
    planner: EventPlanner

    async def add(self, asked: AddEvent) -> Plan:
        if not asked.when.strip():
            raise Ambiguous(f'When is "{asked.title}"?', {"candidates": []})
        if asked.unless:
            await self._refuse_if_any(asked.unless)
        length = asked.minutes * MINUTE if asked.minutes else None
        with translate_phrase_errors():
            repeat = resolve_repeat(asked.when, self.finder.clock.now(), about=asked.title)
        placed = ResolvedTime(repeat.first) if repeat else await self.timing.resolve(asked.when, asked.title, length)
        if not isinstance(placed.when.start, datetime) and (hour := time_in_title(asked.title)):
            placed = self._at_hour(placed, hour, asked.title, repeats=bool(repeat))
        pinned = asked.model_dump(exclude_defaults=True)
        if guests := await self._guests(asked.attendees):
            pinned["attendees"] = pin_people(guests)
        plan = await self.planner.add(asked.title, placed.when, length, repeat, pinned, guests)
        if asked.if_free:
            await self._refuse_if_busy(plan)
        return _with_warnings(plan, [placed.warning])

    async def move(self, asked: MoveEvent) -> Plan:
        selection, phrase = await self._moved(asked)
        members = selection.members
        if len(members) == 1:
            before = members[0].occurrence
            length = None if before.all_day else _length(before)
            placed = await self.timing.resolve(phrase, before.title, length, before)
            plan = await self.planner.move(members[0], placed.when, phrase)
            return _with_warnings(plan, [*selection.warnings, placed.warning])
        return await self._move_set(selection, phrase)

    async def cancel(self, asked: CancelEvent) -> Plan:
        selection = await self._select(asked)
        parts = [PlannedEvent(member, await self.planner.cancel(member)) for member in selection.members]
        return _with_warnings(
            await combine_event_plans(self.finder.calendars, "Cancel {}", parts, {}), selection.warnings
        )

    async def edit(self, asked: EditEvent) -> Plan:
        selection = await self._select(asked)
        edits = asked.model_dump(include={"title", "location", "minutes"}, exclude_none=True)
        present = [each for member in selection.members for each in member.occurrence.participants if not each.me]
        invite, uninvite = await self._guests(asked.attendees), tuple(resolve_people(asked.remove_attendees, present))
        planner, parts, unchanged = self._planner_for(selection.members), [], []
        for member in selection.members:
            try:
                parts.append(
                    PlannedEvent(member, await planner.edit(member, **edits, invite=invite, uninvite=uninvite))
                )
            except InvalidArguments:
                unchanged.append(member.occurrence)
                if len(unchanged) == len(selection.members):
                    raise
        warnings = [*selection.warnings, f"Left out, as already so: {format_events(unchanged)}." if unchanged else ""]
        people = {"attendees": invite, "remove_attendees": uninvite}
        edits |= {name: pin_people(each) for name, each in people.items() if each}
        return _with_warnings(await combine_event_plans(self.finder.calendars, "Change {}", parts, edits), warnings)

    async def recheck(self, plan: Plan) -> None:
        """Raises `Stale` if any event of the plan would now clash with one that the plan did not show."""
        calendars, zone, after = self.finder.calendars, self.finder.clock.zone, plan.event_after
        clashes = self.planner.clashes
        if after and after.recurring and not plan.event_before:
            start = instant(after.start, zone)
            repeats = await calendars.planned(CalendarChange(after.calendar, plan.patches), start, start + SERIES_AHEAD)
            clashes = replace(clashes, repeats=repeats)
        if not plan.members:
            return await clashes.recheck(plan)
        found = [(await calendars.find(each.event_before.id), each.scope) for each in plan.members if each.event_before]
        clashes = replace(clashes, leaving=[(occurrence, scope) for occurrence, scope in found if occurrence])
        for each in plan.members:
            one = {"event_before": each.event_before, "event_after": each.event_after, "pinned": {"scope": each.scope}}
            await clashes.recheck(plan.model_copy(update=one))
        return None

    async def _guests(self, named: str | list[str] | None) -> tuple[Participant, ...]:
        calendars = self.finder.calendars
        people = resolve_people(named, await calendars.people()) if named else []
        return tuple(each for each in people if not calendars.is_me(each.address))

    def _at_hour(self, placed: ResolvedTime, hour: str, title: str, *, repeats: bool) -> ResolvedTime:
        """A single day with no time takes the hour in the title. Anything longer stays, with a warning."""
        if not repeats and placed.when.end is None:
            with suppress(ReachError):
                when = resolve_when(f"{placed.when.start} {hour}", self.finder.clock.now(), about=title)
                return ResolvedTime(when, f'Its time is taken from the title: "{hour}".')
        return ResolvedTime(placed.when, f'It takes the whole day, although its title says "{hour}".')

    async def _select(self, asked: MoveEvent | CancelEvent | EditEvent, old_time: str = "") -> EventSelection:
        periods = self.finder.periods(asked.on) + self.finder.periods(old_time)
        scope = asked.scope if "scope" in asked.model_fields_set else None
        selection = await self.finder.select(asked.event, periods, scope)
        check_size(len(selection.members))
        return selection

    async def _moved(self, asked: MoveEvent) -> tuple[EventSelection, str]:
        """The events and their new time. In "from 3pm to 4pm", the first time picks the event if one is there."""
        found = next(filter(None, (pattern.fullmatch(asked.when) for pattern in vocabulary.FROM_TO)), None)
        now, old = self.finder.clock.now(), None
        if found:
            with suppress(ReachError):
                old = parse_event_period(found["old"], now)
        if not found or not old:
            return await self._select(asked), asked.when
        try:
            selection = await self._select(asked, found["old"])
        except NotFound:
            selection = await self._select(asked)
            if old.whole_days and not all(member.occurrence.all_day for member in selection.members):
                raise
            return selection, asked.when
        starts_there = all(old.holds(member.occurrence, now) for member in selection.members)
        return selection, found["new"] if starts_there else asked.when

    async def _move_set(self, selection: EventSelection, phrase: str) -> Plan:
        """Plan to move several events, which must all keep their time of day or all shift by the same amount."""
        now, moves, staying = self.finder.clock.now(), [], []
        for member in selection.members:
            before = member.occurrence
            try:
                when = resolve_when(phrase, now, before.start)
            except Ambiguous:
                if not before.all_day or all(each.occurrence.all_day for each in selection.members):
                    raise
                when = EventTime(before.start)
            if when.start == before.start and when.end is None:
                staying.append(before)
            else:
                moves.append((member, EventTime(when.start, when.end)))
        if not moves:
            raise InvalidArguments(f'Those events are already there, so "{phrase}" moves none of them.')
        shifts = {_wall_shift(member.occurrence, when, now) % DAY for member, when in moves}
        if len(shifts) > 1 or any(when.end for _, when in moves) or any(_gains_hours(*each) for each in moves):
            question = f'"{phrase}" is one time for several events. Which day, or how much later, should they be?'
            raise Ambiguous(question, {"candidates": []})
        planner = self._planner_for([member for member, _ in moves])
        parts = [PlannedEvent(member, await planner.move(member, when, phrase)) for member, when in moves]
        days = {instant(when.start, now.tzinfo).date() for _, when in moves}
        verb, arguments = f"Move {{}} {_where(moves, now)}", {"when": phrase}
        if len(days) == 1 and shifts <= {timedelta()}:
            verb, arguments = f"Move {{}} to {format_when(min(days))}", {"when": min(days).isoformat()}
        warnings = [
            *selection.warnings,
            f"Left out, as that does not move it: {format_events(staying)}." if staying else "",
        ]
        return _with_warnings(await combine_event_plans(self.finder.calendars, verb, parts, arguments), warnings)

    def _planner_for(self, members: list[SelectedEvent]) -> EventPlanner:
        """A planner for which the members do not clash with each other's old places."""
        leaving = [(member.occurrence, member.scope) for member in members]
        return replace(self.planner, clashes=replace(self.planner.clashes, leaving=leaving))

    async def _refuse_if_any(self, reference: str) -> None:
        now = self.finder.clock.now()
        for found in await self.finder.search(reference, [], AHEAD):
            events = [each for each in found.events if not each.declined and not found.unmatched]
            upcoming = [each for each in events if instant(each.end, now.tzinfo) > now]
            if events := events if found.periods or found.reference.position else upcoming:
                event = to_event((upcoming or events[::-1])[0])
                message = f"Nothing was added, because {describe_event(event, over=not upcoming)}"
                raise NotAllowed(message, {"events": [event.as_json()]})
            if found.span.problems:
                raise Unavailable(f"Nothing was added: {found.span.unread} could not be read to check the condition.")

    async def _refuse_if_busy(self, plan: Plan) -> None:
        assert plan.event_after
        zone, after = self.finder.clock.zone, plan.event_after
        span = await self.finder.calendars.between(instant(after.start, zone), instant(after.end, zone))
        busy = [each for id in plan.clashes if (each := await self.finder.calendars.find(id))]
        if after.all_day:
            busy = [each for each in span.occurrences if each.busy]
        if busy:
            message = f"Nothing was added, because you are not free: {describe_event(to_event(busy[0]), over=False)}"
            raise NotAllowed(message, {"events": [to_event(each).as_json() for each in busy]})
        if not span.busy_known:
            raise Unavailable(f"Nothing was added: {span.unread} could not be read, so you may not be free.")


def _with_warnings(plan: Plan, warnings: list[str]) -> Plan:
    return plan.model_copy(update={"warnings": [*(one_line(each) for each in warnings if each), *plan.warnings]})


def _length(event: Occurrence) -> timedelta:
    return instant(event.end, None) - instant(event.start, None)


def _wall_shift(before: Occurrence, when: EventTime, now: datetime) -> timedelta:
    old, new = (instant(moment, now.tzinfo).replace(tzinfo=None) for moment in (before.start, when.start))
    return new - old


def _gains_hours(member: SelectedEvent, when: EventTime) -> bool:
    return member.occurrence.all_day and isinstance(when.start, datetime)


def _where(moves: list[tuple[SelectedEvent, EventTime]], now: datetime) -> str:
    """Describe how a set of events moves, such as "1 h later" or "to other days"."""
    shifts = {_wall_shift(member.occurrence, when, now) for member, when in moves}
    if len(shifts) > 1:
        return "to other days"
    shift = shifts.pop()
    days = abs(shift).days
    amount = format_duration(abs(shift)) if shift % DAY else f"{days} day{'' if days == 1 else 's'}"
    return f"{amount} {'later' if shift > timedelta() else 'earlier'}"
