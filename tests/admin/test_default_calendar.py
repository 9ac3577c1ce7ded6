"""`reach init --default-calendar`."""

import json

import pytest

from reach_daemon.admin.init_settings import SettingsBuilder
from reach_daemon.errors import NotFound
from tests.admin.conftest import EVENT
from tests.support.dav import PASSWORD, USERNAME


def test_new_events_go_to_the_default_calendar(home):
    places = [home.write(f"{name}/standup.ics", EVENT).parent for name in ("work", "family")]
    flags = [word for place in places for word in ("--calendar", str(place))]
    done = home.run("init", "--force", "--no-model", *flags, "--default-calendar", "Family", "--json")
    assert "new events go to family" in [check["message"] for check in json.loads(done.stdout)["checks"]]
    home.client.approve(home.client.call("add_event", {"title": "Picnic", "when": "tomorrow 3pm"}).proposal_id)
    assert [len(list(place.glob("*.ics"))) for place in places] == [1, 2]


def test_a_wrong_name_is_refused_with_the_right_ones(home, dav, monkeypatch):
    monkeypatch.setenv("DAV_PASSWORD", PASSWORD)
    draft = SettingsBuilder(home.paths)
    draft.add_calendar({"name": "dav", "url": dav.url, "username": USERNAME}, "env:DAV_PASSWORD")
    with pytest.raises(NotFound, match=r'no calendar called "famly"\. These take events: dav'):
        draft.set_default_calendar("famly")
