"""Logseq's tasks: what is read from a block, the text that each change leaves, and what holds for any page."""

import asyncio
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.vaults.loader import VaultLoader
from reach_connectors.todos.details import TodoDetails
from reach_connectors.todos.priorities import LEVELS, NO_PRIORITY
from reach_connectors.todos.vault_todos import VaultTodos
from tests.support.app import opened, propose
from tests.support.patching import apply, seeded, undo

ZONE = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 10, 9, tzinfo=ZONE)
DUE = date(2027, 4, 1)


class Graph:
    """A graph with one page."""

    def __init__(self, folder):
        self.folder, self.page = folder, folder / "pages/Todos.md"
        for name in ("logseq", "pages"):
            (folder / name).mkdir()
        (folder / "logseq/config.edn").write_text("{:preferred-workflow :todo}")

    async def read(self, text=None, which=None):
        if text is not None:
            self.page.write_bytes(text.encode())
        self.todos = VaultTodos("graph", self.folder, which)
        await self.todos.follow(VaultLoader(self.folder).load(), ZONE)
        found, problems = await self.todos.read()
        assert problems == []
        return found

    async def after(self, change):
        """The page's text and todos after a change, which is then undone to the byte."""
        original = self.page.read_bytes()
        written = await apply(self.todos.files, *change.patches)
        text, todos = self.page.read_bytes().decode(), await self.read()
        await undo(self.todos.files, written)
        assert self.page.read_bytes() == original
        return text, todos


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        *((f"- {marker} Pay", {"done": False}) for marker in ("TODO", "DOING", "NOW", "LATER", "IN-PROGRESS")),
        *((f"- {marker} Pay", {"done": True}) for marker in ("DONE", "CANCELED", "CANCELLED")),
        ("- WAITING Pay", {"waiting": True}),
        ("- Home\n\t- TODO [#B] Pay", {"priority": "B", "line": 2}),
        ("\ufeff- TODO\xa0[#A]\xa0Pay\r\n  DEADLINE: <2027-04-01 Thu>\r\n", {"priority": "A", "due": DUE}),
        ("- ## TODO Pay", {"line": 1}),
        ("- [ ] Pay 📅 2027-04-01", {"due": DUE}),
        ("- TODO Pay DEADLINE: <2027-04-01>", {"due": DUE}),
        ("- TODO Pay\n  SCHEDULED: <2027-04-01 周四 .+1w>", {"scheduled": DUE, "due": None, "recurring": True}),
        ("- TODO Pay\n  DEADLINE: <2027-04-01 Thu 9:30>", {"due": datetime(2027, 4, 1, 9, 30, tzinfo=ZONE)}),
        ("- TODO Pay\n  DEADLINE: <2027-02-30 Thu>", {"due": None}),
        ("- TODO Pay\n\t- A child\n\t  DEADLINE: <2027-04-01 Thu>", {"due": None}),
        ("- TODO Pay\n  ```\n  - TODO code\n  DEADLINE: <2027-04-01 Thu>\n  ```", {"due": None}),
        (
            "- TODO Pay\n  tags:: home, [[big bills]]\n  project:: [[Flat]]\n  effort:: 1h\n  start:: Apr 1st, 2027",
            {"tags": ("home", "big bills"), "project": "Flat", "minutes": 60, "start": DUE},
        ),
        ("- Day\n  template:: day\n\t- TODO Plan\n- TODOS\n- todo no\n- A TODO\n- TODO\n- TODO Pay", {"line": 8}),
    ],
)
async def test_a_block_is_read(graph, text, facts):
    [todo] = await graph.read(text)
    assert {name: getattr(todo, name) for name in ("title", *facts)} == {"title": "Pay"} | facts


async def test_old_copies_of_pages_give_no_todos(graph):
    (backups := graph.folder / "logseq/bak/pages").mkdir(parents=True)
    (backups / "Todos.md").write_text("- TODO Old\n- [ ] Older")
    assert [todo.title for todo in await graph.read("- TODO Pay")] == ["Pay"]


async def test_a_marker_means_nothing_outside_a_graph(graph):
    (graph.folder / "logseq/config.edn").unlink()
    assert await graph.read("- NOW hear this") == []


async def test_a_tag_selects_tasks_and_is_given_to_new_ones(graph):
    [todo] = await graph.read("- TODO Pay #task\n- TODO Run", "#task")
    assert (await graph.todos.add("Call", None, NOW)).result.title == "Call #task"
    assert (await graph.todos.edit(todo, None, None, TodoDetails(tags=("a",)))).result.tags == ("task", "a")


