"""What holds for any text in todo.txt and in Markdown."""

import asyncio
import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reach_connectors.errors import ConnectorError
from reach_connectors.todos.markdown import MarkdownTodos
from reach_connectors.todos.todotxt import TodoTxt
from tests.support.patching import apply, seeded, undo

CASES = Path(__file__).parents[1] / "cases/calendar"
KINDS = {"todotxt": TodoTxt, "markdown": MarkdownTodos}
NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)
DUE = date(2027, 4, 1)

PIECES = [
    *("x", "(A)", "2027-01-01", "2027-02-30", "due:2027-01-05", "due:9999-12-31", "t:2027-01-01", "rec:+1m", "pri:B"),
    *(
        "📅 2027-01-05",
        "📅 2027-02-30",
        "⏳ 0001-01-01",
        "⏫",
        "🔁 every week",
        "🔁 every 5th",
        "🆔 a",
        "✅ 2027-01-01",
    ),
    *("#tag", "^link", "[due:: 2027-01-05]", "(priority:: high)", "[x]", "%%", "<!--", "-->", "`", "milk", "茶", ""),
]
WORDS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=3))
TITLES = WORDS.map(" ".join)
ROWS = st.tuples(st.sampled_from(["- [ ] ", "- [ ] ", "> * [ ] ", ""]), TITLES, st.sampled_from(["\n", "\r\n"]))


@pytest.fixture(params=KINDS)
def todos(request, tmp_path):
    return KINDS[request.param]("list", tmp_path / "list.md")


def read(todos):
    return asyncio.run(todos.read())[0]


def facts(todo):
    return todo.title, todo.due, todo.priority, todo.recurring, todo.done


@pytest.mark.parametrize("number", ["27", "28"])
async def test_the_cases_give_their_answers(number):
    cases = json.loads((CASES / "expected.json").read_text())["cases"]
    case = next(case for case in cases if case["id"].startswith(number))
    found, problems = await KINDS[case["format"]]("list", CASES / case["file"]).read()
    told = [{"title": t.title, "due": t.due and str(t.due), "priority": t.priority} for t in found if not t.done]
    assert (told, problems) == (case["todos"], [])


@seeded
@given(TITLES, st.sampled_from([None, DUE]))
def test_no_title_reads_as_anything_but_a_title(todos, tmp_path, title, due):
    (tmp_path / "list.md").write_text("- [ ] first")
    try:
        change = asyncio.run(todos.add(title, due, NOW))
    except ConnectorError:
        assert "milk" not in title
        return
    asyncio.run(apply(todos.files, *change.patches))
    assert [facts(todo) for todo in read(todos)[1:]] == [(change.result.title, due, None, False, False)]


@seeded
@given(st.lists(ROWS, max_size=5), st.booleans(), st.integers(0, 9))
def test_a_change_touches_one_line_and_undo_restores_the_bytes(todos, tmp_path, rows, complete, choice):
    (path := tmp_path / "list.md").write_bytes(original := "".join(["- [ ] first\n", *map("".join, rows)]).encode())
    before = read(todos)
    waiting = [todo for todo in before if not todo.done]
    todo = waiting[-1 - choice % len(waiting)]
    try:
        change = asyncio.run(todos.complete(todo, NOW) if complete else todos.reschedule(todo, DUE, NOW))
    except ConnectorError as error:
        assert "years 1 to 9999" in str(error)
        return
    written = asyncio.run(apply(todos.files, *change.patches))

    lines, now = original.splitlines(keepends=True), path.read_bytes()
    assert now.startswith(b"".join(lines[: todo.line - 1])) and now.endswith(b"".join(lines[todo.line :]))
    expected = [facts(each) for each in (change.result if each is todo else each for each in waiting) if each]
    assert [facts(each) for each in read(todos) if not each.done] == expected
    assert (todo.recurring or change.result is None) if complete else change.result.due == DUE

    asyncio.run(undo(todos.files, written))
    assert path.read_bytes() == original
