from tests.support.tui import SMALL, seated


def propose(home, title):
    return home.client.call("add_todo", {"title": title}).proposal_id


def propose_move(home):
    return home.client.call("move_event", {"event": "Bookkeeping", "when": "today 16:00"}).proposal_id


def statuses(home, *ids):
    return [home.client.proposal(each).status for each in ids]


async def test_one_key_approves_rejects_and_undoes(demo):
    first, second = propose(demo, "First"), propose(demo, "Second")
    async with seated(demo, SMALL) as seat:
        await seat.press("2")
        await seat.see("Inbox (2)", "Asked by you")
        await seat.press("a")
        await seat.see("Applied", '▌○ Add the todo "Second')
        await seat.press("r")
        await seat.see("Rejected", "0 in the inbox")
        assert statuses(demo, first, second) == ["applied", "rejected"]
        await seat.press("h")
        await seat.see("Decided")
        await seat.select("First")
        await seat.see("Press u to undo it")
        await seat.press("u")
        await seat.see("↶ Undone")
        assert statuses(demo, first) == ["undone"]


async def test_an_edit_is_a_new_proposal_that_waits(demo):
    first = demo.client.call("add_event", {"title": "Call", "when": "friday 11:00"}).proposal_id
    async with seated(demo, SMALL) as seat:
        await seat.press("2", "e")
        await seat.see("Title", "When", "Minutes")
        await seat.press("tab", "tab")
        await seat.type("long")
        await seat.press("enter")
        await seat.see("minutes must be a whole number")
        await seat.press("ctrl+u", "2", "0", "enter")
        await seat.see("11:00–11:20", "a approve")
        [edited] = demo.client.inbox().proposals
        assert (edited.replaces, edited.status) == (first, "pending")


async def test_responds_in_words(demo):
    asked = propose(demo, "Phone the bank")
    async with seated(demo) as seat:
        await seat.type("2sAfter lunch, 谢谢")
        await seat.press("enter")
        await seat.see("You said After lunch, 谢谢")
        assert demo.client.proposal(asked).response == "After lunch, 谢谢"


async def test_a_conflict_can_move_the_other_event(demo):
    demo.client.approve(demo.client.call("add_event", {"title": "Courier", "when": "friday 15:00"}).proposal_id)
    move = demo.client.call("move_event", {"event": "Dentist", "when": "friday 17:00"}).proposal_id
    async with seated(demo) as seat:
        await seat.press("2")
        await seat.see("as it would be", "Dentist ◀ moved", "c choices")
        await seat.press("c")
        await seat.see("Resolve the conflict")
        await seat.select("14:00-15:00")
        await seat.press("enter")
        await seat.see("Approve this change?", 'Move "Courier"')
        await seat.press("a")
        await seat.see("Applied")
        assert statuses(demo, move) == ["superseded"]
        assert demo.client.agenda("friday").conflicts == []


async def test_an_invitation_in_a_conflict_is_declined_and_the_move_stays_until_then(demo):
    move = propose_move(demo)
    async with seated(demo) as seat:
        await seat.press("2")
        for last_key, status in (("escape", "pending"), ("a", "rejected")):
            await seat.see("Inbox (1)", "c choices")
            await seat.press("c")
            await seat.see("▌  Decline it")
            assert seat.text.index("Move to") > seat.text.index("Bookkeeping  now")
            await seat.press("enter")
            await seat.see("Approve this change?", 'Decline "Design review"')
            await seat.press(last_key)
            await seat.until(lambda status=status: len(demo.client.inbox().proposals) == (status == "pending"))
            assert statuses(demo, move) == [status]
        assert demo.client.agenda().conflicts == []


async def test_keeping_both_rejects_the_move(demo):
    move = propose_move(demo)
    async with seated(demo, SMALL) as seat:
        await seat.press("2")
        await seat.see("c choices")
        await seat.press("c")
        await seat.see("Keep both")
        await seat.press("end", "enter")
        await seat.see("Rejected")
        assert statuses(demo, move) == ["rejected"]


async def test_decides_several_at_once_but_not_one_that_came_later(demo):
    ids = [propose(demo, title) for title in ("One", "Two", "Three")]
    async with seated(demo) as seat:
        await seat.press("2", "space", "down", "space")
        await seat.see("2 marked")
        await seat.press("a")
        await seat.see("Approve these 2 changes?")
        await seat.press("a")
        await seat.see("Applied (u undoes): 2 proposals", "Waiting · 1")
        await seat.press("A")
        late = propose(demo, "Late")
        await seat.see("Late")
        await seat.press("r")
        await seat.see("Rejected")
        assert statuses(demo, *ids, late) == ["applied", "rejected", "applied", "pending"]


async def test_a_proposal_that_arrives_takes_no_key(demo):
    async with seated(demo) as seat:
        await seat.press("2")
        await seat.see("Nothing is waiting for you")
        first = propose(demo, "First")
        await seat.see("Nothing is selected")
        await seat.press("a", "down")
        second = propose(demo, "Second")
        await seat.see("Second")
        demo.client.reject(first)
        await seat.see("✗ Rejected")
        await seat.press("a", "r")
        assert statuses(demo, first, second) == ["rejected", "pending"]


async def test_a_stale_proposal_leads_to_its_fresh_plan(demo):
    move = propose_move(demo)
    demo.client.approve(demo.client.call("add_event", {"title": "Squatter", "when": "today 16:00"}).proposal_id)
    async with seated(demo) as seat:
        await seat.press("2", "a")
        await seat.see("! Stale", "Press enter to see the plan that took its place")
        await seat.press("a", "enter")
        await seat.see("a approve", "! Squatter")
        [fresh] = demo.client.inbox().proposals
        assert (fresh.replaces, fresh.status) == (move, "pending")


async def test_two_apps_agree(demo):
    async with seated(demo) as one, seated(demo, SMALL) as other:
        await one.press("2")
        demo.client.call("add_event", {"title": "Shared", "when": "today 17:00"})
        await one.see("Inbox (1)", "Shared")
        await other.see("Inbox (1)")
        await one.press("down", "a")
        await other.see("0 in the inbox", "Shared")
        await other.press("2", "h")
        await other.see("✓ Applied")
        await other.press("u")
        await one.see("↶ Undone")


async def test_a_set_shows_each_of_its_changes(demo):
    for title, when in (("Alpha", "2035-03-05 9am"), ("Beta", "2035-03-05 11am")):
        demo.client.approve(demo.client.call("add_event", {"title": title, "when": when}).proposal_id)
    demo.client.call("move_event", {"event": "alpha and beta on 2035-03-05", "when": "an hour later"})
    async with seated(demo) as seat:
        await seat.press("2")
        await seat.see("Move 2 events", "- Monday 5 March 2035, 09:00", "+ Monday 5 March 2035, 12:00")
