"""Daily notes, adding under a heading, and what a vault's settings leave out."""

import json
from datetime import date, timedelta

import pytest

from reach_connectors.errors import Stale
from reach_connectors.notes.insertion import plan_insertion
from reach_daemon.errors import NotAllowed
from tests.support.patching import apply, undo

MINUTES = "Attendees: Sam, Jo\n\nAction: Sam to send the deck\n- [ ] book the room\n"


def obsidian(vault, **files):
    for name, settings in files.items():
        vault.write(f".obsidian/{name.replace('_', '-')}.json", json.dumps(settings))


async def planned(vault, path, text, **more):
    plan = await vault.call("append_note", path=path, text=text, **more)
    return plan, vault.notes.writable(plan.patches[0].source)


async def test_todays_note_is_made_once_from_its_template_and_undone(vault):
    obsidian(vault, daily_notes={"folder": "Log", "format": "YYYY/DD.MM.YYYY", "template": "Meta/Day"})
    vault.write("Meta/Day.md", "# {{title}}\n{{date:YYYY}} [[{{yesterday}}]]\n\n## Notes\n\n## Tasks\n<% tp.x %>\n")
    async with vault.running() as notes:
        today = notes.today()
        plan, files = await planned(vault, "Today’s note", "- Rang Jo", heading="notes")
        rival, _ = await planned(vault, "今天的日记", "- Second")
        assert "Templater code" in plan.warnings[0]
        written = await apply(files, *plan.patches)
        file = vault.folder / f"Log/{today:%Y/%d.%m.%Y}.md"
        top = f"# {today:%d.%m.%Y}\n{today.year} [[{today - timedelta(days=1):%Y/%d.%m.%Y}]]\n"
        assert file.read_text() == f"{top}\n## Notes\n- Rang Jo\n\n## Tasks\n<% tp.x %>\n"
        with pytest.raises(Stale):
            await apply(files, *rival.patches)
        assert "Rang Jo" in (await vault.call("read_note", path=str(today))).data.text
        await undo(files, written)
        assert not file.exists()


async def test_a_missing_template_is_named_and_changed_settings_apply_at_once(vault):
    obsidian(vault, daily_notes={"folder": "Log", "template": "Gone"})
    async with vault.running() as notes:
        assert "without its template: Gone.md" in (await planned(vault, "today", "x"))[0].warnings[0]
        obsidian(vault, daily_notes={"folder": "Days"})
        assert (await planned(vault, "today", "x"))[0].target == f"Days/{notes.today()}.md"


async def test_unreadable_settings_are_named_when_todays_note_goes_to_another_folder(vault):
    broken = vault.write("One/.obsidian/daily-notes.json", "{broken").parents[1]
    other = vault.write("Two/logseq/config.edn", "{}").parents[1]
    async with vault.running(notes=[{"path": broken}, {"path": other}]):
        plan, _ = await planned(vault, "today", "x")
    assert plan.target.startswith("journals/") and "daily-notes.json" in plan.warnings[0]


async def test_the_settings_of_reach_win(vault):
    obsidian(vault, daily_notes={"folder": "Log", "format": "DD.MM.YYYY"})
    async with vault.running(notes=[{"path": vault.folder, "daily_folder": "Mine"}]) as notes:
        assert (await planned(vault, "today", "x"))[0].target == f"Mine/{notes.today():%d.%m.%Y}.md"


async def test_daily_notes_outside_the_notes_folder_are_refused(vault):
    obsidian(vault, daily_notes={"folder": "Log"})
    async with vault.running(notes=[{"path": vault.write("Work/a.md", "").parent}]):
        with pytest.raises(NotAllowed, match="outside the notes folders"):
            await planned(vault, "today", "x")


