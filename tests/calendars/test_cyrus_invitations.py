"""Checks each sentence about who hears of a change against what Cyrus does. Reach is sam, and ana is a second user."""

from datetime import UTC, date, datetime, timedelta

import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose
from tests.support.calendars import dav_entry, event, ics, open_desk
from tests.support.cyrus import Cyrus, mailed

ANA, BO, CY = "ana@example.org", "bo@elsewhere.test", "cy@elsewhere.test"
MONDAY = date.today() + timedelta(days=14 - date.today().weekday())  # Cyrus delivers nothing about the past
NEXT_MONDAY = MONDAY + timedelta(days=7)
# With COUNT, Cyrus 3.6 delivers the answer to a later occurrence, but leaves it out of the organiser's copy.
WEEKLY = f"RRULE:FREQ=WEEKLY;UNTIL={MONDAY + timedelta(days=15):%Y%m%d}T000000Z"


class Office:
    """Reach on sam's account, and a view of ana's."""

    def __init__(self, app, ana, desk):
        self.app, self.ana, self.desk = app, ana, desk

    async def invited(self, *lines, answer="NEEDS-ACTION"):
        people = (f"ORGANIZER;CN=Ana Silva:mailto:{ANA}", "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:sam@example.org")
        times = (f"{MONDAY:%Y%m%d}T{hour}00" for hour in (10, 11))
        self.ana.put(self.ana.default, "review.ics", ics(event("review", *times, *people, *lines)))
        if answer != "NEEDS-ACTION":
            await self.do("answer_invitation", event="review", answer=answer, scope="all")
        self.heard()

    async def do(self, tool, **arguments):
        await self.app.sources.sync()
        proposal = await self.app.inbox.approve((await propose(self.app, tool, **arguments)).id)
        assert proposal.status == "applied", proposal.note
        return proposal

    async def undo(self, proposal):
        undone = await self.app.inbox.undo(proposal.id)
        assert undone.status == "undone", undone.note
        return undone.note

    def heard(self):
        return self.ana.messages(), mailed()

    async def anas(self):
        await self.desk.calendars.refresh()
        return await self.desk.events(str(MONDAY), str(MONDAY + timedelta(days=21)))

    async def sams_answers(self):
        """As the organiser's copy shows them."""
        return [next(p.answer for p in each.participants if p.address != ANA) for each in await self.anas()]

    async def own_answers(self):
        await self.app.sources.sync()
        agenda = await self.call("agenda", when=str(MONDAY), until=str(MONDAY + timedelta(days=21)))
        return [each["response"] for each in agenda.data["events"]]

    async def call(self, tool, **arguments):
        return await self.app.gateway.call(tool, arguments, Caller())


@pytest.fixture
async def office(cyrus, home, tmp_path):
    home.configure(cyrus.settings(cyrus.url))  # no [me] emails: the server says who sam is
    with Cyrus("ana") as ana:
        async with (
            opened(home, datetime.now(UTC).isoformat()) as app,
            open_desk(tmp_path / "ana", dav_entry(ana.url) | {"username": "ana"}, me={}) as desk,
        ):
            office = Office(app, ana, desk)
            office.heard()
            yield office


async def test_one_occurrence_is_declined_and_the_organiser_s_copy_shows_it(office):
    await office.invited(WEEKLY)
    assert await office.sams_answers() == ["needs-action"] * 3
    proposal = await office.do("answer_invitation", event="review", answer="decline", on=str(NEXT_MONDAY))
    assert (proposal.level, office.heard()) == ("sensitive", (["REPLY"], set()))
    assert f"The server sends your answer to Ana Silva <{ANA}>." in proposal.warnings
    assert await office.sams_answers() == ["needs-action", "declined", "needs-action"]

    await office.do("answer_invitation", event="review", answer="accept", scope="all")
    assert await office.sams_answers() == await office.own_answers() == ["accepted", "declined", "accepted"]


@pytest.mark.parametrize("first", ["NEEDS-ACTION", "accept"])
async def test_an_undo_gives_the_organiser_the_earlier_answer(office, first):
    await office.invited(WEEKLY, answer=first)
    earlier = await office.sams_answers()
    proposal = await office.do("answer_invitation", event="review", answer="maybe", on=str(NEXT_MONDAY))
    assert (await office.sams_answers())[1] == "tentative"
    assert "cannot be recalled" in await office.undo(proposal)
    assert await office.sams_answers() == await office.own_answers() == earlier


