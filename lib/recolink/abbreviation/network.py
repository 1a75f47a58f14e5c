"""The Markov logic network of Chen, Zhang, Qian and Huang (IJCNLP 2013)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recolink.abbreviation.choices import Choices
from recolink.abbreviation.formulas import DROP_THEN_KEEP, KEEP_THEN_DROP
from recolink.abbreviation.grounding import events_of, ground, ground_each
from recolink.abbreviation.keys import KeyTable, number_columns
from recolink.abbreviation.learning import event_scores, likelihood, mira
from recolink.abbreviation.names import Names
from recolink.abbreviation.search import k_best, total_scores
from recolink.compiled import Array

MIRA, LIKELIHOOD = range(2)
"""The rows of a network's weights."""
IMPOSSIBLE = -1e6
_MIRA_EPOCHS, _LIKELIHOOD_EPOCHS = 10, 3


@dataclass
class Network:
    formulas: Array
    """Their texts."""
    counted: Array
    """Whether the hard formulas on counts hold."""
    groundings: KeyTable
    weights: Array

    @classmethod
    def train(
        cls, formulas: Sequence[str], gold: Choices, counted: bool = True, least: int = 1, by_likelihood: bool = False
    ) -> Network:
        """`gold` has one choice for each name. A grounding gets a weight if `least` names have it."""
        names = gold.names
        groundings, numbers = number_columns(ground_each(formulas, names), names.characters.index == 0, least)
        given = (numbers, events_of(formulas), names.start, names.length, gold.mask)
        random, abbreviated = np.random.default_rng(0), np.flatnonzero(gold.kept < gold.length)
        epochs = [random.permutation(abbreviated) for _ in range(_MIRA_EPOCHS)]
        weights = [mira(*given, np.concatenate(epochs), len(groundings) + 1, counted)]
        if by_likelihood:
            weights.append(likelihood(*given, np.concatenate(epochs[:_LIKELIHOOD_EPOCHS]), len(groundings) + 1))
        return cls(np.array(formulas), np.array(counted), groundings, np.array(weights))

    def scores(self, names: Names) -> list[Array]:
        """By each set of weights, the score of each event at each character."""
        formulas = self.formulas.tolist()
        numbers = self.groundings.numbers(ground(formulas, names)).T.copy()
        return [event_scores(numbers, events_of(formulas), weights) for weights in self.weights]

    def best(self, names: Names, scores: Array, k: int) -> tuple[Array, Array]:
        """The masks and scores of the k best worlds of each name. Scores below IMPOSSIBLE / 2 fill short lists."""
        scores = scores.copy()
        scores[names.tied, DROP_THEN_KEEP] = scores[names.tied, KEEP_THEN_DROP] = IMPOSSIBLE
        return k_best(scores, names.start, names.length, bool(self.counted), k)

    def most_likely(self, names: Names) -> Choices:
        """The MAP world of each name, as in the paper."""
        return Choices.one_each(names, self.best(names, self.scores(names)[MIRA], 1)[0][:, 0].copy())


def world_scores(choices: Choices, scores: Array) -> Array:
    return total_scores(scores, choices.start, choices.length, choices.mask)
