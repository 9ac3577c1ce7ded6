"""Checks a call's arguments against the request's own words, and mends those that the model made up."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from reach_connectors.notes.words import WORD
from reach_daemon.agent import timing
from reach_daemon.agent.focus import Focus
from reach_daemon.agent.reading import Look
from reach_daemon.agent.request import Request, pattern, without_order
from reach_daemon.agent.turn import Turn, error_of
from reach_daemon.agent.words import HAN, cover, numbers, shared, terms
from reach_daemon.errors import Ambiguous, InvalidArguments, NotAllowed
from reach_daemon.models.protocol import Call
from reach_daemon.toolbox.events_wording import phrase_for
from reach_daemon.toolbox.times import resolve_days, resolve_due, resolve_when
from reach_daemon.wire.days import Event
from reach_schedules.phrases import find_phrases

Arguments = dict[str, Any]

POINTING = pattern(r"\b(?:it|that|this|them)\b|它|[那这][个条场]")
ANOTHER = pattern(
    r"\b(?:add|another|new|book|schedule|create|block|put|set up|second|need|must|have to|to-?do)\b|加|新|安排|要"
)
REMOVING = pattern(
    r"\b(?:ca\w?n\w?[cl]|del|remov|dro|skip|scra|clear|kill|ditch|bin\b|ax|nix|eras|wipe|lose|free|rid\b|off\b|out\b|no\b|not\b"
    r"|never|forget|(?:ca|wo|do|is|are)n'?t\b)|取消|删|去掉|不|撤"
)
OVERDUE = pattern(r"overdue|\blate\b|past due|[逾过]期")
SCOPES = {
    "following": pattern(r"from now on|from then on|onwards?|going forward|\bfuture\b|\bfollowing\b|以后|今后"),
    "all": pattern(r"\ball\b(?![ -]day)|\bevery\b|\bseries\b|for good|permanently|所有|全部|每"),
}


class Doubt(InvalidArguments):
    """The call is likely the wrong tool. `data["tools"]` names the likelier ones."""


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
    may_doubt: bool
    revises: bool = False
    """Set when the call takes the place of the proposal in focus."""

    async def checked(self, call: Call) -> Call:
        arguments = {name: value for name, value in call.arguments.items() if value not in (None, "")}
        self._text, self._on = self._words_for(call), ""
        if revised := self._revision(call.name, arguments):
            return revised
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
        if self.may_doubt and not ANOTHER.search(self._text):
            await self._doubt_twin(title)
        when = await self._beside() or self._time(arguments.get("when"), partial(resolve_when, now=self.now), title)
        if not when:
            raise Ambiguous(f'When is "{title}"?')
        kept = {name: value for name, value in arguments.items() if name != "minutes" or self.turn.material}
        return {**kept, "title": title, "when": when}

    async def _check_move_event(self, arguments: Arguments) -> Arguments:
        event = self._target(arguments.get("event", ""), "event")
        when, on = timing.move(self._text, event)
        if self._from_material(arguments.get("when")):
            when, on = arguments["when"], arguments.get("on", on)
        if not when:
            raise Ambiguous("When should it move to?")
        return {"event": event, "when": when, "on": on or self._on, "scope": self._scope()}

    async def _check_cancel_event(self, arguments: Arguments) -> Arguments:
        if self.may_doubt and not self.turn.material and not REMOVING.search(self._text):
            raise Doubt("Nothing in the request asks for a cancellation.", {"tools": ["move_event", "find_event"]})
        event = self._target(arguments.get("event", ""), "event")
        return {
            "event": event,
            "on": self._day(arguments.get("on")),
            "scope": "" if self.turn.material else self._scope(),
        }

    async def _check_add_todo(self, arguments: Arguments) -> Arguments:
        title = self._title(arguments.get("title", ""))
        if self.may_doubt and not self.turn.material and not ANOTHER.search(self._text):
            todos = ((await self.look("list_todos", {})).data or {}).get("todos", [])
            if twin := next((todo for todo in todos if len(shared(title, todo["title"])) > 1), None):
                raise Doubt(f'"{twin["title"]}" is already a todo.', {"tools": ["complete_todo", "reschedule_todo"]})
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

    def _revision(self, tool: str, arguments: Arguments) -> Call | None:
        """A new time for something that is only proposed is the same call again, in place of the first."""
        focus = self.focus
        old = focus and focus.unwritten
        key = next((key for key in ("when", "due") if old and (key in old.arguments or old.tool == "add_todo")), None)
        if not (focus and old and key) or (tool not in (old.tool, "move_event", "reschedule_todo")):
            return None
        named = str(next(iter(arguments.values()), ""))
        own = shared(timing.without_times(named), timing.without_times(self._text))
        if (own and not own <= shared(named, focus.title)) or (ANOTHER.search(self._text) and tool.startswith("add")):
            return None
        if not (when := timing.move(self._text, "")[0]):
            return None
        self.revises = True
        if key == "due" and "due" not in old.arguments:
            return Call(old.tool, {**old.arguments, "due": when})
        if not (event := old.event_after):
            return Call(old.tool, {**old.arguments, key: when})
        new = resolve_when(when, self.now, event.start, about=event.title)
        end = new.end or (new.start + (event.end - event.start) if type(new.start) is type(event.start) else None)
        span = phrase_for(new.start, end)
        return Call(old.tool, {**{k: v for k, v in old.arguments.items() if k != "minutes"}, "when": span})

    async def _doubt_twin(self, title: str) -> None:
        found = ((await self.look("find_event", {"event": title})).data or {}).get("events", [])
        for event in map(Event.model_validate, found):
            ahead = event.end.isoformat()[:10] >= self.now.date().isoformat()
            if ahead and cover(title, event.title) == 1 and not (event.recurring and _bare(self._text, title)):
                raise Doubt(f'"{event.title}" is already in the calendar.', {"tools": ["move_event", "cancel_event"]})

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

    def _day_in_question(self) -> str:
        """With no day named, the day that the last turn was about."""
        last = [entry for entry in self.turn.previous if entry.tool in ("agenda", "free_slots") and entry.arguments]
        return str((last[-1].arguments or {}).get("when", "today")) if last else "today"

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


def _bare(text: str, title: str) -> bool:
    """Whether the text is no more than a title and a time."""
    return terms(timing.without_times(text)) <= terms(title)
