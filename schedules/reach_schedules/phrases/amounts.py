"""Amounts of time in English: lengths, delays and distances from now."""

import re

from reach_schedules.phrases.parts import Amount, Length, Offset, Part, Period, Rule, Unclear, means

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()  # noqa: SIM905
NUMBERS = {word: value for value, word in enumerate(_SMALL, 1)} | {
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
}
UNITS = {
    "minute": Amount(minutes=1),
    "hour": Amount(minutes=60),
    "day": Amount(days=1),
    "week": Amount(days=7),
    "fortnight": Amount(days=14),
    "month": Amount(months=1),
    "year": Amount(months=12),
}
_SHORT_UNITS = {"m": "minute", "h": "hour", "d": "day", "w": "week", "f": "fortnight", "y": "year"}
_WORDS = rf"(?:(?:twenty|thirty|forty|fifty)[-\s]five|{'|'.join(NUMBERS)}|an?|a\scouple(?:\sof)?)"
_COUNT = rf"\d{{1,4}}(?:[.,]\d\d?)?|{_WORDS}(?=[-\s])"
_UNIT = r"min(?:ute)?s?|hours?|hrs?|days?|weeks?|wks?|fortnights?|months?|years?|(?<=\d)[mhdw]|(?<=\d\s)[mh]"
_AND_A_HALF = r"\s+and\s+a\s+half"
_TERM = (
    rf"(?:a\s+)?half[-\s]+(?:an\s+)?(?:hour|hr)|(?:a\s+|three\s+)?quarters?\s+(?:of\s+an\s+)?hour|\dh[0-5]\d(?![\dm])"
    rf"|(?:{_COUNT})(?:{_AND_A_HALF})?[-\s]*(?:{_UNIT})(?![a-z])(?:{_AND_A_HALF})?"
)
AMOUNT = rf"(?P<amount>(?:{_TERM})(?:\s*(?:and\s+)?(?:{_TERM})){{0,2}})"


def number(text: str) -> float:
    """The value of "45", "1,5", "forty-five", "an" or "a couple of"."""
    if text[0].isdigit():
        return float(text.replace(",", "."))
    return 2 if "couple" in text else sum(NUMBERS.get(word, 1) for word in re.split(r"[-\s]+", text))


def times(count: float, unit: str) -> Amount:
    """So many of a unit. A fraction of a month or a day becomes days or minutes."""
    each = UNITS[unit]
    months, part_month = divmod(count * each.months, 1)
    days, part_day = divmod(count * each.days + round(part_month * 30), 1)
    return Amount(int(months), int(days), round(count * each.minutes + part_day * 24 * 60))


def _term(text: str) -> Amount:
    if "quarter" in text or re.match(r"(?:a\s+)?half", text):
        return Amount(minutes=30 if "half" in text else 45 if "three" in text else 15)
    if short := re.fullmatch(r"(\d)h(\d\d)", text):
        return Amount(minutes=int(short[1]) * 60 + int(short[2]))
    count, unit = re.findall(rf"({_COUNT})[-\s]*({_UNIT})(?![a-z])", re.sub(_AND_A_HALF, "", text))[0]
    name = "month" if unit.startswith("mo") else _SHORT_UNITS[unit[0]]
    return times(number(count) + (0.5 if "half" in text else 0), name)


def _amount(found: re.Match[str]) -> Amount:
    return sum((_term(term[0]) for term in re.finditer(_TERM, found["amount"])), Amount())


def _later(found: re.Match[str]) -> list[Part]:
    return [Offset(_amount(found), "event")]


def _earlier(found: re.Match[str]) -> list[Part]:
    return [Offset(-_amount(found), "event")]


def _forward(found: re.Match[str]) -> list[Part]:
    choices = (f"{found['amount']} earlier", f"{found['amount']} later")
    return [Unclear(f"Do you mean {choices[0]} or {choices[1]}?", choices)]


def _within(found: re.Match[str]) -> list[Part] | None:
    amount = _amount(found)
    return [Period("days", amount.days + 30 * amount.months + 1)] if not amount.minutes else None


_BY = r"(?: by| for)?"
_DELAY = r"(?:delay(?:ed)?|postponed?|defer|push(?:ed)?(?: it)?(?: back| out)?|(?:moved? (?:it )?)?back|later)"
_ADVANCE = r"(?:(?:bring|brought|pull)(?: it)? (?:forward|in)|(?:moved? (?:it )?)?up|earlier|sooner)"
RULES = [
    Rule(rf"(?:for|lasting) {AMOUNT}", lambda m: [Length(_amount(m))]),
    Rule(rf"{AMOUNT}[-\s]long", lambda m: [Length(_amount(m))]),
    Rule(AMOUNT, lambda m: [Length(_amount(m), stated=False)]),
    Rule(rf"in (?:about )?{AMOUNT}(?:'?s?'? time| from now)?", lambda m: [Offset(_amount(m), "now")]),
    Rule(rf"{AMOUNT} from now", lambda m: [Offset(_amount(m), "now")]),
    Rule(rf"{AMOUNT} ago", lambda m: [Offset(-_amount(m), "now")]),
    Rule(rf"within {AMOUNT}", _within),
    Rule(
        rf"{AMOUNT} (?:from|after)(?= (?:to[dm]|next|this|(?:mon|tue|wed|thu|fri|sat|sun)))",
        lambda m: None if _amount(m).minutes else [Offset(_amount(m), "day")],
    ),
    means(r"(?:a|one) week on(?= (?:mon|tue|wed|thu|fri|sat|sun))", Offset(UNITS["week"], "day")),
    Rule(rf"(?:by )?{AMOUNT} (?:later|back)", _later),
    Rule(rf"(?:{_DELAY}{_BY} |by |\+ ?){AMOUNT}", _later),
    Rule(rf"(?:by )?{AMOUNT} (?:earlier|sooner|early)", _earlier),
    Rule(rf"(?:{_ADVANCE}(?: by)? |(?<![\w\s])-){AMOUNT}", _earlier),
    Rule(rf"(?:moved? (?:it )?)?(?:forward|ahead)(?: by)? {AMOUNT}", _forward),
    Rule(rf"{AMOUNT} forward", _forward),
    means(r"(?:the )?(?:(?:next|following) day|day after)", Offset(UNITS["day"], "event")),
    means(r"(?:the )?(?:previous day|day before)", Offset(-UNITS["day"], "event")),
    means(r"the (?:following week|week after)", Offset(UNITS["week"], "event")),
    means(r"the week before", Offset(-UNITS["week"], "event")),
]
