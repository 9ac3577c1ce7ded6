"""The actions on a meeting: answering its invitation, opening its link, and starting its note."""

from functools import partialmethod

from reach_daemon.wire.days import Event
from reach_tui.daemon_connection import run_in_thread
from reach_tui.widgets.dialogs import Dialog
from reach_tui.widgets.view import AppAccessMixin

ANSWERS = {"accept": "accepted", "decline": "declined", "maybe": "tentative"}


class MeetingActions(AppAccessMixin):
    """A mixin for what shows or selects an `event`. Dialogs are imported late, to keep the first paint early."""

    @property
    def event(self) -> Event | None:
        raise NotImplementedError

    def before_action(self) -> None:
        """Called before an action opens its dialog."""

    def can_attend(self, action: str) -> bool:
        """Whether an action can run on the event. It is true for an action that is not about meetings."""
        event = self.event
        if action in ANSWERS:
            invited = event is not None and event.writable and event.response is not None
            return event is not None and invited and (event.recurring or event.response != ANSWERS[action])
        if action == "join":
            return event is not None and bool(event.link)
        return action != "meeting_note" or (event is not None and not event.block)

    async def _answer(self, answer: str) -> None:
        from reach_tui.today.edit_actions import propose_with_scope

        event = self._take()
        await propose_with_scope(self.reach, event, answer.capitalize(), "answer_invitation", {"answer": answer})

    do_accept = partialmethod(_answer, "accept")
    do_decline = partialmethod(_answer, "decline")
    do_maybe = partialmethod(_answer, "maybe")

    async def do_join(self) -> None:
        from reach_tui.today.link_dialog import LinkDialog

        await self.reach.push_screen(LinkDialog(self._take().link))

    def do_meeting_note(self) -> None:
        from reach_tui.inbox.review_dialogs import propose_for_review
        from reach_tui.notes.passage import file_dialog

        reach, event = self.reach, self._take()

        async def start_or_show() -> Dialog | None:
            if note := (await run_in_thread(reach.connection.client.prepare_meeting, event.id)).own_note:
                return await file_dialog(note.path, note.file, note.line)
            return await propose_for_review(reach, "start_meeting_note", {"event": event.id})

        reach.open_when_ready(start_or_show())

    def _take(self) -> Event:
        event = self.event
        assert event
        self.before_action()
        return event
