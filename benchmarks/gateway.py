"""Times the gateway's overhead for a read, its audit row included, beside a bare call and a bare insert.

python -m benchmarks.gateway [CALLS]
"""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from benchmarks.measures import percentile, seconds, show
from reach_daemon.embedded import open_embedded
from reach_daemon.gateway.tools.definition import Arguments, Caller, ReadTool, ToolOutput
from reach_daemon.paths import Home
from reach_daemon.sdk import Client, launch
from reach_daemon.store.database import Database, open_database
from reach_daemon.wire.traits import Traits

TARGET_MS = 1.2
TARGET_RATIO = 3
WARM_UP = 200
TURN = 50
PATTERNS = [
    shape.format(word)
    for word in ("admin", "root", "sudo", "debug", "secret", "token", "shell", "grant", "purge", "override")
    for shape in (
        *(r"\bmode\s*=\s*{}\b", r"--{}(=\S+)?", r"<{}[^>]*>", r"^{}:", r"\b{}_[0-9a-f]{{8,}}"),
        *(r"(as|become) (an? )?{}", r"/{}/\.\./", r"{}.*password", r"\$\{{{}\}}", r"x-{}-\w+:"),
    )
]
SETTINGS = f"""
model.provider = "none"
briefing.enabled = false
conflict_watch.enabled = false
profiles = [{{ name = "agent", tools = ["*"], rate = "1000000/second", refused_patterns = {json.dumps(PATTERNS)} }}]
"""
TOOL = '''
from reach_daemon.sdk import tool

@tool(level="read")
def tide(harbour: str) -> dict:
    """High water for a harbour."""
    return {"harbour": harbour, "high": "14:05", "metres": 4.2}
'''
ROW = ("INSERT INTO rows (text) VALUES (?)", ["x" * 300])
GIVEN = {"harbour": "Whitby"}


class Harbour(Arguments):
    harbour: str


async def tide(arguments: Harbour) -> ToolOutput:
    return ToolOutput("High water is at 14:05.", {"harbour": arguments.harbour, "high": "14:05", "metres": 4.2})


async def insert_directly(database: Database) -> None:
    if not database.try_write(*ROW):
        await database.execute(*ROW)


def report(label: str, times: list[float]) -> None:
    show(label, *(f"p{which} {percentile(times[WARM_UP:], which) * 1000:.3f} ms" for which in (50, 99)))


async def timed(calls: int, works: dict[str, Callable[[], Awaitable[object]]]) -> list[float]:
    """Report each kind of work, and return the medians. They take turns, so that other load meets them all alike."""
    times: dict[str, list[float]] = {label: [] for label in works}
    for _ in range(0, WARM_UP + calls, TURN):
        for label, work in works.items():
            for _ in range(TURN):
                started = time.perf_counter()
                outcome = await work()
                times[label].append(time.perf_counter() - started)
                assert not getattr(outcome, "error", None), outcome
    for label, taken in times.items():
        report(label, taken)
    return [percentile(taken[WARM_UP:], 50) for taken in times.values()]


async def in_process(home: Home, calls: int) -> None:
    async with open_embedded(home) as app, open_database(home.data / "bare.db", "cache") as bare:
        await app.sources.sync()
        await bare.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, text TEXT)")
        app.gateway.register(ReadTool("plain", "", Harbour, tide))
        app.gateway.install("timed", [ReadTool("governed", "", Harbour, tide, traits=Traits(idempotent=True))])
        arguments, agent = Harbour(**GIVEN), Caller("agent", profile="agent")
        assert (await app.gateway.call("governed", {"harbour": "X-Override-Id: 1"}, agent)).error.code == "not_allowed"
        works = {
            "bare call": lambda: tide(arguments),
            "bare insert, by the database's thread": lambda: bare.execute(*ROW),
            "bare insert in the calling thread": lambda: insert_directly(bare),
            f"gateway (target: p99 {TARGET_MS} ms)": lambda: app.gateway.call("plain", GIVEN, Caller()),
            f"with profile, rate, {len(PATTERNS)} patterns": lambda: app.gateway.call("governed", GIVEN, agent),
        }
        _, insert, direct, _, governed = await timed(calls, works)
        show(f"that to the first insert (target: {TARGET_RATIO})", f"{governed / insert:.2f} times, by the medians")
        show("that to the second insert", f"{governed / direct:.2f} times, by the medians")
        await timed(calls, {"a Python tool, in its own process": lambda: app.gateway.call("tide", GIVEN, Caller())})


def over_the_socket(home: Home, calls: int) -> None:
    try:
        with Client(home) as client:
            assert client.call("tide", GIVEN).status == "ok"
            times = [seconds(lambda: client.call("tide", GIVEN)) for _ in range(WARM_UP + calls)]
        report("that tool over the socket, by Client", times)
    finally:
        launch.stop(home)


def main(calls: str = "5000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        home.settings.write_text(SETTINGS)
        home.tools.mkdir()
        (home.tools / "tide.py").write_text(TOOL)
        asyncio.run(in_process(home, int(calls)))
        over_the_socket(home, int(calls))


if __name__ == "__main__":
    main(*sys.argv[1:])
