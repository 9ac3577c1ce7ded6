"""Searches an index that another process writes, and checks it for damage."""

import threading
from contextlib import suppress
from datetime import date
from importlib.util import find_spec
from pathlib import Path

from reach_connectors.notes.search.engines import open_index
from reach_connectors.notes.search.index import FORMAT, Engine, Index, IndexDamaged, Query
from reach_connectors.notes.search.index_checksums import IndexChecksums
from reach_connectors.notes.search.searcher import RankedNotes, search


class IndexReader:
    """Thread-safe, blocking access to a search index, which is opened when it is first searched."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine: Engine = engine if find_spec(engine) else "whoosh"
        self.place = folder / f"{self.engine}-{FORMAT}"
        self.ready = False
        """Set by the writer's side once there is an index to read."""
        self.outdated = False
        """Set by the writer's side after each write."""
        self._index: Index | None = None
        self._turn = threading.Lock()
        self._checksums = IndexChecksums(self.place)
        self._being_written = False

    def search(self, text: str, today: date, limit: int) -> RankedNotes:
        """Return the notes that best match a query. Raises `IndexDamaged` if the index cannot be read."""
        with self._turn:
            if not self.ready:
                return RankedNotes([], Query())
            try:
                if not self._being_written:
                    self._checksums.verify()
                return search(self._opened(), text, today, limit)
            except Exception as error:  # an engine fails in any way at all on a damaged file
                self._release()
                raise IndexDamaged(repr(error)) from error

    def superseded(self) -> bool:
        """Whether the only index is in another version's format, so that building a new one is no sign of damage."""
        return not self.place.is_dir() and any(self.place.parent.glob(f"{self.engine}-*"))

    def before_write(self) -> None:
        """Verify the index and suspend its checksums before a write.

        Raises `IndexDamaged`, since a write would make existing damage pass for part of the index.
        """
        with self._turn:
            if self.ready:
                self._checksums.verify()
            self._checksums.discard()
            self._being_written = True

    def after_write(self) -> None:
        """Record new checksums after a write."""
        with self._turn:
            self._checksums.record()
            self._being_written = False

    def close(self) -> None:
        with self._turn:
            self._release()

    def _opened(self) -> Index:
        outdated, self.outdated = self.outdated, False
        if self._index is None:
            self._index = open_index(self.engine, self.place)
        elif outdated:
            self._index.refresh()
        return self._index

    def _release(self) -> None:
        index, self._index = self._index, None
        if index:
            with suppress(Exception):  # a damaged one may not even close
                index.close()
