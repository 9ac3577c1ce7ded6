"""The actions on a selected proposal, shared by the Inbox and Chat."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from reach_daemon.wire.calls import Proposal
from reach_daemon.wording.proposals import RESPONSE_PROMPT, open_decisions
from reach_tui.inbox import conflicts, decisions
from reach_tui.inbox.preview import conflict_resolved_by
from reach_tui.widgets.form import FormDialog, FormField, fields_from_schema
from reach_tui.widgets.view import View

ACTIONS = ("approve", "reject", "done", "not_done", "choices", "edit", "respond", "fresh_plan", "undo")


class ProposalView(View):
    """The base of the views in which the person can approve, reject, edit or undo the selected proposal."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.busy: set[str] = set()
        """The ids of the proposals whose decision is being sent. They accept no second decision meanwhile."""

    @property
    def proposal(self) -> Proposal | None:
        """The selected proposal, in the state in which it is shown."""
        raise NotImplementedError

    def go_to(self, proposal_id: str) -> None:
        """Move the cursor to a proposal."""
        raise NotImplementedError

    def before_decision(self, proposal: Proposal) -> None:
        """Called as the person asks for a decision on the selected proposal."""

    def after_decision(self, proposal: Proposal) -> None:
        """Called once a decision on the selected proposal has gone through."""

    def can(self, action: str) -> bool:
        proposal = self.proposal
        if action not in ACTIONS:
            return True
        if proposal is None or proposal.id in self.busy:
            return False
        allowed = open_decisions(proposal)
        return {
            "choices": "edit" in allowed
            and bool(proposal.alternatives or conflict_resolved_by(proposal, self.connection)),
            "edit": "edit" in allowed and proposal.tool in self.connection.tools,
            "fresh_plan": proposal.replaced_by is not None,
        }.get(action, action in allowed)

    def do_approve(self) -> None:
        self._decide(decisions.approve(self.reach, [self._chosen.id]))

    def do_reject(self) -> None:
        self._decide(decisions.reject(self.reach, [self._chosen.id]))

    def do_done(self) -> None:
        self._decide(
            decisions.decide(self.reach, [self._chosen.id], partial(self.connection.client.settle, done=True), None)
        )

    def do_not_done(self) -> None:
        settle = partial(self.connection.client.settle, done=False)
        self._decide(decisions.decide(self.reach, [self._chosen.id], settle, None))

    def do_undo(self) -> None:
        self.reach.run_in_background(decisions.undo(self.reach, [self._chosen.id]))

    def do_fresh_plan(self) -> None:
        assert self._chosen.replaced_by
        self.go_to(self._chosen.replaced_by)

    async def do_choices(self) -> None:
        if conflict := conflict_resolved_by(self._chosen, self.connection):
            self.reach.open_when_ready(conflicts.conflict_dialog(self.reach, conflict, self._chosen))
        else:
            await self.app.push_screen(conflicts.alternatives_dialog(self.reach, self._chosen))

    async def do_edit(self) -> None:
        proposal = self._chosen

        async def submit(changes: dict[str, Any]) -> None:
            if changes:
                self.go_to((await decisions.edit(self.reach, proposal, changes)).id)

        fields = fields_from_schema(self.connection.tools[proposal.tool].parameters, proposal.arguments)
        await self.app.push_screen(FormDialog(f"Edit: {proposal.summary}", fields, submit))

    async def do_respond(self) -> None:
        proposal = self._chosen

        async def submit(typed: dict[str, Any]) -> None:
            await decisions.respond(self.reach, proposal, typed["answer"])
            self.after_decision(proposal)

        self.before_decision(proposal)
        await self.app.push_screen(
            FormDialog(f"Respond: {proposal.summary}", [FormField("answer", about=RESPONSE_PROMPT)], submit)
        )

    @property
    def _chosen(self) -> Proposal:
        assert self.proposal
        return self.proposal

    def _decide(self, decision: Awaitable[bool]) -> None:
        proposal = self._chosen

        async def send() -> None:
            try:
                if await decision:
                    self.after_decision(proposal)
            finally:
                self.busy.discard(proposal.id)

        self.before_decision(proposal)
        self.busy.add(proposal.id)
        self.reach.run_in_background(send())
