"""Keeps the gateway's set of the person's own tools the same as what the settings and the tools folder declare."""

import asyncio
import logging
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from reach_connectors.errors import ConnectorError
from reach_daemon.config.environment import expand, naming_variables
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway.callbacks import CallbackService
from reach_daemon.gateway.error_mapping import as_sentence
from reach_daemon.gateway.pipeline import Gateway
from reach_daemon.gateway.tools.definition import Tool
from reach_daemon.gateway.tools.registry import RESERVED
from reach_daemon.paths import Home
from reach_daemon.toolbox.own_tools.definition import LoadContext, LoadResult, ToolDefinition
from reach_daemon.toolbox.own_tools.discovery import ToolSource, ToolSourceScanner, forget_bytecode
from reach_daemon.toolbox.own_tools.gateway_adapter import ToolWriter, as_tool
from reach_daemon.wire.base import Problem

log = logging.getLogger(__name__)

LOOK_SECONDS = 5
START_SECONDS = 3
LOADING_AT_ONCE = 32
GATHER_SECONDS = 0.02


@dataclass
class LoadState:
    """A declaration with its load under way, its loaded tools, or the reason that it failed."""

    unit: ToolSource
    loaded: LoadResult = field(default_factory=LoadResult)
    loading: asyncio.Task[None] | None = None
    failure: str = ""


