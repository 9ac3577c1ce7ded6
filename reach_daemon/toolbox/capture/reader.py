"""Reads one line as an event, a todo or a reminder: its kind, title, time, repeat, place and marks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from reach_daemon.errors import Ambiguous, InvalidArguments, ReachError
from reach_daemon.toolbox.capture.line import Line, Span
from reach_daemon.toolbox.capture.marks import Marks, take_marks
from reach_daemon.toolbox.capture.time_spans import TimeSpan, find_time_spans
from reach_daemon.toolbox.capture.words import CLOCKS, TimeOrTitle
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.wire.base import Error
from reach_daemon.wire.capture import Kind, Reading, Rewording
from reach_schedules.parser import parse_datetime
from reach_schedules.phrases import (
    AmbiguousPhraseError,
    PhraseError,
    find_phrases,
    format_duration,
    format_when,
    parse_duration,
    resolve_due,
    resolve_event_time,
)
from reach_schedules.phrases.parser import parse_phrase
from reach_schedules.phrases.parts import Date, DayPart, Duration, Keyword, Weekday
from reach_schedules.phrases.time_of_day import USUAL_TIMES, to_fixed_offset
from reach_schedules.repeats.resolver import resolve_repeat

KINDS: tuple[Kind, ...] = ("reminder", "event", "todo")
LONGEST_LINE = 1000
MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class LineReader:
    """Reads lines as at one moment. It does no I/O."""

    now: datetime
    morning: time
    """When a reminder rings on a day with no time."""
    kinds: tuple[Kind, ...] = KINDS
    """What a line may become."""

    def read(self, text: str) -> Reading:
        """Return how a line is read. A question or a fault is in the reading, and is not raised."""
        if len(text) > LONGEST_LINE:
            return unreadable(InvalidArguments(f"A line can be at most {LONGEST_LINE:,} characters long."))
        draft = _Draft(self, Line(text))
        try:
            return draft.reading()
        except AmbiguousPhraseError as question:
            answers = {each.label: each for each in self._answers(draft, question)}
            return unreadable(Ambiguous(str(question)), list(answers.values()))
        except PhraseError as error:
            return unreadable(InvalidArguments(str(error)))

    def _answers(self, draft: "_Draft", error: PhraseError) -> Iterator[Rewording]:
        """Yield the wordings of a line that settle its question, each labelled with how it is read."""
        for text in draft.rewordings(error):
            with suppress(PhraseError):
                yield Rewording(label=_Draft(self, Line(text)).reading().sentence, text=text)


def unreadable(error: ReachError, candidates: list[Rewording] | None = None) -> Reading:
    return Reading(sentence=str(error), error=Error(code=error.code, message=str(error)), candidates=candidates or [])


class _Draft:
    """One line while it is being read."""

    def __init__(self, reader: LineReader, line: Line) -> None:
        self._line, self._now, self._morning, self._kinds = line, reader.now, reader.morning, reader.kinds
        self._spans: list[TimeSpan] = []

    def reading(self) -> Reading:
        """Raises `PhraseError` if the line cannot be read."""
        line = self._line
        listed = self._take(vocabulary.TODO_PREFIX)
        marks = take_marks(line)
        reminding = self._take(vocabulary.REMIND_ME)
        self._spans = find_time_spans(line)
        said = [line.plain[slice(*each.span)] for each in self._spans]
        when = " ".join(vocabulary.TIME_NOISE.sub(" ", " ".join(said)).split())
        for each in self._spans:
            line.take(each.span)
            for word in each.words:
                if vocabulary.VERB_IN_LENGTH.match(word.text):
                    line.put_back((word.start, word.start + 1))
        todo = listed or bool(marks.spans or marks.estimate) or any(map(vocabulary.DEADLINE_WORD.search, said))
        kind = self._kind(when, reminding=reminding, todo=todo)
        if kind != "todo":
            for span in [*marks.spans, *([marks.estimate] if marks.estimate and kind == "reminder" else [])]:
                line.put_back(span)
        for span in line.quoted:
            if self._needs_quotes(span):
                line.unquote(span)
        location = self._take_place() if kind == "event" else ""
        title = vocabulary.REMIND_OF.sub("", line.left()) if reminding else line.left()
        if not any(character.isalnum() or ord(character) > 0x2600 for character in title):
            raise AmbiguousPhraseError(f'What is the {kind}? Give it a title, like "call Ana tomorrow".')
        if reminding and vocabulary.COUNTS_FROM.match(title):
            raise AmbiguousPhraseError('When should it ring? Give the time itself, like "at 4" or "in 5 minutes".')
        if not when and kind != "todo":
            raise AmbiguousPhraseError(f'When is "{title}"?')
        timing = {"event": self._event, "todo": self._todo, "reminder": self._reminder}[kind](when, title, marks)
        timing.setdefault("when", when)
        reading = Reading(sentence="", kind=kind, title=title, location=location, **timing)
        return reading.model_copy(update={"sentence": _sentence(reading)})

    def rewordings(self, error: PhraseError) -> Iterator[str]:
        """Yield lines that may settle what `reading` raised: with a choice put in, or a time put in quotes."""
        line, spans = self._line, self._spans

        def quoted(span: Span) -> str:
            return line.reworded(span, f'"{line.text[slice(*span)]}"')

        if isinstance(error, TimeOrTitle):
            yield from (line.reworded(error.span, error.as_time), quoted(error.span))
        elif isinstance(error, AmbiguousPhraseError) and error.choices:
            doubtful = [word for each in spans for word in each.words if word.has(*CLOCKS, Date)][:4]
            for choice in error.choices:
                whole = re.search(r"\dT\d", choice)
                places = [each.span for each in spans[:1]] if whole else [(word.start, word.end) for word in doubtful]
                yield from (line.reworded(place, choice) for place in places)
        else:
            if sum(word.has(Weekday) for each in spans for word in each.words) > 1:
                yield line.reworded((spans[0].words[0].start,) * 2, "every ")
            if len(spans) > 1:
                yield from (quoted(each.span) for each in spans[:4])

    def _take(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.search(self._line.plain):
            self._line.take(found.span())
        return bool(found)

    def _kind(self, when: str, *, reminding: bool, todo: bool) -> Kind:
        if len(self._kinds) == 1:
            return self._kinds[0]
        if reminding and when and "reminder" in self._kinds:
            return "reminder"
        return "event" if when and not todo and self._takes_time(when) else "todo"

    def _takes_time(self, when: str) -> bool:
        """Whether a phrase has a time of day or a span."""
        if any(each.has(*CLOCKS) or each.means(Keyword.ALL_DAY, Keyword.NOW) for each in self._spans):
            return True
        if any(each.means(Keyword.REPEATS) for each in self._spans):
            return False
        if any(each.lead.means(Keyword.UNTIL) for each in self._spans):
            return True
        parsed = parse_phrase(when, self._now, about_days=True)
        side, days = parsed.start, parsed.length and not parsed.length.amount.minutes
        return bool(parsed.end or days or side.part in USUAL_TIMES or (side.offset and side.offset.amount.minutes))

    def _needs_quotes(self, span: Span) -> bool:
        """Whether quotation marks only keep words from being read, and so are no part of the title."""
        inner = self._line.text[span[0] + 1 : span[1] - 1]
        whole = self._line.left() == self._line.left(span)
        return whole or bool(re.search(r"[\d#@+~]|\bat\b", inner) or find_phrases(f"on {inner}"))

    def _take_place(self) -> str:
        line = self._line
        for pattern in vocabulary.LOCATION:
            for found in pattern.finditer(line.with_gaps()):
                before = (line.plain[: found.start()].split() or [""])[-1]
                if not vocabulary.PHRASAL.fullmatch(f"{before} at") and line.left(found.span()) != line.left():
                    place = line.left(found.span("place"))
                    line.take(found.span())
                    return place
        return ""

    def _event(self, when: str, title: str, marks: Marks) -> dict[str, Any]:
        repeat = resolve_repeat(when, self._now, about=title)
        first = repeat.first if repeat else resolve_event_time(when, self._now, about=title)
        end = first.end
        if marks.minutes:
            if not isinstance(first.start, datetime):
                raise AmbiguousPhraseError(f"What time on {format_when(first.start)}?")
            end = to_fixed_offset(first.start + marks.minutes * MINUTE, self._now.tzinfo)
            if first.end not in (None, end):
                raise AmbiguousPhraseError("The end and the length differ. Which do you mean?")
        return {"start": first.start, "end": end} | ({"rule": repeat.rule, "repeats": repeat.words} if repeat else {})

    def _todo(self, when: str, _: str, marks: Marks) -> dict[str, Any]:
        fields = {name: getattr(marks, name) for name in ("priority", "project", "tags", "minutes")}
        if marks.not_before:
            fields["not_before"] = resolve_due(marks.not_before, self._now)
        for word in (word for each in self._spans for word in each.words):
            length = any(isinstance(part, Duration) and part.amount.minutes for part in word.parts)
            step = vocabulary.EACH.fullmatch(word.before.text) or vocabulary.IN_REPEAT.fullmatch(word.before.text)
            if length and not (step or marks.minutes):
                fields["minutes"] = parse_duration(word.text) // MINUTE
                when = fields["when"] = when.replace(word.text, "").strip()
        if any(each.means(Keyword.REPEATS) for each in self._spans) and not any(
            each.has(*CLOCKS) for each in self._spans
        ):
            when = fields["when"] = self._without_day_part(when)
        if not when:
            return fields
        if repeat := resolve_repeat(when, self._now):
            return fields | {"start": repeat.first.start, "rule": repeat.rule, "repeats": repeat.words}
        if not parse_phrase(when, self._now, about_days=True).end:
            return fields | {"start": resolve_due(when, self._now)}
        span = resolve_event_time(when, self._now)
        assert span.end
        if isinstance(span.start, datetime):
            return fields | {"start": span.start, "minutes": marks.minutes or (span.end - span.start) // MINUTE}
        return fields | {"not_before": span.start, "start": span.end - timedelta(days=1)}

    def _without_day_part(self, when: str) -> str:
        """A todo for "every morning" is due every day, as one for "tomorrow morning" is due tomorrow."""
        for word in (word for each in self._spans for word in each.words if word.has(DayPart)):
            when = when.replace(word.text, "").strip()
        return "every day" if not when or vocabulary.EACH.fullmatch(when) else when

    def _reminder(self, when: str, title: str, _: Marks) -> dict[str, Any]:
        repeat = resolve_repeat(when, self._now, about=title, morning=self._morning)
        if not repeat:
            return {"start": parse_datetime(when, self._now, self._morning)}
        start = repeat.first.start
        if not isinstance(start, datetime):  # its hour decides whether today's has passed
            repeat = resolve_repeat(f"{when} at {self._morning:%H:%M:%S}", self._now) or repeat
        return {"start": repeat.first.start, "rule": repeat.rule, "repeats": repeat.words}


def _sentence(reading: Reading) -> str:
    """Say what was understood, such as 'Todo "call Ana", due Friday 12 March 2027, priority A'."""
    start: date | None = reading.start
    when = format_when(start, reading.end) if start else "with no date"
    if reading.repeats:
        when = f"{reading.repeats}, first on {when}"
    elif start and reading.kind == "todo":
        when = f"due {when}"
    elif reading.kind == "event" and not reading.end and not isinstance(start, datetime):
        when += ", all day"
    details = (
        when,
        reading.not_before and f"not before {format_when(reading.not_before)}",
        reading.location and f"at {reading.location}",
        reading.priority and f"priority {reading.priority}",
        reading.project and f"project {reading.project}",
        reading.tags and f"tagged {' and '.join(reading.tags)}",
        reading.minutes and f"about {format_duration(reading.minutes * MINUTE)}",
    )
    return ", ".join([f'{str(reading.kind).capitalize()} "{reading.title}"', *(str(each) for each in details if each)])
