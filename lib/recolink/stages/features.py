"""The training examples, and knowledge bases for them that have never seen their pages."""

from functools import partial, reduce

from pyspark.sql import Column, DataFrame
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
from recolink.tables.held_out import is_counted
from recolink.tables.lexicon import write_lexicon
from recolink.tables.link_sets import link_sets
from recolink.tables.pages import PAGES
from recolink.tables.vectors import write_vectors
from recolink.training.examples import count_gold, dump_examples, gold_examples, plan_turns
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
    turns = plan_turns(train, corpus.totals.pages)
    pages, entities = PAGES.read(spark, folder), ENTITIES.read(spark, folder)
    shard_count = -(-train.mentions // len(turns.numbers) // MENTIONS_A_SHARD)
    shards.folder.delete()

    def is_counted_in(turn: int) -> Column:
        return is_counted(kb) & ~turns.is_held_out(turn)

    def cut_examples(turn: int) -> DataFrame:
        held_out, counted, lexicon_folder = turns.is_held_out(turn), is_counted_in(turn), shards.lexicon_folder(turn)
        names = anchors(pages, counted, entities, ALIASES.read(spark, folder), corpus)
        concurrently(
            lambda: write_vectors(pages.where(counted), entities, corpus, lexicon_folder),
            lambda: write_lexicon(names, pages.where(counted), corpus, lexicon_folder),
        )
        examples = dump_examples(pages.where(is_counted(kb) & held_out), corpus, lexicon_folder, train)
        return (examples if gold is None or turn else examples.unionByName(gold)).withColumn("turn", F.lit(turn))

    def join_shards(turn: int) -> dict[str, int]:
        counted = pages.where(is_counted_in(turn))
        held_out = entities.where(turns.is_held_out(turn)).select(F.col("id").alias("entity"))
        descriptions = DESCRIPTIONS.read(spark, folder).join(held_out, "entity", "left_anti")
        rows = join_entities(entities, link_sets(counted, corpus), descriptions, contexts(counted, corpus))
        return shards.join(EXAMPLES.read(spark, folder), turn, rows, shard_count)

    examples = reduce(DataFrame.unionByName, concurrently(*(partial(cut_examples, turn) for turn in turns.numbers)))
    texts = EXAMPLES.write(examples.withColumn("shard", F.pmod(F.xxhash64("id"), F.lit(shard_count))), folder)
    joined = concurrently(*(partial(join_shards, turn) for turn in turns.numbers))
    counts = {name: sum(of_turn[name] for of_turn in joined) for name in joined[0]}
    return {"turns": len(joined), "held_out_pages": f"{turns.share:.2%}", "texts": texts, **counts, **gold_counts}
