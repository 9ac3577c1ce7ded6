"""The command line's entry point: loads only the command that is asked for, and turns failures into exit statuses."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from reach_daemon.errors import Unavailable
from reach_daemon.sdk import launch
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import on_terminal, warn
from reach_tui.cli.reporting import BAD_USAGE, INTERRUPTED, print_json, reporting

# Each module has a Typer called `app`. Only the one that a command needs is imported, for a quick start.
MODULES = {
    "agenda": ("brief", "agenda", "search", "sync"),
    "todos": ("todos",),
    "meetings": ("prep", "waiting"),
    "capture": ("add", "done", "note"),
    "plan": ("plan",),
    "free": ("free",),
    "chat": ("ask", "conversations", "memory"),
    "inbox": ("inbox", "undo"),
    "jobs": ("jobs", "runs"),
    "reminders": ("reminders", "notifications"),
    "tools": ("call", "tools"),
    "mcp": ("mcp",),
    "tokens": ("tokens", "pair", "devices"),
    "audit": ("audit",),
    "demo": ("demo",),
    "init": ("init",),
    "admin": ("doctor", "service", "backup", "restore"),
    "daemon": ("daemon",),
    "worker": ("worker",),
}
EXAMPLES = examples("reach demo", "reach init", "reach brief", 'reach ask "move the dentist to friday 3pm"')


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _run(sys.argv[1:])
        print(end="", flush=True)
    except OSError:  # a closed pipe, or a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        status = 1
    except (KeyboardInterrupt, typer.Abort):
        warn("")  # the shell's prompt goes below an unanswered question
        status = INTERRUPTED
    sys.exit(status)


def build(command: str = "") -> typer.Typer:
    """Build the Typer application with only the module that holds `command`, or with all modules if none does."""
    app = typer.Typer(rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback(invoke_without_command=True, epilog=EXAMPLES)(_root)
    for module in [module for module, names in MODULES.items() if command in names] or MODULES:
        app.add_typer(import_module(f"{__package__}.{module}").app)
    return app


def _run(arguments: list[str]) -> int:
    command = typer.main.get_command(build(*arguments[:1]))
    try:
        if any("\udc80" <= character <= "\udcff" for character in "".join(arguments)):  # bytes that did not decode
            raise typer.BadParameter("an argument is not valid text. Set the terminal's encoding to UTF-8.")
        return int(command.main(arguments, prog_name="reach", standalone_mode=False) or 0)
    except typer.TyperException as error:
        if "--json" in arguments:
            print_json({"error": {"code": "invalid_arguments", "message": error.format_message()}})
        else:
            context = getattr(error, "ctx", None)
            warn(error.format_message())
            warn(f"See `{context.command_path if context else 'reach'} --help`.", "dim")
        return BAD_USAGE


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    as_json: Json = False,
) -> None:
    """Your notes, calendars and todos. Nothing changes until you say yes.

    With no command, opens the terminal app.
    """
    if version:
        from importlib import metadata

        print(f"reach {metadata.version('reach-assistant')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        with reporting(as_json) as out:
            if as_json or not on_terminal():
                raise Unavailable("The app needs a terminal. `reach --help` lists the commands that do not.")
            from reach_tui.app import ReachApp

            with out.waiting("Starting"):
                launch.start(out.client.home)
            app = ReachApp(out.client)
            app.run()
            raise typer.Exit(app.return_code or 0)
