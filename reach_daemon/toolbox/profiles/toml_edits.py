"""Finds one [[profiles]] table among the lines of reach.toml, and sets its keys without touching its comments."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

HEADING = "[[profiles]]"


def table_spans(lines: list[str]) -> list[range]:
    """Return the lines of each [[profiles]] table in valid TOML, without the comments that lead to the next one."""
    headings = [*_headings(lines), (len(lines), {})]
    ends = [at for at, heading in headings if not isinstance(heading.get("profiles"), dict)]  # not [profiles.rates]
    spans = []
    for start in (at for at, heading in headings if heading == {"profiles": [{}]}):
        end = next(at for at in ends if at > start)
        while lines[end - 1].strip()[:1] in ("", "#") and _parsed(lines[start : end - 1]) is not None:
            end -= 1
        spans.append(range(start, end))
    return spans


def with_values(table: list[str], values: dict[str, Any]) -> list[str]:
    """Return the lines of a table with these values. None removes a key, and a list keeps the items that stay."""
    import tomlkit

    document: Any = tomlkit.parse("\n".join(table) + "\n")
    profile = document["profiles"][0]
    for key, value in values.items():
        if value is None:
            profile.pop(key, None)
        elif isinstance(value, list) and key in profile:
            items = profile[key]
            for index in reversed([index for index, item in enumerate(items) if item not in value]):
                del items[index]
            items.extend([item for item in value if item not in items])
        elif isinstance(value, dict):
            if key not in profile:
                profile[key] = tomlkit.inline_table()
            for name in [name for name in profile[key] if name not in value]:
                del profile[key][name]
            for name, item in value.items():
                if profile[key].get(name) != item:
                    profile[key][name] = item
        else:
            profile[key] = value
    return tomlkit.dumps(document).rstrip("\n").split("\n")


def _headings(lines: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each heading's index and meaning. A line inside a long string or list only looks like one."""
    last = 0
    for at, line in enumerate(lines):
        if line.lstrip().startswith("[") and _parsed(lines[last:at]) is not None and (heading := _parsed([line])):
            last = at
            yield at, heading


def _parsed(lines: list[str]) -> dict[str, Any] | None:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads("\n".join(lines))
    return None
