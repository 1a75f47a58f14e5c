"""How a candidate stands to its strongest rival. Where the two are used alike, the words around say little."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, kernel, step, summing_step
from recolink.release.knowledge_base import COUNT_BITS, MOST_COUNT, Lists


class Column(IntEnum):
    last_probability = 0
    last_lead = 1
    rival_context = 2
    rival_topic = 3
    rival_prose_pages = 4


_COLUMNS = len(Column)


@kernel
def rival_features(
    offsets: Array,
    rows: Array,
    scores: Array,
    probability: Array,
    prose_pages: Array,
    context: Lists,
    topic: Lists,
    marks: Array,
) -> Array:
    """`marks` is 65,536 words of zeros, and is left so."""
    out = np.zeros((len(rows), _COLUMNS), np.float32)
    entries = marks.view(np.int32)
    for i in range(len(offsets) - 1):
        best = second = -1
        for at in range(offsets[i], offsets[i + 1]):
            out[at, Column.last_probability] = probability[at]
            if best < 0 or scores[at] > scores[best]:
                best, second = at, best
            elif second < 0 or scores[at] > scores[second]:
                second = at
        if second < 0:
            continue
        for at in range(offsets[i], offsets[i + 1]):
            rival = second if at == best else best
            out[at, Column.last_lead] = scores[at] - scores[rival]
            out[at, Column.rival_prose_pages] = (prose_pages[at] + 0.3) / (prose_pages[rival] + 0.3)
        for column, (bounds, values, _) in enumerate((context, topic), Column.rival_context.value):
            leader = values[bounds[rows[best]] : bounds[rows[best] + 1]]
            whole = _words_in(leader)
            for entry in leader:
                entries[(entry >> COUNT_BITS) & 0xFFFF] = entry
            for at in range(offsets[i], offsets[i + 1]):
                if at != best:
                    own = values[bounds[rows[at]] : bounds[rows[at] + 1]]
                    out[at, column] = _shared(own, entries) / np.sqrt(_words_in(own) * whole)
            out[best, column] = out[second, column]
            for entry in leader:
                entries[(entry >> COUNT_BITS) & 0xFFFF] = 0
    return out


@step
def _words_in(entries: Array) -> int:
    total = 1
    for entry in range(len(entries)):
        total += entries[entry] & MOST_COUNT
    return total


@summing_step
def _shared(own: Array, by_word: Array) -> np.float32:
    """The sum over the words of both lists of the geometric mean of their counts."""
    total = np.float32(0)
    for at in range(len(own)):
        other = by_word[(own[at] >> COUNT_BITS) & 0xFFFF]
        same = other >> COUNT_BITS == own[at] >> COUNT_BITS
        total += np.sqrt(np.float32(np.int32((own[at] & MOST_COUNT) * (other & MOST_COUNT) * same)))
    return total
