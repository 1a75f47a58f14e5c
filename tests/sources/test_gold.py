import gzip
import json
import re
import shutil
import tarfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recolink.errors import RecolinkError
from recolink.sources.gold import read_gold, read_gold_path

AIDA = """-DOCSTART- (1 Planets)
Mercury\tB\tMercury\tMercury_\\u0028planet\\u0029
circles

Red\tB\tRed Planet\tMars\thttp://en.wikipedia.org/wiki/Mars_%28planet%29\t14\t/m/0
Planet\tI\tRed Planet\tMars\thttp://en.wikipedia.org/wiki/Mars_%28planet%29\t14\t/m/0
Zork\tB\tZork\t--NME--

-DOCSTART- (2testa Isles)
Java\tB\tJava\tJava

-DOCSTART- (3testb Cars)
Jaguar\tB\tJaguar\tJaguar_Cars
"""


def answers(documents):
    return [(d.text[start:end], e) for d in documents for (start, end), e in zip(d.mentions, d.entities, strict=True)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return str(path)


def wned(folder, text, *annotations):
    fields = (
        "<annotation><mention>{}</mention><wikiName>{}</wikiName><offset>{}</offset><length>{}</length></annotation>"
    )
    listing = "".join(fields.format(*annotation) for annotation in annotations)
    write(folder / "RawText" / "a", text)
    return write(folder / "set.xml", f'<set><document docName="a">{listing}</document></set>')


@pytest.mark.parametrize(
    "content",
    [
        AIDA,
        "\ufeff" + AIDA.replace("\n", "\r\n"),
        re.sub(r"[^\t\n]+", r'"\g<0>"', AIDA).replace("\n", "\t\t\n"),
        f"```\n{AIDA.replace('DOCSTART', 'Docstart')}```\n",
    ],
    ids=["plain", "Windows", "spreadsheet", "pasted"],
)
def test_aida_gives_the_part_asked_for(tmp_path, content):
    paths = [write(tmp_path / "aida.tsv", content)]
    (train,) = read_gold(paths, "train")
    assert train.text == "Mercury circles\nRed Planet Zork"
    assert answers([train]) == [("Mercury", "Mercury (planet)"), ("Red Planet", "Mars (planet)"), ("Zork", None)]
    assert answers(read_gold(paths, "testa", only_part=True)) == [("Java", "Java")]
    (test,), rejects = read_gold_path(paths[0], "testb")
    assert (test.id, test.text, test.entities, rejects) == ("3testb Cars", "Jaguar", ["Jaguar Cars"], [])


def test_a_file_without_parts_is_whole_or_absent(tmp_path):
    paths = [write(tmp_path / "plain.tsv", AIDA.replace("testa", "").replace("testb", ""))]
    assert len([*read_gold(paths, "testb")]) == 3
    assert not [*read_gold(paths, "testa", only_part=True)]


def test_a_test_part_in_its_own_file_is_never_trained_on(tmp_path):
    for number, document in enumerate(AIDA.split("-DOCSTART-")[1:]):
        write(tmp_path / f"{number}.tsv", "-DOCSTART-" + document)
    assert [document.id for document in read_gold([str(tmp_path)], "train")] == ["1 Planets"]


def test_wned_reads_alike_from_its_listing_folder_and_archives(tmp_path):
    listing = wned(tmp_path / "set", "Io and\r\nJava", ("Io", "Io", 0, 2), ("Java", "NIL", 7, 4))
    with tarfile.open(tmp_path / "set.tgz", "w:gz") as archive:
        archive.add(tmp_path / "set", "set")
    zipped = shutil.make_archive(str(tmp_path / "flat"), "zip", tmp_path / "set")
    for path in (listing, tmp_path / "set", tmp_path / "set.tgz", zipped):
        assert answers(read_gold([str(path)], "testb")) == [("Io", "Io"), ("Java", None)]


@pytest.mark.parametrize(("in_text", "in_listing"), [("Zu\u0308rich", "Zürich"), ("Zürich", "Zu\u0308rich")])
def test_wned_takes_accents_that_were_taken_apart(tmp_path, in_text, in_listing):
    listing = wned(tmp_path, f"{in_text} Io Io", (in_listing, "Zürich", 0, 6), ("Io", "Io", 7, 2))
    assert answers(read_gold([listing], "testb")) == [("Zürich", "Zürich"), ("Io", "Io")]


def test_one_document_may_be_typed_on_several_lines(tmp_path):
    typed = '{"text": "Io",\n "mentions": [{"start": 0, "end": 2, "entity": "Io"}]}\n'
    assert answers(read_gold([write(tmp_path / "a.json", typed)], "testb")) == [("Io", "Io")]


def test_offsets_are_repaired_only_where_that_is_unambiguous(tmp_path):
    wrong = [("Java", "Java", 1, 4), ("Io", "Io", 9, 2), ("Mars", "Mars", 0, 4), ("Java", "Java", "x", 4)]
    (document,), rejects = read_gold_path(wned(tmp_path, "In Java Io Io", *wrong), "testb")
    assert (document.mentions, document.repaired) == ([(3, 7)], 1)
    assert sorted(r.reason for r in rejects) == ["mention is not at its offsets"] * 2 + [
        "offsets are not whole numbers"
    ]


def test_xml_entities_are_refused(tmp_path):
    with pytest.raises(RecolinkError, match="XML entities"):
        read_gold_path(write(tmp_path / "a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "testb")


def test_each_bad_json_record_is_reported(tmp_path, caplog):
    good = {"start": 2, "end": 4, "entity": "Io"}
    rows = [{"id": 7, "text": "😀 Io", "mentions": [good, good, good | {"end": 9}, {"start": 0, "end": 1}]}, {}, 3]
    path = tmp_path / "gold.JSONL.gz"
    path.write_bytes(gzip.compress(("\n\n".join(map(json.dumps, rows)) + "\n{cut").encode()))
    documents, rejects = read_gold_path(str(path), "testb")
    assert (documents[0].id, answers(documents)) == ("7", [("Io", "Io")])
    assert [(reject.position, reject.reason) for reject in rejects] == [
        ("line 1", "mention has no entity field"),
        ("line 1", "span is given twice"),
        ("line 1", "span is empty or outside its text"),
        ("line 3", "no text"),
        ("line 5", "not a JSON object"),
        ("line 6", "not JSON"),
    ]
    list(read_gold([str(path)], "train"))
    assert "1 × not JSON" in caplog.text


def test_elevant_keeps_qids_and_sets_optional_mentions_aside(tmp_path):
    labels = [
        {"id": 0, "span": [0, 12], "entity_id": "Q1", "name": "Bank of Java"},
        {"id": 1, "span": [8, 12], "entity_id": "Q2", "name": "Java", "parent": 0},
        {"id": 2, "span": [14, 18], "entity_id": "DATETIME", "name": "Unknown"},
        {"id": 3, "span": [20, 23], "entity_id": "<NIL>", "name": "Unknown"},
    ]
    row = {"text": "Bank of Java, 1828, Zed. More", "evaluation_span": [0, 24], "labels": labels}
    (document,) = read_gold([write(tmp_path / "e.jsonl", json.dumps(row))], "testb")
    assert answers([document]) == [("Bank of Java", "Bank of Java"), ("Zed", None)]
    assert (document.qids, document.optional, document.judged) == (["Q1", None], [(8, 12), (14, 18)], (0, 24))


@pytest.mark.parametrize("content", ["", "a,b\n1,2", '{"text": "Io"}'])
def test_a_file_without_labels_is_refused(tmp_path, content):
    with pytest.raises(RecolinkError, match="gold: no labelled mentions"):
        read_gold_path(write(tmp_path / "gold", content), "testb")


VALUES = st.recursive(
    st.none() | st.integers(-2, 6) | st.floats() | st.text("Io Q1\ud800", max_size=5),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
MARKS = st.dictionaries(st.sampled_from(["start", "end", "entity", "mention", "span", "entity_id", "name"]), VALUES)
JSON = st.lists(MARKS, max_size=4).map(lambda marks: json.dumps({"text": "Io Io", "mentions": marks}))
TSV = st.lists(st.sampled_from(["-DOCSTART-", "\n", "\t", "\tB\t", "\tI\t", "Io", "\\ud800", " "])).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(JSON | TSV.map("-DOCSTART-\n".__add__))
def test_any_content_gives_sound_spans_or_a_clear_error(tmp_path, content):
    with suppress(RecolinkError):
        for document in read_gold_path(write(tmp_path / "gold", content), "testb")[0]:
            assert all(0 <= start < end <= len(document.text) for start, end in document.mentions)
            assert len(set(document.mentions)) == len(document.entities)


@pytest.mark.parametrize(
    ("name", "documents", "mentions"),
    [("kore50.aida.tsv", 50, 148), ("wned-wikipedia.tar.xz", 319, 6793), ("wiki-fair-v2.elevant.jsonl.gz", 120, 1767)],
)
def test_published_files(real_data, name, documents, mentions):
    found, rejects = read_gold_path(str(real_data / "gold-formats" / name), "testb")
    assert (len(found), sum(len(document.mentions) for document in found)) == (documents, mentions)
    assert {reject.reason for reject in rejects} <= {"span is given twice"}
