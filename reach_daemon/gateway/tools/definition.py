"""What a tool is: a read that runs at once, or a write that only plans.

For the person's own tools:

- `Gateway.install(group, tools)` replaces a group of them while the daemon runs. Each one has `traits`.
- `arguments_from_schema` makes `parameters` from a JSON Schema, and `run_in_thread` runs code that may block.
- A `run` makes one attempt; the gateway adds the timeout, retries and breaker. A `Writable` gets the same by passing
  its one attempt to `Gateway.send`, and lets what that raises through.
- An attempt raises `Unreachable` if nothing was sent, `TryAgain` if the service put it off, `Uncertain` if it was sent
  and no answer came, and any other `ConnectorError` or `ReachError` for a failure that another try would not mend.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from reach_connectors.errors import ConnectorError
from reach_daemon.store.plans import Plan
from reach_daemon.wire.base import Shape
from reach_daemon.wire.calls import Level
from reach_daemon.wire.examples import Example, Role
from reach_daemon.wire.traits import Traits


class Arguments(BaseModel):
    """The base class of a tool's parameters. Arguments that it does not declare are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    @classmethod
    async def validated(cls, values: dict[str, Any]) -> Self:
        """Parse arguments, or raise `ValidationError`. It is async because Python tools validate in a worker."""
        return cls.model_validate(values)


A = TypeVar("A", bound=Arguments)


class TryAgain(ConnectorError):
    """The service refused the call for now, as with 429 or 503. `after` is its Retry-After in seconds."""

    def __init__(self, message: str, after: float | None = None) -> None:
        super().__init__(message)
        self.after = after


@dataclass(frozen=True)
class ToolOutput:
    """What a read-only tool returns."""

    summary: str
    """One or two sentences that are true by themselves, and say so if something could not be read.

    If it is empty, the gateway writes one from the data.
    """
    data: Shape | dict[str, Any]
    truncated: bool = False


@dataclass(frozen=True)
class Usage:
    """Teaches chat how to use a tool: example requests, the role of each argument, and how to word its result."""

    roles: Mapping[str, Role] = field(default_factory=dict)
    """What each argument holds. If any are given, a small window shows only these and the required ones."""
    examples: str = ""
    """Example requests, one on each line, marked as `wire.examples` describes.

    The nearest ones are shown with a request. One that starts with "* " is in every prompt.
    """
    core: bool = False
    """Whether a small window always offers the tool. The others are offered with the requests that they fit."""
    tell: Callable[[str, dict[str, Any]], str] | None = None
    """Makes a read's summary and data into the person's answer. Without it, the model writes the answer."""
    worded: bool = False
    """Whether the model should word the answer although the tool can tell it, as for a long text."""
    finds: str = ""
    """The list in a read's data that holds what it found: "events", "todos", "reminders" or "passages"."""
    alternatives: tuple[str, ...] = ()
    """The tools that may have been meant when this one finds nothing."""

    @property
    def needs_words(self) -> bool:
        """Whether the model words the answer to a read."""
        return self.worded or not self.tell

    @cached_property
    def taught(self) -> list[Example]:
        """All the examples, parsed."""
        return [Example.parse(line.removeprefix("* ")) for line in self._lines]

    @cached_property
    def fixed(self) -> list[Example]:
        """The examples that are in every prompt."""
        return [example for line, example in zip(self._lines, self.taught, strict=True) if line.startswith("* ")]

    @property
    def _lines(self) -> list[str]:
        return [line.strip() for line in self.examples.splitlines() if line.strip()]


@dataclass(frozen=True)
class Steps:
    """The tools that a composite calls, and the profile that limits them beside the caller's own."""

    tools: tuple[str, ...] = ()
    profile: str | None = None


@dataclass(frozen=True)
class ReadTool(Generic[A]):
    """A tool that changes nothing, so it runs without approval."""

    name: str
    description: str
    parameters: type[A]
    run: Callable[[A], Awaitable[ToolOutput]]
    level: Level = "read"
    traits: Traits | None = None
    """None for a built-in tool, which keeps its own limits."""
    revision: str = ""
    """Changes whenever the tool's definition does: a hash of its source or declaration."""
    usage: Usage | None = None
    """None for a tool that declares its usage in its traits."""
    sends: frozenset[str] = frozenset()
    """For a composite, the tools whose private results one of its own steps could send out."""
    portable: str = ""
    """A hash of its whole definition, by which another gateway knows the same tool. Empty if it is local to one."""
    steps: Steps = Steps()
    calls_back: bool = False
    """Whether its result comes by callback."""


