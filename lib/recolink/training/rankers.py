"""Training one round's ranker, and measuring it."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array
from recolink.linking import features
from recolink.linking.model import Rankers, Scorer, ranker_name
from recolink.linking.ranking import Ranking
from recolink.release.forest import Forest
from recolink.release.knowledge_base import KnowledgeBase
from recolink.release.network import Network
from recolink.settings.train import TrainSettings
from recolink.spark.boosting import ROWS, fit_ranker, training_rows
from recolink.spark.session import slots
from recolink.spark.shuffle import gather, scatter
from recolink.storage import Location
from recolink.tables.array_files import ROW_COUNT
from recolink.training.network import Contests, fit_network, narrowed
from recolink.training.shards import Lesson, Shards

_SCORES = pa.schema([(name, pa.int64()) for name in ("ambiguous", "by_prior", "ambiguous_right", "in_kb", "right")])
TREE_MENTIONS = 120_000
"""Beside a network, trees learn from about this many. More cost minutes, and add next to nothing."""
_LEAST_FOR_A_NETWORK = 10_000
_EASY_SHARE = 0.25
"""The local ranker sees this share of the rows that already trail the right answer by far."""


def with_spans(examples: DataFrame, split: str) -> DataFrame:
    return spread(examples.where((F.col("split") == split) & (F.col("view") != "raw")))


def spread(examples: DataFrame) -> DataFrame:
    """One partition for each slot, in a fixed order."""
    return examples.repartition(slots(examples.sparkSession), "id").sortWithinPartitions("turn", "shard", "id")


def train_ranker(
    examples: DataFrame, shards: Shards, train: TrainSettings, models: Location, number: int, without: str | None = None
) -> None:
    """Rounds alternate between two folds, so each learns from predictions for pages that the last did not see."""
    earlier, tasks = Rankers.load(models, number, shards.paper, without), slots(examples.sparkSession)
    available = features.GLOBAL if number else features.LOCAL
    names = features.select(available, shards.paper, [*train.without, *filter(None, [without])])
    columns = [available.index(name) for name in names]

    def rows(lessons: Iterator[tuple[KnowledgeBase, Lesson]]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        assert task is not None
        for matrix, right, offset, mention in lesson_rows(lessons, earlier, columns):
            yield training_rows(matrix, right, offset, mention * tasks + task.partitionId())

    fold, name = with_spans(examples, f"fold_{number % 2}"), ranker_name(number, without)
    mentions = fold.select(F.sum(F.size("starts"))).collect()[0][0] or 0
    # Later rounds have little left to correct, and another network would only slow linking down.
    network, share = Network.empty(), network_share(mentions) if number == 1 and not shards.paper else 0
    if share:
        blobs = scatter(
            fold, lambda texts: map(narrowed, rows(shards.open(texts))), "group", mentions * tasks, mentions
        )
        network = _train_network(blobs, models, name, names)
        fold = fold.where(F.pmod(F.xxhash64("id", F.lit("trees")), F.lit(mentions)) < TREE_MENTIONS)
    forest = fit_ranker(shards.map(fold, rows, ROWS), **train.boosting())
    blend(forest, network, share).save(models, name, names)


def _train_network(blobs: DataFrame, models: Location, name: str, columns: list[str]) -> Network:
    """One task learns it, and hands it over in the ranker's file."""

    def learn(ranges: Iterator[pa.Table]) -> Iterator[pa.Table]:
        if first := next(ranges, None):
            contests = Contests.of(table.sort_by("group") for table in chain([first], ranges))
            Scorer(Forest.from_xgboost(None), fit_network(contests)).save(models, name, columns)
            yield pa.table({"rows": [len(contests.right)]})

    learned = gather(blobs, learn, ROW_COUNT, partitions=1).collect()
    return Scorer.load(models, name, columns).network if learned else Network.empty()


def network_share(mentions: int) -> float:
    """Trees make more of few examples, and a network of many."""
    return 0.95 * mentions / (mentions + TREE_MENTIONS) if mentions >= _LEAST_FOR_A_NETWORK else 0


def blend(forest: Forest, network: Network, share: float) -> Scorer:
    weighted = forest._replace(leaves=forest.leaves * np.float32(1 - share))
    return Scorer(weighted, network._replace(last=network.last * np.float32(share)))


def lesson_rows(
    lessons: Iterable[tuple[KnowledgeBase, Lesson]], earlier: Rankers, columns: list[int]
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For the ranker after `earlier`: features, labels, offsets and mention numbers, where the answer has a rival."""
    numbered = 0
    for kb, lesson in lessons:
        ranking = Ranking.run(kb, lesson.reading, earlier)
        if earlier.by_round:
            ranking.look_around()
        mention = np.repeat(np.arange(len(lesson.answers)), np.diff(ranking.offsets))
        right = ranking.entity == lesson.answers[mention]
        kept = np.bincount(mention, right)[mention] > 0
        if not earlier.by_round and not earlier.paper:
            trails = ranking.offset < np.bincount(mention, ranking.offset * right)[mention] - 4
            kept &= ~trails | (np.random.default_rng(0).random(len(kept)) < _EASY_SHARE)
        rows = np.flatnonzero(kept & (np.bincount(mention, kept)[mention] > 1))
        yield ranking.features[rows][:, columns], right[rows], ranking.offset[rows], numbered + mention[rows]
        numbered += len(lesson.answers)


def validate(examples: DataFrame, shards: Shards, rankers: Rankers) -> dict[str, float | int]:
    """Accuracy in percent on the validation mentions whose answer is among the candidates, and the ambiguous ones."""

    def score(lessons: Iterator[tuple[KnowledgeBase, Lesson]]) -> Iterator[pa.Table]:
        for kb, lesson in lessons:
            offsets, entity, _ = lesson.reading.candidates
            ambiguous = lesson.ambiguous()
            right = (Ranking.run(kb, lesson.reading, rankers).answers() == lesson.answers) & (lesson.answers >= 0)
            by_prior = entity[offsets[:-1][ambiguous]] == lesson.answers[ambiguous]
            mention = np.repeat(np.arange(len(right)), np.diff(offsets))
            listed = np.bincount(mention, entity == lesson.answers[mention], len(right)) > 0
            counted = (ambiguous, by_prior, right & ambiguous, listed, right)
            yield pa.table([[mentions.sum()] for mentions in counted], schema=_SCORES)

    totals = shards.map(with_spans(examples, "validation"), score, _SCORES).groupBy().sum().collect()[0]
    ambiguous, by_prior, ambiguous_right, in_kb, right = (total or 0 for total in totals)
    figures = {"validation_mentions": in_kb, "accuracy": round(100 * right / max(in_kb, 1), 2)}
    if ambiguous:
        figures["on_ambiguous"] = round(100 * ambiguous_right / ambiguous, 2)
        figures["prior_on_ambiguous"] = round(100 * by_prior / ambiguous, 2)
    return figures
