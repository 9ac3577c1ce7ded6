"""Parses a Logseq page into its blocks: each a bullet, the lines that go on from it, and the blocks nested under it."""

import re
from dataclasses import dataclass, field

BULLET = re.compile(r"([ \t]*)-(?:[ \t\xa0]+|$)")
PROPERTY = re.compile(r"[ \t]*(?:- )?([\w-]+)::(?:\s+(.*))?$")
_BARE_HEADING = re.compile(r"()(?=#{1,6} )")
_OPENS = re.compile(r"(```|~~~)[^`~]*$|#\+BEGIN_|:LOGBOOK:", re.IGNORECASE)
_CLOSES = re.compile(r"```|~~~|#\+END_|:END:", re.IGNORECASE)


@dataclass
class Block:
    """One block. Its positions are indexes into the page's lines, and an end is just past the last line."""

    start: int
    indent: str
    text_at: int
    """Where its text begins on its first line."""
    end: int
    tree_end: int
    """The end of the last block that is nested under it."""
    parent: "Block | None" = None
    body: list[int] = field(default_factory=list)
    """Its further lines, without code, quotes and the logbook."""
    properties: dict[str, str] = field(default_factory=dict)

    @property
    def in_template(self) -> bool:
        block: Block | None = self
        while block and "template" not in block.properties:
            block = block.parent
        return block is not None


def parse_blocks(lines: list[str]) -> list[Block]:
    """Return a page's blocks in order. A heading at the left edge is a block too, as Logseq writes a page's first."""
    blocks: list[Block] = []
    path: list[Block] = []
    verbatim = False
    for at, line in enumerate(lines):
        bullet = BULLET.match(line) or _BARE_HEADING.match(line)
        if bullet and verbatim and path and _width(bullet[1]) <= _width(path[-1].indent) and line.lstrip()[0] == "-":
            verbatim = False  # what a block leaves open ends with it
        text = line[bullet.end() if bullet else 0 :].strip()
        if verbatim:
            verbatim = not _CLOSES.match(line.strip())
        else:
            verbatim = bool(_OPENS.match(text))
            if bullet:
                while path and _width(path[-1].indent) >= _width(bullet[1]):
                    path.pop()
                blocks.append(Block(at, bullet[1], bullet.end(), at, at, path[-1] if path else None))
                path.append(blocks[-1])
            elif path and not verbatim:
                path[-1].body.append(at)
            if path and (found := PROPERTY.match(line)):
                path[-1].properties[found[1].lower()] = (found[2] or "").strip()
        if path and line.strip():
            path[-1].end = at + 1
            for block in path:
                block.tree_end = at + 1
    return blocks


def as_blocks(lines: list[str], indent: str = "") -> list[str]:
    """Turn lines of Markdown into blocks: each list item, heading and paragraph becomes one."""
    blocks, opens, fenced = [], True, False
    for line in lines:
        if fenced:
            blocks.append(f"  {line}")
        elif item := re.match(r"([ \t]*)[-*+](?: |$)", line):
            blocks.append(f"{item[1]}- {line[item.end() :]}".rstrip())
        elif line.strip():
            blocks.append(f"- {line.strip()}" if opens or _BARE_HEADING.match(line) else f"  {line}")
        fenced ^= line.lstrip().startswith("```")
        opens = not line.strip() or bool(_BARE_HEADING.match(line))
    return [indent + line for line in blocks]


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))
