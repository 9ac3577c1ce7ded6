"""Plans the changes to todos. A reference to several todos gives one plan for all of them."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.line_based import one_line
from reach_connectors.todos.model import Todo
from reach_connectors.todos.priorities import NO_PRIORITY, Priority, parse_priority
from reach_connectors.todos.protocol import TodoChange
from reach_daemon.clock import Clock
from reach_daemon.errors import Ambiguous, InvalidArguments, NotFound
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import Plan, check_size, combine
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import format_when, resolve_due, resolve_repeat, resolve_when
from reach_daemon.toolbox.todos.arguments import AddTodo, EditTodo, NameTodo, RescheduleTodo
from reach_daemon.toolbox.todos.formatting import (
    caveat,
    detail_words,
    listing_order,
    title_and_due,
    todo_label,
    todo_preview,
)
from reach_daemon.toolbox.todos.selection import LABEL, items_to_change, parse_todo_reference, select
from reach_daemon.toolbox.todos.warnings import (
    order_warnings,
    past_due_warnings,
    set_warnings,
    side_effect_warnings,
    unsaved_warnings,
)
from reach_daemon.wire import days as wire

EDITABLE = "title, priority, scheduled date, start date, estimate, tags, project, or whom it waits on"

_KEY_VALUE = re.compile(r"(?<!\S)[a-z]+:(?!//)\S+")


class AlreadyAsAsked(InvalidArguments):
    """A todo is already as it is asked to be. In a set, it is left out."""


@dataclass(frozen=True)
class Deadline:
    """A todo's new due date, with its recurrence rule if it repeats."""

    due: datetime | date | None
    pinned: str | None
    """A phrase that gives the same deadline again."""
    rule: str = ""
    repeats: str = ""
    """The rule in words."""

    @property
    def clause(self) -> str:
        return f", repeating {self.repeats}" if self.repeats else ""


@dataclass(frozen=True)
class TodoMatches:
    todos: list[Todo]
    warnings: list[str]
    """What the reference may have meant and the todos lack."""


