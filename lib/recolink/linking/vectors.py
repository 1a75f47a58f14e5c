"""Whether the words of a candidate's title go with the words around the mention.

Word lists know only the links to one entity. Vectors are shared by all titles, so a club with one link still gains
from "on loan at", through the F.C. in its title.
"""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel, step, summing_step
from recolink.linking.inner_loops import prefetch
from recolink.linking.signs import FIRST_CUE, FIRST_FAR, FIRST_NEAR, SPAN_SIGNS
from recolink.release.knowledge_base import Vectors

VIEWS = np.array([(FIRST_CUE, FIRST_NEAR + 4), (0, FIRST_FAR), (FIRST_NEAR, SPAN_SIGNS)])
"""The signs of a span that each of `Column` reads. Each has vectors of its own, so that it must predict alone."""
DIMENSIONS = 32
UNIT = 32
"""A vector is stored as bytes, with this for 1. The low bits of a sign choose a row, with a vector for each view."""
WIDTH = len(VIEWS) * DIMENSIONS
_LINE_BYTES = 64


class Column(IntEnum):
    title_fits_neighbours = 0
    title_fits_sentence = 1
    title_fits_passage = 2


@kernel
def vector_features(vectors: Vectors, spans: Array, offsets: Array, titles: Array) -> Array:
    """From the signs of each mention and of each candidate. A column is about log P(title | words) / P(title)."""
    span_table, title_table = vectors.span.reshape(-1, WIDTH), vectors.title.reshape(-1, WIDTH)
    out = np.zeros((len(titles), len(VIEWS)), np.float32)
    span, title = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    for i in range(len(spans)):
        fetch(span_table, spans[min(i + 1, len(spans) - 1)], int64(0), int64(WIDTH))
        for view in range(len(VIEWS)):
            column = view * DIMENSIONS
            add_up(span_table, spans[i, VIEWS[view, 0] : VIEWS[view, 1]], column, span[column : column + DIMENSIONS])
        for at in range(offsets[i], offsets[i + 1]):
            fetch(title_table, titles[min(at + 2, len(titles) - 1)], int64(0), int64(WIDTH))
            add_up(title_table, titles[at], int64(0), title)
            for view in range(len(VIEWS)):
                out[at, view] = dot(span, title, view * DIMENSIONS)
    return out


@step
def fetch(table: Array, signs: Array, column: int, end: int) -> None:
    """Start loading these columns of the signs' rows."""
    for sign in signs:
        row = (sign & (len(table) - 1)) * table.shape[1]
        for place in range(row + column & -_LINE_BYTES, row + end, _LINE_BYTES):
            prefetch(table, place)


@step
def add_up(table: Array, signs: Array, column: int, total: Array) -> None:
    """The sum of the signs' vectors from this column on, over the root of their number."""
    total[:] = 0
    count = 0
    for sign in signs:
        if sign >= 0:
            count += 1
            vector = table[sign & (len(table) - 1), column:]
            for dimension in range(len(total)):
                total[dimension] += vector[dimension]
    scale = np.float32(1 / UNIT / np.sqrt(max(count, 1)))
    for dimension in range(len(total)):
        total[dimension] *= scale


@summing_step
def dot(left: Array, right: Array, first: int) -> np.float32:
    """Of the vectors that begin at this place."""
    left, right, total = left[first:], right[first:], np.float32(0)
    for dimension in range(DIMENSIONS):
        total += left[dimension] * right[dimension]
    return total
