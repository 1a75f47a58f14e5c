"""The names that the user's alias files give to entities."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark.sql import SparkSession

from recolink.sources.aliases import read_aliases
from recolink.sources.page_batches import in_batches
from recolink.spark.delta import Table
from recolink.spark.tasks import map_each
from recolink.storage import Location
from recolink.tables.build_rejects import Ledger

ALIASES = Table("aliases", pa.schema([("alias", pa.string()), ("entity", pa.string()), ("count", pa.int64())]))


def check_alias_files(files: Iterable[Location]) -> None:
    """Refuse a wrong file before the dump is read."""
    for file in files:
        next(read_aliases(file), None)


def write_aliases(spark: SparkSession, files: Sequence[Location], ledger: Ledger) -> int:
    def read(file: Location) -> Iterator[pa.RecordBatch]:
        with ledger.tally("aliases") as tally:
            aliases = tally.sift(read_aliases(file))
            yield from in_batches(aliases, ALIASES.arrow_schema, lambda _: 100)

    return ALIASES.write(map_each(spark, files, read, ALIASES.arrow_schema), ledger.build)
