"""The training examples, and a knowledge base for them that has never seen their pages."""

from pyspark.sql import functions as F

from recolink.spark.concurrently import concurrently
from recolink.stages.job import Counts, Job
from recolink.stages.tables import corpus_of
from recolink.tables.aliases import ALIASES
from recolink.tables.anchors import anchors
from recolink.tables.contexts import contexts
from recolink.tables.descriptions import DESCRIPTIONS
from recolink.tables.entities import ENTITIES
from recolink.tables.entity_arrays import join_entities
from recolink.tables.examples import EXAMPLES
from recolink.tables.held_out import is_counted, is_held_out
from recolink.tables.lexicon import write_lexicon
from recolink.tables.link_sets import link_sets
from recolink.tables.pages import PAGES
from recolink.tables.vectors import write_vectors
from recolink.training.examples import count_gold, dump_examples, gold_examples, held_out_share
from recolink.training.shards import MENTIONS_A_SHARD, Shards


def shards_of(job: Job) -> Shards:
    return Shards(job.build.training, corpus_of(job.build, job.settings.kb), job.settings.train.model == "paper")


def run(job: Job) -> Counts:
    train, kb, folder = job.settings.train, job.settings.kb, job.build.folder
    if train.rankers_from:
        return {"skipped": f"the rankers come from {train.rankers_from}"}
    spark, shards = job.spark, shards_of(job)
    corpus = shards.corpus
    gold = gold_examples(spark, corpus, train) if train.gold or train.validation else None
    gold_counts = {} if gold is None else count_gold(gold, train)
    share = held_out_share(train, corpus.totals.pages)
    pages, entities = PAGES.read(spark, folder), ENTITIES.read(spark, folder)
    counted = pages.where(is_counted(kb, share))
    shard_count = -(-train.mentions // MENTIONS_A_SHARD)
    shards.folder.delete()

    names = anchors(pages, is_counted(kb, share), entities, ALIASES.read(spark, folder), corpus)
    concurrently(
        lambda: write_vectors(counted, corpus, shards.folder),
        lambda: write_lexicon(names, counted, corpus, shards.folder),
    )
    examples = dump_examples(pages.where(is_counted(kb) & is_held_out(share)), corpus, shards.folder, train)
    examples = examples if gold is None else examples.unionByName(gold)
    texts = EXAMPLES.write(examples.withColumn("shard", F.pmod(F.xxhash64("id"), F.lit(shard_count))), folder)

    held_out = entities.where(is_held_out(share)).select(F.col("id").alias("entity"))
    descriptions = DESCRIPTIONS.read(spark, folder).join(held_out, "entity", "left_anti")
    rows = join_entities(entities, link_sets(counted, corpus), descriptions, contexts(counted, corpus))
    counts = shards.join(EXAMPLES.read(spark, folder), rows, shard_count)
    return {"held_out_pages": f"{share:.2%}", "texts": texts, **counts, **gold_counts}
