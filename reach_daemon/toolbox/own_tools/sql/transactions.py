"""One transaction on the person's database, of whichever kind, with `:name` for a parameter."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reach_connectors.errors import Uncertain, Unreachable
from reach_daemon.errors import InvalidArguments, ReachError, SettingsError, TimedOut
from reach_daemon.toolbox.own_tools.definition import LARGEST_REPLY
from reach_daemon.toolbox.own_tools.sql.statements import (
    CONNECTION_LOST,
    LOCKED,
    NO_CONNECTION,
    ONLY_READS,
    PARTS,
    TOO_SLOW,
    Execute,
    scalars,
)

log = logging.getLogger(__name__)


def transaction(
    place: str, folder: Path, seconds: float, most_rows: int, *, reads: bool
) -> AbstractContextManager[Execute]:
    """Return a context manager for one transaction, which gives a function that runs statements.

    It connects when it is entered, and commits unless the block raises. It blocks the thread. A read may be
    cut off one row after `most_rows`.
    """
    if place.startswith(("postgresql://", "postgres://")):
        if not find_spec("psycopg"):
            raise SettingsError("PostgreSQL needs an extra: pip install 'reach-assistant[postgres]'.")
        return _postgres(place, seconds, reads)
    if place.startswith(("mysql://", "mariadb://")):
        if not find_spec("pymysql"):
            raise SettingsError("MySQL and MariaDB need an extra: pip install 'reach-assistant[mysql]'.")
        from reach_daemon.toolbox.own_tools.sql import mysql

        return mysql.transaction(mysql.connection_options(place, folder), seconds, most_rows, reads=reads)
    if "://" in place:
        raise SettingsError(
            "database is the path of an SQLite file, or an address that starts with postgresql:// or mysql://."
        )
    return _sqlite(folder / Path(place).expanduser(), seconds, reads)


def json_value(value: Any) -> Any:
    """Convert a database value to one that JSON can hold."""
    if isinstance(value, bytes | memoryview):
        return f"[{len(value):,} bytes]"
    if isinstance(value, Decimal):  # a number, unless that would lose digits
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    return value if isinstance(value, str | int | float | list | dict | None) else str(value)


@contextmanager
def _sqlite(path: Path, seconds: float, reads: bool) -> Iterator[Execute]:
    if not path.is_file():
        raise SettingsError(f"The database {path.name} does not exist. Check database in the tool's settings.")
    deadline, address = time.monotonic() + seconds, f"{path.absolute().as_uri()}?mode={'ro' if reads else 'rw'}"
    try:
        with closing(sqlite3.connect(address, min(5, seconds / 2), isolation_level=None, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # an attached file would not be read-only
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LARGEST_REPLY)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("BEGIN" if reads else "BEGIN IMMEDIATE")
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK
            )
            yield lambda statement, values: connection.execute(statement, scalars(values))
            connection.set_authorizer(None)
            connection.commit()
    except OverflowError:
        raise InvalidArguments("A number is too large for the database.") from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise Unreachable(LOCKED) from None
        if code == sqlite3.SQLITE_INTERRUPT:
            raise TimedOut(TOO_SLOW) from None
        only_reads = reads and code == sqlite3.SQLITE_READONLY
        raise ReachError(ONLY_READS if only_reads else f"The database refused: {str(error).rstrip('.')}.") from None


@contextmanager
def _postgres(address: str, seconds: float, reads: bool) -> Iterator[Execute]:
    import psycopg

    def execute(statement: str, values: dict[str, Any]) -> Any:
        left = max(1, int((deadline - time.monotonic()) * 1000))
        connection.execute("SELECT set_config('statement_timeout', %s, true)", [str(left)])
        marked = PARTS.sub(
            lambda part: f"%({part['name']})s" if part["name"] else part[0], statement.replace("%", "%%")
        )
        bound = scalars(values) | {name: value for name, value in values.items() if isinstance(value, list)}
        if reads:  # on the server, so that rows past the cap are never fetched
            return cursors.enter_context(connection.cursor("reach")).execute(marked, bound)
        return connection.execute(marked, bound, prepare=True)  # which takes one statement, and no COMMIT after it

    deadline, committing = time.monotonic() + seconds, False
    try:
        connection = psycopg.connect(address, connect_timeout=max(2, int(min(10, seconds / 2))))
    except psycopg.Error as error:
        log.warning("PostgreSQL cannot be reached: %s", error)
        raise Unreachable(NO_CONNECTION) from None
    try:
        with closing(connection), ExitStack() as cursors:
            connection.read_only = reads
            yield execute
            committing = True
            connection.commit()
    except psycopg.errors.QueryCanceled:
        raise TimedOut(TOO_SLOW) from None
    except psycopg.errors.ReadOnlySqlTransaction:
        raise ReachError(ONLY_READS) from None
    except psycopg.Error as error:
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57")):
            raise (Uncertain if committing else Unreachable)(CONNECTION_LOST) from None
        raise ReachError(f"The database refused: {error.diag.message_primary or error}.") from None
