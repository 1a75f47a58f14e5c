"""Training the abbreviator of a Chinese build."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recolink.stages.job import Counts, Job
from recolink.text.language import CHINESE, language_of

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from recolink.abbreviation.model import Model
    from recolink.abbreviation.pairs import Example
    from recolink.release.home import Build
    from recolink.settings import Settings


def run(job: Job) -> Counts:
    if language_of(job.build.language) != CHINESE:
        return {"skipped": "not Chinese"}
    from recolink.abbreviation.model import FILE, FOLDER
    from recolink.tables.abbreviation_pairs import ABBREVIATION_PAIRS
    from recolink.training.abbreviator_examples import MIN_PAIRS, examples_of, mined_pairs

    folder, given = job.build.models / FOLDER, job.home.folder / FOLDER / FILE
    folder.delete()
    if given.exists():
        given.copy_to(folder / FILE)
        return {"taken_from": str(given.parent)}
    examples = examples_of(mined_pairs(ABBREVIATION_PAIRS.read(job.spark, job.build.folder)))
    if len(examples) < MIN_PAIRS:
        advice = "`recolink train-abbreviator --pairs FILE` trains one from your own"
        return {
            "skipped": f"{len(examples)} mined pairs are too few for an abbreviator, which needs {MIN_PAIRS}; {advice}"
        }
    learn(job.spark, job.settings, examples, job.build).save(folder)
    return {"pairs": len(examples)}


def learn(spark: SparkSession, settings: Settings, examples: list[Example], build: Build | None) -> Model:
    """With the counts of the user's corpus, and of the articles of a build if one is given."""
    from recolink.abbreviation.usage import Usage
    from recolink.tables.abbreviation_pairs import corpus_texts
    from recolink.tables.pages import PAGES
    from recolink.training.abbreviator import train_abbreviator
    from recolink.training.abbreviator_usage import count_usage

    texts = corpus_texts(spark, settings.abbreviation.corpus)
    if build:
        articles = PAGES.read(spark, build.folder).select("text")
        texts = articles if texts is None else texts.union(articles)
    usage = Usage.of() if texts is None else count_usage(texts)
    return train_abbreviator(spark, examples, usage, settings.abbreviation.formulas)
