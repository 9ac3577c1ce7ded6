"""Holds the model's choice of tool against the request and against what exists. On a doubt the model chooses again."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from reach_daemon.agent import timing
from reach_daemon.agent.reading import Look
from reach_daemon.agent.request import ANOTHER, POINTING, Request, pattern, without_order, without_places
from reach_daemon.agent.words import HAN, cover, shared, terms
from reach_daemon.errors import Ambiguous, InvalidArguments
from reach_daemon.models.protocol import Call
from reach_daemon.wire.days import Event
from reach_schedules.phrases import find_phrases

REMOVING = pattern(
    r"\b(?:ca\w?n\w?[cl]|del|remov|dro|skip|scra|clear|kill|ditch|bin\b|ax|nix|eras|wipe|lose|free|rid\b|off\b|out\b|no\b|not\b"
    r"|never|forget|(?:ca|wo|do|is|are)n'?t\b)|取消|删|去掉|不|撤"
)
SHIFTING = pattern(r"\b(?:move|resch\w*|rebook|shift|push|postpone|delay|bump)\b|[改挪移]到|推迟|提前")
MOVING = pattern(
    rf"{SHIFTING.pattern}|\b(?:mov|push|bring|pull|swap|switch|chang|make|instead|now\b|should|needs?\b|earlier|later"
    r"|sooner|back\b|forward)|[-=]>|→|[改挪移推延提换调]"
)
TICKING = pattern(r"\b(?:tick|cross|check|mark|done|finish|complet)|[完勾划]")
NOTING = pattern(
    r"\b(?:note|jot|writ|append|log\b|journal|diary|record|save)|\.(?:md|txt)\b|笔记|[记写]"
    r"|(?<!\bmy )(?<!\bthe )(?<!do )(?<!task )\blist\b"  # a list with a name of its own is a note
)
TODO = pattern(r"\b(?:to.?dos?|tasks?|due|deadline|by|remind|forget|need|must|have to)\b|待办|任务|截止|之前")
FINISHED = pattern(r"\b(?:\w{2,}ed|done|did|sent|paid|got|bought|wrote|made|took)\b|[了完]")
SCHEDULE = pattern(r"\b(?:agenda|schedule|plan\w*|meetings|events|free|busy|day|week|looks?)\b|安排|日程|[事空]")
FREE = pattern(r"\b(?:free|slot|gap|time|room|spare|fit|some\w+|when\w*|first|next|earliest)\b|[空闲]|时间")
DETAIL = pattern(r"\W*(?:and )?(?:where|when|who|how long)|.?哪|几点|.?谁|多久")
UNCLEAR = (
    "I changed nothing. What should I do? I can add, move or cancel an event, add or complete a todo, and add to a "
    'note. To have me keep a fact, start with "remember that".'
)


class Doubt(InvalidArguments):
    """The call is likely the wrong tool. `data["tools"]` names the likelier ones."""

    def __init__(self, reason: str, *tools: str) -> None:
        super().__init__(reason, {"tools": list(tools)})


@dataclass
class Doubts:
    """The doubts about one call. `text` is the part of the request that it is about."""

    text: str
    look: Look
    now: datetime
    strict: bool
    """For a small model that has only the person's words to go by. Any other is doubted only in the plainest cases."""
    has_read: bool
    event_in_focus: bool
    extras: list[str]
    """The writing tools outside the core that fit the request."""

    async def check(self, call: Call) -> None:
        if check := getattr(self, f"_{call.name}", None):
            named = [call.arguments.get(key) for key in ("title", "event", "todo", "path", "when")]
            await check(timing.without_times(str(next(filter(None, named), ""))))

    async def _add_event(self, title: str) -> None:
        shifting = self.strict and SHIFTING.search(self.text) and not ANOTHER.search(self.text)
        if shifting and (POINTING.search(self.text) or await self._events(SHIFTING.sub("", title).strip())):
            raise Doubt("The request asks for a move.", "move_event")
        if not ANOTHER.search(self.text) and (event := await self._event(title)):
            bare = terms(timing.without_times(self.text)) <= terms(title) and not MOVING.search(self.text)
            if not (event.recurring and bare):
                tools = await self._for_event(title) or ["move_event", "cancel_event"]
                raise Doubt(f'"{event.title}" is already in the calendar.', *tools)

    async def _add_todo(self, title: str) -> None:
        if not self.has_read and not ANOTHER.search(self.text) and (todo := await self._todo(title)):
            raise Doubt(f'"{todo}" is already a todo.', "complete_todo", "reschedule_todo")
        if not self.strict or TODO.search(self.text):
            return
        if not ANOTHER.search(self.text) and (tools := await self._for_event(title)):
            raise Doubt("That is already in the calendar.", *tools)
        if any(phrase.kinds & {"time", "length"} for phrase in find_phrases(self.text)):
            raise Doubt("It has a time of day or a length, and no deadline.", "add_event", *self.extras)

    async def _move_event(self, event: str) -> None:
        if not self.strict or MOVING.search(self.text):
            return
        if tools := await self._for_todo():
            raise Doubt("That is a todo, and the request says that it is done.", *tools)
        if REMOVING.search(self.text) and not timing.move(timing.BY_CLOCK.sub(" ", self.text), event)[0]:
            raise Doubt("The request gives no new time.", "cancel_event")
        if shared(event, self.text) and not await self._events(event):
            raise Doubt("There is no such event, and nothing in the request asks for a move.", "add_event")

    async def _cancel_event(self, event: str) -> None:
        if not self.has_read and not REMOVING.search(self.text):
            tools = await self._for_todo() or ["move_event", "find_event"]
            raise Doubt("Nothing in the request asks for a cancellation.", *tools)
        adding = self.strict and ANOTHER.search(self.text) and not POINTING.search(self.text)
        if adding and not re.search(r"(?i)cancel|delete|remove|取消|删", self.text) and not await self._events(event):
            raise Doubt("There is no such event, and the request adds something.", "add_event", "add_todo")

    async def _complete_todo(self, todo: str) -> None:
        removing = self.strict and REMOVING.search(self.text) and not TICKING.search(self.text)
        if removing and await self._event(todo):
            raise Doubt("That is an event, and the request calls it off.", "cancel_event")

    async def _reschedule_todo(self, todo: str) -> None:
        known = await self._listed("list_todos", "todos") if self.strict and shared(todo, self.text) else None
        if known is not None and not any(cover(todo, each["title"]) > 0.5 for each in known):
            raise Doubt("There is no such todo.", "add_todo", "move_event", "reply")

    async def _remind(self, text: str) -> None:
        if self.strict and (not find_phrases(self.text) or re.search(r"(?i)\bby\b|截止|之前", self.text)):
            raise Doubt("It has no time at which to ring.", "add_todo")

    async def _append_note(self, path: str) -> None:
        adding = ANOTHER.search(self.text) or ":" in self.text.replace("：", ":")
        if not self.strict or NOTING.search(self.text) or (adding and await self._is_note(path)):
            return
        tools = await self._for_event(without_order(timing.without_times(self.text))) or await self._for_event(path)
        tools += ["complete_todo"] * bool(await self._todo(self.text))
        if not tools and (ANOTHER.search(self.text) or find_phrases(self.text)):
            tools = ["add_event", "add_todo"]
        if not (tools := [*tools, *self.extras]):
            raise Ambiguous(UNCLEAR)
        raise Doubt("Nothing in the request speaks of a note.", *tools)

    async def _agenda(self, when: str) -> None:
        """A day's list answers no request that names a thing and no day, or that states a thing and its hour."""
        request, phrases = Request(self.text), find_phrases(self.text)
        own = terms(SCHEDULE.sub(" ", without_places(timing.without_times(self.text))))
        if self.strict and self.event_in_focus and DETAIL.match(self.text) and not (phrases or terms(self.text)):
            raise Doubt("The request asks about the last event.", "find_event")
        if not (self.strict and own):
            return
        if not phrases and await self._events(when):
            raise Doubt("The request names an event, and no day.", "find_event")
        timed = any("time" in phrase.kinds for phrase in phrases)
        if timed and not request.only_asks and not SCHEDULE.search(self.text):
            named = without_order(timing.without_times(self.text))
            raise Doubt("The request asks nothing.", *await self._for_event(named) or ["add_event"], *self.extras)

    async def _free_slots(self, when: str) -> None:
        request = Request(self.text)
        if self.strict and request.orders and not request.asks and not FREE.search(self.text):
            tools = ["cancel_event"] * bool(REMOVING.search(self.text)) + ["move_event"] * bool(
                MOVING.search(self.text)
            )
            raise Doubt("The request asks for a change, and not for free time.", *tools or ["add_event"], *self.extras)

    async def _search_notes(self, query: str) -> None:
        told = self.strict and not Request(self.text).only_asks and FINISHED.search(self.text)
        if told and (todo := await self._todo(self.text)):
            raise Doubt(f'"{todo}" is a todo, and the request asks nothing.', "complete_todo")

    async def _for_event(self, words: str) -> list[str]:
        """What the request could do to the event that the words name."""
        if not await self._event(words):
            return []
        phrases, removing = find_phrases(self.text), bool(REMOVING.search(self.text))
        moving = not removing or MOVING.search(self.text) or any("time" in phrase.kinds for phrase in phrases)
        return ["cancel_event"] * removing + ["move_event"] * bool(phrases and moving)

    async def _for_todo(self) -> list[str]:
        """Completing, if the request says that a todo is done."""
        done = TICKING.search(self.text) or (FINISHED.search(self.text) and not find_phrases(self.text))
        return ["complete_todo"] if done and await self._todo(self.text) else []

    async def _event(self, words: str) -> Event | None:
        today = self.now.date().isoformat()
        ahead = (event for event in await self._events(words) if event.end.isoformat()[:10] >= today)
        return next((event for event in ahead if cover(words, event.title) == 1), None)

    async def _events(self, words: str) -> list[Event]:
        return list(map(Event.model_validate, await self._listed("find_event", "events", event=words))) if words else []

    async def _todo(self, words: str) -> str | None:
        todos = await self._listed("list_todos", "todos")
        return next((todo["title"] for todo in todos if _weight(shared(words, todo["title"])) > 1), None)

    async def _is_note(self, path: str) -> bool:
        return bool(shared(path, self.text)) and not (await self.look("read_note", {"path": path})).error

    async def _listed(self, tool: str, key: str, **arguments: str) -> list[dict[str, Any]]:
        return list(((await self.look(tool, arguments)).data or {}).get(key, []))


def _weight(found: set[str]) -> float:
    """In words. A Chinese one has about two characters."""
    return sum(0.5 if HAN.match(term) else 1 for term in found)
