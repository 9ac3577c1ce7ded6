import tomllib
from dataclasses import replace

import pytest

from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.toolbox.own_tools.composite.references import fill
from tests.support.governed import Probe, install
from tests.support.own_tools import open_bench

SETTINGS = """
todos = [{ path = "todo.txt" }]
rules = [{ tool = "add_todo" }]
profiles = [
    { name = "desk", tools = ["*"], scopes = ["c-*"], bind = { customer = "user_scope" }, refused_values = ["sudo"] },
    { name = "narrow", tools = ["trip", "home", "close_todo", "complete_todo"] },
    { name = "wide", tools = ["*"] },
]
"""
TRIP = """
[[composite]]
name = "trip"
description = "The weather where a customer lives."
parameters = { customer = "Who." }
steps = [
    { tool = "home", arguments = { customer = "{customer}" } },
    { name = "sky", tool = "weather", arguments = { city = "{home.places.0.city}" } },
]
"""
SHOP = '''
from pathlib import Path

def log(line):
    with Path(__file__).with_name("log.txt").open("a") as file:
        file.write(line + "\\n")

@tool(level="write")
def reserve(item: str) -> dict:
    """Reserve."""
    log(f"reserve {item}")
    return {"ticket": 7}

@reserve.undo
def release(item: str) -> None:
    log(f"release {item}")

@tool(level="write")
def charge(item: str) -> dict:
    """Charge."""
    if item == "dear":
        raise ToolError("The card was declined.")
    if item == "lost":
        raise OSError("No answer")
    log(f"charge {item}")
    return {"paid": True}

@tool(level="sensitive")
def ship(item: str) -> None:
    """Ship."""
    if item == "heavy":
        raise ToolError("It is too heavy.")
    log(f"ship {item}")

@tool(level="manual")
def phone(item: str) -> None:
    """Phone."""
'''
BUY = """
[[composite]]
name = "buy"
description = "Buy an item."
parameters = { item = "What." }
steps = [
    { tool = "home" },
    { tool = "add_todo", arguments = { title = "Take {item} to {home.places.0.city}" } },
    { tool = "reserve", arguments = { item = "{item}" } },
    { tool = "charge", arguments = { item = "{item}" } },
    { tool = "ship", arguments = { item = "{item}" } },
]
"""
OSLO = {"places": [{"city": "Oslo"}]}


@pytest.fixture
async def bench(home):
    home.configure(SETTINGS)
    home.write("todo.txt", "Feed the secret cat\n")
    async with open_bench(home) as made:
        yield made


@pytest.fixture
async def shop(bench):
    install(bench.app, Probe("home", OSLO))
    await bench.python(SHOP)
    assert await bench.saved("buy.toml", BUY) == ""
    return bench


async def trip(bench, keys="", lives=OSLO, **traits):
    probes = Probe("home", lives), Probe("weather", **traits)
    install(bench.app, *probes)
    assert await bench.saved("trip.toml", TRIP + keys) == ""
    return probes


async def call(bench, tool, profile, scope=None, **arguments):
    return await bench.app.gateway.call(tool, arguments, Caller(profile, profile=profile, scope=scope))


async def audited(bench, request_id):
    return [(row.what, row.outcome) for row in await bench.app.audit.entries(request_id)]


def listed(bench, caller):
    return [tool.name for tool in bench.app.gateway.tools(caller)]


def written(bench):
    log = bench.home.paths.tools / "log.txt"
    return log.read_text().splitlines() if log.exists() else []


def todos(bench):
    return (bench.home.folder / "todo.txt").read_text()


async def test_reads_pass_results_on_under_one_request_id(bench):
    await trip(bench)
    result = await bench.call("trip", customer="ana")
    assert (bench.own()["trip"].level, result.data) == ("read", {"home": OSLO, "sky": {"city": "Oslo"}})
    assert await audited(bench, result.request_id) == [("home", "ok"), ("weather", "ok"), ("trip", "ok")]
    assert (await bench.app.audit.entries(result.request_id))[0].detail["composite"] == "trip"


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ({"a": "{n}", "b": ["{step.rows.-1}", "{gone}"], "c": "for {gone}"}, {"a": 0, "b": [{"id": 2}]}),
        ("{n} of {step.rows.0}, {{n}}", '0 of {"id": 1}, {n}'),
        ("say {text}", "say {step.rows}"),
        ({"a": "{step.rows.5.id?}", "b": 3}, {"b": 3}),
    ],
)
def test_placeholders(template, filled):
    assert fill(template, {"n": 0, "text": "{step.rows}"}, {"step": {"rows": [{"id": 1}, {"id": 2}]}}) == filled


