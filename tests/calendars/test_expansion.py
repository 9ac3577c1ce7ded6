import pytest

from tests.support.calendars import ME, component, event, open_desk, todo

NINE = ("20270301T0900", "20270301T1000")
ZONED = "TZID=Europe/Berlin"


def series(*lines):
    return event("a", *NINE, *lines)


def days(*dates):
    return [f"{day} 09:00-10:00 A" for day in dates]


READINGS = {
    "floating": ([component("a", "SUMMARY:A", "DTSTART:20270301T090000", "DURATION:PT1H")], days("03-01")),
    "vendor's zone name": ([series().replace("Europe/", "/mozilla.org/20050126_1/Europe/")], days("03-01")),
    "quoted zone, lower case": (
        [series().replace(ZONED, 'tzid="Europe/Berlin"').replace("DTEND", "dtend")],
        days("03-01"),
    ),
    "date with no end": ([component("a", "SUMMARY:A", "DTSTART:20270301")], ["03-01 A"]),
    "until in UTC": ([series("RRULE:FREQ=DAILY;UNTIL=20270302T080000Z")], days("03-01", "03-02")),
    "start off the rule": ([series("RRULE:FREQ=WEEKLY;BYDAY=WE;COUNT=2;X-VENDOR=1;")], days("03-01", "03-03")),
    "exdates in UTC, floating and as a date": (
        [
            series(
                "RRULE:FREQ=DAILY;COUNT=5",
                "EXDATE:20270301T080000Z",
                "EXDATE:20270302T090000",
                "EXDATE;VALUE=DATE:20270304",
            )
        ],
        days("03-03", "03-05"),
    ),
    "Exchange's end of an all-day series": (
        [component("a", "SUMMARY:A", "DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=DAILY;UNTIL=20270301T230000Z")],
        ["03-01 A", "03-02 A"],
    ),
    "Google's, west of UTC": (
        [component("a", "SUMMARY:A", "DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=DAILY;UNTIL=20270303T075959Z")],
        ["03-01 A", "03-02 A"],
    ),
    "exrule": ([series("RRULE:FREQ=DAILY;COUNT=3", "EXRULE:FREQ=WEEKLY;BYDAY=TU")], days("03-01", "03-03")),
    "rdates and periods": (
        [series(f"RDATE;{ZONED}:20270305T090000", "RDATE;VALUE=PERIOD:20270306T080000Z/PT2H")],
        [*days("03-01", "03-05"), "03-06 09:00-11:00 A"],
    ),
    "the 31st skips short months": (
        [event("a", "20270131T0900", "20270131T1000", "RRULE:FREQ=MONTHLY;COUNT=3")],
        days("01-31", "03-31", "05-31"),
    ),
    "a day that never comes": ([series("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30")], days("03-01")),
    "birthday from long ago": (
        [component("a", "SUMMARY:A", "DTSTART;VALUE=DATE:16040301", "RRULE:FREQ=YEARLY")],
        ["03-01 A"],
    ),
    "a time that the clocks skip": (
        [event("a", "20270327T0230", "20270327T0245", "RRULE:FREQ=DAILY;COUNT=2")],
        ["03-27 02:30-02:45 A", "03-28 03:30-03:45 A"],
    ),
    "override with no master": ([series(f"RECURRENCE-ID;{ZONED}:20270222T090000")], days("03-01")),
    "Exchange's override of a day": (
        [
            component("a", "SUMMARY:A", "DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=WEEKLY;COUNT=2"),
            component("a", "SUMMARY:B", "DTSTART;VALUE=DATE:20270309", f"RECURRENCE-ID;{ZONED}:20270308T000000"),
        ],
        ["03-01 A", "03-09 B"],
    ),
    "this and future": (
        [
            series("RRULE:FREQ=WEEKLY;COUNT=3"),
            event("a", "20270310T0900", "20270310T1000", f"RECURRENCE-ID;RANGE=THISANDFUTURE;{ZONED}:20270308T090000"),
        ],
        days("03-01", "03-10", "03-17"),
    ),
    "newer revision": ([event("a", "20270302T0900", "20270302T1000", "SEQUENCE:2"), series()], days("03-02")),
    "one UID for two events": ([series(), event("a", "20270302T0900", "20270302T1000")], days("03-01", "03-02")),
}


