"""What every kind of todo list does, through the gateway and the inbox."""

import pytest

from reach_connectors.calendars import account
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose
from tests.support.dav import KINDS, DavServer

WEEKLY = "\r\n".join(
    [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Reach tests//EN", "BEGIN:VTODO", "UID:bins", "SUMMARY:Bins"),
        *("DTSTAMP:20270101T000000Z", "DTSTART;VALUE=DATE:20270307", "DUE;VALUE=DATE:20270308", "RRULE:FREQ=WEEKLY"),
        *("END:VTODO", "END:VCALENDAR", ""),
    ]
)
LISTS = {
    "todotxt": ('[[todos]]\npath = "todo.txt"', "todo.txt", "Bins due:2027-03-08 rec:+1w"),
    "note": ('[[todos]]\npath = "todo.md"', "todo.md", "- [ ] Bins 🔁 every week 📅 2027-03-08"),
    "vault": (
        '[[notes]]\npath = "vault"\n[defaults]\ntodos = "vault"',
        "vault/Todos.md",
        "- [ ] Bins  [repeat:: every week]  [due:: 2027-03-08]\r\n",
    ),
    "logseq": (
        '[[notes]]\npath = "graph"\n[defaults]\ntodos = "graph"',
        "graph/pages/Todos.md",
        "- LATER Bins\n  DEADLINE: <2027-03-08 Mon +1w>",
    ),
    "vdir": ('[[calendars]]\npath = "vdir"', "vdir/bins.ics", WEEKLY),
    "ics": ('[[calendars]]\npath = "all.ics"', "all.ics", WEEKLY),
}
BINS = ("Bins", "2027-03-08")


@pytest.fixture(scope="module", params=[*LISTS, *KINDS])
def backend(request, tmp_path_factory):
    if request.param in LISTS:
        yield LISTS[request.param]
    else:
        with DavServer(request.param, tmp_path_factory.mktemp(request.param)) as server:
            yield server


@pytest.fixture
async def app(backend, home, monkeypatch):
    monkeypatch.setattr(account, "READ_WAIT_SECONDS", 60)  # on a busy machine, reads would report the server as slow
    if isinstance(backend, DavServer):
        backend.put(calendar := backend.calendar(), "bins.ics", WEEKLY)
        home.configure(backend.settings(calendar))
    else:
        settings, name, content = backend
        home.configure(settings)
        home.write(name, content)
        if backend is LISTS["logseq"]:
            home.write("graph/logseq/config.edn", "{}")
    async with opened(home) as made:
        assert await made.sources.sync() == []
        yield made


async def listed(app):
    result = await app.gateway.call("list_todos", {}, Caller())
    assert result.data["problems"] == []
    return [(todo["title"], todo["due"]) for todo in result.data["todos"]]


async def approved(app, tool, **arguments):
    proposal = await app.inbox.approve((await propose(app, tool, **arguments)).id)
    assert proposal.status == "applied", proposal.note
    return proposal


async def test_each_change_waits_for_approval_and_can_be_undone(app):
    steps = [
        ("add_todo", {"title": "Call Ada,\nBo; 外婆", "due": "friday"}, [BINS, ("Call Ada, Bo; 外婆", "2027-03-12")]),
        ("reschedule_todo", {"todo": "ada", "due": "2027-04-01"}, [BINS, ("Call Ada, Bo; 外婆", "2027-04-01")]),
        ("complete_todo", {"todo": "ada"}, [BINS]),
        ("complete_todo", {"todo": "bins"}, [("Bins", "2027-03-15")]),
    ]
    history = []
    for tool, arguments, after in steps:
        before = await listed(app)
        proposal = await propose(app, tool, **arguments)
        assert await listed(app) == before
        assert (await app.inbox.approve(proposal.id)).status == "applied"
        assert await listed(app) == after
        history.append((proposal, before))
    assert 'Next: "Bins", due Monday 15 March 2027' in proposal.after
    for proposal, before in reversed(history):
        assert (await app.inbox.undo(proposal.id)).status == "undone"
        assert await listed(app) == before


async def test_a_todo_is_renamed_prioritised_and_deleted_and_each_is_undone(app):
    async def state():
        todos = (await app.gateway.call("list_todos", {}, Caller())).data["todos"]
        return [(todo["title"], todo["due"], todo["priority"], todo["recurring"]) for todo in todos]

    [original] = await state()
    renamed = await approved(app, "edit_todo", todo="the bins task", title="Glass, paper; 垃圾")
    assert await state() == [("Glass, paper; 垃圾", "2027-03-08", None, True)]
    raised = await approved(app, "edit_todo", todo=renamed.subject, priority="high")
    assert (await state())[0][2] in ("A", "1", "high")
    lowered = await approved(app, "edit_todo", todo=raised.subject, priority="none")
    assert await state() == [("Glass, paper; 垃圾", "2027-03-08", None, True)]
    deleted = await approved(app, "delete_todo", todo="glass")
    assert await state() == []
    for proposal in (deleted, lowered, raised, renamed):
        assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert await state() == [original]


