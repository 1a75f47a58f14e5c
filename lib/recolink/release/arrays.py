"""A group of columns as flat files: written as a stream, read by memory map.

A column of numbers, or of lists of one size, is one file.
A column of other lists, strings or bytes is its values, and a file of offsets.
`<group>.json` comes last, with the size and checksum of each.
"""

import fcntl
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from recolink.compiled import Array, kernel
from recolink.errors import RecolinkError
from recolink.storage import Location, cache_folder

_OFFSETS = ".offsets"
OFFSETS_OF = b"offsets_of"
"""In a schema's metadata: the lists of a row are all as long as in this column, so only its offsets are kept."""


def flatten(column: pa.Array) -> tuple[Array, Array | None]:
    """A column's values, and where each row's begin if it has several. The column has no nulls."""
    if pa.types.is_string(column.type) or pa.types.is_binary(column.type):
        _, offsets, data = column.buffers()
        bounds = np.frombuffer(offsets or bytes(4), np.int32)[column.offset : column.offset + len(column) + 1]
        return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]
    if pa.types.is_list(column.type):
        bounds = column.offsets.to_numpy()
        return column.flatten().to_numpy(), bounds - bounds[0]
    if pa.types.is_fixed_size_list(column.type):
        return column.flatten().to_numpy(), None
    return column.to_numpy(zero_copy_only=False), None


def write_group(folder: Location, group: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> int:
    """Write the columns of `schema`, and count the rows."""
    files: dict[str, dict] = {}
    with ExitStack() as stack:
        streams: dict[str, pa.NativeFile] = {}
        for name, values in _pieces(schema, tables):
            if name not in streams:
                streams[name] = stack.enter_context((folder / f"{group}.{name}").create())
                files[name] = {"dtype": values.dtype.str, "length": 0, "crc32": 0}
            streams[name].write(values.data)
            files[name]["length"] += len(values)
            files[name]["crc32"] = zlib.crc32(values.data, files[name]["crc32"])
    first = schema.names[0]
    rows = files[first + _OFFSETS]["length"] - 1 if first + _OFFSETS in files else files[first]["length"]
    (folder / f"{group}.json").write_json(files)
    return rows


def _pieces(schema: pa.Schema, tables: Iterable[pa.Table]) -> Iterator[tuple[str, Array]]:
    written, shared = {}, (schema.metadata or {}).get(OFFSETS_OF, b"").decode()
    for field in schema:
        values, offsets = flatten(pa.array([], field.type))
        yield field.name, values
        if offsets is not None and shared in ("", field.name):
            written[field.name] = 0
            yield field.name + _OFFSETS, np.zeros(1, np.uint32)
    for table in tables:
        for batch in table.select(schema.names).cast(schema).to_batches():
            for name in schema.names:
                values, offsets = flatten(batch[name])
                yield name, np.ascontiguousarray(values)
                if offsets is not None and name in written:
                    if written[name] + len(values) >= 2**32:
                        raise RecolinkError(f"{name}: over 4 billion values; lower its limit in the kb settings")
                    yield name + _OFFSETS, offsets[1:].astype(np.uint32) + np.uint32(written[name])
                    written[name] += len(values)


def open_group(folder: Location, group: str) -> dict[str, Array]:
    """Read-only arrays by column name, and `<column>.offsets`. The workers of a node share their pages."""
    listing = folder / f"{group}.json"
    if not listing.exists():
        raise RecolinkError(f"{listing}: missing; the folder is damaged or was not finished")
    arrays = {}
    for name, file in listing.read_json().items():
        size = file["length"] * np.dtype(file["dtype"]).itemsize
        path = _local_copy(folder / f"{group}.{name}", size, file["crc32"])
        if not path.exists() or path.stat().st_size != size:
            raise RecolinkError(f"{folder / f'{group}.{name}'}: missing or cut off; it should have {size} bytes")
        arrays[name] = np.frombuffer(np.memmap(path, mode="r") if size else b"", file["dtype"])
        _verify(path, arrays[name], file["crc32"])
    return arrays


def _local_copy(file: Location, size: int, checksum: int) -> Path:
    if file.is_local:
        return Path(file.uri)
    copy = cache_folder() / "arrays" / f"{file.name}-{size}-{checksum:08x}"
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (copy.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not copy.exists():
                file.copy_to(Location.of(copy))
    return copy


def _verify(path: Path, values: Array, checksum: int) -> None:
    """Kernels trust these arrays as indexes. Reading gigabytes takes seconds, so a node does it once for each file."""
    status = path.stat()
    state = f"{path} {status.st_ino} {status.st_ctime_ns} {checksum}".encode(errors="surrogateescape")
    stamp = cache_folder() / "verified" / hashlib.sha256(state).hexdigest()[:32]
    large = values.nbytes > 4 << 20
    if large and stamp.exists():
        return
    if zlib.crc32(values.data) != checksum:
        raise RecolinkError(f"{path}: damaged; its checksum is not the one it was written with")
    if large:
        with suppress(OSError):  # Without a writable cache, each process checks for itself.
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.touch()


@kernel
def find_row(keys: Array, key: int) -> int:
    """The row of a key among sorted 63-bit hashes, or -1. They are spread evenly, so its place can be estimated."""
    last = len(keys) - 1
    if last < 0:
        return -1
    scale = len(keys) / 2.0**63
    row = min(int(key * scale), last)
    for _ in range(4):
        step = int((key - keys[row]) * scale)
        if -3 < step < 3:
            break
        row = max(0, min(row + step, last))
    while row > 0 and keys[row] > key:
        row -= 1
    while row < last and keys[row] < key:
        row += 1
    return row if keys[row] == key else -1


@kernel
def find_rows(keys: Array, wanted: Array) -> Array:
    rows = np.empty(len(wanted), np.int64)
    for i in range(len(wanted)):
        rows[i] = find_row(keys, wanted[i])
    return rows
