"""Calls, errors and latency for each tool, counted from the audit."""

import asyncio
import math
from collections import Counter, defaultdict

from reach_daemon.store.audit import AuditLog, CallTiming
from reach_daemon.wire.calls import FAULTS, Latency, Stats, ToolStats

DECISIONS = (
    "approve",
    "reject",
    "respond",
    "withdraw",
    "edit",
    "settle",
    "undo",
    "ask_undo",
    "expire",
    "reopen",
    "completion",
    "audit",
)
MOST_ROWS = 100_000


async def tool_stats(audit: AuditLog, days: float) -> Stats:
    """Count the calls, errors and latencies of each tool and version over the last `days`."""
    rows = await audit.timings(days, MOST_ROWS)
    return Stats(tools=await asyncio.to_thread(_counted, rows), truncated=len(rows) >= MOST_ROWS)


def _counted(rows: list[CallTiming]) -> list[ToolStats]:
    groups: defaultdict[tuple[str, str, bool], list[CallTiming]] = defaultdict(list)
    for row in rows:
        if _is_write(row):
            groups[row.tool or row.what, "", False].append(row)
        elif _is_call(row):
            groups[row.what, row.version or "", row.shadow].append(row)
    return [_stats(*key, groups[key]) for key in sorted(groups)]


def _stats(name: str, version: str, shadow: bool, rows: list[CallTiming]) -> ToolStats:
    calls = [row for row in rows if not _is_write(row)]
    stages = defaultdict(list, total=[row.milliseconds for row in calls])
    for row in rows:
        for stage, milliseconds in ({"write": row.milliseconds} if _is_write(row) else row.stages).items():
            stages[stage].append(milliseconds)
    return ToolStats(
        name=name,
        version=version or None,
        shadow=shadow,
        calls=len(calls),
        errors=Counter(row.outcome for row in rows if row.outcome in FAULTS),
        cached=sum(row.cached for row in rows),
        fallbacks=sum(row.fallback for row in rows),
        differs=sum(row.outcome == "differs" for row in rows),
        stages={stage: _latency(sorted(times)) for stage, times in stages.items() if times},
    )


def _is_call(row: CallTiming) -> bool:
    """Whether an audit row counts as one call. A deferred read has two rows, and only that of its result counts."""
    started = row.outcome == "pending" and not row.proposed
    names_a_tool = row.what not in DECISIONS and not {":", " "} & set(row.what)  # unlike a token, a job or a route
    return not started and row.outcome != "unknown_tool" and bool(row.stages or names_a_tool)


def _is_write(row: CallTiming) -> bool:
    return row.what == "write" and row.proposed and not row.stages


def _latency(times: list[float]) -> Latency:
    p50, p95, p99 = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95, 0.99))
    return Latency(p50=p50, p95=p95, p99=p99)
