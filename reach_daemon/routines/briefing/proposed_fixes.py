"""Proposes a fix for each conflict and a todo for each action item, and none of them twice."""

import asyncio
from dataclasses import replace
from datetime import date, datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_daemon.clock import Clock
from reach_daemon.config.settings import PersonSettings
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.routines.briefing.clash_fixes import ClashFixer
from reach_daemon.sources.availability import SEARCH_DAYS, instant
from reach_daemon.sources.combined import Sources
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.toolbox.notes.action_items import new_tasks, task_words
from reach_daemon.wire.calls import Change, Proposal
from reach_daemon.wire.days import Conflict, Event, Meeting

BRIEFING, CONFLICT_WATCH = "briefing", "conflict-watch"
MOST_AT_ONCE = 50


class FixProposer:
    def __init__(
        self, sources: Sources, gateway: Gateway, proposals: ProposalStore, me: PersonSettings, clock: Clock
    ) -> None:
        self._sources = sources
        self._gateway = gateway
        self._proposals = proposals
        self._me = me
        self._clock = clock

    async def waiting(self) -> list[Proposal]:
        """The open proposals that briefings and the conflict watch made."""
        return [
            record.to_proposal() for by in (CONFLICT_WATCH, BRIEFING) for record in await self._proposals.open_by(by)
        ]

    async def for_conflicts(self, conflicts: list[Conflict], caller: Caller) -> list[Proposal]:
        """Propose a fix for each conflict that is still ahead, and return the new proposals."""
        now = self._clock.now()
        ahead = [each for each in conflicts if all(self._time(event.end) > now for event in each.events)]
        waiting = [record.to_proposal() for record in await self._proposals.open_event_changes()] if ahead else []
        made: list[Proposal] = []
        for conflict in ahead:
            if len(made) < MOST_AT_ONCE and (proposal := await self._fix(conflict, [*waiting, *made], caller)):
                made.append(proposal)
        return made

    async def for_action_items(self, meetings: list[Meeting], caller: Caller) -> None:
        """Propose a todo for each of the person's action items that is not on a list yet.

        An item is identified by its meeting's day and its words, so renaming its note does not propose it again.
        """
        if not any(item.mine for meeting in meetings for item in meeting.action_items):
            return
        todos = (await self._sources.todos.read())[0]
        for task in (await asyncio.to_thread(new_tasks, meetings, todos, self._clock.zone))[:MOST_AT_ONCE]:
            item = task.item
            asker = replace(caller, reason=f"An action item of yours in {item.path}, line {item.line}.")
            arguments = {"title": item.text} | ({"due": task.due.isoformat()} if task.due else {})
            once = f"todo:{task.day}:{sorted(task_words(item.text))}"
            await self._gateway.call("add_todo", arguments, asker, once=once)

    async def _fix(self, conflict: Conflict, waiting: list[Proposal], caller: Caller) -> Proposal | None:
        """Propose the fix of the event that gives way most readily and can, unless one was proposed before.

        If a calendar cannot be read, the plan of a move warns of that.
        """
        changes = [change for proposal in waiting for change in proposal.changes]
        ids = {event.id for event in conflict.events}
        if any(each.event_before and each.event_before.id in ids and _makes_room(each) for each in changes):
            return None
        start, reach = self._time(conflict.events[1].start), timedelta(days=SEARCH_DAYS + 2)
        span = await self._sources.calendars.between(start - reach, start + reach)
        pair = [each for each in span.occurrences if each.id in ids]
        if len(pair) != 2 or _same_meeting(*pair):
            return None
        promised = [_occurrence(each.event_after) for each in changes if each.event_after]
        fixer = ClashFixer([*span.occurrences, *promised], self._me, self._clock.now())
        keys = {each.id: f"move:{each.id}:{self._time(each.start).timestamp():.0f}" for each in pair}
        for event in fixer.readiest_first(pair):
            if await self._proposals.with_key(keys[event.id]):
                return None
            if fix := fixer.fix(event):
                stays = next(each for each in pair if each is not event)
                asker = replace(caller, reason=f'It clashes with "{stays.title}", {fix.reason}.')
                result = await self._gateway.call(fix.tool, fix.arguments, asker, once=keys[event.id])
                return Proposal.model_validate(result.data) if result.proposal_id else None
        return None

    def _time(self, moment: datetime | date) -> datetime:
        return instant(moment, self._clock.zone)


def _makes_room(change: Change) -> bool:
    """Whether a change removes, declines, moves or shortens its event."""
    before, after = change.event_before, change.event_after
    return not (before and after and after.busy and (after.start, after.end) == (before.start, before.end))


def _same_meeting(one: Occurrence, other: Occurrence) -> bool:
    """Whether two events are copies of one meeting, which declining or moving either would get wrong."""
    return (one.start, one.end) == (other.start, other.end) and (one.uid == other.uid or one.title == other.title)


def _occurrence(event: Event) -> Occurrence:
    return Occurrence(
        event.id, event.calendar, event.id, None, event.title, event.start, event.end, event.busy, series=event.series
    )
