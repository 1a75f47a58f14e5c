"""Fitting a ranker's network, by AdamW on the softmax over each mention's candidates."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recolink.compiled import Array, kernel
from recolink.linking.groups import softmax
from recolink.release.network import Network, bend, hear_rivals, squash, weigh_rivals
from recolink.spark.concurrently import concurrently

_UNITS, _SOFTNESS = (128, 64), 6.0
_MEMBERS = 2
"""Networks that learn apart make other mistakes, so their mean beats one that is twice as wide."""
_MOST_EPOCHS, _LEAST_EPOCHS, _MENTIONS_TO_SEE = 6, 3, 2_000_000
_MENTIONS_A_STEP = 256
_RATE, _DECAY, _WARM_UP_STEPS = 3e-3, 0.15, 50
_SAMPLED_ROWS = 50_000
_DOUBT = 0.3
"""The loss is (1 − p ** _DOUBT) / _DOUBT in place of −log p, so a link that no reader could guess pulls less."""


class Contests(NamedTuple):
    """Mentions whose answer has a rival."""

    bounds: Array
    """Where each one's rows begin, and the end."""
    right: Array
    offset: Array
    """The score that the ranker is to correct."""
    features: Array
    """The top 16 bits of each."""

    @classmethod
    def of(cls, parts: Iterable[pa.Table]) -> "Contests":
        """From rows that `narrowed` made, with those of a group together."""
        features, rest = bytearray(), []
        for part in parts:  # Joining whole tables would hold the features twice.
            features += pc.list_flatten(part["features"]).to_numpy().data
            rest.append(part.drop_columns("features"))
        rows = pa.concat_tables(rest)
        group, label, offset = (rows[name].to_numpy() for name in ("group", "label", "offset"))
        bounds = np.flatnonzero(np.diff(group, prepend=-1, append=-1))
        return cls(bounds, label, offset, np.frombuffer(features, np.uint16).reshape(len(rows), -1))

    def values(self, rows: Array | slice) -> Array:
        return (self.features[rows].astype(np.uint32) << 16).view(np.float32)


def narrowed(rows: pa.RecordBatch) -> pa.Table:
    """`training_rows` in half the memory, as only the top 16 bits of a feature are in use."""
    bits = (rows["features"].flatten().to_numpy().view(np.uint32) >> 16).astype(np.uint16)
    return pa.table(rows).set_column(3, "features", pa.ListArray.from_arrays(rows["features"].offsets, bits))


