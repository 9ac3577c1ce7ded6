"""The built-in routines, with no model."""

import pytest

from tests.support.app import furnish, ics, opened, propose
from tests.support.receivers import eventually

MINUTES = """---
date: 2027-03-08
---
# Pricing meeting

We compared three pricing tiers.

- Action: Sam to draft the tier table
- [x] Book the room
"""


async def told(app):
    return [(each.title, each.body) for each in reversed(await app.routines.outbox.recent())]


async def first_look(app):
    await app.routines.jobs.check()
    await app.routines.jobs.idle()


async def test_the_briefing_is_offered_to_the_daily_note_once(home):
    furnish(home, '[briefing]\ndaily_note = "%Y-%m-%d.md"')
    home.write("notes/2027-11-03.md", "Another day\n")
    async with opened(home, "2027-03-11T08:00+01:00") as app:
        run = await app.routines.jobs.run_now("briefing")
        await app.routines.jobs.run_now("briefing")
        [proposal] = await app.inbox.listed()
        assert "Dentist" in run.output and not (home.folder / "notes/2027-03-11.md").exists()
        await app.inbox.approve(proposal.id)
    note = (home.folder / "notes/2027-03-11.md").read_text()
    assert note.startswith("## Briefing for Thursday 11 March 2027") and "Dentist" in note


async def test_a_clash_that_a_sync_finds_is_raised_once_with_a_fix(home):
    furnish(home)
    home.write("work/old.ics", ics("old", "Old clash", "0311T1530", "0311T1600"))
    home.write("work/plan.ics", ics("plan", "Planning", "0312T1000", "0312T1100"))
    async with opened(home) as app:
        await first_look(app)
        home.write("work/new.ics", ics("new", "Vendor call", "0312T1030", "0312T1100"))
        await app.sources.sync()
        [(title, body)] = await eventually(lambda: told(app))
        [proposal] = await app.inbox.listed()
    assert (title, proposal.caller, proposal.tool) == ("A new clash", "conflict-watch", "move_event")
    assert "Fri 12 Mar: Planning (10:00-11:00) and Vendor call (10:30-11:00)" in body and "Old clash" not in body
    async with opened(home) as app:
        await first_look(app)
        assert len(await told(app)) == 1


async def test_a_clash_that_the_person_approved_is_not_raised(home):
    furnish(home)
    async with opened(home) as app:
        await first_look(app)
        await app.inbox.approve((await propose(app, "add_event", title="Call", when="thursday 3pm")).id)
        assert (await app.routines.jobs.run_now("conflict-watch")).output == "There is no new clash."
        assert await app.inbox.listed() == []


async def test_approving_one_clash_does_not_hide_the_next(home):
    furnish(home)
    async with opened(home) as app:
        await first_look(app)
        await app.inbox.approve((await propose(app, "add_event", title="Call", when="thursday 3:30pm", minutes=90)).id)
        home.write("work/new.ics", ics("new", "Vendor", "0311T1630", "0311T1730"))
        await app.sources.sync()
        [(_, body)] = await eventually(lambda: told(app))
    assert "Call (15:30-17:00) and Vendor" in body


async def test_a_clash_that_an_undo_brings_back_is_not_raised(home):
    furnish(home)
    home.write("work/old.ics", ics("old", "Old clash", "0311T1530", "0311T1600"))
    async with opened(home) as app:
        await first_look(app)
        moved = await app.inbox.approve((await propose(app, "move_event", event="dentist", when="friday 3pm")).id)
        await app.routines.jobs.run_now("conflict-watch")
        await app.inbox.undo(moved.id)
        await app.routines.jobs.run_now("conflict-watch")
        assert (await told(app), await app.inbox.listed()) == ([], [])


async def test_a_meeting_is_prepared_once_shortly_before_it(home):
    furnish(home, "[meeting_prep]\nenabled = true")
    home.write("work/pricing.ics", ics("pricing", "Pricing", "0310T1000", "0310T1100"))
    home.write("notes/pricing-meeting.md", MINUTES)
    home.write("todo.txt", "Water the plants\n")
    counts = []
    for now in ("09:30", "09:50", "09:55"):
        async with opened(home, f"2027-03-10T{now}+01:00") as app:
            await first_look(app)
            counts.append(len(found := await told(app)))
    [(title, body)] = found
    assert (title, counts) == ("Soon: Pricing", [0, 1, 1])
    assert all(words in body for words in ("pricing-meeting.md", "draft the tier table"))
    assert "plants" not in body and "Book the room" not in body


async def test_the_wrap_up_offers_once_to_roll_todos_over_to_the_next_working_day(home):
    furnish(home)
    todos = home.write("todo.txt", "Pay rent due:2027-03-12\nLater due:2027-04-01\n")
    async with opened(home, "2027-03-12T18:00+01:00") as app:
        run = await app.routines.jobs.run_now("wrap-up")
        await app.routines.jobs.run_now("wrap-up")
        [proposal] = await app.inbox.listed()
        assert "Pay rent (due today)" in run.output and proposal.id in run.output
        await app.inbox.approve(proposal.id)
    assert todos.read_text() == "Pay rent due:2027-03-15\nLater due:2027-04-01\n"


async def test_the_weekly_review_looks_back_and_ahead(home):
    furnish(home)
    home.write("work/next.ics", ics("next", "Kick-off", "0316T0900", "0316T1000"))
    home.write("notes/pricing-meeting.md", MINUTES)
    home.write("todo.txt", "Pay rent due:2027-03-10\nFile taxes due:2027-03-17\n")
    async with opened(home, "2027-03-12T16:00+01:00") as app:
        text = (await app.routines.jobs.run_now("weekly-review")).output
    assert "1.0 hours in 1 event" in text and "draft the tier table" in text
    assert (
        "Pay rent (overdue by 2 days)" in text and "Wed 17 Mar: File taxes" in text and "Tue 16 Mar: Kick-off" in text
    )


@pytest.mark.parametrize("name", ["wrap-up", "weekly-review", "meeting-prep"])
async def test_a_routine_with_nothing_to_say_stays_quiet(home, name):
    async with opened(home) as app:
        assert (await app.routines.jobs.run_now(name)).status == "done"
        assert await told(app) == []
