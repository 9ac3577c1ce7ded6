"""The settings that declare the person's own tools. Each is validated alone, so a wrong one disables only its tool."""

import difflib
import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, to_jsonable_python

from reach_daemon.config.secrets import is_reference
from reach_daemon.config.values import FilePath, Secret, validate_url
from reach_daemon.errors import SettingsError
from reach_daemon.wire.calls import Level
from reach_daemon.wire.traits import Traits

M = TypeVar("M", bound=BaseModel)

REFERENCE = re.compile(r"(\w+ )?((?:env|keyring|cmd):.+)", re.DOTALL)
"""Matches a reference to a secret, optionally after a word such as Bearer."""
CREDENTIAL = re.compile(r"(?i)(authorization|api.?key|token|secret|password)$")


def _name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", value):
        raise ValueError("write up to 64 letters, digits and underscores, starting with a letter")
    return value


def _address(value: str) -> str:
    return value if is_reference(value) else validate_url(value)


def _no_credentials(values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        if CREDENTIAL.search(name) and not (REFERENCE.fullmatch(str(value)) or re.search(r"(?<!\$)\{.+\}", str(value))):
            raise ValueError(f'this file holds no secrets: write {name} as "env:NAME", "keyring:NAME" or "cmd:COMMAND"')
    return values


def _schema(given: dict[str, Any]) -> dict[str, Any]:
    """Turn a tool's `parameters` setting into a JSON Schema.

    The setting is either a whole schema, or maps each name to a description or a schema. A parameter with no default is
    required.
    """
    if given.get("type") == "object":
        return {"properties": {}} | given
    properties, required = {}, []
    for name, part in given.items():
        if not isinstance(part, str | dict):
            raise ValueError(f'write {name} as "its description" or {{ type = "integer", description = "..." }}')
        part = {"description": part} if isinstance(part, str) else dict(part)
        if part.pop("required") if isinstance(part.get("required"), bool) else "default" not in part:
            required.append(name)
        properties[name] = part if {"enum", "anyOf", "oneOf"} & set(part) else {"type": "string"} | part
    return {"type": "object", "properties": properties, "required": required}


Name = Annotated[str, AfterValidator(_name)]
Address = Annotated[str, AfterValidator(_address)]
SecretSafeValues = Annotated[dict[str, str | int | float | bool], AfterValidator(_no_credentials)]
"""Headers, query parameters or environment variables, in which a credential must be a reference to a secret."""
Parameters = Annotated[dict[str, Any], AfterValidator(_schema)]
Method = Annotated[
    Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())
]
Statements = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value), Field(min_length=1)
]


class StrictModel(BaseModel):
    """The base of the models in this module: immutable, and with unknown keys refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, validate_default=True)


class Declaration(StrictModel, Traits):
    """The keys that every kind of tool declaration has: a name, and the traits that say how the tool is run."""

    name: Name

    def traits(self, **defaults: Any) -> Traits:
        """Return the traits that this declaration sets, with `defaults` for those that it leaves out."""
        return Traits(
            **defaults | {key: getattr(self, key) for key in self.model_fields_set & set(Traits.model_fields)}
        )


class PythonSettings(Declaration):
    """The options of the `@tool` decorator."""

    description: str = ""
    level: Level = "sensitive"


class HmacSettings(StrictModel):
    secret: Secret
    seconds: int = Field(default=300, ge=1, le=86_400)


class OAuthSettings(StrictModel):
    token_url: Address
    client_id: str
    client_secret: Secret | None = None
    refresh_token: Secret | None = None
    """Without a refresh token, the client credentials grant is used."""
    scope: str | None = None
    credentials_in: Literal["header", "body"] = "header"


class AuthSettings(StrictModel):
    """The keys that say how to authenticate to an HTTP service."""

    headers: SecretSafeValues = {}
    token: Secret | None = None
    username: str | None = None
    password: Secret | None = None
    hmac: HmacSettings | None = None
    oauth2: OAuthSettings | None = None


Wanted = dict[str, Annotated[list[Any], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]]
"""Dotted paths into a service's data, each with the values to look for."""


