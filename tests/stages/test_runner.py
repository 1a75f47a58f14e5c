"""Which stages run, with stand-ins for their work."""

from types import SimpleNamespace

import pytest

from recolink.cli import main
from recolink.errors import RecolinkError
from recolink.pipeline import all_stages
from recolink.release.home import Home
from recolink.release.lock import exclusive
from recolink.release.remembered import remember_own
from recolink.settings import load_settings
from recolink.stages import runner

STAGES = [stage.name for stage in all_stages(load_settings(None, {"train.rounds": 1}))]
RELEASE = ["assemble", "gate", "publish"]


class Pipeline:
    def __init__(self, folder):
        self.home, self.dump, self.failing, self.jobs = folder / "home", folder / "dump.xml", None, {}
        self.dump.write_text("first")

    def work(self, job):
        self.jobs[job.stage.name] = job
        if job.stage.name == self.failing:
            raise RecolinkError("it failed")
        if job.stage.name == "publish":
            remember_own(job.home, job.settings.own)
        return {"dump_date": "2026-01-01"}

    def __call__(self, *arguments, status=0):
        self.jobs = {}
        assert main([*map(str, arguments), "--home", str(self.home)]) == status
        return list(self.jobs)

    def run(self, *options, **status):
        return self("run", "--set", f"source.wikipedia=['{self.dump}']", "--set", "train.rounds=1", *options, **status)


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    pipeline = Pipeline(tmp_path)
    monkeypatch.setattr(runner, "import_module", lambda _: SimpleNamespace(run=pipeline.work))
    return pipeline


def test_a_failed_run_resumes_and_a_finished_one_does_nothing(pipeline):
    pipeline.failing = "rank_1"
    assert pipeline.run(status=1) == STAGES[: STAGES.index("rank_1") + 1]
    pipeline.failing = None
    assert pipeline.run() == STAGES[STAGES.index("rank_1") :]
    assert pipeline.run() == []


def test_a_changed_dump_gets_a_new_build_which_is_latest_only_when_whole(pipeline):
    pipeline.run()
    first = Home.at(pipeline.home).latest_build()
    pipeline.dump.write_text("the second")
    pipeline.failing = "tables"
    pipeline.run(status=1)
    assert pipeline.jobs["tables"].build != first == Home.at(pipeline.home).latest_build()


def test_a_changed_setting_reruns_from_its_stage(pipeline):
    pipeline.run()
    assert pipeline.run("--set", "release.max_qid_drop=0.5") == ["gate", "publish"]
    assert pipeline("train", "--set", "train.rounds=0") == ["features", "rank_0", "calibrate", *RELEASE]


def test_another_spelling_of_a_path_resumes_the_same_build(pipeline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pipeline("build-kb", "--wikipedia", pipeline.dump) == ["parse", "tables"]
    assert pipeline("build-kb", "--wikipedia", "./dump.xml") == []


def test_an_upgrade_keeps_no_old_result(pipeline, monkeypatch):
    pipeline.run()
    old = pipeline.jobs["assemble"]
    monkeypatch.setattr(runner, "VERSION", "99.0")
    assert pipeline("train", "--set", "train.rounds=1") == STAGES[2:]
    assert pipeline.jobs["assemble"].fingerprint != old.fingerprint
    assert pipeline.run() == STAGES
    assert pipeline.jobs["tables"].build != old.build


def test_a_stage_needs_the_one_before(pipeline, capsys):
    pipeline("build-kb", "--wikipedia", pipeline.dump)
    assert pipeline("stage", "rank", "--round", 0, status=1) == []
    assert "'features' has not finished" in capsys.readouterr().err
    assert pipeline("stage", "mine_pairs") == ["mine_pairs"]


def test_a_stage_that_fails_on_a_rerun_voids_those_after_it(pipeline):
    pipeline.run()
    pipeline.failing = "features"
    pipeline("train", "--set", "train.rounds=2", status=1)
    assert pipeline("stage", "publish", status=1) == []


def test_a_second_writer_is_refused(pipeline, capsys):
    with exclusive(Home.at(pipeline.home).folder):
        assert pipeline.run(status=1) == []
    assert "another run is writing here" in capsys.readouterr().err


def test_a_missing_file_fails_before_any_work(pipeline, capsys):
    assert pipeline.run("--set", "release.gold=['missing.jsonl']", status=1) == []
    assert "missing.jsonl: no such file" in capsys.readouterr().err


def test_own_entities_need_no_training_and_survive_a_rebuild(pipeline, tmp_path):
    pipeline.run()
    entities = tmp_path / "entities.csv"
    entities.write_text("id,name\n1,Acme\n")
    assert pipeline("train", "--entities", entities) == RELEASE
    assert pipeline.jobs["assemble"].settings.train.rounds == 1

    pipeline.dump.write_text("the second")
    pipeline.run()
    assert pipeline.jobs["assemble"].settings.own.entities == [str(entities)]

    entities.unlink()
    for _ in range(2):
        pipeline.dump.write_text(pipeline.dump.read_text() + " again")
        pipeline.run()
        (copy,) = pipeline.jobs["assemble"].settings.own.entities
        assert (tmp_path / copy).read_text() == "id,name\n1,Acme\n"

    assert pipeline("train", "--entities") == RELEASE
    assert pipeline.jobs["assemble"].settings.own.entities == []
    assert pipeline.run() == []