async def test_a_journal_is_made_from_its_template_block_and_takes_blocks(vault):
    vault.write("logseq/config.edn", '{:default-templates {:journals "day"}}')
    vault.write("pages/t.md", "- Day\n  template:: day\n  template-including-parent:: false\n\t- ## Log\n\t- Mood\n")
    async with vault.running() as notes:
        plan, files = await planned(vault, "today's journal", "Rang Jo\nabout the rake", heading="Log")
        await apply(files, *plan.patches)
        text = (vault.folder / f"journals/{notes.today():%Y_%m_%d}.md").read_text()
        assert text == "- ## Log\n\t- Rang Jo\n\t  about the rake\n- Mood\n"


async def test_a_page_in_a_namespace_is_found_by_its_title(vault):
    vault.write("logseq/config.edn", "{}")
    vault.write("pages/Big___Move.md", "title:: Big/Move\n\n- van\n")
    vault.write("pages/Big___Trip.md", "- tent\n")
    async with vault.running():
        for asked, path in [("big/move", "Big___Move"), ("[[Big/Trip]]", "Big___Trip")]:
            assert (await planned(vault, asked, "x"))[0].target == f"pages/{path}.md"
        assert (await planned(vault, "Move/Big", "x"))[0].target == "Move/Big.md"


@pytest.mark.parametrize(
    ("before", "heading", "after"),
    [
        ("# A\none\n\n# B", "a", "# A\none\nnew\n\n# B"),
        ("## 📝 **Notes**\none\n\n---\n## B", "Notes", "## 📝 **Notes**\none\nnew\n\n---\n## B"),
        ("Notes\n=====\n# B", "Notes", "Notes\n=====\nnew\n# B"),
        ("# A\n| a |\n# B", "A", "# A\n| a |\n\nnew\n# B"),
        ("# A\n```\n# B\n```", "B", "# A\n```\n# B\n```\n\n## B\nnew"),
        ("# A\n- [ ] rake\n# B", "A", "# A\n- [ ] rake\n\nnew\n# B"),
        ("| a |", "", "| a |\n\nnew"),
        ("1. one", "", "1. one\n\nnew"),
        ("**one**", "", "**one**\nnew"),
        ("# A", "### Log", "# A\n\n### Log\nnew"),
    ],
)
def test_text_goes_under_its_heading(before, heading, after):
    lines = before.split("\n")
    new = plan_insertion(lines, ["new"], heading)
    assert "\n".join([*lines[: new.at], *new.lines, *lines[new.at :]]) == after


async def test_templates_and_excluded_files_give_no_todos_or_meetings_and_are_still_found(vault):
    async def sources():
        await notes.sync()
        todos, _ = await notes.todo_lists()[0].read()
        meetings = await notes.meetings(date(2027, 3, 1), date(2027, 3, 9))
        return sorted(todo.path[0] for todo in todos), sorted(meeting.path[0] for meeting in meetings)

    obsidian(vault, templates={"folder": "Vorlagen"}, app={"userIgnoreFilters": ["Archive/"]})
    for folder in ("Vorlagen", "Archive", "Work"):
        vault.write(f"{folder}/2027-03-08 standup.md", MINUTES)
    async with vault.running() as notes:
        assert await sources() == (["W"], ["W"])
        assert len(await vault.paths("deck")) == 3
        obsidian(vault, app={})
        assert await sources() == (["A", "W"], ["A", "W"])


async def test_a_daily_note_is_no_meeting_but_a_meeting_in_it_is(vault):
    obsidian(vault, daily_notes={"folder": "Log", "format": "DD-MM-YY"})
    vault.write("Log/07-03-27.md", "## Tasks\n- [ ] buy flour\nTODO: ring Jo\n")
    vault.write("Log/08-03-27.md", f"## Tasks\n- [ ] buy flour\n\n## Budget\n{MINUTES}\n## Evening\n- [ ] run\n")
    vault.write("Log/09-03-27.md", "- Standup\n\t- TODO mend the build\n- TODO buy flour\n")
    async with vault.running() as notes:
        await notes.sync()
        meetings = await notes.meetings(date(2027, 3, 1), date(2027, 3, 9))
    assert {each.title: [item.text.lower() for item in each.action_items] for each in meetings} == {
        "Budget": ["send the deck", "book the room"],
        "Standup": ["mend the build"],
    }
