"""Abbreviations under consideration: for each, a name of the batch and a mask of the characters that it keeps."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from recolink.abbreviation.keys import count_bits, low_bits
from recolink.abbreviation.names import Names, Units, spread
from recolink.compiled import Array, kernel

DROPPED, CUT, WHOLE = 1, 2, 3


class Choices:
    """The rows of one name stand together."""

    def __init__(self, names: Names, name: Array, mask: Array) -> None:
        self.names, self.name, self.mask = names, name, mask
        self.start, self.length = names.start[name], names.length[name]

    @classmethod
    def one_each(cls, names: Names, mask: Array) -> Choices:
        return cls(names, np.arange(len(names)), mask)

    def __len__(self) -> int:
        return len(self.mask)

    def select(self, rows: Array) -> Choices:
        return Choices(self.names, self.name[rows], self.mask[rows])

    @cached_property
    def first(self) -> Array:
        """The first row of each name. Every name must have one."""
        return self.name.searchsorted(np.arange(len(self.names)))

    def below_best(self, scores: Array) -> Array:
        return scores - np.maximum.reduceat(scores, self.first, axis=-1).take(self.name, axis=-1)

    def log_shares(self, scores: Array) -> Array:
        """The log-softmax over the rows of each name."""
        scores = self.below_best(scores)
        return scores - np.log(np.add.reduceat(np.exp(scores), self.first))[self.name]

    def ranks(self, scores: Array) -> Array:
        """0 for the best row of each name."""
        ranks = np.empty(len(self), np.int64)
        ranks[np.lexsort((-scores, self.name))] = np.arange(len(self)) - self.first[self.name]
        return ranks

    def stretch_keys(self, size: int) -> tuple[Array, Array]:
        """The keys of the first and of the last `size` characters that each choice keeps, or of all if fewer."""
        head, tail = _ends(self.mask, size)
        return self.names.keys(self.start, head), self.names.keys(self.start, tail)

    @cached_property
    def key(self) -> Array:
        return self.names.keys(self.start, self.mask)

    @cached_property
    def kept(self) -> Array:
        return count_bits(self.mask)

    @cached_property
    def words(self) -> Fates:
        return Fates(self, self.names.words)

    @cached_property
    def parts(self) -> Fates:
        return Fates(self, self.names.parts)

    @cached_property
    def characters(self) -> Fates:
        return Fates(self, self.names.characters)


class Fates:
    """What each choice does to each unit of its name."""

    def __init__(self, choices: Choices, units: Units) -> None:
        count = units.count[choices.name]
        self.units = units
        self.row, index = spread(count)
        self.first = count.cumsum() - count
        self.last = self.first + count - 1
        self.unit = units.first[choices.name][self.row] + index
        whole = low_bits(units.length)[self.unit]
        self.pattern = (choices.mask[self.row] >> units.offset[self.unit]) & whole
        self.state = DROPPED + (self.pattern != 0) + (self.pattern == whole)

    def before(self, values: Array) -> Array:
        """The value of the unit before, or 0."""
        shifted = np.concatenate((values[:1], values[:-1]))
        shifted[self.first] = 0
        return shifted

    def after(self, values: Array) -> Array:
        shifted = np.concatenate((values[1:], values[:1]))
        shifted[self.last] = 0
        return shifted

    def total(self, values: Array) -> Array:
        """The sum for each choice."""
        return np.add.reduceat(values, self.first, axis=-1, dtype=np.float32)


@kernel
def _ends(masks: Array, size: int) -> tuple[Array, Array]:
    """The lowest and the highest `size` bits of each mask."""
    heads, tails = masks.copy(), masks.copy()
    for row, mask in enumerate(masks):
        rest, tail = mask, mask
        for _ in range(size):
            rest &= rest - 1
        heads[row] = mask ^ rest
        while rest:
            rest &= rest - 1
            tail &= tail - 1
        tails[row] = tail
    return heads, tails
