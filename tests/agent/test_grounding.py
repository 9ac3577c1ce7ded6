import pytest

from reach_daemon.agent.request import Request
from tests.support.model import call, guided


@pytest.mark.parametrize(
    "text",
    [
        "could i move the vet to friday",
        "how do i cancel an event",
        "is it ok to drop choir and book a swim?",
        "don't delete the vet visit",
        "can you tell me whether to cancel it",
        "I keep thinking. If we postponed it, who would mind?",
        "取消例会会怎么样？",
        "要不要把例会改到三点",
        "the passport is not done",
        "we might drop choir",
        "i'm considering a swim on friday",
        "我可能会取消例会",
    ],
)
def test_a_question_or_a_refusal_allows_no_change(text):
    assert Request(text).only_asks


@pytest.mark.parametrize(
    "text",
    [
        "could you move the vet to friday?",
        "what's on monday? also cancel choir",
        "did the laundry",
        "have dinner with Bo friday 7pm",
        "don't forget to pay the fine",
        "how about 5pm?",
        "could we do choir on friday instead?",
        "not sure i can make it, cancel choir",
        "能帮我把例会改到三点吗？",
    ],
)
def test_other_wordings_do(text):
    assert not Request(text).only_asks


MENDED = [
    ("swim on thursday 6pm", call("add_event", title="swim", when="2027-03-12T06:00"), "Thursday 11 March 2027, 18:00"),
    ("a 20 min walk friday at 5", call("add_event", title="walk", when="friday"), "17:00–17:20"),
    ("add a swim friday 5pm", call("add_event", title="squash with Ali", when="fri 6pm"), '"swim" on Friday'),
    ("add 10 min of notes after the haircut", call("add_event", title="notes", when="after"), "18:15–18:25"),
    ("i need stamps", call("add_todo", title="stamps", due="tomorrow"), 'todo "stamps".'),
    ("move monday's standup to 11", call("move_event", event="standup", when="11"), "Monday 15 March 2027, 11:00"),
    ("haircut 15 minutes earlier", call("move_event", event="haircut", when="15:00"), "16 March 2027, 17:15"),
    ("cancel the onboarding design review", call("cancel_event", event="design review"), "onboarding"),
    ("cancel a design review", call("cancel_event", event="checkout design review"), "Which event"),
    ("cancel the standup", call("cancel_event", event="standup", scope="all"), "on Tuesday 9 March"),
    ("cancel every standup", call("cancel_event", event="standup"), 'every "Team standup"'),
    ("add a swim", call("add_event", title="swim", when="tomorrow 9am"), 'When is "swim"?'),
    ("move my 3pm to 5", call("move_event", event="3pm meeting", when="5"), '"Backlog grooming" to Tuesday 9 March'),
    (
        "make bouldering sunday instead of saturday, 2pm",
        call("move_event", event="bouldering", when="2pm"),
        "14 March 2027, 14:00",
    ),
    (
        "do bouldering sunday 4pm instead of saturday",
        call("move_event", event="bouldering", when="saturday"),
        "14 March 2027, 16:00",
    ),
    ("move my 1pm tomorrow to 2pm", call("move_event", event="1pm", when="2pm"), "10 March 2027, 14:00–15:00"),
    ("cancel the 10:30 on friday", call("cancel_event", event="10:30"), "Design review: checkout"),
    ("cancel my 7pm", call("cancel_event", event="7pm"), "No events start at today 7pm"),
    ("bring the dentist forward an hour", call("move_event", event="bring dentist", when="1"), "13:30–14:15"),
    ("move next week's 1:1 to 3pm", call("move_event", event="1:1", when="3pm"), "Thursday 18 March 2027, 15:00"),
    ("茶叶寄好了", call("complete_todo", todo="tea"), "给外婆寄茶叶"),
    ("make the dentist 2 hours", call("move_event", event="dentist", when="2 hours"), "14:30–16:30"),
    ("add tea with Bo friday and Al at 4pm", call("add_event", title="tea", when="4pm"), "Friday 12 March 2027, 16:00"),
    ("add a swim friday 5pm and a run sunday 8am", call("add_event", title="run", when="8"), "14 March 2027, 08:00"),
    ("后天下午两点加个面试", call("add_event", title="面试", when="两点"), "Thursday 11 March 2027, 14:00"),
]


async def test_arguments_are_held_to_the_requests_own_words(small):
    for request, made, expected in MENDED:
        small.conversation = None
        assert expected in (await small.ask(request, guided(made))).answer, request


