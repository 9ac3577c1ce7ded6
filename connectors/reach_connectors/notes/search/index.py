"""The protocol that every full-text search engine implements, and the conversion of notes into its documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import Literal, Protocol

from reach_connectors.errors import ConnectorError
from reach_connectors.notes.note import ParsedNote
from reach_connectors.notes.passages import split_passages
from reach_connectors.notes.tokenizer import key_terms, part_terms, terms

Engine = Literal["whoosh", "tantivy"]

FORMAT = 3
"""Raise it when terms, passages, fields or a note's metadata change: every note is then read and indexed again."""
NAME_WEIGHT = 2
GAP = "¶"  # a term that no query holds, so that no phrase spans it


class IndexDamaged(ConnectorError):
    """The index's files cannot be read. It must be built again."""


@dataclass(frozen=True)
class Excerpt:
    """A passage as the index stores and returns it, with the note that it is from."""

    file: str
    path: str
    title: str
    line: int
    text: str


@dataclass(frozen=True)
class IndexDocument:
    """One passage ready for indexing, with its search terms, its filter labels and its note's date."""

    excerpt: Excerpt
    terms: list[str]
    labels: list[str]
    day: date


@dataclass(frozen=True)
class Query:
    """A parsed search: the terms that rank passages, and the phrases, labels and dates that filter them."""

    terms: tuple[str, ...] = ()
    """A passage must contain at least one of these, if there are any."""
    phrases: tuple[tuple[str, ...], ...] = ()
    """A passage must contain every one of these sequences of terms."""
    labels: tuple[str, ...] = ()
    """A passage must have every one of these tag and folder labels."""
    first: date = date.min
    last: date = date.max

    @property
    def dated(self) -> bool:
        return (self.first, self.last) != (date.min, date.max)

    @property
    def narrowed(self) -> bool:
        return bool(self.phrases or self.labels or self.dated)


class Index(Protocol):
    """A full-text index of passages. One process writes while another reads, and an instance serves one thread."""

    def replace(self, files: Sequence[str], documents: Iterable[IndexDocument]) -> None:
        """Remove the files' passages and add the documents, all at once or not at all."""

    def refresh(self) -> None:
        """Let searches see what has been written."""

    def search(self, query: Query, limit: int) -> list[tuple[Excerpt, float]]:
        """Return up to `limit` matching passages with their BM25 scores, the best first."""

    def frequency(self, term: str) -> int:
        """About how many passages hold the term."""

    def close(self) -> None: ...


def filter_label(kind: Literal["tag", "folder"], name: str) -> str:
    """Return the normalised index label for a tag or a folder, such as "tag:work"."""
    return f"{kind}:{'_'.join(name.strip('#/').casefold().split())}"[:200]


def name_term(words: Iterable[str]) -> str:
    """Join the words of a note's name into one rare term, which ranks a note higher when a query is its name."""
    return f"={'_'.join(sorted(words))}"[:200]


def index_documents(note: ParsedNote, file: str, day: date) -> list[IndexDocument]:
    """Convert a note into one index document for each passage.

    Every passage carries the note's names, weighted. The first also carries its whole names and its front-matter
    values.
    """
    names = {tuple(terms(name)): name for name in (note.title, note.name, *note.aliases[:20])}
    named = [term for name in names for term in (GAP, *name, *part_terms(names[name]))] * NAME_WEIGHT
    properties = terms(" ".join(note.values(*(key for key in note.front if key != "title"))))
    properties += [name_term(key_terms(name)) for name in names.values()]
    labels = _labels(note)
    return [
        IndexDocument(
            Excerpt(file, note.path, note.title, passage.line, passage.text),
            [*terms(passage.text), *named, GAP, *part_terms(passage.text), *(properties if index == 0 else ())],
            labels,
            day,
        )
        for index, passage in enumerate(split_passages(note))
    ]


def _labels(note: ParsedNote) -> list[str]:
    """Return a note's tag and folder labels.

    A nested tag also counts as its parents, and a folder counts by any consecutive part of its path.
    """
    tags = [tag.split("/") for tag in note.tags[:200]]
    folders = PurePosixPath(note.path).parts[:-1]
    labels = {filter_label("tag", "/".join(tag[: end + 1])) for tag in tags for end in range(len(tag))}
    runs = (folders[start : end + 1] for end in range(len(folders)) for start in range(end + 1))
    return sorted(labels | {filter_label("folder", "/".join(run)) for run in runs})
