"""The Todos view: every open todo and what others owe, in groups, with a filter that applies as the person types."""

import time
from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import Todo
from reach_tui.daemon_connection import run_in_thread
from reach_tui.themes import HEADING, MUTED
from reach_tui.todos.backlog import NEXT_GROUPING, Entry, Grouping, Item, entries, grouped
from reach_tui.todos.rows import detail_lines, ending, place, row
from reach_tui.todos.todo_actions import TodoActions
from reach_tui.widgets.lines import BLANK, Cell, Line, Selectable, empty_state, line, problem_lines, styled_text
from reach_tui.widgets.scroll_pane import ScrollPane
from reach_tui.widgets.search_field import SearchField
from reach_tui.widgets.view import REREAD_SECONDS, View

DETAILS_FROM_WIDTH = 110


class TodosView(View, TodoActions):
    """The backlog, beside the selected todo's details if there is room.

    When the selected todo is ticked off or moves to another group, the cursor goes to the one that followed it.
    """

    DEFAULT_CSS = """
    TodosView { layout: vertical; }
    #todo { width: 40; }
    """

    CLICK_ACTIONS = ("open",)

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._backlog: list[Entry] | None = None
        self._problems: list[Problem] = []
        self._read_at = 0.0
        self._grouping: Grouping = "when"
        self._groups: list[tuple[str, list[Entry]]] = []
        self._marked: dict[str, Item] = {}
        self._filter = SearchField("Filter by words, +project, #tag or list…")
        self._list = ScrollPane(self._draw_list, id="backlog", steady=True)
        self._detail = ScrollPane(self._draw_detail, id="todo")

    def compose(self) -> ComposeResult:
        self._filter.display = self._detail.can_focus = False
        yield self._filter
        with Horizontal():
            yield from (self._list, self._detail)

    def on_resize(self) -> None:
        self._detail.display = self.size.width >= DETAILS_FROM_WIDTH

    def activate(self) -> None:
        self.screen.set_focus(self._list)
        self.load(self._read)

    def handle_updates(self, kinds: set[str]) -> None:
        aged = "status" in kinds and time.monotonic() - self._read_at > REREAD_SECONDS
        if aged or kinds & {"reset", "days"}:
            self.load(self._read)

    async def _read(self) -> None:
        self._read_at, client = time.monotonic(), self.connection.client
        todos, owed = await run_in_thread(client.todos), await run_in_thread(client.waiting)
        backlog = await run_in_thread(entries, todos.todos, owed.items, self.connection.now().date())
        problems = list(dict.fromkeys([*todos.problems, *owed.problems]))
        if (backlog, problems) != (self._backlog, self._problems):
            self._replace(backlog, problems)

    def _replace(self, backlog: list[Entry], problems: list[Problem]) -> None:
        """Show a new backlog. A todo that has changed loses its mark, since the change was what it was marked for."""
        selected, keys = self._selected, list(self._list.selectables)
        known = {entry.key: entry for entry in backlog}
        added = known.keys() - {entry.key for entry in self._backlog or ()}
        self._backlog, self._problems = backlog, problems
        self._marked = {key: item for key, item in self._marked.items() if key in known and known[key].item == item}
        self._regroup()
        listed = self._list.selectables
        if selected is None:
            self._select(next(iter(listed), None))
        elif (
            selected.key not in listed or known[selected.key].groups[self._grouping] != selected.groups[self._grouping]
        ):
            index = keys.index(selected.key)
            renamed = [key for key in list(listed)[index : index + 1] if key in added]
            near = (key for key in (*renamed, *keys[index + 1 :], *keys[index::-1], *listed) if key in listed)
            self._select(next(near, None))

    def _regroup(self) -> None:
        self._groups = grouped(self._backlog or (), self._grouping, self._filter.value)
        self._list.redraw()
        shown, total = len(self._list.selectables), len(self._backlog or ())
        self._list.border_title = f"By {self._grouping} · " + (f"{shown:,} of " if shown < total else "") + f"{total:,}"
        self._describe()

    def _select(self, key: str | None) -> None:
        self._list.select(key)
        self._describe()

    def _describe(self) -> None:
        hidden = len(self._marked.keys() - self._list.selectables.keys()) if self._filter.value else 0
        marks = f"{len(self._marked):,} marked" + (f", {hidden:,} of them filtered out" if hidden else "")
        where = ending(place(self._selected.item), (self._list.size.width or 70) - 4) if self._selected else ""
        self._list.border_subtitle = styled_text(marks if self._marked else where)
        self._detail.redraw()

    @property
    def _selected(self) -> Entry | None:
        selected = self._list.selected
        return selected if isinstance(selected, Entry) else None

    @property
    def chosen(self) -> Sequence[Item]:
        return list(self._marked.values()) or ([self._selected.item] if self._selected else [])

    def _draw_list(self, width: int) -> list[Line]:
        if self._backlog is None:
            return [line(("Reading…", MUTED))]
        lines = problem_lines(width, self._problems, most=2)
        if not self._backlog:
            return lines + empty_state(width, "No open todos.", f"Press {self.key('add_todo')} to add one.")
        if not self._groups:
            return lines + empty_state(width, "No todo matches.", f"Press {self.key('leave')} to clear the filter.")
        for title, members in self._groups:
            lines += [BLANK] if lines else []
            lines.append([Cell(partial(_heading, title, len(members), width))])
            lines += [[Cell(partial(self._row, each, width), Selectable(each.key, each))] for each in members]
        return lines

    def _row(self, entry: Entry, width: int) -> Content:
        return row(entry, self.connection.now().date(), width - 1, marked=entry.key in self._marked)

    def _draw_detail(self, width: int) -> list[Line]:
        return detail_lines(self._selected.item, width) if self._selected else []

    def on_input_changed(self) -> None:
        self._regroup()
        self._select(next(iter(self._list.selectables), None))

    def on_scroll_pane_moved(self) -> None:
        self._describe()

    def can(self, action: str) -> bool:
        typing, selected = self.screen.focused is self._filter, self._selected
        return {
            "filter": not typing,
            "submit": typing,
            "leave": typing or bool(self._marked or self._filter.value),
            "open": selected is not None and not typing,
            "mark_todo": selected is not None and isinstance(selected.item, Todo),
        }.get(action, self.can_change(action))

    def do_up(self) -> None:
        self._list.do_up()

    def do_down(self) -> None:
        self._list.do_down()

    def do_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def do_submit(self) -> None:
        self.screen.set_focus(self._list)
        self._filter.display = bool(self._filter.value)

    def do_leave(self) -> None:
        """Leave the filter field, or else drop the marks, or else clear the filter."""
        if self.screen.focused is not self._filter and self._marked:
            self._mark({})
        elif self.screen.focused is not self._filter:
            self._filter.value = ""
        self.do_submit()

    def do_group(self) -> None:
        self._grouping = NEXT_GROUPING[self._grouping]
        self._regroup()
        self._select(next(iter(self._list.selectables), None))

    def do_mark_todo(self) -> None:
        assert self._selected
        if not self._marked.pop(self._selected.key, None):
            self._marked[self._selected.key] = self._selected.item
        self._list.step(1)
        self._mark(self._marked)

    def do_mark_all(self) -> None:
        shown = (entry for _, members in self._groups for entry in members if isinstance(entry.item, Todo))
        self._mark({} if self._marked else {entry.key: entry.item for entry in shown})

    def _mark(self, marked: dict[str, Item]) -> None:
        self._marked = marked
        self._list.repaint()
        self._describe()

    def do_open(self) -> None:
        assert self._selected
        self.show_source(self._selected.item)


def _heading(title: str, count: int, width: int) -> Content:
    number = f"  {count:,}"
    return styled_text((ending(title, width - 1 - len(number)), HEADING), (number, MUTED))
