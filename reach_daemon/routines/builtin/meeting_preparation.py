"""The routine that prepares the person for a meeting shortly before it begins."""

from datetime import datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_daemon.clock import Clock
from reach_daemon.routines.builtin.calendar_watches import LOOK_AGAIN, UpcomingEvents
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_sections
from reach_daemon.sources.availability import instant
from reach_daemon.sources.combined import Sources
from reach_daemon.store.jobs import JobStore
from reach_daemon.toolbox.meetings.preparation import MeetingPreparer

MEETINGS = "meeting-prep"


class MeetingPreparation:
    """Shortly before an event, gathers the notes and the open actions that go with it."""

    def __init__(self, sources: Sources, store: JobStore, minutes: int, clock: Clock) -> None:
        self._preparer = MeetingPreparer(sources.calendars, sources.notes, sources.todos, sources.minutes, clock)
        self._store = store
        self._lead = timedelta(minutes=minutes)
        self._clock = clock
        self._ahead = UpcomingEvents(sources, self._lead + 2 * LOOK_AGAIN, clock)
        self._events: list[Occurrence] = []

    async def ready(self) -> bool:
        """Whether an event starts soon that has not been prepared."""
        return bool(await self._starting_soon())

    async def work(self, context: JobContext) -> JobReport:
        near = await self._starting_soon()
        await self._store.mark_seen(MEETINGS, near, self._clock.now())
        texts = {each.title: text for each in near.values() if (text := await self._prepare(each))}
        if not texts:
            return JobReport("No event is near that has notes or open actions.", quiet=True)
        return JobReport("\n\n".join(texts.values()), title=f"Soon: {', '.join(texts)}")

    async def _starting_soon(self) -> dict[str, Occurrence]:
        """Return the unprepared events that begin within the lead time. Once one has begun, it is too late."""
        if self._ahead.outdated:
            self._events, _ = await self._ahead.read()
        now = instant(self._clock.now(), self._clock.zone)
        near = {
            f"{each.id}@{each.start.timestamp():.0f}": each
            for each in self._events
            if each.busy
            and not each.block
            and isinstance(each.start, datetime)
            and now < each.start <= now + self._lead
        }
        seen = await self._store.seen(MEETINGS) if near else set()
        return {key: each for key, each in near.items() if key not in seen}

    async def _prepare(self, event: Occurrence) -> str:
        found = await self._preparer.prepare(event)
        problems = [f"{problem.source}: {problem.message}" for problem in found.problems]
        return "" if found.empty else f"{found.text}\n\n{format_sections({'Problems': problems})}".rstrip()
