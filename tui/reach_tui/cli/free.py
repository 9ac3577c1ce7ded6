"""The command `reach free`."""

from typing import Annotated

import typer

from reach_daemon.wire.days import FreeSlots
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, print_problems, warn
from reach_tui.cli.reporting import reporting

app = typer.Typer()


@app.command(
    epilog=examples("reach free", "reach free next week --minutes 45", "reach free friday --with Ana --zone Tokyo")
)
def free(
    when: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHEN]", help="A period in your zone. The default is the next 7 days."),
    ] = None,
    minutes: Annotated[int | None, typer.Option(min=1, metavar="N", help="The shortest slot to show.")] = None,
    people: Annotated[
        list[str] | None,
        typer.Option("--with", "--people", metavar="PERSON", help="A name or an address. Repeat it for more."),
    ] = None,
    zone: Annotated[
        str | None, typer.Option("--zone", "--tz", metavar="ZONE", help="Show the times in this zone or city.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print free times, as text to paste into a message."""
    with reporting(as_json, FreeSlots) as out:
        with out.waiting("Reading the calendars"):
            found = out.client.free_slots(" ".join(when or ["the next 7 days"]), minutes, people=people, zone=zone)
        out.show(found, _draw)


def _draw(found: FreeSlots) -> None:
    if found.text:
        echo(found.text)
    if found.caveat:
        warn(found.caveat, "yellow")
    print_problems(found.problems)
