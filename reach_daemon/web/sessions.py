"""A paired device's session cookie and CSRF token, and the address that a request came from."""

import hmac
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from reach_daemon.config.web import WebSettings
from reach_daemon.store.tokens import SESSION

CSRF_FIELD = "csrf"
CSRF_HEADER = "X-CSRF-Token"
CSRF_KEY = "reach.csrf"


def cookie_name(web: WebSettings) -> str:
    """Return the cookie's name. Browsers share cookies between ports, so it has the port, for two homes on one host."""
    url = urlsplit(web.public_url or "")
    return ("__Host-" if url.scheme == "https" else "") + "reach" + (f"-{url.port}" if url.port else "")


def start_session(response: Response, web: WebSettings, secret: str) -> None:
    """Set the cookie. It is `Lax`, so that a link in a notification opens as the paired device."""
    secure = (web.public_url or "").startswith("https:")
    seconds = int(SESSION.total_seconds())
    response.set_cookie(cookie_name(web), secret, seconds, secure=secure, httponly=True, samesite="lax")


def csrf_token_for(secret: str) -> str:
    """Derive a session's CSRF token from its secret."""
    return hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()


def csrf_token(request: Request) -> str:
    """Return the token that a page must send back with each POST. It is empty on a public route."""
    return str(request.scope.get(CSRF_KEY, ""))


def address_of(request: Request) -> str:
    """Return the client's IP address, which is the forwarded one if it came through a named proxy."""
    return unmapped(request.client.host)[:60] if request.client else "unknown"


def unmapped(address: str) -> str:
    """Return an IPv4 address that a dual-stack socket reports as "::ffff:10.0.0.1" in its own form."""
    with suppress(ValueError):
        return str(IPv6Address(address).ipv4_mapped or address)
    return address
