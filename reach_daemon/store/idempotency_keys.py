"""Stores the result of each request that has a client-chosen id, so that a retry gets the same result."""

from reach_daemon.clock import Clock
from reach_daemon.store.database import Database
from reach_daemon.wire.calls import Result

KEPT_DAYS = 30


class IdempotencyStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def first(self, key: str) -> tuple[str, Result] | None:
        """Return the fingerprint and result of the first request with this key, or None if the key is new."""
        row = await self._database.one("SELECT * FROM requests WHERE id = ?", (key,))
        return None if row is None else (row["fingerprint"], Result.model_validate_json(row["result"]))

    async def keep(self, key: str, fingerprint: str, result: Result) -> None:
        """Store a result under its request's key, with the fingerprint of the request."""
        await self._database.execute(
            "INSERT INTO requests VALUES (?, ?, ?, ?)",
            (key, fingerprint, self._clock.now().timestamp(), result.model_dump_json()),
        )

    async def prune(self) -> None:
        oldest = self._clock.confirmed().timestamp() - KEPT_DAYS * 86400
        await self._database.execute("DELETE FROM requests WHERE time < ?", (oldest,))
