import re

import icalendar
import pytest

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import BERLIN, ics, propose
from tests.support.dav import DavServer


@pytest.fixture(scope="package")
def radicale(tmp_path_factory):
    with DavServer("radicale", tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture
def desk(home, radicale):
    return Desk(home, radicale)


class Desk:
    """A home with a todo list and a calendar on Radicale, which it reads and changes as another client would."""

    def __init__(self, home, server):
        self.home, self.server, self.url = home, server, server.calendar()
        self.configure()

    def configure(self, more="", url=None):
        self.home.configure(f'{self.server.settings(url or self.url)}[[todos]]\npath = "todo.txt"\n{more}')

    def todos(self, *lines):
        self.home.write("todo.txt", "".join(f"{line}\n" for line in lines))

    def meet(self, title, start, end, *lines):
        self.server.put(self.url, f"{title}.ics", ics(title, title, start, end, *lines))

    def contents(self):
        return self.server.contents(self.url)

    def blocks(self):
        """Each block, like "10 09:00-10:00 Report" on 10 March."""
        texts = [text for text in self.contents().values() if "UID:reach-block" in text]
        events = [icalendar.Calendar.from_ical(text).events[0] for text in texts]
        return sorted(
            f"{e.start.astimezone(BERLIN):%d %H:%M}-{e.end.astimezone(BERLIN):%H:%M} {e['SUMMARY']}" for e in events
        )

    def save_again(self, title, start, end):
        """Save a block as a client does that keeps nothing but its UID and title."""
        [(name, text)] = [each for each in self.contents().items() if f"SUMMARY:{title}\r\n" in each[1]]
        uid = re.search(r"UID:(\S+)", text.replace("\r\n ", ""))[1]
        self.server.put(self.url, name, ics(uid, title, start, end))

    def delete(self, *titles):
        for name, text in self.contents().items():
            if any(f"SUMMARY:{title}\r\n" in text for title in titles):
                self.server.delete(self.url, name)

    async def plan(self, app, **arguments):
        await app.sources.sync()
        proposal = await propose(app, "plan_day", **arguments)
        assert (await app.inbox.approve(proposal.id)).status == "applied"
        return proposal

    async def is_settled(self, app, **arguments):
        await app.sources.sync()
        return (await app.gateway.call("plan_day", arguments, Caller())).data.get("unchanged")
