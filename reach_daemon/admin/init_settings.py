"""Builds the settings file from the answers given to `reach init`, checking each answer before it is accepted."""

import asyncio
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import tomlkit

from reach_connectors.notes.file_listing import list_notes
from reach_daemon.admin.autodetect import find_model
from reach_daemon.admin.doctor import suggest_semantic_search
from reach_daemon.admin.oauth_sign_in import OpenUrl, read_client_file, sign_in
from reach_daemon.admin.password_storage import PasswordStore
from reach_daemon.config.loading import parse_settings
from reach_daemon.config.secrets import Secrets, is_reference
from reach_daemon.config.settings import Settings
from reach_daemon.config.values import BARE_HOST
from reach_daemon.errors import InvalidArguments, NotFound, ReachError, SettingsError
from reach_daemon.models.embeddings import find_embedder
from reach_daemon.paths import Home
from reach_daemon.sdk import launch
from reach_daemon.sources.calendar_check import DAYS_AHEAD, check_calendar, check_default_calendar, summarize_problems
from reach_daemon.wire.admin import Check

HEADING = "# Reach's settings. A change applies as soon as you save; `reach doctor` checks it.\n\n"
GOOGLE_PATH = "/caldav/v2"
GOOGLE = f"https://apidata.googleusercontent.com{GOOGLE_PATH}/"


