"""Work on one core: parsing, linking and starting up."""

import argparse
import gzip
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks import crawl
from benchmarks.speed.peers import Document, time_spacy, wikipedia2vec_detector
from benchmarks.speed.rows import Row, Section, Setup, duration, rate
from benchmarks.speed.timing import Timing, median, time_call, time_command, timed

from recolink import Linker
from recolink.records import BATCH_CHARACTERS

DOCUMENTS = 400
"""spaCy needs 20 seconds for these."""
_FIRST_LINK = "import sys, recolink; assert recolink.Linker.load(sys.argv[1]).link('He left Paris.', [(8, 13)], 0)"


def wikitext(setup: Setup) -> Iterator[Row]:
    from benchmarks.wikitext import measure

    with timed() as both:
        rates = measure(str(setup.data / "enwiki"), 40)
    ours, theirs = rates["recolink"], rates["wikiextractor"]
    yield Row("stages", "wikitext to prose and links", "MB/s", ours, [both], "CPU", "wikiextractor", theirs, 3)


def spans(setup: Setup) -> Iterator[Row]:
    documents = read_documents(setup.data / "gold-en/wiki-links.jsonl.gz")[:DOCUMENTS]
    yield from given_spans("stages", "given spans", Linker.load(setup.home), documents, target=20)


def given_spans(section: Section, work: str, linker: Linker, documents: list[Document], target: float) -> Iterator[Row]:
    mentions, peer = sum(len(given) for _, given in documents), ("spaCy's EntityLinker", time_spacy(linker, documents))
    ours = {"link": time_link(linker, documents), "link_batch": time_link_batch(linker, documents)}
    for method, timing in ours.items():
        yield rate(section, f"{work}, `{method}`", mentions, "mentions/s", timing, peer, target)


def text(setup: Setup) -> Iterator[Row]:
    pages = news_pages(setup.data)
    detect = wikipedia2vec_detector(setup.data / "enwiki", setup.work / "wikipedia2vec")
    ours = time_link(Linker.load(setup.home), [(page, None) for page in pages])
    whole = time_call(lambda: [detect(page) for page in pages])
    # It lower-cases its whole input at every token, so short pieces suit it far better.
    pieces = time_call(lambda: [detect(paragraph) for page in pages for paragraph in page.splitlines()])
    peer = "wikipedia2vec's detection alone"
    yield rate("stages", "text to links", len(pages), "pages/s", ours, (peer, whole), 5)
    yield rate("stages", "text to links, the peer fed paragraphs", len(pages), "pages/s", ours, (peer, pieces))


def warc(setup: Setup) -> Iterator[Row]:
    with timed() as both:
        printed = run_crawl_benchmark("speed", setup)
    theirs, ours, _ = map(float, re.findall(r"(\d+) pages a CPU second", printed))
    yield Row("stages", "WARC to links", "pages/s", ours, [both], "CPU", "Resiliparse's extraction alone", theirs, 0.25)


def run_crawl_benchmark(name: str, setup: Setup) -> str:
    """What it prints, without commas."""
    arguments = argparse.Namespace(home=str(setup.home), data=setup.data, seconds=240 * setup.scale)
    with redirect_stdout(io.StringIO()) as printed:
        getattr(crawl, name)(arguments, setup.scratch)
    return printed.getvalue().replace(",", "")


def start(setup: Setup) -> Iterator[Row]:
    yield duration("stages", "a new process to its first link", time_first_link(setup.home), target=3)


def time_first_link(home: Path) -> Timing:
    return median(time_command(sys.executable, "-c", _FIRST_LINK, home) for _ in range(5))


def time_link(linker: Linker, documents: Sequence[tuple]) -> Timing:
    """The median of three passes leaves out the first, which loads the kernels and maps the release's pages."""
    return median(time_call(lambda: [linker.link(*document) for document in documents]) for _ in range(3))


def time_link_batch(linker: Linker, documents: Sequence[tuple]) -> Timing:
    texts, given = zip(*documents, strict=True)
    size = max(1, BATCH_CHARACTERS * len(texts) // sum(map(len, texts)))
    batches = [(texts[first : first + size], given[first : first + size]) for first in range(0, len(texts), size)]
    return median(time_call(lambda: [linker.link_batch(*batch) for batch in batches]) for _ in range(3))


def read_documents(file: Path) -> list[Document]:
    return [(one["text"], [(span["start"], span["end"]) for span in one["mentions"]]) for one in read_lines(file)]


def news_pages(data: Path) -> list[str]:
    return [page["text"] for page in read_lines(data / "crawl/news-en.article-text.jsonl.gz")]


def read_lines(file: Path) -> list[dict]:
    with gzip.open(file) as lines:
        return list(map(json.loads, lines))
