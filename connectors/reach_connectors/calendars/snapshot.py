"""An immutable snapshot of one calendar as it was last pulled, which any thread may query."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from reach_connectors.calendars.ical.components import Component
from reach_connectors.calendars.ical.datetimes import epoch_seconds, to_viewer_time
from reach_connectors.calendars.ical_document import EMPTY, ICalDocument
from reach_connectors.calendars.model import Occurrence, Participant
from reach_connectors.calendars.parsed_items import (
    DESCRIPTION_CHARACTERS,
    CalendarItem,
    OldEvent,
    ParsedResource,
    Viewer,
    parse_resource,
    short_id,
    unreadable_item_message,
)
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS, Instance
from reach_connectors.calendars.storage import Collection, Resource
from reach_connectors.errors import ConnectorError, Problem

MOST_PROBLEMS = 50


@dataclass(frozen=True, eq=False)
class CalendarSnapshot:
    """One calendar's resources and their parsed items, as of one pull."""

    name: str
    source: str
    """The name of the `Writable` that takes this calendar's patches."""
    collection: Collection
    viewer: Viewer
    busy: bool = True
    readings: Mapping[str, ParsedResource] = field(default_factory=dict)

    def read(self, earlier: "CalendarSnapshot | None") -> "CalendarSnapshot":
        """Return a snapshot with its resources parsed, reusing those that are unchanged from `earlier`."""
        readings = {}
        for href, resource in self.collection.resources.items():
            old = earlier.readings.get(href) if earlier else None
            same = old and old.text == resource.text and resource.text
            readings[href] = old if old and same else parse_resource(href, resource, self.viewer, old)
        return replace(self, readings=readings)

    def with_only(self, text: str) -> "CalendarSnapshot":
        """Return a copy of this calendar that holds only one document, to preview a planned item's occurrences."""
        collection = replace(self.collection, resources={"planned.ics": Resource("", text)})
        return replace(self, collection=collection).read(None)

    def holds(self, collection: Collection) -> bool:
        """Return whether a newer pull has the same content as this snapshot, ignoring etags and sync tokens."""
        old, new = self.collection.resources, collection.resources
        if replace(collection, resources={}, token=None) != replace(self.collection, resources={}, token=None):
            return False
        return old is new or (
            old.keys() == new.keys()
            and all(old[href].text == each.text and old[href].fault == each.fault for href, each in new.items())
        )

    @property
    def own_address(self) -> str:
        """The address from which the person invites here, which is one that the server knows if it names any."""
        known = self.collection.scheduling.addresses
        return known[0] if known and self.viewer.sender not in known else self.viewer.sender

    def takes(self, kind: str) -> bool:
        """Return whether a new item of this kind (VEVENT or VTODO) can be written to the calendar."""
        return self.collection.writable and kind in self.collection.kinds

    def todos(self) -> list[tuple[str, CalendarItem]]:
        """Return the todos, each with its href."""
        return self._todos

    def titled(self, kind: str, title: str) -> list[tuple[str, str]]:
        """Return the href and UID of each item of one kind (VEVENT or VTODO) that has this title."""
        entries = self._todos if kind == "VTODO" else self._events
        return [(href, item.uid) for href, item in entries if title in item.titles]

    def problems(self, kind: str, more: list[str]) -> list[Problem]:
        """Return the parsing faults that concern one kind of item, followed by the messages in `more`."""
        messages = [message for concerns, message in self._faults if concerns in ("", kind)] + more
        if len(messages) > MOST_PROBLEMS:
            messages[MOST_PROBLEMS:] = [f"{len(messages) - MOST_PROBLEMS} more items cannot be read."]
        return [Problem(self.name, message) for message in messages]

    def between(
        self, start: datetime, end: datetime, *, unanswered: bool = False
    ) -> tuple[list[Occurrence], list[Problem]]:
        """Return the event occurrences that overlap a range of time, and the problems in reading the events.

        With `unanswered`, only invitations that wait for an answer are returned.
        """
        first, last = epoch_seconds(start), epoch_seconds(end)
        found: dict[tuple[object, ...], Occurrence] = {}
        faults = []
        for href, item in self._events_near(first, last):
            if unanswered and all(each.attendance.response != "needs-action" for each in item.details):
                continue
            try:
                instances = item.series.between(first, last, self.viewer.zone) if item.series else []
                for each in self._occurrences(item, instances):
                    found[each.id, each.start, each.title] = each  # a sync tool's copy of a file shows once
            except PARSE_ERRORS as error:
                faults.append(unreadable_item_message(item.uid, item.kind, href, error))
        wanted = [each for each in found.values() if not unanswered or each.response == "needs-action"]
        return wanted, self.problems("VEVENT", faults)

    def find(self, id: str) -> Occurrence | None:
        """Return the event occurrence that has this id, or None."""
        head, _, slot = id.partition("-")
        item = self.item(head)
        if not item or not item.series or item.kind != "VEVENT":
            return None
        try:
            instance = item.series.instance(int(slot, 16) if slot else None)
            return next(self._occurrences(item, [instance] if instance else []), None)
        except PARSE_ERRORS:
            return None

    def description(self, occurrence: Occurrence) -> str:
        """Return the whole description of an occurrence. Only its beginning is kept parsed."""
        if len(occurrence.description) < DESCRIPTION_CHARACTERS:
            return occurrence.description
        head, _, slot = occurrence.id.partition("-")
        item = self.item(head)
        instance = item and item.series and item.series.instance(int(slot, 16) if slot else None)
        if not instance:
            return occurrence.description
        reading = self.readings[self._by_id[head][0]]
        blocks = (reading.document or ICalDocument(reading.text)).blocks(occurrence.uid)
        # A broken override is not among the item's components, so the index is only the first place to look.
        for block in blocks[instance.index :]:
            with suppress(ValueError):
                if (text := Component.parse(block).text("DESCRIPTION").strip()).startswith(occurrence.description):
                    return text
        return occurrence.description

    def id_of(self, uid: str) -> str:
        return short_id(self.source, self.collection.address, uid)

    def item(self, id: str) -> CalendarItem | None:
        if id not in self._by_id:
            return None
        href, item = self._by_id[id]
        return self.readings[href].parse(item, self.viewer)[0]

    def locate(self, uid: str) -> tuple[str, ICalDocument] | None:
        """Return the href and document that hold a UID, or None. Raises `ConnectorError` if editing is unsafe."""
        hrefs = [href for href, reading in self.readings.items() if uid in reading.uids]
        if len(hrefs) > 1:
            raise ConnectorError(f"{' and '.join(sorted(hrefs))} both hold {uid}. Remove one of them first.")
        return (hrefs[0], self.document(hrefs[0])) if hrefs else None

    def document(self, href: str) -> ICalDocument:
        text = self.collection.resources[href].text
        document = self.readings[href].document or ICalDocument(text if text.strip() else EMPTY)
        if document.end is None:
            raise ConnectorError(f"{href} is cut short: END:VCALENDAR is missing. Repair it first.")
        return document

    def _events_near(self, first: float, last: float) -> Iterator[tuple[str, CalendarItem]]:
        """The events that may have an instance between two times, each with its href."""
        for href, event in self._events:
            if event.first < last and event.last > first:
                yield from ((href, item) for item in self.readings[href].parse(event, self.viewer))

    def _occurrences(self, item: CalendarItem, instances: list[Instance]) -> Iterator[Occurrence]:
        assert item.series
        if item.series.master and item.details[item.series.master.index].cancelled:
            return
        item_id = self.id_of(item.uid) if instances else ""
        for instance in instances:
            details = item.details[instance.index]
            if details.cancelled:
                continue
            start, end = (
                to_viewer_time(instance.start, self.viewer.zone),
                to_viewer_time(instance.end, self.viewer.zone),
            )
            slot = epoch_seconds(instance.slot) if instance.slot else None
            people = details.attendance
            alone = slot is None and people.own and not people.attendees
            takes_time = details.blocks_whole_days
            if isinstance(start, datetime):
                takes_time = start != end and not details.transparent
            yield Occurrence(
                id=item_id + ("" if slot is None else f"-{slot:x}"),
                calendar=self.name,
                uid=item.uid,
                recurrence_id=None if slot is None else str(slot),
                title=details.title,
                start=start,
                end=end,
                busy=self.busy and takes_time and people.response != "declined",
                location=details.location,
                description=details.description,
                attendees=people.attendees,
                names=people.names,
                link=details.link,
                own=people.own,
                declined=people.response == "declined",
                writable=self.collection.writable,
                response=people.response,
                organizer=people.organizer,
                participants=people.participants,
                series=None if slot is None else item_id,
                mark=details.mark if alone and isinstance(start, datetime) else None,
            )

    @cached_property
    def blocks(self) -> list[Occurrence]:
        """The blocks that Reach has planned for todos, apart from those of long ago."""
        marked = (item for _, item in self._events if isinstance(item, CalendarItem) and item.details[0].mark)
        return [found for item in marked if (found := self.find(self.id_of(item.uid))) and found.mark]

    @cached_property
    def people(self) -> frozenset[Participant]:
        """The other people in its events, apart from the events of long ago."""
        parts = (part for _, item in self._events if isinstance(item, CalendarItem) for part in item.details)
        found = (each for part in parts for each in (part.attendance.organizer, *part.attendance.participants))
        return frozenset(each for each in found if each and not each.me and "@" in each.address)

    @cached_property
    def titles(self) -> frozenset[str]:
        return frozenset(title for _, event in self._events for title in event.titles)

    @cached_property
    def _events(self) -> list[tuple[str, CalendarItem | OldEvent]]:
        return [(href, item) for href, item in self._all() if isinstance(item, OldEvent) or item.kind == "VEVENT"]

    @cached_property
    def _todos(self) -> list[tuple[str, CalendarItem]]:
        return [(href, item) for href, item in self._all() if isinstance(item, CalendarItem) and item.kind == "VTODO"]

    def _all(self) -> Iterator[tuple[str, CalendarItem | OldEvent]]:
        return ((href, item) for href in sorted(self.readings) for item in self.readings[href].items)

    @cached_property
    def _by_id(self) -> dict[str, tuple[str, CalendarItem | OldEvent]]:
        return {self.id_of(entry[1].uid): entry for entry in reversed([*self._todos, *self._events])}

    @cached_property
    def _faults(self) -> list[tuple[str, str]]:
        return [fault for href in sorted(self.readings) for fault in self.readings[href].faults]
