"""Builds the daily briefing from events, todos and meeting notes, and proposes fixes for what it finds."""

import asyncio
from datetime import date, datetime, time, timedelta

from reach_connectors.calendars.account import accepting_fresh_copies
from reach_daemon.clock import Clock
from reach_daemon.config.settings import PersonSettings
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.routines.briefing.model_summaries import Summarizer
from reach_daemon.routines.briefing.plain_text import render
from reach_daemon.routines.briefing.plan_offers import PlanOffers, suggest_order
from reach_daemon.routines.briefing.proposed_fixes import FixProposer
from reach_daemon.routines.briefing.todo_ranking import rank_day
from reach_daemon.sources.availability import conflicts, free_blocks, instant, next_quarter, to_event
from reach_daemon.sources.combined import Sources
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.toolbox.events.open_invitations import open_invitations
from reach_daemon.toolbox.meetings.waiting import WaitingList
from reach_daemon.toolbox.planning.risks import find_risks
from reach_daemon.toolbox.time_phrases import resolve_days
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Briefing, Conflict
from reach_daemon.wire.runs import Update

DAY = timedelta(days=1)


class BriefingBuilder:
    def __init__(
        self,
        sources: Sources,
        fixes: FixProposer,
        plans: PlanOffers,
        summarizer: Summarizer,
        feed: UpdateFeed,
        me: PersonSettings,
        clock: Clock,
    ) -> None:
        self._sources = sources
        self._awaited = WaitingList(sources.notes, sources.todos, sources.minutes, clock)
        self._fixes = fixes
        self.plans = plans
        self._summarizer = summarizer
        self._feed = feed
        self._me = me
        self._clock = clock

    def day(self, phrase: str) -> date:
        """Resolve a phrase such as "tomorrow" to the first day that it names."""
        return resolve_days(phrase, self._clock.now()).first

    async def brief(self, day: date, caller: Caller) -> Briefing:
        """Sync the calendars, build a day's briefing, and propose fixes for its conflicts and action items.

        The model's summaries are started in the background, and the briefing is returned without them.
        """
        await self._sources.calendars.catch_up()
        cached_at = self._sources.calendars.oldest_copy_in_use
        facts = (await self._gather(day)).model_copy(update={"cached_at": cached_at})
        await self.propose_fixes(facts.conflicts, caller)
        await self.plans.offer_plan(day, caller)
        await self._fixes.for_action_items(facts.meetings, caller)
        self._summarizer.start(facts)
        await self._feed.publish(Update(kind="briefing", data={"date": day.isoformat()}))
        return await self._finish(facts)

    async def brief_at_once(self, day: date, caller: Caller) -> Briefing:
        """Like `brief`, for a person who is waiting: a freshly cached calendar is synced in the background."""
        with accepting_fresh_copies():
            return await self.brief(day, caller)

    async def read(self, day: date, *, wait: bool = False) -> Briefing:
        """Build a day's briefing without proposing anything. `wait` waits for the summaries under way."""
        if wait:
            await self._summarizer.wait_for(day)
        return await self._finish(await self._gather(day))

    async def propose_fixes(self, clashes: list[Conflict], caller: Caller) -> list[Proposal]:
        """Propose a fix for each conflict and one repair for the planned blocks, and return the proposals."""
        between_events = [each for each in clashes if not any(event.block for event in each.events)]
        return [*await self._fixes.for_conflicts(between_events, caller), *await self.plans.offer_repair(caller)]

    async def _gather(self, day: date) -> Briefing:
        zone, now = self._clock.zone, self._clock.now()
        span, load, meetings = await asyncio.gather(
            self._sources.calendars.between(instant(day, zone), instant(day + DAY, zone)),
            self.plans.workload(day),
            self._sources.notes.meetings(self._last_working_day(day), day - DAY),
        )
        after: datetime | None = next_quarter(now) if day == now.date() else None
        free = free_blocks(span.occurrences, day, self._me, zone, after=after) if span.busy_known else []
        events, ranked = [to_event(each) for each in span.occurrences], rank_day(load.todos, day)
        unanswered = await open_invitations(self._sources.calendars, max(now, datetime.combine(day, time(), zone)))
        return Briefing(
            date=day,
            events=events,
            conflicts=conflicts(span.occurrences),
            invitations=unanswered.invitations,
            complete=span.complete,
            free=free,
            todos=ranked,
            order=await suggest_order(load, events),
            risks=find_risks(load),
            waiting=[item for item in (await self._awaited.read(on=day)).items if item.overdue],
            meetings=meetings,
            action_items=[item for meeting in meetings for item in meeting.action_items if item.mine],
            problems=list(dict.fromkeys([*span.problems, *load.todo_problems, *self._sources.notes.problems])),
        )

    async def _finish(self, facts: Briefing) -> Briefing:
        """Add the stored summaries, the open proposals and the plain text to a briefing's facts."""
        briefing = await self._summarizer.add_summaries(facts)
        waiting = await self._fixes.waiting()
        text = render(briefing, waiting, self._clock.now())
        return briefing.model_copy(update={"proposals": [proposal.id for proposal in waiting], "text": text})

    def _last_working_day(self, day: date) -> date:
        return next(before for back in range(1, 8) if (before := day - back * DAY).weekday() in self._me.work_days)
