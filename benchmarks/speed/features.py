"""The other features and the other ways in, each as a whole process on a small and a large input."""

import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.linking import run_crawl_benchmark, time_link_batch
from benchmarks.speed.rows import Row, Setup, duration, rate
from benchmarks.speed.timing import CORES, Timing, time_command, time_recolink, timed
from deltalake import DeltaTable

from recolink import Linker
from recolink.spark.jars import delta_package

_SMALL, _LARGE = "gold-en/reuters.jsonl.gz", "gold-en/wiki-links.jsonl.gz"
_DATAFRAME = """
import sys
from pyspark.sql import SparkSession
from recolink import link_dataframe
documents = SparkSession.builder.getOrCreate().read.json(sys.argv[2])
link_dataframe(documents, sys.argv[1]).write.parquet(sys.argv[3])
"""


def commands(setup: Setup) -> Iterator[Row]:
    """Those that need no Spark."""
    ten, large, home = _ten_documents(setup), setup.data / _LARGE, ("--home", setup.home)
    lines = {
        "`link`, 10 documents": ("link", "--input", ten, "--output", setup.scratch / "small"),
        "`link`, 1,000 articles": ("link", "--input", large, "--output", setup.scratch / "large"),
        "`evaluate`, 10 documents": ("evaluate", "--gold", ten),
        "`evaluate` with a report, 1,000 articles": ("evaluate", "--gold", large, "--report", setup.scratch / "r.html"),
        "`explain`, a sentence": ("explain", "Mercury is the closest planet to the Sun."),
        "`explain`, 100 articles": ("explain", "--input", large, "--documents", 100),
    }
    for work, line in lines.items():
        yield duration("features", work, time_recolink(*line, *home), target=30 if "`link`, 10 " in work else None)
    news, output = setup.data / "crawl/news-en.warc.gz", setup.scratch / "news"
    row = duration(
        "features", "`link`, 181 pages of WARC", time_recolink("link", *home, "--input", news, "--output", output)
    )
    pages = DeltaTable(output / "documents").to_pyarrow_dataset().count_rows()
    for table in ("links", "documents"):
        row.facts[f"{table}_bytes_a_page"] = (
            sum(file.stat().st_size for file in output.glob(f"{table}/**/*.parquet")) / pages
        )
    yield row


def spark(setup: Setup) -> Iterator[Row]:
    ten, job = _ten_documents(setup), Path(__file__).parents[2] / "jobs" / "link.py"
    submit = [Path(sys.executable).with_name("spark-submit"), "--conf", f"spark.pyspark.python={sys.executable}"]
    options = ("--home", setup.home, "--input", ten, "--output", setup.scratch / "submitted")
    submitted = time_command(*submit, "--packages", delta_package(), job, *options)
    yield duration("features", "`spark-submit jobs/link.py`, 10 documents", submitted, target=30)
    script = setup.scratch / "dataframe.py"
    script.write_text(_DATAFRAME)
    for size, file, target in (("10 documents", ten, 30), ("1,000 articles", setup.data / _LARGE, None)):
        timing = time_command(*submit, script, setup.home, file, setup.scratch / file.stem / "links")
        yield duration("features", f"`link_dataframe` with Spark's start, {size}", timing, target=target)


def large_crawl(setup: Setup) -> Iterator[Row]:
    with timed() as whole:
        printed = run_crawl_benchmark("spark", setup)
    found = re.search(r"(?s)alone: (\d+) .* (\d+) documents: (\d+) a second.* (\d+)% by CPU", printed)
    alone, documents, a_second, by_cpu = map(int, found.groups())
    spark = Timing(documents / a_second, documents / alone / (by_cpu / 100), whole.load)
    spark.others = max(0, whole.others - spark.cpu / whole.wall / CORES)  # `whole` takes Spark for another program.
    seconds, clock = (spark.wall * CORES, "wall") if spark.quiet else (spark.cpu, "CPU")
    work = f"`link` on Spark with its start, {documents:,} articles"
    yield Row("features", work, "articles/s a core", documents / seconds, [spark], clock, "`link_batch`", alone, 0.8)


def chinese(setup: Setup) -> Iterator[Row]:
    home, pairs, names = ("--home", setup.scratch / "home"), setup.data / "abbreviations", setup.scratch / "names.txt"
    validation = [line.partition("\t")[0] for line in (pairs / "d1-val.tsv").read_text().splitlines()]
    for file, size in (("cedict.tsv", "1,079"), ("d1-train.tsv", "75,724")):
        timing = time_recolink("train-abbreviator", *home, "--pairs", pairs / file)
        yield duration("features", f"`train-abbreviator`, {size} pairs", timing)
    for count in (10, len(validation)):
        names.write_text("\n".join(validation[:count]))
        yield duration(
            "features", f"`abbreviate`, {count:,} names", time_recolink("abbreviate", *home, "--input", names)
        )
    built = time_recolink("build-kb", *home, "--baike", setup.data / "baike/html-old.tar.xz")
    yield duration("features", "`build-kb --baike`, 282 saved pages", built)
    yield duration("features", "`train` on them", time_recolink("train", *home))
    news = setup.data / "crawl/news-zh.warc.gz"
    linked = time_recolink("link", *home, "--input", news, "--output", setup.scratch / "links")
    yield duration("features", "`link` with that home, 600 Chinese pages of WARC", linked)
    texts = DeltaTable(setup.scratch / "links/documents").to_pyarrow_dataset().to_table()["text"].to_pylist()
    timing = time_link_batch(Linker.load(home[1]), [(text, None) for text in texts])
    yield rate("features", "`link_batch` on their text", len(texts), "pages/s", timing)


def _ten_documents(setup: Setup) -> Path:
    file = setup.scratch / "ten.jsonl"
    file.write_bytes(b"".join(gzip.decompress((setup.data / _SMALL).read_bytes()).splitlines(keepends=True)[:10]))
    return file
