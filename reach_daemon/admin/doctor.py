"""The health checks of `reach doctor`. Each reports on one part of a home and gives the fix for a fault."""

import asyncio
import json
import time
from collections.abc import Iterator
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from reach_daemon.admin import login_service
from reach_daemon.admin.environment_checks import daemon_environment, environment_checks
from reach_daemon.config.loading import load_settings
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import ModelSettings, Settings
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway.webhook_signatures import signing_key
from reach_daemon.models.client import ModelClient
from reach_daemon.models.embeddings import CHOOSE, find_embedder
from reach_daemon.models.ollama import SUGGESTED
from reach_daemon.models.protocol import USUAL_WINDOW, Line, Prompt
from reach_daemon.paths import Home
from reach_daemon.routines.notifications.channels import configured_channels
from reach_daemon.sdk import Client, launch
from reach_daemon.source_kinds.registry import source_kinds
from reach_daemon.sources.checks import SourceCheckup, fault, guarded, ok, readable, warning
from reach_daemon.store.schema import UnusableDatabase, check_not_lost, usable_version
from reach_daemon.wire.admin import Check
from reach_daemon.wire.calls import ToolInfo
from reach_daemon.wire.runs import SETTINGS_WAIT, SharedStatus

LATE = timedelta(minutes=5)
QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
SEARCH = ToolInfo(name="search_notes", description="Search the notes.", level="read", parameters=QUERY)
GUIDED_CALL = {
    "type": "object",
    "properties": {"tool": {"enum": [SEARCH.name]}, "arguments": QUERY},
    "required": ["tool", "arguments"],
}


def run_checks(client: Client) -> Iterator[Check]:
    """Run the health checks, yielding each result as it is ready.

    Checks that depend on a failed one are skipped. This starts the daemon, and changes none of the person's data.
    """
    home = client.home
    try:
        settings = load_settings(home.settings, daemon_environment(client))
    except ReachError as error:
        yield fault("settings", str(error), "Edit the file, or write a new one with `reach init`.")
        yield from guarded("database", lambda: _database(home))
        return
    yield _settings(home, settings)
    for name, check in (("database", lambda: _database(home)), ("daemon", lambda: _daemon(client))):
        yield from (found := list(guarded(name, check)))
        if any(one.status == "fault" for one in found):
            break
    else:
        yield from guarded("env", lambda: environment_checks(client))
        yield from guarded("audit", lambda: _audit(client))
        yield from guarded("sources", lambda: _sources(client, settings))
        yield from guarded("tools", lambda: _tools(client))
        if settings.shared.redis:
            yield from guarded("shared", lambda: _shared(client.status().shared))
        yield from guarded("rules", lambda: _rules(client, settings))
        yield from guarded("scheduler", lambda: _scheduler(client, settings))
        yield from guarded("notify", lambda: _notifications(client, settings))
        yield from guarded("service", lambda: _service(client))
    yield asyncio.run(check_model(settings.model))
    if search := asyncio.run(check_embedder(settings)):
        yield search


def _settings(home: Home, settings: Settings) -> Check:
    if not home.settings.exists():
        return warning("settings", f"There is no {home.settings}, so Reach has no sources.", "Run `reach init`.")
    return ok("settings", f"{home.settings}, in the zone {settings.timezone}")


def _database(home: Home) -> Iterator[Check]:
    check_not_lost(home.records)
    if home.records.exists():
        usable_version(home.records, "records")
        yield ok("database", f"{home.records} is sound")
    else:
        yield ok("database", f"{home.records} is made at the first start")
    try:
        if home.cache.exists():
            usable_version(home.cache, "cache")
    except UnusableDatabase as error:
        launch.stop(home)
        yield warning("cache", str(error), "None is needed: the daemon restarts now and builds it again.")


