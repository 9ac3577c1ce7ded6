"""The catalogue of notes: which version of each was last read, and whether the index has it."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from reach_daemon.store.database import Database, Parameters

COLUMNS = "file, folder, path, stamp, size, modified, title, day, meeting, problem"
PAGE = 2000


class NoteRecord(NamedTuple):
    """What the catalogue knows of one note file."""

    file: str
    folder: str
    path: str
    stamp: str | None
    """Identifies the version of the file that was read. None if the note is gone."""
    size: int
    modified: float
    title: str
    day: str
    meeting: bool
    problem: str | None


class NoteCatalogue:
    def __init__(self, cache: Database) -> None:
        self._cache = cache
        self.started_empty = cache.created

    async def stamps(self, folder: str, under: str) -> dict[str, str]:
        """Map each of a folder's notes at or below the path `under` to its version stamp.

        It reads in pages, which leaves the cache free for other tasks.
        """
        known = "SELECT file, stamp FROM notes WHERE folder = ? AND stamp IS NOT NULL AND"
        stamps = {row["file"]: row["stamp"] for row in await self._cache.fetch(f"{known} file = ?", (folder, under))}
        after, end = f"{under}/", f"{under}0"  # "0" follows "/"
        below = f"{known} file > ? AND file < ? ORDER BY file LIMIT {PAGE}"
        while rows := await self._cache.fetch(below, (folder, after, end)):
            stamps.update((file, stamp) for file, stamp in rows)
            after = rows[-1]["file"]
        return stamps

    async def save(self, entries: Iterable[NoteRecord]) -> None:
        """Add or update notes, and mark them as needing to be indexed and embedded."""
        values = ", ".join("?" * len(NoteRecord._fields))
        new = ", ".join(f"excluded.{name}" for name in NoteRecord._fields)
        await self._cache.execute_many(
            f"INSERT INTO notes ({COLUMNS}) VALUES ({values}) ON CONFLICT DO UPDATE "
            f"SET ({COLUMNS}) = ({new}), indexed = 0, embedded = ''",
            entries,
        )

    async def mark_gone(self, files: Iterable[str]) -> None:
        await self._cache.execute_many(
            "UPDATE notes SET stamp = NULL, indexed = 0, meeting = 0, problem = NULL WHERE file = ?",
            [(file,) for file in files],
        )

    async def keep_only(self, folders: list[str]) -> None:
        """Mark the notes of all other folders as gone."""
        marks = ", ".join("?" * len(folders))
        rows = await self._cache.fetch(f"SELECT file FROM notes WHERE folder NOT IN ({marks})", folders)
        await self.mark_gone(file for (file,) in rows)

    async def to_index(self, limit: int) -> list[NoteRecord]:
        """Return the notes that the index lacks: deleted ones, then the newest, so that a fresh edit is found soon."""
        return await self._entries("NOT indexed ORDER BY stamp IS NULL DESC, modified DESC LIMIT ?", (limit,))

    async def backlog(self) -> int:
        """Count the notes that wait to be indexed."""
        [(count,)] = await self._cache.fetch("SELECT count(*) FROM notes WHERE NOT indexed")
        return int(count)

    async def any_indexed(self) -> bool:
        return await self._cache.one("SELECT 1 FROM notes WHERE indexed LIMIT 1") is not None

    async def mark_indexed(self, entries: list[NoteRecord]) -> None:
        files = [(entry.file,) for entry in entries]
        async with self._cache.transaction():
            await self._cache.execute_many("DELETE FROM notes WHERE file = ? AND stamp IS NULL", files)
            await self._cache.execute_many("UPDATE notes SET indexed = 1 WHERE file = ?", files)

    async def forget_index(self) -> None:
        """Mark every note as not indexed."""
        await self._cache.execute("UPDATE notes SET indexed = 0")

    async def meetings(self, first: date, limit: int) -> list[NoteRecord]:
        """Return the meeting notes dated `first` or later. A running note has the day of its latest entry."""
        return await self._entries("meeting AND day >= ? ORDER BY day, path LIMIT ?", (first.isoformat(), limit))

    async def latest_meetings(self, first: date, limit: int) -> list[NoteRecord]:
        """Like `meetings`, but the newest first."""
        return await self._entries("meeting AND day >= ? ORDER BY day DESC, path LIMIT ?", (first.isoformat(), limit))

    async def unreadable(self) -> list[NoteRecord]:
        return await self._entries("problem IS NOT NULL ORDER BY file", ())

    async def named(self, words: list[str], limit: int) -> list[NoteRecord]:
        """The notes whose path or title holds one of the words, those with the most first."""
        count = " + ".join(["(instr(lower(path || ' ' || title), ?) > 0)"] * len(words))
        where = f"stamp IS NOT NULL AND {count} ORDER BY {count} DESC, length(path), path LIMIT ?"
        return await self._entries(where, (*words, *words, limit)) if words else []

    async def _entries(self, where: str, parameters: Parameters) -> list[NoteRecord]:
        return [
            NoteRecord(*row)
            for row in await self._cache.fetch(f"SELECT {COLUMNS} FROM notes WHERE {where}", parameters)
        ]
