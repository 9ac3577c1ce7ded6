"""The tools that list the person's action items from a meeting, and that add them as todos."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from pydantic import Field

from reach_connectors.notes.tokenizer import key_terms
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotFound, ReachError, Unavailable
from reach_daemon.gateway.tools.definition import Arguments, ReadTool, Tool, ToolOutput, Usage, WriteTool
from reach_daemon.sources.minutes import MinutesReader
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import Plan, check_size, combine
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import find_phrases, resolve_days, resolve_due
from reach_daemon.toolbox.todos.arguments import LONGEST_TITLE, AddTodo
from reach_daemon.toolbox.todos.formatting import format_count
from reach_daemon.toolbox.todos.read_tools import collapse_duplicates
from reach_daemon.toolbox.todos.write_tools import TodoPlanner
from reach_daemon.wire.base import Shape
from reach_daemon.wire.days import ActionItem, Meeting
from reach_schedules.phrases import format_date_range

MEETINGS_BACK = timedelta(days=60)
WEEK = timedelta(days=7)
SAME_TASK = 0.75
"""The share of their words that two texts have in common when they name the same task."""


class NameMeeting(Arguments):
    meeting: str = Field(max_length=2000)
    on: str | None = None


class Meetings(Shape):
    meetings: list[Meeting]


@dataclass(frozen=True)
class ActionItemTask:
    """An action item as a todo."""

    item: ActionItem
    title: str
    """Without its deadline."""
    due: datetime | date | None
    day: date
    """The day of its meeting."""


def action_item_tools(notes: Notes, minutes: MinutesReader, todos: Todos, clock: Clock) -> list[Tool]:
    tools = _ActionItemTools(notes, minutes, todos, clock)
    return [
        ReadTool(
            "action_items",
            "List the user's action items from a meeting note.",
            NameMeeting,
            tools.show,
            usage=ACTION_ITEMS,
        ),
        WriteTool(
            "add_action_items",
            "Add the user's action items from a meeting as todos.",
            NameMeeting,
            tools.add,
            usage=ADD_ACTION_ITEMS,
        ),
    ]


def format_action_items(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `action_items` for a person."""
    items = [item for meeting in Meetings.model_validate(data).meetings for item in meeting.action_items]
    lines = [f"- {item.text} ({'suggested, ' if item.suggested else ''}{item.path}:{item.line})" for item in items]
    return "\n".join([summary, *collapse_duplicates(lines)])


def new_tasks(meetings: list[Meeting], todos: list[Todo], zone: tzinfo) -> list[ActionItemTask]:
    """The person's own action items that are not yet todos, open or done, and each of them once. Blocks."""
    places = {(todo.path, todo.line) for todo in todos}
    tasks = [
        as_task(item, meeting.date, zone)
        for meeting in meetings
        for item in meeting.action_items
        if item.mine and (item.path, item.line) not in places
    ]
    known = _resembling([text for task in tasks for text in (task.item.text, task.title)], todos) if tasks else []
    new = []
    for task in tasks:
        wordings = task_words(task.item.text), task_words(task.title)
        if not any(len(one & other) >= SAME_TASK * len(one | other) for one in wordings for other in known):
            known.append(wordings[1])
            new.append(task)
    return new


@lru_cache(maxsize=4096)
def task_words(text: str) -> frozenset[str]:
    """The words of a task without todo.txt's projects, contexts and keys. Each Chinese character is a word."""
    bare = re.sub(r"(?<!\S)(?:[+@#]\S+|\w+:\d\S*)", " ", text.casefold())
    found = re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", bare)
    return frozenset(word for word in found if not vocabulary.TASK_FILLER.fullmatch(word))


