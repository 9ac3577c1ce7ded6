"""Servers that deliver no invitations, and the reading of free/busy answers."""

from datetime import UTC, datetime

import pytest

from reach_connectors.calendars.remote.caldav_scheduling import read_free_busy
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose
from tests.support.calendars import DavPlace


def at(hour):
    return datetime(2027, 3, 10, hour, tzinfo=UTC)


async def test_a_server_that_delivers_nothing_is_said_to(server, home):
    home.configure('[me]\nemails = ["sam@example.org"]\n' + server.settings(DavPlace(server).entry["url"]))
    async with opened(home) as app:
        await app.sources.sync()
        proposal = await propose(app, "add_event", title="Kickoff", when="friday 10am", attendees="ana@example.org")
        assert proposal.level == "sensitive"
        assert proposal.warnings[0].startswith("Nobody is told: the server of")
        assert (await app.inbox.approve(proposal.id)).status == "applied"
        free = await app.gateway.call("free_slots", {"when": "friday", "people": "ana"}, Caller())
        assert free.data["unseen"] == ["ana@example.org"]


@pytest.mark.parametrize(
    ("status", "lines", "busy"),
    [
        ("2.0;Success", [], []),
        ("2.0", ["FREEBUSY:20270310T090000Z/20270310T100000Z,20270310T120000Z/PT2H"], [(9, 10), (12, 14)]),
        (
            "2.0",
            ["FREEBUSY;FBTYPE=FREE:20270310T090000Z/PT1H", "FREEBUSY;FBTYPE=BUSY-TENTATIVE:20270310T110000Z/PT1H"],
            [(11, 12)],
        ),
        ("3.7;Invalid calendar user", [], None),
        ("2.0", ["FREEBUSY:20270310T090000/PT1H"], None),
        ("2.0", ["DTSTART:20270310T080000Z", "DTEND:20270310T120000Z"], None),
    ],
)
def test_a_person_s_time_is_known_only_from_a_whole_answer(status, lines, busy):
    data = "\n".join(["BEGIN:VCALENDAR", "BEGIN:VFREEBUSY", *lines, "END:VFREEBUSY", "END:VCALENDAR"])
    body = f"""<schedule-response xmlns="urn:ietf:params:xml:ns:caldav"><response>
        <recipient><href xmlns="DAV:">mailto:Ana@example.org</href></recipient>
        <request-status>{status}</request-status><calendar-data>{data}</calendar-data>
    </response></schedule-response>"""
    expected = {} if busy is None else {"ana@example.org": [(at(start), at(end)) for start, end in busy]}
    assert read_free_busy(body.encode(), at(8), at(18)) == expected
