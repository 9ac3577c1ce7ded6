"""Jobs that ask the model on a schedule: from the settings, a command, or a proposal made in chat."""

import asyncio
import re
from dataclasses import replace
from datetime import datetime, time
from functools import partial

from pydantic import Field

from reach_connectors.errors import Stale
from reach_connectors.patches import Patch, Writable
from reach_daemon.agent.chat import Chat
from reach_daemon.agent.result_rendering import as_untrusted_data
from reach_daemon.clock import Clock
from reach_daemon.config.settings import JobSettings
from reach_daemon.config.values import JobName
from reach_daemon.errors import InvalidArguments, NotAllowed
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Arguments, Caller, Tool, Usage, WriteTool
from reach_daemon.routines.jobs.definition import JobContext, JobReport, Routine, Watch
from reach_daemon.routines.jobs.scheduler import JobScheduler
from reach_daemon.routines.record_writer import RecordSource
from reach_daemon.store.jobs import JobStore
from reach_daemon.store.plans import Plan
from reach_daemon.store.webhooks import WebhookStore
from reach_daemon.toolbox.time_phrases import format_when, translate_phrase_errors
from reach_daemon.wire.calls import Result
from reach_daemon.wire.chat import Answer
from reach_daemon.wire.runs import Job, JobKind, Times
from reach_schedules.parser import parse_datetime, parse_schedule
from reach_schedules.schedule import OneTimeSchedule, Schedule, ScheduleError, upcoming

SOURCE = "jobs:added"
MOST_JOBS = 200
TIMES_SHOWN = 3
ASKED_FOR_BY_NAME = frozenset({"add_job", "remind"})
"""A prompt such as "remind me every Friday" must not make more of itself each time."""
NOTHING = re.compile(r"\W*(?:nothing(?: new)?(?: to report)?|no news|无|没有需要报告的\w*)?\W*", re.IGNORECASE)


class AddJob(Arguments):
    name: JobName
    when: str = Field(description='Such as "every friday at 4pm"')
    prompt: str = Field(min_length=1, max_length=4000)


