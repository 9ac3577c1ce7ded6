"""Rebases a calendar patch onto the calendar's current content, and checks whether a patch was written.

A patch holds its item before and after, each as a whole iCalendar document. Its hint says `read_back` once
`after` is what the server stored. Without that, as after a lost reply, the server may have added to it.
"""

import hashlib
import json
from dataclasses import replace
from datetime import datetime

from reach_connectors.calendars.editing.canonical_form import canonical_component, canonical_item
from reach_connectors.calendars.editing.invitation_edits import keep_overrides
from reach_connectors.calendars.editing.occurrence_merge import merge_occurrence_changes
from reach_connectors.calendars.editing.write_verification import item_facts, shows_change
from reach_connectors.calendars.ical.datetimes import utc_stamp
from reach_connectors.calendars.ical.participants import read_attendance
from reach_connectors.calendars.ical_document import ICalDocument
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.errors import Raced, Stale
from reach_connectors.patches import Outcome, Patch


def address_of(patch: Patch) -> str:
    """Return the address of the collection that a patch belongs to."""
    return str(json.loads(patch.hint)["address"])


def href_of(patch: Patch) -> str:
    """Return the href of the resource that a patch writes."""
    return str(json.loads(patch.hint)["href"])


def rebase(calendar: CalendarSnapshot, patch: Patch, now: datetime) -> Patch:
    """Return the patch expressed against the item as it is now. Raises `Stale` if the item has a conflicting change."""
    href, document = _place(calendar, patch)
    current = _current(document, patch.key)
    after, bare = patch.after, patch.takes_back and not json.loads(patch.hint).get("read_back")
    unchanged = canonical_item(current, patch.key, bare=bare) == canonical_item(patch.before, patch.key, bare=bare)
    if not unchanged and not (after := merge_occurrence_changes(patch, current, calendar.viewer.zone)):
        what = "was removed from" if current is None else "has changed in" if patch.before else "is already in"
        raise Stale(f"It {what} {calendar.name} since this was planned.")
    if after and current:
        emails = calendar.viewer.emails
        invited = any(not read_attendance(each, emails).own for each in ICalDocument(current).components(patch.key))
        if invited and patch.takes_back and calendar.collection.scheduling.delivery == "server":
            after = keep_overrides(calendar, patch.key, after, current)
        after = _restamp(after, current, patch.key, now, revised=not invited)
    hint = _hint(patch, href=href, read_back=False)
    return replace(patch, before=current, after=after, version=_version(calendar, href), hint=hint)


def render_resource(calendar: CalendarSnapshot, patch: Patch) -> tuple[str, str | None]:
    """Return the href that a rebased patch writes and its whole new text, which is None to remove the resource.

    Raises `Raced` if the resource has changed since the rebase.
    """
    href, document = _place(calendar, patch)
    if _version(calendar, href) != patch.version:
        raise Raced(f"{calendar.name} changed while Reach was writing to it.")
    if document is None:
        return href, patch.after
    if patch.after is None and calendar.collection.only is None and list(document.items) == [patch.key]:
        return href, None
    after = ICalDocument(patch.after or "")
    return href, document.replacing(
        patch.key, after.blocks(patch.key), after.definitions, json.loads(patch.hint)["next"]
    )


def outcome(calendar: CalendarSnapshot, patch: Patch) -> Outcome:
    """Decide from the calendar's current content whether a rebased patch was written."""
    href, document = _place(calendar, patch)
    if _version(calendar, href) == patch.version:
        return "not_written"
    current, zone = _current(document, patch.key), calendar.viewer.zone
    if patch.version is None and patch.before is None and current is None and _has_duplicate(calendar, patch):
        return "unknown"  # a plan from a backup, which may have been edited or planned afresh since
    texts = (patch.before, patch.after, current)
    before, after, now = (canonical_item(text, patch.key) for text in texts)
    if now in (before, after):
        return "written" if now == after else "not_written"
    if patch.before is None:
        return "written"  # nobody else can have made an item with this UID
    before, after, now = (canonical_item(text, patch.key, bare=True) for text in texts)
    if before != after == now:
        return "written"
    if patch.after and current and shows_change(*(item_facts(text, patch.key, calendar.viewer) for text in texts)):
        return "written"
    if merge_occurrence_changes(patch.inverse(), current, zone):
        return "written"
    return "not_written" if merge_occurrence_changes(patch, current, zone) else "unknown"


def as_stored(calendar: CalendarSnapshot, patch: Patch) -> Patch | None:
    """Return a patch that was just sent, with `after` as the calendar stored it, or None if the change is not there.

    If somebody has changed the item already, `after` stays what was sent, so that an undo does not take their change.
    """
    current = _current(_place(calendar, patch)[1], patch.key)
    changes_nothing = canonical_item(patch.before, patch.key) == canonical_item(patch.after, patch.key)
    if not changes_nothing and outcome(calendar, patch) != "written":
        return None
    if item_facts(current, patch.key, calendar.viewer) != item_facts(patch.after, patch.key, calendar.viewer):
        return patch
    return replace(patch, after=current, hint=_hint(patch, read_back=True))


def _has_duplicate(calendar: CalendarSnapshot, patch: Patch) -> bool:
    """Return whether an item with another UID has the same content as the one that a patch adds."""
    new = ICalDocument(patch.after or "").components(patch.key)[0]
    title = line.text if (line := new.line("SUMMARY")) else ""
    return any(
        item_facts(calendar.document(href).text, uid, calendar.viewer)
        == item_facts(patch.after, patch.key, calendar.viewer)
        for href, uid in calendar.titled(new.name, title)
    )


def _hint(patch: Patch, **fields: object) -> str:
    return json.dumps(json.loads(patch.hint) | fields)


def _place(calendar: CalendarSnapshot, patch: Patch) -> tuple[str, ICalDocument | None]:
    if place := calendar.locate(patch.key):
        return place
    href = calendar.collection.only or href_of(patch)
    if fault := href in calendar.collection.resources and calendar.collection.resources[href].fault:
        raise Stale(fault)
    return href, calendar.document(href) if href in calendar.collection.resources else None


def _current(document: ICalDocument | None, uid: str) -> str | None:
    return document.alone(uid) if document and uid in document.items else None


def _version(calendar: CalendarSnapshot, href: str) -> str:
    resource = calendar.collection.resources.get(href)
    return hashlib.sha256(resource.text.encode()).hexdigest() if resource else "missing"


def _restamp(after: str, current: str, uid: str, now: datetime, *, revised: bool) -> str:
    """Give the changed components a new DTSTAMP, and leave the others as they are.

    If the event is `revised`, they get a higher SEQUENCE too. Only its organiser may raise that (RFC 5546, 2.1.4).
    """
    document = ICalDocument(after)
    present = {canonical_component(component): component for component in ICalDocument(current).components(uid)}
    sequence = max(component.number("SEQUENCE") for component in present.values()) + 1
    blocks = []
    for component in document.components(uid):
        if same := present.get(canonical_component(component)):
            blocks.append(str(same))
            continue
        if revised:
            component.set("SEQUENCE", str(sequence))
        component.set("DTSTAMP", utc_stamp(now))
        if component.line("LAST-MODIFIED"):
            component.set("LAST-MODIFIED", utc_stamp(now))
        blocks.append(str(component))
    return document.replacing(uid, blocks, {})
