"""A small neural model that decides each character in turn, knowing all the decisions before it.

The network's formulas see only the next character. This model also sees how much was kept, what kind of thing was kept
and dropped, and what is still to come. It reads from the left and from the right, and the two readings share the
vectors of what is observed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from recolink.abbreviation import layers
from recolink.abbreviation.choices import Choices
from recolink.abbreviation.formulas import formula_groups
from recolink.abbreviation.grounding import ground, ground_each
from recolink.abbreviation.keys import KeyTable, number_columns
from recolink.abbreviation.layers import NOTE, WIDTH, Layers
from recolink.abbreviation.names import Names, spread
from recolink.abbreviation.readings import HISTORY_COLUMNS, history, read
from recolink.compiled import Array, kernel

_NAMES_A_BATCH, _EPOCHS, _LEAST_STEPS = 36, 3, 300
_DROPOUT, _VECTOR_RATE, _LAYER_RATE, _DECAY = 0.3, 0.02, 0.003, 0.99
_BLOCK = 512


@dataclass
class SequenceModel:
    inputs: KeyTable
    vectors: Array
    weights: Array
    """Those of `Layers`, in one array."""

    @classmethod
    def train(cls, gold: Choices, least: int) -> SequenceModel:
        """`gold` has one choice for each name. An input gets a vector if `least` names have it."""
        columns = chain(ground_each(_formulas(), gold.names), _histories(gold))
        inputs, numbers = number_columns(columns, gold.names.characters.index == 0, least)
        random = np.random.default_rng(0)
        vectors = random.standard_normal((len(inputs) + 1, WIDTH), np.float32) * 0.02
        vectors[0] = 0
        model = cls(inputs, vectors, layers.initial_weights(random))
        model._descend(gold, numbers, random)
        return model

    def observe(self, names: Names) -> Array:
        """The sum of vectors at each character."""
        return layers.sum_vectors(self.vectors, self.inputs.numbers(ground(_formulas(), names).T))

    def log_probabilities(self, choices: Choices, observed: Array, way: int) -> Array:
        """Of each choice, read in one direction."""
        names, net = choices.names, Layers.of(self.weights)
        notes, opposite = net.notes(observed), read(names.start, names.length, names.length * 0, 1 - way)
        known = observed + layers.recall(notes, *opposite[:3])[opposite.step, :NOTE] @ net.ahead[way]
        reading = read(choices.start, choices.length, choices.mask, way)
        numbers, past = self.inputs.numbers(history(names, reading, way)), layers.recall(notes, *reading[:3])
        odds = np.empty(len(past), np.float32)
        for first in range(0, len(odds), _BLOCK):
            block = slice(first, first + _BLOCK)
            summed = layers.add_vectors(known[reading.character[block]], self.vectors, numbers[block])
            odds[block] = net.forward(way, summed, past[block])[2]
        log_dropped = -np.maximum(odds, 0) - np.log1p(np.exp(-np.abs(odds)))
        return _totals(odds, log_dropped, reading.step, choices.length, choices.mask)

    def _descend(self, gold: Choices, numbers: Array, random: np.random.Generator) -> None:
        """AdaGrad for the vectors and RMSprop for the layers, at rates that fall to zero in the second half."""
        batches = -(-len(gold) // _NAMES_A_BATCH)
        epochs = max(_EPOCHS, _LEAST_STEPS // batches)
        order = chain.from_iterable(np.array_split(random.permutation(len(gold)), batches) for _ in range(epochs))
        vector_squares, squares = np.full(len(self.vectors), 1e-3, np.float32), np.zeros_like(self.weights)
        for step, batch in enumerate(order):
            pace = min(1.0, 2 - 2 * step / (epochs * batches))
            length, mask = gold.length[batch], gold.mask[batch]
            name, index = spread(length)
            rows = numbers[gold.start[batch][name] + index]
            observed, *histories = np.split(rows, [-2 * HISTORY_COLUMNS, -HISTORY_COLUMNS], axis=1)
            inputs = [observed * (random.random(observed.shape, np.float32) > _DROPOUT), *map(np.copy, histories)]
            sums = [layers.sum_vectors(self.vectors, some) for some in inputs]
            sums[0] /= 1 - _DROPOUT
            readings = [read(length.cumsum() - length, length, mask, way) for way in (0, 1)]
            kept = ((mask[name] >> index) & 1).astype(np.float32)
            gradient, at_sums = layers.gradients(self.weights, sums, readings, kept)
            for some, at_sum in zip(inputs, at_sums, strict=True):
                layers.move_vectors(self.vectors, vector_squares, some, at_sum, _VECTOR_RATE * pace)
            squares += (1 - _DECAY) * (gradient * gradient + 1e-12 - squares)
            rate = _LAYER_RATE * pace * (1 - _DECAY ** (step + 1)) ** 0.5
            self.weights -= rate * gradient / (np.sqrt(squares) + 1e-4)


@kernel
def _totals(odds: Array, log_dropped: Array, step: Array, length: Array, mask: Array) -> Array:
    totals, at = np.zeros(len(mask)), 0
    for row in range(len(mask)):
        for i in range(length[row]):
            totals[row] += log_dropped[step[at + i]] + odds[step[at + i]] * ((mask[row] >> i) & 1)
        at += length[row]
    return totals


def _formulas() -> list[str]:
    return formula_groups()["sequence"]


def _histories(gold: Choices) -> Iterator[Array]:
    for way in (0, 1):
        reading = read(gold.start, gold.length, gold.mask, way)
        yield from (column[reading.step] for column in history(gold.names, reading, way).T)
