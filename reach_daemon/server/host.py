"""Keeps an app open behind the socket, and opens a new one when the settings change."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import tzlocal
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from reach_daemon.app import App, open_app
from reach_daemon.config.loading import load_settings
from reach_daemon.config.settings import Settings
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.paths import Home
from reach_daemon.wire.runs import SETTINGS_PROBLEM

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
MACHINE_ZONE = Path("/etc/localtime")


class Host:
    """An ASGI app. A request sees the settings as they were saved, unless other work is under way: that ends first."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._app: App | None = None
        self._parts = AsyncExitStack()
        self._seen: object = None
        self._requests = 0
        self._asked: asyncio.Queue[asyncio.Event] = asyncio.Queue()
        self._open = asyncio.Event()

    def redact(self, text: str) -> str:
        return self._app.secrets.redact(text) if self._app else text

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._seen = self._stamp()
        await self._start(load_settings(self._home.settings))
        watcher = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watcher.cancel()
            await asyncio.wait([watcher])
            await self._parts.aclose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._stamp() != self._seen:
            self._asked.put_nowait(looked := asyncio.Event())
            await looked.wait()
        await self._open.wait()
        assert self._app
        app, weight = self._app, int(scope["path"] != "/v1/events")  # the stream never ends by itself

        async def send_with_problem(message: Message) -> None:
            if message["type"] == "http.response.start" and app.state.settings_problem:
                MutableHeaders(scope=message).append(SETTINGS_PROBLEM, quote(app.state.settings_problem[:2000]))
            await send(message)

        self._requests += weight
        try:
            await app.api(scope, receive, send_with_problem)
        finally:
            self._requests -= weight

    async def _watch(self) -> None:
        while True:
            looked = asyncio.Event()
            with suppress(TimeoutError):
                looked = await asyncio.wait_for(self._asked.get(), LOOK_SECONDS)
            try:
                if self._stamp() != self._seen:
                    await self._reload()
            except Exception:
                log.exception("The settings could not be reloaded")
            finally:
                looked.set()

    async def _reload(self) -> None:
        assert self._app
        old, stamp = self._app, self._stamp()
        try:
            tzlocal.reload_localzone()
            settings = self._load(old.settings)
        except SettingsError as error:
            log.warning("%s", error)
            self._seen, old.state.settings_problem = stamp, str(error)
            return
        if settings == old.settings:
            self._seen, old.state.settings_problem = stamp, None
        elif not await old.runs.with_status("running") and not self._requests:
            self._seen = stamp
            await self._replace(old.settings, settings)

    def _load(self, current: Settings) -> Settings:
        if not self._home.settings.exists() and current.model_fields_set:  # editors remove a file as they save it
            raise SettingsError(f"{self._home.settings} is gone. Put it back, or run `reach daemon stop`.")
        return load_settings(self._home.settings)

    async def _replace(self, old: Settings, new: Settings) -> None:
        self._open.clear()
        await self._parts.aclose()
        try:
            await self._start(new)
            log.info("The changed settings are in force")
        except ReachError as error:
            (await self._start(old)).state.settings_problem = str(error)
        finally:
            self._open.set()

    async def _start(self, settings: Settings) -> App:
        self._app = await self._parts.enter_async_context(open_app(self._home, settings))
        self._open.set()
        return self._app

    def _stamp(self) -> object:
        """Changes with the settings file, and with the machine's zone, which is their default."""
        return [_version(path) for path in (self._home.settings, MACHINE_ZONE)]


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns
