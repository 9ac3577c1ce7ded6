"""CalDAV storage: follows an account's calendars by sync token, and writes whole resources conditionally."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from reach_connectors.calendars.remote.caldav_discovery import CalendarHomes, discover, list_calendars
from reach_connectors.calendars.remote.caldav_reports import CalDavReports
from reach_connectors.calendars.remote.caldav_scheduling import ask_free_busy
from reach_connectors.calendars.remote.credentials import LoginRefused
from reach_connectors.calendars.remote.http import HttpConnection
from reach_connectors.calendars.remote.http_errors import describe_reply
from reach_connectors.calendars.remote.webdav import DAV, NoMultistatus, member_url, propfind, resource_name
from reach_connectors.calendars.storage import (
    BusyTimes,
    Collection,
    Collections,
    Resource,
    Scheduling,
    decode_ical,
    is_calendar,
)
from reach_connectors.errors import ConnectorError, Raced, Uncertain

FULL_SYNC_SECONDS = 3600
"""How often the account is discovered anew and listed in full, which mends whatever a sync report left out."""
MOST_MISSES = 10
"""After this many items in a row that cannot be fetched one by one, the rest wait for the next pull."""
ETAG = f"{DAV}getetag"
WEAK_ETAGS = (
    "The server gives weak ETags and accepts none of them for a write, so nothing was written. "
    "A proxy that compresses replies often causes this: turn that off for CalDAV."
)


class CalDavStorage:
    """A `Storage` for the calendars of one CalDAV account."""

    def __init__(self, url: str, connection: HttpConnection) -> None:
        self._url = url
        self._connection = connection
        self._homes: CalendarHomes | None = None
        self._reviewed = time.monotonic()
        self._stubs: set[str] = set()
        """The addresses of iCloud's dead Reminders lists."""

    def pull(self, known: Collections) -> Collections:
        review = time.monotonic() > self._reviewed + FULL_SYNC_SECONDS
        homes, self._homes = self._homes, None  # after a failure, the calendars may have moved
        if review or homes is None:
            homes = discover(self._connection, self._url)
        listed = list_calendars(self._connection, homes)
        if not listed:
            raise ConnectorError("The account has no calendar. Make one with your provider first.")
        self._homes = homes
        pulled = [
            self._sync_calendar(new, known.get(new.address), review) for new in listed if new.address not in self._stubs
        ]
        self._stubs |= {each.address for each in pulled if _is_reminders_stub(each)}
        if review:
            self._reviewed = time.monotonic()
        return {each.address: each for each in pulled if each.address not in self._stubs}

    def put(self, collection: Collection, href: str, text: str | None) -> None:
        url, seen = member_url(collection.address, href), collection.resources.get(href)
        if seen and not seen.etag:
            raise ConnectorError("The server gives no ETag for it, so a write could overwrite another's change.")
        if not seen and self._etag(url):  # Google ignores If-None-Match
            raise Raced("It appeared on the server while Reach was writing it.")
        headers = {"If-Match": seen.etag} if seen else {"If-None-Match": "*"}
        if text:
            headers["Content-Type"] = "text/calendar; charset=utf-8"
        reply = self._connection.request("PUT" if text else "DELETE", url, (text or "").encode(), headers)
        status = reply.status_code
        if status == 412 and seen and seen.etag.startswith("W/") and self._etag(url) == seen.etag:
            raise ConnectorError(WEAK_ETAGS)
        if status == 412 or (status == 404 and seen):
            raise Raced("It changed on the server while Reach was writing it.")
        if status == 507:
            raise ConnectorError(f"The server has no space left, so nothing was written. {describe_reply(reply)}")
        if status >= 500 or reply.is_redirect:
            raise Uncertain(describe_reply(reply))
        if not reply.is_success:
            raise ConnectorError(f"The change was refused. {describe_reply(reply)}")

    def free_busy(self, scheduling: Scheduling, people: Sequence[str], start: datetime, end: datetime) -> BusyTimes:
        return ask_free_busy(self._connection, scheduling, people, start, end)

    def _sync_calendar(self, new: Collection, old: Collection | None, in_full: bool) -> Collection:
        """Bring one calendar up to date. If that fails, it keeps its old content and records the fault."""
        old = old or Collection(new.address)
        token = None if in_full or old.withheld else old.token
        if token and token == new.token and all(resource.etag for resource in old.resources.values()):
            return replace(new, resources=old.resources)
        try:
            return self._update(new, old, token)
        except LoginRefused:
            raise
        except ConnectorError as error:
            return replace(new, resources=old.resources, token=old.token, withheld=old.withheld, fault=str(error))

    def _update(self, new: Collection, old: Collection, token: str | None) -> Collection:
        """Fetch a calendar's changed resources.

        An etag from the listing may be older than the text but never newer, so it cannot let a write overwrite a
        change.
        """
        reports = CalDavReports(self._connection, new.address)
        had = {href: resource.etag for href, resource in old.resources.items()}
        changes = reports.changes(token) if token else {}
        etags = had | changes
        if not changes or not all(etags.values()):
            etags = self._listing(new.address)
        wanted = [href for href, etag in etags.items() if not etag or etag != had.get(href)]
        texts = reports.texts(wanted)
        texts |= self._one_by_one(new.address, [href for href in wanted if href not in texts])
        missing = frozenset(wanted) - texts.keys()
        deleted = missing - self._listing(new.address).keys() if missing else missing
        resources = {href: kept for href, kept in old.resources.items() if href in etags and href not in deleted}
        resources |= {href: Resource(etags[href], texts[href]) for href in wanted if href in texts}
        return replace(new, resources=resources, withheld=missing - deleted)

    def _listing(self, address: str) -> dict[str, str]:
        """The etag of every resource in a calendar, by href."""
        return {
            resource_name(found.url): found.text(ETAG)
            for found in propfind(self._connection, address, 1, "<getetag/><resourcetype/>")
            if not (found.url.endswith("/") or f"{found.url}/" == address or found.children(f"{DAV}resourcetype"))
        }

    def _one_by_one(self, address: str, hrefs: list[str]) -> dict[str, str]:
        """Fetch the resources that a multiget left out or gave no data for."""
        texts, misses = {}, 0
        for href in hrefs:
            reply = self._connection.request("GET", member_url(address, href))
            if reply.is_success and is_calendar(text := decode_ical(reply.content)[0]):
                texts[href], misses = text, 0
            elif (misses := misses + 1) == MOST_MISSES:
                break
        return texts

    def _etag(self, url: str) -> str:
        """A resource's etag as it is now, or nothing if the server does not show the resource."""
        try:
            return "".join(found.text(ETAG) for found in propfind(self._connection, url, 0, "<getetag/>"))
        except NoMultistatus:
            return ""


def _is_reminders_stub(collection: Collection) -> bool:
    """Whether it is what iCloud serves for an upgraded Reminders list: placeholders that link to Apple's help."""
    if collection.kinds != {"VTODO"} or "⚠" not in collection.title:
        return False
    return any("support.apple.com" in re.sub(r"\r?\n[ \t]", "", each.text) for each in collection.resources.values())
