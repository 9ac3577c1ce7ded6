import time_machine

from reach_daemon.gateway.tools.definition import Caller
from tests.support.app import ics, propose, starts


async def refusal(app, tool, **arguments):
    return await app.gateway.call(tool, arguments, Caller())


async def test_a_new_event_is_spelled_out_and_written_once_approved(app):
    proposal = await propose(app, "add_event", title="Run", when="thursday 4-4:45pm", location="Park")
    assert proposal.summary == 'Add "Run" on Thursday 11 March 2027, 16:00–16:45'
    assert (proposal.level, proposal.warnings, proposal.expires) == ("write", [], proposal.event_after.start)
    assert ("Run", "0311T1600") not in await starts(app)
    await app.inbox.approve(proposal.id)
    assert ("Run", "0311T1600") in await starts(app)


async def test_a_day_with_no_time_is_an_all_day_event_that_clashes_with_nothing(app):
    proposal = await propose(app, "add_event", title="Trip", when="thursday to friday")
    edited = await app.inbox.edit(proposal.id, {"title": "Fair"})
    assert edited.summary == 'Add "Fair" on Thursday 11 March 2027 to Friday 12 March 2027, all day'
    assert edited.warnings == []
    assert (await refusal(app, "add_event", title="Run", when="friday", minutes=30)).error.code == "ambiguous"


async def test_a_clash_is_sensitive_and_offers_free_slots(app):
    proposal = await propose(app, "add_event", title="Run", when="thursday 3:30pm", minutes=30)
    assert proposal.level == "sensitive"
    assert 'Clashes with "Dentist"' in proposal.warnings[0]
    taken = await app.inbox.edit(proposal.id, proposal.alternatives[0].arguments)
    assert (taken.summary, taken.warnings) == ('Add "Run" on Thursday 11 March 2027, 16:00–16:30', [])


async def test_only_a_clash_that_was_not_shown_stops_the_write(app, home):
    shown = await propose(app, "add_event", title="Call", when="thursday 3pm")
    clear = await propose(app, "move_event", event="dentist", when="monday 2pm")
    home.write("work/new.ics", ics("new", "Audit", "0315T1430", "0315T1530"))
    assert (await app.inbox.approve(shown.id)).status == "applied"
    stopped = await app.inbox.approve(clear.id)
    assert stopped.status == "stale"
    assert "Audit" in (await app.inbox.get(stopped.replaced_by)).warnings[0]


async def test_a_plan_about_the_past_warns_and_can_still_be_approved(app):
    added = await propose(app, "add_event", title="Run", when="yesterday 5pm")
    cancelled = await propose(app, "cancel_event", event="eye test")
    for proposal in (added, cancelled):
        assert "in the past" in proposal.warnings[0]
        assert (await app.inbox.approve(proposal.id)).status == "applied"


async def test_a_move_keeps_the_length_and_does_not_clash_with_itself(app):
    proposal = await propose(app, "move_event", event="my dentist appointment", when="half an hour later")
    assert (proposal.summary, proposal.warnings) == ('Move "Dentist" to Thursday 11 March 2027, 15:30–16:30', [])
    assert (await refusal(app, "move_event", event="dentist", when="3pm")).error.code == "invalid_arguments"


async def test_a_weekday_counts_from_today_and_the_one_in_the_events_week_is_offered(app):
    proposal = await propose(app, "move_event", event="barber", when="thursday")
    assert proposal.event_after.start.day == 11
    assert proposal.alternatives[0].label == "Thursday 18 March 2027, 17:00–17:30"


async def test_words_for_a_series_mean_its_next_occurrence_unless_a_day_is_given(app):
    for arguments, day in [({}, 10), ({"on": "friday"}, 12), ({"event": "tomorrow's standup"}, 11)]:
        proposal = await propose(app, "cancel_event", **{"event": "standup", **arguments})
        assert proposal.event_before.start.day == day
    assert (await refusal(app, "cancel_event", event="standup", on="sunday")).error.code == "not_found"
    assert (await refusal(app, "cancel_event", event="standup", on="next week")).error.code == "ambiguous"


