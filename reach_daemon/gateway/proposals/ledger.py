"""Stores each change of a proposal in one transaction with its audit row, and then notifies listeners."""

import logging
from collections.abc import Awaitable, Callable

from reach_daemon.config.secrets import Secrets
from reach_daemon.errors import ReachError
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.database import Database
from reach_daemon.store.proposals import ProposalRecord, ProposalStore
from reach_daemon.store.unicode import well_formed
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.runs import Update

log = logging.getLogger(__name__)

Listener = Callable[[Proposal], Awaitable[None]]
Notifier = Callable[[str, str, list[str]], Awaitable[None]]
"""Stores a title and a body for sending, within the caller's transaction, with the ids of their proposals."""


class Ledger:
    def __init__(self, database: Database, audit: AuditLog, feed: UpdateFeed, secrets: Secrets) -> None:
        self.proposals = ProposalStore(database)
        self.listeners: list[Listener] = []
        self.notifiers: list[Notifier] = []
        self._database = database
        self._audit = audit
        self._feed = feed
        self._secrets = secrets

    async def commit(
        self,
        record: ProposalRecord,
        who: str,
        what: str,
        *,
        successor: ProposalRecord | None = None,
        seconds: float = 0,
        stages: StageTimer | None = None,
        alert: str = "",
    ) -> ProposalRecord:
        """Store a proposal's new state with its audit row, publish it to clients, and return it without secrets.

        The same transaction stores the `successor` that replaces it, and a notification with the title `alert`.
        """
        record = self._redacted(record)
        records = [record] if successor is None else [successor, record]

        async def save() -> None:
            for each in records:
                await self.proposals.save(each)
                await self._feed.publish(Update(kind="proposal", data=each.to_proposal().as_json()))
            if alert:
                for notify in self.notifiers:
                    await notify(
                        alert, f"{record.plan.summary}\n{record.note}\n`reach inbox show {record.id}`", [record.id]
                    )

        facts = {"tool", "arguments", "note", "response", "replaced_by"}
        detail = {
            "summary": record.plan.summary,
            **record.model_dump(mode="json", include=facts, exclude_defaults=True),
            **({"stages": stages.milliseconds} if stages else {}),
        }
        await self._audit.record(
            AuditRecord(record.request_id, who, what, record.status, seconds, record.id, detail), save
        )
        for each in records:
            await self._tell(each.to_proposal())
        return record

    async def record_refusal(
        self, record: ProposalRecord, who: str, what: str, error: ReachError, refused: str | None = None
    ) -> None:
        """Write the audit row of a decision that was not allowed. `refused` is the entry that an edit matched."""
        detail = {"error": str(error)} | ({"refused": refused} if refused else {})
        await self._audit.record(
            AuditRecord(record.request_id, who, what, error.code, proposal_id=record.id, detail=detail)
        )

    async def checkpoint(self, record: ProposalRecord) -> ProposalRecord:
        """Store how far a write has come, so that it survives a power cut."""
        record = self._redacted(record)
        async with self._database.transaction(durable=True):
            await self.proposals.save(record)
        return record

    def _redacted(self, record: ProposalRecord) -> ProposalRecord:
        """Remove secrets from the fields that quote what a source or a tool said when it failed."""
        redact, journal = self._secrets.redact, record.journal
        journal = journal and journal.model_copy(update={"setback": redact(well_formed(journal.setback))})
        return record.changed(note=redact(well_formed(record.note)), journal=journal)

    async def _tell(self, proposal: Proposal) -> None:
        for listener in self.listeners:
            try:
                await listener(proposal)
            except Exception:
                log.exception("A listener failed on proposal %s", proposal.id)
