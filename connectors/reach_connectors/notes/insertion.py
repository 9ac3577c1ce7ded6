"""Finds where added text goes in a note: at its end or under a heading, and in a Logseq page as blocks."""

import re
import unicodedata
from dataclasses import dataclass

from reach_connectors.notes.logseq_blocks import as_blocks, parse_blocks
from reach_connectors.notes.note import HEADING, parse_note
from reach_connectors.notes.outline import RULE, strip_markup

_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})\s*")
_CONTAINER = re.compile(r"\s*(?:[|>]|(?:[-*+]|[0-9]{1,9}[.)])(?:\s|$))")


@dataclass(frozen=True)
class Insertion:
    """Lines to put into a note before the line of index `at`."""

    at: int
    lines: list[str]
    new_heading: bool = False


def plan_insertion(lines: list[str], added: list[str], heading: str = "", *, blocks: bool = False) -> Insertion:
    """Place lines at the end of a note, or of the text under a heading. A missing heading is added at the end."""
    if not heading:
        return Insertion(len(lines), as_blocks(added) if blocks else _set_apart(added, "".join(lines[-1:])))
    written = heading if HEADING.match(heading) else f"## {heading}"
    if blocks:
        for block in parse_blocks(lines):
            if _name(lines[block.start][block.text_at :]) == _name(heading):
                child = next((line for line in lines[block.end : block.tree_end] if line.strip()), f"{block.indent}\t")
                return Insertion(block.tree_end, as_blocks(added, child[: len(child) - len(child.lstrip())]))
        return Insertion(len(lines), [f"- {written}", *as_blocks(added, "\t")], new_heading=True)
    if (at := _section_end(lines, heading)) is not None:
        before_rule = at < len(lines) and _UNDERLINE.fullmatch(lines[at])  # which would make the text a heading
        return Insertion(at, _set_apart(added, lines[at - 1]) + [""] * bool(before_rule))
    gap = [""] if lines and lines[-1].strip() else []
    return Insertion(len(lines), [*gap, written, *added], new_heading=True)


def _set_apart(added: list[str], above: str) -> list[str]:
    """Put a blank line before plain text, which Markdown would make a part of the table, quote or list item above."""
    plain = added[0][:1].strip() and not _CONTAINER.match(added[0])
    return ["", *added] if plain and _CONTAINER.match(above) else added


def _section_end(lines: list[str], heading: str) -> int | None:
    """The index just past the last text between a heading and the next one of any level."""
    prose = parse_note("", "\n".join(lines) + "\n").prose
    headings = [
        (at, at + 1 if HEADING.match(line) else at + 2)
        for at, line in enumerate(prose)
        if HEADING.match(line) or (line[:1].isalpha() and _UNDERLINE.fullmatch("".join(prose[at + 1 : at + 2])))
    ]
    for (at, body), (end, _) in zip(headings, [*headings[1:], (len(lines), 0)], strict=False):
        if _name(prose[at]) == _name(heading):
            while end > body and (not lines[end - 1].strip() or RULE.fullmatch(lines[end - 1])):
                end -= 1
            return end
    return None


def _name(heading: str) -> str:
    """A heading's words, without its level, case, emphasis or emoji."""
    text = strip_markup(unicodedata.normalize("NFKC", heading)).casefold()
    return " ".join(re.findall(r"[^\W_]+", text)) or text.strip("# ")
