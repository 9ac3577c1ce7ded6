import tomllib

import pytest

from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import opened, propose

SETTINGS = '''\
timezone = "Europe/Berlin"

# Who may do what.
[[profiles]]  # the help desk
name = "desk"
tools = [
    "agenda",  # to answer "when?"
    "list_*",
    "read_note",  # for the FAQ
]
forbidden = ["cancel_*"]
prompt = """
[[profiles]]
# not a comment
"""
networks = ["10.0.0.0/8"]  # the office

# password = "an old one"
[model]
provider = "none"

[[profiles]]
name = "bot"
tools = ["*"]
rate = "5/minute"  # for now

[profiles.rates]
agenda = "1/second"  # it polls

[[rules]]
tool = "*"
caller = "*"
'''
PHONE = Caller("device:phone", principal="device:phone", credential="1")


def profiles(home):
    return {each["name"]: each for each in tomllib.loads(home.paths.settings.read_text("utf-8-sig"))["profiles"]}


def comments(text):
    return [line.partition("#")[2] for line in text.splitlines() if "#" in line]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"name": "desk", "allow": ["add_todo"]}, {"tools": ["agenda", "list_*", "read_note", "add_todo"]}),
        ({"name": "desk", "deny": ["list_todos"]}, {"forbidden": ["cancel_*", "list_todos"]}),
        ({"name": "desk", "scopes": ["客户-*"], "rate": "9/hour"}, {"scopes": ["客户-*"], "rate": "9/hour"}),
        ({"name": "desk", "networks": ["10.0.0.0/8", "::1"]}, {"networks": ["10.0.0.0/8", "::1"]}),
        ({"name": "desk", "rates": {"list_*": "2/day"}}, {"rates": {"list_*": "2/day"}}),
        ({"name": "desk", "scopes": ['a"\n[web]']}, {"scopes": ['a"\n[web]']}),
        ({"name": "bot", "deny": ["agenda"], "rate": "6/minute"}, {"forbidden": ["agenda"], "rate": "6/minute"}),
        ({"name": "bot", "rates": {"agenda": "2/second"}}, {"rates": {"agenda": "2/second"}}),
        ({"name": "fresh", "new": True, "allow": ["agenda"]}, {"name": "fresh", "tools": ["agenda"]}),
    ],
)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_a_change_keeps_all_else_and_is_undone_to_the_byte(home, change, expected, start, line_end):
    original = home.write("reach.toml", start + SETTINGS.replace("\n", line_end)).read_bytes()
    before = profiles(home)
    async with opened(home) as app:
        proposal = await propose(app, "change_profile", **change)
        assert "an old one" not in proposal.preview
        assert home.paths.settings.read_bytes() == original
        assert (await app.inbox.approve(proposal.id)).status == "applied"
        assert profiles(home) == before | {change["name"]: before.get(change["name"], {}) | expected}
        assert comments(home.paths.settings.read_text()) == comments(SETTINGS)
        assert (await app.inbox.undo(proposal.id)).status == "undone"
    assert home.paths.settings.read_bytes() == original


async def test_denying_a_listed_tool_removes_it_and_widening_warns(home):
    home.write("reach.toml", SETTINGS)
    async with opened(home) as app:
        change = {"name": "desk", "deny": ["agenda"], "allow": ["search_notes"], "networks": []}
        proposal = await propose(app, "change_profile", **change)
        await app.inbox.approve(proposal.id)
    assert proposal.warnings == [
        "desk could then use search_notes without asking you.",
        "The tokens of desk would be accepted from any address.",
    ]
    assert profiles(home)["desk"]["tools"] == ["list_*", "read_note", "search_notes"]
    assert "networks" not in profiles(home)["desk"]


async def test_a_device_proposes_only_the_owner_approves_and_no_agent_sees_the_tool(home):
    home.write("reach.toml", SETTINGS)
    change = {"name": "desk", "allow": ["add_todo"]}
    async with opened(home) as app:
        result = await app.gateway.call("change_profile", change, PHONE)
        assert result.status == "pending"  # though a standing rule covers every tool
        with pytest.raises(NotAllowed, match="own machine"):
            await app.inbox.approve(result.proposal_id, by="device:phone")
        for agent in (Caller("chat"), Caller("bot", profile="bot"), Caller("bot", profile="bot", principal="token:t")):
            assert (await app.gateway.call("change_profile", change, agent)).error.code == "not_allowed"
        assert "change_profile" not in [tool.name for tool in app.gateway.tools(Caller())]
    assert home.paths.settings.read_text() == SETTINGS


async def test_a_change_that_cannot_be_made_says_why(home):
    home.write("reach.toml", SETTINGS)
    refused = {
        '"cancel_*" forbids cancel_event': {"name": "desk", "allow": ["cancel_event"]},
        "is not an IP address": {"name": "desk", "networks": ["office"]},
        "write a rate like": {"name": "desk", "rate": "often"},
        "changes nothing": {"name": "desk", "allow": ["list_todos"]},
        'no tool called "*"': {"name": "desk", "allow": ["*"]},
        "no profile called": {"name": "nobody", "allow": ["agenda"]},
        "already a profile": {"name": "desk", "new": True},
        "is taken in the audit": {"name": "owner", "new": True},
    }
    async with opened(home) as app:
        for words, change in refused.items():
            assert words in (await app.gateway.call("change_profile", change, PHONE)).error.message
        for words, text in {"heading of its own": 'profiles = [{name = "desk"}]', "has a fault": "[oops"}.items():
            home.write("reach.toml", text)
            result = await app.gateway.call("change_profile", {"name": "desk", "allow": ["agenda"]}, PHONE)
            assert words in result.error.message


async def test_a_proposal_goes_stale_only_if_its_own_profile_has_changed(home):
    home.write("reach.toml", SETTINGS)
    async with opened(home) as app:
        changes = [
            {"name": "desk", "rate": "1/day"},
            {"name": "bot", "rate": "2/day"},
            {"name": "desk", "scopes": ["a"]},
        ]
        made = [await propose(app, "change_profile", **each) for each in [*changes, *[{"name": "x", "new": True}] * 2]]
        decided = [await app.inbox.approve(each.id) for each in made]
        assert [each.status for each in decided] == ["applied", "applied", "stale", "applied", "stale"]
        assert (await app.inbox.approve(decided[2].replaced_by)).status == "applied"
    assert list(profiles(home)) == ["desk", "bot", "x"]
    assert (profiles(home)["desk"]["rate"], profiles(home)["desk"]["scopes"]) == ("1/day", ["a"])
