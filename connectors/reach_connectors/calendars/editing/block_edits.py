"""Plans the adding and changing of blocks, the events that hold time for todos. Nothing here writes."""

from datetime import datetime

from reach_connectors.calendars.editing.drafts import ItemDraft
from reach_connectors.calendars.editing.event_edits import explain_edit_errors
from reach_connectors.calendars.ical.block_marks import PROPERTY
from reach_connectors.calendars.model import BlockMark, Occurrence
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.errors import Stale
from reach_connectors.patches import Patch


def plan_block(
    calendar: CalendarSnapshot,
    old: Occurrence | None,
    title: str,
    times: tuple[datetime, datetime],
    mark: BlockMark,
    now: datetime,
) -> Patch:
    """Return the patch that adds a block, or that gives the block `old` this title, these times and this mark."""
    if old and calendar.find(old.id) != old:
        raise Stale(f'"{old.title}" has just changed in {calendar.name}.')
    with explain_edit_errors(title):
        draft = ItemDraft.of(calendar, old.uid) if old else ItemDraft.new(calendar, "VEVENT", now, mark.new_uid())
        event = draft.components[0]
        event.set_text("SUMMARY", title)
        draft.set_times(event, *times)
        event.set(PROPERTY, str(mark))
        return draft.patch()