@dataclass(frozen=True)
class TodoPlanner:
    todos: Todos
    clock: Clock

    async def add(self, arguments: AddTodo) -> Plan:
        now, title = self.clock.now(), vocabulary.ONTO_THE_LIST.sub("", one_line(arguments.title))
        if not title:
            raise InvalidArguments("A todo needs a title.")
        deadline, priority = _deadline(arguments.due or "", now), _priority(arguments.priority)
        holder = await self.todos.for_new(arguments.list)
        details = arguments.details(now)
        change = await holder.add(title, deadline.due, now, priority or NO_PRIORITY, deadline.rule, details)
        assert change.result
        key = _name(change.result).casefold()
        twins = [todo for todo in (await self.todos.read())[0] if not todo.done and _name(todo).casefold() == key]
        warnings = past_due_warnings(change.result, now) + order_warnings(change.result)
        warnings += unsaved_warnings(change.result, details) + [
            f"This is already a todo: {todo_label(twin)}." for twin in twins[:1]
        ]
        pinned: dict[str, Any] = {"title": title, "due": deadline.pinned, **arguments.pinned_details(now)}
        if arguments.list:
            pinned["list"] = arguments.list
        if priority:
            pinned["priority"] = arguments.priority
        after = todo_preview(change.result, deadline.repeats)
        return _plan(
            f"Add the todo {title_and_due(change.result)}{deadline.clause}", None, change, after, pinned, warnings
        )

    async def complete(self, arguments: NameTodo) -> Plan:
        return await self._for_each(await self._find(arguments.todo), self._complete, "Complete {} todos", {})

    async def reschedule(self, arguments: RescheduleTodo) -> Plan:
        found = await self._find(_without_new_date(arguments.todo, arguments.due))
        now = self.clock.now()
        deadlines = {todo.id: _deadline(arguments.due, now, todo.due) for todo in found.todos}
        first, *others = dict.fromkeys(deadlines.values())
        if first.due:
            summary = "Reschedule {} todos" if others else f"Reschedule {{}} todos to {format_when(first.due)}"
        elif vocabulary.NO_DATE.fullmatch(arguments.due) or vocabulary.UNDATED.fullmatch(arguments.due):
            summary = "Remove the due dates of {} todos"
        else:
            raise InvalidArguments('Give the new due date, such as "friday", or "none".')
        pinned = {"due": arguments.due if others else first.pinned or "none"}
        return await self._for_each(found, lambda todo: self._reschedule(todo, deadlines[todo.id]), summary, pinned)

    async def edit(self, arguments: EditTodo) -> Plan:
        found = await self._find(arguments.todo)
        title, priority = one_line(arguments.title or ""), _priority(arguments.priority)
        if priority and title.casefold() == arguments.todo.casefold():
            title = ""  # the reference once more, and no new title
        details = arguments.details(now := self.clock.now())
        if not title and priority is None and not details.given():
            raise Ambiguous(f"What should change: the {EDITABLE}?", {"candidates": []})
        if title and len(found.todos) > 1:
            raise InvalidArguments(f"That names {len(found.todos)} todos, and only one can be renamed at a time.")
        pinned = {"title": title or None, "priority": arguments.priority, **arguments.pinned_details(now)}
        summary = "Change {} todos" if details.given() else "Change the priority of {} todos"
        return await self._for_each(found, lambda todo: self._edit(todo, title, priority, details), summary, pinned)

    async def delete(self, arguments: NameTodo) -> Plan:
        return await self._for_each(await self._find(arguments.todo), self._delete, "Delete {} todos", {})

    async def _complete(self, todo: Todo) -> Plan:
        change = await (await self.todos.holder(todo)).complete(todo, self.clock.now())
        following = f"\nNext: {title_and_due(change.result)}" if change.result else ""
        if change.result and change.result.scheduled:
            following += f", scheduled {format_when(change.result.scheduled)}"
        return _plan(f'Complete "{_name(todo)}"', todo, change, f'Done: "{_name(todo)}"{following}')

    async def _reschedule(self, todo: Todo, deadline: Deadline) -> Plan:
        now = self.clock.now()
        change = await (await self.todos.holder(todo)).reschedule(todo, deadline.due, now, deadline.rule)
        assert change.result
        if change.result.due == todo.due and not deadline.rule:
            state = f"is already due {format_when(todo.due)}" if todo.due else "has no due date"
            raise AlreadyAsAsked(" ".join([f'"{todo.title}" {state}.', *change.warnings]))
        summary = f'Remove the due date of "{_name(todo)}"'
        if change.result.due:
            summary = f'Reschedule "{_name(todo)}" to {format_when(change.result.due)}{deadline.clause}'
        after = todo_preview(change.result, deadline.repeats)
        new = change.result
        warnings = past_due_warnings(new, now) + side_effect_warnings(todo, new) + order_warnings(new)
        return _plan(summary, todo, change, after, warnings=warnings)

    async def _edit(self, todo: Todo, title: str, priority: Priority | None, details: TodoDetails) -> Plan:
        new_title = _with_labels(title, _name(todo)) if title and title not in (todo.title, todo.label) else None
        change = await (await self.todos.holder(todo)).edit(todo, new_title, priority, details)
        assert change.result
        new = change.result
        level = f"priority {new.priority}" if new.priority else "no priority"
        unsaved = unsaved_warnings(new, details)
        if new == todo:
            what = "those details" if details.given() else level if priority else "that title"
            raise AlreadyAsAsked(" ".join(unsaved) or f'"{todo.title}" already has {what}.')
        asked = [level] if priority else []
        asked += [detail_words(name, new) for name in details.given()]
        summary = f'Give "{_name(todo)}" {", ".join(asked)}'
        if new_title is not None and (new.title != todo.title or not asked):
            summary = f'Rename "{todo.title}" to "{new.title}"' + (f", with {', '.join(asked)}" if asked else "")
        return _plan(summary, todo, change, todo_preview(new), warnings=unsaved + order_warnings(new))

    async def _delete(self, todo: Todo) -> Plan:
        change = await (await self.todos.holder(todo)).delete(todo)
        warnings = [f'"{_name(todo)}" repeats, and no next one will come.'] if todo.recurring else []
        return _plan(f'Delete the todo "{_name(todo)}"', todo, change, None, warnings=warnings)

    async def _for_each(
        self, found: TodoMatches, plan_one: Callable[[Todo], Awaitable[Plan]], summary: str, pinned: dict[str, Any]
    ) -> Plan:
        """One plan for all the todos. `summary` has a place for their number."""
        plans: dict[Todo, Plan] = {}
        unchanged = []
        for todo in found.todos:
            try:
                plans[todo] = await plan_one(todo)
            except AlreadyAsAsked as error:
                unchanged.append(str(error))
        if not plans:
            raise InvalidArguments(" ".join(unchanged[:3]))
        whole = combine(summary.format(len(plans)), list(plans.values()), {})
        warnings = set_warnings({todo: plan.warnings for todo, plan in plans.items()})
        # A line is found again by the lines above it, so a file is changed from the bottom up.
        upwards = sorted(plans, key=lambda todo: -(todo.line or 0))
        return whole.model_copy(
            update={
                "patches": [patch for todo in upwards for patch in plans[todo].patches],
                "pinned": {"todo": ",".join(todo.id for todo in plans), **pinned},
                "warnings": [*warnings, *unchanged, *found.warnings],
            }
        )

    async def _find(self, text: str) -> TodoMatches:
        todos, problems = await self.todos.read()
        try:
            found = await asyncio.to_thread(_open_todos_named, todos, text, self.clock.now())
        except NotFound as error:
            raise NotFound(f"{error}{caveat(problems)}") from None
        check_size(len(found))
        warnings = [caveat(problems).strip()] if problems and len(found) > 1 else []
        ids = text.split(",")
        if found[0].id in ids and len(ids) > len(found):
            warnings.append(f"Of the {len(ids)} todos, those that are no longer open are left out.")
        return TodoMatches(found, warnings)


