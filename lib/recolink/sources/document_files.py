"""The files that the user's paths stand for, and what kind each is."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.compute as pc

from recolink.errors import RecolinkError
from recolink.sources import http
from recolink.sources.compression import DAMAGE, DECOMPRESSORS, compression_of
from recolink.sources.streams import describe, open_decompressed, version_of
from recolink.storage import Location

log = logging.getLogger(__name__)

Kind = Literal["warc", "wet", "paths", "jsonl", "csv", "parquet", "html", "text"]
_SUFFIXES: dict[Kind, str] = {
    "warc": "warc",
    "wet": "wet",
    "paths": "paths",
    "jsonl": "jsonl ndjson json",
    "csv": "csv tsv",
    "parquet": "parquet",
    "html": "html htm xhtml shtml",
    "text": "txt text md",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_TOOL_FOLDERS = {"_temporary", "_delta_log", "_spark_metadata", "__MACOSX", ".git", ".ipynb_checkpoints"}
_UNFINISHED = (".tmp", ".part", ".open", ".crdownload", ".crc", "._COPYING_")


@dataclass(frozen=True)
class InputFile:
    location: Location
    kind: Kind
    size: int | None = None
    version: str = ""
    """Changes when the file does. It is empty for the remote files of a list, which are not asked one by one."""
    table: Location | None = None
    """The Delta table that the file is part of."""
    column_names: dict[str, str] = field(default_factory=dict)
    """That table's names for the file's columns, where they differ."""
    deleted_rows: frozenset[int] = frozenset()

    @property
    def can_seek(self) -> bool:
        """Whether a share of it is read without the rest."""
        compressions: dict[Kind, list[str | None]]
        compressions = {"parquet": [None], "jsonl": [None], "warc": [None, "gz"], "wet": [None, "gz"]}
        return self.size is not None and compression_of(self.location) in compressions.get(self.kind, [])


def find_files(paths: Iterable[str], base_uri: str | None = None, ignore: Iterable[Location] = ()) -> list[InputFile]:
    """Each file once, with lists expanded. The folders to `ignore` are left out of those that hold them."""
    ignored = tuple(f"{folder}/" for folder in ignore)
    found: dict[Location, InputFile] = {}
    for path in paths:
        for file in _files_at(Location.of(path), ignored):
            for entry in _listed(file.location, base_uri) if file.kind == "paths" else [file]:
                found.setdefault(entry.location, entry)
    return list(found.values())


def kind_of(file: Location) -> Kind | None:
    """By the end of its name, or else by its first bytes."""
    if kind := _named_kind(file):
        return kind
    try:
        with open_decompressed(file) as stream:
            head = stream.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    except DAMAGE:
        return None
    starts: dict[bytes, Kind] = {b"warc/": "warc", b"par1": "parquet", b'{"': "jsonl"}
    starts |= {b"<!doctype html": "html", b"<html": "html"}
    return next((kind for start, kind in starts.items() if head.startswith(start)), None)


def resolve_name(name: str, listed_in: Location, base_uri: str | None) -> Location:
    """The file that a list or an index names."""
    if "://" in name or (name.startswith("/") and not base_uri):
        named = Location.of(name)
        if named.is_local and not listed_in.is_local:
            raise RecolinkError(f"{listed_in}: a remote list may not name the local file {named}")
        return named
    root, found, _ = listed_in.uri.rpartition("/crawl-data/")
    base = base_uri or (root if found and name.startswith("crawl-data/") else listed_in.parent)
    return Location.of(Location.of(base) / name.lstrip("/"))


def _named_kind(file: Location) -> Kind | None:
    suffixes = (urlsplit(file.uri).path if http.is_http(file.uri) else file.name).lower().split(".")[1:]
    if suffixes and suffixes[-1] in DECOMPRESSORS:
        suffixes.pop()
    return _KINDS.get(suffixes[-1]) if suffixes else None


def _files_at(path: Location, ignored: tuple[str, ...]) -> Iterator[InputFile]:
    if http.is_http(path.uri) or path.info().is_file:
        if not (kind := kind_of(path)):
            raise RecolinkError(f"{path}: not a kind of file that link reads; name it .{', .'.join(_SUFFIXES)}")
        yield InputFile(path, kind, *describe(path))
        return
    files = {file: info for file, info in path.files().items() if not file.uri.startswith(ignored)}
    tables = sorted({file.parent.parent for file in files if file.parent.name == "_delta_log"})
    for table in tables:
        yield from _delta_files(table)
    within_tables = tuple(f"{table}/" for table in tables)
    unknown = []
    for file, info in files.items():
        if file.uri.startswith(within_tables) or _TOOL_FOLDERS & set(file.uri.removeprefix(path.uri).split("/")):
            continue
        if file.name.startswith(("._", "_committed_", "_started_")) or file.name.endswith(_UNFINISHED):
            continue
        # A list that lies in a folder most likely names the files beside it, and many that were not downloaded.
        if info.size and (kind := kind_of(file)) and (kind != "paths" or not file.uri.startswith(f"{path}/")):
            yield InputFile(file, kind, info.size, version_of(info))
        elif info.size and not file.name.startswith(("_", ".")):
            unknown.append(file)
    if unknown:
        log.warning("%s: left out %d files that hold no documents, such as %s", path, len(unknown), unknown[0].name)


def _listed(listing: Location, base_uri: str | None) -> Iterator[InputFile]:
    try:
        with open_decompressed(listing) as stream:
            names = [name for line in io.TextIOWrapper(stream, "utf-8-sig") if (name := line.strip())]
    except (*DAMAGE, UnicodeDecodeError) as error:
        raise RecolinkError(f"{listing}: damaged list of files ({error})") from None
    for name in names:
        file = resolve_name(name, listing, base_uri)
        kind = _named_kind(file) or "warc"
        if kind == "paths":
            raise RecolinkError(f"{listing}: names another list, {name}")
        if file.is_local and not file.exists():
            raise RecolinkError(f"{listing}: names {file}, which is not there; give --base-uri")
        yield InputFile(file, kind, *describe(file)) if file.is_local else InputFile(file, kind)


def _delta_files(location: Location) -> Iterator[InputFile]:
    """The files of the table's latest version, so that a grown table adds only its new ones."""
    from recolink.sources.delta_log import delta_errors, open_table

    with delta_errors(location):
        table = open_table(location)
        actions = pa.table(table.get_add_actions()).select(["path", "size_bytes"]).to_pylist()
        masks = pa.table(table.deletion_vectors()) if "deletionVectors" in str(table.protocol()) else None
    deleted = {
        unquote(path.as_py()).rpartition("/")[2]: frozenset(pc.indices_nonzero(pc.invert(mask.values)).to_pylist())
        for path, mask in (zip(*masks.columns, strict=True) if masks else ())
    }
    names = {
        name: f.name for f in table.schema().fields if (name := f.metadata.get("delta.columnMapping.physicalName"))
    }
    for action in sorted(actions, key=lambda action: action["path"]):
        path, size = unquote(action["path"]), action["size_bytes"]
        file = Location.of(path) if "://" in path else location / path
        rows = deleted.get(file.name, frozenset())
        yield InputFile(file, "parquet", size, f"{size} less {len(rows)} rows", location, names, rows)
