"""The time of `reach agenda` and `reach ask` with a running daemon, beside `python -c "import httpx"`.

The model server answers at once: first with a call of `search_notes`, then with text. In Reach's environment httpx also
imports click, rich and pygments for its own command, so the baseline is given with and without those.

python -m benchmarks.commands [--keep FOLDER]
"""

import statistics
import subprocess
import sys
from functools import partial
from typing import Any

from benchmarks import generated
from benchmarks.homes import parser, sizes
from benchmarks.measures import ms, seconds, show
from tests.support.home import REACH
from tests.support.model import ScriptedModel, call

RUNS = 11
SUBJECT = generated.queries(1)[0]
QUESTION = f"what do my notes say about {SUBJECT}?"
HTTPX_ALONE = "import sys; sys.modules['httpx._main'] = None; import httpx"


def search_then_answer(request: dict[str, Any]) -> object:
    searched = any(message["role"] == "tool" for message in request["messages"])
    return f"They mention {SUBJECT}." if searched else call("search_notes", query=SUBJECT)


def main() -> None:
    for data in sizes(parser(__doc__).parse_args()):
        commands = {
            "import httpx": [sys.executable, "-c", "import httpx"],
            "import httpx, without its command": [sys.executable, "-c", HTTPX_ALONE],
            "reach agenda": [REACH, "agenda", "--from", str(data.day)],
            "reach ask": [REACH, "ask", QUESTION],
        }
        with ScriptedModel() as model, data.home(more=model.toml) as home:
            model.otherwise = search_then_answer
            run = partial(subprocess.run, env=home.env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
            rounds = [[seconds(partial(run, command)) for command in commands.values()] for _ in range(RUNS + 1)]
            assert len(model.requests) > RUNS
        medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
        for name, middle in zip(commands, medians, strict=True):
            show(name, ms(middle), f"{middle / medians[0]:.2f} times the first")


if __name__ == "__main__":
    main()
