"""Parses a calendar's resources into a compact form of their events and todos."""

import hashlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from reach_connectors.calendars.ical.block_marks import read_mark
from reach_connectors.calendars.ical.components import Component, ContentLine
from reach_connectors.calendars.ical.datetimes import DAY, Moment, epoch_seconds
from reach_connectors.calendars.ical.meeting_links import join_link
from reach_connectors.calendars.ical.participants import Attendance, read_attendance
from reach_connectors.calendars.ical_document import ICalDocument
from reach_connectors.calendars.model import BlockMark
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS, Series, describe_parse_error
from reach_connectors.calendars.recurrence.time_properties import read_moment, start_property
from reach_connectors.calendars.recurrence.timezones import ZoneResolver
from reach_connectors.calendars.storage import KINDS, Resource, is_calendar

DESCRIPTION_CHARACTERS = 200
TODO_PROPERTIES = ("DTSTART", "CATEGORIES", "ESTIMATED-DURATION", "X-REACH-SCHEDULED", "CREATED", "COMPLETED")
KEPT_PARSED_SECONDS = 400 * DAY
"""An event stays parsed for this long after its end, which covers the year that a search looks back."""


@dataclass(frozen=True)
class Viewer:
    """The person who views a calendar: their time zone, and the addresses that identify them as an attendee."""

    zone: ZoneInfo
    emails: frozenset[str] = frozenset()
    """In lower case."""
    sender: str = ""
    """The address from which the person prefers to invite."""


@dataclass(frozen=True, slots=True)
class ComponentDetails:
    """The properties of one VEVENT or VTODO component, other than its start, end and recurrence."""

    title: str
    location: str
    description: str
    link: str
    attendance: Attendance
    transparent: bool
    blocks_whole_days: bool
    """Whether it makes the person busy if it is an all-day event."""
    cancelled: bool
    completed: bool
    priority: int
    due: Moment | None
    todo_lines: tuple[ContentLine, ...]
    """A todo's lines of `TODO_PROPERTIES`, which its list reads."""
    mark: BlockMark | None


@dataclass(frozen=True, slots=True)
class CalendarItem:
    """A parsed event or todo: all the components that share a UID."""

    uid: str
    kind: str
    series: Series | None
    """None for a todo with no dates."""
    details: tuple[ComponentDetails, ...]
    """One for each component."""
    first: float = -math.inf
    last: float = math.inf
    """Seconds outside which it has no instance."""
    faults: tuple[str, ...] = ()
    """A clause for each part of it that cannot be read."""

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(details.title for details in self.details)


@dataclass(frozen=True, slots=True)
class OldEvent:
    """A small stand-in for an event that ended long ago. `ParsedResource.parse` gives the event itself."""

    uid: str
    first: float
    last: float
    titles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ParsedResource:
    """The items of one resource, and the faults that were found in parsing it."""

    text: str
    uids: tuple[str, ...]
    """Those of broken items too."""
    items: tuple[CalendarItem | OldEvent, ...]
    faults: tuple[tuple[str, str], ...]
    """The kind of item, or "" for any, and a sentence."""
    document: ICalDocument | None
    """Kept if it has several items, since finding them again would slow down every edit."""

    def parse(self, item: CalendarItem | OldEvent, viewer: Viewer) -> list[CalendarItem]:
        """Return one of `items` in full. An old event is parsed anew, into several items if they share its UID."""
        if isinstance(item, CalendarItem):
            return [item]
        document = self.document or ICalDocument(self.text)
        return _read_blocks(item.uid, document.blocks(item.uid), document.zones(viewer.zone), viewer)


def short_id(*parts: str) -> str:
    """Return a stable ten-character id for the given strings."""
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]


def parse_resource(href: str, resource: Resource, viewer: Viewer, old: ParsedResource | None = None) -> ParsedResource:
    """Parse the events and todos of one resource, reusing those whose text is unchanged from `old`."""
    document = ICalDocument(resource.text)
    zones = document.zones(viewer.zone)
    items: list[CalendarItem | OldEvent] = []
    faults = [("", fault) for fault in _faults(href, resource, document)]
    earlier = (old and old.document) or ICalDocument("")
    known: dict[str, list[CalendarItem | OldEvent]] = {}
    for item in old.items if old and old.document and earlier.zones(viewer.zone) == zones else ():
        known.setdefault(item.uid, []).append(item)
    for uid, (first, *_) in document.items.items():
        try:
            if uid in known and earlier.blocks(uid) == document.blocks(uid):
                found = known[uid]
            elif first.kind in KINDS:
                found = _shrunk_if_old(_read_blocks(uid, document.blocks(uid), zones, viewer))
            else:
                continue
            items += found
            name = f"The {first.kind[1:].lower()} {uid} in {href}"
            causes = [why for item in found if isinstance(item, CalendarItem) for why in item.faults]
            faults += [(first.kind, f"{name} is read only in part: {why}.") for why in causes]
        except PARSE_ERRORS as error:
            faults.append((first.kind, unreadable_item_message(uid, first.kind, href, error)))
    kept = document if len(document.items) > 1 else None
    return ParsedResource(resource.text, tuple(document.items), tuple(items), tuple(faults), kept)


