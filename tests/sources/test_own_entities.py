import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.deny_list import read_deny_list
from recolink.sources.own_entities import read_own_entities

ROW = {"id": 7, "name": "Acme, Inc.", "aliases": ["Acme", "ACM"], "description": "Anvils", "related": ["Paris, Texas"]}
CSV = 'id,name,aliases,description,related\n7,"Acme, Inc.",Acme|ACM,Anvils,"Paris, Texas"\n'


def write(tmp_path, content, name="list.csv"):
    (tmp_path / name).write_bytes(content.encode())
    return [str(tmp_path / name)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n\r\n")),
        ("a.csv", CSV.replace("Acme|ACM", "\"['Acme', 'ACM']\"")),
        ("a.txt", 'ID;Name;Aliases;Description;Related titles;Sales\n7;Acme, Inc.;"Acme; ACM";Anvils;Paris, Texas;3'),
        ("a.jsonl", json.dumps(ROW)),
        ("a.json", json.dumps([ROW | {"id": 7.0, "same_as": None}], indent=1)),
        ("a.parquet", ""),
    ],
)
def test_each_form_gives_the_same_entity(tmp_path, name, content):
    paths = write(tmp_path, content, name)
    if not content:
        pq.write_table(pa.Table.from_pylist([ROW]), paths[0])
    (entity,) = read_own_entities(paths)
    assert entity[:6] == ("7", "Acme, Inc.", ("Acme", "ACM"), "Anvils", ("Paris, Texas",), "")


def test_bad_rows_are_kept_with_their_reason(tmp_path):
    rows = [{"id": 1, "name": "A"}, {"id": 1, "name": "B"}, {"id": 2}, {"id": 3, "name": "x" * 300}, {"id": [4]}]
    _, *rejects = read_own_entities(write(tmp_path, "\n".join(map(json.dumps, rows)), "a.jsonl"))
    assert all(isinstance(reject, Reject) for reject in rejects)
    assert [reject.reason[:13] for reject in rejects] == ["id is given t", "no name", "id or name of", "a list or obj"]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "key,label\n1,A"), ("a.csv", ""), ("a.jsonl", '{"key": 1}')])
def test_a_file_without_ids_and_names_is_refused(tmp_path, name, content):
    with pytest.raises(RecolinkError, match=r"id.* name"):
        list(read_own_entities(write(tmp_path, content, name)))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", '# Ours\nParis, Texas\n\n"Io"\n', [("Paris, Texas", "Paris, Texas"), ("Io", "Io")]),
        ("a.md", "```text\n- Io\n* -1\n```\n", [("Io", "Io"), ("-1", "-1")]),
        ("a.csv", "```\nname\nIo\n```", [("Io", "")]),
        ("a.txt", '"Weird Al" Y\rIo\u2028Mars', [('"Weird Al" Y',) * 2, ("Io Mars",) * 2]),
        ("a.txt", "Io\nName\nMars", [("Io", "Io"), ("Name", "Name"), ("Mars", "Mars")]),
        ("a.csv", "\ufeffName\r\nParis, Texas\r\n", [("Paris, Texas", "")]),
        ("a.csv", 'name,entity,why\nIo,,short\n,"Paris, Texas",\n,,\n', [("Io", ""), ("", "Paris, Texas")]),
        ("a.csv", "Our list;\nentity;note\nIo;x", [("", "Io")]),
        ("a.jsonl", '{"name": "Io"}\n{"entity": "Mars"}', [("Io", ""), ("", "Mars")]),
    ],
)
def test_deny_lists(tmp_path, name, content, expected):
    assert [row[:2] for row in read_deny_list(write(tmp_path, content, name))] == expected


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", "{cut"), ("a.jsonl", '{"word": "Io"}'), ("a.csv", "name,entity\n,Paris, Texas")]
)
def test_an_unreadable_denial_is_an_error(tmp_path, name, content):
    with pytest.raises(RecolinkError, match="line"):
        list(read_deny_list(write(tmp_path, content, name)))
