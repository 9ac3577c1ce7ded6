"""Cuts a note into the passages that are indexed, and a passage down to the snippet that is shown."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from reach_connectors.notes.note import HEADING, ParsedNote
from reach_connectors.notes.plain_text import plain_lines
from reach_connectors.notes.tokenizer import find_term_spans

ENDS_AT_HEADING = 600
ENDS_AT_BLANK_LINE = 1200
LONGEST_PASSAGE = 4000
LONGEST_SNIPPET = 500


@dataclass(frozen=True)
class NotePassage:
    """A section of a note that is indexed as one unit, and the number of its first line."""

    line: int
    text: str


@dataclass(frozen=True)
class Snippet:
    """The part of a passage that is shown as a search result, with the offsets of the matching words."""

    line: int
    """The line that matches best."""
    text: str
    matches: list[tuple[int, int]]


def split_passages(note: ParsedNote) -> list[NotePassage]:
    """Split a note into passages for indexing. There is always one, so that an empty note is found by its name."""
    passages: list[NotePassage] = []
    first, text = 1, ""
    for number, piece, heading in _pieces(note):
        enough = ENDS_AT_HEADING if heading else LONGEST_PASSAGE - len(piece) if piece.strip() else ENDS_AT_BLANK_LINE
        if text and len(text) > enough:
            passages.append(NotePassage(first, text.rstrip()))
            text = ""
        if text:
            text += piece
        elif piece.strip():
            first, text = number, piece
    return [*passages, NotePassage(first, text.rstrip())] if text or not passages else passages


def _pieces(note: ParsedNote) -> Iterator[tuple[int, str, bool]]:
    """Each line with its number and whether it is a heading. A very long line comes in pieces."""
    for index in range(note.body, len(note.lines)):
        line, start = note.lines[index] + "\n", 0
        while len(line) - start > LONGEST_PASSAGE:
            end = start + LONGEST_PASSAGE
            end = line.rfind(" ", end - 100, end) + 1 or end
            yield index + 1, line[start:end], False
            start = end
        yield index + 1, line[start:], bool(HEADING.match(note.prose[index]))


def cut_snippet(passage: NotePassage, wanted: Collection[str], *, markdown: bool = True) -> Snippet:
    """Return the part of a passage around the line that holds the most of the wanted terms, without its markup."""
    for lines in _readings(passage.text, markdown):
        text = "\n".join(filter(None, lines))
        if found := find_term_spans(text, wanted):
            break
    else:
        lines = next(_readings(passage.text, markdown))
        text = "\n".join(filter(None, lines))
    numbers = [number for number, line in enumerate(lines, passage.line) if line] or [passage.line]
    best = _best_match(text, found)
    start = 0
    if len(text) > LONGEST_SNIPPET:
        earliest = min(max(best - LONGEST_SNIPPET // 4, 0), len(text) - LONGEST_SNIPPET)
        breaks = (text.find(mark, earliest, best) + 1 for mark in "\n。 ")
        start = earliest and next(filter(None, breaks), earliest)
        start = len(text) - len(text[start:].lstrip())
    end = start + LONGEST_SNIPPET
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), text.rfind("\n", end - 30, end), end - 30)
    matches: list[tuple[int, int]] = []
    for _, left, right in found:
        if start <= left and right <= end:
            joined = matches.pop()[0] if matches and left - start <= matches[-1][1] else left - start
            matches.append((joined, right - start))
    ellipsis = "…" if end < len(text) else ""
    return Snippet(numbers[text.count("\n", 0, best)], text[start:end] + ellipsis, matches)


def _readings(text: str, markdown: bool) -> Iterator[list[str]]:
    """A passage's lines as they are read, and then with more of their source, for a match that only that has."""
    if markdown:
        yield plain_lines(text)
        yield plain_lines(text, targets=True)
    yield [line.strip() for line in text.split("\n")]


def _best_match(text: str, found: list[tuple[str, int, int]]) -> int:
    """Return the offset of the run of matches, within one line, that has the most distinct terms."""
    best, most, previous = 0, 0, -LONGEST_SNIPPET
    for index, (_, start, _) in enumerate(found):
        if start - previous < 40 and "\n" not in text[previous:start]:
            continue
        previous = start
        end = start + len(text[start : start + LONGEST_SNIPPET // 2].partition("\n")[0])
        count = len({term for term, left, _ in found[index : index + 40] if left < end})
        if count > most:
            best, most = start, count
    return best
