"""The placeholders in a step's arguments, which stand for the composite's arguments and for earlier results."""

import json
import re
from collections.abc import Iterator
from typing import Any

from reach_daemon.errors import NotFound

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(?P<name>[\w-]+)(?P<path>(?:\.[\w@$-]+)*)(?P<optional>\?)?\}")
ABSENT: Any = object()


def names_in(template: Any) -> set[str]:
    """Return the parameters and steps that a template refers to."""
    return {found["name"] for text in _texts(template) for found in PLACEHOLDER.finditer(text) if found["name"]}


def fill(template: Any, arguments: dict[str, Any], results: dict[str, Any]) -> Any:
    """Fill in a template. What is filled in stays data: placeholders in it are not looked at.

    A lone placeholder keeps its value's type. A value that needs an argument that was not given is left out. A path
    that a result lacks raises `NotFound`, unless it ends in a question mark.
    """
    if isinstance(template, dict):
        pairs = ((key, fill(each, arguments, results)) for key, each in template.items())
        return {key: each for key, each in pairs if each is not ABSENT}
    if isinstance(template, list):
        return [each for each in (fill(each, arguments, results) for each in template) if each is not ABSENT]
    if not isinstance(template, str):
        return template
    values = {found[0]: _value(found, arguments, results) for found in PLACEHOLDER.finditer(template)}
    if any(value is ABSENT for value in values.values()):
        return ABSENT
    return values[template] if template in values else PLACEHOLDER.sub(lambda found: _text(values[found[0]]), template)


def _value(found: re.Match[str], arguments: dict[str, Any], results: dict[str, Any]) -> Any:
    name, path = found["name"], found["path"]
    if name is None:
        return found[0][0]
    value = results[name] if name in results else arguments.get(name)
    for key in path.split(".")[1:]:
        value = _child(value, key)
    if value is None and name in results and not found["optional"]:
        raise NotFound(f"The result of {name} has no {path.removeprefix('.')}.")
    return ABSENT if value is None else value


def _child(value: Any, key: str) -> Any:
    if isinstance(value, list) and re.fullmatch("-?[0-9]{1,9}", key):
        return value[int(key)] if -len(value) <= int(key) < len(value) else None
    return value.get(key) if isinstance(value, dict) else None


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from _texts(each)
