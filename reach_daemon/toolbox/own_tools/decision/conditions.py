"""Tests an argument against a rule's condition, and finds conditions that no argument could meet."""

import operator
import unicodedata
from datetime import date
from typing import Any

from reach_daemon.config.decisions import Condition
from reach_daemon.errors import InvalidArguments
from reach_daemon.gateway.tools.json_schema import SchemaCheck

COMPARISONS = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}


def folded(value: Any) -> Any:
    """Return text without its differences of case, width and spacing, and any other value as it is."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()) if isinstance(value, str) else value


def holds(condition: Condition, name: str, value: Any) -> bool:
    """Whether the argument `name`, whose value is folded already, meets a condition. One that is not given does not."""
    if value is None:
        return False
    if condition.one_of and value not in map(folded, condition.one_of):
        return False
    if condition.none_of and value in map(folded, condition.none_of):
        return False
    if condition.contains and not any(folded(part) in value for part in condition.contains):
        return False
    return all(
        compare(_date(name, value) if isinstance(bound, date) else value, bound)
        for key, compare in COMPARISONS.items()
        if (bound := getattr(condition, key)) is not None
    )


def fault(condition: Condition, kind: object, check: SchemaCheck) -> str:
    """Say why a condition does not suit a parameter of this JSON type and schema, or return ""."""
    if kind not in ("string", "integer", "number", "boolean", None):
        return "a rule can test only text, a number or a boolean"
    for value in (*(condition.one_of or ()), *(condition.none_of or ())):
        if misfit := check(value):
            return misfit
    if condition.contains and kind != "string":
        return 'contains needs a parameter with type = "string"'
    for bound in condition.bounds:
        if isinstance(bound, date) and kind != "string":
            return 'a date needs a parameter with type = "string"'
        if not isinstance(bound, date) and kind not in ("integer", "number"):
            return 'a comparison with a number needs a parameter with type = "number" or "integer"'
    return ""


def _date(name: str, value: str) -> date:
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise InvalidArguments(f"Write {name} as a date like 2027-03-15.") from None
