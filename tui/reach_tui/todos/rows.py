"""Renders a todo, or something that another person owes, as a row of the Todos view and in full."""

import re
from datetime import date, datetime, timedelta

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from reach_daemon.wire.days import Commitment, Todo
from reach_daemon.wording.text import day_of, format_day, format_duration, format_moment, one_line
from reach_tui.themes import BAD, KEY, MUTED, WARNING
from reach_tui.todos.backlog import Entry, Item, list_name
from reach_tui.widgets.lines import Line, fact_lines, paragraph, styled_text

LABEL = re.compile(r"(?<!\S)[#@+][^\W\d][\w/-]*")
URGENT, ORDINARY = 3, 5
"""The highest `urgency` numbers that are shown as "!!" and as "!"."""


def row(entry: Entry, today: date, width: int, *, marked: bool) -> Content:
    """Render an entry in `width` columns, with its title on the left and its dates and estimate on the right."""
    item = entry.item
    if isinstance(item, Todo):
        title = styled_text(item.label or item.title).highlight_regex(LABEL, style="$secondary")
        left = styled_text(_urgency(item), title)
    else:
        left = styled_text("   ", (f"{item.owner}: " if item.owner else "", "bold"), item.text)
    facts = [styled_text(each) for each in _facts(entry, today) if each[0]]
    while (right := Content(" ") + styled_text((" · ", MUTED)).join(facts)).cell_length > width // 2 and facts[1:]:
        del facts[0]
    right = right.truncate(width // 2, ellipsis=True)
    left = styled_text(("● ", KEY) if marked else "☐ ", left)
    return left.truncate(max(width - right.cell_length, 1), ellipsis=True, pad=True) + right


def detail_lines(item: Item, width: int) -> list[Line]:
    """Render all that is known of a todo or of something that is owed."""
    if isinstance(item, Commitment):
        title = item.text
        facts = {
            "Owed by": item.owner or "",
            "Since": format_moment(item.since),
            "Due": format_moment(item.due),
            "From": item.source + (", as the model reads it" if item.suggested else ""),
        }
    else:
        title = item.label or item.title
        facts = {
            "Due": format_moment(item.due),
            "Scheduled": format_moment(item.scheduled),
            "Starts": format_moment(item.start),
            "Repeats": "yes" if item.recurring else "",
            "Priority": item.priority or "",
            "Estimate": format_duration(timedelta(minutes=item.minutes or 0)),
            "Project": item.project or "",
            "Tags": ", ".join(item.tags),
            "Waits on": item.waiting_on or ("someone" if item.waiting else ""),
        }
    return [*paragraph(width, (title, "bold")), [], *fact_lines(width, facts | {"In": place(item)})]


def holder(item: Item) -> str:
    """Return the name of the list or note that holds an item."""
    return list_name(item) if isinstance(item, Todo) else item.path or item.source


def place(item: Item) -> str:
    return f"{holder(item)}:{item.line}" if item.line else holder(item)


def ending(text: str, width: int) -> str:
    """Cut a path to `width` columns from the left, since its end says the most."""
    text = one_line(text)
    return text if cell_len(text) <= width else "…" + set_cell_size(text[::-1], max(width - 1, 0))[::-1]


def _urgency(todo: Todo) -> tuple[str, str]:
    if not todo.urgency:
        return "   ", ""
    if todo.priority and len(todo.priority) == 1 and todo.priority.isalpha():
        return f"{todo.priority:3}", f"bold {BAD if todo.priority == 'A' else WARNING}"
    if todo.urgency <= URGENT:
        return "!! ", f"bold {BAD}"
    return ("!  ", f"bold {WARNING}") if todo.urgency <= ORDINARY else ("↓  ", MUTED)


def _facts(entry: Entry, today: date) -> list[tuple[str, str]]:
    """Return what a row says besides its title. The first facts are the first to go when the row is short."""
    item, facts = entry.item, []
    late = item.due is not None and day_of(item.due) < today
    if isinstance(item, Todo):
        facts += ["↻" if item.recurring else "", format_duration(timedelta(minutes=item.minutes or 0))]
        facts += [f"from {_near(item.start, today)}" if item.start and day_of(item.start) > today else ""]
        facts += [f"do {_near(item.scheduled, today)}" if item.scheduled and not late else ""]
        facts += [f"waits on {item.waiting_on}" if item.waiting_on else "waits" if item.waiting else ""]
    if entry.owed and entry.owed.days is not None:
        facts.append(f"{entry.owed.days} d old")
    due = f"{'was due' if late else 'due'} {_near(item.due, today)}" if item.due else ""
    return [*((each, MUTED) for each in facts), (due, BAD if late else MUTED)]


def _near(moment: date | datetime, today: date) -> str:
    day = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day_of(moment) - today).days) or format_day(moment)[4:]
    return f"{day} {moment:%H:%M}" if isinstance(moment, datetime) else day
