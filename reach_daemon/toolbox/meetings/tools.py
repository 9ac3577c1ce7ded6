"""The tools for meetings and people, with the examples that teach them to chat."""

from datetime import timedelta
from functools import partial
from typing import Any

from pydantic import Field

from reach_daemon.gateway.proposals.redaction import with_readers
from reach_daemon.gateway.tools.definition import Arguments, ReadTool, Tool, ToolOutput, Usage, WriteTool
from reach_daemon.sources.context import SourceContext
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.meetings.commitments import MINUTES_BACK
from reach_daemon.toolbox.meetings.formatting import format_commitment, format_date
from reach_daemon.toolbox.meetings.note_plans import plan_meeting_note
from reach_daemon.toolbox.meetings.preparation import MeetingPreparer
from reach_daemon.toolbox.meetings.waiting import WaitingList
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.toolbox.todos.formatting import caveat, format_count
from reach_daemon.wire.meetings import Waiting

MOST_TOLD = 20


class NameEvent(Arguments):
    event: str | None = Field(default=None, max_length=2000, description="The next meeting, if left out")
    on: str | None = None


class ListWaiting(Arguments):
    person: str | None = Field(default=None, max_length=200)
    days: int = Field(default=MINUTES_BACK.days, ge=0, le=36_500, description="How far back to read minutes")


class CloseWaiting(Arguments):
    item: str = Field(min_length=1, max_length=2000, description="Its id, or words from its owner and text")


def meeting_tools(context: SourceContext) -> list[Tool]:
    shared = context.notes, context.todos, context.minutes, context.clock
    preparer, waiting = MeetingPreparer(context.calendars, *shared), WaitingList(*shared)
    prepare, start = partial(_prepare, preparer), partial(_start_note, preparer)
    show, close = partial(_list, waiting), partial(_close, waiting)
    preparing: list[Tool] = [
        ReadTool("prepare_meeting", "Brief the user before a meeting.", NameEvent, prepare, usage=PREPARE),
        WriteTool("start_meeting_note", "Start the note for a meeting.", NameEvent, start, usage=START_NOTE),
    ]
    awaiting: list[Tool] = [
        ReadTool("list_waiting", "List what other people owe the user.", ListWaiting, show, usage=LIST_WAITING),
        WriteTool("close_waiting", "Close something that another person owed.", CloseWaiting, close, usage=CLOSE),
    ]
    return [*with_readers(("prepare_meeting",), preparing), *with_readers(("list_waiting",), awaiting)]


async def _prepare(preparer: MeetingPreparer, asked: NameEvent) -> ToolOutput:
    found = await preparer.prepare(await preparer.event(asked.event, asked.on))
    facts = [
        f"the last meeting was on {format_date(found.last.date)}" if found.last else "no earlier meeting was found",
        f"you owe {format_count(len(found.i_owe), 'item').lower()}",
        f"they owe {format_count(len(found.they_owe), 'item').lower()}",
    ]
    which = f'"{found.event.title}" on {format_when(found.event.start)}'
    return ToolOutput(f"For {which}, {', '.join(facts)}.{caveat(found.problems)}", found)


async def _start_note(preparer: MeetingPreparer, asked: NameEvent) -> Plan:
    return await plan_meeting_note(preparer, await preparer.event(asked.event, asked.on))


async def _list(waiting: WaitingList, asked: ListWaiting) -> ToolOutput:
    found = await waiting.read(asked.person, timedelta(days=asked.days))
    count = format_count(len(found.items), "item").lower()
    overdue = sum(item.overdue for item in found.items)
    whom, late = f" from {asked.person}" if asked.person else "", f", {overdue} of them overdue" if overdue else ""
    where = f"by your todos and the minutes since {format_date(found.since)}"
    return ToolOutput(f"You wait for {count}{whom}{late}, {where}.{caveat(found.problems)}", found)


async def _close(waiting: WaitingList, asked: CloseWaiting) -> Plan:
    return await waiting.close(asked.item)


def _tell_preparation(summary: str, data: dict[str, Any]) -> str:
    return "\n\n".join([data["text"], *(f"Warning: {problem['message']}" for problem in data["problems"][:2])])


def _tell_waiting(summary: str, data: dict[str, Any]) -> str:
    items = Waiting.model_validate(data).items
    more = [f"and {len(items) - MOST_TOLD} more"] if len(items) > MOST_TOLD else []
    return "\n".join([summary, *(f"- {format_commitment(item)}" for item in items[:MOST_TOLD]), *more])


PREPARE = Usage(
    roles={"event": "event"},
    tell=_tell_preparation,
    examples="""
    prep me for [my next meeting](event)
    prepare me for [the budget review](event)
    brief me before [tomorrow's 1:1 with Noor](event)
    get me ready for [the board call on friday](event)
    where did we leave off, going into [the vendor sync](event)?
    background and open points for [my 3pm](event)
    help me prepare for [the kickoff](event)
    what do i need to know before [the call with Bo](event)?
    what should i bring up in [monday's sync](event)
    帮我准备一下[明天的周会](event)
    [下一个会](event)之前我需要了解什么背景
    """,
)

START_NOTE = Usage(
    roles={"event": "event"},
    examples="""
    start the meeting note for [the budget review](event)
    start minutes for [my next meeting](event)
    set up a blank page of minutes for [tomorrow's board call](event)
    i'll take minutes in [the vendor sync](event), start a page
    new meeting note, [the 1:1 with Noor](event)
    给[明天的周会](event)新建会议纪要
    """,
)

LIST_WAITING = Usage(
    roles={"person": "query"},
    tell=_tell_waiting,
    examples="""
    what am i waiting for
    what does [Noor](person) owe me?
    who still owes me something
    am i waiting on anything from [Bo](person)
    whom should i chase
    show my waiting-for list
    what have other people promised to send me
    has [Ali](person) still got anything to do for me?
    我在等别人的哪些事
    [李明](person)还欠我什么
    """,
)

CLOSE = Usage(
    roles={"item": "query"},
    examples="""
    stop waiting for [the signed contract](item)
    [Noor](item) delivered [the floor plan](item), close it
    i'm no longer waiting on [Bo's estimate](item)
    take [the courier's quote](item) off my waiting list
    close the waiting item about [the photos](item)
    [the invoice](item) has arrived, so i'm not waiting for that now
    [李明的报价单](item)收到了，不用再等了
    """,
)
