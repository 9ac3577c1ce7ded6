"""The daily routines: the morning briefing and the evening wrap-up."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from reach_daemon.clock import Clock
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.routines.briefing.builder import BriefingBuilder
from reach_daemon.routines.briefing.plain_text import format_hours
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_conflict, format_sections
from reach_daemon.sources.combined import Sources
from reach_daemon.wire.days import RankedTodo

DAY = timedelta(days=1)
MOST_ROLLED_OVER = 10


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
        """Report unfinished todos and tomorrow's events, and propose moving the todos to the next working day."""
        days = (context.day + ahead * DAY for ahead in range(1, 8))
        following = next(day for day in days if day.weekday() in self._settings.me.work_days)
        today, tomorrow = await self._briefings.read(context.day), await self._briefings.read(context.day + DAY)
        movable = [todo for todo in today.todos if not todo.recurring][:MOST_ROLLED_OVER]
        text = format_sections(
            {
                "Problems": [f"{problem.source}: {problem.message}" for problem in tomorrow.problems],
                "Unfinished": [f"{todo.title} ({todo.reason})" for todo in today.todos],
                "Waiting in the inbox": [
                    line for t in movable if (line := await self._roll_over(t, following, context))
                ],
                "Tomorrow": [f"{format_hours(event, tomorrow.date):11}  {event.title}" for event in tomorrow.events],
                "Conflicts": [format_conflict(each) for each in tomorrow.conflicts],
            }
        )
        return JobReport(
            text or "Nothing is unfinished, and tomorrow is free.", quiet=not text, title="Evening wrap-up"
        )

    async def _roll_over(self, todo: RankedTodo, day: date, context: JobContext) -> str:
        """Propose moving a todo to `day`, and return a line for the report. Each deadline is proposed only once."""
        due = datetime.combine(day, todo.due.time()) if isinstance(todo.due, datetime) else day
        result = await self._gateway.call(
            "reschedule_todo",
            {"todo": todo.id, "due": due.isoformat()},
            replace(context.caller, reason=f"It is unfinished: {todo.reason}."),
            once=f"roll:{todo.id}:{todo.due}",
        )
        return f"{result.proposal_id}  {result.data['summary']}" if result.status == "pending" and result.data else ""