@pytest.mark.parametrize(
    ("scope", "what", "later"), [("this", "your answer", "accepted"), ("all", "a decline", "declined")]
)
async def test_cancelling_an_invitation_sends_the_decline_that_the_preview_names(office, scope, what, later):
    await office.invited(WEEKLY, answer="accept")
    proposal = await office.do("cancel_event", event="review", scope=scope)
    assert f"The server sends {what} to Ana Silva <{ANA}>." in proposal.warnings
    assert (await office.sams_answers(), office.heard()) == (["declined", later, later], (["REPLY"], set()))
    await office.undo(proposal)
    assert await office.sams_answers() == ["accepted"] * 3


async def test_moving_an_invitation_reaches_nobody(office):
    await office.invited(answer="accept")
    proposal = await office.do("move_event", event="review", when=f"{MONDAY} 15:00")
    assert any(each.startswith("Only your copy changes.") for each in proposal.warnings)
    assert ([each.start.hour for each in await office.anas()], office.heard()) == ([10], ([], set()))


async def test_guests_get_the_invitation_the_change_and_the_cancellation(office):
    added = await office.do("add_event", title="Kickoff", when=f"{MONDAY} 14:00", attendees=[ANA, BO])
    assert (added.level, added.warnings) == ("sensitive", [f"The server sends an invitation to {ANA}, {BO}."])
    assert office.heard() == (["REQUEST"], {BO})
    assert [(each.title, each.response) for each in await office.anas()] == [("Kickoff", "needs-action")]

    moved = await office.do("move_event", event="kickoff", when=f"{MONDAY} 15:00")
    assert moved.warnings == [f"The server sends the change to {ANA}, {BO}."]
    assert ([each.start.hour for each in await office.anas()], office.heard()[1]) == ([15], {BO})

    widened = await office.do("edit_event", event="kickoff", attendees=CY)
    assert widened.warnings[0] == f"The server sends an invitation to {CY}."
    assert CY in office.heard()[1]

    cancelled = await office.do("cancel_event", event="kickoff")
    assert cancelled.warnings == [f"The server sends a cancellation to {ANA}, {BO}, {CY}."]
    assert (await office.anas(), office.heard()) == ([], (["CANCEL"], {BO, CY}))


async def test_free_busy_finds_a_slot_for_both_and_names_whom_it_cannot_see(office):
    await office.invited()  # both are busy from 10 to 11
    office.ana.put(office.ana.default, "own.ics", ics(event("own", f"{MONDAY:%Y%m%d}T1100", f"{MONDAY:%Y%m%d}T1500")))
    await office.do("add_event", title="Run", when=f"{MONDAY} 16:00")
    result = await office.call("free_slots", when=str(MONDAY), minutes=60, people=["Ana", BO])
    hours = [[datetime.fromisoformat(slot[end]).hour for end in ("start", "end")] for slot in result.data["slots"]]
    assert hours == [[9, 10], [15, 16], [17, 18]]
    assert (result.data["people"], result.data["unseen"]) == ([ANA], [BO])
    assert "free for you and Ana Silva" in result.summary
    assert f"The time of {BO} could not be seen" in result.summary


async def test_one_day_of_an_own_series_is_changed_for_its_guests_and_one_is_uninvited(office):
    await office.do("add_event", title="Sync", when="every monday at 14:00", attendees=[ANA, BO])
    await office.do("move_event", event="sync", on=str(NEXT_MONDAY), when=f"{NEXT_MONDAY} 16:00")
    await office.do("cancel_event", event="sync", on=str(MONDAY))
    assert [each.start.hour for each in await office.anas()] == [16, 14]
    office.heard()

    removed = await office.do("edit_event", event="sync", scope="all", remove_attendees=ANA)
    assert f"The server sends a cancellation to {ANA}." in removed.warnings
    assert (await office.anas(), office.heard()[0]) == ([], ["CANCEL"])


async def test_declining_a_whole_series_and_taking_it_back(office):
    await office.invited(WEEKLY)
    await office.do("answer_invitation", event="review", answer="accept", on=str(NEXT_MONDAY))
    proposal = await office.do("answer_invitation", event="review", answer="decline", scope="all")
    assert await office.sams_answers() == ["declined"] * 3
    await office.undo(proposal)
    assert await office.sams_answers() == await office.own_answers() == ["needs-action", "accepted", "needs-action"]
