"""One SQLite file: its connection, transactions and migrations."""

import asyncio
import secrets
import sqlite3
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from importlib import resources
from pathlib import Path
from typing import Any, Literal

import aiosqlite

from reach_daemon.errors import ReachError

Parameters = Sequence[Any] | Mapping[str, Any]
Schema = Literal["records", "cache"]


def new_id() -> str:
    """Short enough to type."""
    return secrets.token_hex(4)


class Database:
    """A statement outside `transaction` commits by itself."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection
        self._lock = asyncio.Lock()
        self._holder: asyncio.Task[Any] | None = None

    async def fetch(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        async with self._turn():
            return list(await self._connection.execute_fetchall(sql, parameters))

    async def one(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(await self.fetch(sql, parameters)), None)

    async def execute(self, sql: str, parameters: Parameters = ()) -> None:
        await self.fetch(sql, parameters)

    async def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        async with self.transaction():
            await self._connection.executemany(sql, rows)

    @asynccontextmanager
    async def transaction(self, *, durable: bool = False) -> AsyncIterator[None]:
        """Commit all that this task does inside, or none. A nested one joins the outer one.

        A durable commit survives a power cut; any other survives only a crash of the process.
        """
        if self._holder is asyncio.current_task():
            yield
            return
        async with self._turn():
            try:
                if durable:
                    await self.execute("PRAGMA synchronous = FULL")
                await self.execute("BEGIN IMMEDIATE")
                yield
                await self._connection.commit()
            except BaseException:
                await self._connection.rollback()
                raise
            finally:
                if durable:
                    await self.execute("PRAGMA synchronous = NORMAL")

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Tasks share the connection, so none may run a statement inside another's transaction."""
        if self._holder is asyncio.current_task():
            yield
            return
        async with self._lock:
            self._holder = asyncio.current_task()
            try:
                yield
            finally:
                self._holder = None


@asynccontextmanager
async def open_database(path: Path, schema: Schema) -> AsyncIterator[Database]:
    """Open or create the file, and run the migrations of `migrations/<schema>` that it has not had."""
    path.touch(mode=0o600)
    async with aiosqlite.connect(path, isolation_level=None) as connection:
        connection.row_factory = sqlite3.Row
        try:
            await connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            )
            await _migrate(connection, path, schema)
        except sqlite3.DatabaseError as error:
            raise ReachError(f"{path} cannot be opened: {error}.") from error
        yield Database(connection)


async def _migrate(connection: aiosqlite.Connection, path: Path, schema: Schema) -> None:
    folder = resources.files(__package__) / "migrations" / schema
    scripts = {int(script.name.partition("_")[0]): script for script in folder.iterdir()}
    [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
    if version > max(scripts):
        raise ReachError(f"{path} was written by a newer Reach. Upgrade Reach to open it.")
    for number in sorted(scripts):
        if number > version:
            sql = scripts[number].read_text(encoding="utf-8")
            await connection.executescript(f"BEGIN; {sql}; PRAGMA user_version = {number}; COMMIT;")
