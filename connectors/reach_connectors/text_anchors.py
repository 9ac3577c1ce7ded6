"""Finds a passage of lines again after the text around it has been edited."""

import hashlib
import json
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from functools import cached_property
from operator import add
from typing import NamedTuple

LINE_END = re.compile(r"(\r\n|\n|\r)")  # str.splitlines would also split at form feeds and U+2028
START, END = "start", "end"


@dataclass(frozen=True)
class TextLines:
    """A text split into lines, with the line end of each. Only the last line can have none."""

    lines: list[str]
    ends: list[str]

    @classmethod
    def parse(cls, text: str) -> "TextLines":
        parts = LINE_END.split(text)
        lines, ends = parts[::2], parts[1::2]
        return cls(lines, [*ends, ""]) if lines[-1] else cls(lines[:-1], ends)

    def __str__(self) -> str:
        return "".join(map(add, self.lines, self.ends))

    @cached_property
    def digest(self) -> str:
        return _digest(self.lines)

    def find(self, passage: list[str]) -> list[int]:
        """Return every line index at which a passage starts. An empty one is found at the end, where new lines go."""
        if not passage:
            return [len(self.lines)]
        starts = (at for at, line in enumerate(self.lines) if line == passage[0])
        return [at for at in starts if self.lines[at : at + len(passage)] == passage]

    @cached_property
    def landmarks(self) -> dict[str, int]:
        """The index of each line that occurs only once, by its digest. The text's start and end are included."""
        counts = Counter(self.lines)
        unique = {_digest([line]): at for at, line in enumerate(self.lines) if counts[line] == 1 and line.strip()}
        return {START: -1, **unique, END: len(self.lines)}

    def splice(self, at: int, length: int, passage: list[str]) -> "TextLines":
        """Return the text with `length` lines from `at` replaced by a passage, using its neighbours' line ends.

        A text that ends without a line break still does, so splicing the old lines back restores every byte.
        """
        newline = next((end for end in (*reversed(self.ends[: at + length]), *self.ends[at:][:1]) if end), "\n")
        lines = [*self.lines[:at], *passage, *self.lines[at + length :]]
        own, new_ends = self.ends[at : at + length], [newline] * len(passage)
        if len(set(own) - {""}) > 1:  # mixed line ends: a line that stays or is edited keeps its own
            for _, a, a_end, b, b_end in SequenceMatcher(None, self.lines[at : at + length], passage).get_opcodes():
                count = min(a_end - a, b_end - b)
                new_ends[b : b + count] = own[a : a + count]
        ends = [end or newline for end in (*self.ends[:at], *new_ends, *self.ends[at + length :])]
        if lines and lines[-1] and self.ends and not self.ends[-1]:
            ends[-1] = ""
        return TextLines(lines, ends)


class PassageContext(NamedTuple):
    """The surroundings of a passage, which tell it apart from its twins: other places with the same lines.

    A landmark is a line that occurs only once in the text.
    """

    text: str
    """The digest of the whole text."""
    rank: int
    places: int
    above: str
    """The nearest landmark above, which is often a heading."""
    below: str
    lead: str
    """The digest of the lines between the landmark above and the passage."""
    trail: str
    lead_length: int
    trail_length: int
    near_rank: int
    """Among the twins between the two landmarks."""
    near_places: int

    @classmethod
    def of(cls, text: TextLines, at: int, passage: list[str], changing: list[str]) -> "PassageContext":
        """Record the surroundings of the passage at line `at`.

        A line equal to one of the `changing` lines may be a twin in its other state, so it is not used as a landmark.
        """
        end, places, lines, counts = at + len(passage), text.find(passage), text.lines, Counter(text.lines)

        def nearest(indexes: range, edge: tuple[int, str]) -> tuple[int, str]:
            marks = (n for n in indexes if counts[lines[n]] == 1 and lines[n].strip() and lines[n] not in changing)
            return next(((n, _digest([lines[n]])) for n in marks), edge)

        top, above = nearest(range(at - 1, -1, -1), (-1, START))
        bottom, below = nearest(range(end, len(lines)), (len(lines), END))
        lead, trail = text.lines[top + 1 : at], text.lines[end:bottom]
        near = [place for place in places if top < place < bottom]
        gaps = _digest(lead), _digest(trail), len(lead), len(trail)
        return cls(
            text.digest, bisect_left(places, at), len(places), above, below, *gaps, bisect_left(near, at), len(near)
        )

    def find_by_offset(self, text: TextLines, passage: list[str]) -> int | None:
        """Return the passage's index if it is still as far below its landmark, in unchanged surroundings."""
        top, bottom = text.landmarks.get(self.above), text.landmarks.get(self.below)
        if top is None:
            return None
        at = top + 1 + self.lead_length
        same = _digest(text.lines[top + 1 : at]) == self.lead or bottom == at + len(passage) + self.trail_length
        return at if same and text.lines[at : at + len(passage)] == passage else None

    def insertion_point(self, text: TextLines) -> int:
        """Return the index at which removed lines go back: beside a landmark that they were near, or at the end."""
        top, bottom = text.landmarks.get(self.above), text.landmarks.get(self.below)
        if (at := self.find_by_offset(text, [])) is not None:
            return at
        if bottom is not None:
            return max(bottom - self.trail_length, 0 if top is None or top >= bottom else top + 1)
        return len(text.lines) if top is None else min(top + 1 + self.lead_length, len(text.lines))

    def find_by_rank(self, text: TextLines, passage: list[str]) -> int | None:
        """Return the passage's index by its rank among its twins, or else by the lines below it, or None."""
        top, bottom, places = text.landmarks.get(self.above), text.landmarks.get(self.below), text.find(passage)
        if bottom is None:
            return places[self.rank] if len(places) == self.places and (top is None or self.above == START) else None
        near = [place for place in places if top is not None and top < place < bottom]
        if len(near) == self.near_places:
            return near[self.near_rank]
        at = bottom - self.trail_length - len(passage)
        same = _digest(text.lines[at + len(passage) : bottom]) == self.trail
        return at if same and at in places and (top is None or top < at) else None


