"""Makes one plan of the changes to a set of events."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from typing import Any

from reach_connectors.calendars.model import Participant, Revision
from reach_connectors.patches import Patch
from reach_daemon.errors import Ambiguous
from reach_daemon.sources.calendars import Calendars
from reach_daemon.store.plans import Plan, combine
from reach_daemon.toolbox.events.formatting import one_line
from reach_daemon.toolbox.events.selection import SelectedEvent
from reach_daemon.wire.days import Event


@dataclass(frozen=True)
class PlannedEvent:
    """One event of a set, with the plan that changes it."""

    member: SelectedEvent
    plan: Plan


async def combine_event_plans(
    calendars: Calendars, verb: str, parts: list[PlannedEvent], arguments: dict[str, Any]
) -> Plan:
    """Combine the plans for several events into one, and warn if the events would overlap each other.

    `verb` is the summary, with {} for the count. `arguments` are those besides `event` that a fresh plan needs.
    """
    if len(parts) == 1:
        return parts[0].plan
    series = sum(part.member.scope != "this" for part in parts)
    count = f"{len(parts)} events" + (f" ({series} of them repeating)" if series else "")
    pinned = {**arguments, "event": " ".join(part.member.pinned for part in parts)}
    plan = combine(verb.format(count), [_attributed(part) for part in parts], pinned)
    warnings = [*_new_overlaps(parts), *plan.warnings]
    return plan.model_copy(update={"patches": await _patches(calendars, parts), "warnings": warnings})


def _attributed(part: PlannedEvent) -> Plan:
    """Return an event's plan with its title in each warning, and with previews that say if a series changes."""
    title, plan = one_line(part.member.occurrence.title), part.plan
    changes: dict[str, Any] = {"warnings": [f'"{title}": {warning}' for warning in plan.warnings]}
    if part.member.scope != "this":
        extent = "\nThe whole series" if part.member.scope == "all" else "\nAnd all that follow"
        changes |= {"before": plan.before and plan.before + extent, "after": plan.after and plan.after + extent}
    return plan.model_copy(update=changes)


async def _patches(calendars: Calendars, parts: list[PlannedEvent]) -> list[Patch]:
    """Return the patches for a set of changes. Occurrences of one series share a resource, and so one patch."""
    by_item = defaultdict(list)
    for part in parts:
        by_item[part.member.occurrence.calendar, part.member.occurrence.uid].append(part)
    patches = []
    for same in by_item.values():
        if len(same) == 1:
            patches += same[0].plan.patches
        elif any(part.member.scope != "this" for part in same):
            title = same[0].member.occurrence.title
            raise Ambiguous(f'Do you mean the series "{title}", or single occurrences of it?', {"candidates": []})
        else:
            edits = [(part.member.occurrence, _revision(part.plan)) for part in same]
            patches += (await calendars.change_occurrences(edits)).patches
    return patches


def _revision(plan: Plan) -> Revision | None:
    before, after = plan.event_before, plan.event_after
    if before is None or after is None:
        return None
    title = None if after.title == before.title else after.title
    was, now = ({each.address: each.name for each in event.participants if not each.me} for event in (before, after))
    return Revision(
        after.start,
        after.end,
        title,
        None if after.location == before.location else after.location,
        answer=None if after.response == before.response else after.response,
        invite=tuple(Participant(address, name) for address, name in now.items() if address not in was),
        uninvite=tuple(address for address in was if address not in now),
    )


def _new_overlaps(parts: list[PlannedEvent]) -> list[str]:
    """Return a warning for each pair of the events that would clash with each other, and does not now."""
    return [
        one_line(f'"{a.event_after.title}" and "{b.event_after.title}" would clash with each other.')
        for a, b in combinations([part.plan for part in parts], 2)
        if a.event_after and b.event_after and a.event_before and b.event_before
        if _overlap(a.event_after, b.event_after) and not _overlap(a.event_before, b.event_before)
    ]


def _overlap(a: Event, b: Event) -> bool:
    timed = isinstance(a.start, datetime) and isinstance(b.start, datetime)
    return timed and a.busy and b.busy and a.start < b.end and b.start < a.end