@dataclass(frozen=True)
class _ActionItemTools:
    notes: Notes
    minutes: MinutesReader
    todos: Todos
    clock: Clock

    async def show(self, asked: NameMeeting) -> ToolOutput:
        meetings = await self._meetings(asked)
        count = format_count(sum(len(each.action_items) for each in meetings), "action item")
        return ToolOutput(f"{count} of yours in {_titles(meetings)}.", Meetings(meetings=meetings))

    async def add(self, asked: NameMeeting) -> Plan:
        meetings = await self._meetings(asked)
        items = [item for meeting in meetings for item in meeting.action_items]
        if not items:
            raise NotFound(f"You have no action items in {_titles(meetings)}.")
        tasks = await asyncio.to_thread(new_tasks, meetings, (await self.todos.read())[0], self.clock.zone)
        if not tasks:
            raise InvalidArguments(f"Your action items from {_titles(meetings)} are already todos.")
        check_size(len(tasks))
        planner = TodoPlanner(self.todos, self.clock)
        plans = [
            await planner.add(AddTodo(title=task.title[:LONGEST_TITLE], due=task.due.isoformat() if task.due else None))
            for task in tasks
        ]
        whole = combine(f"Add {len(plans)} todos from {_titles(meetings)}", plans, {})
        added = [task.item for task in tasks]
        skipped = [f'Left out, as it is already a todo: "{item.text}"' for item in items if item not in added]
        doubts = [f'Only the model takes this for an action item: "{item.text}"' for item in added if item.suggested]
        first, last = meetings[0].date, meetings[-1].date
        pinned = {
            "meeting": meetings[0].title if len(meetings) == 1 else "",
            "on": str(first) if first == last else f"{first} to {last}",
        }
        return whole.model_copy(update={"pinned": pinned, "warnings": [*whole.warnings, *doubts, *skipped]})

    async def _meetings(self, asked: NameMeeting) -> list[Meeting]:
        """The latest meeting whose title fits best, with only the person's own items.

        Words that name only a day mean every meeting on it, and words that name nothing mean the latest meeting.
        """
        now = self.clock.now()
        name, days = (asked.meeting, _past_days(asked.on, now)) if asked.on else _take_days(asked.meeting, now)
        meetings = await (self.notes.meetings(*days) if days else self._recent())
        if days and not asked.on and not _fitting(meetings, name):  # the day may be a part of a title: "Friday demo"
            recent = await self._recent()
            terms = set(key_terms(asked.meeting))
            meetings = [each for each in recent if terms <= set(key_terms(each.title))][-1:] or meetings
        telling = vocabulary.AROUND_MEETING.sub(" ", name)
        found = _fitting(meetings, telling)
        if not found and (asked.on or not key_terms(telling)):
            found = meetings if days else meetings[-1:]
        if not found and (absent := await self.notes.absences()):
            raise Unavailable(absent[0].message)
        if not found:
            when = f" on {format_date_range(*days)}" if days else ""
            which = f' matches "{asked.meeting[:200]}"' if key_terms(telling) else " was found"
            there = f" There is {_titles(meetings)}." if days and meetings else ""
            raise NotFound(f"No {'' if days else 'recent '}meeting note{when}{which}.{there}")
        found = [await self.minutes.with_suggestions(each) for each in found]
        return [each.model_copy(update={"action_items": [i for i in each.action_items if i.mine]}) for each in found]

    async def _recent(self) -> list[Meeting]:
        today = self.clock.today()
        minutes, _ = await self.minutes.since(today - MEETINGS_BACK)
        return [each.meeting for each in minutes if each.meeting.date <= today]


def _fitting(meetings: list[Meeting], name: str) -> list[Meeting]:
    terms = set(key_terms(name))
    fits = [len(terms.intersection(key_terms(meeting.title))) for meeting in meetings]
    return [meeting for meeting, fit in zip(meetings, fits, strict=True) if fit and fit == max(fits)][-1:]


def _take_days(text: str, now: datetime) -> tuple[str, tuple[date, date] | None]:
    """The text without the words that name a day, and the first and last day that they mean."""
    for phrase in find_phrases(text):
        if "day" in phrase.kinds:
            with suppress(ReachError):
                return f"{text[: phrase.start]} {text[phrase.end :]}", _past_days(phrase.text, now)
    return text, None


def _past_days(phrase: str, now: datetime) -> tuple[date, date]:
    """A meeting with notes has taken place, so "Monday" is the last one and not the next."""
    days = resolve_days(vocabulary.MEETING_SINCE.sub("", phrase), now)
    if days.first > now.date() and vocabulary.BARE_WEEKDAY.search(phrase):
        return days.first - WEEK, days.last - WEEK
    return days.first, days.last


def _titles(meetings: list[Meeting]) -> str:
    more = f" and {len(meetings) - 5} more" if len(meetings) > 5 else ""
    return ", ".join(f'"{each.title}"' for each in meetings[:5]) + more


def as_task(item: ActionItem, day: date, zone: tzinfo | None) -> ActionItemTask:
    """Make a task of an action item. A deadline such as "by Friday" counts from the day of the meeting."""
    text = item.text.rstrip(".。")
    for found in vocabulary.DEADLINE.finditer(text):
        with suppress(ReachError):
            due = resolve_due(found[found.lastindex or 0], datetime.combine(day, time(), zone))
            title = " ".join(text.replace(found[0], " ").split()).strip(" ,，;-–")
            return ActionItemTask(item, title or text, due, day)
    return ActionItemTask(item, text or item.text, None, day)


def _resembling(tasks: list[str], todos: list[Todo]) -> list[frozenset[str]]:
    """Return the words of each todo that could match a task, skipping those that have none of its longest words."""
    longest = [sorted(task_words(task), key=len, reverse=True) for task in tasks]
    telling = {word for each in longest for word in each[: int(len(each) * (1 - SAME_TASK)) + 1]}
    mentions = re.compile("|".join(map(re.escape, telling)))
    return [task_words(todo.title) for todo in todos if mentions.search(todo.title.casefold())]


ACTION_ITEMS = Usage(
    roles={"meeting": "note"},
    tell=format_action_items,
    alternatives=("search_notes",),
    examples="""
    my action items from the [board meeting](meeting)
    what did i agree to do in [monday's audit](meeting)?
    what did i promise at [the kickoff](meeting)
    """,
)

ADD_ACTION_ITEMS = Usage(
    roles={"meeting": "note"},
    examples="""
    add my action items from [monday's audit](meeting) to my todos
    turn the next steps of the [board meeting](meeting) into tasks, with deadlines
    put those on my todo list[](meeting=it)
    """,
)
