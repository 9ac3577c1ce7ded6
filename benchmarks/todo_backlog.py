"""Lists, filters and changes a backlog of 5,000 todos over the socket, beside one of 500.

python -m benchmarks.todo_backlog [--todos N] [--cpu]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measures import ms, show
from reach_daemon.store.plans import MAX_CHANGES
from tests.support.home import RunningHome

LINES = {
    "todo.txt": "Job {n} +p{project} @c{tag} est:30m t:{start} due:{due}\n",
    "todo.md": "- [ ] Job {n} +p{project} #c{tag} [estimate:: 30m] 🛫 {start} 📅 {due}\n",
}


def backlog(line: str, count: int) -> str:
    days = (date.today() + timedelta(days=n % 200) for n in range(count))
    return "".join(
        line.format(n=n, project=n % 25, tag=n % 10, start=day - timedelta(days=3), due=day)
        for n, day in enumerate(days)
    )


def measure(name: str, count: int, cpu: bool) -> dict[str, float]:
    """Return the seconds that each step takes, and check what it gives."""
    with tempfile.TemporaryDirectory() as folder, RunningHome(Path(folder)) as home:
        original = (path := home.write(name, backlog(LINES[name], count))).read_bytes()
        home.configure(f'[[todos]]\npath = "{name}"')
        client, spent = home.client, {}
        daemon = psutil.Process(home.pid)

        def clock() -> float:
            return time.process_time() + sum(daemon.cpu_times()[:2]) if cpu else time.perf_counter()

        def timed(step: str, work: Callable[..., Any], *arguments: object, **named: object) -> Any:
            started = clock()
            result = work(*arguments, **named)
            spent[step] = clock() - started
            return result

        client.todos()
        ids = [todo.id for todo in timed("list all", client.todos).todos]
        assert len(ids) == count
        assert len(timed("list one tag", client.todos, tag="c3").todos) == len(range(3, count, 10))
        for size in (1, MAX_CHANGES):
            proposal = timed(
                f"propose to complete {size}", client.call, "complete_todo", {"todo": ids[:size]}
            ).proposal_id
            assert timed(f"approve {size}", client.approve, proposal).status == "applied"
            assert len(client.todos().todos) == count - size
            assert timed(f"undo {size}", client.undo, proposal).status == "undone"
            assert path.read_bytes() == original
        return spent


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("--todos", type=int, default=5000, help="the size of the backlog, at least 500")
    arguments.add_argument("--cpu", action="store_true", help="give processor time, for a busy machine")
    options = arguments.parse_args()
    for name in LINES:
        print(f"{options.todos:,} todos in {name}", flush=True)
        baseline = measure(name, options.todos // 10, options.cpu)
        for step, spent in measure(name, options.todos, options.cpu).items():
            show(step, ms(spent), f"with a tenth of the todos {ms(baseline[step])}")


if __name__ == "__main__":
    main()
