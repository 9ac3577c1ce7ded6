"""Corrects records that have come back from a backup, so that nothing is done twice. Everything here blocks.

The records may be of any earlier format, so they are changed as rows and JSON.
"""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reach_connectors.patches import Patch

ProposalJson = dict[str, Any]
"""A proposal's record as JSON."""
ASK_AGAIN = "It came back from a backup. Approve it again if you still want it."
IN_DOUBT = "It came back from a backup, and may have been written since."


def reconcile(restored: Path, present: Path | None = None, rolled_back: Collection[str] = ()) -> None:
    """Update a restored database with what has happened since the backup was made.

    `present` is the database that it replaces, if that can be read. An open proposal that `present` does not know gets
    the status "unknown". `rolled_back` names the sources that are restored with the backup, whose later changes are
    therefore gone.
    """
    with closing(sqlite3.connect(restored)) as records, closing(sqlite3.connect(present or ":memory:")) as later:
        _reconcile_proposals(records, later, rolled_back)
        _reconcile_jobs(records, later)
        _reconcile_notifications(records, later)
        _reconcile_tokens(records, later)
        _reconcile_callbacks(records, later)
        records.commit()


def _reconcile_proposals(records: sqlite3.Connection, later: sqlite3.Connection, rolled_back: Collection[str]) -> None:
    if not _has_table(records, "proposals"):
        return
    known = {id: json.loads(record) for id, record in _rows(later, "proposals", "id, record")}
    lasting = _with_lasting_effects(known, rolled_back)
    old = {id: json.loads(record) for id, record in _rows(records, "proposals", "id, record")}
    for id, record in old.items():
        if id in lasting and not _is_ahead(record, known[id]):
            continue
        lasting.pop(id, None)
        if (id not in known or _is_begun(record)) and _may_be_written_since(record):
            _update(records, id, _marked_unknown(record))
        elif record["status"] == "approved":
            undecided = {"status": "pending", "journal": None, "decided": None, "decided_by": None}
            _update(records, id, record | undecided | {"note": ASK_AGAIN})
    runs = {id for (id,) in _rows(records, "runs", "id")}
    for id, once, expires in _rows(later, "proposals", "id, once, expires"):
        if id in lasting:
            record = lasting[id] | {"run": lasting[id]["run"] if lasting[id]["run"] in runs else None}
            if id not in old:
                records.execute(
                    "INSERT OR REPLACE INTO proposals (id, status, run, once, expires, writing, record)"
                    " VALUES (?, '', ?, ?, ?, FALSE, '')",
                    (id, record["run"], once, expires),
                )
            _update(records, id, record)


def _with_lasting_effects(known: dict[str, ProposalJson], rolled_back: Collection[str]) -> dict[str, ProposalJson]:
    """The proposals that have touched something outside the backup, and those that they took the place of."""
    lasting = {}
    for id, record in known.items():
        if record["status"] in ("applied", "undone", "unknown") or _is_begun(record):
            sources = {patch["source"] for patch in record["plan"]["patches"]}
            if not sources or not sources.issubset(rolled_back):
                lasting[id] = record
    for record in list(lasting.values()):
        while (earlier := record.get("replaces")) in known:
            record = lasting[earlier] = known[earlier]
    return lasting


def _is_begun(record: ProposalJson) -> bool:
    journal = record.get("journal") or {}
    return any(journal.get(field) for field in ("done", "sent", "unanswered", "setback", "restored"))


def _is_ahead(record: ProposalJson, other: ProposalJson) -> bool:
    """Whether the backup has the later state, as when a restore is itself taken back."""
    if record["status"] == "applied":
        return not other.get("written")
    return bool(record["status"] == "undone")


def _may_be_written_since(record: ProposalJson) -> bool:
    is_open = record["status"] in ("pending", "approved", "unknown") or record.get("journal")
    return bool(is_open and record["plan"]["patches"])


def _marked_unknown(record: ProposalJson) -> ProposalJson:
    """Return the proposal with the status "unknown" and a journal that makes the gateway check, but not write."""
    journal = {"goal": "applied", "left": record["plan"]["patches"], "restored": True}
    if record.get("written"):
        journal |= {"goal": "undone", "left": [asdict(Patch(**each).inverse()) for each in record["written"][::-1]]}
    return record | {"status": "unknown", "journal": journal, "note": IN_DOUBT}


def _update(records: sqlite3.Connection, id: str, record: ProposalJson) -> None:
    records.execute(
        "UPDATE proposals SET status = ?, writing = ?, record = ? WHERE id = ?",
        (record["status"], bool(record.get("journal")), json.dumps(record), id),
    )


def _reconcile_jobs(records: sqlite3.Connection, later: sqlite3.Connection) -> None:
    """Make each job continue from its last known run, or from now if that is not known."""
    served = {name: json.loads(state)["served"] for name, state in _rows(later, "job_states", "name, state")}
    for name, text in _rows(records, "job_states", "name, state"):
        state = json.loads(text)
        since = served.get(name) or datetime.now(UTC).isoformat()
        state["served"] = max(state["served"], since, key=datetime.fromisoformat)
        records.execute("UPDATE job_states SET state = ? WHERE name = ?", (json.dumps(state), name))
    if _has_table(records, "seen"):
        records.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", _rows(later, "seen", "job, key, time"))


def _reconcile_notifications(records: sqlite3.Connection, later: sqlite3.Connection) -> None:
    """Keep reminders that rang and notifications that were sent from going out again.

    If that is not known they do go out, since twice is better than never.
    """
    if _has_table(records, "reminders"):
        reminders = _rows(later, "reminders", "due, fired, id")
        records.executemany("UPDATE reminders SET due = ?, fired = ? WHERE id = ? AND fired IS NULL", reminders)
        records.executemany(
            "UPDATE outbox SET status = ? WHERE id = ? AND created = ? AND status = 'waiting'",
            _rows(later, "outbox", "status, id, created"),
        )


def _reconcile_tokens(records: sqlite3.Connection, later: sqlite3.Connection) -> None:
    """Keep only the tokens and devices that are known to be valid now, so that a revoked one never comes back."""
    if _has_table(records, "tokens"):
        records.execute("DELETE FROM tokens")
        records.executemany("INSERT INTO tokens VALUES (?, ?, ?)", _rows(later, "tokens", "id, hash, record"))


def _reconcile_callbacks(records: sqlite3.Connection, later: sqlite3.Connection) -> None:
    """Keep what is known of callbacks and webhooks, so that no call is sent again and no job is started again."""
    for table in ("callbacks", "webhooks"):
        if _has_table(records, table):
            records.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)", _rows(later, table, "*"))


def _has_table(connection: sqlite3.Connection, table: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (table,)).fetchall())


def _rows(connection: sqlite3.Connection, table: str, columns: str) -> list[Any]:
    if not _has_table(connection, table):
        return []
    return connection.execute(f"SELECT {columns} FROM {table} ORDER BY rowid").fetchall()
