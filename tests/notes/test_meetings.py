import random
from datetime import date

import pytest

from reach_connectors.notes.action_item_owners import attendee_names
from reach_connectors.notes.action_items import find_actions
from reach_connectors.notes.meetings import is_meeting, latest_day, minutes_of, summarise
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
        ("三、下一步工作\n（1）由张伟负责整理需求；\n四、其他\n（1）散会", "整理需求", THEIRS),
        ("待办：\n1.欧阳娜：整理需求", "整理需求", THEIRS),
        ("参会者：李娜\n## 待办\n- 请李娜整理需求", "请李娜整理需求", THEIRS),
        ("ACTION (SL): book the room\n2. Prices", "book the room", MINE),
        ("Action - Priya - book the room\n2. Prices", "book the room", THEIRS),
        ("Attendees: Sam ✅, Priya ✅\n\n- Priya will send the deck", "send the deck", THEIRS),
        ("AP Sam: book the room", "book the room", MINE),
        ("AI @priya book the room", "book the room", THEIRS),
        ("## Actions\n- Mohammed: book the room\n- Sam", "book the room", THEIRS),
        ("In attendance: priya\n## Actions\n- priya to book the room", "book the room", THEIRS),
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
        "AI Safety: a survey",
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
        ("2027-03-08 pricing.md", "# Pricing\n\nWith Noor.\n\n- Decision: Starter stays free.", True),
        ("2027-03-08 pricing.md", "With Noor and me. Room 4.\n\nWe agreed to keep Starter.", True),
        ("2027-03-08 hike.md", "With Noor.\n\nRain all day.", False),
        ("2027-03-08 use queues.md", "With more load, calls time out.\n\n## Decision\n- Use a queue", False),
        ("daily/2027-03-08.md", "With Noor.\n\nWe agreed to repaint the hall.", False),
        ("daily/2027-03-08.md", "- [ ] buy flour", False),
        ("project.md", "## Next steps\n- check the totals", False),
        ("Pasta in 10 minutes.md", "", False),
        ("urban planning.md", "---\ndate: 2027-03-08\n---\n## How to do nothing", False),
        ("templates/meeting.md", "Attendees:", False),
    ],
)
def test_meeting_notes_are_told_from_others(path, text, meeting):
    assert is_meeting(parse_note(path, text)) is meeting


@pytest.mark.parametrize(
    ("opening", "names"),
    [
        ("With Noor.", ["Noor"]),
        ("With Noor Haddad, Tom and me. Room 4.", ["Noor Haddad", "Tom"]),
        ("With luck, we ship on Monday.", []),
    ],
)
def test_an_opening_line_names_who_was_there(opening, names):
    assert attendee_names(parse_note("a.md", f"# Pricing\n\n{opening}")) == names


def test_a_summary_prefers_decisions_and_leaves_out_the_routine():
    text = "# Pricing\n## Attendees\n- Priya\n## Agenda\n- Prices\n## Notes\n- a\n- Small fleets find the jump steep\n"
    text += "## Decisions\n- Team costs 34\n- Starter stays\n## Actions\n- write the FAQ"
    assert summarise(parse_note("a.md", text), ()) == "Small fleets find the jump steep. Team costs 34. Starter stays."


@pytest.mark.parametrize(
    "opening",
    [
        "Sam, Priya Nair and Tom Berg",
        "With: Priya\n**Facilitator:** Tom\nNote taker: Sam",
        "## In attendance\n- Tom Berg from the finance committee\n## Notes",
        "与会者：陈总、小山\n主持人：李娜\n一、会议背景",
        "The quarterly call with our vendor\n===\nQuick recap",
    ],
)
def test_who_was_there_is_no_summary(opening):
    assert summarise(parse_note("a.md", f"{opening}\n\nThe launch moves to April."), ()) == "The launch moves to April."


def items_of_monday(path, text):
    note, monday = parse_note(path, text), date(2027, 3, 8)
    assert is_meeting(note)
    parts = minutes_of(note, latest_day(note), monday, monday)
    return [(action.line, action.text) for _, part in parts for action in find_actions(part, [])]


def test_a_running_note_gives_only_the_entry_of_the_day():
    text = "# Standups\n## 2027-03-09\nTODO plan\n## 8 March 2027\n### Actions\n- fix it\n## 2027-03-05\nTODO test"
    assert items_of_monday("standup.md", text) == [(6, "fix it")]


def test_dated_headings_do_not_split_a_note_that_has_a_date():
    text = "## Since 2027-03-01\nTODO plan\n## Until 2027-03-15\nTODO test"
    assert items_of_monday("2027-03-08 standup.md", text) == [(2, "plan"), (4, "test")]


def test_a_daily_note_gives_only_its_meetings():
    text = "- [ ] buy milk\n## Meeting with Dana\n- [ ] send the contract\n## Evening\nI will read more."
    assert items_of_monday("daily/2027-03-08.md", text) == [(3, "send the contract")]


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
