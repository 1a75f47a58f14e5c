"""Training an abbreviator: a proposer on all pairs, and a reranker on the lists of proposers that did not see them."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from recolink.abbreviation.abbreviator import BATCH
from recolink.abbreviation.choices import Choices
from recolink.abbreviation.keys import KeyTable, combine
from recolink.abbreviation.model import Evidence, Model
from recolink.abbreviation.names import Names
from recolink.abbreviation.pairs import Example
from recolink.abbreviation.proposer import Proposer, gold_choices
from recolink.abbreviation.usage import Usage
from recolink.compiled import Array
from recolink.spark.boosting import ROWS_SCHEMA, fit_classifier, training_rows
from recolink.training.abbreviator_examples import name_draw

log = logging.getLogger(__name__)

FOLDS = 4
_LEAST_LOG_ODDS = -6.0  # Rows below this are many, and teach little.
_PAIRS_A_TREE, _LEAST_TREES, _MOST_TREES = 150, 20, 500
_MOST_RATE, _TOTAL_RATE = 0.1, 30
_RERANKER = {
    "max_depth": 8,
    "max_bin": 64,
    "subsample": 0.7,
    "colsample_bytree": 0.2,
    "min_child_weight": 20,
    "reg_lambda": 50,
}


def train_abbreviator(spark: SparkSession, examples: Sequence[Example], usage: Usage, formulas: Sequence[str]) -> Model:
    log.info("abbreviator: learning from %s pairs", f"{len(examples):,}")
    gold = gold_choices(examples)
    proposer, evidence = Proposer.train(gold, formulas), Evidence.of(gold, usage)
    features, _ = evidence.features(proposer.propose(Names([examples[0].name])))
    shared = spark.sparkContext.broadcast((examples, formulas, evidence))

    def listed(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for fold in batch["id"].to_pylist():
                yield from held_out_rows(fold, *shared.value)

    trees = min(max(len(examples) // _PAIRS_A_TREE, _LEAST_TREES), _MOST_TREES)
    log.info("abbreviator: fitting a reranker of %d trees on the lists of %d folds", trees, FOLDS)
    rows = spark.range(FOLDS, numPartitions=FOLDS).mapInArrow(listed, ROWS_SCHEMA)
    reranker = fit_classifier(rows, n_estimators=trees, learning_rate=min(_MOST_RATE, _TOTAL_RATE / trees), **_RERANKER)
    shared.destroy()
    return Model(proposer, evidence, reranker, np.array(features))


def held_out_rows(
    fold: int, examples: Sequence[Example], formulas: Sequence[str], evidence: Evidence
) -> Iterator[pa.RecordBatch]:
    """The lists of the names of one fold, by a proposer that has learned from the other folds."""
    held_out: list[Example] = []
    others: list[Example] = []
    for one in examples:
        (held_out if int(name_draw(one.name) * FOLDS) == fold else others).append(one)
    if not others or not held_out:
        return
    proposer = Proposer.train(gold_choices(others), formulas)
    answers = gold_choices(held_out)
    # One list for each name, in which all its abbreviations are right.
    right = KeyTable(np.unique(_pair_keys(answers)))
    names = list(dict.fromkeys(one.name for one in held_out))
    for first in range(0, len(names), BATCH):
        proposals = proposer.propose(Names(names[first : first + BATCH]))
        features, labels = evidence.features(proposals)[1], right.numbers(_pair_keys(proposals.choices)) > 0
        rows = proposals.log_odds > _LEAST_LOG_ODDS
        yield training_rows(features[rows], labels[rows], proposals.log_odds[rows])


def _pair_keys(choices: Choices) -> Array:
    return combine(choices.names.key[choices.name], choices.key)
