"""The meetings in the person's notes, each with its people, decisions and action items."""

import asyncio
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.action_item_owners import attendee_names
from reach_connectors.notes.action_items import find_actions, finished_lines
from reach_connectors.notes.decisions import find_decisions
from reach_connectors.notes.meetings import summarise
from reach_connectors.notes.note import ParsedNote
from reach_daemon.sources.notes import Notes
from reach_daemon.store.note_catalogue import NoteRecord
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import ActionItem, Meeting

MOST_NOTES = 500


@dataclass(frozen=True)
class Minutes:
    """The notes of one meeting, which may be a section of a running or daily note."""

    meeting: Meeting
    folder: Path
    line: int
    """Where it begins in its file."""
    heading: str
    """The heading that opens it, with its "#" signs, if it is only a section of its file."""
    attendees: list[str]
    decisions: list[tuple[int, str]]
    finished: list[str]
    """The text of its lines that are marked as done."""

    @property
    def file(self) -> str:
        return str(self.folder / self.meeting.path)


class MinutesReader:
    """Reads the newest meeting notes. Each version of a note is parsed once."""

    def __init__(self, notes: Notes, my_names: list[str]) -> None:
        self._notes = notes
        self._my_names = my_names
        self._parsed = lru_cache(MOST_NOTES)(self._parse)

    async def since(self, first: date) -> tuple[list[Minutes], list[Problem]]:
        """Return the minutes dated `first` or later, oldest first, and the reasons why some may be missing."""
        entries = await self._notes.latest_minutes(first, MOST_NOTES)
        found = await asyncio.to_thread(lambda: [each for entry in entries for each in self._parsed(entry)])
        problems = list(self._notes.problems)
        if len(entries) == MOST_NOTES:
            cut = f"Only the newest {MOST_NOTES} meeting notes were read, which go back to {entries[-1].day}."
            problems.append(Problem(source="notes", message=cut))
        recent = (each for each in found if each.meeting.date >= first)
        return sorted(recent, key=lambda each: (each.meeting.date, each.meeting.path)), problems

    def _parse(self, entry: NoteRecord) -> list[Minutes]:
        try:
            found = self._notes.meetings_in(entry)
        except ConnectorError:  # changed a moment ago; the catalogue is about to say how
            return []
        return [self._minutes(entry, day, note, len(found) > 1) for day, note in found]

    def _minutes(self, entry: NoteRecord, day: date, note: ParsedNote, running: bool) -> Minutes:
        actions = find_actions(note, self._my_names)
        lines = {action.line for action in actions}
        items = [ActionItem(path=entry.path, **vars(action)) for action in actions]
        start, opening = next(((at, text) for at, text in enumerate(note.prose, 1) if text.strip()), (1, ""))
        daily = opening.startswith("##") and not any(map(str.isalpha, note.name))
        section = opening.startswith("#") and (running or daily or note.title != entry.title)
        return Minutes(
            Meeting(path=entry.path, title=entry.title, date=day, summary=summarise(note, lines), action_items=items),
            folder=Path(entry.folder),
            line=start,
            heading=opening if section else "",
            attendees=attendee_names(note),
            decisions=find_decisions(note, lines),
            finished=finished_lines(note),
        )
