import gzip
import io
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from hypothesis import given
from hypothesis import strategies as st

from crawls import TEXTS, gzipped, html, json_lines, read, record, write
from recolink.errors import RecolinkError
from recolink.records import Document, Reject
from recolink.sources import compression, document_rows
from recolink.sources.delimited import Column
from recolink.sources.document_files import find_files
from recolink.sources.document_rows import UnusableFileError
from recolink.sources.documents import read_documents
from recolink.sources.shares import Share

ROWS = [{"id": 7, "text": ' Java, "the island" 🌋'}, {"id": 7, "text": "İstanbul\ne\u0301\u2028"}]
EXPECTED = [("7", row["text"]) for row in ROWS]
CSV = 'id,text\n7," Java, ""the island"" 🌋"\n7,"İstanbul\ne\u0301\u2028"\n'


def parquet(rows, **options):
    pq.write_table(pa.Table.from_pylist(rows), sink := io.BytesIO(), **options)
    return sink.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", json_lines(ROWS)),
        ("_a.JSONL", "\ufeff\r\n" + json_lines(ROWS).replace("\n", "\r\n\r\n")),
        (".a.ndjson", json_lines(ROWS).replace('"text"', '"Text"').replace(": 7,", ": 7.0,").strip()),
        ("a.jsonl.gz", gzip.compress(json_lines(ROWS).encode(), mtime=0)),
        ("a.jsonl.zst", pa.compress(json_lines(ROWS).encode(), "zstd", asbytes=True)),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("b.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
        ("b.jsonl", json_lines(ROWS).replace("\n", "\r")),
        ("part-00000", json_lines(ROWS)),
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("id,text\n", "ID;Text\r\n;\r\n").replace("7,", "7;")),
        ("a.snappy.parquet", parquet(ROWS)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_ordinary_files_give_the_same_documents(tmp_path, name, data):
    write(tmp_path / name, data)
    found = read(tmp_path)
    assert [(one.id, one.text) for one in found] == EXPECTED
    assert found[0].offset != found[1].offset


def test_html_and_text_files_are_linked_in_any_language(tmp_path):
    write(tmp_path / "a.HTML", ('<meta charset="gbk">' + html("北京大学")).encode("gbk"))
    write(tmp_path / "deep" / "b.txt", "\ufeffeins\r\nzwei")
    write(tmp_path / "deep" / "c.txt", "北京".encode("gbk"))
    for litter in ("_SUCCESS", ".a.HTML.crc", "._a.HTML", "_temporary/d.txt", "photo.png", "next.warc.gz.open"):
        write(tmp_path / litter, b"\x00\x05")
    page, note, refused = read(tmp_path, language="en")
    assert (page.text, note.text, refused.reason) == ("北京大学", "eins\nzwei", "not UTF-8")
    assert note.id == str(tmp_path / "deep" / "b.txt")


def test_a_bad_row_costs_that_row(tmp_path, monkeypatch):
    monkeypatch.setattr(document_rows, "MAX_RECORD_BYTES", 5000)
    lines = {
        "not a JSON object": "[3]",
        "not JSON": '{"id": ',
        "no text": '{"id": 1, "text": null}',
        "record too large": json.dumps({"text": "a" * 20000}),
        "bad span": '{"id": "x", "text": "Java", "mentions": [{"start": 0, "end": 5}]}',
    }
    last = r'{"text": "\ud83d Java", "mentions": [[2, 6], {"start": 2.0, "end": 6}]}'
    *rejects, document = read(write(tmp_path / "a.jsonl", "\n".join([*lines.values(), last])))
    assert [(one.reason, one.position) for one in rejects] == [(why, f"line {n}") for n, why in enumerate(lines, 1)]
    assert rejects[-1].detail == "document x: the span 0-5 is outside its text of 4 characters"
    assert (document.text, document.mentions) == ("\ufffd Java", [(2, 6)])
    assert document.id == f"{tmp_path / 'a.jsonl'}#{document.offset}"


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.jsonl", '{"key": 1, "body": "Java"}'), ("a.csv", "key,body\n1,Java"), ("a.parquet", None)],
)
def test_other_columns_need_their_settings(tmp_path, name, data):
    file = write(tmp_path / name, data or parquet([{"key": 1, "body": "Java"}]))
    with pytest.raises(UnusableFileError, match=rf"{name}: .*text"):
        read(file)
    assert [(one.id, one.text) for one in read(file, id_column="key", text_column="body")] == [("1", "Java")]


