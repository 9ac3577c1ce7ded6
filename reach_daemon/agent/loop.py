"""The agent loop: ask the model, carry out its calls, and stop as soon as the request is served."""

import asyncio
import re
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from reach_daemon.agent import final_reply, result_rendering
from reach_daemon.agent.calling_styles import ReplyConstraint
from reach_daemon.agent.context_window import ContextWindow
from reach_daemon.agent.memory import NoMemory
from reach_daemon.agent.next_step import NextStep, StepPolicy
from reach_daemon.agent.prompt_prefix import choose_style
from reach_daemon.agent.small_model_checks import CallChecker
from reach_daemon.agent.tool_calls import CallRunner
from reach_daemon.agent.turn import FinalReply, Services, Turn, error_of
from reach_daemon.errors import ReachError, TimedOut
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.models import tokens
from reach_daemon.models.protocol import Call, Line, NoToolSupport, TooLong
from reach_daemon.toolbox.conversation_tools import READ_MORE, REPLY
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.wire.base import Error

MOST_STEPS = 8
MOST_FAILURES = 2
CALLS_PER_STEP = 25
NO_CALL = "Nothing was done: you called no tool. Call one, or say that you cannot."
CUT_OFF = "The model's reply was cut off at its limit. Raise context under [model] in reach.toml to give it more room."


