"""The commands `reach brief`, `agenda`, `search` and `sync`."""

from collections import Counter
from itertools import groupby
from typing import Annotated

import typer
from rich.text import Text

from reach_daemon.wire.days import Agenda, Briefing, Event, Hit, Hits
from reach_daemon.wire.runs import Synced
from reach_daemon.wording.text import day_of, format_day, format_hours, format_moment, one_line, sanitize
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import console, echo, hint, print_problems, print_table, styled
from reach_tui.cli.reporting import Reporter, reporting

RESPONSE_STYLES: dict[str | None, str] = {"needs-action": "yellow", "tentative": "italic", "declined": "dim strike"}
SHORT_DESCRIPTION = 120
SNIPPET_LINES = 5

app = typer.Typer()


@app.command(epilog=examples("reach brief", "reach brief --date tomorrow --look", "reach brief --wait --json"))
def brief(
    day: Annotated[str, typer.Option("--date", metavar="DAY", help="A date, or a phrase like friday.")] = "today",
    wait: Annotated[
        bool | None,
        typer.Option("--wait/--no-wait", help="Wait for the model's prose. The default on a terminal."),
    ] = None,
    look: Annotated[bool, typer.Option("--look", help="Only show the day, and file no proposals.")] = False,
    as_json: Json = False,
) -> None:
    """Show the day's events, clashes, todos and action items."""
    with reporting(as_json, Briefing) as out:
        show_briefing(out, day, wait=console().is_terminal and not as_json if wait is None else wait, look=look)
        if console().is_terminal and not as_json:
            out.client.read_ahead()  # a question often follows the briefing


@app.command(epilog=examples("reach agenda", 'reach agenda --from "next week"', "reach agenda --to friday --details"))
def agenda(
    first: Annotated[str, typer.Option("--from", metavar="DAY", help="A date, or a phrase like friday.")] = "today",
    last: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day shown.")] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Show each event's people, link and whole description.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List events, and those that clash."""
    with reporting(as_json, Agenda) as out:
        with out.waiting("Reading the calendars"):
            found = out.client.agenda(first, last, details=details)
        out.show(found, lambda shown: _draw_agenda(shown, details=details))


@app.command(epilog=examples("reach search boiler warranty", "reach search 红烧肉 --limit 3"))
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="The words to look for.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most notes to show.")] = None,
    as_json: Json = False,
) -> None:
    """Find the best passage of each matching note."""
    with reporting(as_json, Hits) as out:
        with out.waiting("Searching"):
            found = out.client.search(" ".join(query), limit)
        out.show(found, _draw_hits)


@app.command(epilog=examples("reach sync && reach search boiler"))
def sync(as_json: Json = False) -> None:
    """Bring every source and the index up to date."""
    with reporting(as_json, Synced) as out:
        with out.waiting("Syncing"):
            synced = out.client.sync()
        out.show(synced, _draw_synced)


def show_briefing(out: Reporter, day: str = "today", *, wait: bool, look: bool = False) -> None:
    """Run the briefing and print its facts at once. With `wait`, print the model's overview when it is ready.

    With `look` it is only read, which files no proposals and asks the model for nothing new.
    """
    with out.waiting("Gathering the day"):
        briefing = facts = out.client.briefing(day) if look else out.client.brief(day)
    if not out.as_json:
        echo(facts.text.rstrip())
    if facts.writing and wait:
        with out.waiting("The model is writing; Ctrl+C leaves it to finish alone"):
            briefing = out.client.briefing(facts.date, wait=True)
    out.show(briefing, lambda written: _draw_prose(facts, written))


def _draw_prose(facts: Briefing, written: Briefing) -> None:
    """Print the overview, summaries and action items that the model has added since the facts were printed."""
    if written.writing:
        hint("The model is still writing its overview. `reach brief --wait` shows it.")
    if written.overview and written.overview != facts.overview:
        echo("\nOverview", "bold")
        echo(written.overview)
    for meeting in written.meetings:
        if meeting not in facts.meetings:
            echo(f"\n{one_line(meeting.title)}", "bold")
            echo(meeting.summary)
            for item in meeting.action_items:
                if item.suggested:
                    echo(f"- {one_line(item.cited)}")


def _draw_agenda(agenda: Agenda, *, details: bool) -> None:
    """Print the events by day. Those of a single day always have their people, link and start of description."""
    clashing = {event.id for conflict in agenda.conflicts for event in conflict.events}
    events = sorted(agenda.events, key=lambda event: day_of(event.start))
    one_day = len({day_of(event.start) for event in events if not event.all_day}) <= 1
    for day, group in groupby(events, lambda event: day_of(event.start)):
        echo(format_day(day), "bold")
        rows: list[tuple[str, Text]] = []
        for event in group:
            rows.append((f"  {format_hours(event.start, event.end):11}", _event(event, event.id in clashing)))
            rows += [(" ", styled(line, "dim")) for line in _details(event, whole=details) if details or one_day]
        print_table((), rows)
    if not events:
        echo("No events." if agenda.complete else "No events in the calendars that could be read.")
    if agenda.conflicts:
        echo("\nClashes", "bold")
        pairs = (conflict.events for conflict in agenda.conflicts)
        print_table(
            (), [(f"  {format_moment(second.start)}", f"{first.title} and {second.title}") for first, second in pairs]
        )
    print_problems(agenda.problems)


def _event(event: Event, clashes: bool) -> Text:
    remarks = ", ".join(filter(None, (event.location, event.calendar, event.answer_note)))
    return Text.assemble(
        styled(event.title, RESPONSE_STYLES.get(event.response, "")),
        styled(f"  ({remarks})", "dim"),
        styled("  CLASH" if clashes else "", "red"),
    )


def _details(event: Event, *, whole: bool) -> list[str]:
    lines = [line.strip() for line in event.description.splitlines() if line.strip() not in ("", event.link)]
    if not whole and (len(lines) > 1 or len(event.description) > SHORT_DESCRIPTION):
        lines = [f"{line[:SHORT_DESCRIPTION].rstrip()} …" for line in lines[:1]]
    return list(filter(None, [event.people_note, event.link and f"Join: {event.link}", *lines]))


def _draw_hits(found: Hits) -> None:
    for hit in found.hits:
        echo(Text.assemble(styled(f"{hit.path}:{hit.line}", "cyan"), "  ", styled(hit.title, "bold")))
        print_table((), [(" ", line) for line in _highlighted(hit)])
    if not found.hits:
        echo(found.say_none())
    if found.notice:
        echo(found.notice, "yellow")
    print_problems(found.problems)


def _highlighted(hit: Hit) -> list[Text]:
    """The lines of a snippet around the one with the most matches, which are marked."""
    snippet, text, shown = hit.snippet, Text(), 0
    for start, end in sorted(hit.matches):
        if end > shown:
            text.append(sanitize(snippet[shown:start])).append(
                sanitize(snippet[max(start, shown) : end]), "bold yellow"
            )
            shown = end
    lines = list(text.append(sanitize(snippet[shown:])).split())
    matched = Counter(snippet.count("\n", 0, start) for start, _ in hit.matches)
    best = max(matched, key=matched.__getitem__, default=0)
    first = max(min(best - 1, len(lines) - SNIPPET_LINES), 0)
    return lines[first : first + SNIPPET_LINES]


def _draw_synced(synced: Synced) -> None:
    print_problems(synced.problems)
    echo("Synced all that could be read." if synced.problems else "Everything is up to date.")
