"""The rows of JSON Lines, CSV and Parquet files, whole or one share of several."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from io import BufferedReader
from itertools import islice
from typing import Any, BinaryIO, NamedTuple, cast

import pyarrow.parquet as pq

from recolink.errors import RecolinkError
from recolink.records import Reject
from recolink.sources.archives import Member
from recolink.sources.compression import DAMAGE, check_expansion
from recolink.sources.delimited import Column, read_member
from recolink.sources.document_files import InputFile
from recolink.sources.json_values import MAX_RECORD_BYTES, is_by_line, parse_line, read_items
from recolink.sources.lines import count_lines, read_lines, read_share
from recolink.sources.shares import WHOLE, Share
from recolink.sources.streams import open_decompressed, open_input

_COUNT_LINES_UP_TO = 256 << 20
"""In a larger file a share does not count the lines before it, and positions are bytes."""
_ROWS_THAT_SHOW_THE_COLUMNS = 100


class Row(NamedTuple):
    values: dict[str, Any]
    """By the name of each column that was asked for and is there."""
    position: str
    offset: int
    """Where the row is in its file: the byte in JSON Lines, the line in CSV, or else the rows before it."""


class UnusableFileError(RecolinkError):
    """A file cannot be read with these settings, so trying again would not help."""


def read_rows(file: InputFile, columns: Sequence[Column], share: Share = WHOLE) -> Iterator[Row | Reject]:
    try:
        if file.kind == "parquet":
            yield from _parquet_rows(file, columns, share)
            return
        with open_decompressed(file.location) as stream:
            if file.kind == "csv":
                yield from _csv_rows(file, stream, columns, share)
                return
            for row in _json(file, stream, share):
                if isinstance(row, Row):
                    found = _match(tuple(row.values), tuple(columns))
                    row = row._replace(values={name: row.values[field] for name, field in found.items()})
                yield row
    except DAMAGE as error:
        if share.number == 0:
            yield Reject(str(file.location), "", "damaged file", str(error))


def check_columns(file: InputFile, columns: Sequence[Column]) -> None:
    """A file without the required columns is refused, not rejected row by row, so that a corrected command reads it."""
    required = [column.name for column in columns if column.required]
    problem = None
    for row in islice(read_rows(file, columns), _ROWS_THAT_SHOW_THE_COLUMNS):
        if isinstance(row, Row) and all(name in row.values for name in required):
            return
        missing = f"{file.location}: has no field '{required[0]}'; name the right one with --text-column"
        problem = missing if isinstance(row, Row) else problem or ": ".join(filter(None, row))
    if problem:
        raise UnusableFileError(problem)


def whole_number(value: Any) -> int:
    """Also from a cell such as "12" or 12.0. Any other raises ValueError."""
    return value if type(value) is int else int(str(value).removesuffix(".0"))


@lru_cache(maxsize=64)
def _match(fields: tuple[str, ...], columns: tuple[Column, ...]) -> dict[str, str]:
    """The field for each column: the one of its name, or else of that name in another letter case."""
    spelt = {field.strip().lower(): field for field in fields} | {field: field for field in fields}
    names = {column: [n for name in (column.name, *column.also) for n in (name, name.lower())] for column in columns}
    return {column.name: spelt[name] for column in columns for name in reversed(names[column]) if name in spelt}


def _json(file: InputFile, stream: BinaryIO, share: Share) -> Iterator[Row | Reject]:
    name = str(file.location)
    if not is_by_line(stream):
        for number, (position, value) in enumerate(read_items(stream, name, MAX_RECORD_BYTES)):
            if share.has(number):
                yield _json_row(value, name, position, number)
        return
    size = (file.size or 0) if file.can_seek and share != WHOLE else 0
    lines = read_share(stream, MAX_RECORD_BYTES, share, size) if size else read_lines(stream, MAX_RECORD_BYTES)
    counts_lines, before = size <= _COUNT_LINES_UP_TO, 0
    for number, line in enumerate(lines, 1):
        offset, text, problem = line
        if number == 1 and offset and counts_lines:
            with open_input(file.location) as start:
                before = count_lines(start, offset)
        if (size or share.has(number)) and (problem or text.strip()):
            position = f"line {before + number}" if counts_lines else f"byte {offset}"
            yield _json_row(parse_line(line, name, position), name, position, offset)


def _json_row(value: Any, name: str, position: str, offset: int) -> Row | Reject:
    if isinstance(value, dict):
        return Row(value, position, offset)
    return value if isinstance(value, Reject) else Reject(name, position, "not a JSON object")


def _csv_rows(file: InputFile, stream: BinaryIO, columns: Sequence[Column], share: Share) -> Iterator[Row | Reject]:
    member = Member(str(file.location), file.location.name, cast(BufferedReader, stream))
    try:
        for number, row in enumerate(read_member(member, columns, needs_header=True)):
            if share.has(number):
                yield row if isinstance(row, Reject) else Row(row.cells, f"line {row.line}", row.line)
    except RecolinkError as error:
        raise UnusableFileError(str(error)) from None


def _parquet_rows(file: InputFile, columns: Sequence[Column], share: Share) -> Iterator[Row | Reject]:
    with open_input(file.location) as stream:
        parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        stored = {file.column_names.get(name, name): name for name in parquet.schema_arrow.names}
        read = {name: stored[field] for name, field in _match(tuple(stored), tuple(columns)).items()}
        start, end = share.bounds(parquet.metadata.num_rows)
        group_end = 0
        for group in range(parquet.num_row_groups):
            row, group_end = group_end, group_end + parquet.metadata.row_group(group).num_rows
            if group_end <= start or row >= end:
                continue
            try:
                _check_group(parquet.metadata.row_group(group), set(read.values()))
                for batch in parquet.iter_batches(64, [group], sorted(set(read.values())), use_threads=False):
                    first = max(row, start)
                    mine = batch.slice(first - row, max(0, end - first))
                    for number, values in enumerate(mine.to_pylist(), first):
                        if number not in file.deleted_rows:
                            named = {name: values[field] for name, field in read.items()}
                            yield Row(named, f"row {number + 1}", number)
                    if (row := row + len(batch)) >= end:
                        break
            except (*DAMAGE, UnicodeDecodeError) as error:
                lost = f"rows {max(row, start) + 1} to {min(group_end, end)}"
                yield Reject(str(file.location), lost, "damaged file", str(error))


def _check_group(group: pq.RowGroupMetaData, names: set[str]) -> None:
    for column in map(group.column, range(group.num_columns)):
        if column.path_in_schema.partition(".")[0] in names:
            check_expansion(column.total_compressed_size, column.total_uncompressed_size)