@pytest.mark.parametrize(("components", "expected"), READINGS.values(), ids=READINGS)
async def test_reads(file, file_desk, components, expected):
    file.put("a", *components)
    assert await file_desk.lines() == expected
    assert (await file_desk.span()).problems == []


BROKEN = {
    "every second": (series("RRULE:FREQ=SECONDLY"), "more than 300 times in a day"),
    "too long": (series("RRULE:FREQ=HOURLY").replace(":2027", ":1990"), "more than 100,000 times"),
    "no interval": (series("RRULE:FREQ=DAILY;INTERVAL=0"), "not a repeat rule"),
    "no such weekday": (series("RRULE:FREQ=WEEKLY;BYDAY=XX"), "not a repeat rule"),
    "lunar": (series("RRULE:RSCALE=CHINESE;FREQ=YEARLY"), "Chinese calendar"),
    "unknown zone": (series().replace("Europe/Berlin", "Middle Earth"), "Middle Earth"),
    "no start": (component("a", "SUMMARY:A"), "no start"),
    "backwards": (event("a", *reversed(NINE)), "ends before it starts"),
    "unended": (series().replace("END:VEVENT\r\n", ""), "END:VEVENT is missing"),
    "endless": (component("a", "DTSTART:20270301T090000Z", "DURATION:P99999999W"), "out of range"),
}


@pytest.mark.parametrize(("broken", "cause"), BROKEN.values(), ids=BROKEN)
async def test_a_broken_event_is_named_and_costs_only_itself(file, file_desk, broken, cause):
    file.put("a", broken)
    file.put("b", event("b", *NINE))
    span = await file_desk.span()
    assert [each.title for each in span.occurrences] == ["B"]
    [problem] = span.problems
    assert cause in problem.message
    assert f"event a in {file.path.name}" in problem.message


async def test_a_broken_todo_is_a_problem_of_the_todos(file, file_desk):
    file.put("a", todo("a", "DUE:soon"), todo("b"))
    todos, [problem] = await file_desk.todos.read()
    assert [each.title for each in todos] == ["B"]
    assert "todo a" in problem.message
    assert (await file_desk.span()).problems == []


async def test_a_declined_invitation_is_shown_and_takes_no_time(file, file_desk):
    people = ("ORGANIZER:mailto:kim@example.org", "ATTENDEE;PARTSTAT=DECLINED:mailto:lou@example.org")
    file.put("a", series(*people, f"ATTENDEE;PARTSTAT=DECLINED:MAILTO:{ME.upper()}"), event("b", *NINE, *people))
    declined, other = await file_desk.events()
    assert (declined.declined, declined.busy, declined.own) == (True, False, False)
    assert declined.attendees == ("kim@example.org", "lou@example.org")
    assert other.busy


async def test_a_free_calendar_takes_no_time(file, tmp_path):
    file.put("a", series())
    async with open_desk(tmp_path, {**file.entry, "busy": False}) as desk:
        assert [each.busy for each in await desk.events()] == [False]


async def test_a_window_holds_what_overlaps_it_and_points_at_its_start(file, file_desk):
    file.put("ended", event("ended", "20270301T2300", "20270302T0000"))
    file.put("night", event("night", "20270222T2200", "20270224T0600", "RRULE:FREQ=WEEKLY"))
    file.put("point", event("point", "20270302T0000", "20270302T0000", "RRULE:FREQ=DAILY"))
    assert await file_desk.lines("2027-03-02", "2027-03-03") == ["03-01 22:00-06:00 Night", "03-02 00:00-00:00 Point"]


async def test_an_id_finds_its_occurrence_and_no_other(file, file_desk):
    file.put("a", series("RRULE:FREQ=DAILY;COUNT=3"))
    occurrences = await file_desk.events()
    assert [await file_desk.calendars.find(each.id) for each in occurrences] == occurrences
    for near in (occurrences[0].id + "0", occurrences[0].id[:10], occurrences[0].id + "f" * 30, "design review", ""):
        assert await file_desk.calendars.find(near) is None
