"""Files and folders on a local disk or any store that pyarrow reaches."""

from __future__ import annotations

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

from recolink.errors import RecolinkError

_URI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_PASSWORD = re.compile(r"^([a-zA-Z][a-zA-Z0-9+.-]+://)[^/@:]*:(?!\d+/)[^@]*@")
_WILDCARD = re.compile(r"[*?\[]")
_BUFFER_BYTES = 8 << 20
_LARGEST_S3_COPY = 5 * 10**9
"""pyarrow moves an object with one CopyObject request, which Amazon refuses for a larger one."""


@cache
def _filesystem(scheme: str, authority: str) -> tuple[fs.FileSystem, str]:
    """The file system of a store, and the prefix of its paths."""
    if scheme in ("s3", "s3a"):
        endpoint = os.environ.get("AWS_ENDPOINT_URL")
        region = None if endpoint else fs.resolve_s3_region(authority)  # Only Amazon is asked, about its own buckets.
        timeouts = {"connect_timeout": 15, "request_timeout": 60}
        patient = fs.AwsStandardS3RetryStrategy(max_attempts=10)  # It backs off for a minute or two in all.
        return fs.S3FileSystem(endpoint_override=endpoint, region=region, retry_strategy=patient, **timeouts), authority
    try:
        filesystem, root = fs.FileSystem.from_uri(f"{scheme}://{authority}/")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise RecolinkError(f"{scheme}://{authority}: not a store that pyarrow can use here ({error})") from None
    return filesystem, root.rstrip("/")


@dataclass(frozen=True, order=True)
class Location:
    """An absolute local path or a URI. `str()` gives the form that Spark takes."""

    uri: str

    @classmethod
    def of(cls, where: str | os.PathLike[str] | Location) -> Location:
        text = str(where).removeprefix("file://")
        if _PASSWORD.match(text):
            shown = _PASSWORD.sub(r"\1***@", text)
            raise RecolinkError(f"{shown}: a password in a URI would reach logs and manifests; use the usual providers")
        return cls(text.rstrip("/") if _URI.match(text) else os.path.abspath(Path(text).expanduser()))  # noqa: PTH100

    def __str__(self) -> str:
        return self.uri

    def __truediv__(self, name: str) -> Location:
        return Location(f"{self.uri.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    @property
    def parent(self) -> Location:
        return Location(self.uri.rpartition("/")[0] or "/")

    @property
    def is_local(self) -> bool:
        return not _URI.match(self.uri)

    def resolve(self) -> tuple[fs.FileSystem, str]:
        """The pyarrow file system, and the path within it."""
        if self.is_local:
            return fs.LocalFileSystem(), self.uri
        scheme, _, rest = self.uri.partition("://")
        authority, slash, path = rest.partition("/")
        filesystem, root = _filesystem(scheme, authority)
        return filesystem, root + slash + path

    def info(self) -> fs.FileInfo:
        filesystem, path = self.resolve()
        return filesystem.get_file_info(path)

    def exists(self) -> bool:
        return self.info().type != fs.FileType.NotFound

    def list(self, recursive: bool = False) -> dict[Location, fs.FileInfo]:
        """What a folder holds, in order of name. A missing folder holds nothing."""
        filesystem, path = self.resolve()
        found = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))
        return {self / info.path[len(path) :].lstrip("/"): info for info in sorted(found, key=lambda info: info.path)}

    def files(self) -> dict[Location, fs.FileInfo]:
        """This file, the files below this folder, or those that this glob matches."""
        info = self.info()
        if info.is_file:
            return {self: info}
        if info.type == fs.FileType.Directory:
            return {file: entry for file, entry in self.list(recursive=True).items() if entry.is_file}
        found = {file: entry for match in self._glob() for file, entry in match.files().items()}
        if not found:
            raise RecolinkError(f"{self}: no such file or folder")
        return found

    def _glob(self) -> Iterator[Location]:
        if self.exists():
            yield self
        elif _WILDCARD.search(self.uri):
            for folder in self.parent._glob():
                if not folder.info().is_file:
                    yield from (child for child in folder.list() if fnmatchcase(child.name, self.name))

    def open(self) -> pa.NativeFile:
        """The bytes as they are stored, seekable."""
        filesystem, path = self.resolve()
        return filesystem.open_input_file(path)

    def make_folder(self) -> None:
        filesystem, path = self.resolve()
        if filesystem.type_name not in ("s3", "gcs"):  # These have no folders, and an empty object would stand in.
            filesystem.create_dir(path)

    def open_to_write(self) -> pa.NativeFile:
        """For a file that no reader looks at until it is closed. Otherwise use `create`."""
        self.parent.make_folder()
        filesystem, path = self.resolve()
        return filesystem.open_output_stream(path, compression=None)

    @contextmanager
    def create(self) -> Iterator[pa.NativeFile]:
        """Write a file that readers see whole or not at all."""
        if self.is_local and Path(self.uri).is_dir():
            raise RecolinkError(f"{self}: is a folder, where a file is to be written")
        draft = Location(f"{self}.{uuid.uuid4().hex}.tmp")
        with draft._deleted_on_failure():
            with draft.open_to_write() as stream:
                yield stream
                size = stream.tell()
            draft._rename(self, size)

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def write_bytes(self, data: bytes) -> None:
        with self.create() as stream:
            stream.write(data)

    def read_json(self) -> Any:
        try:
            return json.loads(self.read_bytes())
        except ValueError as error:
            raise RecolinkError(f"{self}: damaged JSON ({error})") from None

    def write_json(self, value: Any) -> None:
        self.write_bytes(json.dumps(value, ensure_ascii=False, indent=1).encode())

    def copy_to(self, target: Location) -> None:
        with self.open() as source, target.create() as stream:
            stream.upload(source, buffer_size=_BUFFER_BYTES)

    def move_to(self, target: Location) -> None:
        if self.resolve()[0] == target.resolve()[0]:
            target.parent.make_folder()
            self._rename(target, self.info().size)
        else:
            self.copy_to(target)
            self.delete()

    def _rename(self, target: Location, size: int) -> None:
        filesystem, path = self.resolve()
        if filesystem.type_name != "s3" or size <= _LARGEST_S3_COPY:
            filesystem.move(path, target.resolve()[1])
            return
        # An upload shows only once it is closed, but pyarrow closes a failed one too.
        with self.open() as source, target._deleted_on_failure(), target.open_to_write() as stream:
            stream.upload(source, buffer_size=_BUFFER_BYTES)
        self.delete()

    @contextmanager
    def _deleted_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(OSError):
                self.delete()
            raise

    def delete(self) -> None:
        """Remove this file or folder, if it is there."""
        filesystem, path = self.resolve()
        info = self.info()
        if info.is_file:
            filesystem.delete_file(path)
        elif info.type == fs.FileType.Directory:
            filesystem.delete_dir(path)


def cache_folder() -> Path:
    """Where this machine keeps Delta's jars and its copies of remote releases."""
    default = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "recolink"
    return Path(os.environ.get("RECOLINK_CACHE", default))
