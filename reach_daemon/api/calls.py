"""Routes for tools and their audit."""

from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.routing import Route

from reach_daemon.api.http import body, query, route
from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.calls import Gateway, failure
from reach_daemon.gateway.repeats import Repeats
from reach_daemon.gateway.tool import Caller
from reach_daemon.store.audit import AuditLog
from reach_daemon.store.database import new_id
from reach_daemon.wire.base import Shape
from reach_daemon.wire.calls import Audit, Result, Tools, Verdict


class Identity(Shape):
    agent_id: str | None = None
    user_scope: str | None = None


class Intent(Shape):
    action: str
    params: dict[str, Any] = {}
    fields: list[str] | None = None


class Call(Shape):
    protocol: Literal["agent-reach/v1"] = "agent-reach/v1"
    request_id: str | None = Field(default=None, max_length=200)
    identity: Identity | None = None
    intent: Intent


class AuditQuery(Shape):
    request: str | None = None
    limit: int = Field(default=200, ge=1, le=100_000)


def routes(gateway: Gateway, repeats: Repeats, audit: AuditLog) -> list[Route]:
    async def tools(_: Request) -> Tools:
        return Tools(tools=gateway.tools(Caller()))

    async def call(request: Request) -> Result:
        asked = await body(request, Call)
        name, arguments = asked.intent.action, asked.intent.params
        if profile := asked.identity and asked.identity.agent_id:
            refused = failure(asked.request_id or new_id(), NotAllowed(f'There is no profile called "{profile}".'))
            return await gateway.audited(name, arguments, Caller(profile), refused)
        return await repeats.call(name, arguments, Caller(request_id=asked.request_id))

    async def entries(request: Request) -> Audit:
        asked = query(request, AuditQuery)
        return Audit(entries=await audit.entries(asked.request, asked.limit))

    async def verify(_: Request) -> Verdict:
        return await audit.verify()

    return [
        route("GET", "/tools", tools),
        route("POST", "/calls", call),
        route("GET", "/audit", entries),
        route("GET", "/audit/verify", verify),
    ]
