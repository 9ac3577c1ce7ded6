"""Compares the planner with OR-Tools' CP-SAT on generated weeks, and times both on a week with 500 todos.

The score is the minutes that are planned before their deadline, each weighted by its todo's priority. With --finished,
only todos that get all their time count. Needs `pip install ortools`, which Reach itself does not use.

python -m benchmarks.planning [--weeks 200] [--seed 1000] [--seconds 0.3] [--finished]
"""

import argparse
import asyncio
import statistics
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.measures import median, ms, seconds, show
from benchmarks.planning_solver import due_in, solve, weight
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.toolbox.planning.arrangement import Request
from reach_daemon.toolbox.planning.day_planner import lay_out
from tests.support.app import furnish, ics, opened
from tests.support.home import RunningHome
from tests.support.weeks import MINUTE, MONDAY, todo_line, week


def score(load, finished):
    """Scores the blocks as the person is shown them, with none of the planner's own arithmetic."""
    due, placed = {todo.id: todo for todo in due_in(load)}, Counter()
    for block in lay_out(load, Request())[1].blocks:
        if block.todo in due and block.end.date() <= due[block.todo].due:
            placed[due[block.todo]] += (block.end - block.start) // MINUTE
    return sum(weight(todo) * minutes for todo, minutes in placed.items() if minutes == todo.minutes or not finished)


def compare(options):
    loads = [week(seed) for seed in range(options.seed, options.seed + options.weeks)]
    ours = [score(load, options.finished) for load in loads]
    solved = [solve(load, options.seconds, options.finished) for load in loads]
    shares = [mine / best.score for mine, best in zip(ours, solved, strict=True)]
    full = sum(b.bound < sum(weight(t) * t.minutes for t in due_in(w)) for w, b in zip(loads, solved, strict=True))
    print(f"{options.weeks} weeks from seed {options.seed}; in {full} of them not all that is due can fit")
    show("of the solver's best", f"{sum(ours) / sum(best.score for best in solved):.1%} in all")
    show("", f"median week {statistics.median(shares):.1%}", f"worst {min(shares):.1%}")
    show("weeks at 95% or more", str(sum(share >= 0.95 for share in shares)))
    show(
        "proved optimal", f"{sum(best.optimal for best in solved)} within {options.seconds} deterministic seconds each"
    )
    show("of the solver's upper bound", f"{sum(ours) / sum(best.bound for best in solved):.1%}")


async def _propose(folder, load):
    """Times the whole call of plan_day on files: reading, planning, the patches and storing the proposal."""
    with RunningHome(folder) as home:
        furnish(home)
        (home.folder / "work/dentist.ics").unlink()
        for each in load.span.occurrences:
            home.write(
                f"work/{each.uid}.ics", ics(each.uid, each.title, f"{each.start:%m%dT%H%M}", f"{each.end:%m%dT%H%M}")
            )
        home.write("todo.txt", "\n".join(map(todo_line, load.todos)))
        async with opened(home, MONDAY.isoformat()) as app:
            await app.sources.sync()
            loop, times = asyncio.get_running_loop(), []
            for _ in range(8):
                began = loop.time()
                result = await app.gateway.call("plan_day", {"when": "this week"}, Caller())
                times.append(loop.time() - began)
            return statistics.median(times[1:]), len(result.data["changes"])


def time_large_week(options):
    load, found = week(options.seed, todos=500), []
    print("A week with 500 open todos")
    show("planning and wording", ms(median(lambda: lay_out(replace(load), Request()), 7)))  # a copy has no caches
    with tempfile.TemporaryDirectory() as folder:
        whole, blocks = asyncio.run(_propose(Path(folder), load))
    show("the whole proposal, from files", ms(whole), f"{blocks} blocks")
    took = seconds(lambda: found.append(solve(load, 10, options.finished)))
    [best], ours = found, score(load, options.finished)
    show("the solver", ms(took), "optimal" if best.optimal else "stopped at its limit")
    show("score", f"{ours}", f"the solver's {best.score}", f"its bound {best.bound}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000, help="the first week's; those below 1000 are for tuning")
    parser.add_argument("--seconds", type=float, default=0.3, help="the solver's deterministic limit for each week")
    parser.add_argument("--finished", action="store_true")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    if options.weeks:
        compare(options)
    if not options.no_timing:
        time_large_week(options)


if __name__ == "__main__":
    main()
