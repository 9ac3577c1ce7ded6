"""The memory and processor time of an idle daemon with its children, beside an empty home's.

Each daemon has first given a briefing, an agenda, the todos and some searches. Memory is read after five idle seconds.
Processor time is taken over the 30 that follow, which hold one round of its periodic checks.

python -m benchmarks.idle [--keep FOLDER]
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from pathlib import Path

from benchmarks import generated
from benchmarks.homes import parser, sizes
from benchmarks.measures import MB, family, resident, show
from tests.support.home import RunningHome

SETTLE_SECONDS, WATCH_SECONDS = 5, 30


def use(home: RunningHome, day: date) -> None:
    home.client.brief(day)
    home.client.agenda(day)
    home.client.todos()
    for query in generated.queries(10):
        home.client.search(query)


def processor_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in family(pid))


def watch(pid: int) -> list[str]:
    time.sleep(SETTLE_SECONDS)
    memory, before = resident(pid), processor_seconds(pid)
    time.sleep(WATCH_SECONDS)
    return [f"{memory / MB:.0f} MB", f"{(processor_seconds(pid) - before) / WATCH_SECONDS:.2%} of a core"]


def main() -> None:
    for data in sizes(parser(__doc__).parse_args()):
        with ExitStack() as stack, ThreadPoolExecutor() as pool:
            server, calendar = stack.enter_context(data.radicale())
            homes = {
                "Whoosh, CalDAV": data.home(calendar=server.settings(calendar)),
                "Whoosh, vdir": data.home(),
                "tantivy, vdir": data.home("tantivy"),
                "an empty home": RunningHome(Path(stack.enter_context(tempfile.TemporaryDirectory()))),
            }
            opened = {name: stack.enter_context(opening) for name, opening in homes.items()}
            for home in opened.values():  # only once all are open: one that indexes would wake the others' watchers
                use(home, data.day)
            watched = {name: pool.submit(watch, home.pid) for name, home in opened.items()}
            for name, figures in watched.items():
                show(name, *figures.result())


if __name__ == "__main__":
    main()
