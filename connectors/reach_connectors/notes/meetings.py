"""Recognises meeting notes, and summarises them by picking their most important lines."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import date

from reach_connectors.notes.action_item_owners import (
    ATTENDEES,
    attendees,
    is_name_list,
    opens_attendee_list,
    opens_with_company,
)
from reach_connectors.notes.action_items import MARK, is_action_heading
from reach_connectors.notes.dates import MONTHS, find_date
from reach_connectors.notes.decisions import find_decisions
from reach_connectors.notes.logseq_blocks import parse_blocks
from reach_connectors.notes.note import DATE_KEYS, HEADING, ParsedNote
from reach_connectors.notes.outline import OutlineNode, parse_outline, strip_markup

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
OTHER_MEETING = re.compile(r"\b(?:next|previous|last|approv\w+|due|by)\b|下次|上次", re.IGNORECASE)
TEMPLATES = re.compile(r"(?<![a-z])templates?(?:/|\.\w+$)|模板", re.IGNORECASE)
CHECKBOX = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+\[.\]", re.MULTILINE)
DAILY = re.compile(r"(?<![a-z])(?:daily|dailies|journals?|diary)(?![a-z])|日记|日志", re.IGNORECASE)
DAY_WORDS = re.compile(
    rf"(?<![a-z])(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|{'|'.join(MONTHS)}|(?:jan|febr)uary"
    r"|march|april|june|july|august|(?:septem|octo|novem|decem)ber|st|nd|rd|th)(?![a-z])|(?:星期|周).",
    re.IGNORECASE,
)
OWN_TASKS = re.compile(r"[\W\d_]*(?:(?:my|open|today['’]s) )?(?:tasks?|to[- ]?dos?|\w{0,2}待办)", re.IGNORECASE)
TASK = re.compile(r"\[.\]|(?:TODO|DOING|NOW|LATER|WAIT(?:ING)?|DONE|CANCELL?ED)\b")
OUTCOME = re.compile(
    r"summary|tl;?dr|decision|decided|agreed|outcome|conclusion|takeaway|结论|决定|决议|总结|摘要", re.IGNORECASE
)
ROUTINE = re.compile(
    r"(?:agenda|regrets|apologies|absent|date|time|location|next meeting|approval of|minutes approved)\b"
    r"|(?:facilitator|chair(?:ed by|person)?|host|organi[sz]er|moderator|note[- ]?taker|notes by|scribe|secretary"
    r"|minutes by|with|who|when|where|venue|room|recording|tags)\s*(?:[:：]|$)|\w+::|invited (?-i:[A-Z])|call to order"
    r"|.{0,20}(?:called to order|adjourned)|meeting (?:summary|notes|minutes) (?:for|of)"
    r"|(?:\w、)?(?:会议)?(?:议程|时间|地点|日期|主持人?|记录人|记录员|缺席|请假)|下次会议",
    re.IGNORECASE,
)


def is_meeting(note: ParsedNote) -> bool:
    """Return whether a note is about a meeting, judging by its name, folder, tags or list of attendees.

    A dated note also counts if it marks action items, or says who was there and what was decided. A daily note counts
    only for the meetings written in it.
    """
    if TEMPLATES.search(note.path):
        return False
    if _meetings_in_daily(note):
        return True
    if _is_daily(note):
        return _is_filed_as_meeting(note) or any(map(_lists_attendees, note.prose)) or bool(note.values("attendees"))
    names = _names_of(note)
    if MEETING.search(names) or attendees(note):
        return True
    hinted = bool(PERHAPS_MEETING.search(names))
    if not (hinted or note.day):
        return False
    # A daily note's checkboxes are todos. Those of a dated note with a subject came out of something.
    subject = not _is_named_for_day(note)
    marked = any(_marks_actions(line) and (subject or not OWN_TASKS.match(line)) for line in note.prose)
    boxes = subject and CHECKBOX.search("\n".join(note.prose))
    decided = subject and opens_with_company(note) and find_decisions(note, ())
    return (hinted and bool(find_date(note.path))) or bool(boxes or decided) or marked


def latest_day(note: ParsedNote) -> date | None:
    """Return a note's date or, for a running note with several dated sections, the latest of their dates."""
    return max((day for day, _ in _entries(note)), default=note.day)


def minutes_of(note: ParsedNote, day: date, first: date, last: date) -> Iterator[tuple[date, ParsedNote]]:
    """Yield the date and text of each meeting in a note that took place from `first` to `last`.

    `day` is the note's own date. Lines outside a meeting are blanked, so every line keeps its number.

    A running note gives its entries of those days, and a daily note each meeting in it, under that meeting's title.
    """
    parts = [(when, note.title, lines) for when, lines in _entries(note)]
    parts = parts or [(day, title, lines) for title, lines in _meetings_in_daily(note)]
    for when, title, lines in parts or [(day, note.title, range(len(note.lines)))]:
        if first <= when <= last:
            kept = [line if at in lines else "" for at, line in enumerate(note.lines)]
            yield when, replace(note, lines=kept, front=note.front | {"title": title})


def _names_of(note: ParsedNote) -> str:
    return " ".join([note.path, note.title, *note.tags, *note.values("type", "category", "categories")])


def _entries(note: ParsedNote) -> list[tuple[date, Collection[int]]]:
    """The dated sections of a running note, which has several and no date of its own."""
    if note.daily or any(map(find_date, (note.path, *note.values(*DATE_KEYS[:4])))):
        return []
    dated = _sections(note, lambda heading: find_date(heading) and not OTHER_MEETING.search(heading))
    entries = [(day, lines) for heading, lines in dated if (day := find_date(heading))]
    return [*entries] if len({day for day, _ in entries}) > 1 else []


