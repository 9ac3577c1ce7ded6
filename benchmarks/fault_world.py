"""The fault-injection benchmark's sources and the changes made to them, set up and read back without Reach."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial

import icalendar
import recurring_ical_events

from tests.support.app import BERLIN, ics
from tests.support.dav import KINDS, DavServer
from tests.support.home import RunningHome
from tests.support.proxy import FaultyProxy
from tests.support.service import Service

SERIES = {"radicale": ("Yoga", 8), "xandikos": ("Choir", 11), "vdir": ("Piano", 14), "file": ("Swim", 17)}
"""Each calendar holds one weekly series on 11, 18 and 25 March: its title and hour."""
FILLER = "".join(f"Line {number}\n" for number in range(200))
TEXTS = {
    "todos": f"Water plants due:2027-03-10 rec:+1w\n{FILLER}",
    "note": f"# Log\n- [ ] Call Ana\n{FILLER}",
}
FILES = {"vdir": "vdir/series.ics", "file": "file/all.ics", "todos": "todos/todo.txt", "note": "notes/log.md"}
"""Each is in a folder of its own, which stands for a drive."""
SETTINGS = """
[[calendars]]
name = "vdir"
path = "vdir"
[[calendars]]
name = "file"
path = "file/all.ics"
[[todos]]
path = "todos/todo.txt"
[[notes]]
path = "notes"
"""
HTTP_TOOL = '[[http]]\nname = "ship"\ndescription = "Ship an order."\nmethod = "POST"\nurl = "{}/ship"\n'


class World:
    def __init__(self, folder, stack, planned_in):
        """`planned_in` is the calendar that takes a plan's blocks."""
        self.servers = {kind: stack.enter_context(DavServer(kind, folder / kind)) for kind in KINDS}
        self.urls = {kind: server.calendar() for kind, server in self.servers.items()}
        self.proxies = {kind: stack.enter_context(FaultyProxy(url)) for kind, url in self.urls.items()}
        self.service = stack.enter_context(Service())
        self.home = stack.enter_context(RunningHome(folder / "home"))
        remote = "".join(self.servers[kind].settings(self.proxies[kind].url, kind) for kind in KINDS)
        self.home.configure(f'{remote}{SETTINGS}[planning]\ncalendar = "{planned_in}"\n')
        self.home.write("tools/ship.toml", HTTP_TOOL.format(self.service.url))
        for place, text in TEXTS.items():
            self.home.write(FILES[place], text)
        for place in SERIES:
            self.put_series(place)

    def put_series(self, place):
        title, hour = SERIES[place]
        text = ics(place, title, f"0311T{hour:02}00", f"0311T{hour + 1:02}00", "RRULE:FREQ=WEEKLY;COUNT=3")
        if place in KINDS:
            self.servers[place].put(self.urls[place], f"{place}.ics", text)
        else:
            self.home.write(FILES[place], text)

    def path(self, place):
        return self.home.folder / FILES[place]

    def held(self, place):
        """A calendar's occurrences, a file's text, or the number of requests that the service got."""
        if place == "service":
            return len(self.service.received)
        if place in TEXTS:
            return self.path(place).read_text()
        if place in KINDS:
            texts = self.servers[place].contents(self.urls[place]).values()
        else:
            texts = [path.read_text() for path in self.path(place).parent.glob("*.ics")]
        return sorted(line for text in texts for line in _occurrences(text))

    def state(self, places=(*SERIES, *TEXTS, "service")):
        return {place: self.held(place) for place in places}

    def stage(self, proposal):
        """How far a process that was killed had come."""
        with closing(sqlite3.connect(self.home.paths.records)) as database:
            [(text,)] = database.execute("SELECT record FROM proposals WHERE id = ?", (proposal,))
        record = json.loads(text)
        if record["journal"] and record["journal"]["sent"]:
            return "between two steps" if record["journal"]["done"] else "with a write in doubt"
        return {"pending": "before the decision", "approved": "before the write"}.get(record["status"], "after the end")


@lru_cache(100)
def _occurrences(text):
    events = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between((2027, 1, 1), (2028, 1, 1))
    return [f"{event.start.astimezone(BERLIN):%d %H} {event['SUMMARY']}" for event in events]


@dataclass(frozen=True)
class Change:
    tool: str
    arguments: dict
    effects: dict[str, Callable]
    """For each place that it touches: what that holds afterwards, from what it held before."""

    def applied_to(self, state):
        return state | {place: effect(state[place]) for place, effect in self.effects.items()}


def changes(planned_in):
    for place, (title, hour) in SERIES.items():
        target, later = {"event": title, "on": "2027-03-18"}, {"when": f"{hour + 1:02}:00"}
        new = {"title": "Tea", "when": "2027-03-12T10:00", "calendar": place}
        yield Change("add_event", new, {place: lambda held: sorted([*held, "12 10 Tea"])})
        yield Change("move_event", target | later, {place: partial(_moved, {"18"})})
        yield Change("move_event", target | later | {"scope": "following"}, {place: partial(_moved, {"18", "25"})})
        yield Change("cancel_event", target | {"scope": "all"}, {place: lambda _: []})
    for _ in range(2):
        yield Change("cancel_event", {"event": "everything", "on": "2027-03-18"}, dict.fromkeys(SERIES, _without_18th))
        yield Change("plan_day", {"when": "2027-03-12"}, {planned_in: _with_twelve_blocks})
        yield Change("ship", {}, {"service": lambda count: count + 1})
        yield Change("add_todo", {"title": "Buy stamps"}, {"todos": lambda text: f"{text}2027-03-10 Buy stamps\n"})
        yield Change("append_note", {"path": "log.md", "text": "Rain."}, {"note": lambda text: f"{text}Rain.\n"})
        yield Change("complete_todo", {"todo": "water plants"}, {"todos": _watered})
        yield Change("complete_todo", {"todo": "call ana"}, {"note": lambda text: text.replace("[ ]", "[x]")})


def _moved(days, held):
    """An hour later on those days."""
    return [f"{line[:2]} {int(line[3:5]) + 1:02}{line[5:]}" if line[:2] in days else line for line in held]


def _without_18th(held):
    return [line for line in held if not line.startswith("18")]


def _with_twelve_blocks(held):
    """The day's cap of six hours holds twelve todos of half an hour, which start every 40 minutes from 09:00."""
    titles = ["Water plants", *(f"Line {number}" for number in range(11))]
    return sorted([*held, *(f"12 {9 + at * 40 // 60:02} {title}" for at, title in enumerate(titles))])


def _watered(text):
    return f"Water plants due:2027-03-17 rec:+1w\nx 2027-03-10 {text}"
