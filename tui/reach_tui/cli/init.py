"""`reach init`, which writes the settings from questions or flags and then shows the first briefing."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reach_daemon.errors import NotAllowed, ReachError
from reach_daemon.wire.admin import Check, SetUp
from reach_tui.cli.admin import draw_check
from reach_tui.cli.options import Json, examples
from reach_tui.cli.output import echo, hint, on_terminal
from reach_tui.cli.reporting import BadUsage, Reporter, reporting

app = typer.Typer()


@app.command(
    epilog=examples(
        "reach init",
        "reach init --notes ~/vault --todos ~/todo.txt --name Sam",
        "reach init --calendar https://dav.example.org/ --username me --password 'cmd:pass show dav'",
        "reach init --calendar google --username me@gmail.com --oauth-client client.json",
    )
)
def init(
    notes: Annotated[list[str] | None, typer.Option(metavar="FOLDER", help="A folder of Markdown notes.")] = None,
    calendars: Annotated[
        list[str] | None, typer.Option("--calendar", metavar="PLACE", help="A CalDAV address, a vdir or an .ics file.")
    ] = None,
    default_calendar: Annotated[
        str | None, typer.Option(metavar="NAME", help="The calendar for new events. Else the first that takes them.")
    ] = None,
    username: Annotated[str | None, typer.Option(metavar="NAME", help="For the CalDAV address.")] = None,
    password: Annotated[
        str | None,
        typer.Option(metavar="SECRET", help="env:NAME, keyring:NAME or cmd:COMMAND; - reads it into the keyring."),
    ] = None,
    oauth_client: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your OAuth client's JSON, to sign in without a password.")
    ] = None,
    sign_in: Annotated[
        str | None, typer.Option(metavar="CALENDAR", help="Only sign in to this calendar again, keeping the settings.")
    ] = None,
    ca_file: Annotated[str | None, typer.Option(metavar="FILE", help="A private CA's certificate, as PEM.")] = None,
    subscriptions: Annotated[
        list[str] | None, typer.Option("--subscribe", metavar="URL", help="A read-only ICS address, or a SECRET.")
    ] = None,
    todos: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A todo.txt.")] = None,
    names: Annotated[list[str] | None, typer.Option("--name", metavar="NAME", help="Yours, as in minutes.")] = None,
    emails: Annotated[list[str] | None, typer.Option("--email", metavar="ADDRESS", help="Yours, as invited.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The machine's unless given.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The server's newest unless given.")] = None,
    model_url: Annotated[str | None, typer.Option(metavar="URL", help="Else a local server is looked for.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Use no model, and look for none.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take the vaults that are found.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the settings, keeping a copy.")] = False,
    as_json: Json = False,
) -> None:
    """Set Reach up, and show the first briefing.

    On a terminal it asks, unless a flag names a source. The flags for sources, --name and --email may be repeated.
    """
    with reporting(as_json, SetUp) as out:
        from reach_daemon.admin.autodetect import find_vaults
        from reach_daemon.admin.init_settings import SettingsBuilder, calendar_entry, is_google, with_ca_file
        from reach_tui.cli.init_prompts import SetupWizard, open_in_browser

        if sign_in:
            if calendars or oauth_client or notes or subscriptions or todos or default_calendar or force:
                raise BadUsage("--sign-in keeps the settings, so it does not go with flags that name a source.")
            _sign_in_again(out, sign_in)
            return
        if oauth_client and not calendars:
            raise BadUsage("--oauth-client goes with --calendar google, or with another CalDAV address.")
        home, draft = out.client.home, SettingsBuilder(out.client.home)
        asking = on_terminal() and not (as_json or yes or notes or calendars or subscriptions or todos)
        if no_model and (model or model_url):
            raise BadUsage("--no-model does not go with --model or --model-url.")
        if home.settings.exists() and not (force or (asking and SetupWizard.confirm_replace(home.settings))):
            raise NotAllowed(f"{home.settings} exists, and stays as it is. Edit it, or replace it with --force.")
        draft.set_person(names or [], emails or [], timezone)
        if asking:
            SetupWizard(draft, out).run(ask_person=not (names or emails))
        shown = len(draft.checks)
        with out.waiting("Trying each source"):
            for folder in notes or (map(str, find_vaults(Path.home())) if yes else ()):
                draft.add_notes(folder)
        secret = _password(password)
        for place in calendars or ():
            entry = with_ca_file(calendar_entry(place), ca_file)
            entry |= {"username": username} if username and "url" in entry else {}
            if oauth_client and "url" in entry and (is_google(entry) or not secret):
                draft.add_oauth_calendar(entry, oauth_client, open_in_browser)
            elif is_google(entry) and not secret:
                raise BadUsage("Google needs --oauth-client FILE. docs/guides/calendars.md shows how to make it.")
            else:
                with out.waiting("Trying each source"):
                    draft.add_calendar(entry, secret if "url" in entry else None)
        with out.waiting("Trying each source"):
            for address in subscriptions or ():
                draft.add_calendar(with_ca_file({"subscribe": address}, ca_file))
            for file in todos or ():
                draft.add_todos(file)
            if default_calendar:
                draft.set_default_calendar(default_calendar)
            try:
                draft.skip_model() if no_model else draft.set_model(model_url, model)
            except ReachError as error:
                if model or model_url:
                    raise
                draft.skip_model(error)
            embedder = draft.find_embedder()
        if embedder and not asking:
            draft.report_embedder(embedder)
        elif embedder and SetupWizard.confirm_semantic_search(embedder):
            draft.enable_semantic_search(embedder)
        previous = draft.save()
        done = SetUp(settings=str(home.settings), checks=draft.checks, previous=str(previous) if previous else None)
        if not as_json:
            _draw_saved(done, shown)
        with out.waiting("Reading your sources"):
            out.client.sync()
            briefing = out.client.brief()
        out.show(done.model_copy(update={"briefing": briefing}), lambda _: _draw_briefing(briefing.text))


def _sign_in_again(out: Reporter, name: str) -> None:
    from reach_daemon.admin.oauth_sign_in import sign_in_again
    from reach_tui.cli.init_prompts import open_in_browser

    sign_in_again(out.client.home, name, open_in_browser)
    with out.waiting("Reading your sources"):
        out.client.sync()
    check = Check(name="calendars", status="ok", message=f"{name}: signed in")
    out.show(SetUp(settings=str(out.client.home.settings), checks=[check]), lambda _: draw_check(check))


def _password(given: str | None) -> str | None:
    if given == "-":
        return sys.stdin.readline().rstrip("\r\n")
    if given and not given.startswith(("env:", "keyring:", "cmd:")):
        raise BadUsage("Others can see a command line. Give --password env:NAME or cmd:COMMAND, or - to pipe it in.")
    return given


def _draw_saved(done: SetUp, shown: int) -> None:
    for check in done.checks[shown:]:
        draw_check(check)
    echo(f"\nSaved {done.settings}" + (f"\nThe earlier settings are in {done.previous}" if done.previous else ""))


def _draw_briefing(text: str) -> None:
    echo(f"\n{text}\n")
    hint("`reach` opens the app.\n`reach service install` keeps your jobs and reminders running after each login.")
