"""Parses a note file into its lines, front matter, title, tags, aliases, links and date."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import dropwhile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from reach_connectors import files
from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_connectors.notes.dates import find_date
from reach_connectors.notes.logseq_blocks import BULLET, PROPERTY

LARGEST_NOTE = 10 * 2**20
LARGEST_FRONT_MATTER = 50_000
LONGEST_TITLE = 200
DATE_KEYS = ("date", "meeting_date", "meeting date", "日期", "created", "date created")

FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
NOT_PROSE = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*?(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?P<code>`[^`\n]+`)|<!--.*?(?:-->|\Z)|%%.*?%%",
    re.DOTALL | re.MULTILINE,
)
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
TAG = re.compile(r"(?<!\S)#(?![\d/-]+(?![\w/-]))(\w[\w/-]*)")
LINKED_TAG = re.compile(r"(?<!\S)#\[\[([^\[\]\n]+)\]\]")
WIKILINK = re.compile(r"\[\[([^\[\]|#\n]*)(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]*))?\]\]")
DATE_LINE = re.compile(r"[\s*_-]*(?:date|when|日期|时间|会议时间)[*_]*\s*[:：]", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedNote:
    """A Markdown or text note, split into lines, with its front matter parsed."""

    path: str
    """Relative to its notes folder, with forward slashes."""
    lines: list[str]
    front: dict[str, Any]
    """The front matter, with keys in lower case and every value as text."""
    body: int
    """How many lines the front matter takes."""
    daily: date | None = None
    """Its day, if the vault's settings make it a daily note."""

    @cached_property
    def prose(self) -> list[str]:
        """The note's lines, with front matter, fenced code and comments blanked."""
        text = NOT_PROSE.sub(
            lambda found: found["code"] or "\n" * found[0].count("\n"), "\n".join(self.lines[self.body :])
        )
        return [""] * self.body + text.split("\n")

    @cached_property
    def title(self) -> str:
        """The title in the front matter, or else a heading that opens the note, or else the file's name."""
        heading = HEADING.match(next((line for line in self.prose if line.strip()), ""))
        titles = (*self.values("title"), heading[2].strip(" #*") if heading else "", self._page_name)
        return " ".join(next(filter(None, titles), "").split())[:LONGEST_TITLE]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def _page_name(self) -> str:
        """The file's name with Logseq's escapes undone: it saves the page `a/b?` as `a___b%3F`."""
        return re.sub(r"(?<=[^_])___(?=[^_])", "/", unquote(self.name))

    @cached_property
    def tags(self) -> list[str]:
        listed = re.findall(r"\[\[([^\[\]]+)\]\]|([^\s,，#]+)", " ".join(self.values("tags", "tag")))
        prose = "\n".join(self.prose)
        return list(dict.fromkeys([*map("".join, listed), *TAG.findall(prose), *LINKED_TAG.findall(prose)]))

    @property
    def aliases(self) -> list[str]:
        return self.values("aliases", "alias")

    @property
    def links(self) -> list[str]:
        targets = (found[1].strip(" \\") for found in WIKILINK.finditer("\n".join(self.prose)))
        return list(dict.fromkeys(filter(None, targets)))

    @cached_property
    def day(self) -> date | None:
        """A daily note's day, else the date in the front matter, the path, the title or an early "Date:" line."""
        if self.daily:
            return self.daily
        stated = filter(DATE_LINE.match, self.prose[self.body : self.body + 10])
        places = (*self.values(*DATE_KEYS[:4]), self.name, self.path, *self.values(*DATE_KEYS[4:]), self.title, *stated)
        return next(filter(None, map(find_date, places)), None)

    def values(self, *keys: str) -> list[str]:
        """Return the non-empty front-matter values of these keys, with lists flattened."""
        found = (self.front.get(key) for key in keys)
        items = (item for value in found for item in (value if isinstance(value, list) else [value]))
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def parse_note(path: str, text: str) -> ParsedNote:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.removesuffix("\n").split("\n")
    found = FRONT_MATTER.match(text[:LARGEST_FRONT_MATTER])
    front = _front_matter(found[1] or "") if found else None
    if found is None or front is None:
        return ParsedNote(path, lines, _page_properties(lines), 0)
    return ParsedNote(path, lines, front, found[0].rstrip("\n").count("\n") + 1)


def read_note(folder: Path, path: str, daily: date | None = None) -> ParsedNote:
    """Read and parse a note file. Raises `ConnectorError` with the note's path and the cause."""
    data = files.read(folder / path, limit=LARGEST_NOTE)
    if data is None:
        raise ConnectorError(f"{path} has been moved or deleted.")
    try:
        text = decode(data)
    except ConnectorError as error:
        raise ConnectorError(f"{path} cannot be read: {error}.") from error
    return replace(parse_note(path, text), daily=daily)


def _page_properties(lines: list[str]) -> dict[str, Any]:
    """Parse the `key:: value` lines that open a Logseq page. Its tags and aliases are lists."""
    properties: dict[str, Any] = {}
    for at, line in enumerate(dropwhile(lambda line: not line.strip(), lines)):
        if not (found := PROPERTY.match(line)) or (at and BULLET.match(line)):
            break
        key, value = found[1].lower(), found[2] or ""
        items = [item.strip(" #[]") for item in re.findall(r"\[\[.*?\]\]|[^,，\[#]+", value)]
        if key == "tags":
            properties[key] = [f"[[{item}]]" for item in items if item]
        else:
            properties[key] = items if key == "alias" else value
    return properties


def _front_matter(text: str) -> dict[str, Any] | None:
    """Parse YAML front matter. Return None if the text is only prose between two horizontal rules."""
    import yaml

    try:
        # The base loader leaves "no", "1.10" and "2027-02-30" as the text that was typed.
        loaded = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        # People type `title: Sync: budget`, which is not YAML.
        pairs = re.findall(r"^(\w[\w ]*):[ \t]*(.+)", text, re.MULTILINE)
        loaded = {key: value.strip("[]\"' ") for key, value in pairs} or None
    return {str(key).lower(): value for key, value in loaded.items()} if isinstance(loaded, dict) else None
