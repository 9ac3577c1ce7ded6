"""The local cache of remote calendars, which answers while a server is down and saves a download after a restart."""

import json
import logging
import sqlite3
from dataclasses import asdict

from reach_connectors.calendars.storage import Collection, Collections, Resource, Scheduling
from reach_daemon.store.database import Database

log = logging.getLogger(__name__)


class CalendarCache:
    """Loads and saves the cached calendars of one account."""

    def __init__(self, database: Database, key: str) -> None:
        self._database = database
        self._key = key
        self._saved: Collections = {}

    async def load(self) -> tuple[Collections, float | None]:
        """Return the cached calendars and the Unix time of their last sync, which is None if there was none."""
        async with self._database.transaction():
            account = await self._database.one("SELECT synced FROM calendar_accounts WHERE key = ?", (self._key,))
            rows = await self._database.fetch(
                "SELECT * FROM calendar_collections WHERE account = ? ORDER BY lower(title), address", (self._key,)
            )
            self._saved = {row["address"]: await self._collection(row) for row in rows}
        return self._saved, account["synced"] if account else None

    async def save(self, collections: Collections, synced: float) -> None:
        """Write the calendars that changed since the last save. A failure, such as a full disk, is only logged."""
        try:
            async with self._database.transaction():
                await self._database.execute(
                    "INSERT INTO calendar_accounts VALUES (?, ?) ON CONFLICT DO UPDATE SET synced = excluded.synced",
                    (self._key, synced),
                )
                await self._database.execute_many(
                    "DELETE FROM calendar_collections WHERE account = ? AND address = ?",
                    [(self._key, address) for address in self._saved if address not in collections],
                )
                for address, collection in collections.items():
                    if collection != self._saved.get(address) and not collection.fault:
                        await self._save(collection)
        except sqlite3.OperationalError as error:
            log.warning("Cannot cache a calendar: %s", error)
        else:
            kept = {address: self._saved.get(address) if each.fault else each for address, each in collections.items()}
            self._saved = {address: each for address, each in kept.items() if each}

    async def _collection(self, row: sqlite3.Row) -> Collection:
        rows = await self._database.fetch(
            "SELECT href, etag, text FROM calendar_resources WHERE account = ? AND address = ?",
            (self._key, row["address"]),
        )
        resources = {href: Resource(etag, text) for href, etag, text in rows}
        scheduling = json.loads(row["scheduling"])
        return Collection(
            row["address"],
            row["title"],
            resources,
            kinds=frozenset(row["kinds"].split()),
            writable=bool(row["writable"]),
            token=row["token"],
            withheld=frozenset(json.loads(row["withheld"])),
            default=bool(row["is_default"]),
            busy=bool(row["busy"]),
            scheduling=Scheduling(**scheduling | {"addresses": tuple(scheduling.get("addresses", ()))}),
        )

    async def _save(self, collection: Collection) -> None:
        place = (self._key, collection.address)
        old = self._saved.get(collection.address, Collection("")).resources
        await self._database.execute(
            "INSERT INTO calendar_collections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " title = excluded.title, kinds = excluded.kinds, writable = excluded.writable, token = excluded.token,"
            " is_default = excluded.is_default, busy = excluded.busy, withheld = excluded.withheld,"
            " scheduling = excluded.scheduling",
            (
                *place,
                collection.title,
                " ".join(sorted(collection.kinds)),
                collection.writable,
                collection.token,
                collection.default,
                collection.busy,
                json.dumps(sorted(collection.withheld)),
                json.dumps(asdict(collection.scheduling)),
            ),
        )
        await self._database.execute_many(
            "DELETE FROM calendar_resources WHERE account = ? AND address = ? AND href = ?",
            [(*place, href) for href in old if href not in collection.resources],
        )
        await self._database.execute_many(
            "INSERT OR REPLACE INTO calendar_resources VALUES (?, ?, ?, ?, ?)",
            [(*place, href, new.etag, new.text) for href, new in collection.resources.items() if old.get(href) != new],
        )


async def forget_other_accounts(database: Database, keys: list[str]) -> None:
    """Delete the cached calendars of every account that is not in `keys`."""
    await database.execute(f"DELETE FROM calendar_accounts WHERE key NOT IN ({', '.join('?' * len(keys))})", keys)
