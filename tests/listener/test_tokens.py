"""What a token can do, and what is kept apart between tokens."""

import json

import httpx2
import pytest
from mcp import Client as McpClient
from mcp.client.streamable_http import streamable_http_client

from reach_daemon.errors import NotAllowed, NotFound, Unauthenticated
from reach_daemon.sdk import Client
from tests.support.home import until

WHITBY = {"harbour": "Whitby"}


def test_a_token_is_printed_once_stored_hashed_listed_and_revoked(web):
    secret = web.home.json("tokens", "add", "script", "--profile", "helper", "--expires", "30d")["token"]
    with Client(url=web.url, token=secret) as agent:
        assert {tool.name for tool in agent.tools().tools} == {"add_todo", "list_todos", "tide_times", "tide_history"}
        assert agent.call("agenda").error.code == "not_allowed"
        listing = web.home.run("tokens").stdout
        assert "2027-04-09" in listing and "from 127.0.0.1" in listing and secret not in listing
        assert not any(secret.encode() in path.read_bytes() for path in web.home.paths.data.glob("reach.*"))
        web.home.client.revoke_token("script")
        with pytest.raises(Unauthenticated):
            agent.tools()


def test_tokens_and_refused_requests_are_not_counted_as_tools(web):
    web.agent("counted", "helper").call("list_todos")
    web.http("reach_wrong").get("/v1/tools")
    counted = {tool.name for tool in web.home.client.tool_stats().tools}
    assert "list_todos" in counted and not {"token:counted", "GET /v1/tools"} & counted


def test_a_token_expires(web):
    agent = web.http(web.home.client.add_token("brief", "helper", expires="1s").token)
    until(lambda: agent.get("/v1/tools").status_code == 401)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"profile": "nobody"}, "There is no profile"),
        ({"profile": "shop", "scope": "staff-1"}, "may not act for"),
        ({"profile": "helper", "expires": "3 months"}, "not a length of time"),
        ({"profile": "helper", "name": "*"}, "use up to 50 letters"),
    ],
)
def test_a_token_that_could_not_work_is_not_made(web, body, message):
    with pytest.raises(Exception, match=message):
        web.home.client.add_token(**{"name": "unmade", **body})


def test_the_body_cannot_choose_the_principal(web):
    agent = web.agent("owner", "shop", scope="customer-1")
    for identity in ({"profile": "owner"}, {"profile": "helper"}, {"scope": "customer-2"}):
        with pytest.raises(NotAllowed):
            agent.call("tide_times", WHITBY, **identity)
    request = agent.call("tide_times", WHITBY).request_id
    assert [entry.who for entry in web.home.client.audit(request).entries] == ["token:owner"]


def test_a_captured_line_takes_a_scope_that_the_profile_allows(web):
    agent = web.http(web.home.client.add_token("till", "shop").token)
    replies = [
        agent.post("/v1/capture", params={"user_scope": scope}, json={"text": "Buy bags"}).json()
        for scope in ("customer-1", "staff-1")
    ]
    assert replies[0]["status"] == "pending" and replies[1]["error"]["code"] == "not_allowed"


def test_a_captured_line_does_not_tell_which_calendars_exist(web):
    agent = web.http(web.home.client.add_token("curious", "mover").token)

    def answers(name):
        lines = [{"text": "lunch tomorrow at 1pm", "to": name}, {"text": f"lunch tomorrow 12 /{name}"}]
        return [agent.post("/v1/capture", json=line).json()["summary"].replace(name, "NAME") for line in lines]

    assert answers("work") == answers("absent")


def test_request_ids_and_cached_reads_are_kept_apart(web):
    first, second = web.agent("first", "shop"), web.agent("second", "shop")
    callers = [(first, "customer-1"), (first, "customer-2"), (second, "customer-1"), (web.home.client, None)]
    for number, (client, scope) in enumerate(callers):
        asked = {"harbour": f"Port {number}"}
        assert [client.call("tide_times", asked, request_id="r", scope=scope).data for _ in "12"] == [asked, asked]
        assert [client.call("tide_times", {"harbour": "Hull"}, scope=scope).cached for _ in "12"] == [False, True]
    assert first.call("tide_times", WHITBY, request_id="r", scope="customer-1").error.code == "invalid_arguments"


def test_a_slow_result_is_only_for_its_token_and_scope(web):
    maker, other = web.agent("maker", "shop"), web.agent("other", "shop")
    job, second = (
        each.call("tide_history", WHITBY, request_id="s", scope="customer-1").job_id for each in (maker, other)
    )
    assert job != second
    assert maker.result(job, wait=True, scope="customer-1").data == web.home.client.result(job).data == {"floods": 2}
    with pytest.raises(NotFound):
        maker.result(job, scope="customer-2")
    web.home.client.revoke_token("maker")
    for stranger in (other, web.agent("maker", "shop")):
        with pytest.raises(NotFound):
            stranger.result(job, scope="customer-1")


def test_a_token_follows_its_own_proposal_without_what_its_profile_may_not_read(web):
    owner, agent = web.home.client, web.agent("mover", "mover")
    made = agent.call("move_event", {"event": "dentist", "when": "friday 10:00"}).proposal_id
    assert (owner.proposal(made).caller, agent.proposal(made).status) == ("token:mover", "pending")
    edited = owner.edit(made, {"when": "friday 11:00"}).id
    assert owner.approve(edited).caller == "token:mover"
    shown = agent.proposal(agent.proposal(made).replaced_by)
    assert shown.status == "applied" and "Dentist" not in shown.model_dump_json()
    for client, proposal in (
        (web.agent("mover-2", "mover"), made),
        (agent, owner.call("add_todo", {"title": "Private"}).proposal_id),
    ):
        with pytest.raises(NotFound):
            client.proposal(proposal)


def test_only_the_token_that_a_rule_names_writes_at_once(web):
    assert web.agent("trusted", "helper").call("add_todo", {"title": "Ruled"}).status == "ok"
    assert web.agent("untrusted", "helper").call("add_todo", {"title": "Unruled"}).status == "pending"


def test_a_profile_is_limited_to_its_networks(web):
    agent = web.http(web.home.client.add_token("desk", "office").token)
    statuses = {"10.1.2.3": 200, "::ffff:10.1.2.3": 200, "192.168.1.2": 403, "10.1.2.3, 192.168.1.2": 403, "x": 403}
    assert {via: agent.get("/v1/tools", headers={"X-Forwarded-For": via}).status_code for via in statuses} == statuses
    assert agent.get("/v1/tools").status_code == 403


async def test_mcp_serves_the_tools_of_the_token(web):
    headers = {"Authorization": f"Bearer {web.home.client.add_token('mcp', 'helper').token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        McpClient(streamable_http_client(f"{web.url}/mcp", http_client=http)) as client,
    ):
        assert len((await client.list_tools()).tools) == 4
        assert (await client.call_tool("agenda", {})).is_error
        proposal = (await client.call_tool("add_todo", {"title": "By MCP"})).structured_content["proposal_id"]
        assert web.home.client.proposal(proposal).caller == "token:mcp"
        web.home.client.result((await client.call_tool("tide_history", WHITBY)).structured_content["job_id"], wait=True)
        assert json.loads((await client.call_tool("tide_history", WHITBY)).content[0].text)["data"] == {"floods": 2}
