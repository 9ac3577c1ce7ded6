"""The stored form of a write: the exact change, and what the person is shown of it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from reach_connectors.patches import Patch
from reach_daemon.errors import InvalidArguments
from reach_daemon.wire.base import Instant, Shape
from reach_daemon.wire.calls import Alternative, Change, Level
from reach_daemon.wire.days import Event, Todo
from reach_daemon.wire.planning import Schedule

MAX_CHANGES = 50
"""The most items that one plan may change, so that the person can still read all of it."""


class Plan(Shape):
    """What a writing tool intends to do: the patches to write, and the preview that the person approves."""

    summary: str
    """One line, as an order: Move "Dentist" to Thursday 11 March 2027, 15:00–16:00."""
    before: str | None
    after: str | None
    patches: list[Patch]
    """Written in order, so put what adds before what removes."""
    target: str
    """The calendar, todo list or note, as standing rules name it."""
    pinned: dict[str, Any]
    """Arguments that mean the same on any day (ids and ISO times), for a fresh plan or an edit."""
    level: Level = "write"
    """Can raise the tool's level, never lower it."""
    warnings: list[str] = []
    expires: Instant | None = None
    undoable: bool = True
    socket_only: bool = False
    """Whether it manages Reach itself, so that no device and no standing rule may approve it."""
    beyond_undo: str = ""
    """What an undo cannot take back, such as an invitation."""
    event_before: Event | None = None
    event_after: Event | None = None
    scope: Literal["this", "following", "all"] = "this"
    """How much of the event's series changes with it."""
    todo_before: Todo | None = None
    todo_after: Todo | None = None
    members: list[Change] = []
    """The changes of a plan that `combine` made. Read `changes`, which also covers a plan of one change."""
    subject: str = ""
    """The id that names the event, todo or reminder once the plan is applied. Empty if it changes several."""
    clashes: list[str] = []
    """The ids of the events that the warnings name as clashing."""
    unchecked: list[str] = []
    """The calendars that the warnings name as not checked for clashes."""
    alternatives: list[Alternative] = []
    edition: str = ""
    """For a tool of the person's own, the version and revision that made the plan."""
    schedule: Schedule | None = None
    known_blocks: list[str] = []
    """For a plan of a day or week, the ids of the blocks that its todos had when it was made."""
    steps: list["StepPlan"] = []
    """For a composite tool, the steps that write. `patches` has their patches, in the same order."""

    @property
    def changes(self) -> list[Change]:
        if self.members:
            return self.members
        kind = "text"
        if self.event_before or self.event_after:
            kind = "event"
        elif self.todo_before or self.todo_after:
            kind = "todo"
        return [Change.model_validate({**dict(self), "kind": kind})]


class StepPlan(Shape):
    """One writing step of a composite tool, with the plan that its own tool made."""

    name: str
    tool: str
    plan: Plan


def check_size(count: int) -> None:
    """Refuse a set that is too large for one plan. Call it before the work of planning each member."""
    if count > MAX_CHANGES:
        raise InvalidArguments(f"That is {count} changes, and one proposal holds at most {MAX_CHANGES}. Ask for fewer.")


def combine(summary: str, plans: Sequence[Plan], pinned: dict[str, Any]) -> Plan:
    """Make one plan of several, which is approved, recovered and undone as a whole.

    `pinned` must give the same members again, for a fresh plan. The patches are written in order, so each must still
    apply after those before it. A single plan is returned as it is.
    """
    if len(plans) == 1:
        return plans[0]
    changes = [change for plan in plans for change in plan.changes]
    check_size(len(changes))
    return Plan(
        summary=summary,
        before=_listing(change.before for change in changes),
        after=_listing(change.after for change in changes),
        patches=[patch for plan in plans for patch in plan.patches],
        target=", ".join(_distinct(change.target for change in changes)),
        pinned=pinned,
        level=max((plan.level for plan in plans), key=get_args(Level).index),
        warnings=_distinct(warning for plan in plans for warning in plan.warnings),
        expires=min((plan.expires for plan in plans if plan.expires), default=None),
        undoable=all(plan.undoable for plan in plans),
        beyond_undo=" ".join(_distinct(plan.beyond_undo for plan in plans)),
        socket_only=any(plan.socket_only for plan in plans),
        members=changes,
        clashes=_distinct(clash for plan in plans for clash in plan.clashes),
        unchecked=_distinct(calendar for plan in plans for calendar in plan.unchecked),
    )


def _listing(previews: Iterable[str | None]) -> str | None:
    """Join previews, each on a line of its own."""
    return "\n".join(" · ".join(preview.splitlines()) for preview in previews if preview is not None) or None


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(text for text in texts if text))
