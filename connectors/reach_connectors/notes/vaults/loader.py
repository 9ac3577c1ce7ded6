"""Finds the vault or graph that a notes folder is in, and keeps its settings current."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reach_connectors.notes.vaults.logseq import CONFIG, read_logseq
from reach_connectors.notes.vaults.obsidian import SETTINGS_FILES, read_obsidian
from reach_connectors.notes.vaults.vault import Vault, normalise_path


class VaultLoader:
    """Loads a notes folder's `Vault`, and again when a settings file has changed.

    `overrides` are fields of `Vault` that win over those files. Their paths are relative to the notes folder.
    """

    def __init__(self, folder: Path, overrides: Mapping[str, Any] | None = None) -> None:
        self._folder = folder
        self._overrides = dict(overrides or {})
        self._loaded: tuple[object, Vault] = None, Vault(folder)

    def load(self) -> Vault:
        """Return the settings as they are now. Blocks."""
        root = next(filter(_is_root, (self._folder, *self._folder.parents)), self._folder)
        stamps = root, [_stamp(root / path) for path in (CONFIG, *SETTINGS_FILES.values())], _is_root(root)
        if stamps != self._loaded[0]:
            within = "".join(f"{part}/" for part in self._folder.relative_to(root).parts)
            self._loaded = stamps, self._overridden(replace(_read(root), within=within))
        return self._loaded[1]

    def _overridden(self, vault: Vault) -> Vault:
        given = dict(self._overrides)
        if "daily_format" in given or "daily_template" in given:
            vault = replace(vault, daily_folder=vault.within if vault.daily_folder is None else vault.daily_folder)
        for key in ("daily_folder", "new_notes"):
            if key in given:
                given[key] = vault.within + normalise_path(given[key])
        if given.get("daily_template") and vault.program != "Logseq":
            given["daily_template"] = vault.within + normalise_path(given["daily_template"])
        for key in given.keys() & {"templates", "excluded"}:
            given[key] = tuple(each if each.startswith("/") else vault.within + each for each in given[key])
        return replace(vault, **given)


def _read(root: Path) -> Vault:
    """A folder that both programs open is a graph, with Obsidian's exclusions and, if it has any, its daily notes."""
    obsidian = read_obsidian(root) if _stamp(root / ".obsidian") else None
    if not _stamp(root / CONFIG):
        return obsidian or Vault(root)
    graph = read_logseq(root)
    if obsidian is None:
        return graph
    return replace(
        graph if obsidian.daily_folder is None else obsidian,
        templates=obsidian.templates,
        excluded=obsidian.excluded + graph.excluded,
        task_marker=graph.task_marker,
        problems=obsidian.problems + graph.problems,
    )


def _is_root(folder: Path) -> bool:
    return bool(_stamp(folder / ".obsidian") or _stamp(folder / CONFIG))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_ctime_ns, found.st_size
    return None
