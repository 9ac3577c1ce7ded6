"""Kills the real daemon in the middle of approvals, loses replies, and checks what the sources then hold.

python -m benchmarks.faults [--kills 200] [--seed 1]
"""

import argparse
import json
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import icalendar
import recurring_ical_events

from tests.support.app import BERLIN, WEDNESDAY, ics
from tests.support.dav import KINDS, DavServer
from tests.support.home import RunningHome, until
from tests.support.proxy import FaultyProxy

SERIES = ["11 15:00 Yoga", "18 15:00 Yoga", "25 15:00 Yoga"]
YOGA = {"event": "yoga", "on": "2027-03-18"}
EVENT_CHANGES = [
    ("add_event", {"title": "Tea", "when": "2027-03-12T10:00"}, [*SERIES, "12 10:00 Tea"]),
    ("move_event", {**YOGA, "when": "17:00"}, [SERIES[0], "18 17:00 Yoga", SERIES[2]]),
    ("move_event", {**YOGA, "when": "17:00", "scope": "following"}, [SERIES[0], "18 17:00 Yoga", "25 17:00 Yoga"]),
    ("cancel_event", {**YOGA, "scope": "all"}, []),
]
TODOS, NOTE = "Water plants due:2027-03-10 rec:+1w\n", "# Log\n"
TEXT_CHANGES = [
    ("add_todo", {"title": "Buy stamps"}, "todo.txt", "Buy stamps"),
    ("complete_todo", {"todo": "water plants"}, "todo.txt", "due:2027-03-17"),
    ("append_note", {"path": "log.md", "text": "Rain."}, "notes/log.md", "Rain."),
]
FILES = '[[calendars]]\nname = "vdir"\npath = "vdir"\n[[calendars]]\nname = "file"\npath = "file.ics"\n'
TEXTS = '[[todos]]\npath = "todo.txt"\n[[notes]]\npath = "notes"\n'
EMPTY = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Reach tests//EN\r\nEND:VCALENDAR\r\n"
CALENDARS = (*KINDS, "vdir", "file")


class World:
    """Every kind of source, set and read without Reach."""

    def __init__(self, folder, stack):
        self.servers = {kind: stack.enter_context(DavServer(kind, folder / kind)) for kind in KINDS}
        self.urls = {kind: server.calendar() for kind, server in self.servers.items()}
        self.proxies = {kind: stack.enter_context(FaultyProxy(url)) for kind, url in self.urls.items()}
        self.home = stack.enter_context(RunningHome(folder / "home"))
        remote = "".join(self.servers[kind].settings(self.proxies[kind].url, kind) for kind in KINDS)
        self.home.configure(remote + FILES + TEXTS)
        self.home.travel(WEDNESDAY)
        (self.home.folder / "vdir").mkdir()

    def reset(self, place, uid):
        """Only the calendar at `place` holds the series."""
        series = ics(uid, "Yoga", "0311T1500", "0311T1600", "RRULE:FREQ=WEEKLY;COUNT=3")
        for kind, server in self.servers.items():
            self.proxies[kind].faults = []
            for name in server.contents(self.urls[kind]):
                server.delete(self.urls[kind], name)
        for path in (self.home.folder / "vdir").iterdir():
            path.unlink()
        self.home.write("file.ics", series if place == "file" else EMPTY)
        self.home.write("todo.txt", TODOS)
        self.home.write("notes/log.md", NOTE)
        if place in KINDS:
            self.servers[place].put(self.urls[place], f"{uid}.ics", series)
        elif place == "vdir":
            self.home.write(f"vdir/{uid}.ics", series)

    def state(self):
        folder = self.home.folder
        texts = {kind: self.servers[kind].contents(self.urls[kind]).values() for kind in KINDS}
        texts["vdir"] = [path.read_text() for path in folder.glob("vdir/*.ics")]
        texts["file"] = [(folder / "file.ics").read_text()]
        events = {place: sorted(line for text in each for line in _occurrences(text)) for place, each in texts.items()}
        return events | {name: (folder / name).read_text() for name in ("todo.txt", "notes/log.md")}

    def stage(self, proposal):
        """How far the dead daemon had come."""
        with closing(sqlite3.connect(self.home.paths.records)) as database:
            [(text,)] = database.execute("SELECT record FROM proposals WHERE id = ?", (proposal,))
        record = json.loads(text)
        if record["journal"] and record["journal"]["sent"]:
            return "between two steps" if record["journal"]["done"] else "with a write in doubt"
        return {"pending": "before the decision", "approved": "before the write"}.get(record["status"], "after the end")


