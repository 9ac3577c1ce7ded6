"""Recurrence rules, walked on the wall clock and within limits."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import MAXYEAR, UTC, datetime, time, timedelta
from itertools import chain, islice, takewhile
from typing import Self

from dateutil.rrule import rrulestr

from reach_connectors.calendars.moments import DAY, Form, day_meant, parse

MOST_IN_A_DAY = 300
MOST_IN_ALL = 100_000
"""From the start of a series to the day that is asked for: a daily one lasts 270 years."""

FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY", "SECONDLY")
FILTERS = ("BYMONTH", "BYWEEKNO", "BYYEARDAY", "BYMONTHDAY", "BYSETPOS")
PATTERN = ("FREQ", "INTERVAL", "WKST", "BYDAY", "BYHOUR", "BYMINUTE", "BYSECOND", *FILTERS)
WALKED_AHEAD = timedelta(days=400)
SECOND = timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class Rule:
    parts: Mapping[str, str]

    @classmethod
    def parse(cls, value: str) -> Self:
        pairs = (part.partition("=") for part in value.upper().replace(" ", "").split(";") if part)
        rule = cls({name: setting for name, _, setting in pairs})
        interval = rule.parts.get("INTERVAL", "1")
        if rule.frequency not in FREQUENCIES or not interval.isdecimal() or not int(interval):
            raise ValueError(f'"{value[:80]}" is not a repeat rule')
        if rule.parts.get("RSCALE", "GREGORIAN") != "GREGORIAN":
            raise ValueError(f"it repeats by the {rule.parts['RSCALE'].title()} calendar, which Reach cannot follow")
        if rule.frequency in FREQUENCIES[4:] and rule.parts.keys() & FILTERS:
            raise ValueError("it repeats within the day and picks days of the year too, which Reach does not follow")
        return rule

    def __str__(self) -> str:
        return ";".join(f"{name}={setting}" for name, setting in self.parts.items())

    @property
    def frequency(self) -> str:
        return self.parts.get("FREQ", "")

    @property
    def count(self) -> int | None:
        """Some programs write 0 or -1 for no end."""
        return max(int(self.parts.get("COUNT", 0)), 0) or None

    def but(self, **parts: object) -> "Rule":
        """None removes a part."""
        return Rule({name: str(setting) for name, setting in {**self.parts, **parts}.items() if setting is not None})

    def until(self, form: Form) -> datetime:
        """The last time on the clock that it may reach. A date means the end of that day."""
        value = self.parts.get("UNTIL", "")
        if not value or value.startswith(str(MAXYEAR)):
            return datetime.max
        end = parse(value, form.zone or UTC)
        if isinstance(end, datetime) and not form.zone:
            end = day_meant(end) if value.endswith("Z") else end.date()
        return form.wall(end) if isinstance(end, datetime) else datetime.combine(end, time.max)

    def pattern(self, start: datetime) -> Iterator[datetime]:
        """The times that fit from `start` on, whatever COUNT and UNTIL say."""
        # dateutil searches to the year 9999 for a rule that never fits, such as 30 February. The calendar repeats
        # every 400 years, so the search is moved close to that end.
        years = max(MAXYEAR - 200 - start.year, 0) // 400 * 400 if start.year > 1800 else 7200
        text = ";".join(f"{name}={setting}" for name, setting in self.parts.items() if name in PATTERN)
        try:
            for moment in rrulestr(text, dtstart=start.replace(year=start.year + years)):
                yield moment.replace(year=moment.year - years)
        except (ValueError, IndexError, TypeError) as error:
            if "year" not in str(error):
                raise ValueError(f'"{str(self)[:80]}" is not a repeat rule') from None


class Walk:
    """The times of one rule from its start, which counts as the first. They are kept, so that a query is a lookup."""

    __slots__ = ("_walked", "rule", "start", "until", "with_start")

    def __init__(self, rule: Rule, start: datetime, form: Form, *, with_start: bool = True) -> None:
        self.rule, self.start, self.until, self.with_start = rule, start, rule.until(form), with_start
        self._walked: tuple[datetime, array[int], str] = (datetime.min, array("q"), "")

    def between(self, first: datetime, last: datetime) -> list[datetime]:
        """Both ends included. Raises ValueError past a limit."""
        if first > self.until or last < self.start:
            return []
        if last > self._walked[0] and not self._walked[2]:
            self._walked = self._walk(min(last, datetime.max - WALKED_AHEAD) + WALKED_AHEAD)
        reached, offsets, fault = self._walked
        if fault and last > reached:
            raise ValueError(fault)
        low, high = (
            bisect_left(offsets, (first - self.start) / SECOND),
            bisect_right(offsets, (last - self.start) / SECOND),
        )
        return [self.start + offset * SECOND for offset in offsets[low:high]]

    def __iter__(self) -> Iterator[datetime]:
        times = self.rule.pattern(self.start)
        if self.with_start:
            times = chain([self.start], (moment for moment in times if moment != self.start))
        return takewhile(lambda moment: moment <= self.until, islice(times, self.rule.count))

    def _walk(self, horizon: datetime) -> "tuple[datetime, array[int], str]":
        offsets = array("q")
        for moment in self:
            offsets.append((moment - self.start) // SECOND)
            if moment > horizon:
                return moment, offsets, ""
            if len(offsets) > MOST_IN_A_DAY and offsets[-1] - offsets[-1 - MOST_IN_A_DAY] < DAY:
                return datetime.min, array("q"), f"it repeats more than {MOST_IN_A_DAY} times in a day"
            if len(offsets) > MOST_IN_ALL:
                return moment, offsets, f"it repeats more than {MOST_IN_ALL:,} times"
        return datetime.max, offsets, ""
