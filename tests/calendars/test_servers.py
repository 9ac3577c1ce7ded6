import asyncio
import socket
import sqlite3
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reach_connectors.errors import Uncertain, Unreachable
from reach_daemon.errors import NotAllowed
from tests.support.calendars import DavPlace, at, dav_entry, event, ics, open_desk
from tests.support.proxy import FaultyProxy

A = event("a", "20270301T0900", "20270301T1000")
B = event("b", "20270302T0900", "20270302T1000")
HOUR = (at("2027-03-05T09:00"), at("2027-03-05T10:00"))


class Recorder(FaultyProxy):
    """Keeps the replies that carried calendar data."""

    def __init__(self, upstream):
        super().__init__(upstream)
        self.downloads = []

    def answer(self, method, path, headers, body):
        reply = super().answer(method, path, headers, body)
        if reply is not None:
            self.downloads += [line[4:] for line in reply.text.replace("&#13;", "").splitlines() if line[:4] == "UID:"]
        return reply


@pytest.mark.parametrize("start", ["url", "home"])
async def test_an_accounts_calendars_are_found(server, tmp_path, start):
    made = [server.calendar(f"{title} {start}") for title in ("Family", "Sport")]
    server.put(made[0], "a.ics", ics(A))
    entry = dav_entry(getattr(server, start))
    async with open_desk(tmp_path, entry, defaults={"calendar": f"work/Sport {start}"}) as desk:
        await desk.apply(await desk.calendars.new_event("Run", *HOUR))
        found = [(each.calendar, each.title) for each in await desk.events() if each.calendar.endswith(start)]
        assert found == [(f"work/Family {start}", "A"), (f"work/Sport {start}", "Run")]
        for url in made:
            server.delete(url)
        server.calendar()
        assert await desk.calendars.sync() == []
        assert not [each for each in await desk.events() if each.calendar.endswith(start)]


async def test_only_changes_are_downloaded_even_after_a_restart_or_a_lost_token(server, tmp_path):
    place = DavPlace(server)
    place.put("a", A)
    with Recorder(place.url) as proxy:

        async def restarted():
            proxy.downloads.clear()
            async with open_desk(tmp_path, dav_entry(proxy.url)) as desk:
                assert await desk.calendars.sync() == []
                return [each.uid for each in await desk.events()], proxy.downloads

        assert await restarted() == (["a"], ["a"])
        assert await restarted() == (["a"], [])
        place.put("b", B)
        assert await restarted() == (["a", "b"], ["b"])
        place.delete("a")
        with closing(sqlite3.connect(tmp_path / "home" / "data" / "cache.db")) as cache, cache:
            cache.execute("UPDATE calendar_collections SET token = 'http://example.org/forgotten'")
        assert await restarted() == (["b"], [])


async def test_a_stopped_server_is_answered_from_the_cache_and_takes_the_change_later(servers, tmp_path):
    server = servers("radicale")
    place = DavPlace(server)
    place.put("a", A)
    async with open_desk(tmp_path, place.entry) as desk:
        [patch] = (await desk.calendars.new_event("Tea", *HOUR)).patches
        rebased = await desk.calendars.writable(patch.source).rebase(patch)
        server.stop()
        with pytest.raises(Unreachable):
            await desk.calendars.writable(patch.source).write(rebased)
    async with open_desk(tmp_path, place.entry) as desk:
        [problem] = await desk.calendars.sync()
        span = await desk.span()
        assert (len(span.occurrences), span.complete, span.problems) == (1, True, [problem])
        assert "cached copy, less than a minute old" in problem.message
        change = await desk.calendars.cancel(span.occurrences[0], "this")
        with pytest.raises(Unreachable):
            await desk.apply(change)
        server.start()
        await desk.apply(change)
        assert (await desk.span()).problems == []
    assert place.text() == ""


async def test_a_silent_server_does_not_hold_up_a_read(servers, tmp_path):
    place = DavPlace(servers("radicale"))
    place.put("a", A)
    released = threading.Event()
    with FaultyProxy(place.url) as proxy:
        async with open_desk(tmp_path, dav_entry(proxy.url)) as desk:
            await desk.calendars.sync()
        proxy.answer = lambda *_: released.wait(120) and None
        async with open_desk(tmp_path, dav_entry(proxy.url), sync={"timeout": 600}) as desk:
            span = await desk.span()
            released.set()
            await desk.calendars.refresh()
    assert len(span.occurrences) == 1
    assert "has not answered yet" in span.problems[0].message


