"""Slows and audits the requests that the listener refuses."""

import asyncio
from contextlib import suppress
from ipaddress import ip_network

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from reach_daemon.errors import RateLimited, ReachError
from reach_daemon.store.audit import AuditLog, AuditRecord

FAILURES = RateLimitItemPerMinute(60)
ROWS = RateLimitItemPerMinute(300)
"""From all addresses together, so that strangers cannot fill the disk quickly."""
STEP_SECONDS = 0.05
LONGEST_SECONDS = 1.0


class FailedAttempts:
    """Counts failures by address. A valid token is never held up, so nobody can lock out others behind one proxy."""

    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def record(self, audit: AuditLog, who: str | None, address: str, what: str, error: ReachError) -> ReachError:
        """Audit a refusal, wait if no principal is known, and return the error to answer with."""
        key = who or _subscriber(address)
        if not self._limiter.hit(FAILURES, key):
            error = RateLimited("Too many requests were refused. Try again in a minute.", {"retry_after": 60})
        limited = isinstance(error, RateLimited)
        if (not limited or self._limiter.hit(RateLimitItemPerMinute(1), key)) and self._limiter.hit(ROWS):
            detail = {"address": address, "error": str(error)}
            await audit.record(AuditRecord("", who or f"network:{address}", what, error.code, detail=detail))
        if not (who or limited):
            failures = FAILURES.amount - self._limiter.get_window_stats(FAILURES, key).remaining
            await asyncio.sleep(min(failures * STEP_SECONDS, LONGEST_SECONDS))
        return error


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64 of addresses."""
    with suppress(ValueError):
        return str(ip_network(f"{address}/64", strict=False)) if ":" in address else address
    return address
