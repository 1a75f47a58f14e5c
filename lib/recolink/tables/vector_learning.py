"""Learning the vectors: each link's words must pick its own title from among the titles of other links."""

import numpy as np

from recolink.compiled import Array, kernel, step
from recolink.linking.inner_loops import prefetch
from recolink.linking.vectors import DIMENSIONS, UNIT, VIEWS

_EPOCHS, _RATE = 2, 0.15
_NAMESAKES, _STRANGERS = 3, 3
"""The rivals of a link: others with the same name, and any others."""
_MOST_ROWS = 1 << 19
_BLOCK = 1 << 12


def learn_vectors(key: Array, entity: Array, spans: Array, titles: Array) -> list[Array]:
    """The flat tables of `Vectors`, from links in order of their name's key, with their signs."""
    chance = np.random.default_rng(0)
    rows = min(1 << len(key).bit_length(), _MOST_ROWS)
    first, end = np.searchsorted(key, key), np.searchsorted(key, key, side="right")
    stored = np.zeros((2, rows, len(VIEWS), DIMENSIONS), np.int8)
    for view, (low, high) in enumerate(VIEWS):
        span_table = np.zeros((rows, DIMENSIONS), np.float32)
        title_table = 0.05 * chance.standard_normal((rows, DIMENSIONS), np.float32)
        order = np.concatenate([chance.permutation(len(key)) for _ in range(_EPOCHS)])
        for done in range(0, len(order), _BLOCK):
            links, rate = order[done : done + _BLOCK], _RATE * (1 - done / len(order))
            namesakes = chance.integers(first[links], end[links], (_NAMESAKES, len(links)))
            choices = np.column_stack([links, *namesakes, *chance.integers(len(key), size=(_STRANGERS, len(links)))])
            _descend(span_table, title_table, spans[links, low:high], titles[choices], entity[choices], rate)
        for into, table in zip(stored, (span_table, title_table), strict=True):
            into[:, view] = np.clip(np.rint(table * UNIT), -127, 127)
    return [table.ravel() for table in stored]


@kernel
def _descend(span_table: Array, title_table: Array, spans: Array, titles: Array, entities: Array, rate: float) -> None:
    """One step for each link, whose first choice is right. Sigmoids, unlike a softmax, fix the level of the scores."""
    span, title, pull = (
        np.zeros(DIMENSIONS, np.float32),
        np.zeros(DIMENSIONS, np.float32),
        np.zeros(DIMENSIONS, np.float32),
    )
    for link in range(len(spans)):
        coming = min(link + 1, len(spans) - 1)
        _fetch(span_table, spans[coming])
        _gather(span_table, spans[link], span)
        pull[:] = 0
        for choice in range(entities.shape[1]):
            _fetch(title_table, titles[coming, choice])
            if choice and entities[link, choice] == entities[link, 0]:
                continue
            _gather(title_table, titles[link, choice], title)
            score = np.float32(0)
            for dimension in range(DIMENSIONS):
                score += span[dimension] * title[dimension]
            error = (choice == 0) - 1 / (1 + _STRANGERS * np.exp(-score))
            if abs(error) > 0.02:
                stride = np.float32(error * rate)
                for dimension in range(DIMENSIONS):
                    pull[dimension] += stride * title[dimension]
                _spread(title_table, titles[link, choice], span, stride)
        _spread(span_table, spans[link], pull, np.float32(1))


@step
def _fetch(table: Array, signs: Array) -> None:
    for sign in signs:
        for half in (0, DIMENSIONS // 2):
            prefetch(table, (sign & (len(table) - 1)) * DIMENSIONS + half)


@step
def _gather(table: Array, signs: Array, total: Array) -> None:
    total[:] = 0
    weight = _weight(signs)
    for sign in signs:
        if sign >= 0:
            vector = table[sign & (len(table) - 1)]
            for dimension in range(DIMENSIONS):
                total[dimension] += weight * vector[dimension]


@step
def _spread(table: Array, signs: Array, change: Array, stride: np.float32) -> None:
    weight = stride * _weight(signs)
    for sign in signs:
        if sign >= 0:
            vector = table[sign & (len(table) - 1)]
            for dimension in range(DIMENSIONS):
                vector[dimension] += weight * change[dimension]


@step
def _weight(signs: Array) -> np.float32:
    count = 0
    for sign in signs:
        count += sign >= 0
    return np.float32(1 / np.sqrt(max(count, 1)))
