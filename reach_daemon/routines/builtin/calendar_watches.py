"""The conflict watch, and the window of upcoming events that routines follow."""

from datetime import datetime, timedelta
from itertools import permutations

from reach_connectors.calendars.model import Occurrence
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.routines.briefing.builder import BriefingBuilder
from reach_daemon.routines.briefing.proposed_fixes import CONFLICT_WATCH
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_conflict, format_sections
from reach_daemon.sources.availability import conflicts, instant
from reach_daemon.sources.combined import Sources
from reach_daemon.store.jobs import JobStore
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.wire.days import Conflict

LOOK_AGAIN = timedelta(hours=1)
RECENT_PROPOSALS = 200

AcceptedClash = tuple[str, object]
"""An event's title, with the id of the one that it may clash with, or with the start that it went back to."""


class UpcomingEvents:
    """The events to come, read again when a sync changes something and as time moves the window on."""

    def __init__(self, sources: Sources, length: timedelta, clock: Clock) -> None:
        self._calendars = sources.calendars
        self._length = length
        self._clock = clock
        self._read: datetime | None = None
        self._calendars.listen(self._changed)

    @property
    def outdated(self) -> bool:
        return self._read is None or abs(self._clock.now() - self._read) > LOOK_AGAIN

    async def read(self) -> tuple[list[Occurrence], bool]:
        """The events, and whether every calendar could be read."""
        now = self._read = instant(self._clock.now(), self._clock.zone)
        span = await self._calendars.between(now, now + self._length)
        return list(span.occurrences), span.complete

    async def _changed(self) -> None:
        self._read = None


class ConflictWatch:
    """Reports each new conflict once and proposes a fix. Those that exist when it first runs are left to briefings."""

    def __init__(
        self,
        sources: Sources,
        briefings: BriefingBuilder,
        store: JobStore,
        proposals: ProposalStore,
        settings: Settings,
        clock: Clock,
    ) -> None:
        self._briefings = briefings
        self._store = store
        self._proposals = proposals
        self._clock = clock
        self._ahead = UpcomingEvents(sources, timedelta(days=settings.conflict_watch.days), clock)
        self._begun = f"begun with {sorted(calendar.name for calendar in settings.calendars)}"

    async def ready(self) -> bool:
        """Whether there is a new conflict to report."""
        return self._ahead.outdated and bool(await self._new_conflicts())

    async def work(self, context: JobContext) -> JobReport:
        clashes = await self._new_conflicts()
        if not clashes:
            return JobReport("There is no new clash.", quiet=True)
        made = await self._briefings.propose_fixes(list(clashes.values()), context.caller)
        await self._store.mark_seen(CONFLICT_WATCH, clashes, self._clock.now())
        text = format_sections(
            {
                "Conflicts": [format_conflict(each) for each in clashes.values()],
                "Waiting in the inbox": [f"{proposal.id}  {proposal.summary}" for proposal in made],
            }
        )
        return JobReport(text, title="A new clash" if len(clashes) == 1 else f"{len(clashes)} new clashes")

    async def _new_conflicts(self) -> dict[str, Conflict]:
        occurrences, complete = await self._ahead.read()
        by_id = {each.id: each for each in occurrences}
        found = {
            " ".join(sorted(_clash_key(by_id[event.id]) for event in each.events)): each
            for each in reversed(conflicts(occurrences))  # of two series, their first clash is kept
        }
        seen = await self._store.seen(CONFLICT_WATCH)
        if self._begun not in seen and not complete:
            return {}
        accepted = await self._accepted() if found.keys() - seen else set()
        new = {
            key: each
            for key, each in reversed(found.items())
            if self._begun in seen and key not in seen and not _among(each, accepted)
        }
        await self._store.keep_seen(
            CONFLICT_WATCH, [self._begun, *found.keys() - new.keys()], self._clock.now(), only=complete
        )
        return new

    async def _accepted(self) -> set[AcceptedClash]:
        """The clashes that the person chose: with a warning on the screen, or by an undo that brought them back."""
        chosen: set[AcceptedClash] = set()
        for record in await self._proposals.listed(everything=True, limit=RECENT_PROPOSALS):
            for change in record.plan.changes:
                before, after = change.event_before, change.event_after
                if before and (record.journal.goal if record.journal else record.status) == "undone":
                    chosen.add((before.title, before.start))
                elif after and record.status in ("approved", "applied"):
                    chosen |= {(after.title, other) for other in record.plan.clashes}
        return chosen


def _clash_key(occurrence: Occurrence) -> str:
    """Identify an event within a conflict, so that two series that overlap every week count as one conflict."""
    start = occurrence.start
    return f"{occurrence.uid}@{start:%H:%M}" if occurrence.recurring else f"{occurrence.uid}@{start.isoformat()}"


def _among(conflict: Conflict, chosen: set[AcceptedClash]) -> bool:
    return any({(one.title, one.start), (one.title, other.id)} & chosen for one, other in permutations(conflict.events))
