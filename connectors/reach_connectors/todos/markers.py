"""The details that are written among a title's words: tags, a project, an estimate, and whom the todo waits on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from reach_connectors.todos.details import KEEP, TodoDetails
from reach_connectors.todos.estimates import LENGTH, format_estimate, parse_estimate
from reach_connectors.todos.line_edits import Edit, Span, edited, removal, searchable

WAITING = r"waiting(?:[ _-]?(?:for|on))?|wait|wf|delegated(?:[ _-]?to)?|等待"
"""The names of the tags and keys which say that a todo waits."""
_ESTIMATE = r"est(?:imated?)?(?:[ _-]?(?:time|duration))?|time[ _-]?estimate|dur(?:ation)?|min(?:ute)?s?"
_PART = r"[^\x00-,.:-@\[-^`{-\xa0\u2000-\u200c\u2010-\u206f\u3000-\u303f📅📆🗓⏳⌛🛫➕✅❌🔁🏁🆔⛔🔺⏫🔼🔽⏬]+"
_MARKER = re.compile(
    r"\[\[[^\[\]]{1,300}\]\]"  # a link to a note holds no markers
    rf"|(?<!\S)(?:#(?P<hashed>{_PART})|[+@](?P<signed>{_PART}(?:[.+&']{_PART})*))"
    r"|[\[(] *(?P<field>[\w -]{1,20}?):: *(?P<entry>(?:\[\[[^\[\]]{1,100}\]\]|[^\[\]()\0]){1,100}?) *[\])]"
    r"|(?<!\S)(?P<key>[a-z_-]{2,20}):(?P<value>[^\s\0]{0,100}[^\s\0.,;!?。])(?=[.,;!?。]?(?![^\s\0]))"
    rf"|(?:(?<!\S)~|[⏱⏲]\ufe0f? *)(?P<length>{LENGTH})",
    re.IGNORECASE,
)
_MAY_HOLD_ONE = re.compile(r"[#+@:~⏱⏲]")
_WAITING_KEY = re.compile(WAITING, re.IGNORECASE)
_WAITING_TAG = re.compile(rf"(?:status/)?(?:{WAITING})(?:/(.+))?", re.IGNORECASE)
_PROJECT_TAG = re.compile(r"projects?/(.+)", re.IGNORECASE)
_WAITING_WORDS = re.compile(
    r"(?:^(?:[#@+]\S+ )*|[(,;–—-] ?)(?i:waiting (?:for|on))\b:? ?(?:(?:\[\[|@)?([A-Z][\w-]*(?: [A-Z][\w-]+)?))?"
    r"|^(?:WAITING\b|Waiting:)"
)


class Marker(NamedTuple):
    """One detail in a title, and its place there."""

    name: str
    """The field of `TodoDetails` that it gives."""
    value: Any
    span: Span
    tag: str = ""
    """Its name, if it is written as a tag."""
    shown: bool = True
    """Whether it reads as a word of the title. `est:30m` does not."""


@dataclass(frozen=True)
class Spelling:
    """How a format writes markers. Each text has a place for the value."""

    tags: str
    project: str
    minutes: str
    waiting_on: str

    def write(self, name: str, value: Any) -> str:
        if name == "minutes":
            return self.minutes.format(format_estimate(value))
        if name == "waiting" and value:
            return self.waiting_on.format(value if "::" in self.waiting_on else value.replace(" ", "_"))
        return self.project.format(value) if name == "project" else self.tags.format(value or "waiting")


TODOTXT = Spelling("@{}", "+{}", "est:{}", "waiting:{}")
MARKDOWN = Spelling("#{}", "+{}", "[estimate:: {}]", "[waiting:: {}]")
DATAVIEW = Spelling("#{}", "[project:: {}]", "[estimate:: {}]", "[waiting:: {}]")


def find_markers(line: str, start: int = 0, *, contexts: bool = False) -> list[Marker]:
    """Return the markers of a line from `start` on. With `contexts`, `@home` is a tag, and not a person's name."""
    text = searchable(line)
    return list(_markers(text, start, contexts)) if _MAY_HOLD_ONE.search(text, start) else []


def read_details(title: str, markers: list[Marker], hidden: Iterable[Span] = ()) -> dict[str, Any]:
    """Return the fields of a `Todo` that a title and its markers give. `hidden` is what else the label leaves out."""
    first = {marker.name: marker.value for marker in reversed(markers)}
    waits = [marker.value for marker in markers if marker.name == "waiting"]
    if words := _WAITING_WORDS.search(title):
        waits.append(words[1] or "")
    spans = [*hidden, *(marker.span for marker in markers if not marker.shown)]
    return {
        "minutes": first.get("minutes"),
        "tags": distinct(marker.tag for marker in markers if marker.tag),
        "project": first.get("project"),
        "waiting": bool(waits),
        "waiting_on": next(filter(None, waits), ""),
        "label": " ".join(edited(title, (removal(title, span) for span in spans)).split()) if spans else "",
    }