class SettingsBuilder:
    """The settings that `reach init` has collected so far.

    Nothing is written until `save`. Given a bad answer, a method raises a `ReachError` that says what is wrong, and
    changes nothing.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._values: dict[str, Any] = {}
        self.passwords = PasswordStore(home)
        self._unstored: dict[str, str] = {}
        """The secrets of the calendars so far, by name."""
        self.checks: list[Check] = []

    def set_person(self, names: list[str], emails: list[str], timezone: str | None = None) -> None:
        me = {key: value for key, value in (("names", names), ("emails", emails)) if value}
        values = {key: value for key, value in (("timezone", timezone), ("me", me)) if value}
        self._parsed(values)
        self._values |= values

    def add_notes(self, typed: str) -> Check:
        folder = parse_path(typed)
        if not folder.is_dir():
            raise NotFound(f"{folder} is not a folder. Name the one that holds your Markdown notes.")
        count = len(list_notes(folder, "", [folder]).files)
        return self._add("notes", {"path": _portable(folder)}, f"{_counted(count, 'note')} in {folder}")

    def add_todos(self, typed: str) -> Check:
        path = parse_path(typed)
        if path.is_dir() and (path / "todo.txt").is_file():
            path /= "todo.txt"
        if not path.is_file():
            raise NotFound(f"{path} is not a file. Name your todo.txt, or create an empty one first.")
        return self._add("todos", {"path": _portable(path)}, str(path))

    def add_calendar(self, entry: dict[str, str], secret: str | None = None) -> Check:
        """Add a calendar after checking that it can be read.

        `entry` holds the keys of one [[calendars]] table. `secret` is its password, or the address to subscribe to.
        """
        entry, secrets = {"name": self._unused_name(entry, secret)} | entry, {}
        if secret is not None:
            reference = secret if is_reference(secret) else self.passwords.reference(entry["name"])
            entry["password" if "url" in entry else "subscribe"] = reference
            secrets = {} if is_reference(secret) else {entry["name"]: secret}
        return self._check_and_add_calendar(entry, secrets)

    def add_oauth_calendar(self, entry: dict[str, str], client_file: str, browse: OpenUrl) -> Check:
        """Sign in to a CalDAV account in the browser, with the OAuth client that a JSON file describes."""
        name = self._unused_name(entry, None)
        entry = {"name": name} | entry
        if entry["url"].rstrip("/").endswith(GOOGLE_PATH):
            if "username" not in entry:
                raise InvalidArguments("Google needs the account's e-mail address as the user name.")
            entry["url"] = f"{entry['url'].rstrip('/')}/{quote(entry['username'], safe='@')}/user"
        client, secrets = read_client_file(parse_path(client_file)), {}
        if "client_secret" in client:
            secrets[f"{name}-client"] = client["client_secret"]
            client["client_secret"] = self.passwords.reference(f"{name}-client")
        client["refresh_token"] = self.passwords.reference(name)
        whole = {**entry, "oauth2": client}
        secrets[name] = sign_in(self._parsed({"calendars": [whole]}).calendars[0], self._secrets_with(secrets), browse)
        return self._check_and_add_calendar(whole, secrets)

    def set_default_calendar(self, name: str) -> Check:
        """Choose the calendar for new events, after checking that one of that name takes them."""
        defaults, known = {"defaults": {"calendar": name}}, self._secrets_with(self._unstored)
        found = check_default_calendar(self._parsed(defaults), known)
        self._hold(self._unstored, known)
        self._values |= defaults
        return self._record_check(Check(name="calendars", status="ok", message=f"new events go to {found}"))

    def set_model(self, url: str | None = None, name: str | None = None) -> Check:
        """Choose the chat model. Without a URL, look for a model server on this machine."""
        wanted = {key: value for key, value in (("url", url), ("name", name)) if value}
        found = asyncio.run(find_model(self._parsed({"model": wanted}).model))
        self._values["model"] = {"provider": found.provider, "url": found.url, "name": found.name}
        return self._record_check(Check(name="model", status="ok", message=f"{found.name} at {found.url}"))

    def find_embedder(self) -> str | None:
        """Return the name of an embedding model on the chosen server, if it has one and there are notes."""
        settings = self._parsed({})
        return asyncio.run(find_embedder(settings)) if settings.notes and settings.model.url else None

    def enable_semantic_search(self, embedder: str) -> Check:
        self._values["search"] = {"semantic": True, "embedder": embedder}
        return self._record_check(
            Check(name="search", status="ok", message=f"by words and by meaning, with {embedder}")
        )

    def report_embedder(self, embedder: str) -> Check:
        """Report that semantic search is available, without turning it on. This is for non-interactive set-up."""
        return self._record_check(suggest_semantic_search(embedder))

    def skip_model(self, why: ReachError | None = None) -> Check:
        """Continue with no chat model.

        Without `why`, the model is switched off. With `why`, the error from looking for one, Reach will use a model
        once a server answers.
        """
        if why is None:
            self._values["model"] = {"provider": "none"}
        message = "None. Everything works but chat and the briefing's prose."
        return self._record_check(
            Check(name="model", status="warning" if why else "ok", message=message, fix=str(why or ""))
        )

    def save(self) -> Path | None:
        """Write the settings and their secrets. Returns where the earlier settings are kept, if there were any."""
        path, previous = self._home.settings, None
        text = HEADING + tomlkit.dumps(self._values)
        with launch.stopped(self._home):  # a new daemon sees this shell's variables and the new secrets
            self.passwords.store()
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                previous = path.with_name(f"{path.name}.{datetime.now():%Y%m%d-%H%M%S}.bak")
                previous.write_bytes(path.read_bytes())
            path.write_text(text, encoding="utf-8")
        return previous

    def _check_and_add_calendar(self, entry: dict[str, Any], secrets: dict[str, str]) -> Check:
        """Add a calendar if it can be read. `secrets` holds, by name, those of its secrets that are not stored yet."""
        settings = self._parsed({"calendars": [entry]})
        known = self._secrets_with(secrets)
        count, skipped = check_calendar(settings, settings.calendars[0], known)
        self._hold(secrets, known)
        found = f"{entry['name']}: {_counted(count, 'event')} in the next {DAYS_AHEAD} days"
        return self._add("calendars", entry, found, summarize_problems(skipped))

    def _hold(self, secrets: dict[str, str], known: Secrets) -> None:
        """Keep secrets for `save` as they are after a trial, in which a server may have replaced a refresh token."""
        for name, value in secrets.items():
            self._unstored[name] = value and known.reveal(self.passwords.reference(name))
            self.passwords.hold(name, self._unstored[name])

    def _secrets_with(self, secrets: dict[str, str]) -> Secrets:
        """Return a `Secrets` that can resolve these secrets although they are not stored yet."""
        return Secrets({self.passwords.reference(name): value for name, value in secrets.items()})

    def _add(self, section: str, entry: dict[str, Any], found: str, remarks: str = "") -> Check:
        if entry not in (entries := self._values.setdefault(section, [])):
            entries.append(entry)
        message = f"{found}. {remarks}" if remarks else found
        return self._record_check(Check(name=section, status="warning" if remarks else "ok", message=message))

    def _record_check(self, check: Check) -> Check:
        self.checks.append(check)
        return check

    def _parsed(self, values: dict[str, Any]) -> Settings:
        """Validate the settings so far together with `values`, and return the result."""
        try:
            return parse_settings(self._values | values, self._home.settings)
        except SettingsError as error:
            faults = (line.strip().partition(": ")[2] for line in str(error).splitlines()[1:])
            raise InvalidArguments(f"That cannot be used: {'; '.join(faults)}.") from None

    def _unused_name(self, entry: dict[str, str], secret: str | None) -> str:
        """Derive a calendar's name from its address or path, adding a number if the name is taken."""
        address = entry.get("url") or entry.get("subscribe") or secret or ""
        labels = re.findall(r"^\w+://[^/]*?([\w-]+)\.\w+(?:[:/]|$)", address)  # "fastmail" in caldav.fastmail.com
        unnamed = "caldav" if "url" in entry else "subscription"
        name = Path(entry["path"]).stem if "path" in entry else next(filter(str.isalpha, labels), unnamed)
        name = "google" if is_google(entry) else name
        taken = [calendar["name"] for calendar in self._values.get("calendars", ())]
        return next(free for free in (name, *(f"{name}-{n + 2}" for n in range(len(taken)))) if free not in taken)


