"""The person's decisions on proposals. Nothing else leads from a plan to a write."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from reach_connectors.patches import Patch
from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotAllowed
from reach_daemon.gateway.proposals.journal_writer import (
    NOT_MADE,
    JournalWriter,
    inverse_patches,
    mark_finished,
    reopen_restored,
)
from reach_daemon.gateway.proposals.ledger import Ledger, Listener
from reach_daemon.gateway.proposals.planner import ProposalPlanner
from reach_daemon.gateway.tools.definition import OWNER
from reach_daemon.gateway.tools.refused_arguments import refused_entry
from reach_daemon.store.proposals import Journal, ProposalRecord
from reach_daemon.wire.calls import Proposal, ProposalStatus

log = logging.getLogger(__name__)

RETRY_SECONDS = 30


class Inbox:
    """Lists proposals and takes decisions on them. Each decision is audited under `by`: a principal or a rule.

    A decision that a proposal's status does not allow raises `NotAllowed`, with the proposal as its data.
    """

    def __init__(self, ledger: Ledger, planner: ProposalPlanner, writer: JournalWriter, clock: Clock) -> None:
        self._ledger = ledger
        self._proposals = ledger.proposals
        self._planner = planner
        self._writer = writer
        self._clock = clock
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def listen(self, listener: Listener) -> None:
        """Call a listener with each new proposal and each change of status, once it is committed."""
        self._ledger.listeners.append(listener)

    async def get(self, proposal_id: str) -> Proposal:
        return (await self._proposals.get(proposal_id)).to_proposal()

    async def listed(self, *, everything: bool = False, limit: int | None = None) -> list[Proposal]:
        """Return the proposals that are in the inbox, or with `everything` the closed ones too."""
        await self.expire()
        return [record.to_proposal() for record in await self._proposals.listed(everything=everything, limit=limit)]

    async def of_run(self, run_id: str) -> list[Proposal]:
        """Return the proposals that one run of chat or of a job has made."""
        return [record.to_proposal() for record in await self._proposals.of_run(run_id)]

    async def approve(self, proposal_id: str, by: str = OWNER, *, unattended: bool = False) -> Proposal:
        """Approve a proposal and write its patches. Approving one that is already applied changes nothing.

        If `unattended`, the person will not see the answer, so a failure notifies and stays in the inbox.
        """
        async with self._held(proposal_id) as record:
            await self._check_decider(record, "approve", by)
            if record.journal and record.journal.restored:
                record = await self._writer.apply_journal(record)
            if record.status == "pending" and record.level != "manual":
                journal = Journal(goal="applied", left=record.plan.patches)
                record = await self._decide(record.changed(journal=journal), "approve", "approved", by)
            if record.status == "approved":
                return (await self._writer.apply_journal(record, unattended=unattended)).to_proposal()
            return record.to_proposal() if record.status == "applied" else await self._refuse(record, "approve", by)

    async def reject(self, proposal_id: str, by: str = OWNER) -> Proposal:
        """Close a proposal without writing it. For an approved change that was not made, this dismisses it."""
        async with self._held(proposal_id) as record:
            if record.status == "rejected":
                return record.to_proposal()
            if record.unnoticed:
                return (await self._decide(record.changed(unnoticed=False), "reject", "rejected", by)).to_proposal()
            return await self._turn_down(record, "reject", by)

    async def respond(self, proposal_id: str, text: str, by: str = OWNER) -> Proposal:
        """Reject a proposal with a message that tells the proposer what should be different."""
        if not text.strip():
            raise InvalidArguments("Say what should be different.")
        async with self._held(proposal_id) as record:
            return await self._turn_down(record, "respond", by, response=text.strip())

    async def withdraw(self, proposal_id: str) -> Proposal:
        """Close a pending proposal on behalf of its proposer. One that is already decided stays as it is."""
        async with self._held(proposal_id) as record:
            if record.status == "pending":
                withdrawn = record.changed(status="superseded", note="A later request took its place.")
                record = await self._ledger.commit(withdrawn, record.caller, "withdraw")
            return record.to_proposal()

    async def edit(self, proposal_id: str, arguments: dict[str, Any], by: str = OWNER) -> Proposal:
        """Replace a proposal with one planned from changed arguments, and return the new, pending one."""
        async with self._held(proposal_id) as record:
            await self._check_decider(record, "edit", by)
            if not _unwritten(record):
                await self._refuse(record, "edit", by)
            try:
                edited = await self._planner.redraft(record, arguments)
            except NotAllowed as error:
                await self._refuse(record, "edit", by, str(error), refused_entry(error))
            replaced = record.changed(replaced_by=edited.id, journal=None, note=f"It was edited into {edited.id}.")
            await self._decide(replaced, "edit", "superseded", by, successor=edited)
            return edited.to_proposal()

    async def settle(self, proposal_id: str, *, done: bool, by: str = OWNER) -> Proposal:
        """Record whether a manual task, or a write whose outcome is unknown, was done.

        It writes to no source, except that a composite goes on with its later steps, or undoes its earlier ones.
        """
        async with self._held(proposal_id) as record:
            await self._check_decider(record, "settle", by)
            if record.level == "manual" and record.status == "pending":
                return (await self._decide(record, "settle", "applied" if done else "rejected", by)).to_proposal()
            if record.status != "unknown" or record.journal is None:
                await self._refuse(record, "settle", by)
            settled = _settled(record, record.journal, done)
            settled = await self._decide(settled, "settle", settled.status, by)
            return (await self._writer.apply_journal(settled) if settled.journal else settled).to_proposal()

    async def undo(self, proposal_id: str, by: str = OWNER) -> Proposal:
        """Take back an applied proposal by writing the inverse of its patches."""
        async with self._held(proposal_id) as record:
            await self._check_decider(record, "undo", by)
            if record.status == "undone":
                return record.to_proposal()
            if record.status != "applied" or not record.written:
                await self._refuse(record, "undo", by)
            if record.journal is None:
                journal = Journal(goal="undone", left=inverse_patches(record.written))
                record = await self._ledger.commit(record.changed(journal=journal, note=""), by, "ask_undo")
            return (await self._writer.apply_journal(record)).to_proposal()

    async def expire(self) -> None:
        """Close the proposals whose time has passed, and reopen those that a wrong clock closed."""
        overdue = await self._proposals.overdue(self._clock.now().timestamp())
        for record in [*overdue, *await self._proposals.expired_early(self._clock.future())]:
            async with self._held(record.id):
                pass

    async def resume(self) -> None:
        """Continue the writes that a crash interrupted, or that wait for a server."""
        for waiting in await self._proposals.being_written():
            await self.resume_one(waiting.id)

    async def resume_one(self, proposal_id: str) -> None:
        """Continue one proposal's write, if it is not finished."""
        async with self._held(proposal_id) as record:
            if record.journal:
                await self._writer.apply_journal(record, unattended=True)

    async def run(self) -> None:
        """Expire old proposals and retry waiting writes at intervals, until cancelled."""
        while True:
            started = time.monotonic()
            try:
                await self.expire()
                await self.resume()
            except Exception:
                log.exception("Waiting proposals could not be looked after")
            await asyncio.sleep(max(RETRY_SECONDS, time.monotonic() - started))

    @asynccontextmanager
    async def _held(self, proposal_id: str) -> AsyncIterator[ProposalRecord]:
        """Lock a proposal against other decisions and yield its current record, expired or reopened as needed."""
        whole_id = (await self._proposals.get(proposal_id)).id
        async with self._locks.setdefault(whole_id, asyncio.Lock()):
            record = await self._proposals.get(whole_id)
            if _unwritten(record) and record.plan.expires and record.plan.expires <= self._clock.now():
                expired = record.changed(status="expired", journal=None, note="Its time passed before it was written.")
                alert = NOT_MADE if record.status == "approved" else ""
                record = await self._ledger.commit(
                    expired.changed(unnoticed=bool(alert)), "reach", "expire", alert=alert
                )
            elif (
                record.status == "expired" and (ends := record.plan.expires) and ends.timestamp() > self._clock.future()
            ):
                note = "It expired while the clock was wrong, and waits for your decision again."
                waiting = record.changed(status="pending", decided=None, decided_by=None, unnoticed=False, note=note)
                record = await self._ledger.commit(waiting, "reach", "reopen")
            yield record

    async def _check_decider(self, record: ProposalRecord, decision: str, by: str) -> None:
        """Refuse anyone but the owner a decision that could carry out or take back a `socket_only` plan."""
        if record.plan.socket_only and by != OWNER:
            why = "it changes how Reach is set up, so it is decided on Reach's own machine, with `reach inbox`."
            await self._refuse(record, decision, by, why)

    async def _turn_down(self, record: ProposalRecord, decision: str, by: str, response: str | None = None) -> Proposal:
        if not _unwritten(record):
            await self._refuse(record, decision, by)
        record = record.changed(journal=None, note="", response=response)
        return (await self._decide(record, decision, "rejected", by)).to_proposal()

    async def _decide(
        self,
        record: ProposalRecord,
        decision: str,
        status: ProposalStatus,
        by: str,
        successor: ProposalRecord | None = None,
    ) -> ProposalRecord:
        decided = record.changed(status=status, decided=self._clock.now().replace(microsecond=0), decided_by=by)
        return await self._ledger.commit(decided, by, decision, successor=successor)

    async def _refuse(
        self, record: ProposalRecord, decision: str, by: str, why: str = "", refused: str | None = None
    ) -> NoReturn:
        why = why or _obstacle(record, decision)
        error = NotAllowed(f"Cannot {decision} {record.id}: {why}".strip(), record.to_proposal().as_json())
        await self._ledger.record_refusal(record, by, decision, error, refused)
        raise error


