import re
import sys
from pathlib import Path

from reach_tui import app as app_module
from reach_tui.actions import Keymap
from tests.support.home import REACH, until
from tests.support.terminal import Terminal
from tests.support.tui import SMALL, seated


def test_every_action_has_a_handler_and_is_in_the_manual():
    package = Path(app_module.__file__).parent
    source = "".join(file.read_text() for file in package.rglob("*.py"))
    manual = (Path(__file__).parents[2] / "docs/reference/terminal.md").read_text()
    assert set(re.findall(r"\bdo_(\w+)", source)) == set(Keymap({}).actions)
    assert [name for name in Keymap({}).actions if f"`{name}`" not in manual] == []


async def test_help_starts_with_the_keys_of_the_view(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("2", "?")
        await seat.see("Keys", "Approve the proposal")
        await seat.press("1", "end")
        await seat.see("[tui.keys]")
        await seat.press("escape")
        await seat.see("Nothing is waiting for you")


async def test_the_palette_runs_an_action(demo):
    async with seated(demo) as seat:
        await seat.press("ctrl+p")
        await seat.see("Add an event")
        await seat.press(*"and the week")
        await seat.miss("Add an event")
        await seat.see("Switch between the day and the week")
        await seat.press("enter")
        await seat.see("Week of")


async def test_tabs_and_hints_take_clicks(demo):
    waiting = demo.client.call("add_todo", {"title": "Clicked"}).proposal_id
    async with seated(demo, SMALL) as seat:
        await seat.click("Inbox")
        await seat.see("r reject")
        await seat.click("reject")
        await seat.see("Rejected")
        assert demo.client.proposal(waiting).status == "rejected"


async def test_without_colour_the_cursor_the_focus_and_a_conflict_still_show(demo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with seated(demo, SMALL) as seat:
        await seat.see("[1 Today]", "┏━ Today", "▌Lunch with Jonas", "! ? Design review", "overdue")
        colours = {part.style.color.get_truecolor() for line in seat.lines for part in line if part.style.color}
        assert all(red == green == blue for red, green, blue in colours)


async def test_switches_between_dark_and_light(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("ctrl+t")
        await seat.until(lambda: sum(seat.lines[18][2].style.bgcolor.get_truecolor()) > 600)


async def test_a_reminder_that_rings_stays_until_it_is_put_away(home):
    home.travel("2025-03-12T10:20:00+01:00")
    home.client.approve(home.client.call("remind", {"text": "Tea [/b]", "when": "today 11:00"}).proposal_id)
    async with seated(home, SMALL) as seat:
        home.stop()
        home.travel("2025-03-12T11:00:01+01:00")
        home.start()
        await seat.see("Reminder", "Tea [/b]")
        await seat.press("z")
        await seat.miss("Tea")


def test_the_real_command_opens_today_hands_the_terminal_to_an_editor_and_quits(demo, tmp_path):
    editor = tmp_path / "my editor.py"
    editor.write_text("import sys; input(f'editing {sys.argv[1]} {sys.argv[2][-9:]}')")
    with Terminal([REACH], {**demo.env, "EDITOR": f"{sys.executable} '{editor}'"}) as terminal:
        terminal.wait_for("Lunch with Jonas")
        terminal.send("4pressure")
        terminal.wait_for("home/Boiler.md:3")
        terminal.send("\r")
        terminal.wait_for("editing +3 Boiler.md")
        terminal.send("\r")
        terminal.wait_for("home/Boiler.md:3")
        terminal.send("\x11")
        terminal.wait_for("\x1b[?1049l")
        until(lambda: terminal.process.poll() is not None)
        assert terminal.process.returncode == 0
    assert demo.pid
