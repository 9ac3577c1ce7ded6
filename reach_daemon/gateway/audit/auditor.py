"""The last step of every tool call: removes secrets from the result, and writes the call's audit row."""

from typing import Any

from reach_daemon.config.secrets import Secrets
from reach_daemon.gateway.audit.timing import StageTimer
from reach_daemon.gateway.error_mapping import as_reach_error, error_result
from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.wire.calls import Result


class Auditor:
    def __init__(self, audit: AuditLog, secrets: Secrets) -> None:
        self._audit = audit
        self._secrets = secrets

    async def record_call(
        self, name: str, arguments: dict[str, Any], caller: Caller, result: Result, stages: StageTimer, **facts: Any
    ) -> Result:
        """Write a call's audit row, and return its result without secrets.

        If the row cannot be written, an error is returned instead, so that no result is handed out unrecorded.
        """
        result = self.redacted(result)
        stages.end("shape" if "run" in stages.milliseconds else "check")
        facts |= {"scope": caller.scope, "via": caller.above, "stages": stages.milliseconds}
        facts |= {"principal": caller.principal, "profile": caller.principal and caller.profile}
        facts |= {key: getattr(result, key) for key in ("version", "fallback", "cached")}
        detail = {"arguments": arguments, "summary": result.summary, "result": result.data}
        detail |= {key: fact for key, fact in facts.items() if fact}
        outcome = result.error.code if result.error else result.status
        try:
            await self._audit.record(
                AuditRecord(result.request_id, caller.label, name, outcome, stages.seconds, None, detail)
            )
        except Exception as error:
            return self.redacted(error_result(result.request_id, as_reach_error(error)))
        return result

    def redacted(self, result: Result) -> Result:
        """Return a result with every known secret removed from its summary, data and error."""
        if not self._secrets.any_known:
            return result
        redact = self._secrets.redact_data
        error = result.error and result.error.model_copy(update={"message": redact(result.error.message)})
        return result.model_copy(
            update={"summary": redact(result.summary), "data": redact(result.data), "error": error}
        )
