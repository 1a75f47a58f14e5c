import numpy as np
import pytest

from made_up_pairs import RULED
from recolink.abbreviation import layers
from recolink.abbreviation.choices import Choices
from recolink.abbreviation.keys import KeyTable
from recolink.abbreviation.names import Names
from recolink.abbreviation.pairs import example
from recolink.abbreviation.proposer import gold_choices
from recolink.abbreviation.readings import BACKWARDS, FORWARDS, read
from recolink.abbreviation.sequence_model import SequenceModel


@pytest.fixture(scope="module")
def model():
    return SequenceModel.train(gold_choices([example(*pair) for pair in RULED[:30]]), least=2)


@pytest.mark.parametrize("way", [FORWARDS, BACKWARDS])
def test_the_choices_of_a_name_share_a_probability_of_one_and_each_scores_as_alone(model, way):
    names = Names(["北京大学", "南京师范大学"])
    choices = Choices(names, np.repeat([0, 1], [16, 64]), np.r_[:16, :64])
    found = model.log_probabilities(choices, model.observe(names), way)
    assert np.add.reduceat(np.exp(found), choices.first) == pytest.approx([1, 1], abs=1e-4)
    alone = model.log_probabilities(choices.select(np.array([5, 37])), model.observe(names), way)
    assert alone == pytest.approx(found[[5, 37]], abs=1e-3)


def test_training_follows_the_gradient_of_the_probabilities_that_are_predicted():
    random = np.random.default_rng(0)
    gold = gold_choices([example("南京师范大学", "南师大"), example("鑫泰科技公司", "鑫泰")])
    untrained = SequenceModel(KeyTable(np.zeros(0)), np.zeros((1, layers.WIDTH), np.float32), np.zeros(0))
    weights = layers.initial_weights(random)
    observed = random.standard_normal((12, layers.WIDTH), np.float32)
    readings = [read(gold.start, gold.length, gold.mask, way) for way in (FORWARDS, BACKWARDS)]
    kept = gold.characters.pattern.astype(np.float32)
    by_weights, (by_observed, *_) = layers.gradients(weights, [observed, observed * 0, observed * 0], readings, kept)

    def loss(weights, observed):
        untrained.weights = weights
        return -sum(untrained.log_probabilities(gold, observed, way).sum() for way in (FORWARDS, BACKWARDS))

    for layer, part in enumerate(layers.Layers.of(by_weights)):
        step = np.zeros_like(weights)
        layers.Layers.of(step)[layer][:] = 1e-3 * part / np.linalg.norm(part)
        change = loss(weights + step, observed) - loss(weights - step, observed)
        assert change == pytest.approx(2 * step @ by_weights, rel=0.03)
    step = by_observed / np.linalg.norm(by_observed) / 100
    change = loss(weights, observed + step) - loss(weights, observed - step)
    assert change == pytest.approx(2 * (step * by_observed).sum(), rel=0.03)
