"""Makes a todo's future blocks follow it: finishing or deleting it frees them, and renaming it renames them."""

from dataclasses import replace
from functools import partial
from typing import Any

from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.gateway.tools.definition import Tool, WriteTool
from reach_daemon.sources.calendars import Calendars
from reach_daemon.store.plans import MAX_CHANGES, Plan, combine
from reach_daemon.toolbox.planning.block_plans import place_block, remove_block
from reach_daemon.toolbox.planning.todo_blocks import TodoBlock, block_title
from reach_daemon.toolbox.todos.formatting import format_count

ENDING = ("complete_todo", "delete_todo")


def with_blocks(tools: list[Tool], calendars: Calendars, clock: Clock) -> list[Tool]:
    """Return the todo tools, with the changes to blocks added to the plans of those that end or edit a todo."""
    return [
        replace(tool, plan=partial(_plan, tool, calendars, clock))
        if isinstance(tool, WriteTool) and tool.name in (*ENDING, "edit_todo")
        else tool
        for tool in tools
    ]


async def _plan(tool: WriteTool[Any], calendars: Calendars, clock: Clock, arguments: Any) -> Plan:
    plan = await tool.plan(arguments)
    after = {change.todo_before.id: change.todo_after for change in plan.changes if change.todo_before}
    unread = {problem.source for problem in calendars.unread("")}  # a server that is down must not hold up the todo
    blocks = [TodoBlock(each, None) for each in await calendars.blocks() if each.block in after and each.writable]
    more = []
    for block in blocks:
        event, todo = block.event, after[block.event.block]
        if block.start < clock.now() or {event.calendar, event.calendar.partition("/")[0]} & unread:
            continue
        if tool.name in ENDING:
            more.append(await remove_block(calendars, event, "Its todo is finished or gone."))
        elif todo and todo.id != event.block:
            renamed = Todo(todo.id, todo.title, todo.due, None, 0, todo.source, todo.recurring, label=todo.label)
            title, times = block_title(renamed), (block.start, block.end)
            more.append(
                await place_block(calendars, event, renamed, title, times, "Its todo changes.", pinned=event.pinned)
            )
    if not (more := more[: MAX_CHANGES - len(plan.changes)]):
        return plan
    summary = f"{plan.summary}, and {'free' if tool.name in ENDING else 'update'} {format_count(len(more), 'block')}"
    return combine(summary, [plan, *more], plan.pinned).model_copy(update={"subject": plan.subject})
