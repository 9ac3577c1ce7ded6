"""Puts a call's arguments into an HTTP request, each as data that cannot change what the request is."""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from reach_daemon.config.own_tools import REFERENCE, HttpSettings
from reach_daemon.errors import InvalidArguments, SettingsError

PLACEHOLDER = re.compile(r"\{([\w.$\[\]-]+)\}")
LONGEST_ADDRESS = 16_000
ABSENT: Any = object()


@dataclass(frozen=True)
class FilledRequest:
    """The parts of an HTTP request after the arguments are filled in, and before the secrets are."""

    url: str
    query: dict[str, Any]
    headers: dict[str, str]
    body: Any


def check(settings: HttpSettings) -> None:
    """Raise `SettingsError` if a template lets an argument choose the host, or uses one that may be missing."""
    if "{" in urlsplit(settings.url).netloc or settings.path[:1] not in ("", "/", "?"):
        raise SettingsError("An argument cannot choose the host: write the host out, and start path with /.")
    if unknown := placeholders(settings) - set(settings.parameters["properties"]):
        raise SettingsError(f"It uses {{{min(unknown)}}}, which is not among its parameters.")
    if optional := set(PLACEHOLDER.findall(_target(settings))) - _always_given(settings.parameters):
        raise SettingsError(f"{min(optional)} is part of the address, so it must be required or have a default.")


def fill(settings: HttpSettings, arguments: dict[str, Any]) -> FilledRequest:
    """Fill a call's arguments into the request's templates.

    Arguments with no placeholder go into the query, or into the body if the method has one.
    """
    placed = placeholders(settings)
    rest = {name: value for name, value in arguments.items() if name not in placed}
    query, body = _filled(_without_secrets(settings.query), arguments), _filled(settings.body, arguments)
    if settings.method in ("GET", "HEAD", "DELETE") or not isinstance(body, dict | None):
        query = {name: value for name, value in rest.items() if value is not None} | query
    elif rest:
        body = rest | (body or {})
    url = PLACEHOLDER.sub(lambda found: _segment(found[1], arguments[found[1]]), _target(settings))
    if len(url) + len(quote(json.dumps(query, ensure_ascii=False))) > LONGEST_ADDRESS:
        raise InvalidArguments(f"The arguments make an address of more than {LONGEST_ADDRESS:,} characters.")
    headers = {
        name: text(value).strip() for name, value in _filled(_without_secrets(settings.headers), arguments).items()
    }
    if bad := next((name for name, value in headers.items() if not value.isprintable()), None):
        raise InvalidArguments(f"The value for the header {bad} must be one line of plain text.")
    query = {name: list(map(text, value)) if isinstance(value, list) else text(value) for name, value in query.items()}
    return FilledRequest(url, query, headers, None if body is ABSENT else body)


def secrets_in(values: dict[str, Any]) -> dict[str, str]:
    """Return the entries whose values refer to secrets."""
    return {name: value for name, value in values.items() if REFERENCE.fullmatch(str(value))}


def text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _without_secrets(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in secrets_in(values)}


def _target(settings: HttpSettings) -> str:
    """The address, or for one that is a secret only what follows it."""
    if REFERENCE.fullmatch(settings.url):
        return settings.path
    return settings.url.rstrip("/") + settings.path if settings.path else settings.url


def placeholders(settings: HttpSettings) -> set[str]:
    templates = [_target(settings), _without_secrets(settings.query), _without_secrets(settings.headers), settings.body]
    return set(PLACEHOLDER.findall(json.dumps(templates, ensure_ascii=False, default=str)))


def _always_given(schema: dict[str, Any]) -> set[str]:
    return {*schema.get("required", ()), *(name for name, part in schema["properties"].items() if "default" in part)}


def _segment(name: str, value: Any) -> str:
    if value is None or text(value) == "" or {".", ".."} & set(re.split(r"[/\\]", text(value))):
        raise InvalidArguments(f'{name} goes into an address, so it cannot be empty, "." or "..".')
    return quote(text(value), safe="")


def _filled(template: Any, arguments: dict[str, Any]) -> Any:
    """Fill in a template. A lone placeholder keeps its argument's type, and one with no argument is left out."""
    if isinstance(template, dict):
        pairs = ((key, _filled(each, arguments)) for key, each in template.items())
        return {key: each for key, each in pairs if each is not ABSENT}
    if isinstance(template, list):
        return [each for each in (_filled(each, arguments) for each in template) if each is not ABSENT]
    if not isinstance(template, str):
        return template
    if any(arguments.get(name) is None for name in PLACEHOLDER.findall(template)):
        return ABSENT
    if whole := PLACEHOLDER.fullmatch(template):
        return arguments[whole[1]]
    return PLACEHOLDER.sub(lambda found: text(arguments[found[1]]), template)
