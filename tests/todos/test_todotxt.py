from datetime import UTC, date, datetime

import pytest

from reach_connectors.todos.todotxt import TodoTxt, complete_line, parse_line
from tests.support.patching import apply

NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)  # a Tuesday


@pytest.mark.parametrize(
    ("line", "done"),
    [
        ("Call Ada", "x 2027-03-09 Call Ada"),
        ("(A) 2027-03-01 Call  Ada +x due:2027-03-05 ", "x 2027-03-09 2027-03-01 Call  Ada +x due:2027-03-05 pri:A "),
    ],
)
def test_a_done_line_keeps_all_that_it_said(line, done):
    assert complete_line(line, NOW.date()).lines == [done]
    assert vars(parse_line(done)) == vars(parse_line(line)) | {"done": True, "completed": NOW.date()}


@pytest.mark.parametrize(
    ("line", "following"),
    [
        ("Water rec:1w due:2027-03-01", "Water rec:1w due:2027-03-16"),
        ("Rent rec:+1m due:2027-01-31", "Rent rec:+1m due:2027-02-28"),
        ("Tax t:2027-03-01 due:2027-03-31 rec:+1y", "Tax t:2028-03-01 due:2028-03-31 rec:+1y"),
        ("Bins t:2027-03-01 due:2027-03-03 rec:7d", "Bins t:2027-03-14 due:2027-03-16 rec:7d"),
        ("Back up t:2027-03-01 rec:+2w", "Back up t:2027-03-15 rec:+2w"),
        ("(B) 2027-01-01 Report rec:4b", "(B) 2027-03-09 Report rec:4b due:2027-03-15"),
        ("Stretch rec:d", "Stretch rec:d due:2027-03-10"),
    ],
)
def test_a_recurring_todo_yields_the_next(line, following):
    assert complete_line(line, NOW.date()).lines[0] == following


def test_a_recurrence_that_cannot_be_read_is_warned_of():
    assert "rec:often" in complete_line("Stretch rec:often", NOW.date()).warnings[0]


async def test_a_missing_file_is_reported_and_made_by_the_first_todo(tmp_path):
    todos = TodoTxt("todo.txt", path := tmp_path / "todo.txt")
    assert "does not exist" in (await todos.read())[1][0].message
    change = await todos.add("Buy milk", date(2027, 3, 12), NOW)
    assert "will be created" in change.warnings[0]
    await apply(todos.files, *change.patches)
    assert path.read_text() == "2027-03-09 Buy milk due:2027-03-12\n"


async def test_a_linked_file_in_a_legacy_encoding_stays_so(tmp_path):
    (real := tmp_path / "real.txt").write_bytes("(A) 给妈妈打电话\r\n".encode("gbk"))
    (tmp_path / "home").mkdir()
    (link := tmp_path / "home/todo.txt").symlink_to(real)
    todos = TodoTxt("todo.txt", link)
    await apply(todos.files, *(await todos.add("买牛奶", None, NOW)).patches)
    assert link.is_symlink()
    assert real.read_bytes() == "(A) 给妈妈打电话\r\n2027-03-09 买牛奶\r\n".encode("gbk")
    assert "encoding is a guess" in (await todos.read())[1][0].message


async def test_a_time_of_day_is_not_dropped_silently(tmp_path):
    (path := tmp_path / "todo.txt").touch()
    change = await TodoTxt("todo.txt", path).add("Call", datetime.fromisoformat("2027-03-10T01:00+09:00"), NOW)
    assert (change.result.due, change.warnings) == (
        NOW.date(),
        ("todo.txt holds dates only, so the time is left out.",),
    )
