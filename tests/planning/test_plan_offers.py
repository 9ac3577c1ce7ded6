"""What the briefing, the conflict watch and the wrap-up offer for a plan."""

from datetime import date

from reach_daemon.gateway.tools.definition import Caller
from tests.planning.test_plan_day import PLANNED, THREE
from tests.support.app import opened
from tests.support.receivers import eventually

TODAY, BRIEFING = date(2027, 3, 10), Caller("briefing")


async def test_the_briefing_warns_days_ahead(desk):
    desk.configure("[planning]\ndaily_hours = 2")
    desk.todos("Report est:9h due:2027-03-12")
    async with opened(desk.home) as app:
        assert "9 hours are due by Friday, and 6 are free." in (await app.briefings.read(TODAY)).text


async def test_the_briefing_offers_the_plan_once_if_the_settings_ask(desk):
    desk.configure("[planning]\nin_briefing = true")
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await app.briefings.brief(TODAY, BRIEFING)
        await app.briefings.brief(TODAY, BRIEFING)
        [offer] = await app.gateway.open_proposals("briefing")
        await app.inbox.approve(offer.id)
    assert desk.blocks() == PLANNED


async def test_a_meeting_on_a_block_gets_the_smallest_repair_and_the_undo_moves_it_back(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
        await app.routines.jobs.run_now("conflict-watch")
        desk.meet("Call", "0310T1130", "0310T1200")
        desk.todos(*THREE, "(A) New work")
        await app.sources.sync()
        [repair] = await eventually(app.inbox.listed)
        await app.briefings.brief(TODAY, BRIEFING)
        assert (repair.caller, len(await app.inbox.listed())) == ("conflict-watch", 1)
        await app.inbox.approve(repair.id)
        assert desk.blocks() == [PLANNED[0], PLANNED[2], "10 13:00-14:00 Slides"]
        await app.inbox.undo(repair.id)
    assert desk.blocks() == PLANNED


async def test_a_todo_that_was_ticked_off_elsewhere_gets_an_offer_to_free_its_time(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
        desk.todos(*THREE[:2], f"x 2027-03-10 {THREE[2]}")
        [offer] = await app.briefings.plans.offer_repair(BRIEFING)
        await app.inbox.approve(offer.id)
    assert desk.blocks() == PLANNED[:2]


async def test_the_wrap_up_carries_deadlines_and_blocks_over_in_one_proposal(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
    desk.todos(f"x 2027-03-10 {THREE[0]}", *THREE[1:])
    async with opened(desk.home, "2027-03-10T18:00+01:00") as app:
        due = (await app.briefings.read(TODAY)).todos
        carried = await app.briefings.plans.carry_over(due, TODAY, date(2027, 3, 11), Caller("wrap-up"))
        assert carried.summary == "Carry 2 todos over to Thursday 11 March 2027"
        await app.inbox.approve(carried.id)
    assert desk.blocks() == [*PLANNED, "11 09:00-10:00 Slides", "11 10:10-10:40 Taxes"]
    assert "Slides est:1h due:2027-03-11" in (desk.home.folder / "todo.txt").read_text()
