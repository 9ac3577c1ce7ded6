"""The person's notes folders as one body of notes, to search and to find meetings in."""

import asyncio
import logging
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.folder_watch import watch_folder
from reach_connectors.mounts import KnownFolders
from reach_connectors.notes.action_items import find_actions
from reach_connectors.notes.meetings import minutes_of, summarise
from reach_connectors.notes.note import ParsedNote, read_note
from reach_connectors.notes.passages import NotePassage, cut_snippet
from reach_connectors.notes.search.index import Excerpt, IndexDamaged
from reach_connectors.notes.search.index_reader import IndexReader
from reach_connectors.notes.search.searcher import RankedNotes
from reach_connectors.notes.vaults.loader import VaultLoader
from reach_connectors.notes.vaults.vault import Vault
from reach_connectors.todos.protocol import TodoList
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.errors import Unavailable
from reach_daemon.models.embeddings import Embedder
from reach_daemon.paths import Home
from reach_daemon.sources.note_indexer import NoteIndexer, daily_of
from reach_daemon.sources.semantic_search import DEPTH, SemanticSearch
from reach_daemon.sources.watched_notes import WatchedFiles, WatchedTodos
from reach_daemon.store.database import Database
from reach_daemon.store.embeddings import EmbeddingStore
from reach_daemon.store.note_catalogue import NoteCatalogue, NoteRecord
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import ActionItem, Hit, Hits, Meeting
from reach_daemon.wire.runs import Indexing

log = logging.getLogger(__name__)

WAIT_SECONDS = 20
"""How long a read waits for the index, unless the backlog is large: then it answers from what is there."""
LARGE_BACKLOG = 2000
POLL_SECONDS = 0.05
MOST_MEETINGS = 50
REBUILT = "The search index was damaged or lost, so Reach rebuilt it from the notes."
NO_TANTIVY = 'Search uses Whoosh, because tantivy is not installed. Install "reach-assistant[tantivy]".'