def test_a_cut_off_file_keeps_what_came_before(tmp_path):
    data = gzip.compress(json_lines({"id": n, "text": str(n**9)} for n in range(5000)).encode())
    *documents, reject = read(write(tmp_path / "a.jsonl.gz", data[: len(data) // 2]))
    assert len(documents) > 1000
    assert reject.reason == "damaged file"


def test_a_file_that_expands_without_end_is_cut_short(tmp_path):
    data = gzip.compress(b'{"text": "Java"}\n') + gzip.compress(bytes(1 << 20)) * 300
    document, reject = read(write(tmp_path / "a.jsonl.gz", data))
    assert (document.text, reject.detail) == ("Java", "expands to more than 200 times its size")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.json.gz", "a.parquet"])
def test_no_form_of_table_expands_without_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(compression, "ALWAYS_ALLOWED", 1 << 20)
    rows = [{"text": "Java"}, {"text": "a" * (4 << 20)}]
    text = json.dumps(rows) if "json" in name else "text\n" + "\n".join(row["text"] for row in rows)
    data = gzip.compress(text.encode())
    file = write(tmp_path / name, parquet(rows, row_group_size=1, compression="zstd") if "parquet" in name else data)
    *_, reject = document_rows.read_rows(find_files([str(file)])[0], [Column("text")])
    assert reject.detail == "expands to more than 200 times its size"


def test_an_array_is_read_up_to_its_first_bad_item(tmp_path):
    document, reject = read(write(tmp_path / "a.json", '[{"text": "Java"}, {"text": Bali}, {"text": "Io"}]'))
    assert (document.text, reject.position, reject.detail) == ("Java", "item 2", "the items after it cannot be read")


@given(st.lists(st.text(max_size=12), min_size=1, max_size=12), st.integers(1, 9), st.sampled_from([0, 1, 2]))
def test_the_shares_of_a_file_hold_each_row_once(tmp_path_factory, texts, of, form):
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    lines = json_lines(rows).replace("\n", "\n\n?\n", 1).encode()
    name, data = [("a.jsonl", lines), ("a.jsonl.gz", gzip.compress(lines)), ("a.parquet", None)][form]
    path = write(tmp_path_factory.getbasetemp() / name, data or parquet(rows, row_group_size=5))
    [file] = find_files([str(path)])
    shared = [one for number in range(of) for one in read_documents(file, share=Share(number, of))]
    assert sorted(map(str, shared)) == sorted(map(str, read_documents(file)))
    assert sorted(one.text for one in shared if isinstance(one, Document)) == sorted(texts)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["start", "end"]), inner),
    max_leaves=5,
)


@given(st.fixed_dictionaries({"text": JSON | st.just("Java")}, optional={"id": JSON, "mentions": JSON, "url": JSON}))
def test_any_row_is_a_sound_document_or_a_reject(tmp_path_factory, row):
    [found] = read(write(tmp_path_factory.getbasetemp() / "any.jsonl", json.dumps(row)))
    assert isinstance(found, Reject) or all(0 <= a < b <= len(found.text) for a, b in found.mentions or ())


def test_a_delta_table_is_read_at_its_latest_version(tmp_path):
    table = tmp_path / "a table"
    write_deltalake(table, pa.table({"id": [1, 2], "text": ["a", "b"], "day": ["x y", "z%"]}), partition_by=["day"])
    DeltaTable(table).update({"text": "'c'"}, predicate="id = 1")
    assert sorted(one.text for one in read(tmp_path)) == ["b", "c"]
    file = replace(find_files([str(table)])[0], deleted_rows=frozenset([0]))
    assert not list(read_documents(file))


@pytest.mark.slow
def test_deletion_vectors_and_renamed_columns_of_delta(tmp_path, spark):
    rows = spark.range(4, numPartitions=1).selectExpr("id", "concat('page ', id) AS body")
    features = {"delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name"}
    rows.write.format("delta").options(**features).save(str(tmp_path))
    spark.sql(f"ALTER TABLE delta.`{tmp_path}` RENAME COLUMN body TO text")
    spark.sql(f"DELETE FROM delta.`{tmp_path}` WHERE id = 2")
    assert [(one.id, one.text) for one in read(tmp_path)] == [("0", "page 0"), ("1", "page 1"), ("3", "page 3")]


def test_a_list_names_files_relative_to_the_root_of_the_crawl(tmp_path):
    write(tmp_path / "crawl-data/CC/segments/1.warc.gz", gzipped([record("a")]))
    names = gzip.compress(b"crawl-data/CC/segments/1.warc.gz\r\n\r\n")
    assert read(write(tmp_path / "crawl-data/CC/warc.paths.gz", names))[0].id == "<urn:a>"
    write(tmp_path / "crawl-data/CC/wet.paths", "crawl-data/CC/not-downloaded.warc.wet.gz")
    assert len(read(tmp_path)) == 1
    copy = write(tmp_path / "elsewhere/warc.paths.gz", names)
    assert read(copy, base_uri=str(tmp_path))[0].id == "<urn:a>"
    with pytest.raises(RecolinkError, match="give --base-uri"):
        read(copy)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_index_selects_single_records(tmp_path, form):
    first, second = gzipped([record("a")]), gzipped([record("b")])
    write(tmp_path / "1.warc.gz", first + second + first)
    rows = [("1.warc.gz", len(first), len(second)), ("1.warc.gz", "?", 1)]
    if form == "csv":
        index = "warc_filename,warc_record_offset,warc_record_length\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    else:
        index = json_lines({"filename": a, "offset": str(b), "length": str(c)} for a, b, c in rows)
    page, reject = read(write(tmp_path / f"index.{form}", index))
    assert (page.id, page.offset, page.text in TEXTS) == ("<urn:b>", len(first), True)
    assert reject.reason == "bad index row"
