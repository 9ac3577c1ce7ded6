"""Tells meetings from meals, planned work and other events."""

from typing import Literal

from reach_connectors.calendars.model import Occurrence
from reach_connectors.notes.meetings import MEETING, PERHAPS_MEETING
from reach_daemon.toolbox.languages import vocabulary

EventKind = Literal["meeting", "work", "break", "other"]


def event_kind(event: Occurrence) -> EventKind:
    """A meeting has other people, a join link, or a title that says so. Lunch is a break, whoever comes to it."""
    if event.block:
        return "work"
    if vocabulary.MEAL.search(event.title) and not MEETING.search(event.title):
        return "break"
    if event.attendees or event.link or MEETING.search(event.title):
        return "meeting"
    if vocabulary.FOCUS_TIME.search(event.title):
        return "work"
    return "meeting" if PERHAPS_MEETING.search(event.title) else "other"
