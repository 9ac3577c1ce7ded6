"""The JSON shapes of jobs, runs, reminders, notifications, and the daemon's status and updates."""

import datetime as dt
from typing import Any, Literal

from reach_daemon.wire.base import Instant, Problem, Shape

SETTINGS_PROBLEM = "Reach-Settings-Problem"
"""The header of every reply that carries `Status.settings_problem`, percent-encoded."""
SETTINGS_WAIT = "The changed ones apply as soon as the work under way has ended; `reach runs` shows it."

RunStatus = Literal["queued", "running", "waiting_approval", "done", "failed", "cancelled"]
JobKind = Literal["built-in", "settings", "added"]


class RunStep(Shape):
    kind: Literal["model", "tool"]
    name: str
    summary: str = ""
    seconds: float = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Run(Shape):
    """One execution of a job, or one turn of chat."""

    id: str
    job: str | None
    """None for a turn of chat."""
    status: RunStatus
    started: Instant
    ended: Instant | None = None
    conversation: str | None = None
    request_id: str = ""
    output: str = ""
    """The answer or report; for a failed run, what went wrong."""
    steps: list[RunStep] = []
    """Empty when the run is part of a list."""


class Runs(Shape):
    runs: list[Run] = []


class Job(Shape):
    name: str
    when: str
    next: Instant | None
    paused: bool = False
    last: Run | None = None
    words: str = ""
    """The schedule in `when`, described in plain words."""
    kind: JobKind = "built-in"
    prompt: str = ""
    failures: int = 0
    """The number of consecutive failed runs."""


class Jobs(Shape):
    jobs: list[Job] = []


class Times(Shape):
    """A preview of a schedule: its next times, and its description in words."""

    times: list[Instant] = []
    words: str = ""


class Recurrence(Shape):
    """How a reminder repeats."""

    rule: str
    """The value of an RRULE."""
    start: dt.datetime
    """Its first time, on the person's clock and with no zone."""
    words: str
    skipped: list[dt.date] = []
    """The days on which it was cancelled."""


class Reminder(Shape):
    id: str
    text: str
    due: Instant
    fired: Instant | None = None
    recurrence: Recurrence | None = None

    @property
    def title(self) -> str:
        return self.text


class Reminders(Shape):
    reminders: list[Reminder] = []


class Notification(Shape):
    id: int
    channel: str
    title: str
    body: str
    created: Instant
    status: Literal["waiting", "sent", "failed"]
    attempts: int = 0
    error: str = ""
    page: str = ""
    """The path of the web app's page for the proposals that it tells of. Empty if it tells of none."""


class Notifications(Shape):
    notifications: list[Notification] = []


class Indexing(Shape):
    done: int
    total: int


class WebStatus(Shape):
    """The state of the network listener."""

    url: str
    listening: bool
    problem: str | None = None


class SharedStatus(Shape):
    """The state of what this gateway shares with others."""

    redis: str
    name: str
    problem: str | None = None
    """Why Redis is away, and rate limits are therefore local."""
    workers: dict[str, int] = {}
    """For each slow idempotent read, how many workers have the same definition of it."""


class Status(Shape):
    running: bool
    pid: int | None = None
    socket: str = ""
    version: str = ""
    timezone: str = ""
    now: Instant | None = None
    model: str | None = None
    synced: Instant | None = None
    """When the calendar that has gone longest without a sync was last read."""
    inbox: int = 0
    indexing: Indexing | None = None
    last_update: int = 0
    """Follow the stream from here to miss nothing after this status."""
    settings_problem: str | None = None
    """What is wrong with the settings file, while the last good settings stay in force."""
    web: WebStatus | None = None
    """None unless the settings turn the network listener on."""
    shared: SharedStatus | None = None
    """None unless the settings name a Redis server."""
    keys: dict[str, str] = {}
    theme: str | None = None


class Synced(Shape):
    problems: list[Problem] = []


class Update(Shape):
    """One server-sent event. Those with an id are stored, and sent again to a client that missed them."""

    kind: Literal["proposal", "run", "briefing", "sources", "indexing", "conversation", "reminder", "reset"]
    data: dict[str, Any] = {}
    """A `Proposal`, a `Run`, `{date}`, `{source}`, an `Indexing`, `{id}` or a `Reminder` that has just rung.

    After "reset", read everything again.
    """
    id: int | None = None
