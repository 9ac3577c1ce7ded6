"""One round of the fault-injection benchmark: propose a change, approve it under faults, check it, and undo it."""

import random
import time
from contextlib import AsyncExitStack, nullcontext
from datetime import datetime

from benchmarks import fault_kinds
from benchmarks.fault_kills import approve_and_kill, opened
from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import WEDNESDAY

YEAR = 365 * 86400
RESTORES = ["restore", "restore over damaged records", "restore by copying"]
SHARES = {"source fault": 0.7, "restart": 0.03, "clock jump": 0.04, "restore": 0.06, "fault in the undo": 0.25}
MOST_STEPS = 12


class Wrong(Exception):
    """Something was lost, doubled or in a false status."""


class Batch:
    """Plays the person in one home. Each round ends with its undo, so the next starts from the same state."""

    def __init__(self, world, chance, tally):
        self.world, self.chance, self.tally = world, chance, tally
        self.app, self._running = None, AsyncExitStack()
        self._epoch = datetime.fromisoformat(WEDNESDAY).timestamp() - time.monotonic()

    async def start(self, ahead=0):
        await self.stop()
        self.app = await self._running.enter_async_context(opened(self.world.home.paths, self._now() + ahead))

    async def stop(self):
        await self._running.aclose()

    async def round(self, change, kill):
        """Returns whether the sources are left as they were found."""
        self.change, self.drawn, self.settled = change, [], False
        self.forgotten = False
        self.before = self.world.state()
        self.after = change.applied_to(self.before)
        await self._propose()
        bring_back = await self._back_up() if self._draws("restore") else None
        await self._approve_under_faults(kill)
        applied = await self._see_through()
        if bring_back:
            await self.stop()
            bring_back()
            await self.start()
            self.forgotten = self.proposal != self.first and "restore" not in self.drawn
            self.proposal = self.first
            applied = await self._see_through(was_made=applied)
        self._expect(self.after if applied else self.before, "in the end")
        if change.tool == "ship":
            return True
        if applied and not self.settled:
            await self._undo()
        return not self.settled

    async def _propose(self):
        await self.app.sources.calendars.refresh()
        result = await self.app.gateway.call(self.change.tool, self.change.arguments, Caller())
        if result.status != "pending":
            raise Wrong(f"it could not be planned: {result.summary}")
        self.first = self.proposal = result.proposal_id
        self.planned = await self.app.ledger.proposals.get(self.proposal)

    async def _back_up(self):
        await self.stop()
        bring_back = fault_kinds.backup(self.world.home, self._note(self.chance.choice(RESTORES)))
        await self.start()
        return bring_back

    async def _approve_under_faults(self, kill):
        fault = self._source_fault() if self._draws("source fault") else None
        restart, jump = self._draws("restart"), self._draws("clock jump")
        with fault or nullcontext():
            if kill:
                await self._approve_and_kill()
            else:
                await self.app.inbox.approve(self.proposal)
            if jump:
                self._note("clock jump")
                await self.start(ahead=YEAR)
                await self.app.inbox.expire()
                await self.app.inbox.resume()
            if restart:
                self._note("restart")
            if kill or jump or restart:
                await self.start()
                await self.app.inbox.resume()

    async def _approve_and_kill(self):
        await self.stop()
        steps = [0] + [*range(1, len(self.planned.plan.patches) + 1)] * 2
        step, delay = self.chance.choice(steps), self.chance.random() * self.chance.choice([0.002, 0.02, 0.1])
        approve_and_kill(self.world.home.paths, self._now(), self.proposal, step, delay)
        self._note(f"killed {self.world.stage(self.proposal)}")

    async def _see_through(self, was_made=False):
        """With the faults over, decide as a person would. Returns whether it ended as applied."""
        inbox = self.app.inbox
        for _ in range(MOST_STEPS):
            await inbox.expire()
            record = await self._checked_record(was_made)
            if record.status == "applied":
                return True
            if record.replaced_by:
                self.proposal = record.replaced_by
            elif record.status == "pending":
                await self._approve_again()
            elif record.status == "failed" and "refusal" in self.drawn:
                return False
            elif record.status not in ("approved", "unknown"):
                raise Wrong(f"it is {record.status}: {record.note}")
            else:
                await inbox.resume()
                if (await inbox.get(self.proposal)).status == "unknown":
                    await self._settle()
        raise Wrong(f"it stays {record.status}: {record.note}")

    async def _checked_record(self, was_made):
        """The proposal's record, whose status must be true of the sources."""
        proposals = self.app.ledger.proposals
        record = await proposals.get(self.proposal)
        held = self.world.state(self.change.effects)
        if record != await proposals.get(self.proposal):  # the retry in the background moved it on
            return await self._checked_record(was_made)
        under_way = record.journal and (record.journal.done or record.journal.sent or record.journal.setback)
        if record.status == "unknown" or under_way or (was_made and record.replaced_by):
            return record
        expected = self.after if record.status == "applied" else self.before
        if any(held[place] != expected[place] for place in held):
            raise Wrong(f"it is {record.status}, and the sources hold {_short(held)}")
        return record

    async def _approve_again(self):
        try:
            await self.app.inbox.approve(self.proposal)
        except NotAllowed as error:
            raise Wrong(str(error)) from None

    async def _settle(self):
        """Only a service cannot say what became of a write, and lost records of a fresh plan that took its place."""
        if self.change.tool != "ship" and not self.forgotten:
            raise Wrong(f"it stays unknown: {(await self.app.inbox.get(self.proposal)).note}")
        self.tally["settled by the person"] += 1
        self.settled, done = True, self.world.state() != self.before
        if (await self.app.inbox.settle(self.proposal, done=done)).status == "failed":
            earlier = self.first
            await self._propose()
            self.first = earlier

    async def _undo(self):
        fault = self._source_fault(" in an undo") if self._draws("fault in the undo") else nullcontext()
        with fault:
            await self.app.inbox.undo(self.proposal)
        for _ in range(MOST_STEPS):
            await self.app.inbox.resume()
            proposal = await self.app.inbox.get(self.proposal)
            if proposal.status == "undone":
                return self._expect(self.before, "after the undo")
            if proposal.status == "applied":
                self._expect(self.after, "after an undo that was refused")
                await self.app.inbox.undo(self.proposal)
        raise Wrong(f"the undo leaves it {proposal.status}: {proposal.note}")

    def _source_fault(self, when=""):
        place = self.chance.choice(list(self.change.effects))
        fault = self.chance.choice(fault_kinds.source_faults(place))
        self._note(fault.__name__.replace("_", " ") + when)
        return fault(self.world, place, random.Random(self.chance.random()))

    def _expect(self, expected, when):
        if wrong := {place: held for place, held in self.world.state().items() if held != expected[place]}:
            raise Wrong(f"{when} the sources hold {_short(wrong)}")

    def _draws(self, what):
        return self.chance.random() < SHARES[what]

    def _note(self, fault):
        self.drawn.append(fault)
        self.tally[fault] += 1
        return fault

    def _now(self):
        return self._epoch + time.monotonic()


def _short(state):
    return {place: f"{held[:90]!r}…{held[-40:]!r}" if isinstance(held, str) else held for place, held in state.items()}
