"""`reach add --yes` on a quiet todo.txt beside `reach agenda`, by the time that a person waits for each.

The commands take turns, after one round that is not counted. Before each round another program saves the file, which
is then left alone for longer than Reach waits for a save to end. An event is timed too, with no target.

python -m benchmarks.capture_speed [--keep FOLDER] [--times N ...] [--runs N]
"""

import statistics
import subprocess
import time

from benchmarks.homes import Data, parser, sizes
from benchmarks.measures import ms, show
from reach_connectors.save_detection import QUIET_SECONDS
from tests.support.home import REACH, RunningHome

LINES = {"todo": "(A) call the accountant tomorrow +tax ~30m", "event": "lunch with Jo fri 12-1 at Market hall"}


def timed(home: RunningHome, *arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([REACH, *arguments], env=home.env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return time.perf_counter() - started


def one_round(home: RunningHome, data: Data) -> list[float]:
    todos = data.folder / "todo.txt"
    todos.write_bytes(todos.read_bytes())
    time.sleep(2 * QUIET_SECONDS)
    figures = [timed(home, "agenda", "--from", str(data.day))]
    for line in LINES.values():
        figures.append(timed(home, "add", line, "--yes"))
        added = home.client.inbox(everything=True, limit=1).proposals[-1]
        assert added.status == "applied" and home.client.undo(added.id).status == "undone"
    return figures


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=9)
    options = arguments.parse_args()
    for data in sizes(options):
        with data.home() as home:
            rounds = [one_round(home, data) for _ in range(options.runs + 1)]
        agenda, *adds = map(statistics.median, zip(*rounds[1:], strict=True))
        for kind, add in zip(LINES, adds, strict=True):
            show(f"reach add --yes, {kind}", ms(add), f"reach agenda {ms(agenda)}", f"ratio {add / agenda:.2f}")


if __name__ == "__main__":
    main()
