"""Resolves a path, name or wikilink to a note, and refuses one outside the notes folders."""

import asyncio
import os
import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from reach_connectors.folder_watch import is_hidden
from reach_connectors.notes import note as note_files
from reach_connectors.notes.file_listing import SUFFIXES, is_inside, is_note
from reach_connectors.notes.tokenizer import STOP_WORDS, key_terms
from reach_connectors.notes.vaults.date_formats import parse_day
from reach_connectors.notes.vaults.vault import ISO_FORMAT, Vault, normalise_path
from reach_daemon.errors import InvalidArguments, NotAllowed, NotFound
from reach_daemon.sources.notes import Notes
from reach_daemon.toolbox.languages.daily_notes import days_away
from reach_daemon.toolbox.notes.best_passages import NO_FOLDER
from reach_daemon.toolbox.title_matching import ambiguous_error

CANDIDATES = 200
LONGEST_NAME = 245


@dataclass(frozen=True)
class NoteLocation:
    """Where a note is or would be. `id` and `title` let it be offered as a candidate."""

    folder: Path
    path: str
    title: str = ""

    @property
    def id(self) -> str:
        return str(self.folder / self.path)


def resolve_links(place: NoteLocation, folders: list[Path]) -> NoteLocation:
    """Follow symbolic links to the note that a write would change, which the preview and standing rules must name."""
    real = Path(os.path.realpath(place.id))
    for folder in (place.folder, *folders):
        if real.is_relative_to(root := os.path.realpath(folder)) and is_note(real.name):
            return NoteLocation(folder, real.relative_to(root).as_posix(), place.title)
    raise NotAllowed(f"{place.path} is a link to something other than a note.")


async def find_note(notes: Notes, asked: str) -> NoteLocation | None:
    """Find the note at a path. A bare name or a wikilink may also mean a note in any folder, by its name or title.

    Words such as "today's note" mean a daily note, whose place is returned even if it does not exist yet.
    """
    if not notes.folders:
        raise NotFound(NO_FOLDER)
    if (away := days_away(asked)) is not None:
        return await daily_note_location(notes, notes.today() + timedelta(days=away))
    for place in await asyncio.to_thread(_possible_locations, notes.folders, asked):
        if await asyncio.to_thread(os.path.isfile, place.id):
            return place
    name = _without_wikilink(asked)
    vaults = (await notes.vaults()).values()
    if (day := parse_day(ISO_FORMAT, name)) and any(vault.daily_folder is not None for vault in vaults):
        daily = await daily_note_location(notes, day)
        if await asyncio.to_thread(os.path.isfile, daily.id):
            return daily
    nested = "/" in name
    name = Path(name).stem if is_note(name) and not nested else name
    words = [word for word in re.findall(r"[^\W_]+", name.lower()) if word not in STOP_WORDS]
    places = [
        NoteLocation(Path(entry.folder), entry.path, entry.title) for entry in await notes.named(words[:10], CANDIDATES)
    ]
    if nested:  # a path that is not there, unless it is a whole title, as that of a page in a Logseq namespace is
        places = [place for place in places if place.title.casefold() == name.casefold()]
    found = _best_matches(places, name, loosely=not is_note(asked))
    if len(found) > 1:
        raise ambiguous_error(found, "note", lambda place: place.path if len(notes.folders) == 1 else place.id)
    # The catalogue can be a moment behind, and the note may since have become a link.
    return next((place for place in found if is_inside(Path(place.id), notes.folders)), None)


async def daily_note_location(notes: Notes, day: date) -> NoteLocation:
    """Return where a day's note is or would be, in the first notes folder that is set up for daily notes.

    If none is, the note is named for its date, and goes beside the latest such note that is not a meeting's.
    """
    vaults = [(folder, vault) for folder, vault in (await notes.vaults()).items() if vault.daily_folder is not None]
    for folder, vault in vaults:
        if (name := vault.daily_name(day)).startswith(vault.within):
            return await asyncio.to_thread(_daily_file, folder, vault, name.removeprefix(vault.within), day)
    if vaults:
        raise NotAllowed(
            f"The daily notes of {vaults[0][1].root} are outside the notes folders. "
            "Add their folder under [[notes]], or set `daily_folder` there."
        )
    name = f"{day}.md"
    named = await notes.named([name, f"{day:%Y-%m-}", f"{day.year}-", f"{day.year - 1}-"], CANDIDATES)
    others = [each for each in named if parse_day(ISO_FORMAT, Path(each.path).stem) and not each.meeting]
    if not (latest := max(others, key=lambda each: (Path(each.path).name == name, each.day), default=None)):
        return NoteLocation(notes.folders[0], name)
    beside = Path(latest.path).with_name(name)
    by_date = re.search(r"\d{4}", str(beside.parent)) and not latest.path.endswith(name)  # which may be another month's
    return NoteLocation(Path(latest.folder), name if by_date else beside.as_posix())


