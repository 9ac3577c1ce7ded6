"""`reach demo`, which runs Reach on sample data in a temporary folder."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from reach_daemon.sdk import Client, launch
from reach_daemon.wire.calls import PlannedDays
from reach_daemon.wire.days import Briefing
from reach_tui.cli.agenda import show_briefing
from reach_tui.cli.inbox import draw_inbox
from reach_tui.cli.meetings import draw_preparation
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, on_terminal
from reach_tui.cli.plan import draw_plan
from reach_tui.cli.reporting import Reporter, reporting

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

app = typer.Typer()


@app.command(epilog=examples("reach demo", "reach demo | less"))
def demo(as_json: Json = False) -> None:
    """Try Reach on sample data. Yours is not touched."""
    with reporting(as_json, Briefing), _demo_client() as client:
        out = Reporter(client, as_json)
        with out.waiting("Preparing the demo"):
            client.sync()
            plan = _first_plan(client)
        if on_terminal() and not as_json:
            from reach_tui.app import ReachApp

            client.brief()
            ReachApp(client).run()
        else:
            show_briefing(out, wait=False)
            if not as_json:
                echo("\n`reach prep design review`", "bold")
                draw_preparation(client.prepare_meeting("design review today"))
                echo("\n`reach plan`", "bold")
                draw_plan(plan)
                echo("Inbox", "bold")
                draw_inbox(client.inbox())
    if not as_json:
        hint("The demo's data is gone. `reach init` sets Reach up with your own.")


def _first_plan(client: Client) -> PlannedDays:
    """Propose the rest of today, or tomorrow when no work fits into today any more."""
    today = client.plan()
    return today if today.proposal else client.plan("tomorrow")


@contextmanager
def _demo_client() -> Iterator[Client]:
    from reach_daemon.admin.demo import prepare_demo

    for ending in (signal.SIGTERM, signal.SIGHUP):  # a closed window must clean up too
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="reach-demo-") as folder:
        home = prepare_demo(Path(folder))
        try:
            with Client(home) as client:
                yield client
        finally:
            for ending in ENDINGS:
                signal.signal(ending, signal.SIG_IGN)
            launch.stop(home)