def fit_network(contests: Contests) -> Network:
    sample = contests.values(slice(None, None, 1 + len(contests.right) // _SAMPLED_ROWS))
    sharpness = np.array([1 / np.quantile(size[size > 0], 0.25) if size.any() else 0 for size in np.abs(sample.T)])
    sharpness = sharpness.astype(np.float32)
    sample = squash(sample, sharpness)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.15)

    def inputs_of(rows: Array) -> Array:
        return (squash(contests.values(rows), sharpness) - mean) / spread

    members = concurrently(*(partial(_fit_member, contests, inputs_of, seed) for seed in range(_MEMBERS)))
    first, second, last = _side_by_side(members)
    first[:-1] /= spread[:, None]  # The first layer takes in the inputs' mean and spread.
    first[-1] -= mean @ first[:-1]
    return Network(np.arange(len(mean)), sharpness, first, second, last, np.array(_SOFTNESS, np.float32))


def _fit_member(contests: Contests, inputs_of: Callable[[Array], Array], seed: int) -> list[Array]:
    chance, count = np.random.default_rng(seed), len(contests.bounds) - 1
    shapes = ((contests.features.shape[1], _UNITS[0]), (_UNITS[0], 2 * _UNITS[1]))
    layers = [
        np.vstack([chance.normal(0, (2 / rows) ** 0.5, (rows, units)), np.zeros(units)]) for rows, units in shapes
    ]
    weights = [values.astype(np.float32) for values in (*layers, np.zeros(_UNITS[1]))]
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in weights]
    epochs = np.clip(_MENTIONS_TO_SEE // count, _LEAST_EPOCHS, _MOST_EPOCHS)
    order = np.concatenate([chance.permutation(count) for _ in range(epochs)])
    batches = np.array_split(order, -(-len(order) // _MENTIONS_A_STEP))
    for done, mentions in enumerate(batches):
        first, sizes = contests.bounds[mentions], contests.bounds[mentions + 1] - contests.bounds[mentions]
        bounds = np.append(0, sizes.cumsum())
        rows = np.repeat(first - bounds[:-1], sizes) + np.arange(bounds[-1])
        slopes = _slopes(weights, inputs_of(rows), contests.offset[rows], contests.right[rows], bounds)
        rate = _RATE * min((done + 1) / _WARM_UP_STEPS, 1 - done / len(batches))
        for values, slope, (drift, size) in zip(weights, slopes, moments, strict=True):
            drift += 0.1 * (slope - drift)
            size += 0.01 * (slope * slope + 1e-14 - size)
            values -= rate * (drift / np.sqrt(size) + _DECAY * values)
    return weights


def _side_by_side(members: list[list[Array]]) -> list[Array]:
    """The layers of one network, whose score is the mean of theirs."""
    firsts, seconds, lasts = zip(*members, strict=True)
    inner, outer = firsts[0].shape[1], len(lasts[0])
    second = np.zeros((len(members) * inner + 1, 2, len(members), outer), np.float32)  # Own units, then rivals'.
    for member, weights in enumerate(seconds):
        second[[*range(member * inner, (member + 1) * inner), -1], :, member] = weights.reshape(-1, 2, outer)
    return [np.hstack(firsts), second.reshape(len(second), -1), np.hstack(lasts) / len(members)]


def _slopes(weights: list[Array], inputs: Array, offset: Array, right: Array, bounds: Array) -> list[Array]:
    """Of the mean loss, for each layer."""
    first, second, last = weights
    inner_sums = inputs @ first[:-1] + first[-1]
    inner = bend(inner_sums, _SOFTNESS)
    outer_sums = hear_rivals(inner @ second[:-1] + second[-1], len(last), bounds, offset)
    outer = bend(outer_sums, _SOFTNESS)
    # That loss is least where p is too sure by this factor. Applying it here leaves the scores true to the odds.
    probability = softmax((offset + outer @ last) / (1 - _DOUBT), bounds)[0]
    trust = np.add.reduceat(probability * right, bounds[:-1]) ** _DOUBT / (1 - _DOUBT)
    error = (probability - right) * np.repeat(trust, np.diff(bounds)) / (len(bounds) - 1)
    outer_error = _blame_rivals(_through_bend(np.outer(error, last), outer_sums), bounds, offset)
    inner_error = _through_bend(outer_error @ second[:-1].T, inner_sums)
    return [
        np.vstack([inputs.T @ inner_error, inner_error.sum(axis=0)]),
        np.vstack([inner.T @ outer_error, outer_error.sum(axis=0)]),
        error @ outer,
    ]


@kernel
def _through_bend(error: Array, sums: Array) -> Array:
    """The error before `bend`, in place."""
    for row in range(len(sums)):
        for unit in range(sums.shape[1]):
            place = sums[row, unit] * np.float32(2 / _SOFTNESS)
            error[row, unit] *= place + np.float32(0.5) if abs(place) < 1 else np.float32(place > 0)
    return error


@kernel
def _blame_rivals(error: Array, bounds: Array, guess: Array) -> Array:
    """The error before `hear_rivals`."""
    units = error.shape[1]
    out, shares = np.zeros((len(error), 2 * units), np.float32), np.empty(len(error), np.float32)
    for i in range(len(bounds) - 1):
        for row in range(bounds[i], bounds[i + 1]):
            for unit in range(units):
                out[row, unit] = error[row, unit]
            weigh_rivals(guess, bounds[i], bounds[i + 1], row, shares)
            for rival in range(bounds[i], bounds[i + 1]):
                if rival != row:
                    share, said = shares[rival], out[rival, units:]
                    for unit in range(units):
                        said[unit] += share * error[row, unit]
    return out
