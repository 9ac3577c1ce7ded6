"""The time of a search over the socket, on both engines, beside the bare library on the same notes.

python -m benchmarks.search_speed [--keep FOLDER]
"""

import shutil
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import tantivy
from whoosh import analysis, fields, index, qparser

from benchmarks import generated
from benchmarks.homes import Data, parser, sizes
from benchmarks.measures import ms, percentile, seconds, show

HITS, QUERIES = 10, 100
Search = Callable[[str], list[str]]


def built(data: Data, name: str, build: Callable[[Path], None]) -> Path:
    folder, draft = data.folder / name, data.folder / "draft"
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        build(draft)
        draft.rename(folder)
    return folder


@contextmanager
def bare_whoosh(data: Data) -> Iterator[Search]:
    """Whole notes, stemmed, any word may match. It returns paths and cuts no snippets."""

    def build(folder: Path) -> None:
        schema = fields.Schema(path=fields.STORED(), text=fields.TEXT(analyzer=analysis.StemmingAnalyzer()))
        with index.create_in(folder, schema).writer(limitmb=512) as writer:
            for file in data.notes.rglob("*.md"):
                writer.add_document(path=file.name, text=file.read_text(encoding="utf-8"))

    opened = index.open_dir(built(data, "bare-whoosh", build))
    reading = qparser.QueryParser("text", opened.schema, group=qparser.OrGroup)
    with opened.searcher() as searcher:
        yield lambda text: [hit["path"] for hit in searcher.search(reading.parse(text), limit=HITS)]


@contextmanager
def bare_tantivy(data: Data) -> Iterator[Search]:
    def build(folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("path", stored=True, tokenizer_name="raw")
        schema.add_text_field("text", tokenizer_name="en_stem")
        writer = tantivy.Index(schema.build(), str(folder)).writer()
        for file in data.notes.rglob("*.md"):
            writer.add_document(tantivy.Document(path=file.name, text=file.read_text(encoding="utf-8")))
        writer.commit()
        writer.wait_merging_threads()

    opened = tantivy.Index.open(str(built(data, "bare-tantivy", build)))
    searcher = opened.searcher()
    yield lambda text: [
        searcher.doc(address)["path"][0]
        for _, address in searcher.search(opened.parse_query(text, ["text"]), HITS, count=False).hits
    ]


def main() -> None:
    for data in sizes(parser(__doc__).parse_args()):
        for engine, bare in (("tantivy", bare_tantivy), ("whoosh", bare_whoosh)):
            with data.home(engine) as home, bare(data) as library:
                searches = partial(home.client.search, limit=HITS), library
                warming, *queries = generated.queries(QUERIES + 1)
                assert searches[0](warming).hits and library(warming)
                ours, theirs = zip(*([seconds(partial(s, query)) for s in searches] for query in queries), strict=True)
            middle, baseline = statistics.median(ours), statistics.median(theirs)
            figures = f"median {ms(middle)}", f"p95 {ms(percentile(ours, 95))}"
            show(engine, *figures, f"bare library {ms(baseline)}", f"ratio {middle / baseline:.2f}")


if __name__ == "__main__":
    main()