class ToolLoader:
    """Loads the person's own tools into the gateway, and reloads them when they change.

    Enter it as a context manager after the built-in tools are registered. A worker has none of those, and so leaves
    out the `composites`.
    """

    def __init__(
        self, settings: Settings, home: Home, gateway: Gateway, secrets: Secrets, *, composites: bool = True
    ) -> None:
        self.home = home
        self._composes = composites
        self.context = LoadContext(home.settings.parent, home.tool_state, secrets, settings.secrets, self._install, {})
        self.built_in = frozenset({*RESERVED, *gateway.tool_names()})
        self.problems: list[Problem] = []
        self.installed: list[tuple[ToolSource, ToolDefinition]] = []
        self.composites: list[Tool] = []
        self._gateway = gateway
        gateway.callbacks.service = self._callback_service
        self._scanner = ToolSourceScanner(settings, home.tools)
        self._states: dict[str, LoadState] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = asyncio.Semaphore(LOADING_AT_ONCE)
        self._installing: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        """Load the tools so that jobs due at start-up find them, but wait only a few seconds for that."""
        if any(unit.kind == "python" for unit in self._scanner.scan().values()):
            await self.context.workers.prepare()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.refresh(), START_SECONDS)
        return self

    async def __aexit__(self, *_: object) -> None:
        for state in self._states.values():
            self._start(_unload(state))
        self._states = {}
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.context.workers.close()

    async def refresh(self, wanted: str | None = None) -> None:
        """Load what has changed. With `wanted`, return once that tool is ready, so that no slow one holds it up."""
        if wanted in self.built_in:
            return
        self._rescan()
        while (loading := self._loading()) and not self._ready(wanted):
            await asyncio.wait(loading, return_when=asyncio.FIRST_COMPLETED)

    async def check(self) -> list[Problem]:
        """Retry the declarations that failed, test secrets and connections, and return every problem."""
        self._rescan()
        for state in self._states.values():
            if state.failure and not state.loading:
                state.loading = self._start(self._load(state))
        await self.refresh()
        trials = {label: state.loaded.trial() for label, state in self._states.items() if state.loaded.trial}
        faults = await asyncio.gather(*map(_failure_message, trials, trials.values()))
        return [*self.problems, *(self._problem(*each) for each in zip(trials, faults, strict=True) if each[1])]

    def named(self, name: str) -> list[ToolDefinition]:
        """Return every installed version of a tool."""
        return [tool for _, tool in self.installed if tool.name == name]

    def direct_tools(self) -> list[Tool]:
        """Return every installed version of the tools whose call gives its result, with no callback."""
        return [as_tool(tool) for _, tool in self.installed if not tool.callback]

    def writable(self, source: str) -> ToolWriter:
        """Return the source through which the gateway makes the approved calls of one tool."""
        return ToolWriter(source.partition(":")[2], self._current, self._gateway, self.context.secrets)

    async def run(self) -> None:
        """Poll for changed declarations. Jobs need this, since no request triggers a refresh before they run."""
        while True:
            self._rescan()
            await asyncio.sleep(LOOK_SECONDS)

    async def _current(self, name: str) -> list[ToolDefinition]:
        await self.refresh(name)
        return self.named(name)

    async def _callback_service(self, name: str, version: str) -> CallbackService | None:
        tools = self.named(name) or await self._current(name)
        return next((tool.callback for tool in tools if tool.traits.version == version), None)

    def _ready(self, name: str | None) -> bool:
        states = [self._states[unit.label] for unit, tool in self.installed if tool.name == name]
        return bool(states) and not any(state.loading for state in states)

    def _rescan(self) -> None:
        units, before = self._scanner.scan(), self._states
        if units == {label: state.unit for label, state in before.items()}:
            return
        kept = {label: state for label, state in before.items() if units.get(label) == state.unit}
        for label in before.keys() - kept.keys():
            self._start(_unload(before[label]))
        self._states = {label: kept.get(label) or self._begin(unit, before.get(label)) for label, unit in units.items()}
        self._install()

    def _begin(self, unit: ToolSource, earlier: LoadState | None) -> LoadState:
        """Start loading a declaration.

        Its earlier tools stay meanwhile, so the gateway sees one version follow another.
        """
        forget_bytecode(unit)
        state = LoadState(unit, LoadResult(earlier.loaded.tools if earlier and not earlier.loaded.close else []))
        state.loading = self._start(self._load(state))
        return state

    async def _load(self, state: LoadState) -> None:
        async with self._turns:
            state.failure = await _failure_message(state.unit.label, self._fill(state))
        if state.failure:
            state.loaded = LoadResult()
        self._installing = self._installing or self._start(self._install_soon())
        await asyncio.shield(self._installing)
        state.loading = None

    async def _fill(self, state: LoadState) -> None:
        if state.unit.kind == "fault":
            raise SettingsError(state.unit.declared)
        self.context.state.mkdir(mode=0o700, exist_ok=True)
        module = "http.openapi" if state.unit.kind == "openapi" else f"{state.unit.kind}.loader"
        source = await asyncio.to_thread(import_module, f"{__package__}.{module}")  # with its libraries
        if state.unit.kind == "python":
            state.loaded = await source.load(state.unit.declared, self.context)
            return
        with naming_variables(state.unit.declared):
            state.loaded = await source.load(expand(state.unit.declared), self.context)

    async def _install_soon(self) -> None:
        """Install the tools after a short delay, once for all the loads that finish at about the same time."""
        await asyncio.sleep(GATHER_SECONDS)
        self._installing = None
        self._install()

    def _install(self) -> None:
        faults: list[tuple[str, str]] = []
        taken: dict[tuple[str, str], tuple[ToolSource, ToolDefinition]] = {}
        for label, state in self._states.items():
            faults += [(label, fault) for fault in (state.failure, *state.loaded.faults) if fault]
            for tool in state.loaded.tools:
                first, same = taken.get(key := (tool.name, tool.traits.version), (state.unit, tool))
                if tool.name in self.built_in:
                    faults.append((label, f"{tool.name} is the name of a built-in tool. Choose another."))
                elif same is not tool:
                    faults.append((label, f"{tool.name} is already declared in {first.label}. Choose another name."))
                else:
                    taken[key] = first, tool
        self.installed = list(taken.values())
        self._gateway.install("composite", [])
        refused = self._gateway.install("own", [as_tool(tool) for _, tool in self.installed])
        self.problems = [*(self._problem(*fault) for fault in faults), *refused]
        if self._composes:
            self.problems += self._install_composites()

    def _install_composites(self) -> list[Problem]:
        self.composites, problems = [], []
        for label, state in self._states.items():
            try:
                self.composites += [state.loaded.compose(self._gateway.steps)] if state.loaded.compose else []
            except SettingsError as error:
                problems.append(self._problem(label, str(error)))
        return [*problems, *self._gateway.install("composite", self.composites)]

    def _problem(self, label: str, fault: str) -> Problem:
        return Problem(source=label, message=self.context.secrets.redact(fault))

    def _loading(self) -> list[asyncio.Task[None]]:
        return [state.loading for state in self._states.values() if state.loading and not state.loading.done()]

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task


async def _failure_message(label: str, work: Awaitable[None]) -> str:
    try:
        await work
    except (ReachError, ConnectorError) as error:
        return as_sentence(error)
    except Exception as error:
        log.exception("%s could not be loaded", label)
        return f"It could not be loaded ({type(error).__name__}). The details are in reach.log."
    return ""


async def _unload(state: LoadState) -> None:
    if loading := state.loading:
        loading.cancel()
        await asyncio.wait([loading])
    if state.loaded.retire:
        state.loaded.retire()
    if state.loaded.close:
        await state.loaded.close()
