"""Checks a call's arguments against the request's own words, and mends those that the model made up."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from reach_connectors.notes.words import WORD
from reach_daemon.agent import timing
from reach_daemon.agent.doubts import Doubts
from reach_daemon.agent.focus import Focus
from reach_daemon.agent.reading import Look
from reach_daemon.agent.request import POINTING, Request, pattern, without_order
from reach_daemon.agent.revising import revised
from reach_daemon.agent.turn import Turn, error_of
from reach_daemon.agent.words import HAN, cover, numbers, shared, terms
from reach_daemon.errors import Ambiguous, NotAllowed
from reach_daemon.models.protocol import Call
from reach_daemon.toolbox.events_wording import phrase_for
from reach_daemon.toolbox.times import resolve_days, resolve_due, resolve_when
from reach_daemon.wire.days import Event
from reach_schedules.phrases import find_phrases

Arguments = dict[str, Any]

THERE = pattern(r"\b(?:there|then|that (?:slot|time|day|gap))\b|那[天时]|[那这]个时")
KIND = pattern(r"\b(?:meeting|call|appointment|event|slot)\b|会议?")
NOTE_NAME = pattern(r"\b(?:my|the|our) ((?:(?!my |the )[\w.'-]+ ){1,4})note\b|[在到往给]([^在到往给]+?)的?笔记")
OVERDUE = pattern(r"overdue|\blate\b|past due|[逾过]期")
SCOPES = {
    "following": pattern(r"from now on|from then on|onwards?|going forward|\bfuture\b|\bfollowing\b|以后|今后"),
    "all": pattern(r"\ball\b(?![ -]day)|\bevery\b|\bseries\b|for good|permanently|所有|全部|每"),
}


def part_of(request: Request, arguments: Arguments) -> str:
    """The part of the request that a call is about."""
    said = " ".join(map(str, arguments.values()))
    return max(request.parts, key=lambda part: len(shared(said, part)))


@dataclass
class Grounding:
    """The checks of one call. A tool without a method of its name passes as it is."""

    turn: Turn
    focus: Focus | None
    look: Look
    now: datetime
    doubts: Callable[[str], Doubts] | None
    """None in the steps after one with a doubted call."""
    revises: bool = False
    """Set when the call takes the place of the proposal in focus."""

    async def checked(self, call: Call) -> Call:
        arguments = {name: value for name, value in call.arguments.items() if value not in (None, "")}
        self._text, self._on = self._words_for(call), ""
        if self.focus and (anew := revised(Call(call.name, arguments), self._text, self.focus, self.now)):
            self.revises = bool(self.focus.unwritten)
            return anew
        if self.doubts:
            await self.doubts(self._text).check(Call(call.name, arguments))
        check = getattr(self, f"_check_{call.name}", None)
        if check and all(isinstance(value, str | int | float) for value in arguments.values()):
            arguments = await check({name: str(value) for name, value in arguments.items()})
        return Call(call.name, {name: value for name, value in arguments.items() if value not in (None, "")})

    async def _check_agenda(self, arguments: Arguments) -> Arguments:
        when = self._time(arguments.get("when"), partial(resolve_days, now=self.now))
        return {"when": when} if when else {**arguments, "when": self._day_in_question()}

    async def _check_free_slots(self, arguments: Arguments) -> Arguments:
        minutes = arguments.get("minutes", "")
        return await self._check_agenda(arguments) | {
            "minutes": minutes if numbers(minutes) <= numbers(self._text) else ""
        }

    async def _check_list_todos(self, arguments: Arguments) -> Arguments:
        due = self._time(arguments.get("due"), partial(resolve_days, now=self.now))
        due = f"by {due}" if due and re.search(rf"(?i)\bby (?:the )?{re.escape(due)}", self._text) else due
        return {**arguments, "due": due or ("overdue" if OVERDUE.search(self._text) else "")}

    async def _check_find_event(self, arguments: Arguments) -> Arguments:
        return {"event": self._target(arguments.get("event", ""), "event"), "on": self._day(arguments.get("on"))}

    async def _check_search_notes(self, arguments: Arguments) -> Arguments:
        query = arguments.get("query", "")
        own = "" if self.turn.calls or cover(self._text, query) == 1 else without_order(self._text)
        return {**arguments, "query": f"{query} {own}".strip()[:1000]}

    async def _check_add_event(self, arguments: Arguments) -> Arguments:
        title = self._title(arguments.get("title", ""))
        when = await self._beside() or self._time(arguments.get("when"), partial(resolve_when, now=self.now), title)
        if not (when := self._there(when)):
            raise Ambiguous(f'When is "{title}"?')
        kept = {name: value for name, value in arguments.items() if name != "minutes" or self.turn.material}
        return {**kept, "title": title, "when": when}

    async def _check_move_event(self, arguments: Arguments) -> Arguments:
        by_clock = await self._by_clock(arguments.get("event", ""))
        event = by_clock or self._target(arguments.get("event", ""), "event")
        when, on = timing.move(timing.BY_CLOCK.sub(" ", self._text, 1) if by_clock else self._text, event)
        if self._from_material(arguments.get("when")):
            when, on = arguments["when"], arguments.get("on", on)
        if not when:
            raise Ambiguous("When should it move to?")
        return {"event": event, "when": when, "on": on or self._on, "scope": self._scope()}

    async def _check_cancel_event(self, arguments: Arguments) -> Arguments:
        event = await self._by_clock(arguments.get("event", "")) or self._target(arguments.get("event", ""), "event")
        return {
            "event": event,
            "on": self._day(arguments.get("on")),
            "scope": "" if self.turn.material else self._scope(),
        }

    async def _check_add_todo(self, arguments: Arguments) -> Arguments:
        title = self._title(arguments.get("title", ""))
        due = self._time(arguments.get("due"), partial(resolve_due, now=self.now), title)
        return {**arguments, "title": title, "due": due}

    async def _check_complete_todo(self, arguments: Arguments) -> Arguments:
        return {**arguments, "todo": self._target(arguments.get("todo", ""), "todo")}

    async def _check_reschedule_todo(self, arguments: Arguments) -> Arguments:
        todo = self._target(arguments.get("todo", ""), "todo")
        return {"todo": todo, "due": timing.move(self._text, todo)[0] or arguments.get("due")}

    async def _check_append_note(self, arguments: Arguments) -> Arguments:
        """Text that only rearranges the request's words is replaced by those words as they were said."""
        text = arguments.get("text", "")
        arguments = {**arguments, "path": self._note(arguments.get("path", ""))}
        if self.turn.material or text.lower() in self.turn.text.lower() or cover(text, self._text) < 0.75:
            return arguments
        pieces = [piece.strip() for piece in re.split(r"(?i)\bthat\b|\bsaying\b|: |：", self._text, maxsplit=1)]
        own = pieces[-1] if len(pieces) > 1 and cover(pieces[-1], text) >= 0.5 else text
        return {**arguments, "text": own}

    async def _check_action_items(self, arguments: Arguments) -> Arguments:
        return {"meeting": arguments.get("meeting", self._text), "on": self._day(arguments.get("on"))}

    async def _check_remind(self, arguments: Arguments) -> Arguments:
        text = self._title(arguments.get("text", ""))
        if not (when := self._time(arguments.get("when"), partial(resolve_when, now=self.now), text)):
            raise Ambiguous("When should I remind you?")
        return {**arguments, "text": text, "when": when}

    async def _check_remember(self, arguments: Arguments) -> Arguments:
        """Only the person's own words go into memory, whatever the model has read."""
        fact = arguments.get("fact", "")
        if terms(fact) and terms(fact) <= terms(self.turn.text) and numbers(fact) <= numbers(self.turn.text):
            return {"fact": fact}
        own = re.split(r"(?i)(?:remember|keep in mind|forget|记住)(?: that)?\W*", self._text, maxsplit=1)[-1]
        if self.turn.material or not terms(own):
            raise NotAllowed('Only your own words are remembered. Say "remember that", and the fact.')
        return {"fact": own}

    def _words_for(self, call: Call) -> str:
        """The words that a call may draw on. An answer to Reach's question goes with the request that led to it."""
        request, previous = self.turn.request, self.turn.previous
        asked = [entry for entry in previous if entry.tool == call.name and error_of(entry) == "ambiguous"]
        if asked and not request.orders and not request.asks:
            return f"{part_of(Request(previous[0].text), asked[-1].asked)} {request.head}"
        return request.head if len(request.parts) == 1 else part_of(request, call.arguments)

    async def _by_clock(self, given: str) -> str:
        """The id of the event that is named only by its hour, as in "my 3pm"."""
        found = timing.BY_CLOCK.search(self._text)
        if not found or shared(KIND.sub(" ", without_order(timing.without_times(given))), self._text):
            return ""
        rest = timing.BY_CLOCK.sub(" ", self._text, 1)
        day = timing.move(rest, "")[1] or ("" if timing.TOWARDS.search(rest) else timing.day(rest, self.now))
        hour = f"{day or 'today'} {found[1] or found[2]}"
        listed = ((await self.look("agenda", {"when": hour})).data or {}).get("events", [])
        start = resolve_days(hour, self.now).start
        events = [event for event in map(Event.model_validate, listed) if event.start == start]
        if len(events) != 1:
            raise Ambiguous(f"{len(events) or 'No'} events start at {hour}. Which one do you mean?")
        return events[0].id

    def _there(self, when: str) -> str:
        """Adds what "there" or "then" stands for: the time that the last turn asked about."""
        asked = self._day_in_question("") if THERE.search(self._text) else ""
        if not asked or timing.day(when, self.now):
            return when
        hour = THERE.sub("", when).strip()
        return f"{resolve_days(asked, self.now).first} {hour}" if when else asked

    def _note(self, given: str) -> str:
        """A name that the model translated or made up gives way to the one in the request."""
        found = NOTE_NAME.search(self._text)
        return given if not found or self.turn.material or shared(given, self._text) else (found[1] or found[2]).strip()

    async def _beside(self) -> str:
        """A time that is given by another event."""
        if not (anchor := timing.anchor(self._text)):
            return ""
        after, words = anchor
        wanted = {"event": timing.without_times(words) or words, "on": timing.day(self._text, self.now)}
        found = ((await self.look("find_event", wanted)).data or {}).get("events", [])
        if not found or not isinstance((event := Event.model_validate(found[0])).start, datetime):
            return ""
        length = timing.joined(phrase for phrase in find_phrases(self._text) if phrase.kinds == {"length"}) or "1 hour"
        lasts = resolve_days(f"today {length}", self.now).length or timedelta(hours=1)
        start = event.end if after else event.start - lasts
        return phrase_for(start, start + lasts)

    def _time(self, given: str | None, resolve: Callable[[str], object], title: str = "") -> str:
        if given and self._from_material(given) and timing.resolves(resolve, given):
            return given
        return timing.stated(self._text, resolve, title)

    def _day(self, given: str | None) -> str:
        return given if given and self._from_material(given) else timing.day(self._text, self.now) or self._on

    def _day_in_question(self, otherwise: str = "today") -> str:
        """With no day named, the day that the last turn was about."""
        last = [entry for entry in self.turn.previous if entry.tool in ("agenda", "free_slots") and entry.arguments]
        return str((last[-1].arguments or {}).get("when", otherwise)) if last else otherwise

    def _from_material(self, given: str | None) -> bool:
        """Whether a time can have come from what was read, and so need not be in the request."""
        material = self.turn.material
        if not (given and material) or cover(given, self._text) == 1:
            return False
        return cover(given, material) > 0.5 or bool(re.match(r"\d{4}-\d\d-\d\d", given))

    def _target(self, given: str, kind: str) -> str:
        """The words that name an existing event or todo."""
        if self.turn.material and given and (given in self.turn.material or cover(given, self.turn.material) == 1):
            return given
        text = timing.without_times(self._text)
        words = timing.without_times(given) or given
        if Request(text).orders and words.lower().split()[:1] == text.lower().split()[:1]:
            words = without_order(words) or words
        if shared(words, text):
            foreign = [word[0] for word in WORD.finditer(words) if terms(word[0]) and not shared(word[0], text)]
            return " ".join(re.sub("|".join(map(re.escape, foreign)) or "$", " ", words).split())
        rest = without_order(text)
        if (
            self.focus
            and self.focus.kind == kind
            and (POINTING.search(self._text) or not terms(timing.BARE_HOUR.sub("", rest)))
        ):
            self._on = "" if self.focus.id else self.focus.day
            return self.focus.id or self.focus.title
        known = self.focus and shared(words, self.focus.title)
        return words if known or (HAN.search(text) and terms(words) and not HAN.search(words)) else rest or words

    def _title(self, given: str) -> str:
        known = "\n".join([self._text, self.turn.material, *(entry.seen or entry.text for entry in self.turn.previous)])
        title = timing.without_times(given) or given
        if cover(title, known) < 0.5:
            return without_order(timing.without_times(self._text)) or given
        return given if len(find_phrases(given)) < len(find_phrases(self._text)) and not numbers(given) else title

    def _scope(self) -> str:
        return next((scope for scope, cue in SCOPES.items() if cue.search(self._text)), "")
