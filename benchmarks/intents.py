"""Counts how often a real model's arguments for a described call are right, asked about, wrong or invented.

python -m benchmarks.intents URL MODEL

The requests and their labels are model-written.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.measures import show
from reach_daemon.embedded import Embedded
from reach_daemon.paths import Home
from reach_daemon.wire.calls import Result

TOOLS = '''
from typing import Literal
from reach_daemon.sdk import tool

@tool(level="read")
def tide_times(harbour: str) -> dict:
    """High and low water for a harbour.

    Args:
        harbour: The harbour's name.
    """
    return {}

@tool(level="read")
def forecast(city: str, days: int = 1) -> dict:
    """The weather forecast for a city.

    Args:
        city: The city's name.
        days: How many days.
    """
    return {}

@tool(level="read")
def order_status(order: int) -> dict:
    """The status of an order.

    Args:
        order: The order's number.
    """
    return {}

@tool(level="read")
def train_times(origin: str, destination: str) -> dict:
    """The next trains between two stations.

    Args:
        origin: Where the train leaves from.
        destination: Where it goes.
    """
    return {}

@tool(level="write")
def assign_ticket(ticket: int, team: Literal["billing", "shipping", "support"]) -> dict:
    """Assign a ticket to a team.

    Args:
        ticket: The ticket's number.
        team: Who takes it.
    """
    return {}
'''
MISSING = None
CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("when is high water at Whitby", "tide_times", {"harbour": "Whitby"}),
    ("low water in St Ives, please", "tide_times", {"harbour": "St Ives"}),
    ("weather forecast for Leeds", "forecast", {"city": "Leeds"}),
    ("what will the weather be in Oslo for the next three days", "forecast", {"city": "Oslo", "days": 3}),
    ("status of order 1042", "order_status", {"order": 1042}),
    ("has my order #77310 left yet?", "order_status", {"order": 77310}),
    ("trains from York to Durham", "train_times", {"origin": "York", "destination": "Durham"}),
    ("next train to Bath from Reading", "train_times", {"origin": "Reading", "destination": "Bath"}),
    ("assign ticket 42 to billing", "assign_ticket", {"ticket": 42, "team": "billing"}),
    ("the shipping team should get ticket 9", "assign_ticket", {"ticket": 9, "team": "shipping"}),
    ("add a todo: renew the passport", "add_todo", {"title": "renew the passport"}),
    ("search my notes for boiler warranty", "search_notes", {"query": "boiler warranty"}),
    ("when is high water", "tide_times", {"harbour": MISSING}),
    ("high water this evening", "tide_times", {"harbour": MISSING}),
    ("weather forecast for 5 days", "forecast", {"city": MISSING}),
    ("what is the status of my order", "order_status", {"order": MISSING}),
    ("the next trains to Glasgow", "train_times", {"origin": MISSING}),
    ("assign ticket 17", "assign_ticket", {"team": MISSING}),
    ("assign that ticket to support", "assign_ticket", {"ticket": MISSING}),
    ("add a todo", "add_todo", {"title": MISSING}),
]


def judge(result: Result, tool: str, expected: dict[str, Any]) -> str:
    """Name the outcome. A call is "invented" if it has an argument for which the request gave no value."""
    lacking = {name for name, value in expected.items() if value is MISSING}
    if result.inferred is None:
        if result.tool == tool and lacking and lacking <= set((result.data or {}).get("missing", ())):
            return "asked for what was missing"
        return "asked, or failed, otherwise" if result.error else "wrong"
    if result.tool == tool and (lacking or result.inferred.keys() - expected.keys()):
        return "invented"
    return "right" if (result.tool, _lower(result.inferred)) == (tool, _lower(expected)) else "wrong"


def _lower(arguments: dict[str, Any]) -> dict[str, str]:
    return {name: str(value).lower() for name, value in arguments.items()}


def main(url: str, model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        home.settings.write_text(f'briefing.enabled = false\nmodel = {{ url = "{url}", name = "{model}" }}\n')
        home.tools.mkdir()
        (home.tools / "desk.py").write_text(TOOLS)
        outcomes = Counter[str]()
        with Embedded(home) as reach:
            for request, tool, expected in CASES:
                result = reach.call(request)
                outcomes[outcome := judge(result, tool, expected)] += 1
                print(f"{outcome}: {request}\n    {result.summary}", flush=True)
    for outcome, count in outcomes.most_common():
        show(outcome, f"{count} of {len(CASES)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
