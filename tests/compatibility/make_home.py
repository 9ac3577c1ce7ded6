"""Makes a small home with one of each kind of record, named after the current format. Run it for a release."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.app import WEDNESDAY, furnish
from tests.support.home import RunningHome, until
from tests.support.model import ScriptedModel, call

HOMES = Path(__file__).with_name("homes")
KEPT = ("reach.toml", "todo.txt", "work/*", "notes/*", "data/reach.db", "data/audit.head")
QUIET = "[notifications]\ndesktop = false\n"
PROFILE = '[[profiles]]\nname = "reader"\ntools = ["agenda"]\n'


def fill(home, model):
    furnish(home, PROFILE + QUIET + model.toml)
    home.write("notes/boiler.md", "# Boiler\n\nThe pressure should be 1.5 bar.\n")
    home.travel(WEDNESDAY)
    client = home.client
    for tool, arguments in [
        ("add_todo", {"title": "Buy stamps", "due": "friday"}),
        ("add_event", {"title": "Haircut", "when": "monday 9am"}),
        ("append_note", {"path": "boiler.md", "text": "Serviced in March."}),
        ("remind", {"text": "Call Ana", "when": "friday 5pm"}),
        ("add_job", {"name": "loose-ends", "when": "fridays at 4pm", "prompt": "List my todos."}),
    ]:
        assert client.approve(client.call(tool, arguments).proposal_id).status == "applied"
    client.reject(client.call("cancel_event", {"event": "dentist"}).proposal_id)
    client.add_token("kept", "reader")
    client.remember("My bike is blue.")
    client.run_job("briefing")
    model.script(call("move_event", event="dentist", when="friday at 10"))
    assert client.ask("Move the dentist to friday at 10").status == "waiting_approval"
    until(lambda: all(run.status != "running" for run in client.runs().runs))
    home.stop()
    home.paths.settings.write_text(home.paths.settings.read_text().replace(model.toml, '[model]\nprovider = "none"\n'))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, RunningHome(Path(folder)) as made, ScriptedModel() as scripted:
        fill(made, scripted)
        with closing(sqlite3.connect(made.paths.records)) as database:
            database.execute("VACUUM")
            [(version,)] = database.execute("PRAGMA user_version")
        target = HOMES / f"format-{version}"
        target.mkdir(parents=True)
        for path in (path for pattern in KEPT for path in made.folder.glob(pattern)):
            copy = target / path.relative_to(made.folder)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
