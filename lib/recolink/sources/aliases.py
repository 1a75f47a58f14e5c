"""Alias files: YAGO's `aida_means.tsv`, or an alias, an entity and perhaps a count on each line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recolink.records import Reject
from recolink.sources.delimited import Column, parse_count, read_table
from recolink.storage import Location
from recolink.text.titles import MAX_TITLE_BYTES, tidy_title

_COLUMNS = (
    Column("alias", ("mention", "anchor", "surface form", "别名")),
    Column("entity", ("title", "target", "page", "实体")),
    Column("count", ("links", "frequency", "次数"), required=False),
)
_JAVA_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


class Alias(NamedTuple):
    alias: str
    entity: str
    count: int  # type: ignore[assignment]


def read_aliases(file: Location) -> Iterator[Alias | Reject]:
    """An entity stays as it was typed, for `Titles.resolve_typed`."""
    for row in read_table(file, _COLUMNS):
        if isinstance(row, Reject):
            yield row
            continue
        alias, entity = (tidy_title(unescape_yago(row.cells[name])) for name in ("alias", "entity"))
        count = parse_count(row.cells["count"] or "1")
        if count is None:
            yield row.reject("count is not a whole number")
        elif not (0 < len(alias) <= MAX_TITLE_BYTES and 0 < len(entity) <= MAX_TITLE_BYTES):
            yield row.reject("empty or overlong name")
        else:
            yield Alias(alias, entity, count)


def unescape_yago(cell: str) -> str:
    """YAGO writes what is not ASCII as Java does."""
    return _JAVA_ESCAPES.sub(lambda run: bytes.fromhex(run[0].replace("\\u", "")).decode("utf-16-be", "replace"), cell)
