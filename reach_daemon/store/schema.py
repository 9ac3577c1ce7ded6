"""The versions of a database file, and whether this Reach can use it. Everything here blocks."""

import sqlite3
from contextlib import closing
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

from reach_daemon.errors import ReachError

Schema = Literal["records", "cache"]
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Unusable(ReachError):
    """The file itself is at fault, unlike one that is locked or on a full disk."""


class Damaged(Unusable):
    def __init__(self, path: Path, schema: Schema, cause: object) -> None:
        fix = "Bring back a backup with `reach restore FILE`, or move it and audit.head away to start afresh."
        super().__init__(f"{path} is damaged ({cause}). {fix if schema == 'records' else ''}".strip())


class Newer(Unusable):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a newer Reach. Upgrade Reach, or `reach restore` an older backup.")


def migrations(schema: Schema) -> dict[int, Traversable]:
    """The scripts by their numbers, in order."""
    scripts = (resources.files(__package__) / "migrations" / schema).iterdir()
    numbered = {int(script.name.partition("_")[0]): script for script in scripts if script.name.endswith(".sql")}
    return dict(sorted(numbered.items()))


def usable_version(path: Path, schema: Schema, *, thorough: bool = True) -> int:
    """The number of the last migration that an existing file has had. `thorough` reads every page."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
            [(verdict,)] = connection.execute("PRAGMA quick_check(1)") if thorough else [("ok",)]
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise Damaged(path, schema, error) from error
        raise ReachError(f"{path} cannot be opened: {error}.") from error
    if verdict != "ok":
        raise Damaged(path, schema, verdict.splitlines()[-1])
    if version > max(migrations(schema)):
        raise Newer(path)
    return int(version)


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in DAMAGE


def database_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "")]


def remove_database(path: Path) -> None:
    for file in database_files(path):
        file.unlink(missing_ok=True)
