"""The tools that list, add, complete and reschedule todos."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated

from pydantic import Field

from reach_connectors.todos.lines import one_line
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.errors import Ambiguous, InvalidArguments, NotFound
from reach_daemon.gateway.tool import Arguments, Reading, ReadTool, Tool, WriteTool
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.matching import pick
from reach_daemon.toolbox.times import resolve_days, resolve_due, resolve_when, spell
from reach_daemon.wire import days as wire
from reach_daemon.wire.base import Problem
from reach_schedules.phrases import spell_days

MOST_TODOS = 20_000
LONGEST_TITLE = 2000

_ANY = re.compile(r"all|any|any ?time|open|everything|全部|所有")
_OVERDUE = re.compile(r"overdue|late|past[ -]due|已?[逾过]期的?")
_UNDATED = re.compile(r"none|never|undated|no (?:due )?date|someday|[无没]有?(?:截止)?日期")
_UP_TO = re.compile(r"^(?:due )?(?:by|before|until|till|through|up to) |[之以]?前$")

Which = Annotated[str, Field(min_length=1, max_length=LONGEST_TITLE, description="Its id, or words from its title")]


class ListTodos(Arguments):
    due: str | None = Field(default=None, description='A day or period, or "overdue"')


class AddTodo(Arguments):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    due: str | None = Field(default=None, description='Such as "friday"')


class CompleteTodo(Arguments):
    todo: Which


class RescheduleTodo(Arguments):
    todo: Which
    due: str = Field(min_length=1, description='Such as "friday"')


def todo_tools(todos: Todos, clock: Clock) -> list[Tool]:
    tools = _TodoTools(todos, clock)
    return [
        ReadTool("list_todos", "List open todos.", ListTodos, tools.show),
        WriteTool("add_todo", "Add a todo.", AddTodo, tools.add),
        WriteTool("complete_todo", "Mark a todo as done.", CompleteTodo, tools.complete),
        WriteTool("reschedule_todo", "Change a todo's due date.", RescheduleTodo, tools.reschedule, "sensitive"),
    ]


@dataclass(frozen=True)
class _TodoTools:
    todos: Todos
    clock: Clock

    async def show(self, arguments: ListTodos) -> Reading:
        now = self.clock.now()
        wanted, which = _filter(arguments.due or "all", now)
        todos, problems = await self.todos.read()
        found = sorted((todo for todo in todos if not todo.done and wanted(todo.due)), key=_order)
        late = sum(_is_past(todo.due, now) for todo in found)
        summary = f"{len(found) or 'No'} open todo{'s' * (len(found) != 1)}{which}"
        summary += f"; {late} {'is' if late == 1 else 'are'} overdue." if late and "overdue" not in which else "."
        if len(found) > MOST_TODOS:
            summary += f" Only the first {MOST_TODOS:,} are listed."
        listed = wire.Todos.model_validate({"todos": found[:MOST_TODOS], "problems": problems}, from_attributes=True)
        return Reading(summary + _caveat(problems), listed, truncated=len(found) > MOST_TODOS)

    async def add(self, arguments: AddTodo) -> Plan:
        now, title = self.clock.now(), one_line(arguments.title)
        if not title:
            raise InvalidArguments("A todo needs a title.")
        due = resolve_due(arguments.due, now) if arguments.due and not _UNDATED.fullmatch(arguments.due) else None
        holder = await self.todos.default()
        change = await holder.add(title, due, now)
        assert change.result
        key = change.result.title.casefold()
        twins = [todo for todo in (await self.todos.read())[0] if not todo.done and todo.title.casefold() == key]
        return Plan(
            summary=f"Add the todo {_titled(change.result)}",
            before=None,
            after=_shown(change.result),
            patches=change.patches,
            target=holder.name,
            pinned={"title": title, "due": due and due.isoformat()},
            warnings=[
                *change.warnings,
                *_past(change.result, now),
                *(f"This is already a todo: {_labelled(twin)}." for twin in twins[:1]),
            ],
        )

    async def complete(self, arguments: CompleteTodo) -> Plan:
        todo = await self._find(arguments.todo)
        change = await (await self.todos.holder(todo)).complete(todo, self.clock.now())
        following = f"\nNext: {_titled(change.result)}" if change.result else ""
        return Plan(
            summary=f'Complete "{todo.title}"',
            before=_shown(todo),
            after=f'Done: "{todo.title}"{following}',
            patches=change.patches,
            target=todo.source,
            pinned={"todo": todo.id},
            warnings=list(change.warnings),
        )

    async def reschedule(self, arguments: RescheduleTodo) -> Plan:
        todo, now = await self._find(arguments.todo), self.clock.now()
        due = _new_due(arguments.due, now, todo.due)
        change = await (await self.todos.holder(todo)).reschedule(todo, due, now)
        assert change.result and change.result.due
        if change.result.due == todo.due:
            raise InvalidArguments(" ".join([f'"{todo.title}" is already due {spell(todo.due)}.', *change.warnings]))
        return Plan(
            summary=f'Reschedule "{todo.title}" to {spell(change.result.due)}',
            before=_shown(todo),
            after=_shown(change.result),
            patches=change.patches,
            target=todo.source,
            pinned={"todo": todo.id, "due": due.isoformat()},
            warnings=[*change.warnings, *_past(change.result, now)],
        )

    async def _find(self, words: str) -> Todo:
        todos, problems = await self.todos.read()
        # Asked for by its very name, a done todo must not lead to an open one that is only alike.
        named = [todo for todo in todos if words.casefold() in (todo.id.casefold(), todo.title.casefold())]
        if named and all(todo.done for todo in named):
            raise NotFound(f'"{named[0].title}" is already done.')
        try:
            return await asyncio.to_thread(pick, (t for t in todos if not t.done), words, "open todo", _labelled)
        except NotFound as error:
            raise NotFound(f"{error}{_caveat(problems)}") from None


def _filter(phrase: str, now: datetime) -> tuple[Callable[[datetime | date | None], bool], str]:
    """Which due dates a phrase asks for, and the same in words. What is overdue is due today too."""
    words = phrase.casefold()
    if _ANY.fullmatch(words):
        return lambda due: True, ""
    if _OVERDUE.fullmatch(words):
        return lambda due: _is_past(due, now), " overdue"
    if _UNDATED.fullmatch(words):
        return lambda due: due is None, " with no due date"
    days = resolve_days(_UP_TO.sub("", phrase), now)
    if _UP_TO.search(phrase) or days.first <= now.date() <= days.last:
        return lambda due: due is not None and _day(due) <= days.last, f" due by {spell(days.last)}"
    which = f" due {spell_days(days.first, days.last)}"
    return lambda due: due is not None and days.first <= _day(due) <= days.last, which


def _new_due(phrase: str, now: datetime, current: datetime | date | None) -> datetime | date:
    """As a move of the present date where that makes sense ("two days later"), else as a deadline ("in March")."""
    if current is None:
        return resolve_due(phrase, now)
    try:
        return resolve_when(phrase, now, current).start
    except (Ambiguous, InvalidArguments):
        return resolve_due(phrase, now)


def _day(due: datetime | date) -> date:
    return due.date() if isinstance(due, datetime) else due


def _is_past(due: datetime | date | None, now: datetime) -> bool:
    return due < now if isinstance(due, datetime) else due is not None and due < now.date()


def _order(todo: Todo) -> tuple[date, int, time]:
    due = todo.due or date.max
    return _day(due), todo.urgency or 10, due.time() if isinstance(due, datetime) else time.max


def _titled(todo: Todo) -> str:
    return f'"{todo.title}"' + (f", due {spell(todo.due)}" if todo.due else "")


def _place(todo: Todo) -> str:
    return todo.source if not todo.path or todo.source.endswith(todo.path) else f"{todo.source}/{todo.path}"


def _labelled(todo: Todo) -> str:
    return f"{_titled(todo)} ({_place(todo)}{f', line {todo.line}' if todo.line else ''})"


def _shown(todo: Todo) -> str:
    facts = (todo.priority and f"priority {todo.priority}", todo.recurring and "repeats", f"in {_place(todo)}")
    return ", ".join([_titled(todo), *(fact for fact in facts if fact)])


def _past(todo: Todo, now: datetime) -> list[str]:
    return ["That due date is in the past."] if _is_past(todo.due, now) else []


def _caveat(problems: list[Problem]) -> str:
    if not problems:
        return ""
    more = f" There are {len(problems) - 1} more problems." if len(problems) > 2 else ""
    return " Some may be missing or wrong: " + " ".join(each.message for each in problems[: 1 if more else 2]) + more
