"""Removes from a proposal, or its error, what the calling profile may not read. The owner sees all of it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from reach_daemon.errors import ReachError
from reach_daemon.gateway.tools.definition import Tool, WriteTool
from reach_daemon.wire.calls import Proposal

ALWAYS_SHOWN = (
    *("id", "status", "tool", "arguments", "level", "caller", "reason", "request_id", "run", "created"),
    *("decided", "decided_by", "response", "undoable", "replaces", "replaced_by", "socket_only"),
)
SHOWN_OF_NEW_ITEMS = ("summary", "preview", "after", "event_after", "changes", "target", "expires")
"""A proposal that makes something new from the caller's own title or text has these from its arguments."""


def with_readers(readers: tuple[str, ...], tools: Iterable[Tool]) -> list[Tool]:
    """Return the tools, with each write's preview shown only to callers that may use one of the `readers`."""
    return [replace(tool, readers=readers) if isinstance(tool, WriteTool) else tool for tool in tools]


def without_existing_items(proposal: Proposal, reader: str) -> Proposal:
    """Return a proposal with nothing from the source in it: no old text, title, time, clash or free slot."""
    asked = "\n".join(f"{name}: {value}" for name, value in proposal.arguments.items())
    fields = {"summary": f"A change by {proposal.tool}.", "preview": asked, "after": asked}
    fields |= {name: getattr(proposal, name) for name in ALWAYS_SHOWN}
    only_adds = proposal.before is None and all(change.before is None for change in proposal.changes)
    if only_adds and proposal.arguments.keys() & {"title", "text"}:
        fields |= {name: getattr(proposal, name) for name in SHOWN_OF_NEW_ITEMS}
    return Proposal.model_validate({**fields, "warnings": [_notice(reader)]})


def error_without_existing_items(error: ReachError, arguments: dict[str, Any], reader: str) -> ReachError:
    """Replace an error's message with a general one if it names existing items, and keep its code.

    An error names an item as a candidate, or in double quotes.
    """
    given = "\n".join(map(str, arguments.values()))
    candidates = (error.data or {}).get("candidates", [])
    names_items = any(isinstance(each, dict) and "id" in each for each in candidates)
    if names_items or any(quoted not in given for quoted in re.findall(r'"([^"]*)"', str(error))):
        outcome = "That fits several items" if names_items else "That change cannot be made"
        error.args = (f"{outcome}. {_notice(reader)}",)
        error.data = {"candidates": []} if names_items else None
    return error


def _notice(reader: str) -> str:
    return f"Details and warnings are left out, because this caller may not use {reader}."
