"""The layers of the sequence model.

Each character has a sum of vectors, and from it a short note. A step of a reading recalls the notes of the characters
that were dropped, of those that were kept, and of those ahead.
"""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import numpy as np

from recolink.abbreviation.readings import Reading
from recolink.compiled import Array, kernel

WIDTH, NOTE, _HIDDEN = 128, 32, 64
_SHAPES = ((WIDTH, NOTE), (2, 2 * NOTE, WIDTH), (2, NOTE, WIDTH), (2, WIDTH, _HIDDEN), (2, _HIDDEN), (2, _HIDDEN))
_SPREADS = ((1 / WIDTH) ** 0.5, 0.02, 0.02, (2 / WIDTH) ** 0.5, 0, (2 / _HIDDEN) ** 0.5)
# Some numbers of a note fade within a character or two, and others last for the whole name.
_FADING = np.tile(np.linspace(0.3, 1, NOTE, dtype=np.float32), 2)
_GAIN = 1 - 0.7 * _FADING


class Layers(NamedTuple):
    """All but the first have a row for each direction."""

    noting: Array
    behind: Array
    ahead: Array
    hidden: Array
    bias: Array
    output: Array

    @classmethod
    def of(cls, weights: Array) -> Layers:
        """Views of one array."""
        views, at = [], 0
        for shape in _SHAPES:
            views.append(weights[at : (at := at + prod(shape))].reshape(shape))
        return cls(*views)

    def notes(self, observed: Array) -> Array:
        return np.tanh(np.maximum(observed, 0) @ self.noting)

    def forward(self, way: int, summed: Array, past: Array) -> tuple[Array, Array, Array]:
        """Both hidden layers, and the log odds of keeping the character."""
        first = _rectify(past @ self.behind[way], summed)
        second = _rectify(first @ self.hidden[way], self.bias[way : way + 1])
        return first, second, second @ self.output[way]


def initial_weights(random: np.random.Generator) -> Array:
    sizes = map(prod, _SHAPES)
    return np.concatenate([random.standard_normal(n, np.float32) * by for n, by in zip(sizes, _SPREADS, strict=True)])


def sum_vectors(vectors: Array, numbers: Array) -> Array:
    return add_vectors(np.zeros((len(numbers), WIDTH), np.float32), vectors, numbers)


def gradients(weights: Array, sums: list[Array], readings: list[Reading], kept: Array) -> tuple[Array, list[Array]]:
    """Of the log loss of one choice for each name: by the weights, and by the observed sums and each history's."""
    gradient = np.empty_like(weights)
    net, change, (observed, *histories) = Layers.of(weights), Layers.of(gradient), sums
    notes = net.notes(observed)
    past = [recall(notes, *reading[:3])[reading.step] for reading in readings]
    at_past, at_histories = [np.zeros_like(past[0]), np.zeros_like(past[1])], []
    for way in (0, 1):
        ahead = past[1 - way][:, :NOTE] + past[1 - way][:, NOTE:]
        first, second, odds = net.forward(way, observed + histories[way] + ahead @ net.ahead[way], past[way])
        error = np.tanh(odds / 2) / 2 + 0.5 - kept
        at_second = error[:, None] * net.output[way] * (second > 0)
        at_first = (at_second @ net.hidden[way].T) * (first > 0)
        change.output[way], change.bias[way], change.hidden[way] = error @ second, at_second.sum(0), first.T @ at_second
        change.behind[way], change.ahead[way] = past[way].T @ at_first, ahead.T @ at_first
        at_past[way] += at_first @ net.behind[way].T
        at_past[1 - way] += np.tile(at_first @ net.ahead[way].T, 2)
        at_histories.append(at_first)
    at_notes = (1 - notes * notes) * sum(
        _recall_gradient(at[reading.character], *reading[:3]) for at, reading in zip(at_past, readings, strict=True)
    )
    change.noting[:] = np.maximum(observed, 0).T @ at_notes
    return gradient, [sum(at_histories) + (at_notes @ net.noting.T) * (observed > 0), *at_histories]


@kernel
def _rectify(values: Array, added: Array) -> Array:
    """In place. `added` has as many rows, or one."""
    for row in range(len(values)):
        into, more = values[row], added[min(row, len(added) - 1)]
        for i in range(len(into)):
            into[i] = max(into[i] + more[i], np.float32(0))
    return values


@kernel
def recall(notes: Array, character: Array, parent: Array, decided: Array) -> Array:
    """For each step, the faded sum of the notes of the characters dropped, then that of those kept."""
    past = np.zeros((len(parent), 2 * NOTE), np.float32)
    for step in range(len(parent)):
        if parent[step] >= 0:
            now, before, note = past[step], past[parent[step]], notes[character[parent[step]]]
            for i in range(len(now)):
                now[i] = _FADING[i] * before[i]
            half = now[NOTE * (decided[step] & 1) :]
            for i in range(len(note)):
                half[i] += _GAIN[i] * note[i]
    return past


@kernel
def _recall_gradient(at_past: Array, character: Array, parent: Array, decided: Array) -> Array:
    """By the notes, where each character has one step. It overwrites `at_past`."""
    at_notes = np.zeros((len(parent), NOTE), np.float32)
    for step in range(len(parent) - 1, -1, -1):
        if parent[step] >= 0:
            now, before, note = at_past[step], at_past[parent[step]], at_notes[character[parent[step]]]
            for i in range(len(now)):
                before[i] += _FADING[i] * now[i]
            half = now[NOTE * (decided[step] & 1) :]
            for i in range(len(note)):
                note[i] = _GAIN[i] * half[i]
    return at_notes


@kernel
def add_vectors(sums: Array, vectors: Array, numbers: Array) -> Array:
    """In place. Vector 0 is zeros. Taking four at once saves stores."""
    for row in range(len(numbers)):
        total, some = sums[row], numbers[row]
        for j in range(0, len(some) - 3, 4):
            a, b, c, d = vectors[some[j]], vectors[some[j + 1]], vectors[some[j + 2]], vectors[some[j + 3]]
            for i in range(len(total)):
                total[i] += (a[i] + b[i]) + (c[i] + d[i])
        for j in range(len(some) // 4 * 4, len(some)):
            for i in range(len(total)):
                total[i] += vectors[some[j], i]
    return sums


@kernel
def move_vectors(vectors: Array, squares: Array, numbers: Array, gradients: Array, rate: float) -> None:
    """A step of AdaGrad, with one sum of squares for each vector."""
    for row in range(len(numbers)):
        gradient, square = gradients[row], np.float32(0)
        for value in gradient:
            square += value * value
        for number in numbers[row]:
            if number:
                squares[number] += square / WIDTH
                vector, step = vectors[number], np.float32(rate) / np.sqrt(squares[number])
                for i in range(len(gradient)):
                    vector[i] -= step * gradient[i]
