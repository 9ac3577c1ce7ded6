"""Loads an [[sql]] declaration as a tool: a read that cannot write, or a write that is one transaction."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from reach_daemon.config.own_tools import SqlSettings, parse_declaration
from reach_daemon.config.secrets import is_reference
from reach_daemon.errors import ReachError, SettingsError
from reach_daemon.gateway.tools.definition import Arguments, ToolOutput
from reach_daemon.gateway.tools.executor import timeout_of
from reach_daemon.gateway.tools.json_schema import arguments_from_schema
from reach_daemon.gateway.tools.threads import run_in_thread
from reach_daemon.sdk.tools import Preview
from reach_daemon.toolbox.own_tools.definition import (
    LARGEST_REPLY,
    TOO_LARGE,
    LoadContext,
    LoadResult,
    ToolDefinition,
    as_data,
    fingerprint,
)
from reach_daemon.toolbox.own_tools.sql import transactions
from reach_daemon.toolbox.own_tools.sql.statements import ONLY_READS, Execute, parameter_names
from reach_daemon.wire.traits import USAGE_TRAITS

PASSWORD = re.compile(r"://[^/:]*:(.*)@|[?&]password=([^&]*)")
SHARE_OF_TIMEOUT = 0.9
"""The database gives up before the gateway does, so that a slow write is known to be rolled back."""


async def load(values: dict[str, Any], context: LoadContext) -> LoadResult:
    query = _Query(parse_declaration(SqlSettings, values, context.folder), context)
    return LoadResult([await asyncio.to_thread(query.define)], trial=lambda: asyncio.to_thread(query.connect))


class _Query:
    def __init__(self, settings: SqlSettings, context: LoadContext) -> None:
        self._settings = settings
        self._context = context
        self._reads = settings.level == "read"
        self._traits = settings.traits(idempotent=self._reads)

    def define(self) -> ToolDefinition:
        settings = self._settings
        self._check()
        return ToolDefinition(
            settings.name,
            settings.description,
            settings.level,
            arguments_from_schema(settings.parameters),
            self._traits,
            fingerprint(settings.model_dump(exclude=USAGE_TRAITS)),
            lambda arguments: run_in_thread(lambda: self._run(settings.query, arguments)),
            self._preview,
            (lambda arguments, _: run_in_thread(lambda: self._run(settings.undo or [], arguments)))
            if settings.undo
            else None,
        )

    def connect(self) -> None:
        with self._transaction(reads=True):
            pass

    def _check(self) -> None:
        settings = self._settings
        used = {name for each in (*settings.query, *(settings.undo or ())) for name in parameter_names(each)}
        if unknown := used - set(settings.parameters["properties"]):
            raise SettingsError(f"The query uses :{min(unknown)}, which is not among its parameters.")
        if self._reads and (len(settings.query) > 1 or re.match(r"(?i)\s*(insert|update|delete)\b", settings.query[0])):
            raise SettingsError(ONLY_READS)
        if PASSWORD.search(settings.database):
            raise SettingsError('This file holds no secrets: write database as "env:NAME", and put the address there.')
        if not is_reference(settings.database):
            self._transaction(reads=True)  # which checks the kind of address, and does not connect

    async def _preview(self, arguments: Arguments) -> Preview:
        return Preview("", after="\n".join(each.strip() for each in self._settings.query))

    def _transaction(self, *, reads: bool) -> AbstractContextManager[Execute]:
        place, seconds = self._settings.database, timeout_of(self._traits) * SHARE_OF_TIMEOUT
        if is_reference(place):
            place = self._context.secrets.reveal(place)
            for password in PASSWORD.findall(place):  # the driver may quote a part of the address
                self._context.secrets.hide("".join(password))
        return transactions.transaction(place, self._context.folder, seconds, self._traits.rows, reads=reads)

    def _run(self, statements: list[str], arguments: Arguments) -> ToolOutput:
        values = dict.fromkeys(self._settings.parameters["properties"]) | arguments.model_dump()
        changed, rows, cut = 0, list[dict[str, Any]](), False
        with self._transaction(reads=self._reads) as execute:
            for statement in statements:
                cursor = execute(statement, values)
                if cursor.description:
                    rows, cut = self._rows([column[0] for column in cursor.description], cursor)
                if not self._reads:
                    for _ in cursor if cursor.description else ():  # SQLite counts only what was fetched
                        pass
                    changed += max(cursor.rowcount, 0)
            if not self._reads and self._settings.changes not in (None, changed):
                raise ReachError(f"It would change {_count(changed)}, not {self._settings.changes}.")
        if self._reads:
            summary = f"The first {_count(len(rows))}; there are more." if cut else ""
            return ToolOutput(summary, as_data({"rows": rows}), cut)
        return ToolOutput(
            f"Changed {_count(changed)}.", as_data({"changed": changed} | ({"rows": rows} if rows else {}))
        )

    def _rows(self, names: list[str], cursor: Iterable[Any]) -> tuple[list[dict[str, Any]], bool]:
        """Fetch rows up to the tool's cap, and return them with whether there were more."""
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ReachError(f"The query has two columns called {twice}. Name one otherwise with AS.")
        rows, size = list[dict[str, Any]](), 0
        for row in cursor:
            if len(rows) == self._traits.rows:
                return rows, True
            rows.append(dict(zip(names, map(transactions.json_value, row), strict=True)))
            if (size := size + len(str(rows[-1]))) > LARGEST_REPLY:
                raise ReachError(f"{TOO_LARGE}. Select less.")
        return rows, False


def _count(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"
