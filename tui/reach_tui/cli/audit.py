"""The commands that read the audit and check its chain."""

from typing import Annotated

import typer

from reach_daemon.errors import ReachError
from reach_daemon.wire.calls import Audit, Verdict
from reach_daemon.wording.text import format_moment
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, print_table
from reach_tui.cli.reporting import reporting

app, audit = typer.Typer(), typer.Typer()
app.add_typer(audit, name="audit")


@audit.callback(invoke_without_command=True, epilog=examples("reach audit --limit 20", "reach audit verify"))
def listing(
    context: typer.Context,
    request: Annotated[str | None, typer.Option(metavar="ID", help="Only the rows of this request.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The newest N rows; 200 unless given.")] = None,
    as_json: Json = False,
) -> None:
    """Show who called what, and what came of it."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Audit) as out:
            out.show(out.client.audit(request, limit), draw_audit)


@audit.command(epilog=examples("reach audit verify"))
def verify(as_json: Json = False) -> None:
    """Check that no row was altered or removed."""
    with reporting(as_json, Verdict, intact=False) as out:
        with out.waiting("Checking the audit"):
            verdict = out.client.verify_audit()
        broken = None if verdict.intact else ReachError(verdict.message)
        out.show(verdict, lambda _: None if broken else echo(verdict.message), broken)


def draw_audit(found: Audit) -> None:
    rows = [
        (format_moment(row.time), row.request_id, row.who, row.what, f"{row.outcome} {row.proposal_id or ''}")
        for row in found.entries
    ]
    print_table(("Time", "Request", "Who", "What", "Outcome"), rows, "The audit has no such rows.")
