"""Deny lists: a table with the column `name`, `entity` or both, or a plain list whose lines are denied as both."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.archives import members_of_file
from recolink.sources.cells import is_empty, split_rows
from recolink.sources.delimited import Column, text_lines
from recolink.sources.document_files import InputFile
from recolink.sources.document_rows import Row, read_rows
from recolink.sources.own_entities import listed_files, text_of

_COLUMNS = (Column("name", ("names", "名称"), required=False), Column("entity", ("entities", "实体"), required=False))
_HEADINGS = {heading: column.name for column in _COLUMNS for heading in (column.name, *column.also)}
_HEAD_LINES = 10
_BULLET = re.compile(r"^[-*•] +")


class Denied(NamedTuple):
    """Either may be empty."""

    name: str
    entity: str
    file: str
    position: str


def read_deny_list(paths: Sequence[str]) -> Iterator[Denied]:
    """A row that cannot be read is an error, as skipping it would let through what it was meant to stop."""
    for file in listed_files(paths):
        for row in _text_rows(file) if file.kind == "csv" else read_rows(file, _COLUMNS):
            if isinstance(row, Reject):
                raise RecolinkError(": ".join(filter(None, row)))
            try:
                name, entity = (text_of(row.values.get(column.name)) for column in _COLUMNS)
            except ValueError as error:
                raise RecolinkError(f"{file.location}: {row.position}: {error}") from None
            if not row.values:
                raise RecolinkError(f"{file.location}: {row.position}: has neither a name nor an entity")
            if name or entity:
                yield Denied(name, entity, str(file.location), row.position)


def _text_rows(file: InputFile) -> Iterator[Row | Reject]:
    for member in members_of_file(file.location):
        lines = text_lines(member)
        head = list(islice(lines, _HEAD_LINES))
        header_line, separator, headings = _header([text for _, text, _ in head])
        for number, (_, line, problem) in enumerate(chain(head, lines), 1):
            position, cells = f"line {number}", _cells(line, separator)
            if number <= header_line or is_empty(cells) or line.startswith("# "):
                continue
            if any(cells[len(headings) or 1 :]):
                problem = "more cells than columns" if headings else "several cells, but no header with name or entity"
            if problem:
                yield Reject(member.label, position, problem)
            elif headings:
                yield Row(dict(zip(headings, cells, strict=False)), position, number)
            else:
                yield Row(dict.fromkeys(("name", "entity"), _BULLET.sub("", cells[0])), position, number)


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Its line, its separator and its columns. A tab stands for the separator of a single column."""
    for number, line in enumerate(lines[:_HEAD_LINES], 1):
        for separator in "\t,;":
            cells = [cell.lower() for cell in _cells(line, separator)]
            # Below the first line, one cell that says "name" is an item of a plain list, unless a gap sets it off.
            if _HEADINGS.keys() & cells and (number == 1 or len(cells) > 1 or is_empty([lines[number - 2]])):
                return number, separator, [_HEADINGS.get(cell, cell) for cell in cells]
    return 0, "\t", []


def _cells(line: str, separator: str) -> list[str]:
    """Broken quotes are text, as in: "Weird Al" Yankovic."""
    ((_, _, cells, _),) = split_rows([(0, line, "")], separator)
    return [cell.strip() for cell in cells]
