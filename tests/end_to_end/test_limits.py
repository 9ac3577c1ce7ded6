"""What is past a limit is refused by name while the rest goes on, in one real daemon with capped memory and time."""

import json
import os
import resource
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import pytest

from reach_daemon.errors import InvalidArguments
from reach_daemon.gateway.proposals.proposer import MOST_OPEN_PROPOSALS
from reach_daemon.sdk import launch
from tests.support.app import WEDNESDAY, furnish, ics
from tests.support.home import RunningHome, until
from tests.support.model import Chunks, ScriptedModel

GIGABYTE = 2**30
CAPS = {resource.RLIMIT_DATA: GIGABYTE * 3 // 4, resource.RLIMIT_CPU: 60}


class Endless(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(207 if self.command == "PROPFIND" else 200)
        self.end_headers()
        with suppress(OSError):
            while True:
                self.wfile.write(b"BEGIN:VCALENDAR\r\n" * 10_000)

    do_PROPFIND = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def endless():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endless) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="module")
def capped(tmp_path_factory, endless, model):
    def cap():
        for which, most in CAPS.items():
            resource.setrlimit(which, (most, most))

    calendars = {"huge": 'path = "huge.ics"', "feed": f'subscribe = "{endless}"', "dav": f'url = "{endless}"'}
    entries = "".join(f'[[calendars]]\nname = "{name}"\n{where}\n' for name, where in calendars.items())
    with RunningHome(tmp_path_factory.mktemp("limits")) as home:
        furnish(home, entries + model.toml)
        home.travel(WEDNESDAY)
        home.write("notes/boiler.md", "The boiler is serviced in May.\n\n- [ ] book the plumber\n")
        home.write("work/ticking.ics", ics("ticking", "Tick", "0101T0000", "0101T0001", "RRULE:FREQ=SECONDLY"))
        for name in ("notes/huge.md", "huge.ics", "work/huge.ics"):
            os.truncate(home.write(name, "BEGIN:VCALENDAR\n"), GIGABYTE)
        (home.folder / "notes/loop").symlink_to(".")
        (home.folder / "notes/itself.md").symlink_to("itself.md")
        (home.folder / "work/itself.ics").symlink_to("itself.ics")
        with subprocess.Popen(launch.daemon_command(home.paths), env=home.env, preexec_fn=cap) as daemon:
            try:
                until(lambda: launch.answers(home.paths) or daemon.poll() is not None)
                assert daemon.poll() is None
                home.client.sync()
                yield home
                assert daemon.poll() is None
            finally:
                daemon.kill()


def said(problems, *words):
    return any(all(word in f"{each.source}: {each.message}" for word in words) for each in problems)


@pytest.mark.parametrize(
    "words",
    [
        ("ticking", "more than 300 times in a day"),
        ("huge:", "huge.ics", "64 MB"),
        ("work:", "huge.ics", "64 MB"),
        ("itself.ics", "symbolic links"),
        ("feed:", "64 MB"),
        ("dav:", "64 MB"),
    ],
)
def test_a_calendar_past_a_limit_is_named_and_the_other_events_are_shown(capped, words):
    agenda = capped.client.agenda("thursday")
    assert said(agenda.problems, *words), agenda.problems
    assert [event.title for event in agenda.events] == ["Dentist"]


@pytest.mark.parametrize("words", [("huge.md", "10 MB"), ("loop is", "in a loop"), ("itself.md", "in a loop")])
def test_a_note_past_a_limit_is_named_and_the_others_are_found(capped, words):
    found = capped.client.search("boiler")
    assert said(found.problems, *words), found.problems
    assert [hit.path for hit in found.hits] == ["boiler.md"]


def test_a_huge_note_is_neither_read_nor_searched_for_todos(capped):
    assert "10 MB" in capped.client.call("read_note", {"path": "huge.md"}).summary
    found = capped.client.todos()
    assert said(found.problems, "huge.md", "10 MB")
    assert [todo.title for todo in found.todos] == ["book the plumber"]


@pytest.mark.parametrize(("field", "size", "words"), [("content", 10, "does not end"), ("thinking", 30_000, "16 MB")])
def test_a_model_that_never_ends_is_cut_off_and_the_next_question_is_answered(capped, model, field, size, words):
    model.script(Chunks(repeat(json.dumps({"message": {field: "la " * size}}))))
    answer = capped.client.ask("hi")
    assert answer.status == "failed" and words in answer.error.message
    assert capped.client.ask("hi").status == "done"


def test_an_oversized_request_is_refused(capped):
    with pytest.raises(InvalidArguments, match="limit of 1,000,000 bytes"):
        capped.client.call("add_todo", {"title": "x" * 5_000_000})
    assert capped.client.status().running


def test_a_full_inbox_refuses_more_until_one_is_decided(capped):
    first = capped.client.call("add_todo", {"title": "Water the fern"}).proposal_id
    with closing(sqlite3.connect(capped.paths.records, timeout=60)) as records, records:
        records.executemany(
            "INSERT INTO proposals (id, status, writing, record)"
            " SELECT :id, status, writing, json_set(record, '$.id', :id) FROM proposals WHERE id = :first",
            [{"id": f"{number:08x}", "first": first} for number in range(MOST_OPEN_PROPOSALS - 1)],
        )
    assert "inbox is at its limit" in capped.client.call("add_todo", {"title": "One more"}).summary
    assert len(capped.client.inbox().proposals) == MOST_OPEN_PROPOSALS
    assert capped.client.brief("thursday").events
    capped.client.reject(first)
    assert capped.client.call("add_todo", {"title": "One more"}).status == "pending"