def _open_todos_named(todos: list[Todo], text: str, now: datetime) -> list[Todo]:
    """Return the open todos that a text names. If a done todo fits better, raise rather than pick a similar one."""
    open_todos = sorted((todo for todo in todos if not todo.done), key=listing_order)
    named = [todo for todo in todos if text.casefold() in (todo.id.casefold(), todo.title.casefold())]
    if named and all(todo.done for todo in named):
        raise NotFound(f'"{named[0].title}" is already done.')
    selection = select(open_todos, text, now)
    if selection.reference.terms and not selection.reference.many and (selection.loose or not selection.items):
        done = select([todo for todo in todos if todo.done], text, now)
        if done.items and not done.loose:
            raise NotFound(f'"{done.items[-1].title}" is already done.')
    return items_to_change(selection, open_todos, text, "open todo", todo_label)


def _plan(
    summary: str,
    todo: Todo | None,
    change: TodoChange,
    after: str | None,
    pinned: dict[str, Any] | None = None,
    warnings: list[str] | None = None,
) -> Plan:
    subject = change.result or todo
    assert subject
    return Plan(
        summary=summary,
        before=todo_preview(todo) if todo else None,
        after=after,
        patches=change.patches,
        target=subject.source,
        pinned=pinned or {},
        warnings=[*change.warnings, *(warnings or [])],
        todo_before=wire.Todo.model_validate(todo, from_attributes=True) if todo else None,
        todo_after=wire.Todo.model_validate(change.result, from_attributes=True) if change.result else None,
        subject=subject.id,
    )


def _name(todo: Todo) -> str:
    return todo.label or todo.title


def _deadline(phrase: str, now: datetime, current: datetime | date | None = None) -> Deadline:
    """Read a due date. `current` is the one that the todo has, from which "two days later" counts."""
    if not phrase or any(
        each.fullmatch(phrase) for each in (vocabulary.NO_DATE, vocabulary.UNDATED, vocabulary.ANY_DATE)
    ):
        return Deadline(None, None)
    if vocabulary.THE_LIST.search(phrase) and parse_todo_reference(phrase, now).empty:
        return Deadline(None, None)  # "my todo list" says where, and not when
    if repeat := resolve_repeat(phrase, now):
        return Deadline(repeat.first.start, phrase, repeat.rule, repeat.words)
    due = _moved(phrase, now, current) if current else resolve_due(phrase, now)
    return Deadline(due, due.isoformat())


def _moved(phrase: str, now: datetime, current: datetime | date) -> datetime | date:
    """Resolve a new due date: relative to the present one if it can be ("two days later"), or else by itself."""
    try:
        return resolve_when(phrase, now, current).start
    except (Ambiguous, InvalidArguments):
        return resolve_due(phrase, now)


def _without_new_date(reference: str, due: str) -> str:
    """In "laundry to friday", Friday is the new date, and no part of the todo's name."""
    found = re.fullmatch(rf"(.+?)(?:{vocabulary.TODO_TOWARDS.pattern}){re.escape(due)}", reference, re.IGNORECASE)
    return found[1] if found else reference


def _priority(given: str | int | None) -> Priority | None:
    if given is None or given == "":
        return None
    text = " ".join(vocabulary.PRIORITY_FILLER.sub(" ", str(given)).split())
    level = next((level for pattern, level in vocabulary.PRIORITIES.items() if pattern.fullmatch(text)), text)
    if (priority := parse_priority(level)) is None:
        advice = "Give high, medium, low or none, a letter from A to Z, or a number from 1 to 9."
        raise InvalidArguments(f'"{str(given)[:50]}" is not a priority. {advice}')
    return priority


def _with_labels(title: str, old: str) -> str:
    """A new title keeps the old one's projects, contexts and tags, unless it has its own or only drops those."""
    labels = [word for word in old.split() if LABEL.fullmatch(word) or _KEY_VALUE.fullmatch(word)]
    if LABEL.search(title) or title.split() == [word for word in old.split() if word not in labels]:
        return title
    return " ".join([title, *(label for label in labels if label not in title.split())])
