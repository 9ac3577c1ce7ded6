"""Counts tokens without a tokenizer, erring on the high side."""

import json
import re
from functools import lru_cache

from reach_daemon.models.protocol import Line, Prompt, as_functions

FRAME = 5  # the role and the marks around one message
# Small vocabularies spell digits one by one and other scripts byte by byte; a change of case starts a new token.
TOKEN = re.compile(
    r" ?[A-Z]?(?:(?=[a-z]{0,2}[aeiouy])[a-z]{1,5}|[a-z]{1,2})| ?[A-Z]{1,2}"
    r"|\"[:,] ?\"|\"[:,]|\{\"|\"\}|\s{1,4}|[\x00-\x7f]"
)


def count(text: str) -> int:
    plain = text.encode("ascii", "ignore")
    return len(TOKEN.findall(text)) + len(text.encode("utf-8", "replace")) - len(plain)


@lru_cache(maxsize=256)
def _count_again(text: str) -> int:
    """Most of a prompt is the last one's."""
    return count(text)


def size_of_line(line: Line) -> int:
    call = json.dumps([line.call.name, line.call.arguments], ensure_ascii=False) if line.call else ""
    return FRAME + _count_again(line.text) + (count(call) + 3 * FRAME if call and line.role == "assistant" else 0)


def size(prompt: Prompt) -> int:
    tools = json.dumps(as_functions(prompt.tools), ensure_ascii=False, separators=(",", ":")) if prompt.tools else ""
    return FRAME + _count_again(tools) + sum(map(size_of_line, prompt.lines))


def clip(text: str, tokens: int) -> str:
    """The text, or as much of its beginning as fits with an ellipsis."""
    if len(text) <= tokens * 6 and count(text) <= tokens:
        return text
    low, high = 0, min(len(text), tokens * 6)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if count(text[:middle]) <= tokens - 3 else (low, middle - 1)
    return text[:low].rstrip() + "…"
