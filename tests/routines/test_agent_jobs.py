"""Jobs that ask a model. With REACH_TEST_MODEL naming an Ollama model, the first test uses that one."""

import asyncio
import os

import pytest

from tests.support.app import furnish, opened, propose
from tests.support.governed import Probe, install
from tests.support.home import until
from tests.support.model import ScriptedModel, Silence, call
from tests.support.receivers import eventually


@pytest.fixture
def model():
    with ScriptedModel() as made:
        yield made


def job(prompt, *keys):
    return "\n".join(["[[jobs]]", 'name = "check"', 'when = "fridays at 4"', f'prompt = "{prompt}"', *keys, ""])


def test_a_job_made_in_chat_fires_and_reaches_a_receiver_that_was_down(home, model, webhook):
    real, url = os.environ.get("REACH_TEST_MODEL"), os.environ.get("REACH_TEST_MODEL_URL", "http://127.0.0.1:11434")
    model.script(call("add_job", name="unfinished", when="every Friday at 4", prompt="list what I left unfinished"))
    chosen = f'[model]\nprovider = "ollama"\nname = "{real}"\nurl = "{url}"\n' if real else model.toml
    furnish(home, f'{chosen}[notifications]\ndesktop = false\nurls = ["{webhook.url}"]\nsend = "content"')
    home.write("todo.txt", "Renew the passport due:2027-03-09\n")
    home.travel("2027-03-10T11:00:00+01:00")

    answer = home.client.ask("every Friday at 4, list what I left unfinished")
    [proposal] = home.client.inbox().proposals
    assert (proposal.tool, proposal.level, answer.proposals) == ("add_job", "sensitive", [proposal.id])
    assert "every Friday at 16:00" in proposal.summary
    assert home.client.approve(proposal.id).status == "applied"

    home.stop()
    model.script(call("list_todos"))
    home.travel("2027-03-12T15:59:57+01:00")
    until(lambda: any(each.error for each in home.client.notifications().notifications), 900 if real else 90)
    webhook.up()
    [message] = until(lambda: webhook.received)
    [run] = home.client.runs(proposal.arguments["name"]).runs
    assert "Renew the passport" in message["message"] and message["message"] == run.output
    assert "list_todos" in [step.name for step in home.client.run(run.id).steps]


async def test_undo_removes_a_job_and_a_name_is_taken_once(home):
    async with opened(home) as app:
        first, second = [await propose(app, "add_job", name="a", when="tomorrow 9am", prompt="Hi") for _ in range(2)]
        assert "a" not in app.routines.jobs.names()
        assert [(await app.inbox.approve(each.id)).status for each in (first, second)] == ["applied", "stale"]
        assert (await app.routines.jobs.get("a")).when == "2027-03-11T09:00:00+01:00"
        await app.inbox.undo(first.id)
    async with opened(home) as app:
        assert "a" not in app.routines.jobs.names()


async def test_a_job_with_nothing_to_report_stays_quiet_and_the_next_run_sees_its_result(home, model):
    furnish(home, model.toml + job("List my todos"))
    async with opened(home) as app:
        model.script(call("list_todos"))
        quiet = await app.routines.jobs.run_now("check")
        assert (quiet.status, await app.routines.outbox.recent()) == ("done", [])
        home.write("todo.txt", "Pay rent\n")
        model.replies, asked = [call("list_todos")], len(model.requests)
        await app.routines.jobs.run_now("check")
        [told] = await app.routines.outbox.recent()
    assert (told.title, "Pay rent" in told.body) == ("check", True)
    assert quiet.output in model.prompt(asked)


async def test_a_job_that_waits_for_a_slow_read_tells_only_its_answer(home, model):
    furnish(home, model.toml + job("What is the weather in Oslo?"))
    model.script(call("weather", city="Oslo"), "It is 17 degrees.")
    async with opened(home) as app:
        install(app, Probe("weather", done := asyncio.Event(), slow=True))
        run = await app.routines.jobs.run_now("check")
        assert (run.status, await app.routines.outbox.recent()) == ("waiting_approval", [])
        done.set()
        [told] = await eventually(app.routines.outbox.recent, bool)
    assert (told.title, told.body) == ("check", "It is 17 degrees.")


async def test_what_a_job_writes_waits_in_the_inbox(home, model):
    furnish(home, model.toml + job("Add a todo to water the plants"))
    model.script(call("add_todo", title="water the plants"))
    async with opened(home) as app:
        run = await app.routines.jobs.run_now("check")
        [proposal] = await app.inbox.listed()
        assert (run.status, proposal.caller, (home.folder / "todo.txt").read_text()) == (
            "waiting_approval",
            "check",
            "",
        )
        await app.inbox.approve(proposal.id)
        await eventually(lambda: app.runs.get(run.id), lambda found: found.status == "done")


async def test_what_still_waits_from_an_earlier_run_is_not_proposed_or_told_again(home, model):
    furnish(home, model.toml + job("Add a todo to water the plants"))
    async with opened(home) as app:
        runs = []
        for _ in range(2):
            model.replies = [call("add_todo", title="water the plants")]
            runs.append(await app.routines.jobs.run_now("check"))
        assert [proposal.run for proposal in await app.inbox.listed()] == [runs[0].id]
        assert len(await app.routines.outbox.recent()) == 1


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ('tools = ["list_todos"]', call("add_todo", title="stretch")),
        ("", call("add_job", name="stretch", when="every day at 9", prompt="stretch")),
    ],
)
async def test_a_job_cannot_use_a_tool_that_it_was_not_given(home, model, keys, wanted):
    furnish(home, model.toml + job("Every day at 9 add a todo to stretch", keys))
    model.otherwise = wanted
    async with opened(home) as app:
        await app.routines.jobs.run_now("check")
        assert model.requests and await app.inbox.listed() == []


@pytest.mark.parametrize(
    ("keys", "message"), [("minutes = 0.01", "ran out of time"), ('tools = ["agnda"]', 'no tool called "agnda"')]
)
async def test_a_job_that_cannot_finish_fails_and_says_why(home, model, keys, message):
    furnish(home, model.toml + job("List my todos", keys))
    model.script(Silence())
    async with opened(home) as app:
        run = await app.routines.jobs.run_now("check")
        [told] = await app.routines.outbox.recent()
    assert (run.status, told.title) == ("failed", "check failed") and message in told.body
