"""A form made from a tool's JSON Schema."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from reach_daemon.errors import InvalidArguments, ReachError
from reach_daemon.wording.text import one_line, sanitize
from reach_tui.themes import MUTED
from reach_tui.widgets.dialogs import Dialog
from reach_tui.widgets.lines import styled_text

ARGUMENT_HELP = {
    "when": 'like "thursday 3pm" or "明天下午3点"',
    "due": 'like "friday"',
    "event": "its id, or words of its title",
    "todo": "its id, or words of its title",
    "on": "the day, if several events match",
    "unless": 'no event may fit this, like "meeting with Ana this week"',
    "if_free": "true to add it only if the time is free",
}
"""Help texts for the built-in tools' arguments, whose schemas leave them out to stay short for the model."""


@dataclass(frozen=True)
class FormField:
    """One input of a form. `kind` is its JSON Schema type, or "names" for a list. `about` is its help text."""

    name: str
    kind: str = "string"
    about: str = ""
    required: bool = True
    choices: tuple[str, ...] = ()
    initial: str = ""

    def read(self, text: str) -> Any:
        """Convert typed text to the field's value, or to None if an optional field is empty."""
        if not text.strip():
            if self.required:
                raise InvalidArguments(f"Fill in {self.name}.")
            return None
        if self.kind == "names":
            return [each.strip() for each in re.split("[,;，；、]", text) if each.strip()]
        try:
            return text if self.kind == "string" else json.loads(text)
        except ValueError:
            wanted = {"integer": "a whole number", "number": "a number", "boolean": "true or false"}
            raise InvalidArguments(f"{self.name} must be {wanted.get(self.kind, 'JSON')}.") from None


def fields_from_schema(schema: Mapping[str, Any], values: Mapping[str, Any]) -> list[FormField]:
    """Make a form field for each property of a JSON Schema, filled in from `values`."""
    fields = []
    for name, outer in schema.get("properties", {}).items():
        spec = {**next(iter(outer.get("anyOf", [])), {}), **outer}
        value = values.get(name)
        initial = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        choices = tuple(map(str, spec.get("enum", ())))
        about = spec.get("description") or ", ".join(choices)
        required = name in schema.get("required", ())
        fields.append(FormField(name, spec.get("type", "string"), about, required, choices, sanitize(initial)))
    return fields


class FormDialog(Dialog):
    """A dialog of inputs, which passes the changed fields to `submit`.

    If `submit` fails, the form stays open with what was typed. `submit` may return the dialog to open next.
    """

    DEFAULT_CSS = """
    #fields { height: auto; max-height: 70vh; padding: 0 1; scrollbar-size-vertical: 1; }
    #fields Input, #fields TextArea { margin-bottom: 1; background: $panel; }
    #fields.tight Input { margin-bottom: 0; }
    #fields TextArea { height: auto; max-height: 8; }
    """

    def __init__(
        self, title: str, fields: list[FormField], submit: Callable[[dict[str, Any]], Awaitable[Dialog | None]]
    ) -> None:
        super().__init__(title)
        self._editors = {field: _editor(field) for field in fields}
        self._submit = submit
        self._sending = False

    def body(self) -> ComposeResult:
        tight = 3 * len(self._editors) > 0.7 * self.app.size.height
        with VerticalScroll(id="fields", can_focus=False, classes="tight" if tight else None):
            for field, editor in self._editors.items():
                about = ("" if field.required else "(optional) ") + (field.about or ARGUMENT_HELP.get(field.name, ""))
                yield Static(styled_text((field.name.replace("_", " ").capitalize(), "bold"), (f"  {about}", MUTED)))
                yield editor

    def on_mount(self) -> None:
        """Focus the first field other than the one that names the event or file, which is seldom the one to edit."""
        editors = (editor for field, editor in self._editors.items() if field.name not in ("event", "path"))
        self.set_focus(next(editors, None), scroll_visible=False)  # scrolling would hide the first label

    def can(self, action: str) -> bool:
        if action in ("new_line", "up", "down"):
            return isinstance(self.focused, TextArea) == (action == "new_line")
        return not self._sending or action == "leave"

    def do_new_line(self) -> None:
        assert isinstance(self.focused, TextArea)
        self.focused.insert("\n")

    def do_next_pane(self) -> None:
        self.focus_next()

    def do_previous_pane(self) -> None:
        self.focus_previous()

    do_down, do_up = do_next_pane, do_previous_pane

    def do_submit(self) -> None:
        typed = {field: box.text if isinstance(box, TextArea) else box.value for field, box in self._editors.items()}
        missing = [self._editors[field] for field, text in typed.items() if field.required and not text.strip()]
        if missing and self.focused not in missing:
            self.set_focus(missing[0])
            return
        self._sending = True
        self.reach.run_in_background(self._send(typed))

    async def _send(self, typed: dict[FormField, str]) -> None:
        try:
            values = {field: field.read(text) for field, text in typed.items()}
            following = await self._submit({each.name: values[each] for each in typed if typed[each] != each.initial})
        except ReachError as error:
            if not self.is_attached:
                raise
            self.error_notice.show_message(str(error), "✗ ")
            return
        finally:
            self._sending = False
        if self.app.screen is self:
            self.close()
            if following:
                await self.app.push_screen(following)


def _editor(field: FormField) -> Input | TextArea:
    if "\n" in field.initial:
        return TextArea(field.initial, compact=True, highlight_cursor_line=False)
    suggester = SuggestFromList([one_line(choice) for choice in field.choices]) if field.choices else None
    return Input(field.initial, compact=True, suggester=suggester, select_on_focus=not field.initial.endswith(" "))
