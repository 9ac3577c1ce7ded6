"""The tabs above a view, and the hints and the status below it."""

from collections import Counter

from textual.content import Content
from textual.style import Style
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from reach_daemon.wire.calls import OPEN
from reach_tui.link import Link
from reach_tui.text import plain, spell_age
from reach_tui.themes import BAD, FAINT, HEADING, KEY, MUTED
from reach_tui.widgets.lines import Part, words
from reach_tui.widgets.view import InApp

VIEWS = ("today", "inbox", "chat", "notes", "activity")
LONGEST_NOTICE = 1000


class Bar(InApp, Widget):
    """One line with a left and a right end. Where they do not fit, the left is cut."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False

    def spread(self, left: Content, right: Content) -> Content:
        return left.truncate(max(self.size.width - right.cell_length, 1), ellipsis=True, pad=True) + right


class Tabs(Bar):
    def render(self) -> Content:
        tabs = [words((" Reach ", HEADING))]
        for name in VIEWS:
            count = waiting(self.link) if name == "inbox" else 0
            title = name.title() + (f" ({count})" if count else "")
            key = self.reach.keymap.key(name, self.reach.typing and self.screen.is_active)
            if name == self.reach.view_name:
                tab = words((f"[{key} {title}]", "bold on $primary 25%"))
            else:
                tab = words((f" {key} ", FAINT), (f"{title} ", MUTED))
            tabs.append(_clickable(tab, name))
        return self.spread(Content(" ").join(tabs), words((f" {self.link.now():%H:%M} ", MUTED)))


class Hints(Bar):
    def render(self) -> Content:
        reach, hints = self.reach, {}
        if self.screen is not reach.screen:  # a dialog has hints of its own
            return Content()
        offers = reach.offers()
        for offer in offers:
            action, keys = offer.action, offer.action.usable_keys(reach.typing)
            if action.hint and keys and reach.keymap.match(offers, keys[0], reach.typing) is offer:
                hint = words(" ", (reach.keymap.key(action.name, reach.typing), KEY), (f" {action.hint} ", MUTED))
                hints[action.name] = _clickable(hint, action.name)
        right, left = hints.pop("help", Content()), Content()
        for hint in hints.values():
            if left.cell_length + hint.cell_length + right.cell_length <= self.size.width:
                left += hint
        return self.spread(left, right)


class StatusLine(Bar):
    def render(self) -> Content:
        link, status = self.link, self.link.status
        if link.gone:
            return words((" ✗ daemon gone", BAD))
        facts = [f"synced {spell_age(status.synced, link.now())}" if status.synced else "not synced yet"]
        facts.append(f"{waiting(link)} in the inbox")
        if status.indexing:
            facts.append(f"indexing {status.indexing.done:,}/{status.indexing.total:,}")
        model = f"model {status.model}" if status.model else "no model"
        return self.spread(words((f" {model}", MUTED)), words((f" {' · '.join(facts)} ", MUTED)))


class Notice(Static):
    """A few lines that take no room while there is nothing to say."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._said: tuple[str, Part] = ("", "")
        self._expiry: Timer | None = None

    def say(self, text: str, sign: Part = "", seconds: float | None = None) -> None:
        if (text, sign) != self._said:
            self._said, self.display = (text, sign), bool(text)
            self.update(words(sign, text[:LONGEST_NOTICE], clean=plain))
        if self._expiry:
            self._expiry.stop()
        self._expiry = self.set_timer(seconds, lambda: self.say("")) if seconds else None


def waiting(link: Link) -> int:
    if not link.loaded:
        return link.status.inbox
    statuses = Counter(proposal.status for proposal in link.proposals.values())
    return sum(statuses[status] for status in OPEN)


def _clickable(text: Content, action: str) -> Content:
    return text.stylize(Style.from_meta({"@click": f"app.perform('{action}')"}))
