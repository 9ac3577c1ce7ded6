"""The forms that change one todo or several. Each makes one proposal, which is shown before it is written."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial
from typing import Any

from reach_daemon.errors import InvalidArguments
from reach_daemon.wire.days import Todo
from reach_daemon.wording.text import one_line
from reach_tui.base_app import BaseApp
from reach_tui.inbox.review_dialogs import ReviewDialog, propose_for_review
from reach_tui.widgets.dialogs import ChoiceDialog, Dialog
from reach_tui.widgets.form import FormDialog, FormField
from reach_tui.widgets.lines import Selectable, line

A_DAY = 'like "friday" or "in 2 weeks", or "none"'
PRIORITIES = ("high", "medium", "low", "none")


def todo_form(app: BaseApp, action: str, todos: Sequence[Todo]) -> Dialog:
    """Return the dialog that asks what an action of the table needs to know."""
    ids, first = {"todo": [todo.id for todo in todos]}, todos[0].label or todos[0].title
    name = f"{len(todos)} todos" if todos[1:] else f'"{first}"'
    if action == "prioritise":
        choose = {each: partial(propose_for_review, app, "edit_todo", {**ids, "priority": each}) for each in PRIORITIES}
        lines = [line(each.capitalize(), selectable=Selectable(each, choose[each])) for each in PRIORITIES]
        return ChoiceDialog(f"Priority of {name}", lambda _: lines)

    async def submit(changed: dict[str, Any]) -> ReviewDialog | None:
        if not changed:
            raise InvalidArguments("Nothing is changed yet.")
        given = {key: "none" if value is None else value for key, value in changed.items()}
        return await propose_for_review(app, "reschedule_todo" if "due" in given else "edit_todo", ids | given)

    verb, fields = {
        "reschedule": ("Reschedule", [FormField("due", about=A_DAY)]),
        "schedule": ("Schedule", [FormField("scheduled", about=f"the day to do it, {A_DAY}")]),
        "rename": ("Rename", [FormField("title", initial=one_line(first))]),
        "estimate": ("Estimate", [FormField("minutes", "integer", "0 removes the estimate")]),
        "todo_details": ("Change", _detail_fields(todos)),
    }[action]
    return FormDialog(f"{verb} {name}", fields, submit)


def _detail_fields(todos: Sequence[Todo]) -> list[FormField]:
    """Make the fields for the other details, filled in with the values that all the todos share."""

    def field(name: str, about: str, texts: set[str]) -> FormField:
        return FormField(name, about=about, required=False, initial=one_line(texts.pop()) if len(texts) == 1 else "")

    return [
        field("project", "one word", {each.project or "" for each in todos}),
        field("tags", "all of them, with spaces between", {" ".join(each.tags) for each in todos}),
        field("start", "not before this day", {_typed(each.start) for each in todos}),
        field("waiting", "whom it waits on", {each.waiting_on or "yes" * each.waiting for each in todos}),
    ]


def _typed(moment: date | datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else str(moment or "")
