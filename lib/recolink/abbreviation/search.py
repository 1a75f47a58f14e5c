"""Exact search over the choices of characters to keep.

`scores[i, event]` is what a world gains by that event at character i. Formulas tie only neighbours, so the best worlds
come from a dynamic program. The hard formulas on counts rule out just n + 2 worlds of a name of n characters, so the
k best that satisfy them are among the k + n + 2 best of all.
"""

import numpy as np

from recolink.abbreviation.formulas import DROP, DROP_THEN_KEEP, KEEP_THEN_DROP
from recolink.compiled import Array, kernel


@kernel
def happens(mask: int, i: int, event: int) -> int:
    """1 if the event happens at character i, in the world that keeps the characters of the mask."""
    here, following = (mask >> i) & 1, (mask >> (i + 1)) & 1
    if event == DROP:
        return 1 - here
    return (1 - here) * following if event == DROP_THEN_KEEP else here * (1 - following)


@kernel
def total_scores(scores: Array, start: Array, length: Array, mask: Array) -> Array:
    """Of given worlds."""
    totals = np.zeros(len(mask))
    for row in range(len(mask)):
        for i in range(length[row]):
            for event in range(3):
                totals[row] += scores[start[row] + i, event] * happens(mask[row], i, event)
    return totals


@kernel
def best_worlds(scores: Array, counted: bool, masks: Array, totals: Array) -> int:
    """Fill `masks` and `totals` with the best worlds of one name, best first, and say how many there are."""
    length = len(scores)
    width = len(masks) + (length + 2 if counted else 0)
    # By parity of the character, whether it is kept, and rank. A last step that keeps nothing merges the two lists.
    total, mask = np.empty((2, 2, width)), np.zeros((2, 2, width), np.int64)
    total[0, 0, 0], total[0, 1, 0], mask[0, 1, 0] = scores[0, DROP], 0.0, 1
    size = 1
    for i in range(1, length + 1):
        old, new, grown = (i - 1) & 1, i & 1, min(2 * size, width)
        for kept in range(2 if i < length else 1):
            after_drop = after_keep = 0.0
            if kept:
                after_drop = scores[i - 1, DROP_THEN_KEEP]
            elif i < length:
                after_drop, after_keep = scores[i, DROP], scores[i, DROP] + scores[i - 1, KEEP_THEN_DROP]
            a = b = 0
            for rank in range(grown):
                if b == size or (a < size and total[old, 0, a] + after_drop >= total[old, 1, b] + after_keep):
                    total[new, kept, rank], mask[new, kept, rank] = total[old, 0, a] + after_drop, mask[old, 0, a]
                    a += 1
                else:
                    total[new, kept, rank], mask[new, kept, rank] = total[old, 1, b] + after_keep, mask[old, 1, b]
                    b += 1
                mask[new, kept, rank] |= kept << i
        size = grown
    found = 0
    for rank in range(size):
        world = mask[length & 1, 0, rank]
        if found < len(masks) and not (counted and (world & (world - 1) == 0 or world == (1 << length) - 1)):
            masks[found], totals[found] = world, total[length & 1, 0, rank]
            found += 1
    return found


@kernel
def k_best(scores: Array, start: Array, length: Array, counted: bool, k: int) -> tuple[Array, Array]:
    """A row of masks and a row of scores for each name. Where a name has fewer than k worlds, the rest score -inf."""
    masks, totals = np.zeros((len(start), k), np.int64), np.full((len(start), k), -np.inf)
    for name in range(len(start)):
        best_worlds(scores[start[name] : start[name] + length[name]], counted, masks[name], totals[name])
    return masks, totals
