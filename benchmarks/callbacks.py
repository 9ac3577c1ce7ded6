"""Counts how often each callback reaches its conversation, though it is repeated, reordered, dropped or cut by kill -9.

Each call is made by a scripted model in a conversation of its own, and every fourth is a write that is then approved.
The service repeats a message until it is acknowledged, as Standard Webhooks asks. It fails unless each came just once.

python -m benchmarks.callbacks [--calls 200] [--kills 20] [--seed 1]
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import httpx

from benchmarks.measures import show
from reach_daemon.sdk import Client
from tests.support.callbacks import SECRET, Worker
from tests.support.home import RunningHome, until
from tests.support.listener import Listener
from tests.support.model import ScriptedModel, call

FATES = {"once": 1, "twice": 2, "three times": 3, "dropped": 0, "early": 1}
"""How many copies the service sends after its reply. An early one is also sent before the reply."""


def _reply(request: dict[str, Any]) -> Any:
    last = request["messages"][-1]
    asked = re.search(r"Please (export|order) (item-\d+)", last["content"]) if last["role"] == "user" else None
    return call(asked[1], item=asked[2]) if asked else "It has come."


def _deliveries(client: Client, conversation: str, item: str) -> int:
    """Count the messages that hold an item's result: a read's tool message, or the notice of a write."""
    messages = client.conversation(conversation).messages
    reads = sum(bool(each.result and each.result.data == {"state": "finished", "item": item}) for each in messages)
    return reads + sum(each.role == "assistant" and "finished" in each.text and item in each.text for each in messages)


def run(folder: Path, calls: int, kills: int, seed: int, poll: float = 5) -> dict[str, Counter[Any]]:
    """Return counts of the fates, the messages, what ended each call, and how often each was sent and delivered."""
    chance, items = random.Random(seed), [f"item-{number:04}" for number in range(calls)]
    fates = {item: list(FATES)[number % len(FATES)] for number, item in enumerate(items)}
    answers: list[str] = []
    with RunningHome(folder) as home, Worker() as worker, ScriptedModel() as model, ThreadPoolExecutor(4) as pool:

        def send(item: str) -> None:
            def acknowledged() -> bool:
                with suppress(httpx.TransportError):
                    answers.append(worker.call_back(item, message_id=item).raise_for_status().json()["status"])
                    return True
                answers.append("unanswered")
                time.sleep(0.5)
                return False

            until(acknowledged)

        model.otherwise, home.env["HOOK_SECRET"] = _reply, SECRET
        worker.on_start = lambda item: send(item) if fates[item] == "early" else None
        polled = f'status_path = "/{{item}}"\npoll = {poll}'
        tools = worker.tool("export", "read", polled) + worker.tool("order", "write", polled)
        home.configure(tools + Listener(home).settings + model.toml + "[notifications]\ndesktop = false")

        conversations, unsent = {}, list[str]()
        for turn in range(kills):
            for item in (batch := items[turn * calls // kills : (turn + 1) * calls // kills]):
                answer = home.client.ask(f"Please {'export' if items.index(item) % 4 else 'order'} {item}")
                conversations[item] = answer.conversation
                for proposal in answer.proposals:
                    home.client.approve(proposal)
                unsent += [item] * FATES[fates[item]]
            until(lambda: set(conversations) <= set(worker.started))
            worker.states |= {item: "finished" for item in batch if fates[item] == "dropped"}
            chance.shuffle(unsent)
            kept = len(unsent) // 3 if turn < kills - 1 else 0  # these come after later calls' callbacks
            sending, unsent = [pool.submit(send, item) for item in unsent[kept:]], unsent[:kept]
            list(islice(as_completed(sending), chance.randint(1, max(len(sending) - 1, 1))))
            time.sleep(chance.uniform(0, 0.02))
            home.kill()
            home.start()
            for each in sending:
                each.result()

        client = home.client
        with suppress(AssertionError):  # what has not come by then is counted as lost
            until(lambda: all(_deliveries(client, conversations[item], item) for item in items))
        home.stop()
        client, started = home.client, Counter(worker.started)  # one more start, which must deliver nothing again
        until(lambda: all(each.status in ("done", "failed") for each in client.runs().runs))
        rows = [
            row for row in client.audit(limit=100_000).entries if (row.what, row.outcome) == ("completion", "accepted")
        ]
        return {
            "the callback was sent": Counter(fates.values()),
            "the service's messages were": Counter(answers),
            "calls ended by": Counter((row.detail or {})["by"] for row in rows),
            "times that a call was made": Counter(started[item] for item in items),
            "times that a result was delivered": Counter(
                _deliveries(client, conversations[item], item) for item in items
            ),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"calls": 200, "kills": 20, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = run(Path(folder), options.calls, options.kills, options.seed)
    for label, count in counts.items():
        show(label, *(f"{what}: {number}" for what, number in count.most_common()))
    raise SystemExit(any(set(count) != {1} for label, count in counts.items() if label.startswith("times")))


if __name__ == "__main__":
    main()
