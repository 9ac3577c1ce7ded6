"""What private data a model has in its context, which decides whether an outbound read asks first."""

from dataclasses import replace

from reach_daemon.agent.request import Request
from reach_daemon.agent.turn import Turn
from reach_daemon.gateway.calls import Gateway
from reach_daemon.gateway.tool import Caller, traits_of
from reach_daemon.store.conversations import Entry

RECALLED = "(Remembered: "
"""How the loop begins a request that comes with facts from memory."""


def exposed(turn: Turn, gateway: Gateway) -> Caller:
    """The turn's caller, with everything in its prompt but the request itself and the results of public tools."""
    entries = [*turn.earlier, *turn.entries]
    calls = [entry for entry in entries if entry.role == "tool" and entry.tool != "read_more" and _answered(entry)]
    seen = {entry.tool or "" for entry in calls if gateway.is_private(entry.tool or "")}
    went_out = {entry.run for entry in calls if _outbound(gateway, entry) and entry.result and not entry.result.job_id}
    said = [entry for entry in entries if entry.role == "user"]
    sources = {
        "earlier turns": any(entry.run not in (turn.run.id, *went_out) for entry in said),
        "the conversation's summary": turn.summarised or turn.thread.summary,
        "memory": any(entry.seen.startswith(RECALLED) for entry in said),
        "pasted text": not turn.thread.assignment and any(Request(entry.text).material for entry in said),
        "the job's last result": turn.thread.assignment and any("Last time:\n<data>" in entry.seen for entry in said),
    }
    seen |= {source for source, present in sources.items() if present}
    return replace(turn.caller, seen=turn.caller.seen | seen, only_reads=turn.request.only_asks)


def _answered(entry: Entry) -> bool:
    """A call that never reached its tool shows the model only its own mistake."""
    result = entry.result
    return bool(result and not (result.error and result.error.code in ("unknown_tool", "not_allowed")))


def _outbound(gateway: Gateway, entry: Entry) -> bool:
    tool = gateway.directory.registry.get(entry.tool or "")
    return bool(tool and traits_of(tool).outbound and not traits_of(tool).trusted)