async def test_a_result_without_the_path_stops_the_call(bench):
    _, weather = await trip(bench, lives={"places": []})
    result = await bench.call("trip", customer="ana")
    assert (result.error.code, result.summary) == ("not_found", "Step sky: The result of home has no places.0.city.")
    assert weather.calls == []


@pytest.mark.parametrize(
    ("caller", "own"), [("narrow", None), ("narrow", "wide"), ("wide", "narrow"), (None, "narrow")]
)
async def test_every_step_needs_both_profiles_before_any_runs(bench, caller, own):
    home, _ = await trip(bench, f'profile = "{own}"' if own else "")
    token = Caller(caller, profile=caller, principal="token:t", credential="1") if caller else Caller()
    result = await bench.app.gateway.call("trip", {"customer": "ana"}, token)
    assert (result.summary, home.calls) == ("Step sky: narrow may not use weather.", [])
    assert await audited(bench, result.request_id) == [("weather", "not_allowed"), ("trip", "not_allowed")]
    assert ("trip" in listed(bench, token)) is (caller is None)


async def test_a_composite_is_listed_to_those_who_may_use_its_steps(bench):
    await trip(bench)
    callers = Caller("wide", profile="wide"), Caller("digest", tools=frozenset({"trip"})), Caller("chat")
    assert all("trip" in listed(bench, caller) for caller in callers)
    await trip(bench, 'profile = "desk"')
    assert ["trip" in listed(bench, Caller("chat", scope=scope)) for scope in (None, "x", "c-1")] == [
        False,
        False,
        True,
    ]


async def test_a_read_that_completes_by_callback_is_no_step(bench):
    declared = """
    [[http]]
    name = "export"
    description = "Export."
    url = "http://127.0.0.1:9/export"
    query = { notify = "{callback_url}" }
    callback = { secret = "env:HOOK" }

    [[composite]]
    name = "monthly"
    description = "Export."
    steps = [{ tool = "export" }]
    """
    assert "The step export is a read that completes by callback" in await bench.saved("export.toml", declared)


async def test_a_device_has_no_composites_and_a_job_needs_only_its_name(bench):
    await trip(bench)
    callers = Caller("device:d", principal="device:d"), Caller("digest", tools=frozenset({"trip"}))
    results = [await bench.app.gateway.call("trip", {"customer": "ana"}, caller) for caller in callers]
    assert [result.status for result in results] == ["error", "ok"]


async def test_steps_have_their_bound_arguments_rates_and_refused_values(bench):
    home, weather = await trip(bench, rate="1/hour")
    assert (await call(bench, "trip", "desk", "c-1")).status == "ok"
    assert (home.calls, weather.calls) == ([{"customer": "c-1"}], [{"city": "Oslo", "customer": "c-1"}])
    assert (await call(bench, "trip", "desk", "c-1")).error.code == "rate_limited"
    install(bench.app, Probe("home", {"places": [{"city": "SUDO"}]}), weather)
    assert "desk refuses" in (await call(bench, "trip", "desk", "c-1")).summary
    await bench.saved("trip.toml", TRIP.replace("{customer}", "c-2"))
    assert (await call(bench, "trip", "desk", "c-1")).error.code == "invalid_arguments"


async def test_a_private_result_is_sent_out_only_after_approval(bench):
    home, weather = await trip(bench, outbound=True)
    held = await call(bench, "trip", "wide", customer="ana")
    assert (held.status, home.calls, "private data from: home" in held.data["warnings"][0]) == ("pending", [], True)
    await bench.inbox.approve(held.proposal_id)
    assert (await bench.app.gateway.result(held.job_id, wait=True)).data["sky"] == {"city": "Oslo"}
    assert (await bench.call("trip", customer="ana")).status == "ok"

    with_write = TRIP.replace("},\n]", '},\n{ tool = "add_todo", arguments = { title = "Pack" } }]')
    await bench.saved("trip.toml", with_write)
    assert "trusted = true" in (await call(bench, "trip", "wide", customer="ana")).summary
    assert len(weather.calls) == 2
    await bench.saved("trip.toml", with_write + "trusted = true")
    assert (await call(bench, "trip", "wide", customer="ana")).proposal_id


async def test_a_slow_step_makes_a_slow_composite(bench):
    await trip(bench, slow=True)
    job = (await bench.call("trip", customer="ana")).job_id
    assert (await bench.app.gateway.result(job, wait=True)).data["sky"] == {"city": "Oslo"}


