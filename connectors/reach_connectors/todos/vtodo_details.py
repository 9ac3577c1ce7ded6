"""Reads and writes a VTODO's estimate, categories, start and scheduled date."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Any

from reach_connectors.calendars.editing.drafts import ItemDraft
from reach_connectors.calendars.ical.components import ESCAPES, Component, ContentLine
from reach_connectors.calendars.ical.datetimes import ICalDuration, Moment, epoch_seconds, to_viewer_time, utc_stamp
from reach_connectors.calendars.parsed_items import ComponentDetails
from reach_connectors.errors import ConnectorError
from reach_connectors.todos import markers
from reach_connectors.todos.details import KEEP, TodoDetails
from reach_connectors.todos.line_edits import edited
from reach_connectors.todos.markers import Marker, tag_key

ESTIMATE = "ESTIMATED-DURATION"
SCHEDULED = "X-REACH-SCHEDULED"
"""iCalendar has one date for starting, DTSTART, and none for the day on which a todo is planned."""

_CATEGORY = re.compile(r"(?:[^,\\]|\\.)+")


def read_details(item: ComponentDetails, zone: tzinfo) -> dict[str, Any]:
    """Return the fields of a `Todo` that a component's title and properties give, apart from its start."""
    todo = Component("VTODO", [*item.todo_lines])
    found = [_marker(name) for line in todo.lines("CATEGORIES") for name in _categories(line)]
    fields = markers.read_details(item.title, found + markers.find_markers(item.title))
    with suppress(ValueError):
        fields["minutes"] = max(ICalDuration.parse(todo.text(ESTIMATE)).nominal_seconds // 60, 0) or None
    created, completed = (_stamp(todo.text(name), zone) for name in ("CREATED", "COMPLETED"))
    return fields | {
        "scheduled": _stamp(todo.text(SCHEDULED), zone),
        "created": _day(created),
        "completed": None if item.cancelled else _day(completed),
    }


def set_details(todo: Component, details: TodoDetails) -> None:
    """Set the estimate, the tags, the project and the wait. The last three are categories."""
    title = todo.text("SUMMARY")
    in_title = markers.find_markers(title)
    if edits := markers.marker_edits(title, 0, in_title, details, markers.MARKDOWN)[0]:
        todo.set_text("SUMMARY", title := edited(title, edits).strip())
        in_title = markers.find_markers(title)
    if details.minutes is None:
        todo.remove(ESTIMATE)
    elif details.minutes is not KEEP:
        todo.set(ESTIMATE, str(ICalDuration(0, details.minutes * 60)))
    todo.rewrite(("CATEGORIES",), lambda line: _with(line, [c for c in _categories(line) if _stays(c, details)]))
    has = in_title + [_marker(name) for line in todo.lines("CATEGORIES") for name in _categories(line)]
    tags = {tag_key(marker.tag) for marker in has}
    added = [] if details.tags is KEEP else [tag for tag in details.tags if tag_key(tag) not in tags]
    if isinstance(details.project, str) and not any((m.name, m.value) == ("project", details.project) for m in has):
        added.append(f"+{details.project}")
    who = details.waiting
    if isinstance(who, str) and not any(m.name == "waiting" and who in ("", m.value) for m in has):
        added.append(f"waiting: {who}" if who else "waiting")
    if added:
        first = todo.line("CATEGORIES") or ContentLine.of("CATEGORIES", "")
        todo.put(_with(first, _categories(first) + added) or first)


def set_scheduled(todo: Component, moment: Moment | None) -> list[str]:
    """Set or clear the scheduled date, and return the warnings."""
    todo.remove(SCHEDULED)
    if moment is None:
        return []
    todo.set(SCHEDULED, utc_stamp(moment) if isinstance(moment, datetime) else moment.isoformat().replace("-", ""))
    return ["A calendar's todos have no scheduled date, so it is saved in a field that only Reach shows."]


def set_start(draft: ItemDraft, todo: Component, start: Moment | None, due: Moment | None) -> list[str]:
    """Set or clear DTSTART, keeping the due date, and return the warnings.

    iCalendar wants both to be dates or both to be times, and the start to be no later.
    """
    warnings = []
    if isinstance(due, datetime) and start and not isinstance(start, datetime):
        start = datetime.combine(start, time(), draft.calendar.viewer.zone)
    elif isinstance(start, datetime) and due and not isinstance(due, datetime):
        start = start.date()
        warnings.append("Its due date has no time of day, so the start cannot have one either.")
    if start and due and epoch_seconds(start) > epoch_seconds(due):
        raise ConnectorError("A calendar's todo cannot start after it is due. Change its due date first.")
    if due and not todo.line("DUE"):
        draft.set_moment(todo, "DUE", due)
    todo.remove("DURATION")
    if start := start or (due if todo.line("RECURRENCE-ID") else None):
        draft.set_moment(todo, "DTSTART", start)
    else:
        todo.remove("DTSTART")
    return warnings


def _categories(line: ContentLine) -> list[str]:
    names = (re.sub(r"\\(.)", _unescaped, name).strip() for name in _CATEGORY.findall(line.value))
    return [name for name in names if name]


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] in "nN" else escape[1]


def _with(line: ContentLine, names: list[str]) -> ContentLine | None:
    """Return a CATEGORIES line with these names, which is the same line if it already has just those."""
    if names == _categories(line):
        return line
    value = ",".join(name.translate(ESCAPES) for name in names)
    return ContentLine.of("CATEGORIES", value, line.parameters) if names else None


def _marker(category: str) -> Marker:
    if category.startswith("+") and category[1:]:
        return Marker("project", category[1:], (0, 0))
    tag = category.lstrip("#@") or category
    name, value = markers.tag_meaning(re.sub(r": *", "/", tag, count=1))
    return Marker(name, value, (0, 0), "" if ":" in tag and name != "tags" else tag)


def _stays(category: str, details: TodoDetails) -> bool:
    marker = _marker(category)
    wanted = getattr(details, marker.name)
    if wanted is KEEP or wanted is None:
        return wanted is KEEP
    if marker.name == "tags":
        return tag_key(marker.tag) in map(tag_key, wanted)
    return wanted in ("", marker.value) or not marker.value


def _stamp(value: str, zone: tzinfo) -> Moment | None:
    """Read a date or a UTC time, or return None if it is neither."""
    try:
        if "T" not in value:
            return date.fromisoformat(value)
        moment = datetime.fromisoformat(value)
        return to_viewer_time(moment if moment.tzinfo else moment.replace(tzinfo=zone), zone)
    except (ValueError, OverflowError):
        return None


def _day(moment: Moment | None) -> date | None:
    return moment.date() if isinstance(moment, datetime) else moment
