import pytest

from tests.support.dav import DavServer

EVENT = """BEGIN:VCALENDAR
VERSION:2.0
PRODID:test
BEGIN:VEVENT
UID:standup
DTSTAMP:20200101T000000Z
SUMMARY:Standup
DTSTART:20200101T100000Z
DTEND:20200101T101500Z
RRULE:FREQ=DAILY
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture(scope="session")
def dav(tmp_path_factory):
    """A Radicale with an event on every day."""
    with DavServer("radicale", tmp_path_factory.mktemp("dav")) as server:
        server.put(server.calendar(), "standup.ics", EVENT)
        yield server