def _daily_file(folder: Path, vault: Vault, path: str, day: date) -> NoteLocation:
    """The day's note may be there under another spelling, as when its name has a weekday in another language."""
    place = _possible_locations([folder], path)[0]
    if Path(place.id).exists():
        return place
    beside = sorted(file.relative_to(folder).as_posix() for file in Path(place.id).parent.glob("*.md"))
    found = next((other for other in beside if vault.day_of(other) == day), None)
    return _possible_locations([folder], found)[0] if found else place


def _best_matches(places: list[NoteLocation], name: str, loosely: bool) -> list[NoteLocation]:
    """Return the notes with exactly this name, else with the same words, else, if `loosely`, with them among others."""
    asked = set(key_terms(name)) - {"note", "file"}
    names = {place: (Path(place.path).stem, place.title) for place in places}
    held = {place: [set(key_terms(each)) - {"note", "file"} for each in names[place]] for place in places}
    return (
        [place for place in places if name.casefold() in map(str.casefold, names[place])]
        or [place for place in places if asked and asked in held[place]]
        or [place for place in places if loosely and asked and any(asked <= each for each in held[place])]
    )


def _possible_locations(folders: list[Path], asked: str) -> list[NoteLocation]:
    """Where the path could be, in the order of the folders. Refuses one that is in none of them."""
    path = _without_wikilink(asked)
    if re.search(r"[\x00-\x1f\ud800-\udfff]", path) or not Path(path).name or path.endswith("/"):
        raise InvalidArguments(f"{asked!r} is not the name of a note.")
    if any(len(part.encode()) > LONGEST_NAME for part in Path(path).parts):
        raise InvalidArguments(f"A note's name can be {LONGEST_NAME} bytes long at most.")
    path = os.path.expanduser(path)  # noqa: PTH111 (Path's raises for "~nobody")
    names = [path] if is_note(path) else [path + suffix for suffix in SUFFIXES]
    files = [(folder, Path(os.path.normpath(folder / name))) for folder in folders for name in names]
    places = [
        NoteLocation(folder, file.relative_to(folder).as_posix())
        for folder, file in files
        if file.is_relative_to(folder) and not is_hidden(file.relative_to(folder)) and is_inside(file, [folder])
    ]
    if not any(place.id.endswith(Path(names[0]).name) for place in places):
        raise NotAllowed(f"{asked} is outside the notes folders, or in a hidden one.")
    return places


async def new_note_location(notes: Notes, asked: str) -> NoteLocation:
    """Return where a new note of this name would be created. A bare name goes where the vault puts new notes."""
    vault, name = (await notes.vaults())[notes.folders[0]], _without_wikilink(asked)
    if (day := parse_day(ISO_FORMAT, name)) and vault.daily_folder is not None:
        return await daily_note_location(notes, day)
    place = await asyncio.to_thread(_new_location, notes.folders, asked)
    usual = f"{normalise_path(vault.new_notes)}/"
    if "/" in name or not usual.startswith(vault.within) or usual in ("/", vault.within):
        return place
    return await asyncio.to_thread(_new_location, notes.folders, usual.removeprefix(vault.within) + place.path)


def _new_location(folders: list[Path], asked: str) -> NoteLocation:
    place = _possible_locations(folders, asked)[0]
    if not place.folder.is_dir():
        raise NotFound(f"The notes folder {place.folder} is not there.")
    if not is_note(asked) and (place.folder / place.path.removesuffix(SUFFIXES[0])).is_file():
        raise InvalidArguments(f"{asked} is not a note: those end in {', '.join(SUFFIXES)}.")
    return place


def _without_wikilink(asked: str) -> str:
    link = note_files.WIKILINK.fullmatch(asked)
    return link[1].strip() if link else asked
