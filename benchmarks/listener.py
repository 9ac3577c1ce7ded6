"""Calls a second and p99 for clients with tokens on the network listener, beside a bare Starlette route.

Each client keeps one connection, and sends its next call when the last is answered. Meanwhile the requests with which
the terminal app draws its views are timed on the socket.

python -m benchmarks.listener [--clients 50] [--seconds 20]
"""

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import psutil
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.measures import ms, percentile, seconds, show
from reach_daemon.sdk import Client
from tests.support.home import RunningHome, until
from tests.support.listener import Listener, free_port

SETTINGS = """
todos = [{ path = "todo.txt" }]
profiles = [{ name = "agent", tools = ["list_todos"], rate = "1000000/second" }]
"""
CALL = json.dumps({"intent": {"action": "list_todos", "params": {}}})
WARM_UP_SECONDS = 1
PAUSE_SECONDS = 0.05


async def _echo(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok", "data": await request.json()})


bare = Starlette(routes=[Route("/v1/calls", _echo, methods=["POST"])])


async def _client(port: int, token: str, start: float, end: float) -> list[float]:
    """Write HTTP by hand, since a client library would cost more than the bare route does."""
    head = f"POST /v1/calls HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
    request, times = f"{head}Content-Length: {len(CALL)}\r\n\r\n{CALL}".encode(), []
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while (sent := time.perf_counter()) < end:
        writer.write(request)
        length = re.search(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
        assert length
        answer = json.loads(await reader.readexactly(int(length[1])))
        assert answer.get("status") == "ok", answer
        if start <= (answered := time.perf_counter()) < end:
            times.append(answered - sent)
    writer.close()
    return times


def load(port: int, tokens: list[str], duration: float) -> list[float]:
    """Return the latency of each call that was answered in the time."""

    async def clients() -> list[list[float]]:
        start = time.perf_counter() + WARM_UP_SECONDS
        return await asyncio.gather(*(_client(port, token, start, start + duration) for token in tokens))

    return [each for times in asyncio.run(clients()) for each in times]


def on_the_socket(client: Client, going: Callable[[list[float]], bool]) -> list[float]:
    requests, times = cycle([client.status, client.inbox, client.todos, client.briefing]), list[float]()
    while going(times):
        times.append(seconds(next(requests)))
        time.sleep(PAUSE_SECONDS)
    return times


def spread(times: list[float]) -> list[str]:
    return [f"median {ms(statistics.median(times))}", f"p99 {ms(percentile(times, 99))}", f"{len(times):,} requests"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        RunningHome(Path(folder)) as home,
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        listener, port = Listener(home), free_port()
        home.write("todo.txt", "Buy stamps\nCall the plumber\nRenew the lease\n")
        home.configure(SETTINGS + listener.settings)
        tokens = [home.client.add_token(f"client-{number}", "agent").token for number in range(options.clients)]

        command = ["uvicorn", "benchmarks.listener:bare", f"--port={port}", "--http=h11", "--loop=asyncio"]
        with subprocess.Popen([sys.executable, "-m", *command, "--log-level=warning"]) as server:
            try:
                until(lambda: any(each.status == "LISTEN" for each in psutil.Process(server.pid).net_connections()))
                times = pool.submit(load, port, tokens, options.seconds).result()
            finally:
                server.terminate()
        show("a bare Starlette route", f"{len(times) / options.seconds:,.0f} calls a second", *spread(times))

        quiet = on_the_socket(home.client, lambda so_far: len(so_far) < 104)[4:]
        calls = pool.submit(load, listener.port, tokens, options.seconds)
        busy, times = on_the_socket(home.client, lambda _: not calls.done()), calls.result()
        show("list_todos with tokens", f"{len(times) / options.seconds:,.0f} calls a second", *spread(times))
        show("the socket meanwhile", *spread(busy))
        show("the socket with no load", *spread(quiet))


if __name__ == "__main__":
    main()
