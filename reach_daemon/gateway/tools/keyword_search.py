"""Finds the tools that fit a request by their words, with no model."""

import math
import re
from collections import Counter
from functools import lru_cache

from reach_connectors.notes.tokenizer import key_terms
from reach_daemon.errors import Ambiguous, UnknownTool
from reach_daemon.wire.calls import ToolInfo

MOST_CANDIDATES = 5
CLEAR_LEAD = 1.5
LONGEST_TEXT = 500
IN_NAME, IN_DESCRIPTION, IN_PARAMETERS = 1.5, 1.0, 0.5
NAMED_BONUS = 100
"""For a tool whose exact name, such as list_todos, is in the request."""


def rank_tools(
    tools: list[ToolInfo], request: str, ignored: frozenset[str] = frozenset()
) -> list[tuple[float, ToolInfo]]:
    """Score the tools that share a word with a request, the best first. A word that fewer tools have counts more."""
    weights = [_weights(tool.name, tool.description[:LONGEST_TEXT], _parameter_words(tool)) for tool in tools]
    spread = Counter(term for held in weights for term in held)
    rarity = {term: math.log(1 + len(tools) / spread[term]) for term in _terms(request) - ignored if term in spread}
    named = set(re.findall(r"[a-z0-9_-]+", request.lower()))
    scores = [
        sum(held.get(term, 0) * worth for term, worth in rarity.items())
        + (NAMED_BONUS if "_" in tool.name and tool.name.lower() in named else 0)
        for tool, held in zip(tools, weights, strict=True)
    ]
    return sorted((pair for pair in zip(scores, tools, strict=True) if pair[0]), key=lambda pair: -pair[0])


def choose_tool(tools: list[ToolInfo], description: str, given: set[str]) -> str:
    """Name the one tool that clearly fits a description and takes the `given` arguments.

    Raises `Ambiguous` with the candidates if there is no clear one, and `UnknownTool` if none fits.
    """
    found = _ranked(tools, description)
    able = [tool for tool in _leading(found) if _takes(tool, given)]
    if len(able) == 1:
        return able[0].name
    raise which_of([tool for _, tool in found[:MOST_CANDIDATES]])


def closest_tools(tools: list[ToolInfo], description: str) -> list[ToolInfo]:
    """Return the tool that fits a description best, with those that come near it. Raises `UnknownTool` if none fits."""
    return _leading(_ranked(tools, description))[:MOST_CANDIDATES]


def which_of(candidates: list[ToolInfo]) -> Ambiguous:
    """Return the question that asks a caller to choose among tools."""
    question = f"Which tool do you mean, and with which arguments: {', '.join(tool.name for tool in candidates)}?"
    return Ambiguous(question, {"candidates": [tool.as_json() for tool in candidates]})


def _ranked(tools: list[ToolInfo], description: str) -> list[tuple[float, ToolInfo]]:
    if found := rank_tools(tools, description):
        return found
    raise UnknownTool("No tool that you may use fits that description. `reach tools` lists them.")


def _leading(found: list[tuple[float, ToolInfo]]) -> list[ToolInfo]:
    return [tool for score, tool in found if score * CLEAR_LEAD > found[0][0]]


def _takes(tool: ToolInfo, given: set[str]) -> bool:
    return set(tool.parameters.get("required", ())) <= given <= tool.parameters["properties"].keys()


def _parameter_words(tool: ToolInfo) -> str:
    parts = tool.parameters.get("properties", {}).items()
    return " ".join(f"{name} {part.get('description', '')} {part.get('enum', '')}" for name, part in parts)[
        :LONGEST_TEXT
    ]


@lru_cache(maxsize=2000)
def _weights(name: str, description: str, parameters: str) -> dict[str, float]:
    places = ((parameters, IN_PARAMETERS), (description, IN_DESCRIPTION), (name, IN_NAME))
    return {term: weight for text, weight in places for term in _terms(text)}


def _terms(text: str) -> set[str]:
    return set(key_terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:2000])))
