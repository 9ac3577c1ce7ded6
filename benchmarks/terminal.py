"""Times the terminal app's first paint, and its response to keys with a full inbox, a long chat and many todos.

    python -m benchmarks.terminal [--rounds N] [--todos]

All run the real command in a 140x40 pseudo-terminal. A time ends when the expected text has been written to it.
"""

import argparse
import statistics
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from tests.support.home import REACH
from tests.support.model import ScriptedModel
from tests.support.terminal import Terminal
from tests.support.tui import MOMENT, demo_home

PROPOSALS, MESSAGES, TODOS, FEW_TODOS = 1000, 500, 5000, 100
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Painted")
Empty().run()
"""
ANSWER = (
    "Here is **what matters**:\n\n- the launch moves by a week\n- 灯罩的样品已经通过\n\nThe price stays at 140 euros."
)
UP, DOWN, HOME, END, PAGE_UP, PAGE_DOWN = "\x1b[A", "\x1b[B", "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[6~"
F1, F2, F3, F6, BACKSPACE = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1b[17~", "\x7f"


def first_paint(command, env, text):
    started = time.perf_counter()
    with Terminal(command, env) as terminal:
        terminal.wait_for(text)
        return (time.perf_counter() - started) * 1000


def compare_paints(label, env, rounds):
    """In turns, after one round that compiles the byte code and fills the disk cache."""
    pairs = [
        (first_paint([sys.executable, "-c", EMPTY_APP], env, "Painted"), first_paint([REACH], env, "Lunch with Jonas"))
        for _ in range(rounds + 1)
    ]
    empty, reach = map(statistics.median, zip(*pairs[1:], strict=True))
    print(f"First paint, {label}: empty app {empty:.0f} ms, Today's events {reach:.0f} ms, {reach / empty:.2f} times")


def fill(client):
    for number in range(PROPOSALS):
        client.call("add_todo", {"title": f"Chore {number:04}"})
    conversation = None
    for number in range(MESSAGES // 2):
        conversation = client.ask(f"Remark {number}", conversation).conversation
    assert (client.status().inbox, len(client.conversation(conversation).messages)) == (PROPOSALS, MESSAGES)


def detail(number):
    """Text that only the preview of a proposal has, not its row in the list."""
    return f'+ "Chore {number:04}"'


def script(rounds):
    """What is measured, the key, and the text that answers it."""
    yield "First opening of a view", F2, detail(0)
    yield from (("Inbox: down", DOWN, detail(number + 1)) for number in range(rounds))
    yield from [("Inbox: end, home", END, detail(PROPOSALS - 1)), ("Inbox: end, home", HOME, detail(0))] * rounds
    yield from (("Inbox: mark", " ", detail(number + 1)) for number in range(rounds))
    yield "First opening of a view", F3, "Ask Reach"
    yield None, "\x0f", "▌"
    yield "Chat: opening the conversation (reads it)", "\r", "Remark 249"
    yield from (("Chat: typing", character, character) for character in "αβγδεζηθικλμνξοπρστυφχψω"[:rounds])
    yield from [
        ("Chat: scrolling a page", PAGE_UP, "Remark 24"),
        ("Chat: scrolling a page", PAGE_DOWN, "Remark 249"),
    ] * rounds
    views = [(F1, "Lunch with Jonas"), (F2, "Chore 00"), (F3, "Remark 249")]
    yield from [("Switching views", key, text) for key, text in views] * rounds
    yield None, F2, "Chore 00"
    yield None, "A", "reject"
    yield from (("Inbox: reject (waits for the daemon)", "r", detail(rounds + n + 1)) for n in range(rounds))


def write_todos(home, count):
    """Replace the demo's todo.txt. Half are overdue, and the others spread over 90 days and 40 projects."""
    today = date.fromisoformat(MOMENT[:10])
    lines = [f"(A) Errand {n:04} due:{today - timedelta(days=1)}" for n in range(count // 2)]
    lines += [f"Task {n:04} +p{n % 40} est:30m due:{today + timedelta(n % 90)}" for n in range(count // 2, count)]
    home.write("todo.txt", "\n".join(lines) + "\n")
    home.client.sync()


def todo_script(rounds, count):
    yield "Opening the view (reads the todos)", F6, "Errand 0000"
    yield from (("Down", DOWN, f"todo.txt:{number + 2} ") for number in range(rounds))
    yield from [("End, home", END, "Owed by"), ("End, home", HOME, "todo.txt:1 ")] * rounds
    yield from [("Grouping", "o", f"By {grouping}") for grouping in ("project", "list", "when")] * rounds
    yield None, "/", "Filter by"
    errands = count // 2
    narrowed = sum("1" in str(number) for number in range(errands))
    yield None, "errand ", f"· {errands:,} of"
    yield from [("Filtering", "1", f"· {narrowed:,} of"), ("Filtering", BACKSPACE, f"· {errands:,} of")] * rounds
    yield None, "\r", "tick"
    yield from (("Marking", "v", f"{number + 1} marked") for number in range(rounds))
    yield None, "A", "todo.txt:"
    for number in range(rounds):
        yield "Ticking, until the preview", " ", "Approve this change?"
        yield "Approving, until the list is new", "a", f"· {errands - number - 1:,} of"


def time_keys(env, title, steps):
    times = {}
    with Terminal([REACH], env) as terminal:
        terminal.wait_for("Lunch with Jonas")
        terminal.settle(2)
        for label, key, text in steps:
            started = time.perf_counter()
            terminal.send(key)
            terminal.wait_for(text)
            times.setdefault(label, []).append((time.perf_counter() - started) * 1000)
            terminal.settle(0.15)
    print(f"\n{title}\n{'':44}{'median':>8}{'worst':>8}")
    for label, found in times.items():
        if label:
            print(f"{label:44}{statistics.median(found):5.0f} ms{max(found):5.0f} ms")


def app_environment(home):
    """Only the daemon's clock is set. Byte code is kept, as it is for an installed package."""
    env = {name: value for name, value in home.env.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")}
    return env | {"PYTHONPYCACHEPREFIX": f"{home.folder}/bytecode"}


def time_inbox_and_chat(rounds):
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model, demo_home(Path(folder), model) as home:
        model.otherwise = ANSWER
        env = app_environment(home)
        compare_paints("demo", env, rounds)
        fill(home.client)
        compare_paints("full inbox", env, rounds)
        time_keys(env, f"Keys with {PROPOSALS:,} proposals and {MESSAGES} messages", script(rounds))


def time_todos(rounds):
    for count in (FEW_TODOS, TODOS):
        with tempfile.TemporaryDirectory() as folder, demo_home(Path(folder)) as home:
            write_todos(home, count)
            time_keys(app_environment(home), f"The Todos view with {count:,} todos", todo_script(rounds, count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--todos", action="store_true", help="time only the Todos view")
    arguments = parser.parse_args()
    if not arguments.todos:
        time_inbox_and_chat(arguments.rounds)
    time_todos(arguments.rounds)


if __name__ == "__main__":
    main()
