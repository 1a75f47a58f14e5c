"""Finding a release's entities by title, QID or the user's own id."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recolink.compiled import Array
from recolink.release.arrays import open_group
from recolink.release.knowledge_base import Entities, Lists, Titles
from recolink.storage import Location


def entities_by(release: Location, column: str, values: Iterable[str]) -> Array:
    """The entities whose `qid` or `own_id` is one of these. Neither has an index, so it scans the column."""
    wanted = pa.array([value.encode(errors="replace") for value in values if value], pa.binary())
    if not len(wanted):
        return np.zeros(0, np.int64)
    columns = open_group(release, "entities")
    buffers = [None, pa.py_buffer(columns[f"{column}.offsets"]), pa.py_buffer(columns[column])]
    stored = pa.Array.from_buffers(pa.binary(), len(columns["id"]), buffers)
    return pc.indices_nonzero(pc.is_in(stored, wanted)).to_numpy().astype(np.int64)


def find_entity(release: Location, wanted: str) -> Array | None:
    """By title, own id or QID, as an array of one."""
    by_title = Titles.open(release).resolve_typed([wanted])
    if by_title[0] >= 0:
        return by_title
    found = (entities_by(release, column, [wanted.strip()]) for column in ("own_id", "qid"))
    return next((entities[:1] for entities in found if len(entities)), None)


def most_linked(entities: Entities, lists: Lists, row: int, most: int) -> Array:
    """The best-known entities in one of an entity's link sets."""
    members = lists.values[lists.offsets[row] : lists.offsets[row + 1]]
    return members[np.argsort(-entities.link_count[members], kind="stable")[:most]]
