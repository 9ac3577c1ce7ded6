"""Loads an [[http]] declaration as a tool that makes one HTTP request."""

import asyncio
import logging
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2

from reach_connectors.errors import Declined, Uncertain, Unreachable
from reach_daemon.config.own_tools import HttpSettings, parse_declaration
from reach_daemon.config.secrets import is_reference
from reach_daemon.errors import NotFound, ReachError
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput, TryAgain
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.toolbox.own_tools.definition import (
    LARGEST_REPLY,
    TOO_LARGE,
    LoadContext,
    LoadResult,
    ToolDefinition,
    as_data,
    fingerprint,
    json_or_text,
)
from reach_daemon.toolbox.own_tools.http import callback_tools, request_templates
from reach_daemon.toolbox.own_tools.http.auth import ToolAuth
from reach_daemon.toolbox.own_tools.http.credentials import (
    check_secrets,
    client_options,
    resolve_secret,
    resolve_url,
    without_address,
)
from reach_daemon.wire.traits import USAGE_TRAITS

log = logging.getLogger(__name__)

QUOTED_CHARACTERS = 300
SAFE = ("GET", "HEAD")


async def load(values: dict[str, Any], context: LoadContext) -> LoadResult:
    settings = parse_declaration(HttpSettings, values, context.folder)
    return LoadResult(
        [await asyncio.to_thread(define, settings, context)], trial=lambda: check_secrets(settings, context)
    )


def define(settings: HttpSettings, context: LoadContext) -> ToolDefinition:
    """Build a tool from the settings of an HTTP request, after checking its templates."""
    if settings.callback:
        return callback_tools.define(settings, settings.callback, context, define)
    parameters, request = arguments_from_schema(settings.parameters), _HttpTool(settings, context)
    request_templates.check(settings)
    revision = fingerprint(settings.model_dump(exclude={*USAGE_TRAITS, "callback"}))
    return ToolDefinition(
        settings.name,
        settings.description,
        request.level,
        parameters,
        request.traits,
        revision,
        request.call,
        request.check,
    )


class _HttpTool:
    def __init__(self, settings: HttpSettings, context: LoadContext) -> None:
        self.level = settings.level or ("read" if settings.method in SAFE else "sensitive")
        self._reads = self.level == "read"
        self.traits = settings.traits(outbound=self._reads, idempotent=self._reads and settings.method in SAFE)
        self._settings = settings
        self._context = context
        self._service = f"The service behind {settings.name}"

    async def check(self, arguments: Arguments) -> None:
        """Arguments that cannot be sent are refused before anyone is asked to approve them."""
        request_templates.fill(self._settings, arguments.model_dump())

    async def call(self, arguments: Arguments) -> ToolOutput:
        request = await self._build(request_templates.fill(self._settings, arguments.model_dump()))
        response, content = await self._exchange(request)
        return await asyncio.to_thread(self._read, response, content, str(request.url))

    async def _build(self, filled: request_templates.FilledRequest) -> httpx2.Request:
        settings, context, url = self._settings, self._context, httpx2.URL(filled.url)
        if is_reference(settings.url):
            base = httpx2.URL(await resolve_url(settings.url, context))
            path = base.raw_path.partition(b"?")[0].rstrip(b"/") + url.raw_path
            url = base.copy_with(raw_path=path).copy_merge_params(base.params) if filled.url else base
        query = filled.query | await self._secrets(settings.query)
        headers = filled.headers | await self._secrets(settings.headers)
        content = filled.body | await self._secrets(settings.body) if isinstance(settings.body, dict) else filled.body
        sent = httpx2.Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "Reach"})
        sent.update({name.encode(): value.encode() for name, value in headers.items()})
        if query:
            url = url.copy_merge_params({name: value for name, value in query.items() if name not in url.params})
        body: dict[str, Any] = {"data" if settings.form else "json": content}
        return httpx2.Request(settings.method, url, headers=sent, **body)

    async def _secrets(self, fixed: dict[str, Any]) -> dict[str, str]:
        return {
            name: await resolve_secret(value, self._context)
            for name, value in request_templates.secrets_in(fixed).items()
        }

    async def _exchange(self, request: httpx2.Request) -> tuple[httpx2.Response, bytes | None]:
        """Send a request on a new connection. On a reused one, a failure would not show whether it was sent."""
        options = client_options(str(request.url), timeout_of(self.traits))
        async with httpx2.AsyncClient(auth=ToolAuth(self._settings, self._context), **options) as client:
            request.extensions["timeout"] = client.timeout.as_dict()
            try:
                return (response := await client.send(request, stream=True)), await _read_body(response)
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
                log.warning("%s cannot be reached: %s", self._service, error)
                why = "has a certificate that is not trusted" if "CERTIFICATE" in str(error) else "cannot be reached"
                raise Unreachable(f"{self._service} {why}") from None
            except httpx2.LocalProtocolError:
                raise ReachError(f"A header of {self._settings.name} is not valid. Check its settings.") from None
            except httpx2.HTTPError as error:
                raise Uncertain(f"{self._service} gave no whole answer ({type(error).__name__})") from None

    def _read(self, response: httpx2.Response, content: bytes | None, url: str) -> ToolOutput:
        text = (content or b"").decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
        if not response.is_success:
            raise self._failure(response, self._context.secrets.redact(text), url)
        if content is None and self._reads:
            raise ReachError(f"{TOO_LARGE}. Ask {self._settings.name} for less.")
        if content is None:
            return ToolOutput(f"{TOO_LARGE}, so it was not kept.", {}, truncated=True)
        return ToolOutput("", without_address(self._context.secrets.redact_data(as_data(json_or_text(text))), url))

    def _failure(self, response: httpx2.Response, text: str, url: str) -> Exception:
        status = response.status_code
        text = without_address(text.replace("\\/", "/"), url).replace(urlsplit(url).hostname or url, "[address]")
        said = "" if response.is_redirect else " ".join(text.split())[:QUOTED_CHARACTERS]
        message = f"{self._service} answered {status}"
        if said:
            message += f": {said}"
        if status in (429, 503) or (status == 401 and self._settings.oauth2):
            return TryAgain(message, _retry_after(response.headers.get("Retry-After", "")))
        if status >= 500 or (status in (302, 303) and not self._reads):  # a form is answered so once it is done
            return Uncertain(message)
        if 300 <= status < 400:
            return ReachError(f"{message}. Reach follows no redirect: put the final address in the settings.")
        advice = ". Check its credentials." if status in (401, 403) else ""
        if status in (403, 404) and not self._reads:
            return Declined(message + advice)
        return (NotFound if status == 404 else ReachError)(message + advice)


async def _read_body(response: httpx2.Response) -> bytes | None:
    """Read a response's body, or return None if it is past the size limit."""
    received = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            received += chunk
            if len(received) > LARGEST_REPLY:
                return None
    finally:
        await response.aclose()
    return bytes(received)


def _retry_after(value: str) -> float | None:
    with suppress(ValueError):
        return (
            float(value)
            if value.replace(".", "").isdecimal()
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
    return None
