"""Reads a line against the person's lists and calendars, and proposes it through the tool for its kind."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotAllowed, NotFound, ReachError, from_code
from reach_daemon.gateway.error_mapping import error_result
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.sources.combined import Sources
from reach_daemon.store.database import new_id
from reach_daemon.toolbox.capture.reader import KINDS, LineReader, unreadable
from reach_daemon.toolbox.events.formatting import absolute_when
from reach_daemon.wire.calls import Result
from reach_daemon.wire.capture import CaptureLine, Kind, Reading

_DESTINATION = re.compile(r"\s[/／](\w[\w./-]{0,99})\s*$")


@dataclass(frozen=True)
class Capture:
    sources: Sources
    gateway: Gateway
    clock: Clock
    morning: time
    """When a reminder rings on a day with no time."""

    async def read(self, line: CaptureLine, known: Collection[Kind] = KINDS) -> Reading:
        """Say how a line is read, with the names of the places that take the `known` kinds. This is not audited."""
        text, to = line.text, line.to
        named = None if to else _DESTINATION.search(text)
        if (place := named[1] if named else to) and not self._kinds_in(place, known):
            await self.sources.calendars.learn_names()
        if named and self._kinds_in(named[1], known):
            text, to = text[: named.start()], named[1]
        try:
            kinds = self._allowed(line.kind, to, known)
        except ReachError as error:
            return unreadable(error)
        reading = await asyncio.to_thread(LineReader(self.clock.now(), self.morning, kinds).read, text)
        ending = line.text[len(text) :]
        candidates = [each.model_copy(update={"text": each.text + ending}) for each in reading.candidates]
        sentence = f"{reading.sentence}, in {to}" if to and not reading.error else reading.sentence
        return reading.model_copy(update={"to": to, "sentence": sentence, "candidates": candidates})

    async def propose(self, line: CaptureLine, caller: Caller) -> Result:
        """Propose what a line says. A question or a failure comes back in the result."""
        reading = await self.read(line, self._kinds_of(caller))
        if reading.error:
            data = {"candidates": [each.as_json() for each in reading.candidates]}
            return error_result(f"call-{new_id()}", from_code(reading.error.code, reading.error.message, data))
        tool, arguments = _tool_call(reading)
        result = await self.gateway.call(tool, {name: value for name, value in arguments.items() if value}, caller)
        return result.model_copy(update={"tool": tool})

    def _kinds_of(self, caller: Caller) -> list[Kind]:
        """A caller that may not add to lists, or to calendars, must not learn their names from how a line is read."""
        try:
            tools = {tool.name for tool in self.gateway.tools(caller)}
        except NotAllowed:  # the call itself is then refused and audited
            return []
        return [kind for kind in KINDS if f"add_{kind}" in tools]

    def _allowed(self, kind: Kind | None, to: str | None, known: Collection[Kind]) -> tuple[Kind, ...]:
        if not to:
            return (kind,) if kind else KINDS
        if kind == "reminder":
            raise InvalidArguments("A reminder is in no list or calendar.")
        if kinds := (kind,) if kind else self._kinds_in(to, known):  # given a kind, its tool checks the name
            return kinds
        raise NotFound(f'No list or calendar called "{to}" takes new items. Add --todo or --event to see which do.')

    def _kinds_in(self, name: str, known: Collection[Kind]) -> tuple[Kind, ...]:
        takes: dict[Kind, bool] = {
            "event": self.sources.calendars.takes_events(name),
            "todo": self.sources.todos.takes_todos(name),
        }
        return tuple(kind for kind, taken in takes.items() if taken and kind in known)


def _tool_call(reading: Reading) -> tuple[str, dict[str, Any]]:
    """Return the tool and the arguments that make exactly what was read."""
    start, end = reading.start, reading.end
    when = reading.when if reading.rule else start.isoformat() if start else None
    if reading.kind == "reminder":
        return "remind", {"text": reading.title, "when": when}
    if reading.kind == "todo":
        marks = reading.model_dump(include={"title", "priority", "project", "tags", "minutes"})
        not_before = reading.not_before.isoformat() if reading.not_before else None
        return "add_todo", {**marks, "due": when, "start": not_before, "list": reading.to}
    assert start
    event = {"title": reading.title, "location": reading.location, "calendar": reading.to}
    if isinstance(start, datetime):
        return "add_event", {**event, "when": when, "minutes": end and (end - start) // timedelta(minutes=1)}
    # With an end, the tool does not look for an hour in the title.
    return "add_event", {**event, "when": when if reading.rule else absolute_when(start, end or start + timedelta(1))}
