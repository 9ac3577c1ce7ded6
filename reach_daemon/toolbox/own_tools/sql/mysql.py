"""One transaction on a MySQL or MariaDB server, through PyMySQL."""

import logging
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pymysql
from pymysql.constants import CLIENT, FIELD_TYPE
from pymysql.converters import conversions
from pymysql.cursors import Cursor, SSCursor

from reach_connectors.errors import Uncertain, Unreachable
from reach_daemon.errors import ReachError, SettingsError, TimedOut
from reach_daemon.toolbox.own_tools.sql import mysql_statements
from reach_daemon.toolbox.own_tools.sql.statements import (
    CONNECTION_LOST,
    LOCKED,
    NO_CONNECTION,
    ONLY_READS,
    TOO_SLOW,
    Execute,
    scalars,
)

log = logging.getLogger(__name__)

OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
GRACE = 1.05
"""The client waits this much longer than the server's limit, which MySQL applies only to a SELECT."""

# The numbers of the servers' errors and warnings.
NOT_ROLLED_BACK = 1196
READ_ONLY = 1792
TIMEOUTS = (1969, 3024)
LOCKS = (1205, 1213)
LOST = (1053, 1927, 2006, 2013, 2055)
CUT_SHORT = (1260, 1301, 1931)
"""Warnings with which the server returns a wrong result: a cut GROUP_CONCAT, too long a value, a cut recursion."""

WITHOUT_TRANSACTIONS = """
    SELECT table_name, engine FROM information_schema.tables JOIN information_schema.engines USING (engine)
    WHERE table_schema IN %(schemas)s AND table_name IN %(names)s AND transactions <> 'YES'
"""


def connection_options(address: str, folder: Path) -> dict[str, Any]:
    """Turn a mysql:// or mariadb:// address into the driver's options. Raises `SettingsError`."""
    try:
        parts = urlsplit(address)
        port, given = parts.port or 3306, dict(parse_qsl(parts.query, keep_blank_values=True))
    except ValueError:
        raise SettingsError("Write database as mysql://USER:PASSWORD@HOST:PORT/NAME, percent-encoded.") from None
    if parts.fragment or not all(name in OPTIONS and value for name, value in given.items()):
        raise SettingsError(f"A MySQL address takes only {', '.join(OPTIONS)}. Percent-encode its password.")
    paths = {name: str(folder / Path(value).expanduser()) for name, value in given.items()}
    if "ssl_ca" not in given and given.keys() & {"ssl_cert", "ssl_key"}:
        raise SettingsError("ssl_cert and ssl_key need ssl_ca, by which the server is checked.")
    tls = None
    if "ssl_ca" in given:
        try:
            tls = ssl.create_default_context(cafile=None if given["ssl_ca"] == "system" else paths["ssl_ca"])
            if "ssl_cert" in given:
                tls.load_cert_chain(paths["ssl_cert"], paths.get("ssl_key"), password="")
        except OSError as error:
            raise SettingsError(f"A certificate or key for the database cannot be read: {error.strerror}.") from None
    return {
        "host": parts.hostname or "localhost",
        "port": port,
        "user": unquote(parts.username or "") or None,
        "password": unquote(parts.password or "").encode(),
        "database": unquote(parts.path.strip("/")) or None,
        "unix_socket": paths.get("unix_socket"),
        "ssl": tls,
        "ssl_disabled": "unix_socket" in given and not tls,
    }


@contextmanager
def transaction(options: dict[str, Any], seconds: float, most_rows: int, *, reads: bool) -> Iterator[Execute]:
    """Connect, give a function that runs statements, and commit unless the block raises."""
    session = _Session(options, seconds, reads)
    with closing(session):
        try:
            session.begin(most_rows)
            yield session.execute
            session.commit()
        except (pymysql.Error, ReachError) as error:
            if not reads and not session.roll_back():
                raise Uncertain("The write failed, and it had changed a table that cannot roll back") from None
            raise session.explain(error) if isinstance(error, pymysql.Error) else error from None


