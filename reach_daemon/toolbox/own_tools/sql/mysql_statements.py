"""Reads a statement as MySQL and MariaDB do, and refuses what a transaction of theirs would not hold."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from reach_daemon.errors import ReachError
from reach_daemon.toolbox.own_tools.sql.statements import ONLY_READS

TOKENS = re.compile(
    r"""(?P<text>'[^']*')|"(?P<quoted>[^"]*)"|`(?P<ticked>[^`]*)`|(?P<comment>(?:\#|--(?=\s|\Z))[^\n]*|/\*.*?\*/)"""
    r"|:(?P<name>[^\W\d]\w*)|(?P<word>[\w$]+)",
    re.DOTALL,
)
ESCAPED_QUOTE = re.compile(r"""(?<!\\)(?:\\\\)*\\['"]""")
READS = ("select", "with", "values", "table", "show", "describe", "desc", "explain")
WRITES = ("insert", "update", "delete", "replace", "select", "with")


@dataclass(frozen=True)
class Statement:
    text: str
    """With the driver's marks in place of `:name`."""
    identifiers: frozenset[str]
    """Every word that could name a table or a database."""
    selects: bool


def parse(statement: str, parameters: Collection[str], *, reads: bool) -> Statement:
    """Prepare a statement for the driver. Raises `ReachError` if it could escape its transaction.

    The server commits by itself before DDL, and a procedure or a compound statement can commit or start writing.
    """
    if ESCAPED_QUOTE.search(statement):  # where that string ends, and so what is a parameter, depends on sql_mode
        raise ReachError("Write a quote inside a string by doubling it, and not with a backslash.")
    tokens = list(TOKENS.finditer(statement))
    if any(re.match(r"/\*M?!", token["comment"] or "") for token in tokens):
        raise ReachError("The server would run the comment that starts with /*!. Write it as plain SQL.")
    if unknown := {token["name"] for token in tokens if token["name"]} - set(parameters):
        raise ReachError(f"The query uses :{min(unknown)}, which is not among its parameters.")
    words = [token["word"].lower() for token in tokens if token["word"]]
    first = next(iter(words), "")
    if {("into", "outfile"), ("into", "dumpfile")} & set(pairwise(words)):
        raise ReachError("A tool cannot write a file on the database's server.")
    if reads and first not in READS:
        raise ReachError(ONLY_READS)
    if not reads and first not in WRITES:
        raise ReachError(
            f"{first.upper() or 'That'} could end the transaction. Use INSERT, UPDATE, DELETE, REPLACE or SELECT."
        )
    return Statement(
        TOKENS.sub(lambda token: f"%({token['name']})s" if token["name"] else token[0], statement.replace("%", "%%")),
        frozenset(filter(None, (token["word"] or token["quoted"] or token["ticked"] for token in tokens))),
        first in ("select", "with"),
    )
