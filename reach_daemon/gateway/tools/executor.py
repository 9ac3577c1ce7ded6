"""Runs one call of a tool under its timeout, its retries and its circuit breaker."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import tenacity

from reach_connectors.errors import Uncertain, Unreachable
from reach_daemon.errors import RateLimited, TimedOut, Unavailable
from reach_daemon.gateway.error_mapping import as_sentence
from reach_daemon.gateway.tools.definition import TryAgain
from reach_daemon.wire.traits import Traits

T = TypeVar("T")
Attempt = Callable[[], Awaitable[T]]

SECONDS = 30
SLOW_SECONDS = 3600
FIRST_PAUSE = 0.2
LONGEST_BACKOFF = 10
FAILURES_TO_OPEN = 5
OPEN_SECONDS = 30
LONGEST_REST = 3600
TRANSIENT_ERRORS = (TryAgain, Unreachable, Uncertain)


class CallTimeout(Uncertain):
    """The time ran out while the call was under way."""


@dataclass
class CircuitBreaker:
    """Blocks calls to a tool that keeps failing or has asked for a pause, then lets one through to test it."""

    failures: int = 0
    until: float = 0

    def admit(self, name: str, now: float) -> None:
        """Raise `Unreachable` if the tool may not be called now."""
        if now < self.until:
            why = f"failed {self.failures} times in a row" if self.failures >= FAILURES_TO_OPEN else "asked for a pause"
            raise Unreachable(f"{name} {why}, so it is not called for another {math.ceil(self.until - now)} s")
        if self.failures >= FAILURES_TO_OPEN:
            self.until = now + OPEN_SECONDS

    def record_failure(self, now: float, asked: float) -> None:
        """Count a transient failure. `asked` is the pause that the tool asked for, in seconds."""
        self.failures += 1
        shortest_pause = OPEN_SECONDS if self.failures >= FAILURES_TO_OPEN else 0
        self.until = now + max(min(asked, LONGEST_REST), shortest_pause)

    def record_success(self) -> None:
        """Reset the breaker, because the tool has answered, if only with an error."""
        self.failures, self.until = 0, 0


class Executor:
    """Runs attempts of the person's own tools, with one circuit breaker for each version of each."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._breakers: defaultdict[tuple[str, str, str], CircuitBreaker] = defaultdict(CircuitBreaker)

    async def read(self, name: str, traits: Traits, attempt: Attempt[T], revision: str = "") -> T:
        """Run a read. If the tool is down, raise `TimedOut`, `RateLimited` or `Unavailable`."""
        try:
            return await self.send(name, traits, attempt, revision)
        except CallTimeout as error:
            raise TimedOut(as_sentence(error)) from None
        except TryAgain as error:
            if error.after is None:
                raise Unavailable(as_sentence(error)) from None
            raise RateLimited(as_sentence(error), {"retry_after": error.after}) from None
        except TRANSIENT_ERRORS as error:
            raise Unavailable(as_sentence(error)) from None

    async def send(self, name: str, traits: Traits, attempt: Attempt[T], revision: str = "") -> T:
        """Run a call, and raise its errors as connector errors.

        It raises `Unreachable` only if nothing was sent, because the inbox tries such a write again by itself.
        """
        breaker = self._breakers[name, traits.version, revision]  # a tool that was mended starts afresh
        breaker.admit(name, self._now())
        try:
            value = await _in_time(name, traits, attempt)
        except TRANSIENT_ERRORS as error:
            breaker.record_failure(self._now(), _asked(error))
            raise
        except Exception:
            breaker.record_success()
            raise
        breaker.record_success()
        return value


def timeout_of(traits: Traits) -> float:
    """Return a tool's timeout in seconds: its own, or the default for its kind."""
    return traits.timeout or (SLOW_SECONDS if traits.slow else SECONDS)


async def _in_time(name: str, traits: Traits, attempt: Attempt[T]) -> T:
    seconds, started = timeout_of(traits), time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            try:
                return await attempt()
            except TRANSIENT_ERRORS as error:
                if not (traits.idempotent and traits.retries):
                    raise
                return await _retried(attempt, error, traits.retries, started + seconds - time.monotonic())
    except TimeoutError:
        raise CallTimeout(f"{name} gave no answer in {seconds:g} s") from None


async def _retried(attempt: Attempt[T], first: Exception, retries: int, seconds: float) -> T:
    """Try again after a passing failure, with backoff on top of any pause that the tool asked for.

    tenacity costs as much as the rest of a call, so it comes in only now, and is given the `first` failure as its own.
    """
    errors: list[Exception] = []
    backoff = tenacity.wait_random_exponential(FIRST_PAUSE, max=LONGEST_BACKOFF)

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(TRANSIENT_ERRORS),
        wait=lambda state: _asked(errors[-1]) + backoff(state),
        stop=tenacity.stop_after_attempt(retries + 1) | tenacity.stop_before_delay(seconds),
    )
    async def recorded_attempt() -> T:
        try:
            if not errors:
                raise first
            return await attempt()
        except TRANSIENT_ERRORS as error:
            errors.append(error)
            raise

    try:
        return await recorded_attempt()
    except tenacity.RetryError:
        # A later refusal does not show that an earlier attempt came to nothing.
        raise next((error for error in errors if isinstance(error, Uncertain)), errors[-1]) from None


def _asked(error: BaseException) -> float:
    return max(error.after or 0, 0) if isinstance(error, TryAgain) else 0
