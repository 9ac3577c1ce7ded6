"""Finds the blocks that the person deleted, by comparing the calendar with the plans that Reach wrote."""

from collections.abc import Sequence
from datetime import datetime

from reach_connectors.calendars.model import Occurrence
from reach_daemon.store.proposals import ProposalRecord
from reach_daemon.wire.days import Event


def find_deleted(applied: Sequence[ProposalRecord], blocks: Sequence[Occurrence], now: datetime) -> list[Event]:
    """Return the blocks that are not yet over, which Reach placed and did not free, and which no calendar has.

    One is forgotten once a later plan has given its todo new time.
    """
    placed: dict[str, Event] = {}
    for record in sorted(applied, key=lambda record: record.decided or record.created):
        plan = record.plan
        added = {block.todo for block in plan.schedule.blocks if block.change == "add"} if plan.schedule else set()
        placed = {id: each for id, each in placed.items() if each.block not in added or id in plan.known_blocks}
        for change in plan.changes:
            if change.event_after and change.event_after.block:
                placed[change.event_after.id] = change.event_after
            elif change.event_before and change.reason:  # only Reach's own removals have a reason
                placed.pop(change.event_before.id, None)
    ids, times = {each.id for each in blocks}, {(each.block, each.start) for each in blocks}
    gone = (each for each in placed.values() if each.id not in ids and (each.block, each.start) not in times)
    return [each for each in gone if isinstance(each.end, datetime) and each.end > now]
