"""The meetings in the person's notes, each with its people, decisions and action items."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.action_candidates import find_candidates
from reach_connectors.notes.action_item_owners import attendee_names
from reach_connectors.notes.action_items import NoteAction, find_actions, finished_lines
from reach_connectors.notes.decisions import find_decisions
from reach_connectors.notes.meetings import summarise
from reach_connectors.notes.note import ParsedNote
from reach_daemon.models.client import ModelClient
from reach_daemon.sources.notes import Notes
from reach_daemon.sources.suggested_actions import answer_key, is_action_item
from reach_daemon.store.note_catalogue import NoteRecord
from reach_daemon.store.suggestion_cache import SuggestionCache
from reach_daemon.wire.base import Problem
from reach_daemon.wire.days import ActionItem, Meeting

MOST_NOTES = 500


@dataclass(frozen=True)
class Minutes:
    """The notes of one meeting, which may be a section of a running or daily note."""

    meeting: Meeting
    folder: Path
    file: str
    line: int
    """Where it begins in its file."""
    section: bool
    """Whether it is only a part of its file."""
    heading: str
    """The heading that opens such a part, with its "#" signs."""
    attendees: list[str]
    decisions: list[tuple[int, str]]
    finished: list[str]
    """The text of its lines that are marked as done."""


class MinutesReader:
    """Reads the newest meeting notes. Each version of a note is parsed once.

    Their action items include those that the model has suggested so far. Reading never waits for the model.
    """

    def __init__(self, notes: Notes, my_names: list[str], suggestions: SuggestionCache | None) -> None:
        """`suggestions` is None if the model is switched off."""
        self._notes = notes
        self._suggestions = suggestions
        self.my_names = my_names
        self._parsed = lru_cache(MOST_NOTES)(self._parse)
        self._candidates = lru_cache(MOST_NOTES)(self._find_candidates)

    async def since(self, first: date) -> tuple[list[Minutes], list[Problem]]:
        """Return the minutes dated `first` or later, oldest first, and the reasons why some may be missing."""
        entries = await self._notes.latest_minutes(first, MOST_NOTES)
        accepted = await self._accepted()
        found = await asyncio.to_thread(
            lambda: [
                replace(each, meeting=self._suggested(each.meeting, entry, accepted)) if accepted else each
                for entry in entries
                for each in self._parsed(entry)
            ]
        )
        problems = list(self._notes.problems)
        if len(entries) == MOST_NOTES:
            cut = f"Only the newest {MOST_NOTES} meeting notes were read, which go back to {entries[-1].day}."
            problems.append(Problem(source="notes", message=cut))
        recent = (each for each in found if each.meeting.date >= first)
        return sorted(recent, key=lambda each: (each.meeting.date, each.meeting.path)), problems

    async def with_suggestions(self, meeting: Meeting) -> Meeting:
        """Return a meeting with the items that the model has suggested so far."""
        accepted = await self._accepted()
        entry = await self._notes.meeting_entry(meeting) if accepted else None
        return await asyncio.to_thread(self._suggested, meeting, entry, accepted) if entry else meeting

    async def suggest(self, meeting: Meeting, model: ModelClient) -> None:
        """Ask the model about each likely line of a meeting's notes that it has not seen, and store its answers."""
        entry = await self._notes.meeting_entry(meeting)
        if not entry or not self._suggestions:
            return
        for candidate in (await asyncio.to_thread(self._candidates, entry)).get((meeting.date, meeting.title), []):
            if not await self._suggestions.has(key := answer_key(candidate)):
                await self._suggestions.put(key, await is_action_item(model, candidate))

    async def _accepted(self) -> set[str]:
        return await self._suggestions.accepted() if self._suggestions else set()

    def _suggested(self, meeting: Meeting, entry: NoteRecord, accepted: set[str]) -> Meeting:
        candidates = self._candidates(entry).get((meeting.date, meeting.title), [])
        actions = (each for each in candidates if answer_key(each) in accepted)
        suggested = [ActionItem(path=entry.path, suggested=True, **vars(action)) for action in actions]
        ruled = [item for item in meeting.action_items if not item.suggested]
        return meeting.model_copy(update={"action_items": [*ruled, *suggested]})

    def _find_candidates(self, entry: NoteRecord) -> dict[tuple[date, str], list[NoteAction]]:
        """Map the day and title of each meeting in a note to the lines that the model is asked about."""
        names = self.my_names
        return {
            (day, note.title): find_candidates(note, find_actions(note, names), names)
            for day, note in self._read(entry)
        }

    def _read(self, entry: NoteRecord) -> list[tuple[date, ParsedNote]]:
        try:
            return self._notes.meetings_in(entry)
        except ConnectorError:  # changed a moment ago; the catalogue is about to say how
            return []

    def _parse(self, entry: NoteRecord) -> list[Minutes]:
        found = self._read(entry)
        return [self._minutes(entry, day, note, len(found) > 1) for day, note in found]

    def _minutes(self, entry: NoteRecord, day: date, note: ParsedNote, several: bool) -> Minutes:
        actions = find_actions(note, self.my_names)
        lines = {action.line for action in actions}
        items = [ActionItem(path=entry.path, **vars(action)) for action in actions]
        start, opening = next(((at, text) for at, text in enumerate(note.prose, 1) if text.strip()), (1, ""))
        section = several or bool(note.daily) or note.title != entry.title
        return Minutes(
            Meeting(path=entry.path, title=note.title, date=day, summary=summarise(note, lines), action_items=items),
            folder=Path(entry.folder),
            file=str(Path(entry.folder, entry.path)),
            line=start,
            section=section,
            heading=opening if section and opening.startswith("#") else "",
            attendees=attendee_names(note),
            decisions=find_decisions(note, lines),
            finished=finished_lines(note),
        )
