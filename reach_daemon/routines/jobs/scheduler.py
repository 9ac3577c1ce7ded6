"""Runs each job once for each time that is due, and never twice at once."""

import asyncio
import difflib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from datetime import UTC, datetime
from typing import Any

from reach_daemon.clock import Clock
from reach_daemon.errors import NotFound
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.routines.jobs.definition import JobContext, JobReport, Routine, Watch
from reach_daemon.routines.jobs.due_times import ScheduledJob, served_until
from reach_daemon.store.jobs import JobState, JobStore
from reach_daemon.store.runs import RunStore
from reach_daemon.wire.runs import Job, Run
from reach_schedules.formatting import format_day
from reach_schedules.timer import WallClockTimer

log = logging.getLogger(__name__)

CUT_OFF = "Reach stopped before this run had ended."

Notify = Callable[[str, str, str], Awaitable[None]]
"""Takes a title, a body and the id of the run that they report."""
"""Stores a title and a body for sending, within the caller's transaction."""


class JobScheduler:
    def __init__(self, store: JobStore, runs: RunStore, notify: Notify, clock: Clock) -> None:
        self._store = store
        self._runs = runs
        self._notify = notify
        self._clock = clock
        self._entries: dict[str, ScheduledJob] = {}
        self._working: dict[str, asyncio.Task[Run]] = {}
        self._looking: dict[str, asyncio.Task[None]] = {}
        self._held = False
        self._driver = WallClockTimer(self.check)
        self.wake = self._driver.wake

    async def load(self, routines: list[Routine]) -> None:
        """Schedule these jobs from their stored state, forget all others, and fail the runs that a stop cut off."""
        stored = await self._store.states()
        async with self._store.transaction():
            for routine in routines:
                await self.add(routine, stored.pop(routine.name, None))
            for name in stored:
                await self._store.forget(name)
            for run in await self._runs.with_status("running"):
                if run.job:
                    await self._runs.set_status(run.id, "failed", CUT_OFF)

    async def run(self) -> None:
        try:
            await self._driver.run()
        finally:
            for task in self._tasks():
                task.cancel()
            await self.idle()

    async def check(self) -> datetime | None:
        """Start what is due now. Returns the next time that something will be."""
        for entry in list(self._entries.values()):
            if entry.correct_for_clock(self._now()):
                await self._save(entry, entry.state)
        upcoming = []
        for name, entry in self._entries.items():
            now, when = self._now(), entry.routine.when
            if name in self._working or self._held:
                continue
            if isinstance(when, Watch):
                if name not in self._looking and not entry.is_suspended(now):
                    self._looking[name] = asyncio.create_task(self._poll_watch(entry, when))
            elif due := entry.due(now):
                self._begin(name, self._start_run(entry, due))
            elif (time := entry.next()) and time > now:
                upcoming.append(time)
        return min(upcoming, default=None)

    def hold(self, held: bool) -> None:
        """Suspend or resume the automatic starting of jobs. What falls due meanwhile stays due."""
        self._held = held
        self.wake()

    async def idle(self) -> None:
        """Wait until no job is running."""
        while tasks := [task for task in self._tasks() if not task.done()]:
            await asyncio.wait(tasks)

    def names(self) -> list[str]:
        return list(self._entries)

    async def listed(self) -> list[Job]:
        return [await self._describe(entry) for entry in list(self._entries.values())]

    async def get(self, name: str) -> Job:
        return await self._describe(self._entry(name))

    async def add(self, routine: Routine, stored: JobState | None = None) -> None:
        entry = ScheduledJob.restore(routine, stored, self._now(), self._clock.zone)
        await self._store.save(entry.state)
        self._entries[routine.name] = entry
        self.wake()

    async def remove(self, name: str) -> None:
        """Unschedule a job. A run that is under way goes on to its end."""
        self._entries.pop(name, None)
        await self._store.forget(name)

    async def set_paused(self, name: str, paused: bool) -> Job:
        """Pause or resume a job. The runs that fall within a pause are not made up."""
        entry = self._entry(name)
        if entry.state.paused and not paused:
            entry.state = served_until(entry.state, self._now())
        state = entry.state
        if not paused:
            state.failures, state.held_until = 0, None
        state.paused = paused
        await self._store.save(state)
        self.wake()
        return await self._describe(entry)

    async def run_now(self, name: str) -> Run:
        """Run a job at once, even if it is paused, and return the run. If it is running already, wait for that run."""
        entry = self._entry(name)
        return await asyncio.shield(self._working.get(name) or self._begin(name, self._start_run(entry, None)))

    def _begin(self, name: str, work: Coroutine[Any, Any, Run]) -> asyncio.Task[Run]:
        def ended(task: asyncio.Task[Run]) -> None:
            del self._working[name]
            if not task.cancelled() and task.exception():
                log.error("The run of %r could not be recorded", name, exc_info=task.exception())
            else:
                self.wake()

        task = self._working[name] = asyncio.create_task(work)
        task.add_done_callback(ended)
        return task

    async def _poll_watch(self, entry: ScheduledJob, watch: Watch) -> None:
        name = entry.routine.name
        try:
            if await watch.ready() and name not in self._working:
                self._begin(name, self._start_run(entry, None))
        except Exception:
            log.exception("%r could not look for work", name)
        finally:
            del self._looking[name]

    async def _start_run(self, entry: ScheduledJob, due: datetime | None) -> Run:
        """Run a job once. The due time is marked in the commit that starts the run, so no crash doubles or loses it."""
        now, zone = self._now(), self._clock.zone
        async with self._store.transaction():
            await self._save(entry, served_until(entry.state, now) if due else entry.state)
            run = await self._runs.start(job=entry.routine.name)
            if due and not entry.routine.of_use(missed := due.astimezone(zone), now.astimezone(zone)):
                why = f"Skipped: it was due on {format_day(missed)} at {missed:%H:%M}, and is of no use now."
                run = await self._runs.set_status(run.id, "cancelled", why)
        if due:
            entry.state = served_until(entry.state, now)
        return await self._work(entry, run) if run.status == "running" else run

    async def _work(self, entry: ScheduledJob, run: Run) -> Run:
        name = entry.routine.name
        caller = Caller(name, run.request_id, run.id)
        try:
            context = JobContext(caller, run.id, run.started.date(), await self._store.last_result(name))
            report = await entry.routine.work(context)
        except Exception as error:
            why = str(as_reach_error(error))
            report = JobReport(why, quiet=entry.state.failures > 0, title=f"{name} failed", status="failed")
        entry.record_outcome(self._now(), failed=report.status == "failed")
        async with self._store.transaction():
            await self._save(entry, entry.state)
            if not report.quiet:
                await self._notify(report.title or name, report.text, run.id)
            return await self._runs.set_status(run.id, report.status, report.text)

    async def _save(self, entry: ScheduledJob, state: JobState) -> None:
        if self._entries.get(state.name) is entry:  # not removed meanwhile
            await self._store.save(state)

    async def _describe(self, entry: ScheduledJob) -> Job:
        routine, state, upcoming = entry.routine, entry.state, entry.next()
        when = routine.when if isinstance(routine.when, str) else routine.when.words
        return Job(
            name=routine.name,
            when=when,
            words=entry.schedule.words if entry.schedule else when,
            next=upcoming and self._clock.at(upcoming.timestamp()),
            paused=state.paused,
            last=next(iter(await self._runs.recent(routine.name, 1)), None),
            kind=routine.kind,
            prompt=routine.prompt,
            failures=state.failures,
        )

    def _entry(self, name: str) -> ScheduledJob:
        if name not in self._entries:
            near = difflib.get_close_matches(name, self._entries, n=1)
            advice = f'Did you mean "{near[0]}"?' if near else "`reach jobs` lists them."
            raise NotFound(f'There is no job called "{name}". {advice}')
        return self._entries[name]

    def _tasks(self) -> list[asyncio.Task[Any]]:
        return [*self._working.values(), *self._looking.values()]

    def _now(self) -> datetime:
        return self._clock.now().astimezone(UTC)
