"""Files of full names and their abbreviations, and lists of names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recolink.records import Reject
from recolink.sources.archives import Member, members
from recolink.sources.delimited import Column, read_member
from recolink.sources.lines import head_of
from recolink.storage import Location

_NAME_HEADINGS = ("name", "full form", "full", "long form", "entity", "全称", "名称", "全稱", "名稱")
_SHORT_HEADINGS = ("abbr", "short name", "short form", "short", "简称", "缩略语", "缩写", "簡稱")
_COLUMNS = (Column("full name", _NAME_HEADINGS), Column("abbreviation", _SHORT_HEADINGS))
_TAGGED = re.compile(r"(\S+): +(\S+/\w+(?: +\S+/\w+)*)")
_ONE_FILLED_CELL = re.compile(r"(?=.*[\t,;])[\t,; ]*+([^\t,;]++)[\t,; ]*")


class Pair(NamedTuple):
    name: str
    abbreviation: str | None
    """None for a name that has no abbreviation."""
    file: str = ""
    line: str = ""


def read_pairs(path: Location) -> Iterator[Pair | Reject]:
    """Tables of a full name and an abbreviation, or lines such as `北大: 北京/ns 大学/n` of Peking University's set."""
    for member in members(path):
        first_line = re.split("[\r\n]", head_of(member.stream)[:1000].decode(errors="replace"))[0]
        yield from _tagged_pairs(member) if _TAGGED.fullmatch(first_line.strip()) else _table_pairs(member)


def read_names(path: Location) -> Iterator[str | Reject]:
    """A name a line, or the first column of a TSV file, or the column of a table that is headed as names."""
    for member in members(path):
        for row in read_member(member, [Column("full name", _NAME_HEADINGS, verbatim=True)]):
            yield row if isinstance(row, Reject) else row.cells["full name"].strip()


def _table_pairs(member: Member) -> Iterator[Pair | Reject]:
    for row in read_member(member, _COLUMNS):
        if not isinstance(row, Reject):
            yield Pair(row.cells["full name"], row.cells["abbreviation"], row.file, f"line {row.line}")
        elif row.reason == "no abbreviation" and (alone := _ONE_FILLED_CELL.fullmatch(row.detail)):
            yield Pair(alone[1].strip(), None, row.file, row.position)
        else:
            yield row


def _tagged_pairs(member: Member) -> Iterator[Pair | Reject]:
    for row in read_member(member, [Column("tagged pair")]):
        if isinstance(row, Reject):
            yield row
        elif match := _TAGGED.fullmatch(row.cells["tagged pair"]):
            name = "".join(word.rpartition("/")[0] for word in match[2].split())
            yield Pair(name, None if match[1] == "n" else match[1], row.file, f"line {row.line}")
        else:
            yield row.reject("not 'abbreviation: word/tag ...'")
