"""Proposals as they are stored: the plan, the decision, and how far the write has come."""

import json
from itertools import islice
from typing import Any, Self

from reach_connectors.patches import Patch
from reach_daemon.errors import Ambiguous, NotFound
from reach_daemon.store.database import Database, Parameters
from reach_daemon.store.plans import Plan
from reach_daemon.store.unicode import well_formed
from reach_daemon.wire.base import Instant, Shape
from reach_daemon.wire.calls import OPEN, Level, Proposal, ProposalStatus

IS_OPEN = f"status IN {OPEN}"
IS_UNNOTICED = "status IN ('failed', 'stale', 'expired') AND json_extract(record, '$.unnoticed')"


class Journal(Shape):
    """The progress of a write, patch by patch. It is committed before each step, so that a crash loses nothing."""

    goal: ProposalStatus
    """The status to take when no step is left."""
    left: list[Patch]
    done: list[Patch] = []
    sent: Patch | None = None
    """The next step as it was last sent. It may have been written."""
    doubt: str = ""
    """Why the step in `sent` got no answer."""
    unanswered: Patch | None = None
    """A version of the next step that got no answer and had not been written. A slow server can still carry it out."""
    setback: str = ""
    """Why the change was given up, if these steps take back its earlier ones."""
    waited: bool = False
    """Whether the write has been put off because a source could not be reached."""
    refusals: int = 0
    """How often a server has declined the write since it was put off."""
    restored: bool = False
    """Whether the proposal came from a backup, and so may have been written already. If so, no step is sent."""


class ProposalRecord(Shape):
    """A proposal as it is stored: the tool call, its plan, the decision and the progress of the write."""

    id: str
    status: ProposalStatus = "pending"
    tool: str
    arguments: dict[str, Any]
    level: Level
    plan: Plan
    caller: str
    identity: dict[str, Any] = {}
    """The rest of the caller, such as its profile and scope, for a fresh plan."""
    reason: str
    request_id: str
    run: str | None
    once: str | None = None
    created: Instant
    decided: Instant | None = None
    decided_by: str | None = None
    response: str | None = None
    note: str = ""
    replaces: str | None = None
    replaced_by: str | None = None
    unnoticed: bool = False
    journal: Journal | None = None
    written: list[Patch] = []
    """What was applied, for an undo."""

    def changed(self, **fields: Any) -> Self:
        """Return a copy with these fields replaced."""
        return self.model_copy(update=fields)

    def to_proposal(self) -> Proposal:
        """Convert the record to the `Proposal` that clients see."""
        sides = (("Before", self.plan.before), ("After", self.plan.after))
        lines = [f"{label + ':':8}{text}".replace("\n", "\n" + " " * 8) for label, text in sides if text is not None]
        receipt = self._step_receipts() if self.plan.steps else _receipt(self.written)
        told = {"result": receipt.get("data"), "result_summary": receipt.get("summary", "")}
        shown = {"preview": "\n".join(lines), "changes": self.plan.changes}
        return Proposal.model_validate({**dict(self.plan), **dict(self), **shown, **told})

    def _step_receipts(self) -> dict[str, Any]:
        """Join what a composite's steps returned, with the data of each under its name."""
        written = iter(self.written)
        receipts = {step.name: _receipt(list(islice(written, len(step.plan.patches)))) for step in self.plan.steps}
        summary = " ".join(receipt["summary"] for receipt in receipts.values() if receipt.get("summary"))
        data = {name: receipt.get("data") for name, receipt in receipts.items() if receipt}
        return {"summary": summary, "data": data or None}


def _receipt(written: list[Patch]) -> dict[str, Any]:
    receipt: dict[str, Any] = well_formed(json.loads(next((patch.receipt for patch in written if patch.receipt), "{}")))
    return receipt


class ProposalStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(self, record: ProposalRecord) -> None:
        expires = record.plan.expires and record.plan.expires.timestamp()
        await self._database.execute(
            "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET status = excluded.status, writing = excluded.writing, record = excluded.record",
            (
                record.id,
                record.status,
                record.run,
                record.once,
                expires,
                bool(record.journal),
                record.model_dump_json(),
            ),
        )

    async def get(self, beginning: str) -> ProposalRecord:
        """Return the proposal whose id starts with `beginning`. Raises `NotFound` or `Ambiguous`."""
        found = await self._where("id >= :id AND id < :id || 'z' LIMIT 10", {"id": beginning.strip().lower() or "z"})
        if not found:
            raise NotFound(f"There is no proposal {beginning}. `reach inbox --all` lists them.")
        if len(found) > 1:
            ids = [record.id for record in found]
            raise Ambiguous(f"Which proposal do you mean: {', '.join(ids)}?", {"candidates": ids})
        return found[0]

    async def with_key(self, once: str) -> ProposalRecord | None:
        """Return the proposal that was made with this deduplication key, if any."""
        return next(iter(await self._where("once = ?", (once,))), None)

    async def listed(self, *, everything: bool = False, limit: int | None = None) -> list[ProposalRecord]:
        """List the proposals in the inbox, or all of them, oldest first. The limit keeps the newest."""
        condition = "TRUE" if everything else f"({IS_OPEN} OR {IS_UNNOTICED})"
        return (await self._where(f"{condition} ORDER BY rowid DESC LIMIT ?", (limit or -1,)))[::-1]

    async def open_by(self, caller: str) -> list[ProposalRecord]:
        """Return the open proposals that a caller made."""
        return await self._where(f"{IS_OPEN} AND json_extract(record, '$.caller') = ? ORDER BY rowid", (caller,))

    async def open_event_changes(self) -> list[ProposalRecord]:
        records = await self._where(f"{IS_OPEN} ORDER BY rowid")
        return [record for record in records if any(change.kind == "event" for change in record.plan.changes)]

    async def of_run(self, run_id: str) -> list[ProposalRecord]:
        return await self._where("run = ? ORDER BY rowid", (run_id,))

    async def being_written(self) -> list[ProposalRecord]:
        return await self._where("writing ORDER BY rowid")

    async def overdue(self, now: float) -> list[ProposalRecord]:
        """Return the pending proposals whose expiry time has passed."""
        return await self._where("status = 'pending' AND expires <= ?", (now,))

    async def applied_since_plan(self, now: float) -> list[ProposalRecord]:
        """Return the applied changes to events, from the oldest plan whose days are not over on."""
        oldest = (
            "SELECT min(rowid) FROM proposals"
            " WHERE status = 'applied' AND expires > ? AND json_extract(record, '$.plan.schedule') IS NOT NULL"
        )
        has_event = """instr(record, '"event_before":{') + instr(record, '"event_after":{')"""
        return await self._where(f"rowid >= ({oldest}) AND +status = 'applied' AND {has_event}", (now,))

    async def expired_early(self, future: float) -> list[ProposalRecord]:
        """Return the proposals that expired only because the clock was ahead: their expiry is after `future`."""
        return await self._where("status = 'expired' AND expires > ?", (future,))

    async def count_open(self) -> int:
        [(count,)] = await self._database.fetch(f"SELECT count(*) FROM proposals WHERE {IS_OPEN}")
        return int(count)

    async def count_in_inbox(self) -> int:
        [(count,)] = await self._database.fetch(f"SELECT count(*) FROM proposals WHERE {IS_OPEN} OR {IS_UNNOTICED}")
        return int(count)

    async def _where(self, condition: str, parameters: Parameters = ()) -> list[ProposalRecord]:
        rows = await self._database.fetch(f"SELECT record FROM proposals WHERE {condition}", parameters)
        return [ProposalRecord.model_validate_json(record) for (record,) in rows]
