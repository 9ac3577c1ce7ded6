"""Counts calls against rate limits in sliding windows, and queues the calls of a tool that asks for that."""

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from reach_daemon.errors import RateLimited
from reach_daemon.wire.traits import Traits, read_rate


class Limit(NamedTuple):
    """One rate limit: a tool's own, a profile's in total, or a profile's for a pattern of tools."""

    profile: str
    """Empty for a tool's own limit."""
    tools: str
    """Empty for a profile's total."""
    rate: str


class Reached(NamedTuple):
    """A limit that has no room, and the seconds until it has."""

    seconds: float
    limit: Limit


class RateWindows(Protocol):
    """Where the recent calls under each limit are counted."""

    async def take(self, limits: Sequence[Limit]) -> Reached | None:
        """Count one call against all the limits. If any has no room, count nothing and return the longest wait."""

    async def wait(self, limit: Limit, ahead: int = 0) -> float:
        """Return the seconds until a limit has room for a call that has `ahead` others before it. Counts nothing."""


class LocalWindows:
    """`RateWindows` in this process's memory."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._calls: defaultdict[Limit, deque[float]] = defaultdict(deque)

    async def take(self, limits: Sequence[Limit]) -> Reached | None:
        now = self._now()
        if reached := [Reached(seconds, limit) for limit in limits if (seconds := self._wait(limit, 0, now))]:
            return max(reached)
        for limit in limits:
            self._calls[limit].append(now)
        return None

    async def wait(self, limit: Limit, ahead: int = 0) -> float:
        return self._wait(limit, ahead, self._now())

    def _wait(self, limit: Limit, ahead: int, now: float) -> float:
        (most, period), calls = read_rate(limit.rate), self._calls[limit]
        while calls and calls[0] + period <= now:
            calls.popleft()
        periods, place = divmod(ahead, most)
        must_leave = len(calls) + place - most
        return periods * period + (calls[must_leave] + period - now if must_leave >= 0 else 0)


@dataclass
class _Queue:
    """The calls that wait at one limit. An `asyncio.Lock` is granted in the order of asking."""

    entry: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Calls join one at a time, since asking Redis takes a while and each must know how many are ahead of it."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    depth: int = 0


class RateLimiter:
    """Lets calls through at the rates that cover them. Only a tool's own limit is waited for, never a profile's."""

    def __init__(self, windows: RateWindows) -> None:
        self._windows = windows
        self._queues: defaultdict[str, _Queue] = defaultdict(_Queue)

    async def admit(self, limits: Sequence[Limit], traits: Traits) -> bool:
        """Count a call, and return whether it had to queue first. Raises `RateLimited`, and then counts nothing."""
        own = next((limit for limit in limits if not limit.profile), None) if traits.queue_seconds else None
        if own is None:
            if limits and (reached := await self._windows.take(limits)):
                raise _refusal(reached)
            return False
        queue = self._queues[own.tools]
        async with queue.entry:
            if not queue.depth and not await self._windows.take(limits):
                return False
            await self._check_room(queue, own, limits, traits)
        await self._wait_in(queue, own, limits, traits)
        return True

    async def _check_room(self, queue: _Queue, own: Limit, limits: Sequence[Limit], traits: Traits) -> None:
        for limit in limits:
            if limit != own and (seconds := await self._windows.wait(limit)):
                raise _refusal(Reached(seconds, limit))
        expected = Reached(await self._windows.wait(own, queue.depth), own)
        if expected.seconds > traits.queue_seconds:
            raise _too_long(expected, traits)
        if queue.depth >= traits.queue_depth:
            raise _refusal(expected, f", and its queue of {traits.queue_depth} is full")

    async def _wait_in(self, queue: _Queue, own: Limit, limits: Sequence[Limit], traits: Traits) -> None:
        queue.depth += 1
        try:
            async with asyncio.timeout(traits.queue_seconds), queue.turn:
                while reached := await self._windows.take(limits):
                    if reached.limit != own:
                        raise _refusal(reached)
                    await asyncio.sleep(reached.seconds)
        except TimeoutError:
            raise _too_long(Reached(await self._windows.wait(own, queue.depth - 1), own), traits) from None
        finally:
            queue.depth -= 1


def _too_long(reached: Reached, traits: Traits) -> RateLimited:
    return _refusal(reached, f", and a call waits at most {traits.queue_seconds:g} s")


def _refusal(reached: Reached, queueing: str = "") -> RateLimited:
    wait, (profile, tools, rate) = max(math.ceil(reached.seconds), 1), reached.limit
    whose = " with ".join(filter(None, (profile, tools)))
    return RateLimited(f"The limit for {whose} is {rate}{queueing}. Try again in {wait} s.", {"retry_after": wait})
