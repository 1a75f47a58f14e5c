"""What the training pairs of other names say about an abbreviation, as counts.

The reranker must learn how far to trust these counts from names that did not add to them. So each name falls into one
of 64 shares by its hash, and its own share is always left out, in training and afterwards alike.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from recolink.abbreviation.choices import Choices, Fates
from recolink.abbreviation.habits import habits
from recolink.abbreviation.keys import KeyTable, bits_in, combine, extend_keys, kept_keys, low_bits
from recolink.abbreviation.names import Names, spread
from recolink.compiled import Array, kernel

_STRETCHES = (2, 3, 4, 6)
_LEAST = 2
_IN_NAME, _WHOLE, _IN_ABBREVIATION, _HABITS = range(1, 5)
_END_FAMILIES = -np.arange(2 * len(_STRETCHES)).reshape(-1, 2, 1)


@dataclass
class Experience:
    keys: KeyTable
    shares: Array
    """For each key, a bit for each share of the names that has it."""
    counts: Array

    @classmethod
    def of(cls, gold: Choices) -> Experience:
        """`gold` has one choice for each name."""
        share = gold.names.share
        listed, shares, counts = [], [np.zeros(1, np.uint64)], [np.zeros(1, np.int64)]
        for keys, name in _observations(gold):
            order = np.argsort(keys)
            first = np.flatnonzero(np.diff(keys[order], prepend=0))
            listed.append(keys[order[first]])
            shares.append(np.bitwise_or.reduceat(share[name[order]], first))
            counts.append(np.diff(first, append=len(keys)))
        return cls(KeyTable(np.concatenate(listed)), np.concatenate(shares), np.concatenate(counts).astype(np.float32))

    def features(self, choices: Choices) -> dict[str, Array]:
        share = choices.names.share[choices.name]
        features = self._of_stretches(choices, share)
        for fates, listed, keys in _habit_keys(choices):
            seen, chosen = self._count(keys, share[fates.row] if fates else share)
            known = seen >= _LEAST  # Rarer contexts are not stored.
            if fates:
                totals = fates.total(np.log((chosen * known + 0.3) / (seen * known + 1)))
                features |= zip(listed, choices.below_best(totals), strict=True)
            else:
                features |= zip(listed, np.where(known, (chosen + 0.05) / (seen + 1), -1), strict=True)
                features |= zip((f"{name}_seen" for name in listed), seen * known, strict=True)
        return features

    def _of_stretches(self, choices: Choices, share: Array) -> dict[str, Array]:
        keys = _stretch_keys(choices)
        at_end = self._count(combine(_END_FAMILIES, keys), share)
        in_names = self._count(combine(_IN_NAME, keys), share)
        in_abbreviations = self._count(combine(_IN_ABBREVIATION, keys[-1]), share)
        shares = (at_end + 0.1) / (in_names + 1)
        features = {"abbreviates_others": self._count(combine(_WHOLE, choices.key), share)}
        for side, end in enumerate(("head", "tail")):
            for i, size in enumerate(_STRETCHES):
                features |= {f"{end}_{size}": at_end[i, side], f"{end}_{size}_share": shares[i, side]}
            features |= {f"{end}_in_names": in_names[-1, side], f"{end}_in_abbreviations": in_abbreviations[side]}
        return features

    def _count(self, keys: Array, own_share: Array) -> Array:
        """`own_share` is for the last axis of the keys."""
        numbers = self.keys.numbers(keys).reshape(-1, len(own_share))
        return _count_without(numbers, own_share, self.shares, self.counts).reshape(keys.shape)


@kernel
def _count_without(numbers: Array, own_share: Array, shares: Array, counts: Array) -> Array:
    """Each share that has a key is taken to have an equal part of its count, which is exact for a rare key."""
    found = np.empty(numbers.shape, np.float32)
    for row in range(len(numbers)):
        for i, number in enumerate(numbers[row]):
            found[row, i] = counts[number]
            if shares[number] & own_share[i]:
                found[row, i] -= counts[number] / bits_in(shares[number])
    return found


def _stretch_keys(choices: Choices) -> Array:
    """By size of stretch, end of the abbreviation, and choice."""
    return np.array([choices.stretch_keys(size) for size in _STRETCHES])


def _habit_keys(choices: Choices) -> Iterator[tuple[Fates | None, list[str], Array]]:
    """For each run of habits about the same units: their names, and the keys of their contexts and outcomes."""
    for family, (fates, run) in enumerate(groupby(habits(choices), attrgetter("fates")), _HABITS):
        names, contexts, outcomes, _ = zip(*run, strict=True)
        keys = combine(family, np.arange(len(names))[:, None], np.array(contexts))
        yield fates, list(names), np.array([keys, extend_keys(keys, np.array(outcomes))])


def _observations(gold: Choices) -> Iterator[tuple[Array, Array]]:
    """Keys of one family at a time, and the name that each comes from."""
    yield combine(_WHOLE, gold.key), gold.name
    for keys in combine(_END_FAMILIES, _stretch_keys(gold)).reshape(-1, len(gold)):
        yield keys, gold.name
    everything = np.arange(len(gold.names.folded))
    yield _stretches(_IN_NAME, gold.names, everything)
    yield _stretches(_IN_ABBREVIATION, gold.names, everything[gold.characters.pattern > 0])
    for fates, _, keys in _habit_keys(gold):
        name = fates.row if fates else gold.name
        for context, outcome in zip(*keys, strict=True):
            _, copies, counts = np.unique(context, return_inverse=True, return_counts=True)
            repeated = counts[copies] >= _LEAST
            yield context[repeated], name[repeated]
            yield outcome[repeated], name[repeated]


def _stretches(family: int, names: Names, characters: Array) -> tuple[Array, Array]:
    """Each run of two or more of these characters within a name."""
    name = names.characters.name[characters]
    following = np.searchsorted(name, name, side="right") - np.arange(len(name)) - 1
    start, extra = spread(np.minimum(following, _STRETCHES[-1] - 1))
    keys = kept_keys(names.folded[characters], names.kinds[characters], start, low_bits(extra + 2))
    return combine(family, keys), name[start]
