"""The data files of an output. A task writes them to a work folder, where no reader looks."""

import uuid
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic_core import to_json

from recolink.storage import Location
from recolink.tables.output import TABLES

_ROW_GROUP_BYTES = 32 << 20
_SMALL_BYTES = 8 << 20


class Part(NamedTuple):
    table: str
    name: str
    size: int
    rows: int


class PartWriter:
    """One file of one table, made when it first has rows. Its name is new, so a repeated task overwrites nothing."""

    def __init__(self, work: Location, table: str, output_format: str) -> None:
        self._table = table
        self._is_json = output_format == "jsonl"
        self._file = work / f"part-{uuid.uuid4().hex}.{'jsonl' if self._is_json else 'zstd.parquet'}"
        self._stream: pa.NativeFile | None = None
        self._parquet: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = self._rows = 0

    def write(self, rows: pa.Table) -> None:
        self._rows += len(rows)
        if len(rows) and self._is_json:
            self._open().write(_json_lines(rows))
        elif len(rows):
            self._waiting.append(rows)
            self._waiting_bytes += rows.nbytes
            if self._waiting_bytes >= _ROW_GROUP_BYTES:
                self._write_row_group()

    def copy(self, part: Part) -> None:
        """Add the rows of a small file from the same folder."""
        data = (self._file.parent / part.name).read_bytes()
        if self._is_json:
            self._rows += part.rows
            self._open().write(data)
        else:
            for batch in pq.ParquetFile(pa.BufferReader(data)).iter_batches(8192, use_threads=False):
                self.write(pa.table(batch).cast(TABLES[self._table]))

    def finish(self) -> Part | None:
        if self._waiting:
            self._write_row_group()
        if self._stream is None:
            return None
        if self._parquet:
            self._parquet.close()
        size = self._stream.tell()
        self._stream.close()
        return Part(self._table, self._file.name, size, self._rows)

    def abandon(self) -> None:
        """The file stays in the work folder until that is cleared."""
        for opened in (self._parquet, self._stream):
            with suppress(OSError, pa.ArrowException):
                if opened is not None:
                    opened.close()

    def _open(self) -> pa.NativeFile:
        if self._stream is None:
            self._stream = self._file.open_to_write()
        return self._stream

    def _write_row_group(self) -> None:
        self._parquet = self._parquet or pq.ParquetWriter(self._open(), TABLES[self._table], compression="zstd")
        self._parquet.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0


def merge_small(parts: list[Part], work: Location, output_format: str) -> list[Part]:
    """One file for each table whose files are small even together."""
    merged = []
    for table in TABLES:
        own = [part for part in parts if part.table == table]
        if len(own) > 1 and sum(part.size for part in own) <= _SMALL_BYTES:
            writer = PartWriter(work, table, output_format)
            for part in own:
                writer.copy(part)
                (work / part.name).delete()
            own = list(filter(None, [writer.finish()]))
        merged += own
    return merged


def _json_lines(rows: pa.Table) -> bytes:
    if "fetch_time" in rows.column_names:  # Far quicker in Arrow than as an object a row.
        seconds = rows["fetch_time"].cast(pa.timestamp("us")).cast(pa.string())
        spelt = pc.replace_substring_regex(seconds, r"^(\S+) (.*?)(\.0+)?$", r"\1T\2Z")
        rows = rows.set_column(rows.column_names.index("fetch_time"), "fetch_time", spelt)
    return b"\n".join(map(to_json, rows.to_pylist())) + b"\n"
