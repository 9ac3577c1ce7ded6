"""Finds what declares tools: the settings, and the Python and TOML files in the tools folder."""

import os
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from reach_connectors import files
from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_daemon.config.environment import expand
from reach_daemon.config.settings import TOOL_HEADINGS, Settings
from reach_daemon.errors import SettingsError
from reach_daemon.toolbox.own_tools.python.import_groups import Group, PythonFile, groups, imported_names

MOST_FILES = 1000
LARGEST_TOML = 2 * 2**20


@dataclass(frozen=True)
class ToolSource:
    """One Python file or TOML entry that declares tools. It loads or fails alone, and is reloaded when it changes."""

    label: str
    kind: str
    """The module that loads it; or "fault", for one whose `declared` only says what is wrong."""
    declared: Any
    stamp: object = None
    file: Path | None = field(default=None, compare=False)


class ToolSourceScanner:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._in_settings = {heading: getattr(settings, heading) for heading in TOOL_HEADINGS}
        self._folder = folder
        self._parsed: dict[Path, tuple[object, dict[str, Any] | str]] = {}
        self._imports: dict[Path, tuple[object, frozenset[str]]] = {}

    def scan(self) -> dict[str, ToolSource]:
        """Return the declarations by label: those in the settings, then those in files, by name.

        A file is parsed again only if it has changed.
        """
        found = list(self._entries("reach.toml", self._in_settings))
        packages: list[str] = []
        try:
            with os.scandir(self._folder) as listed:
                entries = list(listed)
            names = sorted(each.name for each in entries if each.name.endswith((".py", ".toml")))
            packages = [each.name for each in entries if os.path.isdir(each)]  # noqa: PTH112
        except FileNotFoundError:
            names = []
        except OSError as error:
            names, found = [], [*found, ToolSource("tools", "fault", f"The folder cannot be read: {error.strerror}.")]
        names = [name for name in names if not name.startswith(".")]  # what editors and macOS leave behind
        if len(names) > MOST_FILES:
            found.append(ToolSource("tools", "fault", f"Only its first {MOST_FILES:,} files are loaded."))
        paths = [self._folder / name for name in names[:MOST_FILES]]
        stamps = {path: _stamp(path) for path in paths if path.suffix == ".py"}
        shared = [(path.name, stamp) for path, stamp in stamps.items() if _is_shared(path)]
        grouped = self._groups(stamps, packages)
        for path in paths:
            if path.suffix == ".py":
                file = PythonFile(path, grouped[path.stem])
                found.append(ToolSource(f"tools/{path.name}", "python", file, (stamps[path], shared), path))
            else:
                found += self._entries(f"tools/{path.name}", self._toml(path), path)
        return {unit.label: unit for unit in found}

    def _groups(self, stamps: dict[Path, object], packages: list[str]) -> dict[str, Group]:
        for path, stamp in stamps.items():
            if path not in self._imports or self._imports[path][0] != stamp:
                self._imports[path] = stamp, imported_names(path)
        versions = dict.fromkeys(packages) | {path.stem: stamp for path, stamp in stamps.items()}
        return groups({path.stem: self._imports[path][1] for path in stamps}, versions)

    def _entries(self, origin: str, document: dict[str, Any] | str, file: Path | None = None) -> Iterator[ToolSource]:
        if isinstance(document, str):
            yield ToolSource(origin, "fault", document)
            return
        seen = Counter[str]()
        for heading, entries in document.items():
            if heading not in TOOL_HEADINGS or not (
                isinstance(entries, list) and all(isinstance(e, dict) for e in entries)
            ):
                advice = f"Start each tool with one of {', '.join(f'[[{each}]]' for each in TOOL_HEADINGS)}."
                yield ToolSource(f"{origin}: {heading}", "fault", advice)
                continue
            for entry in entries:
                seen[label := f"{origin}: [[{heading}]] {entry.get('name', '')}".strip()] += 1
                numbered = f"{label} ({seen[label]})" if seen[label] > 1 else label
                yield ToolSource(numbered, heading, entry, self._stamp_of_file(entry), file)

    def _stamp_of_file(self, entry: dict[str, Any]) -> object:
        """Return the stamp of the OpenAPI or descriptor file that a declaration names, if it names one."""
        if "file" in entry:
            with suppress(SettingsError):  # loading reports it
                name = str(expand({"file": entry["file"]}).get("file"))
                return _stamp(self._folder.parent / os.path.expanduser(name))  # noqa: PTH111
        return None

    def _toml(self, path: Path) -> dict[str, Any] | str:
        stamp = _stamp(path)
        if path not in self._parsed or self._parsed[path][0] != stamp:
            try:
                self._parsed[path] = stamp, tomllib.loads(decode(files.read(path, limit=LARGEST_TOML) or b""))
            except (ConnectorError, tomllib.TOMLDecodeError, RecursionError) as error:
                self._parsed[path] = stamp, f"It is not valid TOML: {str(error).rstrip('.')}."
        return self._parsed[path][1]


def forget_bytecode(unit: ToolSource) -> None:
    """Delete a Python file's cached bytecode, which an import would trust after an edit within the same second."""
    if unit.kind == "python":
        with suppress(OSError):
            Path(cache_from_source(unit.declared.path)).unlink()


def _is_shared(path: Path) -> bool:
    """Whether a file is shared code, which the other files import. A change to it reloads them all."""
    return path.name.startswith("_") and path.suffix == ".py"


def _stamp(path: Path) -> object:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
