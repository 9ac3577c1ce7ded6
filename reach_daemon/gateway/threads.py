"""Runs the person's own code where it can block neither the daemon nor its exit."""

import asyncio
import contextlib
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from reach_connectors.errors import Unreachable
from reach_daemon.errors import ReachError

MOST_THREADS = 200

_places = threading.BoundedSemaphore(MOST_THREADS)


async def detached(function: Callable[[], Any]) -> Any:
    """What a sync or async function returns, from a thread of its own that sees `CALLER`.

    A timeout ends the wait at once. Async code is cancelled at its next await; sync code runs on to its end, unheard.
    """
    if not _places.acquire(blocking=False):
        raise Unreachable(f"{MOST_THREADS} calls of tools are still running, which is the limit")
    outcome: Future[Any] = Future()
    given_up: Future[None] = Future()
    outcome.set_running_or_notify_cancel()
    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(_work, function, outcome, given_up), name="tool", daemon=True).start()
    try:
        return await asyncio.wrap_future(outcome)
    finally:
        given_up.set_result(None)


def _work(function: Callable[[], Any], outcome: Future[Any], given_up: Future[None]) -> None:
    try:
        value = function()
        outcome.set_result(asyncio.run(_until(given_up, value)) if inspect.isawaitable(value) else value)
    except (SystemExit, KeyboardInterrupt, asyncio.CancelledError, StopIteration) as error:
        outcome.set_exception(ReachError(f"The tool ended with {error!r} and gave no result."))
    except Exception as error:
        outcome.set_exception(error)
    finally:
        _places.release()


async def _until(given_up: Future[None], work: Awaitable[Any]) -> Any:
    task = asyncio.ensure_future(work)

    def cancel(_: object) -> None:
        with contextlib.suppress(RuntimeError):  # its loop has ended
            task.get_loop().call_soon_threadsafe(task.cancel)

    given_up.add_done_callback(cancel)
    return await task
