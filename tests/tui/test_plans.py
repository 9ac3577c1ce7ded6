from tests.support.tui import SMALL, seated


def blocks(home):
    return {each.title: each.pinned for each in home.client.agenda("today").events if each.block}


async def test_a_plan_is_adjusted_approved_as_one_and_undone_with_one_key(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("p")
        await seat.see("add 6 blocks", "No room", "Before", "After", "▌+ ◇ Sign the lease", "Overdue by 2 days")
        await seat.press("x")
        await seat.see("add 5 blocks", "▌+ ◇ Send the outstanding")
        for sign in "◈◇◈":
            await seat.press("p")
            await seat.see(f"▌+ {sign} Send the outstanding", "a approve")
        assert (blocks(demo), len(demo.client.inbox().proposals)) == ({}, 1)
        await seat.press("a")
        await seat.see("Applied (u undoes)", "│◈ Send the outstanding", "│◇ Water the plants")
        planned = blocks(demo)
        assert (len(planned), sum(planned.values())) == (5, 1)
        assert "Sign the lease for the new studio" not in planned
        await seat.press("u")
        await seat.see("Undone")
        await seat.miss("◇")
        assert blocks(demo) == {}


async def test_the_week_is_planned_from_the_week_and_leaving_drops_the_plan(demo):
    async with seated(demo) as seat:
        await seat.press("w")
        await seat.see("Dentist")
        await seat.press("p")
        await seat.see("Approve this plan?", "Wed 12 Mar  ┆Before", "x drop")
        [plan] = demo.client.inbox().proposals
        assert (str(plan.schedule.first), str(plan.schedule.last)) == ("2025-03-12", "2025-03-16")
        await seat.press("escape")
        await seat.until(lambda: not demo.client.inbox().proposals)


async def test_a_plan_in_the_inbox_shows_a_block_that_moves_and_can_drop_it(demo):
    client = demo.client
    client.approve(client.call("plan_day", {"when": "today"}).proposal_id)
    client.approve(client.call("add_event", {"title": "Courier", "when": "today 10:30", "minutes": 30}).proposal_id)
    client.call("plan_day", {"when": "today"})
    async with seated(demo) as seat:
        await seat.press("2")
        await seat.see("moves to", "→ ◇ Sign the lease", "Press tab to go to the blocks")
        await seat.press("tab")
        await seat.select("Sign the lease")
        await seat.press("x")
        await seat.miss("→ ◇ Sign the lease")
        await seat.see("a approve")
        await seat.press("a")
        await seat.see("Applied")
        assert "Sign the lease for the new studio" not in blocks(demo)


async def test_long_warnings_leave_the_blocks_in_view(demo):
    for number in range(4):
        todo = {"title": f"Chore {number} " + "with many words " * 8, "due": "today", "minutes": 300}
        demo.client.approve(demo.client.call("add_todo", todo).proposal_id)
    async with seated(demo, SMALL) as seat:
        await seat.press("p")
        await seat.see("! No room", "In full below the plan", "▌+ ◇ ")
        await seat.press("end")
        await seat.see("Asked by", "are free")
        await seat.press("escape")
        await seat.until(lambda: not demo.client.inbox().proposals)
