import json
import signal
import sqlite3
import subprocess
from contextlib import closing

from reach_daemon.paths import Home
from reach_daemon.sdk import launch
from tests.support.home import PATIENCE, REACH, until


def test_a_command_starts_the_daemon_and_status_does_not(home):
    stopped = home.json("daemon", "status")
    assert (stopped["running"], stopped["pid"], stopped["socket"]) == (False, None, str(home.paths.socket))
    assert "search_notes" in {tool["name"] for tool in home.json("tools")["tools"]}
    assert home.json("daemon", "status")["pid"] == home.pid
    assert home.json("daemon", "stop")["running"] is False
    assert home.pid is None


def test_run_becomes_the_daemon_and_an_altered_audit_fails_verify(home):
    with subprocess.Popen([REACH, "daemon", "run"], env=home.env) as daemon:
        try:
            until(lambda: launch.answers(home.paths))
            assert home.pid == daemon.pid
            home.client.todos()
            with closing(sqlite3.connect(home.paths.records)) as records, records:
                records.execute("UPDATE audit SET who = 'someone'")
            assert home.json("audit", "verify", status=1)["intact"] is False
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


def test_an_older_daemon_is_restarted_and_a_newer_one_is_left(home):
    home.start()
    first = home.pid
    home.paths.lock.write_text(f"{first} 999.0.0\n")
    launch.start(home.paths)
    assert home.pid == first

    home.paths.lock.write_text(f"{first} 0.0.9\n")
    assert home.json("daemon", "start")["pid"] not in (first, None)


def test_settings_that_stop_the_daemon_from_starting_are_explained(home):
    home.configure("[modle]")
    assert 'did you mean "model"?' in home.json("todos", status=1)["error"]["message"]


def test_the_demo_prints_a_day_and_leaves_nothing_behind(home, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    home.env["TMPDIR"] = str(scratch)
    done = home.run("demo")
    assert done.returncode == 0, done.stderr
    assert "Briefing for" in done.stdout
    assert "Sign the lease for the new studio  (Overdue by 2 days" in done.stdout.partition("\nAfter\n")[2]
    assert "from Priya Nair" in done.stdout.partition("\nInvitations to answer\n")[2]
    assert "Priya: reshoot the product photos" in done.stdout.partition("\nThey owe you\n")[2]
    assert "pending" in done.stdout.partition("\nInbox\n")[2]
    assert not list(scratch.iterdir())
    assert not home.paths.data.exists()


def test_an_interrupted_demo_stops_its_daemon(home, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    environment = home.env | {"TMPDIR": str(scratch)}
    with subprocess.Popen([REACH, "demo", "--json"], env=environment, stdout=subprocess.PIPE) as demo:
        pid = until(lambda: next((launch.running_pid(Home.at(folder)) for folder in scratch.iterdir()), None))
        demo.send_signal(signal.SIGINT)
        printed = demo.communicate(timeout=PATIENCE)[0]
    assert (demo.returncode, json.loads(printed)["error"]["message"]) == (130, "Interrupted.")
    assert not list(scratch.iterdir())
    until(lambda: not subprocess.run(["ps", "-o", "args=", "-p", str(pid)], capture_output=True).stdout.count(b"-m"))
