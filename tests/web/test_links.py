"""Notifications link to the proposals that they tell of."""

import asyncio

import pytest

from reach_daemon.api.principals import Principal
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import furnish, ics, opened
from tests.support.receivers import Webhook, eventually

WEB = '[web]\nlisten = "127.0.0.1:8750"\nurl = "https://reach.example.org"\nsecured_by = "proxy"\n'


async def briefed(home, send, web, clashes):
    """The message that the briefing sends to a webhook, and the proposals in the inbox."""
    with Webhook() as webhook:
        webhook.up()
        furnish(home, f'{web}[notifications]\ndesktop = false\nurls = ["{webhook.url}"]\nsend = "{send}"\n')
        home.write("reach.toml", home.paths.settings.read_text() + "[conflict_watch]\nenabled = false\n")
        for hour in range(10, 10 + clashes):
            for uid in (f"a{hour}", f"b{hour}"):
                home.write(f"work/{uid}.ics", ics(uid, f"Secret {uid}", f"0310T{hour}00", f"0310T{hour}30"))
        async with opened(home) as app:
            await app.sources.sync()
            await app.routines.jobs.run_now("briefing")
            [sent] = await eventually(lambda: asyncio.sleep(0, webhook.received))
            return sent["message"], await app.inbox.listed()


@pytest.mark.parametrize(("clashes", "page"), [(1, "/inbox/{}"), (2, "/inbox")])
async def test_a_count_has_only_the_link_beside_it(home, clashes, page):
    message, proposals = await briefed(home, "count", WEB, clashes)
    assert len(proposals) == clashes
    link = "https://reach.example.org" + page.format(proposals[0].id)
    assert message.splitlines() == ["1 new notification. `reach notifications` shows them.", link]


async def test_content_ends_with_the_link(home):
    message, [proposal] = await briefed(home, "content", WEB, 1)
    assert "Secret a10" in message and message.endswith(f"\nhttps://reach.example.org/inbox/{proposal.id}")


@pytest.mark.parametrize(("web", "clashes"), [("", 1), (WEB, 0)], ids=["listener off", "no proposal"])
async def test_there_is_no_link_without_a_page(home, web, clashes):
    assert (await briefed(home, "count", web, clashes))[0] == "1 new notification. `reach notifications` shows them."


async def test_a_token_notifies_of_what_waits_five_times_an_hour(home):
    rule = '[[rules]]\ntool = "add_todo"\ncaller = "token:trusted"\n'
    furnish(home, f'{WEB}{rule}[[profiles]]\nname = "desk"\ntools = ["add_todo"]\n')
    async with opened(home) as app:
        callers = {"owner": Caller(), "profile": Caller("desk", profile="desk")}
        for name in ("trusted", "noisy", "quiet"):
            callers[name] = Principal.of((await app.tokens.add(name, "desk", None, None, "owner"))[0]).caller()
        for number, name in enumerate(["owner", "profile", "trusted", *["noisy"] * 7, "quiet"]):
            last = await app.gateway.call("add_todo", {"title": f"Task {number}"}, callers[name])
        told = await app.routines.outbox.recent()
    assert [each.title.split()[0] for each in told] == ["token:quiet", *["token:noisy"] * 5]
    assert 'Add the todo "Task 10"' in told[0].body and told[0].page == f"/inbox/{last.proposal_id}"
