"""The todos of a calendar: VTODO on a CalDAV server, in a vdir or in an .ics file."""

import asyncio
from collections.abc import Callable
from datetime import datetime, time

from dateutil.relativedelta import relativedelta

from reach_connectors.calendars.account import CalendarAccount
from reach_connectors.calendars.editing.drafts import RECURRENCE_PROPERTIES, ItemDraft
from reach_connectors.calendars.editing.event_edits import explain_edit_errors
from reach_connectors.calendars.editing.series_edits import start_at
from reach_connectors.calendars.ical.components import Component
from reach_connectors.calendars.ical.datetimes import ICalDuration, Moment, epoch_seconds, to_viewer_time, utc_stamp
from reach_connectors.calendars.parsed_items import CalendarItem, parse_items, unreadable_item_message
from reach_connectors.calendars.recurrence.rrule import RecurrenceRule
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS, Instance, Series
from reach_connectors.calendars.recurrence.time_properties import read_moment
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.errors import ConnectorError, Problem, Stale, Unreachable
from reach_connectors.todos import vtodo_details
from reach_connectors.todos.details import KEEP, NO_DETAILS, TodoDetails
from reach_connectors.todos.markers import carried_over
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority
from reach_connectors.todos.protocol import TodoChange


class CalendarTodos:
    """A `TodoList` of the VTODOs in one calendar account.

    New todos go to the calendar called `preferred`, or else to the server's default one, or else to the first that
    accepts them.
    """

    def __init__(self, account: CalendarAccount, preferred: str | None = None) -> None:
        self._account = account
        self._preferred = preferred
        self._converted: dict[tuple[int, str, str, str], tuple[CalendarItem, Todo]] = {}
        """The todos of the last read, by the identity of their items, which are kept so that it stays theirs."""

    @property
    def name(self) -> str:
        named = self._preferred and any(each.name == self._preferred for each in self._account.calendars)
        return self._preferred if self._preferred and named else self._account.name

    @property
    def takes_new(self) -> bool:
        return self._account.may_accept("VTODO")

    def by_calendar(self) -> list["CalendarTodos"]:
        """Return this list once for each calendar that takes todos, under its name and adding to it."""
        return [CalendarTodos(self._account, each.name) for each in self._account.calendars if each.takes("VTODO")]

    async def read(self) -> tuple[list[Todo], list[Problem]]:
        await self._account.refresh_for_read()
        todos, problems = await asyncio.to_thread(self._read)
        return todos, self._account.problems() + problems

    async def add(
        self,
        title: str,
        due: Moment | None,
        now: datetime,
        priority: Priority = NO_PRIORITY,
        rule: str = "",
        details: TodoDetails = NO_DETAILS,
    ) -> TodoChange:
        await self._account.refresh_for_read()
        if self._account.synced is None:
            raise Unreachable(f"{self.name}: {self._account.problems()[0].message}")
        takers = [calendar for calendar in self._account.calendars if calendar.takes("VTODO")]
        if not takers:
            raise ConnectorError(f"{self.name} takes no todos.")
        target = max(takers, key=lambda each: (each.name == self._preferred, each.collection.default))
        draft = ItemDraft.new(target, "VTODO", now)
        [todo] = draft.components
        todo.set_text("SUMMARY", title)
        todo.set("STATUS", "NEEDS-ACTION")
        _set_priority(todo, priority)
        if due and rule:
            _set_rule(draft, todo, due, rule, now)
        elif due:
            draft.set_moment(todo, "DUE", due)
        vtodo_details.set_details(todo, details)
        warnings = _set_dates(draft, _item(draft), details, due)
        return await asyncio.to_thread(self._change, draft, None, warnings)

    async def complete(self, todo: Todo, now: datetime) -> TodoChange:
        return await self._edit(todo, lambda draft, item: _complete(draft, item, now))

    async def reschedule(self, todo: Todo, due: Moment | None, now: datetime, rule: str = "") -> TodoChange:
        if due is None:
            return await self._edit(todo, _clear_due)
        if rule:
            return await self._edit(todo, lambda draft, item: _repeat(draft, due, rule, now))
        return await self._edit(todo, lambda draft, item: _reschedule(draft, item, due))

    async def edit(
        self, todo: Todo, title: str | None, priority: Priority | None, details: TodoDetails = NO_DETAILS
    ) -> TodoChange:
        def edit(draft: ItemDraft, item: CalendarItem) -> list[str]:
            _set_fields(draft, item, title, priority, details)
            return _set_dates(draft, item, details, self._todo(draft.calendar, item).due)

        return await self._edit(todo, edit)

    async def delete(self, todo: Todo) -> TodoChange:
        return await self._edit(todo, _delete)

    def _read(self) -> tuple[list[Todo], list[Problem]]:
        todos, problems, converted, name = {}, [], {}, self.name
        for calendar in self._account.calendars:
            faults = []
            for href, item in calendar.todos():
                try:
                    key = id(item), calendar.source, calendar.name, name
                    converted[key] = self._converted.get(key) or (item, self._todo(calendar, item))
                    todo = converted[key][1]
                    todos[todo.id, todo.title] = todo
                except PARSE_ERRORS as error:
                    faults.append(unreadable_item_message(item.uid, item.kind, href, error))
            problems += calendar.problems("VTODO", faults)
        self._converted = converted
        return list(todos.values()), problems

    async def _edit(self, todo: Todo, edit: Callable[[ItemDraft, CalendarItem], list[str] | None]) -> TodoChange:
        def plan() -> TodoChange:
            with explain_edit_errors(todo.title):
                for calendar in self._account.calendars:
                    if (item := calendar.item(todo.id)) and not self._todo(calendar, item).done:
                        draft = ItemDraft.of(calendar, item.uid)
                        return self._change(draft, item, edit(draft, item) or [])
            raise Stale(f'"{todo.title}" is no longer open in {self.name}.')

        await self._account.refresh_for_read()
        return await asyncio.to_thread(plan)

    def _change(self, draft: ItemDraft, before: CalendarItem | None, notes: list[str]) -> TodoChange:
        patch = draft.patch()
        result = self._todo(draft.calendar, _item(draft)) if patch.after else None
        others = sorted(
            {name for details in (before.details if before else ()) for name in details.attendance.attendees}
        )
        warnings = (f"The server may e-mail {', '.join(others)}.",) if others and self._account.remote else ()
        return TodoChange([patch], None if result is None or result.done else result, (*notes, *warnings))

    def _todo(self, calendar: CalendarSnapshot, item: CalendarItem) -> Todo:
        """Convert a VTODO item to a `Todo`. A series is listed once, at its earliest open instance."""
        instance = next(iter(_open_instances(item, 1)), None)
        details = item.details[instance.index if instance else _master(item)]
        due = details.due
        if instance and (instance.slot or not due):
            due = instance.end if due or instance.end != instance.start or instance.slot else None
        start = None
        if instance and any(line.name == "DTSTART" for line in details.todo_lines):
            start = to_viewer_time(instance.start, calendar.viewer.zone)
            if instance.slot and instance.start == instance.end:
                start = None  # a series needs a DTSTART to count from, which then says no more than its due date
            elif isinstance(start, datetime) and start.time() == time():
                start = start.date()
        return Todo(
            id=calendar.id_of(item.uid),
            title=details.title,
            due=due and to_viewer_time(due, calendar.viewer.zone),
            priority=str(details.priority) if details.priority else None,
            urgency=details.priority,
            source=self.name,
            calendar=calendar.name,
            recurring=bool(item.series and item.series.recurring),
            done=instance is None if item.series else details.completed or details.cancelled,
            start=start,
            **vtodo_details.read_details(details, calendar.viewer.zone),
        )


