"""All of the person's sources together."""

import asyncio
from collections.abc import Iterable, Iterator
from datetime import datetime

from reach_daemon.sources.context import SourceContext
from reach_daemon.sources.protocol import Source
from reach_daemon.wire.base import Problem
from reach_daemon.wire.runs import Indexing


class Sources:
    """Iterating gives each `Source`. The routines read `calendars`, `notes` and `todos` by name."""

    def __init__(self, kinds: Iterable[type[Source]], context: SourceContext) -> None:
        self._sources = [kind(context) for kind in kinds]
        self.calendars = context.calendars
        self.minutes = context.minutes
        self.notes = context.notes
        self.todos = context.todos

    def __iter__(self) -> Iterator[Source]:
        return iter(self._sources)

    @property
    def synced(self) -> datetime | None:
        """When the oldest copy that any source keeps was current, or None if one never was."""
        times = [time for source in self for time in source.status().synced]
        return None if None in times else min(filter(None, times), default=None)

    @property
    def indexing(self) -> Indexing | None:
        """The progress of the first source that is building an index, if any is."""
        return next(filter(None, (source.status().indexing for source in self)), None)

    async def sync(self) -> list[Problem]:
        """Read every source again, and return what could not be read."""
        first = await asyncio.gather(*(source.sync() for source in self if not source.reads_other_sources))
        then = await asyncio.gather(*(source.sync() for source in self if source.reads_other_sources))
        return list(dict.fromkeys(problem for problems in (*first, *then) for problem in problems))
