"""The default engine, in pure Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from heapq import nlargest
from pathlib import Path
from typing import Any

from whoosh import fields
from whoosh.analysis import SpaceSeparatedTokenizer
from whoosh.filedb.filestore import FileStorage
from whoosh.query import Phrase, Term, TermRange
from whoosh.reading import SegmentReader, TermNotFound

from reach_connectors.notes.index import Document, Excerpt, Query

K1, B = 1.2, 0.75
SMALL_SEGMENT = 100
MOST_SMALL_SEGMENTS = 5
LOCK_SECONDS = 10


class WhooshIndex:
    def __init__(self, folder: Path, create: bool) -> None:
        # With mmap, Whoosh copies whole segments into memory, and a truncated file kills the process.
        storage = FileStorage(str(folder), supports_mmap=False)
        self._index = storage.create().create_index(_schema()) if create else storage.open_index()
        self._searcher = self._index.searcher()
        self._lengths: dict[str, list[int]] = {}

    def replace(self, files: Sequence[str], documents: Iterable[Document]) -> None:
        with self._index.writer(timeout=LOCK_SECONDS) as writer:
            writer.mergetype = _merge_small
            for file in files:
                writer.delete_by_term("file", file)
            for document in documents:
                writer.add_document(
                    file=document.excerpt.file,
                    excerpt=astuple(document.excerpt),
                    terms=" ".join(document.terms),
                    labels=" ".join(document.labels),
                    day=document.day.isoformat(),
                )

    def refresh(self) -> None:
        self._searcher.close()
        self._searcher = self._index.searcher()
        kept = {leaf.segment().segment_id() for leaf, _ in self._searcher.reader().leaf_readers() if leaf.doc_count()}
        self._lengths = {name: lengths for name, lengths in self._lengths.items() if name in kept}

    def search(self, query: Query, limit: int) -> list[tuple[Excerpt, float]]:
        needs = [Phrase("terms", list(phrase)) for phrase in query.phrases]
        needs += [Term("labels", label) for label in query.labels]
        if query.dated:
            needs.append(TermRange("day", query.first.isoformat(), query.last.isoformat()))
        allowed = None
        for need in needs:
            matching = set(self._searcher.docs_for_query(need))
            allowed = matching if allowed is None else allowed & matching
        scores = self._scores(query.terms) if query.terms else dict.fromkeys(sorted(allowed or ()), 1.0)
        numbers = scores if allowed is None else (number for number in scores if number in allowed)
        return [(self._excerpt(number), scores[number]) for number in nlargest(limit, numbers, key=scores.__getitem__)]

    def frequency(self, term: str) -> int:
        return int(self._searcher.doc_frequency("terms", term))

    def close(self) -> None:
        self._searcher.close()

    def _scores(self, terms: Iterable[str]) -> dict[int, float]:
        """BM25, one term at a time. Whoosh's own `Or` takes four times as long to reach the same sums."""
        scores: dict[int, float] = defaultdict(float)
        weights = {term: self._searcher.idf("terms", term) * (K1 + 1) for term in terms if self.frequency(term)}
        least, per_word = K1 * (1 - B), K1 * B / (self._searcher.avg_field_length("terms") or 1)
        for segment, offset in self._searcher.reader().leaf_readers():
            for term, weight in weights.items():
                for block in _blocks(segment, term):
                    lengths = self._lengths_in(segment)
                    for number, count in block:
                        scores[offset + number] += weight * count / (count + least + per_word * lengths[number])
        return scores

    def _lengths_in(self, segment: Any) -> list[int]:
        """Kept across refreshes, since a segment's passages never change."""
        name = segment.segment().segment_id()
        if name not in self._lengths:
            self._lengths[name] = [segment.doc_field_length(at, "terms") for at in range(segment.doc_count_all())]
        return self._lengths[name]

    def _excerpt(self, number: int) -> Excerpt:
        return Excerpt(*self._searcher.stored_fields(number)["excerpt"])


def _blocks(segment: Any, term: str) -> Iterator[Iterable[tuple[int, float]]]:
    """The passages with the term, and its count in each. Whoosh's public way costs four calls for every passage."""
    try:
        postings = segment.postings("terms", term)
    except TermNotFound:
        return
    deleted = segment.deleted_docs_set
    leaf = postings.child if deleted else postings
    while leaf.is_active():
        leaf.id(), leaf.weight()  # these read the block
        block = zip(leaf._ids, leaf._weights, strict=True)
        yield [each for each in block if each[0] not in deleted] if deleted else block
        leaf._next_block()


def _schema() -> Any:
    return fields.Schema(
        file=fields.ID(),
        excerpt=fields.STORED(),
        terms=fields.TEXT(analyzer=SpaceSeparatedTokenizer()),
        labels=fields.KEYWORD(),
        day=fields.ID(),
    )


def _merge_small(writer: Any, segments: list[Any]) -> list[Any]:
    """Merge only what edits leave behind. Whoosh's own policy can spend a minute on the commit of one note."""
    live = [segment for segment in segments if segment.doc_count()]
    small = [segment for segment in live if segment.doc_count() < SMALL_SEGMENT]
    if len(small) <= MOST_SMALL_SEGMENTS:
        return live
    for segment in small:
        with SegmentReader(writer.storage, writer.schema, segment) as reader:
            writer.add_reader(reader)
    return [segment for segment in live if segment.doc_count() >= SMALL_SEGMENT]
