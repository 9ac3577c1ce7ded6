"""Makes the text of a new daily note from the vault's template."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import PurePosixPath

from dateutil.relativedelta import relativedelta

from reach_connectors.errors import ConnectorError
from reach_connectors.files import resolve_inside
from reach_connectors.notes.file_listing import is_note, list_notes
from reach_connectors.notes.logseq_blocks import parse_blocks
from reach_connectors.notes.note import read_note
from reach_connectors.notes.vaults.date_formats import format_moment
from reach_connectors.notes.vaults.vault import ISO_FORMAT, Vault, normalise_path

_VARIABLE = re.compile(
    r"\{\{\s*(date|time|title|yesterday|tomorrow)\s*(?:([+-]\d{1,3})([yqmwdhs]))?\s*(?::([^{}\n]+))?\}\}", re.IGNORECASE
)
_LOGSEQ_VARIABLE = re.compile(r"<%\s*(today|yesterday|tomorrow|time|current page)\s*%>", re.IGNORECASE)
_TEMPLATER = re.compile(
    r"""<%\s*tp\.(?:file\.(?P<title>title)|date\.(?P<day>now|yesterday|tomorrow)\(\s*"""
    r"""(?:(["'])(?P<format>[^"'\\\n]+)\3\s*(?:,\s*(?P<days>-?\d{1,3})\s*"""
    r"""(?P<from_title>,\s*tp\.file\.title\s*,\s*["'][^"'\n]+["']\s*)?)?)?\))\s*%>"""
)
"""The calls of Templater that only write the note's title or a date."""
_LOGSEQ_OWN = re.compile(r"\s*(?:template|template-including-parent|id)::", re.IGNORECASE)
_DAYS_AWAY = {"yesterday": -1, "tomorrow": 1}
_UNITS = {
    "y": relativedelta(years=1),
    "q": relativedelta(months=3),
    "M": relativedelta(months=1),
    "w": relativedelta(weeks=1),
    "d": relativedelta(days=1),
    "h": relativedelta(hours=1),
    "m": relativedelta(minutes=1),
    "s": relativedelta(seconds=1),
}


@dataclass(frozen=True)
class FilledTemplate:
    """The lines that a new note starts with, and what the person should know about them."""

    lines: list[str]
    warnings: tuple[str, ...] = ()


def fill_daily_template(vault: Vault, day: date, now: datetime) -> FilledTemplate:
    """Fill in the template for a day's note. Without a template that can be read, it has no lines. Blocks."""
    name, moment = vault.daily_template, datetime.combine(day, now.timetz())
    if not name:
        return FilledTemplate([])
    try:
        text = _logseq_template(vault, moment) if vault.program == "Logseq" else _obsidian_template(vault, moment, now)
    except ConnectorError as error:
        return FilledTemplate([], (f"The note starts without its template: {error}",))
    kind = "a variable" if vault.program == "Logseq" else "Templater code"
    unrun = f"The template {name} holds {kind} (<% … %>) that Reach cannot run, so it is copied as it is."
    return FilledTemplate(text.split("\n") if text.strip() else [], (unrun,) if "<%" in text else ())


def _obsidian_template(vault: Vault, moment: datetime, now: datetime) -> str:
    title = PurePosixPath(vault.daily_name(moment.date())).stem

    def value(found: re.Match[str]) -> str:
        name, amount, unit, pattern = found[1].lower(), found[2], found[3], (found[4] or "").strip()
        if name == "title":
            return title
        when = moment + timedelta(days=_DAYS_AWAY.get(name, 0))
        if amount:
            when += (_UNITS.get(unit) or _UNITS[unit.lower()]) * int(amount)
        usual = {"date": vault.date_format, "time": vault.time_format}.get(name, vault.daily_format)
        return format_moment(pattern or usual, when)

    def called(found: re.Match[str]) -> str:
        away = timedelta(days=_DAYS_AWAY.get(found["day"], int(found["days"] or 0)))
        when = (moment if found["from_title"] else now) + away
        return title if found["title"] else format_moment(found["format"] or ISO_FORMAT, when)

    path = normalise_path(vault.daily_template)
    path = path if is_note(path) else f"{path}.md"
    resolve_inside(vault.root, path)
    return _TEMPLATER.sub(called, _VARIABLE.sub(value, "\n".join(read_note(vault.root, path).lines)))


def _logseq_template(vault: Vault, moment: datetime) -> str:
    def value(found: re.Match[str]) -> str:
        if (name := found[1].lower()) == "time":
            return format_moment(vault.time_format, moment)
        return f"[[{format_moment(vault.date_format, moment + timedelta(days=_DAYS_AWAY.get(name, 0)))}]]"

    paths = [note.path for note in list_notes(vault.root, "", [vault.root]).files.values()]
    for path in sorted(paths, key=lambda path: ("templ" not in path.lower(), vault.day_of(path) is not None)):
        try:
            lines = _template_block(read_note(vault.root, path).lines, vault.daily_template)
        except ConnectorError:
            continue
        if lines is not None:
            return _LOGSEQ_VARIABLE.sub(value, "\n".join(lines))
    raise ConnectorError(f"no block has `template:: {vault.daily_template}`.")


def _template_block(lines: list[str], name: str) -> list[str] | None:
    """The lines of the Logseq template of this name, moved out to the left, or None if the page does not have it."""
    for block in parse_blocks(lines) if any("template::" in line for line in lines) else ():
        if block.properties.get("template", "").casefold() == name.casefold():
            alone = block.properties.get("template-including-parent") == "false"
            kept = lines[block.end if alone else block.start : block.tree_end]
            margin = kept[0][: len(kept[0]) - len(kept[0].lstrip())] if kept else ""
            return [line.removeprefix(margin) for line in kept if not _LOGSEQ_OWN.match(line)]
    return None
