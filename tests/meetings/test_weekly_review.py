"""The weekly review."""

from tests.support.app import ics, opened, propose
from tests.support.meetings import meeting

FRIDAY = "2027-03-12T16:00+01:00"


async def review(app):
    text = (await app.routines.jobs.run_now("weekly-review")).output
    return {lines[0]: [line.strip() for line in lines[1:]] for lines in map(str.splitlines, text.split("\n\n"))}


async def test_it_says_what_was_finished_what_slipped_and_what_is_awaited(home):
    todos = "x 2027-03-09 Sign the lease\nx 2027-03-01 Old\nPay rent due:2027-03-10\nFile taxes due:2027-03-11\n"
    home.write("todo.txt", f"{todos}Buy lamps due:2027-03-17\n")
    home.write("notes/2027-03-08 Launch meeting.md", "Action: Priya to send the deck\n\nAction: Sam to book a room\n")
    async with opened(home, FRIDAY) as app:
        await app.inbox.approve((await propose(app, "reschedule_todo", todo="taxes", due="2027-03-29")).id)
        found = await review(app)
    assert found["Finished"] == ["Tue 9 Mar: Sign the lease"]
    assert found["Slipped"] == ["Pay rent (overdue by 2 days)", "File taxes (put off from Thu 11 Mar)"]
    assert found["Waiting for"] == ["Priya: send the deck (4 days old; 2027-03-08 Launch meeting.md:1)"]
    assert found["Your action items"] == ["book a room (4 days old; 2027-03-08 Launch meeting.md:3)"]
    assert found["Due in the next week"] == ["Wed 17 Mar: Buy lamps"]


async def test_lunch_is_no_meeting_and_time_in_two_meetings_counts_once(home):
    meeting(home, "Lunch", "0301T1200", lines=["RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"])
    meeting(home, "Budget", "0309T1000", "Ana Roy")
    meeting(home, "Hiring sync", "0309T1030")
    async with opened(home, FRIDAY) as app:
        assert (await review(app))["Where the hours went"] == [
            "Meetings: 1.5 hours in 2 events (Budget 1.0, Hiring sync 1.0)",
            "Other events: 1.0 hours in 1 event (Dentist 1.0)",
            "Meals and breaks: 5.0 hours in 5 events (Lunch 5.0)",
        ]


async def test_next_week_shows_only_what_is_not_routine(home):
    meeting(home, "Standup", "0301T0900", lines=["RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"])
    meeting(home, "1:1", "0304T1100", lines=["RRULE:FREQ=WEEKLY"])
    meeting(home, "Board", "0216T1400", lines=["RRULE:FREQ=MONTHLY"])
    home.write("work/next.ics", ics("next", "Dentist", "0318T1500", "0318T1600"))
    async with opened(home, FRIDAY) as app:
        await app.inbox.approve((await propose(app, "move_event", event="1:1", when="2027-03-17 11:00")).id)
        assert (await review(app))["Events in the next week"] == [
            "Tue 16 Mar: Board (14:00-15:00)",
            "Wed 17 Mar: 1:1 (11:00-12:00)",
            "Thu 18 Mar: Dentist (15:00-16:00)",
            "5 routine events are left out.",
        ]
