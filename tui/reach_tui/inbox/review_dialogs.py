"""Dialogs that show proposed changes in full and ask for approval."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from reach_daemon.errors import ReachError
from reach_daemon.wire.calls import Proposal
from reach_daemon.wording.proposals import affected_days
from reach_tui.base_app import BaseApp
from reach_tui.inbox import decisions
from reach_tui.inbox.plan_actions import ADJUSTMENTS, PlanActions
from reach_tui.inbox.preview import change_lines, preview_lines
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.lines import BLANK, Line, paragraph


class ReviewDialog(TextDialog, PlanActions):
    """Asks for approval of one proposal. Closing it rejects the person's `own` proposal; any other stays pending.

    Once it is applied, the proposal that it was chosen `instead_of` is rejected.
    """

    def __init__(self, proposal: Proposal, *, own: bool, instead_of: Proposal | None = None) -> None:
        super().__init__("Approve this plan?" if proposal.schedule else "Approve this change?", self._lines)
        self.plan_pane = self.pane
        self._proposal = proposal
        self._own = own
        self._instead_of = instead_of

    @property
    def proposal(self) -> Proposal:
        return self._proposal

    def on_mount(self) -> None:
        self.reach.run_in_background(self._read_days())

    def show_adjusted(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self.error_notice.show_message("")
        self.pane.redraw()

    def show_refusal(self, error: ReachError) -> None:
        self.error_notice.show_message(str(error), "✗ ")

    def can(self, action: str) -> bool:
        return self.can_adjust(action) if action in ADJUSTMENTS else not self.adjusting

    def _lines(self, width: int) -> list[Line]:
        return preview_lines(self._proposal, self.connection, self.reach.keymap, width, choices=False)

    async def _read_days(self) -> None:
        for day in affected_days(self._proposal):
            await self.connection.agenda(day)
        if self.is_attached:
            self.pane.redraw()
            self.pane.select(self.pane.cursor or next(iter(self.pane.selectables), None))

    def do_approve(self) -> None:
        async def approve(app: BaseApp) -> None:
            if await decisions.approve(app, [self._proposal.id]):
                await decisions.withdraw(app, self._instead_of)

        self.reach.run_in_background(approve(self.reach))
        self.close()

    def do_reject(self) -> None:
        self.reach.run_in_background(decisions.reject(self.reach, [self._proposal.id]))
        self.close()

    def do_leave(self) -> None:
        if self._own:
            self.reach.run_in_background(decisions.withdraw(self.reach, self._proposal))
        self.close()


class BulkReviewDialog(TextDialog):
    """Shows several proposals' changes, and asks for approval of them all at once."""

    def __init__(self, proposals: list[Proposal], approve: Callable[[], None]) -> None:
        super().__init__(f"Approve these {len(proposals)} changes?", cache(partial(_changes, proposals)))
        self._approve = approve

    def do_approve(self) -> None:
        self.close()
        self._approve()


async def propose_for_review(app: BaseApp, tool: str, arguments: dict[str, Any]) -> ReviewDialog | None:
    """Propose a change that the person asked for, and return its review dialog, or None if a rule approved it."""
    proposal = await decisions.propose(app, tool, {name: each for name, each in arguments.items() if each is not None})
    return ReviewDialog(proposal, own=True) if proposal else None


def _changes(proposals: list[Proposal], width: int) -> list[Line]:
    blocks = ([BLANK, *paragraph(width, (each.summary, "bold")), *change_lines(each, width)] for each in proposals)
    return [row for block in blocks for row in block][1:]
