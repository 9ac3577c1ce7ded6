"""Finding the same lines again in a text that has changed around them."""

import hashlib
import json
import re
import zlib
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

CONTEXT = 6
"""Lines on each side that tell identical passages apart."""
LINE_END = re.compile(r"(\r\n|\n|\r)")  # str.splitlines would also split at form feeds and U+2028
EDGE = -1


@dataclass(frozen=True)
class Text:
    """Lines, and the line end of each. Only the last can have none."""

    lines: list[str]
    ends: list[str]

    @classmethod
    def parse(cls, text: str) -> "Text":
        parts = LINE_END.split(text)
        lines, ends = parts[::2], parts[1::2]
        return cls(lines, [*ends, ""]) if lines[-1] else cls(lines[:-1], ends)

    def __str__(self) -> str:
        return "".join(line + end for line, end in zip(self.lines, self.ends, strict=True))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256("\n".join(self.lines).encode(errors="replace")).hexdigest()[:24]

    def find(self, passage: list[str]) -> list[int]:
        """Where a passage starts. An empty one is found at the end, which is where new lines go."""
        if not passage:
            return [len(self.lines)]
        starts = (at for at, line in enumerate(self.lines) if line == passage[0])
        return [at for at in starts if self.lines[at : at + len(passage)] == passage]

    def around(self, at: int, length: int) -> list[int | None]:
        """Checksums of the lines above and below a passage."""
        return [self._mark(n) for n in (*range(at - CONTEXT, at), *range(at + length, at + length + CONTEXT))]

    def _mark(self, number: int) -> int | None:
        if 0 <= number < len(self.lines):
            return zlib.crc32(self.lines[number].encode(errors="replace"))
        return EDGE if number in (-1, len(self.lines)) else None

    def splice(self, at: int, length: int, passage: list[str]) -> "Text":
        """Put a passage in place of some lines. It takes the line ends of its neighbours.

        A text that ends without a line break still does, so splicing the old lines back restores every byte.
        """
        newline = next((end for end in reversed(self.ends[: at + length]) if end), "\n")
        lines = [*self.lines[:at], *passage, *self.lines[at + length :]]
        ends = [end or newline for end in (*self.ends[:at], *[newline] * len(passage), *self.ends[at + length :])]
        if lines and lines[-1] and self.ends and not self.ends[-1]:
            ends[-1] = ""
        return Text(lines, ends)


class Sighting(NamedTuple):
    """A passage among its twins, the other places with the same lines."""

    digest: str
    """Of the whole text."""
    rank: int
    places: int
    rival: int
    """How well the likeliest twin's surroundings match the passage's own; -1 with no twin."""


@dataclass(frozen=True)
class Anchor:
    """Where a change goes. It knows the passage both before and after, so it serves the inverse change too."""

    context: list[int | None]
    sightings: dict[str, Sighting]

    @classmethod
    def of(cls, text: Text, at: int, before: list[str], after: list[str]) -> "Anchor":
        anchor = cls(text.around(at, len(before)), {})
        for state, passage in ((text.splice(at, len(before), after), after), (text, before)):
            places = state.find(passage)
            rival = max((anchor._likeness(state, twin, passage) for twin in places if twin != at), default=-1)
            rank = places.index(at) if at in places else 0
            anchor.sightings[_name(passage)] = Sighting(state.digest, rank, len(places), rival)
        return anchor

    @classmethod
    def load(cls, stored: str) -> "Anchor":
        fields = json.loads(stored)
        return cls(fields["context"], {name: Sighting(*seen) for name, seen in fields["sightings"].items()})

    def dump(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    def seen(self, passage: list[str]) -> Sighting:
        return self.sightings[_name(passage)]

    def locate(self, text: Text, passage: list[str]) -> int | None:
        """Where the passage is now. None if it has changed, or can no longer be told from a twin."""
        places, seen = text.find(passage), self.seen(passage)
        scores = [self._likeness(text, at, passage) for at in places]
        best = max(scores, default=-1)
        if best > seen.rival and scores.count(best) == 1:
            return places[scores.index(best)]
        return places[seen.rank] if len(places) == seen.places else None

    def is_at_end(self, text: Text) -> bool:
        """Whether the text ends with the line that was above the passage."""
        return text.around(len(text.lines), 0)[CONTEXT - 1] == self.context[CONTEXT - 1]

    def _likeness(self, text: Text, at: int, passage: list[str]) -> int:
        pairs = zip(self.context, text.around(at, len(passage)), strict=True)
        return sum(was is not None and was == now for was, now in pairs)


def _name(passage: list[str]) -> str:
    return hashlib.sha256(json.dumps(passage).encode()).hexdigest()[:12]