async def test_adding_what_exists_is_put_to_the_model_as_a_move(small):
    replies = [
        guided(call(tool, **{key: "haircut"}, when="friday 5pm"))
        for tool, key in (("add_event", "title"), ("move_event", "event"))
    ]
    await small.ask("haircut friday 5pm", *replies)
    assert await small.waiting() == ['Move "Haircut" to Friday 12 March 2027, 17:00–17:45']
    assert small.model.requests[0]["messages"] == small.model.requests[1]["messages"]


@pytest.mark.parametrize("approved", [True, False])
async def test_a_follow_up_changes_what_was_just_added_or_proposed(small, approved):
    first = await small.ask("add a swim thursday 5pm", guided(call("add_event", title="swim", when="thursday 5pm")))
    if approved:
        await small.approve(first)
    await small.ask("no wait, make it 6", guided(call("move_event", event="it", when="6")))
    [summary] = await small.waiting()
    assert summary.startswith("Move" if approved else "Add")
    assert summary.endswith("Thursday 11 March 2027, 18:00–19:00")


async def test_a_new_time_for_what_was_just_written_moves_it_whatever_the_model_calls(small):
    swim, stamps = call("add_event", title="swim", when="friday 7am"), call("add_todo", title="stamps")
    for request, first, second, expected in [
        ("add a swim friday 7am", swim, call("add_todo", title="swim"), 'Move "swim" to Monday 15 March 2027, 07:00'),
        ("todo: stamps", stamps, call("move_event", event="it", when="monday"), "Monday 15 March"),
    ]:
        await small.approve(await small.ask(request, guided(first)))
        assert expected in (await small.ask("oops, that was meant for monday", guided(second))).answer


@pytest.mark.parametrize(("words", "hour"), [("add a swim then", "17:00"), ("add a swim that day at 7pm", "19:00")])
async def test_then_is_the_time_that_was_just_asked_about(small, words, hour):
    await small.ask("am i free thursday 5pm?", guided(call("free_slots", when="thursday 5pm")))
    answer = await small.ask(words, guided(call("add_event", title="swim", when="then")))
    assert f"Thursday 11 March 2027, {hour}" in answer.answer


async def test_a_notes_name_that_the_model_translated_gives_way_to_the_requests(closed):
    talk = await closed.open(notes=True, model={"calling": "guided"})
    await talk.ask("在供应商笔记里记一下：样品到了", guided(call("append_note", path="supplier", text="样品到了")))
    assert await talk.waiting() == ["Add to the note projects/深圳供应商.md."]


async def test_it_is_the_event_that_was_just_asked_about(small):
    await small.ask("周日有什么？", guided(call("agenda", when="周日")))
    await small.ask("取消它", guided(call("cancel_event", event="例会")))
    assert "和外婆视频" in (await small.waiting())[0]


async def test_an_answer_to_reachs_question_completes_the_request(small):
    await small.ask("move the design review to 4pm", guided(call("move_event", event="design review", when="4pm")))
    await small.ask("onboarding", guided(call("move_event", event="onboarding", when="9am")))
    assert await small.waiting() == ['Move "Design review: onboarding" to Wednesday 10 March 2027, 16:00–17:00']


async def test_a_time_that_the_model_read_in_a_result_stands(talk):
    replies = call("free_slots", when="thursday"), call("add_event", title="focus", when="2027-03-11T12:30")
    await talk.ask("book focus in the first long gap on thursday", *replies)
    assert await talk.waiting() == ['Add "focus" on Thursday 11 March 2027, 12:30–13:30']


async def test_a_cancellation_that_nobody_asked_for_is_put_to_the_model_again(small):
    replies = guided(call("cancel_event", event="haircut")), guided(call("move_event", event="haircut", when="6"))
    await small.ask("the haircut should be at 6", *replies)
    assert await small.waiting() == ['Move "Haircut" to Tuesday 16 March 2027, 18:00–18:45']


async def test_one_failure_of_two_is_told(small):
    both = guided(call("cancel_event", event="cello"), call("cancel_event", event="haircut"))
    answer = await small.ask("cancel cello and the haircut", both)
    assert (len(answer.proposals), 'No event matches "cello".' in answer.answer) == (1, True)


async def test_a_todo_that_stands_for_action_items_becomes_each_of_ones_own(closed):
    minutes = "# Roof meeting\n\n## Action items\n- Me: call the roofer by Friday\n- Bo: pay the deposit\n"
    (closed.world / "notes" / "meetings" / "2027-03-02-roof.md").write_text(minutes)
    talk = await closed.open(notes=True, model={"calling": "guided"})
    await talk.ask("add the action items of the roof meeting as todos", guided(call("add_todo", title="action items")))
    assert await talk.waiting() == ['Add the todo "call the roofer", due Friday 5 March 2027']
