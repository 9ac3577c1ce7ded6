"""Routes that list and call tools, and that read the audit."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, parse_body, parse_query, route
from reach_daemon.api.principals import Principal, Right, principal_of
from reach_daemon.gateway.audit.stats import tool_stats
from reach_daemon.gateway.idempotency import IdempotentCalls
from reach_daemon.gateway.intents.described_calls import DescribedCalls
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.reads.result_digest import digest_result
from reach_daemon.gateway.tools.definition import OWNER, Caller
from reach_daemon.models.client import ModelClient
from reach_daemon.store.audit import AuditLog
from reach_daemon.wire.base import Problem, Shape
from reach_daemon.wire.calls import Audit, Result, Stats, Tools, Verdict

CALLBACK_SECONDS = 30.0
"""How long one request waits for a callback, which may take days. An open request holds up a change of settings."""


class Identity(Shape):
    """The profile that a request asks to run under, and the user that it acts for."""

    agent_id: str | None = None
    user_scope: str | None = Field(default=None, max_length=200)

    def caller(self, principal: Principal, request_id: str | None = None) -> Caller:
        """Return the gateway's caller. Raises `NotAllowed` if the principal may not use this identity."""
        return principal.caller(self.agent_id or None, self.user_scope or None, request_id)


def confined_caller(request: Request) -> Caller | None:
    """Return the caller to whose own results a request is confined, or None if its principal may read everyone's."""
    principal = principal_of(request)
    return None if Right.READ in principal.rights else parse_query(request, Identity).caller(principal)


class Intent(Shape):
    action: str | None = None
    description: str | None = Field(default=None, max_length=2000)
    """What is wanted, in words. It stands in for the action or the params, if they are left out."""
    params: dict[str, Any] = {}
    fields: list[str] | None = Field(default=None, max_length=200)

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if self.action is None and self.description is None:
            raise ValueError("give an action, which is a tool's name, or a description of what is wanted")
        return self


class CallRequest(Shape):
    protocol: Literal["agent-reach/v1"] = "agent-reach/v1"
    request_id: str | None = Field(default=None, max_length=200)
    identity: Identity | None = None
    intent: Intent
    shaped: bool = False
    """Whether to return a short digest of the data, fit for a model's context."""


class ResultQuery(Shape):
    wait: bool = False
    shaped: bool = False


class StatsQuery(Shape):
    days: float = Field(default=7, gt=0, le=3650)


class AuditQuery(Shape):
    request: str | None = None
    limit: int = Field(default=200, ge=1, le=100_000)


def routes(
    gateway: Gateway,
    idempotent_calls: IdempotentCalls,
    model: ModelClient,
    audit: AuditLog,
    load_problems: Callable[[], list[Problem]],
) -> list[ApiRoute]:
    """Return the routes. `load_problems` says why any of the person's own tools did not load."""
    described = DescribedCalls(gateway, idempotent_calls, model)

    async def tools(request: Request) -> Tools:
        caller = parse_query(request, Identity).caller(principal_of(request))
        return Tools(tools=gateway.tools(caller), problems=load_problems() if caller.name == OWNER else [])

    async def stats(request: Request) -> Stats:
        return await tool_stats(audit, parse_query(request, StatsQuery).days)

    async def call(request: Request) -> Result:
        asked = await parse_body(request, CallRequest)
        intent, caller = asked.intent, (asked.identity or Identity()).caller(principal_of(request), asked.request_id)
        if intent.description is None:
            answer = await idempotent_calls.call(intent.action or "", intent.params, caller, intent.fields)
            answer = answer.model_copy(update={"tool": intent.action})
        else:
            answer = await described.call(intent.action, intent.description, intent.params, caller, intent.fields)
        return digest_result(answer) if asked.shaped else answer

    async def waited_for(job: str, *, only_of: Caller | None) -> Result:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(CALLBACK_SECONDS):
                    return await gateway.result(job, wait=True, only_of=only_of)
            if await gateway.callbacks.get(job):
                return await gateway.result(job, only_of=only_of)

    async def result(request: Request, job: str) -> Result:
        asked = parse_query(request, ResultQuery)
        answer = await (waited_for if asked.wait else gateway.result)(job, only_of=confined_caller(request))
        return digest_result(answer) if asked.shaped else answer

    async def entries(request: Request) -> Audit:
        asked = parse_query(request, AuditQuery)
        return Audit(entries=await audit.entries(asked.request, asked.limit))

    async def verify(_: Request) -> Verdict:
        return await audit.verify()

    return [
        route("GET", "/tools", Right.CALL, tools),
        route("GET", "/tools/stats", Right.READ, stats),
        route("POST", "/calls", Right.CALL, call),
        route("GET", "/calls/{job}", Right.CALL, result),
        route("GET", "/audit", Right.READ, entries),
        route("GET", "/audit/verify", Right.READ, verify),
    ]
