from datetime import date

import pytest

from reach_daemon.gateway.tools.definition import Caller
from reach_daemon.routines.briefing.model_summaries import grounded_sentences
from tests.support.app import furnish, ics, opened, starts

DAY = date(2027, 3, 10)
INVITED = ("ORGANIZER:mailto:kim@example.org", "ATTENDEE:mailto:sam@example.org")
MINUTES = """\
# Pricing meeting

We keep the price.

- [ ] Draft the announcement

## Next steps

- Sam: send the price list
- Kim: call the printer
- Book the room
"""


@pytest.fixture
async def app(home):
    furnish(home)
    async with opened(home) as made:
        yield made


async def brief(app, day=DAY):
    await app.sources.sync()
    return await app.briefings.brief(day, Caller("briefing"))


def add(home, title, start, end, *lines):
    home.write(f"work/{title}.ics", ics(title, title, f"0310T{start}", f"0310T{end}", *lines))


async def test_it_ranks_due_todos_and_puts_the_top_ones_in_free_blocks(app, home):
    add(home, "Workshop", "0940", "1720")  # half an hour and a buffer on each side
    todos = [
        "Later due:2027-03-11",
        "Plain due:2027-03-10",
        "Old due:2027-03-07",
        "(A) Urgent due:2027-03-10",
        "Undated",
    ]
    home.write("todo.txt", "\n".join(todos))
    briefing = await brief(app)
    assert [(todo.title, todo.reason) for todo in briefing.todos] == [
        ("Urgent", "due today, priority A"),
        ("Old", "overdue by 3 days"),
        ("Plain", "due today"),
    ]
    order = [(f"{step.start:%H:%M}", step.title) for step in briefing.order]
    assert order == [("09:00", "Urgent"), ("09:40", "Workshop"), ("17:30", "Plain")]  # it can still be on time
    assert "09:00-09:40, 17:20-18:00" in briefing.text


@pytest.mark.parametrize(
    "binding",
    [INVITED, ("ORGANIZER:mailto:sam@example.org", "ATTENDEE:mailto:kim@example.org"), ("RRULE:FREQ=WEEKLY;COUNT=2",)],
)
async def test_the_more_movable_event_goes_to_the_nearest_free_slot(app, home, binding):
    add(home, "Focus", "1000", "1100")
    add(home, "Review", "1030", "1100", *binding)
    await brief(app)
    [proposal] = await app.inbox.listed()
    assert (proposal.event_after.title, f"{proposal.event_after.start:%d %H:%M}") == ("Focus", "10 09:30")
    assert "Review" in proposal.reason


async def test_the_moves_together_leave_no_conflict(app, home):
    add(home, "Review", "0900", "1200", *INVITED)
    for title in ("Bills", "Filing", "Reading"):
        add(home, title, "1000", "1100")
    briefing = await brief(app)
    assert (len(briefing.conflicts), len(briefing.proposals)) == (6, 3)
    assert {(await app.inbox.approve(each)).status for each in briefing.proposals} == {"applied"}
    assert (await brief(app)).conflicts == []
    assert len(await starts(app, "today", "today")) == 4


async def test_a_conflict_that_is_over_needs_no_fix(app, home):
    add(home, "Run", "0600", "0700")
    add(home, "Swim", "0630", "0715")
    briefing = await brief(app)
    assert (len(briefing.conflicts), briefing.proposals) == (1, [])


async def test_only_own_action_items_that_are_not_todos_yet_are_proposed(app, home):
    home.write("notes/2027-03-09 pricing.md", MINUTES)
    home.write("notes/2027-03-08 earlier meeting.md", "# Earlier meeting\n\nAction: water the plants\n")
    home.write("todo.txt", "book room +office due:2027-04-01\n")
    briefing = await brief(app)
    assert [item.line for item in briefing.action_items] == [5, 9, 11]
    assert "2027-03-09 pricing.md:9" in briefing.text
    assert [each.arguments["title"].lower() for each in await app.inbox.listed()] == ["send the price list"]


