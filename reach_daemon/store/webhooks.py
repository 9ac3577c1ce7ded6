"""Stores the webhooks that wait for a job's run, and the ids of those that have had one."""

from reach_daemon.store.database import Database


class WebhookStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, job: str, message_id: str, time: float, body: str) -> None:
        await self._database.execute("INSERT INTO webhooks VALUES (?, ?, ?, ?)", (job, message_id, time, body))

    async def has(self, job: str, message_id: str) -> bool:
        return bool(await self._database.one("SELECT 1 FROM webhooks WHERE job = ? AND id = ?", (job, message_id)))

    async def waiting(self, job: str) -> int:
        [(count,)] = await self._database.fetch(
            "SELECT count(*) FROM webhooks WHERE job = ? AND body IS NOT NULL", (job,)
        )
        return int(count)

    async def take(self, job: str) -> str | None:
        """Return the body of the oldest one that waits, which no other run is then given."""
        async with self._database.transaction(durable=True):
            row = await self._database.one(
                "SELECT rowid, body FROM webhooks WHERE job = ? AND body IS NOT NULL ORDER BY rowid", (job,)
            )
            if row:
                await self._database.execute("UPDATE webhooks SET body = NULL WHERE rowid = ?", (row[0],))
        return str(row[1]) if row else None

    async def prune(self, before: float) -> None:
        await self._database.execute("DELETE FROM webhooks WHERE time < ?", (before,))
