import json
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.app import furnish
from tests.support.home import RunningHome, until


def http(home):
    home.start()
    transport = httpx.HTTPTransport(uds=str(home.paths.socket))
    return httpx.Client(transport=transport, base_url="http://reach/v1", timeout=60, trust_env=False)


def test_commands_that_start_at_once_share_one_daemon_even_in_a_long_path(tmp_path):
    with RunningHome(tmp_path / ("très long dossier " * 8).strip()) as home:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda _: home.json("todos"), range(4)))
        assert home.paths.log.read_text().count("Started as process") == 1
        private = (home.paths.socket, home.paths.socket.parent, home.paths.data, home.paths.records, home.paths.log)
        assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private] == [0] * 5
        home.stop()
        assert not home.paths.socket.exists()
        assert home.paths.log.read_text().endswith("Stopped\n")


def test_after_a_kill_it_starts_again_with_its_inbox_and_resumes_the_stream(home):
    furnish(home)
    seen = home.client.status().last_update
    proposal = home.client.call("add_todo", {"title": "Buy stamps"}).proposal_id
    home.kill()
    assert [each["id"] for each in home.json("inbox")["proposals"]] == [proposal]
    with http(home) as api, api.stream("GET", "/events", headers={"Last-Event-ID": str(seen)}) as stream:
        updates = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(update for update in updates if update["kind"] == "proposal")["data"]["id"] == proposal


def test_broken_settings_stop_it_from_starting_and_name_the_fix(home):
    home.configure('[me]\nwork_hour = "09:00-17:00"')
    assert 'did you mean "work_hours"' in home.json("agenda", status=1)["error"]["message"]


def test_changed_settings_apply_at_once_and_broken_ones_leave_the_last_good(home):
    pid = home.client.status().pid
    home.configure(timezone="Asia/Shanghai")
    until(lambda: home.client.status().timezone == "Asia/Shanghai")

    home.configure(timezone="Mars/Olympus")
    status = home.client.status()
    assert (status.pid, status.timezone) == (pid, "Asia/Shanghai")
    assert "Mars/Olympus" in status.settings_problem
    assert "Mars/Olympus" in home.run("todos").stderr

    home.configure(timezone="Asia/Shanghai")
    assert home.client.status().settings_problem is None


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with RunningHome(tmp_path_factory.mktemp("home")) as home, http(home) as client:
        yield client


def test_the_same_request_again_gets_its_first_result(api):
    def send(title):
        intent = {"action": "add_todo", "params": {"title": title}}
        return api.post("/calls", json={"protocol": "agent-reach/v1", "request_id": "r1", "intent": intent}).json()

    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(send, ["Buy stamps"] * 3)
    assert (first["status"], first["request_id"], others) == ("pending", "r1", [first, first])
    assert send("Something else")["error"]["code"] == "invalid_arguments"
    assert len(api.get("/proposals").json()["proposals"]) == 1


@pytest.mark.parametrize(
    ("path", "content", "status", "told"),
    [
        ("/calls", b"{not json", 400, "Invalid JSON"),
        ("/calls", b"{}", 400, "intent"),
        ("/calls", b" " * 1_100_000, 400, "limit"),
        ("/proposals/nothing/approve", b"", 404, "There is no proposal"),
        ("/nowhere", b"", 404, "There is no route"),
    ],
    ids=range(5),
)
def test_a_bad_request_gets_a_clear_error(api, path, content, status, told):
    reply = api.post(path, content=content)
    assert reply.status_code == status
    assert told in reply.json()["error"]["message"]
