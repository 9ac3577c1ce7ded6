"""The filters of `list_todos`, and which todos belong to a day."""

from datetime import date

import pytest

from reach_connectors.todos.todotxt import TodoTxt
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.routines.briefing.todo_ranking import rank_day
from tests.support.app import opened, propose

TODOTXT = """\
Call +tax +q1 @phone due:2027-03-09
Café bill +Tax do:2027-03-09
x 2026-01-01 Łódź
x 2027-03-08 Filed +tax
x 2027-03-01 Old
x Undated
"""


@pytest.fixture
async def app(home):
    home.configure('[[todos]]\npath = "todo.txt"\n[[notes]]\npath = "vault"')
    home.write("todo.txt", TODOTXT)
    home.write(
        "vault/Home/Garden.md", "- [ ] Rake #home/garden\n- [ ] Quote [waiting:: Ana]\n- [x] Dug ✅ 2027-03-09\n"
    )
    async with opened(home) as made:
        yield made


async def test_each_filter_narrows_the_list(app):
    for arguments, expected in [
        ({"tag": "@phone"}, "Call"),
        ({"tag": "home"}, "Rake"),
        ({"tag": "hom"}, ""),
        ({"tag": "#"}, ""),
        ({"tag": ["phone", "home"]}, ""),
        ({"tag": "waiting"}, "Quote"),
        ({"project": "+TAX"}, "Call Café"),
        ({"project": "q1"}, "Call"),
        ({"project": "tax", "due": "none"}, "Café"),
        ({"list": "todo"}, "Call Café"),
        ({"list": "garden"}, "Rake Quote"),
        ({"contains": "CAFE bil"}, "Café"),
        ({"contains": "call zebra"}, ""),
        ({"contains": "lodz", "done_since": "2026-01-01"}, "Łódź"),
        ({"done_since": "monday"}, "Dug Filed"),
        ({"done_since": "1 March"}, "Dug Filed Old"),
        ({"done_since": "last week", "project": "tax"}, "Filed"),
        ({"done_since": "2027-01-01", "search": "old"}, "Old"),
    ]:
        todos = (await app.gateway.call("list_todos", arguments, Caller())).data["todos"]
        assert " ".join(todo["title"].split()[0] for todo in todos) == expected, arguments


async def test_the_answer_says_what_it_leaves_out_or_cannot_do(app):
    for arguments, words in [
        ({"done_since": "monday"}, "2 todos done since Monday 8 March 2027. Left out: 1 closed todo with no date"),
        ({"done_since": "tomorrow"}, "is still to come"),
        ({"list": "work"}, 'There is no todo list "work". The lists are: todo.txt'),
        ({"tag": "none-such"}, "No open todos tagged none-such."),
        ({"due": "today"}, 'Scheduled, but not due: "Café bill +Tax".'),
    ]:
        assert words in (await app.gateway.call("list_todos", arguments, Caller())).summary


async def test_each_calendar_of_an_account_can_be_named_as_a_list(home):
    home.configure('[[calendars]]\nname = "cloud"\npath = "cloud"')
    for calendar in ("Errands", "Shopping"):
        (home.folder / "cloud" / calendar).mkdir(parents=True)
    async with opened(home) as app:
        for title, name in [("milk", "shopping"), ("bank", "cloud/Errands"), ("post", "cloud")]:
            await app.inbox.approve((await propose(app, "add_todo", title=title, list=name)).id)
        for name, titles in [
            ("Shopping", {"milk"}),
            ("errands", {"bank", "post"}),
            ("cloud", {"milk", "bank", "post"}),
        ]:
            todos = (await app.gateway.call("list_todos", {"list": name}, Caller())).data["todos"]
            assert {(todo["title"], todo["source"]) for todo in todos} == {(title, "cloud") for title in titles}
    assert "SUMMARY:milk" in next((home.folder / "cloud/Shopping").glob("*.ics")).read_text()


async def test_a_proposal_shows_no_fields_in_a_title_and_an_empty_edit_names_what_can_change(app):
    assert (await propose(app, "complete_todo", todo="quote")).summary == 'Complete "Quote"'
    assert "estimate, tags" in (await app.gateway.call("edit_todo", {"todo": "quote"}, Caller())).summary


async def test_a_warning_about_some_of_a_set_names_them(app):
    result = await app.gateway.call("edit_todo", {"todo": "all the +tax ones", "start": "friday"}, Caller())
    assert result.data["warnings"] == [
        '"Call +tax +q1 @phone": It starts after its due date.',
        '"Café bill +Tax": It is scheduled for before its start.',
    ]


async def test_a_day_has_what_is_due_or_scheduled_and_last_what_cannot_be_begun(tmp_path):
    (path := tmp_path / "todo.txt").write_text(
        "(A) a due:2027-03-09 waiting:Ana\n(A) b due:2027-03-09 t:2027-03-10\nc do:2027-03-09\nd do:2027-03-07\n"
        "e due:2027-03-09\nf t:2027-03-09\nno do:2027-03-10\nno t:2027-03-01\nno do:2027-03-07 @waiting\n"
    )
    ranked = rank_day((await TodoTxt("list", path).read())[0], date(2027, 3, 9))
    assert [(todo.title[0], todo.reason) for todo in ranked] == [
        ("e", "due today"),
        ("d", "scheduled 2 days ago"),
        ("c", "scheduled today"),
        ("f", "starts today"),
        ("a", "due today, waiting on Ana, priority A"),
        ("b", "due today, starts Wednesday 10 March 2027, priority A"),
    ]
