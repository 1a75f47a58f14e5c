import bz2
import gzip
import io
import json
import re
import zlib
from collections import Counter
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawls import TEXTS, gzipped, html, read, record, write
from recolink.records import Document, Reject
from recolink.sources.shares import Share
from recolink.sources.warc import WebPage, read_page_at, read_pages
from recolink.sources.warc_recovery import find_record
from recolink.sources.web_text import MAX_PAGE_BYTES, is_in_language
from recolink.storage import Location

RECORDS = [record(name) for name in "abcde"]
PAGE = html(TEXTS[0]).encode()
PACKINGS = {
    "a.warc": b"".join,
    "a.warc.gz": gzipped,
    "whole.WARC.GZ": lambda records: gzip.compress(b"".join(records)),
    "a.warc.bz2": lambda records: bz2.compress(b"".join(records)),
    "a.warc.zst": lambda records: b"".join(pa.compress(one, "zstd", asbytes=True) for one in records),
    "no-suffix": b"".join,
}


def summary(found):
    return [one.id[5:-1] if isinstance(one, Document) else one.reason for one in found]


@pytest.mark.parametrize("name", PACKINGS)
def test_every_packing_gives_the_same_pages(tmp_path, name):
    found = read(write(tmp_path / name, PACKINGS[name](RECORDS)))
    assert summary(found) == list("abcde")
    assert found[0].text in TEXTS
    assert found[0].fetch_time == datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert len({page.offset for page in found}) == 5


@pytest.mark.parametrize("name", PACKINGS)
def test_a_cut_off_file_is_reported(tmp_path, name):
    found = summary(read(write(tmp_path / name, PACKINGS[name](RECORDS)[:-40])))
    assert found[-1] == "damaged record"
    assert found[:-1] == list("abcde")[: len(found) - 1]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_an_offset_selects_its_record(tmp_path, name):
    file = write(tmp_path / name, PACKINGS[name](RECORDS))
    _, second, third, *_ = read(file)
    assert read_page_at(Location.of(file), second.offset, third.offset - second.offset).id == second.id
    assert read_page_at(Location.of(file), second.offset + 9, 50).reason == "damaged record"


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
@pytest.mark.parametrize("length", [b"20", b"400", b"999999", b"many"])
def test_a_wrong_length_costs_one_record(tmp_path, name, length):
    records = [*RECORDS[:2], re.sub(rb"(?<=Length: )\d+", length, RECORDS[2]), *RECORDS[3:]]
    assert summary(read(write(tmp_path / name, PACKINGS[name](records)))) == ["a", "b", "damaged record", "d", "e"]


def test_the_search_for_a_record_never_seeks_back():
    class Forward(io.BytesIO):
        def seek(self, position):
            assert position >= self.tell()
            return super().seek(position)

    assert find_record(Forward(bytes(300_000) + RECORDS[0]), 1, None) == 300_000


@settings(max_examples=300)
@given(st.integers(0, 4), st.integers(0, 1000), st.binary(max_size=8), st.integers(0, 8))
def test_damage_to_a_gzip_member_costs_at_most_its_record(tmp_path_factory, victim, place, junk, removed):
    members = [gzipped([one]) for one in RECORDS]
    place %= len(members[victim])
    members[victim] = members[victim][:place] + junk + members[victim][place + removed :]
    folder = tmp_path_factory.getbasetemp()
    whole = {page.id: page.text for page in read(write(folder / "whole.warc.gz", gzipped(RECORDS)))}
    found = read(write(folder / "damaged.warc.gz", b"".join(members)))
    pages = [one for one in found if isinstance(one, Document)]
    assert all(whole[page.id] == page.text for page in pages)
    assert len({page.id for page in pages}) == len(pages)
    assert set(summary(pages)) >= set("abcde") - {"abcde"[victim]}
    assert len(pages) == 5 or any(isinstance(one, Reject) for one in found)


@settings(max_examples=300)
@given(st.integers(0, 2000), st.binary(max_size=8), st.integers(0, 40))
def test_damage_to_a_plain_file_costs_at_most_the_records_it_touches(tmp_path_factory, place, junk, removed):
    data = b"".join(RECORDS)
    file = write(tmp_path_factory.getbasetemp() / "damaged.warc", data[:place] + junk + data[place + removed :])
    assert 3 <= sum(isinstance(one, Document) for one in read(file)) <= 5