async def test_catching_up_asks_the_server_at_once_but_does_not_wait_out_a_silent_one(servers, tmp_path):
    place = DavPlace(servers("radicale"))
    released = threading.Event()
    with FaultyProxy(place.url) as proxy:
        async with open_desk(tmp_path, dav_entry(proxy.url), sync={"timeout": 600}) as desk:
            await desk.calendars.sync()
            place.put("a", A)
            await desk.calendars.catch_up()
            proxy.answer = lambda *_: released.wait(120) and None
            await asyncio.wait_for(desk.calendars.catch_up(), 60)
            span = await desk.span()
            released.set()
            await desk.calendars.refresh()
    assert len(span.occurrences) == 1
    assert "has not answered yet" in span.problems[0].message


async def test_a_server_that_never_answered_is_no_free_day(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        entry = dav_entry(f"http://127.0.0.1:{silent.getsockname()[1]}/")
        async with open_desk(tmp_path, entry, sync={"timeout": 0.2}) as desk:
            [problem] = await desk.calendars.sync()
            assert not (await desk.span()).complete
    assert "no answer in 0.2 seconds" in problem.message


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"password": "cmd:echo wrong"}, "username or password"), ({"password": "env:REACH_UNSET"}, "REACH_UNSET")],
)
async def test_a_bad_login_is_named(servers, tmp_path, change, cause):
    async with open_desk(tmp_path, dav_entry(servers("radicale").url) | change) as desk:
        assert cause in (await desk.calendars.sync())[0].message


async def test_a_mistyped_calendar_is_not_taken_for_the_account(server, tmp_path):
    async with open_desk(tmp_path, dav_entry(server.calendar()[:-2] + "x/")) as desk:
        assert "no CalDAV account or calendar" in (await desk.calendars.sync())[0].message


@pytest.mark.parametrize(("fault", "outcome"), [("lose_reply", "written"), ("lose_request", "not_written")])
async def test_a_write_with_no_answer_is_uncertain_until_it_is_read_back(server, tmp_path, fault, outcome):
    with FaultyProxy(server.calendar()) as proxy:
        async with open_desk(tmp_path, dav_entry(proxy.url)) as desk:
            [patch] = (await desk.calendars.new_event("Tea", *HOUR)).patches
            source = desk.calendars.writable(patch.source)
            rebased = await source.rebase(patch)
            proxy.faults.append(fault)
            with pytest.raises(Uncertain):
                await source.write(rebased)
            assert await source.outcome(rebased) == outcome


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.body
        status = 304 if self.headers.get("If-None-Match") == f'"{hash(body)}"' else 200
        self.server.statuses.append(status)
        self.send_response_only(status)
        self.send_header("ETag", f'"{hash(body)}"')
        self.end_headers()
        with suppress(OSError):
            while body is None:
                self.wfile.write(b"x" * 2**20)
            self.wfile.write(body.encode() if status == 200 else b"")

    do_PROPFIND = do_GET


@pytest.fixture
def publisher():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.body, server.statuses = ics(A), []
        server.url = f"http://127.0.0.1:{server.server_port}/private-5ecret/basic.ics"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


async def test_a_subscription_is_read_only_and_keeps_its_last_good_copy(publisher, tmp_path):
    entry = {"name": "holidays", "subscribe": f"cmd:echo {publisher.url}"}
    async with open_desk(tmp_path, entry) as desk:
        [occurrence] = await desk.events()
        with pytest.raises(NotAllowed, match="read-only"):
            await desk.calendars.cancel(occurrence, "this")
        assert (await desk.calendars.new_event("Tea", *HOUR)).calendar == "reach"
    async with open_desk(tmp_path, entry) as desk:
        assert await desk.calendars.sync() == []
        assert publisher.statuses == [200, 304]
        publisher.body = "<html>Sign in</html>"
        [problem] = await desk.calendars.sync()
        assert await desk.events() == [occurrence]
    assert "login page" in problem.message
    assert not any(b"5ecret" in path.read_bytes() for path in (tmp_path / "home" / "data").glob("*.db*"))


async def test_webcal_is_fetched_over_tls_and_its_address_stays_out_of_messages(publisher, tmp_path):
    async with open_desk(
        tmp_path, {"subscribe": publisher.url.replace("http:", "webcal:")}, sync={"timeout": 1}
    ) as desk:
        [problem] = await desk.calendars.sync()
    assert publisher.statuses == []
    assert problem.message.startswith("The server")
    assert "5ecret" not in problem.message


@pytest.mark.parametrize("key", ["subscribe", "url"])
async def test_a_reply_that_never_ends_is_refused(publisher, tmp_path, key):
    publisher.body = None
    async with open_desk(tmp_path, {key: publisher.url}) as desk:
        assert "larger than the 64 MB" in (await desk.calendars.sync())[0].message
