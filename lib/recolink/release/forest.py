"""Boosted trees, scored by a kernel that walks a block of rows through each node at once.

Features are cut to their top 16 bits, in training too, so a comparison takes one 16-bit SIMD lane.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np

from recolink.compiled import Array, kernel

_BLOCK = 512


def coarse(features: Array) -> Array:
    """Features as the kernel sees them. Train on these."""
    return (np.ascontiguousarray(features, np.float32).view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)


class Forest(NamedTuple):
    splits: Array
    """Parents before children: node, left child (the right is next), threshold, and index into `columns`."""
    first_split: Array
    leaves: Array
    """The value of each node."""
    first_node: Array
    columns: Array
    """The features in use."""

    @classmethod
    def from_xgboost(cls, booster: Any | None) -> Forest:
        """Scores are margins without the booster's intercept. None gives a forest that scores 0."""
        model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"] if booster else {}
        splits, leaves, first_split, first_node = [], [], [0], [0]
        for tree in model.get("trees", []):
            order = [0]
            for number, node in enumerate(order):
                leaves.append(tree["split_conditions"][node])
                if tree["left_children"][node] >= 0:
                    splits.append((number, len(order), _threshold_code(leaves[-1]), tree["split_indices"][node]))
                    order += [tree["left_children"][node], tree["right_children"][node]]
            first_split.append(len(splits))
            first_node.append(len(leaves))
        table = np.array(splits, np.int16).reshape(-1, 4)
        columns, table[:, 3] = np.unique(table[:, 3].astype(np.int64), return_inverse=True)
        return cls(table, np.array(first_split), np.array(leaves, np.float32), np.array(first_node), columns)

    def predict(self, features: Array) -> Array:
        """One score for each row of `features`."""
        if len(self.columns) and self.columns.max() >= features.shape[1]:
            raise ValueError(f"the trees read {self.columns.max() + 1} features, and got {features.shape[1]}")
        return _predict(np.ascontiguousarray(features, np.float32).view(np.int32), *self)


def _threshold_code(threshold: float) -> int:
    """The code of the least coarse value that is not below the threshold."""
    bits = int(np.float32(threshold).view(np.int32))
    if threshold == 0:
        return -1  # That of -0.0
    return (bits + 0xFFFF) >> 16 if bits > 0 else (bits >> 16) ^ 0x7FFF


@kernel
def _predict(bits: Array, splits: Array, first_split: Array, leaves: Array, first_node: Array, columns: Array) -> Array:
    scores = np.zeros(len(bits), np.float32)
    codes = np.zeros((len(columns), _BLOCK + 32), np.int16)  # The padding keeps columns in different cache sets.
    at = np.zeros(_BLOCK, np.int16)
    for first in range(0, len(bits), _BLOCK):
        rows = min(_BLOCK, len(bits) - first)
        lanes = (rows + 63) // 64 * 64
        for row in range(rows):
            for column in range(len(columns)):
                top = bits[first + row, columns[column]] >> 16
                codes[column, row] = top ^ ((top >> 15) & 0x7FFF)  # Negative floats sort backwards.
        block = scores[first : first + rows]
        for tree in range(len(first_split) - 1):
            for row in range(lanes):
                at[row] = 0
            for split in range(first_split[tree], first_split[tree + 1]):
                node, left, threshold = splits[split, 0], splits[split, 1], splits[split, 2]
                right, values = np.int16(left + 1), codes[splits[split, 3]]
                for row in range(lanes):
                    child, here = (right if values[row] >= threshold else left), at[row]
                    at[row] = child if here == node else here
            values_of_nodes = leaves[first_node[tree] :]
            for row in range(rows):
                block[row] += values_of_nodes[np.uint16(at[row])]
    return scores
