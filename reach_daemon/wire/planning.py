"""The JSON shapes of a planned day or week."""

import datetime as dt
from typing import Literal

from reach_daemon.wire.base import Instant, Moment, Problem, Shape
from reach_daemon.wire.days import Event, Risk, Slot


class Block(Shape):
    """A stretch of time that is held for a todo, and what the plan does to it."""

    key: str
    """To drop or pin the block, edit the proposal with this added to its `drop` or `pin`."""
    todo: str
    title: str
    start: Instant
    end: Instant
    change: Literal["add", "move", "update", "keep", "remove"]
    """An update changes its title or pins it, and leaves its time."""
    reason: str
    pinned: bool = False
    """True if the person pinned or moved it, so that planning leaves it where it is."""
    was: Slot | None = None
    """Where a block that moves is now."""
    event: str = ""
    """The id of its event, if that exists already."""


class Unplaced(Shape):
    """A todo, or the rest of one, for which the plan has no room."""

    todo: str
    title: str
    minutes: int
    due: Moment | None = None
    at_risk: bool = False
    """True if its deadline would be missed."""
    text: str = ""


class Schedule(Shape):
    """The plan of a day or of several."""

    first: dt.date
    last: dt.date
    events: list[Event] = []
    """The events of those days other than `blocks`. The plan changes none of them."""
    blocks: list[Block] = []
    """By start. Before the plan there are all but the added ones, and after it all but the removed ones."""
    unplaced: list[Unplaced] = []
    """The most pressing 50."""
    more_unplaced: int = 0
    risks: list[Risk] = []
    notes: list[str] = []
    """Sentences on what does not fit, which deadlines are at risk, and what was left out."""
    problems: list[Problem] = []
    text: str = ""
    """The days with their changes, as plain text."""
