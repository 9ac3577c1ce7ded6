import json
from zoneinfo import ZoneInfo

import pytest

from reach_daemon.clock import Clock
from reach_daemon.gateway.idempotency import IdempotentCalls
from reach_daemon.gateway.intents.described_calls import DescribedCalls
from reach_daemon.gateway.intents.grounding import grounded
from reach_daemon.gateway.tools.definition import Caller, ReadTool, ToolOutput
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.store.database import open_database
from reach_daemon.store.idempotency_keys import IdempotencyStore
from reach_daemon.wire.calls import ToolInfo
from reach_daemon.wire.traits import Traits
from tests.support.governed import governing
from tests.support.model import Refusal, ScriptedModel

SETTINGS = """
todos = [{ path = "todo.txt" }]
rules = [{ tool = "add_todo" }]

[[profiles]]
name = "guest"
tools = ["tide_times"]
scopes = ["c-1"]
bind = { customer = "user_scope" }
rate = "3/hour"
refused_values = ["sudo"]
"""
TIDES = {
    "properties": {
        "harbour": {"type": "string", "description": "The harbour's name."},
        "days": {"type": "integer", "maximum": 7},
        "customer": {"type": "string"},
    },
    "required": ["harbour"],
}
KINDS = {"unit": {"enum": ["metre", "foot"]}, "on": {"type": "string", "format": "date"}}
GUEST = Caller("guest", profile="guest", principal="token:t", credential="1")


@pytest.mark.parametrize(
    ("description", "given", "invented"),
    [
        ("high water at WHITBY  bay", {"harbour": "Whitby Bay"}, {"days": 1}),
        ("when is high water", {}, {"harbour": "Whitby"}),
        ("when is high water", {}, {"harbour": "high water"}),
        ("high water at that harbour", {}, {"harbour": "that harbour"}),
        ("tides at Kielder", {}, {"harbour": "Kiel"}),
        ("mail ana@example.org.", {"to": "ana@example.org"}, {"site": "example.org"}),
        ("查一下青岛三天的潮汐", {"harbour": "青岛", "days": 3}, {}),
        ("twenty-one days, 1,200 boats at -2.5", {"a": 21, "b": 1200, "c": -2.5}, {"d": 1, "e": 200, "f": 2.5}),
        ("two hundred boats", {}, {"a": 2}),
        ("from Hull", {}, {"start": "Hull", "end": "Hull"}),
        ("3 days for 3 boats", {"days": 3, "boats": 3}, {}),
        ("in metres", {"unit": "metre"}, {}),
        ("in any unit", {}, {"unit": "foot"}),
        ("tides tomorrow", {}, {"on": "tomorrow"}),
        ("tides on 2027-03-04", {"on": "2027-03-04"}, {}),
        ("with the moon, but no chart", {"moon": True, "chart": False}, {"wind": False}),
        ("no chart", {}, {"chart": True}),
        ("Hull and Kiel", {"all": ["Hull", "Kiel"], "one": {"name": "Hull"}}, {"more": ["Hull", "Oslo"]}),
    ],
)
def test_only_what_the_description_states_is_kept(description, given, invented):
    properties = {name: KINDS.get(name, {}) for name in given | invented}
    tool = ToolInfo(name="tide_times", description="High water.", level="read", parameters={"properties": properties})
    assert grounded(tool, description, given | invented) == given


@pytest.fixture
def model():
    with ScriptedModel() as made:
        yield made


@pytest.fixture
async def app(home, model):
    async def echo(arguments):
        return ToolOutput("Found.", arguments.model_dump())

    home.write("todo.txt", "")
    async with governing(home, settings=SETTINGS + model.toml) as made:
        about = {"tide_times": "High water at a harbour.", "tide_history": "Past floods at a harbour."}
        parameters = arguments_from_schema(TIDES)
        made.gateway.install("tides", [ReadTool(*each, parameters, echo, traits=Traits()) for each in about.items()])
        yield made


