import json
from dataclasses import replace

import pytest
from homes import conf_of, copy_of

from crawls import publish_again
from recolink.cli import main
from recolink.linking.model import Scorer
from recolink.release import history
from recolink.release.home import Home
from recolink.release.manifest import Manifest


@pytest.fixture
def home(spark, sample_home, tmp_path):
    """The build's release waits at the gate, and an equal one named `earlier` is current."""
    home = Home.at(copy_of(sample_home, tmp_path))
    publish_again(home.folder, "earlier")
    history.publish(home, "earlier")
    home.latest_build().reopen("gate")
    return home


@pytest.fixture
def train(home, sample_home, capsys):
    def train(*options):
        status = main(["train", "--conf", str(conf_of(sample_home)), "--home", str(home.folder), *options])
        assert (home.current_release_id() == "earlier") or status == 0
        return status, capsys.readouterr().err.splitlines()[-1]

    return train


def edit_current(home, **changes):
    replace(Manifest.read(home.release()), **changes).write(home.release())


def turn_the_rankers_around(home):
    release = home.release(home.latest_build().counts("assemble")["release"])
    for name, columns in Manifest.read(release).features.items():
        if name.startswith("ranker_"):
            forest, network = Scorer.load(release / "models", name, columns)
            Scorer(forest._replace(leaves=-forest.leaves), network).save(release / "models", name, columns)


def test_an_equal_release_is_scored_and_published(home, train):
    assert train()[0] == 0
    counts = home.latest_build().counts("gate")
    assert counts["pages"]["mentions"] >= 100
    assert counts["pages"]["accuracy"] == counts["pages"]["before"] > 0.8
    assert home.current_release_id() == counts["release"]


def test_fewer_entities_and_qids_are_refused_unless_the_settings_allow(home, train):
    edit_current(home, entities=1000, qid_share=0.9)
    status, message = train()
    assert status == 1
    assert "entities fell from 1,000" in message and "QID fell from 90.0% to 0.0%" in message
    assert train("--set", "release.max_entity_drop=0.9", "--set", "release.max_qid_drop=1")[0] == 0


def test_lower_accuracy_is_refused(home, train, tmp_path):
    turn_the_rankers_around(home)
    gold, mention = tmp_path / "gold.jsonl", {"start": 0, "end": 7, "entity": "Mercury (planet)"}
    gold.write_text(json.dumps({"id": "1", "text": "Mercury is a planet near the Sun.", "mentions": [mention]}))
    status, message = train("--set", f"release.gold={gold}")
    assert status == 1
    assert "accuracy on pages fell" in message and f"accuracy on {gold} fell from 100.0% to 0.0%" in message


def test_an_older_dump_is_not_published(home, train):
    edit_current(home, dump_date="2026-02-01")
    assert train()[0] == 0
    assert home.current_release_id() == "earlier"
    assert "older dump" in home.latest_build().counts("publish")["skipped"]
