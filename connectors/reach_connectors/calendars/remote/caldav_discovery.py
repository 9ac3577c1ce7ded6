"""Finds an account's calendars from any address on its server (RFC 6764), and reads what the server says of each."""

from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from reach_connectors.calendars.remote.caldav_scheduling import UNKNOWN, read_scheduling
from reach_connectors.calendars.remote.http import HttpConnection
from reach_connectors.calendars.remote.webdav import CALDAV, DAV, DavProperties, NoMultistatus, propfind, resource_name
from reach_connectors.calendars.storage import KINDS, Collection, Scheduling
from reach_connectors.errors import Unreachable

DISCOVERY_PROPERTIES = (
    "<resourcetype/><current-user-principal/><C:calendar-home-set/><C:schedule-inbox-URL/>"
    "<C:schedule-default-calendar-URL/><C:supported-calendar-component-set/>"
    "<C:calendar-user-address-set/><C:schedule-outbox-URL/>"
)
CALENDAR_PROPERTIES = (
    "<resourcetype/><displayname/><sync-token/><current-user-privilege-set/><C:supported-calendar-component-set/>"
    "<C:schedule-calendar-transp/>"
)
HOMES, DEFAULT = f"{CALDAV}calendar-home-set", f"{CALDAV}schedule-default-calendar-URL"
COMPONENTS = f"{CALDAV}supported-calendar-component-set"
WRITING = {f"{DAV}{privilege}" for privilege in ("all", "write", "write-content", "bind")}
NOT_IMPLEMENTED = 501


@dataclass(frozen=True)
class CalendarHomes:
    """The URLs at which an account's calendars are listed (its calendar-home-set)."""

    urls: list[str]
    depth: int = 1
    """0 if the settings name one calendar."""
    default: str | None = None
    """The calendar that the server prefers for new events."""
    scheduling: Scheduling = UNKNOWN


def discover(connection: HttpConnection, url: str) -> CalendarHomes:
    """Find an account's calendar homes from the URL of a calendar, a home, a principal or the bare host."""
    refusal = ""
    try:
        homes = _explore(connection, url)
    except NoMultistatus as error:
        if _is_outage(error):
            raise
        homes, refusal = None, f" {error}"
    homes = homes or _well_known(connection, url)
    if homes is None:
        advice = "For an .ics address, use subscribe."
        raise Unreachable(f"There is no CalDAV account or calendar at its url.{refusal} {advice}")
    return homes


def list_calendars(connection: HttpConnection, homes: CalendarHomes) -> list[Collection]:
    """List the account's calendars, sorted by title, each with its current sync token but no resources."""
    listed = [found for url in homes.urls for found in propfind(connection, url, homes.depth, CALENDAR_PROPERTIES)]
    calendars = [_collection(found, homes) for found in listed if _is_calendar(found)]
    return sorted(calendars, key=lambda each: (each.title.casefold(), each.address))


def _well_known(connection: HttpConnection, url: str) -> CalendarHomes | None:
    """Discover through /.well-known/caldav.

    The result must lie below `url`, so that a mistyped calendar is not taken for the whole account.
    """
    try:
        homes = _explore(connection, urljoin(url, "/.well-known/caldav"))
    except NoMultistatus as error:
        if _is_outage(error):
            raise
        return None
    return homes if homes and all(_path(home).startswith(_path(url)) for home in homes.urls) else None


def _explore(connection: HttpConnection, url: str) -> CalendarHomes | None:
    here = next(iter(propfind(connection, url, 0, DISCOVERY_PROPERTIES)), None)
    if here is None:
        return None
    if _is_calendar(here):
        return CalendarHomes([here.url], depth=0, scheduling=_scheduling(connection, here))
    if homes := here.links(HOMES):
        return CalendarHomes(homes, default=_default(connection, here), scheduling=_scheduling(connection, here))
    holds_calendars = any(map(_is_calendar, _optional_propfind(connection, here.url, 1)))
    for link in here.links(f"{DAV}current-user-principal"):
        for principal in _optional_propfind(connection, link, 0):
            homes = [here.url] if holds_calendars else principal.links(HOMES) or [link]
            return CalendarHomes(homes, default=_default(connection, principal), scheduling=read_scheduling(principal))
    return CalendarHomes([here.url]) if holds_calendars else None


def _scheduling(connection: HttpConnection, here: DavProperties) -> Scheduling:
    """Read what the server does with the invitations of the user who is logged in."""
    links = here.links(f"{DAV}current-user-principal")
    if links and _path(links[0]) == _path(here.url):
        return read_scheduling(here)
    return read_scheduling(next((found for link in links for found in _optional_propfind(connection, link, 0)), None))


def _default(connection: HttpConnection, principal: DavProperties) -> str | None:
    """Return the URL of the default calendar.

    RFC 6638 keeps it on the scheduling inbox, and sabre/dav keeps it on the principal.
    """
    links = principal.links(DEFAULT)
    for inbox in [] if links else principal.links(f"{CALDAV}schedule-inbox-URL"):
        links += [link for found in _optional_propfind(connection, inbox, 0) for link in found.links(DEFAULT)]
    return links[0] if links else None


def _optional_propfind(connection: HttpConnection, url: str, depth: int) -> list[DavProperties]:
    """Send a PROPFIND that a server may refuse, as iCloud does for a principal's members. A refusal gives []."""
    try:
        return propfind(connection, url, depth, DISCOVERY_PROPERTIES)
    except NoMultistatus as error:
        if _is_outage(error):
            raise
        return []


def _is_outage(error: NoMultistatus) -> bool:
    return error.status >= 500 and error.status != NOT_IMPLEMENTED


def _is_calendar(found: DavProperties) -> bool:
    """Return whether a resource is a calendar. QQ omits the resource type, so its component set counts too."""
    return found.is_calendar or (f"{DAV}resourcetype" not in found.elements and bool(found.children(COMPONENTS)))


def _collection(found: DavProperties, homes: CalendarHomes) -> Collection:
    kinds = {element.get("name", "").upper() for element in found.children(COMPONENTS)}
    granted = {kind.tag for privilege in found.children(f"{DAV}current-user-privilege-set") for kind in privilege}
    return Collection(
        found.url.rstrip("/") + "/",
        found.text(f"{DAV}displayname") or resource_name(found.url.rstrip("/")),
        kinds=KINDS & (kinds or KINDS),
        writable=not granted or bool(granted & WRITING),
        token=found.text(f"{DAV}sync-token") or None,
        default=homes.default is not None and _path(homes.default) == _path(found.url),
        busy=not found.has(f"{CALDAV}schedule-calendar-transp", f"{CALDAV}transparent"),
        scheduling=homes.scheduling,
    )


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/") + "/"
