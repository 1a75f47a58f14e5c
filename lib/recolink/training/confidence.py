"""Training the two classifiers: whether an answer is right, and whether a match is a name."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from recolink.compiled import Array
from recolink.linking import features
from recolink.linking.detection import detection_features, entity_confidence
from recolink.linking.model import Rankers, Scorer
from recolink.linking.ranking import Ranking
from recolink.release.knowledge_base import KnowledgeBase
from recolink.settings.train import TrainSettings
from recolink.spark.boosting import ROWS, fit_classifier, training_rows
from recolink.storage import Location
from recolink.training.rankers import spread, with_spans
from recolink.training.shards import Lesson, Shards

_BINS = pa.schema([("bin", pa.int64()), ("excess", pa.float64()), ("links", pa.int64())])
_MOST_TREES = 120
# Small leaves would be sure of too much.
_CAUTION = {"max_leaves": 24, "learning_rate": 0.07, "min_child_weight": 5, "reg_lambda": 5}


def train_confidence(
    examples: DataFrame, shards: Shards, rankers: Rankers, train: TrainSettings, models: Location
) -> Scorer:
    def rows(lessons: Iterator[tuple[KnowledgeBase, Lesson]]) -> Iterator[pa.RecordBatch]:
        for kb, lesson in lessons:
            ranking = Ranking.run(kb, lesson.reading, rankers)
            matrix, guess = ranking.confidence_features()
            yield training_rows(matrix, (ranking.answers() == lesson.answers)[ranking.top >= 0], guess)

    scorer = _fit(shards.map(with_spans(examples, "calibration"), rows, ROWS), train)
    scorer.save(models, "confidence", features.CONFIDENCE)
    return scorer


def train_detector(
    examples: DataFrame, shards: Shards, rankers: Rankers, confidence: Scorer, train: TrainSettings, models: Location
) -> None:
    def rows(lessons: Iterator[tuple[KnowledgeBase, Lesson]]) -> Iterator[pa.RecordBatch]:
        for kb, lesson in lessons:
            ranking = Ranking.run(kb, lesson.reading, rankers)
            matrix, guess = detection_features(ranking, entity_confidence(ranking, confidence))
            yield training_rows(matrix, is_marked(lesson), guess)

    scorer = _fit(shards.map(spread(examples.where(F.col("view") == "raw")), rows, ROWS), train)
    scorer.save(models, "detector", features.DETECTION)


def is_marked(lesson: Lesson) -> Array:
    """Whether each found occurrence covers the same tokens as a labelled mention."""
    tokens, found, examples = lesson.reading.tokens, lesson.reading.found, lesson.examples
    origin = tokens.text_start[pc.list_parent_indices(examples["starts"]).to_numpy()]
    first = np.searchsorted(tokens.end, origin + examples["starts"].flatten().to_numpy(), side="right")
    end = np.searchsorted(tokens.start, origin + examples["ends"].flatten().to_numpy())
    return np.isin(found.first_token << 32 | found.end_token, first << 32 | end)


def calibration_error(examples: DataFrame, shards: Shards, rankers: Rankers, confidence: Scorer) -> float | None:
    """The mean gap between confidence and accuracy on the validation mentions, over ten bins."""

    def bins(lessons: Iterator[tuple[KnowledgeBase, Lesson]]) -> Iterator[pa.Table]:
        for kb, lesson in lessons:
            ranking = Ranking.run(kb, lesson.reading, rankers)
            sure = entity_confidence(ranking, confidence)[ranking.top >= 0]
            right = (ranking.answers() == lesson.answers)[ranking.top >= 0]
            yield pa.table(
                {"bin": np.minimum(sure * 10, 9).astype(int), "excess": sure - right, "links": np.ones(len(sure), int)}
            )

    sums = shards.map(with_spans(examples, "validation"), bins, _BINS).groupBy("bin").sum("excess", "links").collect()
    return round(sum(abs(row[1]) for row in sums) / sum(row[2] for row in sums), 3) if sums else None


def _fit(rows: DataFrame, train: TrainSettings) -> Scorer:
    return Scorer(fit_classifier(rows, **train.boosting(min(train.trees, _MOST_TREES)) | _CAUTION))