async def test_different_events_that_match_are_a_question(app):
    result = await refusal(app, "cancel_event", event="design review")
    assert (result.error.code, len(result.data["candidates"])) == ("ambiguous", 2)
    chosen = await propose(app, "cancel_event", event=result.data["candidates"][0]["id"])
    [warning] = chosen.warnings
    assert warning.startswith("Nobody is told: work is a local calendar, which delivers nothing. Tell ada@example.org")


async def test_moving_a_series_warns_of_it_and_of_later_clashes(app):
    proposal = await propose(app, "move_event", event="standup", when="5pm", on="monday", scope="following")
    assert 'Clashes with "Barber"' in proposal.warnings[0]
    assert "changes the series from Monday 15 March" in proposal.warnings[1]
    assert (await app.inbox.approve(proposal.id)).status == "applied"
    assert {("Standup", "0312T0930"), ("Standup", "0317T1700")} <= set(await starts(app))


async def test_an_edit_changes_title_place_and_length(app):
    proposal = await propose(app, "edit_event", event="dentist", title="Hygienist", location="Main St", minutes=90)
    assert proposal.after == "Hygienist\nThursday 11 March 2027, 15:00–16:30\nPlace: Main St\nCalendar: work"
    await app.inbox.approve(proposal.id)
    assert ("Hygienist", "0311T1500") in await starts(app)
    assert (await refusal(app, "edit_event", event="hygienist")).error.code == "invalid_arguments"
    longer = await propose(app, "edit_event", event="search review", minutes=75)
    assert 'Clashes with "Lunch"' in longer.warnings[0]


async def test_an_event_becomes_all_day_and_timed_again(app):
    for when, spelled in [
        ("friday all day", "Friday 12 March 2027, all day"),
        ("a day later", "Saturday 13 March 2027, all day"),
        ("2-4pm", "Saturday 13 March 2027, 14:00–16:00"),
    ]:
        proposal = await propose(app, "move_event", event="dentist", when=when)
        again = await app.inbox.edit(proposal.id, {"scope": "this"})
        assert proposal.summary == again.summary == f'Move "Dentist" to {spelled}'
        assert (await app.inbox.approve(again.id)).status == "applied"
    assert ("Dentist", "0313T1400") in await starts(app)


async def test_a_proposal_expires_when_its_time_comes(app):
    proposal = await propose(app, "add_event", title="Run", when="in 20 minutes")
    with time_machine.travel(proposal.event_after.end.timestamp()):
        await app.inbox.expire()
    assert (await app.inbox.get(proposal.id)).status == "expired"


async def test_a_series_goes_to_the_time_asked_for_even_from_an_occurrence_that_was_moved(app):
    once = await propose(app, "move_event", event="standup", on="thursday", when="1pm")
    await app.inbox.approve(once.id)
    series = await propose(app, "move_event", event="standup", on="thursday", when="10am", scope="all")
    assert (await app.inbox.approve(series.id)).status == "applied"
    assert {start[-4:] for title, start in await starts(app, until="2027-03-26") if title == "Standup"} == {"1000"}


async def test_moving_a_series_to_another_day_says_that_each_one_shifts(app):
    proposal = await propose(app, "move_event", event="standup", on="thursday", when="friday", scope="all")
    assert "Each one moves 1 day later." in " ".join(proposal.warnings)


async def test_the_subject_names_the_event_once_it_is_written(app):
    for tool, arguments in [
        ("add_event", {"title": "Run", "when": "saturday 8am"}),
        ("add_event", {"title": "Choir", "when": "sundays at 10"}),
        ("add_event", {"title": "Trip", "when": "20 March"}),
        ("move_event", {"event": "friday's standup", "when": "8am"}),
        ("move_event", {"event": "standups from next week on", "when": "10am"}),
        ("move_event", {"event": "every choir", "when": "11am"}),
    ]:
        proposal = await propose(app, tool, **arguments)
        await app.inbox.approve(proposal.id)
        follow_up = await propose(app, "cancel_event", event=proposal.subject)
        assert follow_up.event_before.start == proposal.event_after.start


async def test_a_new_event_whose_title_is_already_on_that_day_warns(app):
    proposal = await propose(app, "add_event", title="dentist", when="thursday 5pm")
    assert proposal.warnings == ['"Dentist" is already on Thursday 11 March 2027, 15:00–16:00.']
