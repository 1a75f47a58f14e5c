"""The files in a folder, tar or zip, as decompressed streams. Nothing is unpacked to disk."""

import io
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, BinaryIO, cast

from pyarrow import fs

from recolink.errors import RecolinkError
from recolink.sources.compression import DAMAGE, DECOMPRESSORS, ExpansionError, Meter, Metered
from recolink.sources.streams import open_input
from recolink.storage import Location

_SHORT_SUFFIXES = {"tgz": "tar.gz", "tbz2": "tar.bz2", "txz": "tar.xz"}
_ARCHIVE_DAMAGE = (*DAMAGE, tarfile.TarError, zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError)


@dataclass(frozen=True)
class Member:
    """`stream` can be read until the next member is asked for. Damage raises RecolinkError."""

    label: str
    """For messages: the file, then `!` and the path inside it if it is an archive."""
    name: str
    """The path inside the archive, or the file's own, without a suffix such as `.gz`."""
    stream: io.BufferedReader

    def read(self, limit: int) -> bytes:
        data = self.stream.read(limit + 1)
        if len(data) > limit:
            raise RecolinkError(f"{self.label}: larger than {limit:,} bytes")
        return data


def is_archive(file: Location) -> bool:
    return _split_compression(file.name)[0].lower().endswith((".tar", ".zip"))


def is_litter(path: str) -> bool:
    """What macOS and Windows leave beside a user's files."""
    name = path.rpartition("/")[2]
    return "__MACOSX/" in path or name.startswith("._") or name in (".DS_Store", "Thumbs.db", "desktop.ini")


def members(path: Location) -> Iterator[Member]:
    """Each file at a path, which is a file, folder or glob, with archives opened."""
    for file in files_at([path]):
        yield from members_of_file(file)


def files_at(paths: Iterable[str | Location]) -> dict[Location, fs.FileInfo]:
    found = (pair for path in paths for pair in Location.of(path).files().items())
    return {file: info for file, info in found if not is_litter(file.uri)}


def members_of_file(file: Location) -> Iterator[Member]:
    """A file that is no archive is its own one member."""
    with open_input(file) as stored, _explaining_damage(str(file)):
        if file.name.lower().endswith(".zip"):
            entries = _zip_entries(stored, str(file))
        else:
            whole = _member(str(file), str(file), stored, Meter(stored))
            if not is_archive(file):
                yield whole
                return
            entries = _tar_entries(whole.stream)
        meter = Meter(stored)
        for name, stream in entries:
            if not is_litter(name):
                yield _member(f"{file}!{name}", name, stream, meter)


def _tar_entries(stream: io.BufferedReader) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE * 128, errors="replace") as archive:
        while entry := archive.next():
            cast(Any, archive).members.clear()  # It would keep every header.
            if entry.isfile():
                yield entry.name, cast(IO[bytes], archive.extractfile(entry))
        # tarfile takes a missing or broken header for the end. A whole archive has a block of zeros there.
        if cast(Any, archive).fileobj.tell() - archive.offset < tarfile.BLOCKSIZE:
            raise EOFError("no end of archive")
    while stream.read(1 << 20):  # The checksum comes last.
        pass


def _zip_entries(stream: BinaryIO, file: str) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                try:
                    opened = archive.open(entry)
                except RuntimeError as error:  # A password, or an unknown compression.
                    cause = "it needs a password" if entry.flag_bits & 1 else error
                    raise RecolinkError(f"{file}!{entry.filename}: cannot be read: {cause}") from None
                with opened:
                    yield entry.filename, opened


def _split_compression(name: str) -> tuple[str, str | None]:
    stem, _, suffix = name.rpartition(".")
    if long_form := _SHORT_SUFFIXES.get(suffix.lower()):
        return _split_compression(f"{stem}.{long_form}")
    return (stem, suffix.lower()) if stem and suffix.lower() in DECOMPRESSORS else (name, None)


def _member(label: str, name: str, stream: IO[bytes], meter: Meter) -> Member:
    name, compression = _split_compression(name)
    plain = DECOMPRESSORS[compression](cast(BinaryIO, stream)) if compression else stream
    return Member(label, name, io.BufferedReader(_Explained(label, plain, meter), 1 << 16))


class _Explained(Metered):
    def __init__(self, label: str, stream: IO[bytes], meter: Meter) -> None:
        super().__init__(stream.read, meter)
        self._label = label

    def readinto(self, buffer: Any) -> int:
        with _explaining_damage(self._label):
            return super().readinto(buffer)


@contextmanager
def _explaining_damage(label: str) -> Iterator[None]:
    try:
        yield
    except ExpansionError as error:
        raise RecolinkError(f"{label}: {error}") from None
    except _ARCHIVE_DAMAGE as error:
        raise RecolinkError(f"{label}: damaged or cut off ({error})") from None
