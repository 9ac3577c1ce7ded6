"""The Today view's forms for adding, moving and cancelling. Each makes a proposal, shown before it is written."""

from datetime import date
from typing import Any

from reach_daemon.wire.days import Event, Slot
from reach_tui.base_app import BaseApp
from reach_tui.inbox.review_dialogs import propose_for_review
from reach_tui.widgets.dialogs import ChoiceDialog
from reach_tui.widgets.form import FormDialog, FormField
from reach_tui.widgets.lines import Selectable, line

SCOPES = {"this": "Only this one", "following": "This and all that follow", "all": "The whole series"}


def add_event_form(app: BaseApp, day: date, slot: Slot | None) -> FormDialog:
    today = day == app.connection.now().date()
    when = ("today" if today else str(day)) + (f" {slot.start:%H:%M}" if slot else " ")
    fields = [FormField("title"), FormField("when", initial=when), FormField("minutes", "integer", required=False)]
    return _form(app, "New event", "add_event", fields, {"when": when})


def move_event_form(app: BaseApp, event: Event) -> FormDialog:
    fields = [FormField("when")]
    if event.recurring:
        fields.append(FormField("scope", about="this, following or all", choices=tuple(SCOPES), initial="this"))
    return _form(app, f"Move {event.title}", "move_event", fields, {"event": event.id})


def cancel_series_dialog(app: BaseApp, event: Event) -> ChoiceDialog:
    def choice(scope: str) -> Selectable:
        return Selectable(scope, lambda: propose_for_review(app, "cancel_event", {"event": event.id, "scope": scope}))

    return ChoiceDialog(
        f"Cancel {event.title}", lambda _: [line(text, selectable=choice(each)) for each, text in SCOPES.items()]
    )


def _form(app: BaseApp, title: str, tool: str, fields: list[FormField], given: dict[str, Any]) -> FormDialog:
    return FormDialog(title, fields, lambda changed: propose_for_review(app, tool, given | changed))
