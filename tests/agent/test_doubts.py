import pytest

from tests.support.model import call, guided

NOTE = call("append_note", path="garden", text="something")
DOUBTED = [
    ("sauna on monday 6 to 8pm", call("add_todo", title="sauna"), {"add_event"}),
    ("the haircut is not happening", call("add_todo", title="haircut"), {"cancel_event"}),
    ("reserve friday 4pm for reading", call("move_event", event="reading", when="4pm"), {"add_event"}),
    ("lose the haircut", call("move_event", event="haircut", when="now"), {"cancel_event"}),
    ("take book club out", NOTE, {"cancel_event"}),
    ("passport renewed", NOTE, {"complete_todo"}),
    ("put a swim in on friday", NOTE, {"add_event", "add_todo"}),
    ("when is the haircut", call("agenda", when="haircut"), {"find_event"}),
    ("周五晚上八点看电影", call("agenda", when="friday"), {"add_event"}),
    ("no haircut on the 16th after all", call("add_event", title="haircut", when="16th"), {"cancel_event"}),
    ("drop my 3pm", call("free_slots", when="today"), {"cancel_event"}),
    ("bump the dentist to 5pm", call("add_event", title="bump dentist", when="5pm"), {"move_event"}),
    ("i am out on friday, block the day", call("cancel_event", event="friday"), {"add_event", "add_todo"}),
    ("no bouldering for me", call("complete_todo", todo="bouldering"), {"cancel_event"}),
    ("remind me to buy oil", call("remind", text="buy oil", when="10am"), {"add_todo"}),
    ("put 'buy stamps' on the list", NOTE, {"add_event", "add_todo"}),
    ("passport renewed, tick it", call("cancel_event", event="passport"), {"complete_todo"}),
    ("passport renewed", call("move_event", event="passport", when="now"), {"complete_todo"}),
    ("returned the library books", call("search_notes", query="library"), {"complete_todo"}),
]
TRUSTED = [
    ("i must ring the bank by 5pm", call("add_todo", title="ring the bank"), "Add the todo"),
    ("move the cello lesson to 5pm", call("move_event", event="cello lesson", when="5pm"), "No event matches"),
    ("add gloves to gift ideas", call("append_note", path="gift ideas", text="gloves"), "gift-ideas.md"),
    ("put gloves on the garden list", NOTE, "Start the note"),
    ("jot down in garden that the hose leaks", NOTE, "Start the note"),
    ("my plans tomorrow at 1pm", call("agenda", when="tomorrow"), "Lunch with Sofia"),
]


@pytest.fixture
async def small(closed):
    return await closed.open(notes=True, model={"calling": "guided"})


def choices(request):
    return {each["properties"]["tool"]["const"] for each in request["format"]["items"]["anyOf"]}


async def test_a_tool_that_does_not_fit_the_facts_is_chosen_again_among_those_that_do(small):
    small.model.otherwise = guided(call("reply", text="Hm."))
    for request, made, expected in DOUBTED:
        small.conversation = None
        small.model.requests.clear()
        await small.ask(request, guided(made))
        assert choices(small.model.requests[1]) == expected, request
    assert await small.waiting() == []


async def test_every_call_of_a_reply_is_held_to_the_facts(small):
    both = guided(call("cancel_event", event="haircut"), call("add_event", title="haircut", when="friday at 9"))
    answer = await small.ask(
        "the haircut is friday at 9 instead", both, guided(call("move_event", event="haircut", when="friday at 9"))
    )
    assert await small.waiting() == ['Move "Haircut" to Friday 12 March 2027, 09:00–09:45'], answer


async def test_one_that_fits_is_not(small):
    for request, made, expected in TRUSTED:
        small.conversation = None
        small.model.requests.clear()
        assert expected in (await small.ask(request, guided(made))).answer, request
        assert len(small.model.requests) == 1, request


async def test_what_no_tool_can_do_is_not_written_into_a_note(small):
    answer = await small.ask("text henrik that i am late", guided(call("append_note", path="henrik", text="late")))
    assert (answer.answer.startswith("I changed nothing."), answer.proposals) == (True, [])


async def test_a_fact_told_in_passing_gets_the_way_to_keep_it(small):
    answer = await small.ask("my bike lock is 2290", guided(call("append_note", path="bike", text="2290")))
    assert ('start with "remember that"' in answer.answer, answer.proposals) == (True, [])


async def test_a_bare_where_is_about_the_event_that_was_just_found(small):
    await small.ask("when is the dentist", guided(call("find_event", event="dentist")))
    answer = await small.ask(
        "and where?", guided(call("agenda", when="monday")), guided(call("find_event", event="it"))
    )
    assert choices(small.model.requests[-1]) == {"find_event"}
    assert "Ulmenstieg" in answer.answer
