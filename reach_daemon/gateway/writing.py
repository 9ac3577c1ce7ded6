"""Carries out a proposal's journal step by step, so that a change is made once, and wholly or not at all."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from reach_connectors.errors import ConnectorError, Raced, Stale, Uncertain, Unreachable
from reach_connectors.patches import Patch, Writable
from reach_daemon.errors import ReachError
from reach_daemon.gateway.failures import as_reach_error, sentence
from reach_daemon.gateway.ledger import Ledger
from reach_daemon.gateway.planning import Planner
from reach_daemon.gateway.registry import Registry
from reach_daemon.gateway.tool import WriteTool
from reach_daemon.store.proposals import Journal, Record
from reach_daemon.wire.calls import ProposalStatus

ATTEMPTS = 4


class Writer:
    def __init__(
        self, ledger: Ledger, registry: Registry, planner: Planner, writable: Callable[[str], Writable]
    ) -> None:
        self._ledger = ledger
        self._registry = registry
        self._planner = planner
        self._writable = writable
        self._turn = asyncio.Lock()  # one at a time, so that each write is checked against those before it

    async def carry_out(self, record: Record) -> Record:
        """Take a proposal with a journal as far as it can go now, from wherever it stopped."""
        async with self._turn:
            started = time.perf_counter()
            what = "undo" if record.written else "write"
            ended = await self._run(record)
            successor = None
            if ended.status == "stale":
                ended, successor = await self._offer_fresh_plan(ended)
            if (ended.status, ended.note) == (record.status, record.note) and ended.journal:
                return await self._ledger.checkpoint(ended)  # one more try with the same end is no news
            seconds = time.perf_counter() - started
            return await self._ledger.commit(ended, "reach", what, successor=successor, seconds=seconds)

    async def _run(self, record: Record) -> Record:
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
        return finished(record)

    async def _check(self, record: Record) -> None:
        """Before the first step: nothing may be begun that cannot be ended."""
        journal = _journal(record)
        if journal.done or journal.setback:
            return
        for patch in journal.left[1:]:
            await self._writable(patch.source).rebase(patch)
        tool = self._registry.get(record.tool)
        if journal.goal == "applied" and isinstance(tool, WriteTool) and tool.recheck:
            await tool.recheck(record.plan)

    async def _offer_fresh_plan(self, record: Record) -> tuple[Record, Record | None]:
        try:
            fresh = await self._planner.redraft(record, {})
        except Exception as error:
            return record.changed(note=f"{record.note} There is no fresh plan: {as_reach_error(error)}"), None
        return record.changed(note=f"{record.note} A fresh plan waits as {fresh.id}.", replaced_by=fresh.id), fresh


class _Step:
    """The next patch of a journal. Whatever happens, `record.journal.sent` is set only while a write is in doubt."""

    def __init__(self, record: Record, ledger: Ledger, writable: Callable[[str], Writable]) -> None:
        self.record = record
        self._ledger = ledger
        self._writable = writable

    async def take(self, check: Callable[[Record], Awaitable[None]]) -> None:
        source = self._writable(_journal(self.record).left[0].source)
        if await self._landed(source):
            return
        for _ in range(ATTEMPTS):
            if await self._try(source, check) or await self._landed(source):
                return
        raise Unreachable(f"{self.record.plan.target} did not take the change in {ATTEMPTS} tries")

    async def _try(self, source: Writable, check: Callable[[Record], Awaitable[None]]) -> bool:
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
        """Clear up a write that is in doubt, if there is one."""
        sent = _journal(self.record).sent
        if sent is None:
            return False
        outcome = await source.outcome(sent)
        if outcome == "unknown":
            doubt = _journal(self.record).doubt
            raise Uncertain(doubt or f"What {self.record.plan.target} holds now does not show it")
        if outcome == "written":
            self._advance(sent)
        else:
            self._note(sent=None, unanswered=sent)
        return outcome == "written"

    async def _send(self, source: Writable, patch: Patch) -> Patch | None:
        self.record = await self._ledger.checkpoint(_with(self.record, sent=patch))
        try:
            return await source.write(patch) or patch
        except Uncertain as error:
            self._note(doubt=sentence(error))
            return None
        except ConnectorError as error:
            self._note(sent=None)
            if isinstance(error, Raced):
                return None
            raise

    def _advance(self, patch: Patch) -> None:
        journal = _journal(self.record)
        self._note(left=journal.left[1:], done=[*journal.done, patch], sent=None, unanswered=None)

    def _note(self, **fields: object) -> None:
        self.record = _with(self.record, **fields)


def taking_back(patches: list[Patch]) -> list[Patch]:
    return [patch.inverse() for patch in reversed(patches)]


def finished(record: Record) -> Record:
    """The proposal once every step of its journal is written."""
    journal = _journal(record)
    ended = record.changed(status=journal.goal, journal=None)
    if journal.setback:
        return ended.changed(note=f"{journal.setback} Nothing was changed.")
    if journal.goal == "undone":
        return ended.changed(note=record.plan.beyond_undo)
    return ended.changed(written=journal.done, note="")


def _after_failure(record: Record, error: Exception) -> Record:
    journal = _journal(record)
    why = sentence(error if isinstance(error, ConnectorError | ReachError) else as_reach_error(error))
    undoing, later = bool(record.written), isinstance(error, Unreachable)
    settle = f"Look at {record.plan.target}, then run `reach inbox settle {record.id} --done` or `--not-done`."
    if journal.sent:
        what = "the undo" if undoing else "it"
        return record.changed(status="unknown", note=f"Reach cannot tell whether {what} was written. {why} {settle}")
    if later and (journal.done or journal.setback or not undoing):
        note = f"{why} It waits, and is checked again before it is written."
        return record.changed(status="applied" if undoing else "approved", note=note)
    if journal.setback:
        return record.changed(status="unknown", note=f"Only a part was written, and cannot be taken back. {settle}")
    status: ProposalStatus = "applied" if undoing else "stale" if isinstance(error, Stale) else "failed"
    setback = f"It cannot be undone. {why}" if undoing else why
    return record.changed(journal=Journal(goal=status, left=taking_back(journal.done), setback=setback))


def _journal(record: Record) -> Journal:
    assert record.journal
    return record.journal


def _with(record: Record, **fields: object) -> Record:
    return record.changed(journal=_journal(record).model_copy(update=fields))
