"""The time that is left for blocks. All times are whole minutes since the epoch, so a change of clocks is no case."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

STEP = 5
"""Blocks start and end on multiples of this many minutes."""

Span = tuple[int, int]


@dataclass(frozen=True)
class Limits:
    least: int
    """The shortest sitting into which work is split."""
    buffer: int
    daily: int
    blocks: int
    """The most blocks in one plan."""


@dataclass
class FreeTime:
    """The free stretches of some working days, with what each day's cap still allows."""

    limits: Limits
    days: Sequence[Span]
    """The working hours of each day."""
    stretches: list[tuple[int, int, int]]
    """In order, each with the index of its day."""
    allowance: list[int]
    blocks_left: int

    @classmethod
    def of(cls, days: Sequence[Span], busy: Iterable[Span], earliest: int, limits: Limits) -> "FreeTime":
        """Return the working hours from `earliest` on that are a buffer away from everything that is `busy`."""
        hours = [(round_up(max(opens, earliest)), round_down(closes), day) for day, (opens, closes) in enumerate(days)]
        stretches = [each for each in hours if each[0] < each[1]]
        free = cls(limits, days, stretches, [limits.daily] * len(days), limits.blocks)
        for start, end in busy:
            free._cut(start, end)
        return free

    def copy(self) -> "FreeTime":
        return replace(self, allowance=[*self.allowance])

    def narrow(self, earliest: int, latest: int) -> None:
        """Keep only the time between two moments."""
        parts = (
            (max(start, round_up(earliest)), min(end, round_down(latest)), day) for start, end, day in self.stretches
        )
        self.stretches = [part for part in parts if part[0] < part[1]]

    def take(self, start: int, end: int) -> None:
        """Give a span to a block, which counts towards its day's cap."""
        self._cut(start, end)
        self.blocks_left -= 1
        if (day := self.day_of(start, end)) is not None:
            self.allowance[day] -= end - start

    def day_of(self, start: int, end: int) -> int | None:
        """Return the index of the day whose working hours a span overlaps, if any."""
        for day, (opens, closes) in enumerate(self.days):
            if start < closes and end > opens:
                return day
        return None

    def openings(self, earliest: int, latest: int) -> Iterator[tuple[int, int, int]]:
        """Yield the start and end of each stretch between two times, and the longest block that it can take."""
        for start, end, day in self.stretches if self.blocks_left > 0 else ():
            if start >= latest:
                break
            start, end = max(start, earliest), min(end, latest)
            if (longest := min(end - start, self.allowance[day])) >= STEP:
                yield start, end, round_down(longest)

    def minutes_until(self, latest: int) -> int:
        """Return how much work could be done before a time, within each day's cap."""
        free = [0] * len(self.days)
        for start, end, day in self.stretches:
            free[day] += max(min(end, latest) - start, 0)
        return sum(max(min(pair), 0) for pair in zip(free, self.allowance, strict=True))

    def _cut(self, start: int, end: int) -> None:
        start, end = round_down(start - self.limits.buffer), round_up(end + self.limits.buffer)
        left = []
        for stretch in self.stretches:
            opens, closes, day = stretch
            if closes <= start or opens >= end:
                left.append(stretch)
                continue
            if opens < start:
                left.append((opens, start, day))
            if end < closes:
                left.append((end, closes, day))
        self.stretches = left


def round_up(minutes: int) -> int:
    return minutes + -minutes % STEP


def round_down(minutes: int) -> int:
    return minutes - minutes % STEP
