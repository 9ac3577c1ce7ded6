"""The scheduler: a pure function from work and free time to sittings.

1. Take the work that is due within the planned days, by priority and then longest first, if it can be finished without
   making work that was taken before it late. If it cannot, it goes behind the work of the next lower priority, and
   there gets as much time as it can have. Work that is worth doing late only goes behind its equals.
2. Lay that out by deadline. Each goes whole into the first stretch that holds it, or else is split over the longest.
3. Fill what is left with the other work, by deadline and then by priority.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reach_daemon.toolbox.planning.free_time import STEP, FreeTime

NEVER = 2**40
ONE_PRIORITY = 4
"""The difference in weight between two priority letters."""


@dataclass(frozen=True)
class Work:
    """What a todo still needs. Times and lengths are in minutes, and multiples of `STEP`."""

    id: str
    minutes: int
    weight: int
    """Higher for a higher priority."""
    release: int = 0
    """It cannot be begun before this."""
    due: int = NEVER
    firm: bool = True
    """False if it is worth doing after `due` too, as work is that is overdue already."""

    @property
    def latest(self) -> int:
        return self.due if self.firm else NEVER


class Sitting(NamedTuple):
    start: int
    end: int
    work: str

    @property
    def minutes(self) -> int:
        return self.end - self.start


def schedule(work: Sequence[Work], free: FreeTime, kept: Sequence[Sitting] = ()) -> list[Sitting]:
    """Return the `kept` sittings with new ones around them, until nothing more fits. Ties go to the earlier work."""
    free, sittings, new = free.copy(), [], [*kept]
    while True:
        for sitting in new:
            free.take(sitting.start, sitting.end)
        sittings += new
        placed = minutes_by_work(sittings)
        wanted = [(each, each.minutes - placed[each.id]) for each in work if each.minutes > placed[each.id]]
        new = _admit([share for share in wanted if is_due(share[0], free)], free) or _fill(wanted, free)
        if not new:
            return sorted(sittings)


def is_due(work: Work, free: FreeTime) -> bool:
    """Whether work is due within the planned days."""
    return bool(free.days) and work.due <= free.days[-1][1]


def minutes_by_work(sittings: Iterable[Sitting]) -> Counter[str]:
    total: Counter[str] = Counter()
    for sitting in sittings:
        total[sitting.work] += sitting.minutes
    return total


Share = tuple[Work, int]
"""Some work, and a number of its minutes."""


def _admit(wanted: list[Share], free: FreeTime) -> list[Sitting]:
    """Steps 1 and 2."""
    admitted: list[Share] = []
    refused: list[Share] = []
    turns = [(work, minutes, in_part) for work, minutes in wanted for in_part in (False, True)]
    turns.sort(key=lambda turn: _rank(*turn))
    for work, minutes, in_part in turns:
        if in_part and (work, minutes) in admitted:
            continue
        amounts = _amounts(minutes, free.limits.least) if in_part else [minutes]
        smallest = amounts[0]
        if any(other.release <= work.release and work.due <= other.due and size <= smallest for other, size in refused):
            continue  # less work with more room did not fit
        if not _lay_out([*admitted, (work, smallest)], free):
            refused.append((work, smallest))
        else:
            too_much = bisect_left(amounts, True, 1, key=lambda size: not _lay_out([*admitted, (work, size)], free))
            admitted.append((work, amounts[too_much - 1]))
    return _lay_out(admitted, free)


def _rank(work: Work, minutes: int, in_part: bool) -> tuple[int, bool, bool, int, int]:
    """Short work goes after its longer equals because it fits into the gaps that they leave."""
    weight = work.weight - ONE_PRIORITY if in_part and work.firm else work.weight
    return -weight, in_part, not work.firm, -minutes * work.firm, work.due


def _amounts(minutes: int, least: int) -> list[int]:
    """The amounts of some work that may be planned, in rising order: all of it, or a part that leaves a sitting."""
    return [*range(least, minutes - least + 1, STEP), minutes]


def _lay_out(shares: list[Share], free: FreeTime) -> list[Sitting]:
    """Place all the shares by deadline, or return [] if they do not fit.

    Among those with one deadline the highest priority goes first. If that fails, the longest does.
    """
    by_priority = sorted(shares, key=lambda share: (share[0].due, -share[0].weight))
    by_length = sorted(shares, key=lambda share: (share[0].due, -share[1]))
    for order in (by_priority, by_length) if by_priority != by_length else (by_priority,):
        left, sittings = free.copy(), []
        for work, minutes in order:
            placed = _place(work, minutes, work.due, left)
            if sum(each.minutes for each in placed) < minutes:
                break
            sittings += placed
        else:
            return sittings
    return []


def _fill(wanted: list[Share], free: FreeTime) -> list[Sitting]:
    """Step 3."""
    left = free.copy()
    in_order = sorted(wanted, key=lambda share: (share[0].due, -share[0].weight))
    return [sitting for work, minutes in in_order for sitting in _place(work, minutes, work.latest, left)]


def _place(work: Work, minutes: int, latest: int, free: FreeTime) -> list[Sitting]:
    """Take as many of the minutes as fit from the free time, in as few sittings as possible."""
    least, sittings = free.limits.least, []
    while minutes:
        start = length = 0
        for opens, _, longest in free.openings(work.release, latest):
            if longest >= minutes:
                start, length = opens, minutes
                break
            if (part := min(longest, minutes - least)) >= least and part > length:
                start, length = opens, part
        if not length:
            break
        free.take(start, start + length)
        sittings.append(Sitting(start, start + length, work.id))
        minutes -= length
    return sittings
