"""Decides for each word of a line whether it is about time, or only looks so, as "May" and the 4 of "room 4" do."""

import re

from reach_daemon.toolbox.capture.words import CLOCKS, TimeOrTitle, Word
from reach_daemon.toolbox.languages import vocabulary
from reach_schedules.phrases import AmbiguousPhraseError, find_phrases
from reach_schedules.phrases.parts import (
    Ambiguity,
    ClockTime,
    Date,
    DayPart,
    Duration,
    Edge,
    Holiday,
    Keyword,
    Offset,
    RelativeDay,
    RelativePeriod,
    Weekday,
    Zone,
)

_BOUNDS = (Keyword.BEFORE, Keyword.UNTIL, Keyword.AFTER)


def mark_time_words(text: str, words: list[Word]) -> None:
    """Set `is_time` on the words of `text`. Raises `TimeOrTitle` if a number could as well be either."""
    phrases = find_phrases(text)
    for word in words:
        if word.parts and not word.joins and not word.is_number:
            found = any(each.start <= word.start < each.end for each in phrases)
            word.is_time = _is_time(word, words, found=found)
    for word in words:
        if _starts_repeat(word):
            _mark_repeat(word)
    for word in words:
        if word.is_number and not word.is_time:
            _mark_hours(text, word, words)


def _is_time(word: Word, words: list[Word], *, found: bool) -> bool:
    """Judge a word other than a bare number. `found` says whether it is within what `find_phrases` found."""
    before, after = word.before, word.after
    if word.means(Keyword.REPEATS) or vocabulary.POSSESSIVE_DAY.search(word.text):
        return False
    if vocabulary.A_LITTLE.fullmatch(word.text):
        return before.is_time or word.is_first or before.means(Keyword.REPEATS) or after.joins_range
    match word.parts[0]:
        case RelativeDay(offset=offset) | RelativePeriod(offset=offset) if offset < 0:
            return _beside_clock(word)
        case Weekday(which="last"):
            return _beside_clock(word)
        case Weekday() if word.weak:
            return _is_short_weekday(word, words, found=found)
        case Date(day=None) if word.weak and " " not in word.text:
            return before.means(*_BOUNDS) or before.has(Edge) or (before.text.lower() == "of" and before.before.is_time)
        case Date(day=None) if not word.text.isascii():
            return word.is_first or after.has(Edge) or after.means(Keyword.BEFORE)
        case Date(day=int(day), month=None) if word.weak and word.text[0].isdigit():
            return day <= 31 and not (after.is_noun or vocabulary.DETERMINER.fullmatch(before.text))
        case Date(day=int(), month=int()) if word.weak:  # "2.1"
            return before.means(Keyword.ON, *_BOUNDS) and not after.is_noun
        case RelativePeriod(year=int()):
            return before.is_time or word.text.lower().startswith("in ")
        case RelativePeriod(unit="month") if before.text.lower() == "of" and before.before.is_time and word.weak:
            raise AmbiguousPhraseError('Once, or every month? Say "of next month" or "of every month".')
        case RelativePeriod() | DayPart() if word.weak:
            return before.is_time and (word.has(DayPart) or before.has(Edge, Holiday))
        case RelativeDay() if word.weak:
            return False
        case Holiday():
            return _is_holiday(word, words)
        case Offset(origin="event"):
            return False
        case Offset(amount=amount):
            return min(amount.minutes, amount.days, amount.months) >= 0
        case Duration(stated=False):
            return not (after.is_noun and re.search(r"\d ?[mdw]$", word.text))  # "2m cable"
        case Zone():
            return before.has(*CLOCKS) or after.has(ClockTime, DayPart)
        case Keyword.NOW:
            return after.has(Duration) or (after.joins_range and after.after.has(*CLOCKS))
        case Keyword.SAME_TIME | Keyword.SAME_DAY:
            return before.is_day or after.is_day
    return found


def _beside_clock(word: Word) -> bool:
    return any(each.has(ClockTime) and not each.weak for each in (word.neighbour(ahead=True), word.before))


def _other_day(word: Word, words: list[Word]) -> bool:
    return any(each is not word and not each.weak and each.has(Weekday, RelativeDay, Date) for each in words)


def _is_holiday(word: Word, words: list[Word]) -> bool:
    """Judge a holiday's name, which is a day in "by easter" and not in "easter eggs"."""
    before, after = word.before, word.after
    if (before.text.lower() == "on" or before.means(*_BOUNDS) or before.is_time) and not after.is_noun:
        return True
    if after.means(Keyword.BEFORE) and not after.text.isascii():
        return True
    if _other_day(word, words):
        return False
    if _beside_clock(word) or (word.is_first and not word.text.isascii()):
        return True
    if word.is_first and any(each.has(ClockTime) and not each.weak for each in words):
        raise TimeOrTitle(word.text, (word.start, word.end), f"on {word.text},")
    return False


def _is_short_weekday(word: Word, words: list[Word], *, found: bool) -> bool:
    """Judge "sun", "sat", "mon" and "wed", which are also names and ordinary words."""
    before, after = word.before, word.after
    if any(near.joins_range and far.has(Weekday) for near, far in ((before, before.before), (after, after.after))):
        return True
    listed = after.after if after.text in (",", "/") or after.means(Keyword.AND) else after
    if (listed.has(Weekday) and not vocabulary.ORDINARY_WORD.fullmatch(word.text)) or (
        before.before.is_time and before.before.has(Weekday) and before.means(Keyword.AND)
    ):
        return True
    if (after.has(Date) and not after.weak) or (listed.has(Weekday) and word.text.lower() == "sat"):
        return True
    if _other_day(word, words) or vocabulary.DETERMINER.fullmatch(before.text):
        return False
    if after.is_noun:
        return before.is_time or (word.is_first and not vocabulary.ORDINARY_WORD.fullmatch(word.text))
    return found or not before.means(Keyword.AND, Keyword.TO)


