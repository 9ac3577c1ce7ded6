"""Writes an approved proposal's patches through a journal, so that a change is made once, and wholly or not at all."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from reach_connectors.errors import ConnectorError, Declined, InProgress, Raced, Stale, Uncertain, Unreachable
from reach_connectors.patches import Patch, Writable
from reach_daemon.errors import ReachError
from reach_daemon.gateway.error_mapping import as_reach_error, as_sentence
from reach_daemon.gateway.proposals.composite_plans import account
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.proposals.planner import ProposalPlanner
from reach_daemon.gateway.proposals.writers import Completing
from reach_daemon.gateway.tools.definition import WriteTool
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.store.proposals import Journal, ProposalRecord
from reach_daemon.wire.calls import ProposalStatus

ATTEMPTS = 4
MOST_REFUSALS = 5
"""How often a change that has waited for a server may be declined by it before it fails."""
NOT_MADE = "An approved change was not made"
NO_CHANGE = "Nothing was changed."
RESTORED = "It came back from a backup."


class JournalWriter:
    def __init__(
        self, ledger: Ledger, registry: ToolRegistry, planner: ProposalPlanner, writable: Callable[[str], Writable]
    ) -> None:
        self._ledger = ledger
        self._registry = registry
        self._planner = planner
        self._writable = writable
        self._turn = asyncio.Lock()  # one at a time, so that each write is checked against those before it

    async def apply_journal(self, record: ProposalRecord, *, unattended: bool = False) -> ProposalRecord:
        """Write a proposal's remaining patches as far as is possible now, and commit its new status.

        It continues from wherever an earlier attempt stopped. If `unattended`, nobody waits for the answer, so a
        failure is sent as a notification.
        """
        async with self._turn:
            started = time.perf_counter()
            what = "undo" if record.written else "write"
            ended = await (self._look_back(record) if _journal(record).restored else self._run(record))
            successor = None
            if ended.status == "stale":
                ended, successor = await self._offer_fresh_plan(ended)
            if (ended.status, ended.note) == (record.status, record.note) and ended.journal:
                return await self._ledger.checkpoint(ended)  # one more try with the same end is no news
            seconds = time.perf_counter() - started
            alert = _alert(record, ended) if unattended else ""
            if alert == NOT_MADE and successor is None:
                ended = ended.changed(unnoticed=True)
            return await self._ledger.commit(ended, "reach", what, successor=successor, seconds=seconds, alert=alert)

    async def _look_back(self, record: ProposalRecord) -> ProposalRecord:
        """Ask the sources whether a proposal from a backup was written after the backup was made."""
        patches = _journal(record).left
        try:
            outcomes = {await self._writable(patch.source).outcome(patch) for patch in patches}
        except ConnectorError:
            outcomes = {"unknown"}
        if outcomes == {"written"}:
            return mark_finished(_with(record, done=patches)).changed(note=f"{RESTORED} This had been done since.")
        if outcomes == {"not_written"}:
            return reopen_restored(record)
        note = f"{RESTORED} Reach cannot tell whether it was written since. {_how_to_settle(record)}"
        return record.changed(status="unknown", note=note)

    async def _run(self, record: ProposalRecord) -> ProposalRecord:
        while (journal := _journal(record)).left:
            step = _Step(record, self._ledger, self._writable)
            try:
                await step.take(self._check)
            except Exception as error:
                record = _after_failure(step.record, error)
                if record.journal is None or not record.journal.setback or journal.setback:
                    return record
            else:
                record = step.record
        return mark_finished(record)

    async def _check(self, record: ProposalRecord) -> None:
        """Before the first write, check that the later patches still apply and that the tool still accepts the plan."""
        journal = _journal(record)
        if journal.done or journal.setback:
            return
        for patch in journal.left[1:]:
            await self._writable(patch.source).rebase(patch)
        for name, plan in [(record.tool, record.plan), *((step.tool, step.plan) for step in record.plan.steps)]:
            tool = self._registry.get(name)
            if journal.goal == "applied" and isinstance(tool, WriteTool) and tool.recheck:
                await tool.recheck(plan)

    async def _offer_fresh_plan(self, record: ProposalRecord) -> tuple[ProposalRecord, ProposalRecord | None]:
        try:
            fresh = await self._planner.redraft(record, {})
        except Exception as error:
            return record.changed(note=f"{record.note} There is no fresh plan: {as_reach_error(error)}"), None
        return record.changed(note=f"{record.note} A fresh plan waits as {fresh.id}.", replaced_by=fresh.id), fresh


class _Step:
    """Writes the next patch of a journal. `record.journal.sent` is set only while that write's outcome is unknown."""

    def __init__(self, record: ProposalRecord, ledger: Ledger, writable: Callable[[str], Writable]) -> None:
        self.record = record
        self._ledger = ledger
        self._writable = writable

    async def take(self, check: Callable[[ProposalRecord], Awaitable[None]]) -> None:
        source = self._writable(_journal(self.record).left[0].source)
        if await self._landed(source):
            return
        for _ in range(ATTEMPTS):
            if await self._try(source, check) or await self._landed(source):
                return
        doubt = _journal(self.record).doubt
        raise Unreachable(f"{self.record.plan.target} did not take the change in {ATTEMPTS} tries. {doubt}")

    async def _try(self, source: Writable, check: Callable[[ProposalRecord], Awaitable[None]]) -> bool:
        journal = _journal(self.record)
        try:
            patch = await source.rebase(journal.left[0])
            await check(self.record)
        except Stale:
            if journal.unanswered is None or await source.outcome(journal.unanswered) != "written":
                raise
            patch = journal.unanswered
        else:
            if not (written := await self._send(source, patch)):
                return False
            patch = written
        self._advance(patch)
        return True

    async def _landed(self, source: Writable) -> bool:
        """Ask the source about a patch that was sent without an answer, and return whether it was written."""
        sent = _journal(self.record).sent
        if sent is None:
            return False
        if isinstance(source, Completing) and (completed := await self._completion(source, sent)):
            self._advance(completed)
            return True
        outcome = await source.outcome(sent)
        if outcome == "unknown":
            doubt = _journal(self.record).doubt
            raise Uncertain(doubt or f"What {self.record.plan.target} holds now does not show it")
        if outcome == "written":
            self._advance(sent)
        else:
            self._note(sent=None, unanswered=sent)
        return outcome == "written"

    async def _completion(self, source: Completing, sent: Patch) -> Patch | None:
        try:
            return await source.completion(sent)
        except ConnectorError as error:
            if not isinstance(error, Uncertain):
                self._note(sent=None)
            raise

    async def _send(self, source: Writable, patch: Patch) -> Patch | None:
        self.record = await self._ledger.checkpoint(_with(self.record, sent=patch))
        try:
            return await source.write(patch) or patch
        except Uncertain as error:
            self._note(doubt=as_sentence(error))
            return None
        except ConnectorError as error:
            self._note(sent=None)
            if isinstance(error, Raced):
                return None
            raise

    def _advance(self, patch: Patch) -> None:
        journal = _journal(self.record)
        self._note(left=journal.left[1:], done=[*journal.done, patch], sent=None, unanswered=None, doubt="")

    def _note(self, **fields: object) -> None:
        self.record = _with(self.record, **fields)


