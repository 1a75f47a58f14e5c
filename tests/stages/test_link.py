import gzip
import math
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from crawls import (
    TEXTS,
    copy_home,
    gzipped,
    json_lines,
    link_settings,
    publish_again,
    record,
    rows_of,
    tables_of,
    web_server,
    write,
)
from recolink.cli import main
from recolink.errors import RecolinkError
from recolink.linking.limits import MAX_CHARACTERS
from recolink.linking.linker import Linker
from recolink.release.home import Home
from recolink.release.lock import exclusive
from recolink.release.manifest import Manifest
from recolink.release.pins import pins
from recolink.sources import streams
from recolink.stages import link_runners
from recolink.stages.link import link
from recolink.stages.link_report import PartlyLinkedError
from recolink.storage import Location

FORMATS = pytest.mark.parametrize("format", ["delta", "jsonl"])
ONE_FILE_A_BATCH = {"task_megabytes": 0.001}


@pytest.fixture
def home(sample_home, tmp_path):
    return copy_home(sample_home, tmp_path / "home")


@pytest.fixture
def crawl(tmp_path):
    image = record("image", b"GIF", "Content-Type: image/gif")
    write(tmp_path / "crawl/1.warc.gz", gzipped([record("a"), image, record("b")]))
    write(tmp_path / "crawl/2.warc.gz", gzipped([record("c"), record("d")])[:-30])
    return tmp_path / "crawl"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "链接 out"


@FORMATS
def test_a_crawl_becomes_tables_whose_counts_add_up(home, crawl, out, format):
    counts = link(link_settings(home, [crawl], out, format=format))
    tables = tables_of(out)
    assert [counts[name] for name in ("files", "read", "linked", "skipped", "rejected")] == [2, 5, 3, 1, 1]
    assert [len(tables[name]) for name in ("documents", "skipped", "rejects")] == [3, 1, 1]
    assert counts["mentions"] == len(tables["links"]) >= counts["links"] > 0
    linker = Linker.load(home)
    for document in tables["documents"]:
        links = [row for row in tables["links"] if row["doc_id"] == document["doc_id"]]
        expected = linker.link(document["text"])
        assert {tuple(row[name] for name in expected[0]._fields) for row in links} == set(expected)
        assert {(row["host"], row["release"]) for row in links} == {("news.example.org", linker.release_id)}
        assert re.match("2026-01-02[T ]03:04:05", str(links[0]["fetch_time"]))
    assert not pins(Home.at(home))


@FORMATS
def test_a_grown_folder_adds_only_its_new_files_on_the_current_release(home, crawl, out, format):
    settings = link_settings(home, [crawl], out, format=format)
    link(settings)
    before = tables_of(out)
    publish_again(home, "next")
    assert (link(settings)["read"], tables_of(out)) == (0, before)
    write(crawl / "0.warc", record("e"))
    assert link(settings).items() >= {"files": 1, "done_before": 2, "read": 1}.items()
    added = [row for row in rows_of(out / "links") if row not in before["links"]]
    assert {(row["doc_id"], row["release"]) for row in added} == {("<urn:e>", "next")}


def test_a_moved_folder_is_not_linked_again(home, crawl, out, tmp_path):
    link(link_settings(home, [crawl], out))
    write(crawl.rename(tmp_path / "moved") / "3.warc", record("e"))
    assert link(link_settings(home, [tmp_path / "moved"], out))["read"] == 1


def test_the_output_is_never_input(home, crawl):
    settings = link_settings(home, [crawl], crawl / "out")
    assert [link(settings)["read"], link(settings)["read"]] == [5, 0]


def test_the_input_may_lie_in_the_output_folder_and_hold_the_home(sample_home, crawl):
    home = copy_home(sample_home, crawl / "kb")
    write(home / "history.json", "{}")
    assert link(link_settings(home, [crawl], crawl.parent))["read"] == 5