def _item(draft: ItemDraft) -> CalendarItem:
    return next(parse_items(draft.uid, draft.components, draft.zones, draft.calendar.viewer))


def _master(item: CalendarItem) -> int:
    return item.series.master.index if item.series and item.series.master else 0


def _open_instances(item: CalendarItem, most: int) -> list[Instance]:
    closed = [details.completed or details.cancelled for details in item.details]
    found: list[Instance] = []
    if item.series and not (item.series.master and closed[_master(item)]):
        for instance in item.series:
            if not closed[instance.index]:
                found.append(instance)
            if len(found) == most:
                break
    return found


def _complete(draft: ItemDraft, item: CalendarItem, now: datetime) -> None:
    """Complete a todo's earliest open instance.

    A plain series moves on to its next date, as most todo programs expect. One that already has overrides gets another,
    marked as done.
    """
    instances = _open_instances(item, 2)
    if len(instances) < 2:
        ended = {_master(item), *(instance.index for instance in instances)}
        for index in ended:
            _mark_done(draft.components[index], now)
        return
    series = draft.series()
    current, following = instances
    if series.overrides or series.added or series.exclusions or len(series.expansions) > 1:
        _mark_done(draft.detach(series, current), now)
        return
    master = draft.components[_master(item)]
    if not _move_into_short_month(draft, series, master, current):
        start_at(draft, following.start)
    master.remove("PERCENT-COMPLETE", "COMPLETED", vtodo_details.SCHEDULED)
    if master.line("STATUS"):
        master.set("STATUS", "NEEDS-ACTION")


