"""How a candidate's links overlap with those of the context's entities.

Each context entity sets its bit on the pages in its list; one scan of a candidate's list then counts all 64 overlaps.
Lists are cut to their lowest ids. Ids are in hash order, so that is a sample, and overlaps are scaled back up.
"""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.context import SLOTS, Context
from recolink.linking.inner_loops import fetch_ahead, prefetch, trailing_zeros
from recolink.release.knowledge_base import Lists

_ONE = np.uint64(1)
_MARKS_AHEAD = 24


class Column(IntEnum):
    ngd_max = 0
    """Relatedness: `max(0, 1 - NGD)`, and 0 without overlap."""
    ngd_mean = 1
    pmi_max = 2
    pmi_mean = 3
    weighted_ngd = 4
    near_ngd = 5
    nearest_ngd = 6
    overlapping_share = 7
    likelihood = 8
    near_likelihood = 9
    best_page = 10
    best_page_share = 11
    mean_page = 12
    page_mass = 13
    direct_links = 14


_COLUMNS = len(Column)


@kernel
def overlap_features(
    context: Context,
    offsets: Array,
    rows: Array,
    ids: Array,
    lists: Lists,
    entities: int,
    universe: int,
    marks: Array,
    closest: Array,
) -> Array:
    """`universe` is how many ids such a list can have. `marks` has a zero for each id, and is left so.

    `closest` gets the row of the context entity that backs each candidate most.
    """
    bounds, values, size = lists
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    overlap, covered, log_size = np.zeros(SLOTS), np.ones(SLOTS), np.zeros(SLOTS)
    surprise = np.zeros(SLOTS)
    log_entities, log_universe = np.log(entities), np.log(universe + 1)
    for block in range(len(context.slot_row)):
        slot_row = context.slot_row[block]
        for slot in range(SLOTS):
            row = slot_row[slot]
            if row >= 0:
                covered[slot], log_size[slot] = _coverage(lists, row, entities), np.log(max(size[row], 1))
                for entry in range(bounds[row], bounds[row + 1]):
                    marks[values[entry]] |= _ONE << np.uint64(slot)
        for mention in context.members[context.block_start[block] : context.block_start[block + 1]]:
            confidence, nearness = context.confidence[mention], context.nearness[mention]
            allowed, others, nearest = np.uint64(0), 0, 0
            all_weight = all_near = all_surprise = 1e-3
            for slot in range(SLOTS):
                if confidence[slot] > 0:
                    allowed |= _ONE << np.uint64(slot)
                    others += 1
                    all_weight += confidence[slot]
                    all_near += confidence[slot] * nearness[slot]
                    surprise[slot] = confidence[slot] * (0.5 + nearness[slot]) * max(log_universe - log_size[slot], 0.5)
                    all_surprise += surprise[slot] if size[slot_row[slot]] else 0
                    nearest = slot if nearness[slot] > nearness[nearest] else nearest
            for at in range(offsets[mention], offsets[mention + 1]):
                fetch_ahead(lists, rows, at)
                row, itself = rows[at], np.uint64(0)
                for slot in range(SLOTS):
                    itself |= np.uint64(slot_row[slot] == row) << np.uint64(slot)
                direct = marks[ids[row]] & allowed & ~itself
                while direct:
                    out[at, Column.direct_links] += confidence[trailing_zeros(direct)]
                    direct &= direct - _ONE
                if size[row] == 0:
                    continue
                touched, best_page, page_sum, page_mass = np.uint64(0), 0.0, 0.0, 0.0
                first, end = int64(bounds[row]), int64(bounds[row + 1])
                for entry in range(first, min(first + _MARKS_AHEAD, end)):
                    prefetch(marks, values[entry])
                for entry in range(first, end):
                    prefetch(marks, values[min(entry + _MARKS_AHEAD, end - 1)])
                    bits = marks[values[entry]] & allowed
                    if bits:
                        touched |= bits
                        page = 0.0
                        while bits:
                            slot = int64(trailing_zeros(bits))
                            overlap[slot] += 1
                            page += surprise[slot] if slot_row[slot] != row else 0
                            bits &= bits - _ONE
                        best_page, page_sum, page_mass = max(best_page, page), page_sum + page, page_mass + page**3
                out[at, Column.best_page], out[at, Column.best_page_share] = best_page, best_page / all_surprise
                out[at, Column.mean_page] = page_sum / (end - first + 1) / all_surprise
                out[at, Column.page_mass] = page_mass ** (1 / 3) / np.sqrt(all_surprise)
                own_covered, own_log, backing = _coverage(lists, row, entities), np.log(size[row]), 0.0
                while touched:
                    slot = int64(trailing_zeros(touched))
                    touched &= touched - _ONE
                    shared = min(overlap[slot] / min(own_covered, covered[slot]), size[row], size[slot_row[slot]])
                    overlap[slot] = 0
                    larger, smaller = max(own_log, log_size[slot]), min(own_log, log_size[slot])
                    related = max(0.0, 1 - (larger - np.log(shared)) / max(log_entities - smaller, 1e-9))
                    pmi = shared * entities / size[row] / size[slot_row[slot]]
                    out[at, Column.ngd_max] = max(out[at, Column.ngd_max], related)
                    out[at, Column.pmi_max] = max(out[at, Column.pmi_max], pmi)
                    out[at, Column.ngd_mean] += related / others
                    out[at, Column.pmi_mean] += pmi / others
                    if slot_row[slot] == row:
                        continue
                    sure, near = confidence[slot], confidence[slot] * nearness[slot]
                    lift = np.log1p(shared * universe / (size[row] + 8) / (size[slot_row[slot]] + 2))
                    out[at, Column.weighted_ngd] += related * sure / all_weight
                    out[at, Column.near_ngd] += related * near / all_near
                    out[at, Column.overlapping_share] += sure / all_weight
                    out[at, Column.likelihood] += lift * sure / np.sqrt(all_weight)
                    out[at, Column.near_likelihood] += lift * near * nearness[slot]
                    if slot == nearest:
                        out[at, Column.nearest_ngd] = related
                    if lift * (sure + near) > backing:
                        closest[at], backing = slot_row[slot], lift * (sure + near)
        for row in slot_row:
            if row >= 0:
                for entry in range(bounds[row], bounds[row + 1]):
                    marks[values[entry]] = 0
    return out


@step
def _coverage(lists: Lists, row: int, entities: int) -> float:
    """The share of all ids that a list speaks for."""
    first, end = int64(lists.offsets[row]), int64(lists.offsets[row + 1])
    return (lists.values[end - 1] + 1) / entities if 0 < end - first < lists.size[row] else 1.0
