"""Plans the change to one event, once the event and its time are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from reach_connectors.calendars.model import Answer, Occurrence, Participant, Revision
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.errors import Ambiguous, InvalidArguments, NotAllowed
from reach_daemon.sources.availability import instant, to_event
from reach_daemon.sources.calendars import CalendarChange, Calendars
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.events.answers import ANSWER_ARGUMENTS, answer_target
from reach_daemon.toolbox.events.change_preview import ChangePreview, time_alternative
from reach_daemon.toolbox.events.conflicts import SERIES_AHEAD, ClashChecker
from reach_daemon.toolbox.events.formatting import (
    ANSWERING,
    absolute_when,
    one_line,
    scoped_title,
)
from reach_daemon.toolbox.events.people import pin_people
from reach_daemon.toolbox.events.relative_times import DEFAULT_LENGTH
from reach_daemon.toolbox.events.selection import SelectedEvent
from reach_daemon.toolbox.time_phrases import EventTime, format_when, resolve_when
from reach_daemon.toolbox.title_matching import stems
from reach_daemon.wire.calls import Alternative
from reach_daemon.wire.days import Event
from reach_schedules.phrases import format_duration
from reach_schedules.repeats.model import ResolvedRepeat

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
MAX_DAYS = 366

Moment = date
"""A day, or a `datetime`, which is one too."""


@dataclass(frozen=True)
class EventPlanner:
    calendars: Calendars
    clashes: ClashChecker
    settings: Settings
    clock: Clock

    @property
    def _preview(self) -> ChangePreview:
        return ChangePreview(self.calendars, self.clashes, self.clock)

    async def add(
        self,
        title: str,
        when: EventTime,
        length: timedelta | None,
        repeat: ResolvedRepeat | None,
        arguments: dict[str, Any],
        guests: tuple[Participant, ...] = (),
    ) -> Plan:
        """Plan a new event or series. `arguments` are the tool call's, from which a fresh plan can be made."""
        start, end = when.start, self._end(when, length)
        location, rule = arguments.get("location", ""), repeat.rule if repeat else ""
        change = await self.calendars.new_event(title, start, end, location, arguments.get("calendar"), rule, guests)
        timed = isinstance(start, datetime)
        after = Event(
            id=change.patches[0].key,
            title=title,
            start=start,
            end=end,
            all_day=not timed,
            busy=timed and self._blocks_time(change.calendar),
            calendar=change.calendar,
            location=location,
            recurring=bool(repeat),
            attendees=[each.address for each in guests],
        )
        if repeat:
            plan = await self._add_series(change, after, repeat, arguments)
        else:
            times = {"when": start.isoformat(), "minutes": (end - start) // MINUTE}
            pinned = {name: value for name, value in arguments.items() if name != "minutes"}
            pinned |= times if timed else {"when": absolute_when(start, end)}
            plan = await self._preview.plan(f'Add "{title}" on {format_when(start, end)}', change, None, after, pinned)
        return plan.model_copy(update={"warnings": [*plan.warnings, *await self._duplicate_warnings(after)]})

    async def move(self, member: SelectedEvent, when: EventTime, phrase: str) -> Plan:
        """Plan to move an event to `when`. `phrase` is the text that `when` was resolved from."""
        before, scope = member.occurrence, member.scope
        same_kind = isinstance(when.start, datetime) != before.all_day
        start, end = when.start, self._end(when, _length(before.start, before.end) if same_kind else None)
        if (start, end) == (before.start, before.end):
            raise InvalidArguments(f'"{before.title}" is already on {format_when(start, end)}.')
        regular = None if scope == "this" else self._regular(before, phrase)
        self._check_split(member)
        change = await self.calendars.revise(before, Revision(start, end, regular=regular), scope)
        after = self._retimed(before, start, end)
        only_start = same_kind and when.end is None
        pinned = {"event": before.id, "when": absolute_when(start, None if only_start else end), "scope": scope}
        plan = await self._preview.plan(
            f"Move {scoped_title(before, scope)} to {format_when(start, end)}", change, before, after, pinned
        )
        if regular:
            warning = f"This one has a time of its own. The others move as if it went to {format_when(regular)}."
            plan = plan.model_copy(update={"warnings": [*plan.warnings, warning]})
        return plan if when.other is None else _with_same_week_alternative(plan, when.other, end - start)

    async def cancel(self, member: SelectedEvent) -> Plan:
        before, scope = member.occurrence, member.scope
        delivers = self.calendars.scheduling(before.calendar).delivery == "server"
        part_of_invitation = before.recurring and scope != "all" and before.response and not before.own
        if delivers and part_of_invitation and not before.declined:
            # Cyrus does not pass an excluded date on to the organiser, but does pass on a declined occurrence.
            plan = await self.answer(member, "declined")
            warnings = ["Someone else organises it, so it stays in your calendar as declined.", *plan.warnings]
            pinned = {name: value for name, value in plan.pinned.items() if name != "answer"}
            return plan.model_copy(update={"pinned": pinned, "warnings": warnings, "alternatives": []})
        self._check_split(member)
        change = await self.calendars.cancel(before, scope)
        day = "" if scope == "all" else f" on {format_when(before.start, before.end)}"
        pinned = {"event": before.id, "scope": scope}
        return await self._preview.plan(f"Cancel {scoped_title(before, scope, day)}", change, before, None, pinned)

    async def edit(
        self,
        member: SelectedEvent,
        title: str | None = None,
        location: str | None = None,
        minutes: int | None = None,
        invite: tuple[Participant, ...] = (),
        uninvite: tuple[Participant, ...] = (),
    ) -> Plan:
        before, scope = member.occurrence, member.scope
        given = {"title": title, "location": location, "minutes": minutes}
        pinned = {name: value for name, value in given.items() if value is not None}
        end = self._end(EventTime(before.start), minutes * MINUTE) if minutes else before.end
        title = None if title == before.title else title
        location = None if location == before.location else location
        edits = [f'rename it "{title}"'] if title else []
        if location is not None:
            edits.append(f'set its place to "{location}"' if location else "remove its place")
        if end != before.end:
            edits.append(f"make it {format_duration(end - before.start)} long")
        people = {"attendees": invite, "remove_attendees": uninvite}
        edits += _guest_edits(before, invite, uninvite)
        if not edits:
            raise InvalidArguments(f'That leaves "{before.title}" as it is. Give a new title, place, length or guest.')
        revision = Revision(
            end=None if end == before.end else end,
            title=title,
            location=location,
            invite=invite,
            uninvite=tuple(each.address for each in uninvite),
        )
        self._check_split(member)
        change = await self.calendars.revise(before, revision, scope)
        texts = {name: value for name, value in pinned.items() if name != "minutes"}
        after = self._retimed(before, before.start, end).model_copy(update=texts)
        summary = f"Change {scoped_title(before, scope, f' on {format_when(before.start)}')}: {', '.join(edits)}"
        named = {name: pin_people(each) for name, each in people.items() if each}
        return await self._preview.plan(
            summary, change, before, after, pinned | named | {"event": before.id, "scope": scope}
        )

    async def answer(self, member: SelectedEvent, answer: Answer) -> Plan:
        """Plan the person's answer to one occurrence of an invitation, or to its whole series."""
        member, coming = await answer_target(self.calendars, member, answer, self.clock.now())
        before, scope = member.occurrence, member.scope
        change = await self.calendars.revise(before, Revision(answer=answer), scope)
        start = instant(before.start, self.clock.zone)
        planned = await self.calendars.planned(change, start, start + SERIES_AHEAD)
        after = to_event(next(each for each in planned if each.id == before.id))
        repeats = [each for each in planned if each.busy and scope == "all"]
        found = await replace(self.clashes, leaving=[(before, scope)], repeats=repeats).check(after, None, "this")
        pinned = {"event": before.id, "answer": ANSWER_ARGUMENTS[answer], "scope": scope}
        day = "" if scope == "all" else f" on {format_when(before.start, before.end)}"
        summary = f"{ANSWERING[answer]} {scoped_title(before, scope, day)}"
        plan = await self._preview.plan(summary, change, before, after, pinned, replace(found, free=[]))
        if scope == "this" and any(each.response == "needs-action" for each in coming if each.id != before.id):
            whole = Alternative(label="The whole series", arguments=pinned | {"scope": "all"})
            warnings = ["This answers one occurrence. The rest of the series stays unanswered.", *plan.warnings]
            return plan.model_copy(update={"warnings": warnings, "alternatives": [whole]})
        if scope == "all" and answer != "declined" and any(each.declined for each in planned):
            return plan.model_copy(update={"warnings": [*plan.warnings, "Days that you declined stay declined."]})
        return plan

    def _check_split(self, member: SelectedEvent) -> None:
        """Refuse to split someone else's series on a server, which would pass neither half on."""
        event = member.occurrence
        delivers = self.calendars.scheduling(event.calendar).delivery == "server"
        if delivers and member.scope == "following" and not event.own:
            raise NotAllowed(f'Someone else organises "{event.title}", so change one occurrence or the whole series.')

    async def _add_series(
        self, change: CalendarChange, first: Event, repeat: ResolvedRepeat, pinned: dict[str, Any]
    ) -> Plan:
        start = instant(first.start, self.clock.zone)
        repeats = await self.calendars.planned(change, start, start + SERIES_AHEAD)
        planner = replace(self, clashes=replace(self.clashes, repeats=repeats))
        summary = f'Add "{first.title}" {repeat.words}, first on {format_when(first.start, first.end)}'
        plan = await planner._preview.plan(summary, change, None, first, pinned)
        # A free slot for the first occurrence is no alternative to a series.
        return plan.model_copy(update={"after": f"{plan.after}\nRepeats: {repeat.words}", "alternatives": []})

    async def _duplicate_warnings(self, new: Event) -> list[str]:
        day = instant(new.start, self.clock.zone).date()
        span = await self.calendars.between(instant(day, self.clock.zone), instant(day + DAY, self.clock.zone))
        twins = [
            each for each in span.occurrences if (stems(each.title) or each.title) == (stems(new.title) or new.title)
        ]
        return [one_line(f'"{each.title}" is already on {format_when(each.start, each.end)}.') for each in twins[:1]]

    def _regular(self, before: Occurrence, phrase: str) -> datetime | None:
        """For an occurrence that was moved before, what the phrase means from the time that its series gives it."""
        usual = self.clock.at(int(before.recurrence_id or 0))
        if not isinstance(before.start, datetime) or usual.timestamp() == before.start.timestamp():
            return None
        try:
            start = resolve_when(phrase, self.clock.now(), usual, about=before.title).start
        except (Ambiguous, InvalidArguments):  # the time came from the calendar, as with "after lunch"
            return None
        return start if isinstance(start, datetime) else None

    def _end(self, when: EventTime, length: timedelta | None) -> Moment:
        """Return an event's end: the one in `when` if it has one, and otherwise its start plus `length`."""
        start, end = when.start, when.end
        if end is None and isinstance(start, datetime):
            end = instant(start + (DEFAULT_LENGTH if length is None else length), self.clock.zone)
        elif end is None:
            if length and length % DAY:
                raise Ambiguous(f"What time on {format_when(start)}, or is it all day?", {"candidates": []})
            end = start + (length or DAY)
        if when.end and end - start > MAX_DAYS * DAY:
            raise InvalidArguments(f"An event can last at most {MAX_DAYS} days.")
        return end

    def _retimed(self, before: Occurrence, start: Moment, end: Moment) -> Event:
        timed = isinstance(start, datetime)
        # An event with no hours was free for that reason alone, as far as can be told.
        had_no_hours = before.all_day or before.start == before.end
        blocks = before.busy or (had_no_hours and not before.declined and self._blocks_time(before.calendar))
        busy = start != end and blocks if timed else before.all_day and before.busy
        changes = {"start": start, "end": end, "all_day": not timed, "busy": busy}
        return to_event(before).model_copy(update=changes)

    def _blocks_time(self, calendar: str) -> bool:
        free = [entry.name for entry in self.settings.calendars if not entry.busy]
        return not any(calendar == name or calendar.startswith(f"{name}/") for name in free)


def _guest_edits(event: Occurrence, invite: Sequence[Participant], uninvite: Sequence[Participant]) -> list[str]:
    """Put into words what inviting and uninviting these people changes."""
    if (invite or uninvite) and not event.own:
        raise NotAllowed(f'Someone else organises "{event.title}", and only they can change who is invited.')
    if both := [each.label for each in invite if each.address in pin_people(uninvite)]:
        raise InvalidArguments(f"{both[0]} is named both to invite and to remove.")
    new = ", ".join(each.label for each in invite if each.address not in event.attendees)
    gone = ", ".join(each.label for each in uninvite if each.address in event.attendees)
    return [f"{verb} {people}" for verb, people in (("invite", new), ("uninvite", gone)) if people]


def _length(start: Moment, end: Moment) -> timedelta:
    return end - start


def _with_same_week_alternative(plan: Plan, other: Moment, length: timedelta) -> Plan:
    """Add a warning and an alternative for the same weekday in the event's own week.

    A bare weekday counts from today.
    """
    warning = f"That leaves the event's own week, where that day is {format_when(other)}."
    alternatives = [time_alternative(plan.pinned, other, other + length), *plan.alternatives]
    return plan.model_copy(update={"warnings": [*plan.warnings, warning], "alternatives": alternatives})
