"""A shuffle of whole Arrow tables.

Rows that Python makes and Python consumes cross the JVM as a few large blobs, which it copies without decoding.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

_GATHER_BYTES = 32 << 20
_BLOB_BYTES = 96 << 10  # Spark 3.5 batches by rows alone, and a batch must stay under 2 GB.
_ROWS_A_BUCKET = 250_000
_BLOBS = pa.schema([("bucket", pa.int32()), ("blob", pa.binary())])


def map_batches(
    rows: DataFrame,
    function: Callable[[Iterator[pa.RecordBatch]], Iterable[pa.Table | pa.RecordBatch]],
    schema: pa.Schema,
) -> DataFrame:
    """`mapInArrow` for a function that may give tables, with the columns of `schema` in any order and castable type."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for result in function(batches):
            if result.num_rows:
                yield from pa.table(result).select(schema.names).cast(schema).to_batches()

    return rows.mapInArrow(run, from_arrow_schema(schema))


def slices(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    return (batch.slice(first, rows) for batch in batches for first in range(0, batch.num_rows, rows))


def scatter(
    rows: DataFrame, produce: Callable[[Iterator[pa.RecordBatch]], Iterable[pa.Table]], by: str, below: int, size: int
) -> DataFrame:
    """Cut what `produce` makes into ranges of the column `by`, whose values spread evenly from 0 to `below`.

    `size` is about how many rows there will be. It sets the number of ranges, so that each fits in memory.
    """
    tasks = _shuffle_partitions(rows)
    width = below // min(math.ceil(max(size // _ROWS_A_BUCKET, 32) / tasks) * tasks, 8192) + 1

    def send(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        for table in _gathered(produce(batches)):
            buckets = (table[by].to_numpy() // width).astype(np.int16)
            order = np.argsort(buckets, kind="stable")
            table, step = table.take(order), max(1, _BLOB_BYTES * len(table) // table.nbytes)
            numbers, starts = np.unique(buckets[order], return_index=True)
            parts = [
                (int(number), _to_bytes(table.slice(first, min(step, end - first))))
                for number, start, end in zip(numbers, starts, [*starts[1:], len(table)], strict=True)
                for first in range(start, end, step)
            ]
            yield pa.table(list(zip(*parts, strict=True)), schema=_BLOBS)

    return map_batches(rows, send, _BLOBS)


def gather(
    blobs: DataFrame,
    consume: Callable[[Iterator[pa.Table]], Iterable[pa.Table]],
    schema: pa.Schema,
    partitions: int | None = None,
) -> DataFrame:
    """`consume` gets one table for each range of its task, lowest first. Rows within a range are in no order."""

    def ranges(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        parts = (pair for batch in batches for pair in zip(batch["bucket"].to_pylist(), batch["blob"], strict=True))
        for _, group in groupby(parts, itemgetter(0)):
            yield pa.concat_tables(
                pa.ipc.open_stream(blob.as_buffer()).read_all() for _, blob in group
            ).combine_chunks()

    partitions = partitions or _shuffle_partitions(blobs)
    dealt = blobs.repartition(partitions, F.expr(_in_turn(blobs.sparkSession, partitions)))
    return map_batches(dealt.sortWithinPartitions("bucket"), lambda batches: consume(ranges(batches)), schema)


@cache
def _in_turn(spark: SparkSession, partitions: int) -> str:
    """SQL for a key that deals the ranges out in turn. By their own hash, some tasks would get five and others none."""
    if partitions == 1:
        return "bucket"
    tried = spark.range(32 * partitions, numPartitions=1).select(F.pmod(F.hash("id"), F.lit(partitions)), "id")
    keys = {partition: f"{key}L" for partition, key in tried.collect()}
    return f"array({', '.join(keys.values())})[bucket % {len(keys)}]"


def _shuffle_partitions(rows: DataFrame) -> int:
    given = str(rows.sparkSession.conf.get("spark.sql.shuffle.partitions"))
    return int(given) if given.isdecimal() else 200  # Databricks also takes `auto`.


def _gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for table in filter(len, tables):
        waiting.append(table)
        size += table.nbytes
        if size >= _GATHER_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


def _to_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
