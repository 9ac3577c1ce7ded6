"""Invitations in a local calendar. What a server delivers is in tests/calendars."""

import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import furnish, ics, opened, propose

ANA = "ORGANIZER;CN=Ana Silva:mailto:ana@example.org"
ME = "ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE:MAILTO:Sam@Example.org"
OTHERS = ('ATTENDEE;CN="Nair, Priya":mailto:pn@example.org', "ATTENDEE;CN=Priya Shah:mailto:ps@example.org")


@pytest.fixture
async def app(home):
    """Ana's review is on three Thursdays from 11 March, and the first clashes with the dentist."""
    furnish(home)
    weekly = "RRULE:FREQ=WEEKLY;COUNT=3"
    home.write("work/review.ics", ics("review", "Review", "0311T1530", "0311T1630", weekly, ANA, ME, *OTHERS))
    home.write("work/list.ics", ics("list", "Town hall", "0312T1000", "0312T1100", ANA, "ATTENDEE:mailto:all@x.org"))
    async with opened(home) as running:
        yield running


async def call(app, tool, **arguments):
    return await app.gateway.call(tool, arguments, Caller())


async def answer(app, **arguments):
    proposal = await propose(app, "answer_invitation", **arguments)
    assert (await app.inbox.approve(proposal.id)).status == "applied"
    return proposal


async def reviews(app):
    events = (await call(app, "agenda", when="today", until="2027-03-31")).data["events"]
    return [(each["response"], each["busy"]) for each in events if each["title"] == "Review"]


async def test_a_series_is_listed_once_with_its_clash_until_it_is_answered(app):
    assert [each["text"] for each in (await call(app, "list_invitations")).data["invitations"]] == [
        '"Review" on Thursday 11 March 2027, 15:30–16:30 and later days, from Ana Silva. '
        'Clashes with "Dentist" (Thu 11 Mar 15:00).'
    ]
    proposal = await answer(app, event="Ana's invitation", answer="yes", scope="all")
    assert any('Clashes with "Dentist"' in each for each in proposal.warnings)
    assert (await call(app, "list_invitations")).summary == "No invitation waits for your answer."


async def test_a_declined_day_is_free_and_stays_declined_when_the_series_is_answered(app):
    proposal = await answer(app, event="review", answer="decline", on="18 march")
    assert (proposal.level, [each.label for each in proposal.alternatives]) == ("sensitive", ["The whole series"])
    assert any(each.startswith("Nobody is told: work is a local calendar") for each in proposal.warnings)
    assert await reviews(app) == [("needs-action", True), ("declined", False), ("needs-action", True)]
    await answer(app, event="review", answer="maybe", scope="all")
    assert await reviews(app) == [("tentative", True), ("declined", False), ("tentative", True)]


async def test_an_answer_changes_nobody_else_s_line_and_is_undone(app, home):
    file = home.folder / "work/review.ics"
    before = file.read_text().splitlines()
    proposal = await answer(app, event="review", answer="accept", scope="all")
    lines = file.read_text().splitlines()
    assert {ANA, *OTHERS} <= set(lines)
    assert not any(line.startswith("SEQUENCE") for line in lines)  # only the organiser may raise it
    await app.inbox.undo(proposal.id)
    assert [line[:7] for line in set(file.read_text().splitlines()) - set(before)] == ["DTSTAMP"]
    assert await reviews(app) == [("needs-action", True)] * 3


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "words"),
    [
        ("answer_invitation", {"event": "dentist", "answer": "accept"}, "not_allowed", "your own event"),
        ("answer_invitation", {"event": "town hall", "answer": "accept"}, "not_allowed", "[me] emails"),
        ("answer_invitation", {"event": "review", "answer": "purple"}, "invalid_arguments", "answer"),
        (
            "answer_invitation",
            {"event": "review", "answer": "decline", "on": "18 march", "scope": "following"},
            "ambiguous",
            "middle",
        ),
        ("edit_event", {"event": "review", "attendees": "bo@example.org"}, "not_allowed", "only they can"),
        ("edit_event", {"event": "dentist", "attendees": "Priya"}, "ambiguous", "pn@example.org> or Priya Shah"),
        ("edit_event", {"event": "dentist", "attendees": "Zed"}, "ambiguous", "e-mail address"),
        ("edit_event", {"event": "dentist", "attendees": "zed@"}, "invalid_arguments", "not an e-mail address"),
    ],
)
async def test_what_cannot_be_done_is_explained(app, tool, arguments, code, words):
    result = await call(app, tool, **arguments)
    assert (result.error.code, words in result.error.message) == (code, True), result.summary


@pytest.mark.parametrize(
    "named",
    [
        "Ana and Priya Nair",
        ["ana", "Nair, Priya"],
        "Ana Silva <ANA@example.org>; pn@example.org",
        "ana，priya nair, Sam@example.org",
    ],
)
async def test_guests_are_found_by_name_or_address(app, named):
    proposal = await propose(app, "add_event", title="Kickoff", when="monday 10am", attendees=named)
    assert (proposal.level, proposal.event_after.attendees) == ("sensitive", ["ana@example.org", "pn@example.org"])


async def test_a_guest_is_added_and_removed(app):
    for change, guests in [({"attendees": "Ana"}, ["ana@example.org"]), ({"remove_attendees": "Ana"}, [])]:
        await app.inbox.approve((await propose(app, "edit_event", event="dentist", **change)).id)
        assert (await call(app, "find_event", event="dentist")).data["events"][0]["attendees"] == guests


async def test_a_time_is_never_called_free_for_someone_who_cannot_be_seen(app):
    assert (await call(app, "free_slots", when="friday 2pm to 3pm")).summary.startswith("Yes.")
    result = await call(app, "free_slots", when="friday 2pm to 3pm", people="Ana")
    assert not result.summary.startswith("Yes")
    assert "The time of Ana Silva could not be seen" in result.summary
    assert (result.data["people"], result.data["unseen"]) == ([], ["ana@example.org"])
