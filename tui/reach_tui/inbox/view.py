"""The Inbox: the list of proposals beside the selected one."""

from collections.abc import Awaitable
from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from reach_daemon.wire.calls import Proposal
from reach_daemon.wording.proposals import EMPTY_HISTORY, EMPTY_INBOX, affected_days, who
from reach_daemon.wording.text import format_age
from reach_tui.inbox import decisions
from reach_tui.inbox.decision_actions import ACTIONS, ProposalView
from reach_tui.inbox.plan_actions import ADJUSTMENTS, PlanActions
from reach_tui.inbox.preview import preview_lines, status_label
from reach_tui.inbox.review_dialogs import BulkReviewDialog
from reach_tui.themes import KEY, MUTED, WARNING
from reach_tui.widgets.lines import Cell, Line, Selectable, empty_state, styled_text
from reach_tui.widgets.scroll_pane import ScrollPane


class InboxView(ProposalView, PlanActions):
    """The list of open or decided proposals, with a preview of the selected one.

    Only the person moves the cursor. A new proposal joins the end of the list unselected, and one that is decided
    elsewhere stays while it is selected, so a key never lands on a proposal that it was not meant for.
    """

    DEFAULT_CSS = """
    #proposal { width: 1.5fr; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._history = False
        self._marked: set[str] = set()
        self._shown: Proposal | None = None
        self._listed_before = False
        self._following: list[str] = []
        self._list = ScrollPane(self._draw_list, id="proposals", steady=True)
        self._detail = self.plan_pane = ScrollPane(self._draw_detail, id="proposal")

    def compose(self) -> ComposeResult:
        yield from (self._list, self._detail)

    @property
    def proposal(self) -> Proposal | None:
        return self._shown if self._shown and self._shown.id == self._list.cursor else None

    def activate(self) -> None:
        super().activate()
        if self.proposal is None or not (self.proposal.in_inbox or self._history):
            self._start_over()

    def handle_updates(self, kinds: set[str]) -> None:
        if self._history and "reset" in kinds:
            self.load(self.connection.read_history)
        if not self._listed_before:
            self._start_over()
        elif kinds & {"proposal", "reset"}:
            self._redraw()
        elif kinds & {"days", "status"}:
            self._repaint()

    def go_to(self, proposal_id: str | None) -> None:
        self._list.cursor = proposal_id
        self._redraw()
        self._list.select(proposal_id)

    def show_adjusted(self, proposal: Proposal) -> None:
        if self._list.cursor == proposal.replaces:
            self.go_to(proposal.id)

    def on_descendant_focus(self) -> None:
        if self._detail.has_focus and self._detail.selected is None:
            self._detail.select(next(iter(self._detail.selectables), None))

    def after_decision(self, proposal: Proposal) -> None:
        """Select the next open proposal among those that were listed when the key was pressed."""
        if self._list.cursor == proposal.id and not self._history:
            following = (self.connection.proposals.get(each) for each in self._following)
            self.go_to(next((each.id for each in following if each and each.in_inbox), proposal.id))

    def before_decision(self, proposal: Proposal) -> None:
        ids = list(self._list.selectables)
        index = ids.index(proposal.id)
        self._following = ids[index + 1 :] + ids[:index][::-1]

    def _start_over(self) -> None:
        self._listed_before = self.connection.loaded
        self._list.cursor = None
        self.go_to(next((each.id for each in self._listed()), None))

    def _listed(self) -> list[Proposal]:
        cursor, proposals = self._list.cursor, self.connection.proposals.values()
        listed = [each for each in proposals if each.in_inbox != self._history or each.id == cursor]
        return listed[::-1] if self._history else listed

    def _redraw(self) -> None:
        self._marked = {each for each in self._marked if self._markable(self.connection.proposals.get(each))}
        self._list.redraw()
        count = sum(each.in_inbox != self._history for each in self.connection.proposals.values())
        self._list.border_title = f"{'Decided' if self._history else 'Waiting'} · {count}"
        self._repaint()

    def _repaint(self) -> None:
        self._list.border_subtitle = f"{len(self._marked)} marked" if self._marked else ""
        self._list.repaint()
        self._show_selected()

    def _show_selected(self) -> None:
        selected = self._list.selected
        before, self._shown = self._shown, selected if isinstance(selected, Proposal) else None
        self._detail.redraw(top=None if before and before.id == self._list.cursor else 0)
        if self._shown and not all(map(self.connection.cached_agenda, affected_days(self._shown))):
            self.load(self._read_days)

    async def _read_days(self) -> None:
        for day in affected_days(self._shown) if self._shown else ():
            await self.connection.agenda(day)
        self._detail.redraw()

    def _draw_list(self, width: int) -> list[Line]:
        lines = []
        for proposal in self._listed():
            selectable = Selectable(proposal.id, proposal)
            lines += [
                [Cell(partial(self._title, proposal), selectable)],
                [Cell(partial(self._byline, proposal), selectable)],
            ]
        return lines

    def _title(self, proposal: Proposal) -> Content:
        sign, _, style = status_label(proposal)
        return styled_text(("● ", KEY) if proposal.id in self._marked else (f"{sign} ", style), proposal.summary)

    def _byline(self, proposal: Proposal) -> Content:
        _, word, style = status_label(proposal)
        state = ("! " if proposal.warnings else "", WARNING) if word == "waiting" else (f"{word} · ", style)
        age = f" · {format_age(proposal.created, self.connection.now())}" if proposal.created else ""
        return styled_text("  ", state, (who(proposal.caller) + age, MUTED))

    def _draw_detail(self, width: int) -> list[Line]:
        if self._shown:
            return preview_lines(self._shown, self.connection, self.reach.keymap, width)
        if self._list.selectables:
            return empty_state(width, "Nothing is selected.", f"Press {self.key('down')} to look at a proposal.")
        if self._history:
            return empty_state(width, EMPTY_HISTORY, f"Press {self.key('history')} for what is waiting.")
        return empty_state(
            width,
            *EMPTY_INBOX,
            f"Press {self.key('today')} then {self.key('brief')} to run the briefing, or {self.key('chat')} to chat.",
        )

    def on_scroll_pane_moved(self) -> None:
        if self.proposal is None:
            self._show_selected()

    @staticmethod
    def _markable(proposal: Proposal | None) -> bool:
        return proposal is not None and proposal.status in ("pending", "approved") and proposal.level != "manual"

    def can(self, action: str) -> bool:
        if action in ADJUSTMENTS:
            return self.can_adjust(action)
        if self.adjusting and action in ACTIONS:
            return False
        if self._marked and action in ACTIONS:
            return action in ("approve", "reject")
        return {
            "mark": self._markable(self.proposal),
            "mark_all": not self._history,
            "leave": bool(self._marked),
        }.get(action, super().can(action))

    def do_history(self) -> None:
        async def read() -> None:
            await self.connection.read_history()
            if self._list.cursor is None:
                self._start_over()

        self._history, self._marked = not self._history, set()
        self._start_over()
        if self._history:
            self.reach.run_in_background(read())

    def do_mark(self) -> None:
        self._marked ^= {self._list.cursor or ""}
        self._list.step(1)
        self._repaint()

    def do_mark_all(self) -> None:
        self._marked = set() if self._marked else set(self._list.selectables)
        self._redraw()

    def do_leave(self) -> None:
        self._marked = set()
        self._redraw()

    def do_approve(self) -> None:
        if not self._marked:
            return super().do_approve()
        marked = [each for each in self._listed() if each.id in self._marked]
        ids = [each.id for each in marked]
        self.app.push_screen(BulkReviewDialog(marked, lambda: self._decide_marked(decisions.approve(self.reach, ids))))
        return None

    def do_reject(self) -> None:
        if self._marked:
            self._decide_marked(decisions.reject(self.reach, sorted(self._marked)))
        else:
            super().do_reject()

    def _decide_marked(self, decision: Awaitable[bool]) -> None:
        self._marked = set()
        self.go_to(None)
        self.reach.run_in_background(decision)