def test_changes_are_refused(home, crawl, out):
    link(link_settings(home, [crawl], out))
    before = tables_of(out)
    with pytest.raises(RecolinkError, match=r"link\.min_confidence = its default, not 0\.9; give --relink"):
        link(link_settings(home, [crawl], out, min_confidence=0.9))
    with pytest.raises(RecolinkError, match=r"link\.format = delta, not jsonl"):
        link(link_settings(home, [crawl], out, format="jsonl"))
    with exclusive(Location.of(out)), pytest.raises(RecolinkError, match="is writing here"):
        link(link_settings(home, [crawl], out))
    os.utime(crawl / "2.warc.gz", ns=(1, 1))
    with pytest.raises(RecolinkError, match=r"2\.warc\.gz: changed since it was linked"):
        link(link_settings(home, [crawl], out))
    shutil.rmtree(out / "_state")
    with pytest.raises(RecolinkError, match="has no record of them"):
        link(link_settings(home, [crawl], out))
    assert tables_of(out) == before


def test_a_delta_input_may_grow_but_not_be_rewritten(home, tmp_path, out):
    settings = link_settings(home, [tmp_path / "table"], out)
    for number, text in enumerate(TEXTS[:2]):
        write_deltalake(tmp_path / "table", pa.table({"id": [number], "text": [text]}), mode="append")
        assert link(settings)["linked"] == 1
    DeltaTable(tmp_path / "table").optimize.compact()
    with pytest.raises(RecolinkError, match="have been rewritten"):
        link(settings)


@FORMATS
def test_relink_needs_only_the_stored_documents(home, crawl, out, format):
    write(crawl / "a.jsonl", json_lines([{"id": 1, "text": TEXTS[0], "mentions": [{"start": 0, "end": 7}]}]))
    link(link_settings(home, [crawl], out, format=format, **ONE_FILE_A_BATCH))
    before = tables_of(out)
    shutil.rmtree(crawl)
    publish_again(home, "next")
    assert link(link_settings(home, [], out, relink=True))["linked"] == 4
    assert tables_of(out) == before | {"links": [row | {"release": "next"} for row in before["links"]]}


def test_own_only_leaves_out_the_entities_of_the_dump(home, crawl, out):
    assert link(link_settings(home, [crawl], out))["links"] > 0
    with pytest.raises(RecolinkError, match="has no own entities"):
        link(link_settings(home, [], out, own_only=True, relink=True))
    release = Home.at(home).release()
    replace(Manifest.read(release), settings={"own": {"entities": ["unmentioned.csv"]}}).write(release)
    with pytest.raises(RecolinkError, match=r"link\.own_only = False, not True; give --relink"):
        link(link_settings(home, [crawl], out, own_only=True))
    assert link(link_settings(home, [], out, own_only=True, relink=True))["linked"] == 3
    assert not rows_of(out / "links")


def test_text_can_be_left_out(home, crawl, out):
    link(link_settings(home, [crawl], out, keep_text=False))
    assert {row["text"] for row in rows_of(out / "documents")} == {None}
    with pytest.raises(RecolinkError, match="holds no text"):
        link(link_settings(home, [], out, relink=True))


def test_a_network_failure_leaves_its_file_for_the_same_release(home, out, monkeypatch):
    monkeypatch.setattr(streams, "sleep", lambda _: None)
    monkeypatch.setattr(link_runners, "_WORTH_STARTING_SPARK", math.inf)
    noise = [record(f"noise{number}", os.urandom(50_000), "Content-Type: image/png") for number in range(100)]
    files = {"/1.warc.gz": gzipped([record("a")]), "/2.warc.gz": gzipped([record("b"), *noise])}
    files |= {"/3.warc.gz": gzipped([record("c")]), "/warc.paths.gz": gzip.compress(b"1.warc.gz\n2.warc.gz\n")}
    first = Home.at(home).current_release_id()
    with web_server(files) as server:
        settings = link_settings(home, [f"{server.url}/warc.paths.gz"], out, task_megabytes=1024)
        server.broken["/2.warc.gz"] = lambda start: max(0, 4_500_000 - start)
        with pytest.raises(PartlyLinkedError, match=r"2\.warc\.gz: still failing"):
            link(settings)
        assert [row["doc_id"] for row in rows_of(out / "documents")] == ["<urn:a>"]
        assert not rows_of(out / "rejects") and not rows_of(out / "skipped")
        assert pins(Home.at(home)) == {str(out): first}
        publish_again(home, "next")
        server.broken.clear()
        files["/warc.paths.gz"] = gzip.compress(b"1.warc.gz\n2.warc.gz\n3.warc.gz\n")
        link(settings)
    assert [row["release"] for row in rows_of(out / "documents")] == [first, first, "next"]
    assert not pins(Home.at(home))


