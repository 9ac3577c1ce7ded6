"""Reads the settings of an Obsidian vault, and of its Periodic Notes and Templater plugins."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from reach_connectors import files
from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_connectors.notes.vaults.vault import ISO_FORMAT, Vault, exclusion_pattern

SETTINGS_FILES = {
    "app": ".obsidian/app.json",
    "daily": ".obsidian/daily-notes.json",
    "templates": ".obsidian/templates.json",
    "plugins": ".obsidian/community-plugins.json",
    "periodic": ".obsidian/plugins/periodic-notes/data.json",
    "templater": ".obsidian/plugins/templater-obsidian/data.json",
}


def read_obsidian(root: Path) -> Vault:
    """Read a vault's settings. A file that is missing or cannot be read gives Obsidian's defaults."""
    found, problems = {}, []
    for name, path in SETTINGS_FILES.items():
        try:
            found[name] = json.loads(decode(files.read(root / path) or b"").strip() or "null")
            if name != "plugins" and not isinstance(found[name], dict | None):
                raise ValueError("they are not a JSON object")
        except (ConnectorError, ValueError, RecursionError) as error:
            problems.append(f"Obsidian's settings in {path} cannot be read ({str(error).rstrip('.')}).")
    app, core, templates = (_table(found.get(name)) for name in ("app", "daily", "templates"))
    enabled = found.get("plugins")
    periods = _periods(found.get("periodic")) if not isinstance(enabled, list) or "periodic-notes" in enabled else {}
    folders = [_text(templates, "folder"), _text(_table(found.get("templater")), "templates_folder")]
    folders += [_text(each, "template", "templatePath") for each in periods.values()]
    filters = app.get("userIgnoreFilters")
    excluded = [each for each in filters if isinstance(each, str) and each.strip()] if isinstance(filters, list) else []
    problems += [f"The excluded files {each} are not understood." for each in excluded if not exclusion_pattern(each)]
    vault = Vault(
        root,
        program="Obsidian",
        date_format=_text(templates, "dateFormat") or ISO_FORMAT,
        time_format=_text(templates, "timeFormat") or "HH:mm",
        templates=tuple(filter(None, folders)) or None,
        excluded=tuple(excluded),
        new_notes=_text(app, "newFileFolderPath") if app.get("newFileLocation") == "folder" else "",
        problems=tuple(problems),
    )
    periodic = periods.get("daily") or periods.get("day") or {}
    daily = periodic if periodic.get("enabled") else core
    name_format = _text(daily, "format") or ISO_FORMAT
    return replace(
        vault,
        daily_folder=_text(daily, "folder") if daily else None,
        daily_format=name_format,
        daily_template=_text(daily, "template", "templatePath"),
        date_format=name_format if daily is periodic else vault.date_format,
    )


def _periods(settings: object) -> dict[str, dict[str, Any]]:
    """The settings of Periodic Notes for each period. From version 1.0 they are in the active calendar set."""
    table = _table(settings)
    if isinstance(sets := table.get("calendarSets"), list) and sets:
        active = (each for each in sets if _table(each).get("id") == table.get("activeCalendarSet"))
        table = _table(next(active, sets[0]))
    return {period: value for period, value in table.items() if isinstance(value, dict)}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(table: dict[str, Any], *keys: str) -> str:
    return next((value.strip() for key in keys if isinstance(value := table.get(key), str)), "")
