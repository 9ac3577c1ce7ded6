"""The lines of `reach doctor` that say where each setting from the environment came from."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from reach_daemon.config.loading import variables_in
from reach_daemon.config.own_tools import CREDENTIAL
from reach_daemon.errors import ReachError
from reach_daemon.sdk import Client, launch
from reach_daemon.sources.checks import ok, warning
from reach_daemon.wire.admin import Check, VariableUse

RESTART = "To use this command's, run `reach daemon stop`. A login service needs the variable in its own definition."


def daemon_environment(client: Client) -> Mapping[str, str]:
    """Return the settings' variables as the running daemon has them, or else as one that is started now would."""
    with suppress(ReachError):  # the check of the daemon reports it
        if variables_in(client.home) and launch.is_running(client.home):
            return {use.variable: use.value for use in client.environment().uses if use.value}
    return os.environ


def environment_checks(client: Client) -> Iterator[Check]:
    """Say where each value came from, and warn where this command's environment would give another."""
    here = {use.variable: use.value for use in variables_in(client.home)}
    for use in client.environment().uses if here else ():
        place, mine = f"{use.key} in {use.file}", here.get(use.variable)
        if use.value:
            message = f"{place} has {_shown(use, use.value)} from {use.variable} in the daemon's environment"
        elif use.default is None:
            message = f"{place} has no value, since the daemon has no {use.variable}"
        else:
            default = f"the file's default, {_shown(use, use.default)}" if use.default else "Reach's default"
            message = f"{place} has {default}, since the daemon has no {use.variable}"
        if mine and mine != (use.value or use.default):
            other = _shown(use, mine) if _shown(use, mine) not in message else "another"
            yield warning("env", f"{message}, but this command has {other}.", RESTART)
        elif use.value or use.default is not None:
            yield ok("env", message if mine or not use.value else f"{message}; this command has none")
        else:
            yield warning("env", f"{message}.", "Set it and run `reach daemon stop`, or give it a default.")


def _shown(use: VariableUse, value: str) -> str:
    """Quote a value, unless it may be a secret that was put here by mistake, since people pass this report on."""
    private = CREDENTIAL.search(use.key) or CREDENTIAL.search(use.variable)
    return "an address" if "://" in value else "a value" if private else f'"{value}"'
