"""The `Vault` type: the settings of a notes folder, whichever program or file they come from."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path, PurePosixPath

from reach_connectors.notes.vaults.date_formats import format_moment, parse_day

ISO_FORMAT = "YYYY-MM-DD"
_CALLED_TEMPLATES = re.compile(r"(?:^|/)[\W\d_]*(?:templates?|模板)/", re.IGNORECASE)


@dataclass(frozen=True)
class Vault:
    """How a notes folder is set up. Its fields are relative to `root`, and its methods' paths to the notes folder."""

    root: Path
    within: str = ""
    """The path of the notes folder with a closing slash, if it is only a part of the vault."""
    program: str = ""
    """Either Obsidian or Logseq, or empty for a plain folder."""
    daily_folder: str | None = None
    """None if nothing says where daily notes are."""
    daily_format: str = ISO_FORMAT
    daily_template: str = ""
    """The path of a note or, in Logseq, the name of a template block."""
    date_format: str = ISO_FORMAT
    """How a template writes a date."""
    time_format: str = "HH:mm"
    templates: tuple[str, ...] | None = None
    """The folders and files of templates. With None, they are the folders that are called so."""
    excluded: tuple[str, ...] = ()
    """As Obsidian has them: the start of a path, or a regular expression between slashes."""
    new_notes: str = ""
    """The folder for a new note."""
    task_marker: str = ""
    """The word that opens a new task in a Logseq graph. It is "" for any other folder."""
    problems: tuple[str, ...] = ()
    """A message for each settings file that cannot be read."""

    def is_excluded(self, path: str) -> bool:
        """Whether a note is a template or an excluded file, and so gives no todos or meetings."""
        whole = self.within + path
        if self.templates is None and _CALLED_TEMPLATES.search(whole):
            return True
        return any(pattern.search(whole) for pattern in self._exclusions)

    def daily_name(self, day: date) -> str:
        """Return the path of a day's note within the whole vault."""
        name = format_moment(self.daily_format, datetime.combine(day, time())).removesuffix(".md")
        return f"{self._daily_prefix}{name.strip('/')}.md"

    def day_of(self, path: str) -> date | None:
        """Return the day of a daily note, or None for any other note."""
        whole = self.within + path
        if self.daily_folder is None or not (whole.startswith(self._daily_prefix) and whole.endswith(".md")):
            return None
        pattern, name = self.daily_format.removesuffix(".md").strip("/"), whole[len(self._daily_prefix) : -3]
        return parse_day(pattern, name) or parse_day(pattern.rpartition("/")[2], name.rpartition("/")[2])

    @cached_property
    def _daily_prefix(self) -> str:
        return f"{folder}/" if (folder := normalise_path(self.daily_folder or "")) else ""

    @cached_property
    def _exclusions(self) -> list[re.Pattern[str]]:
        own = () if self.program == "Logseq" else (self.daily_template,)
        templates = filter(None, map(normalise_path, (*(self.templates or ()), *own)))
        patterns = [re.compile(rf"^{re.escape(path)}(?:/|\.md$|$)", re.IGNORECASE) for path in templates]
        return patterns + [pattern for text in self.excluded if (pattern := exclusion_pattern(text))]


def normalise_path(path: str) -> str:
    """Return a path of the settings without spaces or slashes at its ends. The vault's top is ""."""
    return "/".join(PurePosixPath(path.strip().replace("\\", "/").lstrip("/")).parts)


def exclusion_pattern(text: str) -> re.Pattern[str] | None:
    """Compile one entry of `Vault.excluded`. Return None if it is empty or not a regular expression."""
    text = text.strip()
    pattern = text[1:-1] if re.fullmatch("/.+/", text) else f"^{re.escape(text)}"
    try:
        return re.compile(pattern, re.IGNORECASE) if text else None
    except re.error:
        return None
