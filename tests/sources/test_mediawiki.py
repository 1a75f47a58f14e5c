import bz2
import gzip
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exports import check_offsets, export_xml, page_xml, read_export
from recolink.errors import RecolinkError
from recolink.sources.mediawiki.files import Dump, stream_records
from recolink.sources.page_batches import MAX_PAGE_BYTES
from recolink.sources.page_props import read_page_props
from recolink.storage import Location

EXPORT = export_xml(page_xml("A & B", "[[c]]"), page_xml("C", "Text", page_id=2))


def streamed(file):
    return read_export(b"</page>".join(record for _, record in stream_records(Location.of(file))))


def test_kinds_of_page():
    pages, rejects = read_export(
        export_xml(
            page_xml("Flagged", "#REDIRECT [[x]]", extra='<redirect title="A &amp; B" />'),
            page_xml("Old", "#redirect: [[a_b#c|d]]"),
            page_xml("List", "#[[One]]\n# [[Two]] {{Infobox_football club}}{{disambiguation needed}}"),
            page_xml("Shortcut", "#REDIRECT [[Wikipedia:About]]"),
            page_xml("Talk:A", "Talk", namespace=1),
            page_xml("Κατηγορία:Towns", "[[Κατηγορία:places]]", namespace=14),
            page_xml(
                "Mercury", "*[[Mercury (planet)]], near the [[Sun]]\n*[[Quicksilver]]\n{{Place name disambiguation}}"
            ),
            page_xml("Magic", "__DISAMBIG__"),
            page_xml("苹果", "{{消歧义|地名}}"),
            page_xml("Mars (disambiguation)", ""),
        )
    )
    assert not rejects
    assert {title: page["redirect"] or page["kind"] for title, page in pages.items()} == {
        "Flagged": "A & B",
        "Old": "A b",
        "List": "article",
        "Category:Towns": "category",
        **dict.fromkeys(["Mercury", "Magic", "苹果", "Mars (disambiguation)"], "disambiguation"),
    }
    assert [link["target"] for link in pages["Mercury"]["links"]] == ["Mercury (planet)", "Quicksilver"]
    assert (pages["Category:Towns"]["categories"], pages["List"]["infobox"]) == (["Places"], "football club")


def test_a_case_sensitive_wiki_keeps_small_letters():
    pages, _ = read_export(export_xml(page_xml("a", "[[b]] [[é]]"), case="case-sensitive"))
    assert [link["target"] for link in pages["a"]["links"]] == ["b", "é"]


def test_a_history_gives_its_last_revision(tmp_path):
    (tmp_path / "history.xml").write_bytes(export_xml(page_xml("A", *["old " * (1 << 20)] * 6, "new")))
    assert streamed(tmp_path / "history.xml")[0]["A"]["text"] == "new"


def test_a_malformed_page_costs_that_page_alone(tmp_path):
    xml = export_xml(
        page_xml("No id", "a").replace("<id>1</id>", ""),
        page_xml("Bytes", "BAD"),
        page_xml("Cut", "a").partition("</text>")[0],
        page_xml("Good", "&lol;").replace("&amp;", "&"),
        page_xml("Large", "a" * (MAX_PAGE_BYTES + (6 << 20))),
        page_xml("Deep", "{{a|" * 500),
    )
    (tmp_path / "dump.xml").write_bytes(xml.replace(b"BAD", b"\xff"))
    pages, rejects = streamed(tmp_path / "dump.xml")
    assert {title: page["text"] for title, page in pages.items()} == {"Good": "&lol;"}
    assert {reject.position: reject.reason for reject in rejects} == {
        "No id": "no title, id or revision",
        "Bytes": "not UTF-8",
        "Cut": "text is cut off or not escaped",
        "Large": "page too large",
        "Deep": "markup nests too deeply",
    }


@given(st.integers(0, len(EXPORT)), st.integers(0, 30), st.binary(max_size=4))
def test_any_damage_gives_pages_or_rejects(at, lost, added):
    pages, _ = read_export(EXPORT[:at] + added + EXPORT[at + lost :])
    for page in pages.values():
        check_offsets(page)


