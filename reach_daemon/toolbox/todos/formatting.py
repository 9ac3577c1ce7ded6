"""Formats todos for summaries and previews."""

from datetime import date, datetime, time

from reach_connectors.todos.estimates import format_estimate
from reach_connectors.todos.markers import tag_key
from reach_connectors.todos.model import Todo
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire import days as wire
from reach_daemon.wire.base import Problem

DETAIL_NAMES = {
    "scheduled": "scheduled date",
    "start": "start date",
    "minutes": "estimate",
    "tags": "tags",
    "project": "project",
    "waiting": "waiting mark",
}


def listing_order(todo: Todo) -> tuple[date, int, time]:
    """The sort key for todos: by due date, then by priority, then by time of day."""
    due = todo.due or date.max
    return day_of(due), todo.urgency or 10, due.time() if isinstance(due, datetime) else time.max


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun, such as "No todos", "1 todo" or "2 todos"."""
    return f"1 {noun}" if count == 1 else f"{count or 'No'} {noun}s"


def title_and_due(todo: Todo) -> str:
    return f'"{todo.label or todo.title}"' + (f", due {format_when(todo.due)}" if todo.due else "")


def todo_label(todo: Todo) -> str:
    """Format a todo with its file and line, which tell it from another of the same title."""
    return f"{title_and_due(todo)} ({_place(todo)}{f', line {todo.line}' if todo.line else ''})"


def todo_preview(todo: Todo, repeats: str = "") -> str:
    """Format a todo for a proposal's preview. `repeats` is its recurrence rule in words, if that is known."""
    facts = [title_and_due(todo)]
    if todo.priority:
        facts.append(f"priority {todo.priority}")
    if todo.recurring:
        facts.append(f"repeats {repeats}".strip())
    return ", ".join([*facts, *detail_facts(todo), f"in {_place(todo)}"])


def detail_facts(todo: Todo | wire.Todo) -> list[str]:
    """Return a phrase for each detail that the todo's title does not show, such as "takes 30m"."""
    shown = {tag_key(word) for word in (todo.label or todo.title).split() if word[0] in "#@+"}
    tags = [tag for tag in todo.tags if tag_key(tag) not in shown and tag != "waiting"]
    project = todo.project and not shown & {tag_key(todo.project), tag_key(f"project/{todo.project}")}
    facts = [
        todo.scheduled and f"scheduled {format_when(todo.scheduled)}",
        todo.start and f"starts {format_when(todo.start)}",
        todo.minutes and f"takes {format_estimate(todo.minutes)}",
        project and f"project {todo.project}",
        tags and f"tagged {', '.join(tags)}",
        todo.waiting and waiting_words(todo),
    ]
    return [fact for fact in facts if isinstance(fact, str) and fact]


def detail_words(name: str, todo: Todo) -> str:
    """Return one of a todo's details as a noun phrase, such as "the estimate 30m" or "no project"."""
    value = getattr(todo, name)
    if not value:
        return f"no {DETAIL_NAMES[name]}"
    if name == "waiting":
        return f'the mark "{waiting_words(todo)}"'
    if isinstance(value, date):
        value = format_when(value)
    elif name != "project":
        value = format_estimate(value) if name == "minutes" else ", ".join(value)
    return f"the {DETAIL_NAMES[name]} {value}"


def waiting_words(todo: Todo | wire.Todo) -> str:
    return f"waiting on {todo.waiting_on}" if todo.waiting_on else "waiting"


def caveat(problems: list[Problem]) -> str:
    """What to add to an answer when a list could not be read."""
    if not problems:
        return ""
    more = f" There are {len(problems) - 1} more problems." if len(problems) > 2 else ""
    return " Some may be missing or wrong: " + " ".join(each.message for each in problems[: 1 if more else 2]) + more


def _place(todo: Todo) -> str:
    if not todo.path:
        return todo.calendar or todo.source
    return todo.source if todo.source.endswith(todo.path) else f"{todo.source}/{todo.path}"
