"""CalDAV: finds an account's calendars, follows them by sync token, and writes whole resources conditionally."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

import niquests
from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.lib.error import AuthorizationError, DAVError, RateLimitError
from caldav.lib.url import URL
from niquests.packages.urllib3.exceptions import NewConnectionError

from reach_connectors.calendars.network import SLOWEST_REPLY, is_loopback, whole_reply
from reach_connectors.calendars.storage import KINDS, Collection, Collections, Resource
from reach_connectors.errors import ConnectorError, Raced, Uncertain, Unreachable

DAV, CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
ASK = '<propfind xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><prop>{}</prop></propfind>'
ABOUT = ASK.format(
    "<resourcetype/><displayname/><sync-token/><current-user-privilege-set/><C:supported-calendar-component-set/>"
    "<current-user-principal/><C:calendar-home-set/>"
)
ETAGS = ASK.format("<getetag/><resourcetype/>")
WRITING = {f"{DAV}{privilege}" for privilege in ("all", "write", "write-content", "bind")}
BATCH = 200
Properties = dict[str, Any]
"""XML elements by tag."""


class _Session(niquests.Session):
    """Stops reading a reply that never ends, which the library would hold in memory."""

    def request(self, *arguments: Any, **options: Any) -> Any:
        deadline = time.monotonic() + options["timeout"] * SLOWEST_REPLY
        options["stream"] = True
        with super().request(*arguments, **options) as reply:
            reply._content = whole_reply(reply.iter_content(), deadline)
        return reply


class CalDav:
    def __init__(self, url: str, timeout: float, login: Callable[[], tuple[str, str] | None]) -> None:
        self._url = url
        self._timeout = timeout
        self._login = login
        self._home: tuple[str, int] | None = None
        """The address and depth that list the calendars."""

    def pull(self, known: Collections) -> Collections:
        with self._explained():
            home, self._home = self._home or self._discover(), None
            listed = [_collection(url, found) for url, found in self._ask(*home, ABOUT).items() if _is_calendar(found)]
            if not listed:
                raise ConnectorError("The account has no calendar. Make one with your provider first.")
            self._home = home
        listed.sort(key=lambda collection: (collection.title.casefold(), collection.address))
        return {new.address: self._follow(new, known.get(new.address)) for new in listed}

    def put(self, collection: Collection, href: str, text: str | None) -> None:
        seen = collection.resources.get(href)
        if seen and not seen.etag:
            raise ConnectorError("The server gives no ETag for it, so a write could overwrite another's change.")
        headers = {"If-Match": seen.etag} if seen else {"If-None-Match": "*"}
        headers["Content-Type"] = "text/calendar; charset=utf-8"
        with self._explained(writing=True):
            reply = self._client.request(_member(collection, href), "PUT" if text else "DELETE", text or "", headers)
        if reply.status == 412 or (reply.status == 404 and seen):
            raise Raced("It changed on the server while Reach was writing it.")
        if reply.status == 507:
            raise ConnectorError("The server has no space left, so nothing was written.")
        if reply.status >= 500:
            raise Uncertain(f"The server answered {reply.status} {reply.reason}.")
        if reply.status >= 300:
            raise ConnectorError(f"The server refused the change: {reply.status} {reply.reason}.")

    @cached_property
    def _client(self) -> Any:
        username, password = self._login() or (None, None)
        client: Any = DAVClient(
            self._url,
            username=username,
            password=password,
            enable_rfc6764=False,
            rate_limit_handle=False,
            huge_tree=True,
        )
        client.timeout = self._timeout
        # Revocation checks would connect to hosts that the settings do not name.
        client.session = _Session(revocation_configuration=None, disable_http3=True)
        client.session.trust_env = not is_loopback(urlsplit(self._url).hostname)
        return client

    def _discover(self) -> tuple[str, int]:
        """From one calendar, a calendar home, a principal, or any address on a server that knows the way (RFC 6764)."""
        for start in (self._url, urljoin(self._url, "/.well-known/caldav")):
            for url, found in self._ask(start, 0, ABOUT, missing_ok=True).items():
                if _is_calendar(found):
                    return url, 0
                if home := _link(url, found, f"{CALDAV}calendar-home-set"):
                    return home, 1
                if principal := _link(url, found, f"{DAV}current-user-principal"):
                    if any(map(_is_calendar, self._ask(url, 1, ABOUT, missing_ok=True).values())):
                        return url, 1
                    for about in self._ask(principal, 0, ABOUT).values():
                        return _link(principal, about, f"{CALDAV}calendar-home-set") or principal, 1
                return url, 1
            if urlsplit(self._url).path.strip("/"):
                break  # a mistyped calendar must not turn into the whole account
        raise ConnectorError("There is no CalDAV account or calendar at its url. For an .ics address, use subscribe.")

    def _ask(self, url: str, depth: int, body: str, *, missing_ok: bool = False) -> dict[str, Properties]:
        reply = self._client.request(url, "PROPFIND", body, {"Depth": str(depth)})
        if reply.status != 207 or reply.tree is None:
            if missing_ok and reply.status < 500:
                return {}
            raise Unreachable(f"The server answered {reply.status} {reply.reason}.")
        base = str(reply.redirected_to or url)
        return {
            urljoin(base, (response.findtext(f"{DAV}href") or "").strip()): {
                element.tag: element
                for group in response.iterfind(f"{DAV}propstat")
                if " 200" in (group.findtext(f"{DAV}status") or "")
                for element in group.iterfind(f"{DAV}prop/*")
            }
            for response in reply.tree.iter(f"{DAV}response")
            if " 404" not in (response.findtext(f"{DAV}status") or "")
        }

    def _follow(self, new: Collection, old: Collection | None) -> Collection:
        """A calendar that fails keeps what it had, and its neighbours go on."""
        old = old or Collection(new.address)
        if new.token and new.token == old.token and all(resource.etag for resource in old.resources.values()):
            return replace(new, resources=old.resources)
        try:
            with self._explained():
                calendar = Calendar(self._client, url=new.address)
                etags = (old.token and _changes(calendar, old)) or self._listing(new.address)
                kept = {
                    href: seen for href, seen in old.resources.items() if seen.etag and etags.get(href) == seen.etag
                }
                fetched = dict(_fetch(calendar, new, {href: etag for href, etag in etags.items() if href not in kept}))
        except ConnectorError as error:
            return replace(new, resources=old.resources, token=old.token, fault=str(error))
        return replace(new, resources=kept | fetched)

    def _listing(self, address: str) -> dict[str, str]:
        return {
            _href(url): _text(found, f"{DAV}getetag")
            for url, found in self._ask(address, 1, ETAGS).items()
            if not url.endswith("/") and not _children(found, f"{DAV}resourcetype")
        }

    @contextmanager
    def _explained(self, *, writing: bool = False) -> Iterator[None]:
        lost = Uncertain if writing else Unreachable
        try:
            yield
        except AuthorizationError as error:
            if error.status == 403:
                raise ConnectorError("The server does not allow this user to do that.") from None
            raise ConnectorError("The server refused the username or password.") from None
        except RateLimitError:
            raise Unreachable("The server is busy and asks Reach to come back later.") from None
        except niquests.exceptions.SSLError:
            raise lost("The server's certificate is not trusted, or it does not speak TLS.") from None
        except niquests.exceptions.Timeout:
            raise lost(f"The server gave no answer in {self._timeout:g} seconds.") from None
        except OSError as error:
            unsent = isinstance(getattr(error.args[0] if error.args else None, "reason", None), NewConnectionError)
            raise (Unreachable if unsent else lost)("The server cannot be reached.") from None
        except Unreachable as error:
            raise lost(str(error)) from None
        except (DAVError, SyntaxError) as error:  # lxml's errors are SyntaxErrors
            raise lost(f"The server's answer is not valid CalDAV ({type(error).__name__}).") from None


def _changes(calendar: Any, old: Collection) -> dict[str, str] | None:
    """Every href with its etag, from the changes since the token. None if the server no longer knows the token."""
    try:
        changes = calendar.get_objects_by_sync_token(old.token, disable_fallback=True)
    except DAVError:
        return None
    etags = {href: resource.etag for href, resource in old.resources.items()}
    for change in changes:
        if change.url.canonical() in changes.deleted_urls:
            etags.pop(_href(change.url), None)
        elif not str(change.url).endswith("/"):
            etags[_href(change.url)] = change.props.get(f"{DAV}getetag") or ""
    return None if changes.truncated else etags


def _fetch(calendar: Any, collection: Collection, etags: dict[str, str]) -> Iterator[tuple[str, Resource]]:
    """An etag from the listing may be older than the text, never newer, so it cannot let a write overwrite."""
    hrefs = list(etags)
    for at in range(0, len(hrefs), BATCH):
        for found in calendar.multiget([URL.objectify(_member(collection, href)) for href in hrefs[at : at + BATCH]]):
            if found.raw_data and (href := _href(found.url)) in etags:
                yield href, Resource(etags[href], found.raw_data.decode())


def _collection(url: str, found: Properties) -> Collection:
    kinds = {
        element.get("name", "").upper() for element in _children(found, f"{CALDAV}supported-calendar-component-set")
    }
    granted = {kind.tag for privilege in _children(found, f"{DAV}current-user-privilege-set") for kind in privilege}
    return Collection(
        url.rstrip("/") + "/",
        _text(found, f"{DAV}displayname") or _href(url.rstrip("/")),
        kinds=KINDS & (kinds or KINDS),
        writable=not granted or bool(granted & WRITING),
        token=_text(found, f"{DAV}sync-token") or None,
    )


def _is_calendar(found: Properties) -> bool:
    return any(element.tag == f"{CALDAV}calendar" for element in _children(found, f"{DAV}resourcetype"))


def _children(found: Properties, tag: str) -> list[Any]:
    return list(found.get(tag, ()))


def _text(found: Properties, tag: str) -> str:
    return "".join(found[tag].itertext()).strip() if tag in found else ""


def _link(base: str, found: Properties, tag: str) -> str:
    """The password follows a link, so one that leaves TLS is not followed."""
    href = (found[tag].findtext(f"{DAV}href") or "").strip() if tag in found else ""
    if base.startswith("https:") and href.startswith("http:"):
        href = urlsplit(href).path
    return urljoin(base, href) if href else ""


def _href(url: object) -> str:
    return unquote(str(url).rpartition("/")[2])


def _member(collection: Collection, href: str) -> str:
    return collection.address + quote(href, safe="@")
