"""The command `reach todos`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from rich.text import Text

from reach_daemon.wire.days import Todo, Todos
from reach_daemon.wording.text import format_moment
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import hint, print_problems, print_table, styled
from reach_tui.cli.reporting import reporting

app = typer.Typer()


@app.command(
    epilog=examples(
        'reach todos --due "this week"', "reach todos --project tax --tag phone", "reach todos --done-since monday"
    )
)
def todos(
    due: Annotated[str | None, typer.Option(metavar="DAY", help="Only those that are due by then.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only those with this tag or context.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only those of this project.")] = None,
    source: Annotated[str | None, typer.Option("--list", metavar="NAME", help="Only this list or note.")] = None,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="Only those that hold all these words.")] = None,
    done_since: Annotated[
        str | None, typer.Option(metavar="DAY", help="List what was completed since then instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the open todos, or those that are done."""
    with reporting(as_json, Todos) as out:
        with out.waiting("Reading the todos"):
            found = out.client.todos(
                due, tag=tag or None, project=project, list=source, contains=search, done_since=done_since
            )
        out.show(found, _draw_done if done_since else _draw_open)
        if found.todos and not as_json and any((tag, project, source, search, done_since)):
            hint(found.summary)


def _draw_open(found: Todos) -> None:
    _draw(found, ("Due", "Priority", "Todo"), [(format_moment(t.due), t.priority or "", _text(t)) for t in found.todos])


def _draw_done(found: Todos) -> None:
    _draw(found, ("Done", "Todo"), [(format_moment(todo.completed), _text(todo)) for todo in found.todos])


def _draw(found: Todos, headings: tuple[str, ...], rows: Sequence[tuple[str | Text, ...]]) -> None:
    print_table(headings, rows, found.summary)
    print_problems(found.problems)


def _text(todo: Todo) -> Text:
    facts = [
        f"scheduled {format_moment(todo.scheduled)}" if todo.scheduled else "",
        f"starts {format_moment(todo.start)}" if todo.start else "",
        f"{todo.minutes} min" if todo.minutes else "",
        f"waiting on {todo.waiting_on}" if todo.waiting_on else "waiting" if todo.waiting else "",
    ]
    title = todo.label or todo.title
    facts += [f"+{todo.project}"] if todo.project and todo.project not in title else []
    facts += [f"#{tag}" for tag in todo.tags if tag not in title and tag != "waiting"]
    facts.append(todo.calendar or todo.source)
    return Text.assemble(styled(title), styled(f"  ({', '.join(filter(None, facts))})", "dim"))
