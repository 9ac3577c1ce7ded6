import pytest

from tests.support.app import WEDNESDAY, furnish
from tests.support.home import REACH, RunningHome
from tests.support.terminal import Terminal


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with RunningHome(tmp_path_factory.mktemp("capture") / "home") as made:
        furnish(made, '[[todos]]\npath = "errands.txt"\n')
        made.write("errands.txt", "")
        made.write("notes/Recipes.md", "# Recipes\n")
        made.travel(WEDNESDAY)
        yield made


def listed(home, name="todo.txt"):
    return (home.folder / name).read_text()


def test_reading_a_line_leaves_no_trace(home):
    before = home.client.audit(), home.client.inbox(everything=True)
    reading = home.client.read_line("lunch with Jo fri 12-1 at Market hall")
    assert reading.sentence == 'Event "lunch with Jo", Friday 12 March 2027, 12:00–13:00, at Market hall'
    assert (home.client.audit(), home.client.inbox(everything=True)) == before


@pytest.mark.parametrize(
    "line",
    [
        "lunch with Jo fri 12-1 at Market hall",
        "1:1 Ana every thu 2pm",
        "dinner every other friday at 8 for 2 hours",
        "conference 15-17 March",
        '"tea at 4pm" friday all day',
        "明天下午三点开会",
    ],
)
def test_the_event_that_is_proposed_is_the_one_that_was_read(home, line):
    reading = home.client.read_line(line)
    event = home.client.reject(home.client.capture(line).proposal_id).event_after
    assert (event.title, event.start, event.location) == (reading.title, reading.start, reading.location)
    assert (event.recurring, event.end) == (bool(reading.rule), reading.end or event.end)


def test_a_todo_is_added_with_its_marks_then_ticked_off_and_undone(home):
    added = home.json("add", "(A) call the accountant tomorrow +tax @phone ~30m", "--yes")
    todo = added["changes"][0]["todo_after"]
    assert (added["status"], todo["due"], todo["priority"], todo["minutes"]) == ("applied", "2027-03-11", "A", 30)
    assert "+tax" in listed(home) and "@phone" in listed(home)
    before = listed(home)
    ticked = home.json("done", "accountant", "--yes")
    assert "accountant" not in str(home.client.todos())
    home.client.undo(ticked["id"])
    assert listed(home) == before


def test_with_no_terminal_it_waits_in_the_inbox(home):
    ran = home.run("add", "remind", "me", "at", "4", "to", "call", "Nora")
    [waiting] = home.client.inbox().proposals
    assert (ran.returncode, waiting.tool) == (0, "remind")
    assert f"reach inbox approve {waiting.id}" in ran.stderr and "16:00" in ran.stdout
    home.client.reject(waiting.id)


def test_the_place_and_the_flags_settle_the_kind(home):
    def read(*given):
        reading = home.client.read_line(*given)
        return reading.error.code if reading.error else (reading.kind, reading.title, reading.to)

    assert read("post office 3pm", None, "errands") == ("todo", "post office", "errands")
    assert read("review 3pm /work") == ("event", "review", "work")
    assert read("clean /tmp") == ("todo", "clean /tmp", None)
    assert read("launch friday +tax", "event") == ("event", "launch +tax", None)
    assert (read("launch", "event"), read("launch", None, "nowhere")) == ("ambiguous", "not_found")
    home.json("add", "post office 3pm", "--to", "errands", "--yes")
    assert "post office" in listed(home, "errands.txt")
    assert home.run("add", "x", "--event", "--todo").returncode == 2


def test_an_open_meaning_is_an_error_with_candidates_even_with_yes(home):
    failed = home.json("add", "call Ana tomorrow at 7", "--yes", status=1)
    assert failed["error"]["code"] == "ambiguous"
    assert [each["text"] for each in failed["candidates"]] == [
        "call Ana tomorrow at 07:00",
        "call Ana tomorrow at 19:00",
    ]


@pytest.mark.parametrize(("answer", "status"), [("", "applied"), ("n", "rejected")])
def test_a_terminal_offers_the_candidates_and_asks_once(home, answer, status):
    with Terminal([REACH, "add", "walk tomorrow at 7"], home.env) as terminal:
        terminal.wait_for("Which one")
        terminal.send("2\n")
        terminal.wait_for("Go ahead?")
        terminal.send(f"{answer}\n")
        terminal.wait_for("reach undo" if status == "applied" else "Nothing was changed.")
    last = home.client.inbox(everything=True).proposals[-1]
    assert (last.status, last.event_after.start.hour) == (status, 19)


def test_a_note_goes_to_today_or_to_the_named_note(home):
    home.json("note", "Ana prefers April", "--yes")
    home.json("note", "try rye", "--to", "Recipes", "--yes")
    assert "Ana prefers April" in listed(home, "notes/2027-03-10.md")
    assert "try rye" in listed(home, "notes/Recipes.md")


def test_a_list_item_is_text_and_no_option(home):
    assert home.json("add", "- [ ] buy yams friday 3pm", "--yes")["arguments"]["title"] == "buy yams"
    home.json("note", "- try spelt", "--to", "Recipes", "--yes")
    assert "\n- try spelt\n" in listed(home, "notes/Recipes.md")
    assert [home.run(*words).returncode for words in (("note", " "), ("done", ""), ("add", "x", "--yse"))] == [2] * 3


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("meeting with @ana and @bo tomorrow 2pm", ("event", "meeting with @ana and @bo", "", [])),
        ("明天下午三点和@小王 开会", ("event", "和@小王 开会", "", [])),
        ("work on +tax forms tomorrow 2pm @desk", ("todo", "work on +tax forms", "tax", ["desk"])),
        ("post in #general tomorrow", ("todo", "post in #general", "", ["general"])),
    ],
)
def test_a_mark_that_the_sentence_needs_stays_in_it(home, line, read):
    reading = home.client.read_line(line)
    assert (reading.kind, reading.title, reading.project, reading.tags) == read
    proposal = home.client.reject(home.client.capture(line).proposal_id)
    assert (proposal.event_after or proposal.changes[0].todo_after).title.removesuffix(" @desk") == reading.title


def test_a_calendar_is_known_by_name_to_the_command_that_starts_the_daemon(tmp_path):
    with RunningHome(tmp_path / "home") as cold:
        cold.configure('[[calendars]]\nname = "cloud"\npath = "cloud"')
        for calendar in ("Errands", "Shopping"):
            (cold.folder / "cloud" / calendar).mkdir(parents=True)
        assert cold.json("add", "milk /shopping")["arguments"] == {"title": "milk", "list": "shopping"}
