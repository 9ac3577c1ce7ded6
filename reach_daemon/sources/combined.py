"""All of the person's sources together."""

import asyncio
from dataclasses import dataclass

from reach_daemon.sources.calendars import Calendars
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.todos import Todos
from reach_daemon.wire.base import Problem


@dataclass(frozen=True)
class Sources:
    calendars: Calendars
    notes: Notes
    todos: Todos

    async def sync(self) -> list[Problem]:
        calendars, notes = await asyncio.gather(self.calendars.sync(), self.notes.sync())
        return list(dict.fromkeys([*calendars, *notes, *await self.todos.sync()]))
