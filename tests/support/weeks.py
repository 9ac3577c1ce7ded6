"""Generates working weeks of events and todos from a seed, for the planning tests and benchmark."""

import random
from datetime import datetime, timedelta
from pathlib import Path

from reach_connectors.calendars.model import Occurrence
from reach_connectors.todos.model import Todo
from reach_daemon.config.loading import parse_settings
from reach_daemon.sources.availability import instant
from reach_daemon.sources.calendars import EventSpan
from reach_daemon.toolbox.planning.workload import Workload
from tests.support.app import BERLIN

MONDAY = datetime(2027, 3, 8, 7, 30, tzinfo=BERLIN)
DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
ESTIMATES = [15, 15, 30, 30, 30, 45, 60, 60, 90, 120, 120, 180, 240, 360, 480]


def meeting(name, start, minutes):
    start = instant(start, BERLIN)
    return Occurrence(name, "work", name, None, name, start, instant(start + minutes * MINUTE, BERLIN), busy=True)


def week(seed, todos=None, now=MONDAY, days=5):
    """Each day has lunch and up to five meetings. Four todos in five are due within the days, and some start late."""
    chance = random.Random(seed)
    events = []
    for day in range(days):
        midnight = now.replace(hour=0, minute=0) + day * DAY
        events.append(meeting(f"lunch{day}", midnight + 750 * MINUTE, 45))
        for number in range(chance.randint(0, 5)):
            start = midnight + chance.randrange(540, 1050, 15) * MINUTE
            events.append(meeting(f"meeting{day}{number}", start, chance.choice([15, 25, 30, 30, 45, 60, 60, 90])))
    made = []
    for number in range(todos or chance.randint(10, 40)):
        due = chance.randrange(days) if chance.random() < 0.8 else chance.choice([None, days + 4])
        start = chance.randint(0, due) if due is not None and chance.random() < 0.2 else None
        due, start = (None if each is None else now.date() + each * DAY for each in (due, start))
        urgency, minutes = chance.choice([1, 3, 5, 9, 0, 0]), chance.choice(ESTIMATES)
        made.append(Todo(f"t{number}", f"Todo {number}", due, None, urgency, "list", start=start, minutes=minutes))
    settings = parse_settings({"timezone": BERLIN.key}, Path("reach.toml"))
    span = EventSpan(events, [], complete=True, busy_known=True)
    return Workload(now.date(), now.date() + (days - 1) * DAY, now, settings, span, made, [], [])


def todo_line(todo):
    """The todo as a line of todo.txt."""
    priority = f"({'ABCDE'[todo.urgency // 2]}) " if todo.urgency else ""
    dates = "".join(f" {key}:{day}" for key, day in (("due", todo.due), ("t", todo.start)) if day)
    return f"{priority}{todo.title} est:{todo.minutes}m{dates}"
