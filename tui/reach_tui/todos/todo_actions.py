"""The actions on one todo or several, shared by the Todos view and Today."""

from collections.abc import Sequence
from functools import partialmethod
from typing import Any

from reach_daemon.wire.days import Commitment, Todo
from reach_tui.widgets.dialogs import TextDialog
from reach_tui.widgets.view import AppAccessMixin

CHANGES = ("reschedule", "schedule", "rename", "prioritise", "estimate", "todo_details", "delete_todo")


class TodoActions(AppAccessMixin):
    """A mixin for a view that has `chosen` todos. Dialogs are imported late, to keep the first paint early."""

    @property
    def chosen(self) -> Sequence[Todo | Commitment]:
        """What the keys act on: the marked todos, or else the selected item."""
        raise NotImplementedError

    def can_change(self, action: str) -> bool:
        """Whether an action can run on what is chosen. It is true for an action that is not about todos."""
        if action != "tick" and action not in CHANGES:
            return True
        chosen = self.chosen
        if action == "tick" or not chosen:
            return bool(chosen)
        return isinstance(chosen[0], Todo) and (action != "rename" or len(chosen) == 1)

    def show_source(self, item: Todo | Commitment) -> None:
        """Show an item's line or, if it is in no text file, its details."""
        from reach_tui.notes.passage import file_dialog
        from reach_tui.todos.rows import detail_lines, holder

        if item.file and item.line:
            self.reach.open_when_ready(file_dialog(holder(item), item.file, item.line))
        else:
            self.app.push_screen(TextDialog("Todo", lambda width: detail_lines(item, width)))

    def do_tick(self) -> None:
        if isinstance(first := self.chosen[0], Commitment):
            self._propose("close_waiting", {"item": first.id})
        else:
            self._propose("complete_todo", {"todo": [each.id for each in self.chosen]})

    def do_delete_todo(self) -> None:
        self._propose("delete_todo", {"todo": [each.id for each in self.chosen]})

    def _propose(self, tool: str, arguments: dict[str, Any]) -> None:
        from reach_tui.inbox.review_dialogs import propose_for_review

        self.reach.open_when_ready(propose_for_review(self.reach, tool, arguments))

    async def _ask(self, action: str) -> None:
        from reach_tui.todos.forms import todo_form

        await self.app.push_screen(
            todo_form(self.reach, action, [each for each in self.chosen if isinstance(each, Todo)])
        )

    do_reschedule = partialmethod(_ask, "reschedule")
    do_schedule = partialmethod(_ask, "schedule")
    do_rename = partialmethod(_ask, "rename")
    do_prioritise = partialmethod(_ask, "prioritise")
    do_estimate = partialmethod(_ask, "estimate")
    do_todo_details = partialmethod(_ask, "todo_details")