async def test_monday_looks_back_to_friday(app, home):
    home.write("notes/2027-03-12 pricing.md", MINUTES)
    assert [meeting.title for meeting in (await brief(app, date(2027, 3, 15))).meetings] == ["Pricing meeting"]


@pytest.mark.parametrize("decision", ["get", "reject", "approve"])
async def test_running_it_again_proposes_nothing_twice(app, home, decision):
    add(home, "Focus", "1000", "1100")
    add(home, "Bills", "1030", "1100")
    home.write("notes/2027-03-09 pricing.md", MINUTES)
    first = await brief(app)
    assert len(first.proposals) == 3
    for proposal in first.proposals:
        await getattr(app.inbox, decision)(proposal)
    home.write("notes/2027-03-09 pricing.md", MINUTES.replace("We keep", "After a long talk:\n\nWe keep"))
    await brief(app)
    assert [each.id for each in await app.inbox.listed(everything=True)] == first.proposals


async def test_a_calendar_that_cannot_be_read_is_no_free_day(home):
    home.configure('[[calendars]]\nname = "work"\npath = "unplugged/work.ics"')
    async with opened(home) as app:
        briefing = await brief(app)
    assert (briefing.free, briefing.complete) == ([], False)
    assert "work" in [problem.source for problem in briefing.problems]
    assert "Nothing is planned" not in briefing.text


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("You have 2 events. The first is at 9:30.", "You have 2 events. The first is at 9:30."),
        ("You have 2 events. Lunch is at 12:00. Enjoy.", "You have 2 events."),
        ("You have 2 events. Then you will", "You have 2 events."),
    ],
)
def test_prose_stops_before_a_figure_that_the_facts_do_not_have(written, kept):
    assert grounded_sentences(written, "Events: 2.\n- Stand-up, 09:30-09:45") == kept


async def test_an_action_item_keeps_its_deadline_and_is_one_task_with_or_without_it(app, home):
    items = ["send the deck by Friday", "pay the bill by Thursday", "sort the list by size", "周五前提交报告"]
    home.write("notes/2027-03-09 sync.md", "## Actions\n" + "".join(f"- {item}\n" for item in items))
    home.write("todo.txt", "Pay bill due:2027-03-11\n")
    await brief(app)
    dues = {proposal.arguments["title"]: proposal.arguments.get("due") for proposal in await app.inbox.listed()}
    assert dues == {items[0]: "2027-03-12", items[2]: None, items[3]: "2027-03-12"}


async def test_a_rejected_item_stays_rejected_when_its_note_is_renamed(app, home):
    note = home.write("notes/2027-03-09 sync.md", "Action: send the deck")
    [proposal] = (await brief(app)).proposals
    await app.inbox.reject(proposal)
    note.rename(note.with_name("2027-03-09 budget sync.md"))
    assert (await brief(app)).proposals == []


async def test_a_missing_calendar_that_is_never_busy_costs_no_free_time_or_fixes(home):
    furnish(home)
    settings = home.paths.settings
    settings.write_text(settings.read_text() + '\n[[calendars]]\npath = "holidays.ics"\nbusy = false\n')
    add(home, "Focus", "1000", "1100")
    add(home, "Review", "1030", "1100", *INVITED)
    async with opened(home) as app:
        briefing = await brief(app)
    assert (briefing.complete, bool(briefing.free), len(briefing.proposals)) == (False, True, 1)


async def test_a_calendar_that_is_down_does_not_stop_a_fix_in_another(home):
    furnish(home, '[[calendars]]\nname = "club"\npath = "unplugged/club.ics"')
    add(home, "Focus", "1000", "1100")
    add(home, "Bills", "1030", "1100")
    async with opened(home) as app:
        await brief(app)
        [proposal] = await app.inbox.listed()
    assert "club" in " ".join(proposal.warnings)
