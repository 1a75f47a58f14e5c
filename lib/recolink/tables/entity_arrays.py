"""The `entities` arrays: entities joined with their link sets and word lists, for a release or a training shard."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array, kernel
from recolink.linking.spelling import MAX_SPELLING
from recolink.release.arrays import flatten, write_group
from recolink.release.knowledge_base import ENTITY_TYPES
from recolink.spark.shuffle import map_batches
from recolink.storage import Location
from recolink.tables.array_files import ROW_COUNT
from recolink.tables.corpus import Corpus
from recolink.text.alphabet import SYMBOL
from recolink.text.names import bare_title
from recolink.text.tokens import AFTER_BREAK, NUMBER, Tokens, spelling_key, tokenize

_WORD_LISTS = ("description", "context", "topic", "neighbours", "usage")
_LISTS = ("in_links", "out_links", *_WORD_LISTS)
_SCHEMA = pa.schema(
    [
        ("id", pa.int32()),
        ("title", pa.string()),
        ("page_id", pa.int64()),
        ("has_page", pa.bool_()),
        ("qid", pa.string()),
        ("own_id", pa.string()),
        ("type", pa.int8()),
        ("link_count", pa.int32()),
        ("spelling", pa.uint16()),
        ("letters", pa.list_(pa.uint16())),  # The folded letters of the title, without its qualifier.
        ("title_words", pa.list_(pa.int32())),
        ("name_words", pa.int32()),  # How many of those come before the qualifier.
        ("title_form", pa.int32()),
        *(field for name in _LISTS for field in ((name, pa.list_(pa.int32())), (f"{name}_size", pa.int32()))),
    ]
)


def join_entities(entities: DataFrame, *by_entity: DataFrame) -> DataFrame:
    """Rows of `entities` with the columns of `link_sets`, `descriptions` and `contexts`, null where they have none."""
    rows = entities.drop("link_count").withColumn("own_id", F.lit(None).cast("string"))
    for table in by_entity:
        rows = rows.join(table.withColumnRenamed("entity", "id"), "id", "left")
    return rows


def write_entity_arrays(rows: DataFrame, corpus: Corpus, folder_of: Callable[[int], Location], shards: int) -> int:
    """`rows` has a `shard` column too. One task writes each shard, and streams it."""

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        alphabet = corpus.alphabet()
        parts = (
            (shard, batch.filter(pc.equal(batch["shard"], shard)))
            for batch in batches
            for shard in pc.unique(batch["shard"]).to_pylist()
        )
        for shard, group in groupby(parts, itemgetter(0)):
            tables = (_flat_columns(batch, corpus, alphabet) for _, batch in group)
            yield pa.table({"rows": [write_group(folder_of(shard), "entities", _SCHEMA, tables)]})

    for shard in range(shards):  # A shard without rows gets no task.
        write_group(folder_of(shard), "entities", _SCHEMA, [])
    ordered = rows.repartition(4 * shards if shards > 1 else 1, "shard").sortWithinPartitions("shard", "id")
    return sum(written.rows for written in map_batches(ordered, write, ROW_COUNT).collect())


def _flat_columns(batch: pa.RecordBatch, corpus: Corpus, alphabet: Array) -> pa.Table:
    columns = {}
    for field in (field for field in _SCHEMA if field.name in batch.schema.names):
        column = batch[field.name]
        if field.name in _WORD_LISTS:
            data, offsets = flatten(column.fill_null(b""))
            column = pa.ListArray.from_arrays(np.asarray(offsets) // 4, np.frombuffer(data.tobytes(), np.int32))
        elif field.name == "type":
            column = pc.index_in(column, pa.array(ENTITY_TYPES))
        empty: object = [] if pa.types.is_list(field.type) else "" if field.type == pa.string() else 0
        columns[field.name] = column.fill_null(empty) if column.null_count else column
    titles = batch["title"].to_pylist()
    tokens = tokenize(titles, corpus.language, alphabet)
    name_end = tokens.text_start[:-1] + [len(bare_title(title)) for title in titles]
    offsets, letters, columns["name_words"], columns["title_form"], columns["spelling"] = _read_titles(tokens, name_end)
    columns["letters"] = pa.ListArray.from_arrays(offsets, letters)
    columns["title_words"] = pa.ListArray.from_arrays(tokens.text_tokens.astype(np.int32), tokens.word)
    return pa.table(columns)


@kernel
def _read_titles(tokens: Tokens, name_end: Array) -> tuple[Array, Array, Array, Array, Array]:
    """A title's form is its last word, or that it has a comma or one word only, and whether a number opens it."""
    offsets, letters = np.zeros(len(name_end) + 1, np.int32), np.empty(len(tokens.folded), np.uint16)
    name_words, form, count = np.zeros(len(name_end), np.int32), np.zeros(len(name_end), np.int32), 0
    spelling = np.zeros(len(name_end), np.uint16)
    for title in range(len(name_end)):
        spelling[title] = spelling_key(tokens, tokens.text_start[title], name_end[title])
        for at in range(tokens.text_start[title], name_end[title]):
            if tokens.classes[at] >= SYMBOL and count - offsets[title] < MAX_SPELLING:
                letters[count] = tokens.folded[at]
                count += 1
        offsets[title + 1] = count
        first, end = tokens.text_tokens[title], tokens.text_tokens[title + 1]
        if end - first > 1:
            form[title] = 2 * tokens.word[end - 1] + (tokens.shape[first] & NUMBER != 0)
        for token in range(first, end):
            if tokens.start[token] < name_end[title]:
                name_words[title] += 1
                form[title] = 1 if token > first and tokens.shape[token] & AFTER_BREAK else form[title]
    return offsets, letters[:count], name_words, form, spelling
