"""Finds the open action items in a meeting's notes, however they are marked."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reach_connectors.notes.action_item_owners import ATTENDEES, OTHERS, VERBS, NameRecognizer, opens_attendee_list
from reach_connectors.notes.note import ParsedNote
from reach_connectors.notes.outline import OutlineNode, parse_outline

MOST_ACTIONS = 200
DONE_MARK = "(done)"

SECTION = re.compile(
    r"(?:(?:my|our|open|new|agreed|key|prior|previous|outstanding|pending|meeting|last|\w+['’]s|\w+ (?:and|&|/)) ){0,3}"
    r"(?:(?:action (?:items?|points?)|next (?:steps?|actions)|to[- ]?dos?)(?: \w+){0,3}"
    r"|actions?|tasks|follow[- ]?ups?(?: items| actions)?|ais)"
    # "Action - call the bank" and "TODO (Sam): call the bank" are items, not headings.
    r"(?: \([^()]{1,40}\)|(?:(?<=s) [–—-]| [&/]| for )[^:：]{0,40})?"
    r"|\w{0,4}(?:待办|行动项|行动计划|下一步|后续(?:工作|行动|事项|安排)|任务分配|跟进事项)\w{0,4}",
    re.IGNORECASE,
)
FINISHED_SECTION = re.compile(r"\b(?:done|completed?|closed|finished)\b|已完成", re.IGNORECASE)
# A mark opens a line or a sentence: "the harmony of action: ..." and "generative AI: a survey" are none.
MARK = re.compile(
    r"(?:^\*?|(?<=[(\[，。；])|(?<=[.,;:?!>)–—-] )|(?<= )(?=ACTION|TODO))"
    r"(?:(?i:action(?: items?| points?)?|to[- ]?do|next steps?)|AI|AP|待办(?:事项)?|行动项|下一步)"
    r"(?: ?[(\[](?P<owner>[^()\[\]]{1,40})[)\]]| (?:for |(?<=A[IP] ))(?P<whose>@?[A-Z]\w+|@\w+|me))?"
    r"(?:\s*[:：]|(?<!AI)(?<!AP) [-–—]+|\]|(?:(?<=TODO)|(?<=ACTION)) )\s*"
    r"|^(?i:follow[- ]?up|task|homework)\s*:\s*|^A[IP] (?=@)"
)
END_MARK = re.compile(r"\s*(?:[(\[](?i:action(?: item)?|to-?do)[)\]]|\(AI\)|(?<=\s)(?:#todo|ToDo|TODO))\W*$")
FINISHED = re.compile(
    r"^~~.*~~|✅|✔|\bDONE\b|^(?i:done|completed)\s*[:-]|[(\[（](?i:done|completed?|closed|cancell?ed|已完成|完成)[)\]）]"
    r"|(?:[-–—>:.,;，：]\s*(?i:done|completed?|closed|cancell?ed)|已完成)\W*$"
)
NOTHING = re.compile(
    r"(?:none|nothing|n/?a|tb[dc]|no action(?:s| items?)?|暂?无|https?://\S+)(?: \w+){0,2}\W*|\W*", re.IGNORECASE
)
OWNER_FIRST = [
    re.compile(r"(?P<owner>[^:：]{1,60}?)(?:\s*[:：]|\s[-–—]+\s)\s*(?P<text>.+)"),
    re.compile(r"(?P<owner>[\u4e00-\u9fff]{1,4}) (?P<text>.+)"),
    re.compile(r"[\[(【](?P<owner>[^\])】]{1,60})[\])】]:?\s*(?P<text>.+)"),
    re.compile(r"(?P<owner>@[\w.-]+(?:[ ,&]+@[\w.-]+)*),?\s+(?:to |will )?(?P<text>.+)"),
]
OWNER_LAST = [
    re.compile(
        r"(?P<text>.+?)[\s,，(（\[-]+(?i:owner|assignee|assigned to|负责人)\s*[:：]*\s*"
        r"(?P<owner>[^,，;()（）\]]+)[)）\]]?(?P<rest>.*)"
    ),
    re.compile(
        r"(?P<text>.+?)\s*[(（\[](?P<owner>[^()（）\[\]]{1,60}?)(?:[,，] ?(?P<rest>(?:by|due) [^()]+))?[)）\]]\.?"
    ),
    re.compile(r"(?P<text>.+)(?:\s[-–—→]+>?\s|——)(?P<owner>[^-–—]{1,60}?)\.?"),
    re.compile(r"(?P<text>.+?)(?<!with)(?<!to)(?<!ask)\s(?P<owner>@[\w.-]+)(?P<rest>\s+(?:📅|due|by).*)?"),
]
PROMISES = [
    re.compile(
        r"(?:Asked )?(?P<owner>.{1,60}?)(?:['’]ll| will| to| (?:is|am|are) going to"
        r"| (?:agreed|promised|offered|volunteered) to"
        r"| (?:needs?|has|have) to| took (?:an |the )?action to| said (?:I|s?he)['’]d)"
        r" (?:also |then )?(?P<text>(?P<verb>[\w-]+).*)"
    ),
    re.compile(r"[由请]?(?P<owner>[^，。：]{1,12}?)\s*(?:负责|将会?|会|来|需要|要)(?P<text>[^议].+)"),
]
TAKES_OBJECT = re.compile(r"(?!the |an? )[a-z-]+ (?:the|an?|our|his|her|their|up|out) ")
LATER_NAME = re.compile(r"(?<= )[A-Z]\w*(?: [A-Z]\w+)?(?: will|['’]ll) ")
CLAUSE = re.compile(r"(?<=[.!?;])\s+(?=[^a-z])|[。；;]\s*|,? so (?=I\b)|\s[-–—]+>?\s|:\s+")
AGENDA = re.compile(r"\W*(?:agenda|议程)\W*", re.IGNORECASE)
ON_THE_DAY = re.compile(r"(?:present|show|demo|lead|chair|introduce)\b")
"""In an agenda, "Ana to present the budget" is a part of the meeting, and not a task that is left after it."""
ACTION_COLUMN = re.compile(r"action|task|to-?do|next step|事项|任务|待办", re.IGNORECASE)
TEXT_COLUMN = re.compile(rf"{ACTION_COLUMN.pattern}|what|item|description|内容", re.IGNORECASE)
OWNER_COLUMN = re.compile(r"owner|who|assign|responsible|负责|责任", re.IGNORECASE)


@dataclass(frozen=True)
class NoteAction:
    """An open action item in a note. It is `mine` if the person owns it or nobody does."""

    text: str
    line: int
    owner: str | None
    """As the note spells it."""
    mine: bool


def is_action_heading(text: str) -> bool:
    """Whether a heading or a label opens a list of action items."""
    name = re.sub(r"^(?:[\W\d_]|[一二三四五六七八九十]、)+", "", text).rstrip(":： ")
    return bool(SECTION.fullmatch(name))


def find_actions(note: ParsedNote, my_names: Iterable[str]) -> list[NoteAction]:
    """Return a note's open action items in order. `my_names` decides which of them are the person's own."""
    people = NameRecognizer(note, my_names)
    actions: dict[tuple[str, str | None], NoteAction] = {}
    for line, owner, text in _actions_under(parse_outline(note), people, listed=False, owner=None):
        text = text.strip(" ,;:：，；。")
        if not NOTHING.fullmatch(text) and not people.are_known(text):
            # Minutes repeat an item in their closing list; that is the place to cite.
            mine = owner is None or people.include_me(owner)
            actions[text.casefold().rstrip("."), owner] = NoteAction(text, line, owner and owner.lstrip("@"), mine)
    return sorted(actions.values(), key=lambda action: action.line)[:MOST_ACTIONS]


def _actions_under(
    lines: list[OutlineNode], people: NameRecognizer, listed: bool, owner: str | None
) -> Iterator[tuple[int, str | None, str]]:
    """Yield the line number, owner and text of each action item in a part of the outline.

    `listed` is true directly below a heading such as "Next steps", and `owner` is set below a name there.
    """
    for line in lines:
        text = line.text
        if _is_finished(line) or opens_attendee_list(text):
            if line.kind != "heading" and line.box is None:
                yield from _still_open(line, people, listed)
            if line.kind == "heading" or line.box is None:
                yield from _actions_under(
                    [child for child in line.children if child.kind == "heading"], people, False, None
                )
        elif line.kind == "table":
            yield from _rows(line, listed)
        elif line.children and is_action_heading(text):
            if not FINISHED_SECTION.search(text):
                yield from _actions_under(line.children, people, True, _named_in(text, people))
        elif listed and line.children and people.are_named(text.rstrip(":：")):
            yield from _actions_under(line.children, people, True, text.rstrip(":："))
        elif item := _item(line, people, listed):
            yield line.number, item[0] or owner, item[1]
            yield from _actions_under(line.children, people, False, None)
        else:
            if line.kind != "heading":
                yield from ((line.number_at(at), who, what) for at, who, what in _promises(line.text, people))
            goes_on = listed and line.kind != "item" and not FINISHED_SECTION.search(text)
            below = _actions_under(line.children, people, goes_on and (line.kind == "heading" or not owner), None)
            yield from (each for each in below if not (AGENDA.fullmatch(text) and ON_THE_DAY.match(each[2])))


def finished_lines(note: ParsedNote) -> list[str]:
    """Return the text of each line of a note that is ticked, struck through or marked as done."""
    found, lines = [], parse_outline(note)
    while lines:
        found += [line.text for line in lines if line.kind != "heading" and _is_finished(line)]
        lines = [child for line in lines for child in line.children]
    return found


def _is_finished(line: OutlineNode) -> bool:
    """In a row of attendees, a tick only says who came."""
    return line.box not in (None, " ", "/") or bool(FINISHED.search(line.text) and not ATTENDEES.match(line.text))


def _still_open(line: OutlineNode, people: NameRecognizer, listed: bool) -> Iterator[tuple[int, str | None, str]]:
    """In a paragraph, "(done)" within one commitment leaves the others open."""
    promises = [] if _item(line, people, listed) else list(_promises(line.text, people))
    if any(DONE_MARK in what for _, _, what in promises):
        yield from ((line.number_at(at), who, what) for at, who, what in promises if not FINISHED.search(what))
        yield from _actions_under(line.children, people, False, None)


def _named_in(heading: str, people: NameRecognizer) -> str | None:
    found = re.search(r"(?: for | [-–—] |\()([^()]+?)\)?:?$|^(.+?)['’]s ", heading)
    name = found and (found[1] or found[2])
    return name if name and people.are_known(name) else None


def _item(line: OutlineNode, people: NameRecognizer, listed: bool) -> tuple[str | None, str] | None:
    """The owner and text of a line that is marked as an action, or stands in a list of them."""
    text = line.text
    if (mark := MARK.search(text)) and (mark.start() == 0 or line.kind != "heading"):
        before = text[: mark.start()].strip(" :-–—")
        owner, rest = _split_owner(text[mark.end() :], people)
        if mark["whose"] and mark[0].startswith(("AI ", "AP ")) and not people.are_known(mark["whose"]):
            return None  # "AI Safety: a survey"
        return mark["owner"] or mark["whose"] or owner or (before if people.are_known(before) else None), rest
    if line.box or END_MARK.search(text) or (listed and line.kind == "item"):
        return _split_owner(END_MARK.sub("", text), people)
    if listed and line.kind == "text" and not line.children:
        owner, rest = _split_owner(text, people)
        return (owner, rest) if owner or text.partition(" ")[0].casefold() in VERBS else None
    return None


def _split_owner(text: str, people: NameRecognizer) -> tuple[str | None, str]:
    for pattern in (*OWNER_FIRST, *PROMISES, *OWNER_LAST):
        if (found := pattern.fullmatch(text)) and people.are_named(found["owner"].strip()):
            if "verb" in pattern.groupindex and not (_is_promise(found, people) or TAKES_OBJECT.match(found["text"])):
                continue
            return found["owner"].strip(), f"{found['text']} {(found.groupdict().get('rest') or '').strip()}".strip()
    for _, owner, _ in _promises(text, people):  # "Rename the branch. Gary will do it."
        return owner, text
    asked = text.lstrip("由请")
    starts = [" ".join(text.split()[:2]), text.partition(" ")[0]] + (
        [] if text[:1].isascii() else [asked[:3], asked[:2]]
    )
    return next((start for start in starts if people.are_known(start)), None), text  # "Sam sends the deck"


def _promises(text: str, people: NameRecognizer) -> Iterator[tuple[int, str, str]]:
    """Yield the offset, owner and task of each commitment in plain prose, such as "Priya will send the estimate"."""
    start, speaker = 0, text.partition(":")[0]
    for end, after in [*(found.span() for found in CLAUSE.finditer(text)), (len(text), 0)]:
        clause = text[start:end]
        if not clause.endswith(("?", "？")) and (found := _promise(clause, people)):
            quoted = found["owner"] == "I" and len(speaker) < start and people.are_named(speaker)
            yield start, speaker if quoted else found["owner"], found["text"]
        start = after


def _promise(clause: str, people: NameRecognizer) -> re.Match[str] | None:
    for pattern in PROMISES:
        found = pattern.fullmatch(clause)
        named = found and found["owner"].casefold() not in ("we", "我们") and people.are_named(found["owner"])
        if found and named and _is_promise(found, people):
            return found
    later = (PROMISES[0].fullmatch(clause, name.start()) for name in LATER_NAME.finditer(clause))
    return next(
        (found for found in later if found and people.are_known(found["owner"]) and found["verb"] in VERBS), None
    )


def _is_promise(found: re.Match[str], people: NameRecognizer) -> bool:
    """Return whether a matched sentence is a commitment.

    For a known name, any verb but one of state counts. Any other name needs a verb that people are commonly asked to
    do.
    """
    if "verb" not in found.re.groupindex:
        return people.are_known(found["owner"]) or "负责" in found[0]
    verb = found["verb"]
    if people.are_known(found["owner"]) and found["owner"].casefold() not in OTHERS:
        return verb.islower() and verb not in ("be", "not", "have", "miss", "the", "a", "say", "admit", "never")
    return verb in VERBS


def _rows(table: OutlineNode, listed: bool) -> Iterator[tuple[int, str | None, str]]:
    names = _cells(table.text)
    owner_at = next((at for at, name in enumerate(names) if OWNER_COLUMN.search(name)), None)
    text_at = next((at for at, name in enumerate(names) if at != owner_at and TEXT_COLUMN.search(name)), None)
    if text_at is None or not (listed or (owner_at is not None and ACTION_COLUMN.search(names[text_at]))):
        return
    for row in table.children:
        cells = _cells(row.text) + [""] * len(names)
        if not any(FINISHED.search(f": {cell}") for cell in cells):
            owner = "" if owner_at is None else cells[owner_at]
            yield row.number, None if NOTHING.fullmatch(owner) else owner, cells[text_at]


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.removeprefix("|").split("|")]
