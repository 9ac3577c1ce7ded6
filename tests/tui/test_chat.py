import threading

from reach_tui.chat.markdown import markdown_lines
from tests.support.model import Chunks, Silence, call
from tests.support.tui import SMALL, seated


async def say(seat, text):
    await seat.type(text)
    await seat.press("enter")


async def test_an_answer_shows_as_markdown_before_it_has_ended(chat):
    home, model = chat
    go_on = threading.Event()

    def slowly():
        yield {"message": {"content": "A **bold** start. And"}}
        go_on.wait(60)
        yield from ({"message": {"content": " then:\n\n- 一\n- two"}}, {"done": True, "prompt_eval_count": 900})

    model.script(Chunks(slowly()))
    async with seated(home, SMALL) as seat:
        await say(seat, "3hello")
        await seat.see("› hello", "A bold start.", "Writing…")
        go_on.set()
        await seat.see("• 一", "• two", "900/")
        await seat.miss("Writing…")
        assert seat.text.count("A bold start.") == seat.text.count("› hello") == 1


async def test_a_slow_model_shows_its_time_and_escape_stops_it(chat):
    home, model = chat
    model.script(silence := Silence())
    async with seated(home) as seat:
        await say(seat, "3think hard")
        await seat.see("The model is reading… 1 s")
        await seat.until(silence.began.is_set)
        await say(seat, "next")
        await seat.see("still at work", "│ next")
        await seat.press("escape")
        await seat.see("Cancelled.")
        await seat.until(silence.hung_up.is_set)
        assert home.client.runs().runs[0].status == "cancelled"


async def test_a_proposal_is_decided_in_place_and_never_by_typing(chat):
    home, model = chat
    model.script(call("move_event", event="dentist", when="friday 16:00"))
    async with seated(home, SMALL) as seat:
        await say(seat, "3Move the dentist to friday 16:00")
        await seat.see('Waiting: Move "Dentist"', "Select it (tab), then a approves")
        await seat.miss("esc stop")
        await seat.press("a", "escape", "a", "i")
        [proposal] = home.client.inbox().proposals
        await seat.press("tab", "a")
        await seat.see('✓ Applied: Move "Dentist"')
        assert home.client.proposal(proposal.id).status == "applied"


async def test_a_tool_call_and_a_citation_open(chat):
    home, model = chat
    model.script(call("search_notes", query="boiler pressure"), "It should stay between 1.2 and 1.8 bar.")
    async with seated(home) as seat:
        await say(seat, "3What should the boiler pressure be?")
        await seat.see("▸ search_notes", "↳ home/Boiler.md:")
        await seat.press("tab", "enter")
        await seat.see("▸ The pressure should stay")
        await seat.press("escape")
        await seat.select("search_notes", "up")
        await seat.press("enter")
        await seat.see("▾ search_notes", '"query": "boiler pressure"')


async def test_writes_several_lines_and_recalls_them(chat):
    home, _ = chat
    async with seated(home) as seat:
        await seat.type("3one")
        await seat.press("ctrl+j")
        await say(seat, "two")
        await seat.see("Fine.")
        conversation = home.client.conversation(home.client.conversations().conversations[0].id)
        assert conversation.messages[0].text == "one\ntwo"
        await seat.type("draft")
        await seat.press("up")
        await seat.until(lambda: seat.app.focused.text == "one\ntwo")
        await seat.press("down")
        await seat.until(lambda: seat.app.focused.text == "draft")


async def test_opens_a_long_conversation_that_was_summarised_and_follows_it(chat):
    home, _ = chat
    conversation = home.client.ask("The long one").conversation
    for number in range(24):
        home.client.ask(f"Note {number}: " + "so many words " * 60, conversation)
    async with seated(home, SMALL) as seat:
        await seat.press("3", "ctrl+o")
        await seat.see("The long one")
        await seat.select("The long one")
        await seat.press("enter")
        await seat.see("history summarised", "Fine.")
        home.client.ask("From elsewhere", conversation)
        await seat.see("› From elsewhere")
        await seat.press("escape", "home")
        await seat.see("▌↑ 12 earlier messages")
        await seat.press("enter")
        await seat.see("› The long one")
        await seat.press("ctrl+n")
        await seat.see("New conversation", "What is on tomorrow?")


def test_markdown_hides_nothing_and_decodes_no_control():
    lines = markdown_lines("&#x202e; <b>x</b> [a](http://example.org/%1b) ![i](p.png)\n\n<!-- hid -->", 80, True)
    shown = "\n".join(cell.text.plain.rstrip() for line in lines for cell in line)
    assert shown == "&#x202e; <b>x</b> a (http://example.org/%1b) !i (p.png)\n<!-- hid -->"
