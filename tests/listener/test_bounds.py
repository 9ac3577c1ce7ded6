"""Limits on bodies, connections, slow clients and failed attempts."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from reach_daemon.listener import connections
from reach_daemon.server.app_reloader import AppReloader
from tests.support.listener import Listener

HEAD = b"POST /v1/calls HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture
async def connect(home):
    """Opens connections to a listener in this process, whose limits a test can lower."""
    listener, writers = Listener(home), []
    home.configure(listener.settings)

    async def opened(sent=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", listener.port)
        writer.write(sent)
        writers.append(writer)
        return reader

    async with AppReloader(home.paths).running(), asyncio.timeout(60):
        yield opened
        for writer in writers:
            writer.close()


def test_a_large_body_is_refused(web):
    for content in (b"x" * 1_000_001, iter([b"x" * 500_001] * 2)):
        assert web.http().post("/v1/calls", content=content).status_code == 413


@pytest.mark.parametrize("sent", [b"", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{"], ids=["nothing", "head", "body"])
async def test_a_client_that_stalls_is_dropped(connect, monkeypatch, sent):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.2)
    assert await asyncio.wait_for((await connect(sent)).read(), 60) == b""


async def test_idle_connections_make_way_for_a_request(connect, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", 3)
    monkeypatch.setattr(connections, "STALL_SECONDS", 600)
    idle = [await connect() for _ in range(3)]
    assert b"401" in await (await connect(HEAD + b"\r\n")).readline()
    assert await asyncio.wait_for(idle[0].read(), 60) == b""


def test_failed_attempts_are_audited_and_then_limited_but_lock_nobody_out(web):
    via = {"X-Forwarded-For": "10.7.7.7"}
    wrong, right = web.http("reach_wrong", **via), web.http(web.home.client.add_token("right", "helper").token, **via)
    with ThreadPoolExecutor(35) as pool:
        statuses = sorted(pool.map(lambda _: wrong.get("/v1/tools").status_code, range(70)))
    assert statuses == [401] * 60 + [429] * 10
    assert right.get("/v1/tools").status_code == 200
    outcomes = [entry.outcome for entry in web.home.client.audit().entries if entry.who == "network:10.7.7.7"]
    assert sorted(outcomes) == ["rate_limited"] + ["unauthenticated"] * 60
