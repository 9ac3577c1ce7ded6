"""Connects to the Cyrus CalDAV server that `.ci/cyrus.sh` starts. Its tests share accounts, so they run serially."""

import os
import re
from pathlib import Path
from urllib.parse import urljoin
from xml.etree import ElementTree

from tests.support.dav import PASSWORD, USERNAME, DavServer

RUNNING = "REACH_TEST_CYRUS" in os.environ


class Cyrus(DavServer):
    """The account of sam or ana. On entering, it is reset to one empty calendar, `default`."""

    def __init__(self, user=USERNAME):
        super().__init__("cyrus", None)
        self.http.auth = (user, PASSWORD)
        self.url = os.environ["REACH_TEST_CYRUS"]
        self.tls = {"url": os.environ["REACH_TEST_CYRUS_TLS"], "ca_file": os.environ["REACH_TEST_CYRUS_CA"]}
        self.home = f"{self.url}dav/calendars/user/{user}/"
        self.default = f"{self.home}Default/"

    def start(self):
        listing = self.http.request("PROPFIND", self.home, headers={"Depth": "1"}).raise_for_status()
        for each in ElementTree.fromstring(listing.content):
            url = urljoin(self.home, each.findtext("{DAV:}href"))
            if each.find(".//{urn:ietf:params:xml:ns:caldav}calendar") is not None and url != self.default:
                self.delete(url)
        for name in self.contents(self.default):  # without a decline, which would write to the other account
            self.http.delete(self.default + name, headers={"Schedule-Reply": "F"}).raise_for_status()

    def messages(self):
        """Empty the scheduling inbox, and return the method of each message in it, such as REPLY."""
        found = self.contents(f"{self.home}Inbox/")
        for name in found:
            self.delete(f"{self.home}Inbox/", name)
        return [re.search(r"METHOD:(\w+)", text)[1] for text in found.values()]


def mailed():
    """The addresses on other servers that Cyrus has mailed since the last call."""
    outgoing = Path(os.environ["REACH_TEST_CYRUS_MAIL"])
    found = set(re.findall("<(.*)>", outgoing.read_text()))
    outgoing.write_text("")
    return found
