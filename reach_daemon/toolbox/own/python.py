"""Tools from the `@tool` functions of a file. The person's code only ever runs in a thread of its own."""

import asyncio
import ctypes
import inspect
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, create_model

from reach_connectors import files
from reach_connectors.errors import ConnectorError, Uncertain
from reach_connectors.text import decode
from reach_daemon.config.own_tools import PythonSettings, declared
from reach_daemon.config.secrets import is_reference
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway.threads import detached
from reach_daemon.gateway.tool import CALLER, Arguments, Reading
from reach_daemon.sdk.tools import Context, Preview, ToolFunction
from reach_daemon.toolbox.own.definition import Definition, Loaded, Surroundings, as_data, fingerprint

log = logging.getLogger(__name__)

IMPORT_SECONDS = 20


class Verbatim(Arguments):
    model_config = ConfigDict(str_strip_whitespace=False, protected_namespaces=())


async def load(path: Path, around: Surroundings) -> Loaded:
    try:
        loaded: Loaded = await asyncio.wait_for(_stoppable(lambda: _load(path, around)), IMPORT_SECONDS)
    except TimeoutError:
        raise SettingsError(f"It did not load in {IMPORT_SECONDS} s. Move slow work into a function.") from None
    return loaded


async def _stoppable(function: Callable[[], Any]) -> Any:
    """As `detached`, but Python code that is given up on is ended: an endless loop would slow the daemon for good."""
    running: list[int] = []

    def work() -> Any:
        running.append(threading.get_ident())
        try:
            return function()
        finally:
            running.clear()

    try:
        return await detached(work)
    finally:
        for thread in running:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))


def _load(path: Path, around: Surroundings) -> Loaded:
    source = decode(files.read(path) or b"")
    module = ModuleType(f"reach_tools_{fingerprint(path)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look a class's module up
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that no file here takes a library's place
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        raise SettingsError(_described(error, path)) from None
    revision = fingerprint(source, [files.version(files.read(each)) for each in sorted(path.parent.glob("_*.py"))])
    loaded = Loaded()
    for found in {id(each): each for each in vars(module).values() if isinstance(each, ToolFunction)}.values():
        if found.function.__module__ == module.__name__:
            try:
                loaded.tools.append(_Function(found, path, around).definition(revision))
            except Exception as error:
                why = error if isinstance(error, ReachError) else _described(error, path)
                loaded.faults.append(f"{found.function.__name__}: {why}")
    return loaded


class _Function:
    def __init__(self, found: ToolFunction[Any, Any], path: Path, around: Surroundings) -> None:
        self._function = found.function
        self._hooks = {key: found.options[key] for key in ("preview", "undo") if key in found.options} | found.hooks
        options = {key: value for key, value in found.options.items() if key not in self._hooks}
        self._settings = declared(PythonSettings, {"name": found.function.__name__} | options, path.parent)
        self._path = path
        self._around = around

    def definition(self, revision: str) -> Definition:
        settings, signature = self._settings, inspect.signature(self._function, eval_str=True)
        doc = docstring_parser.parse(inspect.getdoc(self._function) or "")
        returned = signature.return_annotation
        shaped = inspect.isclass(returned) and issubclass(returned, BaseModel)
        return Definition(
            settings.name,
            settings.description or " ".join((doc.description or "").split()),
            settings.level,
            _parameters(signature, {each.arg_name: each.description for each in doc.params}),
            settings.traits(returns=returned.model_json_schema(mode="serialization") if shaped else None),
            revision,
            self._call,
            self._preview if "preview" in self._hooks else None,
            self._undo if "undo" in self._hooks else None,
        )

    async def _call(self, arguments: Arguments) -> Reading:
        return await self._result(self._function, dict(arguments))

    async def _undo(self, arguments: Arguments, result: dict[str, Any]) -> Reading:
        return await self._result(self._hooks["undo"], dict(arguments) | {"result": result})

    async def _preview(self, arguments: Arguments) -> Preview:
        shown = await self._run(self._hooks["preview"], dict(arguments), writes=False)
        if not isinstance(shown, str | Preview):
            raise ReachError(f"The preview of {self._settings.name} must return a Preview or a line of text.")
        return Preview(shown) if isinstance(shown, str) else shown

    async def _result(self, function: Callable[..., Any], values: dict[str, Any]) -> Reading:
        writes = self._settings.level != "read"
        value = await self._run(function, values, writes=writes)
        try:
            data = await asyncio.to_thread(as_data, value)
        except Exception as error:
            fault = f"What {self._settings.name} returned is not JSON: {error}."
            if not writes:
                raise ReachError(fault) from None
            return Reading(fault, {})
        return Reading(data["summary"] if isinstance(data.get("summary"), str) else "", data)

    async def _run(self, function: Callable[..., Any], values: dict[str, Any], *, writes: bool) -> Any:
        caller = CALLER.get()
        context = Context(self._secret, caller.request_id or "", caller.profile, caller.scope)
        taken = inspect.signature(function, eval_str=True).parameters.values()
        takes_all = any(each.kind is each.VAR_KEYWORD for each in taken)
        given = {name: value for name, value in values.items() if takes_all or any(name == e.name for e in taken)}
        given |= {each.name: context for each in taken if each.annotation is Context}

        def start() -> Any:
            try:
                return function(**given)
            except SystemExit as error:  # it may have done its work, which a ReachError would deny
                raise RuntimeError(f"it called exit({error.code!r})") from error

        try:
            return await (detached if writes else _stoppable)(start)  # a write is never cut off halfway
        except (ReachError, ConnectorError):
            raise
        except Exception as error:
            log.warning("The tool %s failed", self._settings.name, exc_info=error)
            passing = isinstance(error, ConnectionError | TimeoutError)
            kind = Uncertain if writes or passing else ReachError
            raise kind(f"{self._settings.name} failed: {_described(error, self._path)}") from None

    def _secret(self, name: str) -> str:
        if is_reference(name):  # an argument that is passed on as a name must not become a command
            raise SettingsError("A tool asks for a secret by its name. Give it one under [secrets] in reach.toml.")
        return self._around.secrets.reveal(self._around.named_secrets.get(name, f"env:{name}"))


def _parameters(signature: inspect.Signature, described: dict[str, str | None]) -> type[Arguments]:
    fields: dict[str, Any] = {}
    for name, each in signature.parameters.items():
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise SettingsError(f"each parameter needs a name that a caller can give, which {each} has not.")
        if each.annotation is not Context:
            kind: Any = Any if each.annotation is each.empty else each.annotation
            kind = Annotated[kind, Field(description=described[name])] if described.get(name) else kind
            fields[name] = (kind, ... if each.default is each.empty else each.default)
    parameters: type[Arguments] = create_model("Parameters", __base__=Verbatim, **fields)
    parameters.model_json_schema()  # a type that has no schema must fail here, not in each listing
    return parameters


def _described(error: BaseException, path: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    where = f" ({path.name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}{where}."
