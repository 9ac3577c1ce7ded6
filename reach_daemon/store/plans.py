"""The stored form of a write: the exact change, and what the person is shown of it."""

from typing import Any

from reach_connectors.patches import Patch
from reach_daemon.wire.base import Instant, Shape
from reach_daemon.wire.calls import Alternative, Level
from reach_daemon.wire.days import Event


class Plan(Shape):
    summary: str
    """One line, as an order: Move "Dentist" to Thursday 11 March 2027, 15:00–16:00."""
    before: str | None
    after: str | None
    patches: list[Patch]
    """Written in order, so put what adds before what removes."""
    target: str
    """The calendar, todo list or note, as standing rules name it."""
    pinned: dict[str, Any]
    """Arguments that mean the same on any day (ids and ISO times), for a fresh plan or an edit."""
    level: Level = "write"
    """Can raise the tool's level, never lower it."""
    warnings: list[str] = []
    expires: Instant | None = None
    undoable: bool = True
    beyond_undo: str = ""
    """What an undo cannot take back, such as an invitation."""
    event_before: Event | None = None
    event_after: Event | None = None
    clashes: list[str] = []
    """The ids of the events that the warnings name as clashing."""
    alternatives: list[Alternative] = []
    edition: str = ""
    """For a tool of the person's own, the version and revision that made the plan."""
