"""The command `reach todos`."""

from typing import Annotated

import typer
from rich.text import Text

from reach_daemon.wire.days import Todos
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import print_problems, print_table, styled
from reach_tui.cli.reporting import reporting
from reach_tui.text import format_moment

app = typer.Typer()


@app.command(epilog=examples("reach todos", 'reach todos --due "this week"'))
def todos(
    due: Annotated[str | None, typer.Option(metavar="DAY", help="Only those that are due by then.")] = None,
    as_json: Json = False,
) -> None:
    """List the open todos."""
    with reporting(as_json, Todos) as out:
        with out.waiting("Reading the todos"):
            found = out.client.todos(due)
        out.show(found, _draw_todos)


def _draw_todos(found: Todos) -> None:
    rows = [
        (
            format_moment(todo.due),
            todo.priority or "",
            Text.assemble(styled(todo.title), styled(f"  ({todo.source})", "dim")),
        )
        for todo in found.todos
    ]
    print_table(("Due", "Priority", "Todo"), rows, "No open todos.")
    print_problems(found.problems)
