"""The commands `reach prep` and `reach waiting`."""

from typing import Annotated

import typer
from rich.text import Text

from reach_daemon.errors import from_code
from reach_daemon.wire.calls import Proposal
from reach_daemon.wire.days import Commitment
from reach_daemon.wire.meetings import Preparation, Waiting
from reach_daemon.wording.text import format_day, format_moment
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, print_problems, print_table, styled
from reach_tui.cli.proposal_output import draw_outcome, draw_proposal
from reach_tui.cli.reporting import Reporter, reporting

app = typer.Typer()


@app.command(epilog=examples("reach prep", "reach prep design review tomorrow", "reach prep standup --note"))
def prep(
    event: Annotated[
        list[str] | None, typer.Argument(metavar="[EVENT]", help="Words or an id. The next meeting, if left out.")
    ] = None,
    note: Annotated[bool, typer.Option("--note", help="Propose to start the meeting's note instead.")] = False,
    as_json: Json = False,
) -> None:
    """Show a meeting's last time, open items and people."""
    words = " ".join(event or []) or None
    with reporting(as_json, Proposal if note else Preparation) as out:
        if note:
            _propose(out, "start_meeting_note", event=words)
            return
        with out.waiting("Reading the minutes"):
            found = out.client.prepare_meeting(words)
        out.show(found, draw_preparation)


@app.command(epilog=examples("reach waiting", "reach waiting Priya", "reach waiting --close 3fa91c0b"))
def waiting(
    person: Annotated[list[str] | None, typer.Argument(metavar="[PERSON]", help="Only what this person owes.")] = None,
    days: Annotated[int | None, typer.Option(min=0, metavar="N", help="How far back to read minutes.")] = None,
    close: Annotated[str | None, typer.Option(metavar="ITEM", help="Propose to close an item, by id or words.")] = None,
    as_json: Json = False,
) -> None:
    """List what others owe you, from minutes and todos."""
    with reporting(as_json, Waiting if close is None else Proposal) as out:
        if close is not None:
            _propose(out, "close_waiting", item=" ".join([close, *(person or [])]))
            return
        with out.waiting("Reading the minutes"):
            found = out.client.waiting(" ".join(person or []) or None, days)
        out.show(found, _draw_waiting)


def _propose(out: Reporter, tool: str, **arguments: str | None) -> None:
    with out.waiting("Reading the minutes"):
        result = out.client.call(tool, arguments)
    if result.error:
        raise from_code(result.error.code, result.error.message, result.data)
    proposal = Proposal.model_validate(result.data)
    out.show(proposal, draw_proposal if proposal.status == "pending" else draw_outcome)


def draw_preparation(found: Preparation) -> None:
    for place, part in enumerate(found.text.split("\n\n")):
        heading, _, rest = part.partition("\n")
        echo(f"\n{heading}" if place else heading, "bold" if rest or not place else "")
        if rest:
            echo(rest)
    print_problems(found.problems)


def _draw_waiting(found: Waiting) -> None:
    nothing = f"Nothing is awaited in the todos, or in the minutes since {format_day(found.since)}."
    print_table(("ID", "Who", "Age", "Due", "What"), map(_row, found.items), nothing)
    print_problems(found.problems)
    if found.items:
        hint(f"Minutes since {format_day(found.since)}. `reach waiting --close {found.items[0].id}` closes an item.")


def _row(item: Commitment) -> tuple[Text | str, ...]:
    age = "" if item.days is None else f"{item.days} {'day' if item.days == 1 else 'days'}"
    due = styled(f"{format_moment(item.due)}, overdue", "red") if item.overdue else format_moment(item.due)
    place = f"{item.path}:{item.line}" if item.path and item.line else item.source
    remarks = f"  ({'suggested, ' if item.suggested else ''}{place})"
    return styled(item.id, "cyan"), item.owner or "", age, due, Text.assemble(styled(item.text), styled(remarks, "dim"))
