"""Cron expressions as cron itself reads them.

APScheduler's own reading differs: its week starts on Monday, and it joins the day of month and the weekday with AND.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
CYCLE_DAYS = 28 * 366  # dates and weekdays repeat after 28 years


@dataclass(frozen=True)
class Cron:
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    """Sunday is 0."""
    either_day: bool
    """With both the day of month and the weekday restricted, one match is enough."""

    @classmethod
    def parse(cls, expression: str) -> "Cron":
        """Raises `ValueError` for one that is malformed or can never fire."""
        fields = SHORTHANDS.get(expression.strip().lower(), expression).lower().split()
        if len(fields) != 5:
            raise ValueError('write five cron fields (minute hour day month weekday), like "30 7 * * *"')
        cron = cls(
            _field(fields[0], "minute", 0, 59),
            _field(fields[1], "hour", 0, 23),
            _field(fields[2], "day", 1, 31),
            _field(fields[3], "month", 1, 12, MONTHS),
            frozenset(day % 7 for day in _field(fields[4], "weekday", 0, 7, WEEKDAYS)),
            either_day=not fields[2].startswith("*") and not fields[4].startswith("*"),
        )
        if not any(cron._falls_on(date(2001, 1, 1) + timedelta(days)) for days in range(CYCLE_DAYS)):
            raise ValueError(f'"{expression}" names a day that never comes')
        return cron

    def after(self, moment: datetime, zone: ZoneInfo) -> datetime:
        """The first time after the moment.

        A time that the clocks repeat fires the first time only. One that they skip fires as much later as they jump.
        """
        day = moment.astimezone(zone).date()
        while True:
            if self._falls_on(day):
                times = (datetime.combine(day, time(h, m), zone) for h in self.hours for m in self.minutes)
                if later := [utc for utc in (each.astimezone(UTC) for each in times) if utc > moment]:
                    return min(later).astimezone(zone)
            day += timedelta(days=1)

    def _falls_on(self, day: date) -> bool:
        matches = (day.day in self.days, day.isoweekday() % 7 in self.weekdays)
        return day.month in self.months and (any(matches) if self.either_day else all(matches))


def _field(text: str, label: str, low: int, high: int, names: tuple[str, ...] = ()) -> frozenset[int]:
    def number(word: str) -> int:
        value = names.index(word) + low if word in names else int(word) if word.isdecimal() else -1
        if not low <= value <= high:
            raise ValueError(f'the {label} "{word}" should be a number from {low} to {high}')
        return value

    values: set[int] = set()
    for part in text.split(","):
        span, slash, step = part.partition("/")
        first, dash, last = span.partition("-")
        start = low if span == "*" else number(first)
        end = number(last) if dash else high if span == "*" or slash else start
        if label == "weekday" and end == 0 < start:
            end = 7
        if start > end or (slash and not (step.isdecimal() and int(step))):
            raise ValueError(f'the {label} "{part}" should count upwards, like "1-5" or "*/2"')
        values.update(range(start, end + 1, int(step or 1)))
    return frozenset(values)
