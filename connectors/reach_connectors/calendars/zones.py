"""What a TZID means in one document. Nothing is shared by name, so one file never decides another's zones."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import lru_cache
from io import StringIO
from zoneinfo import ZoneInfo

from dateutil.tz import tzical
from icalendar import Timezone
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from reach_connectors.calendars.components import Component
from reach_connectors.calendars.rules import Rule

DEFINING = ("BEGIN", "END", "TZID", "DTSTART", "RRULE", "RDATE", "TZOFFSETFROM", "TZOFFSETTO")
YEARS_DEFINED = 30


@dataclass(frozen=True)
class Zones:
    viewer: ZoneInfo
    definitions: Mapping[str, str]
    """The document's VTIMEZONEs by TZID."""
    default: str = ""
    """Its X-WR-TIMEZONE."""

    @property
    def floating(self) -> tzinfo:
        return (self.default and _named(self.default)) or self.viewer

    def get(self, tzid: str) -> tzinfo:
        """An IANA name is current where an exported definition may be years old, so it comes first."""
        zone = _named(tzid) or _defined(self.definitions.get(tzid, "")) or _alias(tzid)
        if zone is None:
            raise ValueError(f'its time zone "{tzid}" is unknown and the file does not define it')
        return zone


@lru_cache(maxsize=256)
def _named(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def _alias(tzid: str) -> tzinfo | None:
    """A Windows name, or an IANA name behind a vendor's prefix."""
    parts = tzid.strip().split("/")
    names = [WINDOWS_TO_OLSON.get(tzid.strip(), ""), *("/".join(parts[at:]) for at in range(len(parts)))]
    return next(filter(None, map(_named, filter(None, names))), None)


@lru_cache(maxsize=256)
def _defined(definition: str) -> tzinfo | None:
    if not definition:
        return None
    try:
        lines = [line for line in Component.parse(definition).walk() if line.name in DEFINING]
        rules = [Rule.parse(line.value) for line in lines if line.name == "RRULE"]
        if any(rule.frequency != "YEARLY" or rule.parts.keys() & {"BYMINUTE", "BYSECOND"} for rule in rules):
            return None
        zone: tzinfo | None = tzical(StringIO("\n".join(f"{line.name}:{line.value}" for line in lines))).get()
        datetime(2000, 1, 1, tzinfo=zone).utcoffset()
    except (ValueError, TypeError, AttributeError, IndexError):
        return None
    return zone


@lru_cache(maxsize=32)
def definition(tzid: str, first_year: int, last_year: int) -> str:
    """A VTIMEZONE for a zone that a document uses and does not define; empty if the zone is unknown."""
    zone = _named(tzid) or _alias(tzid)
    if zone is None:
        return ""
    first, last = date(max(first_year - 1, 1970), 1, 1), date(min(last_year, 2100) + YEARS_DEFINED, 1, 1)
    return str(Timezone.from_tzinfo(zone, tzid, first, last).to_ical().decode())
