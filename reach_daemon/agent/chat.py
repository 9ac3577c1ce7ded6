"""Runs of chat and of agent jobs: starting, waiting for decisions, resuming and cancelling."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from reach_daemon.agent import deferred_results, final_reply, result_rendering
from reach_daemon.agent.loop import AgentLoop
from reach_daemon.agent.memory import Memory
from reach_daemon.agent.prompt_prefix import ReadAhead
from reach_daemon.agent.turn import FinalReply, ProgressListener, Services, Turn, caller_of
from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotAllowed, NotFound, from_code
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.models.client import ModelClient
from reach_daemon.store.conversations import Assignment, ChatThread, ConversationStore
from reach_daemon.store.database import Database
from reach_daemon.store.memory_facts import FactStore
from reach_daemon.store.runs import ENDED, RunStore
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.base import Error
from reach_daemon.wire.calls import OPEN, Proposal
from reach_daemon.wire.chat import Answer, Conversation, Progress
from reach_daemon.wire.runs import Run, RunStatus

log = logging.getLogger(__name__)

LONGEST_REQUEST = 200_000
TITLE_CHARACTERS = 60
SWEEP_SECONDS = 30


class Chat:
    """Starts, resumes and cancels the runs of conversations and agent jobs."""

    def __init__(
        self,
        database: Database,
        feed: UpdateFeed,
        runs: RunStore,
        gateway: Gateway,
        inbox: Inbox,
        model: ModelClient,
        clock: Clock,
    ) -> None:
        self.conversations = ConversationStore(database, feed, clock)
        self.facts = FactStore(database, clock)
        memory = Memory(self.facts, self.conversations)
        self._parts = Services(self.conversations, memory, runs, gateway, inbox, model, clock)
        self.read_ahead = ReadAhead(self._parts)
        self._database = database
        self._runs = runs
        self._inbox = inbox
        self._tasks: dict[str, asyncio.Task[Answer]] = {}
        self._cancelled: set[str] = set()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._decided = asyncio.Event()
        self.on_resumed: Callable[[Run, Answer], Awaitable[None]] = lambda *_: asyncio.sleep(0)
        inbox.listen(self._heard)
        gateway.deferred.listeners.append(self._decided.set)

    async def recover(self) -> None:
        """End the turns that a crash cut off. What they had proposed stays in the inbox."""
        await self.conversations.prune()
        for run in await self._runs.with_status("running"):
            if run.job is None and run.conversation:
                stopped = FinalReply("The daemon stopped before it had answered. Ask again.", failed=True)
                await self._end(await self.conversations.get(run.conversation), run, stopped)

    async def run(self) -> None:
        """Resume waiting runs as their decisions come."""
        try:
            while True:
                self._decided.clear()
                for run in await self._runs.with_status("waiting_approval"):
                    if run.id not in self._tasks and await self._due(run):
                        self._begin(run.id, self._resume(run))
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(SWEEP_SECONDS):  # wait_for can swallow a cancellation
                        await self._decided.wait()
        except asyncio.CancelledError:
            tasks = [*self._tasks.values(), *filter(None, [self.read_ahead.task])]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            raise

    async def ask(self, text: str, conversation: str | None = None) -> Answer:
        """Serve a request, and return when its run ends or waits. The run goes on if the caller leaves."""
        return await asyncio.shield(await self._start(text, conversation, lambda _: None))

    async def stream(self, text: str, conversation: str | None = None) -> AsyncIterator[Progress]:
        """Start a run, or refuse at once, and give its progress."""
        queue: asyncio.Queue[Progress | None] = asyncio.Queue()
        task = await self._start(text, conversation, queue.put_nowait)
        task.add_done_callback(lambda _: queue.put_nowait(None))

        async def pieces() -> AsyncIterator[Progress]:
            while piece := await queue.get():
                yield piece
            answer = task.result()
            yield Progress(kind="answer", conversation=answer.conversation, run=answer.run, answer=answer)

        return pieces()

    async def work(
        self,
        prompt: str,
        caller: Caller,
        *,
        last_result: str = "",
        steps: int = 8,
        seconds: float = 900,
        role: str = "",
    ) -> Answer:
        """Do a job's prompt in a fresh context, behind chat, inside the run that `caller.run` names.

        A failure raises `ReachError`. Whoever started the run stores the answer's status: "done", "cancelled" or
        "waiting_approval". A run that is left waiting is resumed and ended here.
        """
        run = await self._runs.get(caller.run or "")
        assignment = Assignment(
            caller=caller.name, tools=caller.tools, steps=steps, seconds=seconds, role=role, identity=caller.stored()
        )
        thread = await self.conversations.start(caller.name, run.id, assignment)
        answer = await self._begin(run.id, self._turn(thread, run, prompt, last_result=last_result, own_run=False))
        if answer.error:
            raise from_code(answer.error.code, answer.answer)
        return answer

    async def cancel(self, run_id: str) -> Run:
        """Stop a run, and withdraw what it proposed that is not yet decided."""
        run = await self._runs.get(run_id)
        if task := self._tasks.get(run.id):
            self._cancelled.add(run.id)
            task.cancel()
            await asyncio.wait([task])
            self._cancelled.discard(run.id)
        elif run.status in ENDED:
            return run
        elif run.status != "waiting_approval":
            raise NotAllowed(f"Run {run.id} does not use the model, and ends by itself.")
        await self._withdraw(run)
        return await self._runs.set_status(run.id, "cancelled")

    async def delete(self, conversation: str) -> Conversation:
        shown = await self.conversations.transcript(conversation)
        for run in [*await self._runs.with_status("running"), *await self._runs.with_status("waiting_approval")]:
            if run.conversation == shown.id and run.id in self._tasks:
                await self.cancel(run.id)
        await self.conversations.delete(shown.id)
        return shown

    async def _start(self, text: str, conversation: str | None, tell: ProgressListener) -> asyncio.Task[Answer]:
        text = text.strip()
        if not text:
            raise InvalidArguments("Say what you want to know, or to have done.")
        if len(text) > LONGEST_REQUEST:
            raise InvalidArguments(f"A request has at most {LONGEST_REQUEST:,} characters.")
        if conversation:
            thread = await self.conversations.get(conversation)
        else:
            thread = await self.conversations.start(" ".join(text.split())[:TITLE_CHARACTERS])
        if thread.assignment:
            raise NotAllowed(f"{thread.id} is the record of a job's run. Start a conversation of your own.")
        self.read_ahead.note_use()
        run = await self._runs.start(conversation=thread.id)
        tell(Progress(kind="started", conversation=thread.id, run=run.id))
        return self._begin(run.id, self._turn(thread, run, text, tell))

    def _begin(self, run_id: str, work: Coroutine[Any, Any, Answer]) -> asyncio.Task[Answer]:
        def ended(task: asyncio.Task[Answer]) -> None:
            del self._tasks[run_id]
            if not task.cancelled() and task.exception():
                log.error("Run %s could not be recorded", run_id, exc_info=task.exception())
            else:
                self._decided.set()  # a decision may have come while it worked

        task = self._tasks[run_id] = asyncio.create_task(work)
        task.add_done_callback(ended)
        return task

    async def _turn(
        self,
        thread: ChatThread,
        run: Run,
        text: str,
        tell: ProgressListener = lambda _: None,
        *,
        last_result: str = "",
        own_run: bool = True,
    ) -> Answer:
        try:
            async with self._lock(thread):
                await self._catch_up(thread)
                turn = Turn(await self.conversations.get(thread.id), run, text, tell, last_result)
                return await self._end(thread, run, await AgentLoop(self._parts, turn).run(), own_run=own_run)
        except asyncio.CancelledError:
            if run.id not in self._cancelled:
                raise
            await self._withdraw(run)
            return await self._end(thread, run, FinalReply("Cancelled."), "cancelled", own_run=own_run)

    async def _catch_up(self, thread: ChatThread) -> None:
        """The model must know of every decision that was taken before this turn."""
        for run in await self._runs.with_status("waiting_approval"):
            if run.conversation == thread.id:
                await self._report(thread, run, [each for each in await self._untold(run) if not each.response])

    async def _resume(self, run: Run) -> Answer:
        thread = await self.conversations.get(run.conversation or run.id)
        async with self._lock(thread):
            answered = await self._report(thread, run, await self._untold(run))
            if not (await deferred_results.deliver(self._parts, self._database, thread, run) or answered):
                return await self._end(thread, run, FinalReply(""))
            await self._runs.set_status(run.id, "running")
            if answered:
                words = " ".join(proposal.response or "" for proposal in answered)
                turn = Turn(await self.conversations.get(thread.id), run, words, lambda _: None, about=answered[-1])
            else:
                turn = await deferred_results.resumed_turn(self._parts, thread, run)
            answer = await self._end(thread, run, await AgentLoop(self._parts, turn).run())
            await self.on_resumed(run, answer)
            return answer

    async def _report(self, thread: ChatThread, run: Run, decided: list[Proposal]) -> list[Proposal]:
        """Tell the person and the model what became of proposals. Returns those that were answered in words."""
        for proposal in decided:
            proposal = self._parts.gateway.shown_to(proposal, caller_of(thread))
            told = final_reply.describe_decision(proposal)
            seen = told
            if returned := result_rendering.format_write_result(proposal.as_json()):
                told, seen = f"{told}\n{returned}", f"{told}\n{result_rendering.as_untrusted_data(returned)}"
            await self.conversations.add(thread, run.id, "assistant", told, seen=seen, notice=True, settles=proposal.id)
        return [proposal for proposal in decided if proposal.response]

    async def _end(
        self, thread: ChatThread, run: Run, ending: FinalReply, status: RunStatus | None = None, *, own_run: bool = True
    ) -> Answer:
        proposals = await self._inbox.of_run(run.id)
        waits = any(proposal.status in OPEN for proposal in proposals) or bool(await self._untold(run))
        waits = waits or bool(await self._parts.gateway.deferred.undelivered(run.id))
        status = status or ("waiting_approval" if waits else "failed" if ending.failed else "done")
        if ending.failed and not ending.error:
            ending = replace(ending, error=Error(code="failed", message=ending.text))
        async with self._database.transaction():
            if ending.text:
                fields = {"seen": ending.seen, "citations": ending.citations}
                await self.conversations.add(thread, run.id, "assistant", ending.text, **fields)
            if own_run:
                said = [entry.text for entry in await self.conversations.of_run(run.id) if entry.role == "assistant"]
                await self._runs.set_status(run.id, status, "\n".join(filter(None, said)))
        return Answer(
            conversation=thread.id,
            run=run.id,
            status=status,
            answer=ending.text,
            proposals=[proposal.id for proposal in proposals],
            citations=ending.citations,
            steps=(await self._runs.get(run.id)).steps,
            error=ending.error if status == "failed" else None,
        )

    async def _due(self, run: Run) -> bool:
        try:
            await self.conversations.get(run.conversation or run.id)
        except NotFound:
            return False
        waits = any(proposal.status in OPEN for proposal in await self._inbox.of_run(run.id))
        jobs = await self._parts.gateway.deferred.undelivered(run.id)
        return not (waits or jobs) or any(job.result for job in jobs) or bool(await self._untold(run))

    async def _untold(self, run: Run) -> list[Proposal]:
        closed = [proposal for proposal in await self._inbox.of_run(run.id) if proposal.status not in OPEN]
        told = {entry.settles for entry in await self.conversations.of_run(run.id)} if closed else set()
        return [proposal for proposal in closed if proposal.id not in told]

    async def _withdraw(self, run: Run) -> None:
        await self._parts.gateway.deferred.cancel(run.id)
        for proposal in await self._inbox.of_run(run.id):
            await self._inbox.withdraw(proposal.id)

    async def _heard(self, proposal: Proposal) -> None:
        if proposal.run and proposal.status not in OPEN:
            self._decided.set()

    def _lock(self, thread: ChatThread) -> asyncio.Lock:
        return self._locks.setdefault(thread.id, asyncio.Lock())
