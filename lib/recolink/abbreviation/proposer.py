"""The short list of abbreviations of each name that the reranker chooses from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recolink.abbreviation.choices import Choices
from recolink.abbreviation.formulas import formula_groups
from recolink.abbreviation.keys import low_bits
from recolink.abbreviation.names import Names
from recolink.abbreviation.network import IMPOSSIBLE, LIKELIHOOD, MIRA, Network, world_scores
from recolink.abbreviation.pairs import Example
from recolink.abbreviation.readings import BACKWARDS, FORWARDS
from recolink.abbreviation.sequence_model import SequenceModel
from recolink.compiled import Array

WORLDS, _READ_TWICE, SHORT_LIST = 28, 14, 12
_NETWORK_SHARE, _READING_SHARE = 0.25, 0.3
_FAR_BEHIND = 6.5  # In log probability. A world that far behind the best is not worth reading.
_COVERAGE = 0.88  # About how often a list holds the right answer.
_MANY_PAIRS = 10_000


class Proposals(NamedTuple):
    """Each name has a row or more. One that keeps all of the name says that it has no abbreviation."""

    choices: Choices
    log_odds: Array
    """That a row is right. The reranker learns what to add."""
    features: dict[str, Array]


def gold_choices(examples: Sequence[Example]) -> Choices:
    return Choices.one_each(Names([one.name for one in examples]), np.array([one.mask for one in examples], np.int64))


@dataclass
class Proposer:
    network: Network
    sequence_model: SequenceModel
    may_decline: Array
    """Whether it has seen names without an abbreviation."""

    @classmethod
    def train(cls, gold: Choices, own_formulas: Sequence[str] = ()) -> Proposer:
        formulas = [formula for name, group in formula_groups().items() if name != "sequence" for formula in group]
        return cls(
            Network.train([*formulas, *own_formulas], gold, least=2, by_likelihood=True),
            SequenceModel.train(gold, least=6 if len(gold) >= _MANY_PAIRS else 2),
            np.array((gold.kept == gold.length).any()),
        )

    def propose(self, names: Names) -> Proposals:
        scores = self.network.scores(names)
        choices = self._worlds(names, scores[LIKELIHOOD])
        declines = choices.kept == choices.length
        network = world_scores(choices, scores[LIKELIHOOD])
        # The network has learned from abbreviations alone, so it stays neutral about declining.
        best = np.maximum.reduceat(np.where(declines, IMPOSSIBLE, network), choices.first)[choices.name]
        network = choices.log_shares(np.where(declines, best, network))
        observed = self.sequence_model.observe(names)
        backwards = self.sequence_model.log_probabilities(choices, observed, BACKWARDS)
        rows = (choices.ranks(_NETWORK_SHARE * network + 2 * _READING_SHARE * backwards) < _READ_TWICE) | declines
        choices, network, backwards, declines = choices.select(rows), network[rows], backwards[rows], declines[rows]
        forwards = self.sequence_model.log_probabilities(choices, observed, FORWARDS)
        score = choices.log_shares(_NETWORK_SHARE * network + _READING_SHARE * (forwards + backwards))
        features = {
            "network": network,
            "network_below_best": choices.below_best(network),
            "mira_below_best": choices.below_best(world_scores(choices, scores[MIRA])),
            "forwards": forwards,
            "forwards_below_best": choices.below_best(forwards),
            "backwards": backwards,
            "backwards_below_best": choices.below_best(backwards),
            "score": score,
            "score_below_best": choices.below_best(score),
        }
        rows = (choices.ranks(score) < SHORT_LIST) | declines
        log_odds = np.log(_COVERAGE) + score[rows] - np.log1p(-_COVERAGE * np.exp(score[rows]))
        return Proposals(choices.select(rows), log_odds, {name: values[rows] for name, values in features.items()})

    def _worlds(self, names: Names, scores: Array) -> Choices:
        """The best worlds, each spelling once."""
        masks, totals = self.network.best(names, scores, WORLDS)
        keys = names.keys(np.repeat(names.start, WORLDS), masks.ravel()).reshape(masks.shape)
        is_first = (keys[:, :, None] == keys[:, None, :]).argmax(axis=2) == np.arange(WORLDS)
        is_near = (totals > totals[:, :1] - _FAR_BEHIND) | (np.arange(WORLDS) < _READ_TWICE)
        usable = (totals > IMPOSSIBLE / 2) & is_first & is_near
        masks = np.column_stack([masks, low_bits(names.length)])
        usable = np.column_stack([usable, self.may_decline | ~usable.any(axis=1)])
        return Choices(names, np.nonzero(usable)[0], masks[usable])
