"""Preparing for a meeting, and starting its note."""

import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose
from tests.support.meetings import meeting, read, texts

LAUNCH = """# Launch planning

Attendees: Sam, Priya Nair, Jonas

The team talked about the fittings.

## Decisions

- The launch moves to May.

## Next steps

- Sam: tell the stockists
- Priya: reshoot the photos by Friday
- Jonas: order the boxes
"""


async def prepared(home, event=None):
    async with opened(home) as app:
        return await read(app, "prepare_meeting", event=event)


async def test_a_meeting_gets_the_last_one_with_its_people_and_what_is_owed_either_way(home):
    meeting(home, "Photo review", "0310T1000", "Priya Nair")
    home.write("notes/meetings/2027-03-01 Launch planning.md", LAUNCH)
    home.write("notes/People/Priya Nair.md", "# Priya Nair\n\n- Prefers mornings\n")
    home.write("todo.txt", "Read Priya's draft\nWater the plants\n")
    found = await prepared(home)
    path = "meetings/2027-03-01 Launch planning.md"
    assert (found["last"]["path"], found["last"]["matched"]) == (path, "people")
    assert texts(found["i_owe"]) == ["tell the stockists", "Read Priya's draft"]
    assert [(i["text"], i["line"], i["days"], i["overdue"]) for i in found["they_owe"]] == [
        ("reshoot the photos", 14, 9, True)
    ]
    assert f"The launch moves to May. ({path}:9)" in found["text"]
    assert "Prefers mornings (People/Priya Nair.md:3)" in found["text"]


async def test_a_word_in_common_is_no_match(home):
    meeting(home, "Team standup", "0310T1000")
    home.write("notes/meetings/2027-03-01 Launch planning.md", LAUNCH)
    home.write("notes/meetings/2027-03-02 Team offsite.md", "The team will go hiking.\n")
    home.write("notes/meetings/2027-03-03 Design team standup.md", "We looked at the new icons.\n")
    found = await prepared(home, "team standup")
    assert (found["last"], found["i_owe"], found["they_owe"], found["notes"]) == (None, [], [], [])
    assert "no earlier minutes" in found["text"]


@pytest.mark.parametrize(
    ("title", "guests", "path", "text", "matched"),
    [
        ("Team standup", [], "2027-03-09-stand-up.md", "", "series"),
        ("Sprint retrospective", [], "2027-03-03-x.md", "# Sprint retro, Wednesday 3 March\n", "series"),
        ("Board", [], "Meetings/Board/2027/2027-02-01.md", "", "series"),
        ("1:1 with Henrik", [], "2027-03-04-henrik-1on1.md", "", "series"),
        ("1:1", ["Henrik Aalbu"], "2027-03-04 1-1 with Henrik.md", "", "series"),
        ("供应商周会", [], "2027-03-04 供应商周会纪要.md", "", "series"),
        ("和李明通话", [], "2027-03-04 周会.md", "参会：Sam、李明\n", "people"),
        ("Sam / Priya", [], "2027-03-04 Audit.md", '---\nattendees:\n- "[[People/Priya Nair|Pri]]"\n---\n', "people"),
        ("Roadmap", ["Ana Roy", "Bo Li"], "2027-03-04 workshop.md", "4 March. Ana, Bo, Ines and me.\n", "people"),
        ("Roadmap", ['"Núñez, José"'], "2027-03-04 Audit.md", "\ufeffAttendees:\u00a0Jose Nunez\r\n", "people"),
        ("1:1 with Henrik", [], "2027-03-04 1-1 with Priya.md", "", None),
        ("Weekly sync", ["Ana Roy"], "2027-03-04 Weekly sync.md", "Attendees: Bo, Ines\n", None),
        ("Roadmap", ["Priya Nair"], "2027-03-04 Audit.md", "Attendees: Priya Shah\n", None),
        ("Roadmap", ["Ana Roy"], "2027-03-04 All hands.md", "Attendees: Ana, Bo, Cy, Di, Ed, Flo\n", None),
        ("Roadmap", ["Ana Roy"], "2027-03-04 Audit.md", "Attendees:\n- [x] Bo Li\n- [ ] Ana Roy\n", None),
        ("Design review: checkout", [], "2027-03-04 Design review onboarding.md", "", None),
    ],
)
async def test_which_minutes_go_with_an_event(home, title, guests, path, text, matched):
    meeting(home, title, "0310T1000", *guests)
    home.write(f"notes/{path}", f"{text}\n## Notes\n\nThe budget was discussed at some length.\n")
    last = (await prepared(home, "today at 10am"))["last"]
    assert (last and last["matched"]) == matched


