"""Counts the action items that are found, missed and invented in labelled minutes, with and without a model.

    python benchmarks/action_items.py DATA/minutes-spdx/notes benchmarks/action-items-fresh.json

The labels give, for each file, the lines of its "marked" items and of those in "prose". Items are matched by line.
`--url URL --model NAME` adds a model. `--replies FILE` keeps its answers, so that a second run asks only new lines.
"""

import argparse
import asyncio
import json
import time
from pathlib import Path

from reach_connectors.notes.action_candidates import find_candidates
from reach_connectors.notes.action_items import find_actions
from reach_connectors.notes.note import read_note
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import ModelSettings
from reach_daemon.models.client import ModelClient
from reach_daemon.sources.suggested_actions import answer_key, is_action_item

KINDS = ("marked", "prose")


class RecordedModel:
    """Asks the model as the daemon does, once for each line."""

    def __init__(self, url, name, file):
        self._client = ModelClient(ModelSettings(url=url, name=name), Secrets())
        self._file = file
        self.replies = json.loads(file.read_text()) if file and file.exists() else {}
        self.seconds = []

    async def accepts(self, candidate):
        key = answer_key(candidate)
        if key not in self.replies:
            start = time.perf_counter()
            self.replies[key] = await is_action_item(self._client, candidate)
            self.seconds.append(time.perf_counter() - start)
            if self._file:
                self._file.write_text(json.dumps(self.replies))
        return self.replies[key]


def report(name, labels, found, show):
    wanted = {kind: {(path, line) for path, each in labels.items() for line in each.get(kind, [])} for kind in KINDS}
    every = wanted["marked"] | wanted["prose"]
    parts = ", ".join(f"{kind} {len(lines & found)} of {len(lines)}" for kind, lines in wanted.items())
    share = len(every & found) / len(every)
    print(f"{name}: found {len(every & found)} of {len(every)} ({share:.0%}; {parts}), ", end="")
    print(f"missed {len(every - found)}, invented {len(found - every)}")
    for word, places in (("missed", every - found), ("invented", found - every)) if show else ():
        print(*(f"  {word} {path}:{line}" for path, line in sorted(places)), sep="\n")


async def measure(arguments):
    labels = json.loads(arguments.labels.read_text())["files"]
    model = arguments.url and RecordedModel(arguments.url, arguments.model, arguments.replies)
    ruled, suggested, asked = set(), set(), []
    for path in labels:
        note = read_note(arguments.notes, path)
        actions = find_actions(note, [])
        ruled |= {(path, action.line) for action in actions}
        for candidate in find_candidates(note, actions, []):
            asked.append((path, candidate.line))
            if model and await model.accepts(candidate):
                suggested.add((path, candidate.line))
    print(f"{len(labels)} files, and {len(asked)} lines to ask a model about")
    report("Without a model", labels, ruled, arguments.show)
    report("If every answer were yes", labels, ruled | set(asked), False)
    if model:
        report(f"With {arguments.model}", labels, ruled | suggested, arguments.show)
        print(f"Asked {len(model.seconds)} times, in {sum(model.seconds):.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("notes", type=Path, help="the folder that the labels' paths are in")
    parser.add_argument("labels", type=Path)
    parser.add_argument("--url", help="a model server")
    parser.add_argument("--model")
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--show", action="store_true", help="list the lines that were missed or invented")
    asyncio.run(measure(parser.parse_args()))
