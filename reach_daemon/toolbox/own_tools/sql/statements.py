"""What all kinds of database share: `:name` for a parameter, the values that are bound, and the messages."""

import json
import re
from collections.abc import Callable
from typing import Any

Execute = Callable[[str, dict[str, Any]], Any]
"""Runs a statement, and gives its cursor."""

ONLY_READS = 'A read is one statement that changes nothing. For a write, set level = "write" or "sensitive".'
TOO_SLOW = "The query took too long, and was stopped."
LOCKED = "The database is locked by another program"
NO_CONNECTION = "The database cannot be reached, or refused the login. reach.log has its words"
CONNECTION_LOST = "The connection to the database was lost"
PARTS = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|(\$\w*\$).*?\1|::\w+|:(?P<name>[^\W\d]\w*)""", re.DOTALL
)  # a colon in a string, a comment or a cast is no parameter


def parameter_names(statement: str) -> list[str]:
    """Return the `:name` parameters of an SQL statement."""
    return [found["name"] for found in PARTS.finditer(statement) if found["name"]]


def scalars(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values to bind, with each list and object as JSON text."""
    return {name: json.dumps(value) if isinstance(value, dict | list) else value for name, value in values.items()}
