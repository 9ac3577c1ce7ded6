"""Carries out a step's calls: checked against the request, sent through the gateway, and stored with their results."""

import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from reach_daemon.agent import catalog, rendering, timing
from reach_daemon.agent.context import Context
from reach_daemon.agent.doubts import Doubt, Doubts
from reach_daemon.agent.exposure import exposed
from reach_daemon.agent.focus import Focus, find_focus
from reach_daemon.agent.grounding import Grounding, part_of
from reach_daemon.agent.reading import Reading
from reach_daemon.agent.request import without_order
from reach_daemon.agent.styles import Style
from reach_daemon.agent.turn import Parts, Turn, data_of
from reach_daemon.agent.words import HAN, shared
from reach_daemon.errors import InvalidArguments, NotAllowed, ReachError
from reach_daemon.gateway.calls import failure
from reach_daemon.models.protocol import Call
from reach_daemon.store.conversations import Entry
from reach_daemon.wire.calls import Result
from reach_daemon.wire.chat import Message
from reach_daemon.wire.runs import RunStep

MOST_CALLS = 25


@dataclass
class Step:
    entries: list[Entry] = field(default_factory=list)
    doubted: list[Call] = field(default_factory=list)
    """The calls that were held back, for the model to choose again among the tools in `instead`."""
    instead: set[str] = field(default_factory=set)


