"""`reach demo`, which runs Reach on sample data in a temporary folder."""

import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reach_daemon.sdk import Client, launch
from reach_daemon.wire.calls import PlannedDays
from reach_daemon.wire.days import Briefing
from reach_daemon.wire.tokens import Pairing
from reach_tui.cli.agenda import show_briefing
from reach_tui.cli.inbox import draw_inbox
from reach_tui.cli.meetings import draw_preparation
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, on_terminal
from reach_tui.cli.plan import draw_plan
from reach_tui.cli.reporting import Reporter, reporting

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

app = typer.Typer()


@app.command(epilog=examples("reach demo", "reach demo --web", "reach demo | less"))
def demo(
    web: Annotated[bool, typer.Option("--web", help="Show it in a browser, until Ctrl-C.")] = False,
    as_json: Json = False,
) -> None:
    """Try Reach on sample data. Yours is not touched."""
    (_serve if web else _show)(as_json)
    if not as_json:
        hint("The demo's data is gone. `reach init` sets Reach up with your own.")


def _serve(as_json: bool) -> None:
    with reporting(as_json, Pairing), _demo_client(web=True) as client:
        out = Reporter(client, as_json)
        with out.waiting("Preparing the demo"):
            client.sync()
            _first_plan(client)
            client.brief()
        with suppress(KeyboardInterrupt):
            out.show(client.pair("demo"), partial(_draw_link, client))
            sys.stdout.flush()
            while True:
                signal.pause()


def _draw_link(client: Client, link: Pairing) -> None:
    command = f"REACH_HOME={shlex.quote(str(client.home.settings.parent))} reach"
    echo(f"Open this link in a browser on this machine. It works once, until {link.expires:%H:%M}.\n")
    print(link.url, flush=True)
    echo(f"\n`{command} pair` gives another link, and `{command} inbox` decides from a terminal.", "dim")
    echo("Ctrl-C ends the demo.", "dim")


def _show(as_json: bool) -> None:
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


def _first_plan(client: Client) -> PlannedDays:
    """Propose the rest of today, or tomorrow when no work fits into today any more."""
    today = client.plan()
    return today if today.proposal else client.plan("tomorrow")


@contextmanager
def _demo_client(*, web: bool = False) -> Iterator[Client]:
    from reach_daemon.admin.demo import add_web, prepare_demo

    for ending in (signal.SIGTERM, signal.SIGHUP):  # a closed window must clean up too
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="reach-demo-") as folder:
        home = prepare_demo(Path(folder))
        if web:
            add_web(home)
        try:
            with Client(home) as client:
                yield client
        finally:
            for ending in ENDINGS:
                signal.signal(ending, signal.SIG_IGN)
            launch.stop(home)
