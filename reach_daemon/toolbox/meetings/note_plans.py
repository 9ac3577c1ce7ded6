"""Plans a meeting's note, placed and named as the person's other meeting notes are."""

import asyncio
import re
from collections import Counter
from datetime import date
from pathlib import Path, PurePosixPath

from reach_connectors.calendars.model import Occurrence
from reach_connectors.notes.dates import find_date
from reach_connectors.notes.meetings import MEETING
from reach_connectors.todos.line_based import encoding_warnings
from reach_daemon.errors import InvalidArguments, NotFound, Unavailable
from reach_daemon.sources.minutes import Minutes
from reach_daemon.sources.notes import Notes
from reach_daemon.store.plans import Plan
from reach_daemon.toolbox.events.formatting import one_line
from reach_daemon.toolbox.meetings.preparation import MeetingPreparer, own_minutes
from reach_daemon.toolbox.notes.best_passages import NO_FOLDER
from reach_daemon.toolbox.notes.lookup import NoteLocation, resolve_links
from reach_daemon.toolbox.todos.due_periods import day_of

USUAL_FOLDER = "Meetings"
SAMPLES = 20
LONGEST_NAME = 60
"""Characters of the title in a file's name, each of which may take four bytes."""
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
NOT_IN_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|#^\[\]]')


async def plan_meeting_note(preparer: MeetingPreparer, event: Occurrence) -> Plan:
    """Plan a new note for an event, or a new section if its series has a running note."""
    notes, day = preparer.notes, day_of(event.start)
    if not notes.folders:
        raise NotFound(NO_FOLDER)
    history, _ = await preparer.history(event, [])
    series = history.of_series(event)
    if own := own_minutes(event, series):
        path = own.minutes.meeting.path
        raise InvalidArguments(f'"{event.title}" already has a note: {path}.', {"path": path, "file": own.minutes.file})
    people = history.people_at(event)
    me = max(preparer.minutes.my_names, key=len, default="me")
    attendees = f"Attendees: {', '.join(_plain(name) for name in [me, *people])}"
    earlier = [held.minutes for held in series]
    if earlier and find_date(earlier[-1].heading):
        plan = await asyncio.to_thread(_section, notes, earlier, day, attendees)
    else:
        samples = [each for each in earlier if not each.section][-1:]
        others = [held.minutes for held in history.meetings if not held.minutes.section][-SAMPLES:]
        place = await asyncio.to_thread(_location, notes, samples, others, event.title, day)
        title = _plain(event.title) or "Meeting"
        sections = "## Notes\n\n## Decisions\n\n## Action items"
        text = f"---\ndate: {day}\ntags: [meeting]\n---\n# {title}\n\n{attendees}\n\n{sections}"
        plan = await asyncio.to_thread(_write, notes, place, text, None)
    return plan.model_copy(update={"pinned": {"event": event.id}})


def _location(notes: Notes, series: list[Minutes], others: list[Minutes], title: str, day: date) -> NoteLocation:
    """Beside the series' last note, or else in the folder that has most of the recent ones. It is not yet taken."""
    samples = series or others
    folders = Counter((each.folder, _folder_on(each, day)) for each in reversed(samples))
    root, folder = folders.most_common(1)[0][0] if folders else _usual_folder(notes.folders[0])
    stems = [PurePosixPath(each.meeting.path).stem for each in samples if _folder_on(each, day) == folder]
    name = _name(stems[-1] if stems else "", title, day, same_series=bool(series))
    paths = (PurePosixPath(folder, f"{name}{f' {number}' if number > 1 else ''}.md") for number in range(1, 1000))
    path = next(path for path in paths if not (root / path).exists())
    if not root.is_dir():
        raise NotFound(f"The notes folder {root} is not there.")
    return NoteLocation(root, str(path))


def _usual_folder(root: Path) -> tuple[Path, str]:
    """With no meeting notes yet: the folder that is named for them, which may have to be made."""
    named = (each.name for each in sorted(root.glob("[!.]*/")) if each.is_dir() and MEETING.search(each.name))
    return root, next(named, USUAL_FOLDER)


def _folder_on(sample: Minutes, day: date) -> str:
    """A sample's folder, with the year and month in it changed to those of `day`."""
    folder = str(PurePosixPath(sample.meeting.path).parent)
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%Y-%m", "%Y/%m", "%Y"):
        folder, count = re.subn(rf"(?<![^/]){sample.meeting.date.strftime(form)}(?![^/])", day.strftime(form), folder)
        if count:
            break
    return folder


def _name(sample: str, title: str, day: date, *, same_series: bool) -> str:
    """A file's name with the date where a sample has it, and in lower case with hyphens if the sample is."""
    if same_series and ISO_DATE.search(sample):
        return ISO_DATE.sub(str(day), sample)
    words = (
        one_line(NOT_IN_NAME.sub(" ", re.sub(r"(?<=\d):(?=\d)", "-", title)))[:LONGEST_NAME].strip(" .") or "Meeting"
    )
    joint = " - " if " - " in sample else " "
    if sample.islower() and " " not in sample:
        joint, words = "-", re.sub(r"\W+", "-", words.lower()).strip("-")
    date_last = ISO_DATE.search(sample) and not ISO_DATE.match(sample)
    return f"{words}{joint}{day}" if date_last else f"{day}{joint}{words}"


def _section(notes: Notes, series: list[Minutes], day: date, attendees: str) -> Plan:
    """Plan a dated section in a running note: at the top if the newest entry is there, and otherwise at the end."""
    last = series[-1]
    newest_first = any(each.file == last.file and each.line > last.line for each in series)
    text = f"{last.heading.partition(' ')[0]} {day}\n\n{attendees}"
    return _write(notes, NoteLocation(last.folder, last.meeting.path), text, last.line if newest_first else None)


def _write(notes: Notes, place: NoteLocation, text: str, above: int | None) -> Plan:
    place = resolve_links(place, notes.folders)
    files = notes.writable(notes.source(place.folder))
    file = files.open(place.path)
    if file.absence:
        raise Unavailable(file.absence)
    lines = file.text.lines
    if above and above <= len(lines):
        patch = files.edit(file, above, [*text.split("\n"), "", lines[above - 1]])
    else:
        patch = files.append(file, f"\n{text}" if lines and lines[-1].strip() else text)
    return Plan(
        summary=f"Start the note {place.path}." if file.data is None else f"Start a section in {place.path}.",
        before=None,
        after=text,
        patches=[patch],
        warnings=encoding_warnings(place.path, file.encoding),
        target=place.path,
        pinned={},
    )


def _plain(text: str) -> str:
    """Put an invitation's text on one line, without the marks that would embed something or hide what follows."""
    return one_line(re.sub(r"[\x00-\x1f`]|<(?=[!/a-zA-Z])|%(?=%)|!(?=\[)", " ", text))