class TextExtent(NamedTuple):
    """The size and last line of a text, recorded so that a half-finished save can be detected later."""

    characters: int
    ending: str
    """The digest of the last line that is not blank."""
    endings: int
    """How many lines read like that one."""

    @classmethod
    def of(cls, text: TextLines) -> "TextExtent":
        last = next((line for line in reversed(text.lines) if line.strip()), "")
        return cls(_characters(text), _digest([last]), text.lines.count(last))

    def is_cut_short(self, text: TextLines) -> bool:
        """Whether a later version is shorter, and has lost either its ending or most of its text."""
        characters = _characters(text)
        if characters >= self.characters:
            return False
        endings = sum(_digest([line]) == self.ending for line in text.lines)
        return endings < self.endings or characters * 2 < self.characters


@dataclass(frozen=True)
class PatchAnchor:
    """The position of a change in a text. It records the passage before and after, so it also serves for an undo."""

    previous: str
    """The digest of the line just above."""
    sightings: dict[str, PassageContext]
    planned: TextExtent | None = None
    """In a plan: the text that the person's preview was made from."""
    written: TextExtent | None = None
    """In a rebased patch: the text as the write leaves it."""

    @classmethod
    def of(cls, text: TextLines, at: int, before: list[str], after: list[str]) -> "PatchAnchor":
        states = ((text.splice(at, len(before), after), after), (text, before))
        sightings = {
            _digest(passage): PassageContext.of(state, at, passage, before + after) for state, passage in states
        }
        return cls(_digest(text.lines[:at][-1:]), sightings)

    @classmethod
    def load(cls, stored: str) -> "PatchAnchor":
        fields = json.loads(stored)
        extents = {name: TextExtent(*fields[name]) for name in ("planned", "written") if fields.get(name)}
        sightings = {name: PassageContext(*seen) for name, seen in fields["sightings"].items()}
        return cls(fields["previous"], sightings, **extents)

    def dump(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    def seen(self, passage: list[str]) -> PassageContext:
        """Return the recorded surroundings of the passage in its old or its new state."""
        return self.sightings[_digest(passage)]

    def locate(self, text: TextLines, passage: list[str], becomes: list[str]) -> int | None:
        """Return the passage's current line index, or None if it has changed or cannot be told from an equal one."""
        places, seen = text.find(passage), self.seen(passage)
        if not passage and (seen.below != END or seen.trail_length):
            return seen.insertion_point(text)
        if text.digest == seen.text or len(places) == seen.places == 1:
            return places[seen.rank]
        if (at := seen.find_by_offset(text, passage)) is not None:
            return at
        already_changed = len(text.find(becomes)) >= self.seen(becomes).places and becomes not in ([], passage)
        return None if already_changed else seen.find_by_rank(text, passage)

    def is_at_end(self, text: TextLines) -> bool:
        """Whether the text ends with the line that was just above the passage."""
        return _digest(text.lines[-1:]) == self.previous


def _characters(text: TextLines) -> int:
    return sum(map(len, map(str.strip, text.lines)))


def _digest(lines: list[str]) -> str:
    return hashlib.blake2s("\n".join([*lines, ""]).encode(errors="replace"), digest_size=8).hexdigest()
