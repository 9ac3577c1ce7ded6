"""The terminal app: it routes keys to actions, and the daemon's updates to the view that is showing."""

import asyncio
import re
from collections.abc import Awaitable
from contextlib import suppress
from functools import partialmethod
from importlib import import_module
from inspect import isawaitable

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from reach_daemon.errors import ReachError
from reach_daemon.sdk import Client
from reach_daemon.wording.text import one_line, sanitize
from reach_tui.actions import AvailableAction, Keymap
from reach_tui.banner import banner_text
from reach_tui.base_app import BaseApp
from reach_tui.daemon_connection import DaemonConnection, run_in_thread
from reach_tui.themes import BAD, DARK, GOOD, LIGHT
from reach_tui.widgets.bars import VIEWS, Bar, KeyHints, Notice, StatusLine, TabBar
from reach_tui.widgets.view import AppAccessMixin, View

BATCH_SECONDS = 0.05
STATUS_SECONDS = 10
FIRST_STATUS_SECONDS = 1
NOTICE_SECONDS = 8


class ReachApp(BaseApp):
    TITLE = "Reach"
    ENABLE_COMMAND_PALETTE = False  # the table of actions opens it, so that its key can be changed
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.connection = DaemonConnection(client.home, self._queue_update)
        self.keymap = Keymap({})
        self.view_name = "today"
        self.views: dict[str, View] = {}
        self.last_applied: list[str] = []
        """The proposals of the person's last approval, for an undo."""
        self._inputs = 0
        self._queued_updates: set[str] = set()
        self._settings: tuple[str | None, dict[str, str]] = (None, {})
        self._banner = Notice(id="banner")
        self._notice = Notice(id="notice")
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    async def on_load(self) -> None:
        """The status holds the person's theme and keys, so the first paint waits a moment for it."""
        with suppress(ReachError, TimeoutError):  # the connection asks again, and then shows what is wrong
            self.connection.set_status(
                await asyncio.wait_for(run_in_thread(self.connection.client.status), FIRST_STATUS_SECONDS)
            )
        self._apply_settings()

    def compose(self) -> ComposeResult:
        yield from (TabBar(), self._banner, self._build("today"), self._notice, KeyHints(), StatusLine())

    async def on_mount(self) -> None:
        await self.show("today")

    def on_ready(self) -> None:
        self.run_in_background(self._connect())
        self.set_interval(STATUS_SECONDS, lambda: self.run_in_background(self.connection.read_status()))

    async def _connect(self) -> None:
        try:
            await run_in_thread(self.connection.start_daemon)
        finally:
            self.run_in_background(self.connection.follow())
        for name in VIEWS:  # so that no key waits for an import
            await run_in_thread(import_module, f"reach_tui.{name}.view")

    # Keys

    @property
    def typing(self) -> bool:
        return self.focused is not None and self.focused.check_consume_key("a", "a")

    def available_actions(self) -> list[AvailableAction]:
        """Return the actions that can run now. An open dialog hides the app's own, and the palette has its own keys."""
        owners = (self.focused or self.screen).ancestors_with_self
        if self.screen is self._main:
            return self.keymap.available_actions(owners)
        return self.keymap.available_actions(owners[:-1]) if isinstance(self.screen, AppAccessMixin) else []

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and not event.is_forwarded:
            event.text = sanitize(re.sub(r"\r\n?", "\n", event.text))
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self._inputs += 1
        if not (isinstance(event, events.Key) and not event.is_forwarded and await self._handle_key(event)):
            await super().on_event(event)

    async def _handle_key(self, event: events.Key) -> bool:
        """Run the action bound to a key, and return whether there was one.

        Unlike with a Textual binding, the action ends before the next key is routed, so fast typing lands where it was
        meant.
        """
        if self.typing and event.is_printable:
            return False
        if self.typing and self.focused:
            caught_up = asyncio.Event()
            if self.focused.call_later(caught_up.set):
                await caught_up.wait()
        key = event.character if event.is_printable and event.key != "space" else event.key
        candidate = self.keymap.match(self.available_actions(), key or "", self.typing)
        if candidate:
            await self._run(candidate)
        return candidate is not None

    async def action_perform(self, name: str) -> bool:
        """Run an action by name, for the mouse and the palette. Return False if it cannot run now."""
        candidate = next((candidate for candidate in self.available_actions() if candidate.action.name == name), None)
        if candidate:
            await self._run(candidate)
        return candidate is not None

    async def _run(self, candidate: AvailableAction) -> None:
        if isawaitable(result := candidate.run()):
            await result
        self.refresh_bars()

    def on_descendant_focus(self) -> None:
        self.refresh_bars()

    def on_scroll_pane_moved(self) -> None:
        self.refresh_bars()

    # Views

    async def show(self, name: str) -> View:
        """Switch to the named view, building it on first use."""
        previous = self.views[self.view_name]
        previous.last_focus = self._main.focused
        with self.batch_update():
            if name not in self.views:
                await self._main.mount(self._build(name), after=self._banner)
            self.view_name, view = name, self.views[name]
            previous.display = False
            view.display = True
            self._catch_up(view)
            view.activate()
        return view

    do_today = partialmethod(show, "today")
    do_inbox = partialmethod(show, "inbox")
    do_chat = partialmethod(show, "chat")
    do_notes = partialmethod(show, "notes")
    do_activity = partialmethod(show, "activity")
    do_todos = partialmethod(show, "todos")

    @property
    def _main(self) -> Screen[object]:
        return self.screen_stack[0]

    def _build(self, name: str) -> View:
        """Import and create a view. Importing each only when it is needed keeps the first paint early."""
        self.views[name] = getattr(import_module(f"reach_tui.{name}.view"), f"{name.title()}View")(name)
        return self.views[name]

    def _catch_up(self, view: View) -> None:
        pending_updates, view.pending_updates = view.pending_updates, set()
        view.handle_updates(pending_updates)

    # Background work and updates

    def run_in_background(self, work: Awaitable[object]) -> None:
        """Run work in the background. A failure is shown to the person and does not end the app."""

        async def guarded() -> None:
            try:
                await work
            except ReachError as error:
                self.show_notice(str(error), good=False)
            except Exception as error:
                self.show_notice(f"Something went wrong: {error!r}", good=False)
            self.refresh_bars()

        self.run_worker(guarded())

    def open_when_ready(self, making: Awaitable[Screen[None] | None]) -> None:
        """Open a dialog once it is ready, unless there was input meanwhile: it would then take keys meant elsewhere."""
        asked_at = self._inputs

        async def open_it() -> None:
            if dialog := await making:
                if self._inputs == asked_at:
                    await self.push_screen(dialog)
                else:
                    self.show_notice(
                        "You went on, so that was not opened. Any change that it planned waits in the inbox."
                    )

        self.run_in_background(open_it())

    def show_notice(self, text: str, *, good: bool = True) -> None:
        sign, seconds = (("✓ ", GOOD), NOTICE_SECONDS) if good else (("✗ ", BAD), 3 * NOTICE_SECONDS)
        self._notice.show_message(one_line(text), sign, seconds)

    def refresh_bars(self) -> None:
        for screen in self.screen_stack:
            for bar in screen.query_children(Bar) if screen is self._main else screen.query(Bar):
                bar.update()

    def _queue_update(self, kind: str) -> None:
        """Note an update from the daemon. Updates that arrive close together are dispatched as one batch."""
        if not self._queued_updates:
            asyncio.get_running_loop().call_later(BATCH_SECONDS, self.call_later, self._dispatch_updates)
        self._queued_updates.add(kind)

    def _dispatch_updates(self) -> None:
        updates, self._queued_updates = self._queued_updates, set()
        if not self.screen_stack:
            return
        if "sources" in updates:
            self.run_in_background(self.connection.read_status())
        if "reminder" in updates:
            self.bell()
        if updates & {"status", "reminder"}:
            self._apply_settings()
            self._show_banner()
        for view in self.views.values():
            view.pending_updates |= updates
        self._catch_up(self.views[self.view_name])
        self.refresh_bars()

    def _apply_settings(self) -> None:
        status = self.connection.status
        if (status.theme, status.keys) == self._settings:
            return
        self._settings, self.keymap = (status.theme, status.keys), Keymap(status.keys)
        theme = {None: DARK.name, "dark": DARK.name, "light": LIGHT.name}.get(status.theme, status.theme)
        if theme in self.available_themes:
            self.theme = theme
        else:
            self.keymap.problems.append(f'[tui] theme: there is no "{theme}". Try "dark", "light" or "nord".')

    def _show_banner(self) -> None:
        self._banner.show_message(banner_text(self.connection, self.keymap))

    # Actions that work everywhere

    def can(self, action: str) -> bool:
        if action in ("next_pane", "previous_pane"):
            return len(self._main.focus_chain) > 1
        return bool({"undo": self.last_applied, "put_away": self.connection.fired_reminders}.get(action, True))

    def do_next_pane(self) -> None:
        self._main.focus_next()

    def do_previous_pane(self) -> None:
        self._main.focus_previous()

    def do_undo(self) -> None:
        from reach_tui.inbox.decisions import undo

        self.run_in_background(undo(self, self.last_applied))

    async def do_add_todo(self) -> None:
        from reach_tui.capture.dialog import CaptureDialog

        await self.push_screen(CaptureDialog())

    def do_sync(self) -> None:
        async def sync() -> None:
            if self.connection.hung:
                await run_in_thread(self.connection.restart_daemon)
            elif self.connection.gone:
                await run_in_thread(self.connection.start_daemon)
            problems = (await run_in_thread(self.connection.client.sync)).problems
            self.show_notice(
                " ".join(f"{each.source}: {each.message}" for each in problems) or "Synced.", good=not problems
            )
            await self.connection.read_status()

        self.show_notice("Starting the daemon…" if self.connection.gone or self.connection.hung else "Syncing…")
        self.run_in_background(sync())

    def do_put_away(self) -> None:
        self.connection.fired_reminders.clear()
        self._show_banner()

    def do_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    async def do_help(self) -> None:
        from reach_tui.help import help_page

        await self.push_screen(help_page(self.keymap, self.view_name))

    async def do_palette(self) -> None:
        from reach_tui.help import palette

        await self.push_screen(palette(self.keymap, self.available_actions()))

    def do_quit(self) -> None:
        self.exit()
