"""Seeded random series and edits. recurring-ical-events is a second opinion on what the written files mean."""

import random
import re
from datetime import UTC, datetime, timedelta

import icalendar
import pytest
import recurring_ical_events

from reach_connectors.calendars.model import Revision
from tests.support.calendars import BERLIN, component, ics, open_desk

RULES = ("", "DAILY", "DAILY;INTERVAL=3", "WEEKLY", "WEEKLY;BYDAY=MO,TH", "WEEKLY;INTERVAL=2;BYDAY=MO,SU")
FORMS = (";TZID=Europe/Berlin:{}", ";TZID=America/New_York:{}", ":{}Z", ":{}")
EXTRAS = ('X-ODD;X-P="a:b":c\\,d', "DESCRIPTION:one\r\n  two", "LOCATION:Hall", "SEQUENCE:7", "ATTENDEE:mailto:k@x.org")
ALARM = ("BEGIN:VALARM", "UID:alarm", "ACTION:AUDIO", "TRIGGER:-PT5M", "END:VALARM")


def random_item(chance, uid):
    form, rule = chance.choice(FORMS), chance.choice(RULES)
    monday = datetime(2027, 3, 1, chance.randrange(8, 13)) + timedelta(weeks=chance.randrange(4))
    stride = timedelta(weeks=6 if "INTERVAL" in rule else 1)

    def line(name, moment):
        return name + form.format(f"{moment:%Y%m%dT%H%M%S}")

    def times(start):
        return line("DTSTART", start), chance.choice([line("DTEND", start + timedelta(hours=1)), "DURATION:PT45M"])

    lines, overrides = [f"SUMMARY:{uid}", *times(monday), *chance.sample(EXTRAS, 2)], []
    if rule:
        ending = chance.choice(["COUNT=30", f"UNTIL={monday + 3 * stride:%Y%m%d}T230000{'Z' * (form != ':{}')}"])
        lines.append(f"RRULE:FREQ={rule};{ending}")
        lines += [line("EXDATE", monday + stride)] * chance.randrange(2)
        slot = monday + 2 * stride
        moved = component(uid, f"SUMMARY:{uid}", line("RECURRENCE-ID", slot), *times(slot + timedelta(minutes=90)))
        overrides = [moved] * chance.randrange(2)
    return "".join([component(uid, *lines, *ALARM), *overrides])


def essence(text):
    text = re.sub(r"(?s)BEGIN:VTIMEZONE.*?END:VTIMEZONE\r\n", "", text)
    return re.sub(r"(?m)^(SEQUENCE|DTSTAMP|LAST-MODIFIED):.*\n", "", text)


def second_opinion(text):
    found = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between((2027, 1, 1), (2030, 1, 1))
    starts = ((each.start if each.start.tzinfo else each.start.replace(tzinfo=BERLIN), each) for each in found)
    return sorted((start.astimezone(UTC), str(each["SUMMARY"])) for start, each in starts)


@pytest.mark.parametrize("seed", range(20))
async def test_an_edit_changes_only_its_target_and_undo_restores_the_file(tmp_path, seed):
    chance, path, window = random.Random(seed), tmp_path / "a.ics", ("2027-01-01", "2030-01-01")
    items = {uid: random_item(chance, uid) for uid in "abc"}
    path.write_bytes((original := ics(*items.values())).encode())
    async with open_desk(tmp_path, {"path": str(path)}) as desk:
        before = await desk.events(*window)
        for _ in range(4):
            target, scope = chance.choice(before), chance.choice(["this", "following", "all"])
            start = target.start.astimezone(BERLIN) + timedelta(days=chance.randrange(-3, 9), hours=chance.randrange(3))
            revision = chance.choice(
                [None, Revision(start, title="new"), Revision(end=target.end + timedelta(hours=1), title="new")]
            )
            plan = desk.calendars.revise(target, revision, scope) if revision else desk.calendars.cancel(target, scope)
            written = await desk.apply(await plan)
            after, text = await desk.events(*window), path.read_bytes().decode()

            reach = {"this": int.__eq__, "following": int.__ge__, "all": lambda *_: True}[scope]
            hit = [
                e
                for e in before
                if e.uid == target.uid and reach(int(e.recurrence_id or 0), int(target.recurrence_id or 0))
            ]
            changed = [each for each in after if each.title == "new"]
            assert [each for each in after if each not in changed] == [each for each in before if each not in hit]
            assert len(changed) == (len(hit) if revision else 0)
            if revision:
                assert any(
                    e.start == (revision.start or target.start) and revision.end in (None, e.end) for e in changed
                )
            assert all(item in text for uid, item in items.items() if uid != target.uid)
            assert second_opinion(text) == sorted((each.start, each.title) for each in after)

            await desk.undo(written)
            assert await desk.events(*window) == before
            assert essence(path.read_bytes().decode()) == essence(original)
            path.write_bytes(original.encode())
