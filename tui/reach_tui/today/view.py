"""The Today view: a day's timeline beside its todos, or a week's grid."""

import time
from datetime import date, timedelta

from textual.app import ComposeResult

from reach_daemon.wire.days import ActionItem, Agenda, Briefing, Commitment, Event, Meeting, Slot, Todo
from reach_daemon.wording.days import CALENDAR_MISSING, near_day
from reach_daemon.wording.text import day_of, format_day, format_hours
from reach_tui.daemon_connection import run_in_thread
from reach_tui.themes import MUTED, WARNING
from reach_tui.today.meeting_actions import MeetingActions
from reach_tui.today.todos import todo_lines
from reach_tui.today.week import monday_of, week_grid
from reach_tui.todos.todo_actions import TodoActions
from reach_tui.widgets.lines import BLANK, Line, empty_state, line, paragraph, problem_lines, styled_text
from reach_tui.widgets.scroll_pane import ScrollPane
from reach_tui.widgets.timeline import TimelineDay, timeline
from reach_tui.widgets.view import REREAD_SECONDS, View

MOST_PROBLEMS = 3


class TodayView(View, MeetingActions, TodoActions):
    """Shows a day or a week. Forms and dialogs are imported where they are opened, to keep the first paint early."""

    DEFAULT_CSS = """
    #timeline { width: 1.5fr; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._chosen: date | None = None
        """The day that the person moved to. With None the view shows today, and moves on at midnight."""
        self._weekly = False
        self._read_at = 0.0
        self._briefing: Briefing | None = None
        self._week: tuple[date, Agenda] | None = None
        self._timeline = ScrollPane(self._draw_events, id="timeline")
        self._todos = ScrollPane(self._draw_todos, id="todos")

    def compose(self) -> ComposeResult:
        self._todos.border_title = "To do"
        yield from (self._timeline, self._todos)

    def on_mount(self) -> None:
        self.pending_updates.clear()  # the connection's first "reset" is yet to come
        self._redraw()
        self._select_first()

    @property
    def day(self) -> date:
        return self._chosen or self.connection.now().date()

    @property
    def _selected(self) -> object:
        return (self._todos if self.screen.focused is self._todos else self._timeline).selected

    @property
    def event(self) -> Event | None:
        return self._selected if isinstance(self._selected, Event) else None

    @property
    def chosen(self) -> list[Todo | Commitment]:
        return [self._selected] if isinstance(self._selected, Todo | Commitment) else []

    @property
    def _agenda(self) -> Agenda | None:
        """The agenda of the day or week in view, or None while it is being loaded."""
        if self._weekly:
            return self._week[1] if self._week and self._week[0] == monday_of(self.day) else None
        return self._briefing if self._briefing and self._briefing.date == self.day else None

    def handle_updates(self, kinds: set[str]) -> None:
        aged = time.monotonic() - self._read_at > REREAD_SECONDS or self._agenda is None
        if kinds & {"reset", "days", "briefing"} or ("status" in kinds and aged and self.connection.loaded):
            self.load(self._read)
        if "status" in kinds:
            self._timeline.redraw()

    async def _read(self) -> None:
        new, self._read_at = self._agenda is None, time.monotonic()
        if self._weekly:
            monday = monday_of(self.day)
            self._week = monday, await run_in_thread(self.connection.client.agenda, monday, monday + timedelta(days=6))
        else:
            self._briefing = await run_in_thread(self.connection.client.briefing, self.day)
        self._redraw()
        if new:
            self._select_first()

    def _redraw(self) -> None:
        day, today = self.day, self.connection.now().date()
        near = " · ".join(filter(None, (near_day(day, today), format_day(day))))
        title = f"Week of {format_day(monday_of(day))}" if self._weekly else near
        count = len(self._agenda.conflicts) if self._agenda else 0
        noun = "conflict" if count == 1 else "conflicts"
        self._timeline.border_title = styled_text(title, (f" · {count} {noun}" if count else "", WARNING))
        self._todos.display = not self._weekly
        self._timeline.redraw()
        self._todos.redraw()
        self._describe()

    def _select_first(self) -> None:
        """Select the next upcoming event or, if there is none, the first item. Also select the first todo."""
        now, selectables = self.connection.now(), self._timeline.selectables
        events = [selectable.value for selectable in selectables.values() if isinstance(selectable.value, Event)]
        ahead = [event for event in events if not event.all_day and event.end > now]
        if self._timeline.cursor not in selectables:
            first = min(ahead, key=lambda event: event.start).id if ahead else next(iter(selectables), None)
            self._timeline.select(first)
        self._todos.select(next(iter(self._todos.selectables), None))
        self._describe()

    def _describe(self) -> None:
        event = self._timeline.selected
        self._timeline.border_subtitle = (
            styled_text(f"{format_hours(event.start, event.end)} {event.title}") if isinstance(event, Event) else ""
        )

    def _draw_events(self, width: int) -> list[Line]:
        if (agenda := self._agenda) is None:
            return [line(("Reading…", MUTED))]
        lines = problem_lines(width, agenda.problems, MOST_PROBLEMS)
        if not agenda.complete:
            lines += paragraph(width, (CALENDAR_MISSING, WARNING), lead="! ")
        elif not agenda.events:
            add = f"Press {self.key('add_event')} to add an event. To connect a calendar, run `reach init`."
            lines += empty_state(width, "No events.", add)
        lines += [BLANK] if lines else []
        height, now = self._timeline.size.height - len(lines), self.connection.now()
        if isinstance(agenda, Briefing):
            return lines + timeline(
                TimelineDay(agenda.date, agenda.events, agenda.free, agenda.order, now), width, height
            )
        return lines + week_grid(agenda, monday_of(self.day), now, width, height)

    def _draw_todos(self, width: int) -> list[Line]:
        return todo_lines(self._agenda, width, self.key("add_todo")) if isinstance(self._agenda, Briefing) else []

    def on_scroll_pane_moved(self) -> None:
        self._describe()

    def can(self, action: str) -> bool:
        selected = self._selected
        if action in ("move_event", "cancel_event"):
            return isinstance(selected, Event) and selected.writable
        if action == "choices":
            return self._agenda is not None and any(selected in each.events for each in self._agenda.conflicts)
        return {
            "open": selected is not None,
            "this_day": self._chosen is not None,
        }.get(action, self.can_attend(action) and self.can_change(action))

    def _go(self, day: date, weekly: bool) -> None:
        if weekly != self._weekly:
            self._briefing = self._week = None  # only the one in view is kept current
            self.screen.set_focus(self._timeline)
        self._chosen, self._weekly = None if day == self.connection.now().date() else day, weekly
        self._redraw()
        self.load(self._read)

    def do_earlier(self) -> None:
        self._go(self.day - timedelta(days=7 if self._weekly else 1), self._weekly)

    def do_later(self) -> None:
        self._go(self.day + timedelta(days=7 if self._weekly else 1), self._weekly)

    def do_this_day(self) -> None:
        self._go(self.connection.now().date(), self._weekly)

    def do_week(self) -> None:
        self._go(self.day, not self._weekly)

    def do_brief(self) -> None:
        async def brief() -> None:
            count = len((await run_in_thread(self.connection.client.brief, self.day)).proposals)
            self.reach.show_notice(f"The briefing for {format_day(self.day)} has {count} in the inbox.")

        self.reach.run_in_background(brief())

    def do_plan(self) -> None:
        from reach_tui.inbox.review_dialogs import propose_for_review

        monday = monday_of(self.day)
        when = f"{monday} to {monday + timedelta(days=6)}" if self._weekly else str(self.day)
        self.reach.open_when_ready(propose_for_review(self.reach, "plan_day", {"when": when}))

    async def do_open(self) -> None:
        from reach_tui.notes.passage import passage_dialog
        from reach_tui.today.event_dialog import EventDialog

        match self._selected:
            case Event() as event if self._weekly:
                self._go(max(day_of(event.start), monday_of(self.day)), False)
            case Event() as event:
                await self.app.push_screen(EventDialog(event))
            case Slot():
                await self.do_add_event()
            case Todo() | Commitment() as item:
                self.show_source(item)
            case ActionItem(path=path, line=number):
                self.reach.open_when_ready(passage_dialog(self.connection, path, number))
            case Meeting(path=path):
                self.reach.open_when_ready(passage_dialog(self.connection, path, 1))

    async def do_add_event(self) -> None:
        from reach_tui.today.edit_actions import add_event_form

        slot = self._selected if isinstance(self._selected, Slot) else None
        await self.app.push_screen(
            add_event_form(self.reach, self.day, slot, self._agenda.events if self._agenda else ())
        )

    async def do_move_event(self) -> None:
        from reach_tui.today.edit_actions import move_event_form

        event = self._selected
        assert isinstance(event, Event)
        await self.app.push_screen(move_event_form(self.reach, event))

    async def do_cancel_event(self) -> None:
        from reach_tui.today.edit_actions import propose_with_scope

        assert self.event
        await propose_with_scope(self.reach, self.event, "Cancel", "cancel_event", {})

    def do_choices(self) -> None:
        from reach_tui.inbox.conflicts import conflict_dialog

        assert self._agenda
        conflict = next(each for each in self._agenda.conflicts if self._selected in each.events)
        self.reach.open_when_ready(conflict_dialog(self.reach, conflict))
