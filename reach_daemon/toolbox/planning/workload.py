"""What planning starts from: the calendar and the todos as they are, and the work that the todos still need."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, cached_property

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.config.settings import Settings
from reach_daemon.errors import ReachError
from reach_daemon.sources.availability import instant, next_quarter, working_hours
from reach_daemon.sources.calendars import Calendars, EventSpan
from reach_daemon.sources.todos import Todos
from reach_daemon.store.plans import MAX_CHANGES
from reach_daemon.store.proposals import ProposalRecord
from reach_daemon.toolbox.planning.deleted_blocks import find_deleted
from reach_daemon.toolbox.planning.free_time import FreeTime, Limits, Span, round_down, round_up
from reach_daemon.toolbox.planning.scheduler import NEVER, Work
from reach_daemon.toolbox.planning.todo_blocks import TodoBlock, epoch_minutes, match_blocks
from reach_daemon.toolbox.todos.due_periods import day_of
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import Event

DAY = timedelta(days=1)
RISK_DAYS = 14
"""How far ahead deadlines are checked against free time."""
COUNTED_DAYS = 28
"""How long a past block counts as work done. A later todo with the same title may have the same id."""
NO_PRIORITY_WEIGHT = 9  # below medium and above low


@dataclass(frozen=True)
class Workload:
    """The days to plan, with the events from now until well after them, the open todos and all their blocks."""

    first: date
    last: date
    now: datetime
    settings: Settings
    span: EventSpan
    todos: list[Todo]
    blocks: list[TodoBlock]
    todo_problems: list[Problem]
    within: Span | None = None
    """The part of the days in which blocks may be placed, if that is not all of them."""
    deleted: Sequence[Event] = ()
    """The blocks of these days that the person deleted."""

    @classmethod
    async def read(
        cls,
        calendars: Calendars,
        todos: Todos,
        applied: Sequence[ProposalRecord],
        settings: Settings,
        now: datetime,
        first: date,
        last: date,
    ) -> "Workload":
        since = now.date() if now.date() <= first <= now.date() + RISK_DAYS * DAY else first
        until = max(last, since + RISK_DAYS * DAY) + DAY
        span, events, (found, problems) = await asyncio.gather(
            calendars.between(instant(since, now.tzinfo), instant(until, now.tzinfo)), calendars.blocks(), todos.read()
        )
        try:
            calendar = calendars.block_calendar().name
        except ReachError:  # adding a block will say why
            calendar = ""
        blocks = await asyncio.to_thread(match_blocks, events, found, calendar, now, all_read=not problems)
        deleted = [each for each in find_deleted(applied, events, now) if first <= day_of(each.start) <= last]
        still_open = [todo for todo in found if not todo.done]
        return cls(first, last, now, settings, span, still_open, blocks, problems, deleted=deleted)

    @cached_property
    def limits(self) -> Limits:
        planning = self.settings.planning
        least, daily = round_up(planning.min_block_minutes), round(planning.daily_hours * 60)
        return Limits(least, planning.buffer_minutes, daily, MAX_CHANGES)

    @cached_property
    def earliest(self) -> int:
        """The first minute at which a new block may start."""
        return epoch_minutes(next_quarter(self.now))

    @cached_property
    def days(self) -> list[Span]:
        """The working hours of the days to plan."""
        return self._hours(self.first, self.last)

    @cached_property
    def busy(self) -> list[tuple[Span, Occurrence]]:
        """The events that take up time, other than the person's blocks."""
        blocks = {block.event.id for block in self.blocks}
        return [
            ((self.minute(each.start), self.minute(each.end)), each)
            for each in self.span.occurrences
            if each.busy and each.id not in blocks
        ]

    def free_time(self, first: date, last: date) -> FreeTime:
        """Return the free time of some days as if no block were ahead. Those that have begun use up their day's cap."""
        free = FreeTime.of(self._hours(first, last), (span for span, _ in self.busy), self.earliest, self.limits)
        for block in self.blocks:
            if block.start < self.now and block.end.date() >= first:
                free.take(*self.used(block))
        free.blocks_left = self.limits.blocks  # only those that are ahead count
        return free

    def used(self, block: TodoBlock) -> Span:
        """Return the span that a block which has begun still needs. If its todo is finished, it ends early."""
        start, end = block.span
        return (start, end) if block.todo else (start, min(end, self.earliest))

    def estimate(self, todo: Todo) -> int:
        return todo.minutes or self.settings.planning.default_minutes

    def minutes_left(self, todo: Todo, day: date) -> int:
        """Return what a todo still needs from `day` on. Its blocks that have begun count as done.

        If those of earlier days add up to its estimate and it is still open, it needs one more sitting like the last.
        """
        since = max(todo.created or date.min, self.now.date() - COUNTED_DAYS * DAY)
        begun = [b for b in self._blocks_by_todo[todo.id] if b.start < self.now and b.start.date() >= since]
        earlier = [block.minutes for block in begun if block.start.date() < day]
        needed = self.estimate(todo) - sum(earlier)
        needed = needed if needed > 0 else earlier[-1]
        return round_up(max(needed - sum(block.minutes for block in begun if block.start.date() >= day), 0))

    def work(self, todo: Todo, held: int = 0, carried: Collection[str] = ()) -> Work:
        """Express a todo for the scheduler. `held` is the minutes of its future blocks that the plan cannot change.

        Work that is overdue, carried over or scheduled for these days should be done on the first day that it can.
        """
        left = self.minutes_left(todo, self.first)
        minutes = round_up(max(left - held, 0))
        if 0 < minutes < self.limits.least:  # a rest that is too small for a sitting
            minutes = 0 if held else min(self.limits.least, round_up(self.estimate(todo)))
        weight, release = 20 - 2 * todo.urgency if todo.urgency else NO_PRIORITY_WEIGHT, self.release(todo)
        due, due_here = self.deadline(todo), todo.due and day_of(todo.due) <= self.last
        ahead = [closes for _, closes in self.days if closes > max(release, self.earliest)]
        if ahead and (self.is_overdue(todo) or todo.id in carried or (todo.scheduled and not due_here)):
            return Work(todo.id, minutes, weight, release, round_down(ahead[0]), firm=False)
        if self.days and due_here:
            due = min(due, self.days[-1][1])
        return Work(todo.id, minutes, weight, release, due if due == NEVER else round_down(due))

    def is_overdue(self, todo: Todo) -> bool:
        """Whether a todo's deadline has passed, or is today while the plan has no working time today."""
        if todo.due is None or day_of(todo.due) > self.now.date():
            return False
        opens = (max(opens, self.earliest) for opens, closes in self.days if closes > self.earliest)
        return self.deadline(todo) <= next(opens, self.earliest)

    def deadline(self, todo: Todo) -> int:
        if todo.due is None or todo.due.year > self.last.year + 100:
            return NEVER
        return self.minute(todo.due if isinstance(todo.due, datetime) else todo.due + DAY)

    def release(self, todo: Todo) -> int:
        """Return when a todo may be begun. One that repeats and names no such time waits for its last working day."""
        starts = [each for each in (todo.start, todo.scheduled) if each]
        if not starts and todo.recurring and todo.due and day_of(todo.due) > self.now.date():
            days = (day_of(todo.due) - back * DAY for back in range(7))
            starts = [next(day for day in days if day.weekday() in self.settings.me.work_days)]
        if any(day_of(each) > self.last + 366 * DAY for each in starts):
            return NEVER
        return round_up(max((self.minute(each) for each in starts if day_of(each) >= self.now.date()), default=0))

    def minute(self, moment: datetime | date) -> int:
        return epoch_minutes(moment) if isinstance(moment, datetime) else self._midnight(moment)

    def time(self, minute: int) -> datetime:
        return instant(datetime.fromtimestamp(minute * 60, self.now.tzinfo), self.now.tzinfo)

    def _hours(self, first: date, last: date) -> list[Span]:
        hours = working_hours(first, last, self.settings.me, self.now.tzinfo)
        return [(epoch_minutes(opens), epoch_minutes(closes)) for opens, closes in hours]

    @cached_property
    def _midnight(self) -> Callable[[date], int]:
        """The minute at which a day begins. Hundreds of todos share a few deadlines."""
        zone = self.now.tzinfo
        return cache(lambda day: epoch_minutes(instant(day, zone)))

    @cached_property
    def _blocks_by_todo(self) -> dict[str, list[TodoBlock]]:
        found = defaultdict(list)
        for block in self.blocks:
            found[block.todo.id if block.todo else ""].append(block)
        return found
