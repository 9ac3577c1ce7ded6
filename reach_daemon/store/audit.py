"""The audit log: a hash chain of short rows, each with details that expire.

The head of the chain is kept in a separate file, so that rows removed from the end are noticed.
"""

import asyncio
import hashlib
import json
import os
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reach_daemon.clock import Clock
from reach_daemon.store.database import Database
from reach_daemon.store.unicode import well_formed
from reach_daemon.wire.calls import AuditEntry, Verdict

LONGEST_DETAIL = 20_000
LONGEST_NAME = 200
PAGE = 2000
INSERT = "INSERT INTO audit_entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
HEAD_LOST = ("audit", "head_missing")


@dataclass(frozen=True)
class AuditRecord:
    """One action to add to the audit log: who did what, and with what outcome."""

    request_id: str
    who: str
    what: str
    outcome: str
    seconds: float = 0
    proposal_id: str | None = None
    detail: dict[str, Any] = field(default_factory=dict)


class CallTiming(NamedTuple):
    """How long one audited call took, in all and in each stage."""

    what: str
    outcome: str
    milliseconds: float
    proposed: bool
    tool: str | None
    version: str | None
    shadow: bool
    cached: bool
    fallback: bool
    stages: dict[str, float]


class ChainHead(NamedTuple):
    """The id and hash of the last row of the audit chain."""

    id: int = 0
    hash: str = "0" * 64


