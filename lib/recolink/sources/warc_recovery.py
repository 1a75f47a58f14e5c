"""Finding the records of a WARC file, plain or gzipped record by record, after damage or from its middle."""

import gzip
import re
import zlib
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from recolink.sources.compression import DAMAGE

_GZIP = b"\x1f\x8b\x08"
_PLAIN = re.compile(rb"WARC/[01]\.\d+\r\n(?=WARC-|Content-)", re.IGNORECASE)
_START = re.compile(_GZIP + b"|" + _PLAIN.pattern, re.IGNORECASE)
_LENGTH = re.compile(rb"\r\nContent-Length: *(\d{1,18})", re.IGNORECASE)
_CHUNK = 1 << 16
_SEPARATOR = b"\r\n\r\n"


class Verdict(NamedTuple):
    damaged: bool = False
    end: int | None = None
    """Where the next record should start, if the file's format tells."""


def is_gzipped_whole(stream: BinaryIO) -> bool:
    """Whether the first gzip member goes on past the first record."""
    data = stream.read(16 * _CHUNK)
    stream.seek(0)
    with suppress(zlib.error):
        head = zlib.decompressobj(31).decompress(data, 16 * _CHUNK)
        return (length := _declared_length(head)) is not None and head[length:].lstrip().startswith(b"WARC/")
    return False


def check_record(stream: BinaryIO, position: int) -> Verdict:
    try:
        stream.seek(position)
        head = stream.read(_CHUNK)
        if head.startswith(_GZIP):
            return _check_member(stream, position, head)
        if (length := _declared_length(head) if head.startswith(b"WARC/") else None) is None:
            return Verdict(damaged=head.startswith(b"WARC/"))
        stream.seek(position + length - 1)
        after = stream.read(16)
    except DAMAGE:
        return Verdict(damaged=True)
    following = after[1:].lstrip(b"\r\n")
    if after and (after[1:].startswith(_SEPARATOR) or b"WARC/".startswith(following[:5])):
        return Verdict(end=position + length - 1 + len(after) - len(following))
    return Verdict(damaged=True)


def find_record(stream: BinaryIO, position: int, compression: str | None) -> int | None:
    """The start of the first record from `position` on. Records in zstd or LZ4 are not looked for."""
    with suppress(*DAMAGE):
        stream.seek(position)
        data = stream.read(2 * _CHUNK)  # The second half shows what follows a match in the first.
        while data and compression in (None, "gz"):
            for match in _START.finditer(data):
                at = match.start()
                if at < _CHUNK and (
                    _inflates_to_record(data[at : at + 2048]) if match[0] == _GZIP else not compression
                ):
                    return position + at
            position += _CHUNK
            data = data[_CHUNK:] + stream.read(_CHUNK)  # To seek back, a decompressor would start again.
    return None


def is_blank(stream: BinaryIO, position: int) -> bool:
    """Whether the file has nothing from `position` on but line ends, or an empty gzip member."""
    with suppress(*DAMAGE):
        stream.seek(position)
        data = stream.read(_CHUNK)
        return not (gzip.decompress(data) if data.startswith(_GZIP) else data).strip()
    return False


def _inflates_to_record(data: bytes) -> bool:
    try:
        return zlib.decompressobj(31).decompress(data, 5) == b"WARC/"
    except zlib.error:
        return False


def _declared_length(head: bytes) -> int | None:
    """Of a record's header and block."""
    header, separator, _ = head.partition(_SEPARATOR)
    length = _LENGTH.search(header)
    return len(header) + len(separator) + int(length[1]) if length and separator else None


def _check_member(stream: BinaryIO, position: int, data: bytes) -> Verdict:
    inflater = zlib.decompressobj(31)
    head, size = b"", 0
    while not inflater.eof:
        part = inflater.decompress(data, 1 << 20)
        head, size = head or part, size + len(part)
        if not (data := inflater.unconsumed_tail or (b"" if inflater.eof else stream.read(_CHUNK))) and not part:
            break
    length = _declared_length(head)
    if not inflater.eof or length is None or size < length:
        return Verdict(damaged=True)
    if size <= length + 2 * len(_SEPARATOR):
        return Verdict(end=stream.tell() - len(inflater.unused_data))
    # The member holds further records, or else the length is wrong.
    return Verdict(damaged=not b"WARC/".startswith(head[length:].lstrip()[:5]))
