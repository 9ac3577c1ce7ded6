"""What the resources of a collection hold, read once and kept in a small form."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from reach_connectors.calendars.components import Component, Line
from reach_connectors.calendars.documents import Document
from reach_connectors.calendars.moments import DAY, Moment, seconds
from reach_connectors.calendars.series import Series, anchor, read_moment
from reach_connectors.calendars.storage import KINDS, Resource, is_calendar
from reach_connectors.calendars.zones import Zones

FAULTS = (ValueError, OverflowError)
"""What reading a broken item raises."""

DESCRIPTION_CHARACTERS = 200


@dataclass(frozen=True)
class Viewer:
    zone: ZoneInfo
    emails: frozenset[str] = frozenset()
    """In lower case."""


@dataclass(frozen=True, slots=True)
class Details:
    """What one component says apart from its times."""

    title: str
    location: str
    description: str
    attendees: tuple[str, ...]
    own: bool
    declined: bool
    transparent: bool
    cancelled: bool
    completed: bool
    priority: int
    due: Moment | None


@dataclass(frozen=True, slots=True)
class Item:
    uid: str
    kind: str
    series: Series | None
    """None for a todo with no dates."""
    details: tuple[Details, ...]
    """One for each component."""
    first: float = -math.inf
    last: float = math.inf
    """Seconds outside which it has no instance."""


@dataclass(frozen=True, slots=True)
class Reading:
    """Of one resource."""

    text: str
    uids: frozenset[str]
    """Those of broken items too."""
    items: tuple[Item, ...]
    faults: tuple[tuple[str, str], ...]
    """The kind of item, or "" for any, and a sentence."""
    document: Document | None
    """Kept if it has several items, since finding them again would slow down every edit."""


def short_id(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]


def read_resource(href: str, resource: Resource, viewer: Viewer, old: Reading | None = None) -> Reading:
    """Items that are written as they were in `old` are not read again."""
    document = Document(resource.text)
    zones = document.zones(viewer.zone)
    items, faults = [], [("", fault) for fault in _faults(href, resource, document)]
    earlier = (old and old.document) or Document("")
    known: dict[str, list[Item]] = {}
    for item in old.items if old and old.document and earlier.zones(viewer.zone) == zones else ():
        known.setdefault(item.uid, []).append(item)
    for uid, (first, *_) in document.items.items():
        try:
            if uid in known and earlier.blocks(uid) == document.blocks(uid):
                items += known[uid]
            elif first.kind in KINDS:
                items += read_items(uid, document.components(uid), zones, viewer)
        except FAULTS as error:
            faults.append((first.kind, complaint(uid, first.kind, href, error)))
    kept = document if len(document.items) > 1 else None
    return Reading(resource.text, frozenset(document.items), tuple(items), tuple(faults), kept)


def complaint(uid: str, kind: str, href: str, error: Exception) -> str:
    why = "its dates are out of range" if isinstance(error, OverflowError) else error
    return f"The {kind[1:].lower()} {uid} in {href} cannot be read: {why}."


def read_items(uid: str, components: list[Component], zones: Zones, viewer: Viewer) -> Iterator[Item]:
    kind = components[0].name
    details = tuple(_details(component, zones, viewer) for component in components)
    if kind == "VTODO" and not any(map(anchor, components)):
        yield Item(uid, kind, None, details)
        return
    series = Series(components, zones)
    yield Item(uid, kind, series, details, *_bounds(series))
    for at in series.twins:
        yield from read_items(uid, [components[at]], zones, viewer)


def _faults(href: str, resource: Resource, document: Document) -> Iterator[str]:
    if resource.fault:
        yield resource.fault
    elif not resource.text.strip():
        yield f"{href} is empty."
    elif "\r" in resource.text and "\n" not in resource.text.strip():
        yield f"{href} ends its lines with a bare carriage return. Save it with Windows or Unix line ends."
    elif document.end is None and is_calendar(resource.text):
        yield f"{href} is cut short: END:VCALENDAR is missing, and so may be some of its items."
    elif document.end is None:
        yield f"{href} is not an iCalendar file: it has no BEGIN:VCALENDAR."


def _bounds(series: Series) -> tuple[float, float]:
    parts = [part for _, part in series.overrides.values()] + ([series.master] if series.master else [])
    if series.added or any(part.onward for part in parts):
        return -math.inf, math.inf
    starts = [seconds(part.start) for part in parts]
    ends = [math.inf if walk.until == datetime.max else seconds(walk.until.date()) for walk in series.walks]
    return min(starts) - DAY, max(starts + ends) + max(part.length.roughly for part in parts) + 2 * DAY


def _details(component: Component, zones: Zones, viewer: Viewer) -> Details:
    people = component.lines("ORGANIZER", "ATTENDEE")
    mine = [line for line in people if _addresses(line) & viewer.emails]
    organiser = component.line("ORGANIZER")
    # Google names the calendar itself as the organiser of what its owner puts there.
    own = not organiser or organiser in mine or organiser.value.endswith("@group.calendar.google.com")
    others = [line for line in people if line not in mine and not (own and line is organiser)]
    status = component.text("STATUS").upper()
    due = component.line("DUE")
    return Details(
        title=component.text("SUMMARY").strip() or "(no title)",
        location=component.text("LOCATION").strip(),
        description=component.text("DESCRIPTION").strip()[:DESCRIPTION_CHARACTERS],
        attendees=tuple(dict.fromkeys(_address(line.value) for line in others)),
        own=own,
        declined=any(line.parameters.get("PARTSTAT", "").upper() == "DECLINED" for line in mine),
        transparent=component.text("TRANSP").upper() == "TRANSPARENT",
        cancelled=status == "CANCELLED",
        completed=status == "COMPLETED" or (not status and bool(component.line("COMPLETED"))),
        priority=min(component.number("PRIORITY"), 9),
        due=read_moment(due, zones) if due else None,
    )


def _address(value: str) -> str:
    return unquote(value[7:] if value.lower().startswith("mailto:") else value).strip().lower()


def _addresses(line: Line) -> set[str]:
    """iCloud writes an opaque value, and the address as a parameter."""
    try:
        return {_address(line.value), line.parameters.get("EMAIL", "").lower()}
    except ValueError:
        return {_address(line.value)}
