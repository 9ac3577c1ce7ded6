"""Idempotent calls: a request that is sent again with the same id gets its first result, and does not run again."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from typing import Any, Protocol
from weakref import WeakValueDictionary

from reach_daemon.errors import InvalidArguments, ReachError
from reach_daemon.gateway.error_mapping import error_result
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.store.idempotency_keys import IdempotencyStore
from reach_daemon.wire.calls import Result


class SharedRequestIds(Protocol):
    """The request ids that other gateways have taken."""

    async def once(
        self, name: str, caller: Caller, fingerprint: str, run: Callable[[], Awaitable[Result]]
    ) -> tuple[Result, str | None]:
        """Return `run`'s result, or another gateway's with that gateway's name. Raises `ReachError` for neither."""


class IdempotentCalls:
    def __init__(self, gateway: Gateway, requests: IdempotencyStore, shared: SharedRequestIds | None = None) -> None:
        self._shared = shared
        self._gateway = gateway
        self._requests = requests
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(
        self, name: str, arguments: dict[str, Any], caller: Caller, fields: list[str] | None = None
    ) -> Result:
        """Call a tool through the gateway, or return the stored result if the caller's request id was seen before.

        An id that was used for a different request gives an error result. Each token or device has ids of its own,
        for each scope.
        """

        async def run(once: str | None) -> Result:
            return await self._gateway.call(name, arguments, caller, once=once, fields=fields)

        return await self.once(name, arguments, caller, fields, run)

    async def once(
        self,
        name: str,
        arguments: dict[str, Any],
        caller: Caller,
        fields: list[str] | None,
        run: Callable[[str | None], Awaitable[Result]],
    ) -> Result:
        """As `call`, for a request that `run` carries out. It is given the `once` key for a write."""
        request_id = caller.request_id
        if not request_id:
            return await run(None)
        asked = [caller.name, name, arguments, *filter(None, [caller.scope, fields])]
        fingerprint = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        key = json.dumps([caller.credential, caller.scope, request_id]) if caller.credential else request_id

        async def run_and_keep() -> Result:
            # The key covers a crash between storing the proposal and storing its result.
            result = await run(f"request:{key}:{fingerprint}")
            await self._requests.keep(key, fingerprint, result)
            return result

        async with self._locks.setdefault(key, asyncio.Lock()):
            first = await self._requests.first(key)
            if first is None:
                return await self._first(name, arguments, caller, fingerprint, run_and_keep)
        if first[0] == fingerprint:
            return first[1]
        return await self._gateway.audit_refusal(
            name, arguments, caller, error_result(request_id, id_taken(request_id))
        )

    async def _first(
        self,
        name: str,
        arguments: dict[str, Any],
        caller: Caller,
        fingerprint: str,
        run: Callable[[], Awaitable[Result]],
    ) -> Result:
        """Carry out a request whose id is new here. What is not run here is audited, and not kept under the id."""
        if self._shared is None:
            return await run()
        try:
            result, other = await self._shared.once(name, caller, fingerprint, run)
        except ReachError as error:
            refusal = error_result(caller.request_id or "", error)
            return await self._gateway.audit_refusal(name, arguments, caller, refusal)
        return (
            await self._gateway.audit_refusal(name, arguments, caller, result, answered_by=other) if other else result
        )


def id_taken(request_id: str) -> InvalidArguments:
    return InvalidArguments(f'The request id "{request_id}" was used for a different request. Take a new one.')
