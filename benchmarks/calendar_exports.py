"""Reads every .ics file of a folder, and edits and undoes on a copy: `python benchmarks/calendar_exports.py FOLDER`.

What is read is compared with recurring-ical-events. The exit status is 1 if an edit or an undo goes wrong.
"""

import argparse
import asyncio
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from reach_connectors.calendars.account_writes import WritableAccount
from reach_connectors.calendars.editing import event_edits
from reach_connectors.calendars.ical.datetimes import epoch_seconds
from reach_connectors.calendars.ical_document import ICalDocument
from reach_connectors.calendars.local.files import IcsFileStorage
from reach_connectors.calendars.model import Occurrence, Revision, Scope
from reach_connectors.calendars.parsed_items import Viewer
from reach_connectors.calendars.storage import decode_ical
from reach_connectors.errors import ConnectorError

ZONE = ZoneInfo("Europe/Berlin")
WINDOW = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC))
SCOPES: tuple[Scope, ...] = ("this", "following", "all")
NEW = "Moved, with; care"


async def unheard(_: WritableAccount) -> None:
    """Nobody listens for changes."""


def occurrences(account: WritableAccount) -> list[Occurrence]:
    found = [each for calendar in account.calendars for each in calendar.between(*WINDOW)[0]]
    return sorted(found, key=lambda each: (epoch_seconds(each.start), each.id))


def essence(data: bytes) -> dict[str, list[str]]:
    """Each item's components as they are written, without the stamps that an edit renews."""
    document = ICalDocument(decode_ical(data)[0])
    stamps = re.compile(r"^(SEQUENCE|DTSTAMP|LAST-MODIFIED):.*\n", re.M)
    return {uid: sorted(stamps.sub("", block) for block in document.blocks(uid)) for uid in document.items}


def second_opinion(data: bytes) -> list[int] | None:
    icalendar.use_zoneinfo()
    try:
        found = recurring_ical_events.of(icalendar.Calendar.from_ical(data)).between(*WINDOW)
    except (ValueError, AttributeError):
        return None
    starts = (each.start for each in found if each.get("STATUS") != "CANCELLED")
    return sorted(
        epoch_seconds(at.replace(tzinfo=at.tzinfo or ZONE) if isinstance(at, datetime) else at) for at in starts
    )


async def edit_and_undo(account: WritableAccount, path: Path, target: Occurrence, scope: Scope, cancel: bool) -> str:
    original, before = path.read_bytes(), occurrences(account)
    [calendar], revision = account.calendars, Revision(target.start + timedelta(days=1), title=NEW)
    try:
        plan = (
            event_edits.plan_cancel(calendar, target, scope)
            if cancel
            else event_edits.plan_revise(calendar, target, revision, scope)
        )
    except ConnectorError as error:
        print(f"  refused: {error}")
        return "refused"
    written = []
    for patch in plan:
        written.append(await account.rebase(patch))
        await account.write(written[-1])
    after, old, new = occurrences(account), essence(original), essence(path.read_bytes())
    sound = all(new.get(uid) == blocks for uid, blocks in old.items() if uid != target.uid)
    sound &= target not in after and (cancel or any((e.start, e.title) == (revision.start, NEW) for e in after))
    if scope == "this":
        sound &= [each for each in after if each.id != target.id] == [each for each in before if each != target]
    for patch in reversed(written):
        await account.write(await account.rebase(patch.inverse()))
    sound &= essence(path.read_bytes()) == old and occurrences(account) == before
    if not sound:
        print(f"  WRONG: {'cancel' if cancel else 'move'} {scope} of {target.uid} at {target.start}")
    return "held" if sound else "wrong"


async def check(source: Path, scratch: Path, items: int) -> Counter[str]:
    path = scratch / source.name
    path.write_bytes(source.read_bytes())
    account = WritableAccount(source.name, lambda: IcsFileStorage(path), Viewer(ZONE), unheard)
    await account.sync()
    found = occurrences(account)
    problems = account.problems() + [problem for each in account.calendars for problem in each.between(*WINDOW)[1]]
    theirs = second_opinion(path.read_bytes())
    verdict = (
        "no opinion" if theirs is None else "same" if theirs == [epoch_seconds(e.start) for e in found] else "differs"
    )
    print(f"{source.name}: {len(found)} occurrences, {verdict}", *(each.message for each in problems), sep="\n  ")
    tally = Counter([verdict, "with problems" if problems else "read whole"])
    by_uid: dict[str, list[Occurrence]] = {}
    for each in sorted(found, key=lambda each: not each.recurring):
        by_uid.setdefault(each.uid, []).append(each)
    for target in [series[len(series) // 2] for series in by_uid.values()][:items]:
        for scope, cancel in product(SCOPES if target.recurring else SCOPES[:1], (False, True)):
            tally[await edit_and_undo(account, path, target, scope, cancel)] += 1
    return tally


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--items", type=int, default=3, help="how many items of each file to edit, series first")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for source in sorted(options.folder.glob("*.ics")):
            tally += await check(source, Path(scratch), options.items)
    print(f"Files: {tally['read whole']} read whole, {tally['with problems']} with a named problem")
    print(f"Second opinion: {tally['same']} same, {tally['differs']} different, {tally['no opinion']} unreadable to it")
    print(f"Edit and undo: {tally['held']} held, {tally['refused']} refused, {tally['wrong']} wrong")
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
