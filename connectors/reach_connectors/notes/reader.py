"""The reading side of an index that another process writes."""

import threading
from contextlib import suppress
from datetime import date
from importlib.util import find_spec
from pathlib import Path

from reach_connectors.notes.index import FORMAT, Damaged, Engine, Index, Query, open_index
from reach_connectors.notes.search import Found, search


class IndexReader:
    """Opens the index when first searched. `search` and `close` block, and any thread may call them."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine: Engine = engine if find_spec(engine) else "whoosh"
        self.place = folder / f"{self.engine}-{FORMAT}"
        self.ready = False
        """Set by the writer's side once there is an index to read."""
        self.outdated = False
        """Set by the writer's side after each write."""
        self._index: Index | None = None
        self._turn = threading.Lock()

    def search(self, text: str, today: date, limit: int) -> Found:
        """Raises `Damaged`."""
        with self._turn:
            if not self.ready:
                return Found([], Query())
            try:
                return search(self._opened(), text, today, limit)
            except Exception as error:  # an engine fails in any way at all on a damaged file
                self._release()
                raise Damaged(repr(error)) from error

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
