"""Keeps an app open behind the socket, and opens a new one when the settings change or its cache is damaged."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reach_daemon.app import App, open_app
from reach_daemon.config.loading import load_settings
from reach_daemon.config.settings import Settings
from reach_daemon.errors import SettingsError
from reach_daemon.gateway.error_mapping import as_reach_error
from reach_daemon.paths import Home
from reach_daemon.store.schema import remove_database
from reach_daemon.wire.runs import SETTINGS_PROBLEM, SETTINGS_WAIT

if TYPE_CHECKING:
    from reach_daemon.listener.service import NetworkListener

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
SETTLE_SECONDS = 0.25
DRAIN_SECONDS = 3
DRAIN_AGAIN_SECONDS = 30
MACHINE_ZONE = Path("/etc/localtime")


class AppReloader:
    """An ASGI app that passes each request to the current `App`, and replaces that app when it is out of date.

    A request is served with the settings as last saved. If long work delays the reload, a response header says so.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._app: App | None = None
        self._parts = AsyncExitStack()
        self._seen: object = None
        self._waited: tuple[object, float] = (None, 0)
        """The stamp for which it last waited for work to end, and when."""
        self._requests = 0
        self._asked: asyncio.Queue[asyncio.Event] = asyncio.Queue()
        self._open = asyncio.Event()
        self._listener: NetworkListener | None = None

    def redact(self, text: str) -> str:
        """Remove the current app's secrets from a text."""
        return self._app.secrets.redact(text) if self._app else text

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Open the first app, and watch the settings until the block ends."""
        self._seen = self._stamp()
        await self._start(load_settings(self._home.settings))
        await self._update_listener()
        watcher = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watcher.cancel()
            await asyncio.wait([watcher])
            if self._listener:
                await self._listener.close()
            await self._parts.aclose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.serve(_api_with_problem, scope, receive, send)

    async def serve(self, part: Callable[[App], ASGIApp], scope: Scope, receive: Receive, send: Send) -> None:
        """Have a part of the current app answer a request. The app is not replaced meanwhile, except under a stream."""
        if self._outdated():
            self._asked.put_nowait(looked := asyncio.Event())
            await looked.wait()
        while not self._open.is_set():
            await self._open.wait()
        assert self._app
        weight = 1

        async def send_and_release(message: Message) -> None:
            nonlocal weight
            if message["type"] == "http.response.start" and _is_stream(message):  # it may never end
                self._requests, weight = self._requests - weight, 0
            await send(message)

        self._requests += weight
        try:
            await part(self._app)(scope, receive, send_and_release)
        finally:
            self._requests -= weight

    async def _update_listener(self) -> None:
        """Make the network listener match the settings. It is not imported until they ask for one."""
        assert self._app
        if self._app.settings.web.listen and not self._listener:
            from reach_daemon.listener.service import NetworkListener

            self._listener = NetworkListener(self.serve)
        if self._listener:
            self._app.state.web = await self._listener.update(self._app.settings.web)

    async def _watch(self) -> None:
        while True:
            looked = asyncio.Event()
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    looked = await self._asked.get()
            try:
                if self._outdated():
                    await self._reload()
                await self._update_listener()
            except Exception:
                log.exception("The settings could not be reloaded")
            finally:
                looked.set()

    async def _reload(self) -> None:
        assert self._app
        old, stamp = self._app, await self._settled_stamp()
        try:
            settings, problem = self._load(old.settings), None
        except SettingsError as error:
            log.warning("%s", error)
            settings, problem = old.settings, str(error)
        changed = settings != old.settings or old.cache.damaged
        old.routines.jobs.hold(changed)  # or runs that follow each other would put the change off for ever
        if not changed:
            self._seen, old.state.settings_problem = stamp, problem
            return
        self._open.clear()
        try:
            if await self._wait_until_idle(old, stamp):
                self._seen = stamp
                await self._replace(old, settings, problem)
            else:
                old.state.settings_problem = problem if settings == old.settings else SETTINGS_WAIT
        finally:
            self._open.set()

    async def _settled_stamp(self) -> object:
        """Wait until the settings file stops changing, and return its stamp.

        The first half of a file that is being saved may be valid, and mean something else.
        """
        while True:
            stamp = self._stamp()
            if stamp != self._waited[0]:
                await asyncio.sleep(SETTLE_SECONDS)
            if stamp == self._stamp():
                return stamp

    async def _wait_until_idle(self, app: App, stamp: object) -> bool:
        """Wait briefly for the app's requests and runs to end, and return whether they did.

        New requests are held back during the wait, so while long work goes on it is repeated only now and then.
        """
        now = deadline = time.monotonic()
        if stamp != self._waited[0] or now > self._waited[1] + DRAIN_AGAIN_SECONDS:
            self._waited, deadline = (stamp, now), now + DRAIN_SECONDS
        while await app.runs.with_status("running") or self._requests or app.gateway.deferred.busy:
            if time.monotonic() >= deadline:
                return False
            await asyncio.sleep(0.02)
        return True

    def _load(self, current: Settings) -> Settings:
        path = self._home.settings
        if current.model_fields_set and not (path.exists() and path.stat().st_size):  # as it is while it is saved
            state = "empty" if path.exists() else "gone"
            raise SettingsError(f"{path} is {state}. Put it back, or run `reach daemon stop`.")
        return load_settings(path)

    async def _replace(self, old: App, new: Settings, problem: str | None) -> None:
        try:
            await self._parts.aclose()
            if old.cache.damaged:
                log.warning("Rebuilding the cache: it is damaged")
                remove_database(self._home.cache)
            (await self._start(new)).state.settings_problem = problem
            log.info("Reloaded")
        except Exception as error:  # the old app is closed, so whatever went wrong, one must be opened
            (await self._start(old.settings)).state.settings_problem = str(as_reach_error(error))

    async def _start(self, settings: Settings) -> App:
        self._app = await self._parts.enter_async_context(open_app(self._home, settings))
        self._open.set()
        return self._app

    def _outdated(self) -> bool:
        return self._stamp() != self._seen or bool(self._app and self._app.cache.damaged)

    def _stamp(self) -> object:
        """Return a value that changes with the settings file, and with the machine's time zone, which is a default."""
        return [_version(path) for path in (self._home.settings, MACHINE_ZONE)]


def _api_with_problem(app: App) -> ASGIApp:
    """Return the app's API, with a header on each reply while something is wrong with the settings."""

    async def api(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_problem(message: Message) -> None:
            if message["type"] == "http.response.start" and app.state.settings_problem:
                MutableHeaders(scope=message).append(SETTINGS_PROBLEM, quote(app.state.settings_problem[:2000]))
            await send(message)

        await app.api(scope, receive, send_with_problem)

    return api


def _is_stream(start: Message) -> bool:
    return Headers(raw=start.get("headers", [])).get("Content-Type", "").startswith("text/event-stream")


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns
