"""Plans and applies patches to passages of text files, leaving every other byte as it is.

A patch's `before` and `after` are whole lines, each ended by "\\n" whatever the file uses. An empty `before` adds lines
at the end. None is empty too, and says that the file did not exist or should go if nothing else is in it.
"""

import asyncio
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from reach_connectors import files, save_detection
from reach_connectors.encoding import Encoding, decode, decode_with_encoding
from reach_connectors.errors import ConnectorError, Raced, Stale, Unreachable
from reach_connectors.mounts import KnownFolders
from reach_connectors.patches import Outcome, Patch
from reach_connectors.text_anchors import PatchAnchor, TextExtent, TextLines


@dataclass(frozen=True)
class TextFile:
    """The content of a text file at the moment when it was read."""

    key: str
    data: bytes | None
    """None if it does not exist."""
    text: TextLines
    encoding: Encoding
    absence: str = ""
    """Why its folder is not there now, in which case the file may well exist."""

    def spliced(self, at: int, length: int, passage: list[str]) -> bytes:
        """Return the file's bytes with some lines replaced. Raises `ConnectorError` if its encoding would lose text."""
        text = str(self.text.splice(at, length, passage))
        try:
            data = self.encoding.encode(text)
            if self.encoding.encode(str(self.text)) != (self.data or b"") or decode(data) != text:
                raise ConnectorError(f"its encoding, {self.encoding.name}, is not certain; save it as UTF-8")
        except ConnectorError as error:
            raise ConnectorError(f"{self.key} cannot be changed: {error}.") from None
        return data


@dataclass(frozen=True)
class TextFileSource:
    """A `Writable` for the text files under a folder, keyed by relative path. `open`, `append` and `edit` block."""

    source: str
    folder: Path
    only: str | None = None
    """Set when the settings name one file of the folder. That file may be a link to anywhere."""
    known: KnownFolders = field(default_factory=KnownFolders, kw_only=True)

    def path(self, key: str) -> Path:
        """Return the path for a key. Raises `ConnectorError` if it is not among this source's files."""
        if self.only is None:
            return files.resolve_inside(self.folder, key)
        if key != self.only:
            raise ConnectorError(f"{key} is not a file that the settings name.")
        return self.folder / key

    def absence(self) -> str:
        """Return a message if the folder's drive seems to be unmounted, or else ""."""
        target = Path(os.path.realpath(self.folder / self.only)).parent if self.only else self.folder
        return self.known.absence(self.folder) or self.known.absence(target)

    def open(self, key: str, *, expected: bool = False) -> TextFile:
        """Read a file, which need not exist. An `expected` one is given a moment to come back."""
        if absence := self.absence():
            return TextFile(key, None, TextLines.parse(""), Encoding(), absence)
        data = files.read(self.path(key), expected=expected)
        try:
            text, encoding = decode_with_encoding(data or b"")
        except ConnectorError as error:
            raise ConnectorError(f"{key} cannot be read: {error}.") from None
        return TextFile(key, data, TextLines.parse(text), encoding)

    def append(self, file: TextFile, text: str) -> Patch:
        """Plan to add text on lines of its own at the end of a file, or to create the file with it."""
        lines = TextLines.parse(text.rstrip("\r\n")).lines
        if not lines:
            raise ConnectorError("There is no text to add.")
        return self._plan(file, len(file.text.lines), None if file.data is None else "", lines)

    def edit(self, file: TextFile, line: int, lines: list[str]) -> Patch:
        """Plan to put one or more lines in place of a line, counted from 1."""
        return self._plan(file, line - 1, file.text.lines[line - 1] + "\n", lines)

    def splice(self, file: TextFile, at: int, length: int, lines: list[str]) -> Patch:
        """Plan to put lines in place of `length` lines from the index `at`. With a length of 0 they are inserted."""
        before = "".join(line + "\n" for line in file.text.lines[at : at + length])
        return self._plan(file, at, None if file.data is None else before, lines)

    async def rebase(self, patch: Patch) -> Patch:
        return await asyncio.to_thread(self._rebase, patch)

    async def write(self, patch: Patch) -> None:
        await asyncio.to_thread(self._write, patch)

    async def outcome(self, patch: Patch) -> Outcome:
        return await asyncio.to_thread(self._outcome, patch)

    def _plan(self, file: TextFile, at: int, before: str | None, lines: list[str]) -> Patch:
        file.spliced(at, len(_lines(before)), lines)  # refuse now what could not be written later
        anchor = replace(PatchAnchor.of(file.text, at, _lines(before), lines), planned=TextExtent.of(file.text))
        return Patch(self.source, file.key, before, "".join(line + "\n" for line in lines), hint=anchor.dump())

    def _reopen(self, patch: Patch) -> TextFile:
        """Read a patch's file once nobody is saving it. Raises `Unreachable` if its drive or folder is missing."""
        save_detection.wait_until_quiet(self.path(patch.key))
        file = self.open(patch.key, expected=patch.before is not None)
        if absence := file.absence or self.absence():
            raise Unreachable(absence)
        if file.data is None and patch.before is not None and not self.folder.is_dir():
            raise Unreachable(f"The folder {self.folder} is not there now.")
        return file

    def _rebase(self, patch: Patch) -> Patch:
        file, anchor, path = self._reopen(patch), PatchAnchor.load(patch.hint), self.path(patch.key)
        if file.data is not None and not save_detection.is_own_write(path):
            if anchor.planned and anchor.planned.is_cut_short(file.text):
                raise Stale(f"{patch.key} has lost text since this was planned. Check that it is whole.")
            if anchor.written and anchor.written.is_cut_short(file.text):  # an undo has no fresh plan to show
                save_detection.wait_until_quiet(path, suspect=True)
                file = self._reopen(patch)
        at, old, new = _locate(file, patch), _lines(patch.before), _lines(patch.after)
        if old and not (patch.takes_back and new) and not self._is_whole(file, at, len(old)):
            raise Stale(f"The passage in {patch.key} has been added to.")
        written = TextExtent.of(file.text.splice(at, len(old), new))
        return replace(
            patch,
            before=None if file.data is None else patch.before or "",
            after=None if patch.after is None and file.text.lines == old else patch.after or "",
            version=files.version(file.data),
            hint=replace(PatchAnchor.of(file.text, at, old, new), written=written).dump(),
        )

    def _is_whole(self, file: TextFile, at: int, length: int) -> bool:
        """Whether these lines are still all of the item that a patch changes. An item of one line always is."""
        return True

    def _write(self, patch: Patch) -> None:
        file = self._reopen(patch)
        if patch.version is None or files.version(file.data) != patch.version:
            raise Raced(f"{patch.key} changed while Reach was writing it.")
        data = file.spliced(_locate(file, patch), len(_lines(patch.before)), _lines(patch.after))
        files.replace(self.path(patch.key), patch.version, None if patch.after is None else data)
        self.absence()  # the write may have made the folder, which is known from now on

    def _outcome(self, patch: Patch) -> Outcome:
        try:
            file = self._reopen(patch)
        except Unreachable:
            raise
        except ConnectorError as error:
            raise Unreachable(str(error)) from error
        if files.version(file.data) == patch.version:
            return "not_written"
        if file.data is None:
            return "written" if patch.after is None else "not_written" if patch.before is None else "unknown"
        return _infer_outcome(file.text, PatchAnchor.load(patch.hint), _lines(patch.before), _lines(patch.after))


def _lines(passage: str | None) -> list[str]:
    return (passage or "").split("\n")[:-1]


def _locate(file: TextFile, patch: Patch) -> int:
    if file.data is None and patch.before is not None:
        raise Stale(f"{patch.key} has been moved or deleted.")
    at = PatchAnchor.load(patch.hint).locate(file.text, _lines(patch.before), _lines(patch.after))
    if at is None:
        raise Stale(f"The passage in {patch.key} has been changed or removed.")
    return at


def _infer_outcome(text: TextLines, anchor: PatchAnchor, old: list[str], new: list[str]) -> Outcome:
    """Decide whether a change was written to a file that may have been edited since."""
    if text.digest == anchor.seen(new).text:
        return "written"
    has_old, has_new = _holds(text, anchor, old, new), _holds(text, anchor, new, old)
    if has_old == has_new:
        return "unknown"
    return "written" if has_new else "not_written"


def _holds(text: TextLines, anchor: PatchAnchor, passage: list[str], other: list[str]) -> bool:
    if not passage:  # any line after the old last one may be the added text, since reworded or ticked
        return anchor.is_at_end(text) and len(text.find(other)) < anchor.seen(other).places
    return len(text.find(passage)) >= anchor.seen(passage).places and anchor.locate(text, passage, other) is not None
