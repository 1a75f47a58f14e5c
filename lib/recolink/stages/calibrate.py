"""The confidence of an answer, and the detector of names in raw text."""

from recolink.linking.model import Rankers
from recolink.stages.features import shards_of
from recolink.stages.job import Counts, Job
from recolink.stages.rank import kept_rounds
from recolink.tables.examples import EXAMPLES
from recolink.training.confidence import calibration_error, train_confidence, train_detector


def run(job: Job) -> Counts:
    if reason := job.build.counts("features").get("skipped"):
        return {"skipped": reason}
    examples, shards = EXAMPLES.read(job.spark, job.build.folder), shards_of(job)
    train, models = job.settings.train, job.build.models
    rankers = Rankers.load(models, len(kept_rounds(job.build)), shards.paper)
    confidence = train_confidence(examples, shards, rankers, train, models)
    train_detector(examples, shards, rankers, confidence, train, models)
    return {
        "rounds": len(rankers.by_round) - 1,
        "calibration_error": calibration_error(examples, shards, rankers, confidence),
    }
