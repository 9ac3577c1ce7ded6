"""What became of a call that did not end at once: its deferred read's result, or its proposal."""

from contextlib import suppress
from typing import Any

from reach_daemon.errors import Ambiguous, NotFound, ReachError
from reach_daemon.gateway.error_mapping import error_result
from reach_daemon.gateway.proposals.ledger import Ledger
from reach_daemon.gateway.proposals.proposer import Proposer
from reach_daemon.gateway.reads.deferred import DeferredReads
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.gateway.tools.permissions import Permissions
from reach_daemon.wire.calls import OPEN, Proposal, Result


class Outcomes:
    """Looks up earlier calls, and confines a token to its own."""

    def __init__(self, deferred: DeferredReads, ledger: Ledger, proposer: Proposer, permissions: Permissions) -> None:
        self._deferred = deferred
        self._proposals = ledger.proposals
        self._proposer = proposer
        self._permissions = permissions

    async def result(self, job_id: str, *, wait: bool = False, only_of: Caller | None = None) -> Result:
        """Return the result of a deferred read, or a pending result if it has none yet.

        With `wait`, it waits for a read that is running, but never for the person's approval. With `only_of`, a job
        of another credential or scope is not found.
        """
        job = await self._deferred.get(job_id)
        if job and self._made_by(job.call.caller, only_of):
            if wait and not job.result:
                await self._deferred.wait(job_id)
                return await self.result(job_id)
            return job.result or started_result(job.call.caller["request_id"], job.call.tool, job_id)
        record = await self._proposals.with_key(f"read:{job_id}")
        if record is None or not self._made_by(record.identity, only_of):
            raise NotFound(f"There is no job {job_id}. Results are kept for 30 days.")
        while record.replaced_by:
            record = await self._proposals.get(record.replaced_by)
        if record.status == "applied":
            return await self.result(record.plan.patches[0].key, wait=wait)
        return proposal_result(record.request_id, record.to_proposal()).model_copy(update={"job_id": job_id})

    async def own_proposal(self, proposal_id: str, caller: Caller) -> Proposal:
        """Return a proposal that a token made, as it may see it. Any other is not found, whether it exists or not."""
        caller = self._permissions.admit(caller)
        with suppress(NotFound, Ambiguous):
            record = await self._proposals.get(proposal_id)
            if self._made_by(record.identity, caller):
                # The arguments of an edit or a fresh plan hold ids and times from the source.
                record = record.changed(arguments={}) if record.replaces else record
                return self._proposer.shown_to(record.to_proposal(), caller)
        raise NotFound(f"{caller.label} has made no proposal {proposal_id}.")

    def _made_by(self, stored: dict[str, Any], caller: Caller | None) -> bool:
        if caller is None:
            return True
        maker = Caller.restored(stored)
        return (maker.credential, maker.scope) == (caller.credential, self._permissions.admit(caller).scope)


def proposal_result(request_id: str, proposal: Proposal) -> Result:
    """Return the result of a call that made a proposal: pending, ok or an error, by the proposal's status."""
    fields = {"proposal_id": proposal.id, "data": proposal.as_json()}
    if proposal.status in OPEN:
        result = Result(request_id=request_id, status="pending", summary=f"Waiting in the inbox: {proposal.summary}")
    elif proposal.status == "applied":
        result = Result(request_id=request_id, status="ok", summary=f"Done: {proposal.summary}")
    else:
        result = error_result(request_id, ReachError(f"{proposal.summary}: {proposal.status}. {proposal.note}".strip()))
    return result.model_copy(update=fields)


def started_result(request_id: str, name: str, job_id: str) -> Result:
    """Return the result of a call that began a deferred read."""
    summary = f"{name} is running as job {job_id}, and its result will follow."
    return Result(request_id=request_id, status="pending", summary=summary, job_id=job_id)
