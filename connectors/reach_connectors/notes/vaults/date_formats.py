"""Writes and reads dates in the formats of moment.js, which Obsidian uses, and converts Logseq's formats to them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

_MONTHS = re.findall(r"\w+", "January February March April May June July August September October November December")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TOKEN = re.compile(
    r"\[[^\[\]]*\]|\\.|YYYY|YY?|Qo?|Mo|M{1,4}|Do|D{1,4}|do|d{1,4}|[eE]|[wW]o|ww?|WW?|gg(?:gg)?|GG(?:GG)?"
    r"|HH?|hh?|kk?|mm?|ss?|[aAXx]|ZZ?|.",
    re.DOTALL,
)
_LONG_TOKEN = re.compile(r"\[[^\[\]]*\]|\\.|LTS?|L{1,4}|l{1,2}")
_LONG_FORMS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "LL": "MMMM D, YYYY",
    "LLL": "MMMM D, YYYY h:mm A",
    "LLLL": "dddd, MMMM D, YYYY h:mm A",
    "l": "M/D/YYYY",
    "ll": "MMM D, YYYY",
}
_FROM_JAVA = {"yyyy": "YYYY", "yy": "YY", "dd": "DD", "d": "D", "do": "Do", "EEEE": "dddd", "xxxx": "GGGG", "ww": "WW"}
_FROM_JAVA |= dict.fromkeys(("E", "EE", "EEE"), "ddd")
_PARTS = {
    **dict.fromkeys(("YYYY", "Y"), ("year", r"\d{4}")),
    "YY": ("short_year", r"\d\d"),
    "MM": ("month", r"\d\d"),
    **dict.fromkeys(("M", "Mo"), ("month", r"\d\d?")),
    **dict.fromkeys(("MMM", "MMMM"), ("month_name", r"[^\W_]+\.?")),
    "DD": ("day", r"\d\d"),
    **dict.fromkeys(("D", "Do"), ("day", r"\d\d?")),
}


def format_moment(pattern: str, moment: datetime) -> str:
    """Write a moment as moment.js does in English, where a week starts on Sunday unless the token is an ISO one."""
    values = _values(moment)
    return "".join(values.get(token) or _literal(token) for token in _tokens(pattern))


def parse_day(pattern: str, text: str) -> date | None:
    """Return the day that a whole text names in a format, or None. A weekday may be in any language."""
    if not (found := _regex(pattern).fullmatch(text)):
        return None
    parts = found.groupdict()
    with suppress(KeyError, ValueError):
        month = parts.get("month") or [name[:3] for name in _MONTHS].index(parts["month_name"][:3].title()) + 1
        return date(int(parts.get("year") or f"20{parts['short_year']}"), int(month), int(parts["day"]))
    return None


def from_java_format(pattern: str) -> str:
    """Convert a format in the style of Java, such as Logseq's `yyyy_MM_dd`, to that of moment.js."""
    return re.sub(
        r"'([^']*)'|do|([a-zA-Z])\2*",
        lambda found: _FROM_JAVA.get(found[0], found[0]) if found[1] is None else f"[{found[1]}]",
        pattern,
    )


def _tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(_LONG_TOKEN.sub(lambda found: _LONG_FORMS.get(found[0], found[0]), pattern))


def _literal(token: str) -> str:
    return token if len(token) == 1 else token[1:-1] if token[0] == "[" else token[1:]


@lru_cache(32)
def _regex(pattern: str) -> re.Pattern[str]:
    """Of a part that the format has twice, as in `YYYY/YYYY-MM-DD`, the last one counts."""
    known, pieces, taken = _values(datetime.fromisoformat("2001-01-01T00:00Z")), [], set()
    for token in reversed(_tokens(pattern)):
        if token in _PARTS:
            name, digits = _PARTS[token]
            pieces.append((digits if name in taken else f"(?P<{name}>{digits})") + r"[^\W\d_]{0,2}" * ("o" in token))
            taken.add(name)
        elif token in known:
            pieces.append(r"\d{1,4}" if known[token].isdigit() else r"[^\W_]{1,15}\.?")
        else:
            pieces.append(re.escape(_literal(token)))
    return re.compile("".join(reversed(pieces)))


def _values(moment: datetime) -> dict[str, str]:
    iso, from_sunday = moment.isocalendar(), moment.isoweekday() % 7
    saturday = moment + timedelta(days=6 - from_sunday)  # the first week is the one with 1 January
    numbers = {
        "M": moment.month,
        "D": moment.day,
        "w": (saturday.timetuple().tm_yday + 6) // 7,
        "W": iso.week,
        "H": moment.hour,
        "h": moment.hour % 12 or 12,
        "k": moment.hour or 24,
        "m": moment.minute,
        "s": moment.second,
    }
    values = {token * 2: f"{number:02}" for token, number in numbers.items()}
    numbers |= {"Q": (moment.month + 2) // 3, "d": from_sunday, "e": from_sunday, "E": iso.weekday, "Y": moment.year}
    numbers |= {"DDD": moment.timetuple().tm_yday, "X": int(moment.timestamp()), "x": int(moment.timestamp() * 1000)}
    values |= {token: str(number) for token, number in numbers.items()}
    values |= {f"{token}o": _ordinal(numbers[token]) for token in "QMDdwW"}
    for letter, year in (("Y", moment.year), ("g", saturday.year), ("G", iso.year)):
        values |= {letter * 4: str(year), letter * 2: str(year)[-2:]}
    month, weekday, half = _MONTHS[moment.month - 1], _WEEKDAYS[moment.weekday()], "am" if moment.hour < 12 else "pm"
    values |= {"MMMM": month, "MMM": month[:3], "dddd": weekday, "ddd": weekday[:3], "dd": weekday[:2]}
    offset = f"{moment:%z}"
    values |= {"a": half, "A": half.upper(), "ZZ": offset, "Z": f"{offset[:3]}:{offset[3:]}"}
    return values | {"DDDD": f"{moment:%j}"}


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
