"""Where MySQL and MariaDB differ from other databases, and must still keep the contract of test_sql.py."""

import asyncio
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.support.mysql import MYSQL, Database

pytestmark = pytest.mark.skipif(not MYSQL, reason="REACH_TEST_MYSQL names no server")
EMPTY = "UPDATE items SET count = 0"
TOO_FEW = "UPDATE items SET count = -1"


@pytest.fixture
def database(monkeypatch):
    with closing(Database()) as made:
        monkeypatch.setenv("DATABASE", made.address)
        made.execute("CREATE TABLE items (name VARCHAR(99) PRIMARY KEY, count INTEGER CHECK (count >= 0))")
        made.execute("INSERT INTO items VALUES ('mug', 5)")
        yield made


def count(database):
    return database.execute("SELECT count FROM items")[0][0]


async def declare(bench, query, **keys):
    assert await bench.declare("sql", name="q", description=".", database="env:DATABASE", query=query, **keys) == ""


async def test_a_read_cannot_write_by_any_statement_of_this_dialect(bench, database, tmp_path):
    database.execute(f"CREATE PROCEDURE wipe() BEGIN COMMIT; START TRANSACTION READ WRITE; {EMPTY}; COMMIT; END")
    database.execute(f"CREATE FUNCTION wiped() RETURNS INTEGER DETERMINISTIC BEGIN {EMPTY}; RETURN 1; END")
    for query in (
        "CALL wipe()",
        "SELECT wiped()",
        "TRUNCATE items",
        f"SET STATEMENT tx_read_only = 0 FOR {EMPTY}",
        f"SELECT 1 INTO /* a copy */ OUTFILE '{tmp_path}/copy'",
        f"SELECT 1 /*! INTO OUTFILE '{tmp_path}/copy' */",
    ):
        await declare(bench, query)
        assert ((await bench.call("q")).error.code, count(database)) == ("failed", 5), query
    assert not (tmp_path / "copy").exists()


@pytest.mark.parametrize("second", ["CREATE TABLE more (n INTEGER)", "COMMIT", "SELECT 1; COMMIT"])
async def test_a_write_cannot_commit_half_way(bench, database, second):
    await declare(bench, [EMPTY, second, TOO_FEW], level="write")
    assert ((await bench.approved("q")).status, count(database)) == ("failed", 5)


async def test_a_table_that_cannot_roll_back_is_refused_or_else_leaves_the_write_in_doubt(bench, database):
    database.execute("CREATE TABLE old (n INTEGER) ENGINE = MyISAM")
    await declare(bench, [EMPTY, "INSERT INTO `old` VALUES (1)"], level="write")
    assert "old uses MyISAM" in (await bench.approved("q")).note
    assert (count(database), database.execute("SELECT * FROM old")) == (5, [])
    database.execute("CREATE TRIGGER noted AFTER UPDATE ON items FOR EACH ROW INSERT INTO old VALUES (1)")
    await declare(bench, [EMPTY, TOO_FEW], level="write")
    outcome = (await bench.approved("q")).status, database.execute("SELECT * FROM old")
    refuses = database.execute("SHOW VARIABLES WHERE variable_name = 'enforce_gtid_consistency' AND value = 'ON'")
    assert outcome == (("failed", []) if refuses else ("unknown", [(1,)]))


async def test_rows_that_match_count_as_changed_and_rows_that_are_selected_do_not(bench, database):
    await declare(bench, ["UPDATE items SET count = 5", "SELECT name FROM items"], level="write", changes=1)
    assert (await bench.approved("q")).result == {"changed": 1, "rows": [{"name": "mug"}]}


async def test_values_come_back_as_they_were_sent(bench, database):
    query = "SELECT :text AS `a:b`, '\\\\' AS slash, TIME '26:00:00' AS time, DATE '2027-03-01' AS day # it's all"
    await declare(bench, query, parameters={"text": "."})
    text = "\\' OR 1 -- %s :text 茶 🍵"
    found = await bench.call("q", text=text)
    assert found.data == {"rows": [{"a:b": text, "slash": "\\", "time": "26:00:00", "day": "2027-03-01"}]}
    await declare(bench, "SELECT 'it\\'s'")
    assert "by doubling it" in (await bench.call("q")).summary


@pytest.mark.parametrize(
    "query",
    [
        "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 5000) SELECT count(*) FROM up",
        "SELECT length(group_concat(repeat('x', 600000))) FROM (SELECT 1 UNION SELECT 2) two",
    ],
)
async def test_a_result_that_the_server_cuts_short_is_an_error(bench, database, query):
    await declare(bench, query)
    assert (await bench.call("q")).error.code == "failed"


async def test_a_write_whose_connection_is_lost_is_rolled_back_and_kept_for_later(bench, database):
    await declare(bench, [EMPTY, "SELECT SLEEP(20)"], level="write")
    approval = asyncio.create_task(bench.approved("q"))
    sleeping = f"SELECT id FROM information_schema.processlist WHERE db = '{database.name}' AND state = 'User sleep'"
    while not (found := database.execute(sleeping)):
        assert not approval.done()
        await asyncio.sleep(0.05)
    database.execute(f"KILL {found[0][0]}")
    assert ((await approval).status, count(database)) == ("approved", 5)


async def test_a_password_is_percent_encoded_and_a_wrong_one_is_not_shown(bench, database, monkeypatch):
    user, password = database.name, "pä@ss/wörd#1"
    database.execute(f"CREATE USER {user}@localhost IDENTIFIED BY '{password}'")
    database.execute(f"GRANT SELECT ON {database.name}.* TO {user}@localhost")
    for name, given in (("right", password), ("wrong", "n0t-it")):
        monkeypatch.setenv(name, f"mariadb://{user}:{quote(given, safe='')}@{database.address.partition('@')[2]}")
        await bench.declare("sql", name=name, description=".", database=f"env:{name}", query="SELECT count FROM items")
    right, wrong = await bench.call("right"), await bench.call("wrong")
    database.execute(f"DROP USER {user}@localhost")
    assert right.data == {"rows": [{"count": 5}]}
    assert "refused the login" in wrong.summary and "n0t-it" not in wrong.summary