def _move_into_short_month(draft: ItemDraft, series: Series, master: Component, current: Instance) -> bool:
    """Move a plain monthly or yearly todo to the last day of a month that lacks its day, as the text formats do.

    iCalendar would skip that month. Returns False, and changes nothing, in every other case.
    """
    rule, wall = series.expansions[0].rule, series.form.wall(current.start)
    months = {"MONTHLY": 1, "YEARLY": 12}.get(rule.frequency)
    if not months or series.excluded or any(name.startswith("BY") for name in rule.parts):
        return False
    step = relativedelta(months=months * int(rule.parts.get("INTERVAL", 1)))
    if (wall + step).day == wall.day:
        return False
    start = series.form.at(wall + step)
    if rule.count:
        master.set("RRULE", str(rule.with_parts(COUNT=rule.count - 1)))
    draft.set_times(master, start, ICalDuration.between(current.start, current.end).after(start))
    return True


def _set_fields(
    draft: ItemDraft, item: CalendarItem, title: str | None, priority: Priority | None, details: TodoDetails
) -> None:
    """Set all but the dates on a series and its open instances. Those that are done are left as they are."""
    for index, (todo, old) in enumerate(zip(draft.components, item.details, strict=True)):
        if index == _master(item) or not (old.completed or old.cancelled):
            if title is not None:
                todo.set_text("SUMMARY", " ".join([title, *carried_over(old.title, title)]))
            vtodo_details.set_details(todo, details)
            if priority is not None:
                _set_priority(todo, priority)


def _set_dates(draft: ItemDraft, item: CalendarItem, details: TodoDetails, due: Moment | None) -> list[str]:
    """Set the start and the scheduled date, for a series only those of the open instance. Return the warnings."""
    if details.start is KEEP and details.scheduled is KEEP:
        return []
    instances = _open_instances(item, 1)
    todo = draft.detach(draft.series(), instances[0]) if instances else draft.components[0]
    warnings = ["That date is for this one only, and not for its repeats."] if todo.line("RECURRENCE-ID") else []
    if details.start is not KEEP:
        warnings += vtodo_details.set_start(draft, todo, details.start, due)
    if details.scheduled is not KEEP:
        warnings += vtodo_details.set_scheduled(todo, details.scheduled)
    return warnings


def _clear_due(draft: ItemDraft, item: CalendarItem) -> None:
    if item.series and item.series.recurring:
        raise ConnectorError("A calendar's todo repeats from its due date, so that cannot be removed.")
    draft.components[_master(item)].remove("DUE", "DURATION")


def _delete(draft: ItemDraft, item: CalendarItem) -> None:
    if item.series:
        draft.series()  # refuses if other todos share the UID
    draft.components.clear()


def _set_priority(todo: Component, priority: Priority) -> None:
    if priority.number:
        todo.set("PRIORITY", str(priority.number))
    else:
        todo.remove("PRIORITY")


def _repeat(draft: ItemDraft, first: Moment, rule: str, now: datetime) -> None:
    if len(draft.components) > 1:
        raise ConnectorError("This todo has repeats that were changed one by one. Delete it and add it anew.")
    draft.components[0].remove(*RECURRENCE_PROPERTIES, "DTSTART", "DUE", "DURATION", vtodo_details.SCHEDULED)
    _set_rule(draft, draft.components[0], first, rule, now)


def _set_rule(draft: ItemDraft, todo: Component, first: Moment, text: str, now: datetime) -> None:
    """Make a todo recur from `first`.

    iCalendar counts a rule from DTSTART, and wants UNTIL to be a date or a UTC time as DTSTART is.
    """
    draft.set_moment(todo, "DTSTART", first)
    draft.set_moment(todo, "DUE", first)
    rule, form = RecurrenceRule.parse(text), draft.form(None, now)
    if "UNTIL" in rule.parts:
        last = rule.until(form).replace(microsecond=0)
        rule = rule.with_parts(
            UNTIL=utc_stamp(last.replace(tzinfo=form.zone)) if isinstance(first, datetime) else f"{last:%Y%m%d}"
        )
    todo.set("RRULE", str(rule))


def _mark_done(todo: Component, now: datetime) -> None:
    todo.set("STATUS", "COMPLETED")
    todo.set("COMPLETED", utc_stamp(now))
    if todo.line("PERCENT-COMPLETE"):
        todo.set("PERCENT-COMPLETE", "100")


def _reschedule(draft: ItemDraft, item: CalendarItem, due: Moment) -> None:
    """Set a todo's due date, for a series only that of the open instance.

    Its start is kept, unless it would no longer be before the due date.
    """
    instances = _open_instances(item, 1)
    todo = draft.detach(draft.series(), instances[0]) if instances else draft.components[0]
    if line := todo.line("DTSTART"):
        form = draft.form(line, due)
        start = form.at(form.wall(read_moment(line, draft.zones)))
        if epoch_seconds(start) >= epoch_seconds(due):
            lead = ICalDuration.between(instances[0].start, instances[0].end).nominal_seconds
            start = ICalDuration(0, -max(lead, 0)).after(due)
        draft.set_moment(todo, "DTSTART", start)
    todo.remove("DURATION")
    draft.set_moment(todo, "DUE", due)
