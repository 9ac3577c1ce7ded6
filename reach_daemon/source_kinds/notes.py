"""Notes folders as a `Source`."""

import shlex
import sys
from collections.abc import Iterator
from datetime import datetime
from importlib.util import find_spec

from reach_connectors.notes.file_listing import list_notes
from reach_connectors.notes.vaults.loader import VaultLoader
from reach_connectors.patches import Writable
from reach_daemon.config.settings import Settings
from reach_daemon.gateway.proposals.redaction import with_readers
from reach_daemon.gateway.tools.definition import Tool
from reach_daemon.sdk import Client
from reach_daemon.source_kinds.vault_checks import check_vault
from reach_daemon.sources.checks import RESTART, SourceCheckup, guarded, ok, warning
from reach_daemon.sources.context import SourceContext
from reach_daemon.sources.protocol import Source, SourceStatus
from reach_daemon.toolbox.meetings.tools import meeting_tools
from reach_daemon.toolbox.notes.action_items import action_item_tools
from reach_daemon.toolbox.notes.tools import note_tools
from reach_daemon.wire.admin import Check
from reach_daemon.wire.base import Problem

MANY_NOTES, MUCH_TEXT = 20_000, 30_000_000
"""From this many notes or bytes, Whoosh takes minutes to build an index, and a search is slow enough to notice."""


class NoteSource(Source):
    name = "notes"

    def __init__(self, context: SourceContext) -> None:
        self._context = context
        self._notes = context.notes

    def tools(self) -> list[Tool]:
        todos, clock = self._context.todos, self._context.clock
        return [
            *with_readers(("read_note",), note_tools(self._notes, clock)),
            *with_readers(
                ("action_items", "read_note"), action_item_tools(self._notes, self._context.minutes, todos, clock)
            ),
            *meeting_tools(self._context),
        ]

    def writable(self, source: str) -> Writable:
        return self._notes.writable(source)

    async def sync(self) -> list[Problem]:
        return await self._notes.sync()

    async def run(self) -> None:
        await self._notes.run()

    def status(self) -> SourceStatus:
        return SourceStatus(indexing=self._notes.indexing)

    @staticmethod
    def checks(checkup: SourceCheckup) -> Iterator[Check]:
        folders, sizes = [entry.path for entry in checkup.settings.notes], []
        for entry in checkup.settings.notes:
            yield checkup.check_path("notes", entry.path)
            listing, vault = list_notes(entry.path, "", folders), VaultLoader(entry.path, entry.vault_overrides).load()
            yield from check_vault(entry.path, vault, listing, datetime.now(checkup.settings.timezone))
            sizes += [note.size for note in listing.files.values()]
        yield from guarded("index", lambda: _check_index(checkup.client, checkup.settings, sizes))


def _check_index(client: Client, settings: Settings, sizes: list[int]) -> Iterator[Check]:
    client.search("reach", 1)
    engine = settings.search.engine
    found = f"{len(sizes):,} notes, {sum(sizes) / 1e6:,.1f} MB"
    install = "" if find_spec("tantivy") else f"Run `{shlex.quote(sys.executable)} -m pip install tantivy`. "
    if engine == "tantivy" and install:
        yield warning("index", "tantivy is not installed, so Whoosh is used.", f"{install}{RESTART}")
    elif engine == "whoosh" and (len(sizes) >= MANY_NOTES or sum(sizes) >= MUCH_TEXT):
        yield warning("index", f"{found}, which is slow on Whoosh.", f'{install}Set engine = "tantivy" under [search].')
    else:
        switch = f"; tantivy pays from {MANY_NOTES:,} notes or {MUCH_TEXT // 10**6} MB" if engine == "whoosh" else ""
        yield ok("index", f"{found}, current on {engine}{switch}" if settings.notes else "no notes to index")


SOURCE: type[Source] = NoteSource
