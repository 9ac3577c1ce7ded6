"""Walks every route of the listener with each kind of credential, and compares with who_may.txt."""

import re
from itertools import count
from pathlib import Path

from reach_daemon.listener.site import network_routes
from tests.support.app import opened

ROWS = [line.split() for line in Path(__file__).with_name("who_may.txt").read_text().splitlines()]
TABLE = {(row[1], row[2]): row[0] for row in ROWS if row and row[0] != "#"}
ADMITTED = {
    "anyone": {"nobody", "revoked token", "revoked device", "agent", "device"},
    "secret": set(),
    "token": {"agent", "device"},
    "device": {"device"},
    "socket": set(),
}


async def test_every_route_is_in_the_table(home):
    async with opened(home) as app:
        routes = {(method, route.path_format) for route in network_routes(app) for method in route.methods - {"HEAD"}}
    assert routes == set(TABLE)


def test_each_route_admits_exactly_those_whom_the_table_names(web):
    owner, addresses = web.home.client, (f"10.9.{number // 250}.{number % 250}" for number in count())
    clients = {
        "nobody": web.http(),
        "revoked token": web.http(owner.add_token("gone", "helper").token),
        "revoked device": web.device("gone"),
        "agent": web.http(owner.add_token("walker", "helper").token),
        "device": web.device("walker"),
    }
    owner.revoke_token("gone")
    owner.revoke_device("gone")

    def admits(client, method, path):
        with client.stream(
            method, re.sub(r"\{\w+\}", "x", path), headers={"X-Forwarded-For": next(addresses)}
        ) as reply:
            assert reply.status_code != 500, (method, path)
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
            return reply.status_code not in (401, 403, 429)

    found = {route: {who for who, client in clients.items() if admits(client, *route)} for route in TABLE}
    assert found == {route: ADMITTED[who] for route, who in TABLE.items()}
