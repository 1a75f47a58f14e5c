"""What is left to link, cut into tasks of equal work."""

import heapq
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from recolink.errors import RecolinkError
from recolink.settings.link import LinkSettings
from recolink.sources.compression import compression_of
from recolink.sources.document_files import InputFile
from recolink.sources.shares import WHOLE, Share
from recolink.tables.output.journal import Done, Journal

MEGABYTE = 1 << 20
"""Work is weighed in bytes of gzipped WARC, of which a core links about six megabytes a second."""
_LEAST_TASK, _MOST_TASK = 24 * MEGABYTE, 2048 * MEGABYTE
_BATCHES = 8
_MOST_STRIPES = 16
"""Each share of a file that cannot seek decodes all of it."""

_WORK_OF_A_BYTE = {"warc": 0.2, "html": 0.2, "parquet": 8.0}
_WORK_OF_TEXT = 4.0
_WORK_OF_INDEX = 200.0
_WORK_OF_OPENING = 4096
_WORK_OF_UNKNOWN_SIZE = 1024 * MEGABYTE
"""That of a file of Common Crawl."""
_TABLES = ("jsonl", "csv", "parquet")


class Piece(NamedTuple):
    """The least that is linked or not: a file, or a share of a large one."""

    file: InputFile
    share: Share
    weight: float

    @property
    def done(self) -> Done:
        table = str(self.file.table) if self.file.table else None
        return Done(str(self.file.location), self.file.version, self.share.number, self.share.of, table)


def pieces_left(files: list[InputFile], journal: Journal, settings: LinkSettings) -> list[Piece]:
    """Whole files, and the missing shares of those that were begun. A file that changed since is refused."""
    done: dict[str, list[Done]] = defaultdict(list)
    for batch in journal.batches:
        for entry in batch.done:
            done[entry.file].append(entry)
    present = {str(file.location) for file in files}
    moved: dict[str | None, list[str]] = defaultdict(list)
    for path, entries in done.items():
        if path not in present and (identity := _identity(path, entries[0].version)):
            moved[identity].append(path)
    left = []
    for file in files:
        paths = [str(file.location), *moved.pop(_identity(str(file.location), file.version), [])]
        known = [entry for path in paths for entry in done.pop(path, [])]
        if file.version and any(entry.file == paths[0] and entry.version not in ("", file.version) for entry in known):
            raise RecolinkError(
                f"{file.location}: changed since it was linked; give new records a file of their own, "
                "or link into a new folder"
            )
        of = known[0].of if known else 1
        missing = sorted(set(range(of)) - {entry.number for entry in known if entry.of == of})
        left += [Piece(file, Share(number, of), _weight(file, settings) / of) for number in missing]
    tables = {str(file.table) for file in files if file.table}
    if gone := next((entries[0] for entries in done.values() if entries[0].table in tables), None):
        raise RecolinkError(f"{gone.table}: rows that were linked have been rewritten since; link into a new folder")
    return left


def _identity(path: str, version: str) -> str | None:
    """What a file keeps when its folder is moved, or is reached by another scheme or mirror."""
    _, of_common_crawl, name = path.rpartition("/crawl-data/CC-")
    return name if of_common_crawl else version and f"{path.rpartition('/')[2]} {version}"


def total_weight(pieces: Iterable[Piece]) -> float:
    return sum(piece.weight for piece in pieces)


def whole_pieces(files: list[InputFile], settings: LinkSettings) -> list[Piece]:
    return [Piece(file, WHOLE, _weight(file, settings)) for file in files]


def sample_of(whole: list[Piece], share: float, left: list[Piece]) -> list[Piece]:
    """What is `left` of this share of the input. The same input has the same sample, from all over it."""
    wanted = share * total_weight(whole)
    missing = {(piece.file.location, piece.share) for piece in left}
    chosen = []
    for piece in sorted(_split(whole, max(wanted / 2, MEGABYTE)), key=lambda one: zlib.crc32(str(one.done).encode())):
        if missing & {(piece.file.location, piece.share), (piece.file.location, WHOLE)}:
            chosen.append(piece)
        if (wanted := wanted - piece.weight) <= 0:
            break
    return chosen


def plan_tasks(pieces: list[Piece], slots: int, settings: LinkSettings) -> list[list[Piece]]:
    """Tasks are large so that their files are, but leave a few batches, so that a kill does not lose everything."""
    total = total_weight(pieces)
    size = min(max(total / slots / _BATCHES, _LEAST_TASK), _MOST_TASK)
    size = settings.task_megabytes * MEGABYTE if settings.task_megabytes else size
    count = math.ceil(total / size / slots) * slots
    if count == 1:
        return [pieces]
    pieces = _split(pieces, total / count if settings.task_megabytes else max(total / count, MEGABYTE))
    tasks: list[list[Piece]] = [[] for _ in range(min(count, len(pieces)))]
    loads = [(0.0, number) for number in range(len(tasks))]
    for piece in sorted(pieces, key=lambda piece: -piece.weight):
        load, number = loads[0]
        tasks[number].append(piece)
        heapq.heapreplace(loads, (load + piece.weight, number))
    return tasks


def _split(pieces: list[Piece], size: float) -> list[Piece]:
    split = []
    for piece in pieces:
        tasks = (piece.weight - _WORK_OF_OPENING) / size
        if piece.share.of > 1 or tasks <= 0.5:
            of = 1
        elif piece.file.can_seek:
            of = math.ceil(2 * tasks)  # Halves fill the tasks more evenly.
        else:
            of = min(math.ceil(tasks), _MOST_STRIPES) if piece.file.kind in _TABLES else 1
        split += [piece] if of == 1 else [Piece(piece.file, Share(n, of), piece.weight / of) for n in range(of)]
    return split


def _weight(file: InputFile, settings: LinkSettings) -> float:
    if file.size is None:
        return _WORK_OF_UNKNOWN_SIZE
    work = _WORK_OF_A_BYTE.get(file.kind, _WORK_OF_TEXT)
    if file.kind in _TABLES and settings.base_uri and not settings.relink:
        work = _WORK_OF_INDEX
    if compression_of(file.location):
        work *= 5 if file.kind in ("warc", "html") else 3
    return _WORK_OF_OPENING + file.size * work
