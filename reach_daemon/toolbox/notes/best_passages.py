"""Picks the passages of a search's notes that answer a question. Of notes that disagree, the newer comes first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path
from typing import Any

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.dates import find_date
from reach_connectors.notes.note import HEADING, ParsedNote, read_note
from reach_connectors.notes.plain_text import is_markup, plain_lines
from reach_connectors.notes.search.query_parser import parse_query, split_period
from reach_connectors.notes.tokenizer import UNSPACED, find_term_spans, key_terms, part_terms
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.time_phrases import format_when
from reach_daemon.wire.days import Hit, Hits, Passage

NOT_IN_NOTES = "Your notes do not say."
NO_FOLDER = "No notes folder is set. Add one under [[notes]] in reach.toml."
NOTES_READ = 5
LINES_AROUND = 100
"""How far from its hit a long note is read."""
MOST_PASSAGES = 8
MOST_FROM_ONE_NOTE = 5
LONGEST_PASSAGE = 500
LEAST_COVERAGE = 1 / 3
CLEAR_COVERAGE = 0.5
"""A passage must hold more than this share of the question's subject to be told as an answer."""

_MARKER = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)])\s+|(?=\|))")
_PAIR = re.compile(f"[{UNSPACED}]{{2}}")


@dataclass(frozen=True)
class _Candidate:
    """A paragraph as it is written. Only the few that are chosen are turned into plain text."""

    hit: Hit
    line: int
    source: str
    verbatim: bool
    terms: set[str]
    date: date
    dated: bool
    coverage: float
    fit: float
    """How well it fits the question, among the passages of its own note."""

    def as_passage(self) -> Passage:
        return Passage(
            path=self.hit.path,
            file=self.hit.file,
            line=self.line,
            text=_clipped(self.source if self.verbatim else _readable(self.source), self.terms),
            date=self.date,
            dated=self.dated,
            coverage=self.coverage,
        )


def best_passages(question: str, hits: Sequence[Hit], now: datetime) -> list[Passage]:
    """The paragraphs and list items of the first few notes that best fit a question, the answer first. Blocks.

    Notes that hold as much of the question's subject as the best one come newest first, and the older ones are marked
    `earlier`. A note that holds a little less follows only if it is newer still, since it may reverse the answer.
    """
    period = split_period(question, now.date())
    asked = _terms(period[0] if period else question, now.date())
    subject = _terms(vocabulary.ASKING.sub(" ", period[0] if period else question), now.date()) or asked
    candidates = [each for hit in hits[:NOTES_READ] for each in _candidates(hit, subject, asked, now)]
    if period:
        candidates = [each for each in candidates if period[1] <= each.date <= period[2]] or candidates
    candidates.sort(key=lambda each: -each.coverage)
    if not candidates or candidates[0].coverage < LEAST_COVERAGE:
        return _by_meaning(hits, now)
    most = candidates[0].coverage
    level = _best_of_each_note([each for each in candidates if each.coverage == most])
    level.sort(key=lambda passage: passage.date, reverse=True)
    newest, told = level[0].date, {(passage.file, passage.date) for passage in level}
    near = [each for each in candidates if each.coverage > most / 2 and each.date > newest and each.dated]
    later = [each for each in _best_of_each_note(near) if (each.file, each.date) not in told][:2]
    passages = [passage.model_copy(update={"earlier": passage.date < newest}) for passage in level]
    distinct = {passage.text: passage for passage in reversed([*passages[: MOST_PASSAGES - len(later)], *later])}
    return [passage for passage in (*passages, *later) if distinct.get(passage.text) is passage]