class Notes:
    """Searches the notes, finds meetings in them, and keeps their index current."""

    def __init__(
        self,
        settings: Settings,
        home: Home,
        cache: Database,
        feed: UpdateFeed,
        clock: Clock,
        embedder: Embedder | None = None,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self.folders = list(dict.fromkeys(notes.path for notes in settings.notes))
        self.known_folders = KnownFolders(home.known_folders)
        self._absent: list[Problem] = []
        self._catalogue = NoteCatalogue(cache)
        self._reader = IndexReader(settings.search.engine, home.index)
        loaders = {notes.path: VaultLoader(notes.path, notes.vault_overrides) for notes in settings.notes}
        self._indexer = NoteIndexer(loaders, self._reader, self._catalogue, feed, clock)
        self._meetings = lru_cache(4 * MOST_MEETINGS)(partial(_meetings, settings.me.names))
        filters = {notes.path: notes for notes in settings.notes if notes.todos != "none"}
        self._todo_lists: list[TodoList] = [
            WatchedTodos(notes, settings.label(path), self._indexer, self.known_folders, clock.zone)
            for path, notes in filters.items()
        ]
        self._semantic = SemanticSearch(embedder, EmbeddingStore(cache)) if embedder else None
        if self._semantic:
            self._indexer.on_current = self._semantic.wake

    @property
    def indexing(self) -> Indexing | None:
        return self._indexer.progress

    @property
    def problems(self) -> list[Problem]:
        """The reasons why `meetings` may be incomplete."""
        problems = self._absent + self._indexer.problems
        if self.indexing and not self._indexer.surveyed.is_set():
            return problems + _as_problems("The notes are still being read, so meetings may be missing.")
        return problems

    async def run(self) -> None:
        """Watch the folders and index what changes, until cancelled."""
        await self.absences()  # so that the folders are known before a drive goes
        try:
            async with asyncio.TaskGroup() as group:
                for folder in self.folders:
                    group.create_task(watch_folder(folder, partial(self._indexer.changed, folder)))
                if self._semantic:
                    group.create_task(self._semantic.run())
                if not self.folders:  # otherwise each watch asks for the first look, once it is in place
                    self._indexer.start()
                await asyncio.Future()
        finally:
            await self._indexer.close()
            await asyncio.to_thread(self._reader.close)

    async def sync(self) -> list[Problem]:
        """Scan every folder again, wait for the index, and return what could not be read."""
        self._indexer.rescan()
        await self._indexer.current.wait()
        await self._find("index", 1)  # finds out a damaged one
        await self._indexer.current.wait()
        if self._semantic:
            await self._wait(self._semantic.resting)
        return await self.absences() + self._search_problems()

    async def vaults(self) -> dict[Path, Vault]:
        """Return how each folder is set up now."""
        return await self._indexer.vaults()

    def today(self) -> date:
        return self._clock.today()

    def source(self, folder: Path) -> str:
        """Return the source name that patches to the notes of a folder carry."""
        return f"notes:{self._settings.label(folder)}"

    def writable(self, source: str) -> WatchedFiles:
        """Return the folder that takes a patch with this source."""
        for folder in self.folders:
            if source == self.source(folder):
                return WatchedFiles(source, folder, changed=self._indexer.changed, known=self.known_folders)
        raise ConnectorError(f"{source.partition(':')[2]} is no longer a notes folder in the settings.")

    def todo_lists(self) -> list[TodoList]:
        """Return the checkboxes of each folder as a todo list, where the settings ask for that."""
        return self._todo_lists

    async def search(self, query: str, limit: int) -> Hits:
        """Return the notes that best match a query, each with its best passage.

        It waits for the index to be current, unless the backlog is large.
        """
        found = await self._find(query, max(limit, DEPTH) if self._semantic else limit)
        ranking, terms = found.ranking[:limit], set(found.query.terms)
        if self._semantic and terms and not found.query.narrowed:
            ranking = await self._semantic.fuse(query, found.ranking, limit)
        hits = await asyncio.to_thread(lambda: [_hit(excerpt, score, terms) for excerpt, score in ranking])
        absent = await self.absences()
        problems, complete = absent + self._search_problems(), self._indexer.complete and not absent
        notice, self._indexer.rebuilt = REBUILT if self._indexer.rebuilt else "", False
        return Hits(hits=hits, problems=problems, complete=complete, notice=notice)

    async def named(self, words: list[str], limit: int) -> list[NoteRecord]:
        """The notes whose path or title holds any of the lower-case words."""
        await self._wait(self._indexer.surveyed)
        return await self._catalogue.named(words, limit)

    async def meetings(self, first: date, last: date) -> list[Meeting]:
        """Return the meetings in the notes from the day `first` to the day `last`, both included."""
        await self._wait(self._indexer.surveyed)
        await self.absences()
        entries = await self._catalogue.meetings(first, MOST_MEETINGS)
        found = await asyncio.to_thread(lambda: [one for each in entries for one in self._meetings(each, first, last)])
        return sorted(found, key=lambda meeting: (meeting.date, meeting.path))[:MOST_MEETINGS]

    async def latest_minutes(self, first: date, limit: int) -> list[NoteRecord]:
        """Return the newest meeting notes that are dated `first` or later."""
        await self._wait(self._indexer.surveyed)
        await self.absences()
        return await self._catalogue.latest_meetings(first, limit)

    def meetings_in(self, entry: NoteRecord) -> list[tuple[date, ParsedNote]]:
        """Read a note, and return the date and text of each meeting in it. Blocks, and raises `ConnectorError`."""
        return _minutes(entry, date.min, date.max)

    async def meeting_entry(self, meeting: Meeting) -> NoteRecord | None:
        """Return what the catalogue knows of a meeting's note, or None if the note is gone."""
        entries = await self._catalogue.meetings(meeting.date, MOST_MEETINGS)
        return next((entry for entry in entries if entry.path == meeting.path), None)

    async def meeting_text(self, meeting: Meeting) -> str:
        """Return the text of a meeting's notes, or "" if the note is gone."""
        for entry in await self._catalogue.meetings(meeting.date, MOST_MEETINGS):
            if entry.path == meeting.path:
                with suppress(ConnectorError):
                    if text := await asyncio.to_thread(_prose, entry, meeting):
                        return text
        return ""

    async def absences(self) -> list[Problem]:
        """A problem for each folder whose drive seems to be unmounted."""
        absences = await asyncio.to_thread(lambda: {each: self.known_folders.absence(each) for each in self.folders})
        self._absent = [Problem(source=folder.name, message=why) for folder, why in absences.items() if why]
        return self._absent

    async def _find(self, query: str, limit: int) -> RankedNotes:
        for _ in range(2):
            await self._wait(self._indexer.current)
            try:
                return await asyncio.to_thread(self._reader.search, query, self._clock.today(), limit)
            except IndexDamaged as error:
                log.warning("The index is damaged and will be rebuilt: %s", error)
                self._reader.ready = False
                self._indexer.rebuild()
        raise Unavailable("The index of the notes cannot be read, even when built again. See the daemon's log.")

    async def _wait(self, state: asyncio.Event) -> None:
        self._indexer.start()
        await self.vaults()
        for _ in range(int(WAIT_SECONDS / POLL_SECONDS)):
            if state.is_set() or (self.indexing and self.indexing.total > LARGE_BACKLOG):
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await state.wait()

    def _search_problems(self) -> list[Problem]:
        problems = list(self._indexer.problems)
        if self._reader.engine != self._settings.search.engine:
            problems += _as_problems(NO_TANTIVY)
        problems += _as_problems(self._semantic.notice if self._semantic else "")
        if not self._indexer.current.is_set():
            count = f" ({self.indexing.done} of {self.indexing.total} notes)" if self.indexing else ""
            problems = _as_problems(f"Indexing is under way{count}, so some notes may be missing.") + problems
        return problems


def _as_problems(message: str) -> list[Problem]:
    return [Problem(source="notes", message=message)] if message else []


def _hit(excerpt: Excerpt, score: float, terms: set[str]) -> Hit:
    snippet = cut_snippet(
        NotePassage(excerpt.line, excerpt.text), terms, markdown=not excerpt.path.lower().endswith(".txt")
    )
    return Hit(
        path=excerpt.path,
        line=snippet.line,
        title=excerpt.title,
        snippet=snippet.text,
        score=round(score, 6),
        file=excerpt.file,
        matches=snippet.matches,
    )


def _minutes(entry: NoteRecord, first: date, last: date) -> list[tuple[date, ParsedNote]]:
    note = read_note(Path(entry.folder), entry.path, daily_of(entry))
    return list(minutes_of(note, date.fromisoformat(entry.day), first, last))


def _prose(entry: NoteRecord, meeting: Meeting) -> str:
    notes = [note for _, note in _minutes(entry, meeting.date, meeting.date) if note.title == meeting.title]
    return "\n".join(line for note in notes for line in note.prose if line.strip())


def _meetings(my_names: list[str], entry: NoteRecord, first: date, last: date) -> list[Meeting]:
    try:
        return [_meeting(my_names, entry, day, note) for day, note in _minutes(entry, first, last)]
    except ConnectorError:  # changed a moment ago; the catalogue is about to say how
        return []


def _meeting(my_names: list[str], entry: NoteRecord, day: date, note: ParsedNote) -> Meeting:
    actions = find_actions(note, my_names)
    return Meeting(
        path=entry.path,
        title=note.title,
        date=day,
        summary=summarise(note, {action.line for action in actions}),
        action_items=[ActionItem(path=entry.path, **vars(action)) for action in actions],
    )
