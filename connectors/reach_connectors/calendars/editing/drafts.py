"""An editable copy of one calendar item, from which a patch is made."""

import json
import uuid
from datetime import UTC, datetime
from typing import Self

from reach_connectors.calendars.ical.components import Component, ContentLine
from reach_connectors.calendars.ical.datetimes import ICalDuration, Moment, TimeFormat, utc_stamp
from reach_connectors.calendars.ical_document import EMPTY, ICalDocument, compose
from reach_connectors.calendars.recurrence.series import Instance, Series
from reach_connectors.calendars.recurrence.time_properties import read_time_format, start_property
from reach_connectors.calendars.snapshot import CalendarSnapshot
from reach_connectors.errors import ConnectorError, Stale
from reach_connectors.patches import Patch

RECURRENCE_PROPERTIES = ("RRULE", "RDATE", "EXDATE", "EXRULE")


class ItemDraft:
    """An editable copy of an event's or a todo's components. Editing it writes nothing; `patch` returns the change."""

    def __init__(self, calendar: CalendarSnapshot, uid: str, frame: str, components: list[Component]) -> None:
        """Start a draft of a new item. `frame` is the iCalendar document that it will be written into."""
        if not calendar.collection.writable:
            raise ConnectorError(f"{calendar.name} is read-only.")
        self.calendar, self.uid, self.components = calendar, uid, components
        self.zones = ICalDocument(frame).zones(calendar.viewer.zone)
        self._frame = frame
        self._before: str | None = None
        self._href = f"{uid}.ics"
        self._next = ""

    @classmethod
    def new(cls, calendar: CalendarSnapshot, kind: str, now: datetime, uid: str = "") -> Self:
        """Start a draft of an empty VEVENT or VTODO, with the given UID or a random one."""
        draft = cls(calendar, uid or str(uuid.uuid4()), EMPTY, [Component.new(kind)])
        for name, value in (("UID", draft.uid), ("DTSTAMP", utc_stamp(now)), ("CREATED", utc_stamp(now))):
            draft.components[0].set(name, value)
        return draft

    @classmethod
    def of(cls, calendar: CalendarSnapshot, uid: str) -> Self:
        """Start a draft of an existing item. Raises `Stale` if the calendar no longer has it."""
        if not (place := calendar.locate(uid)):
            raise Stale(f"It is no longer in {calendar.name}.")
        href, document = place
        draft = cls(calendar, uid, document.alone(uid), document.components(uid))
        draft._before, draft._href, draft._next = draft._frame, href, document.after(uid)
        return draft

    def fork(self) -> "ItemDraft":
        """Return a draft of a new item, with a new UID and copies of these components."""
        frame = ICalDocument(self._frame).replacing(self.uid, [], {})
        return ItemDraft(self.calendar, str(uuid.uuid4()), frame, [component.copy() for component in self.components])

    def patch(self) -> Patch:
        """Return the patch from the original item to this draft. A draft with no components deletes the item."""
        after = compose(self._frame, self.uid, self.components) if self.components else None
        hint = json.dumps({"address": self.calendar.collection.address, "href": self._href, "next": self._next})
        return Patch(self.calendar.source, self.uid, self._before, after, hint=hint)

    def series(self) -> Series:
        """Parse the draft's current components as a series. Raises `ConnectorError` if several items share its UID."""
        series = Series(self.components, self.zones)
        if series.twins:
            raise ConnectorError(f"Several items in {self.calendar.name} share the UID {self.uid}, so none is changed.")
        return series

    def form(self, like: ContentLine | None, moment: Moment) -> TimeFormat:
        """Choose the format in which to write `moment`: in the zone of the property `like`, or else the person's."""
        if not isinstance(moment, datetime):
            return TimeFormat(None)
        if like and (form := read_time_format(like, self.zones)).zone:
            return form
        zone = self.calendar.viewer.zone
        return TimeFormat(zone, zone.key) if zone.key and zone.key != "UTC" else TimeFormat(UTC)

    def set_moment(self, component: Component, name: str, moment: Moment) -> None:
        """Set a date or time property, keeping its time zone and its other parameters."""
        old = component.line(name)
        like = old if old and read_time_format(old, self.zones).zone else start_property(component)
        new = self.form(like, moment).line(name, [moment], old)
        if not old or (old.value, old.parameters) != (new.value, new.parameters):
            component.put(new)

    def set_times(self, component: Component, start: Moment, end: Moment) -> None:
        """Set a component's start and end. Each keeps its own zone, and a DURATION stays a DURATION."""
        is_event = component.name == "VEVENT"
        if is_event or component.line("DTSTART"):
            self.set_moment(component, "DTSTART", start)
        if duration := component.line("DURATION"):
            own = self.form(component.line("DTSTART"), start)
            if ICalDuration.parse(duration.value).after(own.at(own.wall(start))) != end:
                component.set("DURATION", str(ICalDuration.between(start, end)))
        elif is_event and (start != end or component.line("DTEND")):
            self.set_moment(component, "DTEND", end)
        elif component.line("DUE"):
            self.set_moment(component, "DUE", end)

    def detach(self, series: Series, instance: Instance) -> Component:
        """Return the component that describes only this instance, adding an override to the draft if needed."""
        component = self.components[instance.index]
        if instance.slot is None or component.line("RECURRENCE-ID"):
            return component
        component = component.copy()
        component.remove(*RECURRENCE_PROPERTIES)
        component.add(series.form.line("RECURRENCE-ID", [instance.slot]))
        self.set_times(component, instance.start, instance.end)
        self.components.append(component)
        return component
