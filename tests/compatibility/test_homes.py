import shutil

import pytest

from reach_daemon.errors import NotAllowed
from tests.compatibility.make_home import HOMES
from tests.support.app import opened, starts
from tests.support.home import RunningHome


@pytest.mark.parametrize("kept", sorted(HOMES.iterdir()), ids=lambda path: path.name)
async def test_a_released_home_opens_whole_and_its_changes_can_still_be_decided(tmp_path, kept):
    with RunningHome(shutil.copytree(kept, tmp_path / "home")) as home:
        async with opened(home, "2027-03-10T09:00+01:00") as app:
            assert (await app.audit.verify()).intact
            assert [fact.text for fact in await app.chat.facts.listed()] == ["My bike is blue."]
            assert [each.title for each in await app.chat.conversations.listed("")] == [
                "Move the dentist to friday at 10"
            ]
            assert [each.text for each in await app.routines.reminders.listed()] == ["Call Ana"]
            assert (await app.routines.jobs.get("loose-ends")).next.isoformat() == "2027-03-12T16:00:00+01:00"
            assert [run.status for run in await app.runs.recent("briefing")] == ["done"]
            tokens = ["kept"] if int(kept.name.removeprefix("format-")) >= 10 else []
            assert [each.name for each in app.tokens.listed("token")] == tokens

            *applied, rejected, waiting = await app.inbox.listed(everything=True)
            assert (len(applied), rejected.status) == (5, "rejected")
            [job] = [each for each in applied if each.socket_only]
            with pytest.raises(NotAllowed, match="own machine"):
                await app.inbox.undo(job.id, by="device:phone")
            assert (await app.inbox.approve(waiting.id)).status == "applied"
            assert {(await app.inbox.undo(each.id)).status for each in applied} == {"undone"}
            assert await starts(app) == [("Dentist", "0312T1000")]
            assert (home.folder / "todo.txt").read_text() == ""