@pytest.mark.parametrize(
    ("stamp", "following"),
    [
        ("2027-02-01 Mon +1w", "2027-02-08 Mon +1w"),
        ("2027-02-01 Mon ++1w", "2027-03-15 Mon ++1w"),
        ("2027-02-01 Mon .+1w", "2027-03-17 Wed .+1w"),
        ("2027-01-31 Sun +1m", "2027-02-28 Sun +1m"),
        ("2027-03-26 Fri 8:00 +1w", "2027-04-02 Fri 08:00 +1w"),
        ("2027-03-01 Mon 08:00 .+2h", "2027-03-10 Wed 11:00 .+2h"),
    ],
)
async def test_a_repeating_task_moves_on_and_is_logged(graph, stamp, following):
    [todo] = await graph.read(f"- DOING Pay\n  SCHEDULED: <{stamp}>\n\t- Child\n")
    log = '  :LOGBOOK:\n  * State "DONE" from "DOING" [2027-03-10 Wed 09:00]\n  :END:\n'
    text, _ = await graph.after(await graph.todos.complete(todo, NOW))
    assert text == f"- TODO Pay\n  SCHEDULED: <{following}>\n{log}\t- Child\n"


async def test_completing_stops_the_clock(graph):
    page = "- {} Pay\n  :LOGBOOK:\n  CLOCK: [2027-03-10 Wed 07:29:30]{}\n  :END:"
    [todo] = await graph.read(page.format("NOW", ""))
    text, _ = await graph.after(await graph.todos.complete(todo, NOW))
    assert text == page.format("DONE", "--[2027-03-10 Wed 09:00:00] =>  01:30:30")


async def test_the_lines_of_a_block_keep_their_own_endings(graph):
    page = "- TODO Pay\r\n  id:: 64a1\n  DEADLINE: <{}>\r\n  words\n"
    [todo] = await graph.read(page.format("2027-03-08 Mon"))
    assert (await graph.after(await graph.todos.reschedule(todo, DUE, NOW)))[0] == page.format("2027-04-01 Thu")


