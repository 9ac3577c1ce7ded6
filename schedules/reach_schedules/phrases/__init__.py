"""Resolves English and Chinese time phrases into dates and times. Each `now` argument is in the person's zone."""

from reach_schedules.phrases.date_ranges import DateRange, resolve_date_range
from reach_schedules.phrases.errors import AmbiguousPhraseError, PhraseError
from reach_schedules.phrases.extraction import PhraseMatch, find_phrases
from reach_schedules.phrases.formatting import format_date_range, format_duration, format_when
from reach_schedules.phrases.resolver import EventTime, resolve_due, resolve_event_time
from reach_schedules.phrases.single_values import parse_duration, parse_time_of_day, parse_weekday, parse_zone

__all__ = [
    "AmbiguousPhraseError",
    "DateRange",
    "EventTime",
    "PhraseError",
    "PhraseMatch",
    "find_phrases",
    "format_date_range",
    "format_duration",
    "format_when",
    "parse_duration",
    "parse_time_of_day",
    "parse_weekday",
    "parse_zone",
    "resolve_date_range",
    "resolve_due",
    "resolve_event_time",
]
