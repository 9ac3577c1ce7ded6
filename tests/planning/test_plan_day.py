"""Planning and planning again, on Radicale. Today is Wednesday 10 March, before work."""

import re

import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import ics, opened, propose
from tests.support.proxy import FaultyProxy
from tests.support.weeks import MONDAY, todo_line, week

THREE = ["(A) Report est:2h due:2027-03-10", "(B) Slides est:1h due:2027-03-10", "Taxes due:2027-03-12"]
PLANNED = ["10 09:00-11:00 Report", "10 11:10-12:10 Slides", "10 12:20-12:50 Taxes"]
INVITED = ["ORGANIZER:mailto:priya@example.org", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:sam@example.org"]


@pytest.mark.parametrize("seed", range(2))
async def test_a_week_touches_no_other_event_is_planned_once_and_is_undone(desk, seed):
    load = week(seed, todos=8)
    for each in load.span.occurrences:
        desk.meet(each.title, f"{each.start:%m%dT%H%M}", f"{each.end:%m%dT%H%M}", *INVITED)
    desk.todos(*map(todo_line, load.todos))
    before = desk.contents()
    async with opened(desk.home, MONDAY.isoformat()) as app:
        proposal = await desk.plan(app, when="this week")
        assert before.items() < desk.contents().items()
        assert desk.blocks() == [f"{b.start:%d %H:%M}-{b.end:%H:%M} {b.title}" for b in proposal.schedule.blocks]
        assert await desk.is_settled(app, when="this week")
        assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert desk.contents() == before


async def test_long_work_is_split_and_what_is_left_out_is_named(desk):
    desk.meet("Workshop", "0310T1100", "0310T1500")
    desk.todos("(A) Report est:9h due:2027-03-10", "Paint t:2027-03-15", "Contract waiting:Ana", "Tidy est:1h")
    async with opened(desk.home) as app:
        proposal = await desk.plan(app)
    assert desk.blocks() == ["10 09:00-10:50 Report", "10 15:10-18:00 Report"]
    assert proposal.schedule.blocks[1].reason == "Due today, priority A, sitting 2 of 2, 9 h in all."
    assert proposal.warnings == [
        'No room, so the deadline is at risk: "Report" (4 h 20 min, due today).',
        'No room: "Tidy" (1 h, no deadline).',
        'Left out: "Paint" (starts later), "Contract" (waiting).',
        "9 hours are due by today, and 4 h 40 min are free.",
    ]


async def test_work_that_cannot_be_finished_drops_one_priority(desk):
    desk.todos(*(f"{todo} due:2027-03-10" for todo in ("(A) Report est:9h", "(A) Invoice", "(B) Mail", "(C) Tidy")))
    async with opened(desk.home) as app:
        await desk.plan(app)
    assert desk.blocks() == ["10 09:00-09:30 Invoice", "10 09:40-14:40 Report", "10 14:50-15:20 Mail"]


async def test_overdue_work_keeps_its_priority_though_it_cannot_be_finished_today(desk):
    desk.todos("(C) Mail est:6h due:2027-03-10")
    async with opened(desk.home) as app:
        await desk.plan(app)
        desk.todos("(C) Mail est:6h due:2027-03-10", "(A) Report est:9h due:2027-03-09")
        await desk.plan(app)
    assert desk.blocks() == ["10 09:00-15:00 Report"]


async def test_a_deleted_block_comes_back_only_on_another_day_or_when_pinned(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
        desk.delete("Slides", "Taxes")
        assert await desk.is_settled(app)
        preview = await app.gateway.call("preview_plan", {}, Caller())
        assert 'since you deleted its block: "Slides", "Taxes".' in preview.summary
        await desk.plan(app, when="tomorrow", drop=["slides"])
        await desk.plan(app, pin=["slides"])
        assert await desk.is_settled(app, when="this week")
    assert desk.blocks() == [*PLANNED[:2], "11 09:00-09:30 Taxes"]


async def test_a_day_that_was_cleared_and_a_block_that_reach_freed_are_planned_afresh(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
        desk.delete("Report", "Slides", "Taxes")
        await desk.plan(app)
        await desk.plan(app, drop=["taxes"])
        await desk.plan(app)
    assert desk.blocks() == PLANNED


async def test_a_plan_names_the_all_day_event_that_it_lies_on(desk):
    for title in ("Holiday", "Ana's birthday"):
        text = ics(title[:3], title, "0310T0900", "0311T0900")
        desk.server.put(
            desk.url, f"{title[:3]}.ics", re.sub(r"(DTSTART|DTEND)\S*:(\d{8})\w+", r"\1;VALUE=DATE:\2", text)
        )
    desk.todos("Mail")
    async with opened(desk.home) as app:
        assert not (await propose(app, "plan_day", when="tomorrow")).warnings
        warnings = (await propose(app, "plan_day")).warnings
    assert warnings == ['Blocks lie on an all-day event that is not marked as busy: "Holiday" (today).']


async def test_work_waits_for_a_stretch_that_holds_it_whole(desk):
    desk.meet("Call", "0310T1000", "0310T1100")
    desk.todos("Report est:2h", "Mail")
    async with opened(desk.home) as app:
        await desk.plan(app)
    assert desk.blocks() == ["10 09:00-09:30 Mail", "10 11:10-13:10 Report"]


async def test_a_block_is_dropped_and_another_pinned_before_approving(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        first = await propose(app, "plan_day")
        edited = await app.inbox.edit(first.id, {"drop": [first.schedule.blocks[2].key], "pin": ["slides@15:00"]})
        assert desk.blocks() == []
        await app.inbox.approve(edited.id)
        assert desk.blocks() == ["10 09:00-11:00 Report", "10 15:00-16:00 Slides"]
        await desk.plan(app)
    assert desk.blocks() == ["10 09:00-11:00 Report", "10 11:10-11:40 Taxes", "10 15:00-16:00 Slides"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"when": "yesterday"}, "in the past"),
        ({"when": "2027-03-10 to 2027-04-10"}, "at most 14 days"),
        ({"when": "saturday"}, "no working time"),
        ({"pin": ["report@07:00"]}, "in the past"),
        ({"pin": ["report@17:00"]}, "outside the working hours"),
        ({"pin": ["report@14:00", "slides@15:00"]}, '"Report" takes that time'),
        ({"drop": ["gardening"]}, "gardening"),
    ],
)
async def test_a_request_that_cannot_be_met_names_the_cause(desk, arguments, cause):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        result = await app.gateway.call("plan_day", arguments, Caller())
    assert result.error and cause in result.summary


async def test_a_block_that_another_client_moved_or_stripped_is_known_and_left_alone(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        await desk.plan(app)
        assert desk.blocks() == PLANNED
        desk.save_again("Report", "0310T1900", "0310T2100")
        desk.save_again("Slides", "0310T1110", "0310T1210")
        assert await desk.is_settled(app)
        assert await desk.is_settled(app, when="this week")


async def test_a_finished_todo_frees_its_future_blocks_and_the_undo_brings_them_back(desk):
    desk.todos("Report est:8h")
    async with opened(desk.home) as app:
        await desk.plan(app, when="this week")
    planned = desk.blocks()
    async with opened(desk.home, "2027-03-10T16:00+01:00") as app:
        done = await propose(app, "complete_todo", todo="report")
        await app.inbox.approve(done.id)
        assert desk.blocks() == ["10 09:00-15:00 Report"] != planned
        await app.inbox.undo(done.id)
    assert desk.blocks() == planned


async def test_the_rest_of_a_block_whose_todo_was_finished_early_goes_to_other_work(desk):
    desk.todos("Report est:3h")
    async with opened(desk.home) as app:
        await desk.plan(app)
    desk.todos("x 2027-03-10 Report est:3h", "Mail")
    async with opened(desk.home, "2027-03-10T09:50+01:00") as app:
        await desk.plan(app)
        assert await desk.is_settled(app)
    assert desk.blocks() == ["10 09:00-10:00 Report", "10 10:10-10:40 Mail"]


async def test_a_plan_whose_time_was_taken_meanwhile_writes_nothing_and_is_offered_afresh(desk):
    desk.todos(*THREE)
    async with opened(desk.home) as app:
        proposal = await propose(app, "plan_day")
        desk.meet("Call", "0310T1200", "0310T1300")
        stale = await app.inbox.approve(proposal.id)
        assert desk.blocks() == []
        await app.inbox.approve(stale.replaced_by)
    assert desk.blocks() == ["10 09:00-11:00 Report", "10 11:10-11:40 Taxes", "10 13:10-14:10 Slides"]


async def test_two_waiting_plans_do_not_double_a_block(desk):
    desk.todos("Report est:1h")
    async with opened(desk.home) as app:
        for proposal in [await propose(app, "plan_day", when=day) for day in ("today", "tomorrow")]:
            await app.inbox.approve(proposal.id)
    assert desk.blocks() == ["10 09:00-10:00 Report"]


@pytest.mark.parametrize("fault", ["lose_reply", "lose_request", "lose_reply_and_go_down", "refuse"])
async def test_twelve_blocks_are_whole_or_absent_after_a_fault_at_the_seventh(desk, fault):
    desk.todos(*(f"Chapter {number}" for number in range(12)))
    with FaultyProxy(desk.url) as proxy:
        desk.configure(url=proxy.url)
        async with opened(desk.home) as app:
            proposal = await propose(app, "plan_day")
            proxy.faults = [None] * 6 + [fault]
            first = await app.inbox.approve(proposal.id)
            assert first.status != "applied" or len(desk.blocks()) == 12
        proxy.down = False
        async with opened(desk.home) as app:
            await app.inbox.resume()
            status = (await app.inbox.get(proposal.id)).status
    assert (status, len(desk.blocks())) == (("failed", 0) if fault == "refuse" else ("applied", 12))
