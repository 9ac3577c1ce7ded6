"""The commands for reminders and notifications."""

from datetime import datetime
from textwrap import indent
from typing import Annotated

import typer

from reach_daemon.wire.runs import Notifications, Reminder, Reminders
from reach_daemon.wording.text import format_moment, one_line
from reach_tui.cli.options import Json, completion_callback, examples
from reach_tui.cli.output import echo, print_table, styled
from reach_tui.cli.reporting import reporting

app, reminders = typer.Typer(), typer.Typer()
app.add_typer(reminders, name="reminders")

_ids = completion_callback(lambda client: [(each.id, each.text) for each in client.reminders().reminders])
Which = Annotated[str, typer.Argument(metavar="ID", help="Its id, or words of its text.", autocompletion=_ids)]


@reminders.callback(invoke_without_command=True, epilog=examples('reach ask "remind me to call Ana at 5pm"'))
def listing(context: typer.Context, as_json: Json = False) -> None:
    """Show the reminders that wait, and those that rang in the last week."""
    if context.invoked_subcommand is None:
        with reporting(as_json, Reminders) as out:
            out.show(out.client.reminders(), _draw_reminders)


@reminders.command(epilog=examples("reach reminders snooze 3f2a9c1d", 'reach reminders snooze ana "tomorrow 9am"'))
def snooze(
    which: Which, when: Annotated[str, typer.Argument(metavar="[WHEN]")] = "in 10 minutes", as_json: Json = False
) -> None:
    """Have a reminder ring later, or again."""
    with reporting(as_json, Reminder) as out:
        later = out.client.snooze_reminder(which, when)
        out.show(later, lambda _: echo(f"It rings on {format_moment(later.due)}: {one_line(later.text)}"))


@reminders.command(epilog=examples("reach reminders cancel 3f2a9c1d"))
def cancel(which: Which, as_json: Json = False) -> None:
    """Remove a reminder."""
    with reporting(as_json, Reminder) as out:
        out.show(out.client.cancel_reminder(which), lambda gone: echo(f"Cancelled: {one_line(gone.text)}"))


@app.command(epilog=examples("reach notifications"))
def notifications(as_json: Json = False) -> None:
    """Show the latest notifications, and whether each arrived."""
    with reporting(as_json, Notifications) as out:
        out.show(out.client.notifications(), _draw_notifications)


def _draw_reminders(found: Reminders) -> None:
    rows = [(styled(each.id, "cyan"), format_moment(each.due), _state(each), each.text) for each in found.reminders]
    print_table(("Id", "When", "State", "Text"), rows, 'There are no reminders. Try `reach ask "remind me to ..."`.')


def _state(reminder: Reminder) -> str:
    if reminder.fired:
        return "rang"
    return reminder.recurrence.words if reminder.recurrence else "waits"


def _draw_notifications(found: Notifications) -> None:
    """Print each notification once, oldest first, with its delivery status on each channel."""
    deliveries: dict[tuple[datetime, str, str], list[str]] = {}
    for each in reversed(found.notifications):
        delivery = f"{each.channel}: {each.status}. {each.error}".strip()
        deliveries.setdefault((each.created, each.title, each.body), []).append(delivery)
    for (created, title, body), places in deliveries.items():
        echo(f"{format_moment(created)}  {one_line(title)}", "bold")
        echo(indent(body, "  "))
        echo(indent("\n".join(places), "  "), "dim")
    if not deliveries:
        echo("There are no notifications yet.")
