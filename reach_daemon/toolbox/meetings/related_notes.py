"""Finds the notes about the people at a meeting, and the notes that its event links to."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from reach_connectors.calendars.model import Occurrence
from reach_connectors.errors import ConnectorError
from reach_connectors.notes.note import WIKILINK, ParsedNote, read_note
from reach_connectors.notes.outline import OutlineNode, parse_outline
from reach_daemon.errors import ReachError
from reach_daemon.sources.notes import Notes
from reach_daemon.store.note_catalogue import NoteRecord
from reach_daemon.toolbox.languages import vocabulary
from reach_daemon.toolbox.meetings.people import Directory, fits, name_words
from reach_daemon.toolbox.notes.lookup import find_note
from reach_daemon.toolbox.text_overlap import HAN
from reach_daemon.wire.meetings import Citation, RelatedNote

MOST_PEOPLE = 12
MOST_LINKS = 5
CANDIDATES = 1000
POINTS = 4
LONGEST_POINT = 200
OBSIDIAN_LINK = re.compile(r"obsidian://open\?\S*?\bfile=([^&\s>)]+)")
NOTE_PATH = re.compile(r"(?<![^\s(])[\w%-][\w%/.-]*\.md\b")


async def people_notes(notes: Notes, people: list[str]) -> list[NoteRecord]:
    """Return the notes that are named like one of the people.

    A note with a first name alone, or for a person of whom only that is known, must be in a folder for people.
    """
    people = people[:MOST_PEOPLE]
    spelt = (re.findall(r"[^\W\d_]+", name)[:1] for name in people)
    # SQLite lowers only ASCII letters.
    words = {re.sub("[A-Z]", lambda letter: letter[0].lower(), word) for first in spelt for word in first}
    entries = await notes.named(sorted(words | {word for name in people for word in name_words(name)[:1]}), CANDIDATES)
    return [entry for entry in entries if any(_could_be_about(entry, name) for name in people)]


async def notes_about(people: list[str], candidates: list[NoteRecord], directory: Directory) -> list[RelatedNote]:
    """Return each person's own note, if exactly one of the candidates is."""
    found = []
    for name in people[:MOST_PEOPLE]:
        fitting = [each for each in candidates if _could_be_about(each, name) and directory.same(name, name_of(each))]
        fitting = [each for each in fitting if _in_people_folder(each)] or fitting
        fitting = [each for each in fitting if name_words(name_of(each)) == name_words(name)] or fitting
        if len(fitting) == 1:
            found += await asyncio.to_thread(_related, Path(fitting[0].folder), fitting[0].path, "person")
    return found


async def linked_notes(notes: Notes, event: Occurrence) -> list[RelatedNote]:
    """Return the notes that an event names by a wikilink, an Obsidian address or a path."""
    text = "\n".join([event.title, event.location, event.description])
    names = [link[1].strip() for link in WIKILINK.finditer(text)]
    names += map(unquote, [*OBSIDIAN_LINK.findall(text), *NOTE_PATH.findall(text)])
    found = []
    for name in list(dict.fromkeys(names))[:MOST_LINKS]:
        with suppress(ReachError):  # with its suffix, a name has to match whole
            if place := await find_note(notes, f"{name.removesuffix('.md')}.md"):
                found += await asyncio.to_thread(_related, place.folder, place.path, "link")
    return found


def name_of(entry: NoteRecord) -> str:
    """The name of the person whom a note is about."""
    return Path(entry.path).stem.lstrip("@")


def _could_be_about(entry: NoteRecord, name: str) -> bool:
    own = name_words(name_of(entry))
    if not fits(name, name_of(entry)) or len(own) > 3:
        return False
    whole = own == name_words(name) and (len(own) > 1 or bool(HAN.match(own[0])))
    return whole or _in_people_folder(entry)


def _in_people_folder(entry: NoteRecord) -> bool:
    path = Path(entry.path)
    return path.name.startswith("@") or any(map(vocabulary.PEOPLE_FOLDER.search, path.parent.parts))


def _related(folder: Path, path: str, matched: Literal["person", "link"]) -> list[RelatedNote]:
    try:
        note = read_note(folder, path)
    except ConnectorError:  # the catalogue reports a note that cannot be read
        return []
    file = str(folder / path)
    points = [Citation(text=text, path=path, line=line, file=file) for line, text in _first_points(note)]
    return [RelatedNote(title=note.title, path=path, file=file, matched=matched, points=points)]


def _first_points(note: ParsedNote) -> list[tuple[int, str]]:
    lines = [line for line in _flattened(parse_outline(note)) if line.kind in ("text", "item") and line.text]
    return [
        (line.number, line.text if len(line.text) <= LONGEST_POINT else f"{line.text[: LONGEST_POINT - 1]}…")
        for line in lines
        if line.box in (None, " ")
    ][:POINTS]


def _flattened(lines: list[OutlineNode]) -> Iterator[OutlineNode]:
    for line in lines:
        yield line
        yield from _flattened(line.children)
