"""How a candidate stands to its strongest rival. Where the two are used alike, the words around say little."""

from enum import IntEnum

import numpy as np

from recolink.compiled import Array, int64, kernel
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
            whole = 1.0
            for entry in leader:
                marks[(entry >> COUNT_BITS) & 0xFFFF] = entry
                whole += entry & MOST_COUNT
            for at in range(offsets[i], offsets[i + 1]):
                shared, own = 0.0, 1.0
                for entry in values[bounds[rows[at]] : bounds[rows[at] + 1] if at != best else bounds[rows[at]]]:
                    other, times = int64(marks[(entry >> COUNT_BITS) & 0xFFFF]), entry & MOST_COUNT
                    own += times
                    if other >> COUNT_BITS == entry >> COUNT_BITS:
                        shared += np.sqrt(np.float32(times * (other & MOST_COUNT)))
                out[at, column] = shared / np.sqrt(own * whole)
            out[best, column] = out[second, column]
            for entry in leader:
                marks[(entry >> COUNT_BITS) & 0xFFFF] = 0
    return out
