"""The settings of Obsidian's Tasks plugin that decide which checkboxes are todos, and how they are written."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from reach_connectors import files
from reach_connectors.encoding import decode_with_encoding
from reach_connectors.errors import ConnectorError

PLUGIN = "obsidian-tasks-plugin"
LARGEST_SETTINGS = 2**20

Status = Literal["open", "waiting", "done", "cancelled"]
_DEFAULT_STATUSES: dict[str, Status] = {"x": "done", "X": "done", "-": "cancelled"}
_TYPES: dict[str, Status] = {
    "TODO": "open",
    "IN_PROGRESS": "open",
    "ON_HOLD": "waiting",
    "DONE": "done",
    "CANCELLED": "cancelled",
    "NON_TASK": "cancelled",
}
_WAITS = re.compile(r"wait|delegated|blocked|on hold|等待", re.IGNORECASE)


@dataclass(frozen=True)
class TasksSettings:
    global_filter: str = ""
    """Text that a checkbox must hold to be a todo."""
    dataview: bool = False
    statuses: Mapping[str, Status] = field(default_factory=dict, hash=False)
    """What the marks between the brackets mean, where that is set."""
    created_date: bool = False
    done_date: bool | None = None
    """Whether completing writes the date. With None it does so only on a line that has fields."""

    def status(self, mark: str) -> Status:
        return self.statuses.get(mark) or _DEFAULT_STATUSES.get(mark, "open")

    @property
    def done_mark(self) -> str:
        return next((mark for mark in ("x", *self.statuses, "X") if self.status(mark) == "done"), "x")


@dataclass(frozen=True)
class TasksOverrides:
    """What Reach's own settings say, which takes precedence over the plugin's."""

    dataview: bool | None = None
    statuses: Mapping[str, Status] = field(default_factory=dict)

    def apply(self, settings: TasksSettings) -> TasksSettings:
        dataview = settings.dataview if self.dataview is None else self.dataview
        return replace(settings, dataview=dataview, statuses={**settings.statuses, **self.statuses})


def read_tasks_settings(folder: Path) -> tuple[TasksSettings, str]:
    """Return the settings of the vault that holds a folder, and what is wrong with them.

    Outside a vault, or if the plugin is switched off or its settings cannot be read, they are the defaults.
    """
    try:
        config = next((each / ".obsidian" for each in (folder, *folder.parents) if (each / ".obsidian").is_dir()), None)
    except OSError:
        config = None
    if config is None:
        return TasksSettings(), ""
    path = config / "plugins" / PLUGIN / "data.json"
    try:
        data = _load(path)
        if data is None:
            return TasksSettings(), ""
        settings = _parse(data)
        enabled = _load(path := config / "community-plugins.json")
        return (settings if enabled is None or PLUGIN in enabled else TasksSettings()), ""
    except (ConnectorError, ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return TasksSettings(), f"{path} cannot be read, so the settings of the Tasks plugin are not applied."


def _load(path: Path) -> Any:
    data = files.read(path, limit=LARGEST_SETTINGS)
    return None if data is None else json.loads(decode_with_encoding(data)[0].lstrip("\ufeff"))


def _parse(data: dict[str, Any]) -> TasksSettings:
    groups = data.get("statusSettings") or {}
    statuses: dict[str, Status] = {}
    for each in (*groups.get("coreStatuses", ()), *groups.get("customStatuses", ())):
        if (status := _TYPES.get(each.get("type"))) and len(each["symbol"]) == 1:
            waits = status == "open" and _WAITS.search(each.get("name", ""))
            statuses.setdefault(each["symbol"], "waiting" if waits else status)  # the plugin takes the first, too
    return TasksSettings(
        global_filter=" ".join((data.get("globalFilter") or "").split()),
        dataview=data.get("taskFormat") == "dataview",
        statuses=statuses,
        created_date=bool(data.get("setCreatedDate")),
        done_date=bool(data.get("setDoneDate", True)),
    )
