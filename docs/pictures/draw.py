"""Draws today.svg, inbox.svg and chat.svg from the demo: `python -m docs.pictures.draw`.

The app and the daemon are real. In the chat picture a scripted server stands in for the model.
"""

import asyncio
import os
import tempfile
from datetime import date, timedelta
from pathlib import Path

from docs.pictures.svg import picture
from reach_tui.themes import DARK
from tests.support.model import ScriptedModel, call
from tests.support.tui import demo_home, seated

SIZE = (110, 30)
MARCH = date(date.today().year, 3, 10)
MOMENT = f"{MARCH + timedelta(days=(2 - MARCH.weekday()) % 7)}T10:20:00+01:00"
"""A Wednesday of this year, so that dates are shown as they are on any day of use."""


def save(seat, name):
    Path(__file__).with_name(f"{name}.svg").write_text(picture(seat.lines, DARK.background), encoding="utf-8")


async def draw_day(home):
    home.client.brief()
    async with seated(home, SIZE) as seat:
        await seat.see("Lunch with Jonas", "Inbox (4)")
        save(seat, "today")
        await seat.press("2")
        await seat.see("as it would be", "c choices")
        save(seat, "inbox")


async def draw_chat(home, model):
    model.script(
        call("search_notes", query="launch moves"),
        "The launch moves by **one week**, because the brass fittings arrive late.",
        call("move_event", event="dentist", when="thursday 3pm"),
    )
    async with seated(home, SIZE) as seat:
        await seat.press("3")
        for request, shown in (("Why does the launch move?", "↳ "), ("Move the dentist to thursday 3pm", "Waiting")):
            await seat.type(request)
            await seat.press("enter")
            await seat.see(shown)
            await seat.miss("esc stop")
        await seat.see("Waiting in the inbox")
        await seat.press("tab")
        await seat.see("a approve ")
        save(seat, "chat")


def main():
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        with demo_home(Path(folder, "day"), moment=MOMENT) as home:
            asyncio.run(draw_day(home))
        with demo_home(Path(folder, "chat"), model, MOMENT) as home:
            asyncio.run(draw_chat(home, model))


if __name__ == "__main__":
    main()
