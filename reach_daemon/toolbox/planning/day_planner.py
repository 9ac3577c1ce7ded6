"""The tools that plan a day or a week: one shows the plan, and the other proposes it."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import Field

from reach_connectors.errors import Stale
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.errors import InvalidArguments, Unavailable
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import MAX_CHANGES, Plan, check_size, combine
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.toolbox.meetings.waiting import WaitingList
from reach_daemon.toolbox.planning.arrangement import Arrangement, Placement, Request, arrange, clash
from reach_daemon.toolbox.planning.block_plans import place_block, remove_block
from reach_daemon.toolbox.planning.choices import read_choices
from reach_daemon.toolbox.planning.presentation import days_before, present, summarise
from reach_daemon.toolbox.planning.todo_blocks import epoch_minutes
from reach_daemon.toolbox.planning.workload import DAY, Workload
from reach_daemon.toolbox.time_phrases import resolve_days
from reach_daemon.toolbox.todos.arguments import RescheduleTodo
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.toolbox.todos.formatting import format_count
from reach_daemon.toolbox.todos.write_tools import TodoPlanner
from reach_daemon.wire.planning import Block, Schedule
from reach_schedules.phrases import format_date_range

MOST_DAYS = 14
GRACE = timedelta(minutes=5)
"""How long after a new block's start its plan can still be approved."""

Entries = Annotated[list[Annotated[str, Field(min_length=1, max_length=2000)]], Field(max_length=2 * MAX_CHANGES)]


class PreviewPlan(Arguments):
    when: str = Field(default="today", max_length=200, description='A day, or such as "this week"')
    drop: Entries = Field(default=[], description="Todos to leave out, or single blocks as TODO@TIME")
    pin: Entries = Field(default=[], description="Blocks to fix, as TODO@TIME")


class PlanDay(PreviewPlan):
    repair: bool = Field(default=False, description="Only mend blocks that clash or whose todos are finished")
    carry: Entries = Field(default=[], description="Ids of unfinished todos to carry over; nothing else is added")


@dataclass(frozen=True)
class DayPlanner:
    calendars: Calendars
    todos: Todos
    awaited: WaitingList
    proposals: ProposalStore
    settings: Settings
    clock: Clock

    async def workload(self, first: date, last: date) -> Workload:
        """Read what there is to plan. A checkbox that minutes give to someone else counts as waiting for them."""
        now = self.clock.now()
        applied = await self.proposals.applied_since_plan(now.timestamp())
        load = await Workload.read(self.calendars, self.todos, applied, self.settings, now, first, last)
        owners = {item.todo: item.owner for item in (await self.awaited.read()).items if item.owner}
        todos = [replace(t, waiting=True, waiting_on=owners[t.id]) if t.id in owners else t for t in load.todos]
        return replace(load, todos=todos)

    async def preview(self, arguments: PreviewPlan) -> ToolOutput:
        load = await self._read(arguments.when)
        _, schedule = await asyncio.to_thread(lay_out, load, _request(arguments, load))
        ahead = sum(block.change != "remove" and block.start >= load.now for block in schedule.blocks)
        summary = f"{format_count(ahead, 'block')} would be planned for {format_date_range(load.first, load.last)}."
        return ToolOutput(" ".join([summary, *schedule.notes, *_caveats(schedule)]), schedule)

    async def plan(self, arguments: PlanDay) -> Plan:
        await self.calendars.catch_up()
        load = await self._read(arguments.when)
        carried = [todo for todo in load.todos if todo.id in arguments.carry]
        if arguments.carry and not carried:
            raise InvalidArguments("None of the todos to carry over is still open.")
        postponed = await self._postpone(carried, load)
        blocked = {block.todo.id for block in load.blocks if block.todo}
        request = replace(_request(arguments, load), carry=[todo for todo in carried if todo.id in blocked])
        request = replace(request, repair=arguments.repair or bool(carried and not request.carry))
        room = MAX_CHANGES - sum(len(each.changes) for each in postponed)
        arranged, schedule = await asyncio.to_thread(lay_out, load, request, room)
        changed = [pair for pair in zip(arranged.placements, schedule.blocks, strict=True) if pair[1].change != "keep"]
        if not changed and not postponed:
            reasons = " ".join([*schedule.notes, *_caveats(schedule)])
            days = format_date_range(load.first, load.last)
            raise InvalidArguments(f"There is nothing to change for {days}. {reasons}".strip(), {"unchanged": True})
        check_size(len(changed))
        plans = [await self._block_plan(*pair) for pair in changed]
        whole = combine("", [*plans, *postponed], {})
        concerned = {block.todo for _, block in changed if block.change == "add"}
        fields = {
            "summary": _summary(schedule, arguments, len(carried), plans),
            "before": "\n".join(filter(None, [days_before(schedule), *(each.before for each in postponed)])),
            "after": "\n".join(filter(None, [schedule.text, *(each.after for each in postponed)])),
            "pinned": _pinned(arguments, request, load),
            "level": "sensitive" if postponed or load.span.problems else "write",
            "warnings": [*whole.warnings, *schedule.notes, *_caveats(schedule)],
            "expires": load.time(load.minute(load.last + DAY)),
            "unchecked": [problem.source for problem in load.span.problems],
            "schedule": schedule,
            "known_blocks": _blocks_of(concerned, load),
        }
        return whole.model_copy(update=fields)

    async def recheck(self, plan: Plan) -> None:
        """Raises `Stale` if a block would now lie in the past, clash, be doubled, or be for a finished todo."""
        assert plan.schedule
        await self.calendars.refresh()
        load = await self.workload(plan.schedule.first, plan.schedule.last)
        if down := next((p for p in self.calendars.unread(plan.target) if p.source not in plan.unchecked), None):
            raise Stale(f"It may clash with something in {down.source}, which cannot be read now.")
        changing = {block.event for block in plan.schedule.blocks if block.change != "keep"}
        staying = [Placement(None, each, each.span) for each in load.blocks if each.event.id not in changing]
        open_todos = {todo.id for todo in load.todos}
        for block in plan.schedule.blocks:
            only_shortened = block.was and block.was.start == block.start and block.end < block.was.end
            if block.change not in ("add", "move") or only_shortened:
                continue
            if block.start + GRACE < load.now:
                raise Stale(f'The time for "{block.title}" has begun.')
            if block.todo not in open_todos and not load.todo_problems:
                raise Stale(f'The todo "{block.title}" has been finished or changed.')
            if taken := clash(load, (epoch_minutes(block.start), epoch_minutes(block.end)), staying):
                raise Stale(f'"{block.title}" no longer fits: {taken}')
        added = {block.todo for block in plan.schedule.blocks if block.change == "add"}
        if set(_blocks_of(added, load)) - set(plan.known_blocks):
            raise Stale("Some of its todos have been given time since.")

    async def _read(self, when: str) -> Workload:
        now = self.clock.now()
        days = resolve_days(when or "today", now)
        first, last = max(days.first, now.date()), days.last
        if last < first:
            raise InvalidArguments(f"{format_date_range(days.first, last)} is in the past.")
        if (last - first).days >= MOST_DAYS or first > now.date() + 366 * DAY:
            raise InvalidArguments(f"A plan covers at most {MOST_DAYS} days, within the next year.")
        if not days.whole and not days.continuous and days.first != last:
            raise InvalidArguments("Plan whole days, or some hours of one day.")
        load = await self.workload(first, last)
        if not load.span.busy_known:
            causes = " ".join(f"{problem.source}: {problem.message}" for problem in load.span.problems)
            raise Unavailable(f"Nothing was planned, since it is not known which time is free. {causes}")
        return load if days.whole else replace(load, within=(load.minute(days.start), load.minute(days.end)))

    async def _postpone(self, carried: list[Todo], load: Workload) -> list[Plan]:
        """Plan to move the deadlines that come before the first day to that day."""
        late = [todo.id for todo in carried if todo.due and day_of(todo.due) < load.first and not todo.recurring]
        if not late:
            return []
        arguments = RescheduleTodo(todo=",".join(late), due=load.first.isoformat())
        return [await TodoPlanner(self.todos, self.clock).reschedule(arguments)]

    async def _block_plan(self, placement: Placement, block: Block) -> Plan:
        old, times = placement.old.event if placement.old else None, (block.start, block.end)
        if old and block.change == "remove":
            return await remove_block(self.calendars, old, block.reason)
        return await place_block(
            self.calendars, old, placement.todo, block.title, times, block.reason, pinned=block.pinned
        )


