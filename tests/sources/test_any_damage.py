"""Whatever is done to a file, its reader gives records that a table can store, or one clear error."""

import gzip
import io
import json
import tarfile
import zipfile
from contextlib import suppress
from dataclasses import astuple, is_dataclass

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawls import html, read, record, write
from exports import export_xml, page_xml
from recolink.errors import RecolinkError
from recolink.settings import load_settings
from recolink.sources.aliases import read_aliases
from recolink.sources.baike.files import read_part
from recolink.sources.baike.tasks import Part
from recolink.sources.baike.triples import entry_of_subject
from recolink.sources.deny_list import read_deny_list
from recolink.sources.gold import read_gold_path
from recolink.sources.mediawiki.files import Dump
from recolink.sources.own_entities import read_own_entities
from recolink.sources.page_props import read_page_props
from recolink.sources.pairs import read_names, read_pairs
from recolink.storage import Location

ROW = {"id": 7, "text": "Io 中", "name": "Io", "title": "Io", "mentions": [{"start": 0, "end": 2, "entity": "Io"}]}
LINE = json.dumps(ROW) + "\n"
TABLE = 'id,name,alias,entity,count,text,mentions\n7,Io,"[\'I\']",Io,"1,200","Io\n中","[[0, 2]]"\n'
TRIPLES = '实体,属性,值\n苹果[水果],别名,"柰子（古）、<a>林檎</a>"\n苹果[水果],歧义权重,12\n'
PAGE = """<title>苹果（果）_百度百科</title><h1 class="J-lemma-title">苹果</h1><dt class="basicInfo-item">别名</dt>
<dd class="basicInfo-item"><a href="/item/%E7%83%9F/3">烟</a></dd><div class="para">甜<br></div><script>PAGE_DATA=
{"lemmaId":5,"extData":{"classify":[{"path":"a/b"}]},"navigation":{"lemmas":[{"lemmaTitle":"苹果"}]}}</script>"""
WNED = """<?xml version="1.0" encoding="UTF-8"?><set><document docName="a"><annotation><mention>Io</mention>
<wikiName>Io</wikiName><offset>0</offset><length>2</length></annotation></document></set>"""


def packed(form):
    sink, data = io.BytesIO(), TRIPLES.encode()
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist([ROW]), sink)
    elif form == "zip":
        with zipfile.ZipFile(sink, "w") as archive:
            archive.writestr(zipfile.ZipInfo("中.csv"), data, zipfile.ZIP_DEFLATED)
    else:
        with tarfile.open(fileobj=sink, mode="w") as archive:
            entry = tarfile.TarInfo("中.csv")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return sink.getvalue()[:3072]


def baike(file):
    found = read_part(Part(Location.of(file)))
    return [entry_of_subject(one.name, one.facts) if getattr(one, "kind", "") == "triples" else one for one in found]


def gold(file):
    write(file.with_name("RawText") / "a", "Io")
    return read_gold_path(str(file), "testb")


def by_location(reader):
    return lambda file: reader(Location.of(file))


def by_paths(reader):
    return lambda file: reader([str(file)])


READERS = {
    "documents.jsonl": (read, LINE * 2),
    "documents.jsonl.gz": (read, gzip.compress(LINE.encode(), mtime=0)),
    "documents.jsonl.zst": (read, pa.compress(LINE.encode(), "zstd", asbytes=True)),
    "documents.json": (read, json.dumps([ROW, ROW], indent=1)),
    "documents.csv": (read, TABLE),
    "documents.parquet": (read, packed("parquet")),
    "documents.html": (read, '<meta charset="gbk">' + html("Io 中")),
    "documents.warc": (read, record("a", headers="Content-Type: text/html; charset=gbk")),
    "gold.jsonl": (gold, LINE),
    "gold.tsv": (gold, "-DOCSTART- (1 a)\nIo\tB\tIo\tI\\u006f\n"),
    "gold.xml": (gold, WNED),
    "aliases.csv": (by_location(read_aliases), TABLE),
    "pairs.csv": (by_location(read_pairs), "全称,简称\n北京大学,北大\n北京,\n"),
    "pairs.txt": (by_location(read_pairs), "北大: 北京/ns 大学/n\nn: 北京/ns\n"),
    "names.csv": (by_location(read_names), TABLE),
    "own.csv": (by_paths(read_own_entities), TABLE),
    "own.jsonl": (by_paths(read_own_entities), LINE),
    "deny.csv": (by_paths(read_deny_list), 'name,entity\nIo,"Io, Mars"\n'),
    "baike.csv": (baike, TRIPLES),
    "baike.txt": (baike, "苹果$$别名$$柰子\n苹果$$摘要$$<a>甜</a>\n"),
    "baike.json": (baike, json.dumps([ROW, ROW], indent=1)),
    "baike.html": (baike, PAGE),
    "baike.zip": (baike, packed("zip")),
    "baike.tar": (baike, packed("tar")),
    "dump.xml": (lambda file: Dump.find([str(file)]).site.link_prefixes(), export_xml(page_xml("A", "b"))),
    "props.sql": (by_location(read_page_props), "(1,'wikibase_item','Q42',NULL),(3,'disambiguation','',NULL);"),
    "settings.toml": (load_settings, "home = 'a'\n[train]\nrounds = 2\n[spark.conf]\na.b = 1\n"),
}
PIECES = [*"\t\n\r\0\"',;[]{}<>$=.-#%/ ²٣\ufeff", "\\ud800", "1e999", "9" * 5000, "[" * 2000, "null", "&#0;"]
EDITS = st.tuples(
    st.integers(0, 3000), st.integers(0, 6), st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2)
)


def check_storable(value):
    if isinstance(value, str):
        value.encode()
    elif is_dataclass(value) or isinstance(value, list | tuple):
        for inner in astuple(value) if is_dataclass(value) else value:
            check_storable(inner)


@pytest.mark.parametrize("name", READERS)
def test_the_undamaged_file_is_read(tmp_path, name):
    reader, data = READERS[name]
    found = list(reader(write(tmp_path / name, data)))
    assert found
    assert "Reject(" not in repr(found)


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=50)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_damage_gives_records_or_a_clear_error(tmp_path_factory, name, edits):
    reader, data = READERS[name]
    data = bytearray(data.encode() if isinstance(data, str) else data)
    for place, removed, added in edits:
        place %= len(data) + 1
        data[place : place + removed] = added
    with suppress(RecolinkError):
        check_storable(list(reader(write(tmp_path_factory.getbasetemp() / "damaged" / name, bytes(data)))))