def _dotted(given: Any) -> Any:
    """Flatten the tables that TOML makes of a dotted key with no quotes."""
    if not isinstance(given, dict):
        return given
    flat: dict[str, Any] = {}
    for key, value in given.items():
        inner = _dotted(value) if isinstance(value, dict) else None
        flat |= {f"{key}.{path}": each for path, each in inner.items()} if inner else {key: value}
    return flat


class CallbackSettings(StrictModel):
    """How a service tells of a call's end, after it has answered the request."""

    secret: Secret
    wait: float = Field(default=3600, gt=0, le=7 * 86_400)
    poll: float = Field(default=60, ge=0.1, le=86_400)
    status_url: Address | None = None
    status_path: str = ""
    """Appended to `status_url`, or else to the tool's `url`."""
    done: Annotated[Wanted, BeforeValidator(_dotted)] = {}
    failed: Annotated[Wanted, BeforeValidator(_dotted)] = {}

    @property
    def polls(self) -> bool:
        return bool(self.status_url or self.status_path)

    @model_validator(mode="after")
    def _tells_the_end(self) -> Self:
        if self.polls and not self.done:
            raise ValueError('say which status means that the work has ended, like done = { state = "finished" }')
        return self


class HttpSettings(Declaration, AuthSettings):
    description: str
    url: Address
    path: str = ""
    """Appended to `url`, which is useful when the URL is a secret."""
    method: Method = "GET"
    level: Level | None = None
    parameters: Parameters = {}
    query: SecretSafeValues = {}
    body: Annotated[Any, AfterValidator(lambda value: to_jsonable_python(value))] = None
    form: bool = False
    callback: CallbackSettings | None = None


class ToolGroupSettings(Declaration, AuthSettings):
    """A declaration that yields several tools, such as an OpenAPI file or an MCP server. Its traits apply to each."""

    prefix: str | None = None
    levels: dict[str, Level] = {}

    def tool_name(self, own: str) -> str:
        """Return Reach's name for one of the group's tools: its own name with the prefix, in safe characters."""
        prefix = f"{self.name}_" if self.prefix is None else self.prefix
        return re.sub(r"[^A-Za-z0-9_-]+", "_", prefix + own).strip("_")[:64]


class OpenApiSettings(ToolGroupSettings):
    file: FilePath
    operations: list[str] = []
    url: Address | None = None
    query: SecretSafeValues = {}


class McpSettings(ToolGroupSettings):
    command: Annotated[list[str], BeforeValidator(lambda v: shlex.split(v) if isinstance(v, str) else v)] = []
    env: SecretSafeValues = {}
    url: Address | None = None
    tools: list[str] | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give exactly one of command and url")
        return self


class SqlSettings(Declaration):
    description: str
    database: str
    query: Statements
    level: Level = "read"
    parameters: Parameters = {}
    changes: int | None = Field(default=None, ge=0)
    """The number of rows that a write must change, or else it is rolled back."""
    undo: Statements | None = None


def parse_declaration(kind: type[M], values: dict[str, Any], folder: Path) -> M:
    """Validate a tool declaration as the model `kind`, or raise `SettingsError`. Relative paths start at `folder`."""
    try:
        return kind.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise SettingsError("; ".join(_explain(kind, fault) for fault in error.errors()) + ".") from None


def _explain(kind: type[BaseModel], fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        for part in fault["loc"][:-1]:
            inner: Any = kind.model_fields[str(part)].annotation if part in kind.model_fields else None
            kind = next((each for each in (inner, *get_args(inner)) if hasattr(each, "model_fields")), None) or kind
        known = list(kind.model_fields)
        near = difflib.get_close_matches(str(fault["loc"][-1]).lower(), known, n=1)
        return f"{key}: unknown key, " + (f'did you mean "{near[0]}"' if near else f"the keys are {', '.join(known)}")
    message = "missing" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
    return f"{key}: {message.replace('Input should', 'should')}".removeprefix(": ")
