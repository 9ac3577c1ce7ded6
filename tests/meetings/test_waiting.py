"""What others owe the person, and closing it."""

from datetime import date

import pytest

from tests.support.app import opened, propose
from tests.support.meetings import read, texts

HEAD = "Attendees: Sam, Priya Nair, Jonas\n\n"


def minutes(home, day, text):
    return home.write(f"notes/{day} Launch meeting.md", HEAD + text)


async def test_others_items_are_listed_with_their_age_and_the_overdue_first(home):
    minutes(home, "2027-02-20", "Jonas will order the boxes. Sam will tell the stockists.\n")
    minutes(home, "2027-03-01", "Action: Priya to reshoot the photos by Friday\n")
    minutes(home, "2026-06-01", "Jonas will paint the shed.\n")
    async with opened(home) as app:
        items = (await read(app, "list_waiting"))["items"]
        assert [(i["owner"], i["text"], i["days"], i["due"]) for i in items] == [
            ("Priya", "reshoot the photos", 9, "2027-03-05"),
            ("Jonas", "order the boxes", 18, None),
        ]
        assert texts((await read(app, "list_waiting", person="nair"))["items"]) == ["reshoot the photos"]
        assert (await read(app, "list_waiting", person="Priya Shah"))["items"] == []
        assert "paint the shed" in texts((await read(app, "list_waiting", days=365))["items"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] send the deck @priya", "- [x] send the deck @priya"),
        ("Next steps:\n- Priya: send the deck.", "Next steps:\n- Priya: send the deck (done)."),
        ("Next steps:\n- send the deck (Priya)", "Next steps:\n- send the deck (Priya) (done)"),
        ("Priya will send the\ndeck.", "Priya will send the\ndeck (done)."),
        ("Action: Priya to send **the deck**\r\n", "Action: Priya to send **the deck** (done)\r\n"),
        ("Priya will send the deck. I will pay.", "Priya will send the deck (done). I will pay."),
        ("I will pay. Priya will send the deck.", "I will pay. Priya will send the deck (done)."),
        ("|Task|Who|\n|-|-|\n|send the deck|Priya|", "|Task|Who|\n|-|-|\n|send the deck (done)|Priya|"),
    ],
)
async def test_closing_marks_that_item_alone_and_can_be_undone(home, before, after):
    note = minutes(home, "2027-03-01", before)
    async with opened(home) as app:
        [item] = (await read(app, "list_waiting"))["items"]
        proposal = await app.inbox.approve((await propose(app, "close_waiting", item=item["id"])).id)
        assert (note.read_bytes().decode().partition(" ✅")[0], proposal.warnings) == (HEAD + after, [])
        assert (await read(app, "list_waiting"))["items"] == []
        [held] = (await read(app, "action_items", meeting="launch"))["meetings"]
        assert texts(held["action_items"]) == (["pay."] if "pay" in before else [])
        await app.inbox.undo(proposal.id)
        assert (await read(app, "list_waiting"))["items"] == [item]
    assert note.read_bytes().decode() == HEAD + before


async def test_an_item_that_is_carried_over_is_one_item_as_old_as_its_first_mention(home):
    notes = [minutes(home, day, "Action: Priya to send the deck\n") for day in ("2027-02-22", "2027-03-01")]
    async with opened(home) as app:
        [item] = (await read(app, "list_waiting"))["items"]
        assert (item["days"], item["path"]) == (16, "2027-03-01 Launch meeting.md")
        await app.inbox.approve((await propose(app, "close_waiting", item="priya's deck")).id)
    assert all("(done)" in note.read_text() for note in notes)


async def test_an_item_that_later_minutes_tick_is_closed(home):
    minutes(home, "2027-02-22", "Priya will send the deck. Jonas will send the deck.\n")
    minutes(home, "2027-03-01", "- [x] Priya: send the deck\n")
    async with opened(home) as app:
        assert [item["owner"] for item in (await read(app, "list_waiting"))["items"]] == ["Jonas"]


async def test_closing_says_what_else_it_closes(home):
    minutes(home, "2027-03-01", "- Action: Priya to send the deck\n  - Action: Sam to read it through\n")
    async with opened(home) as app:
        assert (await propose(app, "close_waiting", item="deck")).warnings == ['This also closes "read it through".']


async def test_a_todo_that_waits_is_listed_once_with_its_minutes_and_closed_with_them(home):
    note = minutes(home, "2027-03-01", "Priya will send the deck.\n")
    todos = home.write("todo.txt", "2027-03-02 Send the deck waiting:Priya\n2027-03-08 Refund @waiting\nPay rent\n")
    async with opened(home) as app:
        items = (await read(app, "list_waiting"))["items"]
        assert [(item["owner"], item["days"], bool(item["todo"])) for item in items] == [
            ("Priya", 9, True),
            (None, 2, True),
        ]
        await app.inbox.approve((await propose(app, "close_waiting", item="deck")).id)
    assert "(done)" in note.read_text() and todos.read_text().startswith("x 2027-03-10")


async def test_only_an_overdue_item_is_in_the_briefing(home):
    minutes(home, "2027-03-01", "Priya will send the deck by Friday. Jonas will order the boxes.\n")
    async with opened(home) as app:
        briefing = await app.briefings.read(date(2027, 3, 10))
    assert [item.text for item in briefing.waiting] == ["send the deck"]
    assert "Priya: send the deck (9 days old; overdue, due Fri 5 Mar; 2027-03-01 Launch meeting.md:3)" in briefing.text


async def test_an_overdue_todo_that_waits_is_in_the_briefing_once(home):
    home.write("todo.txt", "Contract waiting:Ana due:2027-03-08\nQuote waiting:Bo due:2027-03-10\n")
    async with opened(home) as app:
        text = (await app.briefings.read(date(2027, 3, 10))).text
    todos, owed = text.split("Overdue from others")
    assert ("Contract" in todos, "Quote" in todos, "Contract" in owed, "Quote" in owed) == (False, True, True, False)


async def test_a_checkbox_that_minutes_give_to_someone_else_is_not_planned(home):
    minutes(home, "2027-03-09", "## Action items\n- [ ] Priya: send the quote\n- [ ] Sam: book the room\n")
    async with opened(home) as app:
        plan = await read(app, "preview_plan")
    assert [block["title"] for block in plan["blocks"]] == ["Sam: book the room"]
    assert 'Left out: "Priya: send the quote" (waiting).' in plan["notes"]
