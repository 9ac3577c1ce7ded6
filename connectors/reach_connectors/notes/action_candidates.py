"""Picks the lines of a meeting's notes that may be action items though no rule finds them, for a model to judge."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from reach_connectors.notes.action_item_owners import EVERYONE, VERBS, NameRecognizer, opens_attendee_list
from reach_connectors.notes.action_items import FINISHED, FINISHED_SECTION, NoteAction
from reach_connectors.notes.note import ParsedNote
from reach_connectors.notes.outline import OutlineNode, parse_outline

MOST_CANDIDATES = 30
WHOLE_LINE = 200
"""A longer paragraph is asked about sentence by sentence."""
LONGEST_SENTENCE = 400

_NAME = r"(?=(?P<name>@?[A-Z]\w*(?: [A-Z]\w+)?(?: (?:and|&) [A-Z]\w+)?|me\b))(?P=name)"
_WILL = r"(?:will|(?:going|plans?|planning|agreed|intends?|promised|offered|volunteered) to)"
_ASIDE = r"(?:(?:also|then|still|now|be able to|try to) )?"
_TASK = rf"{_ASIDE}(?!(?:be|not|need|miss|never)\b)(?P<verb>[a-z][\w-]*)"
_CLAUSE_START = r"(?:^|[.;:?,] |\s[-–—]+>? )"
BY_NAME = [
    re.compile(rf"(?<!\w){_NAME}(?:['’]ll|(?:['’]m| is| am| are| has| have)? {_WILL}| can) {_TASK}"),
    re.compile(rf"{_CLAUSE_START}{_NAME} [^.;:?]{{1,120}}? (?:and|but) {_WILL} {_TASK}"),
    re.compile(rf"(?:{_CLAUSE_START}|- |\(){_NAME} to {_TASK}"),
    re.compile(rf"(?i:\bask(?:ed|s)?) {_NAME} to {_TASK}"),
    re.compile(rf"(?<!\w){_NAME} (?:was|is|has been) asked to {_TASK}"),
    re.compile(rf"(?i:\b(?:assigned to|left to|falls to|is on|over to)) {_NAME}(?![\w'’])"),
    re.compile(rf"(?<!\w){_NAME} (?:takes (?:on|over)|volunteer(?:ed|s))\b"),
    re.compile(r"(?:交给|麻烦|[由请])(?=(?P<name>[\u4e00-\u9fff]{2}))"),
    re.compile(r"(?:交给|麻烦|[由请])(?=(?P<name>我(?!们)|[\u4e00-\u9fff]{3}))"),
    re.compile(r"(?:^|[，。])(?P<name>我|[\u4e00-\u9fff]{2,3}?)(?:负责|跟进|安排|答应|将|会(?!议))"),
]
"""Commitments that count if `name` is somebody at the meeting."""
BY_VERB = [
    re.compile(rf"(?:{_CLAUSE_START}[Ww]ill|\b[Ww]e(?:['’]ll| will| plan to| are going to)) {_TASK}"),
    re.compile(rf"(?<!\w)[A-Z][a-z]+ (?:has )?(?:volunteered|offered|promised) to {_TASK}"),
    re.compile(rf"\baction(?: item)? (?:was )?taken to {_TASK}"),
    re.compile(rf"{_CLAUSE_START}(?P<verb>Follow)[ -]up with\b"),
]
"""Commitments with no known name, which count if `verb` is one that people are commonly asked to do."""
NOT_MINUTED = re.compile(r"\W*(?:agenda|regrets|apologies|backlog|future .*topics|议程)\W*$", re.IGNORECASE)
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s+[^a-z]|$)|[。！？]|$)")


def find_candidates(note: ParsedNote, found: list[NoteAction], my_names: Iterable[str]) -> list[NoteAction]:
    """Return the first lines in which somebody takes on a task, besides the items that were `found`.

    A small model says yes to most of what it is asked, so a line such as "The parts will arrive" is never offered.
    """
    people = NameRecognizer(note, my_names)
    candidates = (_commitment(text, line, people) for line, text in _sentences(parse_outline(note), found))
    return list(islice(filter(None, candidates), MOST_CANDIDATES))


def _commitment(text: str, line: int, people: NameRecognizer) -> NoteAction | None:
    """Its owner is the person whom the line has do something. With no owner it is nobody's, not even the person's."""
    if text.endswith(("?", "？")):
        return None
    names = (found["name"] for pattern in BY_NAME for found in pattern.finditer(text))
    if owner := next((name for name in names if name.casefold() not in EVERYONE and people.are_known(name)), None):
        return NoteAction(text, line, owner.lstrip("@"), people.include_me(owner))
    verbs = (found["verb"].casefold() for pattern in BY_VERB for found in pattern.finditer(text))
    return None if VERBS.isdisjoint(verbs) else NoteAction(text, line, None, False)


def _sentences(lines: list[OutlineNode], found: list[NoteAction]) -> Iterator[tuple[int, str]]:
    for line in lines:
        text = line.text
        label = line.kind == "heading" or text.endswith((":", "："))
        closed = label and FINISHED_SECTION.search(text)
        if line.kind == "table" or line.box or closed or NOT_MINUTED.match(text) or opens_attendee_list(text):
            yield from _sentences([child for child in line.children if child.kind == "heading"], found)
            continue
        known = [each.text for each in found if line.number <= each.line <= line.number + len(line.wraps)]
        whole = len(text) <= WHOLE_LINE and not known
        parts = [(0, text)] if whole else [(each.start(), each[0]) for each in SENTENCE.finditer(text)]
        for at, part in [] if line.kind == "heading" else parts:
            if not FINISHED.search(part) and not any(each in part or part.rstrip(".。") in each for each in known):
                yield line.number_at(at), part[:LONGEST_SENTENCE]
        if not known and not FINISHED.search(text):  # what stands under an item only explains it
            yield from _sentences(line.children, found)