class _Session:
    def __init__(self, options: dict[str, Any], seconds: float, reads: bool) -> None:
        self._deadline = time.monotonic() + seconds
        self._reads = reads
        self._database = options["database"] or ""
        self._cursor: Cursor | None = None
        self._committing = False
        try:
            self._connection = pymysql.connect(
                **options,
                charset="utf8mb4",
                client_flag=CLIENT.FOUND_ROWS,  # a row that is set to what it was counts, as in other databases
                conv=conversions | {FIELD_TYPE.TIME: str},
                connect_timeout=min(10, seconds / 2),
                read_timeout=seconds * GRACE,
                write_timeout=seconds * GRACE,
            )
        except pymysql.Error as error:
            log.warning("MySQL cannot be reached: %s", error)
            raise Unreachable(NO_CONNECTION) from None

    def begin(self, most_rows: int) -> None:
        wait = max(1, int(min(5, self._seconds_left() / 2)))
        self._query("SET innodb_lock_wait_timeout = %(wait)s, lock_wait_timeout = %(wait)s", wait=wait)
        if self._reads:  # the protocol cannot stop a result half way, so the server must
            self._query("SET sql_select_limit = %(rows)s", rows=most_rows + 1)
            self._query("SET SESSION TRANSACTION READ ONLY")
        self._connection.begin()

    def execute(self, statement: str, values: dict[str, Any]) -> Cursor:
        parsed = mysql_statements.parse(statement, values, reads=self._reads)
        self._finish_statement()
        names = tuple(parsed.identifiers)
        if not self._reads:
            for table, engine in self._query(WITHOUT_TRANSACTIONS, schemas=(self._database, *names), names=names):
                raise ReachError(f"The table {table} uses {engine}, which cannot roll back. Convert it to InnoDB.")
        if "MariaDB" in self._connection.get_server_info():
            self._query("SET max_statement_time = %(seconds)s", seconds=self._seconds_left())
        else:
            self._query("SET max_execution_time = %(ms)s", ms=int(self._seconds_left() * 1000))
        self._cursor = cursor = self._connection.cursor(SSCursor if self._reads else Cursor)
        cursor.execute(parsed.text, scalars(values))
        if parsed.selects and cursor.description:
            cursor.rowcount = 0  # the driver counts the rows that it found, which were not changed
        return cursor

    def commit(self) -> None:
        self._finish_statement()
        self._seconds_left()  # some functions, such as SLEEP, return a value when they are stopped
        self._committing = not self._reads
        self._connection.commit()

    def roll_back(self) -> bool:
        """Roll back, and return False if the server says that some change stays, as a trigger's to MyISAM does."""
        with suppress(pymysql.Error):  # without a connection, the server rolls back by itself
            self._connection.rollback()
            return all(code != NOT_ROLLED_BACK for _, code, _ in self._query("SHOW WARNINGS"))
        return True

    def explain(self, error: pymysql.Error) -> Exception:
        """Turn the driver's error into one that says whether a write can have happened."""
        code = error.args[0] if error.args else None
        if code in LOST or isinstance(error, pymysql.InterfaceError):
            if self._committing:
                return Uncertain(CONNECTION_LOST)
            return TimedOut(TOO_SLOW) if time.monotonic() > self._deadline else Unreachable(CONNECTION_LOST)
        if code in TIMEOUTS:
            return TimedOut(TOO_SLOW)
        if code in LOCKS:
            return Unreachable(LOCKED)
        if code == READ_ONLY and self._reads:
            return ReachError(ONLY_READS)
        return ReachError(f"The database refused: {str(error.args[-1]).rstrip('.')}.")

    def close(self) -> None:
        with suppress(pymysql.Error):
            if self._cursor and self._connection.open:
                self._cursor.close()
        with suppress(pymysql.Error):
            self._connection.close()

    def _finish_statement(self) -> None:
        """Read what is left of the last result, and raise if the server cut it short with only a warning."""
        if self._cursor:
            for _ in self._cursor:
                pass
            self._cursor = None
            for _, code, message in self._query("SHOW WARNINGS"):
                if code in CUT_SHORT:
                    raise ReachError(f"The database gave an incomplete result: {message.rstrip('.')}.")

    def _seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) < 0.002:  # to the server, 0 ms means no limit
            raise TimedOut(TOO_SLOW)
        return left

    def _query(self, statement: str, **values: Any) -> tuple[tuple[Any, ...], ...]:
        with self._connection.cursor() as cursor:
            cursor.execute(statement, values)
            return tuple(cursor)
