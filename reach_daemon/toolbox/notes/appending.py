"""Plans `append_note`: text at the end of a note or under a heading, and a new daily note from its template."""

import asyncio
import re

from pydantic import Field

from reach_connectors.notes.insertion import plan_insertion
from reach_connectors.notes.vaults.templates import FilledTemplate, fill_daily_template
from reach_connectors.text_anchors import TextLines
from reach_connectors.todos.line_based import encoding_warnings, one_line
from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, Unavailable
from reach_daemon.gateway.tools.definition import Arguments
from reach_daemon.sources.notes import Notes
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.languages.daily_notes import days_away
from reach_daemon.toolbox.notes.lookup import find_note, new_note_location, resolve_links

CONTEXT_LINES = 3
CONTEXT_CHARACTERS = 200

_LINKED_HEADING = re.compile(r"\[\[[^\[\]|#]+#([^\[\]|^]+)(?:\|.*)?\]\]")


class AppendNote(Arguments):
    path: str = Field(min_length=1, max_length=1000)
    text: str = Field(min_length=1, max_length=100_000)
    heading: str | None = Field(default=None, max_length=200)


async def plan_append(notes: Notes, clock: Clock, arguments: AppendNote) -> Plan:
    linked = _LINKED_HEADING.fullmatch(arguments.path)
    heading = one_line(arguments.heading or (linked[1] if linked else ""))
    if re.search(r"[\0\ud800-\udfff]", arguments.text + heading):
        raise InvalidArguments("The text holds characters that a note cannot.")
    if not arguments.text.strip():
        raise InvalidArguments("There is no text to add.")
    place = await find_note(notes, arguments.path) or await new_note_location(notes, arguments.path)
    place = await asyncio.to_thread(resolve_links, place, notes.folders)
    vaults = await notes.vaults()
    files, vault = notes.writable(notes.source(place.folder)), vaults[place.folder]
    file = await asyncio.to_thread(files.open, place.path)
    if file.absence:
        raise Unavailable(file.absence)
    day, template = vault.day_of(place.path), FilledTemplate([])
    if day and file.data is None:
        template = await asyncio.to_thread(fill_daily_template, vault, day, clock.now())
    lines, added = template.lines or file.text.lines, TextLines.parse(arguments.text.rstrip("\r\n")).lines
    blocks = vault.program == "Logseq" and place.path.endswith(".md")
    new = await asyncio.to_thread(plan_insertion, lines, added, heading, blocks=blocks)
    above = [_end_of(line) for line in lines[: new.at][-CONTEXT_LINES:]]
    if template.lines or (heading and file.data is None):
        shown = [*lines[: new.at], *new.lines, *lines[new.at :]]
        patch = await asyncio.to_thread(files.create, file, shown)
    else:
        shown = [*above, *new.lines]
        patch = await asyncio.to_thread(files.splice, file, new.at, 0, new.lines)
    warnings = [*encoding_warnings(place.path, file.encoding), *template.warnings]
    if new.new_heading and lines:
        warnings.append(f'The note has no heading "{heading}", so that is added at its end.')
    if days_away(arguments.path) is not None or (day and file.data is None):
        # Settings that cannot be read may be those that would have put the note elsewhere.
        warnings += dict.fromkeys(problem for each in vaults.values() for problem in each.problems)
    under = f', under "{heading}"' if heading else ""
    return Plan(
        summary=f"{'Start' if file.data is None else 'Add to'} the note {place.path}{under}.",
        before=None if file.data is None else "\n".join(above),
        after="\n".join(shown),
        patches=[patch],
        warnings=warnings,
        target=place.path,
        pinned={"path": place.path if len(notes.folders) == 1 else place.id, "text": arguments.text}
        | ({"heading": heading} if heading else {}),
    )


def _end_of(line: str) -> str:
    return line if len(line) <= CONTEXT_CHARACTERS else f"…{line[-CONTEXT_CHARACTERS:]}"