def _starts_repeat(word: Word) -> bool:
    if vocabulary.REPEATING.fullmatch(word.text):
        return word.after.means(Keyword.REPEATS) or word.after.has(Weekday)
    if not word.means(Keyword.REPEATS):
        return False
    if vocabulary.EACH.fullmatch(word.text):
        following = word.after
        while following.is_number or vocabulary.IN_REPEAT.fullmatch(following.text):
            following = following.after
        return bool(following.parts) and not following.joins
    if word.weak:  # "weekly review" and "Publishers Weekly" are titles
        return not word.after.is_noun and not (
            word.text.istitle() and word.before.text.istitle() and not word.after.text
        )
    return not vocabulary.DETERMINER.fullmatch(word.before.text)


def _mark_repeat(word: Word) -> None:
    """Mark the words around one such as "every", among which even "sat" and "other" are about time."""
    word.is_time = True
    each = word.after
    while each.parts or vocabulary.IN_REPEAT.fullmatch(each.text):
        if each.means(Keyword.REPEATS) and not _starts_repeat(each):
            break
        if each.is_number or not each.parts:
            each.is_time = each.is_time or _counts_repeats(each)
        elif each.joins:
            each.is_time = each.before.is_day and bool(vocabulary.SERIES_START.match(each.text + each.after.text))
        elif not (each.weak and each.after.is_noun and not each.before.means(Keyword.REPEATS)):
            each.is_time = each.is_time or not vocabulary.POSSESSIVE_DAY.search(each.text)
        each = each.after
    each = word.before
    while each.parts or vocabulary.BEFORE_REPEAT.fullmatch(each.text):
        named = each.has(Weekday, Edge) or any(isinstance(part, Date) and part.day for part in each.parts)
        each.is_time = each.is_time or named or (not each.parts and each.after.is_time and each.text.isascii())
        each = each.before


def _counts_repeats(word: Word) -> bool:
    """Whether a number or a plain word within a repeat belongs to it, as in "other tuesday" and "10 times"."""
    if word.is_number:
        return bool(vocabulary.TIMES.fullmatch(word.after.text))
    if vocabulary.TIMES.fullmatch(word.text):
        return bool(word.before.text) and not word.before.joins
    if not word.text.isascii():  # the 三 and 五 of 周一三五, but not the 一 of 一起
        return word.text not in "和与共" and not word.after.means(Keyword.FROM) and word.before.end == word.start
    return bool(word.after.parts) and not word.after.joins


def _mark_hours(text: str, first: Word, words: list[Word]) -> None:
    """Mark a bare number, or a range that begins with one, if it is an hour."""
    last = first.after.after if _opens_range(first) else first
    if _is_hour(text, first, last, words):
        first.is_time = last.is_time = True


def _opens_range(word: Word) -> bool:
    listing = word.after.means(Keyword.AND) and not word.before.means(Keyword.BETWEEN)
    return word.after.joins_range and word.after.after.has(*CLOCKS) and not listing


def _is_hour(text: str, first: Word, last: Word, words: list[Word]) -> bool:
    before, after, ranged = first.before, last.after, last is not first
    if any(each.has(Ambiguity) and each.text.isdigit() for each in (first, last)):  # past 24
        return False
    counts = bool(vocabulary.COUNTED.fullmatch(after.text))
    if not last.weak or (before.before.is_time and _opens_range(before.before) and before.before.has(*CLOCKS)):
        return not (counts and last.weak)
    if vocabulary.AT.fullmatch(before.text) or (before.is_time and before.has(Date) and len(first.text) == 4):
        return True
    if vocabulary.OR.fullmatch(before.text) and before.before.is_time and before.before.has(*CLOCKS):
        return not counts
    if counts or any(each.is_time and each.has(ClockTime) for each in words):
        return False
    if before.means(*_BOUNDS):
        return not after.is_noun
    if ranged and before.means(Keyword.FROM, Keyword.BETWEEN):
        return True
    if not first.text[0].isdigit():
        return before.is_time and not after.is_noun
    if after.is_time and after.text.lower().startswith("in the"):  # "8 in the morning"
        return True
    follows_day = (before.before if before.text == "," else before).is_time
    if re.fullmatch(r"[\d:]+p", last.text) or (follows_day and (ranged or not after.is_noun)):
        return True
    if first.has(Ambiguity) or before.joins_range:
        return False
    if ranged and (first.is_first or not after.is_noun):
        return True
    beside_day = follows_day or (after.is_time and not after.has(Duration))
    if beside_day and re.fullmatch(r"\d\d?\.(?:00|15|30|45)|0\d{3}|[\d:]+a", first.text):
        return True
    may_be_hour = beside_day and re.fullmatch(r"0?[1-9]|1[0-2]|(?:1\d|2[0-3])(?:00|15|30|45)", first.text)
    if ranged or may_be_hour or (not after.text and re.fullmatch(r"(?:1?\d|2[0-3])\.(?:15|30|45)", first.text)):
        said = text[first.start : last.end]
        raise TimeOrTitle(said, (first.start, last.end), f"at {said}")
    return False
