"""The listener says who asks, each route says what right it needs, and decisions record who made them."""

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from reach_daemon.api.principals import OWNER_PRINCIPAL, Principal, PrincipalMiddleware, Right
from reach_daemon.api.routes import build_api
from reach_daemon.wire.tokens import Token
from tests.support.app import WEDNESDAY, furnish, opened, propose

PROFILES = """
[[profiles]]
name = "phone"
tools = ["add_todo", "list_todos"]

[[profiles]]
name = "planner"
tools = ["agenda"]
"""


@pytest.fixture
async def app(home):
    furnish(home, PROFILES)
    async with opened(home) as made:
        yield made


async def send(api, principal, method, path, body=None):
    listener = PrincipalMiddleware(api, principal) if principal else api
    async with httpx.AsyncClient(transport=httpx.ASGITransport(listener), base_url="http://reach") as client:
        return await client.request(method, path, json=body)


def phone(*rights):
    token = Token(id="1", kind="token", name="phone", profile="phone", created=WEDNESDAY)
    return Principal("phone", frozenset(rights), token)


def requests_of(api):
    private = [route for route in api.routes if route.right is not Right.PUBLIC]
    return [(method, route.path_format) for route in private for method in route.methods - {"HEAD"}]


@pytest.mark.parametrize("principal", [None, phone()], ids=["no principal", "no rights"])
async def test_every_route_is_refused(app, principal):
    statuses = {(await send(app.api, principal, *request)).status_code for request in requests_of(app.api)}
    assert statuses == {403}


async def test_a_route_that_declares_no_right_is_refused_even_to_the_owner():
    async def endpoint(_):
        return PlainTextResponse("reached")

    reply = await send(build_api([Route("/v1/new", endpoint)]), OWNER_PRINCIPAL, "GET", "/v1/new")
    assert reply.status_code == 403
    assert reply.json()["error"]["message"] == "GET /v1/new declares no right, so nobody may use it."


async def test_only_the_owner_chooses_a_profile(app):
    async def tools(principal, query=""):
        reply = (await send(app.api, principal, "GET", f"/v1/tools{query}")).json()
        return reply["error"]["message"] if "error" in reply else {tool["name"] for tool in reply["tools"]}

    assert await tools(OWNER_PRINCIPAL, "?agent_id=planner") == {"agenda"}
    assert await tools(phone(Right.CALL)) == {"add_todo", "list_todos"}
    assert await tools(phone(Right.CALL), "?agent_id=planner") == "phone may not act as planner."
    assert await tools(phone(Right.CALL), "?agent_id=owner") == "phone may not act as owner."


async def test_proposing_does_not_give_the_right_to_approve(app, home):
    call = {"intent": {"action": "add_todo", "params": {"title": "Buy stamps"}}}
    proposal = (await send(app.api, phone(Right.CALL), "POST", "/v1/calls", call)).json()["proposal_id"]
    reply = await send(app.api, phone(Right.CALL, Right.READ), "POST", f"/v1/proposals/{proposal}/approve")
    assert reply.json()["error"] == {"code": "not_allowed", "message": "phone may not decide on proposals."}
    waiting = await app.inbox.get(proposal)
    assert (waiting.status, waiting.caller) == ("pending", "phone")
    assert (home.folder / "todo.txt").read_text() == ""


@pytest.mark.parametrize(
    ("decisions", "body", "audited"),
    [
        (["approve", "undo"], None, ["approve", "ask_undo"]),
        (["reject", "approve"], None, ["reject", "approve"]),
        (["respond"], {"text": "Not today"}, ["respond"]),
        (["edit"], {"arguments": {"title": "Buy envelopes"}}, ["edit"]),
    ],
)
async def test_decisions_and_refused_ones_record_the_principal(app, decisions, body, audited):
    proposal = await propose(app, "add_todo", title="Buy stamps")
    for decision in decisions:
        await send(app.api, phone(Right.DECIDE), "POST", f"/v1/proposals/{proposal.id}/{decision}", body)
    assert (await app.inbox.get(proposal.id)).decided_by == "phone"
    entries = await app.audit.entries(proposal.request_id, 100)
    assert sorted(entry.what for entry in entries if entry.who == "phone") == sorted(audited)
