"""Which days a phrase names."""

from calendar import monthrange
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from reach_schedules.phrases.errors import OpenMeaning, PhraseError
from reach_schedules.phrases.parts import Amount, Date, Period, Weekday
from reach_schedules.phrases.said import Side
from reach_schedules.phrases.spelling import MONTHS, WEEKDAYS, spell

YEARS = range(1900, 2200)
JUST_PAST = 14
"""A date with no year that fell within this many days is that one, and not next year's."""


def days_of(side: Side, today: date, look_back: int = JUST_PAST) -> tuple[date, date] | None:
    """The first and last day that a side names, or None if it names none."""
    days = _named(side, today, look_back)
    if side.offset and not side.offset.amount.minutes:
        days = _offset(side, days or (today, today), today)
    if days and side.edge:
        first, last = days
        working_week = side.period is not None and side.period.unit == "week"
        end = max(last - timedelta(days=2), min(today, last)) if working_week else last
        return {"start": (first, first), "end": (end, end), "rest": (min(max(first, today), last), last)}[
            side.edge.which
        ]
    return days


def end_days_of(side: Side, today: date, first: date) -> tuple[date, date] | None:
    """The days that the end of a span names. "friday" and "the 3rd" count from the span's first day."""
    from_today = side.near or side.period or side.offset or (side.weekday and side.weekday.which != "nearest")
    return days_of(side, today if from_today else first, look_back=0)


def shifted(day: date, amount: Amount) -> date:
    year = day.year + (day.month - 1 + amount.months) // 12
    if year not in YEARS:
        raise PhraseError("That time is too far away.")
    return day + relativedelta(months=amount.months, days=amount.days)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def _offset(side: Side, days: tuple[date, date], today: date) -> tuple[date, date]:
    assert side.offset
    if side.names_day and side.offset.origin != "day":
        if not side.weekday or side.date or side.near or side.period:
            if side.near and side.near.offset == 0:
                return shifted(today, side.offset.amount), shifted(today, side.offset.amount)
            raise OpenMeaning("That names a day in two ways. Which day do you mean?")
        day = monday_of(shifted(today, side.offset.amount)) + timedelta(days=side.weekday.number)
        return day, day
    return shifted(days[0], side.offset.amount), shifted(days[1], side.offset.amount)


def _named(side: Side, today: date, look_back: int) -> tuple[date, date] | None:
    period = _period(side.period, today) if side.period else None
    if side.date and side.date.day is None:
        if side.weekday or side.near:
            raise OpenMeaning("Which day of that month do you mean?")
        return _month(side.date, period[0] if period else today)
    if side.date:
        day = _date(side, period, today, look_back)
    elif side.near:
        day = today + timedelta(days=side.near.offset)
    elif side.weekday:
        day = _weekday_in(side.weekday, period) if period else _weekday(side.weekday, today)
    else:
        return period
    _check(side, day, period, today)
    return day, day


def _check(side: Side, day: date, period: tuple[date, date] | None, today: date) -> None:
    if side.weekday and side.weekday.number != day.weekday():
        other = day + timedelta(days=(side.weekday.number - day.weekday() + 3) % 7 - 3)
        raise _which(f"{day.day} {MONTHS[day.month - 1]} is not a {WEEKDAYS[side.weekday.number]}. ", other, day)
    if side.near and day != (near := today + timedelta(days=side.near.offset)):
        raise _which("", near, day)
    if period and not period[0] <= day <= period[1]:
        raise OpenMeaning(f"{spell(day)} is not between {spell(period[0])} and {spell(period[1])}. Which do you mean?")


def _which(lead: str, *days: date) -> OpenMeaning:
    choices = [spell(day) for day in days]
    return OpenMeaning(f"{lead}Do you mean {' or '.join(choices)}?", choices)


def _weekday(weekday: Weekday, today: date) -> date:
    ahead = (weekday.number - today.weekday()) % 7
    next_week = 7 + weekday.number - today.weekday()
    steps = {"nearest": ahead, "coming": ahead or 7, "next": next_week, "last": ahead - 7}
    return today + timedelta(days=steps[weekday.which])


def _weekday_in(weekday: Weekday, period: tuple[date, date]) -> date:
    first, last = period
    if (last - first).days > 6:
        raise OpenMeaning(f"Which {WEEKDAYS[weekday.number]} do you mean? Give its date.")
    return first + timedelta(days=(weekday.number - first.weekday()) % 7)


def _period(period: Period, today: date) -> tuple[date, date]:
    if period.unit == "days":
        if period.offset < 0:
            return today + timedelta(days=period.offset), today
        return today, today + timedelta(days=max(period.offset - 1, 0))
    if period.unit == "year":
        return date(today.year + period.offset, 1, 1), date(today.year + period.offset, 12, 31)
    if period.unit == "month":
        first = today + relativedelta(months=period.offset, day=1)
        return first, first + relativedelta(day=31)
    monday = monday_of(today) + timedelta(weeks=period.offset)
    return monday + timedelta(days=5 if period.unit == "weekend" else 0), monday + timedelta(days=6)


def _month(said: Date, today: date) -> tuple[date, date]:
    month = said.month or 0
    year = said.year if said.year is not None else today.year + (month < today.month)
    if not 1 <= month <= 12 or year not in YEARS:
        raise PhraseError(f"There is no month {month} of {year} in the calendar.")
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def _date(side: Side, period: tuple[date, date] | None, today: date, look_back: int) -> date:
    assert side.date
    said = side.date
    if period:
        earliest = period[0]
    elif said.month is not None:
        earliest = today - timedelta(days=look_back)
    else:
        earliest = today
    days = [_first_from(said, earliest)]
    if said.either_order:
        days.append(_first_from(Date(said.month, said.day, said.year), earliest))
    elif side.weekday and said.month is None and look_back > JUST_PAST:
        days.append(_first_from(said, today - timedelta(days=27)))  # "friday the 5th", asked on the 9th
    if side.weekday:
        days = [day for day in days if day.weekday() == side.weekday.number] or days
    if said.either_order and len(days) > 1:
        raise _which("", *days)
    return days[0]


def _first_from(said: Date, earliest: date) -> date:
    """The date itself if it has a year; else the first one like it that is not before `earliest`."""
    if said.year is not None and said.year not in YEARS:
        raise PhraseError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")
    years = [said.year] if said.year else range(earliest.year, earliest.year + 9)
    for year in years:
        for month in range(1, 13):
            if said.month in (None, month) and said.day and said.day <= monthrange(year, month)[1]:
                day = date(year, month, said.day)
                if said.year or day >= earliest:
                    return day
    name = MONTHS[said.month - 1] if said.month and said.month <= 12 else f"month {said.month}"
    where = "any month" if said.month is None else f"{name} {said.year or ''}".strip()
    raise PhraseError(f"There is no day {said.day} in {where}.")
