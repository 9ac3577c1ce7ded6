"""Approves and undoes changes under faults that are drawn from a seed, and checks what the sources then hold.

python -m benchmarks.faults [--approvals 2000] [--kills 200] [--seed 1] [--jobs 4] [--only TOOL]
"""

import argparse
import asyncio
import logging
import multiprocessing
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import fault_kinds
from benchmarks.fault_rounds import Batch, Wrong
from benchmarks.fault_world import SERIES, World, changes

BATCH = 50
"""Approvals in one home. The servers of every second home add properties to what they store."""


async def _play(world, choices, rounds, seed, killed, tally):
    """Takes rounds off the front of the list. Stops at one that goes wrong, and returns a line about it."""
    batch = Batch(world, random.Random(), tally)
    await batch.start()
    try:
        while rounds:
            number = rounds.pop(0)
            batch.chance.seed(f"{seed} {number}")
            change = batch.chance.choice(choices)
            tally["approvals"] += 1
            tally["plans of 12 blocks"] += change.tool == "plan_day"
            if any(proxy.added for place, proxy in world.proxies.items() if place in change.effects):
                tally["rewriting server"] += 1
            try:
                if not await batch.round(change, number in killed):
                    break
            except (Wrong, AssertionError) as error:
                return [f"round {number}: {change.tool} {change.arguments} under {batch.drawn}: {error}"]
        return [] if (await batch.app.audit.verify()).intact else ["the audit is not intact"]
    finally:
        await batch.stop()


def _run_rounds(folder, rounds, seed, killed, only):
    """In one home, and in a fresh one after a round that leaves the sources changed."""
    logging.disable(logging.WARNING)
    tally, wrong = Counter(), []
    planned_in = list(SERIES)[(seed + rounds[0] // BATCH + rounds[0] // (BATCH * len(SERIES))) % len(SERIES)]
    choices = [change for change in changes(planned_in) if only in (None, change.tool)]
    while rounds:
        with tempfile.TemporaryDirectory(dir=folder) as place, ExitStack() as stack:
            world = World(Path(place), stack, planned_in)
            if rounds[0] // BATCH % 2 == 0:
                fault_kinds.rewriting_servers(world)
            wrong += asyncio.run(_play(world, choices, rounds, seed, killed, tally))
    return tally, wrong


def run(folder, kills, seed, approvals=0, jobs=1, only=None):
    """A tally of the faults, and a line for each round that went wrong. `kills` of the approvals are killed."""
    rounds = list(range(max(approvals, kills)))
    work = partial(_run_rounds, folder, seed=seed, killed=set(random.Random(seed).sample(rounds, kills)), only=only)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        results = list(pool.map(work, (rounds[at : at + BATCH] for at in range(0, len(rounds), BATCH))))
    return sum((tally for tally, _ in results), Counter()), [line for _, wrong in results for line in wrong]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--approvals", type=int, default=2000)
    parser.add_argument("--kills", type=int, help="how many of the approvals are killed (default: a tenth)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=4, help="batches at a time, since most of a round is waiting")
    tools = sorted({change.tool for change in changes("vdir")})
    parser.add_argument("--only", choices=tools, help="make only this tool's changes")
    options = parser.parse_args()
    kills = options.approvals // 10 if options.kills is None else options.kills
    with tempfile.TemporaryDirectory() as folder:
        tally, wrong = run(Path(folder), kills, options.seed, options.approvals, options.jobs, options.only)
    for what, count in sorted(tally.items()):
        print(f"{count:5}  {what}")
    print(*wrong, f"{len(wrong):5}  lost, doubled, half made or in a false status", sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
