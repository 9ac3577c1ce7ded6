"""The mark by which Reach knows the blocks of time that it has planned for todos.

A new block carries its mark in its UID, which every client keeps. Once Reach has changed the block, the current mark is
in X-REACH-BLOCK. If a client drops that property, the block is still known, and counts as moved by the person.
"""

import re
import uuid
from dataclasses import dataclass

from reach_connectors.calendars.ical.components import Component

PROPERTY = "X-REACH-BLOCK"
_MARK = re.compile(r"reach-block-([0-9a-z]+)-(\d{1,9})-(\d{1,12})-(\d{1,6})\b", re.ASCII)


@dataclass(frozen=True, slots=True)
class BlockMark:
    todo: str
    """The todo's id."""
    cycle: int = 0
    """For a todo that repeats, and may keep its id, the ordinal of the day on which this occurrence is due."""
    start: int = 0
    """Where Reach put the block, in seconds since the epoch. It is 0 for a block that the person pinned."""
    minutes: int = 0

    def __str__(self) -> str:
        return f"reach-block-{self.todo}-{self.cycle}-{self.start}-{self.minutes}"

    def new_uid(self) -> str:
        return f"{self}-{uuid.uuid4().hex[:16]}"


def read_mark(component: Component) -> BlockMark | None:
    """Return the mark of an event, or None if Reach did not plan it."""
    found = _MARK.match(component.text(PROPERTY)) or _MARK.match(component.text("UID"))
    return BlockMark(found[1], int(found[2]), int(found[3]), int(found[4])) if found else None
