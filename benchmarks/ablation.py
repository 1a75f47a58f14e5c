"""What each part of the model is worth, on the validation pages and on gold files.

    python benchmarks/ablation.py --home HOME --gold wiki-links.jsonl.gz news-n3.jsonl.gz

HOME must be trained with the default model. Each variant is a local and one global ranker, trained in this process on
a share of the build's examples, so its figures lie a little below those of a release.
"""

import argparse
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xgboost
from deltalake import DeltaTable

from recolink import Linker
from recolink.linking import features
from recolink.linking.model import Rankers, Scorer
from recolink.linking.ranking import Ranking
from recolink.release.forest import Forest, coarse
from recolink.release.home import Home
from recolink.release.knowledge_base import KnowledgeBase
from recolink.release.network import Network
from recolink.settings import Settings
from recolink.settings.train import TrainSettings
from recolink.spark.boosting import training_rows
from recolink.stages.tables import corpus_of
from recolink.training.network import Contests, fit_network, narrowed
from recolink.training.rankers import TREE_MENTIONS, blend, lesson_rows, network_share
from recolink.training.shards import Lesson, Shards


class Variant(NamedTuple):
    name: str
    paper: bool = False
    rankers: int = 2
    news: bool = True
    network: bool = True
    without: tuple[str, ...] = ()


VARIANTS = (
    Variant("the paper's prior", paper=True, rankers=0),
    Variant("the paper's model", paper=True, news=False),
    Variant("default: candidates and prior only", rankers=0),
    Variant("default"),
    Variant("without news-like examples", news=False),
    Variant("without context, topic, neighbours", without=("context", "topic", "neighbours")),
    Variant("without vectors", without=("vectors",)),
    Variant("without habits", without=("habits",)),
    Variant("without traits", without=("traits",)),
    Variant("without marking", without=("marking",)),
    Variant("without title_match", without=("title_match",)),
    Variant("without the network", network=False),
    Variant("without title_words", without=("title_words",)),
    Variant("without other_names", without=("other_names",)),
    Variant("without description", without=("description",)),
    Variant("without the global round", rankers=1),
)


def lessons(
    shards: Shards, examples: pa.Table, split: str, views: Sequence[str]
) -> Iterator[tuple[KnowledgeBase, Lesson]]:
    chosen = examples.filter((pc.field("split") == split) & pc.field("view").isin(views))
    return shards.open(chosen.combine_chunks().to_batches())


def train(shards: Shards, examples: pa.Table, variant: Variant, trees: int) -> Rankers:
    rankers, views = Rankers([], variant.paper), ["article", "news"][: 1 + variant.news]
    parameters = TrainSettings(model="paper" if variant.paper else "default", learning_rate=0.15).boosting(trees)
    for number in range(variant.rankers):
        available = features.GLOBAL if number else features.LOCAL
        columns = [available.index(name) for name in features.select(available, variant.paper, list(variant.without))]
        parts = list(lesson_rows(lessons(shards, examples, f"fold_{number}", views), rankers, columns))
        matrix, right, offset, group = map(np.concatenate, zip(*parts, strict=True))
        network, share = Network.empty(), 0
        if number and variant.network and not variant.paper:
            network = fit_network(Contests.of([narrowed(training_rows(matrix, right, offset, group))]))
            share = network_share(group[-1])
        kept = group < TREE_MENTIONS
        matrix, right, offset, group = matrix[kept], right[kept], offset[kept], group[kept]
        ranker = xgboost.XGBRanker(objective="rank:pairwise", n_jobs=1, **parameters)
        forest = Forest.from_xgboost(ranker.fit(coarse(matrix), right, qid=group, base_margin=offset).get_booster())
        rankers.by_round.append(blend(forest, network, share).reading(columns))
    return rankers if rankers.by_round else Rankers([Scorer(Forest.from_xgboost(None))], variant.paper)


def on_validation(shards: Shards, examples: pa.Table, rankers: Rankers) -> str:
    """Of all mentions whose entity is in the dump, candidates or not."""
    right = [
        (Ranking.run(kb, lesson.reading, rankers).answers() == lesson.answers)[lesson.answers >= 0]
        for kb, lesson in lessons(shards, examples, "validation", ["article", "news"])
    ]
    return f"{100 * np.concatenate(right).mean():.1f}"


def on_gold(linker: Linker, documents: list[dict[str, Any]]) -> str:
    right: dict[str, list[bool]] = {"ambiguous": [], "single": [], "unlisted": [], "unknown": []}
    for document in documents:
        links = linker.link(document["text"], [(m["start"], m["end"]) for m in document["mentions"]], 0)
        for mention, link in zip(document["mentions"], links, strict=True):
            right[mention["kind"]].append(link.entity == mention["entity"])
    in_kb = right["ambiguous"] + right["single"] + right["unlisted"]
    return f"{100 * np.mean(right['ambiguous']):.1f} / {100 * np.mean(in_kb):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", required=True)
    parser.add_argument("--gold", nargs="+", type=Path, required=True)
    parser.add_argument("--share", type=float, default=0.5, help="of the training examples")
    parser.add_argument("--trees", type=int, default=80)
    arguments = parser.parse_args()
    build, linker = Home.at(arguments.home).latest_build(), Linker.load(arguments.home)
    examples = DeltaTable(str(build.folder / "examples")).to_pyarrow_dataset().to_table().sort_by("id")
    drawn = np.random.default_rng(0).random(len(examples)) < arguments.share
    gold = [list(map(json.loads, gzip.decompress(file.read_bytes()).splitlines())) for file in arguments.gold]
    print("| | validation |", " | ".join(file.name.partition(".")[0] for file in arguments.gold), "|")
    print("|---" * (2 + len(gold)) + "|")
    for variant in VARIANTS:
        shards = Shards(build.training, corpus_of(build, Settings().kb), variant.paper)
        rankers = train(shards, examples.filter(drawn), variant, arguments.trees)
        linker.model = replace(linker.model, rankers=rankers)
        cells = [variant.name, on_validation(shards, examples, rankers), *(on_gold(linker, each) for each in gold)]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
