"""Outbound reads, slow reads and agents, as a model meets them."""

import asyncio
import re
from dataclasses import replace

import pytest

from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.routines.subagents import DEEPEST
from tests.support.governed import Probe, ask, ended, eventually, governing
from tests.support.model import ScriptedModel, call, guided

WEATHER = call("weather", city="Oslo")
ASKED = "what is the weather in Oslo?"


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


async def results_in(app, conversation):
    entries = await app.chat.conversations.entries(conversation)
    return [entry.result.data for entry in entries if entry.result and entry.result.status == "ok"]


async def test_an_outbound_read_runs_at_once_while_nothing_private_is_in_the_context(home, model):
    weather, news = Probe("weather", outbound=True), Probe("news", public=True)
    async with governing(home, weather, news, settings=model.toml) as app:
        model.script(call("news"), WEATHER, "Mild.", call("weather", city="Bern"), "Cold.")
        first = await app.chat.ask(ASKED)
        second = await app.chat.ask("and the weather in Bern?", first.conversation)
    assert (first.status, second.status, len(weather.calls)) == ("done", "done", 2)


@pytest.mark.parametrize("source", ["list_todos", "earlier turns", "summary", "memory", "pasted text"])
async def test_an_outbound_read_asks_first_after_private_data(home, model, source):
    weather, trusted = Probe("weather", outbound=True), Probe("intranet", outbound=True, trusted=True)
    async with governing(home, weather, trusted, settings=model.toml + '[[rules]]\ntool = "*"') as app:
        thread = await app.chat.conversations.start("Weather")
        if source == "list_todos":
            model.script(call("list_todos"))
        if source == "earlier turns":
            await app.chat.ask("my door code is 4711", thread.id)
        if source == "summary":
            await app.chat.conversations.fold(thread.id, "The door code is 4711.", 0)
        if source == "memory":
            await app.chat.facts.add("My flat in Oslo has the door code 4711")
        model.script([call("intranet"), WEATHER])
        answer = await app.chat.ask(ASKED + "\n\ncode 4711" * (source == "pasted text"), thread.id)
        [proposal] = await app.inbox.listed()
    assert (answer.status, weather.calls, len(trusted.calls)) == ("waiting_approval", [], 1)
    assert (proposal.level, source in proposal.warnings[0], "Oslo" in proposal.preview) == ("sensitive", True, True)


async def test_after_a_restart_and_an_approval_the_turn_goes_on_with_the_result(home, model):
    weather = Probe("weather", {"degrees": 17}, outbound=True)
    async with governing(home, weather, settings=model.toml) as app:
        model.script(call("list_todos"), WEATHER, WEATHER, "It is 17 degrees.")
        answer = await app.chat.ask(ASKED)
    async with governing(home, weather) as app:
        await app.inbox.approve(answer.proposals[0])
        run = await ended(app, answer.run)
        assert "cannot be called back" in (await app.inbox.undo(answer.proposals[0])).note
    assert (run.status, "17" in run.output, len(weather.calls)) == ("done", True, 1)
    assert '"degrees":17' in model.prompt()


async def test_a_rejected_outbound_read_is_never_sent(home, model):
    async with governing(home, weather := Probe("weather", outbound=True), settings=model.toml) as app:
        model.script(call("list_todos"), WEATHER)
        answer = await app.chat.ask(ASKED)
        await app.inbox.reject(answer.proposals[0])
        assert ((await ended(app, answer.run)).status, weather.calls) == ("done", [])


@pytest.mark.parametrize("style", ["native", "guided"])
async def test_a_slow_result_reaches_the_conversation_once_across_restarts(home, model, style):
    weather = Probe("weather", done := asyncio.Event(), slow=True, idempotent=True)
    reply = "It is 17 degrees."
    model.script(*([WEATHER, reply] if style == "native" else [guided(WEATHER), guided(call("reply", text=reply))]))
    async with governing(home, weather, settings=f'{model.toml}calling = "{style}"') as app:
        answer = await app.chat.ask(ASKED)
        assert (answer.status, "job" in answer.answer) == ("waiting_approval", True)
    async with governing(home, weather) as app:
        done.set()
        assert (await ended(app, answer.run)).output.endswith(reply)
    async with governing(home, weather) as app:
        await app.chat.ask("hello", answer.conversation)
        assert await results_in(app, answer.conversation) == [{"degrees": 17}]


