"""Parses and edits one Markdown checkbox line, with Obsidian Tasks fields in emoji or Dataview syntax."""

import re
from dataclasses import dataclass
from datetime import date

from reach_connectors.todos import markers
from reach_connectors.todos.details import KEEP, TodoDetails
from reach_connectors.todos.line_based import LineRewrite, TodoLine
from reach_connectors.todos.line_edits import HIDDEN, Edit, edited, plain_spaces, removal
from reach_connectors.todos.obsidian_recurrence import next_date
from reach_connectors.todos.task_fields import (
    SIGNS,
    URGENCY,
    TaskField,
    embedded_fields,
    escape_title,
    text_end,
    trailing_fields,
)
from reach_connectors.todos.tasks_plugin import TasksSettings

_COMMENT = re.compile(f"{HIDDEN}+")
_BOX = re.compile(r"[\s>\0]*+(?:(?:[-*+]|[0-9]{1,9}[.)])[ \t]++)++\[(.)\][ \t]")


@dataclass(frozen=True)
class Checkbox:
    """A parsed checkbox line. Its editing methods take the original line and return the changed text."""

    visible: str
    """The line with its comments hidden."""
    mark: int
    """Where the character between the brackets is."""
    fields: list[TaskField]
    """Those at the end of the line."""
    embedded: list[TaskField]
    """Those among the title's words, which stay a part of the title."""
    settings: TasksSettings

    @classmethod
    def parse(cls, visible: str, settings: TasksSettings) -> "Checkbox | None":
        visible = plain_spaces(visible)
        if not (box := _BOX.match(visible)):
            return None
        fields = trailing_fields(visible, box.end())
        embedded = embedded_fields(visible[: fields[0].span[0]] if fields else visible, box.end())
        return cls(visible, box.start(1), fields, embedded, settings)

    def entry(self) -> TodoLine:
        """Return the todo that the line gives."""
        start, end = self.mark + 2, self.fields[0].span[0] if self.fields else None
        words = [self.visible[start:end], *(self.visible[slice(*f.span)] for f in self.fields if f.in_title)]
        title = " ".join(" ".join(words).replace(HIDDEN, " ").split())
        first = {field.name: field for field in reversed([*self.fields, *self.embedded])}
        days = {name: field.day for name, field in first.items()}
        level = first["priority"].value.lower() if "priority" in first else ""
        status = self.settings.status(self.visible[self.mark])
        hidden = [field.span for field in embedded_fields(title)] if self.embedded else []
        details = markers.read_details(title, self._markers(title), hidden)
        details["waiting"] |= status == "waiting"
        return TodoLine(
            title,
            days.get("due"),
            level or None,
            URGENCY.get(level, 0),
            recurring="repeat" in first,
            done=status in ("done", "cancelled"),
            scheduled=days.get("scheduled"),
            start=days.get("start"),
            created=days.get("created"),
            completed=days.get("completion") if status == "done" else None,
            **details,
        )

    def completed(self, line: str, today: date) -> LineRewrite:
        """Return the ticked line, preceded by the next todo if it recurs."""
        edits = [((self.mark, self.mark + 1), self.settings.done_mark)]
        dated = self.settings.done_date
        if self._task_fields() if dated is None else dated:
            edits.append(self._set("completion", str(today)))
        done, rule = edited(line, edits), self._get("repeat")
        if rule is None:
            return LineRewrite([done])
        if following := self._next(line, rule.value, today):
            return LineRewrite([following, done])
        return LineRewrite([done], (f'Reach cannot read the rule "{rule.value}", so no next todo is made.',))

    def dated(self, line: str, name: str, day: date | None) -> str:
        """Return the line with one of its dates set or removed."""
        return edited(line, self._date_edits(name, day))

    def renamed(self, line: str, title: str) -> str:
        """Return the line with a new title, keeping its fields, its comments and the tags that the new title has."""
        start = self.mark + 3
        end = max(start, text_end(self.visible, self.fields[0].span[0] if self.fields else len(line)))
        kept = [self.visible[slice(*field.span)] for field in self.embedded if field is self._get(field.name)]
        for field_text in kept:
            title = title.replace(field_text, " ", 1)
        title = escape_title(title)
        words = title.split()
        edits: list[Edit] = []
        for field in self.fields:
            if field.name == "tag" and f"#{field.value}" in words:
                words.remove(f"#{field.value}")
            elif field.name == "tag":
                edits.append(((max(end, len(self.visible[: field.span[0]].rstrip())), field.span[1]), ""))
        words += markers.carried_over(self.visible[start:end], title) + kept
        words += [line[slice(*found.span())] for found in _COMMENT.finditer(self.visible, start, end)]
        space = " " if line[end : end + 1].strip() else ""
        return edited(line, [*edits, ((start, end), " ".join(words) + space)])

    def prioritised(self, line: str, level: str) -> str:
        """The line with a new priority, or with none if the level is empty."""
        if not level:
            return edited(line, self._removals("priority"))
        if not (old := self._get("priority")):
            return edited(line, [self._addition("priority", level, SIGNS[level])])
        return edited(line, [(old.value_span, level) if old.dataview else (old.span, SIGNS[level])])

    def repeating(self, line: str, rule: str) -> str:
        """Return the line with its recurrence set to `rule`, which is in the words of Obsidian Tasks."""
        return edited(line, [self._set("repeat", rule)])

    def detailed(self, line: str, details: TodoDetails) -> str:
        """Return the line with these details set or cleared."""
        box = self
        for name, day in (("start", details.start), ("scheduled", details.scheduled)):
            if day is not KEEP:
                edits = box._date_edits(name, day)
                line, box = edited(line, edits), Checkbox.parse(edited(box.visible, edits), self.settings) or box
        return edited(line, box._marker_edits(details))

    def _marker_edits(self, details: TodoDetails) -> list[Edit]:
        """New markers go before the fields, since Obsidian Tasks reads no field that other words follow."""
        start, spelling = self.mark + 3, markers.DATAVIEW if self._dataview() else markers.MARKDOWN
        found = self._markers(self.visible, start)
        edits, added = markers.marker_edits(self.visible, start, found, details, spelling)
        if added:
            end = next((field.span[0] for field in self.fields if field.name != "tag"), len(self.visible))
            at = text_end(self.visible, end)
            edits.append(((at, at), " ".join(["", *added]) + (" " if self.visible[at : at + 1].strip() else "")))
        if details.waiting is None and self.settings.status(self.visible[self.mark]) == "waiting":
            edits.append(((self.mark, self.mark + 1), " "))
        return edits

    def _markers(self, text: str, start: int = 0) -> list[markers.Marker]:
        """Return the markers of a text, without the tag that only makes a checkbox a todo."""
        own = self.settings.global_filter.casefold()
        return [each for each in markers.find_markers(text, start) if text[slice(*each.span)].casefold() != own]

    def _task_fields(self) -> list[TaskField]:
        return [field for field in (*self.fields, *self.embedded) if field.name not in ("tag", "link")]

    def _dataview(self) -> bool:
        """Whether to write Dataview fields: as the line already does, or else as the settings say."""
        fields = self._task_fields()
        return any(field.dataview for field in fields) if fields else self.settings.dataview

    def _get(self, name: str) -> TaskField | None:
        return next((field for field in (*self.fields, *self.embedded) if field.name == name), None)

    def _date_edits(self, name: str, day: date | None) -> list[Edit]:
        return [self._set(name, str(day))] if day else self._removals(name)

    def _set(self, name: str, value: str) -> Edit:
        field = self._get(name)
        return (field.value_span, value) if field else self._addition(name, value, f"{SIGNS[name]} {value}")

    def _addition(self, name: str, value: str, as_emoji: str) -> Edit:
        link = self._get("link")  # a block link only works at the very end
        end = text_end(self.visible, link.span[0] if link else len(self.visible))
        return (end, end), f"  [{name}:: {value}]" if self._dataview() else f" {as_emoji}"

    def _removals(self, *names: str) -> list[Edit]:
        fields = (*self.fields, *self.embedded)
        return [removal(self.visible, field.span, self.mark + 3) for field in fields if field.name in names]

    def _next(self, line: str, rule: str, today: date) -> str | None:
        """Return the line for a recurring todo's next occurrence, or None if the rule cannot be read.

        The due, scheduled and start dates move together. Ids, block links and closing dates are not copied.
        """
        named = (self._get(name) for name in ("due", "scheduled", "start"))
        dates = [(field, field.day) for field in named if field and field.day]
        last = dates[0][1] if dates else today
        following = next_date(rule, last, today)
        if following is None:
            return None
        edits = [((self.mark, self.mark + 1), " ")]
        edits += [(field.value_span, str(day + (following - last))) for field, day in dates]
        edits += [(field.value_span, str(today)) for field in self._task_fields() if field.name == "created"]
        return edited(line, edits + self._removals("link", "id", "dependson", "completion", "cancelled"))