@dataclass(frozen=True)
class WriteTool(Generic[A]):
    """A tool that changes something. It only plans, and the gateway writes the plan once it is approved."""

    name: str
    description: str
    parameters: type[A]
    plan: Callable[[A], Awaitable[Plan]]
    """Has no side effects."""
    level: Level = "write"
    recheck: Callable[[Plan], Awaitable[None]] | None = None
    """Runs just before the write. Raises `Stale` if the plan would now do harm that it did not show."""
    traits: Traits | None = None
    revision: str = ""
    """As for a read. A proposal that was planned by another revision or version goes stale."""
    readers: tuple[str, ...] = ()
    """The reading tools that show what its preview does. A profile that may use none of them gets no such preview."""
    usage: Usage | None = None
    person_only: bool = False
    """Whether only the owner and paired devices may call it. Such a tool is in no list, so no model is offered it."""
    portable: str = ""
    """As for a read."""
    steps: Steps = Steps()


Tool = ReadTool[Any] | WriteTool[Any]
OWNER = "owner"
DEFAULT_TRAITS = Traits.model_construct()


def traits_of(tool: Tool) -> Traits:
    """Return a tool's declared traits, or the defaults for a built-in tool."""
    return tool.traits or DEFAULT_TRAITS


def is_person_only(tool: Tool) -> bool:
    return isinstance(tool, WriteTool) and tool.person_only


def usage_of(tool: Tool) -> Usage:
    """Return a tool's `Usage`, made from its traits if it has none of its own."""
    traits = traits_of(tool)
    examples = "\n".join(" ".join(example.split()).removeprefix("* ") for example in traits.examples)
    return tool.usage or Usage(traits.roles, examples, tell=_summary_alone if traits.direct else None)


def _summary_alone(summary: str, data: dict[str, Any]) -> str:
    return summary


@dataclass(frozen=True)
class Caller:
    """Who calls a tool, with the request, run and conversation that the call is part of."""

    name: str = OWNER
    """The owner, "chat", or a job's name. Standing rules match on it."""
    request_id: str | None = None
    run: str | None = None
    reason: str = ""
    tools: frozenset[str] | None = None
    """The only tools that it may use; None for all."""
    profile: str | None = None
    """The `agent_id` whose rights it has; None for the owner's."""
    scope: str | None = None
    """The `user_scope`: whom the profile acts for."""
    above: tuple[str, ...] = ()
    """For an agent that runs as a tool, the callers further up the chain. It has only the rights that all share."""
    within: tuple[str, ...] = ()
    """For a step of a composite, the profiles of the composites that it runs in, which limit it as well."""
    conversation: str | None = None
    seen: frozenset[str] = frozenset()
    """Where the private data in a model's context came from: tools, memory or the conversation."""
    principal: str | None = None
    """The token or device that the call came from, as "token:NAME" or "device:NAME". None on this machine."""
    credential: str | None = None
    """The id of that token or device. It keeps results apart, even from a later one with the same name."""
    by_webhook: bool = False
    """Whether a webhook started the job, so that someone else wrote part of the model's context."""

    @property
    def label(self) -> str:
        """The name under which the audit and the inbox show the call."""
        return self.principal if self.principal and not self.above else self.name

    def in_composite(self, profile: str | None) -> Self:
        """Return who calls a composite's steps. A job's list of tools is dropped, since it names the composite."""
        return replace(self, tools=None, within=(*self.within, *filter(None, [profile])))

    def stored(self) -> dict[str, Any]:
        """Return the caller as a JSON object, without the fields that have their defaults."""
        given = {
            each.name: getattr(self, each.name) for each in fields(self) if getattr(self, each.name) != each.default
        }
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in given.items()}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Caller":
        """Rebuild a caller from its stored JSON object. Unknown keys are ignored."""
        kinds = {"tools": frozenset, "seen": frozenset, "above": tuple, "within": tuple}
        values: dict[str, Any] = {name: kinds[name](each) if name in kinds else each for name, each in stored.items()}
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})


CALLER: ContextVar[Caller] = ContextVar("caller")
"""`CALLER.get()` inside a tool's `run` or `plan` is who called it, with the request id filled in."""
