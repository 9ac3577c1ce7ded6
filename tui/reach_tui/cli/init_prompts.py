"""The interactive questions of `reach init`. If an answer does not work, the question is asked again."""

import re
import webbrowser
from collections.abc import Callable
from pathlib import Path

import typer

from reach_daemon.admin.autodetect import find_vaults
from reach_daemon.admin.init_settings import SettingsBuilder, calendar_entry, is_google, with_ca_file
from reach_daemon.errors import ReachError
from reach_daemon.wire.admin import Check
from reach_daemon.wording.text import one_line
from reach_tui.cli.admin import draw_check
from reach_tui.cli.output import echo, print_table, styled, warn
from reach_tui.cli.reporting import Reporter

PROVIDERS = {
    "Nextcloud": "https://YOUR-SERVER/remote.php/dav, with an app password",
    "Fastmail": "https://caldav.fastmail.com/dav/, with an app password",
    "iCloud": "https://caldav.icloud.com/, with an app-specific password",
    "Google": 'google to sign in, or the calendar\'s "Secret address in iCal format" to only read it',
    "Other": "any CalDAV or ICS address, a vdir folder or an .ics file",
}
REFERENCES = ("env:", "keyring:", "cmd:")


class SetupWizard:
    """Asks for the person's notes, calendars, todos and names, and adds each answer to the settings."""

    def __init__(self, draft: SettingsBuilder, out: Reporter) -> None:
        self._draft = draft
        self._out = out

    @staticmethod
    def confirm_replace(settings: Path) -> bool:
        """Ask whether the existing settings file may be replaced."""
        return typer.confirm(f"{one_line(str(settings))} exists. Replace it, keeping a copy?")

    def run(self, *, ask_person: bool) -> None:
        echo("Enter skips a question. Nothing is saved until the end.")
        echo("\nNotes", "bold")
        taken = False
        for number, vault in enumerate(find_vaults(Path.home())):
            if typer.confirm(f"Use the Obsidian vault {one_line(str(vault))}?", default=not number):
                taken |= self._attempt(self._notes, str(vault))
        self._repeat("Folder of Markdown notes", self._notes, another=taken)
        echo("\nCalendars", "bold")
        print_table((), [(styled(f"  {name}", "dim"), styled(advice, "dim")) for name, advice in PROVIDERS.items()])
        self._repeat("Calendar address or path", self._calendar)
        echo("\nTodos", "bold")
        echo("Checkboxes in your notes and your calendar's tasks are read already.", "dim")
        self._repeat("Path of a todo.txt", self._draft.add_todos)
        if ask_person:
            echo("\nYou", "bold")
            echo("To find your own action items and invitations. Commas separate several.", "dim")
            self._draft.set_person(
                _split_commas(_ask("Your name in notes")), _split_commas(_ask("Your e-mail address"))
            )
        echo()

    @staticmethod
    def confirm_semantic_search(embedder: str) -> bool:
        """Ask whether to turn on semantic search with this embedding model."""
        echo(
            f"The model server has {one_line(embedder)}, which can find a note that uses other words than yours.", "dim"
        )
        return typer.confirm("Search by meaning too? Your notes are then sent to that server.")

    def _repeat(self, question: str, take: Callable[[str], Check], *, another: bool = False) -> None:
        while answer := _ask("Another one" if another else question).strip():
            another |= self._attempt(take, answer)

    def _attempt(self, take: Callable[[str], Check], answer: str) -> bool:
        try:
            draw_check(take(answer))
        except ReachError as error:
            warn(str(error))
            return False
        return True

    def _notes(self, folder: str) -> Check:
        with self._out.waiting("Counting the notes"):
            return self._draft.add_notes(folder)

    def _calendar(self, place: str) -> Check:
        entry = calendar_entry(place)
        if is_google(entry):
            echo("Google needs an OAuth client of your own. docs/guides/calendars.md shows how to make one.", "dim")
            if client_file := _ask("Path of the client's JSON file").strip():
                return self._sign_in(entry, client_file)
        if "url" in entry and (username := _ask("User name").strip()):
            return self._account(entry | {"username": username})
        if "subscribe" in entry and typer.confirm("Is this address secret, as Google's is?", default=True):
            return self._try({}, entry["subscribe"])
        return self._try(entry, None)

    def _account(self, entry: dict[str, str]) -> Check:
        password = _ask("Password, or env:NAME or cmd:COMMAND", hidden=True)
        while True:
            try:
                return self._try(entry, password or None)
            except ReachError as error:
                if not re.search("password|secret|keyring|was not set", str(error)):  # the address is at fault
                    raise
                warn(str(error))
            if not (password := _ask("Password again, or Enter for another address", hidden=True)):
                raise ReachError("That calendar is left out.")

    def _sign_in(self, entry: dict[str, str], client_file: str) -> Check:
        if username := _ask("The account's e-mail address").strip():
            entry = entry | {"username": username}
        self._find_place_for_secrets()
        return self._draft.add_oauth_calendar(entry, client_file, open_in_browser)

    def _try(self, entry: dict[str, str], secret: str | None) -> Check:
        """Add a calendar, asking for a private certificate authority's file if the server needs one.

        That file stays in `entry` for the next attempt.
        """
        if secret and not secret.startswith(REFERENCES):
            self._find_place_for_secrets()
        while True:
            try:
                with self._out.waiting("Trying it"):
                    return self._draft.add_calendar(entry, secret)
            except ReachError as error:
                if "ca_file" not in str(error):
                    raise
                warn(str(error))
            if not (ca_file := _ask("Path of the CA's certificate, or Enter for another address").strip()):
                raise ReachError("That calendar is left out.")
            entry |= with_ca_file(entry, ca_file)

    def _find_place_for_secrets(self) -> None:
        passwords = self._draft.passwords
        if not (passwords.has_keyring or passwords.allow_files):
            echo(f"This machine has no keyring. Reach can keep it, unencrypted, in\n{passwords.folder}")
            passwords.allow_files = typer.confirm("Keep it there, readable by you alone?", default=True)


def open_in_browser(url: str) -> None:
    """Open the sign-in page, and print its address on one line in case no browser opens."""
    typer.echo(f"Allow access in your browser. If none opens, go to:\n{url}", err=True)
    webbrowser.open(url)


def _ask(question: str, *, hidden: bool = False) -> str:
    return str(typer.prompt(question, default="", show_default=False, hide_input=hidden))


def _split_commas(answer: str) -> list[str]:
    return [part.strip() for part in answer.replace("，", ",").split(",") if part.strip()]
