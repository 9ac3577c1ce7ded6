"""Keeps the gateway's set of the person's own tools the same as what the settings and the tools folder declare."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from reach_connectors.errors import ConnectorError
from reach_daemon.config.secrets import Secrets
from reach_daemon.config.settings import Settings
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway.calls import Gateway
from reach_daemon.gateway.failures import sentence
from reach_daemon.gateway.registry import RESERVED
from reach_daemon.paths import Home
from reach_daemon.toolbox.own.definition import Definition, Loaded, Surroundings
from reach_daemon.toolbox.own.finding import Finder, Unit, forget_import
from reach_daemon.toolbox.own.running import Sending, as_tool
from reach_daemon.wire.base import Problem

log = logging.getLogger(__name__)

LOOK_SECONDS = 5
START_SECONDS = 3


@dataclass
class Place:
    unit: Unit
    loaded: Loaded = field(default_factory=Loaded)
    loading: asyncio.Task[None] | None = None
    failure: str = ""


class Shelf:
    """Make it when the built-in tools are registered."""

    def __init__(self, settings: Settings, home: Home, gateway: Gateway, secrets: Secrets) -> None:
        self.home = home
        self.around = Surroundings(home.settings.parent, home.tool_state, secrets, settings.secrets, self._install, {})
        self.built_in = frozenset({*RESERVED, *gateway.directory.registry.versions})
        self.problems: list[Problem] = []
        self.installed: list[tuple[Unit, Definition]] = []
        self._gateway = gateway
        self._finder = Finder(settings, home.tools)
        self._places: dict[str, Place] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        """Jobs that are due at the start should find their tools, but nothing may hold the start up for long."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.refresh(), START_SECONDS)
        return self

    async def __aexit__(self, *_: object) -> None:
        for place in self._places.values():
            self._start(_put_away(place))
        self._places = {}
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def refresh(self, wanted: str | None = None) -> None:
        """Returns when everything is loaded, or as soon as the wanted tool is: what hangs holds up only itself."""
        if wanted in self.built_in:
            return
        self._look()
        while (loading := self._loading()) and not (wanted and self.named(wanted)):
            await asyncio.wait(loading, return_when=asyncio.FIRST_COMPLETED)

    async def recheck(self) -> None:
        """Also try again what has failed, and ask each server for its tools."""
        self._look()
        for place in self._places.values():
            if not place.loading and (place.failure or place.loaded.recheck):
                place.loading = self._start(self._load(place))
        await self.refresh()

    def named(self, name: str) -> list[Definition]:
        return [tool for _, tool in self.installed if tool.name == name]

    def writable(self, source: str) -> Sending:
        return Sending(source.partition(":")[2], self._current, self._gateway, self.around.secrets)

    async def run(self) -> None:
        """For the jobs, which no request comes before."""
        while True:
            self._look()
            await asyncio.sleep(LOOK_SECONDS)

    async def _current(self, name: str) -> list[Definition]:
        await self.refresh(name)
        return self.named(name)

    def _look(self) -> None:
        units, before = self._finder.units(), self._places
        if units == {label: place.unit for label, place in before.items()}:
            return
        self._places = {
            label: before[label] if label in before and before[label].unit == unit else Place(unit)
            for label, unit in units.items()
        }
        for label, place in before.items():
            if self._places.get(label) is not place:
                forget_import(place.unit)
                self._start(_put_away(place))
        for label, place in self._places.items():
            if before.get(label) is not place:
                forget_import(place.unit)
                place.loading = self._start(self._load(place))
        self._install()

    async def _load(self, place: Place) -> None:
        try:
            if place.loaded.recheck:
                await place.loaded.recheck()
            else:
                place.loaded = await self._loaded(place.unit)
            place.failure = ""
        except (ReachError, ConnectorError) as error:
            place.failure = sentence(error)
        except Exception as error:
            log.exception("%s could not be loaded", place.unit.label)
            place.failure = f"It could not be loaded ({type(error).__name__}). The details are in reach.log."
        finally:
            place.loading = None
        self._install()

    async def _loaded(self, unit: Unit) -> Loaded:
        if unit.kind == "fault":
            raise SettingsError(unit.declared)
        self.around.state.mkdir(mode=0o700, exist_ok=True)
        source = await asyncio.to_thread(import_module, f"{__package__}.{unit.kind}")  # with its libraries, only now
        loaded: Loaded = await source.load(unit.declared, self.around)
        return loaded

    def _install(self) -> None:
        faults: list[tuple[str, str]] = []
        taken: dict[tuple[str, str], tuple[Unit, Definition]] = {}
        for label, place in self._places.items():
            faults += [(label, fault) for fault in (place.failure, *place.loaded.faults) if fault]
            for tool in place.loaded.tools:
                first, same = taken.get(key := (tool.name, tool.traits.version), (place.unit, tool))
                if tool.name in self.built_in:
                    faults.append((label, f"{tool.name} is the name of a built-in tool. Choose another."))
                elif same is not tool:
                    faults.append((label, f"{tool.name} is already declared in {first.label}. Choose another name."))
                else:
                    taken[key] = first, tool
        self.installed, secrets = list(taken.values()), self.around.secrets
        refused = self._gateway.install("own", [as_tool(tool) for _, tool in self.installed])
        self.problems = [*(Problem(source=label, message=secrets.redact(fault)) for label, fault in faults), *refused]

    def _loading(self) -> list[asyncio.Task[None]]:
        return [place.loading for place in self._places.values() if place.loading and not place.loading.done()]

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task


async def _put_away(place: Place) -> None:
    if loading := place.loading:
        loading.cancel()
        await asyncio.wait([loading])
    if place.loaded.close:
        await place.loaded.close()
