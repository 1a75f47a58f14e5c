"""The pipeline on a standalone cluster, with home, input and output on S3, and the faults that need them."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

import pyspark
import pytest
from homes import RECOLINK, ROOT, assert_one_clear_line, conf_of, entities_in, kb_tables, run, write_documents
from servers import SECRET_KEY, Cluster, Store, free_ports, server, wait_for

import recolink
from crawls import rows_of
from recolink.sample import write_sample
from recolink.settings.spark import SparkSettings
from recolink.spark.jars import local_jars
from recolink.storage import Location

pytestmark = pytest.mark.slow
needs_store = pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's `weed` on PATH")
QUICK_JVM = "spark.conf.spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("store")) as store, pytest.MonkeyPatch.context() as patch:
        for name, value in store.environment.items():
            patch.setenv(name, value)
        yield store.start()


@pytest.fixture(scope="module")
def on_s3(store, sample_home):
    """The sample's settings, with its dump on S3."""
    copy(sample_home.with_name("dump"), "s3a://test/dump")
    (hadoop,) = Path(pyspark.__file__).with_name("jars").glob("hadoop-client-api-*.jar")
    package = f"org.apache.hadoop:hadoop-aws:{hadoop.stem.rpartition('-')[2]}"
    return ["--conf", conf_of(sample_home), *settings("source.wikipedia=s3a://test/dump", f"spark.packages={package}")]


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def copy(source, target):
    for file in Location.of(source).files():
        file.copy_to(Location.of(f"{target}{str(file).removeprefix(str(source))}"))
    return target


def links_of(output):
    return [(row["doc_id"], row["start"], row["entity"], row["confidence"]) for row in rows_of(output / "links")]


