"""Judges a chat case by its outcome. It reads the files itself, and shares no code with Reach."""

import re
from collections import Counter
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

Change = dict[str, Any]
Fact = tuple[str, ...]
KINDS = {
    ("event", True): "event_added",
    ("event", False): "event_removed",
    ("todo", True): "todo_added",
    ("todo", False): "todo_closed",
    ("line", True): "note_gains",
    ("line", False): "note_loses",
}
FIELDS = {"event": ("title", "start", "end"), "todo": ("title", "due"), "line": ("path", "text")}
PATTERNS = ("title", "path", "text")


def snapshot(world: Path, zone: ZoneInfo, year: int) -> Counter[Fact]:
    """Every occurrence of the year, every open todo and every line of a note."""
    facts: Counter[Fact] = Counter()
    for file in (world / "calendar").glob("*.ics"):
        for event in recurring_ical_events.of(icalendar.Calendar.from_ical(file.read_bytes())).at(year):
            if event.get("STATUS") != "CANCELLED":
                facts["event", str(event["SUMMARY"]), _iso(event.start, zone), _iso(event.end, zone)] += 1
    for line in (world / "todo.txt").read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("x "):
            facts["todo", line, "".join(re.findall(r"\bdue:([\d-]{10})", line))] += 1
    for file in (world / "notes").rglob("*.md"):
        lines = filter(str.strip, file.read_text(encoding="utf-8").splitlines())
        facts.update(("line", str(file.relative_to(world)), line) for line in lines)
    return facts


def changes(before: Counter[Fact], after: Counter[Fact]) -> list[Change]:
    return [
        {"change": KINDS[kind, added], **dict(zip(FIELDS[kind], values, strict=True))}
        for added, facts in ((False, before - after), (True, after - before))
        for kind, *values in facts.elements()
    ]


def faults(case: dict[str, Any], answer: str, made: list[Change]) -> tuple[list[str], list[Change]]:
    """What the case wanted and did not get, and the changes that it did not want."""
    missing = [f"answer lacks /{each}/" for each in case["answer_has"] if not re.search(each, answer, re.IGNORECASE)]
    unwanted = list(made)
    for wanted in case["changes"]:
        if found := next((change for change in unwanted if _fits(wanted, change)), None):
            unwanted.remove(found)
        else:
            missing.append(f"no {wanted}")
    return missing, unwanted


def _fits(wanted: Change, change: Change) -> bool:
    return all(
        re.search(value, change.get(key, ""), re.IGNORECASE) if key in PATTERNS else (value or "") == change.get(key)
        for key, value in wanted.items()
    )


def _iso(moment: datetime | date, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M}" if isinstance(moment, datetime) else moment.isoformat()
