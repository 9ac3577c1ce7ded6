"""The actions that drop or pin a block of a plan which waits for approval."""

from typing import Literal

from reach_daemon.errors import ReachError
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.planning import Block
from reach_daemon.wording.proposals import adjustment, can_pin
from reach_tui.inbox import decisions
from reach_tui.widgets.scroll_pane import ScrollPane
from reach_tui.widgets.view import AppAccessMixin

ADJUSTMENTS = ("drop_block", "pin_block")


class PlanActions(AppAccessMixin):
    """A mixin for what shows a proposal in `plan_pane`. Each adjustment replaces the proposal with a new one."""

    plan_pane: ScrollPane
    adjusting = False
    """True while the new proposal is being made. The old one must not be decided meanwhile."""

    @property
    def proposal(self) -> Proposal | None:
        raise NotImplementedError

    def show_adjusted(self, proposal: Proposal) -> None:
        raise NotImplementedError

    def show_refusal(self, error: ReachError) -> None:
        self.reach.show_notice(str(error), good=False)

    def can_adjust(self, action: str) -> bool:
        block = self.plan_pane.selected
        if self.adjusting or self.proposal is None or not isinstance(block, Block) or not self.plan_pane.has_focus:
            return False
        return action == "drop_block" or can_pin(self.proposal, block)

    def do_drop_block(self) -> None:
        self._adjust("drop")

    def do_pin_block(self) -> None:
        self._adjust("pin")

    def _adjust(self, how: Literal["drop", "pin"]) -> None:
        """Add the selected block to the plan's `drop` or `pin`. Pinning it a second time takes the pin away."""
        proposal, block = self.proposal, self.plan_pane.selected
        assert proposal and isinstance(block, Block)
        index = list(self.plan_pane.selectables).index(block.key)
        changes = adjustment(proposal, block.key, how)

        async def send() -> None:
            try:
                self.show_adjusted(await decisions.edit(self.reach, proposal, changes))
            except ReachError as error:
                self.show_refusal(error)
                return
            finally:
                self.adjusting = False
            keys = list(self.plan_pane.selectables)
            self.plan_pane.select(block.key if block.key in keys else next(iter(keys[index:] or keys[::-1]), None))

        self.adjusting = True
        self.reach.run_in_background(send())
