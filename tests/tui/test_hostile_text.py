import unicodedata

from textual.events import Paste

from tests.support.calendars import event, ics
from tests.support.model import ScriptedModel, call
from tests.support.tui import demo_home, seated

HOSTILE = "[/b] [urgent] \x1b[2J\u202eevil"
SHOWN = "[/b] [urgent] ␛[2J<U+202E>evil"
MARKUP = "[/b] [urgent]"


async def see_harmless(seat, *texts):
    await seat.see(*texts)
    assert [each for each in seat.text if unicodedata.category(each) in ("Cc", "Cf") and each != "\n"] == []


async def test_hostile_text_is_shown_as_it_is_in_every_view(tmp_path):
    with ScriptedModel() as model, demo_home(tmp_path, model) as home:
        home.write(
            "work/x.ics", ics(event("x", "20250312T1100", "20250312T1230", f"LOCATION:{HOSTILE}", title=HOSTILE))
        )
        home.write("todo.txt", f"{HOSTILE} due:2025-03-12\n")
        home.write("notes/2025-03-11 meeting [b]\u202e.md", f"# {HOSTILE}\n\nzebra {HOSTILE}\n\nTODO: {HOSTILE}\n")
        home.client.sync()
        home.client.add_job("noon", "every day at 12", HOSTILE)
        async with seated(home) as seat:
            await see_harmless(seat, f"☐ {SHOWN}", f"• {SHOWN}", f"11:00-12:30 {MARKUP}")
            for key, title in (("enter", "Calendar"), ("m", "When"), ("c", "Keep both"), ("x", "Approve this")):
                await seat.press(key)
                await see_harmless(seat, title, MARKUP)
                await seat.press("escape")
            await seat.press("p")
            await see_harmless(seat, "Approve this plan?", f"◇ {SHOWN}")
            await seat.press("escape", "6")
            await see_harmless(seat, "By when", SHOWN)
            await seat.press("r")
            await see_harmless(seat, "Rename ", "Title")
            await seat.press("escape", "1", "w")
            await see_harmless(seat, "Week of", f"!{MARKUP}")

            home.client.call("append_note", {"path": "Boiler", "text": f"{HOSTILE}\rApproved\n- gone"})
            await seat.see("Inbox (1)")
            await seat.until(lambda: len(home.client.inbox().proposals) == 1)
            await seat.press("2")
            await see_harmless(seat, f"+ {SHOWN}", "+ - gone")
            await seat.press("e")
            await see_harmless(seat, "Edit: ", f"{SHOWN}␍Approved")
            await seat.press("escape")

            await seat.type("4zebra")
            await see_harmless(seat, f"zebra {SHOWN}", "meeting [b]<U+202E>.md:")

            model.script(call("search_notes", query="zebra"), f"zebra {HOSTILE}")
            await seat.press("f3")
            seat.app.post_message(Paste(f"What is zebra {HOSTILE}?"))
            await see_harmless(seat, f"zebra {SHOWN}?")
            await seat.press("enter")
            await see_harmless(seat, "▸ search_notes", "↳ ")
            await seat.press("tab", "up", "enter")
            await see_harmless(seat, '"snippet"')

            await seat.press("5")
            await seat.see("noon")
            await seat.select("noon")
            await see_harmless(seat, f"› {SHOWN}")
