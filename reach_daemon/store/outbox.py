"""Stores outgoing notifications, with one row for each channel that a notification goes to."""

from collections.abc import Iterable
from datetime import datetime

from reach_daemon.clock import Clock
from reach_daemon.store.database import Database, Parameters
from reach_daemon.wire.runs import Notification


class OutboxStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def add(self, channels: Iterable[str], title: str, body: str, urgent: bool, page: str = "") -> None:
        now = self._clock.now().timestamp()
        await self._database.execute_many(
            "INSERT INTO outbox (channel, title, body, urgent, page, created, due) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(channel, title, body, urgent, page, now, now) for channel in channels],
        )

    async def waiting(self, channel: str, *, only_urgent: bool) -> list[Notification]:
        """Return a channel's unsent notifications, oldest first."""
        return await self._where(
            "status = 'waiting' AND channel = ? AND urgent >= ? ORDER BY id", (channel, only_urgent)
        )

    async def next_try(self, channel: str, *, only_urgent: bool) -> datetime | None:
        """Return when a channel's next delivery attempt is due, or None if nothing waits."""
        [(due,)] = await self._database.fetch(
            "SELECT min(due) FROM outbox WHERE status = 'waiting' AND channel = ? AND urgent >= ?",
            (channel, only_urgent),
        )
        return None if due is None else self._clock.at(due)

    async def save(self, notifications: Iterable[Notification], due: datetime) -> None:
        """Store the outcome of a delivery attempt, and when the next one is due."""
        await self._database.execute_many(
            "UPDATE outbox SET status = ?, attempts = ?, error = ?, due = ? WHERE id = ?",
            [(each.status, each.attempts, each.error, due.timestamp(), each.id) for each in notifications],
        )

    async def recent(self, limit: int) -> list[Notification]:
        return await self._where("TRUE ORDER BY id DESC LIMIT ?", (limit,))

    async def give_up_others(self, channels: list[str], error: str) -> None:
        """Mark as failed the unsent notifications of every channel that is not in `channels`."""
        await self._database.execute(
            "UPDATE outbox SET status = 'failed', error = ?"
            f" WHERE status = 'waiting' AND channel NOT IN ({', '.join('?' * len(channels))})",
            (error, *channels),
        )

    async def prune(self, before: datetime) -> None:
        await self._database.execute(
            "DELETE FROM outbox WHERE status != 'waiting' AND created < ?", (before.timestamp(),)
        )

    async def _where(self, condition: str, parameters: Parameters) -> list[Notification]:
        rows = await self._database.fetch(f"SELECT * FROM outbox WHERE {condition}", parameters)
        return [Notification.model_validate({**row, "created": self._clock.at(row["created"])}) for row in rows]
