"""Input files as streams that outlast a failing network."""

import io
import logging
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import sleep
from typing import Any, BinaryIO, TypeVar, cast

from pyarrow import fs
from urllib3.exceptions import HTTPError

from recolink.errors import RecolinkError
from recolink.sources import http
from recolink.sources.compression import DECOMPRESSORS, Meter, Metered, compression_of
from recolink.storage import Location

log = logging.getLogger(__name__)
T = TypeVar("T")

WAITS = (0.5, 1, 2, 4, 8, 16, 32)
"""Seconds before each further attempt, on average."""
_LONGEST_WAIT = 300


class NetworkError(RecolinkError):
    """A server or store went on failing through all the attempts."""


def describe(file: Location) -> tuple[int | None, str]:
    """A file's size, and a string that changes when the file does."""
    if http.is_http(file.uri):
        return retried(file, lambda: http.describe(file.uri))
    info = retried(file, file.info)
    if not info.is_file:
        raise RecolinkError(f"{file}: no such file")
    return info.size, version_of(info)


def version_of(info: fs.FileInfo) -> str:
    # A store's listing gives milliseconds where a look at one object gives seconds.
    stamp = info.mtime_ns or 0
    return f"{info.size} {stamp if info.path.startswith('/') else stamp // 10**9}"


@contextmanager
def open_input(file: Location) -> Iterator[BinaryIO]:
    """The bytes as they are stored, seekable."""
    raw = _Resuming(file)
    try:
        with io.BufferedReader(raw, 1 << 16 if file.is_local else 1 << 22) as stream:
            yield stream
    finally:
        if raw.failure:  # Native decoders wrap the errors that pass through them.
            raise raw.failure


@contextmanager
def open_decompressed(file: Location) -> Iterator[BinaryIO]:
    with open_input(file) as stream:
        if compression := compression_of(file):
            # With `read1`, all that stands before damage is still given.
            yield io.BufferedReader(Metered(DECOMPRESSORS[compression](stream).read1, Meter(stream)), 1 << 16)
        else:
            yield stream


def read_range(file: Location, start: int, length: int) -> bytes:
    def read() -> bytes:
        stream, _ = _open_at(file, start, length)
        with stream:
            return stream.read(length)

    return retried(file, read)


class _Resuming(io.RawIOBase):
    """After a failure it opens the file again, and goes on from the same byte."""

    def __init__(self, file: Location) -> None:
        self.file = file
        self.failure: RecolinkError | None = None
        self._position = 0
        self._stream: BinaryIO | None = None
        self._version: str | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET:
            offset += self._position if whence == io.SEEK_CUR else describe(self.file)[0] or 0
        if offset != self._position:
            self._drop()
            self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        if self.failure:
            raise self.failure
        try:
            data = retried(self.file, lambda: self._read(len(buffer)))
        except RecolinkError as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._drop()
        super().close()

    def _read(self, size: int) -> bytes:
        try:
            if self._stream is None:
                self._stream, version = _open_at(self.file, self._position)
                self._version = self._version or version
                if version not in (None, self._version):
                    raise RecolinkError(f"{self.file}: changed while it was being read")
            # What has arrived, so that a connection that drops often still gets somewhere.
            return cast(Any, self._stream).read1(size)
        except BaseException:
            self._drop()
            raise

    def _drop(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()


def _open_at(file: Location, start: int, length: int | None = None) -> tuple[BinaryIO, str | None]:
    if http.is_http(file.uri):
        return http.fetch(file.uri, start, length)
    stream = file.open()
    stream.seek(min(start, stream.size()))
    return stream, None


def retried(file: Location, attempt: Callable[[], T]) -> T:
    """What `attempt` returns, after waits that double while the server or store of `file` fails."""
    waits = iter(WAITS)
    while True:
        try:
            return attempt()
        except (OSError, HTTPError) as error:
            cause = getattr(error, "reason", None) or error
            if file.is_local or isinstance(error, FileNotFoundError | PermissionError):
                raise RecolinkError(f"{file}: {cause}") from None
            if (wait := next(waits, None)) is None:
                raise NetworkError(f"{file}: still failing after {len(WAITS) + 1} attempts: {cause}") from None
            asked = min(error.seconds, _LONGEST_WAIT) if isinstance(error, http.BusyError) else 0
            log.info("%s: %s; trying again", file, cause)
            sleep(max(asked, wait * random.uniform(0.5, 1.5)))
