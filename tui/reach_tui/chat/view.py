"""The Chat view: the list of conversations, the transcript and the message box."""

import time

from textual.app import ComposeResult
from textual.containers import Vertical

from reach_daemon.errors import NotFound, ReachError
from reach_daemon.wire.calls import OPEN, Proposal
from reach_daemon.wire.chat import Citation, Conversation
from reach_daemon.wire.runs import Run
from reach_daemon.wording.chat import EXAMPLES, INVITATION, NO_MODEL
from reach_daemon.wording.text import format_age, sanitize
from reach_tui.chat.markdown import markdown_lines
from reach_tui.chat.message_input import MessageInput
from reach_tui.chat.pending_answer import PendingAnswer
from reach_tui.chat.transcript import PAGE, EarlierMessagesRow, Transcript, context_meter, request_lines
from reach_tui.daemon_connection import run_in_thread
from reach_tui.inbox.decision_actions import ProposalView
from reach_tui.notes.passage import passage_dialog
from reach_tui.themes import KEY, MUTED
from reach_tui.widgets.lines import Cell, Line, Selectable, empty_state, line, paragraph, styled_text
from reach_tui.widgets.scroll_pane import ScrollPane

FRAME_SECONDS = 0.1
SPINNER = "◐◓◑◒"
END = 10**9


