"""Learning one view's vectors: each link's words must pick its own title from among the titles of other links."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.linking.inner_loops import prefetch
from recolink.linking.vectors import DIMENSIONS, UNIT, dot

_BLOCK = 1 << 12
_FIRST_SIZE, _LEAST_ERROR = 0.06, 0.03
_CAUTION = np.float32(0.1)
"""How fast a vector's steps shrink as its errors add up, as in AdaGrad."""


class Links(NamedTuple):
    """As one view sees them."""

    key: Array
    entity: Array
    words: Array
    first_word: Array
    """Of each link's signs in `words`. Links in a row may share theirs."""
    end_word: Array
    titles: Array
    """The signs of each link's title."""


class Plan(NamedTuple):
    epochs: int
    rate: float
    namesakes: int
    """The rivals of a link: others with the same name,"""
    strangers: int
    """and any others."""
    levelled: bool = False
    """Whether the scores must have a level of their own, and not only an order."""


class _Table(NamedTuple):
    vectors: Array
    squares: Array

    @classmethod
    def zeros(cls, rows: int) -> "_Table":
        """A vector that starts a cache line takes two of them, not three."""
        room = np.zeros((rows + 1) * DIMENSIONS, np.float32)
        first = -room.ctypes.data % (DIMENSIONS * room.itemsize) // room.itemsize
        return cls(room[first : first + rows * DIMENSIONS].reshape(rows, DIMENSIONS), np.ones(rows, np.float32))


def learn_view(links: Links, plan: Plan, span_out: Array, title_out: Array) -> None:
    """Fill two tables of bytes, whose number of rows is a power of two."""
    chance, spans, titles = np.random.default_rng(0), _Table.zeros(len(span_out)), _Table.zeros(len(title_out))
    spans.vectors[:] = (chance.random(span_out.shape, np.float32) - 0.5) * _FIRST_SIZE
    for progress, choices in _contests(links, plan, chance):
        entities = links.entity[choices]
        rivals = entities != entities[:, :1]
        has_rival = np.flatnonzero(rivals.any(axis=1))
        choices, rivals = choices[has_rival], rivals[has_rival]
        words = (links.words, links.first_word[choices[:, 0]], links.end_word[choices[:, 0]])
        odds = plan.strangers if plan.levelled else 0
        _descend(spans, titles, *words, links.titles.take(choices, axis=0), rivals, odds, plan.rate * (1 - progress))
    for out, table in ((span_out, spans), (title_out, titles)):
        out[:] = np.clip(np.rint(table.vectors * UNIT), -127, 127)


def _contests(links: Links, plan: Plan, chance: np.random.Generator) -> Iterator[tuple[float, Array]]:
    """The share of the work that is done, and a block of rows of a link and its rivals."""
    by_key = np.argsort(links.key, kind="stable")
    _, name, count = np.unique(links.key, return_inverse=True, return_counts=True)
    first = count.cumsum() - count
    has_senses = np.bincount(name, links.entity != links.entity[by_key[first]][name]) > 0
    taught = np.flatnonzero(has_senses[name] | (plan.strangers > 0))
    run = np.cumsum(np.diff(links.first_word[taught], prepend=-1) != 0)  # Links that share their words stay together.
    for epoch in range(plan.epochs):
        turn = chance.integers(1 << 31, size=len(run) + 1)[run]
        order = np.sort(turn << 32 | taught) & 0xFFFFFFFF
        for done in range(0, len(order), _BLOCK):
            block = order[done : done + _BLOCK]
            place = chance.random((plan.namesakes, len(block))) * count[name[block]]
            namesakes = by_key[first[name[block]] + place.astype(np.int64)]
            strangers = chance.integers(len(name), size=(plan.strangers, len(block)))
            yield (epoch + done / len(order)) / plan.epochs, np.column_stack([block, *namesakes, *strangers])


@kernel
def _descend(
    span_table: _Table,
    title_table: _Table,
    words: Array,
    first_word: Array,
    end_word: Array,
    titles: Array,
    rivals: Array,
    odds: int,
    rate: float,
) -> None:
    """One step for each link, whose first choice is right.

    With `odds` against it, a sigmoid judges each choice alone. Without, it judges the lead over each rival.
    """
    span, pull = np.zeros(DIMENSIONS, np.float32), np.zeros(DIMENSIONS, np.float32)
    sums, choices = np.zeros((rivals.shape[1], DIMENSIONS), np.float32), rivals.shape[1]
    scores, errors = np.zeros(choices, np.float32), np.zeros(choices, np.float32)
    for link in range(len(titles)):
        coming, own_words = min(link + 1, len(titles) - 1), words[first_word[link] : end_word[link]]
        is_last = link == coming or first_word[coming] != first_word[link]
        if is_last:
            _fetch(span_table, words[first_word[coming] : end_word[coming]])
        prefetch(words, first_word[min(link + 4, len(titles) - 1)])
        prefetch(words, end_word[min(link + 4, len(titles) - 1)] - 1)
        if link == 0 or first_word[link - 1] != first_word[link]:
            _gather(span_table.vectors, own_words, span)
            pull[:] = 0
        errors[:] = 0
        for choice in range(choices):
            if choice == 0 or rivals[coming, choice]:
                _fetch(title_table, titles[coming, choice])
            if choice == 0 or rivals[link, choice]:
                _gather(title_table.vectors, titles[link, choice], sums[choice])
                scores[choice] = dot(span, sums[choice], int64(0))
                if odds:
                    errors[choice] = _unless_slight((choice == 0) - 1 / (1 + odds * np.exp(-scores[choice])))
                elif choice:
                    errors[choice] = _unless_slight(-1 / (1 + np.exp(scores[0] - scores[choice]))) / (choices - 1)
                    errors[0] -= errors[choice]
        for choice in range(choices):
            if errors[choice]:
                for dimension in range(DIMENSIONS):
                    pull[dimension] += errors[choice] * sums[choice, dimension]
                stride = np.float32(rate * errors[choice])
                _spread(title_table, titles[link, choice], span, stride, errors[choice] ** 2)
        size = dot(pull, pull, int64(0)) if is_last else np.float32(0)
        if size:
            _spread(span_table, own_words, pull, np.float32(rate), size * _weight(own_words) ** 2)


@step
def _unless_slight(error: float) -> float:
    return error if abs(error) > _LEAST_ERROR else 0.0


@step
def _fetch(table: _Table, signs: Array) -> None:
    for sign in signs:
        row = sign & (len(table.squares) - 1)
        prefetch(table.squares, row)
        for part in (0, DIMENSIONS // 2):
            prefetch(table.vectors, row * DIMENSIONS + part)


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
def _spread(table: _Table, signs: Array, change: Array, stride: np.float32, square: np.float32) -> None:
    weight = stride * _weight(signs)
    for sign in signs:
        if sign >= 0:
            row = sign & (len(table.squares) - 1)
            table.squares[row] += _CAUTION * square
            vector, own_weight = table.vectors[row], weight / np.sqrt(table.squares[row])
            for dimension in range(DIMENSIONS):
                vector[dimension] += own_weight * change[dimension]


@step
def _weight(signs: Array) -> np.float32:
    count = 0
    for sign in signs:
        count += sign >= 0
    return np.float32(1 / np.sqrt(max(count, 1)))
