import sys

import pytest

from reach_tui.today.link_dialog import web_host
from tests.support.calendars import event, ics
from tests.support.home import REACH, until
from tests.support.terminal import Terminal
from tests.support.tui import SMALL, seated


def answer(home, title, day="today"):
    return next(each.response for each in home.client.agenda(day).events if each.title == title)


async def test_each_answer_looks_different_in_the_day_and_the_week(demo):
    async with seated(demo) as seat:
        await seat.see("To answer", "? Design review", "unanswered")
        await seat.select("Design review")
        for key, response, title in (("M", "tentative", "! ~ "), ("y", "accepted", "! "), ("d", "declined", "✗ ")):
            await seat.press(key)
            await seat.see("Approve this change?", "Nobody is told")
            await seat.press("a")
            await seat.miss("Approve this change?")
            await seat.see(f"▌{title}Design review")
            assert answer(demo, "Design review") == response
        assert "To answer" not in seat.text and "conflict" not in seat.text
        await seat.press("w")
        await seat.see("Week of", "✗ Desi")


async def test_one_occurrence_of_an_invitation_is_declined(demo):
    people = ("ORGANIZER:mailto:ana@example.org", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:sam@example.org")
    file = demo.write("work/s.ics", ics(event("sync", "20250312T1100", "20250312T1130", "RRULE:FREQ=DAILY", *people)))
    demo.client.sync()
    try:
        async with seated(demo, SMALL) as seat:
            await seat.see("▌Sync")
            await seat.press("d")
            await seat.see("Decline: Sync", "Only this one", "The whole series")
            await seat.press("enter")
            await seat.see("Approve this change?")
            await seat.press("a")
            await seat.see("✗ Sync")
            assert (answer(demo, "Sync"), answer(demo, "Sync", "tomorrow")) == ("declined", "accepted")
            await seat.press("u")
            await seat.see("Undone")
    finally:
        file.unlink()
        demo.client.sync()


async def test_an_event_shows_its_people_and_preparation_and_starts_its_note(demo):
    async with seated(demo) as seat:
        await seat.select("Design review")
        await seat.press("enter")
        await seat.see("Organiser Priya Nair", "✓ Jonas Weber", "Bring the samples", "https://meet.example.org/")
        await seat.see("Last time  Launch planning", "You owe", "tell the stockists", "They owe")
        await seat.select("reshoot")
        await seat.press("enter")
        await seat.see("15▸ - Priya: reshoot")
        await seat.press("escape", "e")
        await seat.see("Approve this change?", "+ # Design review", "Priya Nair")
        await seat.press("a")
        await seat.see("Applied")
        await seat.press("e")
        await seat.see("2025-03-12 Design review.md:", "▸ # Design review")


async def test_a_long_description_is_whole_and_a_crowd_is_grouped_by_answer(demo):
    crowd = [f"ATTENDEE;PARTSTAT=DECLINED;CN=[b]{n}:mailto:p{n}@example.org" for n in range(9)]
    lines = ("ORGANIZER:mailto:sam@example.org", f"DESCRIPTION:{'A point. ' * 80}The end [/b]", *crowd)
    file = demo.write("work/c.ics", ics(event("crowd", "20250312T1100", "20250312T1130", *lines)))
    demo.client.sync()
    try:
        async with seated(demo) as seat:
            await seat.see("▌Crowd")
            await seat.press("enter")
            await seat.see("✗ [b]0, [b]1", "declined (9)", "Description", "end [/b]")
    finally:
        file.unlink()
        demo.client.sync()


def test_a_link_is_opened_only_after_its_address_is_shown(demo, tmp_path):
    browser, opened = tmp_path / "browser.py", tmp_path / "opened"
    browser.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])")
    with Terminal([REACH], {**demo.env, "BROWSER": f"{sys.executable} {browser} %s"}) as terminal:
        terminal.wait_for("To answer")
        terminal.send("\to")
        terminal.wait_for("https://meet.example.org/design-review")
        assert not opened.exists()
        terminal.send("\r")
        terminal.wait_for("Opened meet.example.org")
    assert until(opened.read_text) == "https://meet.example.org/design-review"


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("HTTPS://Meet.Example.org:8443/a?b=c", "meet.example.org"),
        ("https://meet.example.org@other.example/", "other.example"),
        ("https://bücher.example/", "xn--bcher-kva.example"),
        ("https://other.example\\@meet.example.org/", None),
        ("https://meet.example.org/\u202e", None),
        ("https://[", None),
        ("file:///notes.txt", None),
        ("--help", None),
    ],
)
def test_the_site_of_a_link_is_where_it_leads(address, host):
    assert web_host(address) == host
