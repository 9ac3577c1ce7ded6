"""Pairing, what a paired device can do, and the guards that keep other sites from using its session."""

import pytest

from reach_daemon.errors import Unauthenticated
from reach_daemon.sdk import Client


def call(device, tool, **params):
    return device.post("/v1/calls", json={"intent": {"action": tool, "params": params}}).json()


def test_a_link_survives_previews_and_pairs_once(web):
    printed = web.home.run("pair", "Sam's 手机").stdout
    link, browser = next(line for line in printed.splitlines() if line.startswith("http")), web.http()
    assert "█" in printed
    for preview in (web.http().get(link), web.http().head(link)):
        assert preview.status_code == 200 and "set-cookie" not in preview.headers
    assert browser.post(link, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert "HttpOnly" in browser.post(link).headers["Set-Cookie"]
    assert browser.get("/").status_code == 200
    again = web.http().post(link)
    assert (again.status_code, "set-cookie" in again.headers) == (401, False) and "has been used" in again.text
    assert "Sam's 手机" in web.home.run("devices").stdout
    assert link.rpartition("/")[2] not in web.home.client.audit().model_dump_json()


def test_a_link_or_a_session_is_no_token(web):
    for secret in (web.home.client.pair("unused").url.rpartition("/")[2], *web.device("cookie").cookies.values()):
        with Client(url=web.url, token=secret) as client, pytest.raises(Unauthenticated):
            client.tools()


def test_a_device_proposes_and_decides_under_its_name(web):
    device = web.device("chat")
    made = call(device, "add_todo", title="Buy stamps")
    decided = device.post(f"/v1/proposals/{made['proposal_id']}/approve").json()
    assert (decided["status"], decided["caller"], decided["decided_by"]) == ("applied", "device:chat", "device:chat")
    audited = {(entry.who, entry.what) for entry in web.home.client.audit(made["request_id"]).entries}
    assert ("device:chat", "approve") in audited
    assert call(device, "tide_times", harbour="Whitby")["error"]["code"] == "not_allowed"
    assert device.get("/v1/tools?agent_id=helper").status_code == 403


def test_a_device_named_owner_cannot_carry_out_what_manages_reach(web):
    owner, device = web.home.client, web.device("owner")
    job = call(device, "add_job", name="digest", when="every day at 9", prompt="List my todos")["proposal_id"]
    for decision, body in {"approve": {}, "edit": {"arguments": {"name": "x"}}, "settle": {"done": True}}.items():
        assert "own machine" in device.post(f"/v1/proposals/{job}/{decision}", json=body).json()["error"]["message"]
    assert owner.approve(job).status == "applied"
    assert device.post(f"/v1/proposals/{job}/undo").status_code == 403
    assert owner.undo(job).status == "undone"


def test_a_form_needs_the_origin_and_the_token_of_its_own_session(web):
    device, other = web.device("forms"), web.device("other forms").headers["X-CSRF-Token"]
    proposal = call(device, "add_todo", title="By a form")["proposal_id"]
    path, csrf = f"/v1/proposals/{proposal}/approve", device.headers.pop("X-CSRF-Token")
    for headers, token in [
        ({"Origin": "https://elsewhere.example"}, csrf),
        ({"Origin": "http://127.0.0.1:1"}, csrf),
        ({"Origin": "null"}, csrf),
        ({"Sec-Fetch-Site": "cross-site"}, csrf),
        ({"Origin": web.url}, ""),
        ({"Origin": web.url}, other),
        ({}, "é"),
    ]:
        assert device.post(path, headers=headers, data={"csrf": token}).status_code == 403
    assert device.get(path).status_code == 404
    assert web.home.client.proposal(proposal).status == "pending"
    assert device.post(path, headers={"Origin": web.url}, data={"csrf": csrf}).json()["status"] == "applied"


def test_a_foreign_host_is_refused(web):
    device = web.device("hosts")
    assert device.get("/v1/status", headers={"Host": f"elsewhere.example:{web.port}"}).status_code == 400
    assert device.get("/v1/status", headers={"Host": f"localhost:{web.port}"}).status_code == 200


def test_revoking_ends_an_open_stream(web):
    device = web.device("lost")
    with device.stream("GET", "/v1/events") as stream:
        web.home.client.revoke_device("lost")
        web.home.client.call("add_todo", {"title": "After the loss"})
        assert b"After the loss" not in stream.read()
    assert "reach pair" in device.get("/").text
