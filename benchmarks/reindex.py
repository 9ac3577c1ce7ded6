"""The API's latency while every note is indexed again, beside the same requests afterwards.

One client asks in turn for the status, an agenda, the todos that are due, the inbox, a search and the briefing.

python -m benchmarks.reindex [--keep FOLDER] [--engine tantivy]
"""

import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle, islice, takewhile

from benchmarks import generated
from benchmarks.homes import Data, parser, sizes
from benchmarks.measures import ms, percentile, seconds, show
from reach_daemon.sdk import Client
from tests.support.home import RunningHome, until

PAUSE_SECONDS = 0.02


def latencies(data: Data, client: Client) -> Iterator[float]:
    queries = cycle(generated.queries(100))
    requests: list[Callable[[], object]] = [
        client.status,
        partial(client.agenda, data.day),
        partial(client.todos, str(data.day)),
        client.inbox,
        lambda: client.search(next(queries)),
        partial(client.briefing, data.day),
    ]
    for turn in count():
        time.sleep(PAUSE_SECONDS)
        yield seconds(requests[turn % len(requests)])


def figures(times: list[float]) -> list[str]:
    spread = {"median": statistics.median(times), "p99": percentile(times, 99), "slowest": max(times)}
    return [*(f"{name} {ms(value)}" for name, value in spread.items()), f"{len(times):,} requests"]


def measure(data: Data, home: RunningHome) -> None:
    client, times = home.client, latencies(data, home.client)
    list(islice(times, 12))
    shutil.rmtree(home.paths.index)
    (data.notes / generated.note(0, data.day)[0]).touch()  # any change makes it see that the index has gone
    until(lambda: client.status().indexing)
    started = time.perf_counter()
    during = list(takewhile(lambda _: client.status().indexing, times))
    show(f"during the reindex, {time.perf_counter() - started:.0f} s", *figures(during))
    show("afterwards", *figures(list(islice(times, 150))))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--engine", choices=["whoosh", "tantivy"], default="whoosh")
    options = arguments.parse_args()
    for data in sizes(options):
        with data.home(options.engine) as home:
            measure(data, home)


if __name__ == "__main__":
    main()
