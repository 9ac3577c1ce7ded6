"""The app's bars: the tabs above a view, and the notices, key hints and status line around it."""

from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from reach_daemon.wording.text import format_age, sanitize
from reach_tui.daemon_connection import DaemonConnection
from reach_tui.themes import BAD, HEADING, KEY, MUTED
from reach_tui.widgets.lines import TextPart, styled_text
from reach_tui.widgets.view import AppAccessMixin

VIEWS = ("today", "inbox", "chat", "notes", "activity", "todos")
LONGEST_NOTICE = 1000


class Bar(Widget, AppAccessMixin):
    """A one-line bar with left-aligned and right-aligned text. If both do not fit, the left text is cut."""

    DEFAULT_CSS = """
    Bar { height: 1; background: $surface; }
    """
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._shown: Content | None = None

    def text(self, width: int) -> Content:
        raise NotImplementedError

    def update(self) -> None:
        """Recompute the bar's text, and repaint only if it changed, because this is called after every key."""
        text = self.text(self.size.width)
        if not (self._shown and text.is_same(self._shown)):
            self._shown = text
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._shown is None or self._shown.cell_length != self.size.width:
            self._shown = self.text(self.size.width)
        return Strip(self._shown.render_segments(self.visual_style))


class TabBar(Bar):
    def text(self, width: int) -> Content:
        tabs = [styled_text((" Reach ", HEADING))]
        for name in VIEWS:
            count = inbox_count(self.connection) if name == "inbox" else 0
            title = name.title() + (f" ({count})" if count else "")
            key = self.reach.keymap.key(name, self.reach.typing and self.screen.is_active)
            if name == self.reach.view_name:
                tab = styled_text((f"[{key} {title}]", "bold on $primary 25%"))
            else:
                tab = styled_text((f" {key} ", "$accent"), (f"{title} ", MUTED))
            tabs.append(_clickable(tab, name))
        clock, spaced = styled_text((f" {self.connection.now():%H:%M} ", MUTED)), Content(" ").join(tabs)
        return _spread(width, spaced if (spaced + clock).cell_length <= width else Content().join(tabs), clock)


class KeyHints(Bar):
    """The bar that shows the keys of the actions that can run now."""

    DEFAULT_CSS = """
    KeyHints { background: transparent; }
    """

    def text(self, width: int) -> Content:
        reach, hints = self.reach, {}
        if self.screen is not reach.screen:  # a dialog has hints of its own
            return Content.blank(width)
        available = reach.available_actions()
        for candidate in available:
            action, keys = candidate.action, candidate.action.usable_keys(reach.typing)
            if action.hint and keys and reach.keymap.match(available, keys[0], reach.typing) is candidate:
                hint = styled_text(" ", (reach.keymap.key(action.name, reach.typing), KEY), (f" {action.hint} ", MUTED))
                hints[action.name] = _clickable(hint, action.name)
        right, left = hints.pop("help", Content()), Content()
        for hint in hints.values():
            if left.cell_length + hint.cell_length + right.cell_length <= width:
                left += hint
        return _spread(width, left, right)


class StatusLine(Bar):
    def text(self, width: int) -> Content:
        connection, status = self.connection, self.connection.status
        if connection.hung:
            return _spread(width, styled_text((" ✗ daemon not responding", BAD)), Content())
        if connection.gone:
            return _spread(width, styled_text((" ✗ daemon gone", BAD)), Content())
        facts = [f"synced {format_age(status.synced, connection.now())}" if status.synced else "not synced yet"]
        facts.append(f"{inbox_count(connection)} in the inbox")
        if status.indexing:
            facts.append(f"indexing {status.indexing.done:,}/{status.indexing.total:,}")
        model = f"model {status.model}" if status.model else "no model"
        return _spread(width, styled_text((f" {model}", MUTED)), styled_text((f" {' · '.join(facts)} ", MUTED)))


class Notice(Static):
    """A message area of a few lines, which is hidden while it is empty."""

    DEFAULT_CSS = """
    Notice { display: none; max-height: 4; padding: 0 1; background: $surface; }
    Notice#banner { background: $warning 20%; text-style: bold; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._message: tuple[str, TextPart] = ("", "")
        self._expiry: Timer | None = None

    def show_message(self, text: str, sign: TextPart = "", seconds: float | None = None) -> None:
        """Show a message after an optional sign, for `seconds` or until it is replaced. Empty text hides the area."""
        if (text, sign) != self._message:
            self._message, self.display = (text, sign), bool(text)
            self.update(styled_text(sign, text[:LONGEST_NOTICE], clean=sanitize))
        if self._expiry:
            self._expiry.stop()
        self._expiry = self.set_timer(seconds, lambda: self.show_message("")) if seconds else None


def inbox_count(connection: DaemonConnection) -> int:
    """Return the number of proposals in the inbox."""
    if not connection.loaded:
        return connection.status.inbox
    return len([proposal for proposal in connection.proposals.values() if proposal.in_inbox])


def _spread(width: int, left: Content, right: Content) -> Content:
    return left.truncate(max(width - right.cell_length, 1), ellipsis=True, pad=True) + right


def _clickable(text: Content, action: str) -> Content:
    return text.stylize(Style.from_meta({"@click": f"app.perform('{action}')"}))
