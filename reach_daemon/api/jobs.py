"""Routes for jobs, runs, reminders and notifications."""

from pydantic import Field
from starlette.requests import Request

from reach_daemon.api.http import ApiRoute, parse_body, parse_query, route
from reach_daemon.api.principals import Right
from reach_daemon.config.settings import JobSettings
from reach_daemon.routines.service import RoutineService
from reach_daemon.store.runs import RunStore
from reach_daemon.wire.base import Shape
from reach_daemon.wire.runs import Job, Jobs, Notifications, Reminder, Reminders, Run, Runs, Times


class NewJob(JobSettings):
    when: str
    """Unlike in the settings, it may be "tomorrow at 9"."""
    webhook: None = None
    """Only the settings declare a job that a webhook starts."""


class RunQuery(Shape):
    job: str | None = None


class ScheduleQuery(Shape):
    when: str
    after: str | None = None
    count: int = Field(default=5, ge=1, le=1000)


class SnoozeRequest(Shape):
    when: str


def routes(routines: RoutineService, runs: RunStore) -> list[ApiRoute]:
    jobs, agent_jobs, reminders = routines.jobs, routines.agent_jobs, routines.reminders

    async def list_jobs(_: Request) -> Jobs:
        return Jobs(jobs=await jobs.listed())

    async def add(request: Request) -> Job:
        return await agent_jobs.add(**(await parse_body(request, NewJob)).model_dump(exclude_unset=True))

    async def preview(request: Request) -> Times:
        asked = parse_query(request, ScheduleQuery)
        return await agent_jobs.preview(asked.when, asked.after, asked.count)

    async def list_runs(request: Request) -> Runs:
        name = parse_query(request, RunQuery).job
        found = await runs.recent(name)
        if name is not None and not found:
            await jobs.get(name)  # a mistyped name must not read as a job that never ran
        return Runs(runs=found)

    async def show_run(_: Request, id: str) -> Run:
        begun = await runs.ids_beginning(id)
        return await runs.get(begun[0] if len(begun) == 1 else id)

    async def list_reminders(_: Request) -> Reminders:
        return Reminders(reminders=await reminders.listed())

    async def snooze(request: Request, which: str) -> Reminder:
        return await reminders.snooze(which, (await parse_body(request, SnoozeRequest)).when)

    async def notifications(_: Request) -> Notifications:
        return Notifications(notifications=await routines.outbox.recent())

    return [
        route("GET", "/jobs", Right.READ, list_jobs),
        route("POST", "/jobs", Right.MANAGE, add),
        route("POST", "/jobs/{name:path}/run", Right.MANAGE, lambda _, name: jobs.run_now(name)),
        route("POST", "/jobs/{name:path}/pause", Right.MANAGE, lambda _, name: jobs.set_paused(name, True)),
        route("POST", "/jobs/{name:path}/resume", Right.MANAGE, lambda _, name: jobs.set_paused(name, False)),
        route("DELETE", "/jobs/{name:path}", Right.MANAGE, lambda _, name: agent_jobs.remove(name)),
        route("GET", "/schedule", Right.READ, preview),
        route("GET", "/runs", Right.READ, list_runs),
        route("GET", "/runs/{id}", Right.READ, show_run),
        route("GET", "/reminders", Right.READ, list_reminders),
        route("POST", "/reminders/{which:path}/snooze", Right.MANAGE, snooze),
        route("DELETE", "/reminders/{which:path}", Right.MANAGE, lambda _, which: reminders.cancel(which)),
        route("GET", "/notifications", Right.READ, notifications),
    ]
