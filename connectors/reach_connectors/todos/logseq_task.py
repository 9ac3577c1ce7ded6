"""One task of a Logseq page: reads its block's lines, and edits them while leaving every other character as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from functools import cached_property

from reach_connectors.notes.dates import find_date
from reach_connectors.notes.logseq_blocks import BULLET, PROPERTY, parse_blocks
from reach_connectors.notes.note import LINKED_TAG
from reach_connectors.todos.details import KEEP, TodoDetails
from reach_connectors.todos.estimates import format_estimate, parse_estimate
from reach_connectors.todos.line_based import TodoLine
from reach_connectors.todos.line_edits import edited, plain_spaces, removal
from reach_connectors.todos.logseq_timestamps import TIMESTAMP, Timestamp, format_day
from reach_connectors.todos.markers import MARKDOWN, distinct, find_markers, marker_edits, read_details, tag_key
from reach_connectors.todos.priorities import parse_priority

MARKERS = "TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS|DONE|CANCELL?ED"

_HEAD = re.compile(rf"[ \t]*(?:-[ \t]+(?:#{{1,6}} +)?|#{{1,6}} +)(?P<marker>{MARKERS})(?:[ \t]+|$)")
_PRIORITY = re.compile(r"(?<!\S)\[#([ABC])\]")
_RUNNING_CLOCK = re.compile(r"\s*CLOCK: \[([0-9-]{10}) \S+ ([0-9:]{5,8})\]\s*")
_PROPERTIES = {
    "start": ("start", "starts"),
    "minutes": ("estimate", "estimated", "duration", "effort"),
    "project": ("project",),
    "waiting": ("waiting", "waiting-on", "waiting-for"),
    "tags": ("tags",),
}
"""The block properties that hold each detail. A new one gets the first name."""


@dataclass(frozen=True)
class LogseqTask:
    """The lines of a block that opens with a marker such as TODO, without the blocks that are nested under it."""

    lines: tuple[str, ...]
    zone: tzinfo

    @property
    def marker(self) -> str:
        return self._head["marker"]

    @cached_property
    def title(self) -> str:
        text = TIMESTAMP.sub("", plain_spaces(self.lines[0])[self._head.end() :])
        return " ".join(_PRIORITY.sub("", text, count=1).split())

    def entry(self) -> TodoLine:
        details = read_details(self.title, find_markers(self.title))
        due, scheduled = self.timestamp("DEADLINE"), self.timestamp("SCHEDULED")
        letter = _PRIORITY.search(plain_spaces(self.lines[0]))
        priority = letter and parse_priority(letter[1])
        whom = self._value("waiting")
        return TodoLine(
            title=self.title,
            due=due.when if due else None,
            priority=priority.letter if priority else None,
            urgency=priority.number if priority else 0,
            recurring=any(each.repeats for each in (due, scheduled) if each),
            done=self.marker.startswith(("DONE", "CANCEL")),
            scheduled=scheduled.when if scheduled else None,
            start=find_date(self._value("start")),
            minutes=parse_estimate(self._value("minutes"), bare=True) or details["minutes"],
            tags=distinct([*details["tags"], *LINKED_TAG.findall(self.title), *self._listed_tags()]),
            project=self._value("project") or details["project"],
            waiting=self.marker.startswith("WAIT") or bool(whom) or details["waiting"],
            waiting_on=whom or details["waiting_on"],
            label=details["label"],
        )

    def timestamp(self, kind: str) -> Timestamp | None:
        return next((Timestamp.read(found, self.zone) for _, found in self._timestamps(kind)), None)

    def stamped(self, kind: str, stamp: Timestamp | None) -> "LogseqTask":
        """Set or remove the SCHEDULED or DEADLINE timestamp."""
        for at, found in self._timestamps(kind):
            line = edited(self.lines[at], [(found.span(), f"{kind}: {stamp}" if stamp else "")])
            return self._with(at, [line if stamp else line.rstrip()] if line.strip() else [])
        return self._inserted(self._fields_end(TIMESTAMP, PROPERTY), f"{kind}: {stamp}") if stamp else self

    def dated(self, kind: str, when: datetime | date | None) -> "LogseqTask":
        """Move or remove a timestamp. A moved one keeps its repeater."""
        when = when.astimezone(self.zone) if isinstance(when, datetime) else when
        return self.stamped(kind, (self.timestamp(kind) or Timestamp(when)).moved(when) if when else None)

    def completed(self, now: datetime) -> "LogseqTask":
        """Mark it DONE or, if it repeats, move its timestamps on and log that it was done, as Logseq does."""
        task = self._clocked_out(now)
        if not self.entry().recurring:
            return task._marked("DONE")
        for kind in ("SCHEDULED", "DEADLINE"):
            if (stamp := task.timestamp(kind)) and stamp.repeats:
                task = task.stamped(kind, stamp.following(now))
        if not any(line.strip() == ":END:" for line in task.lines):
            at = task._fields_end(TIMESTAMP, PROPERTY)
            task = task._inserted(at, ":END:")._inserted(at, ":LOGBOOK:")
        end = [line.strip() for line in task.lines].index(":END:")
        task = task._inserted(end, f'* State "DONE" from "{self.marker}" [{format_day(now)} {now:%H:%M}]')
        return task._marked({"NOW": "LATER", "DOING": "TODO"}.get(self.marker, self.marker))

    def renamed(self, title: str) -> "LogseqTask":
        line = plain_spaces(self.lines[0])
        before = [found[0] for found in _PRIORITY.finditer(line)][:1]
        after = [found[0] for found in TIMESTAMP.finditer(line)]
        after += [self.title[slice(*each.span)] for each in find_markers(self.title) if not each.shown]
        words = [*before, escape_title(title), *(each for each in after if each not in title)]
        return self._with(0, [" ".join([self.lines[0][: self._head.end("marker")], *words])])

    def prioritised(self, letter: str) -> "LogseqTask":
        line, end = self.lines[0], self._head.end("marker")
        if found := _PRIORITY.search(plain_spaces(line)):
            return self._with(0, [edited(line, [(found.span(1), letter) if letter else removal(line, found.span())])])
        return self._with(0, [f"{line[:end]} [#{letter}]{line[end:]}"]) if letter else self

    def detailed(self, details: TodoDetails, open_marker: str) -> "LogseqTask":
        """Set or clear details. One that the title has is changed there, and any other goes in a block property."""
        task, markers = self, find_markers(self.lines[0], self._head.end())
        in_title = {marker.name for marker in markers if marker.value or marker.name == "tags"}
        edits, _ = marker_edits(self.lines[0], self._head.end(), markers, details, MARKDOWN)
        task = task._with(0, [edited(self.lines[0], edits)])
        if details.scheduled is not KEEP:
            task = task.dated("SCHEDULED", details.scheduled)
        if details.tags is not KEEP:
            task = task._tagged(details.tags)
        if details.waiting is not KEEP and (details.waiting is not None or self.marker.startswith("WAIT")):
            waits = self.marker if self.marker.startswith("WAIT") else "WAITING"
            task = task._marked(open_marker if details.waiting is None else waits)
        for name, value in details.given().items():
            if name in ("start", "minutes", "project", "waiting") and value != "":
                written = "" if value is None else _spelled(name, value)
                task = task._with_property(name, written) if name not in in_title or task._value(name) else task
        return task

    @cached_property
    def _head(self) -> re.Match[str]:
        head = _HEAD.match(plain_spaces(self.lines[0]))
        assert head, "the block is a task"
        return head

    @cached_property
    def _body(self) -> list[int]:
        return parse_blocks(list(self.lines))[0].body

    def _timestamps(self, kind: str) -> Iterator[tuple[int, re.Match[str]]]:
        for at in (0, *self._body):
            line = plain_spaces(self.lines[at])
            if at == 0 or TIMESTAMP.match(line.lstrip()):
                yield from ((at, found) for found in TIMESTAMP.finditer(line) if found["kind"] == kind)

    def _property(self, name: str) -> tuple[int, re.Match[str]] | None:
        found = ((at, PROPERTY.match(self.lines[at])) for at in self._body)
        return next(((at, each) for at, each in found if each and each[1].lower() in _PROPERTIES[name]), None)

    def _value(self, name: str) -> str:
        found = self._property(name)
        return re.sub(r"\[\[|\]\]", "", found[1][2] or "").strip().removeprefix("#") if found else ""

    def _listed_tags(self) -> list[str]:
        found = self._property("tags")
        items = re.findall(r"\[\[.*?\]\]|[^,，\[#]+", found[1][2] or "") if found else []
        return [tag for item in items if (tag := item.strip(" []"))]

    def _tagged(self, tags: tuple[str, ...]) -> "LogseqTask":
        """Drop the unwanted tags that only Logseq writes, and add the missing ones to the title."""
        wanted, line, listed = set(map(tag_key, tags)), self.lines[0], self._listed_tags()
        unwanted = (found.span() for found in LINKED_TAG.finditer(line) if tag_key(found[1]) not in wanted)
        task = self._with(0, [edited(line, (removal(line, span) for span in unwanted))])
        if (kept := [tag for tag in listed if tag_key(tag) in wanted]) != listed:
            task = task._with_property("tags", ", ".join(kept))
        has = set(map(tag_key, task.entry().tags))
        return task._with(0, [task.lines[0] + "".join(f" #{tag}" for tag in tags if tag_key(tag) not in has)])

    def _with_property(self, name: str, value: str) -> "LogseqTask":
        if found := self._property(name):
            at, old = found
            return self._with(at, [f"{self.lines[at][: old.end(1)]}:: {value}"] if value else [])
        known = [at for at in self._body if PROPERTY.match(self.lines[at])]
        at = known[-1] + 1 if known else self._fields_end(TIMESTAMP)
        return self._inserted(at, f"{_PROPERTIES[name][0]}:: {value}") if value else self

    def _clocked_out(self, now: datetime) -> "LogseqTask":
        for at, line in enumerate(self.lines):
            if found := _RUNNING_CLOCK.fullmatch(line):
                began = datetime.fromisoformat(f"{found[1]} {found[2]}").replace(tzinfo=self.zone)
                minutes, seconds = divmod(max(int(now.timestamp() - began.timestamp()), 0), 60)
                length = f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
                return self._with(at, [f"{line.rstrip()}--[{format_day(now)} {now:%H:%M:%S}] =>  {length}"])
        return self

    def _marked(self, marker: str) -> "LogseqTask":
        return self._with(0, [edited(self.lines[0], [(self._head.span("marker"), marker)])])

    def _fields_end(self, *kinds: re.Pattern[str]) -> int:
        """The index after the lines of these kinds that directly follow the title."""
        others = (at for at, line in enumerate(self.lines) if at and not any(k.match(line.lstrip()) for k in kinds))
        return next(others, len(self.lines))

    def _inserted(self, at: int, text: str) -> "LogseqTask":
        bullet = BULLET.match(self.lines[0])
        return replace(self, lines=(*self.lines[:at], f"{bullet[1]}  {text}" if bullet else text, *self.lines[at:]))

    def _with(self, at: int, lines: list[str]) -> "LogseqTask":
        return replace(self, lines=(*self.lines[:at], *lines, *self.lines[at + 1 :]))


def find_tasks(lines: list[str], zone: tzinfo) -> Iterator[tuple[int, LogseqTask]]:
    """Yield each task of a page that is not part of a template, with the index of its first line."""
    for block in parse_blocks(lines):
        if _HEAD.match(plain_spaces(lines[block.start])) and not block.in_template:
            end = next((at for at in block.body if _is_outside(lines[at])), block.end)
            while not lines[end - 1].strip():
                end -= 1
            yield block.start, LogseqTask(tuple(lines[block.start : end]), zone)


def escape_title(title: str) -> str:
    """Change what Logseq would read as a priority or a timestamp, so that it stays a part of the title."""
    return _PRIORITY.sub(r"[\1]", re.sub(r"(SCHEDULED|DEADLINE):(?= *<)", r"\1", title))


def _is_outside(line: str) -> bool:
    """Whether a line is a paragraph at the left edge, which another editor may have put below a block."""
    return bool(line[:1].strip()) and not (TIMESTAMP.match(line) or PROPERTY.match(line))


def _spelled(name: str, value: date | int | str) -> str:
    if isinstance(value, str):
        return f"[[{value}]]" if name == "project" else value
    return format_estimate(value) if isinstance(value, int) else value.isoformat()[:10]
