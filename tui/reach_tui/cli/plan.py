"""The command that plans a day or a week."""

from typing import Annotated, Any

import typer

from reach_daemon.errors import ReachError
from reach_daemon.sdk import Client
from reach_daemon.wire.calls import PlannedDays, Proposal
from reach_daemon.wording.text import one_line
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, on_terminal, print_table, warn
from reach_tui.cli.proposal_output import draw_outcome
from reach_tui.cli.reporting import reporting

app = typer.Typer()

COLOURS = {"+": "green", ">": "yellow", "*": "yellow", "-": "red", "=": "cyan"}
EXAMPLES = examples("reach plan", "reach plan this week --yes", "reach plan tomorrow --drop taxes --pin report@14:00")


@app.command(epilog=EXAMPLES)
def plan(
    day: Annotated[list[str] | None, typer.Argument(metavar="[DAY]", help='A day, or such as "next week".')] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="TODO[@TIME]", help="Leave out a todo or a block.")] = None,
    pin: Annotated[list[str] | None, typer.Option(metavar="TODO[@TIME]", help="Fix a block's time.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve the plan without asking.")] = False,
    as_json: Json = False,
) -> None:
    """Place your todos in free time, as one proposal."""
    with reporting(as_json, PlannedDays) as out:
        with out.waiting("Planning"):
            planned = out.client.plan(" ".join(day or ["today"]), drop=drop or [], pin=pin or [])
        if not as_json:
            draw_plan(planned)
        proposal, failure = planned.proposal, None
        if proposal and proposal.status == "pending" and not yes and not as_json and on_terminal():
            proposal, yes = _ask(out.client, proposal, {"drop": drop or [], "pin": pin or []})
        if proposal and proposal.status == "pending" and yes:
            with out.waiting("Writing"):
                proposal = out.client.approve(proposal.id)
            failure = None if proposal.status == "applied" else ReachError(proposal.note or "It was not written.")
        out.show(planned.model_copy(update={"proposal": proposal}), lambda _: _draw_end(proposal, failure), failure)


def _ask(client: Client, proposal: Proposal, choices: dict[str, Any]) -> tuple[Proposal, bool]:
    """Let the person drop and pin blocks until they decide. Return the last proposal, and whether to approve it."""
    while True:
        answer = typer.prompt("Approve? yes, no, later, drop or pin", default="no").strip().lower()
        if answer in ("y", "yes", "l", "later"):
            return proposal, answer.startswith("y")
        if answer in ("n", "no"):
            return client.reject(proposal.id), False
        if (name := {"d": "drop", "p": "pin"}.get(answer[:1])) and (key := _pick(proposal, name)):
            try:
                proposal = client.edit(proposal.id, {name: [*choices[name], key]})
            except ReachError as error:
                warn(str(error))
                continue
            choices[name] = [*choices[name], key]
            draw_plan(PlannedDays.of(proposal))


def _pick(proposal: Proposal, action: str) -> str:
    """Ask which block is meant, and return it as an entry for `drop` or `pin`. It is "" if the answer names none."""
    blocks = [each for each in PlannedDays.of(proposal).blocks if each.change != "remove"]
    print_table((), [(str(n), f"{b.start:%a %H:%M}", b.title) for n, b in enumerate(blocks, 1)])
    number: int = typer.prompt(f"Which one to {action}", type=int)
    if not 1 <= number <= len(blocks):
        warn(f"There is no block {number}.")
        return ""
    block = blocks[number - 1]
    time = typer.prompt("At", default=f"{block.start:%H:%M}") if action == "pin" else ""
    if time in ("", f"{block.start:%H:%M}"):
        return block.key
    return f"{block.todo}@{block.start.date()} {time} for {(block.end - block.start).seconds // 60} minutes"


def draw_plan(planned: PlannedDays) -> None:
    """Print the days before and after a plan, and what does not fit."""
    proposal = planned.proposal
    if proposal:
        echo(one_line(proposal.summary), "bold")
    sides = {"Before": proposal.before, "After": proposal.after} if proposal else {"As it is": planned.text}
    for heading, text in sides.items():
        echo(f"\n{heading}", "bold")
        for line in (text or "").splitlines():
            echo(f"  {line}", COLOURS.get(line[:1], ""))
    echo()
    problems = [f"Warning: {problem.source}: {problem.message}" for problem in planned.problems]
    for note in [*planned.notes, *problems]:
        echo(one_line(note), "yellow")


def _draw_end(proposal: Proposal | None, failure: ReachError | None) -> None:
    if proposal is None:
        echo("There is nothing to change.")
    elif proposal.status == "pending":
        hint(f"Nothing is written until `reach inbox approve {proposal.id}`.")
    else:
        draw_outcome(proposal, note=not failure)
