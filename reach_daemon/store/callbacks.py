"""Stores the calls that a service completes later, by a callback."""

from typing import Any

from reach_daemon.store.database import Database
from reach_daemon.wire.base import Error, Shape


class Ending(Shape):
    """How a call ended: with its result, or with an error."""

    data: dict[str, Any] = {}
    error: Error | None = None


class Callback(Shape):
    """A call that was sent with a callback address. `id` is the last part of that address."""

    id: str
    tool: str
    version: str
    arguments: dict[str, Any]
    request_id: str
    job: str | None = None
    """The deferred read that waits for it. None for a write, whose proposal's journal holds the id."""
    started: float = 0
    deadline: float = 0
    due: float = 0
    """When to poll next, or to time out."""
    reply: dict[str, Any] | None = None
    """The service's answer to the request. None if none came, and then the request may not have arrived."""
    news: str = ""
    """What was last learnt that did not end it, for the message of a timeout."""
    ending: Ending | None = None


class CallbackStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(self, call: Callback) -> None:
        async with self._database.transaction(durable=True):
            await self._database.execute(
                "INSERT OR REPLACE INTO callbacks VALUES (?, ?, ?, ?)",
                (call.id, call.started, None if call.ending else call.due, call.model_dump_json()),
            )

    async def delete(self, callback_id: str) -> None:
        await self._database.execute("DELETE FROM callbacks WHERE id = ?", (callback_id,))

    async def get(self, callback_id: str) -> Callback | None:
        row = await self._database.one("SELECT record FROM callbacks WHERE id = ?", (callback_id,))
        return Callback.model_validate_json(row[0]) if row else None

    async def waiting(self) -> dict[str, float]:
        """Return when each call that has not ended is due, soonest first."""
        rows = await self._database.fetch("SELECT id, due FROM callbacks WHERE due IS NOT NULL ORDER BY due")
        return {row["id"]: row["due"] for row in rows}

    async def proposal_of(self, callback_id: str) -> str | None:
        """Return the id of the proposal whose write waits for a call, if one does."""
        row = await self._database.one("SELECT id FROM proposals WHERE writing AND instr(record, ?)", (callback_id,))
        return str(row[0]) if row else None

    async def prune(self, before: float) -> None:
        await self._database.execute(
            """DELETE FROM callbacks WHERE time < ? AND due IS NULL
               AND id NOT IN (SELECT id FROM deferred WHERE result IS NULL)""",
            (before,),
        )
