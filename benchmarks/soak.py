"""Simulates thirty days of use, and checks whether memory, descriptors, threads or tasks grow over them.

The daemon's parts run in this process, behind the real socket, so that the clock can be moved and the tasks counted.

python -m benchmarks.soak [--days 30]
"""

import argparse
import asyncio
import gc
import sys
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import psutil
import time_machine
import uvicorn

from benchmarks import generated
from benchmarks.homes import SETTINGS, VDIR, Data
from benchmarks.measures import MB, show
from reach_daemon.api.principals import OWNER_PRINCIPAL, PrincipalMiddleware
from reach_daemon.app import App, open_app
from reach_daemon.config.loading import load_settings
from reach_daemon.process_tuning import limit_malloc_arenas
from reach_daemon.sdk import Client
from tests.support.home import RunningHome
from tests.support.model import ScriptedModel, call

ZONE = ZoneInfo("Europe/Berlin")
HOURS = (time(7, 30, 5), time(12), time(18, 0, 5))
JOBS = "[briefing]\n[wrap_up]\nenabled = true\n[weekly_review]\nenabled = true\n[meeting_prep]\nenabled = true\n"
SETTLED_AFTER = 10
"""Days, by which most caches have filled."""
SLACK = {"MB": 3, "thousand objects": 5, "descriptors": 0, "threads": 2, "tasks": 0}
SUBJECT = generated.queries(1)[0]


def search_then_answer(request: dict[str, Any]) -> object:
    searched = any(message["role"] == "tool" for message in request["messages"])
    return f"They mention {SUBJECT}." if searched else call("search_notes", query=SUBJECT)


def work_a_day(data: Data, client: Client, day: date) -> None:
    """Notes and events come from outside; the person reads, asks, approves, undoes and clears the inbox."""
    (data.notes / f"{day} standup.md").write_text(f"# Standup\n\n## Action items\n\n- Sam to file report {day:%j}\n")
    (data.notes / f"{day - timedelta(days=3)} standup.md").unlink(missing_ok=True)
    (data.folder / "calendar/outside.ics").write_text(generated.event(10**4, day + timedelta(days=3591)))
    client.sync()
    client.brief()
    client.agenda("next week")
    for query in generated.queries(10):
        client.search(query)
    assert client.ask(f"what do my notes say about {SUBJECT}?").status == "done"
    event = client.call("add_event", {"title": "Walk", "when": "tomorrow 19:00"}).proposal_id
    assert client.approve(event).status == "applied" and client.undo(event).status == "undone"
    for tool, arguments in (("add_todo", {"title": f"Chore {day:%j}"}), ("remind", {"text": "Tea", "when": "17:00"})):
        assert client.approve(client.call(tool, arguments).proposal_id).status == "applied"
    for proposal in client.inbox().proposals:
        client.reject(proposal.id)


async def follow(client: Client) -> None:
    async for _ in client.updates():
        pass


async def at_rest(app: App) -> dict[str, float]:
    await app.sources.sync()
    while psutil.Process().children() or await app.runs.with_status("running"):
        await asyncio.sleep(0.2)
    await asyncio.sleep(0.5)
    gc.collect()
    me = psutil.Process()
    figures = me.memory_info().rss / MB, sys.getallocatedblocks() / 1000, me.num_fds(), me.num_threads()
    return dict(zip(SLACK, [*figures, len(asyncio.all_tasks())], strict=True))


async def live(data: Data, home: RunningHome, model: ScriptedModel, days: int) -> list[dict[str, float]]:
    samples = []
    with time_machine.travel(datetime.combine(data.day, time(), ZONE).timestamp()) as clock:
        async with open_app(home.paths, load_settings(home.paths.settings)) as app:
            api = PrincipalMiddleware(app.api, OWNER_PRINCIPAL)
            server = uvicorn.Server(uvicorn.Config(api, uds=str(home.paths.socket), lifespan="off", log_level=40))
            serving = asyncio.create_task(server.serve())
            client = Client(home.paths, start=False)
            await app.sources.sync()
            for number in range(1, days + 1):
                day, listening = data.day + timedelta(days=number), asyncio.create_task(follow(client))
                for hour in HOURS:
                    clock.move_to(datetime.combine(day, hour, ZONE).timestamp())
                    app.routines.jobs.wake()
                    await (asyncio.to_thread(work_a_day, data, client, day) if hour == time(12) else asyncio.sleep(0.3))
                listening.cancel()
                model.requests.clear()
                model.headers.clear()
                if number % (SETTLED_AFTER // 2) == 0:
                    samples.append(await at_rest(app))
                    show(f"day {number}", *(f"{value:.0f} {name}" for name, value in samples[-1].items()))
            runs = await asyncio.to_thread(client.runs, "briefing")
            show("scheduled briefings", str(sum(run.status == "done" for run in runs.runs)))
            server.should_exit = True
            await serving
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    days = max(parser.parse_args().days, SETTLED_AFTER)
    limit_malloc_arenas()  # as the daemon does when it starts
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        model.otherwise = lambda request: search_then_answer(request) if request.get("tools") else "A quiet day."
        data = Data(Path(folder), 1)
        home = RunningHome(data.folder / "home")
        home.configure(SETTINGS.format(engine="whoosh") + VDIR + model.toml + JOBS)
        print(data)
        _, settled, *_ = samples = asyncio.run(live(data, home, model, days))
    if grown := [name for name, slack in SLACK.items() if samples[-1][name] > settled[name] + slack]:
        sys.exit(f"Grown since day {SETTLED_AFTER}: {', '.join(grown)}.")


if __name__ == "__main__":
    main()
