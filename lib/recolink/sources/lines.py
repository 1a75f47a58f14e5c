"""The lines of a file in UTF-8, whole or one share of several, with any kind of line end."""

import io
from collections.abc import Iterator
from typing import BinaryIO, cast

from recolink.sources.shares import Share

TOO_LARGE, NOT_UTF8 = "record too large", "not UTF-8"
SAVE_AS_UTF8 = "save the file as UTF-8"

Line = tuple[int, str, str]
"""Its first byte; its text, with the line end; and "", or else why it cannot be used, when the text is only a start."""

_PIECE = 1 << 20


def head_of(stream: BinaryIO) -> bytes:
    """What the stream's buffer holds from its first visible character on. It is left to be read."""
    return cast(io.BufferedReader, stream).peek(64).removeprefix(b"\xef\xbb\xbf").lstrip()


def read_lines(stream: BinaryIO, limit: int) -> Iterator[Line]:
    """A line may have `limit` bytes. Byte-order marks are dropped, also where files were joined."""
    return _lines(_text(stream), limit, 0, float("inf"))


def read_share(stream: BinaryIO, limit: int, share: Share, size: int) -> Iterator[Line]:
    """The lines that start in a share of the `size` bytes of a seekable stream."""
    start, end = share.bounds(size)
    stream.seek(max(0, start - 1))
    text = _text(stream)
    return _lines(text, limit, start and start - 1 + _pass_line(text), end)


def count_lines(stream: BinaryIO, size: int) -> int:
    """How many end in the first `size` bytes."""
    feeds = returns = 0
    for at in range(0, size, _PIECE):
        piece = stream.read(min(_PIECE, size - at))
        feeds += piece.count(b"\n")
        returns += 0 if feeds else piece.count(b"\r")
    return feeds or returns


def _text(stream: BinaryIO) -> io.TextIOWrapper:
    """In Latin-1 a character is a byte, so offsets stay exact, and bad UTF-8 costs only its own line."""
    return io.TextIOWrapper(stream, "latin-1", newline="")


def _lines(text: io.TextIOWrapper, limit: int, offset: int, end: float) -> Iterator[Line]:
    while offset < end and (line := text.readline(limit + 1)):
        size = len(line)
        if size > limit:
            size += 0 if line.endswith(("\n", "\r")) else _pass_line(text)
            yield offset, _start_of(line), TOO_LARGE
        else:
            try:
                yield offset, line.encode("latin-1").decode().removeprefix("\ufeff"), ""
            except UnicodeDecodeError:
                yield offset, _start_of(line), NOT_UTF8
        offset += size


def _start_of(line: str) -> str:
    return line[:1000].encode("latin-1").decode(errors="replace").strip()


def _pass_line(text: io.TextIOWrapper) -> int:
    size = 0
    while piece := text.readline(_PIECE):
        size += len(piece)
        if piece.endswith(("\n", "\r")):
            break
    return size
