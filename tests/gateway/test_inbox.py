import asyncio

import pytest

from reach_daemon.errors import NotAllowed, NotFound
from reach_daemon.gateway.tools.definition import Arguments, Caller, WriteTool
from reach_daemon.store.plans import Plan
from tests.support.app import furnish, ics, opened, propose, starts


async def test_a_write_changes_nothing_until_it_is_approved(app, home):
    before = (home.folder / "work/dentist.ics").read_bytes()
    proposal = await propose(app, "move_event", event="dentist", when="friday 10am")
    assert (proposal.status, proposal.level) == ("pending", "sensitive")
    assert "Thursday 11 March" in proposal.preview
    assert "Friday 12 March" in proposal.preview
    assert (home.folder / "work/dentist.ics").read_bytes() == before

    assert (await app.inbox.approve(proposal.id[:6])).status == "applied"
    assert await starts(app) == [("Dentist", "0312T1000")]
    assert await app.inbox.listed() == []


async def test_four_simultaneous_approvals_write_once(app, home):
    proposal = await propose(app, "add_todo", title="Buy stamps")
    decided = await asyncio.gather(*(app.inbox.approve(proposal.id) for _ in range(4)))
    assert [each.status for each in decided] == ["applied"] * 4
    assert (home.folder / "todo.txt").read_text().count("Buy stamps") == 1


async def test_proposals_for_one_file_can_all_be_approved_at_once(app, home):
    proposals = [await propose(app, "add_todo", title=f"Errand {letter}") for letter in "ABCD"]
    decided = await asyncio.gather(*(app.inbox.approve(each.id) for each in proposals))
    assert [each.status for each in decided] == ["applied"] * 4
    assert len((home.folder / "todo.txt").read_text().splitlines()) == 4


async def test_a_rejected_proposal_can_never_be_applied(app):
    proposal = await propose(app, "cancel_event", event="dentist")
    assert (await app.inbox.respond(proposal.id, "Keep it")).response == "Keep it"
    with pytest.raises(NotAllowed, match="rejected") as raised:
        await app.inbox.approve(proposal.id)
    assert raised.value.data["status"] == "rejected"
    assert await starts(app) == [("Dentist", "0311T1500")]


async def test_an_edit_is_a_new_proposal_and_the_old_one_is_dead(app):
    first = await propose(app, "move_event", event="dentist", when="friday 10am")
    second = await app.inbox.edit(first.id, {"when": "friday 11am"})
    assert (second.status, second.replaces) == ("pending", first.id)
    with pytest.raises(NotAllowed, match="superseded"):
        await app.inbox.approve(first.id)
    await app.inbox.approve(second.id)
    assert await starts(app) == [("Dentist", "0312T1100")]


async def test_an_edit_that_cannot_be_planned_leaves_the_proposal_open(app):
    proposal = await propose(app, "move_event", event="dentist", when="friday 10am")
    with pytest.raises(NotFound):
        await app.inbox.edit(proposal.id, {"event": "zeppelin ride"})
    assert (await app.inbox.get(proposal.id)).status == "pending"


async def test_a_changed_target_makes_it_stale_for_good_and_offers_a_fresh_plan(app, home):
    original = (home.folder / "work/dentist.ics").read_bytes()
    proposal = await propose(app, "move_event", event="dentist", when="friday 10am")
    theirs = home.write("work/dentist.ics", ics("dentist", "Dentist, bring the X-ray", "0311T1500", "0311T1600"))
    written = theirs.read_bytes()

    stale = await app.inbox.approve(proposal.id)
    assert (stale.status, theirs.read_bytes()) == ("stale", written)
    [fresh] = await app.inbox.listed()
    assert (fresh.id, fresh.status) == (stale.replaced_by, "pending")
    assert "bring the X-ray" in fresh.preview

    theirs.write_bytes(original)
    with pytest.raises(NotAllowed, match="stale"):
        await app.inbox.approve(proposal.id)


