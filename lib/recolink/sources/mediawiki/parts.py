"""Noticing that a part of a dump is missing, from the page ranges in the names of its files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from recolink.errors import RecolinkError
from recolink.sources.streams import read_range
from recolink.storage import Location

CHECKSUMS = re.compile(r"sums(\.txt)?$", re.IGNORECASE)
MAX_GAP = 5_000
"""In page ids. A name may give the ids that a part really holds, so deleted pages leave small gaps."""

_PART = re.compile(r"(.+?)(?:(?:-index)?\d*\.(?:xml|txt))?-p(\d{1,18})p(\d{1,18})(?:\.|$)", re.IGNORECASE)
_LARGEST_LIST = 16 << 20

Range = tuple[int, int]


def check_parts(exports: Collection[Location]) -> None:
    """A list of checksums beside the parts says which there are. Without one, their neighbours and gaps tell."""
    given = _ranges(file.name for file in exports)
    folders = {file.parent for file in exports if _PART.match(file.name)}
    beside = {file: info for folder in sorted(folders) for file, info in folder.list().items()}
    lists = (file for file, info in beside.items() if info.is_file and CHECKSUMS.search(file.name))
    words = (word for file in lists for word in read_range(file, 0, _LARGEST_LIST).decode(errors="replace").split())
    listed = _ranges(word.lstrip("*").rpartition("/")[2][:255] for word in words)
    neighbours = _ranges(file.name for file in beside)
    for dump, ranges in given.items():
        if missing := sorted((listed.get(dump) or neighbours[dump] | _gaps(ranges | neighbours[dump])) - ranges):
            others = f", and {len(missing) - 1} more" if len(missing) > 1 else ""
            raise RecolinkError(
                f"{min(folders) / dump}: the part p{missing[0][0]}p{missing[0][1]} is missing{others}; "
                "give every part, or --set source.partial=true to build from these alone"
            )


def _ranges(names: Iterable[str]) -> dict[str, set[Range]]:
    """By the name that the parts of one dump and their indexes share."""
    found = defaultdict(set)
    for part in filter(None, map(_PART.match, names)):
        found[part[1]].add((int(part[2]), int(part[3])))
    return found


def _gaps(ranges: set[Range]) -> set[Range]:
    gaps, reached = set(), 0
    for first, last in sorted(ranges):
        if first - reached > MAX_GAP:
            gaps.add((reached + 1, first - 1))
        reached = max(reached, last)
    return gaps
