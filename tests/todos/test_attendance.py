"""Checkboxes that record who came to a meeting are not todos."""

import pytest

from reach_connectors.todos.markdown import MarkdownTodos

NAMES = "- [ ] Ana Lee (Acme)\n- [x] Bo\n- [ X] Cy\n\n* [ ] [[People/Jo van Dam]], chair\n- [ ] @mo\n- [ ] 王小明\n"


async def titles(folder, text):
    (folder / "minutes.md").write_text(text)
    return [todo.title for todo in (await MarkdownTodos("notes", folder).read())[0]]


@pytest.mark.parametrize(
    "label",
    [
        *("## Attendees", "### 2. Roll call (9)", "**Present:**", "Attendance\n---", "Board members present:"),
        *("## Apologies / absent", "## 参会人员：", "## Attendees\n### Acme", "> [!info] Participants"),
    ],
)
async def test_names_under_a_label_are_left_out_and_the_next_section_is_not(tmp_path, label):
    names = NAMES.replace("- [x] Bo\n", "") if "Acme" in label else NAMES
    assert await titles(tmp_path, f"{label}\n{names}\n## Actions\n- [ ] Budget Review\n") == ["Budget Review"]


@pytest.mark.parametrize(
    ("text", "todos"),
    [
        ("- Attendees\n  - [ ] Ana Lee\n- [ ] Milk", ["Milk"]),
        ("Present:\n- [ ] ana lee\n\nShopping:\n- [ ] Milk", ["Milk"]),
        (
            "## Attendees\n- [ ] Invite Bo\n- [ ] Ana to book a room\n- [ ] Jo 📅 2027-03-01",
            ["Invite Bo", "Ana to book a room", "Jo"],
        ),
        ("## Attendees\n- [ ] Ana Lee: send the slides\n- [ ] 预订会议室", ["Ana Lee: send the slides", "预订会议室"]),
        ("Present:\n- [ ] Ana Lee - Lead Engineer\n- [ ] Bo - to book a room", ["Bo - to book a room"]),
        ("## People to call\n- [ ] Ana Lee", ["Ana Lee"]),
        ("## Presents\n- [ ] Lego", ["Lego"]),
        ("## Présents\n- [ ] Ana", []),
        ("## Attendees\n- [ ] Ana\n\nFollow up\n- [ ] Slides", ["Slides"]),
        ("## Attendees\n- [ ] Ana\n\n**Next steps:**\n- [ ] Budget Review", ["Budget Review"]),
        ("# Attendees\n- [ ] Ana\n## Action items\n- [ ] Budget Review", ["Budget Review"]),
        ("Present:\n- [ ] Ana\n- Actions\n  - [ ] Slides", ["Slides"]),
        ("## Birthday present\n- [ ] Lego", ["Lego"]),
    ],
)
async def test_real_todos_near_such_a_list_stay(tmp_path, text, todos):
    assert await titles(tmp_path, text) == todos