@settings(max_examples=200)
@given(st.sampled_from(list(PACKINGS)), st.integers(2, 12), st.integers(0, 3000), st.integers(0, 20))
def test_the_shares_of_a_file_hold_each_page_once(tmp_path_factory, name, of, place, removed):
    data = PACKINGS[name](RECORDS)
    file = Location.of(write(tmp_path_factory.getbasetemp() / name, data[:place] + data[place + removed :]))
    whole, shared = list(read_pages(file)), [one for n in range(of) for one in read_pages(file, Share(n, of))]
    assert [one for one in shared if isinstance(one, WebPage)] == [one for one in whole if isinstance(one, WebPage)]
    assert len(shared) == len(whole)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Transfer-Encoding: chunked", b"9\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (PAGE[:9], len(PAGE) - 9, PAGE[9:])),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", PAGE),
        ("Content-Encoding: gzip", gzip.compress(PAGE)),
        ("Content-Encoding: br", pa.compress(PAGE, "brotli", asbytes=True)),
        ("Content-Encoding: deflate", zlib.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-15)),
    ],
    ids=["chunked", "already decoded", "gzip", "brotli", "zlib", "raw deflate"],
)
def test_http_encodings_are_undone(tmp_path, headers, body):
    assert read(write(tmp_path / "a.warc", record("a", body, headers)))[0].text == TEXTS[0]


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        ("朱镕基𠀀访问了北京大学", "gb18030", "", "gb2312"),
        ("朱镕基访问了北京大学", "gbk", "; charset=GBK", "utf-8"),
        ("朱镕基访问了北京大学", "gbk", "", ""),
        ("Café “Zürich”", "cp1252", '; charset="ISO-8859-1"', ""),
        ("Café “Zürich”", "utf-8", "", ""),
    ],
)
def test_pages_are_decoded(tmp_path, text, encoding, header, meta):
    body = (f'<meta charset="{meta}">' + html(text)).encode(encoding)
    assert read(write(tmp_path / "a.warc", record("a", body, f"Content-Type: text/html{header}")))[0].text == text


def test_each_record_that_is_not_linked_has_its_reason(tmp_path):
    german = "Die Fähren fahren jeden Morgen von Hamburg nach Helgoland, wenn das Wetter es überhaupt zulässt."
    reasons = {
        "not text": record("a", b"\x89PNG", "Content-Type: image/png"),
        "error or redirect": record("b", status="404 Not Found"),
        "other language": record("c", html(german).encode()),
        "no main text": record("d", b"<script>go()</script>"),
        "revisit": record("e", b"", kind="revisit"),
        "damaged body": record("f", b"\x1f\x8b\x08 junk, not deflate", "Content-Encoding: gzip"),
        "page too complex": record("g", b"<div>a" * 5000),
        "page too large": record("h", gzip.compress(b" " * (MAX_PAGE_BYTES + 1), 1), "Content-Encoding: gzip"),
        "wet": record("wet", TEXTS[1].encode(), kind="conversion"),
    }
    file = write(tmp_path / "a.warc.gz", gzipped([record("request", kind="request"), *reasons.values()]))
    assert summary(read(file, language="en")) == list(reasons)


def test_chinese_is_told_from_japanese_and_english():
    assert is_in_language("北大发布了 iPhone 应用", "zh")
    assert not is_in_language("東京大学は新しいアプリを発表しました", "zh")
    assert not is_in_language(f"{TEXTS[0]} 水星", "zh")
    assert not is_in_language("北京大学发布了新的应用", "en")


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("commoncrawl.warc.gz", None, {"read": 1}),
        ("commoncrawl.warc.wet.gz", None, {"read": 1}),
        ("commoncrawl.warc.gz", "en", {"other language": 1}),
        ("chunked.warc", "en", {"read": 1}),
        ("wget.warc.gz", "en", {"read": 22}),
        ("news-zh.warc.gz", "zh", {"read": 595, "no main text": 4, "other language": 1}),
    ],
)
def test_real_crawls(real_data, name, language, expected):
    found = read(real_data / "crawl" / name, language=language)
    assert Counter(getattr(one, "reason", "read") for one in found) == expected
    pages = [one for one in found if isinstance(one, Document)]
    assert all("<" not in page.url and page.id.startswith("<urn:") for page in pages)
    assert sum("\ufffd" in page.text for page in pages) <= len(pages) // 500


def test_main_text_agrees_with_the_marked_articles(real_data):
    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(tuple(words[start : start + 4]) for start in range(len(words) - 3))

    with gzip.open(real_data / "crawl" / "news-en.article-text.jsonl.gz") as lines:
        marked = {row["url"]: shingles(row["text"]) for row in map(json.loads, lines)}
    pairs = [(shingles(page.text), marked[page.url]) for page in read(real_data / "crawl" / "news-en.warc.gz")]
    assert len(pairs) == 181
    assert sum((ours & theirs).total() / ours.total() for ours, theirs in pairs) / 181 >= 0.88
    assert sum((ours & theirs).total() / theirs.total() for ours, theirs in pairs) / 181 >= 0.97
