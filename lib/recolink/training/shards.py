"""Examples meet the knowledge base through a join: each shard gets the entities that its mentions may need."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array
from recolink.linking.candidates import Column
from recolink.linking.reading import Reading
from recolink.release.knowledge_base import Entities, KnowledgeBase, Lexicon
from recolink.spark.shuffle import map_batches, slices
from recolink.storage import Location
from recolink.tables.corpus import Corpus
from recolink.tables.entity_arrays import write_entity_arrays

MENTIONS_A_SHARD = 300_000
_EXAMPLES_AT_ONCE = 96
_NEEDED = pa.schema(
    [("shard", pa.int32()), ("ids", pa.list_(pa.int32())), ("mentions", pa.int64()), ("ambiguous", pa.int64())]
)


class Lesson(NamedTuple):
    """Some examples of one shard, read."""

    examples: pa.RecordBatch
    turn: int
    shard: int
    reading: Reading
    answers: Array
    """The right entity of each given mention."""

    def ambiguous(self) -> Array:
        """For each given mention, whether the answer is one of two or more entities seen under its very name."""
        offsets, entity, found = self.reading.candidates
        count = len(self.answers)
        mention, seen = (
            np.repeat(np.arange(count), np.diff(offsets[: count + 1])),
            found[: offsets[count], Column.prior] > 0,
        )
        is_answer = entity[: len(mention)] == self.answers[mention]
        return (np.bincount(mention, seen, count) > 1) & (np.bincount(mention, seen & is_answer, count) > 0)


@dataclass(frozen=True)
class Shards:
    folder: Location
    corpus: Corpus
    paper: bool

    def lexicon_folder(self, turn: int) -> Location:
        """Of the lexicon that was made without the pages of this turn."""
        return self.folder / f"turn-{turn}"

    def join(self, examples: DataFrame, turn: int, entity_rows: DataFrame, count: int) -> dict[str, int]:
        """Write the entities of each of a turn's `count` shards."""

        def needed(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
            for lesson in self._lessons(batches, cache(self._lexicon)):
                ids = lesson.reading.entities()
                counts = {"mentions": [len(lesson.answers)], "ambiguous": [lesson.ambiguous().sum()]}
                yield pa.table({"shard": [lesson.shard], "ids": [ids], **counts})

        lessons = map_batches(examples.where(F.col("turn") == turn), needed, _NEEDED).persist()
        mentions, ambiguous = lessons.groupBy().sum("mentions", "ambiguous").collect()[0]
        rows = lessons.select("shard", F.explode("ids").alias("id")).distinct().join(entity_rows, "id")
        joined = write_entity_arrays(rows, self.corpus, partial(self._folder_of, turn), count)
        lessons.unpersist()
        return {"mentions": mentions or 0, "ambiguous": ambiguous or 0, "candidate_entities": joined}

    def map(
        self,
        examples: DataFrame,
        function: Callable[[Iterator[tuple[KnowledgeBase, Lesson]]], Iterable[pa.Table | pa.RecordBatch]],
        schema: pa.Schema,
    ) -> DataFrame:
        def run(batches: Iterator[pa.RecordBatch]) -> Iterable[pa.Table | pa.RecordBatch]:
            return function(self.open(batches))

        return map_batches(examples, run, schema)

    def open(self, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[KnowledgeBase, Lesson]]:
        lexicon_of = cache(self._lexicon)

        @cache
        def kb_of(turn: int, shard: int) -> KnowledgeBase:
            return KnowledgeBase(lexicon_of(turn), Entities(self._folder_of(turn, shard)), self.corpus.totals)

        return ((kb_of(lesson.turn, lesson.shard), lesson) for lesson in self._lessons(batches, lexicon_of))

    def _lexicon(self, turn: int) -> Lexicon:
        return Lexicon.open(self.lexicon_folder(turn))

    def _folder_of(self, turn: int, shard: int) -> Location:
        return self.lexicon_folder(turn) / f"shard-{shard}"

    def _lessons(self, batches: Iterable[pa.RecordBatch], lexicon_of: Callable[[int], Lexicon]) -> Iterator[Lesson]:
        for batch in batches:
            for turn, shard in dict.fromkeys(zip(batch["turn"].to_pylist(), batch["shard"].to_pylist(), strict=True)):
                lexicon = lexicon_of(turn)
                of_shard = batch.filter(pc.and_(pc.equal(batch["turn"], turn), pc.equal(batch["shard"], shard)))
                for examples in slices([of_shard], _EXAMPLES_AT_ONCE):
                    rows = zip(*(examples[name].to_pylist() for name in ("view", "starts", "ends")), strict=True)
                    spans = [
                        None if view == "raw" else list(zip(starts, ends, strict=True)) for view, starts, ends in rows
                    ]
                    given = examples.filter(pc.not_equal(examples["view"], "raw"))
                    hidden, answers = (given[name].flatten().to_numpy() for name in ("hidden", "entities"))
                    reading = Reading(
                        lexicon, self.corpus.language, examples["text"].to_pylist(), spans, not self.paper, hidden
                    )
                    yield Lesson(examples, turn, shard, reading, answers)