def format_note_search(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `search_notes` for a person: its passages, each with its file and line."""
    found = Hits.model_validate(data)
    caveats = [problem.message for problem in found.problems[:1]]
    if not found.passages:
        return summary if summary == NO_FOLDER else " ".join([NOT_IN_NOTES, *caveats])
    first = found.passages[0]
    lines = [] if first.coverage > CLEAR_COVERAGE else ["Your notes have no clear answer. This is the closest:"]
    several_days = len({passage.date for passage in found.passages}) > 1
    for passage in found.passages:
        place = f"{passage.path}:{passage.line}"
        if several_days:
            place += f", {'' if passage.dated else 'last edited '}{format_when(passage.date)}"
        lead = "Earlier: " if passage.earlier else "Newer, and perhaps related: " if passage.date > first.date else ""
        lines.append(f'- {lead}"{passage.text}" ({place})')
    return "\n".join([*lines, *caveats])


def format_note(summary: str, data: dict[str, Any]) -> str:
    """Format the result of `read_note` for a person."""
    return f"{summary}\n{data['text']}".rstrip()


def _terms(text: str, today: date) -> set[str]:
    """The stems of the words that name something, without the search's filters. Chinese gives its characters."""
    found = set(parse_query(vocabulary.POINTING.sub(" ", text), today).terms)
    return {term for term in key_terms(text) if term in found and not _PAIR.fullmatch(term)}


def _matching_terms(wanted: set[str], text: str) -> set[str]:
    """The wanted terms that a text has, allowing for a slip of the keys or another ending."""
    held = {*key_terms(text), *part_terms(text)}
    return {
        term
        for term in wanted
        if term in held
        or (
            len(term) > 4 and term.isalpha() and get_close_matches(term, [t for t in held if t[:2] == term[:2]], 1, 0.8)
        )
    }


def _candidates(hit: Hit, subject: set[str], asked: set[str], now: datetime) -> list[_Candidate]:
    """The passages around a hit. The words of the note's title and of a passage's heading count as its own."""
    try:
        note = read_note(Path(hit.file.removesuffix(hit.path)), hit.path)
        edited = datetime.fromtimestamp(Path(hit.file).stat().st_mtime, now.tzinfo).date()
    except (ConnectorError, OSError):  # it changed a moment ago, and the index is about to follow
        return []
    in_title = _matching_terms(asked, f"{note.title} {note.name} {' '.join(note.aliases)}")
    candidates = []
    for line, source, heading, day in _paragraphs(note, hit.line):
        own, in_heading = _matching_terms(asked, source), _matching_terms(asked, heading)
        verbatim = hit.path.lower().endswith(".txt") or not note.prose[line - 1]
        coverage = round(len(subject & (own | in_heading | in_title)) / (len(subject) or 1), 3)
        beyond_title = (own | in_heading) - in_title
        fit = len(beyond_title & subject) + len(beyond_title - subject) / 2
        stated = day or note.day
        candidates.append(_Candidate(hit, line, source, verbatim, own, stated or edited, bool(stated), coverage, fit))
    return candidates


def _paragraphs(note: ParsedNote, around: int) -> Iterator[tuple[int, str, str, date | None]]:
    """Each paragraph or list item near a line: its first line, its text, its heading, and the day of its section."""
    heading, day, day_level, start, text = "", None, 0, 0, ""
    for number, line in enumerate([*note.lines[: around + LINES_AROUND], ""], 1):
        if number <= note.body:
            continue
        title = HEADING.match(line) if line and note.prose[number - 1] else None
        line = "" if is_markup(line) else line
        marker = _MARKER.match(line)
        if text and (title or marker or not _continues(text, line)):
            if start >= around - LINES_AROUND and re.search(r"\w", text):
                yield start, text, heading, day
            text = ""
        if title:
            heading = title[2]
            if (found := find_date(heading)) or len(title[1]) <= day_level:
                day, day_level = (found if len(title[1]) > 1 else None), len(title[1])
        elif text:
            text += f" {line.strip()}"
        elif not line.lstrip().startswith(("```", "~~~")):
            start, text = number, line[marker.end() if marker else 0 :].strip()


def _readable(source: str) -> str:
    """A passage without its markup. A link keeps its address, which may be the answer, and a checkbox its state."""
    return plain_lines(f"- {source}", targets="://" in source)[0].removeprefix("• ") or source


def _continues(text: str, line: str) -> bool:
    """Whether a line is the rest of a sentence that was wrapped."""
    return (
        bool(line.strip())
        and len(text) < LONGEST_PASSAGE
        and (line[0].isspace() or line[0].islower() or text[-1] in ",;:，")
    )


def _clipped(text: str, terms: set[str]) -> str:
    """A long passage from shortly before its first matching word."""
    if len(text) <= LONGEST_PASSAGE:
        return text
    first = next((start for _, start, _ in find_term_spans(text, terms)), 0)
    start = max(0, min(first - LONGEST_PASSAGE // 4, len(text) - LONGEST_PASSAGE))
    end = start + LONGEST_PASSAGE
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def _best_of_each_note(candidates: list[_Candidate]) -> list[Passage]:
    """Of each note, or of each dated section of one, the passages that fit best."""
    groups = [list(group) for _, group in groupby(candidates, lambda each: (each.hit.file, each.date))]
    best = []
    for group in groups:
        fit = max(each.fit for each in group)
        fitting = [each for each in group if each.fit == fit]
        best += fitting[: MOST_FROM_ONE_NOTE if len(groups) == 1 else 3]
    return [each.as_passage() for each in best]


def _by_meaning(hits: Sequence[Hit], now: datetime) -> list[Passage]:
    """Return the first passages of the best hit, if semantic search or a filter found it and no keyword did."""
    if not hits or hits[0].matches:
        return []
    candidates = _candidates(hits[0], set(), set(), now)
    return [each.as_passage() for each in candidates if each.line >= hits[0].line][:MOST_FROM_ONE_NOTE]
