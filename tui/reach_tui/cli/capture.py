"""The commands that capture in one line: `add`, `done` and `note`. Each shows its proposal and asks once."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from reach_daemon.errors import ReachError, from_code
from reach_daemon.wire.calls import Proposal, Result
from reach_daemon.wording.text import one_line
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, on_terminal
from reach_tui.cli.proposal_output import draw_outcome
from reach_tui.cli.reporting import BadUsage, Reporter, reporting

app = typer.Typer()

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Approve it without asking.")]


class _TakesListItems(TyperCommand):
    """Takes an argument such as "- [ ] rake" as text, though it starts as an option does."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {each}" if re.match(r"-+\s", each) else each for each in args])


@app.command(
    cls=_TakesListItems,
    epilog=examples(
        'reach add "lunch with Jo fri 12-1 at Market hall"',
        'reach add "(A) call the accountant tomorrow +tax ~30m"',
        'reach add "remind me at 4 to call Nora" --yes',
    ),
)
def add(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What and when, in English or Chinese.")],
    event: Annotated[bool, typer.Option("--event", help="Make an event.")] = False,
    todo: Annotated[bool, typer.Option("--todo", help="Make a todo.")] = False,
    to: Annotated[str | None, typer.Option(metavar="LIST", help="A todo list or a calendar.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add an event, a todo or a reminder from one line."""
    with reporting(as_json, Proposal) as out:
        if event and todo:
            raise BadUsage("Give --event or --todo, not both.")

        def propose(text: str) -> Result:
            return out.client.capture(text, "event" if event else "todo" if todo else None, to)

        _decide(out, _proposal(out, propose, " ".join(words), "text"), yes)


@app.command(epilog=examples("reach done accountant", 'reach done "buy stamps" --yes'))
def done(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="Words of its title, or its id.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Tick off a todo."""
    with reporting(as_json, Proposal) as out:
        found = _proposal(out, lambda todo: out.client.call("complete_todo", {"todo": todo}), _text(words), "id")
        _decide(out, found, yes)


@app.command(
    cls=_TakesListItems,
    epilog=examples('reach note "Ana prefers the April date"', 'reach note "try rye" --to Recipes --yes'),
)
def note(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to add.")],
    to: Annotated[str, typer.Option(metavar="NOTE", help="Another note, by its name or path.")] = "today",
    heading: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading to add it under.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Add a line to today's daily note."""
    with reporting(as_json, Proposal) as out:
        given = {"text": _text(words)} | ({"heading": heading} if heading else {})
        _decide(
            out, _proposal(out, lambda path: out.client.call("append_note", {"path": path, **given}), to, "id"), yes
        )


def _text(words: list[str]) -> str:
    if text := " ".join(words).strip():
        return text
    raise BadUsage("The text is empty.")


def _can_ask(out: Reporter) -> bool:
    return on_terminal() and not out.as_json


def _proposal(out: Reporter, propose: Callable[[str], Result], value: str, key: str) -> Proposal:
    """Propose with a value. If it is ambiguous, offer the candidates, and propose with the chosen one's `key`."""
    with out.waiting("Reading"):
        result = propose(value)
    if not result.error:
        return Proposal.model_validate(result.data)
    candidates: list[dict[str, Any]] = [each for each in (result.data or {}).get("candidates", []) if key in each]
    message = result.error.message
    if not (candidates and _can_ask(out)):
        if key == "text" and not out.as_json:
            message += "".join(f"\n  {each['text']}\n    {each['label']}" for each in candidates)
        raise from_code(result.error.code, message, result.data)
    echo(message)
    for number, each in enumerate(candidates, 1):
        echo(f"  {number}  {one_line(each['label'])}")
    choices = {str(number): each[key] for number, each in enumerate(candidates, 1)}
    if chosen := choices.get(typer.prompt("Which one (Enter for none)", default="", show_default=False).strip()):
        return _proposal(out, propose, chosen, key)
    raise ReachError("Nothing was changed.")


def _decide(out: Reporter, proposal: Proposal, yes: bool) -> None:
    """Approve a proposal, or ask, or leave it in the inbox, and print the outcome."""
    asking = proposal.status == "pending" and not yes and _can_ask(out)
    if asking and not _confirmed(out, proposal):
        echo("Nothing was changed.")
        return
    if proposal.status == "pending" and (yes or asking):
        with out.waiting("Writing"):
            proposal = out.client.approve(proposal.id)
    failed = proposal.status not in ("pending", "applied")
    failure = ReachError(proposal.note or f"{proposal.id} was not applied.") if failed else None

    def draw(shown: Proposal) -> None:
        if not asking:
            _draw_change(shown)
        draw_outcome(shown, note=not failed)
        if shown.status == "pending":
            hint(f"It waits in the inbox. `reach inbox approve {shown.id}` writes it.")

    out.show(proposal, draw, failure)


def _confirmed(out: Reporter, proposal: Proposal) -> bool:
    """Show a proposal and ask about it. Any answer but yes rejects it, Ctrl+C included."""
    echo(one_line(proposal.summary), "bold")
    _draw_change(proposal)
    agreed = False
    try:
        agreed = typer.confirm("Go ahead?", default=True)
    finally:
        if not agreed:
            out.client.reject(proposal.id)
    return agreed


def _draw_change(proposal: Proposal) -> None:
    echo(proposal.preview)
    for warning in proposal.warnings:
        echo(f"Warning: {one_line(warning)}", "yellow")
