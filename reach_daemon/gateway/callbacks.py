"""Calls that a service completes later: by a callback, else by a poll of their status, else by a timeout.

A call is stored before it is sent, so a callback may come at any moment after that. The first ending is committed with
its audit row and stands. A call that waits holds no task: its deferred read or its proposal is woken when it ends.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol

from reach_connectors.errors import Uncertain
from reach_daemon.clock import Clock
from reach_daemon.errors import RateLimited, SettingsError, TimedOut, Unauthenticated, Unavailable
from reach_daemon.gateway.error_mapping import as_reach_error, as_sentence
from reach_daemon.gateway.tools.definition import ToolOutput
from reach_daemon.gateway.webhook_signatures import NOT_SIGNED
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.callbacks import Callback, CallbackStore, Ending
from reach_daemon.wire.base import Error

log = logging.getLogger(__name__)

PATH = "/callbacks"
MOST_WAITING = 1000
POLLS_AT_ONCE = 16
LOOK_SECONDS = 30
GRACE_SECONDS = 60
"""Nothing times out this soon after a start, so that a service can repeat a callback that found Reach stopped."""
KEPT_SECONDS = 28 * 86400
"""Less than a deferred read is kept, since a read's callback has the id of its job."""

ADDRESS: ContextVar[tuple[str, str]] = ContextVar("callback")
"""The id and the address of the callback, while a tool sends its request."""


class CallbackService(Protocol):
    """What a tool that completes by callback knows of its service."""

    wait: float
    """Seconds until a call times out."""
    poll: float
    """Seconds between two polls."""

    async def verified(self, headers: Mapping[str, str], body: bytes) -> dict[str, Any]:
        """Return a callback's data. Raises `Unauthenticated` unless the service has signed it."""

    async def status(self, call: Callback) -> dict[str, Any] | None:
        """Ask how a call stands. Returns None if there is no address to ask."""

    def ending(self, data: dict[str, Any], *, called_back: bool) -> Ending | None:
        """Return the ending that the service's data tells of, or None if the work goes on."""


async def _nothing(*_: object) -> None:
    return None