def unreadable_item_message(uid: str, kind: str, href: str, error: Exception) -> str:
    return f"The {kind[1:].lower()} {uid} in {href} cannot be read: {describe_parse_error(error)}."


def _shrunk_if_old(items: list[CalendarItem]) -> list[CalendarItem | OldEvent]:
    """The items of one UID, or one `OldEvent` for them all if they are sound events that ended long ago."""
    last = max(item.last for item in items)
    if last > time.time() - KEPT_PARSED_SECONDS or any(item.kind != "VEVENT" or item.faults for item in items):
        return [*items]
    titles = tuple(dict.fromkeys(title for item in items for title in item.titles))
    return [OldEvent(items[0].uid, min(item.first for item in items), last, titles)]


def _read_blocks(uid: str, blocks: list[str], zones: ZoneResolver, viewer: Viewer) -> list[CalendarItem]:
    """Parse the component texts of one UID. An override with no END line is skipped and reported."""
    components: list[Component] = []
    faults: list[str] = []
    for block in blocks:
        try:
            components.append(Component.parse(block))
        except ValueError as error:
            if len(faults) + 1 == len(blocks) or "\nRECURRENCE-ID" not in block.upper():
                raise
            faults.append(f"a changed occurrence is left out, because {error}")
    first, *twins = parse_items(uid, components, zones, viewer)
    return [replace(first, faults=(*faults, *first.faults)) if faults else first, *twins]


def parse_items(uid: str, components: list[Component], zones: ZoneResolver, viewer: Viewer) -> Iterator[CalendarItem]:
    """Yield the item that the components of one UID make, and then one for each further master with that UID."""
    kind = components[0].name
    yearly = any("FREQ=YEARLY" in component.text("RRULE").upper() for component in components)
    details = tuple(_details(component, zones, viewer, yearly) for component in components)
    if kind == "VTODO" and not any(map(start_property, components)):
        yield CalendarItem(uid, kind, None, details)
        return
    series = Series(components, zones)
    yield CalendarItem(uid, kind, series, details, *_bounds(series), series.faults)
    for at in series.twins:
        yield from parse_items(uid, [components[at]], zones, viewer)


def _faults(href: str, resource: Resource, document: ICalDocument) -> Iterator[str]:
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
    if not parts or series.added or any(part.onward for part in parts):
        return -math.inf, math.inf
    starts = [epoch_seconds(part.start) for part in parts]
    ends = [
        math.inf if expansion.until == datetime.max else epoch_seconds(expansion.until.date())
        for expansion in series.expansions
    ]
    return min(starts) - DAY, max(starts + ends) + max(part.length.nominal_seconds for part in parts) + 2 * DAY


def _details(component: Component, zones: ZoneResolver, viewer: Viewer, yearly: bool) -> ComponentDetails:
    status = component.text("STATUS").upper()
    return ComponentDetails(
        title=component.text("SUMMARY").strip() or "(no title)",
        location=component.text("LOCATION").strip(),
        description=component.text("DESCRIPTION").strip()[:DESCRIPTION_CHARACTERS],
        link=join_link(component),
        attendance=read_attendance(component, viewer.emails),
        transparent=component.text("TRANSP").upper() == "TRANSPARENT",
        blocks_whole_days=_blocks_whole_days(component, yearly),
        cancelled=status == "CANCELLED",
        completed=status == "COMPLETED" or (not status and bool(component.line("COMPLETED"))),
        priority=min(component.number("PRIORITY"), 9),
        due=_due(component, zones),
        todo_lines=tuple(component.lines(*TODO_PROPERTIES)) if component.name == "VTODO" else (),
        mark=read_mark(component),
    )


def _due(component: Component, zones: ZoneResolver) -> Moment | None:
    """Return a todo's DUE value, or None if it is missing or unreadable. The series reports an unreadable one."""
    try:
        return read_moment(line, zones) if (line := component.line("DUE")) else None
    except PARSE_ERRORS:
        return None


def _blocks_whole_days(component: Component, yearly: bool) -> bool:
    """Whether an all-day event says that the person is busy.

    Opaque is the format's default, but programs that mean nothing by it leave TRANSP out or write it on birthdays.
    So the event must say so, and not be an anniversary. Google's free/busy feed says so by the title alone.
    """
    shown_as = component.text("X-MICROSOFT-CDO-BUSYSTATUS").upper()
    if shown_as in ("OOF", "FREE", "WORKINGELSEWHERE"):
        return shown_as == "OOF"
    transparency = component.text("TRANSP").upper()
    if transparency:
        return transparency == "OPAQUE" and not yearly
    return (shown_as == "BUSY" or component.text("SUMMARY") == "Busy") and not yearly
