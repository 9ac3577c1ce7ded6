"""Reads the settings of a Logseq graph from its `config.edn`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reach_connectors import files
from reach_connectors.encoding import decode
from reach_connectors.errors import ConnectorError
from reach_connectors.notes.vaults.date_formats import from_java_format
from reach_connectors.notes.vaults.vault import Vault, normalise_path

CONFIG = "logseq/config.edn"

# The file holds Clojure code as well as EDN, which a strict reader of EDN refuses.
_TOKEN = re.compile(
    r';[^\r\n]*|"(?:\\.|[^"\\])*"|#_|[\[\]{}()]|\\.|[^\s,;"\[\]{}()\'#@^`~][^\s,;"\[\]{}()]*', re.DOTALL
)


def read_logseq(root: Path) -> Vault:
    """Read a graph's settings. What is missing or cannot be read has Logseq's default."""
    config: dict[str, Any] = {}
    problems = []
    try:
        tokens = [token for token in _TOKEN.findall(decode(files.read(root / CONFIG) or b"")) if token[0] != ";"]
        if tokens and tokens[0] != "{":
            raise ValueError("they do not begin with {")
        config = _map(next(_forms(iter(tokens)), []))
    except (ConnectorError, ValueError, RecursionError) as error:
        problems.append(f"Logseq's settings in {CONFIG} cannot be read ({str(error).rstrip('.')}).")
    texts = {key: value for key, value in config.items() if isinstance(value, str) and value}
    hidden = config.get("hidden")
    paths = [normalise_path(each) for each in hidden if isinstance(each, str)] if isinstance(hidden, list) else []
    template = _map(config.get("default-templates")).get("journals")
    title_format = texts.get("journal/page-title-format") or texts.get("date-formatter", "MMM do, yyyy")
    return Vault(
        root,
        program="Logseq",
        daily_folder=texts.get("journals-directory", "journals"),
        daily_format=from_java_format(texts.get("journal/file-name-format", "yyyy_MM_dd")),
        daily_template=template if isinstance(template, str) else "",
        date_format=from_java_format(title_format),
        excluded=tuple(filter(None, paths)),
        new_notes=texts.get("pages-directory", "pages"),
        task_marker="TODO" if "todo" in texts.get("preferred-workflow", "now").lower() else "LATER",
        problems=tuple(problems),
    )


def _forms(tokens: Iterator[str], nested: bool = False) -> Iterator[Any]:
    """Yield each form up to a closing bracket: a collection as a list, and a string, keyword or symbol as text."""
    discarded = 0
    for token in tokens:
        if token in ("]", "}", ")"):
            return
        if token == "#_":
            discarded += 1
            continue
        if token in ("[", "{", "("):
            form: Any = list(_forms(tokens, nested=True))
        else:
            form = re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token.removeprefix(":")
        if discarded:
            discarded -= 1
        else:
            yield form
    if nested:
        raise ValueError("a bracket is not closed")


def _map(form: object) -> dict[str, Any]:
    items = form if isinstance(form, list) else []
    return {key: value for key, value in zip(items[::2], items[1::2], strict=False) if isinstance(key, str)}
