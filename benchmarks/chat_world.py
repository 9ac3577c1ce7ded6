"""Opens Reach on a fresh copy of a case's world, the same to the byte on every run."""

import fcntl
import json
import os
import random
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest import mock
from zoneinfo import ZoneInfo

import icalendar
import time_machine

from reach_daemon.app import App, open_app
from reach_daemon.config.settings import ModelSettings, Settings
from reach_daemon.paths import Home

WORLDS = Path(__file__).parents[1] / "tests" / "cases"
FOLDER = Path(tempfile.gettempdir()) / f"reach-chat-{os.getuid()}"
"""Fixed, because an id or a prompt may depend on a file's path."""
NOTES_MODIFIED = datetime.fromisoformat("2027-02-01T12:00Z").timestamp()


@asynccontextmanager
async def opened_world(model: ModelSettings, case: dict[str, Any], folder: Path = FOLDER) -> AsyncIterator[App]:
    """The sources are in `folder / "world"` and the home is `folder / "home"`. The clock stands still.

    Runs that share a folder take turns, a case at a time.
    """
    source = WORLDS / case.get("world", "chat")
    world, given = json.loads((source / "world.json").read_text(encoding="utf-8")), case.get("given", {})
    zone = ZoneInfo(world["timezone"])
    now = datetime.fromisoformat(given.get("now", world["now"])).replace(tzinfo=zone)
    folder.mkdir(mode=0o700, exist_ok=True)
    with (folder / "lock").open("w") as lock, time_machine.travel(now.timestamp(), tick=False), _repeatable_ids():
        fcntl.flock(lock, fcntl.LOCK_EX)
        home = Home.at(folder / "home")
        _clear(folder, home, source)
        write_world(source, folder / "world", given)
        async with open_app(home, _settings(folder / "world", world, model), scheduled=False) as app:
            _add_reminders(home.records, [*world.get("reminders", []), *given.get("reminders", [])], zone)
            await app.sources.sync()
            yield app


def write_world(source: Path, target: Path, given: dict[str, Any]) -> None:
    """Copy the world's files, and add the events of its world.json and the events and todos that a case is given."""
    world = json.loads((source / "world.json").read_text(encoding="utf-8"))
    if not (target / "notes").exists():
        for note in shutil.copytree(source / "world/notes", target / "notes").rglob("*.md"):
            os.utime(note, (NOTES_MODIFIED, NOTES_MODIFIED))
    shutil.copytree(source / "world", target, ignore=shutil.ignore_patterns("notes"), dirs_exist_ok=True)
    (target / "calendar").mkdir(exist_ok=True)
    for number, event in enumerate([*world.get("events", []), *given.get("events", [])]):
        (target / "calendar" / f"event-{number}.ics").write_bytes(_ics(f"event-{number}@example.org", event, world))
    with (target / "todo.txt").open("a", encoding="utf-8") as todos:
        todos.writelines(f"{line}\n" for line in given.get("todos", []))


def _clear(folder: Path, home: Home, source: Path) -> None:
    """Unchanged notes stay with their index within a run, since indexing them costs more than the rest of a case."""
    owner = folder / "owner"
    same_run = owner.exists() and owner.read_text() == str(os.getpid())
    owner.write_text(str(os.getpid()))
    if same_run and _texts(folder / "world/notes") == _texts(source / "world/notes"):
        shutil.rmtree(folder / "world/calendar")
        for file in [*home.records.parent.glob(f"{home.records.name}*"), home.audit_head]:
            file.unlink(missing_ok=True)
    else:
        shutil.rmtree(folder / "world", ignore_errors=True)
        shutil.rmtree(folder / "home", ignore_errors=True)


def _texts(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.md")}


@contextmanager
def _repeatable_ids() -> Iterator[None]:
    """The id of a proposal or of a new event may appear in a later prompt."""
    seeded = random.Random(0)
    with (
        mock.patch("secrets.token_hex", lambda size=32: seeded.randbytes(size).hex()),
        mock.patch("uuid.uuid4", lambda: uuid.UUID(bytes=seeded.randbytes(16), version=4)),
    ):
        yield


def _ics(uid: str, fields: dict[str, Any], world: dict[str, Any]) -> bytes:
    event = icalendar.Event()
    if "T" in fields["start"]:
        start = datetime.fromisoformat(fields["start"]).replace(tzinfo=ZoneInfo(world["timezone"]))
        end = start + timedelta(minutes=fields.get("minutes", 60))
    else:
        start = date.fromisoformat(fields["start"])
        end = start + timedelta(days=fields.get("days", 1))
    for name, value in {"uid": uid, "summary": fields["title"], "dtstart": start, "dtend": end}.items():
        event.add(name, value)
    for name in ("location", "description", "url", "rrule"):
        if name in fields:
            event.add(name, fields[name])
    if "with" in fields:
        me = world["me"]
        event.add("organizer", f"mailto:{me['emails'][0]}", {"CN": me["names"][0]})
        for name in fields["with"]:
            event.add("attendee", _address(name), {"CN": name, "PARTSTAT": "ACCEPTED"})
    if "from" in fields:
        event.add("organizer", _address(fields["from"]), {"CN": fields["from"]})
        event.add("attendee", f"mailto:{world['me']['emails'][0]}", {"PARTSTAT": "NEEDS-ACTION"})
    calendar = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//Reach//Chat evaluation//EN"})
    calendar.add_component(event)
    return calendar.to_ical()


def _address(name: str) -> str:
    return f"mailto:{name.lower().replace(' ', '.')}@example.org"


def _add_reminders(database: Path, reminders: list[dict[str, str]], zone: ZoneInfo) -> None:
    with closing(sqlite3.connect(database)) as records, records:
        for number, reminder in enumerate(reminders):
            due = datetime.fromisoformat(reminder["due"]).replace(tzinfo=zone).timestamp()
            row = (f"{number}e5a17c0", reminder["text"], due)
            records.execute("INSERT INTO reminders (id, text, due) VALUES (?, ?, ?)", row)


def _settings(folder: Path, world: dict[str, Any], model: ModelSettings) -> Settings:
    places = {"notes": "notes", "calendars": "calendar", "todos": "todo.txt"}
    sources = {key: [{"path": str(folder / name)}] for key, name in places.items()}
    values = {"timezone": world["timezone"], "me": world.get("me", {}), "model": model, **sources}
    return Settings.model_validate(values, context={"folder": folder})