async def test_writes_are_one_proposal_that_can_be_edited(shop):
    proposal = await shop.proposed("buy", item="cup")
    assert (proposal.level, len(await shop.inbox.listed()), written(shop)) == ("sensitive", 1, [])
    assert [change.tool for change in proposal.changes] == ["add_todo", "reserve", "charge", "ship"]
    assert proposal.warnings[-1].endswith("this stays written: add_todo, reserve, charge.")
    done = await shop.inbox.approve((await shop.inbox.edit(proposal.id, {"item": "mug"})).id)
    assert (done.status, written(shop)) == ("applied", ["reserve mug", "charge mug", "ship mug"])
    assert done.result == {"reserve": {"ticket": 7}, "charge": {"paid": True}, "ship": {}}
    assert "Take mug to Oslo" in todos(shop)


async def test_a_failed_write_undoes_the_earlier_ones_or_says_that_it_cannot(shop):
    failed = await shop.approved("buy", item="dear")
    assert (failed.status, written(shop), "dear" in todos(shop)) == ("failed", ["reserve dear", "release dear"], False)
    assert failed.note == (
        "The card was declined. Steps: add_todo was undone, reserve was undone, charge failed, ship was not run."
    )
    stuck = await shop.approved("buy", item="heavy")
    assert (stuck.status, written(shop)[2:]) == ("unknown", ["reserve heavy", "charge heavy"])
    assert "too heavy" in stuck.note
    assert "Steps: add_todo is written, reserve is written, charge is written, ship failed." in stuck.note


@pytest.mark.parametrize(
    ("done", "status", "last"), [(True, "applied", "ship lost"), (False, "failed", "release lost")]
)
async def test_settling_a_step_without_an_answer_goes_on_or_back(shop, done, status, last):
    unknown = await shop.approved("buy", item="lost")
    assert "reserve is written, charge got no answer, ship was not run" in unknown.note
    settled = await shop.inbox.settle(unknown.id, done=done)
    assert (settled.status, written(shop), "lost" in todos(shop)) == (status, ["reserve lost", last], done)


async def test_a_changed_step_makes_the_proposal_stale_before_anything_is_written(shop):
    proposal = await shop.proposed("buy", item="cup")
    await shop.python(SHOP + "# changed")
    assert ((await shop.inbox.approve(proposal.id)).status, written(shop)) == ("stale", [])
    assert "cup" not in todos(shop)


async def test_a_rule_for_a_step_does_not_cover_the_composite_and_undo_takes_all_back(bench):
    steps = [{"name": name, "tool": "add_todo", "arguments": {"title": name}} for name in ("Pack", "Leave")]
    await bench.declare("composite", name="go", description="Go.", steps=steps)
    done = await bench.approved("go")
    assert [line.split()[-1] for line in todos(bench).splitlines()] == ["cat", "Pack", "Leave"]
    assert ((await bench.inbox.undo(done.id)).status, todos(bench)) == ("undone", "Feed the secret cat\n")


async def test_a_preview_shows_a_token_no_more_than_the_step_would(bench):
    steps = [{"tool": "complete_todo", "arguments": {"todo": "feed"}}]
    await bench.declare("composite", name="close_todo", description="Close it.", steps=steps)
    token = Caller("narrow", profile="narrow", principal="token:t", credential="1")
    result = await bench.app.gateway.call("close_todo", {}, token)
    assert "secret cat" in (await bench.inbox.get(result.proposal_id)).summary
    assert "secret" not in result.model_dump_json()
    assert (
        "secret"
        in (await bench.app.gateway.call("close_todo", {}, replace(token, name="wide", profile="wide"))).summary
    )
    await bench.saved("close_todo.toml", "")
    assert "secret" not in (await bench.app.gateway.own_proposal(result.proposal_id, token)).model_dump_json()


async def test_a_wrong_declaration_says_what_is_wrong(shop):
    for keys, said in [
        ('steps = [{ tool = "gone" }]', "needs the tool gone"),
        ('steps = [{ tool = "buy" }]', "missing or a composite"),
        ('steps = [{ tool = "ship" }, { tool = "home" }]', "Put the reads first"),
        ('steps = [{ tool = "reserve" }, { tool = "ship", arguments = { item = "{reserve.ticket}" } }]', "a write"),
        ('steps = [{ tool = "home", arguments = { city = "{twon}" } }]', "uses {twon}"),
        ('steps = [{ tool = "home", arguments = { town = "x" } }]', "no such argument"),
        ('steps = [{ tool = "home" }, { tool = "home" }]', "names two steps"),
        ('steps = [{ tool = "phone" }]', "done by hand"),
        ('steps = [{ tool = "home", args = {} }]', '"arguments"'),
        ('steps = [{ tool = "home" }]\nprofile = "nobody"', "no profile"),
        ("steps = []", "steps"),
    ]:
        assert said in await shop.declare("composite", name="bad", description="Bad.", **tomllib.loads(keys))
        assert "bad" not in shop.own() and "buy" in shop.own()
    assert "Another tool" in (
        await shop.declare("composite", name="agenda", description="Mine.", steps=[{"tool": "home"}])
    )
