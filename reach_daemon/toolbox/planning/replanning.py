"""Planning around the blocks that exist, so that as few of them move as can be. These are pure functions too."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from reach_daemon.toolbox.planning.free_time import FreeTime
from reach_daemon.toolbox.planning.scheduler import Sitting, Work, is_due, minutes_by_work, schedule

WORTH_MOVING = 1.05
"""Sound blocks give way if that meets more deadlines, or gets this many times as much done on time."""

Score = tuple[int, int]
"""Weighted minutes in time: those of work that is finished or is worth doing late, and then those of all work."""


def replan(work: Sequence[Work], free: FreeTime, sound: Sequence[Sitting], hit: Sequence[Sitting]) -> list[Sitting]:
    """Plan all the work. `sound` sittings stay if they can, and those that are `hit` move as little as they can."""
    by_id = {each.id: each for each in work}
    kept, resized = _trim(by_id, free, sound)
    kept = _shift(by_id, free, kept, [*resized, *hit])
    planned = schedule(work, free, kept)
    if not kept:
        return planned
    (done, met), (best, could_meet) = (on_time(work, free, each) for each in (planned, schedule(work, free)))
    slight = all(could <= does * WORTH_MOVING for could, does in zip(best, done, strict=True))
    if best <= done or (could_meet <= met and slight):
        return planned
    return schedule(work, free, _make_way(by_id, free, kept, best))


def repair(work: Sequence[Work], free: FreeTime, sound: Sequence[Sitting], hit: Sequence[Sitting]) -> list[Sitting]:
    """Find new time for the sittings that are `hit`, and change nothing else."""
    held = minutes_by_work([*sound, *hit])
    work = [replace(each, minutes=held[each.id]) for each in work if held[each.id]]
    return schedule(work, free, _shift({each.id: each for each in work}, free, [*sound], hit))


def on_time(work: Sequence[Work], free: FreeTime, sittings: Sequence[Sitting]) -> tuple[Score, int]:
    """Score the work that is due within the planned days, and add up the weight of what is finished in time."""
    due = {each.id: each for each in work if is_due(each, free)}
    done = minutes_by_work(each for each in sittings if each.work in due and each.end <= due[each.work].due)
    worth = {id: due[id].weight * minutes for id, minutes in done.items()}
    finished = {id for id, minutes in done.items() if minutes >= due[id].minutes}
    useful = sum(worth[id] for id in done if id in finished or not due[id].firm)
    return (useful, sum(worth.values())), sum(due[id].weight for id in finished)


def _trim(work: dict[str, Work], free: FreeTime, sound: Sequence[Sitting]) -> tuple[list[Sitting], list[Sitting]]:
    """Fit sittings to the estimates and the cap. Return those that stay, and those that need a new place or length."""
    left, least = free.copy(), free.limits.least
    needed = {id: each.minutes for id, each in work.items()}
    kept, loose = [], []
    for sitting in sorted(sound):
        minutes = min(sitting.minutes, needed[sitting.work])
        if minutes < min(least, sitting.minutes, work[sitting.work].minutes) or not minutes:
            continue
        needed[sitting.work] -= minutes
        sitting = sitting._replace(end=sitting.start + minutes)
        day = left.day_of(sitting.start, sitting.end)
        if day is None or left.allowance[day] < minutes:
            loose.append(sitting)
        else:
            left.take(sitting.start, sitting.end)
            kept.append(sitting)
    for last in {each.work: each for each in kept}.values():
        if 0 < needed[last.work] < least:  # too little for a sitting of its own
            kept.remove(last)
            loose.append(last._replace(end=last.end + needed[last.work]))
    return kept, loose


def _shift(work: dict[str, Work], free: FreeTime, kept: list[Sitting], loose: Sequence[Sitting]) -> list[Sitting]:
    """Add each loose sitting to `kept`, whole and at the nearest time. One that has no such place is left out."""
    left, kept = free.copy(), [*kept]
    for sitting in kept:
        left.take(sitting.start, sitting.end)
    for sitting in sorted(loose, key=lambda each: (-work[each.work].weight, work[each.work].due, each.start)):
        owner, minutes = work[sitting.work], sitting.minutes
        rest = owner.minutes - minutes_by_work(kept)[owner.id] - minutes
        starts = [
            min(max(sitting.start, opens), closes - minutes)
            for opens, closes, longest in left.openings(owner.release, owner.latest)
            if longest >= minutes
        ]
        if starts and (rest == 0 or rest >= free.limits.least):
            start = min(starts, key=lambda start: (abs(start - sitting.start), start < sitting.start))
            left.take(start, start + minutes)
            kept.append(Sitting(start, start + minutes, owner.id))
    return kept


def _make_way(work: dict[str, Work], free: FreeTime, kept: list[Sitting], goal: Score) -> list[Sitting]:
    """Return the sittings that can stay while the on-time work reaches `goal`. The least pressing give way first."""
    todo = list(work.values())

    def reaches(staying: list[Sitting]) -> bool:
        return on_time(todo, free, schedule(todo, free, staying))[0] >= goal

    def pressure(sitting: Sitting) -> tuple[bool, int, int, int]:
        owner = work[sitting.work]
        return is_due(owner, free), owner.weight, -owner.due, -sitting.start

    ranked = sorted(kept, key=pressure)
    count = bisect_left(range(len(ranked)), True, key=lambda count: reaches(ranked[count:]))
    staying = ranked[count:]
    for sitting in reversed(ranked[:count]):
        if reaches([*staying, sitting]):
            staying.append(sitting)
    return staying