def test_a_bad_span_fails_the_command_after_the_rest_is_committed(home, tmp_path, out, capsys):
    rows = [{"id": 1, "text": TEXTS[0], "mentions": [{"start": 0, "end": end}]} for end in (7, 999, 7)]
    file = write(tmp_path / "a.jsonl", json_lines([*rows, {"id": 2, "text": "a" * (MAX_CHARACTERS + 1)}]))
    assert main(["link", "--home", str(home), "--input", str(file), "--output", str(out), "--format", "jsonl"]) == 1
    printed = capsys.readouterr()
    assert "read 4, linked 2, skipped 0, rejected 2" in printed.out
    assert printed.err.splitlines()[-1].startswith(f"recolink: {file}: line 2: bad span: document 1: the span 0-999")
    links = rows_of(out / "links")
    assert [(row["doc_id"], row["mention"]) for row in links] == [("1", "Mercury")] * 2
    assert links[0]["offset"] != links[1]["offset"]


def test_repeated_ids_are_linked_and_reported(home, tmp_path, out, capsys):
    file = write(tmp_path / "a.jsonl", json_lines({"id": 7, "text": text} for text in TEXTS))
    assert main(["link", "--home", str(home), "--input", str(file), "--output", str(out)]) == 0
    assert "repeated ids: 2, such as '7'" in capsys.readouterr().err
    assert len(rows_of(out / "documents")) == 3


def test_a_wrong_column_can_be_corrected(home, tmp_path, out):
    file = write(tmp_path / "a.jsonl", json_lines([{"id": 1, "body": TEXTS[0]}]))
    with pytest.raises(RecolinkError, match="has no field 'text'"):
        link(link_settings(home, [file], out))
    assert link(link_settings(home, [file], out, text_column="body"))["linked"] == 1


def test_a_sample_projects_the_whole_and_is_not_linked_twice(home, tmp_path, out):
    for number in range(10, 30):
        write(tmp_path / f"in/{number}.txt", TEXTS[0])
    counts = link(link_settings(home, [tmp_path / "in"], out, sample=0.09))
    assert (counts["linked"], counts["projected"]["pages"]) == (2, 20)
    assert counts["projected"]["core-hours"] > 0
    assert link(link_settings(home, [tmp_path / "in"], out, sample=0.09))["linked"] == 0
    assert link(link_settings(home, [tmp_path / "in"], out))["linked"] == 18
    assert len(list((out / "links").glob("*.parquet"))) == 2


def test_spark_gives_the_same_rows_and_answers_the_documented_queries(home, crawl, out, tmp_path, spark):
    write(crawl / "a.jsonl", json_lines({"id": number, "text": text} for number, text in enumerate(TEXTS * 20)))
    link(link_settings(home, [crawl], tmp_path / "alone"))
    settings = link_settings(home, [crawl], out, task_megabytes=0.01)
    link(settings.model_copy(update={"spark": settings.spark.model_copy(update={"master": "local[2]"})}))
    assert tables_of(out) == tables_of(tmp_path / "alone")
    assert len(list((out / "_state/batches").iterdir())) > 1
    manual = (Path(__file__).parents[2] / "docs/crawls.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert len(queries) >= 3
    for query in queries:
        assert spark.sql(query.replace("/data/linked", str(out))).collect(), query
