"""Action items that a model suggests."""

import asyncio
from datetime import date

import pytest

from reach_connectors.notes.action_candidates import find_candidates
from reach_connectors.notes.action_items import find_actions
from reach_connectors.notes.note import parse_note
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import furnish, opened, propose
from tests.support.meetings import read, texts
from tests.support.model import ScriptedModel, Silence

DAY = date(2027, 3, 10)
HEAD = "Attendees: Sam, Priya Nair, 李明\n\n"
MINUTES = f"""{HEAD}- Priya can review the contract.
- Sam can chase the courier.
- Priya will have a day off in May.
- The shades were too dark.
- Action: Sam to book the room
"""


def judge(request):
    line = request["messages"][-1]["content"]
    return "Yes" if line.startswith(("Priya can", "Sam can")) else "Bo will wash the cars."


def questions(model):
    return [each for each in model.requests if each["messages"][-1]["content"].endswith("Action item?")]


@pytest.fixture
def model(home):
    with ScriptedModel() as model:
        model.otherwise = judge
        furnish(home, model.toml)
        home.write("notes/2027-03-09 Launch meeting.md", MINUTES)
        yield model


async def briefed(app):
    await app.sources.sync()
    await app.briefings.brief(DAY, Caller())
    return await app.briefings.read(DAY, wait=True)


async def test_a_suggestion_is_a_line_of_the_note_and_is_marked_and_never_proposed(home, model):
    async with opened(home) as app:
        briefing = await briefed(app)
        await briefed(app)
        assert [proposal.arguments["title"] for proposal in await app.inbox.listed()] == ["book the room"]
    assert [(i.text, i.line, i.owner, i.mine) for i in briefing.meetings[0].action_items if i.suggested] == [
        ("Priya can review the contract.", 3, "Priya", False),
        ("Sam can chase the courier.", 4, "Sam", True),
    ]
    assert "You: Sam can chase the courier. (suggested, 2027-03-09 Launch meeting.md:4)" in briefing.text


async def test_each_line_is_asked_about_once_and_a_suggestion_can_be_closed(home, model):
    async with opened(home) as app:
        await briefed(app)
        [item] = (await read(app, "list_waiting"))["items"]
        assert (item["owner"], item["suggested"], len(questions(model))) == ("Priya", True, 3)
        await app.inbox.approve((await propose(app, "close_waiting", item=item["id"])).id)
    async with opened(home) as app:
        await briefed(app)
        assert ((await read(app, "list_waiting"))["items"], len(questions(model))) == ([], 3)
        [meeting] = (await read(app, "action_items", meeting="launch"))["meetings"]
        assert texts(meeting["action_items"]) == ["book the room", "Sam can chase the courier."]


async def test_the_facts_do_not_wait_for_a_suggestion(home, model):
    silence = Silence()
    model.otherwise = lambda request: silence if request in questions(model) else "Fine."
    async with opened(home) as app:
        await app.briefings.brief(DAY, Caller())
        assert await asyncio.to_thread(silence.began.wait, 30)
        briefing = await app.briefings.brief(DAY, Caller())
    assert briefing.writing and [item.text for item in briefing.action_items] == ["book the room"]


@pytest.mark.parametrize(
    ("text", "owners"),
    [
        ("The board then asked Priya to get two quotes.", ["Priya"]),
        ("Will open an issue about it.", [None]),
        ("The venue is on Priya.", ["Priya"]),
        ("报价的事交给李明。", ["李明"]),
        ("Priya explained the old contract.", []),
        ("Priya is drafting it and will send it on Monday.", ["Priya"]),
        ("The fittings will arrive in May.", []),
        ("Priya will be away in May.", []),
        ("Need to update the price list.", []),
        ("Review the old contract again.", []),
        ("配件将在五月到货。", []),
        ("Can Priya review it?", []),
        ("Priya can review it (done).", []),
        ("## Agenda\n- Review the budget again", []),
    ],
)
def test_which_lines_the_model_is_asked_about_and_whose_they_are(text, owners):
    note = parse_note("meeting.md", HEAD + text)
    found = find_candidates(note, find_actions(note, ["Sam"]), ["Sam"])
    assert [(each.owner, each.mine) for each in found] == [(owner, False) for owner in owners]
