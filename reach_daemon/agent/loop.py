"""The agent loop: ask the model, carry out its calls, and stop as soon as the request is served."""

import asyncio
import re
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from reach_daemon.agent import catalog, evidence, outcomes, rendering
from reach_daemon.agent.calling import Calling, Step
from reach_daemon.agent.context import Context
from reach_daemon.agent.memory import NoMemory
from reach_daemon.agent.steering import Steering
from reach_daemon.agent.styles import ROLE, Guided, Native
from reach_daemon.agent.turn import Ending, Parts, Turn
from reach_daemon.errors import ReachError, TimedOut
from reach_daemon.gateway.failures import as_reach_error
from reach_daemon.models import tokens
from reach_daemon.models.protocol import Call, NoToolSupport, TooLong
from reach_daemon.wire.base import Error

MOST_STEPS = 8
MOST_FAILURES = 2
NO_CALL = "Nothing was done: you called no tool. Call one, or say that you cannot."


class Loop:
    def __init__(self, parts: Parts, turn: Turn) -> None:
        self._parts = replace(parts, memory=NoMemory()) if turn.role else parts
        self._turn = turn
        self._job = turn.thread.assignment
        self._streamed = ""
        self._sent = ""

    async def run(self) -> Ending:
        """Never raises: after a failure the person still gets what was found and proposed."""
        try:
            with nullcontext() if self._turn.thread.background else self._parts.model.chatting():
                async with asyncio.timeout(self._job.seconds if self._job else None):
                    await self._open()
                    ending = await self._steps()
        except TimeoutError:
            ending = await self._broken(TimedOut("The job ran out of time."))
        except Exception as error:
            ending = await self._broken(as_reach_error(error))
        if not ending.failed and ending.text.startswith(self._sent):
            self._send(ending.text)
        return ending

    async def _steps(self) -> Ending:
        turn, failures, made = self._turn, 0, list[Call]()
        steering = Steering(turn, self._style)
        if turn.replayed:
            verdict = steering.after(Step(turn.calls[-1:]))
            if verdict.finished:
                return outcomes.ending(turn, "")
            if verdict.notice:
                await self._add("assistant", "", seen=verdict.notice, notice=True)
        for _ in range(self._job.steps if self._job else MOST_STEPS):
            calls, prose = await self._ask(steering.allowed())
            fresh = [call for index, call in enumerate(calls) if call not in made + calls[:index]]
            if calls and not fresh:
                return outcomes.ending(turn, "")
            if fresh:
                step = await self._calling.carry_out(fresh)
                made += [call for call in fresh if call not in step.doubted and call.name != catalog.READ_MORE.name]
                verdict = steering.after(step)
                if verdict.finished:
                    return outcomes.ending(turn, "")
                failures += verdict.failed
                if verdict.notice:
                    await self._add("assistant", "", seen=verdict.notice, notice=True)
            elif turn.calls or (prose and not evidence.claims_action(prose)):
                return outcomes.ending(turn, prose)
            else:
                failures += 1
                steering.insist()
                await self._add("assistant", "", seen=NO_CALL, notice=True)
            if failures >= MOST_FAILURES:
                return outcomes.ending(turn, "", "I stopped after two failed attempts." if turn.calls else "")
        return outcomes.ending(turn, "", "I stopped at the limit of steps for one request.")

    async def _open(self) -> None:
        parts, turn = self._parts, self._turn
        turn.earlier = await parts.conversations.entries(turn.thread.id, after=turn.thread.folded_to)
        turn.earlier = [entry for entry in turn.earlier if entry.id not in turn.replayed]
        await self._choose_style()
        if turn.replayed:
            return
        facts = await parts.memory.facts_for(turn.request.head)
        last = tokens.clip(turn.last_result, self._context.result_room)
        lead = [f"(Remembered: {fact})\n" for fact in facts] + [f"Last time:\n{rendering.untrusted(last)}\n"] * bool(
            last
        )
        await self._add("user", turn.text, seen="".join([*lead, self._style.offer(), rendering.defused(turn.text)]))

    async def _choose_style(self) -> None:
        parts, turn = self._parts, self._turn
        model = await parts.model.abilities()
        tools = [*parts.gateway.tools(turn.caller), catalog.READ_MORE, *[catalog.REMEMBER] * (not self._job)]
        extras = catalog.extras(tools, turn.request, {entry.tool for entry in turn.previous})
        self._style = (Native if model.tools else Guided)(tools, extras, turn.role or ROLE)
        self._name = model.name
        self._context = Context(parts, turn, self._style, model.window)
        self._calling = Calling(parts, turn, self._style, self._context)

    async def _ask(self, allowed: set[str]) -> tuple[list[Call], str]:
        try:
            return await self._complete(allowed)
        except NoToolSupport:
            await self._choose_style()
        except TooLong:
            self._context.limit = self._context.limit * 3 // 4
        return await self._complete(allowed)

    async def _complete(self, allowed: set[str]) -> tuple[list[Call], str]:
        prompt = await self._context.prompt(allowed)
        self._turn.tell("reading")
        self._streamed, started = "", time.perf_counter()
        reply = await self._parts.model.complete(prompt, self._hear, background=self._turn.thread.background)
        await self._context.record(self._name, prompt, reply, started)
        return self._style.read(reply)

    def _hear(self, piece: str) -> None:
        """Pass on whole sentences of a plain reply. What follows a call or claims a change is checked first."""
        self._streamed += piece
        words = self._style.words_so_far(self._streamed)
        whole = re.match(r"(?s).*(?:[.!?](?=\s)|[。！？\n])", words)
        plain = len(self._turn.entries) == 1 and not self._turn.request.orders
        if whole and plain and not evidence.claims_action(whole[0]):
            self._send(whole[0].strip())

    def _send(self, text: str) -> None:
        if len(text) > len(self._sent):
            self._turn.tell("text", text=text[len(self._sent) :])
            self._sent = text

    async def _add(self, role: str, text: str, **fields: Any) -> None:
        turn = self._turn
        turn.entries.append(await self._parts.conversations.add(turn.thread, turn.run.id, role, text, **fields))

    async def _broken(self, error: ReachError) -> Ending:
        if not self._turn.entries:
            await self._add("user", self._turn.text)
        found = outcomes.ending(self._turn, "", str(error))
        return Ending(found.text, "", found.citations, failed=True, error=Error(code=error.code, message=str(error)))
