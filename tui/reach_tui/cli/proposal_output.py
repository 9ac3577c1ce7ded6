"""Prints proposals and their outcomes for the commands."""

import json
import shlex

from rich.text import Text

from reach_daemon.wire.calls import OPEN, Proposal
from reach_daemon.wording.text import format_moment, one_line
from reach_tui.cli.output import echo, hint, print_table, styled

COLOURS = {"pending": "yellow", "applied": "green", "approved": "yellow", "failed": "red", "unknown": "red"}


def styled_status(proposal: Proposal) -> Text:
    """Return a proposal's status as coloured text."""
    return styled(proposal.status, COLOURS.get(proposal.status, "dim"))


def draw_outcome(proposal: Proposal, *, note: bool = True) -> None:
    """Print a decided proposal on one line. With `note`, add its note, its result and how to undo it."""
    echo(Text("  ").join((styled(proposal.id, "cyan"), styled_status(proposal), styled(proposal.summary))))
    if note and proposal.note:
        echo(proposal.note)
    if note and proposal.status == "applied" and (proposal.result or proposal.result_summary):
        echo(_returned(proposal))
    if note and proposal.status == "applied" and proposal.level != "manual" and proposal.undoable:
        hint(f"`reach undo {proposal.id}` takes it back.")


def draw_proposal(proposal: Proposal) -> None:
    """Print a proposal in full: its preview, warnings and origin, and how to decide it."""
    echo(Text("  ").join((styled(proposal.id, "cyan"), styled_status(proposal), styled(proposal.summary, "bold"))))
    echo(f"\n{proposal.preview}\n")
    for warning in proposal.warnings:
        echo(f"Warning: {one_line(warning)}", "yellow")
    facts = {
        "Tool": f"{proposal.tool} ({proposal.level}) {json.dumps(proposal.arguments, ensure_ascii=False)}",
        "Asked": ", ".join(filter(None, (proposal.caller, format_moment(proposal.created), proposal.reason))),
        "Expires": format_moment(proposal.expires) if proposal.status in OPEN else "",
        "Decided": ", ".join(filter(None, (proposal.decided_by, format_moment(proposal.decided), proposal.response))),
        "Result": _returned(proposal),
        "Note": proposal.note,
    }
    print_table((), [(styled(label, "dim"), value) for label, value in facts.items() if value])
    if proposal.status == "pending":
        _draw_choices(proposal)


def _returned(proposal: Proposal) -> str:
    return proposal.result_summary or (json.dumps(proposal.result, ensure_ascii=False) if proposal.result else "")


def _draw_choices(proposal: Proposal) -> None:
    for other in proposal.alternatives:
        echo(f"Or: {one_line(other.label)}")
        arguments = shlex.quote(json.dumps(other.arguments, ensure_ascii=False))
        echo(f"    reach inbox edit {proposal.id} --args {arguments}", "dim")
    if proposal.level == "manual":
        hint(f"Do it by hand, then run `reach inbox settle {proposal.id} --done`.")
    else:
        hint(f"Nothing is written until `reach inbox approve {proposal.id}`.")