def inverse_patches(patches: list[Patch]) -> list[Patch]:
    """Return the patches that undo these, in the order in which to write them."""
    return [patch.inverse() for patch in reversed(patches)]


def reopen_restored(record: ProposalRecord) -> ProposalRecord:
    """Reset a proposal from a backup whose write or undo turns out not to have happened.

    An approved one becomes pending again, since its approval may have been withdrawn after the backup.
    """
    if record.written:
        return record.changed(status="applied", journal=None, note=f"{RESTORED} Its undo was not written.")
    note = f"{RESTORED} Approve it if you still want it."
    return record.changed(status="pending", journal=None, decided=None, decided_by=None, note=note)


def mark_finished(record: ProposalRecord) -> ProposalRecord:
    """Return a proposal's record with its final status, once every patch of its journal is written."""
    journal = _journal(record)
    ended = record.changed(status=journal.goal, journal=None)
    if journal.setback:
        return ended.changed(note=f"{journal.setback} {(journal.done and account(record.plan, journal)) or NO_CHANGE}")
    if journal.goal == "undone":
        return ended.changed(note=record.plan.beyond_undo)
    return ended.changed(written=journal.done, note="")


def _after_failure(record: ProposalRecord, error: Exception) -> ProposalRecord:
    journal = _journal(record)
    why = as_sentence(error if isinstance(error, ConnectorError | ReachError) else as_reach_error(error))
    undoing, later = bool(record.written), isinstance(error, Unreachable)
    settle = f"{account(record.plan, journal)} {_how_to_settle(record)}".strip()
    if isinstance(error, Declined) and journal.waited and journal.refusals < MOST_REFUSALS:
        record, later = _with(record, refusals=journal.refusals + 1), True
    if isinstance(error, InProgress):
        return record.changed(status="applied" if undoing else "approved", note=why)
    if journal.sent:
        what = "the undo" if undoing else "it"
        return record.changed(status="unknown", note=f"Reach cannot tell whether {what} was written. {why} {settle}")
    if later and (journal.done or journal.setback or not undoing):
        note = f"{why} It waits, and is checked again before it is written."
        return _with(record, waited=True).changed(status="applied" if undoing else "approved", note=note)
    if journal.setback:
        note = f"Only a part was written, and cannot be taken back. {settle}"
        return record.changed(status="unknown", note=f"{journal.setback} {note}" if record.plan.steps else note)
    status: ProposalStatus = "applied" if undoing else "stale" if isinstance(error, Stale) else "failed"
    setback = f"It cannot be undone{' yet' if later else ''}. {why}" if undoing else why
    return record.changed(journal=Journal(goal=status, left=inverse_patches(journal.done), setback=setback))


def _how_to_settle(record: ProposalRecord) -> str:
    return f"Look at {record.plan.target}, then run `reach inbox settle {record.id} --done` or `--not-done`."


def _alert(began: ProposalRecord, ended: ProposalRecord) -> str:
    """Return the title of the notification for a write that ended badly, or "" if it did not."""
    if ended.status in ("failed", "stale"):
        return NOT_MADE
    if ended.status == "unknown" and began.status != "unknown":
        return "A change needs a look"
    if began.written and ended.status == "applied" and ended.journal is None:
        return "An undo was not made"
    return ""


def _journal(record: ProposalRecord) -> Journal:
    assert record.journal
    return record.journal


def _with(record: ProposalRecord, **fields: object) -> ProposalRecord:
    return record.changed(journal=_journal(record).model_copy(update=fields))
