"""The types that all loaders of the person's own tools share: the context that they get and what they return."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_jsonable_python

from reach_daemon.config.secrets import Secrets
from reach_daemon.gateway.callbacks import CallbackService
from reach_daemon.gateway.steps import StepRunner
from reach_daemon.gateway.tools.definition import Arguments, Tool, ToolOutput
from reach_daemon.sdk.tools import Preview
from reach_daemon.store.unicode import well_formed
from reach_daemon.toolbox.own_tools.worker_pool import WorkerPool
from reach_daemon.wire.calls import Level
from reach_daemon.wire.traits import Traits

LARGEST_REPLY = 10_000_000
TOO_LARGE = f"The reply is past the limit of {LARGEST_REPLY // 1_000_000} MB"


@dataclass(frozen=True)
class ToolDefinition:
    """One of the person's own tools, in the same form whether it is Python, HTTP, SQL or MCP."""

    name: str
    description: str
    level: Level
    parameters: type[Arguments]
    traits: Traits
    revision: str
    call: Callable[[Arguments], Awaitable[ToolOutput]]
    """Makes one attempt at a call, and raises as `gateway.tools.definition` describes."""
    preview: Callable[[Arguments], Awaitable[Preview | None]] | None = None
    undo: Callable[[Arguments, dict[str, Any]], Awaitable[ToolOutput]] | None = None
    callback: CallbackService | None = None
    """Set if `call` only starts the work, and the result comes later."""
    login: str = ""
    """A hash of how it signs in, if its revision leaves that out. Another login may see other data."""


@dataclass
class LoadResult:
    """The tools that one file or declaration gave, and the faults that were found in it."""

    tools: list[ToolDefinition] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    close: Callable[[], Awaitable[None]] | None = None
    trial: Callable[[], Awaitable[None]] | None = None
    """Raises if no call could work now. It runs no tool."""
    retire: Callable[[], None] | None = None
    """Frees what the tools hold once they are being replaced. Unlike after `close`, they can still be called."""
    compose: Callable[[StepRunner], Tool] | None = None
    """Makes a composite tool from the others, anew whenever they change. Raises `SettingsError`."""


@dataclass(frozen=True)
class LoadContext:
    """What a loader needs from the daemon: folders, secrets, OAuth2 grants and worker processes."""

    folder: Path
    """Where relative paths start."""
    state: Path
    """A private folder for what must outlast a restart."""
    secrets: Secrets
    named_secrets: dict[str, str]
    changed: Callable[[], None]
    """A loader calls this after it has changed the tools in a `LoadResult`."""
    grants: dict[str, Any]
    """The OAuth2 grants in use. Tools share them, since a refresh token may be good only once."""
    workers: WorkerPool = field(default_factory=WorkerPool)


def fingerprint(*parts: Any) -> str:
    """Return a short, stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def as_data(value: Any) -> dict[str, Any]:
    """Convert any value to a JSON object, wrapping a list, text or number under "items", "text" or "value"."""
    plain = to_jsonable_python(well_formed(value), bytes_mode="base64", inf_nan_mode="null")
    if plain is None or isinstance(plain, dict):
        return plain or {}
    return {"items" if isinstance(plain, list) else "text" if isinstance(plain, str) else "value": plain}


def json_or_text(text: str) -> Any:
    """Parse a reply as JSON. Returns the text itself if it is not JSON, and None if it is blank."""
    try:
        return from_json(text) if text.strip() else None
    except ValueError:
        return text
