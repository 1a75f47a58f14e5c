"""Which of a name's candidates a writer chooses among words like these.

`vectors` learn what a title is about. These learn what sets namesakes apart, and how a name stands for a title: in a
list of players a country's name means its team, and a careful writer links "biologist" to Biology.
"""

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.signs import FIRST_CUE, FIRST_NEAR, SPAN_SIGNS, WORDING_SIGNS, Passages
from recolink.linking.vectors import DIMENSIONS, add_up, dot, fetch
from recolink.release.knowledge_base import Vectors

SPAN_VIEWS = np.array([(FIRST_CUE, FIRST_NEAR + 4), (0, SPAN_SIGNS)])
"""The signs of a span that the first views read. The others read its passage."""
VIEWS = ("neighbours", "span", "passage", "any_passage")
"""The last learns from links under any name, and the others from namesakes."""
CHOICES = tuple(f"choice_fits_{view}" for view in VIEWS)
COLUMNS = (*CHOICES, *(f"wording_fits_{view}" for view in VIEWS))
_VIEWS, _FIRST_OF_PASSAGE = len(VIEWS), len(SPAN_VIEWS) * DIMENSIONS
WIDTH = _VIEWS * DIMENSIONS


@kernel
def habit_features(
    vectors: Vectors, spans: Array, passages: Passages, passage: Array, offsets: Array, choices: Array
) -> Array:
    """From the signs and the passage of each mention, and the signs of each candidate.

    A column is about log P(choice | words) / P(choice), less its mean over the mention's candidates.
    """
    out = np.zeros((len(choices), 2 * _VIEWS), np.float32)
    if not len(vectors.habit_span):
        return out
    span_table, choice_table = vectors.habit_span.reshape(-1, WIDTH), vectors.habit_choice.reshape(-1, WIDTH)
    span, choice, wording = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    contested, summed = np.flatnonzero(offsets[1:] - offsets[:-1] > 1), -1
    for place, i in enumerate(contested):
        coming = contested[min(place + 1, len(contested) - 1)]
        fetch(span_table, spans[coming], int64(0), int64(_FIRST_OF_PASSAGE))
        for at in range(offsets[coming], offsets[coming + 1]):
            fetch(choice_table, choices[at], int64(0), int64(WIDTH))
        if passage[i] != summed:
            summed = passage[i]
            words = passages.signs[passages.first_sign[summed] : passages.first_sign[summed + 1]]
            fetch(span_table, words, int64(_FIRST_OF_PASSAGE), int64(WIDTH))
            add_up(span_table, words, int64(_FIRST_OF_PASSAGE), span[_FIRST_OF_PASSAGE:])
        for view in range(len(SPAN_VIEWS)):
            column, signs = view * DIMENSIONS, spans[i, SPAN_VIEWS[view, 0] : SPAN_VIEWS[view, 1]]
            add_up(span_table, signs, column, span[column : column + DIMENSIONS])
        for at in range(offsets[i], offsets[i + 1]):
            add_up(choice_table, choices[at], int64(0), choice)
            add_up(choice_table, choices[at, :WORDING_SIGNS], int64(0), wording)
            for view in range(_VIEWS):
                out[at, view] = dot(span, choice, view * DIMENSIONS)
                out[at, _VIEWS + view] = dot(span, wording, view * DIMENSIONS)
        _centre(out[offsets[i] : offsets[i + 1]])
    return out


@step
def _centre(rows: Array) -> None:
    for column in range(rows.shape[1]):
        total = np.float32(0)
        for row in range(len(rows)):
            total += rows[row, column]
        for row in range(len(rows)):
            rows[row, column] -= total / np.float32(len(rows))
