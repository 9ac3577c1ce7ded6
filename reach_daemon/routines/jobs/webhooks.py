"""Takes signed webhooks, and queues each for one run of the job that it names."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

from reach_daemon.clock import Clock
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import JobSettings
from reach_daemon.errors import InvalidArguments, RateLimited, Unauthenticated
from reach_daemon.gateway import webhook_signatures
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.webhooks import WebhookStore

MOST_WAITING = 100


class Webhooks:
    """`wake` tells the scheduler that one has come."""

    def __init__(
        self,
        jobs: list[JobSettings],
        store: WebhookStore,
        audit: AuditLog,
        secrets: Secrets,
        clock: Clock,
        wake: Callable[[], None],
    ) -> None:
        self._references = {job.name: job.webhook for job in jobs if job.webhook}
        self._store = store
        self._audit = audit
        self._secrets = secrets
        self._clock = clock
        self._wake = wake
        self._lock = asyncio.Lock()

    async def receive(self, job: str, headers: Mapping[str, str], body: bytes) -> str:
        """Take a webhook, and return once it is on the disk: "accepted", or "repeated" if its id is known."""
        if job not in self._references:
            raise Unauthenticated(webhook_signatures.NOT_SIGNED)
        await webhook_signatures.verify(self._secrets, self._references[job], headers, body)
        try:
            text, message_id = self._secrets.redact(body.decode("utf-8-sig")), headers["webhook-id"]
        except UnicodeDecodeError:
            raise InvalidArguments("The body must be text in UTF-8.") from None
        async with self._lock:
            if await self._store.has(job, message_id):
                return "repeated"
            if await self._store.waiting(job) >= MOST_WAITING:
                raise RateLimited(f"{MOST_WAITING} webhooks wait for this job, which is the limit.")
            entry = AuditRecord("", f"webhook:{job}", f"job:{job}", "accepted", detail={"id": message_id})
            await self._audit.record(entry, partial(self._store.add, job, message_id, self._now(), text))
        self._wake()
        return "accepted"

    def _now(self) -> float:
        return self._clock.now().timestamp()