def _occurrences(text):
    for event in recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between((2027, 1, 1), (2028, 1, 1)):
        yield f"{event.start.astimezone(BERLIN):%d %H:%M} {event['SUMMARY']}"


def _changes():
    """Each as a place, a tool, its arguments, and a test of what the place holds afterwards."""
    for place in CALENDARS:
        for tool, arguments, after in EVENT_CHANGES:
            more = {"calendar": place} if tool == "add_event" else {}
            yield place, tool, arguments | more, lambda held, after=after: held == sorted(after)
    for tool, arguments, place, added in TEXT_CHANGES:
        yield place, tool, arguments, lambda held, added=added: held.count(added) == 1


def _approve_and_kill(world, proposal, delay):
    client = world.home.client
    with ThreadPoolExecutor() as pool:
        pool.submit(client.approve, proposal)
        time.sleep(delay)
        world.home.kill()
    return world.stage(proposal)


def _ended(world, proposal):
    """The status that recovery leaves it in."""
    client = world.home.client
    return until(lambda: (status := client.proposal(proposal).status) != "approved" and status)


def run(folder, kills, seed):
    """Tallies of what happened, and a line for each round that went wrong."""
    chance, changes, tally, faults = random.Random(seed), list(_changes()), Counter(), []
    with ExitStack() as stack:
        world = World(folder, stack)
        for number in range(kills):
            place, tool, arguments, is_made = change = chance.choice(changes)
            lost = [chance.choice([None, "lose_reply"]) for _ in range(2)] if place in KINDS else []

            # Once undisturbed, to learn how long it takes here, and once with a kill somewhere in that time.
            proposal, _ = _prepare(world, change, f"timed-{number}", lost)
            started = time.perf_counter()
            statuses = [world.home.client.approve(proposal).status]
            seconds = time.perf_counter() - started
            whole = is_made(world.state()[place])
            tally["replies lost with no kill"] += lost.count("lose_reply") - _unused(world, place)

            proposal, before = _prepare(world, change, f"killed-{number}", lost)
            tally[f"killed {_approve_and_kill(world, proposal, chance.uniform(0, seconds))}"] += 1
            if _ended(world, proposal) == "pending":
                whole &= world.state() == before
                world.home.client.approve(proposal)
            statuses.append(_ended(world, proposal))
            after = world.state()
            whole &= is_made(after[place]) and after | {place: None} == before | {place: None}
            statuses.append(world.home.client.undo(proposal).status)
            if not whole or world.state() != before or statuses != ["applied", "applied", "undone"]:
                note = world.home.client.proposal(proposal).note
                faults.append(f"round {number}: {tool} {arguments} on {place}: {statuses} {note} {after}")
        if not world.home.client.verify_audit().intact:
            faults.append("the audit is not intact")
    return tally, faults


def _prepare(world, change, uid, lost):
    place, tool, arguments, _ = change
    world.reset(place, uid)
    world.home.client.sync()
    result = world.home.client.call(tool, arguments)
    assert result.status == "pending", result.summary
    if lost:
        world.proxies[place].faults = list(lost)
    return result.proposal_id, world.state()


def _unused(world, place):
    return world.proxies[place].faults.count("lose_reply") if place in KINDS else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tally, faults = run(Path(folder), options.kills, options.seed)
    for what, count in sorted(tally.items()):
        print(f"{count:5}  {what}")
    print(*faults, f"{len(faults):5}  lost, doubled, half made or in a false status", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
