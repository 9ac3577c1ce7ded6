"""Stores the proposal of a permitted write, applies the standing rules, and shows it to its caller."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from reach_daemon.config.settings import Settings
from reach_daemon.config.values import RESERVED_JOB_NAMES
from reach_daemon.errors import ReachError
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.proposals.auto_approval import TOKEN, covering_rule
from reach_daemon.gateway.proposals.inbox import Inbox
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.proposals.planner import ProposalPlanner
from reach_daemon.gateway.proposals.redaction import error_without_existing_items, without_existing_items
from reach_daemon.gateway.tools.definition import OWNER, Arguments, Caller, Tool, WriteTool
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.gateway.tools.rate_limits import Limit, LocalWindows
from reach_daemon.gateway.tools.registry import ToolRegistry
from reach_daemon.store.database import new_id
from reach_daemon.store.plans import Plan
from reach_daemon.wire.calls import Proposal

ATTENDED = (OWNER, "chat")
"""The callers whose answers the person reads at once."""
MOST_OPEN_PROPOSALS = 5000
MOST_OPEN_FOR_TOKENS = 4000
"""Tokens are refused sooner, so that they cannot shut the person out of their own inbox."""
ALERT_RATE = "5/hour"
"""How many of one token's proposals notify, so that it cannot keep a phone ringing."""


class Proposer:
    def __init__(
        self,
        registry: ToolRegistry,
        permissions: Permissions,
        planner: ProposalPlanner,
        ledger: Ledger,
        inbox: Inbox,
        settings: Settings,
    ) -> None:
        self.job_names: Callable[[], Collection[str]] = tuple
        self._registry = registry
        self._permissions = permissions
        self._planner = planner
        self._ledger = ledger
        self._inbox = inbox
        self._rules = settings.rules
        self._profiles = [profile.name for profile in settings.profiles]
        self._alerts = LocalWindows()
        self._keys: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def shown_to(self, proposal: Proposal, caller: Caller) -> Proposal:
        """Return a proposal without the existing items that the caller's profiles may not read."""
        tools = map(self._registry.get, dict.fromkeys([proposal.tool, *(change.tool for change in proposal.changes)]))
        reader = next(filter(None, (self._forbidden_reader(tool, caller) for tool in tools)), None)
        return without_existing_items(proposal, reader) if reader else proposal

    def _forbidden_reader(self, tool: Tool | None, caller: Caller) -> str | None:
        """Name a reading tool that the caller would need to see a write's preview, or return None if it has one."""
        if not isinstance(tool, WriteTool) or not tool.readers:
            return None
        readers, caller = map(self._registry.get, tool.readers), replace(caller, tools=None)
        allowed = any(reader and not self._permissions.refusal(reader, caller) for reader in readers)
        return None if allowed else tool.readers[0]

    async def propose_write(
        self,
        tool: WriteTool[Any],
        arguments: Arguments,
        caller: Caller,
        once: str | None,
        stages: StageTimer,
        warnings: Sequence[str],
    ) -> Proposal:
        """Propose a write, and return the proposal or raise its error as the caller may see it."""
        with self._errors_shown_to(caller, tool, arguments):
            return self.shown_to(await self.propose(tool, arguments, caller, once, stages, warnings), caller)

    async def plan_step(self, tool: WriteTool[Any], arguments: Arguments, caller: Caller) -> Plan:
        """Plan a composite's writing step at the level that it would have alone. Nothing is stored."""
        with self._errors_shown_to(caller, tool, arguments):
            record = await self._planner.draft(tool, arguments, caller)
        return record.plan.model_copy(update={"level": record.level})

    @contextmanager
    def _errors_shown_to(self, caller: Caller, tool: WriteTool[Any], arguments: Arguments) -> Iterator[None]:
        try:
            yield
        except ReachError as error:
            if reader := self._forbidden_reader(tool, caller):
                raise error_without_existing_items(error, arguments.model_dump(), reader) from None
            raise

    async def propose(
        self,
        tool: WriteTool[Any],
        arguments: Arguments,
        caller: Caller,
        once: str | None,
        stages: StageTimer,
        warnings: Sequence[str] = (),
    ) -> Proposal:
        """Plan a call and store its proposal, which is approved at once if a standing rule covers it."""
        async with self._keys.setdefault(once or new_id(), asyncio.Lock()):
            if once and (earlier := await self._ledger.proposals.with_key(once)):
                return earlier.to_proposal()
            most = MOST_OPEN_FOR_TOKENS if (caller.principal or "").startswith(TOKEN) else MOST_OPEN_PROPOSALS
            if await self._ledger.proposals.count_open() >= most:
                raise ReachError(f"The inbox is at its limit of {most} open proposals. Decide some.")
            try:
                record = (await self._planner.draft(tool, arguments, caller)).changed(once=once)
            finally:
                stages.end("plan")
            if warnings:
                shown = [*record.plan.warnings, *warnings]
                record = record.changed(plan=record.plan.model_copy(update={"warnings": shown}))
            rule = None if warnings else covering_rule(self._rules, record, caller.above, self._local_callers())
            record, alert = record.changed(decided_by=rule), "" if rule else await self._alert_for(caller)
            await self._ledger.commit(
                record, caller.label, tool.name, seconds=stages.seconds, stages=stages, alert=alert
            )
        if not rule:
            return record.to_proposal()
        is_job = not (caller.profile or caller.principal or caller.name in ATTENDED)
        return await self._inbox.approve(record.id, by=rule, unattended=is_job)

    async def _alert_for(self, caller: Caller) -> str:
        """Return the title of a waiting proposal's notification, or "". Nobody else tells the person of a token's."""
        who = caller.principal or ""
        if not who.startswith(TOKEN) or await self._alerts.take([Limit(who, "", ALERT_RATE)]):
            return ""
        return f"{who} asks for your approval"

    def _local_callers(self) -> set[str]:
        return {*RESERVED_JOB_NAMES, *self._profiles, *self.job_names()}
