"""Reads and approved writes that a service completes by callback."""

from datetime import UTC, datetime, timedelta

import httpx
import pytest

from benchmarks import callbacks as benchmark
from reach_daemon.api import tools as tools_api
from reach_daemon.api.principals import OWNER_PRINCIPAL, PrincipalMiddleware
from tests.support.callbacks import POLLED, SECRET, Worker, signed
from tests.support.home import RunningHome, until
from tests.support.listener import Listener
from tests.support.model import ScriptedModel, call
from tests.support.own_tools import open_bench
from tests.support.service import HANG_UP, Reply

BACKUP = """
[[http]]
name = "backup"
description = "Answers at once."
url = "{url}/work/{{item}}"
trusted = true
parameters = {{ item = "What to work on." }}

[[composite]]
name = "order_twice"
description = "Orders an item, and then its spare."
parameters = {{ item = "What to order." }}
steps = [
    {{ tool = "order", arguments = {{ item = "{{item}}" }} }},
    {{ tool = "order", name = "spare", arguments = {{ item = "spare-{{item}}" }} }},
]
"""


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with RunningHome(tmp_path_factory.mktemp("callbacks")) as home, Worker() as worker, ScriptedModel() as model:
        tools = [
            worker.tool("export"),
            worker.tool("order", "write"),
            worker.tool("polled_export", callback=POLLED),
            worker.tool("polled_order", "write", POLLED),
            worker.tool("brief_export", callback=f"{POLLED}\nwait = 0.5"),
            worker.tool("brief_order", "write", "wait = 0.5"),
            worker.tool("covered_export", callback="wait = 0.5", keys='fallback = ["backup"]'),
            worker.tool("safe_export", keys='idempotent = true\nfields = ["item"]'),
            BACKUP.format(url=worker.url),
        ]
        home.env["HOOK_SECRET"] = SECRET
        home.base = "".join(tools) + Listener(home).settings + model.toml
        home.configure(home.base)
        yield home, worker, model


@pytest.fixture
def daemon(stage):
    return stage[0]


@pytest.fixture
def worker(stage):
    stage[1].on_start = lambda item: None
    return stage[1]


def begin(daemon, worker, tool, item):
    """Start a read, or approve a write, and return a function that waits for its status, data and message."""
    result = daemon.client.call(tool, {"item": item})
    if result.proposal_id:
        assert item not in worker.started
        daemon.client.approve(result.proposal_id)
    until(lambda: item in worker.started)

    def ending():
        if result.job_id:
            ended = daemon.client.result(result.job_id, wait=True)
            return ended.error.code if ended.error else "ok", ended.data, ended.summary
        until(lambda: daemon.client.proposal(result.proposal_id).status != "approved")
        ended = daemon.client.proposal(result.proposal_id)
        return {"applied": "ok"}.get(ended.status, ended.status), ended.result, ended.note

    ending.result = result
    return ending


def finished(item):
    return "ok", {"state": "finished", "item": item}


@pytest.mark.parametrize("tool", ["export", "order"])
def test_the_first_signed_ending_stands(daemon, worker, tool):
    ending = begin(daemon, worker, tool, tool)
    old = datetime.now(UTC) - timedelta(minutes=6)
    for forged in ({"secret": "whsec_" + "A" * 32}, {"at": old}):
        assert worker.call_back(tool, "failed", **forged).status_code == 401
    assert worker.http.post(worker.addresses[tool], **signed({}) | {"content": b"{ }"}).status_code == 401
    said = [worker.call_back(tool, state).json()["status"] for state in ("running", "finished", "finished", "failed")]
    assert said == ["progress", "accepted", "repeated", "repeated"]
    assert ending()[:2] == finished(tool) and worker.started.count(tool) == 1


@pytest.mark.parametrize("tool", ["export", "order"])
@pytest.mark.parametrize("reply", [None, HANG_UP, Reply(status=400)], ids=["accepted", "lost", "refused"])
def test_a_callback_that_comes_before_the_reply_counts(daemon, worker, tool, reply, request):
    worker.on_start = lambda item: worker.call_back(item) and reply
    assert begin(daemon, worker, tool, request.node.name)()[:2] == finished(request.node.name)


@pytest.mark.parametrize("tool", ["export", "order"])
def test_a_refusal_and_a_failure_are_told(daemon, worker, tool):
    ending = begin(daemon, worker, tool, f"failing-{tool}")
    worker.call_back(f"failing-{tool}", "cancelled")
    assert ending()[0] == "failed" and "says that it failed" in ending()[2]
    worker.on_start = lambda item: Reply({"error": "no such item"}, 400)
    status, _, message = begin(daemon, worker, tool, f"refused-{tool}")()
    assert status == "failed" and "no such item" in message


@pytest.mark.parametrize("tool", ["polled_export", "polled_order"])
def test_a_dropped_callback_is_made_up_for_by_polling(daemon, worker, tool):
    ending = begin(daemon, worker, tool, tool)
    until(lambda: sum(each.path == f"/work/{tool}" for each in worker.received) > 1)
    worker.states[tool] = "finished"
    assert ending()[:2] == finished(tool)
    assert worker.call_back(tool).json() == {"status": "repeated"}


def test_a_read_times_out_for_good(daemon, worker):
    ending = begin(daemon, worker, "brief_export", "stuck")
    assert ending()[::2] == (
        "timeout",
        "brief_export got no result in 0.5 s. Its status said neither `done` nor `failed`.",
    )
    assert worker.call_back("stuck").json() == {"status": "late"} and ending()[0] == "timeout"
    assert daemon.client.audit(ending.result.request_id).entries[-1].detail["data"] == finished("stuck")[1]
    assert "so backup answered" in begin(daemon, worker, "covered_export", "covered")()[2]


