"""The sets of chat cases. A case that other people wrote names its row of their file, and holds no text."""

import hashlib
import json
from pathlib import Path
from typing import Any

from reach_daemon.errors import ReachError

HERE = Path(__file__).parent
SETS = {
    "shared": [HERE.parent / "tests/cases/chat/requests.jsonl"],
    "extra": [HERE / "chat-tuning.jsonl"],
    "tuning": [HERE / "chat-cases/tuning-drawn.jsonl", HERE / "chat-cases/tuning-work.jsonl"],
    "planning": [HERE / "chat-cases/planning.jsonl"],
    "held-out": [HERE / "chat-cases/held-out-drawn.jsonl", HERE / "chat-cases/held-out-work.jsonl"],
}

Case = dict[str, Any]


def read_cases(files: list[Path]) -> list[Case]:
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def with_texts(cases: list[Case], requests: Path | None) -> list[Case]:
    """Give each drawn case its request: the last column of its line in `requests`."""
    if all("turns" in case for case in cases):
        return cases
    if requests is None:
        raise ReachError("These cases need --requests PATH. See docs/chat-evaluation.md.")
    lines = requests.read_text(encoding="utf-8").splitlines()
    texts = {number: line.split("\t")[-1] for number, line in enumerate(lines, 1)}
    for case in cases:
        if "row" in case and text_hash(texts.get(case["row"], "")) != case["hash"]:
            raise ReachError(f"Line {case['row']} of {requests} is not the request that was labelled.")
    return [{**case, "turns": [texts[case["row"]]]} if "row" in case else case for case in cases]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
