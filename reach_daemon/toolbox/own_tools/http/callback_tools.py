"""Makes an HTTP tool that completes by callback, from one plain tool for its request and another for its status."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from reach_daemon.config.own_tools import CallbackSettings, HttpSettings
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway import webhook_signatures
from reach_daemon.gateway.callbacks import ADDRESS
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.gateway.tools.executor import SECONDS, Executor
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.store.callbacks import Callback, Ending
from reach_daemon.toolbox.own_tools.definition import LoadContext, ToolDefinition, as_data, json_or_text
from reach_daemon.toolbox.own_tools.http import request_templates
from reach_daemon.toolbox.own_tools.http.credentials import resolve_url, without_address
from reach_daemon.toolbox.own_tools.http.request_templates import PLACEHOLDER
from reach_daemon.wire.base import Error

ID, URL, REPLY = "callback_id", "callback_url", "reply."
QUOTED_CHARACTERS = 300

Define = Callable[[HttpSettings, LoadContext], ToolDefinition]


def define(settings: HttpSettings, callback: CallbackSettings, context: LoadContext, plain: Define) -> ToolDefinition:
    """Build the tool. Its request takes the callback's id and address as arguments that no caller sees or sets."""
    supplied = {ID, URL} & request_templates.placeholders(settings)
    if taken := {ID, URL} & set(settings.parameters["properties"]):
        raise SettingsError(f"Reach fills in {min(taken)}, so it cannot be a parameter.")
    if URL not in supplied:
        raise SettingsError(f'Say where the service takes the address, as in body = {{ notify = "{{{URL}}}" }}.')
    if settings.cache or settings.shadow:
        raise SettingsError("A tool that completes by callback cannot have cache or shadow.")
    schema = {
        "properties": settings.parameters["properties"] | {name: {} for name in supplied},
        "required": [*settings.parameters.get("required", ()), *sorted(supplied)],
    }
    changes = {"parameters": settings.parameters | schema, "timeout": settings.timeout or SECONDS, "callback": None}
    request = plain(settings.model_copy(update=changes), context)

    def with_address(arguments: Arguments, callback_id: str, url: str) -> Arguments:
        own = {name: value for name, value in {ID: callback_id, URL: url}.items() if name in supplied}
        return request.parameters.model_validate(arguments.model_dump() | own)

    async def check(arguments: Arguments) -> None:
        if request.preview:
            await request.preview(with_address(arguments, ID, URL))

    async def call(arguments: Arguments) -> ToolOutput:
        if not (address := ADDRESS.get(None)):
            raise ReachError(f"{settings.name} completes by callback, so it must be called by itself.")
        # With a key that cannot be used, no answer would be accepted.
        await asyncio.to_thread(webhook_signatures.signing_key, context.secrets, callback.secret)
        return await request.call(with_address(arguments, *address))

    return replace(
        request,
        parameters=arguments_from_schema(settings.parameters),
        traits=request.traits.model_copy(update={"slow": request.level == "read"}),
        call=call,
        preview=check,
        callback=_Service(settings, callback, context, plain),
    )


class _Service:
    """The `CallbackService` of an HTTP tool."""

    def __init__(self, settings: HttpSettings, callback: CallbackSettings, context: LoadContext, plain: Define) -> None:
        self.wait, self.poll = callback.wait, callback.poll
        self._settings = settings
        self._callback = callback
        self._context = context
        self._names = PLACEHOLDER.findall(f"{callback.status_url or settings.url} {callback.status_path}")
        self._status = plain(self._status_settings(), context) if callback.polls else None

    async def verified(self, headers: Mapping[str, str], body: bytes) -> dict[str, Any]:
        await webhook_signatures.verify(self._context.secrets, self._callback.secret, headers, body)
        data = self._context.secrets.redact_data(as_data(json_or_text(body.decode("utf-8-sig", "replace"))))
        cleaned: dict[str, Any] = without_address(data, await resolve_url(self._settings.url, self._context))
        return cleaned

    async def status(self, call: Callback) -> dict[str, Any] | None:
        if not (status := self._status):
            return None
        known = call.arguments | {ID: call.id}
        values = {
            name: _at(call.reply, name.removeprefix(REPLY)) if name.startswith(REPLY) else known.get(name)
            for name in self._names
        }
        if missing := [name for name, value in values.items() if value is None]:
            raise ReachError(f"There is no {{{missing[0]}}} to put in its address.")
        arguments = status.parameters.model_validate(values)
        # Polls have their own pace, so they share no circuit breaker with the tool's calls.
        return dict((await Executor().read(status.name, status.traits, lambda: status.call(arguments))).data)

    def ending(self, data: dict[str, Any], *, called_back: bool) -> Ending | None:
        if _matches(self._callback.failed, data):
            said = json.dumps(data, ensure_ascii=False)[:QUOTED_CHARACTERS]
            message = f"The service behind {self._settings.name} says that it failed: {said}"
            return Ending(error=Error(code="failed", message=message))
        done = _matches(self._callback.done, data) if self._callback.done else called_back
        return Ending(data=data) if done else None

    def _status_settings(self) -> HttpSettings:
        """A GET with the tool's credentials, and with those of its headers and query that take no argument."""
        settings, callback = self._settings, self._callback
        url = callback.status_url or settings.url
        for name in self._names:
            if not (name.startswith(REPLY) or name in (ID, *settings.parameters["properties"])):
                advice = f"For a field of the first reply, write {{{REPLY}{name}}}."
                raise SettingsError(f"The status address uses {{{name}}}, which is not a parameter. {advice}")
        fixed = {
            key: {name: value for name, value in getattr(settings, key).items() if not PLACEHOLDER.search(str(value))}
            for key in ("headers", "query")
        }
        parameters = {"properties": {name: {} for name in self._names}, "required": sorted(set(self._names))}
        request = {"url": url, "path": callback.status_path, "method": "GET", "body": None, "parameters": parameters}
        traits = {"level": "read", "timeout": SECONDS, "retries": 0, "callback": None}
        return settings.model_copy(update=fixed | request | traits)


def _matches(wanted: Mapping[str, list[Any]], data: dict[str, Any]) -> bool:
    return any(_at(data, path) in values for path, values in wanted.items())


def _at(data: Any, path: str) -> Any:
    """Return the value at a dotted path, or None."""
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data
