"""The Today view's forms for adding, moving and cancelling. Each makes a proposal, shown before it is written."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from typing import Any

from reach_daemon.wire.days import Event, Slot
from reach_tui.base_app import BaseApp
from reach_tui.inbox.review_dialogs import propose_for_review
from reach_tui.widgets.dialogs import ChoiceDialog
from reach_tui.widgets.form import FormDialog, FormField
from reach_tui.widgets.lines import Selectable, line

USUAL_MINUTES = 60
"""The length of a new event that is given none."""
SCOPES = {"this": "Only this one", "following": "This and all that follow", "all": "The whole series"}


def add_event_form(app: BaseApp, day: date, slot: Slot | None, events: Iterable[Event]) -> FormDialog:
    """Return the form for a new event. It fits the free `slot`, if any, and suggests the calendars of `events`."""
    today = day == app.connection.now().date()
    when = ("today" if today else str(day)) + (f" {slot.start:%H:%M}" if slot else " ")
    gap = (slot.end - slot.start) // timedelta(minutes=1) if slot else USUAL_MINUTES
    calendars = tuple(sorted({event.calendar for event in events if event.writable}))
    fields = [
        FormField("title"),
        FormField("when", initial=when),
        FormField("minutes", "integer", required=False, initial=str(gap) if gap < USUAL_MINUTES else ""),
        FormField("location", required=False),
        FormField("attendees", "names", "names or addresses, with commas between", required=False),
        FormField("calendar", about=", ".join(calendars), required=False, choices=calendars),
    ]
    return _form(app, "New event", "add_event", fields, {"when": when, "minutes": gap if gap < USUAL_MINUTES else None})


def move_event_form(app: BaseApp, event: Event) -> FormDialog:
    fields = [FormField("when")]
    if event.recurring:
        fields.append(FormField("scope", about="this, following or all", choices=tuple(SCOPES), initial="this"))
    return _form(app, f"Move {event.title}", "move_event", fields, {"event": event.id})


async def propose_with_scope(app: BaseApp, event: Event, verb: str, tool: str, given: dict[str, Any]) -> None:
    """Propose a change to an event. For one of a series, first ask how much of the series is meant."""
    arguments = {"event": event.id, **given}
    if not event.recurring:
        app.open_when_ready(propose_for_review(app, tool, arguments))
        return
    scopes = {scope: text for scope, text in SCOPES.items() if scope != "following" or tool != "answer_invitation"}
    lines = [
        line(text, selectable=Selectable(scope, partial(propose_for_review, app, tool, arguments | {"scope": scope})))
        for scope, text in scopes.items()
    ]
    await app.push_screen(ChoiceDialog(f"{verb}: {event.title}", lambda _: lines))


def _form(app: BaseApp, title: str, tool: str, fields: list[FormField], given: dict[str, Any]) -> FormDialog:
    return FormDialog(title, fields, lambda changed: propose_for_review(app, tool, given | changed))
