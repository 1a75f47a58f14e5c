"""From `pages` to the tables of the knowledge base."""

from pyspark.sql import functions as F

from recolink.release.home import Build
from recolink.release.knowledge_base import Totals
from recolink.settings.kb import KbSettings
from recolink.spark.concurrently import concurrently
from recolink.stages.job import Counts, Job
from recolink.tables.aliases import ALIASES
from recolink.tables.anchors import ANCHORS, anchors, unknown_aliases
from recolink.tables.contexts import CONTEXTS, contexts
from recolink.tables.corpus import Corpus
from recolink.tables.descriptions import DESCRIPTIONS, descriptions
from recolink.tables.entities import ENTITIES, write_entities
from recolink.tables.held_out import is_counted
from recolink.tables.link_sets import LINK_SETS, link_sets
from recolink.tables.pages import PAGES
from recolink.tables.redirects import REDIRECTS, follow_redirects, write_redirects
from recolink.tables.titles import write_titles
from recolink.tables.words import write_words
from recolink.text.language import language_of

_REDIRECTS_A_TASK = 1_000_000


def corpus_of(build: Build, kb: KbSettings, counts: Counts | None = None) -> Corpus:
    counts = counts or build.counts("tables")
    totals = Totals(counts["entities"], counts["entities_with_pages"], counts["links"])
    return Corpus(build.folder / "arrays", language_of(build.language), kb, totals)


def run(job: Job) -> Counts:
    spark, folder, kb = job.spark, job.build.folder, job.settings.kb
    pages = PAGES.read(spark, folder)
    articles, counted = pages.where(F.col("kind") == "article"), pages.where(is_counted(kb))
    followed = follow_redirects(pages, job.cleanup)
    counts = write_entities(pages, followed, language_of(job.build.language), kb, folder)
    entities, corpus = ENTITIES.read(spark, folder), corpus_of(job.build, kb, counts)

    def redirects_and_titles() -> None:
        counts["redirects"] = write_redirects(followed, entities, folder)
        # Spark would cut even a small table into a task for each core, far lighter than those of the entities.
        redirects = REDIRECTS.read(spark, folder).coalesce(1 + counts["redirects"] // _REDIRECTS_A_TASK)
        write_titles(entities, redirects, counts["entities"] + counts["redirects"], corpus.arrays)

    concurrently(redirects_and_titles, lambda: write_words(articles, corpus))
    counts["names"], *_ = concurrently(
        lambda: ANCHORS.write(anchors(pages, is_counted(kb), entities, ALIASES.read(spark, folder), corpus), folder),
        lambda: LINK_SETS.write(link_sets(counted, corpus), folder),
        lambda: CONTEXTS.write(contexts(counted, corpus), folder),
        lambda: DESCRIPTIONS.write(descriptions(articles, corpus), folder),
    )
    if job.settings.source.aliases:
        counts["aliases_of_unknown_entities"] = unknown_aliases(ALIASES.read(spark, folder), corpus)
    return counts
