"""Which files in the notes folders are notes, and when they change."""

import asyncio
import os
import stat
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

SUFFIXES = (".md", ".markdown", ".txt")
RETRY_SECONDS = 2
POLL_SECONDS = 30
QUIET_SECONDS = 300


@dataclass(frozen=True)
class NoteFile:
    folder: str
    path: str
    size: int
    modified: float
    stamp: str
    """Differs whenever the file does."""


@dataclass
class Listing:
    files: dict[str, NoteFile] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    """Both are keyed by whole path."""


def is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "node_modules" for part in path.parts)


def is_note(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_inside(file: Path, folders: Collection[Path]) -> bool:
    """Whether the file, wherever its links lead, is in a visible part of one of the folders."""
    real = Path(os.path.realpath(file))
    roots = (os.path.realpath(folder) for folder in folders)
    return any(real.is_relative_to(root) and not is_hidden(real.relative_to(root)) for root in roots)


def list_notes(folder: Path, under: str, folders: Collection[Path]) -> Listing:
    """The notes at or below one path of a folder; "" is all of it. Leaves the other `folders` to their own listing."""
    listing = Listing()
    others = {str(other) for other in folders if other != folder}
    above = [folder / parent for parent in Path(under).parents[:-1]]
    if any(str(parent) in others or os.path.islink(parent) for parent in above):  # noqa: PTH114 (Path's can raise)
        return listing
    paths = [under]
    while paths:
        path = paths.pop()
        file = f"{folder}/{path}".removesuffix("/")
        try:
            if file not in others:
                paths += _visit(listing, file, folder, path, folders)
        except OSError as error:
            if not path or not isinstance(error, FileNotFoundError | NotADirectoryError):
                listing.problems[file] = f"{path or f'The notes folder {folder}'} cannot be read: {error.strerror}."
        except UnicodeEncodeError:
            listing.problems[file] = f"{os.fsencode(path).decode(errors='replace')} is left out: its name is not UTF-8."
    return listing


def _visit(listing: Listing, file: str, folder: Path, path: str, folders: Collection[Path]) -> list[str]:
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
        stamp = f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}"
        listing.files[file] = NoteFile(str(folder), path, found.st_size, found.st_mtime, stamp)
    return []


def _link_fault(link: Path, folders: Collection[Path]) -> str | None:
    """No link is followed. That loses nothing if it leads into the folders, whose notes are listed where they are."""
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


async def follow(folder: Path, changed: Callable[[str], None]) -> None:
    """Report each path that may have changed, or "" for the whole folder, until cancelled."""
    while True:
        watched = _identity(folder)
        if watched is None:
            changed("")
            while _identity(folder) is None:
                await asyncio.sleep(RETRY_SECONDS)
            continue
        try:
            await _watch(folder, watched, changed)
        except (OSError, RuntimeError, ExceptionGroup):  # out of watches, or a name that the watcher cannot read
            changed("")
            await asyncio.sleep(POLL_SECONDS)


async def _watch(folder: Path, watched: tuple[int, int], changed: Callable[[str], None]) -> None:
    """Returns when the folder itself has been removed or replaced."""
    from watchfiles import awatch

    real, quiet = folder.resolve(), 0
    changed("")  # nobody acts on this before the first await, and by then the watch is in place
    async for changes in awatch(
        real,
        watch_filter=None,
        debounce=400,
        step=100,
        rust_timeout=RETRY_SECONDS * 1000,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        paths = {Path(file).relative_to(real) for _, file in changes if Path(file).is_relative_to(real)}
        if Path() in paths or _identity(folder) != watched:
            return
        for path in paths:
            if not is_hidden(path):
                changed(path.as_posix())
        quiet += not changes
        if quiet * RETRY_SECONDS >= QUIET_SECONDS:  # network drives send no events
            quiet = 0
            changed("")


def _identity(folder: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        found = folder.stat()
        return found.st_dev, found.st_ino
    return None
