"""Linking a DataFrame on the user's own Spark session."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType, StructType

from recolink.errors import RecolinkError
from recolink.linking.limits import check_document
from recolink.linking.linker import shared_linker
from recolink.records import BATCH_CHARACTERS
from recolink.release.home import Home
from recolink.sources.documents import spans_of
from recolink.storage import Location
from recolink.tables.links import LINK_FIELDS, beside_links


def link_dataframe(
    documents: DataFrame,
    home: str | os.PathLike[str],
    *,
    text: str = "text",
    mentions: str | None = None,
    keep: Sequence[str] | None = None,
    min_confidence: float | None = None,
    own_only: bool = False,
    release: str | None = None,
) -> DataFrame:
    """A row for each mention: the columns to `keep`, then those of a link and its release.

    `mentions` names a column of spans, `array<struct<start, end>>`, and by default is `mentions` if there is one. Where
    it is null, mentions are found. `keep` defaults to all the columns but these two. The release is fixed by this
    call. A null text has no links; a bad span or a text past the limits fails the job, and names the row.
    """
    mentions = mentions or ("mentions" if "mentions" in documents.columns else None)
    keep = [keep] if isinstance(keep, str) else keep
    kept = [name for name in documents.columns if name not in (text, mentions)] if keep is None else list(keep)
    for name in (text, *kept, *filter(None, [mentions])):
        if name not in documents.columns:
            raise RecolinkError(f"the DataFrame has no column '{name}', only {', '.join(documents.columns)}")
    if not isinstance(documents.schema[text].dataType, StringType):
        raise RecolinkError(f"the column '{text}' holds {documents.schema[text].dataType.simpleString()}, not strings")
    if taken := [name for name in kept if name.lower() in LINK_FIELDS.names]:
        raise RecolinkError(f"links have a column '{taken[0]}' of their own: rename it, or leave it out of `keep`")
    folder = Home.at(home).release(release)
    spans = _column(mentions) if mentions else F.lit(None).cast("string")
    # mapInArrow cannot take every name that a column may have, such as one with a dot.
    numbered = (_column(name).alias(f"_{number}") for number, name in enumerate(kept))
    rows = documents.select(*numbered, _column(text).alias("__text"), spans.alias("__mentions"))
    schema = StructType([*rows.schema.fields[:-2], *from_arrow_schema(LINK_FIELDS).fields])
    return rows.mapInArrow(partial(_link_batches, folder, min_confidence, own_only), schema).toDF(
        *kept, *LINK_FIELDS.names
    )


def _column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def _link_batches(
    release: Location, min_confidence: float | None, own_only: bool, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    linker = shared_linker(release)
    for batch in batches:
        kept = pa.table(batch).drop_columns(["__text", "__mentions"])
        first, characters, texts, spans = 0, 0, [], []
        for row, (cell, given) in enumerate(zip(batch["__text"], batch["__mentions"].to_pylist(), strict=True)):
            texts.append(text := cell.as_py() or "")
            try:
                spans.append(spans_of(given, text) if cell.is_valid else None)
                check_document(text, spans[-1])
            except RecolinkError as error:
                values = ", ".join(str(column[row]) for column in kept.columns)
                raise RecolinkError(f"the row ({values[:200]}): {error}") from None
            characters += len(text)
            if characters >= BATCH_CHARACTERS or row == len(batch) - 1:
                found = linker.link_batch(texts, spans, min_confidence, own_only)
                yield from beside_links(kept.slice(first, len(texts)), found, linker.release_id).to_batches()
                first, characters, texts, spans = row + 1, 0, [], []
