"""Works out conflicts between events, and free time within working hours."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from reach_connectors.calendars.model import Occurrence
from reach_daemon.config.settings import PersonSettings
from reach_daemon.wire.days import Conflict, Event, Slot

SHORTEST_BLOCK = timedelta(minutes=15)
SEARCH_DAYS = 7
"""How far either side of the wanted day `nearest_slots` looks."""
MAX_CONFLICTS = 5000

Interval = tuple[datetime, datetime]


def to_event(occurrence: Occurrence) -> Event:
    """Convert a connector's occurrence to the shape that the API returns."""
    return Event.model_validate(occurrence)


def instant(moment: datetime | date, zone: tzinfo | None) -> datetime:
    """Convert a time, or the start of a day, to a zone's local time with a fixed UTC offset.

    With a fixed offset, sums and comparisons stay exact across a change of clocks.
    """
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), zone)
    local = moment.astimezone(UTC).astimezone(zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()), fold=0)


def conflicts(occurrences: Iterable[Occurrence]) -> list[Conflict]:
    """Each pair of busy events that overlap, the earlier first, up to `MAX_CONFLICTS`.

    Touching is not overlapping, and two all-day events, such as a holiday within a leave, do not conflict.
    """
    occurrences = list(occurrences)
    away = [(each, to_event(each)) for each in _busy_days(occurrences)]
    found: list[Conflict] = []
    running: list[tuple[datetime, Event]] = []
    for (start, end), occurrence in _busy(occurrences):
        event = to_event(occurrence)
        running = [(until, other) for until, other in running if until > start]
        found += [Conflict(events=(other, event)) for days, other in away if _covers(days, start, end)]
        found += [Conflict(events=(other, event)) for _, other in running]
        running.append((end, event))
        if len(found) >= MAX_CONFLICTS:
            break
    return found[:MAX_CONFLICTS]


def overlapping(occurrences: Iterable[Occurrence], start: datetime, end: datetime) -> list[Occurrence]:
    """The busy events that an event at this time, given in the person's zone, would clash with."""
    occurrences = list(occurrences)
    timed = [occurrence for (begins, ends), occurrence in _busy(occurrences) if max(begins, start) < min(ends, end)]
    return [each for each in _busy_days(occurrences) if _covers(each, start, end)] + timed


def gaps(
    occurrences: Iterable[Occurrence],
    windows: Iterable[Interval],
    zone: tzinfo | None,
    shortest: timedelta,
    taken: Iterable[Interval] = (),
) -> list[Slot]:
    """Return the parts of the windows that no busy event or `taken` time covers, and that last at least `shortest`."""
    busy = sorted(
        [*taken, *((instant(each.start, zone), instant(each.end, zone)) for each in occurrences if each.busy)]
    )
    found = []
    for opens, closes in windows:
        cursor, closes = instant(opens, zone), instant(closes, zone)
        inside = [(start, end) for start, end in busy if start < closes and end > cursor]
        for start, end in [*inside, (closes, closes)]:
            if start > cursor and start - cursor >= shortest:
                found.append(Slot(start=instant(cursor, zone), end=instant(start, zone)))
            cursor = max(cursor, end)
    return found


def working_hours(
    first: date, last: date, me: PersonSettings, zone: tzinfo | None, *, any_day: bool = False
) -> Iterator[Interval]:
    """The working hours of each working day from `first` to `last`; with `any_day`, of the days off too."""
    for offset in range((last - first).days + 1):
        day = first + timedelta(days=offset)
        if any_day or day.weekday() in me.work_days:
            opens, closes = (instant(datetime.combine(day, hour, zone), zone) for hour in me.work_hours)
            yield opens, closes


def free_blocks(
    occurrences: Iterable[Occurrence],
    day: date,
    me: PersonSettings,
    zone: tzinfo | None,
    *,
    after: datetime | None = None,
    shortest: timedelta = SHORTEST_BLOCK,
    any_day: bool = False,
) -> list[Slot]:
    """The free stretches of a day's working hours, from `after` on. A day off has none, unless `any_day`."""
    hours = working_hours(day, day, me, zone, any_day=any_day)
    return gaps(occurrences, [(max(opens, after or opens), closes) for opens, closes in hours], zone, shortest)


def nearest_slots(
    occurrences: Iterable[Occurrence],
    start: datetime,
    end: datetime,
    me: PersonSettings,
    now: datetime,
    count: int | None = 3,
) -> list[Slot]:
    """Return the free slots in working hours that are nearest to `start` and as long as `start` to `end`.

    Each comes from a different free block, and none is in the past. `now` carries the person's zone. `occurrences` must
    cover `SEARCH_DAYS` either side, without the event that is being moved.
    """
    zone = now.tzinfo
    start = instant(start, zone)
    length, reach, earliest = end - start, timedelta(days=SEARCH_DAYS), next_quarter(now)
    hours = working_hours(start.date() - reach, start.date() + reach, me, zone)
    blocks = gaps(occurrences, [(max(opens, earliest), closes) for opens, closes in hours], zone, length)
    starts = [min(max(start, block.start), block.end - length) for block in blocks]
    starts.sort(key=lambda begins: (abs(begins - start), begins < start))
    return [Slot(start=instant(begins, zone), end=instant(begins + length, zone)) for begins in starts[:count]]


def next_quarter(now: datetime) -> datetime:
    """Round a time up to a quarter of an hour."""
    hour = instant(now, now.tzinfo).replace(minute=0, second=0, microsecond=0)
    return instant(hour - (hour - now) // SHORTEST_BLOCK * SHORTEST_BLOCK, now.tzinfo)


def _busy_days(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return [each for each in occurrences if each.busy and each.all_day]


def _covers(days: Occurrence, start: datetime, end: datetime) -> bool:
    """Whether an all-day event overlaps a stretch of time. A day begins at midnight on the clock of that time."""
    return start < end and start.date() < days.end and end > datetime.combine(days.start, time(), end.tzinfo)


def _busy(occurrences: Iterable[Occurrence]) -> list[tuple[Interval, Occurrence]]:
    timed = [
        ((each.start, each.end), each)
        for each in occurrences
        if each.busy and isinstance(each.start, datetime) and isinstance(each.end, datetime)
    ]
    return sorted(timed, key=lambda entry: (entry[0], entry[1].title))
