"""Tables as people and spreadsheets save them: TSV or CSV in UTF-8, with a header or without."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.archives import Member, members_of_file
from recolink.sources.cells import MAX_ROW_BYTES, is_empty, split_rows
from recolink.sources.lines import NOT_UTF8, Line, read_lines
from recolink.storage import Location

_SEPARATORS = ("\t", ",", ";", "，")
_HEAD_LINES = 50
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,. '])\d{3}(\1\d{3})*")


@dataclass(frozen=True)
class Column:
    name: str
    also: tuple[str, ...] = ()
    """Other headings for it. Letter case, spaces and underscores do not matter."""
    required: bool = True
    verbatim: bool = False
    """Keep the cell as it is. Others are composed (NFC) and trimmed."""


class Row(NamedTuple):
    file: str
    line: int
    cells: dict[str, str]
    """By the name of each column. An optional one that is absent holds ""."""

    def reject(self, reason: str) -> Reject:
        return Reject(self.file, f"line {self.line}", reason, "\t".join(self.cells.values())[:1000])


class Layout(NamedTuple):
    separator: str
    header_line: int
    """From 1, or 0 if there is no header."""
    places: tuple[int, ...]
    """The cell of each column, or -1."""
    width: int


def read_table(file: Location, columns: Sequence[Column], needs_header: bool = False) -> Iterator[Row | Reject]:
    """The rows of a file, which may be compressed, or of each file in an archive.

    A header is the first row that names every required column. What stands above it is rejected, and other columns
    are ignored. Without one, the cells are in the order of `columns`. Empty rows are passed over.
    """
    for member in members_of_file(file):
        yield from read_member(member, columns, needs_header)


def read_member(member: Member, columns: Sequence[Column], needs_header: bool = False) -> Iterator[Row | Reject]:
    lines = text_lines(member)
    first_lines = list(islice(lines, _HEAD_LINES))
    head = [text for _, text, _ in first_lines]
    if not any(map(str.strip, head)):
        return
    separator, header_line, places, width = find_header(head, columns) or _layout(member, head, columns, needs_header)
    for line, _, cells, problem in split_rows(chain(first_lines, lines), separator):
        if problem:
            yield Reject(member.label, f"line {line}", problem, separator.join(cells)[:1000])
            continue
        if line == header_line or is_empty(cells):
            continue
        found = (cells[place] if 0 <= place < len(cells) else "" for place in places)
        row = Row(
            member.label, line, {c.name: v if c.verbatim else _tidy(v) for c, v in zip(columns, found, strict=True)}
        )
        missing = [column.name for column in columns if column.required and not row.cells[column.name]]
        if line < header_line:
            reason = "above the header"
        elif missing:
            reason = f"no {missing[0]}"
        elif separator != "\t" and any(map(str.strip, cells[width:])):
            reason = "more cells than columns"  # Most likely a comma in a cell without quotes.
        else:
            yield row
            continue
        yield Reject(member.label, f"line {line}", reason, separator.join(cells)[:1000])


def parse_count(cell: str) -> int | None:
    """A whole number from 0 to 10**15, also when written as 1,200, 12.0 or 1.2E+03."""
    plain = unicodedata.normalize("NFKC", cell)
    try:
        number = float(re.sub(r"\D", "", plain) if _GROUPED_DIGITS.fullmatch(plain) else plain)
    except ValueError:
        return None
    return int(number) if number.is_integer() and 0 <= number <= 1e15 else None


def find_header(head: list[str], columns: Sequence[Column]) -> Layout | None:
    found = []
    for separator in _SEPARATORS:
        for line, cells in _head_rows(head, separator):
            headings = [_heading(cell) for cell in cells]
            places = [
                next((headings.index(h) for h in map(_heading, (column.name, *column.also)) if h in headings), -1)
                for column in columns
            ]
            if all(place >= 0 for place, column in zip(places, columns, strict=True) if column.required):
                found.append(Layout(separator, line, tuple(places), len(headings)))
                break
    return min(found, key=lambda layout: layout.header_line, default=None)


def _layout(member: Member, head: list[str], columns: Sequence[Column], needs_header: bool) -> Layout:
    """Of a table without a header: the first separator that gives most rows their cells."""
    required = [column.name for column in columns if column.required]
    for separator in () if needs_header else _SEPARATORS:
        widths = [len(cells) for _, cells in _head_rows(head, separator) if not is_empty(cells)]
        headings = {_heading(cell) for cell in head[0].split(separator)}
        absent = [name for name in required if _heading(name) not in headings]
        if sum(_heading(column.name) in headings for column in columns) > 1:
            raise RecolinkError(f"{member.label}: the header has no column {', '.join(absent)}")
        if widths and 2 * sum(width >= len(required) for width in widths) >= len(widths):
            return Layout(separator, 0, tuple(range(len(columns))), len(columns))
    expected = "a header with the columns" if needs_header else "tabs or commas between"
    raise RecolinkError(f"{member.label}: expected {expected} {', '.join(required)}")


def text_lines(member: Member) -> Iterator[Line]:
    """A line in another encoding refuses the file, since others may pass for UTF-8 by chance."""
    for line in read_lines(member.stream, MAX_ROW_BYTES):
        if line[2] == NOT_UTF8:
            raise RecolinkError(f"{member.label}: not text in UTF-8; in a spreadsheet, save it as CSV UTF-8")
        yield line


def _head_rows(head: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    rows = split_rows(((0, text, "") for text in head), separator)
    return ((line, cells) for line, _, cells, problem in rows if not problem)


def _heading(cell: str) -> str:
    return re.sub(r"[\s_-]", "", cell.lower())


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.replace("\xa0", " ")).strip().strip("\0\ufeff")