def _is_named_for_day(note: ParsedNote) -> bool:
    return bool(note.daily or (find_date(note.path) and not re.search(r"[^\W\d_]{2}", DAY_WORDS.sub("", note.name))))


def _is_daily(note: ParsedNote) -> bool:
    """Whether the vault's settings, or the note's own folder or tags, say that it is a daily note."""
    return bool(note.daily) or (_is_named_for_day(note) and bool(DAILY.search(_filing_of(note))))


def _filing_of(note: ParsedNote) -> str:
    return " ".join([note.path, *note.values("title", "tags", "tag", "type", "category", "categories")])


def _is_filed_as_meeting(note: ParsedNote) -> bool:
    return bool(MEETING.search(_filing_of(note) if _is_daily(note) else _names_of(note)))


def _meetings_in_daily(note: ParsedNote) -> list[tuple[str, range]]:
    """The title and lines of each meeting in a note that is named for its day alone.

    A meeting is a section whose heading names one. In a daily note it may also be a section that lists attendees or
    has a meeting's tag, or a list item that names one and has others nested under it.
    """
    if not _is_named_for_day(note) or _is_filed_as_meeting(note):
        return []
    signed = _headings_with_signs(note) if _is_daily(note) else set()
    found = _sections(note, lambda heading: _names_meeting(heading) or heading in signed)
    for block in parse_blocks(note.prose) if _is_daily(note) else ():
        text, taken = note.prose[block.start][block.text_at :], any(block.start in lines for _, lines in found)
        if block.text_at and not taken and _names_meeting(text[:200]) and not TASK.match(text):
            found.append((text.lstrip("# "), range(block.start, block.tree_end)))
    filled = [each for each in found if any(re.search(r"\w", note.prose[at]) for at in each[1][1:])]
    return [(strip_markup(title), lines) for title, lines in sorted(filled, key=lambda each: each[1].start)]


def _names_meeting(heading: str) -> bool:
    return bool(MEETING.search(heading)) and not OTHER_MEETING.search(heading)


def _lists_attendees(line: str) -> bool:
    """In a daily note, "People" are those whom the person saw that day."""
    return bool(ATTENDEES.match(line)) and "people" not in line.casefold()


def _headings_with_signs(note: ParsedNote) -> set[str]:
    """The headings above a list of attendees, or above a line that is only a meeting's tag."""
    signed, heading = set(), ""
    for line in note.prose:
        found = HEADING.match(line)
        if _lists_attendees(line) or (re.fullmatch(r"#\S+\s*", line) and MEETING.search(line)):
            signed.add(heading)
        elif found:
            heading = found[2][:200]
    return signed


def _sections(note: ParsedNote, wanted: Callable[[str], object]) -> list[tuple[str, range]]:
    """The wanted headings with their lines, each up to the next that is wanted or of as high a level."""
    sections: list[tuple[str, range]] = []
    level = 0
    for at, line in enumerate(note.prose):
        if not (heading := HEADING.match(line)):
            continue
        opens = wanted(heading[2][:200])
        if level and (opens or len(heading[1]) <= level):
            sections[-1], level = (sections[-1][0], range(sections[-1][1].start, at)), 0
        if opens:
            sections.append((heading[2][:200], range(at, len(note.prose))))
            level = len(heading[1])
    return sections


def _marks_actions(line: str) -> bool:
    text = strip_markup(line[:200]).lstrip("#-*+> \t")
    return bool(MARK.match(text)) or (not line.startswith((" ", "\t")) and is_action_heading(text))


def summarise(note: ParsedNote, skip: Collection[int]) -> str:
    """Summarise a note by quoting its summary or decisions, or else its first points. Lines in `skip` are omitted."""
    points = [
        (rank, line)
        for rank, line in _points(parse_outline(note), False)
        if line.number not in skip and not is_name_list(line.text)
    ]
    chosen = sorted(points, key=lambda point: point[0])[:SUMMARY_LINES]
    texts = [line.text.rstrip(":：,;") for _, line in sorted(chosen, key=lambda point: point[1].number)]
    summary = " ".join(
        text if text[-1] in ".!?。！？" else text + ("." if text[-1].isascii() else "。") for text in texts
    )
    return summary if len(summary) <= LONGEST_SUMMARY else summary[: LONGEST_SUMMARY - 1].rsplit(" ", 1)[0] + "…"


def _points(lines: list[OutlineNode], outcome: bool) -> Iterator[tuple[int, OutlineNode]]:
    """Yield each line with content and its rank, lowest for outcomes, then whole sentences, then fragments."""
    for line in lines:
        if ATTENDEES.match(line.text) and not opens_attendee_list(line.text):
            yield from _points(line.children, outcome)
            continue
        if (
            line.kind == "table"
            or ATTENDEES.match(line.text)
            or ROUTINE.match(line.text)
            or is_action_heading(line.text)
        ):
            below = [child for child in line.children if child.kind == "heading"]
            yield from _points(below if line.kind == "heading" else [], False)
            continue
        decisive = outcome or bool(OUTCOME.search(line.text))
        label = _is_label(line)
        if not label and line.box is None and re.search(r"\w", line.text) and "://" not in line.text:
            rank = 2 if len(line.text.encode()) < 25 else 1
            yield rank - 2 if decisive else rank, line
        yield from _points(line.children, decisive)


def _is_label(line: OutlineNode) -> bool:
    """Return whether a line acts as a heading, marked or not: a few words above a list or a paragraph."""
    bare = line.kind == "text" or bool(line.children)
    short = len(line.text.split()) <= 3 and len(line.text.encode()) < 25 and line.text[-1:].isalpha()
    return line.kind == "heading" or line.text.endswith((":", "：")) or (bare and short)
