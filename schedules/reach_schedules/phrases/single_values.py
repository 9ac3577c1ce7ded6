"""Parses a text that holds a single value: a time of day, a weekday, a duration or a zone."""

from datetime import datetime, time, timedelta, tzinfo

from reach_schedules.phrases.errors import AmbiguousPhraseError, PhraseError
from reach_schedules.phrases.parser import Endpoint, parse_phrase
from reach_schedules.phrases.parts import Ambiguity, Keyword, Zone
from reach_schedules.phrases.time_of_day import DAY, start_time
from reach_schedules.phrases.tokenizer import tokenize


def parse_time_of_day(text: str) -> time:
    """Parse a time of day such as "at 9", "7:30pm", "8 in the evening" or "下午三点半"."""
    parsed = parse_phrase(f"at {text}")
    side = parsed.start
    if (
        not side.clock
        or side != Endpoint(clock=side.clock, part=side.part)
        or parsed.end
        or parsed.length
        or parsed.zone
    ):
        raise PhraseError(f'"{text}" is not a time of day. Say it like "9am" or "14:30".')
    return (datetime.min + start_time(side) % DAY).time()


def parse_weekday(text: str) -> int:
    """Parse a weekday such as "fri", "Mondays" or "周三" into its number, where Monday is 0."""
    parsed = parse_phrase(text.lower().replace("days", "day"))
    weekday = parsed.start.weekday
    if not weekday or parsed.start != Endpoint(weekday=weekday) or parsed.end or parsed.length:
        raise PhraseError(f'"{text}" is not a weekday.')
    return weekday.number


def parse_zone(text: str) -> tzinfo:
    """Parse a time zone such as "Asia/Tokyo", "New York", "PST", "UTC+2" or "北京时间"."""
    for phrase in (text, f"{text} time", f"{text}时间"):
        match [token.parts for token in tokenize(phrase)]:
            case [[Zone(zone)]]:
                return zone
            case [[Ambiguity(question, choices)]]:
                raise AmbiguousPhraseError(question, choices)
    raise PhraseError(f'"{text}" is not a time zone that Reach knows. Say it like "Tokyo" or "America/New_York".')


def parse_duration(text: str) -> timedelta:
    """Parse a duration such as "45 min", "for an hour and a half", "1h30" or "半小时". Raises `PhraseError`."""
    parsed = parse_phrase(text)
    if (
        not parsed.length
        or parsed.length.amount.months
        or not parsed.start.empty
        or parsed.marks - {Keyword.AT, Keyword.ON, Keyword.FILLER}
    ):
        raise PhraseError(f'"{text}" is not a length of time. Say it like "45 minutes".')
    return timedelta(parsed.length.amount.days, minutes=parsed.length.amount.minutes)
