"""The lines of `reach doctor` about a notes folder's set-up, and about the files in it that Reach does not read."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from reach_connectors.notes.file_listing import NoteListing
from reach_connectors.notes.vaults.templates import fill_daily_template
from reach_connectors.notes.vaults.vault import Vault
from reach_daemon.sources.checks import ok, warning
from reach_daemon.wire.admin import Check

OTHER_NOTES = frozenset({".org", ".rst", ".adoc", ".mdx", ".mdown", ".mkd", ".rmd", ".qmd", ".norg", ".wiki", ".enex"})
"""The kinds of file that are likely to hold notes or tasks which the person expects Reach to find."""
MOST_KINDS = 6


def check_vault(folder: Path, vault: Vault, listing: NoteListing, now: datetime) -> Iterator[Check]:
    facts = []
    if vault.daily_folder is not None:
        facts.append(f"today's note is {vault.daily_name(now.date())}")
    if excluded := sum(vault.is_excluded(note.path) for note in listing.files.values()):
        facts.append(f"templates and excluded files give no todos or meetings ({excluded:,})")
    if facts:
        yield ok("vault", f"{folder.name}{f' ({vault.program})' if vault.program else ''}: {'; '.join(facts)}")
    for message in fill_daily_template(vault, now.date(), now).warnings:
        yield warning("vault", f"{folder.name}: {message}", "To use another, set `daily_template` under [[notes]].")
    if total := listing.unread.total():
        kinds = sorted(listing.unread.items(), key=lambda kind: (kind[0] not in OTHER_NOTES, -kind[1], kind[0]))
        counts = [f"{count:,} {suffix or 'without a suffix'}" for suffix, count in kinds[:MOST_KINDS]]
        counts += ["and others"] * (len(kinds) > MOST_KINDS)
        message = f"{folder.name}: {total:,} {'file is' if total == 1 else 'files are'} not read ({', '.join(counts)})"
        if kinds[0][0] in OTHER_NOTES:
            yield warning("files", f"{message}.", "Reach reads Markdown and .txt. Convert those that it should find.")
        else:
            yield ok("files", message)