def test_a_folder_may_hold_any_compression_and_other_files(tmp_path):
    files = {
        "enwiki-2026-03-01-p1p2.xml.bz2": bz2.compress(EXPORT[:99]) + bz2.compress(EXPORT[99:]),
        "_two.XML.GZ": gzip.compress(b"\xef\xbb\xbf" + EXPORT),
        "three.xz": lzma.compress(EXPORT),
    }
    others = {
        "SHA256SUMS": b"0 a",
        "enwiki-multistream-index1.txt-p1p2.bz2": b"",
        "._two.XML.GZ": b"x",
        "notes.txt": b"x",
    }
    for name, data in (files | others).items():
        (tmp_path / name).write_bytes(data)
    with zipfile.ZipFile(tmp_path / "four.zip", "w") as archive:
        archive.writestr("README", "Hello")
        archive.writestr("dump.xml", EXPORT)
    dump = Dump.find([str(tmp_path)])
    assert ({file.name for file in dump.exports}, dump.date) == ({*files, "four.zip"}, "2026-03-01")
    assert all(streamed(file) == read_export(EXPORT) for file in dump.exports)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("b.xml", EXPORT[:-20], "cut off"),
        ("b.xml.bz2", bz2.compress(EXPORT) + bz2.compress(EXPORT)[:-3], "cut off"),
        ("b.xml.gz", gzip.compress(EXPORT)[:-20], "cut off"),
        ("b.xml", b"<html>503</html>", "not a MediaWiki export"),
        ("b.xml", export_xml(language="zh"), "one language"),
        ("page_props.sql", b"-- Database: dewiki\n`page_props`", "from dewiki"),
    ],
    ids=range(6),
)
def test_a_bad_part_is_refused_by_name(tmp_path, name, data, cause):
    (tmp_path / "a.xml").write_bytes(EXPORT)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(RecolinkError, match=f"{name}: .*{cause}"):
        Dump.find([str(tmp_path)])


OLD = ["w-articles1.xml-p1p9000", "w-articles2.xml-p9002p20000", "w-articles2.xml-p20001p30000"]
NEW = [f"w-2026-03-01-{pages}.xml" for pages in ("p220p9000", "p9040p20000", "p20001p30000")]
SUMS = "".join(f"{'0' * 64} *./{name}.bz2\r\n" for name in NEW)


def parts(folder, names, others=()):
    for name, data in (dict.fromkeys(names, EXPORT) | dict(others)).items():
        (folder / name).write_bytes(data)
    return [str(folder / name) for name in names]


@pytest.mark.parametrize(
    ("names", "others", "missing"),
    [
        (OLD[::2], {}, "p9001p20000"),
        (NEW[1:], {}, "p1p9039"),
        (NEW[:2], {"SHA256SUMS": SUMS.encode()}, "p20001p30000"),
        (OLD[:2], {"w-articles-index2.txt-p20001p30000.bz2": b""}, "p20001p30000"),
    ],
)
def test_a_missing_part_is_refused_unless_it_is_meant(tmp_path, names, others, missing):
    files = parts(tmp_path, names, others)
    for paths in ([str(tmp_path)], files):
        with pytest.raises(RecolinkError, match=f"the part {missing} is missing; .*source.partial"):
            Dump.find(paths)
        assert len(Dump.find(paths, partial=True).exports) == 2
    assert len(Dump.find(files[-1:]).exports) == 1


@pytest.mark.parametrize(
    ("names", "others"),
    [
        (OLD, {"md5sums.txt": b"0 w-history1.xml-p1p50.bz2"}),
        (NEW, {}),
        (["w-p70000p80000.xml"], {"SHA256SUMS": b"0  w-p70000p80000.xml.bz2"}),
    ],
)
def test_deleted_pages_and_other_dumps_are_no_missing_parts(tmp_path, names, others):
    parts(tmp_path, names, others)
    assert len(Dump.find([str(tmp_path)]).exports) == len(names)


def test_page_props(tmp_path):
    sql = rb"VALUES (1,'wikibase_item','Q42',NULL),(2,'defaultsort','(9,\'disambiguation\'',NULL),"
    (tmp_path / "p.sql.gz").write_bytes(gzip.compress(sql + b"\n(3,'disambiguation','',NULL);"))
    (batch,) = read_page_props(Location.of(tmp_path / "p.sql.gz"))
    assert batch.to_pydict() == {"page_id": [1, 3], "qid": ["Q42", None]}


def test_every_real_export_is_read(real_data):
    files = sorted((real_data / "dumps").glob("*.xml*"))
    assert len(files) == 5
    for file in files:
        assert len(Dump.find([str(file)]).exports) == 1
        pages, rejects = streamed(file)
        assert not rejects
        assert any(page["kind"] == "article" for page in pages.values())
        for page in pages.values():
            check_offsets(page)
