"""What a tool is: a read that runs at once, or a write that only plans."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from reach_daemon.store.plans import Plan
from reach_daemon.wire.base import Shape
from reach_daemon.wire.calls import Level


class Arguments(BaseModel):
    """A tool's parameters. Anything outside them is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Reading:
    summary: str
    """One or two sentences that are true by themselves, and say so if something could not be read."""
    data: Shape
    truncated: bool = False


@dataclass(frozen=True)
class ReadTool(Generic[A]):
    name: str
    description: str
    parameters: type[A]
    run: Callable[[A], Awaitable[Reading]]
    level: Level = "read"


@dataclass(frozen=True)
class WriteTool(Generic[A]):
    name: str
    description: str
    parameters: type[A]
    plan: Callable[[A], Awaitable[Plan]]
    """Has no side effects."""
    level: Level = "write"
    recheck: Callable[[Plan], Awaitable[None]] | None = None
    """Runs just before the write. Raises `Stale` if the plan would now do harm that it did not show."""


Tool = ReadTool[Any] | WriteTool[Any]


@dataclass(frozen=True)
class Caller:
    """Who asks, and why."""

    name: str = "owner"
    """The owner, "chat", or a job's name. Standing rules match on it."""
    request_id: str | None = None
    run: str | None = None
    reason: str = ""
    tools: frozenset[str] | None = None
    """The only tools that it may use; None for all."""
