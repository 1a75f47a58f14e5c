"""Baike crawls to the table of pages: entries first, then an index of their names, which gives them their links."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby, islice
from operator import attrgetter, itemgetter

import pyarrow as pa
from pyarrow import fs
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.baike import name_index
from recolink.sources.baike.entries import ENTRY_SCHEMA, Entry
from recolink.sources.baike.files import read_part
from recolink.sources.baike.pages import pages_of
from recolink.sources.baike.tasks import Part, plan_tasks
from recolink.sources.baike.triples import MAX_TRIPLES, entry_of_subject
from recolink.sources.page_batches import PAGE_SCHEMA, Tally, in_batches
from recolink.spark.session import slots
from recolink.spark.shuffle import map_batches, scatter, slices
from recolink.spark.tasks import map_each
from recolink.storage import Location
from recolink.tables.array_files import write_arrays
from recolink.tables.build_rejects import Ledger
from recolink.tables.pages import write_pages

_NAMES_AN_ENTRY = 4
_ENTRIES_AT_ONCE = 256
_TRIPLES_A_TASK = 100_000  # Groups of them.
_FIRST_MADE_ID = 10**15  # Above Baike's own ids. Made ones stay exact in JSON.


def write_baike_pages(spark: SparkSession, files: Mapping[Location, fs.FileInfo], ledger: Ledger) -> dict[str, int]:
    plan = plan_tasks({file: info.size for file, info in files.items()})
    entries = ledger.keep(map_each(spark, plan, partial(_read, ledger), ENTRY_SCHEMA), "entries")
    sizes = dict(map(tuple, entries.groupBy("kind").count().collect()))
    if not sizes:
        reasons = "".join(f"; {count:,} rejected: {reason}" for reason, count in ledger.totals()[1].most_common(2))
        raise RecolinkError(f"{next(iter(files))}: no Baike entries in UTF-8 found{reasons}")
    if "triples" in sizes:
        tasks = max(slots(spark), sizes["triples"] // _TRIPLES_A_TASK)
        triples = entries.where(F.col("kind") == "triples").select("name", "place", "facts")
        triples = triples.repartition(tasks, "name").sortWithinPartitions("name", "place")
        subjects = ledger.keep(map_batches(triples, partial(_gather, ledger), ENTRY_SCHEMA), "subjects")
        entries = entries.where(F.col("kind") != "triples").union(subjects)
    entries = _with_titles_and_ids(entries)
    _write_index(entries, sum(sizes.values()), ledger.scratch)
    return write_pages(spark, map_batches(entries, partial(_link, ledger.scratch), PAGE_SCHEMA), ledger)


def _read(ledger: Ledger, parts: list[Part]) -> Iterator[pa.RecordBatch]:
    with ledger.tally("entries") as tally:
        yield from _batches((entry for part in parts for entry in tally.sift(read_part(part))), tally)


def _gather(ledger: Ledger, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    def entries(tally: Tally) -> Iterator[Entry]:
        rows = (row for batch in slices(batches, _ENTRIES_AT_ONCE) for row in batch.to_pylist())
        for subject, group in groupby(rows, itemgetter("name")):
            triples = ((fact["name"], fact["value"]) for row in group for fact in row["facts"])
            entry = entry_of_subject(subject, islice(triples, MAX_TRIPLES))
            for triple in triples:
                tally.reject(Reject("", subject, "too many triples", " ".join(triple)[:1000]))
            if entry:
                yield entry

    with ledger.tally("subjects") as tally:
        yield from _batches(entries(tally), tally)


def _batches(entries: Iterable[Entry], tally: Tally) -> Iterator[pa.RecordBatch]:
    named = (
        entry if entry.has_usable_name else Reject("", entry.name[:1000], "empty or overlong title")
        for entry in entries
    )
    return in_batches(tally.sift(named), ENTRY_SCHEMA, attrgetter("size"))


def _with_titles_and_ids(entries: DataFrame) -> DataFrame:
    """Where only their ids tell senses apart, the id is the sense's label."""
    has_id = F.col("lemma_id") > 0
    ids = entries.where(has_id).groupBy("title").agg((F.min("lemma_id") != F.max("lemma_id")).alias("is_shared"))
    labelled = F.concat("title", F.lit("（"), "lemma_id", F.lit("）"))
    made_id = F.pmod(F.xxhash64("title"), F.lit(8 * _FIRST_MADE_ID)) + _FIRST_MADE_ID
    return entries.join(ids.where("is_shared"), "title", "left").withColumns(
        {
            "title": F.when(F.col("is_shared") & has_id, labelled).otherwise(F.col("title")),
            "page_id": F.when(has_id, F.col("lemma_id")).otherwise(made_id),
            "categories": F.array_distinct("categories"),
            "names": F.array_distinct("names"),
        }
    )


def _write_index(entries: DataFrame, count: int, folder: Location) -> None:
    heads = entries.withColumns(
        {"head": F.substring("text", 1, name_index.HEAD_CHARACTERS), "length": F.length("text")}
    )
    blobs = scatter(
        heads.drop("text", "links", "categories"),
        lambda batches: map(name_index.index_rows, batches),
        by="key",
        below=2**63,
        size=count * _NAMES_AN_ENTRY,
    )
    write_arrays(blobs, lambda ranges: map(name_index.arrange, ranges), folder, name_index.GROUP, name_index.SCHEMA)


def _link(folder: Location, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    index = name_index.NameIndex.open(folder)
    return (pages_of(entries, index) for entries in slices(batches, _ENTRIES_AT_ONCE))
