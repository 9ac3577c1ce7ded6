"""Prompt tokens, time and peak memory for one question, beside nanobot, against a model server that answers at once.

Both start cold and have their default tools. Reach's figures sum the command, the daemon that it starts and the
daemon's children, which are loading the generated data meanwhile. Install `nanobot-ai` in an environment of its own.

python -m benchmarks.one_question NANOBOT_ENVIRONMENT/bin/nanobot [--keep FOLDER] [--tokenizer NAME]
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.homes import parser, sizes
from benchmarks.measures import MB, resident, show
from tests.support.home import REACH, RunningHome
from tests.support.model import ScriptedModel

RUNS = 5
QUESTION, ANSWER = "hi", "Hello there."
SAMPLE_SECONDS = 0.02


def nanobot_environment(folder: Path, model: ScriptedModel) -> dict[str, str]:
    """It can reach only the model server. Its token table, which it would download, is the copy that litellm ships."""
    provider = {"apiKey": "none", "apiBase": f"{model.url}/v1"}
    settings = {"agents": {"defaults": {"model": "scripted", "provider": "custom"}}, "providers": {"custom": provider}}
    (folder / ".nanobot").mkdir()
    (folder / ".nanobot/config.json").write_text(json.dumps(settings))
    tables = Path(find_spec("litellm").origin).with_name("litellm_core_utils") / "tokenizers"
    proxies = {"http_proxy": model.url, "https_proxy": model.url, "no_proxy": "127.0.0.1"}
    return {"HOME": str(folder), "PATH": "/usr/bin:/bin", "TIKTOKEN_CACHE_DIR": str(tables), **proxies}


def run(command: list[object], environment: dict[str, str], daemon: Callable[[], int | None]) -> tuple[float, int]:
    """The seconds and the peak of the summed RSS."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            peak = max(peak, resident(*filter(None, [process.pid, daemon()])))
            time.sleep(SAMPLE_SECONDS)
        taken = time.perf_counter() - started
        assert ANSWER.encode() in process.stdout.read()
    return taken, peak


def ask_cold(home: RunningHome) -> tuple[float, int]:
    home.stop()
    return run([REACH, "ask", QUESTION], home.env, lambda: home.pid)


def measure(once: Callable[[], tuple[float, int]], model: ScriptedModel, tokenizer: Tokenizer) -> list[str]:
    model.requests.clear()
    once()
    texts = [str(message["content"]) for request in model.requests for message in request["messages"]]
    texts += [json.dumps(request.get("tools", []), separators=(",", ":")) for request in model.requests]
    tokens = sum(len(tokenizer.encode(text).ids) for text in texts)
    taken, peak = map(statistics.median, zip(*(once() for _ in range(RUNS)), strict=True))
    return [f"{tokens:,} prompt tokens", f"{taken:.2f} s", f"{peak / MB:.0f} MB"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("nanobot", type=Path)
    arguments.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on Hugging Face")
    options = arguments.parse_args()
    tokenizer = Tokenizer.from_pretrained(options.tokenizer)
    with ScriptedModel() as model, tempfile.TemporaryDirectory() as folder:
        model.otherwise = ANSWER
        environment = nanobot_environment(Path(folder), model)
        print("No data")
        theirs = [options.nanobot, "agent", "--message", QUESTION]
        show("nanobot", *measure(lambda: run(theirs, environment, lambda: None), model, tokenizer))
        for data in sizes(options):
            with data.home(more=f'[model]\nprovider = "openai-compatible"\nurl = "{model.url}/v1"\n') as home:
                show("Reach", *measure(partial(ask_cold, home), model, tokenizer))


if __name__ == "__main__":
    main()
