import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from reach_daemon.admin.backup import back_up, restore
from reach_daemon.errors import ReachError
from reach_daemon.paths import Home
from reach_daemon.store.database import open_database
from tests.support.home import RunningHome


def add_todo(home, title):
    return home.client.approve(home.client.call("add_todo", {"title": title}).proposal_id).id


def titles(home):
    return sorted(todo.title for todo in home.client.todos().todos)


def test_a_restore_goes_back_to_the_backup_and_can_itself_be_taken_back(home, tmp_path):
    kept = add_todo(home, "Before")
    backup = home.json("backup", tmp_path)["path"]
    add_todo(home, "After")

    previous = home.json("restore", backup)["previous"]
    assert titles(home) == ["Before"]
    assert [proposal.id for proposal in home.client.inbox(everything=True).proposals] == [kept]
    assert home.client.verify_audit().intact

    restore(home.paths, Path(previous))
    assert titles(home) == ["After", "Before"]
    assert home.client.verify_audit().intact


def test_a_backup_replaces_damaged_records_on_another_machine(home, tmp_path):
    kept = add_todo(home, "Before")
    backup = Path(back_up(home.paths).path)
    with RunningHome(tmp_path / "other") as other:
        other.paths.settings.unlink()
        other.write("data/reach.db", b"garbage" * 1000)
        restore(other.paths, backup)
        assert other.paths.settings.read_text() == home.paths.settings.read_text()
        assert other.client.undo(kept).status == "undone"


@pytest.fixture
async def idle(tmp_path):
    home = Home.at(tmp_path / "idle")
    home.prepare()
    async with open_database(home.records, "records"):
        return home


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_an_unwritten_approval_comes_back_as_a_question(idle):
    record = '{"status": "approved", "journal": {"done": []}}'
    sql(idle.records, f"INSERT INTO proposals (id, status, writing, record) VALUES ('a', 'approved', 1, '{record}')")
    restore(idle, Path(back_up(idle).path))
    found = sql(idle.records, "SELECT status, writing, json_extract(record, '$.journal') FROM proposals")
    assert found == [("pending", 0, None)]


def test_a_backup_never_replaces_a_file(idle, tmp_path):
    (target := tmp_path / "thesis.zip").write_text("mine")
    with pytest.raises(ReachError, match="never replaces"):
        back_up(idle, target)
    assert target.read_text() == "mine"
    assert back_up(idle).path != back_up(idle).path


def zipped(path, name, content):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, content)


def from_newer_reach(path):
    sql(records := path.with_name("newer.db"), "PRAGMA user_version = 9999")
    zipped(path, "reach.db", records.read_bytes())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "no file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged"),
        (lambda path: zipped(path, "photo.jpg", "x"), "not a backup"),
        (lambda path: zipped(path, "reach.db", "garbage" * 100), "damaged"),
        (lambda path: zipped(path, "reach.db", ""), "no records"),
        (from_newer_reach, "newer Reach"),
    ],
)
def test_a_bad_backup_changes_nothing(idle, spoil, cause):
    spoil(backup := Path(back_up(idle).path))
    before = idle.records.read_bytes()
    with pytest.raises(ReachError, match=cause):
        restore(idle, backup)
    assert idle.records.read_bytes() == before


def test_a_folder_that_is_not_there_yet_is_made_and_a_restore_names_its_newest(idle, tmp_path):
    first, second = (Path(back_up(idle, tmp_path / "Backups").path) for _ in range(2))
    assert first != second and first.parent == second.parent == tmp_path / "Backups"
    with pytest.raises(ReachError, match=second.name):
        restore(idle, first.parent)
