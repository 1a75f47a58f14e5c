"""Sharing the files of a crawl among tasks."""

from collections.abc import Mapping
from typing import NamedTuple

from recolink.sources.archives import is_archive, members_of_file
from recolink.sources.baike.forms import Form, form_of
from recolink.sources.compression import compression_of
from recolink.sources.delimited import Layout
from recolink.sources.shares import WHOLE, Share
from recolink.storage import Location

TASK_BYTES = 64 << 20
_MAX_ARCHIVE_SHARES = 8  # Each task decompresses all of a tar, which is several times as fast as parsing it.


class Part(NamedTuple):
    """A share of a file: its lines that start in a range of bytes, or every so many of its members."""

    file: Location
    share: Share = WHOLE
    line_form: Form | None = None


def plan_tasks(files: Mapping[Location, int], task_bytes: int = TASK_BYTES) -> list[list[Part]]:
    """Small files go together. The plan depends on the files alone, so every cluster gives the same tables."""
    tasks: list[list[Part]] = []
    filled = task_bytes
    for file, size in sorted(files.items()):
        shares = -(-size // task_bytes)
        if shares > 1 and ((form := _line_form(file)) or is_archive(file)):
            shares = shares if form else min(shares, _MAX_ARCHIVE_SHARES)
            tasks[:0] = ([Part(file, Share(number, shares), form)] for number in range(shares))
            continue
        if filled >= task_bytes:
            tasks.append([])
            filled = 0
        tasks[-1].append(Part(file))
        filled += size
    return tasks


def _line_form(file: Location) -> Form | None:
    if is_archive(file) or compression_of(file):
        return None
    form = next(form_of(member) for member in members_of_file(file))
    return form if form == "json lines" or isinstance(form, Layout) else None
