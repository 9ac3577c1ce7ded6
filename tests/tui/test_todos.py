from datetime import date

import pytest

from reach_daemon.wire.days import Todo
from reach_tui.todos.backlog import entries, grouped
from reach_tui.todos.rows import ending, row
from tests.support.tui import SMALL, seated

TODAY = date(2025, 3, 12)


def todo(title, **fields):
    return Todo(**{"id": title, "title": title, "due": None, "priority": None, "source": "todo.txt", **fields})


BACKLOG = entries(
    [
        todo("Someday"),
        todo("Late", due="2025-03-11", start="2025-03-20"),
        todo("Slipped", scheduled="2025-03-01", due="2025-04-01", project="tax"),
        todo("Urgent", due="2025-03-12T15:00:00+01:00", priority="A", urgency=1, project="Home"),
        todo("Visit Łódź café", due="2025-03-13", tags=["trip"], source="notes", path="Trips/Poland.md"),
        todo("给王老师回邮件", due="2025-03-19"),
        todo("Not yet", start="2025-03-13"),
        todo("Quote", due="2025-03-01", waiting=True, waiting_on="Ana"),
    ],
    [],
    TODAY,
)


def shown(grouping="when", query=""):
    return [(title, [each.key for each in members]) for title, members in grouped(BACKLOG, grouping, query)]


def test_todos_are_grouped_by_the_first_day_that_matters():
    assert shown() == [
        ("Overdue", ["Late"]),
        ("Today", ["Urgent", "Slipped"]),
        ("Tomorrow", ["Visit Łódź café"]),
        ("Later", ["给王老师回邮件"]),
        ("No date", ["Someday"]),
        ("Not started", ["Not yet"]),
        ("Waiting for others", ["Quote"]),
    ]
    assert [title for title, _ in shown("project")] == ["Home", "tax", "No project"]
    assert [title for title, _ in shown("list")] == ["todo.txt", "Trips/Poland.md"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("CAFE lodz", ["Visit Łódź café"]),
        ("#trip", ["Visit Łódź café"]),
        ("poland", ["Visit Łódź café"]),
        ("＋tax", ["Slipped"]),
        ("(a)", ["Urgent"]),
        ("老师", ["给王老师回邮件"]),
        ("ana", ["Quote"]),
        ("today -urgent -", ["Slipped"]),
        ("[.*", []),
    ],
)
def test_the_filter_needs_every_word(query, found):
    assert [key for _, keys in shown(query=query) for key in keys] == found


def test_each_calendar_of_an_account_is_a_list():
    todos = [todo(name, calendar=f"cloud/{name}") for name in ("Errands", "Shopping")]
    groups = grouped(entries(todos, [], date(2027, 3, 10)), "list", "")
    assert [title for title, _ in groups] == ["cloud/Errands", "cloud/Shopping"]


def test_a_short_row_keeps_the_deadline_and_a_long_path_its_end():
    full = todo("给王老师回邮件" * 9, due="2025-03-13", scheduled="2025-03-12", minutes=90, recurring=True)
    short = row(entries([full], [], TODAY)[0], TODAY, 50, marked=False)
    assert (short.cell_length, short.plain.endswith(" do today · due tomorrow")) == (50, True)
    assert ending("Projects/很长的名字/Lamps.md:3", 16) == "…名字/Lamps.md:3"


def line_of(home, words):
    return next((each for each in (home.folder / "todo.txt").read_text().splitlines() if words in each), None)


async def approve(seat, summary):
    await seat.see("Approve this change?", summary)
    await seat.press("a")
    await seat.see(f"Applied (u undoes): {summary}")


async def test_filters_as_you_type_groups_and_opens_a_line_of_todo_txt(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("6")
        await seat.see("By when · 10", "Overdue  1", "Try the new espresso grinder", "Waiting for others  2")
        await seat.press("o")
        await seat.see("By project", "accounts  1")
        await seat.press("o")
        await seat.see("By list", "projects/Lamp range.md  2")
        await seat.type("/老师")
        await seat.see("1 of 10", "todo.txt:5")
        await seat.press("enter", "enter")
        await seat.see("5▸ 给王老师回邮件 due:2025-03-13")
        await seat.press("escape", "escape")
        await seat.see("By list · 10")


async def test_each_key_changes_one_todo_and_the_cursor_stays_with_it(demo):
    async with seated(demo) as seat:
        await seat.press("6")
        await seat.see("espresso")
        await seat.select("espresso")
        for keys, summary, text in (
            ("~45", "Give", "45 min"),
            ("egear", "Give", "Project   gear"),
            ("!", "Give", "Priority  A"),
            ("rTry the [b]grinder", "Rename", "▌☐ A  Try the [b]grinder"),
        ):
            await seat.type(keys)
            await seat.press("enter")
            await approve(seat, summary)
            await seat.see(text)
        assert set(line_of(demo, "grinder").split()) == {"(A)", "Try", "the", "[b]grinder", "+gear", "est:45m"}
        await seat.press("x")
        await approve(seat, "Delete")
        await seat.see("By when · 9")
        assert line_of(demo, "grinder") is None


async def test_marked_todos_change_in_one_proposal_and_one_undo(demo):
    before = (demo.folder / "todo.txt").read_bytes()
    async with seated(demo, SMALL) as seat:
        await seat.press("6")
        await seat.see("▌☐ A  Sign")
        await seat.type("vv")
        await seat.see("2 marked")
        assert "rename" not in seat.text
        await seat.type("dsoonish")
        await seat.press("enter")
        await seat.see("Reschedule 2 todos", "✗ ")
        await seat.press("ctrl+u")
        await seat.type("friday")
        await seat.press("enter")
        await approve(seat, "Reschedule 2 todos")
        await seat.see("Fri 14 Mar 2025  2")
        assert "marked" not in seat.text
        await seat.press("u")
        await seat.see("Undone", "Overdue  1")
        assert (demo.folder / "todo.txt").read_bytes() == before

        await seat.type("/lamp")
        await seat.see("2 of 10")
        await seat.press("enter", "A", "s")
        await seat.type("tomorrow")
        await seat.press("enter")
        await approve(seat, "Change 2 todos")
        await seat.see("do tomorrow · due 19 Mar")
        await seat.press("A", "space")
        await approve(seat, "Complete 2 todos")
        await seat.see("No todo matches")


async def test_what_someone_owes_is_closed_with_the_same_key(demo):
    async with seated(demo) as seat:
        await seat.press("6")
        await seat.see("Priya: reshoot")
        await seat.select("Priya: reshoot")
        await seat.press("space")
        await approve(seat, "")
        await seat.see("Waiting for others  1")
        assert [each.owner for each in demo.client.waiting().items] == ["李明"]


async def test_more_marks_than_a_proposal_holds_are_refused_with_the_limit(home):
    home.write("todo.txt", "".join(f"Chore {number}\n" for number in range(600)))
    home.configure('[[todos]]\npath = "todo.txt"')
    async with seated(home, SMALL) as seat:
        await seat.press("6")
        await seat.see("By when · 600")
        await seat.press("A", "space")
        await seat.see("That is 600 changes, and one proposal holds at most 50")
