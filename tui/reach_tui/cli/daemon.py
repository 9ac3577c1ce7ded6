"""The `reach daemon` commands, which start and stop the daemon and show its status."""

import os

import typer

from reach_daemon.errors import NotResponding
from reach_daemon.paths import Home
from reach_daemon.sdk import Client, launch
from reach_daemon.wire.runs import Status
from reach_daemon.wording.text import format_age
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, print_table, styled
from reach_tui.cli.reporting import reporting

app, daemon = typer.Typer(), typer.Typer()
app.add_typer(
    daemon,
    name="daemon",
    help="Start, stop or look at the background process.",
    epilog=examples("reach daemon status", "reach daemon stop"),
)


@daemon.command()
def start(as_json: Json = False) -> None:
    """Start it. Any command that needs it does so too."""
    with reporting(as_json, Status, running=False) as out:
        with out.waiting("Starting"):
            started = out.client.status()
        out.show(started, _draw_status)


@daemon.command()
def stop(as_json: Json = False) -> None:
    """Stop it, and wait until it has ended. A hung one is killed."""
    with reporting(as_json, Status) as out:
        with out.waiting("Stopping"):
            ran = launch.stop(out.client.home)
        out.show(_absent(out.client.home), lambda _: echo("Stopped." if ran else "The daemon was not running."))


@daemon.command()
def status(as_json: Json = False) -> None:
    """Say whether it runs, without starting it."""
    with reporting(as_json, Status, running=False) as out, Client(start=False) as client:
        home = client.home
        try:
            out.show(client.status() if launch.is_running(home) else _absent(home), _draw_status)
        except NotResponding as error:
            out.show(Status(running=True, pid=launch.running_pid(home), socket=str(home.socket)), lambda _: None, error)


@daemon.command()
def run() -> None:
    """Run it in the foreground, as a service does."""
    with reporting(as_json=False) as out:
        command = launch.daemon_command(out.client.home)
        os.execv(command[0], command)


def _absent(home: Home) -> Status:
    return Status(running=False, socket=str(home.socket))


def _draw_status(status: Status) -> None:
    if not status.running:
        echo("The daemon is not running.")
        return
    echo(f"Reach {status.version} is running as process {status.pid}.")
    shared = status.shared
    facts = {
        "Socket": status.socket,
        "Web": status.web and (status.web.problem or status.web.url),
        "Shared": shared and (f"Rate limits are local. {shared.problem}" if shared.problem else shared.redis),
        "Workers": shared and ", ".join(f"{count} for {name}" for name, count in shared.workers.items()),
        "Zone": status.timezone,
        "Model": status.model or "none",
        "Synced": format_age(status.synced, status.now) if status.synced and status.now else "",
        "Indexing": f"{status.indexing.done:,} of {status.indexing.total:,} notes" if status.indexing else "",
        "Inbox": f"{status.inbox} open",
        "Settings": status.settings_problem and f"The last good ones are in force. {status.settings_problem}",
    }
    print_table((), [(styled(label, "dim"), value) for label, value in facts.items() if value])