async def test_a_new_task_is_a_block_as_logseq_writes_it(graph):
    await graph.read("title:: Todos\r\n\r\n- First")
    details = TodoDetails(scheduled=NOW, minutes=30, tags=("phone",), project="tax")
    change = await graph.todos.add("Call", DUE, NOW, LEVELS["high"], "FREQ=WEEKLY", details)
    assert (await graph.after(change))[0].split("\r\n")[3:8] == [
        "- TODO [#A] Call #phone",
        "  DEADLINE: <2027-04-01 Thu +1w>",
        "  SCHEDULED: <2027-03-10 Wed 09:00>",
        "  estimate:: 30m",
        "  project:: [[tax]]",
    ]
    with pytest.raises(ConnectorError, match="weekdays only"):
        await graph.todos.add("Call", DUE, NOW, NO_PRIORITY, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")


async def test_deleting_keeps_the_nested_blocks_and_says_so(graph):
    [todo] = await graph.read("- TODO Pay\n  id:: 64a1\n\t- Child\n")
    change = await graph.todos.delete(todo)
    assert (await graph.after(change))[0] == "\t- Child\n"
    assert "nested under it stay" in change.warnings[1] and "refer to this block" in change.warnings[2]


PIECES = ["[#A]", "#tag", "#[[a b]]", "[[page]]", "DEADLINE: <2027-01-05 Tue>", "TODO", "a:: b", "~30m", "+flat", "`"]
WORDS = st.sampled_from([*PIECES, "milk", "茶"]) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=3
)
TITLES = st.lists(WORDS, max_size=4).map(" ".join)
BODY = [
    *("SCHEDULED: <2027-03-01 Mon>", "SCHEDULED: <2027-03-01 Mon 9:00 .+1d>", "DEADLINE: <2027-03-08 Mon ++1w>"),
    *("DEADLINE: <2027-02-30 Tue>", "SCHEDULED: <2027-03-01 Mon> DEADLINE: <2027-03-02 Tue>", "id:: 64a1", "words", ""),
    *("tags:: a, [[b c]]", "effort:: 2h", "project:: [[Old]]", "waiting-on:: Jo", "start:: 2027-01-01"),
    *(":LOGBOOK:\n  CLOCK: [2027-03-09 Tue 08:00:00]\n  :END:", "```\n  :END:\n  - TODO code\n  ```"),
]
HEADS = ["- TODO a ", "- NOW [#C] b ", "\t- LATER c ", "- WAITING d ", "- DONE ", "- "]
BLOCKS = st.builds(
    lambda head, title, body: "\n  ".join([head + title, *body]),
    st.sampled_from(HEADS),
    TITLES,
    st.lists(st.sampled_from(BODY), max_size=3, unique=True),
)
PAGES = st.builds(
    lambda blocks, ending, last: "\n".join(["- TODO first", *blocks]).replace("\n", ending) + ending * last,
    st.lists(BLOCKS, min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
DETAILS = [
    *(("scheduled", DUE), ("start", DUE), ("minutes", 45), ("project", "tax"), ("tags", ("new",)), ("waiting", "Ana")),
    *(("tags", ()), *((name, None) for name in ("scheduled", "start", "minutes", "project", "waiting"))),
]
KEPT = ("due", "priority", "scheduled", "start", "minutes", "project", "tags", "waiting", "waiting_on")


def others(todos, changed):
    """All that is known of the todos but one. A line, and an id among equal titles, may shift."""
    return [replace(todo, line=0, id="") for todo in todos if todo.line != changed.line]


def check_one_block_changed(graph, page, choice, plan):
    """Apply and undo a change to one task. Return the task, and the task after the change if it is still open."""

    async def run():
        before = await graph.read(page)
        waiting = [todo for todo in before if not todo.done]
        todo = waiting[-1 - choice % len(waiting)]
        change = await plan(todo)
        _, after = await graph.after(change)
        assert others(after, todo) == others(before, todo)
        assert change.result == next((each for each in after if each.line == todo.line and not each.done), None)
        return todo, change.result

    return asyncio.run(run())


@seeded
@given(PAGES, st.integers(0, 9), st.sampled_from(["complete", DUE, None]))
def test_completing_and_rescheduling_touch_one_block_and_undo_restores_the_bytes(graph, page, choice, due):
    def plan(todo):
        return graph.todos.complete(todo, NOW) if due == "complete" else graph.todos.reschedule(todo, due, NOW)

    old, new = check_one_block_changed(graph, page, choice, plan)
    if due == "complete":
        assert (new is not None) == old.recurring
    else:
        assert new == replace(old, due=due, recurring=new.recurring)


@settings(seeded, max_examples=120)
@given(PAGES, st.integers(0, 9), st.sampled_from(DETAILS))
def test_a_detail_is_set_and_no_other_changes(graph, page, choice, detail):
    details = TodoDetails(**dict([detail]))
    old, new = check_one_block_changed(graph, page, choice, lambda todo: graph.todos.edit(todo, None, None, details))
    name, value = detail
    changed = {"waiting": bool(value), "waiting_on": value or ""} if name == "waiting" else {name: value}
    assert {each: getattr(new, each) for each in KEPT} == {each: getattr(old, each) for each in KEPT} | changed


@seeded
@given(PAGES, st.integers(0, 9), st.sampled_from(["high", "low", "none"]))
def test_a_new_title_and_priority_keep_the_dates(graph, page, choice, level):
    old, new = check_one_block_changed(graph, page, choice, lambda todo: graph.todos.edit(todo, "Rent", LEVELS[level]))
    assert (new.label or new.title, new.priority or "") == ("Rent", LEVELS[level].letter)
    assert (new.due, new.scheduled, new.minutes) == (old.due, old.scheduled, old.minutes)


@seeded
@given(TITLES, st.sampled_from([None, DUE]))
def test_no_title_reads_as_a_priority_or_a_date(graph, title, due):
    async def run():
        await graph.read("- TODO first")
        return (await graph.after(await graph.todos.add(f"{title} milk", due, NOW)))[1]

    _, new = asyncio.run(run())
    assert (new.due, new.priority, new.scheduled, new.done) == (due, None, None, False)


async def test_the_preview_of_a_completion_has_the_next_scheduled_day(home):
    home.configure('[[notes]]\npath = "graph"')
    home.write("graph/logseq/config.edn", "{}")
    home.write("graph/journals/2027_03_09.md", "- NOW Water\n  SCHEDULED: <2027-03-09 Tue +3d>")
    async with opened(home) as app:
        proposal = await propose(app, "complete_todo", todo="water")
    assert 'Next: "Water", scheduled Friday 12 March 2027' in proposal.after


async def test_a_task_that_has_gained_a_line_is_not_cut_in_two(home):
    home.configure('[[notes]]\npath = "graph"')
    home.write("graph/logseq/config.edn", "{}")
    page = home.write("graph/pages/a.md", "- TODO Run\n- TODO Pay\n")
    async with opened(home) as app:
        proposal = await propose(app, "delete_todo", todo="pay")
        page.write_text("- TODO Run\n- TODO Pay\n  DEADLINE: <2027-04-01 Thu>\n")
        stale = await app.inbox.approve(proposal.id)
        assert stale.status == "stale"
        await app.inbox.approve(stale.replaced_by)
    assert page.read_text() == "- TODO Run\n"
