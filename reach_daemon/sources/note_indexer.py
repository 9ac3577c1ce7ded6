"""Keeps the catalogue and the index in step with the notes folders."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import accumulate
from pathlib import Path

from reach_connectors.notes.dates import find_date
from reach_connectors.notes.file_listing import NoteFile, list_notes
from reach_connectors.notes.search.index import FORMAT, IndexDamaged
from reach_connectors.notes.search.index_reader import IndexReader
from reach_connectors.notes.search.index_worker import IndexWorker, NoteMetadata
from reach_connectors.notes.vaults.loader import VaultLoader
from reach_connectors.notes.vaults.vault import Vault
from reach_daemon.clock import Clock
from reach_daemon.store.note_catalogue import NoteCatalogue, NoteRecord
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.base import Problem
from reach_daemon.wire.runs import Indexing, Update

log = logging.getLogger(__name__)

SURVEY_BATCH = 500
INDEX_BATCH = 4000
INDEX_BATCH_BYTES = 4_000_000
BULK = 20
"""More notes than this get a progress report. More changed paths than ten times this get one listing of everything."""
LINGER_SECONDS = 3
MOST_PROBLEMS = 50


class NoteIndexer:
    """Updates the note catalogue and the search index in the background.

    Its one task starts when a note has changed. The task and its worker process end when they are idle.
    """

    def __init__(
        self,
        loaders: dict[Path, VaultLoader],
        reader: IndexReader,
        catalogue: NoteCatalogue,
        feed: UpdateFeed,
        clock: Clock,
    ) -> None:
        self._folders = list(loaders)
        self._loaders = loaders
        self._vaults: dict[Path, Vault] = {}
        self._reader = reader
        self._catalogue = catalogue
        self._feed = feed
        self._clock = clock
        self._worker = IndexWorker()
        self._task: asyncio.Task[None] | None = None
        self._changed: dict[Path, set[str]] = {}
        self._wake = asyncio.Event()
        self._opened = self._damaged = False
        self._unlisted: dict[str, Problem] = {}
        self._unread: list[Problem] = []
        self._failure: list[Problem] = []
        self.surveyed = asyncio.Event()
        """Set while the catalogue has every change that is known."""
        self.current = asyncio.Event()
        """Set while the index has too."""
        self.progress: Indexing | None = None
        self.counts: dict[Path, int] = {}
        """How many notes each folder had when last listed whole."""
        self.changes = 0
        """Goes up whenever a note may have changed."""
        self.rebuilt = False
        """Set when a damaged index is thrown away. Whoever tells the person clears it."""
        self.on_current: Callable[[], None] = lambda: None

    @property
    def problems(self) -> list[Problem]:
        """The notes that cannot be read, and why indexing failed if it did."""
        settings = [_problem(str(folder), text) for folder, vault in self._vaults.items() for text in vault.problems]
        found = [*self._failure, *settings, *self._unlisted.values(), *self._unread]
        more = Problem(source="notes", message=f"{len(found) - MOST_PROBLEMS} more notes cannot be read.")
        return found if len(found) <= MOST_PROBLEMS else [*found[:MOST_PROBLEMS], more]

    @property
    def complete(self) -> bool:
        """Whether the index holds every note that can be read."""
        return self.current.is_set() and not self._failure

    def start(self) -> None:
        """Scan all folders, unless indexing has already started."""
        if self._task is None:
            self.rescan()

    def rescan(self) -> None:
        """Compare all folders with the catalogue again."""
        self._changed = {folder: {""} for folder in self._folders}
        self._schedule()

    def changed(self, folder: Path, path: str) -> None:
        """Schedule a file or subfolder, given relative to its notes folder, for indexing."""
        self._changed.setdefault(folder, set()).add(path)
        self._schedule()

    async def vaults(self) -> dict[Path, Vault]:
        """Return each folder's settings as they are now, and scan a folder again if they have changed."""
        vaults = await asyncio.to_thread(lambda: {folder: each.load() for folder, each in self._loaders.items()})
        before, self._vaults = self._vaults, vaults
        for folder, vault in before.items():
            if vault != vaults[folder]:
                self.changed(folder, "")
        return vaults

    def rebuild(self) -> None:
        """Discard the search index and build it again."""
        self._damaged = True
        self._schedule()

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._task = None

    def _schedule(self) -> None:
        self.changes += 1
        self.surveyed.clear()
        self.current.clear()
        self._wake.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        try:
            while self._wake.is_set():
                await self._attempt()
                with suppress(TimeoutError):
                    async with asyncio.timeout(LINGER_SECONDS):
                        await self._wake.wait()
                if not self._wake.is_set():
                    await self._worker.stop()
        finally:
            await self._worker.stop()

    async def _attempt(self) -> None:
        try:
            await self._catch_up()
            self._failure = []
        except Exception as error:  # whoever waits must hear of it; the next change or sync tries again
            log.exception("Indexing failed")
            self._failure = [Problem(source="notes", message=f"The notes could not be indexed: {error}.")]
            await self._worker.stop()
            self._wake.clear()
            self._changed = {folder: {""} for folder in self._folders}
        if self.progress:
            self._feed.publish_transient(
                Update(kind="indexing", data={"done": self.progress.total, "total": self.progress.total})
            )
        self.progress = None
        if not self._wake.is_set():
            self.surveyed.set()
            self.current.set()
            self.on_current()

    async def _catch_up(self) -> None:
        """Index the backlog in batches. It looks for new changes between them, so an edit need not wait for a vault."""
        done = rebuilds = 0
        while True:
            self._wake.clear()
            await self._survey()
            await self._open()
            if not self._wake.is_set():
                self.surveyed.set()
            if not (batch := _fitting(await self._catalogue.to_index(INDEX_BATCH))):
                return
            try:
                await self._index(batch, done, done + await self._catalogue.backlog())
                done += len(batch)
            except IndexDamaged as error:
                if rebuilds:
                    raise
                log.warning("The index is damaged and will be rebuilt: %s", error)
                self._damaged, done, rebuilds = True, 0, 1

    async def _open(self) -> None:
        """Check the catalogue against the index. Each needs the other, so if either is lost the index is rebuilt."""
        self.rebuilt |= self._damaged
        if not self._opened:
            self.rebuilt |= self._catalogue.started_empty and self._reader.place.is_dir()
            await self._catalogue.keep_only([str(folder) for folder in self._folders])
            self._reader.ready = await self._catalogue.any_indexed() and not self._reader.superseded()
            self._damaged |= not self._reader.ready
            self._opened = True
            self._unread = await self._read_problems()
        if self._damaged or (self._reader.ready and not self._reader.place.is_dir()):
            self.rebuilt |= self._reader.ready
            self._damaged = self._reader.ready = False
            await self._catalogue.forget_index()
            await asyncio.to_thread(self._reader.close)
            await asyncio.to_thread(shutil.rmtree, self._reader.place.parent, ignore_errors=True)

    async def _survey(self) -> None:
        await self.vaults()
        changed, self._changed = self._changed, {}
        found: dict[str, NoteFile] = {}
        gone: set[str] = set()
        for folder, paths in changed.items():
            for path in [""] if "" in paths or len(paths) > 10 * BULK else paths:
                fresh, missing = await self._compare(folder, path)
                found |= fresh
                gone |= missing
        await self._catalogue.mark_gone(gone)
        newest = sorted(found, key=lambda file: -found[file].modified)
        for start in range(0, len(newest), SURVEY_BATCH):
            self._report(0, len(newest))
            batch = [found[file] for file in newest[start : start + SURVEY_BATCH]]
            facts = await self._worker.survey([(note.folder, note.path, self._daily(note)) for note in batch])
            await self._catalogue.save(list(map(self._entry, batch, facts)))
        if found or gone:
            self._unread = await self._read_problems()
            self._feed.publish_transient(Update(kind="sources", data={"source": "notes"}))

    async def _compare(self, folder: Path, path: str) -> tuple[dict[str, NoteFile], set[str]]:
        """Return the notes at or below a path that are new or changed, and those that are gone."""
        under = str(folder / path)
        known = await self._catalogue.stamps(str(folder), under)
        listing = await asyncio.to_thread(
            list_notes, folder, path, self._folders, known, partial(_mark, self._vaults[folder])
        )
        if not path:
            self.counts[folder] = listing.count
        kept = {file: problem for file, problem in self._unlisted.items() if not Path(file).is_relative_to(under)}
        self._unlisted = kept | {file: _problem(str(folder), message) for file, message in listing.problems.items()}
        return listing.files, set(listing.unseen)

    def _daily(self, note: NoteFile) -> str:
        return str(self._vaults[Path(note.folder)].day_of(note.path) or "")

    def _entry(self, note: NoteFile, facts: NoteMetadata) -> NoteRecord:
        day = facts.day or self._clock.at(note.modified).date().isoformat()
        size = 0 if facts.problem else note.size
        where = f"{note.folder}/{note.path}", note.folder, note.path
        meeting = facts.meeting and not self._vaults[Path(note.folder)].is_excluded(note.path)
        return NoteRecord(*where, note.stamp, size, note.modified, facts.title, day, meeting, facts.problem)

    async def _read_problems(self) -> list[Problem]:
        return [_problem(entry.folder, entry.problem or "") for entry in await self._catalogue.unreadable()]

    async def _index(self, batch: list[NoteRecord], done: int, total: int) -> None:
        notes = [(entry.folder, entry.path, entry.day) for entry in batch if entry.stamp and not entry.problem]
        self._report(done, total)
        files, progress = [entry.file for entry in batch], partial(self._report, total=total, before=done)
        await asyncio.to_thread(self._reader.before_write)
        await self._worker.index(self._reader.engine, self._reader.place, files, notes, progress)
        await asyncio.to_thread(self._reader.after_write)
        await self._catalogue.mark_indexed(batch)
        self._reader.ready = self._reader.outdated = True

    def _report(self, done: int, total: int, before: int = 0) -> None:
        if total > BULK:
            self.progress = Indexing(done=min(before + done, total - 1), total=total)
            self._feed.publish_transient(Update(kind="indexing", data=self.progress.as_json()))


def _mark(vault: Vault, path: str) -> str:
    """What a note's entry depends on besides its file, so that the note is read again when that changes."""
    return f":{FORMAT}:{vault.day_of(path) or ''}:{vault.is_excluded(path):d}"


def daily_of(entry: NoteRecord) -> date | None:
    """Return the day of a note that was a daily note when it was last read, which its stamp records."""
    return find_date((entry.stamp or "::").split(":")[-2])


def _fitting(entries: list[NoteRecord]) -> list[NoteRecord]:
    sizes = accumulate(entry.size if entry.stamp else 0 for entry in entries)
    return entries[: max(1, sum(size <= INDEX_BATCH_BYTES for size in sizes))]


def _problem(folder: str, message: str) -> Problem:
    return Problem(source=Path(folder).name, message=message)
