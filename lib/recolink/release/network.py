"""A network of two hidden layers, scored by a kernel so that a row's score does not depend on its batch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from recolink.compiled import Array, kernel, step
from recolink.release.layer import layer

_ONE = np.float32(1).view(np.int32)
_HEED = np.float32(0.7)
"""Rivals count by their probability to this power."""
_MENTIONS_AT_ONCE = 128
"""Their layers stay in the cache."""


class Network(NamedTuple):
    columns: Array
    """The features in use. Without any, it scores 0."""
    sharpness: Array
    """For each, 1 over the size from which it counts by its logarithm."""
    first: Array
    """A layer has a row of weights for each input, then a row of biases."""
    second: Array
    """Its first columns are a candidate's own units. The rest are added to those of its rivals."""
    last: Array
    softness: Array = np.array(1e-9, np.float32)
    """Of `bend`."""

    @classmethod
    def empty(cls) -> Network:
        return cls(np.zeros(0, np.int64), *[np.zeros(0, np.float32)] * 4)

    def predict(self, features: Array, bounds: Array, guess: Array) -> Array:
        """What to add to each row's `guess`. `bounds` has where each mention's rows begin, and the end."""
        scores = np.zeros(len(features), np.float32)
        if not len(self.columns):
            return scores
        for mention in range(0, len(bounds) - 1, _MENTIONS_AT_ONCE):
            part = bounds[mention : mention + _MENTIONS_AT_ONCE + 1]
            rows = slice(part[0], part[-1])
            scores[rows] = self._score(features[rows], part - part[0], guess[rows])
        return scores

    def _score(self, features: Array, bounds: Array, guess: Array) -> Array:
        softness = float(self.softness)
        inner = layer(squash(features.take(self.columns, axis=1), self.sharpness), self.first)
        outer = hear_rivals(layer(bend(inner, softness), self.second), len(self.last), bounds, guess)
        return (bend(outer, softness) * self.last).sum(axis=1)


@kernel
def bend(sums: Array, softness: float) -> Array:
    """max(x, 0), with a parabola of this width in place of the corner: a hard swish."""
    out, slope = np.empty(sums.shape, np.float32), np.float32(1 / softness)
    for row in range(len(sums)):
        for unit in range(sums.shape[1]):
            gate = sums[row, unit] * slope + np.float32(0.5)
            out[row, unit] = sums[row, unit] * min(max(gate, np.float32(0)), np.float32(1))
    return out


@kernel
def hear_rivals(sums: Array, units: int, bounds: Array, guess: Array) -> Array:
    """The first `units` of each row, plus a weighted mean of the rest of the mention's other rows."""
    out, shares = np.empty((len(sums), units), np.float32), np.empty(len(sums), np.float32)
    for i in range(len(bounds) - 1):
        for row in range(bounds[i], bounds[i + 1]):
            for unit in range(units):
                out[row, unit] = sums[row, unit]
            weigh_rivals(guess, bounds[i], bounds[i + 1], row, shares)
            for rival in range(bounds[i], bounds[i + 1]):
                if rival != row:
                    share, said = shares[rival], sums[rival, units:]
                    for unit in range(len(said)):
                        out[row, unit] += share * said[unit]
    return out


@step
def weigh_rivals(guess: Array, first: int, end: int, row: int, shares: Array) -> None:
    """Fill in the share of each of a mention's other rows in what this one hears."""
    best, total = -np.inf, np.float32(0)
    for rival in range(first, end):
        best = max(best, guess[rival]) if rival != row else best
    for rival in range(first, end):
        shares[rival] = np.exp(_HEED * np.float32(guess[rival] - best)) if rival != row else 0
        total += shares[rival]
    for rival in range(first, end):
        shares[rival] /= max(total, np.float32(1))


@kernel
def squash(features: Array, sharpness: Array) -> Array:
    """About ±log2(1 + |x| × sharpness), read from the bits of the float."""
    out = np.empty(features.shape, np.float32)
    sizes = np.empty(len(sharpness), np.float32)
    bits = sizes.view(np.int32)
    for row in range(len(out)):
        for column in range(len(sizes)):
            sizes[column] = np.float32(1) + abs(features[row, column]) * sharpness[column]
        for column in range(len(sizes)):
            size = np.float32(bits[column] - _ONE) * np.float32(2.0**-23)
            out[row, column] = -size if features[row, column] < 0 else size
    return out
