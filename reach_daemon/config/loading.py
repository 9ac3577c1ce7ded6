"""Loads and validates reach.toml, and turns each error into a sentence that names the key and the fix."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_daemon.config.environment import expand, naming_variables, variable_uses
from reach_daemon.config.settings import TOOL_HEADINGS, Settings
from reach_daemon.errors import SettingsError
from reach_daemon.paths import Home
from reach_daemon.wire.admin import VariableUse


def load_settings(path: Path, environ: Mapping[str, str] = os.environ) -> Settings:
    """Read and validate a settings file. A missing file gives the default settings."""
    return parse_settings(_read(path), path, environ)


def parse_settings(values: dict[str, Any], path: Path, environ: Mapping[str, str] = os.environ) -> Settings:
    """Validate parsed TOML as settings. `path` is named in errors, and relative paths start at its folder.

    The variables in a tool's declaration are filled in when it is loaded, so that a missing one costs only that tool.
    """
    tools = {key: value for key, value in values.items() if key in TOOL_HEADINGS}
    rest = {key: value for key, value in values.items() if key not in tools}
    with naming_variables(rest, environ):
        try:
            return Settings.model_validate(expand(rest, environ) | tools, context={"folder": path.parent})
        except SettingsError as error:
            faults = [str(error)]
        except ValidationError as error:
            faults = [_explain(fault) for fault in error.errors()]
        raise SettingsError("\n  ".join([f"{path} needs fixing:", *faults]))


def variables_in(home: Home) -> list[VariableUse]:
    """List the variables that a home's settings and tool files name, with their values in this process."""
    uses: list[VariableUse] = []
    for path in (home.settings, *sorted(home.tools.glob("[!.]*.toml"))):
        with suppress(SettingsError, OSError, RecursionError):  # loading the file reports it
            label = path.name if path == home.settings else f"tools/{path.name}"
            uses += variable_uses(_read(path), label) if path.is_file() else []
    return uses


def _read(path: Path) -> dict[str, Any]:
    try:
        text = decode(path.read_bytes())
        return tomllib.loads(text)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    except ConnectorError as error:
        raise SettingsError(f"{path} cannot be read: {error}.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. {_syntax_hint(text)}") from None


def _syntax_hint(text: str) -> str:
    if any(quote in text for quote in "“”‘’"):
        return 'It has curly quotes; TOML takes straight ones (").'
    if "\u00a0" in text or "\u3000" in text:
        return "It has non-breaking or full-width spaces, as pasted text often does; type plain ones."
    if "\r" in text.replace("\r\n", ""):
        return "Its lines end with a bare carriage return; save it with Unix or Windows line ends."
    if "\\" in text:
        return "A value with backslashes needs single quotes."
    return 'Each line is key = "value", with quotes around text, and each key and [section] appears once.'


def _explain(fault: ErrorDetails) -> str:
    location = fault["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    if fault["type"] == "extra_forbidden":
        return f"{key}: unknown key; {_nearest_key(location)}"
    if fault["type"] == "missing":
        return f"{key}: missing; add it"
    if fault["type"] == "list_type":
        fix = f"write the heading as [[{key}]]" if len(location) == 1 else 'write a list, like ["one", "two"]'
        return f"{key}: {fix}"
    if fault["type"] == "model_type":
        heading = f"[[{location[0]}]]" if len(location) > 1 else f"[{key}]"
        return f"{key}: write it as a section, with the heading {heading} above its keys"
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{key}: {message}" if key else message


def _nearest_key(location: tuple[int | str, ...]) -> str:
    """Return a hint for an unknown key: where it belongs, a similar key, or the keys of its section."""
    section: type[BaseModel] = Settings
    for heading in (part for part in location[:-1] if isinstance(part, str)):
        kind: Any = section.model_fields[heading].annotation
        section = get_args(kind)[0] if get_args(kind) else kind
    key, known = str(location[-1]), list(section.model_fields)
    if section is not Settings and key in Settings.model_fields:
        return "move it to the top of the file, above the first [section]"
    near = difflib.get_close_matches(key.lower(), known, n=1)
    return f'did you mean "{near[0]}"?' if near else f"the keys here are {', '.join(known)}"