class AgentJobs:
    """Adds, removes and runs the jobs that send a prompt to the model on a schedule."""

    def __init__(
        self, jobs: JobScheduler, store: JobStore, webhooks: WebhookStore, gateway: Gateway, chat: Chat, clock: Clock
    ) -> None:
        self._jobs = jobs
        self._store = store
        self._webhooks = webhooks
        self._gateway = gateway
        self._chat = chat
        self._clock = clock

    async def routines(self, configured: list[JobSettings]) -> list[Routine]:
        """Return a routine for each configured or added job. If two share a name, the one in the settings runs."""
        added = map(JobSettings.model_validate_json, (await self._store.definitions()).values())
        found = {job.name: self._routine(job, "added") for job in added}
        return list((found | {job.name: self._routine(job, "settings") for job in configured}).values())

    def tool(self) -> Tool:
        """Return the `add_job` tool."""
        description = "Do a prompt again and again on a schedule."
        return WriteTool("add_job", description, AddJob, self._plan, "sensitive", self._recheck, usage=ADD_JOB)

    def writable(self, source: str) -> Writable:
        """Return the source through which the gateway writes added jobs."""
        return RecordSource("job", self._read, self._put)

    async def preview(self, when: str, after: str | None, count: int) -> Times:
        """Return the next `count` times of a schedule, from now or from the time that `after` names."""
        start = self._clock.now().replace(microsecond=0)
        if after:
            with translate_phrase_errors():
                start = parse_datetime(after, start, time())
        schedule = self._schedule(when, start)
        times = await asyncio.to_thread(upcoming, schedule, start, self._clock.zone, count)
        return Times(times=times, words=schedule.words)

    async def add(self, name: str, when: str, **rest: object) -> Job:
        job = self._new_job(name, when, **rest)
        await self._put(job.name, job.model_dump_json(exclude_unset=True))
        return await self._jobs.get(job.name)

    async def remove(self, name: str) -> Job:
        job = await self._jobs.get(name)
        if job.kind != "added":
            why = "is built in" if job.kind == "built-in" else "comes from reach.toml, so remove it there"
            raise NotAllowed(f'"{name}" {why}. `reach jobs pause` turns it off.')
        await self._put(name, None)
        return job.model_copy(update={"next": None})

    async def only_waits_for_reads(self, answer: Answer) -> bool:
        """Whether a run has nothing to tell yet: a slow read is under way, and it has proposed nothing."""
        return not answer.proposals and bool(await self._gateway.deferred.undelivered(answer.run))

    async def _plan(self, arguments: AddJob) -> Plan:
        job, now = self._new_job(arguments.name, arguments.when, prompt=arguments.prompt), self._clock.now()
        schedule = self._schedule(job.when, now)
        times = "; ".join(map(format_when, upcoming(schedule, now, self._clock.zone, TIMES_SHOWN)))
        return Plan(
            summary=f'Add the job "{job.name}", to run {schedule.words}.',
            before=None,
            after=f"{job.name}, {schedule.words}\nPrompt: {job.prompt}\nNext: {times}",
            patches=[Patch(SOURCE, job.name, None, job.model_dump_json(exclude_unset=True))],
            target="jobs",
            socket_only=True,
            pinned={"name": job.name, "when": job.when, "prompt": job.prompt},
            expires=schedule.moment if isinstance(schedule, OneTimeSchedule) else None,
        )

    async def _recheck(self, plan: Plan) -> None:
        if (name := plan.patches[0].key) in self._jobs.names():
            raise Stale(f'The job "{name}" exists already')

    def _new_job(self, name: str, when: str, **rest: object) -> JobSettings:
        """Validate a new job. A one-off time is made absolute, so that it means the same on any day."""
        if name in self._jobs.names():
            raise InvalidArguments(f'There is a job called "{name}" already. Choose another name, or remove that one.')
        if len(self._jobs.names()) >= MOST_JOBS:
            raise InvalidArguments(f"Reach is at its limit of {MOST_JOBS} jobs. Remove some.")
        schedule = self._schedule(when, self._clock.now().replace(microsecond=0))
        pinned = schedule.moment.isoformat() if isinstance(schedule, OneTimeSchedule) else when
        job = JobSettings.model_validate({"name": name, "when": pinned, **rest})
        self._tools(job)
        return job

    def _schedule(self, when: str, start: datetime) -> Schedule:
        try:
            schedule = parse_schedule(when, start, self._clock.zone)
        except ScheduleError as error:
            raise InvalidArguments(str(error)) from None
        if isinstance(schedule, OneTimeSchedule) and schedule.after(start, self._clock.zone) is None:
            raise InvalidArguments(f"{format_when(schedule.moment)} has passed, so it would never run.")
        return schedule

    def _tools(self, job: JobSettings) -> frozenset[str]:
        known = frozenset(tool.name for tool in self._gateway.tools(Caller()))
        if unknown := [name for name in job.tools or () if name not in known]:
            raise InvalidArguments(f'There is no tool called "{unknown[0]}". `reach tools` lists them.')
        return known - ASKED_FOR_BY_NAME if job.tools is None else frozenset(job.tools)

    def _routine(self, job: JobSettings, kind: JobKind) -> Routine:
        def of_use(due: datetime, now: datetime) -> bool:
            return job.catch_up_hours is None or now.timestamp() - due.timestamp() <= job.catch_up_hours * 3600

        async def ready() -> bool:
            return bool(await self._webhooks.waiting(job.name))

        if job.webhook:
            watch = Watch("on each webhook", ready)
            return Routine(job.name, watch, partial(self._run_for_webhook, job), job.enabled, kind, job.prompt)
        return Routine(job.name, job.when, partial(self._run_prompt, job), job.enabled, kind, job.prompt, of_use)

    async def _run_for_webhook(self, job: JobSettings, context: JobContext) -> JobReport:
        """Run the prompt with the oldest webhook's body, in the place where a scheduled job has its last result."""
        if (body := await self._webhooks.take(job.name)) is None:
            return JobReport("No webhook is waiting.", quiet=True, status="cancelled")
        caller = replace(context.caller, by_webhook=True)
        report = await self._run_prompt(job, replace(context, caller=caller, last_result=body))
        shown = [entry.seen for entry in await self._chat.conversations.of_run(context.run) if entry.role == "user"]
        if body.strip() and not any(as_untrusted_data(body) in each for each in shown):
            cut = f"The webhook has {len(body):,} characters, and the model read only their start."
            return replace(report, text=f"{report.text}\n{cut}".strip(), quiet=False)
        return report

    async def _run_prompt(self, job: JobSettings, context: JobContext) -> JobReport:
        caller = replace(context.caller, tools=self._tools(job), reason=f'The job "{job.name}" asked for it.')
        answer = await self._chat.work(
            job.prompt, caller, last_result=context.last_result, steps=job.steps, seconds=job.minutes * 60
        )
        results = [entry.result for entry in await self._chat.conversations.of_run(context.run) if entry.result]
        repeats = await self._withdraw_repeats(job.name, context.run)
        news = [result for result in results if not (_empty(result) or result.proposal_id in repeats)]
        nothing = not news if results else bool(NOTHING.fullmatch(answer.answer))
        quiet = nothing or answer.status == "cancelled" or await self.only_waits_for_reads(answer)
        return JobReport(answer.answer, quiet=quiet, status=answer.status)

    async def _withdraw_repeats(self, name: str, run: str) -> set[str]:
        """Withdraw this run's proposals that repeat open ones from earlier runs, and return their ids."""
        waiting = await self._gateway.open_proposals(name)
        earlier = {(each.tool, each.plan.summary, each.plan.after) for each in waiting if each.run != run}
        repeats = {e.id for e in waiting if e.run == run and (e.tool, e.plan.summary, e.plan.after) in earlier}
        for proposal in repeats:
            await self._gateway.withdraw(proposal)
        return repeats

    async def _read(self, name: str) -> str | None:
        return (await self._store.definitions()).get(name)

    async def _put(self, name: str, definition: str | None) -> None:
        async with self._store.transaction():
            await self._store.define(name, definition)
            if definition is None:
                await self._jobs.remove(name)
            else:
                await self._jobs.add(self._routine(JobSettings.model_validate_json(definition), "added"))


def _empty(result: Result) -> bool:
    """Whether a result is a list of events, todos or notes that was read whole and has nothing in it."""
    data = result.data or {}
    lists = [data[key] for key in ("events", "todos", "hits") if key in data]
    return result.status == "ok" and bool(lists) and not any(lists) and not data.get("problems")


ADD_JOB = Usage(
    roles={"when": "time", "prompt": "text"},
    examples="""
    [each day at 7am](when), [show the agenda](prompt)[](name=agenda)
    [every friday at 5](when) [tell me what is overdue](prompt)[](name=overdue)
    """,
)