@pytest.fixture
async def describe(app, model, tmp_path):
    async def call(description, *replies, caller=None, tool=None, **arguments):
        model.script(*(json.dumps(reply) if isinstance(reply, dict) else reply for reply in replies))
        return await calls.call(tool, description, arguments, caller or Caller(), None)

    async with open_database(tmp_path / "keys.db", "records") as keys:
        once = IdempotentCalls(app.gateway, IdempotencyStore(keys, Clock(ZoneInfo("UTC"))))
        calls = DescribedCalls(app.gateway, once, app.model)
        yield call


async def test_the_result_and_the_audit_say_what_was_inferred(app, describe):
    result = await describe("high water at Whitby", {"harbour": "Whitby", "days": 2, "other": "Whitby"})
    assert (result.tool, result.data, result.inferred) == ("tide_times", {"harbour": "Whitby"}, {"harbour": "Whitby"})
    assert result.summary == (
        'Inferred from the description: harbour="Whitby". Not clear from it, and left out: days. Found.'
    )
    assert [row.what for row in await app.audit.entries(result.request_id)] == ["(route)", "tide_times"]


@pytest.mark.parametrize("harbour", [None, "Whitby"])
async def test_a_missing_argument_is_asked_for(app, describe, harbour):
    result = await describe("high water for 3 days", {"harbour": harbour, "days": 3})
    assert (result.error.code, result.tool) == ("ambiguous", "tide_times")
    assert (result.data["missing"], result.data["inferred"]) == (["harbour"], {"days": 3})
    assert "needs harbour (The harbour's name)" in result.summary
    assert [row.what for row in await app.audit.entries(result.request_id)] == ["(route)"]


async def test_the_schema_holds(describe):
    result = await describe("high water at Hull for 30 days", {"harbour": "Hull", "days": 30})
    assert (result.error.code, "Inferred" in result.error.message) == ("invalid_arguments", True)


@pytest.mark.parametrize("reply", ["I would rather not.", '{"harbour": "Hu', Refusal(500, "broken")])
async def test_a_model_that_fails_runs_nothing(describe, reply):
    assert (await describe("high water at Hull", reply)).error.code == "unavailable"


async def test_the_model_chooses_only_among_the_closest_tools(describe):
    assert (await describe("the tide at Hull", {"tool": "tide_history"}, {"harbour": "Hull"})).tool == "tide_history"
    unsure = await describe("the tide at Hull", {"tool": "add_todo"})
    assert [tool["name"] for tool in unsure.data["candidates"]] == ["tide_times", "tide_history"]
    assert (await describe("at Hull", {"harbour": "Hull"}, tool="tide_times")).data == {"harbour": "Hull"}


async def test_given_arguments_are_used_as_they_are(describe, model):
    result = await describe("high water at Hull", harbour="Kiel")
    assert (result.data, result.inferred, model.requests) == ({"harbour": "Kiel"}, None, [])


async def test_no_rule_covers_an_inferred_write_and_a_repeat_asks_no_model(describe, model):
    asked = {"caller": Caller(request_id="r1"), "tool": "add_todo"}
    first = await describe("I must buy stamps", {"title": "Buy stamps"}, **asked)
    assert (first.status, first.data["warnings"]) == ("pending", ['Inferred from the description: title="Buy stamps".'])
    assert (await describe("I must buy stamps", **asked), len(model.requests)) == (first, 1)
    assert "different request" in (await describe("I must buy ink", **asked)).summary


async def test_a_token_gets_no_more_than_its_profile_gives(describe, model):
    assert (await describe("past floods at Hull", caller=GUEST)).error.code == "unknown_tool"
    assert (await describe("at Hull", caller=GUEST, tool="tide_history")).error.code == "not_allowed"
    assert (await describe("high water at SUDO", caller=GUEST)).error.code == "not_allowed"
    assert model.requests == []
    result = await describe("high water at Hull as c-2", {"harbour": "Hull", "customer": "c-2"}, caller=GUEST)
    assert (result.data, "customer" in json.dumps(model.requests)) == ({"harbour": "Hull", "customer": "c-1"}, False)
    assert (await describe("high water", {"harbour": None}, caller=GUEST)).error.code == "ambiguous"
    assert ((await describe("high water", caller=GUEST)).error.code, len(model.requests)) == ("rate_limited", 2)
