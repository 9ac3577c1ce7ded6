"""Reads, writes and repeats Logseq's `SCHEDULED` and `DEADLINE` timestamps, such as `<2027-03-08 Mon 9:00 .+1w>`."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, tzinfo

from dateutil.relativedelta import relativedelta

from reach_connectors.errors import ConnectorError
from reach_connectors.todos.line_based import DATE, read_date
from reach_connectors.todos.rrule_conversion import to_even_step

TIMESTAMP = re.compile(
    rf"(?P<kind>SCHEDULED|DEADLINE): *<(?P<day>{DATE})(?: +[^\W\d_]+\.?)?"
    r"(?: +(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9]))?(?P<rest>[^<>]*)>"
)
_REPEATER = re.compile(r" +(\.\+|\+\+?)(0*[1-9][0-9]{0,3})([hdwmy])")
_UNITS = {
    "h": relativedelta(hours=1),
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}


@dataclass(frozen=True)
class Timestamp:
    when: datetime | date
    rest: str = ""
    """What follows the time: a repeater, and whatever else Org mode allows there."""

    @classmethod
    def read(cls, found: re.Match[str], zone: tzinfo) -> "Timestamp | None":
        """Read a match of `TIMESTAMP`. A day that does not exist gives None."""
        if not (day := read_date(found["day"])):
            return None
        clock = time(int(found["hour"]), int(found["minute"])) if found["hour"] else None
        return cls(datetime.combine(day, clock, zone) if clock else day, found["rest"])

    def __str__(self) -> str:
        clock = f" {self.when:%H:%M}" if isinstance(self.when, datetime) else ""
        return f"<{format_day(self.when)}{clock}{self.rest}>"

    @property
    def repeats(self) -> bool:
        return bool(_REPEATER.search(self.rest))

    def moved(self, when: datetime | date) -> "Timestamp":
        """Return it at another time. The end of a span of hours is dropped, since it would no longer fit."""
        return Timestamp(when, re.sub(r"^-[0-9:]+", "", self.rest))

    def repeating(self, repeater: str) -> "Timestamp":
        return replace(self, rest=f"{_REPEATER.sub('', self.rest)} {repeater}")

    def following(self, now: datetime) -> "Timestamp":
        """Return the next one: a step on for `+`, the first step after now for `++`, and a step from now for `.+`."""
        found = _REPEATER.search(self.rest)
        if not found:
            return self
        kind, step, hourly = found[1], _UNITS[found[3]] * int(found[2]), found[3] == "h"
        start = self.when if isinstance(self.when, datetime) else datetime.combine(self.when, time(), now.tzinfo)
        if kind == ".+":
            start = now.replace(second=0, microsecond=0) if hourly else datetime.combine(now, start.timetz())
        steps = 1
        while kind == "++" and start + step * steps <= now:
            steps += 1
        when = start + step * steps
        return replace(self, when=when if hourly or isinstance(self.when, datetime) else when.date())


def format_day(day: date) -> str:
    weekday = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")[day.weekday()]
    return f"{day.isoformat()[:10]} {weekday}"


def to_repeater(rule: str, first: date) -> tuple[str, tuple[str, ...]]:
    """Convert an RRULE to a repeater, and return it with warnings about what is lost."""
    step, warnings = to_even_step(rule, first, "Logseq")
    if step.endswith("b"):
        raise ConnectorError("Logseq cannot repeat a todo on weekdays only. A todo in a calendar or a reminder can.")
    return f"+{step}", warnings