class AgentLoop:
    """Serves one turn by alternating between the model and the tools."""

    def __init__(self, parts: Services, turn: Turn) -> None:
        self._parts = replace(parts, memory=NoMemory()) if turn.role else parts
        self._turn = turn
        self._job = turn.thread.assignment
        self._streamed = ""
        self._sent = ""
        self._cut = False
        self._first_choice: list[Call] = []

    async def run(self) -> FinalReply:
        """Serve the turn. After a failure the person still gets what was found and proposed."""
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

    async def _steps(self) -> FinalReply:
        turn, failures, made = self._turn, 0, list[Call]()
        verdict = self._policy.after(turn.calls[-1:]) if turn.replayed else NextStep()
        for _ in range(self._job.steps if self._job else MOST_STEPS):
            if verdict.finished:
                return self._ending()
            if verdict.notice:
                await self._add("assistant", "", seen=verdict.notice, notice=True)
            calls, prose = await self._checked_reply()
            fresh = [call for index, call in enumerate(calls) if call not in made + calls[:index]][:CALLS_PER_STEP]
            if fresh:
                made += [call for call in fresh if call.name != READ_MORE.name]
                verdict = await self._carry_out(fresh)
            elif calls or turn.calls or self._cut or (prose and not vocabulary.CLAIM.search(prose)):
                return self._ending("" if calls else prose)
            else:
                self._policy.insist()
                verdict = NextStep(failed=True, notice=NO_CALL)
            failures += verdict.failed
            if failures >= MOST_FAILURES:
                return self._ending(gave_up="I stopped after two failed attempts." if turn.calls else "")
        return self._ending(gave_up="" if verdict.finished else "I stopped at the limit of steps for one request.")

    async def _carry_out(self, calls: list[Call]) -> NextStep:
        doubting = self._checker.warnings if self._style.guided and not self._turn.calls else None
        entries = await self._runner.carry_out(calls, doubting)
        first, self._first_choice = self._first_choice, []
        if first and all(error_of(entry) in ("not_found", "invalid_arguments") for entry in entries):
            retried = await self._runner.carry_out(first, doubting)  # sending it back must not cost a right call
            entries, dropped = (entries, retried) if all(map(error_of, retried)) else (retried, entries)
            self._turn.entries = [entry for entry in self._turn.entries if entry not in dropped]
        verdict = self._policy.after(entries)
        if verdict.lookups:
            verdict = self._policy.after(await self._runner.carry_out(verdict.lookups))
        return verdict

    async def _checked_reply(self) -> tuple[list[Call], str]:
        """The model's next calls and words. A guided model's first reply may go back to it once."""
        calls, prose = await self._ask(self._policy.choice())
        if not self._style.guided or len(self._turn.entries) > 1 or any(call.fault for call in calls) or self._sent:
            return calls, prose
        if not (review := self._checker.review(calls or [Call(REPLY.name)])):
            return calls, prose
        choice, hint = review
        second, _ = await self._ask(choice, [Line("user", f"({hint})")] if hint else [])
        if not second or any(call.fault for call in second):
            return calls, prose
        self._first_choice = calls if calls != second else []
        return second, ""

    def _ending(self, prose: str = "", gave_up: str = "") -> FinalReply:
        gave_up = CUT_OFF if self._cut else gave_up
        return final_reply.compose_reply(self._turn, self._parts.gateway.usage, prose, gave_up)

    async def _open(self) -> None:
        parts, turn = self._parts, self._turn
        turn.earlier = await parts.conversations.entries(turn.thread.id, after=turn.thread.folded_to)
        turn.earlier = [entry for entry in turn.earlier if entry.id not in turn.replayed]
        await self._choose_style()
        if turn.replayed:
            return
        facts = await parts.memory.facts_for(turn.head)
        lead = [f"(Remembered: {fact})" for fact in facts]
        heading, origin = ("Webhook", "a webhook") if turn.caller.by_webhook else ("Last time", "the job's last result")
        if last := tokens.clip(turn.last_result, self._context.result_room):
            lead.append(f"{heading}:\n{result_rendering.as_untrusted_data(last)}")
        sources = {"memory": facts, origin: last, "pasted text": turn.material and not self._job}
        today = parts.today()
        primer, request = self._style.frame_request(
            today, result_rendering.escape_markers(turn.text), first=not turn.earlier
        )
        private = [source for source, present in sources.items() if present]
        await self._add("user", turn.text, seen="\n".join([*lead, request]), primer=primer, private=private)

    async def _choose_style(self) -> None:
        parts, turn = self._parts, self._turn
        model = await parts.model.abilities()
        # An answer to Reach's question says little by itself, so the request that led to it picks the tools too.
        asked = turn.previous[0].text if any(error_of(entry) == "ambiguous" for entry in turn.previous) else ""
        recent = {entry.tool for entry in turn.previous if entry.tool}
        self._style = await choose_style(parts, turn.caller, turn.role, f"{asked[:500]} {turn.head}", recent)
        self._name = model.name
        self._context = ContextWindow(parts, turn, self._style, model.window)
        self._runner = CallRunner(parts, turn, self._style, self._context.result_room)
        self._checker = CallChecker(turn, self._style.catalog)
        self._policy = StepPolicy(turn, self._style, self._checker)

    async def _ask(self, choice: ReplyConstraint, aside: list[Line] | None = None) -> tuple[list[Call], str]:
        try:
            return await self._complete(choice, aside or [])
        except NoToolSupport:
            await self._choose_style()
        except TooLong:
            self._context.limit = self._context.limit * 3 // 4
        return await self._complete(choice, aside or [])

    async def _complete(self, choice: ReplyConstraint, aside: list[Line]) -> tuple[list[Call], str]:
        prompt = await self._context.prompt(choice, aside)
        self._turn.tell("reading")
        self._streamed, started = "", time.perf_counter()
        reply = await self._parts.model.complete(prompt, self._hear, background=self._turn.thread.background)
        await self._context.record(self._name, prompt, reply, started)
        self._cut = reply.cut
        return self._style.read(reply)

    def _hear(self, piece: str) -> None:
        """Pass on whole sentences of a plain reply. What follows a call or claims a change is checked first."""
        self._streamed += piece
        whole = re.match(r"(?s).*(?:[.!?](?=\s)|[。！？\n])", self._style.words_so_far(self._streamed))
        plain = whole and len(self._turn.entries) == 1 and not vocabulary.CLAIM.search(whole[0])
        if whole and plain and not (self._style.guided and self._checker.review([Call(REPLY.name)])):
            self._send(whole[0].strip())

    def _send(self, text: str) -> None:
        if len(text) > len(self._sent):
            self._turn.tell("text", text=text[len(self._sent) :])
            self._sent = text

    async def _add(self, role: str, text: str, **fields: Any) -> None:
        turn = self._turn
        turn.entries.append(await self._parts.conversations.add(turn.thread, turn.run.id, role, text, **fields))

    async def _broken(self, error: ReachError) -> FinalReply:
        if not self._turn.entries:
            await self._add("user", self._turn.text)
        found = final_reply.compose_reply(self._turn, self._parts.gateway.usage, "", str(error))
        return replace(found, failed=True, error=Error(code=error.code, message=str(error)))
