"""Checks the signature of a callback or a webhook, as Standard Webhooks defines it."""

import asyncio
import base64
import logging
from collections.abc import Mapping

from reach_daemon.config.secrets import Secrets
from reach_daemon.errors import SettingsError, Unauthenticated, Unavailable

log = logging.getLogger(__name__)

NOT_SIGNED = "The address is unknown, or the signature is not valid or more than five minutes old."
SHORTEST_KEY = 16


def signing_key(secrets: Secrets, reference: str) -> bytes:
    """Return the key that a secret holds, or raise `SettingsError`. It can block.

    The library alone would skip what is not base64, and so take a pass phrase for a shorter key.
    """
    secret = secrets.hide(secrets.reveal(reference).strip().removeprefix("whsec_"))
    try:
        key = base64.b64decode(secret + "=" * (-len(secret) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < SHORTEST_KEY:
        raise SettingsError(f'{reference} must hold "whsec_" and at least {SHORTEST_KEY} bytes in base64.')
    return key


async def verify(secrets: Secrets, reference: str, headers: Mapping[str, str], body: bytes) -> None:
    """Raise `Unauthenticated` unless a message is signed with the secret, or `Unavailable` if that cannot be read."""
    from standardwebhooks import Webhook, WebhookVerificationError

    try:
        key = await asyncio.to_thread(signing_key, secrets, reference)
        Webhook(key).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError:
        raise Unauthenticated(NOT_SIGNED) from None
    except SettingsError as error:  # the sender is still a stranger, so only the log has the cause
        log.warning("A signature could not be checked: %s", error)
        raise Unavailable("The signature cannot be checked now.") from None
