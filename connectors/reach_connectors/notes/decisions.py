"""Finds the decisions in a meeting's notes."""

import re
from collections.abc import Collection, Iterator

from reach_connectors.notes.action_items import NOTHING, is_action_heading
from reach_connectors.notes.note import ParsedNote
from reach_connectors.notes.outline import OutlineNode, parse_outline

_NAME = r"decisions?|decided|agreed|agreements?|resolutions?|resolved|outcomes?|conclusions?"
_CHINESE = r"决定|决议|结论|决策"
SECTION = re.compile(
    rf"[\W\d]*(?:(?:key|main|our|what we|we) )?(?:{_NAME})(?: made| taken| reached| (?:and|&) \w+)?\W*"
    rf"|(?:\w、)?\w{{0,2}}(?:{_CHINESE})(?:事项)?\W*",
    re.IGNORECASE,
)
LABEL = re.compile(rf"\[?(?:{_NAME}|{_CHINESE})(?:\s*[:：\]]| [-–—]+ )\s*", re.IGNORECASE)
STATED = re.compile(
    r"(?:^|\b(?:we|team|group|board|all|everyone|was|have|has) )(?:decided|agreed|settled on)\b(?! (?:by|with)\b)"
    r"|(?:^|我们|会议|大家|一致|最终)(?:决定|同意)",
    re.IGNORECASE,
)
UNDECIDED = re.compile(r"\b(?:nothing|nobody|until|unless|once|if|whether)\b.*\b(?:decided|agreed)\b|[?？]$", re.I)


def find_decisions(note: ParsedNote, skip: Collection[int]) -> list[tuple[int, str]]:
    """Return the number and text of each line that records a decision. Lines in `skip` are omitted."""
    found = _decisions_under(parse_outline(note), listed=False)
    return [(line, text) for line, text in found if line not in skip and not NOTHING.fullmatch(text)]


def _decisions_under(lines: list[OutlineNode], listed: bool) -> Iterator[tuple[int, str]]:
    for line in lines:
        text = line.text
        if line.kind == "table" or is_action_heading(text):
            yield from _decisions_under([child for child in line.children if child.kind == "heading"], False)
        elif SECTION.fullmatch(text):
            yield from _decisions_under(line.children, True)
        elif label := LABEL.match(text):
            yield line.number, text[label.end() :]
            yield from _decisions_under(line.children, False)
        elif line.kind == "heading" or text.endswith((":", "：")):
            yield from _decisions_under(line.children, listed or bool(STATED.search(text)))
        else:
            if listed or (STATED.search(text) and not UNDECIDED.search(text)):
                yield line.number, text
            yield from _decisions_under(line.children, listed and line.kind == "text")
