"""Standing rules, private reads and restores, as they bear on tokens."""

import shutil

import pytest

from reach_daemon.api.principals import Principal
from reach_daemon.store.copy_detection import accept_as_original
from reach_daemon.store.restore_reconciliation import reconcile
from tests.support.app import furnish, opened
from tests.support.governed import Probe, governing

HELPER = '[[profiles]]\nname = "helper"\ntools = ["*"]\n'


async def caller_for(app, name):
    token, _ = await app.tokens.add(name, "helper", None, None, "owner")
    return Principal.of(token).caller()


@pytest.mark.parametrize(
    ("name", "rule", "covered"),
    [
        ("bot", "token:bot", True),
        ("bot", "bot", True),
        ("bot", "*", False),
        ("bot", "token:*", False),
        ("bot", "helper", False),
        ("helper", "helper", False),
        ("chat", "chat", False),
        ("owner", "owner", False),
        ("digest", "digest", False),
    ],
)
async def test_a_rule_covers_a_token_only_if_it_names_it(home, name, rule, covered):
    furnish(home, f'{HELPER}[[rules]]\ntool = "add_todo"\ncaller = "{rule}"')
    async with opened(home) as app:
        await app.routines.agent_jobs.add("digest", "every day at 9", prompt="List my todos")
        result = await app.gateway.call("add_todo", {"title": "Buy stamps"}, await caller_for(app, name))
    assert result.status == ("ok" if covered else "pending")


async def test_what_one_token_has_read_holds_up_only_its_own_outbound_calls(home):
    async with governing(home, Probe("diary"), Probe("weather", outbound=True), settings=HELPER) as app:
        reader, other = await caller_for(app, "reader"), await caller_for(app, "other")
        await app.gateway.call("diary", {}, reader)
        assert [(await app.gateway.call("weather", {}, each)).status for each in (reader, other)] == ["pending", "ok"]


@pytest.mark.parametrize(("by_hand", "valid"), [(False, ["kept"]), (True, [])])
async def test_a_backup_does_not_bring_a_revoked_token_back(home, tmp_path, by_hand, valid):
    home.configure(HELPER)
    async with opened(home) as app:
        await caller_for(app, "kept")
        await caller_for(app, "lost")
    backup = shutil.copyfile(home.paths.records, tmp_path / "backup.db")
    async with opened(home) as app:
        await app.tokens.revoke("token", "lost", "owner")
    if not by_hand:  # as `reach restore` does, which can still read what is valid now
        reconcile(backup, home.paths.records)
        accept_as_original(home.paths)
    shutil.copyfile(backup, home.paths.records)
    async with opened(home) as app:
        assert [token.name for token in app.tokens.listed("token")] == valid
