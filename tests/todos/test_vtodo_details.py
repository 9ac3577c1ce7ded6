"""A calendar todo's details: the properties that hold them, and that edits leave the others alone."""

import asyncio
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose
from tests.support.patching import seeded

OTHERS = ["CATEGORIES;LANGUAGE=en:Home Office,a\\,b", "X-OTHER;A=1:kept", "DESCRIPTION:Long\r\n  text"]


def calendar(home, *lines):
    home.configure('[[calendars]]\npath = "vdir"')
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VTODO", "UID:a", "SUMMARY:Call"]
    return home.write("vdir/a.ics", "\r\n".join([*head, *lines, "END:VTODO", "END:VCALENDAR", ""]))


async def only(app, **arguments):
    [todo] = (await app.gateway.call("list_todos", arguments, Caller())).data["todos"]
    return todo


async def test_the_usual_properties_are_read(home):
    lines = ["DTSTART;VALUE=DATE:20270310", "ESTIMATED-DURATION:PT1H30M", "CATEGORIES:Project: Tax,@Waiting"]
    calendar(home, *OTHERS, *lines, "CREATED:20270301T233000Z")
    async with opened(home) as app:
        todo = await only(app, tag=["home office"], project="tax")
    expected = {"start": "2027-03-10", "due": None, "minutes": 90, "project": "Tax", "waiting": True}
    expected |= {"tags": ["Home Office", "a,b", "Waiting"], "created": "2027-03-02"}
    assert {name: todo[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("lines", "arguments", "words"),
    [
        (["DUE;VALUE=DATE:20270312"], {"start": "2027-03-13"}, "cannot start after it is due"),
        (["DUE;VALUE=DATE:20270312"], {"start": "tomorrow 9am"}, "the start cannot have one"),
        ([], {"scheduled": "tomorrow"}, "only Reach shows"),
        (["DUE;VALUE=DATE:20270312", "RRULE:FREQ=WEEKLY"], {"start": "tomorrow"}, "this one only"),
    ],
)
async def test_the_proposal_says_what_the_format_cannot_hold(home, lines, arguments, words):
    calendar(home, *lines)
    async with opened(home) as app:
        result = await app.gateway.call("edit_todo", {"todo": "call", **arguments}, Caller())
    assert words in (result.summary if result.error else " ".join(result.data["warnings"]))


BOOKKEEPING = re.compile(rb"(?ms)^(?:SEQUENCE|DTSTAMP|LAST-MODIFIED|BEGIN:VTIMEZONE.*?END:VTIMEZONE)[^\n]*\n")
DAYS = st.integers(2, 11).map("2027-03-{:02}".format)
NAMES = st.sampled_from(["tax", "茶", "a/b"])
EDITS = {"scheduled": DAYS, "start": DAYS, "minutes": st.integers(1, 3000), "project": NAMES, "waiting": st.just(True)}
EDITS["tags"] = st.lists(NAMES, unique=True)
DATES = [
    [],
    ["DUE;TZID=America/New_York:20270312T170000"],
    ["DTSTART;VALUE=DATE:20270301", "DURATION:P11D"],
    ["DTSTART;VALUE=DATE:20270301", "DUE;VALUE=DATE:20270312", "RRULE:FREQ=WEEKLY"],
]


@pytest.mark.parametrize("dates", DATES)
@settings(seeded, max_examples=6, phases=[Phase.generate])
@given(st.fixed_dictionaries({}, optional=EDITS).filter(bool))
def test_an_edit_sets_its_details_keeps_the_rest_and_is_undone_but_for_bookkeeping(home, dates, edit):
    async def check():
        original = (path := calendar(home, *OTHERS, *dates)).read_bytes()
        async with opened(home) as app:
            old = await only(app)
            proposal = await propose(app, "edit_todo", todo="call", **edit)
            assert (await app.inbox.approve(proposal.id)).status == "applied"
            new = await only(app)
            new["tags"] = [tag for tag in new["tags"] if tag != "waiting"]
            assert new == old | edit
            assert all(line.encode() in path.read_bytes() for line in OTHERS[1:])
            assert (await app.inbox.undo(proposal.id)).status == "undone"
        assert BOOKKEEPING.sub(b"", path.read_bytes()) == original

    asyncio.run(check())
