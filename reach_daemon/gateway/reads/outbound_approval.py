"""Turns an outbound read into a proposal, for when a model could put private data in its arguments."""

import hashlib
import json
from typing import Any

from reach_connectors.patches import Patch
from reach_daemon.gateway.reads.runner import private_data_at_risk
from reach_daemon.gateway.tools.definition import CALLER, Arguments, Caller, ReadTool, WriteTool, traits_of
from reach_daemon.store.deferred_reads import StoredCall
from reach_daemon.store.plans import Plan

SOURCE = "outbound"
SHOWN_CHARACTERS = 100


def stored_call(
    tool: ReadTool[Any], arguments: Arguments, caller: Caller, fields: list[str] | None = None
) -> tuple[str, StoredCall]:
    """Return a read's job id and its stored form. The same call in one run has the same id, so it is made once."""
    given = arguments.model_dump(mode="json", exclude_unset=True, by_alias=True)
    asked = [caller.run or caller.request_id, caller.name, caller.scope, tool.name, given]
    identity = json.dumps([*asked, *filter(None, [caller.credential])], sort_keys=True)
    version = traits_of(tool).version
    call = StoredCall(
        tool=tool.name, arguments=given, caller=caller.stored(), version=version, revision=tool.revision, fields=fields
    )
    return hashlib.sha256(identity.encode()).hexdigest()[:12], call


def approval_tool(tool: ReadTool[Any], fields: list[str] | None = None) -> WriteTool[Any]:
    """Wrap a read as a writing tool whose plan, once approved, starts the read as a job.

    Its level is `sensitive`, so that no standing rule approves it.
    """

    async def plan(arguments: Arguments) -> Plan:
        caller = CALLER.get()
        job, call = stored_call(tool, arguments, caller, fields)
        sent = json.dumps(call.arguments, ensure_ascii=False)
        lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items())
        seen = ", ".join(private_data_at_risk(tool, caller))
        return Plan(
            summary=f"Send {sent if len(sent) <= SHOWN_CHARACTERS else 'a long request'} to {tool.name}",
            before=None,
            after="\n".join(lines) or "(no arguments)",
            patches=[Patch(f"{SOURCE}:{tool.name}", job, None, call.model_dump_json())],
            target=tool.name,
            pinned=call.arguments,
            warnings=[f"This leaves the machine, and the model has seen private data from: {seen}."] if seen else [],
            beyond_undo="What was sent cannot be called back.",
        )

    return WriteTool(tool.name, tool.description, tool.parameters, plan, "sensitive")
