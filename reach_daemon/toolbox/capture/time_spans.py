"""Joins a line's time words into phrases, and keeps those that say when, and not what about."""

from dataclasses import dataclass

from reach_daemon.toolbox.capture.line import Line, Span
from reach_daemon.toolbox.capture.time_words import mark_time_words
from reach_daemon.toolbox.capture.words import CLOCKS, TimeOrTitle, Word, split_words
from reach_daemon.toolbox.languages import vocabulary
from reach_schedules.phrases.parts import Date, DayPart, Duration, Edge, Keyword, Offset, RelativeDay, Weekday

LONGEST_UNSTATED = 8 * 60
"""Minutes. "2 hour workshop" gives a length, and "24 hour fitness" does not."""


@dataclass
class TimeSpan:
    """Neighbouring words of a line that are about time."""

    words: list[Word]

    def has(self, *types: type) -> bool:
        return any(word.has(*types) for word in self.words)

    def means(self, *keywords: Keyword) -> bool:
        return any(word.means(*keywords) for word in self.words)

    @property
    def lead(self) -> Word:
        return self.words[0].before

    @property
    def following(self) -> Word:
        return self.words[-1].after

    @property
    def names_day(self) -> bool:
        return any(word.is_day for word in self.words) or self.has(Offset) or self.means(Keyword.REPEATS)

    @property
    def only_length(self) -> bool:
        return all(word.joins or word.has(Duration) for word in self.words)

    @property
    def span(self) -> Span:
        """Its offsets, with the words that belong to it on either side, such as "on" and "by"."""
        first, last = self.words[0], self.words[-1]
        while vocabulary.TIME_LEAD.fullmatch(first.before.text):
            particle = vocabulary.PHRASAL.fullmatch(f"{first.before.before.text} {first.before.text}")
            if particle:
                break
            first = first.before
        while vocabulary.TIME_TRAIL.fullmatch(last.after.text) and not last.after.after.is_noun:
            last = last.after
        return first.start, last.end


def find_time_spans(line: Line) -> list[TimeSpan]:
    """Return the phrases that together give a line's time. Raises `TimeOrTitle` if one may be part of the title."""
    for pattern in vocabulary.NOT_A_TIME:
        for found in pattern.finditer(line.plain):
            line.hide(found.span(found.lastindex or 0))
    words = split_words(line.plain)
    mark_time_words(line.plain, words)
    spans = [each for each in _joined(words) if not _is_subject(each)]
    if any(each.names_day and not _may_describe(each) for each in spans):
        spans = [each for each in spans if not (each.names_day and _may_describe(each))]
    for each in spans:
        if _before_noun(each) and each.has(Weekday, Date) and not each.words[0].is_first and not _is_led(each):
            said = line.text[slice(*each.span)]
            raise TimeOrTitle(said, each.span, f"on {said}")
    return [each for each in spans if not each.only_length or _gives_length(each, spans)]


def _joined(words: list[Word]) -> list[TimeSpan]:
    spans: list[TimeSpan] = []
    between: list[Word] | None = None
    for word in words:
        if word.is_time:
            if between is None or _begins_another(spans[-1], between, word):
                spans.append(TimeSpan([word]))
            else:
                spans[-1].words += [*between, word]
            between = []
        elif between is not None and (word.joins or _within_repeat(spans[-1], word)):
            between.append(word)
        else:
            between = None
    return spans


def _within_repeat(span: TimeSpan, word: Word) -> bool:
    return span.means(Keyword.REPEATS) and (word.is_number or bool(vocabulary.IN_REPEAT.fullmatch(word.text)))


def _begins_another(span: TimeSpan, between: list[Word], word: Word) -> bool:
    """Whether a word starts a new phrase, as the second day does in "for saturday by friday"."""
    if any(vocabulary.TOPIC.fullmatch(each.text) for each in between):
        return not word.has(*CLOCKS)
    if span.means(Keyword.REPEATS) or any(each.joins_range for each in between):
        return False
    if word.has(Duration) and word.after.is_noun:
        return True
    if any(vocabulary.BY.fullmatch(each.text) for each in between):
        return word.is_day and span.names_day
    if any(each.means(Keyword.BEFORE, Keyword.AFTER, Keyword.FROM) for each in between):
        return False
    return (word.has(RelativeDay) and span.has(Weekday, Date, RelativeDay)) or (
        word.has(Weekday) and span.has(Weekday) and not any(each.joins_range for each in span.words)
    )


def _is_subject(span: TimeSpan) -> bool:
    """Whether a phrase says what the item is about, as in "ask about friday" and "notes from monday"."""
    lead, first = span.lead, span.words[0]
    if span.means(Keyword.REPEATS):
        return False
    if vocabulary.OF.fullmatch(span.following.text) and not span.only_length:
        return not (first.is_first or span.has(*CLOCKS))
    if vocabulary.TOPIC.fullmatch((lead.before if lead.text == ":" else lead).text):
        return span.names_day
    describes = vocabulary.DETERMINER.fullmatch(lead.text) or (lead.text.lower() == "for" and not first.is_first)
    if describes and span.following.is_noun and span.has(*CLOCKS):
        return True  # "prepare for the 3pm meeting"
    if lead.text.lower() == "to":
        return not first.is_first
    if span.has(*CLOCKS) or any(word.joins_range or word.means(Keyword.THROUGH) for word in span.words):
        return False
    if vocabulary.DETERMINER.fullmatch(lead.text) or vocabulary.ORIGIN.fullmatch(lead.text):
        return not span.only_length and not (lead.text.lower() == "the" and span.has(Edge))
    ordinal = len(span.words) == 1 and any(isinstance(part, Date) and not part.month for part in first.parts)
    return ordinal and span.following.is_noun and not (first.is_first and _is_led(span))


def _before_noun(span: TimeSpan) -> bool:
    return (
        span.following.is_noun and span.words[-1].is_day and not span.has(*CLOCKS) and not span.means(Keyword.REPEATS)
    )


def _is_led(span: TimeSpan) -> bool:
    return bool(vocabulary.TIME_LEAD.fullmatch(span.lead.text))


def _may_describe(span: TimeSpan) -> bool:
    """Whether a day gives way to another in the line, as in "Friday drinks on thursday" and "cake for sunday today"."""
    if span.means(Keyword.REPEATS):
        return False
    noun = _before_noun(span) or (span.words[-1].has(DayPart) and span.following.is_noun)
    return span.lead.text.lower() == "for" or (noun and not _is_led(span) and not span.has(RelativeDay))


def _gives_length(span: TimeSpan, spans: list[TimeSpan]) -> bool:
    """Whether an amount of time by itself is how long the item lasts."""
    length = next(part for word in span.words for part in word.parts if isinstance(part, Duration))
    if span.following.means(Keyword.BEFORE, Keyword.AFTER):
        return False  # "10 minutes before bed"
    if any(each.has(*CLOCKS) for each in spans):
        ranged = any(word.joins_range for each in spans for word in each.words)
        return length.stated or (not ranged and 0 < length.amount.minutes <= LONGEST_UNSTATED)
    return length.stated and any(each.names_day for each in spans)
