"""Every view as text, at both sizes. After a change that is meant, run with UPDATE_SNAPSHOTS=1 and read the diff."""

import os
import re
from pathlib import Path

import pytest

from tests.support.model import ScriptedModel, call
from tests.support.tui import LARGE, SMALL, demo_home, seated

ID = re.compile(r"(?<=· )[0-9a-f]{8}\b")
TOKENS = re.compile(r"─+ [■□]+ [\d,/]+ tokens ─")
VIEWS = {
    "today": ([], ["Lunch with Jonas", "Inbox (5)"]),
    "week": (["w"], ["Dentist"]),
    "todos": (["6"], ["Waiting for others"]),
    "inbox": (["2"], ["as it would be", "c choices"]),
    "conflict": (["c"], ["Keep both"]),
    "form": (["escape", "e"], ["Scope"]),
    "help": (["escape", "?"], ["Approve the proposal"]),
    "notes": (["escape", "4", *"灯罩"], ["1 found", "## 待办"]),
    "activity": (["f5"], ["never run", "chat"]),
    "conversations": (["3", "ctrl+o"], ["Move the dentist"]),
    "chat": (["home", "enter"], ["Select it (tab)", "tokens"]),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with ScriptedModel() as model, demo_home(tmp_path_factory.mktemp("snapshots"), model) as made:
        model.otherwise = "Design review and Bookkeeping clash this afternoon."
        made.client.brief()
        made.client.briefing(wait=True)
        model.script(call("move_event", event="dentist", when="friday 16:00"))
        made.client.ask("Move the dentist to friday 16:00")
        yield made


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=str)
async def test_each_view_looks_as_it_did(home, size):
    def shown():
        return TOKENS.sub(lambda found: "─" * len(found[0]), ID.sub("00000000", seat.text)) + "\n"

    async with seated(home, size) as seat:
        for name, (keys, texts) in VIEWS.items():
            snapshot = Path(__file__).with_name("snapshots") / f"{name}-{size[0]}x{size[1]}.txt"
            await seat.press(*keys)
            await seat.see(*texts)
            if os.environ.get("UPDATE_SNAPSHOTS"):
                await seat.pilot.pause(1)
                snapshot.write_text(shown(), encoding="utf-8")
            await seat.until(lambda file=snapshot: shown() == file.read_text(encoding="utf-8"))
