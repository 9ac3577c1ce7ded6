"""The mark by which Reach knows the blocks of time that it has planned for todos.

A new block carries its mark in its UID, which every client keeps. Once Reach has changed the block, the current mark is
in X-REACH-BLOCK. If a client drops that property, the block is still known, and counts as moved by the person.
"""

import re

from reach_connectors.calendars.ical.components import Component
from reach_connectors.calendars.model import BlockMark

PROPERTY = "X-REACH-BLOCK"
_MARK = re.compile(r"reach-block-([0-9a-z]+)-(\d{1,9})-(\d{1,12})-(\d{1,6})\b", re.ASCII)


def read_mark(component: Component) -> BlockMark | None:
    """Return the mark of an event, or None if Reach did not plan it."""
    found = _MARK.match(component.text(PROPERTY)) or _MARK.match(component.text("UID"))
    return BlockMark(found[1], int(found[2]), int(found[3]), int(found[4])) if found else None
