import os
import shutil
from pathlib import Path

import pytest

from tests.support.app import WEDNESDAY, ics
from tests.support.dav import DavServer
from tests.support.home import RunningHome
from tests.support.listener import Listener
from tests.support.model import ScriptedModel

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
SETTINGS = """
[me]
names = ["Sam"]
emails = ["sam@example.org"]

[[todos]]
path = "todo.txt"

[[notes]]
path = "notes"

# The help desk's agent.
[[profiles]]
name = "desk"
tools = ["list_*"]  # reads only
forbidden = ["cancel_*"]
"""


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """One daemon for all the tests, with a calendar on Radicale and a scripted model."""
    with (
        RunningHome(tmp_path_factory.mktemp("web")) as home,
        Listener(home) as web,
        ScriptedModel() as web.model,
        DavServer("radicale", tmp_path_factory.mktemp("dav")) as web.dav,
    ):
        web.calendar, web.markup = web.dav.calendar(), MARKUP
        web.dav.put(web.calendar, "dentist.ics", ics("dentist", "Dentist", "0311T1500", "0311T1600"))
        web.dav.put(web.calendar, "markup.ics", ics("markup", f"Audit {MARKUP}", "0310T1100", "0310T1200"))
        home.configure(SETTINGS + web.dav.settings(web.calendar) + web.model.toml + web.settings)
        home.write("notes/boiler.md", f"# Boiler\n\nThe pressure is 1.5 bar. {MARKUP}\n")
        home.travel(WEDNESDAY)
        yield web


@pytest.fixture
def web(daemon):
    """The daemon, with an empty inbox and two todos."""
    daemon.home.write("todo.txt", f"给王老师回邮件 due:2027-03-10\nSign {MARKUP} due:2027-03-09\n")
    for proposal in daemon.home.client.inbox().proposals:
        daemon.home.client.reject(proposal.id)
    daemon.model.replies.clear()
    return daemon


@pytest.fixture(scope="session")
def chromium():
    """Debian's Chromium. Playwright's own download is not used."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium; `source .ci/chromium.sh` installs it")
    return program


@pytest.fixture(scope="session")
def axe():
    if not (script := os.environ.get("REACH_TEST_AXE")):
        pytest.skip("needs axe-core; `source .ci/chromium.sh` installs it")
    return Path(script).read_text()