class Callbacks:
    """Sends, awaits and ends such calls. `run` does the polling and the timing out."""

    def __init__(self, store: CallbackStore, audit: AuditLog, clock: Clock, url: str | None) -> None:
        self.service: Callable[[str, str], Awaitable[CallbackService | None]] = _nothing
        """Finds the service of a tool's name and version, if that tool completes by callback."""
        self.wake_read: Callable[[str], Awaitable[None]] = _nothing
        self.wake_write: Callable[[str], Awaitable[None]] = _nothing
        self.get = store.get
        self._store = store
        self._audit = audit
        self._clock = clock
        self._url = url
        self._opened = time.monotonic()
        self._lock = asyncio.Lock()
        self._changed = asyncio.Event()
        self._polling: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def send(self, call: Callback, service: CallbackService, send: Callable[[], Awaitable[ToolOutput]]) -> None:
        """Store a call and send it. Raises as `send` does, but only if the service has certainly not taken it."""
        if not self._url:
            raise SettingsError(f"{call.tool} completes by callback, which needs the listener. Set [web] listen.")
        async with self._lock:
            if not (sent_before := await self.get(call.id)):
                if len(await self._store.waiting()) >= MOST_WAITING:
                    raise RateLimited(f"{MOST_WAITING} calls wait for a callback, which is the limit.")
                now = self._now()
                times = {"started": now, "deadline": now + service.wait, "due": now + min(service.poll, service.wait)}
                await self._store.save(call.model_copy(update=times))
        self._changed.set()
        try:
            reply = await self._with_address(call.id, send)
        except Exception as error:
            if isinstance(error, Uncertain) or sent_before:
                await self._note(call.id, news=as_sentence(as_reach_error(error)))
            elif await self._forget(call.id):
                raise
        else:
            await self._note(call.id, reply=reply)
            if ending := service.ending(reply, called_back=False):
                await self._end(call.id, ending, "reply")

    async def receive(self, callback_id: str, headers: Mapping[str, str], body: bytes) -> str:
        """Take a callback, and return once it is on the disk: "accepted", "progress", "repeated" or "late"."""
        if not (call := await self.get(callback_id)):
            raise Unauthenticated(NOT_SIGNED)
        if not (service := await self.service(call.tool, call.version)):
            raise Unavailable("The tool that made this call is not loaded.")
        data = await service.verified(headers, body)
        if ending := service.ending(data, called_back=True):
            return await self._end(call.id, ending, "callback")
        await self._note(call.id, news="Its last callback said neither `done` nor `failed`.")
        return "progress"

    async def cancel(self, callback_id: str) -> None:
        """Stop waiting for a call, if there is one. The service is not told."""
        await self._end(callback_id, Ending(error=Error(code="failed", message="It was cancelled.")), "cancel")

    async def prune(self) -> None:
        await self._store.prune(self._clock.confirmed().timestamp() - KEPT_SECONDS)

    async def run(self) -> None:
        """Poll and time out the calls as they fall due, until cancelled."""
        while True:
            self._changed.clear()
            busy, now = set(self._polling), self._now()
            waiting = {key: due for key, due in (await self._store.waiting()).items() if key not in busy}
            for key in [key for key, due in waiting.items() if due <= now][: POLLS_AT_ONCE - len(busy)]:
                self._polling.add(key)
                self._spawn(self._look(key))
            pause = min((due - now for due in waiting.values() if due > now), default=LOOK_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(min(pause, LOOK_SECONDS) if waiting or busy else None):
                    await self._changed.wait()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _with_address(self, callback_id: str, send: Callable[[], Awaitable[ToolOutput]]) -> dict[str, Any]:
        token = ADDRESS.set((callback_id, f"{self._url}{PATH}/{callback_id}"))
        try:
            return dict((await send()).data)
        finally:
            ADDRESS.reset(token)

    async def _look(self, callback_id: str) -> None:
        try:
            if (call := await self.get(callback_id)) and not call.ending:
                await self._poll(call)
        finally:
            self._polling.discard(callback_id)
        self._changed.set()

    async def _poll(self, call: Callback) -> None:
        service, news = await self.service(call.tool, call.version), call.news
        try:
            if service and (data := await service.status(call)) is not None:
                if ending := service.ending(data, called_back=False):
                    await self._end(call.id, ending, "poll")
                    return
                news = "Its status said neither `done` nor `failed`."
        except Exception as error:
            news = f"Its status could not be read. {as_sentence(as_reach_error(error))}"
        now, seconds = self._now(), call.deadline - call.started
        left = max(call.deadline - now, self._opened + min(GRACE_SECONDS, seconds) - time.monotonic())
        if left > 0:
            await self._note(call.id, news=news, due=now + min(left, service.poll if service else LOOK_SECONDS))
            return
        doubt = "The request got no answer, so it may not have arrived." if call.reply is None else ""
        message = " ".join(filter(None, [f"{call.tool} got no result in {seconds:g} s.", doubt, news]))
        await self._end(call.id, Ending(error=Error(code=TimedOut.code, message=message)), "timeout")

    async def _note(self, callback_id: str, **fields: object) -> None:
        async with self._lock:
            if (call := await self.get(callback_id)) and not call.ending:
                await self._store.save(call.model_copy(update=fields))

    async def _forget(self, callback_id: str) -> bool:
        """Delete a call that the service refused, unless it has called back all the same."""
        async with self._lock:
            if (call := await self.get(callback_id)) and call.ending:
                return False
            await self._store.delete(callback_id)
            return True

    async def _end(self, callback_id: str, ending: Ending, by: str) -> str:
        async with self._lock:
            call = await self.get(callback_id)
            if not call or (call.ending and by != "callback"):
                return "repeated"
            timed_out = bool(call.ending and call.ending.error and call.ending.error.code == TimedOut.code)
            # A write that timed out is in doubt, so a late answer is still news. A read's caller has had its answer.
            stands = call.ending is None or (timed_out and call.job is None)
            outcome = "accepted" if stands else "late" if timed_out else "repeated"
            detail = {"tool": call.tool, "by": by} | (ending.as_json() if outcome == "late" else {})
            entry = AuditRecord(call.request_id, "reach", "completion", outcome, detail=detail)
            ended = call.model_copy(update={"ending": ending})
            await self._audit.record(entry, partial(self._store.save, ended) if stands else None)
        if stands:
            self._spawn(self._wake(call))
        return outcome

    async def _wake(self, call: Callback) -> None:
        if call.job:
            await self.wake_read(call.job)
        elif proposal := await self._store.proposal_of(call.id):
            await self.wake_write(proposal)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                log.error("A call that waits for its callback could not be looked after", exc_info=task.exception())

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)

    def _now(self) -> float:
        return self._clock.now().timestamp()
