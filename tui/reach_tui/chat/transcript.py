"""Renders a conversation as lines: messages, expandable tool calls, citations, and proposals to decide in place."""

import json
from dataclasses import dataclass

from reach_daemon.wire.calls import OPEN, Proposal
from reach_daemon.wire.chat import Conversation, Message
from reach_daemon.wording.text import one_line
from reach_tui.actions import Keymap
from reach_tui.chat.markdown import markdown_lines
from reach_tui.daemon_connection import DaemonConnection
from reach_tui.inbox.preview import change_lines, next_step, status_label
from reach_tui.themes import BAD, FAINT, KEY, MUTED
from reach_tui.widgets.lines import BLANK, Line, Selectable, line, paragraph

PAGE = 40
"""How many messages are laid out at first, and how many more each time the person asks."""
RESULT_LINES = 60
METER_CELLS = 10


@dataclass(frozen=True)
class EarlierMessagesRow:
    """The value of the selectable row that loads earlier messages."""


class Transcript:
    """Renders one conversation, and keeps track of how many messages are shown and which tool calls are expanded."""

    def __init__(self, connection: DaemonConnection) -> None:
        self.shown = PAGE
        self.opened: set[str] = set()
        self._connection = connection
        self._drawn: dict[int, list[Line]] = {}
        self._drawn_for = (0, True)

    def lines(self, conversation: Conversation, keymap: Keymap, width: int, dark: bool) -> list[Line]:
        if self._drawn_for != (width, dark):
            self._drawn, self._drawn_for = {}, (width, dark)
        messages = conversation.messages[-self.shown :]
        hidden = len(conversation.messages) - len(messages)
        lines = (
            [line((f"↑ {hidden} earlier messages", MUTED), selectable=Selectable("earlier", EarlierMessagesRow()))]
            if hidden
            else []
        )
        last_folded = next((message for message in reversed(messages) if message.folded), None)
        for message in messages:
            if message.role == "tool":
                lines += self._call(message, keymap, width)
            else:
                if message.id not in self._drawn:
                    self._drawn[message.id] = _message_lines(message, width, dark)
                lines += self._drawn[message.id]
            if message is last_folded:
                lines += self._summary(conversation, width)
        return lines

    def proposal_of(self, message: Message) -> str | None:
        """Return the id of the proposal that a tool call made, or of the one that has since replaced it."""
        current = message.result.proposal_id if message.result else None
        while (known := self._connection.proposals.get(current or "")) and known.replaced_by:
            current = known.replaced_by
        return current

    def _call(self, message: Message, keymap: Keymap, width: int) -> list[Line]:
        selectable = Selectable(f"call {message.id}", message)
        opened, failed = selectable.key in self.opened, bool(message.result and message.result.error)
        proposal = self._connection.proposals.get(self.proposal_of(message) or "")
        sign = "✗ " if failed else ""
        outcome = ("" if proposal else f"  {sign}{message.text}", BAD if failed else MUTED)
        lines = [line((f"{'▾' if opened else '▸'} {message.tool}", "$secondary"), outcome, selectable=selectable)]
        if opened:
            call = {"arguments": message.arguments, "result": (message.result and message.result.data) or message.text}
            rows = json.dumps(call, indent=1, ensure_ascii=False).split("\n")[1:-1]
            rows[RESULT_LINES:] = [f" … {len(rows) - RESULT_LINES} more lines"] if rows[RESULT_LINES:] else []
            lines += paragraph(width, ("\n".join(rows), MUTED), lead=("  ┆", FAINT), repeat=True)
        return lines + ([*_proposal_card(proposal, keymap, width), BLANK] if proposal else [])

    def _summary(self, conversation: Conversation, width: int) -> list[Line]:
        selectable = Selectable("summary", conversation)
        opened = selectable.key in self.opened
        rule = line(
            (f"{'▾' if opened else '▸'} The model sees only a summary of what is above", "$accent"),
            selectable=selectable,
        )
        return [BLANK, rule, *(paragraph(width, (conversation.summary, MUTED), lead="  ") if opened else [])]


def request_lines(text: str, width: int) -> list[Line]:
    """Render a message that the person sent."""
    rows = paragraph(width, (text, "bold"), lead=("› ", KEY))
    return [BLANK, *([cell._replace(style="on $foreground 7%") for cell in row] for row in rows), BLANK]


def context_meter(conversation: Conversation | None) -> str:
    """Return a text gauge of how much of the model's context window the conversation uses."""
    if not conversation or not conversation.window:
        return ""
    full = min(round(METER_CELLS * conversation.tokens / conversation.window), METER_CELLS)
    text = f"{'■' * full}{'□' * (METER_CELLS - full)} {conversation.tokens:,}/{conversation.window:,} tokens"
    return text + (" · history summarised" if conversation.summary else "")


def _message_lines(message: Message, width: int, dark: bool) -> list[Line]:
    if message.role == "user":
        return request_lines(message.text, width)
    lines = markdown_lines(message.text, width, dark)
    for index, citation in enumerate(message.citations):
        selectable = Selectable(f"citation {message.id} {index}", citation)
        lines.append(
            line(("↳ ", MUTED), (f"{citation.path}:{citation.line}", "underline $primary"), selectable=selectable)
        )
    return lines


def _proposal_card(proposal: Proposal, keymap: Keymap, width: int) -> list[Line]:
    selectable = Selectable(proposal.id, proposal)
    sign, word, style = status_label(proposal)
    title = (one_line(proposal.summary), "bold")
    lines = paragraph(width, (f"{word.capitalize()}: ", style), title, lead=(f"{sign} ", style), selectable=selectable)
    if proposal.status in OPEN:
        lines += change_lines(proposal, width, selectable)
        keys = f"Select it ({keymap.key('next_pane')}), then {keymap.key('approve')} approves or {keymap.key('reject')}"
        step = f"{proposal.note} {next_step(proposal, keymap)}".strip() or f"{keys} rejects."
        lines += paragraph(width, (step, MUTED), lead=("→ ", KEY), selectable=selectable)
    return [[cell._replace(style=f"on {style.split()[0]} 7%", edge=("│", style)) for cell in row] for row in lines]
