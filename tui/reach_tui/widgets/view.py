"""The base class of the app's views, and the mixin through which views and dialogs reach the app."""

from collections.abc import Awaitable, Callable
from typing import cast

from textual.dom import DOMNode
from textual.widget import Widget

from reach_tui.base_app import BaseApp
from reach_tui.daemon_connection import DaemonConnection

REREAD_SECONDS = 55
"""How often a view reloads: free blocks shrink with the clock, and editing a todo file sends no update."""


class AppAccessMixin(DOMNode):
    """A mixin that gives a widget the app, the daemon connection and the key bindings."""

    @property
    def reach(self) -> BaseApp:
        return cast(BaseApp, self.app)

    @property
    def connection(self) -> DaemonConnection:
        return self.reach.connection

    def key(self, action: str) -> str:
        """Return the key that is bound to an action, formatted for display."""
        return self.reach.keymap.key(action)


class View(Widget, AppAccessMixin):
    """The base of the tabs. A view is built when it is first shown, and gets updates only while it is showing."""

    DEFAULT_CSS = """
    View { height: 1fr; layout: horizontal; }
    """

    CLICK_ACTIONS: tuple[str, ...] = ("tick", "open", "mark", "editor")
    """A click on what is selected runs the first of these that can run."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.pending_updates: set[str] = {"reset"}
        self.last_focus: Widget | None = None
        self._loads: dict[Callable[[], Awaitable[None]], bool] = {}

    def activate(self) -> None:
        """Set the focus when the person switches to this view. Subclasses extend this to load their data."""
        self.screen.set_focus(self.last_focus or next(each for each in self.query("*") if each.focusable))

    def handle_updates(self, kinds: set[str]) -> None:
        """React to the kinds of update that `DaemonConnection` reported.

        After "reset", everything must be read again.
        """
        raise NotImplementedError

    async def on_scroll_pane_opened(self) -> None:
        for action in self.CLICK_ACTIONS:
            if await self.reach.action_perform(action):
                return

    def load(self, read: Callable[[], Awaitable[None]]) -> None:
        """Run `read` in the background.

        If it is already running, run it once more afterwards, so results stay in order.
        """
        running = read in self._loads
        self._loads[read] = True
        if not running and not self.connection.gone:
            self.reach.run_in_background(self._keep_loading(read))
        elif not running:
            del self._loads[read]

    async def _keep_loading(self, read: Callable[[], Awaitable[None]]) -> None:
        try:
            while self._loads[read]:
                self._loads[read] = False
                await read()
        finally:
            del self._loads[read]
