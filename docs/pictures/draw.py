"""Draws the manual's pictures of the terminal app from the demo: `python -m docs.pictures.draw`.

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
PLAN_ROWS, TODO_ROWS = 32, 26
ESTIMATES = {"lease": 30, "invoices": 40, "plants": 15, "leaflet": 90, "王老师": 20, "boxes": 30}
MARCH = date(date.today().year, 3, 10)
MOMENT = f"{MARCH + timedelta(days=(2 - MARCH.weekday()) % 7)}T10:20:00+01:00"
"""A Wednesday of this year, so that dates are shown as they are on any day of use."""


def save(seat, name):
    Path(__file__).with_name(f"{name}.svg").write_text(picture(seat.lines, DARK.background), encoding="utf-8")


def give_estimates(client):
    """Empty the inbox, and estimate the todos as someone who plans would."""
    for proposal in client.inbox().proposals:
        client.reject(proposal.id)
    for todo, minutes in ESTIMATES.items():
        client.approve(client.call("edit_todo", {"todo": todo, "minutes": minutes}).proposal_id)


async def draw_plan(home):
    async with seated(home, (SIZE[0], PLAN_ROWS)) as seat:
        await seat.press("p")
        await seat.see("Approve this plan?", "x drop", "Inbox (1)")
        await seat.until(lambda: seat.app.screen.pane.size.width > 80)
        await seat.pilot.pause()
        save(seat, "plan")
        await seat.press("escape")
        await seat.see("0 in the inbox")


async def draw_todos(home):
    async with seated(home, (SIZE[0], TODO_ROWS)) as seat:
        await seat.press("6")
        await seat.see("Waiting for others")
        await seat.select("Send the outstanding")
        await seat.see("Project   accounts")
        save(seat, "todos")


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
        await seat.see("Waiting in the inbox", "Select it (tab)")
        await seat.press("tab")
        await seat.see("a approve ")
        save(seat, "chat")


def main():
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        with demo_home(Path(folder, "day"), moment=MOMENT) as home:
            asyncio.run(draw_day(home))
            give_estimates(home.client)
            asyncio.run(draw_plan(home))
            asyncio.run(draw_todos(home))
        with demo_home(Path(folder, "chat"), model, MOMENT) as home:
            asyncio.run(draw_chat(home, model))


if __name__ == "__main__":
    main()
