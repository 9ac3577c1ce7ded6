"""Compares what a server has stored with what it was sent, allowing for added properties and reformatted times."""

from collections.abc import Iterator

from reach_connectors.calendars.ical.components import Component, ContentLine
from reach_connectors.calendars.ical.datetimes import ICalDuration, epoch_seconds
from reach_connectors.calendars.ical.participants import read_attendance
from reach_connectors.calendars.ical_document import ICalDocument
from reach_connectors.calendars.parsed_items import Viewer
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS
from reach_connectors.calendars.recurrence.time_properties import read_moments
from reach_connectors.calendars.recurrence.timezones import ZoneResolver

TEXTS = ("SUMMARY", "LOCATION", "DESCRIPTION")
TIMES = ("DTSTART", "DTEND", "DUE", "EXDATE", "RDATE")
RULE_DEFAULTS = ("INTERVAL=1", "WKST=MO")
Fact = tuple[object, ...]


def item_facts(text: str | None, uid: str, viewer: Viewer) -> frozenset[Fact]:
    """Return an item's texts, times, rules, status, guests and own answer, each tagged with its occurrence."""
    document = ICalDocument(text or "")
    try:
        zones = document.zones(viewer.zone)
        return frozenset(fact for component in document.components(uid) for fact in _facts(component, zones, viewer))
    except PARSE_ERRORS:
        return frozenset([(text,)])


def shows_change(before: frozenset[Fact], after: frozenset[Fact], stored: frozenset[Fact]) -> bool:
    """Whether the stored item has every fact that a change added, and none that it removed."""
    return before != after and after - before <= stored and not (before - after) & stored


def _facts(component: Component, zones: ZoneResolver, viewer: Viewer) -> Iterator[Fact]:
    slot = tuple(time for line in component.lines("RECURRENCE-ID") for time in _times(line, zones))
    for line in component.lines(*TEXTS):
        if words := line.text.split():
            yield slot, line.name, " ".join(words)
    for line in component.lines(*TIMES):
        yield from ((slot, line.name, time) for time in _times(line, zones))
    if (length := component.line("DURATION")) and (start := component.line("DTSTART")):
        name = "DUE" if component.name == "VTODO" else "DTEND"
        yield from (
            (slot, name, time + ICalDuration.parse(length.value).nominal_seconds) for time in _times(start, zones)
        )
    for line in component.lines("RRULE"):
        yield from ((slot, line.name, part) for part in line.value.upper().split(";") if part not in RULE_DEFAULTS)
    for line in component.lines("STATUS"):
        if line.value.upper() in ("COMPLETED", "CANCELLED"):
            yield slot, line.name, line.value.upper()
    people = read_attendance(component, viewer.emails)
    yield from ((slot, "ATTENDEE", address) for address in people.attendees)
    if not people.own:
        yield slot, "PARTSTAT", people.response


def _times(line: ContentLine, zones: ZoneResolver) -> list[int]:
    return [epoch_seconds(moment) for moment, _ in read_moments(line, zones)]
