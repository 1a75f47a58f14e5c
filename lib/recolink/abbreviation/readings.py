"""Reading the choices of a name a character at a time, from one end, and what has been decided at each step."""

from typing import NamedTuple

import numpy as np

from recolink.abbreviation.keys import extend_key
from recolink.abbreviation.names import Names
from recolink.compiled import Array, kernel

FORWARDS, BACKWARDS = range(2)
HISTORY_COLUMNS = 12


class Reading(NamedTuple):
    """Choices that begin alike share their steps. The first three arrays have a row for each step."""

    character: Array
    parent: Array
    """The step before, which has a lower number, or -1."""
    decided: Array
    """A bit for each character read before, set if it was kept. The latest is bit 0."""
    step: Array
    """For each character of each choice."""


def read(start: Array, length: Array, mask: Array, backwards: int) -> Reading:
    """A row for each choice. Those of one name stand together."""
    return Reading(*_walk(start, length, mask, backwards))


def history(names: Names, reading: Reading, backwards: int) -> Array:
    """A row of keys for each step, which describe the decisions before it."""
    characters, words = names.characters, names.words
    seen, rest = (characters.left, characters.index) if backwards else (characters.index, characters.left)
    last_word = words.key[words.first + words.count - 1][characters.name]
    return _describe(reading.character, reading.decided, backwards, seen, rest, characters.key, last_word)


@kernel
def _walk(start: Array, length: Array, mask: Array, backwards: int) -> tuple[Array, Array, Array, Array]:
    size = length.sum()
    character, parent = np.empty(size, np.int64), np.empty(size, np.int64)
    decided, step = np.empty(size, np.int64), np.empty(size, np.int64)
    following = np.zeros(2 * size, np.int64)
    count = first = root = 0
    for row in range(len(mask)):
        is_new, before, bits = row == 0 or start[row] != start[row - 1], -1, 0
        here = root = count if is_new else root
        for seen in range(length[row]):
            i = length[row] - 1 - seen if backwards else seen
            if seen:
                edge = 2 * before + (bits & 1)
                following[edge] = here = following[edge] or count
            if here == count:
                character[here], parent[here], decided[here] = start[row] + i, before, bits
                count += 1
            step[first + i], before, bits = here, here, 2 * bits + ((mask[row] >> i) & 1)
        first += length[row]
    return character[:count], parent[:count], decided[:count], step


@kernel
def _describe(
    character: Array, decided: Array, backwards: int, seen: Array, rest: Array, keys: Array, last_word: Array
) -> Array:
    described = np.empty((len(character), HISTORY_COLUMNS), np.int64)
    for row in range(len(character)):
        at, bits = character[row], decided[row]
        kept = runs = run = nearest = farthest = 0
        for back in range(seen[at]):
            bit = (bits >> back) & 1
            kept += bit
            runs += bit & ~(bits >> (back + 1))
            run += run == back and bit == bits & 1
            farthest = back + 1 if bit else farthest
            nearest = nearest or farthest
        previous, way, whole = bits & 1, 2 * backwards - 1, bits + (1 << seen[at])
        values = (
            8 * min(seen[at], 3) + (bits & 7),
            kept,
            seen[at] - kept,
            kept + rest[at],
            4 * runs + 2 * (farthest == seen[at]) + previous,
            2 * run + previous,
            nearest,
            keys[at + way * nearest] * (kept > 0),
            keys[at + way * farthest] * (kept > 0),
            keys[at] + previous,
            extend_key(whole, last_word[at]),
            64 * whole + rest[at],
        )
        for column in range(HISTORY_COLUMNS):
            described[row, column] = extend_key(extend_key(-1 - 2 * column - backwards, 0), values[column])
    return described
