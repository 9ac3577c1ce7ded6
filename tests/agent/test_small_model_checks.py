"""The help for small models: a call goes back once, and what the model writes then stands."""

import pytest

from tests.support.model import call, guided


def allowed(request):
    return {each["properties"]["tool"]["const"]: each["properties"] for each in request["format"]["items"]["anyOf"]}


async def test_the_nearest_examples_come_just_before_the_request(small):
    await small.ask("scrap the reminder about the bins")
    *_, example, request = small.model.requests[0]["messages"]
    assert ('"tool":"cancel_reminder"' in example["content"], request["content"]) == (
        True,
        "scrap the reminder about the bins",
    )


async def test_a_tool_that_the_examples_speak_against_goes_back_once(small):
    wrong, right = call("add_event", title="stamps", when=""), call("add_todo", title="stamps")
    await small.ask("add a todo to buy stamps", guided(wrong), guided(right))
    assert allowed(small.model.requests[1]).keys() == {"add_event", "add_todo"}
    assert small.model.prompt().endswith("(Use add_todo if it fits.)")
    assert await small.waiting() == ['Add the todo "stamps"']


@pytest.mark.parametrize(
    ("words", "tool"),
    [("block deep work tomorrow 9-11", "add_event"), ("block out time for my tasks tomorrow", "plan_day")],
)
async def test_blocking_time_for_one_thing_is_told_from_planning_the_todos(small, words, tool):
    await small.ask(words)
    assert f'"tool":"{tool}"' in small.model.requests[0]["messages"][-2]["content"]


async def test_a_made_up_deadline_goes_back_and_if_it_stays_no_rule_covers_it(closed):
    talk = await closed.open(model={"calling": "guided"}, rules=[{"tool": "add_todo", "caller": "chat"}])
    talk.model.otherwise = guided(call("add_todo", title="stamps", due="tomorrow"))
    answer = await talk.ask("put stamps on my to do list")
    assert len(talk.model.requests) == 2
    assert "due" not in allowed(talk.model.requests[1])["add_todo"]
    assert (answer.status, 'Check "tomorrow"' in answer.answer) == ("waiting_approval", True)


async def test_a_time_that_the_call_leaves_out_is_pointed_out(small):
    replies = [guided(call("cancel_event", event=words)) for words in ("standup", "friday's standup")]
    await small.ask("cancel friday's standup", *replies)
    assert 'Keep "friday' in small.model.prompt()
    assert "Friday 12 March" in (await small.waiting())[0]


async def test_the_first_call_stands_if_the_second_finds_nothing(small):
    replies = [guided(call("cancel_event", event=words)) for words in ("haircut", "barber")]
    answer = await small.ask("cancel the barber", *replies)
    assert answer.answer.startswith('Waiting in the inbox: Cancel "Haircut"')
    assert "No event" not in answer.answer


async def test_in_a_language_without_examples_the_model_is_left_alone(small):
    made = call("add_event", title="Cena con Ana", when="2027-03-10T20:00")
    answer = await small.ask("Añade una cena con Ana mañana a las 20:00", guided(made))
    assert (len(small.model.requests), "Check" in answer.answer) == (1, False)


async def test_a_change_that_finds_nothing_goes_back_with_the_tools_for_other_kinds(small):
    replies = guided(call("cancel_event", event="passport")), guided(call("delete_todo", todo="passport"))
    answer = await small.ask("cancel the passport", *replies)
    assert allowed(small.model.requests[1]).keys() == {"cancel_reminder", "delete_todo", "reply"}
    assert (len(answer.proposals), "No event" in answer.answer) == (1, False)
