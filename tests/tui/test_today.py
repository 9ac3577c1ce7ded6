import os
import signal

from tests.support.tui import SMALL, seated


def hours(home, title, day="today"):
    events = home.client.agenda(day).events
    return [f"{each.start:%H:%M}-{each.end:%H:%M}" for each in events if each.title == title]


async def test_steps_through_days_and_the_week(demo):
    async with seated(demo, SMALL) as seat:
        await seat.see("Today · Wed 12 Mar", "1 conflict", "── now", "free 2 h 30 min", "Sign the lease")
        await seat.press("right")
        await seat.see("Tomorrow", "与佛山工厂通话")
        assert "── now" not in seat.text
        await seat.press("w")
        await seat.see("Week of Mon 10 Mar", "Dentist", "Trade fa")
        await seat.select("Dentist")
        await seat.press("enter")
        await seat.see("Fri 14 Mar", "12 Mill Lane")
        await seat.press("t")
        await seat.see("Today · Wed 12 Mar", "Lunch with Jonas")


async def test_a_new_event_is_previewed_written_audited_and_undone(demo):
    async with seated(demo, SMALL) as seat:
        await seat.select("free 1 h until 14:00")
        await seat.type("n看牙医")
        await seat.press("enter")
        await seat.see("Approve this change?", "+ 看牙医", "◀ new")
        assert hours(demo, "看牙医") == []
        await seat.press("a")
        await seat.see("Applied (u undoes)", "│看牙医")
        assert hours(demo, "看牙医") == ["13:00-14:00"]
        request = demo.client.inbox(everything=True).proposals[-1].request_id
        assert [entry.what for entry in demo.client.audit(request).entries] == ["add_event", "approve", "write"]
        await seat.press("u")
        await seat.see("Undone", "free 1 h until 14:00")
        assert hours(demo, "看牙医") == []


async def test_a_time_that_cannot_be_read_keeps_the_form_and_what_was_typed(demo):
    async with seated(demo) as seat:
        await seat.select("Lunch with Jonas")
        await seat.type("msoonish")
        await seat.press("enter")
        await seat.see("✗ ", "Move Lunch with Jonas", "soonish")
        await seat.press("ctrl+u")
        await seat.type("明天下午1点")
        await seat.press("enter")
        await seat.see("Approve this change?", "◀ moved")
        await seat.press("a")
        await seat.see("Applied")
        assert hours(demo, "Lunch with Jonas", "tomorrow") == ["13:00-14:00"]


async def test_leaving_a_preview_changes_nothing_and_leaves_nothing_waiting(demo):
    async with seated(demo) as seat:
        await seat.select("Lunch with Jonas")
        await seat.press("x")
        await seat.see("Approve this change?", "- Lunch with Jonas")
        await seat.press("escape")
        await seat.until(lambda: not demo.client.inbox().proposals)
        assert hours(demo, "Lunch with Jonas") == ["12:00-13:00"]


async def test_cancels_one_occurrence_of_a_series(demo):
    async with seated(demo) as seat:
        await seat.press("right")
        await seat.see("Tomorrow", "▌Stand-up")
        await seat.press("x")
        await seat.see("Only this one", "The whole series")
        await seat.press("enter")
        await seat.see("Approve this change?")
        await seat.press("a")
        await seat.see("Applied")
        assert (hours(demo, "Stand-up", "tomorrow"), hours(demo, "Stand-up", "friday")) == ([], ["09:30-09:45"])


async def test_adds_and_ticks_a_todo(demo):
    async with seated(demo) as seat:
        await seat.type("NBuy stamps today")
        await seat.press("enter")
        await seat.see("Approve this change?")
        await seat.press("a")
        await seat.see("☐ Buy stamps")
        await seat.press("tab")
        await seat.select("Buy stamps")
        await seat.press("space")
        await seat.see("Approve this change?")
        await seat.press("a")
        await seat.miss("☐ Buy stamps")
        await seat.until(lambda: "Buy stamps" not in [todo.title for todo in demo.client.todos().todos])


async def test_an_action_item_opens_its_passage_by_mouse(demo):
    async with seated(demo) as seat:
        await seat.click("tell the stockists")
        await seat.click("tell the stockists")
        await seat.see("Launch planning.md:14", "14▸ - Sam: tell the stockists")


async def test_resolves_a_conflict_from_the_timeline(demo):
    async with seated(demo) as seat:
        await seat.select("Design review")
        await seat.press("c")
        await seat.see("from Priya Nair", "Decline it", "Cancel it", "Keep both")
        await seat.select("13:00-14:00")
        await seat.press("enter")
        await seat.see("Approve this change?")
        await seat.press("a")
        await seat.miss("1 conflict")
        assert hours(demo, "Bookkeeping") == ["13:00-14:00"]


async def test_a_preview_that_comes_after_the_person_went_on_takes_no_key(demo):
    async with seated(demo) as seat:
        await seat.select("Lunch with Jonas")
        os.kill(demo.pid, signal.SIGSTOP)
        try:
            await seat.type("x3")
        finally:
            os.kill(demo.pid, signal.SIGCONT)
        await seat.see("waits in the inbox", "Inbox (1)")
        await seat.type("a message")
        await seat.see("│ a message")
        assert hours(demo, "Lunch with Jonas") == ["12:00-13:00"]


async def test_a_new_event_fills_a_short_gap_in_the_calendar_that_is_named(demo):
    call = {"title": "Call", "when": "today 13:00", "minutes": 30}
    demo.client.approve(demo.client.call("add_event", call).proposal_id)
    async with seated(demo, SMALL) as seat:
        await seat.select("free 30 min until 14:00")
        await seat.type("nWalk")
        await seat.press("shift+tab")
        await seat.type("home")
        await seat.press("enter")
        await seat.see("✗ ", "New event")
        await seat.press("ctrl+u")
        await seat.type("work")
        await seat.press("enter")
        await seat.see("Approve this change?", "Calendar: work")
        await seat.press("a")
        await seat.see("Applied")
        assert hours(demo, "Walk") == ["13:30-14:00"]


async def test_a_todo_of_todo_txt_opens_its_line(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("tab")
        await seat.select("Sign the lease")
        await seat.press("enter")
        await seat.see("todo.txt:1", "1▸ (A) Sign the lease")