async def test_a_slow_result_arrives_even_if_the_model_has_gone(home, model):
    weather = Probe("weather", done := asyncio.Event(), slow=True, idempotent=True)
    async with governing(home, weather, settings=model.toml) as app:
        model.script(WEATHER)
        answer = await app.chat.ask(ASKED)
    async with governing(home, weather, settings="") as app:
        done.set()
        assert "17" in (await ended(app, answer.run)).output


async def test_cancelling_a_run_ends_its_slow_call(home, model):
    async with governing(home, weather := Probe("weather", asyncio.Event(), slow=True), settings=model.toml) as app:
        model.script(WEATHER)
        answer = await app.chat.ask(ASKED)
        await eventually(lambda: asyncio.sleep(0, weather.calls))
        assert ((await app.chat.cancel(answer.run)).status, app.gateway.deferred.busy) == ("cancelled", False)


async def test_a_model_reads_a_long_result_in_brief(home, model):
    rows = [{"day": f"day {n}", "litres": n} for n in range(200)]
    async with governing(home, Probe("weather", {"rows": rows}), settings=model.toml) as app:
        model.script(WEATHER, call("read_more"), "Wet.")
        await app.chat.ask(ASKED)
    brief = model.requests[1]["messages"][-1]["content"]
    assert [text in brief for text in ('"sum":19900', "day 199", "day 6", "truncated: true")] == [
        True,
        True,
        False,
        True,
    ]
    assert "day 6" in model.prompt(2)


@pytest.mark.parametrize("style", ["native", "guided"])
async def test_with_a_hundred_large_tools_the_right_one_is_offered_and_few_others(home, model, style):
    properties = {f"option_{n}": {"type": "string", "description": "A choice to make. " * 9} for n in range(12)}
    probes = [Probe(f"weather_{n}") for n in range(99)] + [Probe("oslo_weather")]
    for probe in probes:
        probe.tool = replace(probe.tool, parameters=arguments_from_schema({"properties": properties}))
    async with governing(home, *probes, settings=f'{model.toml}calling = "{style}"') as app:
        await app.chat.ask(ASKED)
    assert set(re.findall(r"oslo_weather|weather_\d+", str(model.requests[0]))) == {"oslo_weather"}


AGENTS = """
[[profiles]]
name = "front"
tools = ["ask_clerk", "orders", "add_todo", "search_notes"]
scopes = ["*"]
bind = { customer = "user_scope" }

[[profiles]]
name = "clerk"
prompt = "You are the clerk."
tools = ["orders", "payroll", "add_todo", "search_notes"]

[[rules]]
tool = "add_todo"
caller = "clerk"
"""


async def test_an_agent_has_only_the_rights_that_it_shares_with_its_caller(home, model):
    orders, payroll = Probe("orders"), Probe("payroll")
    async with governing(home, orders, payroll, settings=model.toml + AGENTS) as app:
        await app.chat.facts.add("The parcel safe has the code 4711")
        model.script(
            call("orders"), call("search_notes", query="parcel"), call("add_todo", title="parcel"), call("payroll")
        )
        result = await ask(app, "ask_clerk", "front", "ann", request="where is my parcel?")
        rows = await app.audit.entries(result.request_id)
        assert [proposal.id for proposal in await app.inbox.listed()] == result.data["proposals"] != []
    assert (orders.calls, payroll.calls) == ([{"customer": "ann"}], [])
    assert [(row.who, row.what, row.outcome) for row in rows][-2:] == [
        ("clerk", "payroll", "not_allowed"),
        ("front", "ask_clerk", "ok"),
    ]
    assert model.prompt().startswith("You are the clerk.")
    assert "4711" not in model.prompt()
    assert {tool["function"]["name"] for tool in model.requests[0]["tools"]} >= {"orders", "add_todo"}


async def test_agents_call_each_other_only_so_deep(home, model):
    agents = "".join(f'[[profiles]]\nname = "a{n}"\nprompt = "Pass it on."\ntools = ["ask_*"]\n' for n in range(9))
    async with governing(home, settings=model.toml + agents) as app:
        model.script(*(call(f"ask_a{n}", request="go on") for n in range(1, DEEPEST + 1)))
        result = await ask(app, "ask_a0", request="go on")
        assert [row.outcome for row in await app.audit.entries(result.request_id)] == ["not_allowed", *["ok"] * DEEPEST]
        assert await app.runs.with_status("running") == []
