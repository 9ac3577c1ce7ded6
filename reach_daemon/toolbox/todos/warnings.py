"""The warnings that a proposal gives about the todo that it would leave."""

from datetime import datetime

from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.markers import tag_key
from reach_connectors.todos.model import Todo
from reach_daemon.toolbox.todos.due_periods import day_of, is_past
from reach_daemon.toolbox.todos.formatting import DETAIL_NAMES


def past_due_warnings(todo: Todo, now: datetime) -> list[str]:
    return ["That due date is in the past."] if is_past(todo.due, now) else []


def order_warnings(todo: Todo) -> list[str]:
    """Warn of dates that contradict each other."""
    pairs = {
        "It is scheduled for after its due date.": (todo.scheduled, todo.due),
        "It starts after its due date.": (todo.start, todo.due),
        "It is scheduled for before its start.": (todo.start, todo.scheduled),
    }
    return [words for words, (first, then) in pairs.items() if first and then and day_of(first) > day_of(then)]


def side_effect_warnings(old: Todo, new: Todo) -> list[str]:
    """Warn of the other dates that a new due date moves or removes."""
    changed = [name for name in ("start", "scheduled") if getattr(old, name) not in (None, getattr(new, name))]
    return [f"Its {DETAIL_NAMES[name]} {'moves' if getattr(new, name) else 'is removed'} too." for name in changed]


def unsaved_warnings(todo: Todo, details: TodoDetails) -> list[str]:
    """Warn of each detail that the todo would not have as it was asked for."""
    warnings = []
    for name, value in details.given().items():
        if name == "waiting" and value is None and todo.waiting:
            warnings.append("Its title says that it waits. Rename it to change that.")
        elif name == "tags":
            if missing := [tag for tag in value if not _has_tag(todo, tag)]:
                warnings.append(f"{todo.source} cannot hold the tags {', '.join(missing)} here.")
        elif bool(getattr(todo, name)) != (value is not None):
            warnings.append(
                f"{todo.source} cannot {'drop' if value is None else 'hold'} the {DETAIL_NAMES[name]} here."
            )
    return warnings


def set_warnings(warnings: dict[Todo, list[str]]) -> list[str]:
    """Give each warning about the todos of a set once. If it does not hold for all of them, say for which."""
    subjects: dict[str, list[str]] = {}
    for todo, own in warnings.items():
        for warning in dict.fromkeys(own):
            subjects.setdefault(warning, []).append(f'"{todo.label or todo.title}"')
    return [
        warning if len(names) == len(warnings) or names[0] in warning else f"{', '.join(names)}: {warning}"
        for warning, names in subjects.items()
    ]


def _has_tag(todo: Todo, tag: str) -> bool:
    return tag_key(tag) in map(tag_key, (*todo.tags, *todo.title.split()))