def lay_out(load: Workload, request: Request, room: int = MAX_CHANGES) -> tuple[Arrangement, Schedule]:
    """Arrange and describe the days of a workload, with at most `room` changes where that can be done.

    If removals leave no room for the rest, only they are planned, since the rest may depend on their time.
    """
    arranged = arrange(load, request)
    too_many = sum(each.change != "keep" for each in arranged.placements) > room
    if too_many and (removals := [each for each in arranged.placements if each.change == "remove"]):
        arranged = Arrangement(removals[:room])
    arranged.placements.sort(key=lambda each: each.span or (each.old.span if each.old else (0, 0)))
    schedule = present(load, arranged)
    if too_many:
        note = f"One proposal holds at most {MAX_CHANGES} changes, so this only frees time. Then plan again."
        schedule = schedule.model_copy(update={"notes": [note, *schedule.notes]})
    return arranged, schedule


def _request(arguments: PreviewPlan, load: Workload) -> Request:
    return Request(read_choices(arguments.drop, load), read_choices(arguments.pin, load))


def _pinned(arguments: PlanDay, request: Request, load: Workload) -> dict[str, Any]:
    days = str(load.first) if load.first == load.last else f"{load.first} to {load.last}"
    choices = {"drop": [each.text(load) for each in request.drop], "pin": [each.text(load) for each in request.pin]}
    if load.within and load.first == load.last:
        opens, closes = load.time(load.within[0]), load.time(min(load.within[1], load.minute(load.last + DAY) - 1))
        days += f" between {opens:%H:%M} and {closes:%H:%M}"
    given = {"when": days, **choices, "repair": arguments.repair, "carry": arguments.carry}
    return {name: value for name, value in given.items() if value}


def _summary(schedule: Schedule, arguments: PlanDay, carried: int, plans: list[Plan]) -> str:
    if carried:
        return f"Carry {format_count(carried, 'todo')} over to {format_date_range(schedule.first, schedule.last)}"
    if arguments.repair:
        return plans[0].summary if len(plans) == 1 else f"Repair the plan:{summarise(schedule).partition(':')[2]}"
    return summarise(schedule)


def _caveats(schedule: Schedule) -> list[str]:
    return [f"Not everything could be read. {each.source}: {each.message}" for each in schedule.problems[:5]]


def _blocks_of(todos: set[str], load: Workload) -> list[str]:
    return [block.event.id for block in load.blocks if block.todo and block.todo.id in todos and block.end > load.now]
