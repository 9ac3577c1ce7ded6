"""nDCG@10 of `search_notes` in a real daemon, beside bare Whoosh, on data sets in BEIR's layout.

python benchmarks/search.py DATA/scifact DATA/capretrieval-zh [--engine tantivy] [--semantic URL]
"""

import argparse
import json
import math
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from whoosh import analysis, fields, index, query

from reach_daemon.paths import Home
from reach_daemon.sdk import Client, launch

DEPTH = 10
HAN = re.compile(r"[\u4e00-\u9fff]+")

Search = Callable[[str], list[str]]


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_questions(data: Path) -> list[tuple[str, dict[str, int]]]:
    """Each query that has a relevant document, with the grades of those."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (data / "qrels/test.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        question, document, grade = line.split("\t")
        if int(grade):
            grades[question][document] = int(grade)
    return [(row["text"], grades[row["_id"]]) for row in read_rows(data / "queries.jsonl") if row["_id"] in grades]


def ndcg(ranking: list[str], grades: dict[str, int]) -> float:
    def gain(values: list[int]) -> float:
        return sum(value / math.log2(rank + 2) for rank, value in enumerate(values[:DEPTH]))

    return gain([grades.get(document, 0) for document in ranking]) / gain(sorted(grades.values(), reverse=True))


@contextmanager
def bare_whoosh(corpus: list[dict[str, str]], folder: Path) -> Iterator[Search]:
    """Whole documents, Whoosh's stemming analyser, terms joined by OR, and Chinese as characters and pairs."""

    def spaced(text: str) -> str:
        return HAN.sub(lambda run: f" {' '.join([*run[0], *re.findall('(?=(..))', run[0])])} ", text)

    analyser = analysis.StemmingAnalyzer(minsize=1)
    built = index.create_in(folder, fields.Schema(id=fields.STORED(), text=fields.TEXT(analyzer=analyser)))
    with built.writer() as writer:
        for row in corpus:
            writer.add_document(id=row["_id"], text=spaced(f"{row['title']} {row['text']}"))

    def search(text: str) -> list[str]:
        terms = [query.Term("text", term) for term in {token.text for token in analyser(spaced(text))}]
        return [hit["id"] for hit in searcher.search(query.Or(terms), limit=DEPTH)]

    with built.searcher() as searcher:
        yield search


@contextmanager
def reach(corpus: list[dict[str, str]], folder: Path, options: argparse.Namespace) -> Iterator[Search]:
    """One note for each document."""
    (folder / "notes").mkdir()
    for row in corpus:
        heading = f"# {row['title']}\n\n" if row["title"] else ""
        (folder / "notes" / f"{row['_id']}.md").write_text(f"{heading}{row['text']}\n", encoding="utf-8")
    home = Home.at(folder)
    model = f"url = {json.dumps(options.semantic)}" if options.semantic else 'provider = "none"'
    home.settings.write_text(
        f'[[notes]]\npath = "notes"\n[briefing]\nenabled = false\n[model]\n{model}\n'
        f'[search]\nengine = "{options.engine}"\nsemantic = {json.dumps(bool(options.semantic))}\n'
    )
    try:
        with Client(home) as client:
            while problems := client.sync().problems:
                if "to go" not in problems[0].message:
                    raise SystemExit(problems[0].message)
            yield lambda text: [hit.path.removesuffix(".md") for hit in client.search(text, DEPTH).hits]
    finally:
        launch.stop(home)


def measure(search: Search, questions: list[tuple[str, dict[str, int]]]) -> str:
    scores, seconds = [], []
    for text, grades in questions:
        started = time.perf_counter()
        ranking = search(text)
        seconds.append(time.perf_counter() - started)
        scores.append(ndcg(ranking, grades))
    return f"nDCG@{DEPTH} {statistics.mean(scores):.3f}, median query {statistics.median(seconds) * 1000:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="a folder with corpus.jsonl, queries.jsonl and qrels/")
    parser.add_argument("--engine", choices=["whoosh", "tantivy"], default="whoosh")
    parser.add_argument("--semantic", metavar="URL", help="a model server with an embedding model")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    systems: dict[str, Callable[..., AbstractContextManager[Search]]] = {
        "search_notes": partial(reach, options=options)
    }
    systems |= {} if options.no_baseline else {"bare Whoosh": bare_whoosh}
    for data in options.data:
        corpus, questions = read_rows(data / "corpus.jsonl"), read_questions(data)
        print(f"{data.name}: {len(corpus)} documents, {len(questions)} queries")
        for name, system in systems.items():
            started = time.perf_counter()
            with tempfile.TemporaryDirectory() as folder, system(corpus, Path(folder)) as search:
                built = time.perf_counter() - started
                print(f"  {name}: {measure(search, questions)}, built in {built:.1f} s", flush=True)


if __name__ == "__main__":
    main()
