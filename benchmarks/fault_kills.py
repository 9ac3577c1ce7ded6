"""For the fault-injection benchmark: runs Reach in this process, or in a child that is killed during an approval."""

import asyncio
import multiprocessing
import os
import time
from contextlib import asynccontextmanager

import time_machine

from reach_daemon.app import open_app
from reach_daemon.config.loading import load_settings

PROCESSES = multiprocessing.get_context("forkserver")
"""Each process is forked with its imports done, which is most of the cost of a start."""
PRELOADED = ["benchmarks.fault_rounds", "benchmarks.fault_world", "reach_connectors.calendars.remote.caldav"]


@asynccontextmanager
async def opened(paths, moment):
    with time_machine.travel(moment):
        async with open_app(paths, load_settings(paths.settings), scheduled=False) as app:
            await app.tool_loader.refresh()
            yield app


def approve_and_kill(paths, moment, proposal, step, delay):
    """Send SIGKILL `delay` seconds after the approval has begun (step 0), or has committed that many steps."""
    PROCESSES.set_forkserver_preload(PRELOADED)
    ready = PROCESSES.Event()
    process = PROCESSES.Process(target=_approve, args=(paths, moment, proposal, step, ready))
    process.start()
    try:
        if not ready.wait(120):
            raise RuntimeError("The process to be killed did not start.")
        time.sleep(delay)
    finally:
        process.kill()
        process.join()


def _approve(paths, moment, proposal, step, ready):
    async def approve():
        async with opened(paths, moment) as app:
            checkpoint, steps = app.ledger.checkpoint, []

            async def counted(record):
                steps.append(await checkpoint(record))
                if len(steps) == step:
                    ready.set()
                return steps[-1]

            app.ledger.checkpoint = counted
            await app.sources.calendars.refresh()
            if step == 0:
                ready.set()
            await app.inbox.approve(proposal)
            ready.set()
            await asyncio.sleep(60)

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the indexer that outlives the kill complains of it
    asyncio.run(approve())
