"""Refuses a call whose arguments hold a value or a pattern that its tool or one of its caller's profiles lists."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from typing import Any

from reach_daemon.config.profiles import Profile
from reach_daemon.config.refused_text import RefusedText, fold, refused_text
from reach_daemon.errors import NotAllowed
from reach_daemon.gateway.tools.definition import Tool
from reach_daemon.gateway.tools.threads import run_in_thread
from reach_daemon.wire.traits import Traits

SHORT_CHARACTERS = 1000
"""Arguments up to this size are searched at once. Longer ones are searched in a thread, against the clock."""
SEARCH_SECONDS = 2

Leaf = tuple[str, str | None, Any]
"""The argument that a text or number is part of, the key that it stands under, and the text or number itself."""


class RefusedArgument(NotAllowed):
    """An argument holds something that is refused. `entry` says what, for the audit and not for the caller."""

    def __init__(self, argument: str, owner: str, entry: str) -> None:
        super().__init__(f"The argument {argument} holds something that {owner} refuses.", {"argument": argument})
        self.entry = entry


async def check_refused(tool: Tool | None, arguments: dict[str, Any], profiles: Iterable[Profile] = ()) -> None:
    """Raise `NotAllowed` if an argument holds a refused text at any depth, or cannot be searched in time."""
    own = [(tool.name, tool.traits)] if tool and tool.traits else []
    owners: list[tuple[str, Traits | Profile]] = [*own, *((profile.name, profile) for profile in profiles)]
    lists = [
        (name, refused_text(tuple(owner.refused_values), tuple(owner.refused_patterns)))
        for name, owner in owners
        if owner.refused_values or owner.refused_patterns
    ]
    if not lists:
        return
    if (leaves := _if_short(_leaves(arguments))) is not None:
        _search(leaves, lists)
        return
    try:
        async with asyncio.timeout(SEARCH_SECONDS):
            await run_in_thread(lambda: _search(_leaves(arguments), lists))
    except TimeoutError:
        raise NotAllowed(f"The arguments could not be checked in {SEARCH_SECONDS} s. Send shorter ones.") from None


def refused_entry(error: Exception) -> str | None:
    """Return the value or pattern for which a call was refused, or None for any other error."""
    return error.entry if isinstance(error, RefusedArgument) else None


def _search(leaves: Iterable[Leaf], lists: list[tuple[str, RefusedText]]) -> None:
    for argument, key, value in leaves:
        text = fold(value) if isinstance(value, str) else json.dumps(value, default=str)
        pair = f"{fold(key)}={text}" if key else None
        for owner, refused in lists:
            if entry := (isinstance(value, str) and refused.found_in(text)) or (pair and refused.equal_to(pair)):
                raise RefusedArgument(argument, owner, entry)


def _leaves(arguments: dict[str, Any]) -> Iterator[Leaf]:
    """Yield every scalar in the arguments, and every key below the top. It uses no recursion, so any depth will do."""
    left: list[Leaf] = [(name, name, value) for name, value in arguments.items()]
    while left:
        argument, key, value = leaf = left.pop()
        if isinstance(value, dict):
            left += [(argument, None, name) for name in value]
            left += [(argument, str(name), item) for name, item in value.items()]
        elif isinstance(value, list | tuple):
            left += [(argument, key, item) for item in value]
        else:
            yield leaf


def _if_short(leaves: Iterable[Leaf]) -> list[Leaf] | None:
    kept, size = [], 0
    for leaf in leaves:
        size += len(leaf[1] or "") + len(str(leaf[2])) + 1
        if size > SHORT_CHARACTERS:
            return None
        kept.append(leaf)
    return kept
