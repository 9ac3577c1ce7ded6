"""Proposes a move for each conflict and a todo for each action item, and none of them twice."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.clock import Clock
from reach_daemon.config.settings import Me
from reach_daemon.errors import ReachError
from reach_daemon.gateway.calls import Gateway
from reach_daemon.gateway.tool import Caller
from reach_daemon.sources.availability import SEARCH_DAYS, instant, nearest_slots
from reach_daemon.sources.combined import Sources
from reach_daemon.store.proposals import ProposalStore
from reach_daemon.toolbox.times import resolve_due
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Conflict, Event, Meeting, Slot

BRIEFING, CONFLICT_WATCH = "briefing", "conflict-watch"
MOST_AT_ONCE = 50
SAME_TASK = 0.75
"""The share of their words that two texts have in common when they name the same task."""
DEADLINES = [
    re.compile(r"\b(?:by|due(?: by| on)?|before):? (?P<when>(?=[^,;()]*[a-z/-])[^,;()]{3,40})\)?$", re.IGNORECASE),
    re.compile(r"(?P<when>(?:[本这下]?(?:周|星期)[一二三四五六日天]|[今明后]天|\d\d?月\d\d?[日号]))之?前"),
]
FILLER = frozenset(["a", "an", "the", "to", "for", "of", "i", "me", "my", "will", "about", "it"])


class Fixes:
    def __init__(self, sources: Sources, gateway: Gateway, proposals: ProposalStore, me: Me, clock: Clock) -> None:
        self._sources = sources
        self._gateway = gateway
        self._proposals = proposals
        self._me = me
        self._clock = clock

    async def waiting(self) -> list[Proposal]:
        """The open proposals that briefings and the conflict watch made."""
        return [record.shown() for by in (CONFLICT_WATCH, BRIEFING) for record in await self._proposals.open_by(by)]

    async def for_conflicts(self, conflicts: list[Conflict], caller: Caller) -> list[Proposal]:
        now = self._clock.now()
        ahead = [each for each in conflicts if all(self._time(event.end) > now for event in each.events)]
        waiting = [record.shown() for record in await self._proposals.open_on_events()] if ahead else []
        made: list[Proposal] = []
        for conflict in ahead:
            if len(made) < MOST_AT_ONCE and (proposal := await self._move(conflict, [*waiting, *made], caller)):
                made.append(proposal)
        return made

    async def for_action_items(self, meetings: list[Meeting], caller: Caller) -> None:
        """An item is known by its meeting's day and its words, so renaming its note does not bring it back."""
        items = [(meeting.date, item) for meeting in meetings for item in meeting.action_items if item.mine]
        todos = (await self._sources.todos.read())[0] if items else []
        places = {(todo.path, todo.line) for todo in todos}
        items = [(day, item) for day, item in items if (item.path, item.line) not in places][:MOST_AT_ONCE]
        deadlines = [self._deadline(item.text, day) for day, item in items]
        texts = [item.text for _, item in items] + [task for task, _ in deadlines]
        known = await asyncio.to_thread(_resembling, texts, todos) if items else []
        for (day, item), (task, due) in zip(items, deadlines, strict=True):
            wordings = _words(item.text), _words(task)
            if not any(len(one & other) >= SAME_TASK * len(one | other) for one in wordings for other in known):
                known.append(wordings[1])
                asker = replace(caller, reason=f"An action item of yours in {item.path}, line {item.line}.")
                arguments = {"title": item.text} | ({"due": due.isoformat()} if due else {})
                await self._gateway.call("add_todo", arguments, asker, once=f"todo:{day}:{sorted(wordings[0])}")

    def _deadline(self, text: str, day: date) -> tuple[str, date | None]:
        """The task without its "by Friday", and the date that this meant on the meeting's day."""
        for found in filter(None, (pattern.search(text) for pattern in DEADLINES)):
            with suppress(ReachError):
                due = resolve_due(found["when"], instant(day, self._clock.zone))
                return text.replace(found[0], " "), due
        return text, None

    async def _move(self, conflict: Conflict, waiting: list[Proposal], caller: Caller) -> Proposal | None:
        stays, moves = sorted(conflict.events, key=self._movability)
        key = f"move:{moves.id}:{self._time(moves.start).timestamp():.0f}"
        leaving = {
            each.event_before.id
            for each in waiting
            if each.event_before and (each.event_after is None or each.event_after.start != each.event_before.start)
        }
        if not moves.writable or leaving & {stays.id, moves.id} or await self._proposals.with_key(key):
            return None
        slot = await self._nearest_slot(moves, [each.event_after for each in waiting if each.event_after])
        if slot is None:
            return None
        asker = replace(caller, reason=f'It clashes with "{stays.title}", and is the easier of the two to move.')
        result = await self._gateway.call(
            "move_event", {"event": moves.id, "when": slot.start.isoformat()}, asker, once=key
        )
        return Proposal.model_validate(result.data) if result.proposal_id else None

    async def _nearest_slot(self, event: Event, promised: list[Event]) -> Slot | None:
        """Not one that an open proposal would take. If a calendar cannot be read, the plan warns of that."""
        start, end, reach = self._time(event.start), self._time(event.end), timedelta(days=SEARCH_DAYS + 1)
        span = await self._sources.calendars.between(start - reach, end + reach)
        others = [each for each in span.occurrences if each.id != event.id]
        others += [Occurrence(e.id, e.calendar, e.id, None, e.title, e.start, e.end, e.busy) for e in promised]
        return next(iter(nearest_slots(others, start, end, self._me, self._clock.now(), count=1)), None)

    def _movability(self, event: Event) -> tuple[bool, bool, bool, bool, timedelta, datetime]:
        """Of two that are otherwise alike, the shorter one moves, and then the later one."""
        start, end = self._time(event.start), self._time(event.end)
        return event.writable, event.own, not event.attendees, not event.recurring, start - end, start

    def _time(self, moment: datetime | date) -> datetime:
        return instant(moment, self._clock.zone)


def _resembling(tasks: list[str], todos: list[Todo]) -> list[frozenset[str]]:
    """The words of each todo that could name one of the tasks. It cannot lack all of a task's longest words."""
    longest = [sorted(_words(task), key=len, reverse=True) for task in tasks]
    telling = {word for words in longest for word in words[: int(len(words) * (1 - SAME_TASK)) + 1]}
    mentions = re.compile("|".join(map(re.escape, telling)))
    return [_words(todo.title) for todo in todos if mentions.search(todo.title.casefold())]


def _words(text: str) -> frozenset[str]:
    """Without todo.txt's projects, contexts and keys, and without tags. Each Chinese character is a word."""
    bare = re.sub(r"(?<!\S)(?:[+@#]\S+|\w+:\d\S*)", " ", text.casefold())
    return frozenset(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", bare)) - FILLER
