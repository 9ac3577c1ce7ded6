"""Lists what others owe the person, and plans to close an item where it is written."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from reach_connectors.notes.action_items import DONE_MARK, find_actions
from reach_connectors.notes.note import ParsedNote, parse_note
from reach_connectors.todos.line_based import encoding_warnings
from reach_daemon.clock import Clock
from reach_daemon.errors import NotFound, Unavailable
from reach_daemon.sources.minutes import Minutes, MinutesReader
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import Plan, combine
from reach_daemon.toolbox.meetings.commitments import MINUTES_BACK, OpenTask, in_order, open_tasks
from reach_daemon.toolbox.meetings.formatting import format_commitment
from reach_daemon.toolbox.meetings.people import fits, name_words, split_names
from reach_daemon.toolbox.title_matching import all_words, pick_one
from reach_daemon.toolbox.todos.arguments import NameTodo
from reach_daemon.toolbox.todos.write_tools import TodoPlanner
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import ActionItem
from reach_daemon.wire.meetings import Waiting

WRAPPED_LINES = 12
LINE_END = re.compile(r"[.。;；]?\s*(?:\^[\w-]+|\|)?\s*$")
"""What ends a line after its words: a full stop, a block's id or a table's edge."""


@dataclass(frozen=True)
class _Choice:
    id: str
    title: str
    task: OpenTask


@dataclass(frozen=True)
class WaitingList:
    notes: Notes
    todos: Todos
    minutes: MinutesReader
    clock: Clock

    async def read(self, person: str | None = None, back: timedelta = MINUTES_BACK, on: date | None = None) -> Waiting:
        """List what others, or one person, owe. Ages and what is overdue count to the day `on`, or to today."""
        day = on or self.clock.today()
        tasks, problems = await self._tasks(day - back, day)
        items = in_order((task for task in tasks if not person or _is_owed_by(task, person)), day)
        return Waiting(items=items, text="\n".join(map(format_commitment, items)), since=day - back, problems=problems)

    async def close(self, words: str) -> Plan:
        """Plan to tick an item's todo, and to mark it as done in each of the minutes that have it."""
        today = self.clock.today()
        try:
            task = await self._find(words, today - MINUTES_BACK)
        except NotFound:
            task = await self._find(words, date.min)
        plans, todo = [], task.todo
        if todo:
            plans.append(await TodoPlanner(self.todos, self.clock).complete(NameTodo(todo=todo.id)))
        for minutes, item in task.mentions:
            if not todo or (todo.file, todo.line) != (minutes.file, item.line):
                plans.append(await asyncio.to_thread(self._mark_done, minutes, item))
        summary = f'Close "{task.title.rstrip(".。")}"' + (f", owed by {task.owner}" if task.owner else "")
        # A line is found again by the lines above it, so a file is changed from the bottom up.
        lines = [todo.line or 0] if todo else []
        lines += [
            item.line for each, item in task.mentions if not todo or (todo.file, todo.line) != (each.file, item.line)
        ]
        upwards = [plan for _, plan in sorted(zip(lines, plans, strict=True), key=lambda pair: -pair[0])]
        return combine(summary, upwards, {}).model_copy(update={"summary": summary, "pinned": {"item": task.id}})

    async def _tasks(self, first: date, last: date) -> tuple[list[OpenTask], list[Problem]]:
        (minutes, problems), (todos, faults) = await asyncio.gather(self.minutes.since(first), self.todos.read())
        held = [each for each in minutes if each.meeting.date <= last]
        if not any(not item.mine for each in held for item in each.meeting.action_items):
            held, todos = [], [todo for todo in todos if todo.waiting]
        files = {each.file for each in held}
        relevant = [todo for todo in todos if todo.waiting or todo.file in files]
        tasks = await asyncio.to_thread(open_tasks, held, relevant, self.clock.now())
        return [task for task in tasks if not task.mine], list(dict.fromkeys(problems + faults))

    async def _find(self, words: str, first: date) -> OpenTask:
        today = self.clock.today()
        tasks, _ = await self._tasks(first, today)
        choices = [_Choice(task.id, f"{task.owner or ''} {task.title}".strip(), task) for task in tasks]
        return pick_one(
            choices, words, "awaited item", lambda each: format_commitment(each.task.as_commitment(today))
        ).task

    def _mark_done(self, minutes: Minutes, item: ActionItem) -> Plan:
        """Plan the edit of one line after which the item is no longer found, and as many others as can be still are."""
        files = self.notes.writable(self.notes.source(minutes.folder))
        file = files.open(item.path)
        if file.absence:
            raise Unavailable(file.absence)
        note = parse_note(item.path, "\n".join(file.text.lines))
        before, options = self._open_items(note, item), []
        for number, line in _marked_lines(note.lines, item):
            after = self._open_items(replace(note, lines=[*note.lines[: number - 1], line, *note.lines[number:]]), item)
            if not any(text.startswith(item.text.rstrip(".。")) for text in after):
                options.append(([text for text in before if text != item.text and text not in after], number, line))
        if not options:
            raise NotFound(f"{item.path} has changed, and line {item.line} no longer has that item.")
        also, number, line = min(options, key=lambda option: len(option[0]))
        return Plan(
            summary=f"Mark line {number} of {item.path} as done",
            before=note.lines[number - 1],
            after=line,
            patches=[files.edit(file, number, [line])],
            warnings=[*encoding_warnings(item.path, file.encoding), *(f'This also closes "{text}".' for text in also)],
            target=item.path,
            pinned={},
        )

    def _open_items(self, note: ParsedNote, near: ActionItem) -> list[str]:
        found = find_actions(note, self.minutes.my_names)
        return [each.text for each in found if abs(each.line - near.line) < WRAPPED_LINES]


def _marked_lines(lines: list[str], item: ActionItem) -> Iterator[tuple[int, str]]:
    """Yield the ways to mark an item as done, the neatest first, each as a line's number and its new text."""
    ending = re.findall(r"\w+", item.text)[-2:]
    for number, line in enumerate(lines[item.line - 1 : item.line - 1 + WRAPPED_LINES], item.line):
        if number == item.line and (box := re.match(r"[\s>]*(?:[-*+]|\d+[.)])?\s*\[([ /])\]", line)):
            yield number, f"{line[: box.start(1)]}x{line[box.end(1) :]}"
        # The last two words, or the last alone if the line was wrapped between them.
        tails = [r"\W+".join(map(re.escape, ending)), *(rf"^\W*{re.escape(word)}" for word in ending[-1:])]
        ends = [found.end() for tail in tails for found in re.finditer(rf"{tail}[*_`\])]*", line)]
        last = LINE_END.search(line)
        for at in [last.start(), *ends] if last and ends and "|" not in last[0] else ends:
            yield number, f"{line[:at]} {DONE_MARK}{line[at:]}"


def _is_owed_by(task: OpenTask, person: str) -> bool:
    owners, asked = split_names(task.owner), name_words(person)
    if not owners:
        return bool(asked) and set(all_words(person)) <= set(all_words(task.title))
    attendees = [name for minutes, _ in task.mentions for name in minutes.attendees]
    names = [name for owner in owners for name in [each for each in attendees if fits(owner, each)] or [owner]]
    return any(fits(person, name) or asked == name_words(name)[-1:] for name in names)
