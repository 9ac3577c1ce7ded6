"""The tool that lists todos and finds them by words."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.gateway.tools.definition import ToolOutput
from reach_daemon.sources.todos import Todos
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.toolbox.todos.due_periods import DuePeriod, is_past, parse_due_period
from reach_daemon.toolbox.todos.filters import ListTodos, parse_filter, past_day
from reach_daemon.toolbox.todos.formatting import caveat, detail_facts, format_count, listing_order, title_and_due
from reach_daemon.toolbox.todos.selection import select
from reach_daemon.wire import days as wire

MOST_TODOS = 20_000
MOST_NAMED = 5


async def list_todos(todos: Todos, clock: Clock, asked: ListTodos) -> ToolOutput:
    known, problems = await todos.read()
    summary, found = await asyncio.to_thread(_filtered, known, todos.names(), asked, clock.now())
    if len(found) > MOST_TODOS:
        summary += f" Only the first {MOST_TODOS:,} are listed."
    listed = wire.Todos.model_validate(
        {"todos": found[:MOST_TODOS], "problems": problems, "summary": summary}, from_attributes=True
    )
    return ToolOutput(summary + caveat(problems), listed, truncated=len(found) > MOST_TODOS)


def format_todos(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `list_todos` for a person, without repeating a todo that the summary gives."""
    todos = wire.Todos.model_validate(data).todos
    if len(todos) == 1 and f'"{todos[0].label or todos[0].title}"' in summary.partition(" match")[0]:
        return summary
    lines = [_line(todo) for todo in todos]
    return "\n".join([summary, *collapse_duplicates(lines)])


def collapse_duplicates(lines: Sequence[str]) -> list[str]:
    """Give each repeated line once, followed by how many times it occurred."""
    return [line if count == 1 else f"{line} ({count} times)" for line, count in Counter(lines).items()]


def _filtered(todos: list[Todo], lists: list[str], asked: ListTodos, now: datetime) -> tuple[str, list[Todo]]:
    narrowing = parse_filter(asked, todos, lists)
    answer = _done if asked.done_since else _open
    return answer(narrowing.apply(todos), narrowing.words, asked, now)


def _done(todos: list[Todo], which: str, asked: ListTodos, now: datetime) -> tuple[str, list[Todo]]:
    """List what has been completed since a day, the latest first."""
    since, done = past_day(asked.done_since or "", now), [todo for todo in todos if todo.done]
    period, search = _read_due(asked, done, now)
    selection = select([todo for todo in done if period is None or period.holds(todo.due)], search, now, listing=True)
    done = [] if selection.loose else selection.items
    found = [todo for todo in done if todo.completed and todo.completed >= since]
    summary = f"{format_count(len(found), 'todo')}{which} done since {format_when(since)}."
    if undated := sum(todo.completed is None for todo in done):
        summary += f" Left out: {format_count(undated, 'closed todo')} with no date of completion."
    return summary, sorted(found, key=lambda todo: todo.completed or since, reverse=True)


def _open(todos: list[Todo], which: str, asked: ListTodos, now: datetime) -> tuple[str, list[Todo]]:
    open_todos = sorted((todo for todo in todos if not todo.done), key=listing_order)
    period, search = _read_due(asked, open_todos, now)
    due_then = [todo for todo in open_todos if period is None or period.holds(todo.due)]
    selection = select(due_then, search, now, listing=True)
    found, reference = selection.items, selection.reference
    if not (reference.terms or reference.labels or reference.important):
        period = period or reference.period
        return _count(found, which, period, now) + _also_scheduled(open_todos, period), found
    when = f"{which} {period.words}" if period else which
    if selection.loose and found:
        nearest = f"The closest is {title_and_due(found[0])}." if len(found) == 1 else "These are the closest."
        return f'No open todo{when} has all of "{search[:200]}". {nearest}', found
    if len(found) == 1:
        return f"Yes: {title_and_due(found[0])}.", found
    if found:
        return f'Yes: {len(found)} open todos{when} match "{search[:200]}".', found
    summary = f'No open todo{when} matches "{search[:200]}".'
    if period or reference.period:
        rest = select(open_todos, " ".join([*reference.terms, *reference.labels]), now, listing=True)
        if rest.items and not rest.reference.empty:
            return f"{summary} There is {title_and_due(rest.items[0])}.", []
    done = select([todo for todo in todos if todo.done], search, now, listing=True)
    return f'{summary} "{done.items[-1].title}" is already done.' if done.items else summary, []


def _read_due(asked: ListTodos, todos: list[Todo], now: datetime) -> tuple[DuePeriod | None, str]:
    """The period and the words to look for. A `due` that is no period counts as words, if they fit a todo."""
    due, search = asked.due or "", asked.search or ""
    if not due or vocabulary.ANY_DATE.fullmatch(due):
        return None, search
    try:
        return parse_due_period(due, now, with_overdue=True), search
    except (Ambiguous, InvalidArguments) as error:
        selection = select(todos, due, now, listing=True)
        if selection.reference.terms and not selection.items and due.casefold() not in search.casefold():
            raise type(error)(f'No open todo matches "{due[:200]}". {error}', error.data) from None
    if not search or due.casefold() in search.casefold():
        return None, search or due
    return selection.reference.period, search


def _count(found: list[Todo], which: str, period: DuePeriod | None, now: datetime) -> str:
    summary = f"{format_count(len(found), 'open todo')}{which} {period.words if period else ''}".strip()
    late = sum(is_past(todo.due, now) for todo in found)
    if not late or summary.endswith("overdue"):
        return f"{summary}."
    return f"{summary}; {late} {'is' if late == 1 else 'are'} overdue."


def _also_scheduled(todos: list[Todo], period: DuePeriod | None) -> str:
    """Name the todos that are scheduled in a period and not due in it, which a list of deadlines would hide."""
    if not (period and period.days):
        return ""
    planned = [todo for todo in todos if todo.scheduled and period.holds(todo.scheduled) and not period.holds(todo.due)]
    names = ", ".join(f'"{todo.label or todo.title}"' for todo in planned[:MOST_NAMED])
    more = f" and {len(planned) - MOST_NAMED} more" if len(planned) > MOST_NAMED else ""
    return f" Scheduled, but not due: {names}{more}." if planned else ""


def _line(todo: wire.Todo) -> str:
    facts = []
    if todo.due:
        facts.append(f"due {format_when(todo.due)}")
    if todo.priority:
        facts.append(f"priority {todo.priority}")
    if todo.recurring:
        facts.append("repeats")
    facts += detail_facts(todo)
    if todo.done and todo.completed:
        facts.append(f"done {format_when(todo.completed)}")
    title = todo.label or todo.title
    return f"- {title} ({'; '.join(facts)})" if facts else f"- {title}"
