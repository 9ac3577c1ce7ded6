"""The JSON shapes of tools, tool calls, proposals and the audit log."""

from typing import Any, Literal

from reach_daemon.wire.base import Error, Instant, Problem, Shape
from reach_daemon.wire.days import Event, Todo
from reach_daemon.wire.planning import Schedule

Level = Literal["read", "write", "sensitive", "manual"]
ProposalStatus = Literal[
    "pending", "approved", "applied", "rejected", "stale", "expired", "superseded", "failed", "unknown", "undone"
]
OPEN: tuple[ProposalStatus, ...] = ("pending", "approved", "unknown")
FAULTS = frozenset(
    {"unknown_tool", "not_allowed", "invalid_arguments", "not_found", "ambiguous"}
    | {"rate_limited", "timeout", "unavailable", "failed", "unknown"}
)
"""The outcomes in the audit that count as errors."""


class ToolInfo(Shape):
    name: str
    description: str
    level: Level
    parameters: dict[str, Any]
    """A JSON Schema."""
    built_in: bool = False


class Tools(Shape):
    tools: list[ToolInfo] = []
    problems: list[Problem] = []
    """The person's own tools that could not be loaded."""


class Starter(Shape):
    """The name and path of a newly created starter file for a tool."""

    name: str
    path: str


class ToolCheck(Shape):
    """The result of checking the person's own tools: what is broken, and what could be described better."""

    checked: int = 0
    problems: list[Problem] = []
    advice: list[Problem] = []


class Result(Shape):
    """The outcome of a tool call: its data, the id of the proposal or job that is pending, or an error."""

    request_id: str
    status: Literal["ok", "pending", "error"]
    summary: str
    data: dict[str, Any] | None = None
    truncated: bool = False
    proposal_id: str | None = None
    error: Error | None = None
    tool: str | None = None
    """From `/v1/calls`: the tool that was called, or that a description led to."""
    job_id: str | None = None
    """Set for a read whose result comes later, because it is slow or must be approved before it is sent out."""
    version: str | None = None
    """The tool's version, if it is one of the person's own."""
    fallback: str | None = None
    """The tool that answered in place of the one that was called."""
    cached: bool = False
    inferred: dict[str, Any] | None = None
    """The arguments that the model took from the call's description."""


class Latency(Shape):
    """Percentiles of a duration, in milliseconds."""

    p50: float
    p95: float
    p99: float


class ToolStats(Shape):
    name: str
    version: str | None = None
    shadow: bool = False
    calls: int = 0
    errors: dict[str, int] = {}
    """The number of failed calls for each error code."""
    cached: int = 0
    fallbacks: int = 0
    differs: int = 0
    """For a shadow version, how often its data differed from the main version's."""
    stages: dict[str, Latency] = {}


class Stats(Shape):
    tools: list[ToolStats] = []
    truncated: bool = False


class Alternative(Shape):
    """A suggested variant of a proposal, such as another time. To choose it, edit the proposal with these arguments."""

    label: str
    arguments: dict[str, Any]


class Change(Shape):
    """What a proposal does to one event, todo or other item. `kind` says which pair of typed fields is filled in."""

    kind: Literal["event", "todo", "text"]
    summary: str
    target: str
    before: str | None = None
    after: str | None = None
    event_before: Event | None = None
    event_after: Event | None = None
    scope: Literal["this", "following", "all"] = "this"
    """How much of the event's series changes with it."""
    todo_before: Todo | None = None
    todo_after: Todo | None = None
    reason: str = ""
    """Why Reach chose this change, if it did the choosing."""
    tool: str = ""
    """In a composite's proposal, the tool of the step that makes this change."""


class Proposal(Shape):
    """A change that a tool has planned, with its preview, the decision on it and its outcome."""

    id: str
    status: ProposalStatus
    tool: str
    arguments: dict[str, Any]
    level: Level
    summary: str
    preview: str
    """`before` and `after` as one plain text."""
    warnings: list[str]
    before: str | None = None
    after: str | None = None
    event_before: Event | None = None
    event_after: Event | None = None
    changes: list[Change] = []
    """One for each item that it changes. With several, `event_before` and `event_after` are None."""
    subject: str = ""
    """The id of the event, todo or reminder once the proposal is applied. Empty if it changes several."""
    alternatives: list[Alternative] = []
    schedule: Schedule | None = None
    """For a plan of a day or week: its events and blocks, and what does not fit."""
    target: str = ""
    caller: str = "owner"
    reason: str = ""
    request_id: str = ""
    run: str | None = None
    created: Instant | None = None
    expires: Instant | None = None
    decided: Instant | None = None
    decided_by: str | None = None
    """Who decided: the owner, a device, or the standing rule that approved it."""
    response: str | None = None
    """What the person answered in words."""
    note: str = ""
    """What became of it, and what to do next."""
    undoable: bool = True
    socket_only: bool = False
    """Whether only the owner, on Reach's own machine, may approve, edit, settle or undo it."""
    result: dict[str, Any] | None = None
    """What one of the person's own tools returned when it ran."""
    result_summary: str = ""
    replaces: str | None = None
    replaced_by: str | None = None
    """The edited proposal, or the fresh plan for a stale one."""
    unnoticed: bool = False
    """True if it was approved but later failed, went stale or expired. It stays in the inbox until rejected."""

    @property
    def in_inbox(self) -> bool:
        return self.status in OPEN or self.unnoticed


class PlannedDays(Schedule):
    """What `reach plan` gives: a plan with its proposal, which is None if there is nothing to change."""

    proposal: Proposal | None = None

    @classmethod
    def of(cls, proposal: Proposal) -> "PlannedDays":
        """Return the plan that a proposal of `plan_day` holds."""
        return cls.model_validate({**dict(proposal.schedule or {}), "proposal": proposal})


class Proposals(Shape):
    proposals: list[Proposal] = []


class AuditEntry(Shape):
    id: int
    time: Instant
    request_id: str
    who: str
    what: str
    outcome: str
    duration_ms: float
    proposal_id: str | None = None
    detail: dict[str, Any] | None = None
    """Arguments and result, until they expire."""


class Audit(Shape):
    entries: list[AuditEntry] = []


class Verdict(Shape):
    """The result of verifying the audit log's hash chain."""

    intact: bool
    checked: int = 0
    first_bad: int | None = None
    message: str = ""