def calendar_entry(typed: str) -> dict[str, str]:
    """Turn a typed address or path into a [[calendars]] entry with the right key: `url`, `path` or `subscribe`."""
    typed = typed.strip()
    if is_reference(typed):
        return {"subscribe": typed}
    if "://" not in typed:
        if (path := parse_path(typed)).exists():
            return {"path": _portable(path)}
        if typed.casefold() == "google":
            return {"url": GOOGLE}
        if not BARE_HOST.match(typed):
            raise NotFound(f"{path} does not exist. Give a folder, an .ics file, or an address with https://.")
        typed = f"https://{typed}"
    try:
        address = urlsplit(typed)
    except ValueError as error:
        raise InvalidArguments(f"That is not an address: {error}.") from None
    feed = address.scheme.startswith("webcal") or address.path.lower().endswith(".ics")
    return {"subscribe" if feed else "url": typed}


def is_google(entry: dict[str, str]) -> bool:
    """Whether an entry's address has the form of Google's CalDAV, which takes no password."""
    return f"{urlsplit(entry.get('url', '')).path}/".startswith(f"{GOOGLE_PATH}/")


def with_ca_file(entry: dict[str, str], ca_file: str | None) -> dict[str, str]:
    """Add a private certificate authority's file to a calendar entry, if one is given and the calendar is remote."""
    return entry | {"ca_file": _portable(parse_path(ca_file))} if ca_file and "path" not in entry else entry


def parse_path(typed: str) -> Path:
    """Turn a typed path into an absolute one, allowing for the quotes or backslashes that a terminal adds on a drop."""
    readings = [typed.strip(), re.sub(r"\\(.)", r"\1", typed.strip()), typed.strip().strip("'\"")]
    paths = [Path(os.path.abspath(os.path.expanduser(reading))) for reading in readings]  # noqa: PTH100, PTH111
    return next((path for path in paths if path.exists()), paths[-1])


def _portable(path: Path) -> str:
    """Write a path for the settings file, with "~" for the user's home folder."""
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"
