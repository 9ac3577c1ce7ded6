"""The routines' use of planning: the suggested order of a day, and proposals to plan, repair and carry over."""

import asyncio
import hashlib
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.toolbox.planning.arrangement import Request, arrange, clash
from reach_daemon.toolbox.planning.day_planner import MOST_DAYS, DayPlanner
from reach_daemon.toolbox.planning.workload import DAY, Workload
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Event, RankedTodo, Step

MOST_CARRIED = 25


class PlanOffers:
    def __init__(self, planner: DayPlanner, gateway: Gateway) -> None:
        self._planner = planner
        self._gateway = gateway

    async def workload(self, day: date) -> Workload:
        return await self._planner.workload(day, day)

    async def offer_plan(self, day: date, caller: Caller) -> None:
        """Propose a day's plan, once, if the settings ask for that."""
        if self._planner.settings.planning.in_briefing:
            reason = "The settings offer a plan with each briefing."
            await self._propose({"when": str(day)}, replace(caller, reason=reason), f"plan:{day}")

    async def offer_repair(self, caller: Caller) -> list[Proposal]:
        """Propose to move the blocks that events have landed on, and to free those of finished todos.

        The same faults are offered only once. A repair that the caller offered for others is withdrawn.
        """
        now = self._planner.clock.now()
        if not any(isinstance(e.start, datetime) and e.start >= now for e in await self._planner.calendars.blocks()):
            return []
        load = await self._planner.workload(now.date(), now.date() + (MOST_DAYS - 1) * DAY)
        faults = [
            (block.event.id, block.span, cause)
            for block in load.blocks
            if block.start >= now
            and (cause := "finished" if block.todo is None else not block.event.pinned and clash(load, block.span))
        ]
        if not faults:
            return []
        once = f"repair:{hashlib.sha256(repr(faults).encode()).hexdigest()[:16]}"
        for record in await self._gateway.open_proposals(caller.name):
            if record.once != once and (record.once or "").startswith("repair:"):
                await self._gateway.withdraw(record.id)
        asker = replace(caller, reason="A planned block has lost its time or its todo.")
        made = await self._propose({"when": f"{load.first} to {load.last}", "repair": True}, asker, once)
        return [made] if made else []

    async def carry_over(self, due: list[RankedTodo], today: date, to: date, caller: Caller) -> Proposal | None:
        """Make one proposal of new deadlines for the todos that are `due`, and new blocks for unfinished work."""
        load = await self.workload(to)
        worked = [block.todo for block in load.blocks if block.todo and block.start.date() == today]
        ahead = [block for block in load.blocks if block.todo and block.start >= load.now]
        unfinished = [
            todo.id
            for todo in worked
            if load.minutes_left(todo, to) > sum(block.minutes for block in ahead if block.todo == todo)
        ]
        due = [todo for todo in due if todo.due and day_of(todo.due) <= today]  # not those that are only scheduled
        late = [todo.id for todo in due if not todo.recurring and not todo.waiting]
        ids = list(dict.fromkeys([*unfinished, *late]))[:MOST_CARRIED]
        asker, once = replace(caller, reason="It is unfinished."), f"carry:{today}"
        if unfinished and load.span.busy_known:
            return await self._propose({"when": str(to), "carry": ids}, asker, once)
        if not late:
            return None
        arguments = {"todo": ",".join(late[:MOST_CARRIED]), "due": str(to)}
        return await self._propose(arguments, asker, once, "reschedule_todo")

    async def _propose(
        self, arguments: dict[str, Any], caller: Caller, once: str, tool: str = "plan_day"
    ) -> Proposal | None:
        result = await self._gateway.call(tool, arguments, caller, once=once)
        return Proposal.model_validate(result.data) if result.status == "pending" else None


async def suggest_order(load: Workload, events: list[Event]) -> list[Step]:
    """Lay out a day as `plan_day` would: its timed events, and the blocks that it has or would get."""
    placements = (await asyncio.to_thread(arrange, load, Request())).placements if load.span.busy_known else []
    planned = {each.old.event.id for each in placements if each.old}
    steps = [
        Step(start=event.start, end=event.end, title=event.title, todo=event.block or None)
        for event in events
        if isinstance(event.start, datetime) and isinstance(event.end, datetime)
        if not event.declined and event.id not in planned
    ]
    for each in placements:
        if each.span:
            todo = each.todo.id if each.todo else each.old.event.block if each.old else None
            steps.append(Step(start=load.time(each.span[0]), end=load.time(each.span[1]), title=each.title, todo=todo))
    return sorted(steps, key=lambda step: step.start)
