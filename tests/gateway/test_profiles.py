import pytest

from reach_daemon.config.loading import load_settings
from reach_daemon.errors import SettingsError
from reach_daemon.gateway.tools.definition import Caller
from tests.support.governed import Probe, ask, governing

PROFILES = """
[[profiles]]
name = "nobody"

[[profiles]]
name = "desk"
tools = ["order*", "add_todo"]
forbidden = ["orders_of_all"]
scopes = ["customer-*"]
bind = { customer = "user_scope" }

[[profiles]]
name = "kiosk"
tools = ["*"]
scopes = ["lobby"]
rates = { "order*" = "2/hour" }

[[profiles]]
name = "chat"
tools = ["agenda"]
"""


@pytest.fixture
async def app(home):
    probes = Probe("orders"), Probe("orders_of_all"), Probe("mine", bind={"customer": "user_scope"})
    async with governing(home, *probes, settings=PROFILES) as app:
        yield app


@pytest.mark.parametrize(
    ("tool", "profile", "scope", "said"),
    [
        ("orders", "stranger", None, "no profile"),
        ("orders", "nobody", None, "may not use"),
        ("orders", "nobody", "customer-1", "may not act for"),
        ("orders", "desk", None, "needs a user_scope"),
        ("orders", "desk", "staff-1", "may not act for"),
        ("agenda", "desk", "customer-1", "may not use"),
        ("orders_of_all", "desk", "customer-1", "forbidden"),
    ],
)
async def test_what_a_profile_does_not_name_is_refused_and_audited(app, tool, profile, scope, said):
    result = await ask(app, tool, profile, scope)
    assert (result.error.code, said in result.summary) == ("not_allowed", True)
    [row] = await app.audit.entries(result.request_id)
    assert (row.who, row.what, row.outcome) == (profile, tool, "not_allowed")


async def test_a_tool_that_is_not_allowed_is_neither_listed_nor_suggested(app):
    assert {tool.name for tool in app.gateway.tools(Caller("desk", profile="desk", scope="customer-1"))} == {
        "orders",
        "add_todo",
    }
    assert "Did you mean" not in (await ask(app, "agendas", "desk", "customer-1")).summary
    assert [tool.name for tool in app.gateway.tools(Caller("chat"))] == ["agenda"]


async def test_a_bound_argument_is_hidden_and_cannot_be_set(app):
    [orders] = [t for t in app.gateway.tools(Caller("desk", profile="desk", scope="customer-1")) if t.name == "orders"]
    assert list(orders.parameters["properties"]) == ["city"]
    assert (await ask(app, "orders", "desk", "customer-1")).data == {"customer": "customer-1"}
    assert (await ask(app, "orders", "desk", "customer-1", customer="customer-2")).error.code == "invalid_arguments"
    assert (await ask(app, "orders", customer="customer-2")).data == {"customer": "customer-2"}


async def test_a_tool_that_binds_the_scope_needs_one(app):
    assert (await ask(app, "mine", "kiosk")).data == {"customer": "lobby"}
    assert (await app.gateway.call("mine", {"customer": "x"}, Caller("digest"))).error.code == "not_allowed"


async def test_a_rate_limit_holds_for_its_profile_and_tools_alone(app):
    results = [await ask(app, tool, "kiosk") for tool in ("orders", "orders_of_all", "orders", "mine")]
    assert [result.error and result.error.code for result in results] == [None, None, "rate_limited", None]
    assert 0 < results[2].data["retry_after"] <= 3600
    assert (await ask(app, "orders")).status == "ok"


@pytest.mark.parametrize(
    ("keys", "said"), [('name = "owner"', "taken"), ('name = "a"\nrate = "often"', "10/minute"), ("tool = []", "tools")]
)
def test_a_wrong_profile_says_what_to_write(home, keys, said):
    home.configure(f"[[profiles]]\n{keys}")
    with pytest.raises(SettingsError, match=said):
        load_settings(home.paths.settings)


async def test_an_outside_agent_asks_before_sending_once_it_was_given_private_data(home):
    weather = Probe("weather", outbound=True)
    async with governing(home, weather, settings=PROFILES) as app:
        assert [(await ask(app, "weather", "kiosk", city="Oslo")).status for _ in range(2)] == ["ok", "ok"]
        await ask(app, "list_todos", "kiosk")
    async with governing(home, weather) as app:
        held = await ask(app, "weather", "kiosk", city="my todos")
        assert (held.status, (await app.gateway.result(held.job_id)).status) == ("pending", "pending")
        assert len(weather.calls) == 2
        await app.inbox.approve((await app.inbox.edit(held.proposal_id, {"city": "Rome"})).id)
        assert (await app.gateway.result(held.job_id, wait=True)).data == {"city": "Rome"}
        assert (await ask(app, "weather", city="Bern")).status == "ok"
