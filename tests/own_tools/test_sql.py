"""The contract of SQL tools. It also runs on the servers that REACH_TEST_POSTGRES and REACH_TEST_MYSQL name."""

import os
import sqlite3
import uuid
from contextlib import closing

import psycopg
import pytest

from tests.support.mysql import MYSQL, Database

POSTGRES = os.environ.get("REACH_TEST_POSTGRES")
COUNTING = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) "
NUMBER = {"type": "integer"}


@pytest.fixture(params=["sqlite", *["postgres"] * bool(POSTGRES), *["mysql"] * bool(MYSQL)])
def database(request, home, monkeypatch):
    """A connection of the test's own. Tools reach the same database as env:DATABASE."""
    if request.param == "sqlite":
        place = home.folder / "my stock?.db"
        connection = sqlite3.connect(place, isolation_level=None)
    elif request.param == "mysql":
        connection = Database()
        place = connection.address
    else:
        schema = f"test_{uuid.uuid4().hex}"
        place = f"{POSTGRES}?options=-csearch_path%3D{schema}"
        connection = psycopg.connect(place, autocommit=True)
        connection.execute(f"CREATE SCHEMA {schema}")
    monkeypatch.setenv("DATABASE", str(place))
    connection.execute(
        "CREATE TABLE items (name VARCHAR(20) PRIMARY KEY, count INTEGER CHECK (count >= 0), price NUMERIC(5, 2))"
    )
    connection.execute("INSERT INTO items VALUES ('mug', 5, 9.5), ('tea', 2, NULL)")
    with closing(connection):
        yield connection


def counts(database):
    return [count for (count,) in database.execute("SELECT count FROM items ORDER BY name")]


def endless(database):
    """The start of a query with endless rows in `up`. MySQL ends a recursion before it gives a row, so there they are
    a product of 500 ** 5 rows."""
    if not isinstance(database, Database):
        return COUNTING
    return (
        "WITH RECURSIVE few(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM few WHERE n < 500), "
        "up AS (SELECT 1 AS n FROM few a, few b, few c, few d, few e) "
    )


async def declare(bench, query, **keys):
    return await bench.declare(
        "sql", **{"name": "q", "description": ".", "database": "env:DATABASE", "query": query} | keys
    )


async def test_an_argument_is_bound_and_a_colon_in_a_string_is_not(bench, database):
    query = "SELECT *, ':no 100%' AS note FROM items WHERE name = :name; -- :nor this"
    assert await declare(bench, query, parameters={"name": "."}) == ""
    found = await bench.call("q", name="mug")
    assert found.data == {"rows": [{"name": "mug", "count": 5, "price": 9.5, "note": ":no 100%"}]}
    assert (await bench.call("q", name="x' OR '1'='1")).data == {"rows": []}


async def test_rows_that_never_end_stop_at_the_cap(bench, database):
    await declare(bench, endless(database) + "SELECT n FROM up", rows=3)
    found = await bench.call("q")
    first = [1, 1, 1] if isinstance(database, Database) else [1, 2, 3]
    assert (found.data, found.truncated) == ({"rows": [{"n": n} for n in first]}, True)


async def test_a_query_that_never_ends_is_stopped(bench, database):
    await declare(bench, endless(database) + "SELECT sum(n) FROM up", timeout=1)
    assert (await bench.call("q")).error.code == "timeout"


@pytest.mark.parametrize(
    "query",
    [
        "WITH a AS (SELECT 1) UPDATE items SET count = 0",
        "WITH a AS (DELETE FROM items RETURNING *) SELECT * FROM a",
        "SELECT 1; COMMIT; DELETE FROM items",
        "DROP TABLE items",
    ],
)
async def test_a_read_cannot_write(bench, database, query):
    await declare(bench, query)
    assert ((await bench.call("q")).error.code, counts(database)) == ("failed", [5, 2])


async def test_a_write_is_one_transaction_after_approval(bench, database):
    move = [
        f"UPDATE items SET count = count {sign} :n WHERE name = '{name}'" for sign, name in (("+", "mug"), ("-", "tea"))
    ]
    await declare(bench, move, level="write", parameters={"n": NUMBER})
    too_many, two = await bench.proposed("q", n=3), await bench.proposed("q", n=2)
    assert ((await bench.inbox.approve(too_many.id)).status, counts(database)) == ("failed", [5, 2])
    assert ((await bench.inbox.approve(two.id)).result, counts(database)) == ({"changed": 2}, [7, 0])


async def test_a_write_and_its_undo_change_the_stated_number_of_rows_or_none(bench, database):
    returning = "" if isinstance(database, Database) else "RETURNING name"  # which MySQL's UPDATE lacks
    query, undo = (
        f"UPDATE items SET count = :{a} WHERE count = :{b} {returning}" for a, b in (("new", "old"), ("old", "new"))
    )
    await declare(bench, query, undo=undo, level="sensitive", changes=1, parameters={"new": NUMBER, "old": NUMBER})
    assert "0 rows, not 1" in (await bench.approved("q", old=4, new=1)).note
    first, second = await bench.approved("q", old=5, new=3), await bench.approved("q", old=2, new=3)
    assert first.result == {"changed": 1} | ({"rows": [{"name": "mug"}]} if returning else {})
    assert "2 rows, not 1" in (await bench.inbox.undo(second.id)).note and counts(database) == [3, 3]
    database.execute("UPDATE items SET count = 9 WHERE name = 'tea'")
    assert ((await bench.inbox.undo(first.id)).status, counts(database)) == ("undone", [5, 9])


@pytest.mark.parametrize(
    ("query", "keys", "told"),
    [
        ("SELECT :missing", {}, ":missing, which is not among"),
        ("DELETE FROM items", {}, 'set level = "write"'),
        ("SELECT 1", {"database": "postgresql://me:word@localhost/shop"}, "holds no secrets"),
        ("SELECT 1", {"database": "oracle://localhost/shop"}, "starts with postgresql://"),
        ("SELECT 1", {"database": "mysql://me:word@localhost/shop"}, "holds no secrets"),
        ("SELECT 1", {"database": "mysql://localhost/shop?sslmode=require"}, "takes only unix_socket, ssl_ca"),
        ("SELECT 1", {"database": "mariadb://localhost:port/shop"}, "mysql://USER:PASSWORD@HOST:PORT/NAME"),
        ("SELECT 1", {"database": "mysql://localhost/shop?ssl_ca=gone.pem"}, "cannot be read: No such file"),
    ],
)
async def test_a_wrong_declaration_says_what_is_wrong(bench, query, keys, told):
    assert told in await declare(bench, query, **keys)


async def test_a_database_that_is_missing_is_not_created(bench):
    await declare(bench, "SELECT 1", database="gone.db")
    assert "gone.db does not exist" in (await bench.call("q")).summary
    assert "gone.db does not exist" in str(await bench.app.tool_loader.check())
    assert not (bench.home.folder / "gone.db").exists()
