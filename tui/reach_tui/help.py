"""The help page and the command palette, both read from the table of actions."""

from functools import partial

from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider

from reach_tui.actions import TABLE, Keymap, Offer, spell_key
from reach_tui.themes import FAINT, KEY, MUTED
from reach_tui.widgets.dialogs import Reader
from reach_tui.widgets.lines import BLANK, Line, heading, line, words

RELATED = {"inbox": ("Proposals", "Inbox"), "chat": ("Chat", "Proposals")}


def help_page(keymap: Keymap, view: str) -> Reader:
    """The keys of this view come first."""
    first = [*RELATED.get(view, (view.title(),)), "Everywhere", "Moving about"]

    def draw(width: int) -> list[Line]:
        lines: list[Line] = []
        for group in dict.fromkeys([*first, *TABLE]):
            lines += [BLANK, heading(group)]
            for action in (keymap.actions[each.name] for each in TABLE[group]):
                keys = " ".join(map(spell_key, action.keys.split()))
                name = action.name if width > 85 else ""
                lines.append(line((f"{keys:15}", KEY), f"{action.help:50}", (name, FAINT)))
        return [*lines[1:], BLANK, line(("^ is Ctrl. Change keys under [tui.keys] in reach.toml.", MUTED))]

    return Reader("Keys", draw)


def palette(keymap: Keymap, offers: list[Offer]) -> CommandPalette:
    """Of the actions that could run when it was opened."""
    moves = {action.name for action in TABLE["Moving about"]} | {"palette"}
    listed = [offer for offer in offers if offer.action.name not in moves]

    class Actions(Provider):
        async def discover(self) -> Hits:
            for offer in listed:
                shown = words(offer.action.help, (f"  {keymap.key(offer.action.name)}", KEY))
                yield DiscoveryHit(shown, partial(self._run, offer), offer.action.help)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for offer in listed:
                if score := matcher.match(offer.action.help):
                    shown = words(matcher.highlight(offer.action.help), (f"  {keymap.key(offer.action.name)}", KEY))
                    yield Hit(score, shown, partial(self._run, offer), offer.action.help)

        async def _run(self, offer: Offer) -> None:
            await self.app.run_action(f"perform('{offer.action.name}')")

    return CommandPalette(providers=[Actions], placeholder="Search the commands…")