@pytest.mark.parametrize(
    ("tool", "arguments", "after"),
    [
        ("complete_todo", {}, [("Bins", "2027-03-15"), ("Later", "2027-05-01")]),
        ("delete_todo", {}, [("Later", "2027-05-01")]),
        (
            "reschedule_todo",
            {"due": "1 June"},
            [("Later", "2027-05-01")] + [(t, "2027-06-01") for t in ("Bins", "Tax", "Tax")],
        ),
    ],
)
async def test_a_set_is_one_proposal_that_is_written_and_undone_whole(app, tool, arguments, after):
    for title, due in [("Tax", "2027-03-01"), ("Tax", "2027-03-01"), ("Later", "2027-05-01")]:
        await approved(app, "add_todo", title=title, due=due)
    before = await listed(app)
    proposal = await approved(app, tool, todo="all overdue todos", **arguments)
    assert len(proposal.changes) == 3
    assert sorted(await listed(app)) == sorted(after)
    assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert await listed(app) == before


async def test_a_set_with_a_stale_member_writes_nothing_and_is_planned_afresh(app):
    for title in ("Tax", "Rent"):
        await approved(app, "add_todo", title=title)
    everything = await propose(app, "delete_todo", todo="everything")
    await approved(app, "complete_todo", todo="tax")
    stale = await app.inbox.approve(everything.id)
    assert (stale.status, await listed(app)) == ("stale", [BINS, ("Rent", None)])
    assert (await app.inbox.get(stale.replaced_by)).summary == "Delete 2 todos"


@pytest.mark.parametrize(
    ("due", "dates"),
    [
        ("every tuesday", ["2027-03-16", "2027-03-23"]),
        ("every weekday", ["2027-03-10", "2027-03-11", "2027-03-12", "2027-03-15"]),
        ("the 30th of every month until June", ["2027-03-30", "2027-04-30"]),
    ],
)
async def test_a_repeating_todo_comes_again_on_its_days(app, backend, due, dates):
    if backend is LISTS["logseq"] and due == "every weekday":  # which its repeaters cannot say
        refused = await app.gateway.call("add_todo", {"title": "Water", "due": due}, Caller())
        assert "cannot repeat a todo on weekdays only" in refused.summary
        return
    proposal = await approved(app, "add_todo", title="Water", due=due, priority="low")
    assert "repeats every" in proposal.after
    for day in dates:
        assert ("Water", day) in await listed(app)
        await approved(app, "complete_todo", todo=proposal.subject)


async def test_a_todo_can_be_made_to_repeat(app):
    await approved(app, "reschedule_todo", todo="bins", due="every other friday")
    await approved(app, "complete_todo", todo="bins")
    assert await listed(app) == [("Bins", "2027-03-26")]


async def test_a_changed_todo_is_stale_and_a_change_elsewhere_is_not(app):
    await approved(app, "add_todo", title="Oil the gate")
    gate, bins = [await propose(app, "complete_todo", todo=words) for words in ("gate", "bins")]
    await approved(app, "reschedule_todo", todo="gate", due="2027-04-01")
    assert (await app.inbox.approve(bins.id)).status == "applied"
    stale = await app.inbox.approve(gate.id)
    assert stale.status == "stale"
    assert await listed(app) == [("Bins", "2027-03-15"), ("Oil the gate", "2027-04-01")]
    assert "1 April" in (await app.inbox.get(stale.replaced_by)).before


async def test_one_of_two_identical_todos_is_completed_by_its_id(app):
    await approved(app, "add_todo", title="Stretch")
    assert "already a todo" in (await approved(app, "add_todo", title="Stretch")).warnings[0]
    question = await app.gateway.call("complete_todo", {"todo": "stretch"}, Caller())
    first, second = (candidate["id"] for candidate in question.data["candidates"])
    await approved(app, "complete_todo", todo=second)
    result = await app.gateway.call("list_todos", {"due": "none"}, Caller())
    assert [todo["id"] for todo in result.data["todos"]] == [first]
    assert "already done" in (await app.gateway.call("complete_todo", {"todo": second}, Caller())).summary


async def test_details_are_added_and_cleared_or_the_proposal_says_why_not(app):
    async def call():
        return (await app.gateway.call("list_todos", {"contains": "call"}, Caller())).data["todos"][0]

    given = {"scheduled": "2027-03-11", "start": "2027-03-10", "minutes": 90, "tags": ["phone"], "project": "tax"}
    added = await approved(app, "add_todo", title="Call", due="friday", waiting="Ana Lee", **given)
    todo = await call()
    assert (todo["label"] or todo["title"]).startswith("Call") and todo["due"] == "2027-03-12"
    expected = given | {"waiting": True, "waiting_on": "Ana Lee"}
    assert all(todo[name] == value or "cannot hold" in " ".join(added.warnings) for name, value in expected.items())

    none = {"scheduled": "none", "start": "none", "minutes": 0, "tags": [], "project": "none", "waiting": False}
    cleared = await approved(app, "edit_todo", todo=added.subject, **none)
    undated = await approved(app, "reschedule_todo", todo=cleared.subject, due="none")
    bare = await call()
    assert bare["title"] == "Call" and not any(bare[name] for name in (*expected, "due"))
    for proposal in (undated, cleared):
        assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert await call() == todo


async def test_a_list_of_ids_is_one_proposal(app):
    ids = [(await approved(app, "add_todo", title=title)).subject for title in ("Tax", "Tax", "Rent")]
    await approved(app, "reschedule_todo", todo=ids[1:], due="friday")
    assert await listed(app) in (
        [BINS, (a, "2027-03-12"), (b, "2027-03-12"), ("Tax", None)] for a, b in [("Tax", "Rent"), ("Rent", "Tax")]
    )
    assert (await approved(app, "edit_todo", todo=ids, minutes=20)).summary == "Change 3 todos"
    todos = (await app.gateway.call("list_todos", {}, Caller())).data["todos"]
    assert [todo["minutes"] for todo in todos] == [None, 20, 20, 20]