async def test_a_first_name_that_two_people_have_matches_neither(home):
    meeting(home, "Roadmap", "0310T1000", "Priya Nair")
    home.write("notes/People/Priya Shah.md", "Works in sales.\n")
    home.write("notes/2027-03-02 Sales meeting.md", "Attendees: Priya Shah\n\nPriya will send the forecast.\n")
    home.write("notes/2027-03-03 Audit meeting.md", "Priya will send the receipts.\n")
    found = await prepared(home)
    assert (found["last"], found["they_owe"], found["notes"]) == (None, [], [])


async def test_minutes_without_attendees_have_those_of_their_event(home):
    meeting(home, "Customer call: Brandvik Logistics", "0308T1000", "Solveig Tangen")
    meeting(home, "Contract renewal", "0310T1000", "Solveig Tangen")
    home.write("notes/2027-03-08 Brandvik Logistics call.md", "I promised to send the uptime report.\n")
    assert texts((await prepared(home))["i_owe"]) == ["send the uptime report"]


async def test_the_notes_that_an_event_links_to_are_shown(home):
    meeting(home, "Catch-up", "0310T1000", lines=["DESCRIPTION:See [[Lamp range]] and [[Lamp]] and [[../secret]]"])
    home.write("notes/projects/Lamp range.md", "Three lamps in ash.\n")
    home.write("secret.md", "Hidden\n")
    assert [note["path"] for note in (await prepared(home))["notes"]] == ["projects/Lamp range.md"]


async def test_the_next_meeting_is_not_lunch_or_the_dentist(home):
    meeting(home, "Lunch with Jonas", "0310T1200", "Jonas Berg")
    meeting(home, "Roadmap", "0312T1000", "Ana Roy")
    assert (await prepared(home, "my next meeting"))["event"]["title"] == "Roadmap"


async def test_the_newest_of_many_minutes_is_the_last_meeting(home):
    meeting(home, "Standup", "0310T1000")
    for month, day in [(month, day) for month in (1, 2) for day in range(1, 29)]:
        home.write(f"notes/2027-{month:02}-{day:02} Standup.md", "All is going to plan.\n")
    assert (await prepared(home))["last"]["date"] == "2027-02-28"


@pytest.mark.parametrize(
    ("sample", "path"),
    [
        (None, "Meetings/2027-03-10 Q2 plan costs.md"),
        ("work/minutes/2026/2026-12-01-sprint-retro.md", "work/minutes/2027/2027-03-10-q2-plan-costs.md"),
        ("Calls/Retro - 2027-03-01.md", "Calls/Q2 plan costs - 2027-03-10.md"),
    ],
)
async def test_a_note_is_started_where_the_others_are_and_only_once(home, sample, path):
    meeting(home, "Q2: plan/costs", "0310T1000", "Priya Nair", "Room 4;CUTYPE=ROOM")
    if sample:
        home.write(f"notes/{sample}", "It went well enough this time.\n")
    async with opened(home) as app:
        proposal = await app.inbox.approve((await propose(app, "start_meeting_note")).id)
        text = (home.folder / "notes" / path).read_text()
        assert all(part in text for part in ("date: 2027-03-10", "# Q2: plan/costs\n", "Attendees: Sam, Priya Nair\n"))
        found = await read(app, "prepare_meeting")
        assert (found["own_note"]["path"], found["last"]) == (path, None)
        assert "already has a note" in (await app.gateway.call("start_meeting_note", {}, Caller())).summary
        await app.inbox.undo(proposal.id)
    assert not (home.folder / "notes" / path).exists()


async def test_a_running_note_gets_a_section_beside_its_newest(home):
    meeting(home, "1:1 with Ana", "0310T1000")
    entries = "## 2027-03-03\n\nDecision: hire a second analyst\n\n## 2027-02-24\n\nNothing new to tell.\n"
    note = home.write("notes/Ana 1-1.md", f"# 1:1 with Ana\n\n{entries}")
    async with opened(home) as app:
        assert texts((await read(app, "prepare_meeting"))["last"]["decisions"]) == ["hire a second analyst"]
        await app.inbox.approve((await propose(app, "start_meeting_note")).id)
    assert note.read_text() == f"# 1:1 with Ana\n\n## 2027-03-10\n\nAttendees: Sam, Ana\n\n{entries}"
