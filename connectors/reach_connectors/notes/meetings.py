"""Tells a meeting's notes from other notes, and picks the lines that sum them up."""

import re
from collections.abc import Collection, Iterator

from reach_connectors.notes.actions import MARK, is_section
from reach_connectors.notes.dates import find_date
from reach_connectors.notes.note import Note
from reach_connectors.notes.outline import Line, outline, plain
from reach_connectors.notes.owners import ATTENDEES, attendees

SUMMARY_LINES = 3
LONGEST_SUMMARY = 320

MEETING = re.compile(
    r"(?<![a-z])(?:meetings?|mtg|(?<!\d.)minutes|stand-?ups?|retros?|retrospective|kick-?off|all.hands|1[:-]1s?(?![\d-])"
    r"|1.?on.?1s?|one.on.ones?|(?:call|sync|chat) with)(?![a-z])|会议|纪要|[例周晨站早]会|[评讨沟启复][审论通动盘]会",
    re.IGNORECASE,
)
PERHAPS_MEETING = re.compile(
    r"(?<![a-z])(?:calls?|sync|workshop|review|planning|interview|check.?in|catch.?up|huddle|weekly|board)(?![a-z])"
    r"|评审|讨论|沟通|复盘|同步",
    re.IGNORECASE,
)
TEMPLATES = re.compile(r"(?<![a-z])templates?(?:/|\.\w+$)|模板", re.IGNORECASE)
CHECKBOX = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+\[.\]", re.MULTILINE)
OUTCOME = re.compile(
    r"summary|tl;?dr|decision|decided|agreed|outcome|conclusion|takeaway|结论|决定|决议|总结|摘要", re.IGNORECASE
)
ROUTINE = re.compile(
    r"(?:agenda|regrets|apologies|absent|date|time|location|next meeting|approval of|minutes approved)\b"
    r"|议程|时间|地点|日期",
    re.IGNORECASE,
)


def is_meeting(note: Note) -> bool:
    """By its name, folder, tags or list of attendees. A dated note also counts if it marks action items."""
    if TEMPLATES.search(note.path):
        return False
    names = " ".join([note.path, note.title, *note.tags, *note.values("type", "category", "categories")])
    if MEETING.search(names) or attendees(note):
        return True
    hinted = bool(PERHAPS_MEETING.search(names))
    if not (hinted or note.day):
        return False
    # A daily note's checkboxes are todos. Those of a dated note with a subject came out of something.
    subject = re.search(r"[^\W\d_]{2}", note.name) and CHECKBOX.search("\n".join(note.prose))
    return (hinted and bool(find_date(note.path))) or bool(subject) or any(map(_marks_actions, note.prose))


def _marks_actions(line: str) -> bool:
    text = plain(line[:200]).lstrip("#-*+> \t")
    return bool(MARK.match(text)) or (not line.startswith((" ", "\t")) and is_section(text))


def summarise(note: Note, skip: Collection[int]) -> str:
    """The note's own words: its summary or decisions if it has them, else its first points. Omits the `skip` lines."""
    points = [point for point in _points(outline(note), False) if point[1].number not in skip]
    chosen = sorted(points, key=lambda point: point[0])[:SUMMARY_LINES]
    texts = [line.text.rstrip(":：,;") for _, line in sorted(chosen, key=lambda point: point[1].number)]
    summary = " ".join(
        text if text[-1] in ".!?。！？" else text + ("." if text[-1].isascii() else "。") for text in texts
    )
    return summary if len(summary) <= LONGEST_SUMMARY else summary[: LONGEST_SUMMARY - 1].rsplit(" ", 1)[0] + "…"


def _points(lines: list[Line], outcome: bool) -> Iterator[tuple[int, Line]]:
    """Each line that says something, after its rank: outcomes first, then whole sentences, then fragments."""
    for line in lines:
        if line.kind == "table" or ATTENDEES.match(line.text) or ROUTINE.match(line.text) or is_section(line.text):
            below = [child for child in line.children if child.kind == "heading"]
            yield from _points(below if line.kind == "heading" else [], False)
            continue
        decisive = outcome or bool(OUTCOME.search(line.text))
        label = line.kind == "heading" or line.text.endswith((":", "："))
        if not label and line.box is None and re.search(r"\w", line.text) and "://" not in line.text:
            yield (2 if len(line.text.encode()) < 25 else 1) - 2 * decisive, line
        yield from _points(line.children, decisive)