class AuditLog:
    """Appends to, reads and verifies the audit log. Call `open` first.

    `redact` takes the secrets out of any JSON value.
    """

    def __init__(self, database: Database, head_file: Path, clock: Clock, redact: Callable[[Any], Any]) -> None:
        self._database = database
        self._head_file = head_file
        self._clock = clock
        self._redact = redact
        self.listeners: list[Callable[[AuditRecord], None]] = []
        self._head = ChainHead()
        self._lock = asyncio.Lock()

    async def open(self) -> None:
        last = await self._database.one("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1")
        kept = self._kept_head()
        # A crash leaves the file one row behind. If it is ahead, rows were removed: going on from it keeps the gap.
        self._advance(ChainHead(*last) if last and (kept is None or last["id"] > kept.id) else kept or ChainHead())
        if last and kept is None:
            await self.record(AuditRecord("", "reach", *HEAD_LOST))

    async def record(self, entry: AuditRecord, along: Callable[[], Awaitable[None]] | None = None) -> None:
        """Add a row. What `along` stores is committed durably with it. Never call this inside a transaction."""
        detail = self._detail(entry.detail)
        if along or self._lock.locked() or not self._append_at_once(entry, detail):
            await asyncio.shield(self._append(entry, detail, along))  # a row that lands must also move the head

    async def entries(self, request_id: str | None = None, limit: int = 200) -> list[AuditEntry]:
        """Return the newest audit entries, oldest first, of one request or of all."""
        condition, values = ("request_id = ?", [request_id]) if request_id else ("TRUE", [])
        rows = await self._database.fetch(
            f"SELECT * FROM audit_entries WHERE {condition} ORDER BY id DESC LIMIT ?", [*values, limit]
        )
        return [
            AuditEntry(**{**row, "time": self._clock.at(row["time"]), "detail": _detail(row)}) for row in reversed(rows)
        ]

    async def timings(self, days: float, limit: int) -> list[CallTiming]:
        """Return the timings of recent calls, newest first. They are read in pages, so that other calls can go on."""
        found, since = list[CallTiming](), self._clock.now().timestamp() - days * 86400
        for last in range(self._head.id, max(self._head.id - limit, 0), -PAGE):
            rows = await self._database.fetch(
                """SELECT what, outcome, duration_ms, proposal_id, json_extract(iif(json_valid(detail), detail, '{}'),
                          '$.tool', '$.version', '$.shadow', '$.cached', '$.fallback', '$.stages')
                   FROM audit_entries WHERE id <= ? AND id > ? AND time >= ? ORDER BY id DESC""",
                (last, last - PAGE, since),
            )
            if not rows:
                break
            found += map(_timing, rows)
        return found

    async def verify(self) -> Verdict:
        """Check the whole hash chain, and report the first row that was altered or removed."""
        kept, seen = self._kept_head(), ChainHead()
        while rows := await self._database.fetch("SELECT * FROM audit WHERE id > ? LIMIT ?", (seen.id, PAGE)):
            for row in rows:
                if row["id"] != seen.id + 1:
                    return _broken(seen, "was removed")
                link = ChainHead(row["id"], _chain_hash(seen, row[:-1]))
                if link.hash != row["hash"] or (kept and kept.id == link.id and kept != link):
                    return _broken(seen, "was altered")
                if (row["what"], row["outcome"]) == HEAD_LOST:
                    return _broken(seen, f"may have been removed, since {self._head_file.name} was lost")
                seen = link
        if kept is None:
            return _broken(seen, f"may have been removed, since {self._head_file.name} is missing")
        if kept.id > seen.id:
            return _broken(seen, "was removed")
        return Verdict(intact=True, checked=seen.id, message=f"All {seen.id} rows of the audit are intact.")

    async def expire_details(self, days: int) -> None:
        """Delete the details of audit rows older than `days`. The rows themselves stay.

        A row's time is hashed and cannot be corrected, so a row dated in the future takes its age from the next row
        that is not.
        """
        await self._database.execute(
            """DELETE FROM audit_details WHERE (
                SELECT time FROM audit WHERE id >= audit_details.id AND time <= ? ORDER BY id LIMIT 1
            ) < ?""",
            (self._clock.future(), self._clock.confirmed().timestamp() - days * 86400),
        )

    def _append_at_once(self, entry: AuditRecord, detail: str) -> bool:
        head, row = self._next_row(entry, detail)
        if written := self._database.try_write(INSERT, row):
            self._appended(entry, head)
        return written

    async def _append(self, entry: AuditRecord, detail: str, along: Callable[[], Awaitable[None]] | None) -> None:
        async with self._lock:
            head, row = self._next_row(entry, detail)
            if along is None:
                await self._database.execute(INSERT, row)
            else:
                async with self._database.transaction(durable=True):
                    await along()
                    await self._database.execute(INSERT, row)
            self._appended(entry, head)

    def _next_row(self, entry: AuditRecord, detail: str) -> tuple[ChainHead, list[Any]]:
        names = [self._name(text) for text in (entry.request_id, entry.who, entry.what, entry.outcome)]
        milliseconds = round(entry.seconds * 1000.0, 3)
        row = [self._head.id + 1, self._clock.now().timestamp(), *names, milliseconds, entry.proposal_id]
        head = ChainHead(self._head.id + 1, _chain_hash(self._head, row))
        return head, [*row, head.hash, detail]

    def _appended(self, entry: AuditRecord, head: ChainHead) -> None:
        self._advance(head)
        for listener in self.listeners:
            listener(entry)

    def _name(self, text: str) -> str:
        return str(self._redact(text))[:LONGEST_NAME].encode(errors="replace").decode()

    def _detail(self, detail: dict[str, Any]) -> str:
        parts = self._redact(detail)
        whole = json.dumps(parts, default=str)
        if len(whole) <= LONGEST_DETAIL:
            return whole
        texts = {key: json.dumps(part, default=str) for key, part in parts.items()}
        share = LONGEST_DETAIL // len(parts)
        return json.dumps({key: parts[key] if len(text) <= share else text[:share] for key, text in texts.items()})

    def _advance(self, head: ChainHead) -> None:
        """Save the new head of the chain.

        It overwrites a line of fixed length in place, which neither a crash nor a full disk can leave half done.
        """
        self._head = head
        file = os.open(self._head_file, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            os.write(file, f"{head.id:020} {head.hash}\n".encode())
        finally:
            os.close(file)

    def _kept_head(self) -> ChainHead | None:
        try:
            number, digest = self._head_file.read_text(encoding="ascii").split()
            return ChainHead(int(number), digest)
        except (FileNotFoundError, ValueError):
            return None


def _detail(row: sqlite3.Row) -> Any:
    return well_formed(json.loads(row["detail"] or "null"))


def _timing(row: sqlite3.Row) -> CallTiming:
    what, outcome, milliseconds, proposal_id, facts = row
    tool, version, shadow, cached, fallback, stages = json.loads(facts)
    marks = bool(shadow), bool(cached), bool(fallback)
    return CallTiming(what, outcome, milliseconds, bool(proposal_id), tool, version, *marks, stages or {})


def _chain_hash(previous: ChainHead, row: Sequence[Any]) -> str:
    return hashlib.sha256(json.dumps([previous.hash, *row], default=repr).encode()).hexdigest()


def _broken(last_good: ChainHead, what: str) -> Verdict:
    bad = last_good.id + 1
    return Verdict(intact=False, checked=last_good.id, first_bad=bad, message=f"Row {bad} of the audit {what}.")