def _daemon(client: Client) -> Iterator[Check]:
    launch.is_running(client.home)  # it raises for a hung daemon sooner than a request would
    status = client.status()
    yield ok("daemon", f"Reach {status.version} runs as process {status.pid}; its log is {client.home.log}")
    if client.settings_problem == SETTINGS_WAIT:
        yield warning("settings", "The daemon still has the earlier settings.", SETTINGS_WAIT)
    elif client.settings_problem:
        yield fault("settings", client.settings_problem, "Edit the file; the last good settings stay in force.")
    if status.web and status.web.problem:
        yield fault("web", status.web.problem, "Remove the cause, or change [web] in reach.toml. Reach keeps trying.")
    elif status.web:
        yield ok("web", f"listening for {status.web.url}")


def _audit(client: Client) -> Iterator[Check]:
    verdict = client.verify_audit()
    fix = "If you did not edit the database yourself, bring back a backup with `reach restore FILE`."
    yield ok("audit", verdict.message) if verdict.intact else fault("audit", verdict.message, fix)


def _sources(client: Client, settings: Settings) -> Iterator[Check]:
    checkup = SourceCheckup(client, settings, Secrets(folder=client.home.secrets))
    checkup.add_problems(client.sync().problems)
    for kind in sorted(source_kinds(), key=lambda kind: kind.reads_other_sources):
        yield from guarded("sources", partial(kind.checks, checkup))
    if checkup.unclaimed:
        yield readable("sources", "others", checkup.unclaimed)


def _tools(client: Client) -> Iterator[Check]:
    found = client.check_tools()
    for problem in found.problems:
        yield fault("tools", f"{problem.source}: {problem.message}", "Mend or remove it. The other tools still work.")
    if found.checked:
        yield ok("tools", f"{found.checked} of your own loaded")


def _shared(status: SharedStatus | None) -> Iterator[Check]:
    if status is None:
        return
    if status.problem:
        fix = "Start it, or correct [shared]. Until then rate limits are local, and new request ids are refused."
        yield fault("shared", status.problem, fix)
        return
    yield ok("shared", f"{status.redis}, as the gateway {status.name}")
    if served := [f"{count} for {name}" for name, count in status.workers.items() if count]:
        yield ok("workers", ", ".join(served))
    if unserved := [name for name, count in status.workers.items() if not count]:
        fix = "Run `reach worker` in a home that declares it in the same words. Until then this gateway runs it."
        yield warning("workers", f"No worker serves {', '.join(unserved)}.", fix)


def _rules(client: Client, settings: Settings) -> Iterator[Check]:
    covered = [tool.name for tool in client.tools().tools if tool.level == "write"]
    for number, rule in enumerate(settings.rules, 1):
        if not any(fnmatchcase(name, rule.tool) for name in covered):
            fix = f"Name one of the tools that a rule can cover: {', '.join(covered)}."
            yield warning("rules", f'Rule {number}, for "{rule.tool}", lets nothing through.', fix)


def _scheduler(client: Client, settings: Settings) -> Iterator[Check]:
    jobs, now = [job for job in client.jobs().jobs if not job.paused], client.status().now
    coming = sorted((job.next, job.name) for job in jobs if job.next)
    if coming and now and coming[0][0] < now - LATE:
        yield fault("scheduler", f"{coming[0][1]} is overdue.", "Run `reach daemon stop`, then `reach daemon start`.")
    else:
        yield ok("scheduler", "next is {1}, {0:%a %d %b %H:%M}".format(*coming[0]) if coming else "no job is due")
    timed = {job.name for job in settings.jobs if job.when}
    for job in jobs:
        if job.last and job.last.status == "failed":
            fix = f"Remove the cause, then try it with `reach jobs run {job.name}`."
            yield warning("scheduler", f"{job.name} failed last time: {job.last.output}", fix)
        elif job.kind == "settings" and job.name in timed and not (job.next or job.last):
            yield warning("scheduler", f"{job.name} will never run: its time has passed.", "Give it another `when`.")
    known = {tool.name for tool in client.tools().tools}
    for written in settings.jobs:
        if unknown := ", ".join(name for name in written.tools or () if name not in known):
            yield fault("scheduler", f"{written.name} names no such tool: {unknown}.", "`reach tools` lists them.")
        if written.webhook and not settings.web.listen:
            yield fault("scheduler", f"No webhook can start {written.name}.", "Turn the listener on, under [web].")
        if written.webhook:
            try:
                signing_key(Secrets(), written.webhook)
            except SettingsError as error:
                yield fault("scheduler", f"{written.name} can check no signature.", str(error))


