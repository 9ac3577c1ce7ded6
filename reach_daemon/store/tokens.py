"""Stores tokens, devices' sessions and pairing links, each by the hash of its secret."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotFound, Unauthenticated
from reach_daemon.store.audit import AuditLog, AuditRecord
from reach_daemon.store.database import Database
from reach_daemon.wire.tokens import Token, TokenKind

SESSION = timedelta(days=365)
LAST_USE_PRECISION = timedelta(minutes=1)
SPENT = "This link has been used, or is too old. Run `reach pair` for a new one."


class TokenStore:
    """Issues, finds and revokes secrets. Call `open` first. Every request consults them, so a copy is in memory."""

    def __init__(self, database: Database, audit: AuditLog, clock: Clock) -> None:
        self._database = database
        self._audit = audit
        self._clock = clock
        self._tokens: dict[str, Token] = {}
        self._lock = asyncio.Lock()
        self._in_use: dict[asyncio.Timeout, str] = {}

    async def open(self) -> None:
        rows = await self._database.fetch("SELECT hash, record FROM tokens ORDER BY rowid")
        self._tokens = {digest: Token.model_validate_json(record) for digest, record in rows}

    def listed(self, kind: TokenKind) -> list[Token]:
        """Return those of one kind, expired ones included, oldest first."""
        return [token for token in self._tokens.values() if token.kind == kind]

    def find(self, kind: TokenKind, secret: str) -> Token | None:
        """Return the valid one of this kind that has the secret, if any."""
        token = self._tokens.get(_hash(secret))
        return token if token and token.kind == kind and not self._expired(token) else None

    async def add(
        self, name: str, profile: str, scope: str | None, lifetime: timedelta | None, by: str
    ) -> tuple[Token, str]:
        """Make an agent's token, and return it with its secret."""
        async with self._lock:
            self._check_free("token", name)
            return await self._issue("token", name, lifetime, by, [], profile=profile, scope=scope)

    async def start_pairing(self, name: str | None, lifetime: timedelta, by: str) -> tuple[Token, str]:
        """Make the secret of a pairing link, which replaces an unused one for the same name."""
        async with self._lock:
            links = self.listed("pairing")
            taken = {each.name for each in self.listed("device")}
            numbered = ("phone", *(f"phone-{number}" for number in range(2, len(taken) + 2)))
            name = name or next(each for each in numbered if each not in taken)
            self._check_free("device", name)
            old = [link for link in links if link.name == name or self._expired(link)]
            return await self._issue("pairing", name, lifetime, by, old)

    async def finish_pairing(self, secret: str, address: str) -> tuple[Token, str]:
        """Spend a pairing link, and return the new device with the secret of its session."""
        async with self._lock:
            if not (link := self.find("pairing", secret)):
                raise Unauthenticated(SPENT)
            return await self._issue("device", link.name, SESSION, f"device:{link.name}", [link], last_address=address)

    async def revoke(self, kind: TokenKind, name: str, by: str) -> Token:
        """Delete a token or a device, or a device's unused link, and interrupt what it has open."""
        async with self._lock:
            named = (*self.listed(kind), *(self.listed("pairing") if kind == "device" else ()))
            if not (token := next((each for each in named if each.name == name), None)):
                raise NotFound(f'There is no {kind} called "{name}". `reach {kind}s` lists them.')
            await self._commit(AuditRecord("", by, token.principal, "revoked"), [token], {})
        for timeout, token_id in self._in_use.items():
            if token_id == token.id and not timeout.expired():
                timeout.reschedule(0)
        return token

    async def note_use(self, secret: str, address: str) -> None:
        """Record the time and the address of a use, to the minute."""
        digest, now = _hash(secret), self._now()
        token = self._tokens.get(digest)
        if token and not (token.last_used and abs(now - token.last_used) < LAST_USE_PRECISION):
            token = self._tokens[digest] = token.model_copy(update={"last_used": now, "last_address": address})
            await self._database.execute(
                "UPDATE tokens SET record = ? WHERE hash = ?", (token.model_dump_json(), digest)
            )

    @asynccontextmanager
    async def while_valid(self, token: Token) -> AsyncIterator[None]:
        """Run a block until the token expires or is revoked, and then interrupt it with `TimeoutError`."""
        if self._expired(token) or all(each.id != token.id for each in self._tokens.values()):
            raise TimeoutError
        seconds = token.expires.timestamp() - self._clock.now().timestamp() if token.expires else None
        async with asyncio.timeout(seconds) as timeout:
            self._in_use[timeout] = token.id
            try:
                yield
            finally:
                del self._in_use[timeout]

    async def _issue(
        self, kind: TokenKind, name: str, lifetime: timedelta | None, by: str, old: list[Token], **facts: str | None
    ) -> tuple[Token, str]:
        secret = f"reach_{secrets.token_urlsafe(32)}"
        expires = self._clock.at(self._clock.now().timestamp() + lifetime.total_seconds()) if lifetime else None
        given = {"id": secrets.token_hex(8), "kind": kind, "name": name, "created": self._now(), "expires": expires}
        token = Token.model_validate(given | facts)
        entry = AuditRecord("", by, token.principal, "added", detail=token.model_dump(mode="json", exclude_none=True))
        await self._commit(entry, old, {_hash(secret): token})
        return token, secret

    async def _commit(self, entry: AuditRecord, removed: list[Token], added: dict[str, Token]) -> None:
        ids = {token.id for token in removed}

        async def save() -> None:
            await self._database.execute_many("DELETE FROM tokens WHERE id = ?", [(each,) for each in ids])
            rows = [(token.id, digest, token.model_dump_json()) for digest, token in added.items()]
            await self._database.execute_many("INSERT INTO tokens VALUES (?, ?, ?)", rows)

        await self._audit.record(entry, save)
        self._tokens = {digest: token for digest, token in self._tokens.items() if token.id not in ids} | added

    def _check_free(self, kind: TokenKind, name: str) -> None:
        if any(each.name == name for each in self.listed(kind)):
            raise InvalidArguments(f'There is a {kind} called "{name}" already. Revoke it, or choose another name.')

    def _expired(self, token: Token) -> bool:
        return bool(token.expires and token.expires.timestamp() <= self._clock.now().timestamp())

    def _now(self) -> datetime:
        return self._clock.now().replace(microsecond=0)


def _hash(secret: str) -> str:
    """A secret has 256 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
