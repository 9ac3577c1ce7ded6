"""One SQLite file: its connection, transactions and migrations."""

import asyncio
import logging
import secrets
import sqlite3
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from reach_daemon.errors import ReachError
from reach_daemon.store.backups import back_up_before_migration
from reach_daemon.store.schema import (
    Schema,
    UnusableDatabase,
    check_not_lost,
    database_files,
    is_damage,
    migrations,
    remove_database,
    usable_version,
)

log = logging.getLogger(__name__)

Parameters = Sequence[Any] | Mapping[str, Any]
PRAGMAS = (
    "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
    " PRAGMA fullfsync = ON;"  # on macOS a plain fsync leaves the data in the drive's cache
)
MOST_DIRECT_WRITES = 100


def new_id() -> str:
    """Return a random id of eight hex digits, which is short enough to type."""
    return secrets.token_hex(4)


class Database:
    """An async SQLite connection that tasks share. A statement outside `transaction` commits by itself."""

    def __init__(self, connection: aiosqlite.Connection, path: Path, *, created: bool = False) -> None:
        self._connection = connection
        self._path = path
        self._direct: sqlite3.Connection | None = None
        self._direct_writes = 0
        self._last_checkpoint: int | None = None
        self._closed = False
        self.created = created
        """Whether the file was made, or made again, when it was opened."""
        self._lock = asyncio.Lock()
        self._holder: asyncio.Task[Any] | None = None
        self.damaged = False
        """Whether a statement has found the file damaged."""

    async def fetch(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        async with self._exclusive():
            return list(await self._connection.execute_fetchall(sql, parameters))

    async def one(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        """Return the first row of a query, or None."""
        return next(iter(await self.fetch(sql, parameters)), None)

    async def execute(self, sql: str, parameters: Parameters = ()) -> None:
        await self.fetch(sql, parameters)

    def try_write(self, sql: str, parameters: Parameters) -> bool:
        """Commit one small write in this thread, as safely as `execute` does, and return whether that was done.

        Handing a statement to the connection's thread costs more than the write. This never waits for a lock or runs a
        checkpoint: it declines when the database is in use, after a checkpoint, on any error, and now and then so that
        the log is checkpointed. The caller must then use `execute`.
        """
        self._direct_writes = (self._direct_writes + 1) % MOST_DIRECT_WRITES
        if self._closed or self._lock.locked() or not self._direct_writes:
            return False
        try:
            if self._newly_checkpointed():
                return False
            self._direct = self._direct or _direct_connection(self._path)
            self._direct.execute(sql, parameters)
        except (sqlite3.Error, OSError):
            return False
        return True

    def _newly_checkpointed(self) -> bool:
        """Whether the next write may begin the log anew, for which SQLite waits on the disk.

        Only a checkpoint changes the main file, so its time tells of one.
        """
        before, self._last_checkpoint = self._last_checkpoint, self._path.stat().st_mtime_ns
        return before != self._last_checkpoint

    def close_direct(self) -> None:
        """Close the connection of `try_write`, which declines from now on."""
        self._closed = True
        if self._direct:
            self._direct.close()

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
        async with self._exclusive():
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
    async def _exclusive(self) -> AsyncIterator[None]:
        """Hold the connection for this task, so that no task runs a statement inside another's transaction."""
        if self._holder is asyncio.current_task():
            yield
            return
        async with self._lock:
            self._holder = asyncio.current_task()
            try:
                yield
            except sqlite3.DatabaseError as error:
                self.damaged |= is_damage(error) and not isinstance(error, sqlite3.ProgrammingError)
                raise
            finally:
                self._holder = None


@asynccontextmanager
async def open_database(path: Path, schema: Schema) -> AsyncIterator[Database]:
    """Open or create a database file, and run the migrations of `migrations/<schema>` that it has not had.

    The records database is backed up before a migration, and refused if it is damaged or from a newer Reach. A cache in
    that state is recreated empty.
    """
    version = await asyncio.to_thread(_prepare_records if schema == "records" else _prepare_cache, path)
    async with aiosqlite.connect(path, isolation_level=None) as connection:
        connection.row_factory = sqlite3.Row
        try:
            await connection.executescript(f"PRAGMA journal_mode = WAL; {PRAGMAS}")
            for number, script in migrations(schema).items():
                if number > version:
                    sql = script.read_text(encoding="utf-8")
                    await connection.executescript(f"BEGIN; {sql}; PRAGMA user_version = {number}; COMMIT;")
        except sqlite3.DatabaseError as error:
            raise ReachError(f"{path} cannot be opened: {error}.") from error
        database = Database(connection, path, created=version == 0)
        try:
            yield database
        finally:
            database.close_direct()


def _direct_connection(path: Path) -> sqlite3.Connection:
    """Open a second connection, which neither makes the file, nor waits for a lock, nor runs a checkpoint."""
    direct = sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", timeout=0, isolation_level=None, uri=True)
    direct.executescript(f"{PRAGMAS} PRAGMA wal_autocheckpoint = 0;")
    return direct


def _prepare_records(path: Path) -> int:
    if not path.exists():
        check_not_lost(path)
        path.touch(mode=0o600)
        return 0
    # SQLite notices a file that is cut short only when no write-ahead log is left from a crash.
    version = usable_version(path, "records", thorough=database_files(path)[0].exists())
    if 0 < version < max(migrations("records")):
        back_up_before_migration(path, version)
    return version


def _prepare_cache(path: Path) -> int:
    path.touch(mode=0o600)
    try:
        return usable_version(path, "cache")
    except UnusableDatabase as error:
        log.warning("Rebuilding the cache: %s", error)
        remove_database(path)
        path.touch(mode=0o600)
        return 0
