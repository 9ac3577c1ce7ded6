"""Checks that a configured calendar can be read, by syncing it as the daemon would but with an empty cache."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from reach_connectors.calendars.remote.credentials import NOT_SENT_AGAIN
from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import CalendarSettings, Settings
from reach_daemon.errors import Unavailable
from reach_daemon.paths import Home
from reach_daemon.sources.calendars import Calendars
from reach_daemon.store.database import open_database
from reach_daemon.store.update_feed import UpdateFeed
from reach_daemon.wire.base import Problem

DAYS_AHEAD = 30
MAX_PROBLEMS = 5


def check_calendar(settings: Settings, calendar: CalendarSettings, secrets: Secrets) -> tuple[int, list[Problem]]:
    """Sync a calendar, and return its number of events in the next `DAYS_AHEAD` days and the items that were skipped.

    Raises `Unavailable` if the calendar cannot be read at all.
    """
    return asyncio.run(_read(settings.model_copy(update={"calendars": [calendar]}), secrets))


def check_default_calendar(settings: Settings, secrets: Secrets) -> str:
    """Return the name of the calendar that Reach would write to. The error for a wrong name lists the right ones."""

    async def find() -> str:
        async with _synced(settings, secrets) as (calendars, _):
            return calendars.block_calendar().name

    return asyncio.run(find())


def summarize_problems(problems: list[Problem]) -> str:
    """Join the first few problems' messages into one text, and say how many more there are."""
    more = len(problems) - MAX_PROBLEMS
    text = " ".join(problem.message for problem in problems[:MAX_PROBLEMS])
    return f"{text} And {more} more." if more > 0 else text


async def _read(settings: Settings, secrets: Secrets) -> tuple[int, list[Problem]]:
    clock = Clock(settings.timezone)
    async with _synced(settings, secrets) as (calendars, problems):
        span = await calendars.between(clock.now(), clock.now() + timedelta(days=DAYS_AHEAD))
    if not span.complete and not span.occurrences:
        why = summarize_problems(problems).partition(" Nothing of this calendar is cached")[0]
        raise Unavailable(why.removesuffix(NOT_SENT_AGAIN).strip())
    return len(span.occurrences), problems


@asynccontextmanager
async def _synced(settings: Settings, secrets: Secrets) -> AsyncIterator[tuple[Calendars, list[Problem]]]:
    """The calendars after a sync in a temporary home, and what could not be read."""
    with tempfile.TemporaryDirectory(prefix="reach-") as folder:
        home = Home.at(Path(folder))
        home.prepare()
        async with open_database(home.records, "records") as records, open_database(home.cache, "cache") as cache:
            calendars = Calendars(settings, home, cache, secrets, UpdateFeed(records), Clock(settings.timezone))
            yield calendars, await calendars.sync()