class ChatView(ProposalView):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    #conversations { width: 30; }
    .-narrow #conversations { display: none; }
    .-narrow .-listing #conversations { display: block; }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._id_shown: str | None = None
        self._conversation: Conversation | None = None
        self._all: list[Conversation] = []
        self._pending: PendingAnswer | None = None
        self._active_run: Run | None = None
        """The conversation's running run, which another client may have started."""
        self._transcript = Transcript(self.connection)
        self._list = ScrollPane(self._draw_list, id="conversations")
        self._page = ScrollPane(self._draw_page, id="transcript")
        self._page.follows_end = True
        self._message_input = self.last_focus = MessageInput()

    def compose(self) -> ComposeResult:
        self._list.border_title = "Conversations"
        yield self._list
        with Vertical():
            yield from (self._page, self._message_input)

    def on_mount(self) -> None:
        self._frames = self.set_interval(FRAME_SECONDS, self._frame, pause=True)

    def activate(self) -> None:
        super().activate()
        self.load(self._read_ahead)

    async def _read_ahead(self) -> None:
        await run_in_thread(self.connection.client.read_ahead)

    @property
    def proposal(self) -> Proposal | None:
        selected = self._page.selected
        return selected if self.screen.focused is self._page and isinstance(selected, Proposal) else None

    def go_to(self, proposal_id: str) -> None:
        self._page.redraw()
        self._page.select(proposal_id)

    def handle_updates(self, kinds: set[str]) -> None:
        if kinds & {"reset", "conversation", "run"}:
            self.load(self._read)
        if kinds & {"proposal", "status"}:
            self._redraw()

    async def _read(self) -> None:
        client, wanted = self.connection.client, self._id_shown
        try:
            conversation = await run_in_thread(client.conversation, wanted) if wanted else None
        except NotFound:
            return self._open(None)
        for message in conversation.messages[-self._transcript.shown :] if conversation else ():
            while (needed := self._transcript.proposal_of(message)) and needed not in self.connection.proposals:
                self.connection.cache_proposal(await run_in_thread(client.proposal, needed))
        runs = (await run_in_thread(client.runs)).runs if wanted else []
        self._all = (await run_in_thread(client.conversations)).conversations
        if wanted == self._id_shown:
            self._show(conversation, runs)
        return None

    def _show(self, conversation: Conversation | None, runs: list[Run]) -> None:
        if conversation and not self._conversation:
            self._message_input.add_to_history(
                [message.text for message in conversation.messages if message.role == "user"]
            )
        self._conversation = conversation
        self._active_run = next(
            (run for run in runs if (run.conversation, run.status) == (self._id_shown, "running")), None
        )
        if self._pending and self._pending.answer and self._stored("assistant"):
            self._pending = None
        self._redraw()

    def _redraw(self) -> None:
        (self._frames.resume if self._working else self._frames.pause)()
        self._page.border_title = styled_text(self._conversation.title if self._conversation else "New conversation")
        self._message_input.border_subtitle = styled_text(context_meter(self._conversation))
        self._list.redraw()
        self._page.redraw()
        self.reach.refresh_bars()

    def _frame(self) -> None:
        pending = self._pending
        if pending and (
            pending.called or pending.conversation != self._id_shown
        ):  # a new conversation has just got its id
            self._id_shown, pending.called = pending.conversation, False
            self.load(self._read)
        if self.display:
            self._page.redraw()

    @property
    def _working(self) -> bool:
        return not self.connection.gone and (
            not self._pending.answer if self._pending else self._active_run is not None
        )

    def _stored(self, role: str) -> bool:
        """Whether the stored conversation has the pending request ("user") or ends with its answer ("assistant")."""
        messages = self._conversation.messages if self._conversation else []
        messages = messages[-1:] if role == "assistant" else messages[-PAGE:]
        return self._pending is not None and any(
            (each.run, each.role) == (self._pending.run, role) for each in messages
        )

    def _draw_page(self, width: int) -> list[Line]:
        dark, pending = self.app.current_theme.dark, self._pending
        if not (self._conversation or pending):
            if self._id_shown:
                return [line(("Reading…", MUTED))]
            return empty_state(
                width, INVITATION, *((f"› {text}" for text in EXAMPLES) if self.connection.status.model else [NO_MODEL])
            )
        lines = self._transcript.lines(self._conversation, self.reach.keymap, width, dark) if self._conversation else []
        if pending and not self._stored("user"):
            lines += request_lines(pending.request, width)
        if pending and not self._stored("assistant"):
            lines += markdown_lines(pending.text, width, dark)
        return [*lines, self._progress()] if self._working else lines

    def _progress(self) -> Line:
        pending, run = self._pending, self._active_run
        elapsed = (self.connection.now() - run.started).total_seconds() if run else 0
        seconds = time.monotonic() - pending.started if pending else elapsed
        doing = "Writing" if pending and pending.text else "The model is reading" if pending else "The model is working"
        sign = SPINNER[int(seconds * 4) % len(SPINNER)]
        return line((f"{sign} ", KEY), (f"{doing}… {seconds:.0f} s · {self.key('stop')} stops", MUTED))

    def _draw_list(self, width: int) -> list[Line]:
        lines = [] if self._all else paragraph(width, ("None yet. Type a message to start one.", MUTED))
        for each in self._all:
            selectable, current = Selectable(each.id, each), each.id == self._id_shown
            lines.append(
                [
                    Cell(
                        styled_text((each.title, "bold" if current else "")),
                        selectable,
                        edge=("•" if current else " ", KEY),
                    )
                ]
            )
            lines.append(line((format_age(each.updated, self.connection.now()), MUTED), selectable=selectable))
        return lines

    def can(self, action: str) -> bool:
        focused = self.screen.focused
        typing = focused is self._message_input
        return {
            "stop": self._working,
            "send": typing,
            "leave": focused is not self._page,
            "type": not typing,
            "open": isinstance(focused, ScrollPane) and focused.selected is not None and self.proposal is None,
            "next_pane": typing,
            "new_conversation": self._id_shown is not None,
        }.get(action, super().can(action))

    def do_send(self) -> None:
        if self._working:
            self.reach.show_notice(
                f"The model is still at work. Wait, or press {self.key('stop')} to stop it.", good=False
            )
        elif self._message_input.text.strip():
            self._pending = PendingAnswer(self._message_input.pop_text(), self._id_shown)
            self._redraw()
            self._page.redraw(top=END)
            self.reach.run_in_background(self._ask(self._pending))

    async def _ask(self, pending: PendingAnswer) -> None:
        try:
            await run_in_thread(pending.receive, self.connection.client)
        except ReachError:
            if pending.run is None:  # it never arrived, so hand it back
                self._message_input.set_text("\n".join(filter(None, (pending.request, self._message_input.text))))
            raise
        finally:
            if self._pending is pending and self.is_attached:
                self._id_shown, self._active_run = pending.conversation, None
                self._pending = pending if pending.answer and pending.answer.answer else None
                self._redraw()
                self.load(self._read)

    def do_stop(self) -> None:
        if self._pending:
            self._pending.stop_wanted = True
        if run := self._pending.run if self._pending else self._active_run and self._active_run.id:
            self.reach.run_in_background(run_in_thread(self.connection.client.cancel, run))

    def do_type(self) -> None:
        self.screen.set_focus(self._message_input)

    def do_leave(self) -> None:
        """Move the focus out of or back to the message box.

        Nothing is selected, so that an Escape which came too late to stop an answer cannot turn further typing into a
        decision.
        """
        self._page.select(None)
        self.screen.set_focus(self._page if self.screen.focused is self._message_input else self._message_input)

    def do_next_pane(self) -> None:
        """Focus the transcript, and select the newest open proposal or else the last selectable row."""
        selectables = list(self._page.selectables.values())
        waiting = [
            selectable
            for selectable in selectables
            if isinstance(selectable.value, Proposal) and selectable.value.status in OPEN
        ]
        self.screen.set_focus(self._page)
        self._page.select((waiting or selectables)[-1].key if selectables else None)

    def do_page_up(self) -> None:
        self._page.do_page_up()

    def do_page_down(self) -> None:
        self._page.do_page_down()

    def do_conversations(self) -> None:
        self.add_class("-listing")
        self.screen.set_focus(self._list)
        self._list.select(self._id_shown or next(iter(self._list.selectables), None))

    def on_descendant_focus(self) -> None:
        self.set_class(self.screen.focused is self._list, "-listing")

    def do_new_conversation(self) -> None:
        self._open(None)

    def do_copy(self) -> None:
        messages = self._conversation.messages if self._conversation else []
        if answers := [message.text for message in messages if message.role == "assistant"]:
            self.app.copy_to_clipboard(sanitize(answers[-1]))
            self.reach.show_notice("Copied the last answer.")

    def do_open(self) -> None:
        listed, selected, key = self._list.selected, self._page.selected, self._page.cursor or ""
        if self.screen.focused is self._list and isinstance(listed, Conversation):
            self._open(listed.id)
        elif isinstance(selected, Citation):
            self.reach.open_when_ready(passage_dialog(self.connection, selected.path, selected.line))
        elif isinstance(selected, EarlierMessagesRow):
            self._transcript.shown += PAGE
            self.load(self._read)
        else:
            self._transcript.opened ^= {key}
            self._page.redraw()
            self._page.select(key)

    def _open(self, conversation: str | None) -> None:
        self._id_shown, self._conversation, self._pending, self._active_run = conversation, None, None, None
        self._transcript = Transcript(self.connection)
        self._redraw()
        self.do_type()
        self.load(self._read)
