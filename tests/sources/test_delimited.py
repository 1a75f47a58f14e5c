import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recolink.errors import RecolinkError
from recolink.sources import cells, delimited
from recolink.sources.aliases import Alias, read_aliases
from recolink.sources.archives import Member
from recolink.sources.delimited import Column, parse_count, read_member
from recolink.storage import Location

CLEAN = [Alias("NYC", "New York City", 1200), Alias("Paris, TX", "Paris, Texas", 1)]


def aliases(tmp_path, text, encoding="utf-8"):
    (tmp_path / "aliases.txt").write_bytes(text.encode(encoding))
    return [getattr(found, "reason", found) for found in read_aliases(Location.of(tmp_path / "aliases.txt"))]


@pytest.mark.parametrize(
    "text",
    [
        "NYC\tNew York City\t1200\nParis, TX\tParis, Texas",
        '\ufeffAlias ,ENTITY,count,\r\nNYC , New York City,"1,200",\r\n,,,\r\n"Paris, TX","Paris, Texas",,\r\n',
        "note;count;entity;alias\rx;1.2E+03;New York City;NYC\r \r;1;Paris, Texas;Paris, TX\r",
        '"NYC"\tNew York City\t1200.0\n"Paris, TX"\tParis\\u002c Texas\n',
        "```tsv\nNYC\tNew York City\t1200\nParis, TX\tParis, Texas\n```\n",
    ],
)
def test_forms_of_one_table(tmp_path, text):
    assert aliases(tmp_path, text) == CLEAN


def test_a_bad_row_costs_that_row_alone(tmp_path):
    text = 'My list\nalias,entity,count\na,B,many\nParis, TX,Paris, Texas\nlonely\n"open,C\nd,E\n'
    reasons = ["above the header", "count is not a whole number", "more cells than columns", "no entity"]
    assert aliases(tmp_path, text) == [*reasons, "unclosed or stray quote", Alias("d", "E", 1)]


def test_an_entity_stays_as_it_was_typed(tmp_path):
    assert aliases(tmp_path, "phone\tiPhone_4") == [Alias("phone", "iPhone_4", 1)]


def test_a_line_past_the_limit_is_a_reject(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 100)
    found = aliases(tmp_path, f"alias,entity\na,{'B' * 5000}\nc,D")
    assert found == ["record too large", Alias("c", "D", 1)]


def test_quotes_that_never_close_have_each_line_parsed_twice_at_most(monkeypatch):
    parse, parsed = cells._parse, []
    monkeypatch.setattr(cells, "_parse", lambda lines, sign: parse((parsed.append(1) or one for one in lines), sign))
    rows = list(cells.split_rows(((0, 'a","b\n', "") for _ in range(500)), ","))
    assert [(line, problem) for line, *_, problem in rows] == [(n + 1, cells.BROKEN_QUOTE) for n in range(500)]
    assert len(parsed) <= 1000


def test_quotes_in_plain_tsv_are_text(tmp_path):
    found = aliases(tmp_path, '"Weird Al" Y\tAl\n"open\tB\nshut"\tC\n')
    assert [alias.alias for alias in found] == ['"Weird Al" Y', '"open', 'shut"']


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("北大\t北京大学", "gbk", "UTF-8"),
        ("a b\nc d", "utf-8", "tabs or commas"),
        ("alias\tcount\na\t1", "utf-8", "entity"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, text, encoding, cause):
    with pytest.raises(RecolinkError, match=f"aliases.txt: .*{cause}"):
        aliases(tmp_path, text, encoding)


def test_parse_count():
    assert [*map(parse_count, ["１２", "1 200", "1.200", "-1", "1.5", "nan", "inf"])] == [12, 1200, 1200, *[None] * 4]


@given(st.lists(st.text('a中", ;\n\r', max_size=6).map("x{}".format), max_size=5), st.sampled_from("\t,;"))
def test_what_a_spreadsheet_writes_comes_back(texts, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([("text", "id"), *((text, "1") for text in texts)])
    member = Member("t", "t", io.BufferedReader(io.BytesIO(written.getvalue().encode())))
    assert [row.cells["text"] for row in read_member(member, [Column("id"), Column("text", verbatim=True)])] == texts
