"""How many lines of a table capture reads rightly, asks about, or reads wrongly.

Each line of the table is `line | kind | title | start or due | end | RRULE | marks`, read as on Wednesday 2027-03-10 at
08:00. The kind `ask` is for a line that must be asked about. Rules are compared by the times that they give.

python -m benchmarks.capture FILE
"""

import argparse
import re
from collections import Counter
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from reach_daemon.toolbox.capture.reader import LineReader
from reach_daemon.wire.capture import Reading

NOW = datetime(2027, 3, 10, 8, tzinfo=ZoneInfo("Europe/Berlin"))
READER = LineReader(NOW, morning=time(9))
OCCURRENCES = 60
MARKS = ("location", "priority", "project", "minutes", "not_before")


def rows(path: Path) -> list[list[str]]:
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip() and not line.startswith("# ")]
    return [[*(cell.strip() for cell in line.split("|")), *[""] * 6][:7] for line in lines]


def judge(row: list[str]) -> tuple[str, str]:
    """Return "right", "asked" or "wrong", and what differs."""
    text, kind, title, start, end, rule, marks = row
    reading = READER.read(text)
    if reading.error:
        return "right" if kind == "ask" else "asked", reading.sentence
    if kind == "ask":
        return "wrong", reading.sentence
    pairs = {
        "kind": (reading.kind, kind),
        "title": (reading.title, title),
        "start": (written(reading.start), start),
        "end": (written(reading.end), end),
        "marks": (marks_of(reading), sorted(filter(None, re.split(r" (?=\w+=)", marks)))),
    }
    if times(reading.rule, written(reading.start)) != times(rule, start):
        pairs["rule"] = (reading.rule, rule)
    misses = [f"{name} is {got!r}, not {wanted!r}" for name, (got, wanted) in pairs.items() if got != wanted]
    return "wrong" if misses else "right", "; ".join(misses)


def written(moment: date | None) -> str:
    return f"{moment:%Y-%m-%dT%H:%M}" if isinstance(moment, datetime) else str(moment or "")


def marks_of(reading: Reading) -> list[str]:
    named = [f"{name}={value}" for name in MARKS if (value := getattr(reading, name))]
    return sorted([*named, *(f"tag={tag}" for tag in reading.tags)])


def times(rule: str, start: str) -> list[str]:
    """The first times of a rule. An UNTIL that is not in UTC is local, and a date includes its whole day."""
    if not (rule and start):
        return []
    first = datetime.fromisoformat(start)
    rule = re.sub(r"(UNTIL=\d{8})(?!T)", r"\1T235959", rule)
    series = rrulestr(rule, dtstart=first.replace(tzinfo=NOW.tzinfo) if re.search(r"\dZ", rule) else first)
    return [written(each) for each in islice(series, OCCURRENCES)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("table", type=Path, metavar="FILE")
    counts: Counter[str] = Counter()
    for row in rows(arguments.parse_args().table):
        verdict, detail = judge(row)
        counts[verdict] += 1
        if verdict != "right":
            print(f"{verdict:6}{row[0]}\n      {detail}")
    right, asked, wrong = (counts[each] for each in ("right", "asked", "wrong"))
    print(f"{counts.total()} lines: {right} right ({right / counts.total():.0%}), {asked} asked, {wrong} wrong")


if __name__ == "__main__":
    main()
