"""The tools that search, read and add to notes."""

import asyncio
from functools import partial
from itertools import accumulate
from pathlib import Path

from pydantic import Field

from reach_connectors.notes import note as note_files
from reach_daemon.clock import Clock
from reach_daemon.errors import InvalidArguments, NotFound, Unavailable
from reach_daemon.gateway.tools.definition import Arguments, ReadTool, Tool, ToolOutput, Usage, WriteTool
from reach_daemon.sources.notes import Notes
from reach_daemon.toolbox.notes.appending import AppendNote, plan_append
from reach_daemon.toolbox.notes.best_passages import NO_FOLDER, best_passages, format_note, format_note_search
from reach_daemon.toolbox.notes.lookup import NoteLocation, find_note
from reach_daemon.wire.days import Note

MOST_HITS = 200
PAGE_CHARACTERS = 20_000


class SearchNotes(Arguments):
    query: str = Field(max_length=2000)
    limit: int = Field(default=10, ge=1)


class ReadNote(Arguments):
    path: str = Field(min_length=1, max_length=1000)
    line: int = Field(default=1, ge=1)


def note_tools(notes: Notes, clock: Clock) -> list[Tool]:
    return [
        ReadTool("search_notes", "Search the notes.", SearchNotes, partial(_search, notes, clock), usage=SEARCH_NOTES),
        ReadTool("read_note", "Read a note.", ReadNote, partial(_read, notes), usage=READ_NOTE),
        WriteTool(
            "append_note",
            "Add text to a note, or start a new one.",
            AppendNote,
            partial(plan_append, notes, clock),
            usage=APPEND_NOTE,
        ),
    ]


async def _search(notes: Notes, clock: Clock, arguments: SearchNotes) -> ToolOutput:
    found = await notes.search(arguments.query, min(arguments.limit, MOST_HITS))
    passages = await asyncio.to_thread(best_passages, arguments.query, found.hits, clock.now())
    found = found.model_copy(update={"passages": passages})
    count = len(found.hits)
    summary = f"Found {count} {'note' if count == 1 else 'notes'}." if count else found.say_none()
    if not notes.folders:
        summary = NO_FOLDER
    elif found.problems:
        summary += f" {found.problems[0].message}"
    if found.notice:
        summary += f" {found.notice}"
    return ToolOutput(summary, found, truncated=count == MOST_HITS < arguments.limit)


async def _read(notes: Notes, arguments: ReadNote) -> ToolOutput:
    place = await find_note(notes, arguments.path)
    if place is None:
        if absent := await notes.absences():
            raise Unavailable(absent[0].message)
        raise NotFound(f'There is no note "{arguments.path}". Try a search.')
    if not await asyncio.to_thread(Path(place.id).exists):
        raise NotFound(f"There is no daily note {place.path} yet.")
    page = await asyncio.to_thread(_page, place, arguments.line)
    rest = f" It goes on at line {page.next_line}." if page.next_line else ""
    return ToolOutput(f'"{page.title}" ({page.path}).{rest}', page, truncated=page.next_line is not None)


def _page(place: NoteLocation, line: int) -> Note:
    note = note_files.read_note(place.folder, place.path)
    if line > len(note.lines):
        raise InvalidArguments(f"{place.path} ends at line {len(note.lines)}.")
    lines = note.lines[line - 1 : line - 1 + PAGE_CHARACTERS]
    count = max(1, sum(size <= PAGE_CHARACTERS for size in accumulate(len(each) + 1 for each in lines)))
    text = "\n".join(lines[:count])
    return Note(
        path=place.path,
        file=place.id,
        title=note.title,
        text=text if len(text) <= PAGE_CHARACTERS else text[:PAGE_CHARACTERS] + "…",
        line=line,
        next_line=line + count if line + count <= len(note.lines) else None,
        tags=note.tags,
        aliases=note.aliases,
        links=note.links,
    )


SEARCH_NOTES = Usage(
    roles={"query": "query"},
    core=True,
    tell=format_note_search,
    finds="passages",
    alternatives=("find_event", "list_todos"),
    examples="""
    * what is the [boiler's serial number](query)
    who is my [insurance agent](query)
    what did [Bo say about the lease](query)?
    what did we [decide about the logo](query)
    how much is the [parking permit](query)
    which [paint did we use in the hall](query)
    why did we [drop the ferry plan](query)
    how long does [the bread need to bake](query)
    what's my [library card number](query)
    where did i [leave the spare charger](query)
    what would [the gym charge if i quit early](query)
    search my notes for [warranty](query)
    [饺子馅要放多少盐](query)？
    [房东的电话是多少](query)
    [wifi password](query) of the cabin?
    who's the [supplier for the new kitchen](query) again
    what's the [maximum budget for the launch](query)
    which [vendor did we settle on for hosting](query)?
    where do [most complaints come from](query)
    what's my [shoe size](query)
    when does [the lease run out](query)
    how big is [the marketing budget](query)
    which [medicine am i allergic to](query)
    what could i [get Noor for christmas](query)
    [装修公司的联系人是谁](query)
    """,
)

READ_NOTE = Usage(
    roles={"path": "note"},
    tell=format_note,
    worded=True,
    examples="""
    open the [garden](path) note
    summarise my note on [the lease](path)
    打开[装修](path)笔记
    what's in [yesterday's note](path)
    """,
)

APPEND_NOTE = Usage(
    roles={"path": "note", "text": "text"},
    core=True,
    examples="""
    write in the [garden](path) note that [the hose leaks](text)
    add to my [packing](path) note: [spare socks](text)
    jot down in the [lease](path) notes that [the rent is due on the 3rd](text)
    put [Dune](text) on my [films to watch](path) note
    [car](path) note: [tyres changed in may](text)
    在[装修](path)笔记里记一下：[瓷砖到了](text)
    add a question to the [survey](path) note: [how often do you cook](text)
    add to [today's note](path): [the plumber came](text)
    save in [recipes](path) that [the oven runs hot](text)
    """,
)
