"""Plans changes to events, as patches. Nothing here writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from reach_connectors.calendars.editing.drafts import ItemDraft
from reach_connectors.calendars.editing.invitation_edits import revise_people
from reach_connectors.calendars.editing.series_edits import end_before, shift_series, start_at
from reach_connectors.calendars.ical.components import Component
from reach_connectors.calendars.ical.datetimes import ICalDuration, Moment, epoch_seconds, to_viewer_time
from reach_connectors.calendars.model import Occurrence, Participant, Revision, Scope
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS, Instance, Series
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.errors import ConnectorError, Stale
from reach_connectors.patches import Patch


def plan_add(
    calendar: CalendarSnapshot,
    title: str,
    start: Moment,
    end: Moment,
    location: str,
    now: datetime,
    rule: str = "",
    guests: tuple[Participant, ...] = (),
) -> list[Patch]:
    """Return the patch that adds an event. `rule` is an RRULE value, for an event that repeats."""
    _check(start, end)
    with explain_edit_errors(title):
        draft = ItemDraft.new(calendar, "VEVENT", now)
        [event] = draft.components
        event.set_text("SUMMARY", title)
        draft.set_moment(event, "DTSTART", start)
        draft.set_moment(event, "DTEND", end)  # iCloud refuses an event without one
        event.set_text("LOCATION", location)
        if rule:
            event.set("RRULE", rule)
        revise_people(draft, [event], event, Revision(invite=guests))
        return [draft.patch()]


def plan_revise(calendar: CalendarSnapshot, occurrence: Occurrence, revision: Revision, scope: Scope) -> list[Patch]:
    """Return the patches that change one occurrence, it and the following ones, or the whole series.

    When a series is split, the new half is added before the old one is cut.
    """
    start = revision.start or occurrence.start
    revision = replace(revision, start=start, end=revision.end or _end_from(start, occurrence))
    _check(start, revision.end or start)
    with explain_edit_errors(occurrence.title):
        draft, series, instance = _open(calendar, occurrence, scope)
        if scope == "this" or instance.slot is None:
            _revise_one(draft, draft.detach(series, instance), instance, revision)
        elif scope == "all" or not _has_earlier(series, instance.slot):
            _revise_all(draft, instance.slot, revision)
        else:
            tail = draft.fork()
            start_at(tail, instance.slot)
            _revise_all(tail, instance.slot, revision)
            end_before(draft, instance.slot)
            return [tail.patch(), draft.patch()]
        return [draft.patch()]


def plan_cancel(calendar: CalendarSnapshot, occurrence: Occurrence, scope: Scope) -> list[Patch]:
    """Return the patch that cancels one occurrence, it and the following ones, or the whole series.

    An item that has no occurrence left is removed.
    """
    with explain_edit_errors(occurrence.title):
        draft, series, instance = _open(calendar, occurrence, scope, removing=True)
        slot = instance.slot
        if slot is None or scope == "all" or (scope == "following" and not _has_earlier(series, slot)):
            draft.components = []
        elif scope == "following":
            end_before(draft, slot)
        elif all(epoch_seconds(other.slot or slot) == epoch_seconds(slot) for other in series):
            draft.components = []
        else:
            if series.master:
                draft.components[series.master.index].add(series.form.line("EXDATE", [slot]))
            if epoch_seconds(slot) in series.overrides:
                del draft.components[instance.index]
        return [draft.patch()]


def plan_occurrence_changes(
    calendar: CalendarSnapshot, edits: Sequence[tuple[Occurrence, Revision | None]]
) -> list[Patch]:
    """Revise several occurrences of one series, or cancel those with no revision, in a single patch."""
    patches = []
    for occurrence, revision in edits:
        patches += (
            plan_revise(calendar, occurrence, revision, "this")
            if revision
            else plan_cancel(calendar, occurrence, "this")
        )
        calendar = calendar.with_only(patches[-1].after or "")
    return [replace(patches[0], after=patches[-1].after)]


@contextmanager
def explain_edit_errors(title: str) -> Iterator[None]:
    """Turn a parsing or range error inside the block into a `ConnectorError` that names the item by its title."""
    try:
        yield
    except PARSE_ERRORS as error:
        raise ConnectorError(f'"{title}" cannot be changed so: {error}.') from error


def _open(
    calendar: CalendarSnapshot, occurrence: Occurrence, scope: Scope, *, removing: bool = False
) -> tuple[ItemDraft, Series, Instance]:
    draft = ItemDraft.of(calendar, occurrence.uid)
    series = draft.series()
    instance = series.instance(None if occurrence.recurrence_id is None else int(occurrence.recurrence_id))
    if instance is None or calendar.find(occurrence.id) != occurrence:
        raise Stale(f'"{occurrence.title}" has just changed in {calendar.name}.')
    if any(part.onward for _, part in series.overrides.values()) and not (removing and scope == "all"):
        raise ValueError("part of the series was changed with RANGE=THISANDFUTURE, which Reach reads but does not edit")
    if series.faults and scope != "this" and not (removing and scope == "all"):
        raise ValueError(f"{series.faults[0]}. Repair that first")
    return draft, series, instance


def _check(start: Moment, end: Moment) -> None:
    if isinstance(start, datetime) != isinstance(end, datetime):
        raise ConnectorError("An event's start and end must both be dates, or both be times.")
    if epoch_seconds(end) < epoch_seconds(start) or (start == end and not isinstance(start, datetime)):
        raise ConnectorError("An event cannot end before it starts.")


def _end_from(start: Moment, occurrence: Occurrence) -> Moment:
    """Return the end for a new start. The duration is kept, unless an all-day event gets a time or the reverse."""
    if isinstance(start, datetime) == occurrence.all_day:
        return (ICalDuration(0, 3600) if occurrence.all_day else ICalDuration(1)).after(start)
    return ICalDuration.between(occurrence.start, occurrence.end).after(start)


def _has_earlier(series: Series, slot: Moment) -> bool:
    return epoch_seconds(next(iter(series)).slot or slot) < epoch_seconds(slot)


def _times(draft: ItemDraft, start: Moment | None, end: Moment | None) -> tuple[Moment, Moment]:
    assert start and end
    return to_viewer_time(start, draft.zones.viewer), to_viewer_time(end, draft.zones.viewer)


def _revise_one(draft: ItemDraft, component: Component, instance: Instance, revision: Revision) -> None:
    if (times := _times(draft, revision.start, revision.end)) != _times(draft, instance.start, instance.end):
        draft.set_times(component, *times)
    for name, text in (("SUMMARY", revision.title), ("LOCATION", revision.location)):
        if text is not None:
            component.set_text(name, text)
    revise_people(draft, [component], component, revision)


def _revise_all(draft: ItemDraft, slot: Moment, revision: Revision) -> None:
    """Apply a revision to a whole series. An override keeps its own time, duration, title and location."""
    series = draft.series()
    later = (instance for instance in series if epoch_seconds(instance.slot or instance.start) >= epoch_seconds(slot))
    picked = series.instance(epoch_seconds(slot)) or next(later)
    target = draft.components[picked.index]
    model = draft.components[series.master.index] if series.master else target
    for name, text in (("SUMMARY", revision.title), ("LOCATION", revision.location)):
        if text is not None:
            for component in [
                each for each in draft.components if each is target or each.text(name) == model.text(name)
            ]:
                component.set_text(name, text)
    revise_people(draft, draft.components, target, revision)
    old, new = _times(draft, picked.start, picked.end), _times(draft, revision.start, revision.end)
    if old != new:
        length = ICalDuration.between(*new)
        start = new[0]
        if revision.regular and isinstance(picked.slot, datetime):
            picked, start = replace(picked, start=picked.slot), revision.regular
        shift_series(draft, series, picked, start, None if length == ICalDuration.between(*old) else length)
        if target.line("RECURRENCE-ID"):
            draft.set_times(target, *new)
