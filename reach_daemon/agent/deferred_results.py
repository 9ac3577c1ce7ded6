"""Brings the results of a run's slow and outbound reads into its conversation, once, and takes the turn up again."""

from reach_daemon.agent import result_rendering
from reach_daemon.agent.turn import Services, Turn
from reach_daemon.gateway.outcomes import proposal_result
from reach_daemon.store.conversations import ChatThread, StoredMessage
from reach_daemon.store.database import Database
from reach_daemon.wire.runs import Run, RunStep

USUAL_WINDOW = 4096


async def deliver(parts: Services, database: Database, thread: ChatThread, run: Run) -> bool:
    """Add finished slow reads to the conversation. Returns True if some came and none is still to come."""
    jobs = await parts.gateway.deferred.undelivered(run.id)
    room = min((thread.window or USUAL_WINDOW) // 8, 4000)
    asked = {entry.result.job_id: entry.asked for entry in await parts.conversations.of_run(run.id) if entry.result}
    for job in jobs:
        if job.result is None:
            continue
        name, arguments = job.call.tool, asked.get(job.id, job.call.arguments)
        seen, read_to = result_rendering.for_model(parts.gateway.usage(name), job.result, room)
        fields = {"tool": name, "arguments": arguments, "asked": arguments, "seen": seen, "read_to": read_to}
        async with database.transaction():
            await parts.conversations.add(thread, run.id, "tool", job.result.summary, result=job.result, **fields)
            await parts.runs.add_step(run.id, RunStep(kind="tool", name=name, summary=job.result.summary))
            await parts.gateway.deferred.mark_delivered(job.id)
    return bool(jobs) and all(job.result for job in jobs)


async def resumed_turn(parts: Services, thread: ChatThread, run: Run) -> Turn:
    """The run's last turn as if each read had answered at once, with its proposals as they stand now."""
    entries = await parts.conversations.of_run(run.id)
    start = max(index for index, entry in enumerate(entries) if entry.role == "user")
    turn = Turn(await parts.conversations.get(thread.id), run, entries[start].text, lambda _: None)
    turn.entries, turn.replayed = [entries[start]], {entry.id for entry in entries[start:]}
    for entry in entries[start:]:
        if entry.result and not entry.result.job_id:
            turn.entries.append(await _current(parts, turn, entry))
    return turn


async def _current(parts: Services, turn: Turn, entry: StoredMessage) -> StoredMessage:
    if not (entry.result and entry.result.proposal_id):
        return entry
    proposal = parts.gateway.shown_to(await parts.inbox.get(entry.result.proposal_id), turn.caller)
    result = proposal_result(entry.result.request_id, proposal)
    seen = result_rendering.for_model(parts.gateway.usage(entry.tool or ""), result, 0)[0]
    return entry.model_copy(update={"result": result, "text": result.summary, "seen": seen})
