from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.toolbox.events.result_text import format_agenda, format_find_event, format_free_slots
from tests.support.app import furnish, ics, opened


async def call(app, tool, **arguments):
    return await app.gateway.call(tool, arguments, Caller())


async def free(app, **arguments):
    slots = (await call(app, "free_slots", **arguments)).data["slots"]
    return [f"{each['start'][8:16]}-{each['end'][11:16]}" for each in slots]


async def test_the_agenda_shows_overlaps_but_not_events_that_touch(app):
    result = await call(app, "agenda", when="friday")
    assert result.summary == "Friday 12 March 2027: 4 events, 1 clash."
    assert [[event["title"] for event in each["events"]] for each in result.data["conflicts"]] == [["Lunch", "Demo"]]


async def test_until_is_the_last_day_shown(app):
    result = await call(app, "agenda", when="monday", until="wednesday")
    assert [event["start"][8:10] for event in result.data["events"]] == ["15", "16", "16", "17"]
    assert (await call(app, "agenda", when="2027-03-15", until="2027-03-01")).error.code == "invalid_arguments"


async def test_free_time_is_in_working_hours_unless_other_hours_are_asked_for(app):
    assert await free(app, when="friday") == ["12T09:00-09:30", "12T09:45-11:00", "12T13:30-18:00"]
    assert await free(app, when="friday morning", minutes=60) == ["12T09:45-11:00"]
    assert await free(app, when="thursday after 2") == ["11T14:00-15:00", "11T16:00-18:00"]
    assert await free(app, when="saturday") == ["13T09:00-18:00"]
    assert await free(app, when="tonight") == ["10T17:00-22:00"]
    assert await free(app, when="today 6am-8am") == ["10T07:30-08:00"]


async def test_a_busy_hour_names_what_is_in_the_way(app):
    result = await call(app, "free_slots", when="thursday 3pm")
    assert result.summary == 'No. Thursday 11 March 2027, 15:00–16:00: no free slot; busy with "Dentist" 15:00–16:00.'


async def test_an_unreadable_calendar_is_never_free_time(home):
    furnish(home, '[[calendars]]\nname = "lost"\npath = "lost.ics"\n')
    home.write("lost.ics", "not a calendar")
    async with opened(home) as app:
        slots, agenda = await call(app, "free_slots", when="friday"), await call(app, "agenda", when="friday")
        added = await call(app, "add_event", title="Run", when="friday 3pm")
    assert slots.data["slots"] == []
    assert "lost could not be read" in slots.summary
    assert "lost could not be read" in agenda.summary
    assert "could not be fully checked" in added.data["warnings"][0]


async def test_a_question_about_an_hour_gets_a_yes_or_a_no_first(app):
    for when, answer in [("friday at 5", "Yes. "), ("friday 11:30", "No. "), ("friday 10:30", "Only in part. ")]:
        assert (await call(app, "free_slots", when=when)).summary.startswith(answer)


async def test_nothing_is_denied_or_picked_while_a_calendar_cannot_be_read(home):
    furnish(home, '[[calendars]]\nname = "lost"\npath = "lost.ics"\n')
    home.write("lost.ics", "not a calendar")
    async with opened(home) as app:
        assert (await call(app, "find_event", event="bowling")).summary.startswith("Reach cannot tell: lost could not")
        for more in ({"when": "an hour on friday"}, {"if_free": True}, {"unless": "bowling"}):
            result = await call(app, "add_event", **{"title": "Run", "when": "friday 3pm", **more})
            assert result.error.code == "unavailable"


async def test_a_result_is_told_whole_and_nothing_twice(app):
    async def told(tool, tell, **arguments):
        result = await call(app, tool, **arguments)
        return tell(result.summary, result.data).splitlines()

    assert await told("agenda", format_agenda, when="thursday") == [
        "Thursday 11 March 2027: 2 events.",
        "- 09:30–09:45 Standup",
        "- 15:00–16:00 Dentist",
    ]
    assert (await told("find_event", format_find_event, event="design review"))[1:] == [
        "Organised by you. Not answered: ada@example.org.",
        "Also:",
        "- Friday 12 March 2027, 11:00–12:00: Design review: search",
    ]
    assert len(await told("free_slots", format_free_slots, when="friday")) == 1


async def test_the_link_to_join_is_found_wherever_it_is(app, home):
    agenda = "DESCRIPTION:Read https://wiki.example.org/a first. " + "x" * 300 + " Join: https://zoom.example.org/j/1."
    for lines, link in [
        ([agenda], "https://zoom.example.org/j/1"),
        ([agenda, "CONFERENCE;VALUE=URI:https://talk.example.org/2"], "https://talk.example.org/2"),
        (["LOCATION:https://talk.example.org/33"], "https://talk.example.org/33"),
    ]:
        home.write("work/talk.ics", ics("talk", "Talk", "0311T1000", "0311T1100", *lines))
        await app.sources.sync()
        assert (await call(app, "find_event", event="talk")).summary.endswith(f"11:00. Link: {link}")
