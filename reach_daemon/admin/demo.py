"""Creates the demo's home: sample data, dated around today, that needs no model, account or network."""

import socket
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from reach_daemon.config.values import machine_zone
from reach_daemon.paths import Home

SETTINGS = """\
timezone = "{zone}"

[me]
names = ["Sam", "Sam Lee"]
emails = ["sam@example.org"]
work_days = "mon-sun"

[model]
provider = "none"

[[notes]]
path = "notes"

[[calendars]]
name = "work"
path = "work"

[[todos]]
path = "todo.txt"
"""

WEB_SETTINGS = """
[web]
listen = "127.0.0.1:{port}"

# An agent that answers the stockists' questions.
[[profiles]]
name = "helpdesk"
tools = ["search_notes", "read_note"]  # it only reads
rate = "60/minute"

[[profiles]]
name = "scheduler"
tools = ["agenda", "free_slots", "*_event"]
forbidden = ["cancel_event"]
"""

TODOS = """\
(A) Sign the lease for the new studio due:{two_days_ago}
(B) Send the outstanding invoices +accounts due:{today}
Water the plants due:{today} rec:1w
Book train tickets for the trade fair due:{next_week}
给王老师回邮件 due:{tomorrow}
Try the new espresso grinder
"""

NOTES = {
    "meetings/{yesterday} Launch planning.md": """\
---
date: {yesterday}
tags: [meeting, launch]
---
# Launch planning

Attendees: Sam, Priya, Jonas

The launch of the [[Lamp range]] moves by one week, because the brass fittings arrive late.
We keep the price at 140 euros and drop the launch discount.

## Next steps

- Sam: tell the stockists about the new launch date
- Priya: reshoot the product photos
- Ask the courier for a quote on fragile parcels
""",
    "meetings/{yesterday} 供应商会议.md": """\
# 供应商会议

参会：Sam、李明

灯罩的样品已经通过，第一批五百个下个月发货。

## 待办

- 我：确认灯罩的最终颜色
- 李明：发送新的报价单
""",
    "projects/Lamp range.md": """\
---
tags: [launch]
aliases: [Lamps]
---
# Lamp range

Three table lamps in ash and brass. The shades come from Foshan, and the fittings from Porto.

## Open points

- [ ] Write the care leaflet 📅 {today}
- [ ] Order the shipping boxes ⏫ 📅 {next_week}
""",
    "home/Boiler.md": """\
# Boiler

The pressure should stay between 1.2 and 1.8 bar. To top it up, open the blue valve under the sink.
The next service is due in spring.
""",
}


def prepare_demo(folder: Path) -> Home:
    """Write the demo's settings, notes, todos and events into an empty folder, and return it as a home."""
    zone = machine_zone()
    now = datetime.now(zone)
    offsets = {"two_days_ago": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "next_week": 7}
    values = {name: now.date() + timedelta(days) for name, days in offsets.items()} | {"zone": zone.key}
    texts = {"reach.toml": SETTINGS, "todo.txt": TODOS, **{f"notes/{name}": text for name, text in NOTES.items()}}
    files = {name.format(**values): text.format(**values).encode() for name, text in texts.items()}
    files |= {f"work/{number}.ics": _calendar(number, event) for number, event in enumerate(_events(now, zone))}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return Home.at(folder)


def add_web(home: Home) -> None:
    """Turn on the demo's network listener, on a free port of this machine alone, with two profiles to show."""
    with socket.create_server(("127.0.0.1", 0)) as probe, home.settings.open("a") as settings:
        settings.write(WEB_SETTINGS.format(port=probe.getsockname()[1]))


def _events(now: datetime, zone: ZoneInfo) -> list[dict[str, Any]]:
    def event(title: str, day: int, hour: float, minutes: int, **more: Any) -> dict[str, Any]:
        start = datetime.combine(now.date(), time(), zone) + timedelta(days=day, hours=hour)
        return {"summary": title, "dtstart": start, "dtend": start + timedelta(minutes=minutes), **more}

    invited = {
        "organizer": _person("Priya Nair"),
        "attendee": [_person("Sam Lee", partstat="NEEDS-ACTION"), _person("Jonas Weber", partstat="ACCEPTED")],
        "description": "The last look at the brass base. Bring the samples.",
        "url": "https://meet.example.org/design-review",
    }
    clash = min(max(14, now.hour + 1), 23)  # still ahead at any hour, so that there is something to fix
    fair: date = now.date() + timedelta(days=3)
    return [
        event("Stand-up", -7, 9.5, 15, rrule={"freq": "daily"}),
        event("Launch planning", -1, 11, 60),
        event("Lunch with Jonas", 0, 12, 60, location="Market hall"),
        event("Design review", 0, clash, 90, **invited),
        event("Bookkeeping", 0, clash + 0.5, 60),
        event("与佛山工厂通话", 1, 10, 45),
        event("Dentist", 2, 15, 45, location="12 Mill Lane"),
        {"summary": "Trade fair", "dtstart": fair, "dtend": fair + timedelta(days=2)},
    ]


def _person(name: str, **parameters: str) -> object:
    from icalendar import vCalAddress

    return vCalAddress(f"mailto:{name.split()[0].lower()}@example.org", params={"cn": name, **parameters})


def _calendar(number: int, properties: dict[str, Any]) -> bytes:
    from icalendar import Calendar, Event

    event, calendar = Event.new(uid=f"demo-{number}"), Calendar.new()
    for name, value in properties.items():
        event.add(name, value)
    calendar.add_component(event)
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())
