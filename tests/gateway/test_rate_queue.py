import asyncio
from itertools import cycle

import pytest
from pydantic import ValidationError

from reach_daemon.errors import RateLimited
from reach_daemon.gateway.tools.rate_limits import Limit, LocalWindows, RateLimiter
from reach_daemon.wire.traits import Traits
from tests.support.governed import Probe, ask, governing

OWN = Limit("", "orders", "2/minute")


@pytest.fixture
async def clock(monkeypatch):
    """The event loop's clock, which `await clock(seconds)` moves on a second at a time."""
    loop, now = asyncio.get_running_loop(), [0.0]
    monkeypatch.setattr(loop, "time", lambda: now[0])

    async def advance(seconds):
        for step in [0, *[1] * seconds]:
            now[0] += step
            for _ in range(50):
                await asyncio.sleep(0)

    return advance


class DistantWindows(LocalWindows):
    """Answers later, as Redis does, and answers a second question before the first."""

    delays = cycle([2, 0])

    async def take(self, limits):
        await self._travel()
        return await super().take(limits)

    async def wait(self, limit, ahead=0):
        await self._travel()
        return await super().wait(limit, ahead)

    async def _travel(self):
        for _ in range(1 + next(self.delays)):
            await asyncio.sleep(0)


def caller(windows=LocalWindows, **traits):
    """Return a function that starts a call, whose result is when it was let through or why it was not."""
    loop = asyncio.get_running_loop()
    limiter = RateLimiter(windows(loop.time))

    async def call(*others):
        try:
            await limiter.admit([OWN, *others], Traits(rate=OWN.rate, **traits))
        except RateLimited as error:
            return str(error)
        return loop.time()

    return lambda *others: asyncio.create_task(call(*others))


async def test_a_refused_call_does_not_count_and_the_window_moves():
    windows = LocalWindows(iter([0, 30, 59, 61, 62]).__next__)
    assert [await windows.take([OWN]) for _ in range(5)] == [None, None, (1, OWN), None, (28, OWN)]


@pytest.mark.parametrize("windows", [LocalWindows, DistantWindows])
async def test_calls_go_through_in_order_and_no_faster_than_the_rate(clock, windows):
    call = caller(windows, queue_seconds=200)
    early = [call() for _ in range(5)]
    await clock(60)
    late = [call(), call()]
    await clock(130)
    assert [task.result() for task in early + late] == [0, 0, 60, 60, 120, 120, 180]


@pytest.mark.parametrize(
    ("traits", "said"),
    [({"queue_seconds": 90}, "waits at most 90 s"), ({"queue_seconds": 200, "queue_depth": 2}, "queue of 2 is full")],
)
@pytest.mark.parametrize("windows", [LocalWindows, DistantWindows])
async def test_a_call_past_the_wait_or_the_depth_is_refused_at_once(clock, windows, traits, said):
    call = caller(windows, **traits)
    *others, last = [call() for _ in range(5)]
    await clock(0)
    assert last.result().endswith(f"{said}. Try again in 120 s.")
    await clock(60)
    assert [task.result() for task in others] == [0, 0, 60, 60]


async def test_a_cancelled_call_gives_up_its_place(clock):
    call = caller(queue_seconds=200)
    tasks = [call() for _ in range(5)]
    await clock(10)
    tasks.pop(2).cancel()
    await clock(50)
    assert [task.result() for task in tasks] == [0, 0, 60, 60]


async def test_a_profiles_limit_is_not_waited_for_and_holds_for_queued_calls(clock):
    call, hourly = caller(queue_seconds=200), Limit("desk", "", "1/hour")
    tasks = [call(), call(), call(hourly), call(hourly), call()]
    await clock(60)
    tasks.append(call(hourly))
    await clock(0)
    refused = "The limit for desk is 1/hour. Try again in 3600 s."
    assert [task.result() for task in tasks] == [0, 0, 60, refused, 60, refused]


async def test_the_gateway_queues_and_audits_the_wait(home):
    orders = Probe("orders", rate="2/second", queue_seconds=30)
    async with governing(home, orders) as app:
        results = await asyncio.gather(*(ask(app, "orders", city=city) for city in "abcd"))
        assert [result.status for result in results] == ["ok"] * 4
        assert [call["city"] for call in orders.calls] == list("abcd")
        [row] = await app.audit.entries(results[-1].request_id)
        assert "queue" in row.detail["stages"]


def test_a_queue_needs_a_rate():
    with pytest.raises(ValidationError, match="needs a rate"):
        Traits(queue_seconds=5)
