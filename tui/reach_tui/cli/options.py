"""The options, arguments and help that several commands share."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from reach_daemon.errors import ReachError
from reach_daemon.sdk import Client
from reach_daemon.wording.text import one_line
from reach_tui.cli.reporting import BadUsage


def _inherit(context: typer.Context, value: bool) -> bool:
    """Let `--json` on a command group apply to its subcommand too, as in `reach inbox --json show ID`."""
    context.meta["json"] = given = value or bool(context.meta.get("json"))
    return given


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.", callback=_inherit)]


def examples(*commands: str) -> str:
    """Format example commands as an epilog for `--help`, marked so that its lines are not rewrapped."""
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)


def completion_callback(choices: Callable[[Client], Iterable[tuple[str, str]]]) -> Callable[[], list[tuple[str, str]]]:
    """Make a shell completion callback from a function that lists values and their descriptions.

    The callback offers nothing if the daemon is not running, and never starts it.
    """

    def complete() -> list[tuple[str, str]]:
        try:
            with Client(start=False) as client:
                return [(value, one_line(description)) for value, description in choices(client)]
        except ReachError:
            return []

    return complete


def parse_arguments(text: str) -> dict[str, Any]:
    """Parse the value of `--args` as a JSON object, or raise `BadUsage`."""
    advice = """--args takes a JSON object with straight quotes, like '{"title": "Call Ana"}'"""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadUsage(f"{advice}: {error}.") from None
    if not isinstance(arguments, dict):
        raise BadUsage(f"{advice}.")
    return arguments
