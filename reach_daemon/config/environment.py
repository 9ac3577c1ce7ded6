"""Fills in `${NAME}` and `${NAME:-default}` in the single values of the settings, from the environment."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from reach_daemon.config.secrets import is_reference
from reach_daemon.errors import SettingsError
from reach_daemon.wire.admin import VariableUse

VARIABLE = re.compile(r"\$\{(?P<name>[A-Z_][A-Z0-9_]*)(?::-(?P<default>[^{}]*))?\}")
VERBATIM = frozenset(
    {"description", "descriptions", "prompt", "parameters", "returns"}  # a model reads these
    | {"body", "query", "undo", "headers", "env", "command", "arguments", "then"}  # these have a syntax of their own
)
"""The keys within which nothing is filled in."""


def expand(values: dict[str, Any], environ: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """Return parsed TOML with its variables filled in. A value that comes out empty is left out.

    Raises `SettingsError` for a variable that has neither a value nor a default.
    """

    def fill(key: str, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            if (given := _value(environ, found["name"]) or found["default"]) is None:
                raise SettingsError(
                    f"{key}: {found['name']} is not set. Give a default, as in ${{{found['name']}:-VALUE}}, or set it"
                    " and run `reach daemon stop`, since the daemon keeps the environment that it started with."
                )
            return given

        return VARIABLE.sub(value, text)

    return _mapped(values, "", fill)


def variable_uses(values: dict[str, Any], file: str, environ: Mapping[str, str] = os.environ) -> list[VariableUse]:
    """List where parsed TOML names a variable, each with the value that it has in `environ`."""
    uses: list[VariableUse] = []

    def note(key: str, text: str) -> str:
        for name, default in (found.groups() for found in VARIABLE.finditer(text)):
            uses.append(VariableUse(file=file, key=key, variable=name, default=default, value=_value(environ, name)))
        return text

    _mapped(values, "", note)
    return uses


@contextmanager
def naming_variables(values: dict[str, Any], environ: Mapping[str, str] = os.environ) -> Iterator[None]:
    """Add to a `SettingsError` which of the keys that it names came from the environment."""
    try:
        yield
    except SettingsError as error:
        blamed = [use for use in variable_uses(values, "", environ) if use.value and f"{use.key}:" in str(error)]
        if not blamed:
            raise
        sources = "; ".join(f"{use.key} comes from {use.variable}" for use in blamed)
        gap = "\n  " if "\n" in str(error) else " "
        raise SettingsError(f"{error}{gap}({sources})") from None


def _value(environ: Mapping[str, str], name: str) -> str | None:
    """An empty variable counts as not set, as it does for `:-` in a shell."""
    return environ.get(name, "").strip() or None


def _mapped(table: dict[str, Any], prefix: str, fill: Callable[[str, str], str]) -> dict[str, Any]:
    """Copy a table, passing each text that names a variable through `fill`, with its key."""
    copy = dict(table)
    for name, value in table.items():
        key = prefix + name
        if name in VERBATIM or (name == "when" and isinstance(value, dict)):  # a decision table's conditions
            continue
        if isinstance(value, dict):
            copy[name] = _mapped(value, f"{key}.", fill)
        elif isinstance(value, list):
            copy[name] = [
                _mapped(each, f"{key}[{number}].", fill) if isinstance(each, dict) else each
                for number, each in enumerate(value, 1)
            ]
        elif isinstance(value, str) and VARIABLE.search(value) and not is_reference(value):
            copy[name] = fill(key, value)
            if not copy[name]:
                del copy[name]
    return copy