def _notifications(client: Client, settings: Settings) -> Iterator[Check]:
    """Warn about each configured notification channel whose last delivery attempt failed."""
    tried = [each for each in client.notifications().notifications if each.attempts]
    for channel in configured_channels(settings.notifications, Secrets()):
        last = next((each for each in tried if each.channel == channel.name), None)
        if last and last.error:
            fix = "Correct it under [notifications]; `reach notifications` shows what waits."
            yield warning("notify", f"{channel.name}: {last.error}", fix)


def _service(client: Client) -> Iterator[Check]:
    if (path := login_service.service_definition(client.home).path).exists():
        yield ok("service", str(path))
    else:
        yield warning("service", "After a restart, no job runs until you use Reach.", "Run `reach service install`.")


async def check_model(settings: ModelSettings) -> Check:
    """Check that the chat model answers, can make a tool call and has a large enough context window."""
    if settings.provider == "none":
        return ok("model", "switched off; everything works but chat and the briefing's prose")
    model, started = ModelClient(settings, Secrets()), time.monotonic()
    try:
        abilities = await model.abilities()
        arguments = await _trial_call(model, native=abilities.tools)
        abilities = await model.abilities()  # the window is certain only now that the model is loaded
    except ReachError as error:
        named = settings.provider or settings.url or settings.name
        return (fault if named else warning)("model", "Chat has no model that answers.", str(error))
    found = f"{abilities.name}, with a window of {abilities.window:,} tokens"
    style = "native" if abilities.tools else "guided"
    if "boiler" not in str(arguments).lower():
        other = "guided" if abilities.tools else "native"
        fix = f'Set calling = "{other}" under [model], or use a stronger model such as {SUGGESTED}.'
        return fault("model", f"{found}, answers but did not make a {style} tool call.", fix)
    if abilities.window < USUAL_WINDOW:
        return warning("model", f"{found}, which is small.", f"Set context = {USUAL_WINDOW} under [model].")
    return ok("model", f"{found}, made a {style} tool call in {time.monotonic() - started:.1f} s")


async def check_embedder(settings: Settings) -> Check | None:
    """Check semantic search if it is on. If it is off and an embedding model is available, suggest turning it on."""
    if not settings.notes:
        return None
    embedder = await find_embedder(settings)
    if not settings.search.semantic:
        return suggest_semantic_search(embedder) if embedder else None
    if embedder:
        return ok("search", f"by words and by meaning, with {embedder}")
    return warning("search", "No embedding model answers, so search is by words alone.", CHOOSE)


def suggest_semantic_search(embedder: str) -> Check:
    """Return a passing check whose message says how to turn on semantic search with this embedding model."""
    how = "set semantic = true under [search], which sends your notes to the model server"
    return ok("search", f"by words; to search by meaning too, with {embedder}, {how}")


async def _trial_call(model: ModelClient, *, native: bool) -> Any:
    """Ask the model to search the notes, and return the arguments of its tool call, or None. No tool is run."""
    request = Line("user", 'Search my notes for "boiler".')
    if native:
        reply = await model.complete(Prompt([Line("system", "Answer by calling a tool."), request], 80, [SEARCH]))
        return next((call.arguments for call in reply.calls if call.name == SEARCH.name), None)
    instruction = Line("system", f"Call {SEARCH.name}(query). Reply in JSON, with the keys tool and arguments.")
    reply = await model.complete(Prompt([instruction, request], 80, schema=GUIDED_CALL))
    try:
        return json.loads(reply.text)["arguments"]
    except (ValueError, KeyError, TypeError):
        return None
