"""Finds the checkboxes of a note that record who came to a meeting, and so are not todos."""

import re

from reach_connectors.notes.action_item_owners import NAME_BY_FORM, VERBS
from reach_connectors.notes.action_items import is_action_heading

_WORDS = (
    r"attend(?:ees?|ance|ing|ed)|participants|present|absent(?:ees)?|apologies|regrets|excused|roll ?call|invitees"
    r"|invited|members|quorum|teilnehmer(?:innen)?|teilnehmende|a[nb]wesend(?:e|heit)?|présente?s|presentes|asistentes"
    r"|参会|与会|出席|列席|缺席|请假|签到|参加人|参与[人者]"
)
_AROUND = r"meeting|board|committee|voting|non-voting|other|also|not|in|list|of|and|the|guests?|staff|expected|today's"
_MAY_HAVE_ONE = re.compile(_WORDS, re.IGNORECASE)
_BEFORE = rf"(?:(?:{_AROUND}) |\w+ (?=attend|particip)|会议)*"
_LABEL = re.compile(rf"{_BEFORE}(?:{_WORDS})(?: ?(?:{_WORDS}|{_AROUND}|人员?|者|名单|情况))*", re.IGNORECASE)
_HEADING = re.compile(r"(#{1,6})\s")
_ITEM = re.compile(r"(?:[-*+]|[0-9]{1,9}[.)])\s+(\[.{0,2}\]\s)?")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|<[^<>]*>|\[![^\[\]]*\]")
_AFTER_NAME = re.compile(r"[,，、:：/|]|\s[-–—]+\s|\s@")
_ORDER = re.compile(r"\s*(?:to |will |please )?(\w+) [a-z]")
_PARTICLES = frozenset(
    {"van", "von", "der", "den", "de", "del", "da", "di", "du", "dos", "la", "le", "bin", "al", "ter"}
)
_FIELD = re.compile(r"[📅📆🗓⏳⌛🛫🔁]|::|(?<!\S)#[^\W\d]")
LONGEST_LINE = 200
LONGEST_LABEL = 5


def attendance_lines(lines: list[str]) -> set[int]:
    """Return the lines, counted from 1, of the names that are listed under a label such as "Attendees".

    The label is a heading, a line of its own, or a list item with the names nested under it. One such as "Next
    steps" ends the list.
    """
    found: set[int] = set()
    if not _MAY_HAVE_ONE.search("\n".join(line for line in lines if "[ ]" not in line and "[x]" not in line)):
        return found
    level = 0  # of the heading whose section lists people
    under: int | None = None  # the indent that the names of the present list exceed
    for number, line in enumerate(lines, 1):
        text = line.lstrip(" \t>")[:LONGEST_LINE]
        indent = len(line) - len(line.lstrip(" \t>"))
        if (level or under is not None) and is_action_heading(text.strip("#*_-+:： ")):
            level, under = 0, None
        elif heading := _HEADING.match(text):
            if len(heading[1]) <= level:
                level = 0
            under = -1 if _is_label(text) else None
            level = level or (len(heading[1]) if under else 0)
        elif item := _ITEM.match(text):
            if under is not None and indent <= under:
                under = None
            rest = text[item.end() :]
            if not item[1] and under is None and _is_label(rest):
                under = indent
            elif item[1] and (under is not None or level) and _is_name(rest, sure=under is not None):
                found.add(number)
        elif _is_label(text):
            under = -1
        elif re.search(r"[:：*_]\s*$", text) or (not level and text.strip(" -=\0")):
            under = None
    return found


def _is_label(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+(?:['-]\w+)?", _ASIDE.sub("", text))
    return 0 < len(words) <= LONGEST_LABEL and _LABEL.fullmatch(" ".join(words)) is not None


def _is_name(text: str, *, sure: bool) -> bool:
    """Whether a list item begins with a person's name. Directly under the label (`sure`), a loose form will do."""
    if _FIELD.search(text):
        return False
    name, *after = _AFTER_NAME.split(re.sub(r"\[\[(?:[^\[\]|]*[|/])?|[\[\]*_~]", "", _ASIDE.sub("", text)).strip())
    if after and (order := _ORDER.match(after[0])) and order[1].lower() in VERBS:
        return False  # "Ana: send the slides"
    words = [word for word in name.split() if word not in _PARTICLES and (word[0].isalpha() or word[0] == "@")]
    if not words or (words[0].lower() in VERBS and len(words) > 1):
        return False
    if len(words) == 1 and NAME_BY_FORM.fullmatch(words[0]):
        return True
    if all(word[0].isupper() or word[0] == "@" for word in words):
        return len(words) <= 6 and (sure or len(words) > 1)
    if name.upper() == name:  # a script with no capitals, in which a longer text is a sentence
        return sure and len("".join(words)) <= 3
    return sure and len(words) <= 2 and words[0].lower() not in VERBS