def test_local_cluster(sample_home, tmp_path):
    options = settings(QUICK_JVM, f"link.output={tmp_path / 'linked'}", "spark.conf.spark.sql.shuffle.partitions=4")
    options += ["--conf", conf_of(sample_home), "--home", tmp_path / "home", "--master", "local-cluster[2,1,1024]"]
    run(*RECOLINK, "run", *options, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
    assert kb_tables(tmp_path / "home") == kb_tables(sample_home)
    assert "Mercury (planet)" in {row["entity"] for row in rows_of(tmp_path / "linked/links")}


@needs_store
def test_an_executor_is_killed_in_build_in_training_and_in_link(store, on_s3, sample_home, tmp_path):
    copy(write_documents(tmp_path / "crawl", 4, documents=6), "s3a://test/crawl")
    code = shutil.make_archive(tmp_path / "code", "zip", Path(recolink.__file__).parents[1], "recolink")
    (ui_port,) = free_ports(1)
    options = settings(
        "link.input=s3a://test/crawl",
        "link.output=s3a://test/linked",
        "link.task_megabytes=0.0001",
        f"spark.conf.spark.archives={code}#code",
        "spark.conf.spark.executorEnv.PYTHONPATH=code",
        "spark.conf.spark.sql.shuffle.partitions=4",
        "spark.conf.spark.ui.liveUpdate.period=0",
        f"spark.conf.spark.ui.port={ui_port}",
        QUICK_JVM,
    )
    log = tmp_path / "driver/log"
    with Cluster(tmp_path, store.environment | {"NUMBA_OPT": "0"}) as cluster:
        command = [*RECOLINK, "run", *on_s3, *options, "--home", "s3a://test/home", "--master", cluster.start().url]
        with server(command, log.parent, SPARK_LOCAL_IP="127.0.0.1") as driver:
            for begun, ended in (
                ("tables: started", "mine_pairs"),
                ("rank_0: started", "rank_1"),
                ("publish: rel", None),
            ):
                wait_for(lambda line=begun: driver.poll() is not None or line in log.read_text(), 2000)
                assert driver.poll() is None, log.read_text()
                wait_for(lambda: cluster.kill_a_busy_executor(ui_port))
                assert not ended or ended not in log.read_text()
            assert driver.wait(2000) == 0, log.read_text()

    home = copy("s3a://test/home", tmp_path / "home")
    assert kb_tables(home) == kb_tables(sample_home)
    run(*RECOLINK, "link", "--home", home, "--input", tmp_path / "crawl", "--output", tmp_path / "unbroken")
    assert links_of(copy("s3a://test/linked", tmp_path / "linked")) == links_of(tmp_path / "unbroken") != []
    for worker in tmp_path.glob("worker-*"):
        assert list(worker.glob("cache/arrays/*")), "the worker keeps its own copy of the release"
        shipped = max(file.stat().st_mtime for file in worker.glob("work/*/*/code/recolink/**/*.nbi"))
        assert shipped > Path(code).stat().st_mtime, "the executors compiled kernels in their own copy of the code"
    kept = [*tmp_path.glob("*/log"), *tmp_path.glob("worker-*/work/*/*/stderr"), *home.rglob("*.json")]
    assert [file for file in kept if SECRET_KEY.encode() in file.read_bytes()] == []


@needs_store
def test_the_store_is_down_for_30_seconds_and_a_second_run_is_refused(store, on_s3, sample_home, tmp_path):
    command, log = [*RECOLINK, "build-kb", *on_s3, "--home", "s3a://test/outage"], tmp_path / "log"
    with server(command, tmp_path) as driver:
        wait_for(lambda: "parse: started" in log.read_text())
        assert re.search(r"another run \(process \d+ on .*\) is writing here", run(*command, status=1).stderr)
        wait_for(lambda: "tables: started" in log.read_text())
        time.sleep(3)
        store.close()
        time.sleep(30)
        assert driver.poll() != 0, "the outage came after the run"
        store.start()
        if driver.wait(1000):
            print("The run stopped, and was repeated:", log.read_text())
            assert_one_clear_line(log.read_text())
            run(*command)
    assert kb_tables(copy("s3a://test/outage", tmp_path / "home")) == kb_tables(sample_home)


@needs_store
def test_a_release_is_read_from_the_store_without_spark(store, sample_home, tmp_path, monkeypatch):
    monkeypatch.setenv("RECOLINK_CACHE", str(tmp_path))
    copy(sample_home / "releases", "s3a://test/read/releases")
    copy(sample_home / "current", "s3a://test/read/current")
    assert entities_in("s3://test/read") == entities_in(sample_home)


@needs_store
def test_a_file_too_large_for_a_copy_request_is_uploaded(store, monkeypatch):
    monkeypatch.setattr("recolink.storage._LARGEST_S3_COPY", 1 << 20)
    folder, data = Location.of("s3a://test/large"), os.urandom(12 << 20)
    (folder / "small").write_bytes(b"small")
    filesystem, _ = folder.resolve()

    class WithoutCopies:
        def __getattr__(self, name):
            assert name not in ("move", "copy_file")
            return getattr(filesystem, name)

    limited = WithoutCopies()
    monkeypatch.setattr("recolink.storage._filesystem", lambda _, bucket: (limited, bucket))
    (folder / "written").write_bytes(data)
    (folder / "written").move_to(folder / "moved")
    assert {file.name: file.read_bytes() for file in folder.list()} == {"moved": data, "small": b"small"}


def test_every_stage_in_one_application_under_spark_submit(sample_home, tmp_path):
    submit = [Path(pyspark.__file__).with_name("bin") / "spark-submit", "--master", "local[2]", "--driver-memory", "2g"]
    job = [ROOT / "jobs/run.py", "--conf", write_sample(tmp_path, "english")]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    environment["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    run(*submit, "--jars", ",".join(local_jars(SparkSettings())), *job, env=environment)
    assert kb_tables(tmp_path / "english/home") == kb_tables(sample_home)
    assert "Mercury (planet)" in {row["entity"] for row in rows_of(tmp_path / "english/linked/links")}
