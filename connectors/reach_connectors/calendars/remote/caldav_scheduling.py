"""Reads what a server does with invitations, and asks it when other people are busy (RFC 6638)."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from reach_connectors.calendars.ical.components import Component, ContentLine
from reach_connectors.calendars.ical.datetimes import ICalDuration, utc_stamp
from reach_connectors.calendars.ical.participants import calendar_address, parameter, plain_address
from reach_connectors.calendars.ical_document import EMPTY
from reach_connectors.calendars.recurrence.series import PARSE_ERRORS
from reach_connectors.calendars.remote.http import HttpConnection
from reach_connectors.calendars.remote.http_errors import describe_reply
from reach_connectors.calendars.remote.webdav import CALDAV, DAV, DavProperties
from reach_connectors.calendars.storage import BusyTimes, Scheduling
from reach_connectors.errors import Unreachable

ADDRESSES = f"{CALDAV}calendar-user-address-set"
UNKNOWN = Scheduling("unknown")


def read_scheduling(principal: DavProperties | None) -> Scheduling:
    """Read a principal's scheduling properties.

    A server delivers only for a user who has an outbox and an e-mail address. Xandikos gives an outbox to all.
    """
    if principal is None:
        return UNKNOWN
    hrefs = [(each.text or "").strip() for each in principal.children(ADDRESSES)]
    addresses = tuple(plain_address(href) for href in hrefs if href.lower().startswith("mailto:") and "@" in href)
    outboxes = principal.links(f"{CALDAV}schedule-outbox-URL")
    return Scheduling("server", addresses, outboxes[0]) if addresses and outboxes else Scheduling("none", addresses)


def ask_free_busy(
    connection: HttpConnection, scheduling: Scheduling, people: Sequence[str], start: datetime, end: datetime
) -> BusyTimes:
    """Return the busy times of those people for whom the server gives a whole answer. Raises `Unreachable`."""
    request, calendar = Component.new("VFREEBUSY"), Component.parse(EMPTY)
    stamps = {"DTSTAMP": datetime.now(UTC), "DTSTART": start, "DTEND": end}
    request.set("UID", str(uuid.uuid4()))
    for name, moment in stamps.items():
        request.set(name, utc_stamp(moment))
    request.set("ORGANIZER", calendar_address(scheduling.addresses[0]))
    for address in people:
        request.add(ContentLine.of("ATTENDEE", calendar_address(address)))
    calendar.set("METHOD", "REQUEST")
    calendar.children.insert(-1, request)
    headers = {"Content-Type": "text/calendar; charset=utf-8"}
    reply = connection.request("POST", scheduling.outbox, str(calendar).encode(), headers)
    if not reply.is_success:
        raise Unreachable(describe_reply(reply))
    try:
        return read_free_busy(reply.content, start, end)
    except ElementTree.ParseError:
        raise Unreachable("The server's answer is not valid CalDAV.") from None


def read_free_busy(body: bytes, start: datetime, end: datetime) -> BusyTimes:
    """Read a schedule-response. A person is left out if their part failed, is garbled or covers too short a time."""
    found = {}
    for response in ElementTree.fromstring(body.lstrip()).iter(f"{CALDAV}response"):
        recipient = response.findtext(f"{CALDAV}recipient/{DAV}href") or ""
        text = response.findtext(f"{CALDAV}calendar-data") or ""
        if (response.findtext(f"{CALDAV}request-status") or "").strip().startswith("2."):
            try:
                found[plain_address(recipient.strip())] = _busy_times(text, start, end)
            except PARSE_ERRORS:
                continue
    return found


def _busy_times(text: str, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
    answer = Component.parse(text[text.upper().index("BEGIN:VFREEBUSY") :])
    first, last = answer.text("DTSTART"), answer.text("DTEND")
    if (first and _time(first) > start) or (last and _time(last) < end.replace(microsecond=0)):
        raise ValueError("it covers only a part of the time")
    lines = [line for line in answer.lines("FREEBUSY") if parameter(line, "FBTYPE").upper() != "FREE"]
    periods = []
    for begins, _, ends in (value.partition("/") for line in lines for value in line.value.split(",") if value):
        length = timedelta(seconds=ICalDuration.parse(ends).nominal_seconds) if "P" in ends else None
        periods.append((_time(begins), _time(ends) if length is None else _time(begins) + length))
    return periods


def _time(value: str) -> datetime:
    """Parse a time, which a free/busy answer must give in UTC."""
    return datetime.strptime(value.strip().upper(), "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC)
