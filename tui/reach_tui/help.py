"""The help page and the command palette, both read from the table of actions."""

from functools import partial

from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider

from reach_tui.actions import TABLE, AvailableAction, Keymap, format_key
from reach_tui.themes import FAINT, KEY, MUTED
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.lines import BLANK, Line, heading, line, styled_text

RELATED = {"inbox": ("Proposals", "Inbox"), "chat": ("Chat", "Proposals"), "today": ("Today", "Meetings", "Todos")}


def help_page(keymap: Keymap, view: str) -> TextDialog:
    """Build the dialog that lists every key, with those of the current view first."""
    first = [*RELATED.get(view, (view.title(),)), "Everywhere", "Moving about"]

    def draw(width: int) -> list[Line]:
        lines: list[Line] = []
        for group in dict.fromkeys([*first, *TABLE]):
            lines += [BLANK, heading(group)]
            for action in (keymap.actions[each.name] for each in TABLE[group]):
                keys = " ".join(map(format_key, action.keys.split()))
                name = action.name if width > 85 else ""
                lines.append(line((f"{keys:15}", KEY), f"{action.help:50}", (name, FAINT)))
        return [*lines[1:], BLANK, line(("^ is Ctrl. Change keys under [tui.keys] in reach.toml.", MUTED))]

    return TextDialog("Keys", draw)


def palette(keymap: Keymap, available: list[AvailableAction]) -> CommandPalette:
    """Build the command palette from the actions that can run as it is opened."""
    moves = {action.name for action in TABLE["Moving about"]} | {"palette"}
    listed = [candidate for candidate in available if candidate.action.name not in moves]

    class Actions(Provider):
        async def discover(self) -> Hits:
            for candidate in listed:
                shown = styled_text(candidate.action.help, (f"  {keymap.key(candidate.action.name)}", KEY))
                yield DiscoveryHit(shown, partial(self._run, candidate), candidate.action.help)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for candidate in listed:
                if score := matcher.match(candidate.action.help):
                    shown = styled_text(
                        matcher.highlight(candidate.action.help), (f"  {keymap.key(candidate.action.name)}", KEY)
                    )
                    yield Hit(score, shown, partial(self._run, candidate), candidate.action.help)

        async def _run(self, candidate: AvailableAction) -> None:
            await self.app.run_action(f"perform('{candidate.action.name}')")

    return CommandPalette(providers=[Actions], placeholder="Search the commands…")