def _obstacle(record: ProposalRecord, decision: str) -> str:
    """Say why a proposal's status does not allow a decision."""
    if record.level == "manual" and record.status == "pending":
        return f"it is for you to do by hand. Then run `reach inbox settle {record.id} --done`."
    if record.status == "applied" and decision == "undo":
        return "Reach did not make this change."
    advice = f"`reach undo {record.id}` takes it back." if record.status == "applied" else record.note
    dismissal = f" `reach inbox reject {record.id}` takes it off the list." if record.unnoticed else ""
    return f"its status is {record.status}. {advice}{dismissal}"


def _unwritten(record: ProposalRecord) -> bool:
    """Whether a proposal is still open, and certainly has not changed any source."""
    journal = record.journal
    begun = journal is not None and bool(journal.done or journal.sent or journal.setback)
    return record.status in ("pending", "approved") and not begun


def _settled(record: ProposalRecord, journal: Journal, done: bool) -> ProposalRecord:
    if journal.restored and not done:
        return reopen_restored(record)
    if len(record.plan.steps) > 1 and journal.sent and not journal.restored:
        return _step_settled(record, journal, journal.sent, done)
    if not done:
        status = "applied" if record.written else "failed"
        return record.changed(status=status, journal=None, note="You settled that it was not written.")
    if journal.setback:
        return record.changed(status="undone" if record.written else "applied", journal=None, note="")
    steps = [*journal.done, *([journal.sent, *journal.left[1:]] if journal.sent else journal.left)]
    return mark_finished(record.changed(journal=journal.model_copy(update={"done": steps})))


def _step_settled(record: ProposalRecord, journal: Journal, sent: Patch, done: bool) -> ProposalRecord:
    """Settle the one step of a composite that got no answer, and leave the rest in the journal."""
    journal = journal.model_copy(update={"sent": None, "unanswered": None, "doubt": ""})
    if done:
        journal = journal.model_copy(update={"left": journal.left[1:], "done": [*journal.done, sent]})
    elif not journal.setback:
        setback = "You settled that a step was not written."
        journal = Journal(
            goal="applied" if record.written else "failed", left=inverse_patches(journal.done), setback=setback
        )
    return record.changed(status="applied" if record.written else "approved", journal=journal, note="")
