"""The weekly review routine."""

from datetime import datetime, timedelta

from reach_daemon.clock import Clock
from reach_daemon.routines.briefing.todo_ranking import rank_todos
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_conflict, format_sections
from reach_daemon.sources.availability import conflicts, instant
from reach_daemon.sources.combined import Sources
from reach_schedules.formatting import format_day

DAY = timedelta(days=1)


class WeeklyReview:
    def __init__(self, sources: Sources, clock: Clock) -> None:
        self._sources = sources
        self._clock = clock

    async def work(self, context: JobContext) -> JobReport:
        """Report the past week's meetings and action items, and the next week's todos, events and conflicts."""
        first, zone = context.day - 6 * DAY, self._clock.zone
        start, middle, end = (instant(day, zone) for day in (first, context.day + DAY, context.day + 8 * DAY))
        past = await self._sources.calendars.between(start, middle)
        coming = await self._sources.calendars.between(middle, end)
        todos, problems = await self._sources.todos.read()
        meetings = await self._sources.notes.meetings(first, context.day)
        problems += self._sources.notes.problems
        overdue = rank_todos(todos, context.day)
        late, finished = {todo.id for todo in overdue}, {(todo.path, todo.line) for todo in todos if todo.done}
        busy = [(e.start, e.end) for e in past.occurrences if e.busy and isinstance(e.start, datetime)]
        spent = sum((min(instant(b, zone), middle) - max(instant(a, zone), start) for a, b in busy), timedelta())
        text = format_sections(
            {
                "Problems": [f"{p.source}: {p.message}" for p in dict.fromkeys([*coming.problems, *problems])],
                "The past week": [f"Events: {len(busy)}, taking {spent / timedelta(hours=1):.1f} hours"]
                if busy
                else [],
                "Meeting notes": [f"{format_day(each.date)}: {each.title} ({each.path})" for each in meetings],
                "Your action items": [
                    f"{item.text} ({item.path}:{item.line})"
                    for meeting in meetings
                    for item in meeting.action_items
                    if item.mine and (item.path, item.line) not in finished
                ],
                "Unfinished": [f"{todo.title} ({todo.reason})" for todo in overdue],
                "Due in the next week": [
                    f"{format_day(todo.due)}: {todo.title}"
                    for todo in rank_todos(todos, context.day + 7 * DAY)
                    if todo.due and todo.id not in late
                ],
                "Events in the next week": [
                    f"{format_day(each.start)}: {each.title}" for each in coming.occurrences if not each.declined
                ],
                "Conflicts": [format_conflict(each) for each in conflicts(coming.occurrences)],
            }
        )
        return JobReport(text or "There is nothing to review.", quiet=not text, title="Weekly review")
