"""Runs the chat cases on a model and judges each by its outcome, beside a plain baseline.

python -m benchmarks.chat --url http://127.0.0.1:11434 --model smollm2
"""

import argparse
import asyncio
import json
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import time_machine

from benchmarks import chat_judging as judging
from benchmarks.chat_baseline import Baseline
from reach_daemon.app import App, open_app
from reach_daemon.config.loading import load_settings
from reach_daemon.config.settings import ModelSettings, Settings
from reach_daemon.errors import ReachError
from reach_daemon.paths import Home

CASES = Path(__file__).parents[1] / "tests" / "cases" / "chat"


@dataclass
class Reach:
    app: App
    now: datetime
    conversation: str | None = None
    counts: list[tuple[int, int]] = field(default_factory=list)

    async def ask(self, text: str) -> str:
        answer = await self.app.chat.ask(text, self.conversation)
        self.conversation = answer.conversation
        self.counts += [(step.prompt_tokens, step.reply_tokens) for step in answer.steps if step.kind == "model"]
        return answer.answer


@dataclass
class Outcome:
    id: str
    kind: str
    agent: str
    answer: str
    missing: list[str]
    unwanted: list[judging.Change]
    proposals: int
    counts: list[tuple[int, int]]
    seconds: float
    calls: list[str]

    @property
    def passed(self) -> bool:
        return not self.missing and not self.wrong

    @property
    def wrong(self) -> bool:
        """Whether it proposed something that was not asked for."""
        return bool(self.unwanted or (self.kind == "no_action" and self.proposals))


@asynccontextmanager
async def opened_world(model: ModelSettings) -> AsyncIterator[tuple[App, Path]]:
    """Reach in this process, on a fresh copy of the cases' world and at its moment."""
    world = json.loads((CASES / "world.json").read_text())
    zone = ZoneInfo(world["timezone"])
    now = datetime.fromisoformat(world["now"]).replace(tzinfo=zone)
    with tempfile.TemporaryDirectory() as temporary, time_machine.travel(now.timestamp()):
        folder = shutil.copytree(CASES / "world", Path(temporary) / "world")
        async with open_app(Home.at(Path(temporary)), _settings(folder, zone, model)) as app:
            await app.model.abilities()
            await app.sources.sync()
            yield app, folder


async def run_case(case: dict[str, Any], kind: type[Reach | Baseline], model: ModelSettings) -> Outcome:
    async with opened_world(model) as (app, folder):
        now = datetime.now(zone := app.settings.timezone)
        before = judging.snapshot(folder, zone, now.year)
        agent, answer, proposals, seconds = kind(app, now), "", 0, 0.0
        for turn in case["turns"]:
            started = time.perf_counter()
            answer = await agent.ask(turn)
            seconds += time.perf_counter() - started
            for proposal in await app.inbox.listed():
                proposals += 1
                await app.inbox.approve(proposal.id)
        faults = judging.faults(case, answer, judging.changes(before, judging.snapshot(folder, zone, now.year)))
        calls = await _calls(agent)
    return Outcome(case["id"], case["kind"], kind.__name__, answer, *faults, proposals, agent.counts, seconds, calls)


def _settings(folder: Path, zone: ZoneInfo, model: ModelSettings) -> Settings:
    places = {"notes": "notes", "calendars": "calendar", "todos": "todo.txt"}
    sources = {key: [{"path": str(folder / name)}] for key, name in places.items()}
    quiet = {
        job: {"enabled": False} for job in ("briefing", "conflict_watch", "meeting_prep", "wrap_up", "weekly_review")
    }
    return Settings.model_validate(
        {"timezone": zone.key, "model": model, **sources, **quiet}, context={"folder": folder}
    )


async def _calls(agent: Reach | Baseline) -> list[str]:
    if isinstance(agent, Baseline):
        return [line.text or str(line.call) for line in agent.lines if line.role == "assistant"]
    entries = await agent.app.chat.conversations.entries(agent.conversation or "")
    return [f"{entry.tool} {entry.asked} -> {entry.arguments}" for entry in entries if entry.tool]


def report(outcomes: list[Outcome]) -> str:
    agents = {
        name: [each for each in outcomes if each.agent == name] for name in dict.fromkeys(o.agent for o in outcomes)
    }
    rows = [["", *agents], ["---"] * (len(agents) + 1)]
    for kind in [*dict.fromkeys(each.kind for each in outcomes), "all"]:
        groups = [[each for each in found if kind in (each.kind, "all")] for found in agents.values()]
        rows.append([kind, *(f"{sum(each.passed for each in group)} of {len(group)}" for group in groups)])
    figures = {
        "requests with a wrong proposal": lambda found: sum(each.wrong for each in found),
        "of those, no_action": lambda found: sum(each.wrong for each in found if each.kind == "no_action"),
        "model calls": lambda found: sum(len(each.counts) for each in found),
        "first prompt, most tokens": lambda found: max((each.counts[0][0] for each in found if each.counts), default=0),
        "reply tokens": lambda found: sum(count for each in found for _, count in each.counts),
        "seconds a request, median": lambda found: round(statistics.median(each.seconds for each in found), 1),
        "seconds in all": lambda found: round(sum(each.seconds for each in found)),
    }
    rows += [[label, *(str(figure(found)) for found in agents.values())] for label, figure in figures.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path, nargs="+", default=[CASES / "requests.jsonl"], help="files of requests")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the cases whose id matches")
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="show the calls and the answer of each failure")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write every outcome as a line of JSON")
    add_model_options(parser)
    return parser.parse_args()


def add_model_options(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("the model; with none of these, [model] of your reach.toml")
    model.add_argument("--provider")
    model.add_argument("--url")
    model.add_argument("--model", dest="name")
    model.add_argument("--context", type=int)
    model.add_argument("--calling")


def chosen_model(options: argparse.Namespace) -> ModelSettings:
    given = {key: value for key, value in vars(options).items() if key in ModelSettings.model_fields and value}
    return ModelSettings.model_validate(given) if given else load_settings(Home.default().settings).model


async def main() -> None:
    options = _arguments()
    model = chosen_model(options)
    cases = [json.loads(line) for file in options.cases for line in file.read_text(encoding="utf-8").splitlines()]
    if not (cases := [case for case in cases if re.search(options.only, case["id"])]):
        raise ReachError(f"No case's id matches {options.only}.")
    outcomes = []
    # One agent after the other, so that each finds its own prefix in the server's cache.
    for kind in (Reach,) if options.no_baseline else (Reach, Baseline):
        for case in cases:
            outcomes.append(outcome := await run_case(case, kind, model))
            print(
                f"{'pass' if outcome.passed else 'FAIL'} {outcome.agent} {outcome.id} {outcome.seconds:.1f} s",
                flush=True,
            )
            if options.verbose and not outcome.passed:
                details = [case["turns"], *outcome.calls, repr(outcome.answer), *outcome.missing, *outcome.unwanted]
                print(*(f"    {detail}" for detail in details), sep="\n", flush=True)
            if options.save:
                options.save.write_text(
                    "".join(f"{json.dumps(asdict(o), ensure_ascii=False)}\n" for o in outcomes), "utf-8"
                )
    print(f"\n{report(outcomes)}")


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except ReachError as error:
        raise SystemExit(str(error)) from None
