"""The training names that are most like a name, and their votes on its abbreviations.

A precedent is aligned with the name character by character, so 上海顶新箱包公司 can lend its choice of characters to
上海勤拙网络公司. As in `Experience`, the name's own share of the training names is left out.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recolink.abbreviation.choices import Choices
from recolink.abbreviation.keys import KeyTable, bits_in, combine, low_bits
from recolink.abbreviation.names import MAX_LENGTH, Names, spread
from recolink.compiled import Array, kernel, step

_NEAREST = 32
_MOST_NAMES = 1500  # A gram that more names have tells little, and would cost the most.
_RARE = 3
_INNER_GRAMS, _END_GRAMS = np.array([2, 4]), np.array([2, 3, 5, 7])
_SAME, _OTHER = 4, 1  # What an aligned pair of characters scores.
_WEIGHINGS = ("loosely", "closely", "by_rare_parts", "by_length")
_VOTES = ("same", "same_where_shared", "same_size", "distance", "distance_where_shared")


@dataclass
class Precedents:
    grams: KeyTable
    first_holder: Array
    holders: Array
    """The names that have each gram."""
    common_parts: KeyTable
    part_counts: Array
    folded: Array
    rarity: Array
    """Of the part of each character."""
    start: Array
    length: Array
    mask: Array
    share: Array

    @classmethod
    def of(cls, gold: Choices) -> Precedents:
        """`gold` has one choice for each name."""
        names = gold.names
        keys, name = _grams(names)
        grams, copies, counts = np.unique(keys, return_inverse=True, return_counts=True)
        listed = counts <= _MOST_NAMES
        holders = name[np.argsort(copies, kind="stable")][listed.repeat(counts)].astype(np.int32)
        index = KeyTable(grams[listed]), np.append([0, 0], counts[listed].cumsum()).astype(np.int32), holders
        parts, counts = np.unique(names.parts.key, return_counts=True)
        common = KeyTable(parts[counts > _RARE]), np.append(_RARE, counts[counts > _RARE])
        rarity = _rarity(names, *common, len(names))
        return cls(*index, *common, names.folded, rarity, names.start, names.length, gold.mask, names.share)

    def features(self, choices: Choices) -> dict[str, Array]:
        names = choices.names
        keys, name = _grams(names)
        nearest = _nearest(
            *(self.grams.numbers(keys), name, names.length, names.share),
            *(self.first_holder, self.holders, self.length, self.share),
        )
        rarity = _rarity(names, self.common_parts, self.part_counts, len(self.mask))
        likeness, lent, shared = _align(
            *(nearest, names.folded, rarity, names.start, names.length),
            *(self.folded, self.rarity, self.start, self.length, self.mask),
        )
        plain, rare = likeness
        unequal = np.minimum(np.abs(self.length[nearest] - names.length[:, None]), 2)
        weights = np.exp([5 * plain - 3, 15 * plain - 9, 12 * rare - 6, 10 * plain - 5 - 1.5 * unequal]) * (plain > 0)
        weights /= weights.sum(axis=2, keepdims=True) + 0.5
        votes, best = _vote(choices.name, choices.mask, lent, shared, self.mask[nearest], weights, likeness)
        votes[:, -2:] = -choices.below_best(-votes[:, -2:])
        features = {
            f"precedents_{weighing}_{vote}": votes[i, j]
            for i, weighing in enumerate(_WEIGHINGS)
            for j, vote in enumerate(_VOTES)
        }
        for i, measure in enumerate(("precedent", "rare_precedent")):
            features[f"nearest_{measure}"] = likeness[i].max(axis=1)[choices.name]
            features |= {f"nearest_{measure}_{vote}": best[i, j] for j, vote in enumerate(_VOTES[:2])}
        return features


def _rarity(names: Names, common_parts: KeyTable, counts: Array, total: int) -> Array:
    found = counts[common_parts.numbers(names.parts.key)]
    return np.log1p(2 * total / found).astype(np.float32)[names.parts.of_character]


def _grams(names: Names) -> tuple[Array, Array]:
    """The keys under which a name is found, and the name of each, in the order of the names."""
    characters = names.characters
    at, kind = np.nonzero(characters.left[:, None] >= _INNER_GRAMS - 1)
    inner = names.keys(at, low_bits(_INNER_GRAMS[kind]))
    name, kind = spread(np.full(len(names), len(_END_GRAMS)))
    start, length = names.start[name], names.length[name]
    size = np.minimum(_END_GRAMS[kind], length)
    heads = combine(1, kind, names.keys(start, low_bits(size)))
    tails = combine(2, kind, length, names.keys(start + length - size, low_bits(size)))
    owners = np.concatenate([characters.name[at], name, name])
    order = owners.argsort(kind="stable")
    return np.concatenate([inner, heads, tails])[order], owners[order]


@kernel
def _nearest(
    grams: Array,
    name: Array,
    length: Array,
    share: Array,
    first_holder: Array,
    holders: Array,
    their_length: Array,
    their_share: Array,
) -> Array:
    """For each name, the precedents with the most rare grams in common, for their length; -1 fills a short row."""
    nearest = np.full((len(length), _NEAREST), -1, np.int64)
    sums, touched = np.zeros(len(their_length), np.float32), np.empty(len(their_length) + 1, np.int32)
    at = 0
    for one in range(len(length)):
        count = 0
        while at < len(grams) and name[at] == one:
            some = holders[first_holder[grams[at]] : first_holder[grams[at] + 1]]
            weight = np.float32(np.log1p(len(their_length) / max(len(some), 1)))
            for other in some:
                touched[count] = other
                count += sums[other] == 0
                sums[other] += weight
            at += 1
        best = np.zeros(_NEAREST)
        for other in touched[:count]:
            span = their_length[other] + length[one] + 2 * abs(their_length[other] - length[one])
            if sums[other] > best[-1] * span and their_share[other] != share[one]:
                place, score = _NEAREST - 1, sums[other] / span
                while place and best[place - 1] < score:
                    best[place], nearest[one, place] = best[place - 1], nearest[one, place - 1]
                    place -= 1
                best[place], nearest[one, place] = score, other
            sums[other] = 0
    return nearest


@kernel
def _align(
    nearest: Array,
    folded: Array,
    rarity: Array,
    start: Array,
    length: Array,
    their_folded: Array,
    their_rarity: Array,
    their_start: Array,
    their_length: Array,
    their_mask: Array,
) -> tuple[Array, Array, Array]:
    """Of each precedent: its likeness, plain and by rarity; and masks of its choice and of the shared characters."""
    likeness = np.zeros((2, len(nearest), _NEAREST))
    lent, shared = np.zeros((len(nearest), _NEAREST), np.int64), np.zeros((len(nearest), _NEAREST), np.int64)
    table = np.zeros((MAX_LENGTH + 1, MAX_LENGTH + 1), np.int64)
    for one in range(len(nearest)):
        ours, our_rarity = folded[start[one] : start[one] + length[one]], rarity[start[one] :]
        for place, other in enumerate(nearest[one]):
            if other < 0:
                break
            at = their_start[other]
            theirs, total, common = their_folded[at : at + their_length[other]], 0.0, 0.0
            for i in range(len(ours)):
                above, row, best = table[i], table[i + 1], 0
                total += our_rarity[i]
                for j in range(len(theirs)):
                    row[j + 1] = best = max(best, max(above[j + 1], above[j] + _gain(ours[i], theirs[j])))
            for j in range(len(theirs)):
                total += their_rarity[at + j]
            i, j = len(ours), len(theirs)
            likeness[0, one, place] = table[i, j] / (_SAME * max(i, j))
            while i:
                paired = j > 0 and table[i, j] == table[i - 1, j - 1] + _gain(ours[i - 1], theirs[j - 1])
                if not paired and j > 0 and table[i, j] == table[i, j - 1]:
                    j -= 1
                    continue
                i -= 1  # A character without a partner shares the fate of the precedent's character before.
                lent[one, place] |= ((their_mask[other] >> max(j - 1, 0)) & 1) << i
                j -= paired
                if paired and ours[i] == theirs[j]:
                    shared[one, place] |= 1 << i
                    common += our_rarity[i] + their_rarity[at + j]
            likeness[1, one, place] = common / total
    return likeness, lent, shared


@step
def _gain(ours: int, theirs: int) -> int:
    return _SAME if ours == theirs else _OTHER


@kernel
def _vote(
    name: Array, mask: Array, lent: Array, shared: Array, their_mask: Array, weights: Array, likeness: Array
) -> tuple[Array, Array]:
    """For each choice, the weighted votes, and the likeness of the nearest precedent that agrees."""
    votes, best = np.zeros((len(weights), len(_VOTES), len(mask))), np.zeros((2, 2, len(mask)))
    cast = np.empty((len(_VOTES), _NEAREST))
    for row, one in enumerate(name):
        for place in range(_NEAREST):
            differs = mask[row] ^ lent[one, place]
            cast[3, place], cast[4, place] = bits_in(differs), bits_in(differs & shared[one, place])
            cast[0, place], cast[1, place] = cast[3, place] == 0, cast[4, place] == 0
            cast[2, place] = bits_in(mask[row]) == bits_in(their_mask[one, place])
        for j in range(len(_VOTES)):
            for i in range(len(weights)):
                total = 0.0
                for place in range(_NEAREST):
                    total += weights[i, one, place] * cast[j, place]
                votes[i, j, row] = total
        for j in range(2):
            for i in range(2):
                for place in range(_NEAREST):
                    best[i, j, row] = max(best[i, j, row], likeness[i, one, place] * cast[j, place])
    return votes, best
