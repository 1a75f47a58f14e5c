import json
import shutil

import numpy as np
import pyarrow as pa
import pytest
from deltalake import DeltaTable
from pyspark.sql import functions as F

from recolink import Linker
from recolink.cli import main
from recolink.linking import features
from recolink.linking.model import Rankers
from recolink.linking.ranking import Ranking
from recolink.release.home import Home
from recolink.release.knowledge_base import Entities
from recolink.settings.kb import KbSettings
from recolink.settings.train import TrainSettings
from recolink.stages.tables import corpus_of
from recolink.storage import Location
from recolink.tables.contexts import CONTEXTS
from recolink.tables.descriptions import DESCRIPTIONS
from recolink.tables.entities import ENTITIES
from recolink.tables.entity_arrays import join_entities
from recolink.tables.examples import EXAMPLES
from recolink.tables.link_sets import LINK_SETS
from recolink.training import rankers
from recolink.training.examples import plan_turns
from recolink.training.shards import Shards


def rows_of(build, table):
    return pa.table(DeltaTable(str(build.folder / table)).scan())


def test_joined_shards_give_the_same_features_as_the_release(spark, sample_home, tmp_path):
    linker, build = Linker.load(sample_home), Home.at(sample_home).latest_build()
    shards = Shards(Location.of(tmp_path / "shards"), corpus_of(build, KbSettings()), paper=False)
    shutil.copytree(str(linker.folder), str(shards.lexicon_folder(0)))
    entities, *lists = (table.read(spark, build.folder) for table in (ENTITIES, LINK_SETS, DESCRIPTIONS, CONTEXTS))
    examples = EXAMPLES.read(spark, build.folder)
    examples = examples.withColumns({"turn": F.lit(0), "shard": F.pmod(F.xxhash64("id"), F.lit(5))})
    shards.join(examples, 0, join_entities(entities, *lists), 5)

    compared = np.zeros(len(features.GLOBAL), bool)
    for shard_kb, lesson in shards.open(examples.toArrow().to_batches()):
        assert len(shard_kb.entities.id) < linker.manifest.entities
        joined, released = (Ranking(kb, lesson.reading, paper=False) for kb in (shard_kb, linker.kb))
        for ranking in (joined, released):
            ranking.rank(linker.model.rankers.by_round[0])
            ranking.look_around()
        np.testing.assert_array_equal(joined.features, released.features)
        compared |= joined.features.any(axis=0)
    assert {name for name, seen in zip(features.GLOBAL, compared, strict=True) if seen} >= set(features.PAPER)


@pytest.mark.parametrize("turn", [0, 1])
def test_a_training_page_counts_in_none_of_the_statistics_of_its_turn(sample_home, turn):
    build = Home.at(sample_home).latest_build()
    ids = {row["title"]: row["id"] for row in rows_of(build, "entities").to_pylist()}
    examples = rows_of(build, "examples").to_pylist()
    held_out = {ids[example["id"].partition("#")[0]] for example in examples if example["turn"] == turn}
    shard = Entities(build.training / f"turn-{turn}" / "shard-0")
    own_rows = np.isin(shard.id, list(held_out))
    assert own_rows.any()
    assert not held_out & set(shard.in_links.values.tolist())
    assert not shard.description.size[own_rows].any()
    assert held_out & set(Linker.load(sample_home).kb.entities.in_links.values.tolist())


@pytest.mark.parametrize(
    ("settings", "pages", "turns", "share"),
    [
        ({}, 7_000_000, 1, 0.00617),
        ({}, 60_000, 2, 0.36),
        ({}, 100, 2, 0.5),
        ({"held_out_share": 0.3}, 100, 3, 0.3),
        ({"gold": ["train.jsonl"]}, 100, 1, 0.5),
    ],
)
def test_only_a_small_dump_takes_turns(settings, pages, turns, share):
    assert plan_turns(TrainSettings(**settings), pages) == (range(turns), pytest.approx(share, rel=0.01))


