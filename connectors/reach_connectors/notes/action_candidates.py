"""Picks the lines of a meeting's notes that may be action items though no rule finds them, for a model to judge."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from reach_connectors.notes.action_item_owners import EVERYONE, VERBS, NameRecognizer, opens_attendee_list
from reach_connectors.notes.action_items import FINISHED, FINISHED_SECTION, NoteAction
from reach_connectors.notes.note import ParsedNote
from reach_connectors.notes.outline import OutlineNode, parse_outline

MOST_CANDIDATES = 30
WHOLE_LINE = 200
"""A longer paragraph is asked about sentence by sentence."""
LONGEST_SENTENCE = 400

COMMITTING = re.compile(
    r"\bwill\b(?! (?:also )?be (?!able|sent|\w+ed\b|\w+ing\b))|['’]ll\b"
    r"|\b(?:going|plans?|planning|agreed?|intends?|promised|offer\w*|volunteer\w*) to\b|\bvolunteer"
    r"|\b(?:please|action item|follow.?up|assigned|takes? (?:on|over))\b|\b(?:asked|asks|requested) (?:\w+ ){0,3}to\b"
    r"|(?-i:\b[A-Z]\w+ (?:can|could|to)) (?!be\b)(?P<verb>\w+)|负责|跟进|交给|安排|麻烦|答应|[请将]|会(?!议)|之前",
    re.IGNORECASE,
)
REPORTING = re.compile(
    r"(?:\w+ed|said|gave|thinks?|thought|says|suggests|mentions|notes|updates|comments|asks|spoke|was|had|made|got)\b"
)
_NAME = r"(?=(?P<name>@?[A-Z]\w*(?: [A-Z]\w+)?(?: (?:and|&) [A-Z]\w+)?|me\b))(?P=name)"
OWNERS = [
    re.compile(rf"(?i:\b(?:ask(?:ed|s)?|assigned to|left to|falls to|up to|over to)) {_NAME}"),
    re.compile(
        rf"(?<!\w){_NAME}(?:['’](?:ll|m|d)| (?:will|can|could|should|to|is|am|are|\w+ing|\w+ to|takes?|\w+ed))\b"
    ),
    re.compile(r"(?:^|交给|[由请，。]|麻烦)(?=(?P<name>[\u4e00-\u9fff]{2}))"),
    re.compile(r"(?:^|交给|[由请，。]|麻烦)(?=(?P<name>我(?!们)|[\u4e00-\u9fff]{3}))"),
    re.compile(rf"(?:[-–—(]|\b(?:is|['’]s) (?:on|with)) ?{_NAME}\W*$"),
]
NOT_MINUTED = re.compile(r"\W*(?:agenda|regrets|apologies|backlog|future .*topics|议程)\W*$", re.IGNORECASE)
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s+[^a-z]|$)|[。！？]|$)")


def find_candidates(note: ParsedNote, found: list[NoteAction], my_names: Iterable[str]) -> list[NoteAction]:
    """Return the lines worth asking about, besides the items that were `found`. Of too many, the likeliest are kept."""
    people = NameRecognizer(note, my_names)
    ranked = [
        (rank, _as_action(text, line, people))
        for line, text in _sentences(parse_outline(note), found)
        if (rank := _likelihood(text, people))
    ]
    kept = sorted(ranked, key=lambda each: -each[0])[:MOST_CANDIDATES]
    return sorted((candidate for _, candidate in kept), key=lambda candidate: candidate.line)


def _as_action(text: str, line: int, people: NameRecognizer) -> NoteAction:
    """Its owner is the person whom the line has do something. With no owner it is nobody's, not even the person's."""
    names = (found["name"] for pattern in OWNERS for found in pattern.finditer(text))
    owner = next((name for name in names if name.casefold() not in EVERYONE and people.are_known(name)), None)
    return NoteAction(text, line, owner and owner.lstrip("@"), owner is not None and people.include_me(owner))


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


def _likelihood(text: str, people: NameRecognizer) -> int:
    """Rank a line: 3 for words of commitment, 2 for an order, 1 for a name that is not merely quoted, and else 0."""
    words = re.findall(r"\w+", re.sub(r"https?://\S+", "", text))
    if text.endswith(("?", "？")) or (len(words) < 3 and text.isascii()) or len(text) < 6:
        return 0
    if any(not each["verb"] or each["verb"] in VERBS for each in COMMITTING.finditer(text)):
        return 3
    if (words[0].casefold() in VERBS and words[0].casefold() != "do") or (words[0] == "To" and words[1] in VERBS):
        return 2
    after_names = [word for before, word in pairwise(words) if _is_name(before, people)]
    said = [word for word in after_names if word.islower() and word != "and"]
    return int(bool(said and not any(map(REPORTING.match, said))) or _is_name(words[-1], people))


def _is_name(word: str, people: NameRecognizer) -> bool:
    return word[0].isupper() and people.are_known(word)
