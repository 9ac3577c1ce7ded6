"""Assembles the background services: the job scheduler, reminders and the notification outbox."""

from datetime import timedelta

from reach_daemon.agent.chat import Chat
from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.proposals.redaction import with_readers
from reach_daemon.routines.briefing.builder import BriefingBuilder
from reach_daemon.routines.briefing.proposed_fixes import BRIEFING, CONFLICT_WATCH
from reach_daemon.routines.builtin.agent_jobs import AgentJobs
from reach_daemon.routines.builtin.calendar_watches import ConflictWatch
from reach_daemon.routines.builtin.meeting_preparation import MEETINGS, MeetingPreparation
from reach_daemon.routines.builtin.reviews import ReviewRoutines
from reach_daemon.routines.builtin.weekly_review import WeeklyReview
from reach_daemon.routines.jobs.definition import Routine, Watch, same_day, within_days
from reach_daemon.routines.jobs.scheduler import JobScheduler
from reach_daemon.routines.jobs.webhooks import Webhooks
from reach_daemon.routines.notifications.outbox import Outbox
from reach_daemon.routines.reminders.service import ReminderService
from reach_daemon.routines.reminders.tools import reminder_tools
from reach_daemon.sources.combined import Sources
from reach_daemon.store.audit import AuditLog
from reach_daemon.store.database import Database
from reach_daemon.store.jobs import JobStore
from reach_daemon.store.outbox import OutboxStore
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.store.reminders import ReminderStore
from reach_daemon.store.runs import RunStore
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.store.webhooks import WebhookStore
from reach_daemon.wire.calls import OPEN
from reach_daemon.wire.chat import Answer
from reach_daemon.wire.runs import Run

KEPT_FOR = timedelta(days=90)
RUNS_KEPT = 500
"""For each job."""


class RoutineService:
    def __init__(
        self,
        settings: Settings,
        records: Database,
        feed: UpdateFeed,
        runs: RunStore,
        gateway: Gateway,
        chat: Chat,
        audit: AuditLog,
        secrets: Secrets,
        clock: Clock,
    ) -> None:
        self._settings = settings
        self._gateway = gateway
        self._clock = clock
        self._proposals = ProposalStore(records)
        self._job_store = JobStore(records)
        self._outbox_store = OutboxStore(records, clock)
        self._reminder_store = ReminderStore(records, clock)
        self.outbox = Outbox(settings.notifications, self._outbox_store, secrets, clock, settings.web.public_url)
        self.reminders = ReminderService(self._reminder_store, self.outbox, feed, settings.me, clock)
        self.jobs = JobScheduler(self._job_store, runs, self._report, clock)
        self._webhook_store = WebhookStore(records)
        self.webhooks = Webhooks(settings.jobs, self._webhook_store, audit, secrets, clock, self.jobs.wake)
        self.agent_jobs = AgentJobs(self.jobs, self._job_store, self._webhook_store, gateway, chat, clock)
        chat.on_resumed = self._report_resumed

    async def open(self, sources: Sources, briefings: BriefingBuilder) -> None:
        """Register the tools for reminders and jobs, and load the built-in and agent jobs into the scheduler."""
        reminding = reminder_tools(self.reminders, sources.calendars, self._clock)
        self._gateway.register(*with_readers(("list_reminders",), reminding), self.agent_jobs.tool())
        agents = await self.agent_jobs.routines(self._settings.jobs)
        await self.jobs.load([*self._built_in(sources, briefings), *agents])
        sources.calendars.listen(self._calendars_changed)

    async def prune(self) -> None:
        """Delete old runs, notifications and reminders."""
        before = self._clock.confirmed() - KEPT_FOR
        await self._job_store.prune(before, RUNS_KEPT)
        await self._outbox_store.prune(before)
        await self._reminder_store.prune(before)
        await self._webhook_store.prune(before.timestamp())

    async def _report(self, title: str, body: str, run: str) -> None:
        """Queue a job's report, with the open proposals that its run made or that it names."""
        made = await self._proposals.of_run(run)
        earlier = [each for by in (BRIEFING, CONFLICT_WATCH) for each in await self._proposals.open_by(by)]
        told = [*made, *(each for each in earlier if each.id in body)]
        await self.outbox.post(title, body, [each.id for each in told if each.status in OPEN])

    async def _report_resumed(self, run: Run, answer: Answer) -> None:
        """Queue what a job says after it has waited for a slow read or for the person."""
        if run.job and not await self.agent_jobs.only_waits_for_reads(answer):
            await self._report(run.job, answer.answer, run.id)

    async def _calendars_changed(self) -> None:
        self.jobs.wake()

    def _built_in(self, sources: Sources, briefings: BriefingBuilder) -> list[Routine]:
        settings, store, clock = self._settings, self._job_store, self._clock
        morning, evening, week = settings.briefing, settings.wrap_up, settings.weekly_review
        watch, prep = settings.conflict_watch, settings.meeting_prep
        reviews = ReviewRoutines(sources, briefings, self._gateway, settings, clock)
        clashes = ConflictWatch(sources, briefings, store, self._proposals, settings, clock)
        meetings = MeetingPreparation(sources, store, prep.minutes, clock)
        before = f"{prep.minutes} minutes before each event"
        return [
            Routine("briefing", morning.when, reviews.briefing, morning.enabled, of_use=same_day),
            Routine(CONFLICT_WATCH, Watch("on each new clash", clashes.ready), clashes.work, watch.enabled),
            Routine(MEETINGS, Watch(before, meetings.ready), meetings.work, prep.enabled),
            Routine("wrap-up", evening.when, reviews.wrap_up, evening.enabled, of_use=same_day),
            Routine(
                "weekly-review",
                week.when,
                WeeklyReview(sources, self._proposals, clock).work,
                week.enabled,
                of_use=within_days,
            ),
        ]