def marker_edits(
    line: str, start: int, markers: list[Marker], details: TodoDetails, spelling: Spelling
) -> tuple[list[Edit], list[str]]:
    """Return the edits that give a line these details, and the markers that must be added to its title."""
    edits: list[Edit] = []
    added: list[str] = []
    if details.tags is not KEEP:
        wanted, has = set(map(tag_key, details.tags)), {tag_key(marker.tag) for marker in markers}
        edits += [removal(line, m.span, start) for m in markers if m.name == "tags" and tag_key(m.tag) not in wanted]
        added += [spelling.write("tags", tag) for tag in details.tags if tag_key(tag) not in has]
    for name in ("project", "minutes", "waiting"):
        value, old = getattr(details, name), [marker for marker in markers if marker.name == name]
        if value is None:
            edits += [removal(line, marker.span, start) for marker in old]
        elif value is KEEP or (old and value in ("", old[0].value)):
            continue
        elif replaced := next((marker for marker in old if marker.value), None):
            edits.append((replaced.span, _respelled(replaced, line, spelling, value)))
        else:
            added.append(spelling.write(name, value))
    return edits, added


def carried_over(old: str, new: str) -> list[str]:
    """Return the markers such as `est:30m` that a new title must take over from the old one."""
    own = {marker.name for marker in find_markers(new) if not marker.shown}
    return [old[slice(*m.span)] for m in find_markers(old) if not m.shown and m.name not in own]


def tag_key(name: str) -> str:
    """Return a tag or project in the form in which two are compared."""
    return "-".join(name.lstrip("#@+").casefold().split())


def distinct(tags: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(tag_key(tag), tag)
    return tuple(first.values())


def tag_meaning(tag: str) -> tuple[str, str]:
    """Return the detail that a tag gives, with its value: `project/tax` is a project, and `waiting/Ana` a wait."""
    if found := _WAITING_TAG.fullmatch(tag):
        return "waiting", (found[1] or "").replace("_", " ")
    return ("project", found[1]) if (found := _PROJECT_TAG.fullmatch(tag)) else ("tags", tag)


def _markers(text: str, start: int, contexts: bool) -> Iterator[Marker]:
    for found in _MARKER.finditer(text, start):
        if word := found["hashed"] or found["signed"]:
            sign, (name, value) = found[0][0], tag_meaning(word)
            if not word.strip("0123456789-./+"):
                continue  # "#12" and "+44" are numbers
            if sign == "+" and name != "waiting":
                yield Marker("project", word, found.span())
            elif sign == "#" or contexts or name == "waiting":
                yield Marker(name, value, found.span(), word)
        elif found["length"]:
            if minutes := parse_estimate(found["length"]):
                yield Marker("minutes", minutes, found.span(), shown=False)
        elif (key := found["field"] or found["key"]) and (
            detail := _keyed(key.strip().lower(), found["entry"] or found["value"].replace("_", " "))
        ):
            yield Marker(*detail, found.span(), shown=False)


def _keyed(key: str, value: str) -> tuple[str, Any] | None:
    """Return the detail that a `key:value` word or a Dataview field gives, if any."""
    value = re.sub(r"\[\[(?:[^\[\]|]*[|/])?|\]\]", "", value).strip(' "@#+')
    if not value:
        return None
    if key == "project":
        return "project", value
    if _WAITING_KEY.fullmatch(key):
        if value.lower() in ("no", "false", "none") or value[0].isdigit():
            return None
        return "waiting", "" if value.lower() in ("yes", "true") else value
    if (named := re.fullmatch(_ESTIMATE, key)) or key in ("time", "effort"):
        # A small bare number may be hours or points, unless the key names the unit.
        bare = key.startswith("min") or (bool(named) and not re.fullmatch("[0-9]", value))
        return ("minutes", minutes) if (minutes := parse_estimate(value, bare=bare)) else None
    return None


def _respelled(old: Marker, line: str, spelling: Spelling, value: Any) -> str:
    """Write a new value in the way that the old one is written, where the person's own queries may depend on that."""
    text = searchable(line[slice(*old.span)])
    if old.tag and old.name == "project":
        return f"{text.partition('/')[0]}/{value}"
    if field := re.fullmatch(r"([\[(][^:]*:: *).*([\])])|([\w-]+:)\S+", text):
        shown = format_estimate(value) if old.name == "minutes" else value
        return f"{field[3]}{shown.replace(' ', '_')}" if field[3] else f"{field[1]}{shown}{field[2]}"
    return spelling.write(old.name, value)
