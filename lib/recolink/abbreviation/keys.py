"""Hashes that stand for strings and for combinations of values, and a table that numbers them."""

from collections.abc import Iterable
from functools import cache, reduce
from typing import Any

import numba
import numpy as np

from recolink.compiled import Array, int64, kernel, step
from recolink.text.tokens import HASH_START, extend_hash, finish_hash

_ODD = 0x2545F4914F6CDD1D
_START = np.array(_ODD)
_LOW_BITS = (np.int64(1) << np.arange(63)) - 1


def combine(*columns: Array | int) -> Array:
    """One key for each row of these columns, never 0. The first may be a number that names a family of keys."""
    return reduce(_as_ufunc(), columns, _START)


def extend_keys(keys: Array, column: Array) -> Array:
    """`extend_keys(combine(a), b)` is `combine(a, b)`."""
    return _as_ufunc()(keys, column)


@step
def extend_key(key: int, value: int) -> int:
    key = (key + value) * _ODD
    return ((key ^ (key >> 29)) * _ODD) | 1


@cache
def _as_ufunc() -> Any:
    """A ufunc takes any mix of numbers, truths and arrays in one signature."""
    return numba.vectorize(["int64(int64, int64)"])(extend_key.__wrapped__).ufunc  # type: ignore[attr-defined]


def count_bits(masks: Array) -> Array:
    return np.bitwise_count(masks).astype(np.int64)


@step
def bits_in(mask: int) -> int:
    """`count_bits` for kernels."""
    count, rest = 0, int64(mask)
    while rest:
        rest &= rest - 1
        count += 1
    return count


def highest_bit(masks: Array) -> Array:
    """-1 for an empty mask."""
    return np.frexp(masks)[1].astype(np.int64) - 1


def low_bits(count: Array) -> Array:
    return _LOW_BITS[count]


@kernel
def kept_keys(folded: Array, kinds: Array, start: Array, mask: Array) -> Array:
    """The dictionary key of the characters that each mask keeps. Bit 0 stands for the character at `start`."""
    keys = np.empty(len(start), np.int64)
    for row in range(len(start)):
        state, i, bits = HASH_START, start[row], mask[row]
        while bits:
            if bits & 1:
                state = extend_hash(state, folded, kinds, i, i + 1)
            bits >>= 1
            i += 1
        keys[row] = finish_hash(state)
    return keys


class KeyTable:
    """Numbers distinct keys from 1, in the order given. Any other key has the number 0."""

    def __init__(self, keys: Array) -> None:
        self.keys = np.require(keys, np.int64, ["C", "W"])
        self._slots = np.zeros(2 << len(keys).bit_length(), np.int32)
        _fill(self._slots, self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def numbers(self, keys: Array) -> Array:
        return _find(self._slots, self.keys, keys.ravel()).reshape(keys.shape)


def number_columns(columns: Iterable[Array], opens: Array, least: int) -> tuple[KeyTable, Array]:
    """A table of the keys that `least` names have, and a matrix of their numbers. `opens` marks where names start."""
    listed, numbers, size = [], [], 0
    for keys in columns:
        distinct, counts = np.unique(keys[(keys != 0) & (opens | (keys != np.roll(keys, 1)))], return_counts=True)
        listed.append(distinct[counts >= least])
        found = KeyTable(listed[-1]).numbers(keys)  # A small table for each column stays in the cache.
        numbers.append(found + np.int32(size) * (found > 0))
        size += len(listed[-1])
    return KeyTable(np.concatenate(listed)), np.array(numbers).T.copy()


@step
def _slot(slots: Array, listed: Array, key: int) -> int:
    slot = (key >> 24) & (len(slots) - 1)
    while slots[slot] and listed[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _fill(slots: Array, listed: Array) -> None:
    for i in range(len(listed)):
        slots[_slot(slots, listed, listed[i])] = i + 1


@kernel
def _find(slots: Array, listed: Array, keys: Array) -> Array:
    numbers, collided, count = np.empty(len(keys), np.int32), np.empty(len(keys) + 1, np.int32), 0
    for i in range(len(keys)):  # Without branches, many cache misses are under way at once.
        numbers[i] = slots[(keys[i] >> 24) & (len(slots) - 1)]
    for i in range(len(keys) if len(listed) else 0):
        collided[count] = i
        count += (numbers[i] > 0) & (listed[max(numbers[i] - 1, 0)] != keys[i])
    for i in collided[:count]:
        numbers[i] = slots[_slot(slots, listed, keys[i])]
    return numbers
