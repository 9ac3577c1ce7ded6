"""The weekly review: what was finished, what slipped, what is awaited, where the hours went, and what is coming."""

import asyncio
from datetime import date, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.routines.builtin.week_events import ROUTINE_SEEN, hours_spent, unusual_events
from reach_daemon.routines.jobs.definition import JobContext, JobReport
from reach_daemon.routines.report_text import format_conflict, format_sections
from reach_daemon.sources.availability import conflicts, instant
from reach_daemon.sources.combined import Sources
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.toolbox.meetings.commitments import in_order, open_tasks
from reach_daemon.toolbox.meetings.formatting import format_commitment
from reach_daemon.toolbox.meetings.waiting import WaitingList
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.toolbox.todos.formatting import listing_order
from reach_schedules.formatting import format_day

DAY, WEEK = timedelta(days=1), timedelta(days=7)
RECENT_PROPOSALS = 500


class WeeklyReview:
    """Reviews the seven days that end on a job's day, and the seven that follow."""

    def __init__(self, sources: Sources, proposals: ProposalStore, clock: Clock) -> None:
        self._sources = sources
        self._proposals = proposals
        self._clock = clock

    async def work(self, context: JobContext) -> JobReport:
        sources, zone, now = self._sources, self._clock.zone, self._clock.now()
        first, last = context.day + DAY - WEEK, context.day
        start, middle = instant(first, zone), instant(last + DAY, zone)
        past = await sources.calendars.between(middle - ROUTINE_SEEN, middle)
        coming = await sources.calendars.between(middle, instant(last + DAY + WEEK, zone))
        todos = (await sources.todos.read())[0]
        waiting = await WaitingList(sources.notes, sources.todos, sources.minutes, self._clock).read(on=last)
        minutes = [each for each in (await sources.minutes.since(first))[0] if each.meeting.date <= last]
        tasks = await asyncio.to_thread(open_tasks, minutes, todos, now)
        mine = sorted((todo for todo in todos if not todo.done and not todo.waiting), key=listing_order)
        blocks = [each for each in past.occurrences if each.block and start < instant(each.end, zone) <= now]
        postponed = await self._postponed(first, last)
        problems = dict.fromkeys([*past.problems, *coming.problems, *waiting.problems])
        text = format_sections(
            {
                "Problems": [f"{problem.source}: {problem.message}" for problem in problems],
                "Finished": _finished(todos, first, last),
                "Slipped": [
                    f"{_title(todo)} ({why})" for todo in mine if (why := _slip(todo, last, postponed, blocks))
                ],
                "Waiting for": [format_commitment(item) for item in waiting.items],
                "Where the hours went": hours_spent(past.occurrences, start, min(middle, now)),
                "Meeting notes": [
                    f"{format_day(each.meeting.date)}: {each.meeting.title} ({each.meeting.path})" for each in minutes
                ],
                "Your action items": [
                    format_commitment(item, owner=False)
                    for item in in_order((task for task in tasks if task.mine and task.mentions), last)
                ],
                "Due in the next week": [
                    f"{format_day(todo.due)}: {_title(todo)}"
                    for todo in mine
                    if todo.due and last <= day_of(todo.due) <= last + WEEK
                ],
                "Events in the next week": unusual_events(coming.occurrences, past.occurrences),
                "Conflicts": [format_conflict(each) for each in conflicts(coming.occurrences)],
            }
        )
        return JobReport(text or "There is nothing to review.", quiet=not text, title="Weekly review")

    async def _postponed(self, first: date, last: date) -> dict[tuple[str, str], date]:
        """Map the list and title of each todo that Reach moved on from a day of the week to the earliest such day."""
        found: dict[tuple[str, str], date] = {}
        for record in await self._proposals.listed(everything=True, limit=RECENT_PROPOSALS):
            for change in record.plan.changes if record.status == "applied" else []:
                before, after = change.todo_before, change.todo_after
                if not before or not after or after.done or after.recurring:
                    continue
                for old, new in ((before.due, after.due), (before.scheduled, after.scheduled)):
                    if old and new and day_of(old) < day_of(new) and day_of(old) <= last and day_of(new) >= first:
                        key = after.source, after.label or after.title
                        found[key] = min(day_of(old), found.get(key, date.max))
        return found


def _title(todo: Todo) -> str:
    return todo.label or todo.title


def _finished(todos: list[Todo], first: date, last: date) -> list[str]:
    """The todos that were completed in the week. One that is ticked without a date cannot be placed in it."""
    dated = [(todo.completed, _title(todo)) for todo in todos if todo.done and todo.completed]
    return [f"{format_day(day)}: {title}" for day, title in sorted(dated) if first <= day <= last]


def _slip(todo: Todo, last: date, postponed: dict[tuple[str, str], date], blocks: list[Occurrence]) -> str:
    """Say how an open todo slipped, or return "" if it did not."""
    if todo.due and (late := (last - day_of(todo.due)).days) > 0:
        return f"overdue by {late} {'day' if late == 1 else 'days'}"
    if old := postponed.get((todo.source, _title(todo))):
        return f"put off from {format_day(old)}"
    if todo.scheduled and day_of(todo.scheduled) < last:
        return f"was scheduled for {format_day(todo.scheduled)}"
    held = [each for each in blocks if each.block == todo.id]
    spent = sum((instant(each.end, None) - instant(each.start, None) for each in held), timedelta())
    # Long work takes several sittings, so it has slipped only once all of its time has passed.
    if held and spent >= timedelta(minutes=todo.minutes or 0):
        return f"was planned for {format_day(held[-1].start)}"
    return ""
