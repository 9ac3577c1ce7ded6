"""How Reach's own blocks, and invitations that are not accepted, differ from other events, with or without colour."""

from typing import NamedTuple

from textual.content import Content

from reach_daemon.wire.days import Event
from reach_daemon.wording.days import event_mark
from reach_tui.themes import MUTED, WARNING
from reach_tui.widgets.lines import styled_text


class EventMark(NamedTuple):
    sign: str
    """What stands before the title."""
    word: str
    colour: str


BLOCK, PINNED = EventMark("◇ ", "planned", "$secondary"), EventMark("◈ ", "pinned", "$secondary")
ANSWERS = (
    EventMark("? ", "unanswered", WARNING),
    EventMark("~ ", "maybe", "$primary"),
    EventMark("✗ ", "declined", "$foreground"),
)
MARKS = {mark.word: mark for mark in (BLOCK, PINNED, *ANSWERS)}


def mark_of(event: Event) -> EventMark:
    return MARKS.get(event_mark(event)) or EventMark("", "", "$primary" if event.busy else "$foreground")


def marked_title(event: Event, style: str = "") -> Content:
    mark = mark_of(event)
    return styled_text(
        (mark.sign, f"bold {mark.colour}"), (event.title, f"strike {MUTED}" if event.declined else style)
    )