async def test_a_clash_that_the_plan_did_not_show_is_not_written(app):
    first = await propose(app, "add_event", title="Haircut", when="friday 10am")
    second = await propose(app, "add_event", title="Massage", when="friday 10am")
    decided = await asyncio.gather(app.inbox.approve(first.id), app.inbox.approve(second.id))
    assert [each.status for each in decided] == ["applied", "stale"]
    fresh = await app.inbox.get(decided[1].replaced_by)
    assert fresh.level == "sensitive"
    assert "Haircut" in " ".join(fresh.warnings)


async def test_a_proposal_outlives_restarts_until_its_moment_has_passed(home):
    furnish(home)
    async with opened(home) as app:
        event = await propose(app, "add_event", title="Haircut", when="friday 10am")
        todo = await propose(app, "add_todo", title="Buy stamps")
    async with opened(home, "2027-03-11T09:00+01:00") as app:
        assert [each.id for each in await app.inbox.listed()] == [event.id, todo.id]
    async with opened(home, "2027-06-01T09:00+02:00") as app:
        with pytest.raises(NotAllowed, match="expired"):
            await app.inbox.approve(event.id)
        assert (await app.inbox.approve(todo.id)).status == "applied"


async def test_undo_takes_back_only_its_own_change(app, home):
    proposal = await propose(app, "add_todo", title="Buy stamps")
    await app.inbox.approve(proposal.id)
    todos = home.folder / "todo.txt"
    todos.write_text(todos.read_text() + "Call the vet\n")
    assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert todos.read_text() == "Call the vet\n"
    assert (await app.inbox.undo(proposal.id)).status == "undone"


async def test_undo_never_overwrites_a_later_change(app, home):
    proposal = await propose(app, "move_event", event="dentist", when="friday 10am")
    await app.inbox.approve(proposal.id)
    home.write("work/dentist.ics", ics("dentist", "Dentist", "0315T0900", "0315T1000"))
    kept = await app.inbox.undo(proposal.id)
    assert kept.status == "applied"
    assert "cannot be undone" in kept.note
    assert await starts(app) == [("Dentist", "0315T0900")]


async def test_undo_has_no_message_to_recall_in_a_local_calendar(app, home):
    guests = ("ORGANIZER:mailto:sam@example.org", "ATTENDEE:mailto:kim@example.org")
    home.write("work/review.ics", ics("review", "Review", "0312T0900", "0312T1000", *guests))
    proposal = await propose(app, "cancel_event", event="review")
    await app.inbox.approve(proposal.id)
    undone = await app.inbox.undo(proposal.id)
    assert any(each.startswith("Nobody is told") for each in proposal.warnings)
    assert (undone.status, undone.note) == ("undone", "")


async def test_a_read_only_file_fails_clearly_and_stays_whole(app, home):
    home.write("todo.txt", "Call the vet\n")
    proposal = await propose(app, "add_todo", title="Buy stamps")
    (home.folder / "todo.txt").chmod(0o444)
    failed = await app.inbox.approve(proposal.id)
    assert failed.status == "failed"
    assert "read-only" in failed.note
    assert (home.folder / "todo.txt").read_text() == "Call the vet\n"


@pytest.mark.parametrize(("done", "status"), [(True, "applied"), (False, "rejected")])
async def test_a_manual_ticket_is_settled_and_never_run(app, done, status):
    async def plan(_):
        return Plan(summary="Sign the lease", before=None, after=None, patches=[], target="desk", pinned={})

    app.gateway.register(WriteTool("sign", "Sign something.", Arguments, plan, level="manual"))
    ticket = await propose(app, "sign")
    with pytest.raises(NotAllowed, match="by hand"):
        await app.inbox.approve(ticket.id)
    assert (await app.inbox.settle(ticket.id, done=done)).status == status


async def test_tokens_cannot_fill_the_part_of_the_inbox_that_is_kept_for_the_person(home, monkeypatch):
    monkeypatch.setattr("reach_daemon.gateway.proposals.proposer.MOST_OPEN_FOR_TOKENS", 1)
    furnish(home, '[[profiles]]\nname = "helper"\ntools = ["add_todo"]\n')
    token = Caller("helper", profile="helper", principal="token:helper")
    async with opened(home) as app:
        results = [await app.gateway.call("add_todo", {"title": "Water"}, who) for who in (token, token, Caller())]
    assert [each.status for each in results] == ["pending", "error", "pending"]
    assert "limit of 1 open" in results[1].summary
