"""Converts an iCalendar recurrence rule (RRULE) to an even step, for todo.txt and Logseq, or to Obsidian Tasks."""

import re
from datetime import date

from reach_connectors.calendars.recurrence.rrule import RecurrenceRule
from reach_connectors.errors import ConnectorError
from reach_connectors.todos.obsidian_recurrence import MONTHS, WEEKDAYS

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_CODES = [name[:2].upper() for name in WEEKDAYS]
_WORKING_WEEK = {"BYDAY": ",".join(_CODES[:5])}
_ADVICE = "A todo in a calendar can, and so can a reminder."


def to_todotxt_rec(rule: str, first: date) -> tuple[str, tuple[str, ...]]:
    """Convert an RRULE to the value of a `rec:` tag, and return it with warnings about what is lost.

    `first` is the first due date. Raises `ConnectorError` if todo.txt cannot express the rule.
    """
    step, warnings = to_even_step(rule, first, "todo.txt")
    return f"+{step}", warnings


def to_even_step(rule: str, first: date, holder: str) -> tuple[str, tuple[str, ...]]:
    """Convert an RRULE to a step such as `2w`, or `1b` for working days. `holder` names the format in messages."""
    unit, interval, limits, warnings = _read(rule, holder)
    if limits == _WORKING_WEEK and interval == 1 and unit in ("day", "week"):
        return "1b", warnings
    implied = {
        "day": {},
        "week": {"BYDAY": _CODES[first.weekday()]},
        "month": {"BYMONTHDAY": str(first.day)},
        "year": {"BYMONTHDAY": str(first.day), "BYMONTH": str(first.month)},
    }
    if not limits.items() <= implied[unit].items():
        raise ConnectorError(f"{holder} repeats a todo only at even steps, so it cannot hold this rule. {_ADVICE}")
    if unit == "month" and first.day > 28:
        warnings += (f"{holder} counts a month from the last due date, so a shorter month moves the day for good.",)
    return f"{interval}{unit[0]}", warnings


def to_obsidian_rule(rule: str) -> tuple[str, tuple[str, ...]]:
    """Convert an RRULE to the words of Obsidian Tasks, and return them with warnings about what is lost."""
    unit, interval, limits, warnings = _read(rule, "A Markdown todo")
    if limits == _WORKING_WEEK and interval == 1 and unit in ("day", "week"):
        return "every weekday", warnings
    months = [MONTHS[int(month) - 1].title() for month in _values(limits.pop("BYMONTH", ""))]
    days = [_weekday(day) for day in _values(limits.pop("BYDAY", ""))]
    days += [f"the {_ordinal(int(day))}" for day in _values(limits.pop("BYMONTHDAY", ""))]
    if limits or (months and (unit, interval) != ("year", 1)):
        raise ConnectorError(f"A Markdown todo cannot hold this rule. {_ADVICE}")
    step = ", ".join(months) or (unit if interval == 1 else f"{interval} {unit}s")
    return f"every {step} on {', '.join(days)}" if days else f"every {step}", warnings


def _read(text: str, holder: str) -> tuple[str, int, dict[str, str], tuple[str, ...]]:
    """The rule's unit, its interval, its BY... parts, and a warning if it ends."""
    rule = RecurrenceRule.parse(text)
    if rule.frequency not in _UNITS:
        raise ConnectorError(f"{holder} cannot repeat more often than daily. {_ADVICE}")
    limits = {name: value for name, value in rule.parts.items() if name.startswith("BY")}
    warnings: tuple[str, ...] = ()
    if rule.parts.keys() & {"UNTIL", "COUNT"}:
        warnings = (f"{holder} cannot hold the end of a repeat, so it repeats until you delete it.",)
    return _UNITS[rule.frequency], int(rule.parts.get("INTERVAL", 1)), limits, warnings


def _values(listed: str) -> list[str]:
    return listed.split(",") if listed else []


def _weekday(code: str) -> str:
    name = WEEKDAYS[_CODES.index(code[-2:])].title()
    return f"the {_ordinal(int(code[:-2]))} {name}" if code[:-2] else name


def _ordinal(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_ordinal(-number)} last"
    last_digit = re.search(r"(?<!1)[123]$", str(number))
    return f"{number}{('st', 'nd', 'rd')[int(last_digit[0]) - 1] if last_digit else 'th'}"
