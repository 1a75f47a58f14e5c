"""Compressed files, and the limit on what they may expand to."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import pyarrow as pa

from recolink.storage import Location

MAX_EXPANSION = 200
"""How many times their size stored bytes may hold, once past `ALWAYS_ALLOWED`. Saved pages in xz reach 15."""
ALWAYS_ALLOWED = 256 << 20

DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": lambda stream: io.BufferedReader(pa.CompressedInputStream(stream, "zstd")),
    "lz4": lambda stream: io.BufferedReader(pa.CompressedInputStream(stream, "lz4")),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowException)
"""What decoders raise for bad bytes. A failure to get the bytes is a RecolinkError, and is never taken for damage."""


class ExpansionError(OSError):
    """Readers take it as they take damage."""


def compression_of(file: Location) -> str | None:
    suffix = file.name.lower().rpartition(".")[2]
    return suffix if suffix in DECOMPRESSORS else None


def check_expansion(stored: int, expanded: int) -> None:
    if expanded > max(ALWAYS_ALLOWED, MAX_EXPANSION * stored):
        raise ExpansionError(f"expands to more than {MAX_EXPANSION} times its size")


@dataclass
class Meter:
    """Counts what has come out of a stored file, against how far that file has been read."""

    stored: BinaryIO
    expanded: int = 0

    def add(self, size: int) -> None:
        self.expanded += size
        check_expansion(self.stored.tell(), self.expanded)


class Metered(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], meter: Meter) -> None:
        self._read, self._meter = read, meter

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if data := self._read(len(buffer)):
            self._meter.add(len(data))
            buffer[: len(data)] = data
        return len(data)
