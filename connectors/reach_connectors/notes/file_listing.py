"""Lists the note files in the notes folders."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from reach_connectors.folder_watch import is_hidden

SUFFIXES = (".md", ".markdown", ".txt")


@dataclass(frozen=True, slots=True)
class NoteFile:
    """The location, size and modification time of one note file."""

    folder: str
    path: str
    size: int
    modified: float
    stamp: str
    """Differs whenever the file does."""


@dataclass
class NoteListing:
    """The note files that were found, and a message for each path that could not be read."""

    files: dict[str, NoteFile] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    """Both are keyed by whole path."""
    unseen: dict[str, str] = field(default_factory=dict)
    """The stamps of the known notes that were not found."""
    count: int = 0
    """How many notes were found, the unchanged ones included."""
    unread: Counter[str] = field(default_factory=Counter)
    """How many other files there are, by suffix."""
    mark: Callable[[str], str] = field(kw_only=True)
    """Gives what a note's stamp holds besides the state of its file."""


def is_note(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_logseq_folder(folder: str) -> bool:
    """Whether a folder is the one in which Logseq keeps a graph's settings, and old copies of its pages."""
    return folder.endswith("/logseq") and Path(folder, "config.edn").is_file()


def is_inside(file: Path, folders: Collection[Path]) -> bool:
    """Whether the file, wherever its links lead, is in a visible part of one of the folders."""
    real = Path(os.path.realpath(file))
    roots = (os.path.realpath(folder) for folder in folders)
    return any(real.is_relative_to(root) and not is_hidden(real.relative_to(root)) for root in roots)


def list_notes(
    folder: Path,
    under: str,
    folders: Collection[Path],
    known: dict[str, str] | None = None,
    mark: Callable[[str], str] = lambda _: "",
) -> NoteListing:
    """List the notes at or below the relative path `under`, where "" is the whole folder.

    Any of the other `folders` that is nested in this one is skipped. A note that still has the stamp that `known`
    gives for it is only counted, so that a rescan of a large vault holds no record of each. `known` is used up.
    """
    listing = NoteListing(unseen=known or {}, mark=mark)
    others = {str(other) for other in folders if other != folder}
    above = [folder / parent for parent in Path(under).parents[:-1]]
    if any(str(parent) in others or os.path.islink(parent) for parent in above):  # noqa: PTH114 (Path's can raise)
        return listing
    if any(is_logseq_folder(str(parent)) for parent in above):
        return listing
    paths = [under]
    while paths:
        path = paths.pop()
        file = f"{folder}/{path}".removesuffix("/")
        try:
            if file not in others and not is_logseq_folder(file):
                paths += _visit(listing, file, folder, path, folders)
        except OSError as error:
            if not path or not isinstance(error, FileNotFoundError | NotADirectoryError):
                listing.problems[file] = f"{path or f'The notes folder {folder}'} cannot be read: {error.strerror}."
        except UnicodeEncodeError:
            listing.problems[file] = f"{os.fsencode(path).decode(errors='replace')} is left out: its name is not UTF-8."
    return listing


def _visit(listing: NoteListing, file: str, folder: Path, path: str, folders: Collection[Path]) -> list[str]:
    """Add one path to the listing, and return the paths in it."""
    found = os.lstat(file) if path else None
    if found is None or stat.S_ISDIR(found.st_mode):
        names = os.listdir(file)  # noqa: PTH208 (making a Path of each name would triple the time of a listing)
        return [f"{path}/{name}".lstrip("/") for name in names if name[0] != "." and name != "node_modules"]
    if stat.S_ISLNK(found.st_mode):
        if fault := _link_fault(Path(file), folders):
            listing.problems[file] = f"{path.encode().decode()} is left out: it is a link {fault}."
    elif stat.S_ISREG(found.st_mode) and is_note(path):
        path.encode()
        stamp = f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}{listing.mark(path)}"
        listing.count += 1
        if listing.unseen.pop(file, None) != stamp:
            listing.files[file] = NoteFile(str(folder), path, found.st_size, found.st_mtime, stamp)
    else:
        listing.unread[Path(path).suffix.lower()] += 1
    return []


def _link_fault(link: Path, folders: Collection[Path]) -> str | None:
    """Return why a symbolic link's target is left out, or None if nothing is lost.

    No link is followed, but a target inside the notes folders is listed where it really is.
    """
    try:
        target = link.resolve(strict=True)
    except RuntimeError:
        return "in a loop"
    except OSError as error:
        return f"that cannot be followed ({error.strerror})"
    if link.parent.resolve().is_relative_to(target):
        return "in a loop"
    if (target.is_dir() or is_note(link.name)) and not is_inside(target, folders):
        return "out of the notes folders. To include what it leads to, add that folder under [[notes]]"
    return None