class Calling:
    def __init__(self, parts: Parts, turn: Turn, style: Style, context: Context) -> None:
        self._parts = parts
        self._turn = turn
        self._style = style
        self._context = context
        self._room = context.result_room
        self._doubted = False

    async def carry_out(self, calls: list[Call]) -> Step:
        step = Step()
        for call in (await self._spelled_out(_consistent(calls), step))[:MOST_CALLS]:
            started, checked = time.perf_counter(), call
            try:
                checked, result = await self._attempt(call)
            except Doubt as doubt:
                step.doubted.append(call)
                step.instead.update(tools := (doubt.data or {})["tools"])
                if self._style.guided:
                    continue
                advice = f"{doubt} Consider {' or '.join(sorted(tools))}, or else repeat the call."
                result = failure(self._turn.run.request_id, InvalidArguments(advice, doubt.data))
            except ReachError as error:
                refusal = failure(self._turn.run.request_id, error)
                result = await self._parts.gateway.audited(call.name, call.arguments, self._turn.caller, refusal)
            if not (result.proposal_id and result.proposal_id in self._proposed()):
                step.entries.append(await self._record(call, checked, result, time.perf_counter() - started))
        self._doubted |= bool(step.doubted)
        return step

    async def _spelled_out(self, calls: list[Call], step: Step) -> list[Call]:
        """A todo that stands for a meeting's action items becomes one for each, as the briefing finds them."""
        turn = self._turn
        searched = turn.request.points_to_several and any(map(_is_from_notes, turn.previous))
        named = catalog.OCCASIONAL["action_items"].cue.search(turn.request.head)
        adding = any(call.name == "add_todo" for call in calls) and not turn.request.only_asks
        if not (adding and self._style.guided and (searched or named)) or turn.request.material:
            return calls
        text = turn.previous[0].text if searched else turn.request.head
        lookup = Call("action_items", {"meeting": text[:2000], "on": timing.day(text, self._parts.clock.now())})
        result = await self._call(lookup.name, lookup.arguments)
        todos = timing.todos_for((result.data or {}).get("meetings", []), self._parts.clock.zone)
        if searched and not todos:
            return calls
        step.entries.append(await self._record(lookup, lookup, result, 0))
        return [*todos, *(call for call in calls if call.name != "add_todo")]

    async def _attempt(self, call: Call) -> tuple[Call, Result]:
        self._permit(call)
        parts, turn = self._parts, self._turn
        focus = await find_focus(turn, parts.inbox)
        grounding = Grounding(
            turn, focus, self._call, parts.clock.now(), None if self._doubted else partial(self._doubts, focus)
        )
        call = await grounding.checked(call)
        if twin := next((entry for entry in turn.calls if _same_write(entry, call)), None):
            return call, twin.result  # type: ignore[return-value]
        if call.name == catalog.REMEMBER.name:
            return call, self._own(f"Remembered: {(await parts.memory.facts.add(call.arguments['fact'])).text}")
        if call.name == catalog.READ_MORE.name:
            return call, self._own("The result goes on.")
        call, result = await self._followed_up(call, await self._call(call.name, call.arguments))
        old = focus and focus.unwritten
        if old and result.proposal_id and (grounding.revises or old.summary == (result.data or {})["summary"]):
            await parts.inbox.withdraw(old.id)
        return call, result

    def _doubts(self, focus: Focus | None, text: str) -> Doubts:
        turn, style = self._turn, self._style
        strict = style.guided and not turn.material and not turn.thread.assignment
        extras = [tool.name for tool in style.extras if tool.level != "read"]
        about_event = bool(focus and focus.kind == "event")
        return Doubts(text, self._call, self._parts.clock.now(), strict, bool(turn.material), about_event, extras)

    def _permit(self, call: Call) -> None:
        if call.fault:
            raise InvalidArguments(f"The call's arguments could not be read: {call.fault}.")
        if call.name == catalog.REMEMBER.name and catalog.REMEMBER not in self._style.extras:
            raise NotAllowed('Only you can add to memory, by saying "remember that".')
        writes = any(tool.name == call.name and tool.level != "read" for tool in self._style.tools)
        if writes and self._turn.request.only_asks:
            raise NotAllowed("You asked for no change, so I proposed none.")

    async def _followed_up(self, call: Call, result: Result) -> tuple[Call, Result]:
        question = part_of(self._turn.request, call.arguments)
        candidates = (result.data or {}).get("candidates", []) if result.error else []
        key = _target_key(call)
        if key and (chosen := _only_fit(candidates, question) or _untranslated(call.arguments[key], question, result)):
            call = Call(call.name, {**call.arguments, key: chosen})
            return call, await self._call(call.name, call.arguments)
        reading = Reading(
            self._call, self._context.other_words, self._parts.memory, question, self._room, one_shot=self._style.guided
        )
        return await reading.completed(call, result)

    async def _record(self, asked: Call, call: Call, result: Result, seconds: float) -> Entry:
        turn, arguments = self._turn, call.arguments
        source, start = (call.name, result), 0
        if call.name == catalog.READ_MORE.name and not result.error:
            source, start, arguments = self._unread(result)
        seen, read_to = rendering.for_model(*source, self._room, start)
        entry = await self._parts.conversations.add(
            turn.thread,
            turn.run.id,
            "tool",
            result.summary,
            tool=call.name or "unknown",
            arguments=arguments,
            asked=asked.arguments if asked.name == call.name else arguments,
            result=result,
            seen=seen,
            read_to=read_to,
            settles=result.proposal_id if result.status != "pending" else None,
        )
        turn.entries.append(entry)
        step = RunStep(kind="tool", name=entry.tool or "", summary=result.summary, seconds=round(seconds, 3))
        await self._parts.runs.add_step(turn.run.id, step)
        turn.tell("tool", message=Message(**dict(entry)))
        return entry

    def _unread(self, result: Result) -> tuple[tuple[str, Result], int, dict[str, Any]]:
        """The result that the model last saw in part, and where it stopped."""
        calls = {entry.id: entry for entry in (*self._turn.earlier, *self._turn.entries) if entry.role == "tool"}
        last = next(reversed(calls.values()), None)
        first = last and calls.get((last.arguments or {}).get("of", 0) if last.tool == "read_more" else last.id)
        if not (last and last.read_to and first and first.result):
            return ("", result.model_copy(update={"summary": "There is no more."})), 0, {}
        return (first.tool or "", first.result), last.read_to, {"of": first.id}

    async def _call(self, name: str, arguments: dict[str, Any]) -> Result:
        return await self._parts.gateway.call(name, arguments, exposed(self._turn, self._parts.gateway))

    def _own(self, summary: str) -> Result:
        return Result(request_id=self._turn.run.request_id, status="ok", summary=summary)

    def _proposed(self) -> set[str | None]:
        return {entry.result.proposal_id for entry in self._turn.calls if entry.result}


def _consistent(calls: list[Call]) -> list[Call]:
    """A small model writes a move as a cancellation and then a move."""
    moved = [call.arguments.get("event") for call in calls if call.name == "move_event"]
    return [call for call in calls if call.name != "cancel_event" or call.arguments.get("event") not in moved]


def _is_from_notes(entry: Entry) -> bool:
    return entry.tool in ("search_notes", "read_note", "action_items")


def _same_write(entry: Entry, call: Call) -> bool:
    return (entry.tool, entry.arguments) == (call.name, call.arguments) and "preview" in data_of(entry)


def _target_key(call: Call) -> str | None:
    return next((key for key in ("event", "todo") if key in call.arguments), None)


def _only_fit(candidates: list[dict[str, Any]], text: str) -> str | None:
    """The candidate that the request names by a word that the model left out."""
    fits = {each["id"]: len(shared(each["title"], text)) for each in candidates if "title" in each}
    best = [key for key, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None


def _untranslated(name: object, text: str, result: Result) -> str | None:
    """The request's own words, where the model put a Chinese name into English and nothing has that one."""
    translated = HAN.search(text) and not HAN.search(str(name)) and not shared(str(name), text)
    missing = result.error and result.error.code == "not_found"
    return without_order(timing.without_times(text)) if translated and missing else None