def test_a_write_that_times_out_is_in_doubt_until_its_callback_comes(daemon, worker):
    ending = begin(daemon, worker, "brief_order", "doubtful")
    assert ending()[0] == "unknown" and "no result in 0.5 s" in ending()[2]
    worker.call_back("doubtful")
    until(lambda: ending()[:2] == finished("doubtful"))
    assert worker.started.count("doubtful") == 1


def test_a_waiting_call_holds_up_no_other_write_and_no_change_of_settings(daemon, worker):
    endings = {tool: begin(daemon, worker, tool, f"held-{tool}") for tool in ("export", "order")}
    assert "waits for the service" in daemon.client.proposal(endings["order"].result.proposal_id).note
    assert daemon.client.approve(daemon.client.call("add_todo", {"title": "Other"}).proposal_id).status == "applied"
    daemon.configure(daemon.base, timezone="Asia/Tokyo")
    until(lambda: daemon.client.status().timezone == "Asia/Tokyo")
    for tool, ending in endings.items():
        worker.call_back(f"held-{tool}")
        assert ending()[:2] == finished(f"held-{tool}")


def test_the_later_steps_of_a_composite_wait_for_the_callback(daemon, worker):
    ending = begin(daemon, worker, "order_twice", "bolt")
    assert "spare-bolt" not in worker.started
    worker.call_back("bolt")
    until(lambda: "spare-bolt" in worker.started)
    worker.call_back("spare-bolt")
    assert ending()[0] == "ok"


def test_a_request_that_a_kill_cut_off_is_repeated_only_if_it_is_idempotent(daemon, worker):
    released = []
    worker.on_start = lambda item: until(lambda: released) and None
    endings = {tool: begin(daemon, worker, tool, f"cut-{tool}") for tool in ("export", "safe_export")}
    daemon.kill()
    released.append(True)
    daemon.start()
    until(lambda: worker.started.count("cut-safe_export") == 2)
    for tool in endings:
        worker.call_back(f"cut-{tool}")
    assert [ending()[:2] for ending in endings.values()] == [
        finished("cut-export"),
        ("ok", {"item": "cut-safe_export"}),
    ]
    assert worker.started.count("cut-export") == 1


def test_a_cancelled_run_is_not_given_its_result(daemon, worker, stage):
    stage[2].script(call("export", item="unwanted"))
    answer = daemon.client.ask("Export unwanted")
    until(lambda: "unwanted" in worker.started)
    assert daemon.client.cancel(answer.run).status == "cancelled"
    assert worker.call_back("unwanted").json() == {"status": "repeated"}
    assert "finished" not in daemon.client.conversation(answer.conversation).model_dump_json()


async def test_a_request_that_waits_for_a_callback_returns_now_and_then(home, worker, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    monkeypatch.setattr(tools_api, "CALLBACK_SECONDS", 0.05)
    home.configure(worker.tool("export") + Listener(home).settings)
    async with open_bench(home) as bench:
        job = (await bench.call("export", item="awaited")).job_id
        transport = httpx.ASGITransport(PrincipalMiddleware(bench.app.api, OWNER_PRINCIPAL))
        async with httpx.AsyncClient(transport=transport) as http:
            assert (await http.get(f"http://reach/v1/calls/{job}?wait=true")).json()["status"] == "pending"


def test_a_caller_neither_sees_nor_sets_the_address(daemon):
    assert "callback_url" not in daemon.client.tools().model_dump_json()
    assert daemon.client.call("export", {"item": "x", "callback_url": "y"}).error.code == "invalid_arguments"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{callback_url}", "here", "Say where the service takes the address"),
        ("{reply.id}", "{id}", "write {reply.id}"),
        ('done = { state = "finished" }', "", "say which status means"),
        ("poll =", "pol =", 'did you mean "poll"'),
        ("trusted = true", "cache = 60", "cannot have cache"),
        ('"env:HOOK_SECRET"', '"whsec_abc"', "env:"),
    ],
)
async def test_a_declaration_that_could_not_work_is_refused(home, worker, old, new, message):
    async with open_bench(home) as bench:
        assert message in await bench.saved("work.toml", worker.tool("export", callback=POLLED).replace(old, new))


@pytest.mark.parametrize(("listens", "message"), [(False, "needs the listener"), (True, "bytes in base64")])
async def test_nothing_is_sent_if_no_answer_could_be_taken(home, worker, monkeypatch, listens, message):
    monkeypatch.setenv("HOOK_SECRET", "a pass phrase, and no key at all")
    home.configure(worker.tool("export") + worker.tool("order", "write") + Listener(home).settings * listens)
    async with open_bench(home) as bench:
        read = await bench.app.gateway.result((await bench.call("export", item="unsent")).job_id, wait=True)
        write = await bench.approved("order", item="unsent")
    assert message in read.summary and message in write.note and write.status == "failed"
    assert "unsent" not in worker.started


def test_repeated_reordered_dropped_and_cut_callbacks_are_each_delivered_once(tmp_path):
    counts = benchmark.run(tmp_path, calls=20, kills=2, seed=1, poll=1)
    assert counts["times that a call was made"] == counts["times that a result was delivered"] == {1: 20}
    assert counts["calls ended by"] == {"callback": 16, "poll": 4}
