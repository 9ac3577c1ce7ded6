"""The plan of a composite tool: its writing steps as one, and the account of them when one fails."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from reach_daemon.store.plans import Plan, StepPlan, combine
from reach_daemon.store.proposals import Journal


def join_steps(steps: list[StepPlan], pinned: dict[str, Any], warnings: Sequence[str]) -> Plan:
    """Make one plan of the steps, which says what would stay if a later step failed."""
    whole = combine("; ".join(step.plan.summary for step in steps), [step.plan for step in steps], pinned)
    members = [change.model_copy(update={"tool": step.tool}) for step in steps for change in step.plan.changes]
    shown = [*whole.warnings, *warnings, *_what_would_stay(steps)]
    own = {"members": members, "steps": steps, "pinned": pinned, "warnings": shown}
    return whole.model_copy(update=own | {"subject": "", "alternatives": [], "schedule": None})


def account(plan: Plan, journal: Journal) -> str:
    """Say what became of each step of a write that has stopped. Other plans, and undos, have no account."""
    if len(plan.steps) < 2 or journal.goal == "undone" or (journal.setback and journal.goal == "applied"):
        return ""
    # After a setback, the journal holds the inverse of the patches that had been written.
    standing = len(journal.left if journal.setback else journal.done)
    reached = standing + len(journal.done) if journal.setback else standing
    states = []
    for step, end in zip(plan.steps, accumulate(len(step.plan.patches) for step in plan.steps), strict=True):
        start = end - len(step.plan.patches)
        if start > reached:
            state = "was not run"
        elif end > reached:
            state = "failed" if journal.setback else "got no answer"
        elif journal.sent and journal.setback and start < standing <= end:
            state = "got no answer to its undo"
        else:
            state = "is written" if end <= standing else "is partly undone" if start < standing else "was undone"
        states.append(f"{step.name} {state}")
    return f"Steps: {', '.join(states)}."


def _what_would_stay(steps: list[StepPlan]) -> list[str]:
    """Steps are undone from the last to the first, so one that has no undo also keeps those before it."""
    last = max((place for place, step in enumerate(steps[:-1]) if not step.plan.undoable), default=None)
    if last is None:
        return []
    staying = ", ".join(step.name for step in steps[: last + 1])
    return [f"{steps[last].name} has no undo. If a later step fails, this stays written: {staying}."]