def test_the_two_folds_share_no_page(sample_home):
    examples = rows_of(Home.at(sample_home).latest_build(), "examples").to_pylist()
    splits = {(example["id"].partition("#")[0], example["split"], example["turn"]) for example in examples}
    assert len(splits) == len({page for page, _, _ in splits})
    assert {"fold_0", "fold_1"} <= {split for _, split, _ in splits}


def test_the_papers_model_on_gold_files(spark, sample_home, tmp_path, capsys):
    """The labels contradict the dump, so only a ranker that learned from them gives their answer."""
    home = shutil.copytree(sample_home, tmp_path / "home", symlinks=True)
    text = "Mercury is named here."
    unlikely = Linker.load(home).candidates("Mercury")[-1].entity
    lines = [{"id": n, "text": text, "mentions": [{"start": 0, "end": 7, "entity": unlikely}]} for n in range(200)]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, lines)))
    settings = [
        "train.model=paper",
        "train.rounds=2",
        "train.trees=30",
        "train.ablations=['adaptive']",
        "release.max_accuracy_drop=1",
    ]
    options = [part for setting in settings for part in ("--set", setting)]
    assert main(["train", "--home", str(home), "--gold", str(tmp_path / "gold.jsonl"), *options]) == 0

    linker = Linker.load(home)
    assert set(linker.manifest.features["ranker_0"]) == set(features.PAPER) & set(features.LOCAL)
    local = linker.manifest.validation["rounds"][0]
    assert (local["prior_on_ambiguous"], local["on_ambiguous"]) == (0, 100)
    assert "description_adaptive" not in (linker.folder / "models/ranker_0_without_adaptive.json").read_json()
    [[ablated]] = linker.explain_batch([text], [[(0, 7)]], 0, without="adaptive")
    assert unlikely in [candidate.entity for candidate in ablated.candidates]
    assert "rank_2: skipped validation has stopped improving" in capsys.readouterr().out


def test_gold_titles_of_another_wiki_are_refused(spark, sample_home, tmp_path, capsys):
    home = shutil.copytree(sample_home, tmp_path / "home", symlinks=True)
    line = {"id": 1, "text": "Merkur ist klein.", "mentions": [{"start": 0, "end": 6, "entity": "Merkur (Planet)"}]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(line))
    assert main(["train", "--home", str(home), "--gold", str(tmp_path / "gold.jsonl")]) == 1
    assert "gold.jsonl: none of the 1 mentions has the title of an entity" in capsys.readouterr().err
    assert Linker.load(home).release_id == Linker.load(sample_home).release_id


def test_a_round_with_enough_mentions_gets_a_network(spark, sample_home, tmp_path, monkeypatch):
    home = shutil.copytree(sample_home, tmp_path / "home", symlinks=True)
    build, train = Home.at(home).latest_build(), TrainSettings(trees=5)
    shards = Shards(build.training, corpus_of(build, KbSettings()), paper=False)
    examples = EXAMPLES.read(spark, build.folder)
    assert not len(Rankers.load(build.models, 2, False).by_round[1].network.columns)
    monkeypatch.setattr(rankers, "_LEAST_FOR_A_NETWORK", 1)
    rankers.train_ranker(examples, shards, train, build.models, 1)

    trained = Rankers.load(build.models, 2, False)
    lessons = shards.open(examples.where("split = 'fold_1' and view != 'raw'").toArrow().to_batches())
    parts = rankers.lesson_rows(lessons, Rankers(trained.by_round[:1], False), list(range(len(features.GLOBAL))))
    matrix, right, guess, mention = map(np.concatenate, zip(*parts, strict=True))
    scores = trained.by_round[1].network.predict(matrix, np.flatnonzero(np.diff(mention, prepend=-1, append=-1)), guess)
    assert scores[right].mean() > scores[~right].mean()
