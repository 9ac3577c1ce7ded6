"""Sends the person's decisions on proposals to the daemon, and shows a notice of the outcome."""

from collections.abc import Callable, Sequence
from typing import Any

from reach_daemon.errors import ReachError
from reach_daemon.wire.calls import Proposal, Result
from reach_tui.base_app import BaseApp
from reach_tui.daemon_connection import run_in_thread
from reach_tui.inbox.preview import status_label


async def propose(app: BaseApp, tool: str, arguments: dict[str, Any]) -> Proposal | None:
    """Call a writing tool and return its pending proposal, or None if a standing rule approved it at once."""
    return pending(app, await run_in_thread(app.connection.client.call, tool, arguments))


def pending(app: BaseApp, result: Result) -> Proposal | None:
    """Return the proposal that a write's result holds, as `propose` does. Raises the result's error, if it has one."""
    if result.error:
        raise ReachError(result.error.message)
    proposal = Proposal.model_validate(result.data)
    app.connection.cache_proposal(proposal)
    if proposal.status == "pending":
        return proposal
    _report(app, [proposal], [], "applied")
    return None


async def edit(app: BaseApp, proposal: Proposal, arguments: dict[str, Any]) -> Proposal:
    edited = await run_in_thread(app.connection.client.edit, proposal.id, arguments)
    app.connection.cache_proposal(edited)
    return edited


async def respond(app: BaseApp, proposal: Proposal, text: str) -> None:
    _report(app, [await run_in_thread(app.connection.client.respond, proposal.id, text)], [], "rejected")


async def decide(app: BaseApp, ids: Sequence[str], send: Callable[[str], Proposal], goal: str | None) -> bool:
    """Call `send` for each proposal id, and show the outcome.

    A failure does not stop the others. Returns True if every proposal reached the status `goal`. With None, any status
    will do.
    """
    decided, errors = [], []
    for each in ids:
        try:
            decided.append(await run_in_thread(send, each))
        except ReachError as error:
            errors.append(str(error))
    return _report(app, decided, errors, goal)


async def approve(app: BaseApp, ids: Sequence[str]) -> bool:
    return await decide(app, ids, app.connection.client.approve, "applied")


async def reject(app: BaseApp, ids: Sequence[str]) -> bool:
    return await decide(app, ids, app.connection.client.reject, "rejected")


async def withdraw(app: BaseApp, proposal: Proposal | None) -> None:
    """Reject a proposal that is no longer wanted, if it still waits, and show no notice of it."""
    if proposal and (await run_in_thread(app.connection.client.proposal, proposal.id)).status == "pending":
        await run_in_thread(app.connection.client.reject, proposal.id)


async def undo(app: BaseApp, ids: Sequence[str]) -> bool:
    app.last_applied = [each for each in app.last_applied if each not in ids]
    return await decide(app, ids[::-1], app.connection.client.undo, "undone")


def _report(app: BaseApp, decided: list[Proposal], errors: list[str], goal: str | None) -> bool:
    reached = [each for each in decided if goal in (None, each.status)]
    errors += [f"{status_label(each)[1].capitalize()}: {each.note}" for each in decided if each not in reached]
    undoable = any(each.undoable for each in reached) and goal == "applied"
    if reached and goal == "applied":  # even if there is none: `undo` must not reach back to an older change
        app.last_applied = [each.id for each in reached if each.undoable]
    if errors:
        count = f"{len(errors)} of {len(errors) + len(reached)} did not go through. " if reached or errors[1:] else ""
        app.show_notice(count + errors[0], good=False)
    else:
        what = f"{len(reached)} proposals" if reached[1:] else f"{reached[0].summary} {reached[0].note}".strip()
        how = f" ({app.keymap.key('undo')} undoes)" if undoable else ""
        app.show_notice(f"{status_label(reached[0])[1].capitalize()}{how}: {what}")
    return not errors
