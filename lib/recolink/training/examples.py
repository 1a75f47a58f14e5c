"""The examples of a training run: from held-out pages, and from the user's gold files."""

import math
import random
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from recolink.errors import RecolinkError
from recolink.records import GoldDocument
from recolink.release.knowledge_base import Lexicon
from recolink.settings.train import TrainSettings
from recolink.sources.gold import read_gold
from recolink.spark.shuffle import map_batches
from recolink.storage import Location
from recolink.tables.corpus import Corpus
from recolink.tables.examples import EXAMPLES, Example, Split
from recolink.tables.held_out import Turns
from recolink.text.entity_types import entity_type
from recolink.text.names import bare_title
from recolink.training.labels import Subject, label_page
from recolink.training.passages import GOLD_SPLITS, choose_split, page_examples

_SCHEMA = pa.schema(map(EXAMPLES.arrow_schema.field, Example._fields))
_MENTIONS_A_PAGE = 100
_PAGES_FOR_DETECTION = 5000


def plan_turns(train: TrainSettings, pages: int) -> Turns:
    """One turn, unless the dump is too small to spare all the pages at once."""
    share, most = _pages_wanted(train) / max(pages, 1), train.held_out_share
    count = 1 if train.gold else min(math.ceil(share / most), int(1 / most))
    return Turns(range(count), min(share / count, most))


def _pages_wanted(train: TrainSettings) -> float:
    return _PAGES_FOR_DETECTION if train.gold else train.mentions / _MENTIONS_A_PAGE * 1.6  # Many pages have fewer.


def dump_examples(pages: DataFrame, corpus: Corpus, lexicon_folder: Location, train: TrainSettings) -> DataFrame:
    turns = plan_turns(train, corpus.totals.pages)
    held_out = len(turns.numbers) * turns.share * corpus.totals.pages
    # What a small dump lacks in pages must come from its long ones, which are few.
    mentions = int(_MENTIONS_A_PAGE * (1 if train.gold else _pages_wanted(train) / max(held_out, 1)) ** 2)

    def cut(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        lexicon, titles = Lexicon.open(lexicon_folder), corpus.titles()
        for batch in batches:
            examples: list[Example] = []
            for page, entity, links in zip(
                batch.drop_columns("links").to_pylist(), titles.resolve(batch["title"]), batch["links"], strict=True
            ):
                fields = links.values
                spans = np.stack(
                    [fields.field("start"), fields.field("end"), titles.resolve(fields.field("target"))], axis=1
                )
                kind = entity_type(corpus.language, page["title"], page["infobox"], page["categories"])
                subject = Subject(entity, [bare_title(page["title"]), *page["names"]], kind == "person")
                in_prose = spans[spans[:, 0] >= 0].astype(np.int64)
                labels = label_page(lexicon, corpus.language, page["text"], in_prose, subject)
                examples += page_examples(page["title"], page["text"], labels, mentions, news=train.model != "paper")
            yield _as_table(examples)

    examples = map_batches(pages.select("title", "text", "links", "names", "infobox", "categories"), cut, _SCHEMA)
    if train.gold:
        return examples.where(F.col("view") == "raw")
    return examples.where((F.col("view") == "raw") | (F.col("split") != "validation")) if train.validation else examples


def gold_examples(spark: SparkSession, corpus: Corpus, train: TrainSettings) -> DataFrame:
    """AIDA's one file gives its train part to `gold`, and testa to validation."""
    validation = [*read_gold(train.validation, "testa")] or [*read_gold(train.gold, "testa", only_part=True)]
    documents: list[tuple[Split, GoldDocument]] = [("validation", document) for document in validation]
    for document in read_gold(train.gold, "train"):
        chance = random.Random(document.id)
        while (split := choose_split(chance, GOLD_SPLITS)) == "validation" and validation:
            pass
        documents.append((split, document))
    rows = [
        (
            document.id,
            split,
            document.text,
            [*map(list, document.mentions)],
            [title or "" for title in document.entities],
        )
        for split, document in documents
    ]

    def resolve(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        titles = corpus.titles()
        for batch in batches:
            examples = []
            for row in batch.to_pylist():
                starts, ends = ([span[side] for span in row["spans"]] for side in (0, 1))
                entities = titles.resolve_typed(row["titles"]).tolist()
                examples.append(
                    Example(row["id"], row["split"], "gold", row["text"], starts, ends, entities, [-1] * len(starts))
                )
            yield _as_table(examples)

    schema = "id string, split string, text string, spans array<array<int>>, titles array<string>"
    return map_batches(spark.createDataFrame(rows, schema), resolve, _SCHEMA)


def count_gold(gold: DataFrame, train: TrainSettings) -> dict[str, int]:
    """Mentions whose title is no entity's teach the model to answer null. Files of nothing else are a mistake."""
    entities = gold.select(F.explode("entities").alias("entity"))
    mentions, known = entities.select(F.count("entity"), F.count(F.when(F.col("entity") >= 0, 1))).collect()[0]
    if not known:
        files = ", ".join([*train.gold, *train.validation])
        raise RecolinkError(f"{files}: none of the {mentions:,} mentions has the title of an entity in this build")
    return {"gold_mentions": mentions, "gold_mentions_without_entity": mentions - known}


def _as_table(examples: list[Example]) -> pa.Table:
    return pa.Table.from_pylist([example._asdict() for example in examples], _SCHEMA)
