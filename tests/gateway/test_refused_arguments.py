import subprocess
import sys
import threading
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reach_daemon.config.loading import load_settings
from reach_daemon.config.refused_text import RefusedText, fold
from reach_daemon.errors import NotAllowed, SettingsError, Unavailable
from reach_daemon.gateway.tools import refused_arguments
from reach_daemon.gateway.tools.definition import Caller, WriteTool
from reach_daemon.gateway.tools.refused_arguments import RefusedArgument, check_refused
from reach_daemon.store.plans import Plan
from reach_daemon.wire.traits import Traits
from tests.support.governed import CITY, Probe, ask, governing, install

GUARDED = Probe(
    "orders",
    refused_values=["mode=admin", "Top Secret", "debug=true", "café"],
    refused_patterns=[r"DROP\s+table", r"^straße \d+$", "（机密）", "(x+x+)+y"],
).tool
PROFILES = r"""
[[profiles]]
name = "desk"
tools = ["*"]
rate = "1/hour"
refused_values = ["mode=admin"]
refused_patterns = ['\bsudo\b']

[[profiles]]
name = "clerk"
tools = ["*"]
"""


def nested(value, depth):
    for _ in range(depth):
        value = {"inner": [value]}
    return value


@pytest.mark.parametrize(
    ("value", "entry"),
    [
        ("set MODE=Admin now", "mode=admin"),
        ("ｍｏｄｅ＝ＡＤＭＩＮ", "mode=admin"),
        ("mo\u200bde = ad\u00admin\ufe0f", "mode=admin"),
        ("𝐌𝐎𝐃𝐄=admin\ud800", "mode=admin"),
        ("top\u00a0\n secret", "Top Secret"),
        ("CAFE\u0301", "café"),
        ("; drop\u3000\nTABLE x", r"DROP\s+table"),
        ("STRASSE 5", r"^straße \d+$"),
        ("这是(机密)文件", "（机密）"),
        ({"Mode": "ADMIN"}, "mode=admin"),
        ({"mode": ["user", "admin"]}, "mode=admin"),
        ({"debug": True}, "debug=true"),
        ({"top secret": 1}, "Top Secret"),
        pytest.param(nested("mode=admin", 5000), "mode=admin", id="deep"),
        pytest.param("x" * 900_000 + " drop table", r"DROP\s+table", id="long"),
    ],
)
async def test_a_refused_text_is_found_however_it_is_written(value, entry):
    with pytest.raises(RefusedArgument) as refusal:
        await check_refused(GUARDED, {"city": "Oslo", "filter": value})
    assert (refusal.value.entry, refusal.value.data) == (entry, {"argument": "filter"})


@pytest.mark.parametrize(
    "value",
    [
        *("mode=user", "the admin's mode", "cafeteria", "Hauptstraße 5", 7, None, ["drop", "table"], {"mode": "user"}),
        pytest.param("x" * 200_000, id="what a backtracking engine never finishes"),
        pytest.param("a" + "\u0301\u0316" * 100_000, id="what takes quadratic time to normalise"),
    ],
)
async def test_other_arguments_pass(value, monkeypatch):
    monkeypatch.setattr(refused_arguments, "SEARCH_SECONDS", 30)
    assert await check_refused(GUARDED, {"filter": value}) is None


@given(st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x2FFFF), max_size=20))
def test_equivalent_texts_fold_alike(text):
    assert {fold(unicodedata.normalize(form, text)) for form in ("NFC", "NFD", "NFKC")} == {fold(text)}


async def test_a_search_that_takes_too_long_refuses_the_call(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(refused_arguments, "SEARCH_SECONDS", 0.01)
    monkeypatch.setattr(RefusedText, "found_in", lambda *_: done.wait() and None)
    with pytest.raises(NotAllowed, match="could not be checked"):
        await check_refused(GUARDED, {"filter": "a" * 2000})
    done.set()


async def test_a_refusal_runs_nothing_counts_nothing_and_is_audited_with_its_entry(home):
    orders = Probe("orders")
    async with governing(home, orders, settings=PROFILES) as app:
        refused = await ask(app, "orders", "desk", city="SUDO Oslo")
        assert refused.summary == "The argument city holds something that desk refuses."
        [row] = await app.audit.entries(refused.request_id)
        assert (row.who, row.outcome, row.detail["refused"]) == ("desk", "not_allowed", r"\bsudo\b")
        assert (await ask(app, "add_todo", "desk", title="mode=admin")).error.code == "not_allowed"
        below = Caller("clerk", profile="clerk", above=("desk",))
        assert (await app.gateway.call("orders", {"city": "sudo"}, below)).error.code == "not_allowed"
        assert (orders.calls, await app.inbox.listed()) == ([], [])
        assert (await ask(app, "orders", "desk", city="Oslo")).status == "ok"
        assert (await ask(app, "orders", "clerk", city="sudo")).status == "ok"


async def test_a_tools_list_holds_for_the_owner_for_other_versions_and_as_a_fallback(home):
    main, trial = Probe("orders", refused_values=["sudo"]), Probe("orders", version="2", share=1)
    async with governing(home, main, trial, Probe("down", Unavailable("It is down."), fallback=["orders"])) as app:
        assert (await ask(app, "orders", city="sudo")).error.code == "not_allowed"
        assert (await ask(app, "down", city="sudo")).error.code == "unavailable"
        assert main.calls == trial.calls == []
        assert "not valid in RE2" in install(app, Probe("orders", refused_patterns=["(?=a)"]))[0]


async def test_an_edit_cannot_bring_in_what_the_tool_refuses(home):
    async def plan(arguments):
        return Plan(summary="Go", before=None, after="", patches=[], target="trips", pinned=arguments.model_dump())

    async with governing(home) as app:
        app.gateway.install("trips", [WriteTool("go", "", CITY, plan, traits=Traits(refused_values=["sudo"]))])
        proposed = await ask(app, "go", city="Oslo")
        with pytest.raises(NotAllowed, match="go refuses"):
            await app.inbox.edit(proposed.proposal_id, {"city": "sudo"})
        row = (await app.audit.entries(proposed.request_id))[-1]
        assert (row.what, row.outcome, row.detail["refused"]) == ("edit", "not_allowed", "sudo")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("refused_patterns = ['a)(b']", "not valid in RE2"),
        (r"refused_patterns = ['(a)\1']", "not valid in RE2"),
        ("refused_patterns = ['admin|']", "every call"),
        ("refused_values = [' ']", "every call"),
        ("refused_values = 'admin'", "write a list"),
    ],
)
def test_a_wrong_list_says_what_is_wrong(home, keys, said):
    home.configure(f'[[profiles]]\nname = "desk"\n{keys}')
    with pytest.raises(SettingsError, match=said):
        load_settings(home.paths.settings)


def test_only_patterns_need_the_extra():
    code = "import sys; sys.modules['re2'] = None; from reach_daemon.config.profiles import Profile as P\n"
    code += "print(P(name='a', refused_values=['x']).name); P(name='a', refused_patterns=['x'])"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.stdout, "reach-assistant[patterns]" in ran.stderr) == ("a\n", True)
