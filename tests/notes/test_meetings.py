import random

import pytest

from reach_connectors.notes.actions import find_actions
from reach_connectors.notes.meetings import is_meeting, summarise
from reach_connectors.notes.note import parse_note

MINE, THEIRS = True, False


def actions(text):
    return find_actions(parse_note("a.md", text), ["Sam", "Sam Lee", "李明"])


@pytest.mark.parametrize(
    ("text", "item", "mine"),
    [
        ("- [ ] book the room", "book the room", MINE),
        ("> [!todo]\n> - [ ] book the room", "book the room", MINE),
        ("- [ ] @priya book the room", "book the room", THEIRS),
        ("- [ ] book the room @sam", "book the room", MINE),
        ("- [ ] book the room (Priya)", "book the room", THEIRS),
        ("- [ ] book the room (Friday)", "book the room (Friday)", MINE),
        ("- [ ] Email Priya", "Email Priya", MINE),
        ("- [ ] Talk to finance", "Talk to finance", MINE),
        ("- [ ] Send to Priya", "Send to Priya", MINE),
        ("- [ ] ask @priya", "ask @priya", MINE),
        ("- [ ] Budget: check the totals", "Budget: check the totals", MINE),
        ("- [ ] [[Priya Ramdas]]: book the room", "book the room", THEIRS),
        ("**Action:** Sam Lee to book the room", "book the room", MINE),
        ("Action: Sam Park to book the room", "book the room", THEIRS),
        ("Action: Samantha to book the room", "book the room", THEIRS),
        ("Action: Priya to send Sam the deck", "send Sam the deck", THEIRS),
        ("Action: Priya to babysit the release", "babysit the release", THEIRS),
        ("Action item (Priya): book the room", "book the room", THEIRS),
        ("It is too small. AI: Priya & Sam to book a room", "book a room", MINE),
        ("TODO book the room", "book the room", MINE),
        ("TODO(priya): book the room", "book the room", THEIRS),
        ("- book the room `ToDo`", "book the room", MINE),
        ("Action:\n- book the room", "book the room", MINE),
        ("## Next steps\n1. book the room\n   - the big one\n## Other\n- lunch was good", "book the room", MINE),
        ("Next steps:\n- Me: book the room\n\nIt was a good day.\n- really", "book the room", MINE),
        ("- Next steps\n    - book the room - Priya\n- lunch was good", "book the room", THEIRS),
        ("## Action items\n### Priya\n- book the room", "book the room", THEIRS),
        ("## Action items\n- All: read the draft", "read the draft", MINE),
        ("## Action items\n- book the room, owner: Priya", "book the room", THEIRS),
        ("| Owner | Action |\n|--|--|\n| Priya | book the room |\n| Sam | Done |", "book the room", THEIRS),
        ("It went well. Priya will send the deck.", "send the deck.", THEIRS),
        ("I promised to email her\nthe timeline.", "email her the timeline.", MINE),
        ("Priya: I'll send the deck", "send the deck", THEIRS),
        ("## 待办\n- 我：整理需求", "整理需求", MINE),
        ("## 三、下一步\n1、张伟负责整理需求", "整理需求", THEIRS),
        ("待办事项：\n- 整理需求（李明）", "整理需求", MINE),
        ("## 待办\n- 整理需求（负责人：王芳）", "整理需求", THEIRS),
        ("## 待办\n- 周五前：整理需求", "周五前：整理需求", MINE),
        ("## 待办\n- 王芳 整理需求", "整理需求", THEIRS),
    ],
)
def test_an_action_item_is_found_with_its_owner(text, item, mine):
    assert [(action.text, action.mine) for action in actions(text)] == [(item, mine)]


@pytest.mark.parametrize(
    "text",
    [
        "- [x] book the room\n- [-] book a hall",
        "## Action items\n- ~~book the room~~\n- book a hall - DONE\n- 订房间（已完成）\n- None",
        "## Completed action items\n- book the room",
        "```\nTODO: fix\n```\n<!-- Action: hide -->\n%% - [ ] hide %%",
        "## Attendees\n- [ ] Priya\n- [x] Sam",
        "Generative AI: a survey. The plan of action: unclear.",
        "Need to discuss this. Prices will go up. Sam will be away. Thanks to Priya. How to test it?",
        "我们讨论了价格。我会议迟到了。",
    ],
)
def test_what_is_finished_or_only_said_is_no_action_item(text):
    assert actions(text) == []


def test_an_item_is_cited_once_by_its_line():
    text = "---\ndate: 2027-03-08\n---\nSam will book the room.\n\n## Actions\n- Sam: book the room\n"
    assert [action.line for action in actions(text)] == [7]


@pytest.mark.parametrize(
    ("path", "text", "meeting"),
    [
        ("Meetings/budget.md", "", True),
        ("2027-03-08 Brandvik call.md", "", True),
        ("henrik 1on1.md", "", True),
        ("产品周会.md", "", True),
        ("budget.md", "---\ntags: [meeting]\n---", True),
        ("budget.md", "Attendees: Priya, Sam", True),
        ("2027-03-08 budget.md", "- [ ] check the totals", True),
        ("2027-03-08.md", "## Next steps\n- check the totals", True),
        ("daily/2027-03-08.md", "- [ ] buy flour", False),
        ("project.md", "## Next steps\n- check the totals", False),
        ("Pasta in 10 minutes.md", "", False),
        ("urban planning.md", "---\ndate: 2027-03-08\n---\n## How to do nothing", False),
        ("templates/meeting.md", "Attendees:", False),
    ],
)
def test_meeting_notes_are_told_from_others(path, text, meeting):
    assert is_meeting(parse_note(path, text)) is meeting


def test_a_summary_prefers_decisions_and_leaves_out_the_routine():
    text = "# Pricing\n## Attendees\n- Priya\n## Agenda\n- Prices\n## Notes\n- a\n- Small fleets find the jump steep\n"
    text += "## Decisions\n- Team costs 34\n- Starter stays\n## Actions\n- write the FAQ"
    assert summarise(parse_note("a.md", text), ()) == "Small fleets find the jump steep. Team costs 34. Starter stays."


def test_any_text_gives_items_that_cite_its_lines():
    pieces = [
        *"\n\n\n\n :：|()[]@#`,",
        "- ",
        "[ ] ",
        "## ",
        "    ",
        "Action",
        "TODO",
        "Next steps",
        "待办",
        "Sam",
        " will ",
    ]
    draw = random.Random(2)
    for _ in range(1000):
        note = parse_note("a.md", "".join(draw.choices([*pieces, "send", "Owner", "---", "%%"], k=30)))
        assert all(action.text and note.lines[action.line - 1].strip() for action in find_actions(note, ["Sam"]))
        assert len(summarise(note, ())) <= 320
