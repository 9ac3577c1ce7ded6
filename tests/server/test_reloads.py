"""The settings change while the daemon is in use."""

import threading
from concurrent.futures import ThreadPoolExecutor

from reach_daemon.sdk import Client
from reach_daemon.wire.runs import SETTINGS_WAIT
from tests.support.home import until
from tests.support.model import ScriptedModel

JOB = '[[jobs]]\nname = "busy"\nwhen = "every 1 second"\nprompt = "Hi"\n'


def test_a_file_that_is_empty_while_it_is_saved_costs_no_job_its_pause(home):
    home.configure(JOB + "enabled = true")
    home.client.pause_job("busy")
    text = home.paths.settings.read_text()
    home.paths.settings.write_text("")
    assert "is empty" in home.run("daemon", "status").stdout
    home.paths.settings.write_text(text)
    assert [job.paused for job in home.client.jobs().jobs if job.name == "busy"] == [True]
    assert home.client.settings_problem is None


def test_a_change_applies_at_once_while_other_clients_keep_asking(home):
    home.start()
    ended = threading.Event()

    def ask():
        with Client(home.paths, start=False) as client:
            while not ended.is_set():
                client.agenda()

    with ThreadPoolExecutor() as pool:
        others = [pool.submit(ask) for _ in range(4)]
        try:
            for zone in ("Asia/Shanghai", "America/New_York", "Europe/Berlin"):
                home.configure(timezone=zone)
                status = home.client.status()
                assert status.timezone == zone or status.settings_problem == SETTINGS_WAIT
        finally:
            ended.set()
    assert [each.exception() for each in others] == [None] * 4


def test_a_change_waits_for_a_run_says_so_and_lets_no_other_start(home):
    release = threading.Event()
    with ScriptedModel() as model:
        model.otherwise = lambda _: release.wait(90) and "Fine."
        home.configure(model.toml + JOB)
        home.start()
        until(lambda: model.requests)
        home.configure(model.toml, timezone="Asia/Shanghai")
        assert SETTINGS_WAIT in " ".join(home.run("todos").stderr.split())
        release.set()
        until(lambda: home.client.status().timezone == "Asia/Shanghai")
        assert [run.status for run in home.client.runs().runs] == ["done"]
        assert home.client.settings_problem is None
