"""The daily routines: the morning briefing and the evening wrap-up."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.routines.briefing.builder import BriefingBuilder
from reach_daemon.routines.briefing.plain_text import format_hours
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_conflict, format_sections
from reach_daemon.sources.combined import Sources

DAY = timedelta(days=1)


class ReviewRoutines:
    def __init__(
        self, sources: Sources, briefings: BriefingBuilder, gateway: Gateway, settings: Settings, clock: Clock
    ) -> None:
        self._sources = sources
        self._briefings = briefings
        self._gateway = gateway
        self._settings = settings
        self._clock = clock

    async def briefing(self, context: JobContext) -> JobReport:
        """Report the day's briefing, and propose adding it to the daily note if the settings ask for that."""
        text = (await self._briefings.brief(context.day, context.caller)).text
        if pattern := self._settings.briefing.daily_note:
            heading, _, rest = text.partition("\n")
            # A whole path, since a bare name could be taken for another note with the same words.
            path = Path(*self._sources.notes.folders[:1], context.day.strftime(pattern))
            arguments = {"path": str(path), "text": f"## {heading}\n{rest}"}
            caller = replace(context.caller, reason="The settings save each briefing to the daily note.")
            result = await self._gateway.call("append_note", arguments, caller, once=f"daily-note:{context.day}")
            text += f"\n\nIt was not saved to the daily note. {result.summary}" if not result.proposal_id else ""
        return JobReport(text, title="Your briefing")

    async def wrap_up(self, context: JobContext) -> JobReport:
        """Report unfinished todos and tomorrow's events, and propose carrying the work over to the next working day."""
        days = (context.day + ahead * DAY for ahead in range(1, 8))
        following = next(day for day in days if day.weekday() in self._settings.me.work_days)
        today, tomorrow = await self._briefings.read(context.day), await self._briefings.read(context.day + DAY)
        carried = await self._briefings.plans.carry_over(today.todos, context.day, following, context.caller)
        text = format_sections(
            {
                "Problems": [f"{problem.source}: {problem.message}" for problem in tomorrow.problems],
                "Unfinished": [f"{todo.title} ({todo.reason})" for todo in today.todos],
                "Waiting in the inbox": [f"{carried.id}  {carried.summary}"] if carried else [],
                "Tomorrow": [f"{format_hours(event, tomorrow.date):11}  {event.title}" for event in tomorrow.events],
                "Conflicts": [format_conflict(each) for each in tomorrow.conflicts],
            }
        )
        return JobReport(
            text or "Nothing is unfinished, and tomorrow is free.", quiet=not text, title="Evening wrap-up"
        )
